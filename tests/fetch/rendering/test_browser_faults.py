"""Neither a broken browser nor a broken API costs a page, and no browser outlives its crawl."""

import asyncio
import os
import signal
import threading
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest
from scrapy.settings import Settings

from searchbot.fetch.rendering.chromium import Chromium
from searchbot.fetch.rendering.contexts import Purpose
from searchbot.fetch.rendering.executables import installed_browser
from tests.fetch.rendering.apps import app, data_app, failures, starting_at
from tests.support.project import wait_until
from tests.support.site import Reply


def test_a_recrawl_follows_the_data_and_keeps_pages_that_cannot_be_rendered(serve, project, tmp_path):
    names = ["news", "down", "slow", "expired"]
    site = serve({f"/{n}": data_app(f"/api/{n}") for n in names} | {f"/api/{n}": f"Good {n}." for n in names})
    site.pages |= {
        "/login": app("fetch('/api/expired').then(r => r.ok ? show('Members.') : location = '/form')"),
        "/own": app("show('More.')", body="<p>Own words.</p>"),
    }
    paths = [*(f"/{name}" for name in names), "/login", "/own"]
    starting_at(project, site, paths, timeout=2).crawl()
    expected = {f"/{n}": f"Good {n}." for n in names} | {"/login": "Members.", "/own": "Own words.\nMore."}
    assert project.field("content") == expected

    site.pages |= {"/api/news": "Newer.", "/api/down": 503, "/api/slow": Reply(seconds=30), "/api/expired": 401}
    project.crawl(code=1)

    expected["/news"] = "Newer."
    assert project.field("content") == expected
    assert failures(project) == {
        "/down": "its data request failed: HTTP 503",
        "/slow": "its data request failed: no answer in time",
        "/expired": "a request of the page was denied: HTTP 401",
        "/login": "a request of the page was denied: HTTP 401",
    }

    site.pages |= {"/new": app("show('More.')", body="<p>New words.</p>"), "/empty": app("show('More.')")}
    nowhere = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    log = starting_at(project, site, [*paths, "/new", "/empty"]).crawl(code=1, env=project.environment | nowhere).stderr

    assert log.count("playwright install chromium") == 1
    assert project.field("content") == expected | {"/new": "New words."}

    starting_at(project, site, ["/new"]).crawl("-a", "allow_deletions=yes")

    assert project.field("content") == {"/new": "New words.\nMore."}


def browser_processes(crawl):
    """Playwright's driver, then all that it started."""
    (driver,) = (child for child in psutil.Process(crawl.pid).children() if "run-driver" in child.cmdline())
    return [driver, *driver.children(recursive=True)]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_dead_browser_or_driver_is_restarted_and_the_page_is_tried_again(serve, project):
    seen, victims = [], [0, 1]

    def kill_and_answer(_):
        processes = browser_processes(crawl)
        seen.extend(processes)
        if victims:
            programs = [process for process in processes if process.cmdline()[:1] != ["/bin/sh"]]  # Debian's wrapper
            programs[victims.pop()].kill()
        return "Survived."

    site = serve({"/": data_app("/api"), "/api": kill_and_answer})
    with starting_at(project, site, ["/"]).start_crawl() as crawl:
        log = crawl.communicate(timeout=150)[1]

    assert (crawl.returncode, "Traceback" in log) == (0, False), log
    assert project.field("content") == {"/": "Survived."}
    assert site.paths() == ["/", "/api", "/api", "/api"]
    wait_until(lambda: not any(map(is_alive, seen)), 10)


@pytest.mark.parametrize("ending", ["ctrl-c", "kill"])
def test_no_browser_outlives_the_crawl(serve, project, ending):
    asked, ended = threading.Event(), threading.Event()
    site = serve({"/": data_app("/api"), "/api": lambda _: (asked.set(), ended.wait(60), "Words.")[-1]})
    with starting_at(project, site, ["/"]).start_crawl(start_new_session=True) as crawl:
        assert asked.wait(30)
        processes = browser_processes(crawl)
        os.killpg(crawl.pid, signal.SIGINT) if ending == "ctrl-c" else crawl.kill()
        ended.set()
        log = crawl.communicate(timeout=60)[1]

    assert len(processes) > 2
    wait_until(lambda: not any(map(is_alive, processes)), 40)
    assert ending == "kill" or "Traceback" not in log, log


def test_the_sandbox_is_tried_first_and_given_up_with_a_warning(tmp_path, monkeypatch, caplog):
    real = installed_browser("", headless=True)
    wrapper = tmp_path / "without-namespaces"
    wrapper.write_text(
        f'#!/bin/sh\ncase "$*" in *--no-sandbox*) exec {real} "$@";; esac\necho "No usable sandbox!" >&2; exit 1\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    settings = Settings({"PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": str(wrapper)}})
    chromium = Chromium(SimpleNamespace(settings=settings, stats=SimpleNamespace(inc_value=lambda _: None)))

    async def user_agent():
        try:
            async with chromium.empty_context(Purpose("http://site.test", "agent"), new=True) as context:
                return await context.page.evaluate("navigator.userAgent")
        finally:
            await chromium.close()

    assert asyncio.run(user_agent()) == "agent"
    assert "sandbox cannot run" in caplog.text
