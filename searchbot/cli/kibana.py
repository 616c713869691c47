"""Set Kibana up: a data view, a saved search and a dashboard with a control for each category."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from searchbot.backends.connection import Connection
from searchbot.cli.arguments import add_profile
from searchbot.errors import DONE, UsageError
from searchbot.terminal import counted, show, tell

if TYPE_CHECKING:
    from searchbot.profile.loader import Profile


def add_arguments(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.add_argument("--url", help="Kibana's address; default: that of docker-compose.yml or of the cloud id")
    parser.add_argument("--space", metavar="ID", help="a Kibana space other than the default one")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="write an .ndjson file to import by hand")


def run(arguments: Namespace) -> int:
    from searchbot.backends.kibana.objects import MAX_CONTROLS, as_ndjson, build_objects
    from searchbot.profile.loader import load_profile

    if arguments.output and (arguments.url is not None or arguments.space is not None):
        raise UsageError("--output writes a file and contacts no Kibana. Leave out either it or --url and --space.")
    profile = load_profile(arguments.profile)
    cluster = _cluster_of(profile)
    categories = list(profile.categories.names)
    ndjson = as_ndjson(build_objects(profile.name, categories))
    controls = counted(len(categories[:MAX_CONTROLS]), "control")
    contents = f"a data view, a saved search and a dashboard with {controls}"
    if left_out := categories[MAX_CONTROLS:]:
        tell(f"Kibana allows {MAX_CONTROLS} controls. These categories get none: {', '.join(left_out)}.")
    if arguments.output:
        _write(arguments.output, ndjson)
        show(f"{arguments.output} holds {contents}. Import it in Kibana under Stack Management, Saved Objects.")
        return DONE

    from searchbot.backends.kibana.api import import_objects
    from searchbot.backends.kibana.target import choose_target

    dashboard = import_objects(choose_target(cluster, arguments.url), arguments.space, ndjson)
    show(f"Kibana has {contents}:\n{dashboard}")
    return DONE


def _cluster_of(profile: "Profile") -> Connection:
    from searchbot.backends.opening import connection_of

    if (connection := connection_of(profile)) is None:
        raise UsageError(
            f"The profile {profile.name} uses the embedded index, which Kibana cannot read. Set elasticsearch.url in "
            f"{profile.file.path} and run searchbot apply, or use searchbot serve."
        )
    return connection


def _write(path: Path, ndjson: bytes) -> None:
    try:
        path.write_bytes(ndjson)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Give --output another file.") from None
    if path.suffix.lower() != ".ndjson":
        tell("Kibana imports only files that end in .ndjson: rename this one first.")
