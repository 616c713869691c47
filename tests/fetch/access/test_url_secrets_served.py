"""A token in a start URL reaches neither a sink nor anything that `serve` shows."""

from tests.fetch.access.test_url_secrets import TITLES, TOKEN, configure, guarded_pages
from tests.support.site import page
from tests.web.served import serving

SINK = """from searchbot.sinks import Sink
class Printing(Sink):
    def save(self, updates): print(updates)
    def delete(self, deletions): print(deletions)
"""


def test_a_token_shows_in_no_sink_reply_or_report(project, serve):
    site = serve(guarded_pages(TOKEN))
    configure(project, site, "${TOKEN}")
    project.environment["TOKEN"] = TOKEN
    (project.profile / "printing.py").write_text(SINK)
    sent = project.configure(sinks=[{"class": "printing.Printing"}]).crawl().stdout
    site.pages |= dict.fromkeys([f"/?key={TOKEN}", "/open"], lambda hit: page("Wait", f"No access to {hit.path} now."))
    held = project.crawl(code=1)

    with serving(project, project.name) as server:
        found = server.get("/api/search?fields=url,title,content,abstract")
        replies = [found, server.get("/?q=sent"), server.as_owner("/owner/"), server.as_owner("/owner/report")]

    assert sorted(hit["title"] for hit in found.json["hits"]) == TITLES
    assert [reply.status for reply in replies] == [200] * 4
    assert "Mooring" in sent
    assert "No access to" in held.stderr
    assert TOKEN not in repr([sent, held, replies, project.report()])
