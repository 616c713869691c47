"""The user's classes that the key sinks names."""

import inspect
import re
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from searchbot.errors import ProfileError
from searchbot.profile.loader import Setup
from searchbot.profile.options.sections import SinkSection
from searchbot.rules.patterns.pattern import Line
from searchbot.sinks import Sink

MAX_CAUSE_LENGTH = 500


class SinkClass(NamedTuple):
    """A user's sink class, with its entry in profile.yml."""

    name: str
    make: Callable[..., Sink]
    section: SinkSection
    line: Line


class _UnusableError(Exception):
    pass


def load_sink_classes(setup: Setup) -> list[SinkClass]:
    sinks: dict[str, SinkClass] = {}
    for position, section in enumerate(setup.options.sinks):
        name, line = section.known_as, setup.file.line("sinks", position)
        try:
            if name in sinks:
                raise _UnusableError(f"line {sinks[name].line.number} has the same name. Give each its own name.")
            sinks[name] = SinkClass(name, _checked(_imported(setup, section.class_path), section), section, line)
        except _UnusableError as error:
            raise ProfileError(f"{setup.file.path}:{line.number}: the sink {name} cannot be used: {error}") from None
    return list(sinks.values())


def describe_failure(setup: Setup, error: BaseException) -> str:
    """The cause without secrets, and the line of the user's code that it came through."""
    cause = str(error)
    for secret in sorted(filter(None, setup.file.environment_values), key=len, reverse=True):
        cause = cause.replace(secret, "***")
    cause = re.sub(r"(?<=://)[^/\s]*@", "***@", " ".join(cause.split()))[:MAX_CAUSE_LENGTH]
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if _is_users_file(Path(frame.filename), setup)]
    place = f", at {own[-1].filename}:{own[-1].lineno}" if own else ""
    return f"{type(error).__name__}{f': {cause}' if cause else ''}{place}."


def _is_users_file(path: Path, setup: Setup) -> bool:
    installed = "site-packages" in path.parts or path.is_relative_to(Path(__file__).parents[1])
    return path.is_relative_to(setup.location.project) and not installed


def _imported(setup: Setup, class_path: str) -> object:
    module_name, _, class_name = class_path.rpartition(".")
    folders = [str(setup.location.folder.absolute()), str(setup.location.project)]
    # Last, so that no file of the user's stands in for a library.
    sys.path += [folder for folder in folders if folder not in sys.path]
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            file = f"{module_name.replace('.', '/')}.py"
            raise _UnusableError(f"there is no module {module_name}. Put {file} in {' or '.join(folders)}.") from None
        raise _UnusableError(f"importing it raised {describe_failure(setup, error)}") from None
    if not hasattr(module, class_name):
        file = getattr(module, "__file__", None) or module_name
        raise _UnusableError(f"{file} has no {class_name}. Check the name, and that no library has your module's name.")
    return getattr(module, class_name)


def _checked(found: object, section: SinkSection) -> type[Sink]:
    if not (isinstance(found, type) and issubclass(found, Sink)):
        raise _UnusableError("it is no subclass of searchbot.sinks.Sink. Derive it from that.")
    if missing := sorted(found.__abstractmethods__):
        raise _UnusableError(f"it has no method {' or '.join(missing)}. Add that.")
    # Calling one of these does nothing, which would pass for an acknowledgement.
    lazy = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)
    if any(is_lazy(method) for is_lazy in lazy for method in (found.save, found.delete, found.close)):
        raise _UnusableError("its methods cannot be async or yield. Write plain ones, which may call asyncio.run().")
    signature = inspect.signature(found)
    try:
        signature.bind(**section.options)
    except TypeError as error:
        raise _UnusableError(f"{error}. Its options are: {', '.join(signature.parameters) or 'none'}.") from None
    return found
