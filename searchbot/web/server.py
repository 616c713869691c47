"""Put the routes together, and listen until told to stop."""

import asyncio
import logging
import os
import signal
import socket
from contextlib import closing
from pathlib import Path

from aiohttp import web
from aiohttp.http import HttpProcessingError

from searchbot.errors import UsageError
from searchbot.terminal import tell
from searchbot.web.api import Api
from searchbot.web.assets import Assets
from searchbot.web.finder import Finder
from searchbot.web.openings import Openings
from searchbot.web.owner.login import OwnerLogin
from searchbot.web.owner.views import OwnerViews
from searchbot.web.problems import explaining_problems
from searchbot.web.readers import MAX_HEADER_BYTES, Readers
from searchbot.web.search_page import SearchPage
from searchbot.web.search_recorder import SearchRecorder
from searchbot.web.security import SecurityPolicy, is_loopback
from searchbot.web.settings import Settings
from searchbot.web.templating import Templates

SECONDS_TO_FINISH = 2


def serve(settings: Settings) -> None:
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    with (
        _listen(settings.host, settings.port) as listener,
        closing(Finder(settings.setups)) as finder,
        closing(SearchRecorder(settings.setups if settings.logs_searches else {})) as recorder,
    ):
        asyncio.run(_serve_until_stopped(settings, listener, finder, recorder))


def _application(
    settings: Settings, finder: Finder, recorder: SearchRecorder, address: str, port: int
) -> web.Application:
    security = SecurityPolicy(settings, on_loopback=is_loopback(address))
    readers = Readers(settings, on_loopback=is_loopback(address))
    assets = Assets(Path(__file__).with_name("static"), settings.css)
    templates = Templates(settings, assets.version)
    login = OwnerLogin(settings.owner_secret, port, templates)
    application = web.Application(
        middlewares=[explaining_problems(templates), security.check_host, readers.identify, login.guard]
    )
    application.on_response_prepare.extend([security.add_headers, readers.add_headers])
    application.add_routes(
        [
            *SearchPage(finder, recorder, templates, login).routes(),
            *Api(finder, recorder).routes(),
            *Openings(finder, recorder).routes(),
            *assets.routes(),
            *login.routes(),
            *(OwnerViews(settings.setups, templates).routes() if settings.owner_secret else ()),
        ]
    )
    return application


async def _serve_until_stopped(
    settings: Settings, listener: socket.socket, finder: Finder, recorder: SearchRecorder
) -> None:
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    address, port = listener.getsockname()[:2]
    application = _application(settings, finder, recorder, address, port)
    runner = web.AppRunner(
        application, access_log=None, shutdown_timeout=SECONDS_TO_FINISH, max_field_size=MAX_HEADER_BYTES
    )
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        _announce(settings, address, port)
        await stopped.wait()
    finally:
        await runner.cleanup()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((socket.getaddrinfo(host, port, family)[0][4][0], port), family=family)
    except (socket.gaierror, UnicodeError):
        raise UsageError(f"{host!r} is not an address. Give --host one of this machine's, or 0.0.0.0.") from None
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise UsageError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None


def _announce(settings: Settings, address: str, port: int) -> None:
    local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    url = f"http://[{local}]:{port}/" if ":" in local else f"http://{local}:{port}/"
    tell(f"Search {', '.join(settings.setups)} at {url}")
    if settings.owner_secret:
        fragment = f"#secret={settings.owner_secret}" if settings.prints_secret else ""
        tell(f"The owner's view is at {url}owner/{fragment}")
    if not is_loopback(address) and settings.groups_header:
        tell(f"Let only your login proxy reach port {port}: anyone else could send {settings.groups_header} too.")
    elif not is_loopback(address):
        tell(f"Searching needs no login: whoever can reach port {port} of this machine can read every open page.")
    for setup in settings.setups.values():
        if setup.lacks_embedded_index:
            tell(setup.advice_to_crawl)
    tell("Ctrl-C stops it.")


def _is_our_fault(record: logging.LogRecord) -> bool:
    """aiohttp answers malformed HTTP with a 400, and would log a traceback too."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
