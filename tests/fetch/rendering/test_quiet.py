"""A page is read only once it has stopped changing, however it changes."""

from tests.fetch.rendering.apps import app, starting_at
from tests.support.site import Reply

FIRST = "show('The first words of this page are there from the start.');"
LAST = "show('The last words.')"
SCRIPTS = {
    # It has its first size again at every half second.
    "/blinks": f"""const start = Date.now(), timer = setInterval(() => {{
        const time = Date.now() - start;
        if (time > 2000) {{ clearInterval(timer); {LAST} }}
        else show('The first words of this page blink' + (time % 500 < 250 ? '.' : ' again.'));
    }}, 10)""",
    "/chain": f"fetch('/slow').then(() => setTimeout(() => fetch('/slow').then(() => {LAST}), 100))",
    "/frames": f"new IntersectionObserver(() => requestAnimationFrame(() => {LAST})).observe(root)",
    "/no-timers": f"window.setInterval = () => 0; setTimeout(() => {LAST}, 200)",
}


def test_late_text_is_waited_for_and_no_page_waits_for_the_timeout(serve, project):
    pages = {path: app(f"{FIRST}{code}").replace("last words.", f"last of {path}.") for path, code in SCRIPTS.items()}
    site = serve(pages | {"/slow": Reply(seconds=0.8)})

    starting_at(project, site, pages, browser={"quiet": 0.5, "timeout": 600, "pages": 1}).crawl()

    assert project.field("content") == {path: f"The last of {path}." for path in pages}
