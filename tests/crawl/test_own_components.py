"""A user's middleware and pipelines work as Scrapy's manual says."""

import pytest

from tests.support.site import hub_and_leaves, page

CODE = """
from scrapy import Request

class Mirror:
    def process_request(self, request):
        if request.url.endswith("/0"):
            return Request(request.url + "?mirror")

    def process_response(self, request, response):
        if response.status == 404 and request.url.endswith("/1"):
            return Request(request.url + "?mirror", meta=request.meta)
        if response.status == 404 and request.url.endswith("/2"):
            return request.replace(url=request.url + "?gone")
        return response

class Shout:
    def process_item(self, item):
        return item | {"title": item["title"].upper()}

class Sign:
    def process_item(self, item):
        return item | {"title": item["title"] + "!"}
"""


def use(project, settings):
    (project.folder / "own.py").write_text(CODE)
    (project.folder / "own_settings.py").write_text(f"from searchbot.settings import *\n{settings}\n")
    (project.folder / "scrapy.cfg").write_text("[settings]\ndefault = own_settings\n")
    project.environment["PYTHONDONTWRITEBYTECODE"] = "1"  # an edit within the same second would go unnoticed
    return project


def test_the_answer_to_a_new_request_from_a_middleware_is_the_page(serve, project):
    site = serve(hub_and_leaves(3) | {"/1": 404, "/2": 404})
    site.pages |= {"/0?mirror": page("Mirror 0"), "/1?mirror": page("Mirror 1")}

    use(project.configure(site), "DOWNLOADER_MIDDLEWARES = {'own.Mirror': 500}").crawl()

    assert project.field("title") == {"/": "Home", "/0": "Mirror 0", "/1": "Mirror 1"}
    assert [row["url"] for row in project.report()["broken_links"]] == [f"{site.url}/2"]


@pytest.mark.parametrize("rest", ["{'own.Sign': 200}", "{'own.Shout': None, 'own.Sign': 200}"])
def test_apply_undoes_the_work_of_one_pipeline_that_was_removed(serve, project, rest):
    use(project.configure(serve(hub_and_leaves(0))), "ITEM_PIPELINES = {'own.Shout': 100, 'own.Sign': 200}").crawl()
    assert project.field("title") == {"/": "HOME!"}

    use(project, f"ITEM_PIPELINES = {rest}").command("apply")

    assert project.field("title") == {"/": "Home!"}
