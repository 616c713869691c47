"""Start a profile: a folder under config/ with commented files to edit."""

import os
import re
import shlex
import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from searchbot.errors import DONE, UsageError
from searchbot.profile import locations
from searchbot.profile.files import OPTIONS_FILE
from searchbot.terminal import show

_TEMPLATE = Path(locations.__file__).with_name("template")
_SCRAPY_CFG = "[settings]\ndefault = searchbot.settings\n"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the profile's name")
    parser.add_argument("url", metavar="URL", help="where the crawl starts, such as https://www.abc.com/ or a folder")
    parser.add_argument("--elasticsearch", metavar="URL", help="send documents to this cluster, not an embedded index")


def run(arguments: Namespace) -> int:
    locations.check_name(arguments.name)
    folder = locations.config_folder() / arguments.name
    if folder.exists():
        raise UsageError(f"{folder} exists already. Edit it, or choose another name.")
    options = (_TEMPLATE / OPTIONS_FILE).read_text(encoding="utf-8")
    options = options.replace("@ELASTICSEARCH@", _cluster_section(arguments.elasticsearch))
    options = options.replace("@START_URL@", _quoted_start(arguments.url))

    shutil.copytree(_TEMPLATE, folder, copy_function=shutil.copyfile)
    (folder / OPTIONS_FILE).write_text(options, encoding="utf-8")
    project = folder.parent.parent
    if not (project / "scrapy.cfg").exists():
        (project / "scrapy.cfg").write_text(_SCRAPY_CFG, encoding="utf-8")
    if arguments.elasticsearch and not (project / "es_mappings").exists():
        shutil.copytree(locations.shipped_mappings(), project / "es_mappings", copy_function=shutil.copyfile)
    name = shlex.quote(arguments.name)
    show(f"Wrote {folder}/. Next:\n  scrapy crawl site -a profile={name}\n  searchbot search {name} 'some words'")
    return DONE


def _quoted_start(text: str) -> str:
    if text.startswith("file:") or Path(text).exists():
        return _quoted(text if text.startswith("file:") else str(Path(text).absolute()))
    return _quoted_url(text, "The start URL")


def _quoted(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


def _quoted_url(text: str, what: str) -> str:
    from searchbot.profile.options.values import web_address

    try:
        return _quoted(web_address(text))
    except ValueError as error:
        raise UsageError(f"{what}: {error}") from None


def _cluster_section(url: str | None) -> str:
    """The login is switched on for the variable that is set, so that no secret is written to the file."""
    key = ["  api_key: '${ES_API_KEY}'"]
    password = ["  username: elastic", "  password: '${ELASTIC_PASSWORD}'"]
    login = key if os.environ.get("ES_API_KEY") else password if os.environ.get("ELASTIC_PASSWORD") else []
    address = re.sub("/'$", "'", _quoted_url(url or "http://localhost:9200", "--elasticsearch"))
    head = ["elasticsearch:", f"  url: {address}"]
    active = [*head, *login] if url else []
    return "\n".join(line if line in active else f"# {line}" for line in [*head, *password, *key, "  ca_file: ca.crt"])
