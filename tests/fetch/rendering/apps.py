"""Pages that scripts fill, and ways to look at a crawl of them."""

from tests.support.project import path_of
from tests.support.site import Reply

SHOW = "const show = html => { document.getElementById('root').innerHTML = html };"


def app(script, head="", body=""):
    return (
        f"<!doctype html><html><head><title>App</title>{head}</head>"
        f'<body>{body}<div id="root"></div><script>{SHOW}{script}</script></body></html>'
    )


def data_app(address, options="{}"):
    """Shows what an address answers, or an error."""
    return app(
        f"fetch('{address}', {options}).then(r => r.ok ? r.text() : Promise.reject())"
        ".then(show, () => show('Something went wrong.'))"
    )


def script(code):
    return Reply(body=code, headers={"Content-Type": "text/javascript"})


def starting_at(project, site, paths, **options):
    browser = {"quiet": 0.1, **options.pop("browser", {})}
    urls = [site.url + path for path in paths]
    return project.configure(start_urls=urls, boilerplate="off", browser=browser, **options)


def failures(project):
    return {path_of(row["url"]): row["detail"] for row in project.report()["failed"]}
