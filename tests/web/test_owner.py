import lxml.html

from searchbot.ledger.runs import PastRun
from searchbot.web.owner.charts import BOTTOM, TOP, draw_charts


def test_history_is_charted_from_the_ledger(server):
    history = server.as_owner("/owner/")
    bars = [title.partition(", ")[2] for title in history.texts("//rect/title") if "seconds" not in title]
    assert bars == [f"crawl: {n}" for n in ("29 documents",) * 2 + ("29 added", "1 changed", "1 broken", "1 broken")]
    assert history.texts("//tbody/tr/td[3]") == ["Done", "Done"]


def test_bars_stack_to_scale_and_a_killed_run_leaves_a_gap():
    start, end = "2020-01-01T10:00:00Z", "2020-01-01T10:01:00Z"
    done = PastRun(1, "crawl", start, end, True, 0, "", {"added": 30, "removed": 10})
    _, changes, problems, duration = draw_charts([done, PastRun(2, "crawl", start, None, False, None, None, {})])
    added, removed = changes.bars
    assert (added.y + added.height, added.height, removed.y) == (BOTTOM, 3 * removed.height, TOP)
    assert (changes.latest, problems.bars, duration.latest) == (40, [], 60)


def test_the_report_names_linking_pages_and_bounds_its_rows(server, site):
    report = server.as_owner("/owner/report")
    assert report.texts("//*[@id='broken_links']//a") == [f"{site.url}/gone", f"{site.url}/"]
    assert len(report.texts("//*[@id='skipped']//li")) == 100
    assert "And 5 more" in report.text


def test_explain_marks_kept_and_dropped_text(server):
    explained = server.as_owner("/owner/explain?url=/trimmed")
    assert explained.texts("//del") == ["buy raffle tickets", "Join us."]
    kept = lxml.html.fromstring(explained.text).xpath("//p[contains(@class, 'page-text')]/span/text()")
    assert "".join(kept) == "Sow beans in May.\n"
    assert "indexed in abc" in explained.texts("//dd")


def test_explain_never_fetches(server, site):
    assert "No crawl has stored this page" in server.as_owner("/owner/explain?url=/unseen").text
    assert "regex-urlfilter.txt:1" in server.as_owner("/owner/explain?url=/private/1").text
    assert "/unseen" not in site.paths()


def test_a_profile_that_was_never_crawled_says_so_and_stays_untouched(server, crawled):
    for path in ("/owner/", "/owner/report"):
        assert "searchbot crawl new" in server.as_owner(f"{path}?profile=new").text
    assert "Nothing is indexed yet" in server.get("/?profile=new").text
    assert not (crawled.folder / "data" / "new").exists()


def test_a_broken_rule_is_shown_to_the_owner_while_searching_goes_on(server, crawled):
    rules = crawled.folder / "config" / "shed" / "regex-urlfilter.txt"
    rules.write_text("+(")
    try:
        assert "regex-urlfilter.txt:1" in server.as_owner("/owner/report?profile=shed").texts("//*[@role='alert']")[0]
        assert server.get("/api/search?profile=shed").json["total"] == 1
    finally:
        rules.unlink()


def test_explain_finds_a_page_by_the_link_that_results_show(server):
    explained = server.as_owner("/owner/explain?url=https://www.abc.test/beans")
    assert explained.texts("//del") == ["buy raffle tickets", "Join us."]
