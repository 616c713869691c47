"""Scrapy's private names are used in one module, and still do what that module needs."""

import ast
import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from scrapy import Request
from scrapy.settings import Settings

from searchbot.fetch import scrapy_compat
from tests.support.site import hub_and_leaves

COMPAT = Path(scrapy_compat.__file__)
PACKAGE = COMPAT.parents[1]
DOCUMENTED_MODULES = """
scrapy scrapy.cmdline scrapy.commands scrapy.core.downloader.handlers.base scrapy.core.scheduler scrapy.crawler
scrapy.downloadermiddlewares.httpcompression scrapy.downloadermiddlewares.httpproxy scrapy.exceptions scrapy.exporters
scrapy.http scrapy.logformatter scrapy.settings scrapy.utils.misc scrapy.utils.project
"""
PUBLIC_ON_THE_ENGINE = {"close_spider_async", "crawl", "download_async", "running"}
NOT_SCRAPYS = {"_replace", "_asdict", "_fields", "_make", "_serialize_headers"}  # named tuples', and one of aiohttp's

PROBE = """
import asyncio
from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import AsyncCrawlerProcess
from searchbot.fetch import scrapy_compat as compat

waiting = []

class Scheduler(BaseScheduler):
    has_pending_requests = lambda self: True
    enqueue_request = lambda self, request: False
    next_request = lambda self: waiting.pop() if waiting else None

class Pipeline:
    async def process_item(self, item):
        await asyncio.sleep(0.01)
        item["seen"] = True
        return item

class Probe(Spider):
    name = "probe"

    async def start(self):
        self.task = asyncio.ensure_future(self.later())
        return
        yield

    async def later(self):
        await compat.send_through_pipelines(self.crawler, item := {})
        await asyncio.sleep(0.1)
        print(item, list(compat.requests_in_scraper(self.crawler)))
        waiting.append(Request("data:,x"))
        compat.wake_engine(self.crawler)
        await asyncio.sleep(0.1)
        print("taken" if not waiting else "left")
        await self.crawler.engine.close_spider_async(reason="done")

    def parse(self, response):
        assert list(compat.requests_in_scraper(self.crawler)) == [response.request]
        print("in the scraper")

settings = {"SCHEDULER": Scheduler, "ITEM_PIPELINES": {Pipeline: 1}, "LOG_LEVEL": "ERROR"}
process = AsyncCrawlerProcess(settings | {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False})
process.crawl(Probe)
process.start()
"""


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def private_names_in(node):
    names = (getattr(part, "attr", None) or getattr(part, "name", None) for part in ast.walk(node))
    return {name for name in names if isinstance(name, str) and is_private(name)}


def private_uses(source):
    """Imports of undocumented modules, other objects' private attributes, and the engine's inner parts."""
    tree = ast.parse(source)
    own = {node.name for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))}
    own |= {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute) and type(node.ctx) is ast.Store}
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(module=str(module)) if module.startswith("scrapy"):
                if module not in DOCUMENTED_MODULES.split() or any(is_private(alias.name) for alias in node.names):
                    yield module
            case ast.Import():
                named = (alias.name for alias in node.names if alias.name.startswith("scrapy"))
                yield from (name for name in named if name not in DOCUMENTED_MODULES.split())
            case ast.Attribute(value=ast.Attribute(attr="engine") | ast.Name(id="engine"), attr=name):
                if name not in PUBLIC_ON_THE_ENGINE and "crawler" in source:
                    yield f"engine.{name}"
            case ast.Attribute(value=owner, attr=name) if is_private(name) and name not in own | NOT_SCRAPYS:
                if ast.unparse(owner) not in ("self", "cls"):
                    yield name


def inherited_private_uses(cls):
    """The private names that a class shares with a base class of Scrapy's."""
    bases = [base for base in cls.__mro__[1:] if base.__module__.startswith("scrapy")]
    theirs = {name for base in bases for name in private_names_in(ast.parse(inspect.getsource(base)))}
    return theirs and theirs & private_names_in(ast.parse(inspect.getsource(cls)))


def test_no_other_module_uses_a_private_name_of_scrapy():
    found = {}
    for path in set(PACKAGE.rglob("*.py")) - {COMPAT}:
        source = path.read_text(encoding="utf-8")
        if "scrapy" not in source and "crawler" not in source:
            continue
        uses = set(private_uses(source))
        if "scrapy" in source and path.name != "__init__.py":
            module = import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
            for _, cls in inspect.getmembers(module, inspect.isclass):
                if cls.__module__ == module.__name__:
                    uses |= inherited_private_uses(cls)
        if uses:
            found[str(path.relative_to(PACKAGE))] = uses
    assert found == {}


@pytest.mark.parametrize(
    "source",
    [
        "from scrapy.utils._ssl import make",
        "from scrapy.http import _thing",
        "import scrapy_playwright.handler",
        "request._set_url(url)",
        "self._crawler.engine.scraper.slot",
    ],
)
def test_the_search_finds_each_kind_of_private_use(source):
    assert list(private_uses(source))


class Overriding(Request):
    def _set_url(self, url):
        pass


def test_the_search_finds_an_overridden_private_method():
    assert inherited_private_uses(Overriding) == {"_set_url"}


def run_python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60, check=True)


def test_importing_it_loads_neither_aiohttp_nor_playwright():
    program = "import sys, searchbot.fetch.scrapy_compat; print({'aiohttp', 'playwright'} & sys.modules.keys())"
    assert run_python(program).stdout == "set()\n"


def test_the_engine_wakes_shows_its_requests_and_takes_items():
    assert set(run_python(PROBE).stdout.splitlines()) == {"{'seen': True} []", "in the scraper", "taken"}


def test_a_request_changes_its_url_in_place():
    scrapy_compat.set_request_url(request := Request("http://127.0.0.1/a"), "http://127.0.0.1/b")
    assert request.url == "http://127.0.0.1/b"


def test_the_browser_is_local_and_gets_the_launch_options():
    settings = Settings({"PLAYWRIGHT_CDP_URL": "http://127.0.0.1/", "PLAYWRIGHT_LAUNCH_OPTIONS": {"headless": False}})
    provider, options = scrapy_compat.browser_provider(settings)
    assert (provider.config.cdp_url, options) == (None, {"headless": False})
    assert options is provider.config.launch_options


def test_the_handler_overrides_only_what_scrapys_has():
    handler = scrapy_compat.aiohttp_handler_class()
    overridden = [name for name in vars(handler) if is_private(name)]
    assert "_utf8_request_headers" in overridden
    assert [name for name in overridden if not hasattr(handler.__base__, name)] == []
    assert hasattr(scrapy_compat.aiohttp_connector_class(), "_evict")


def test_a_feed_without_its_exporter_is_warned_of(serve, project):
    off = 'EXTENSIONS={"scrapy.extensions.feedexport.FeedExporter": null}'
    result = project.configure(serve(hub_and_leaves(1))).crawl("-o", "items.jsonl", "-s", off)
    assert "no item will be exported" in result.stderr
