"""The commands around a crawl."""

import csv
import json

import pytest

from tests.support.site import hub_and_leaves, page, redirect

SMITH = '<meta name="author" content="Smith">'


def test_init_crawl_and_search_work_in_an_empty_folder_and_then_from_any_other(serve, project, tmp_path_factory):
    site = serve({"/": page("Home", "Annual report", ["/a"], SMITH), "/a": page("Other", "A report, not annual")})
    empty = tmp_path_factory.mktemp("empty")

    project.run("searchbot", "init", "new", site.url, cwd=empty)
    assert "exists already" in project.run("searchbot", "init", "new", site.url, cwd=empty, code=2).stderr
    project.run("scrapy", "crawl", "site", "-a", "profile=new", cwd=empty)

    def search(*arguments):
        return project.run("searchbot", "search", str(empty / "config" / "new"), *arguments, cwd="/").stdout

    assert (
        search('"annual report"') == f"1 result\n\n 1. Home\n    {site.url}/\n    Annual report\n\nAuthor: Smith (1)\n"
    )
    found = json.loads(search("annual", "report", "--json"))
    assert (found["total"], found["facets"]) == (2, {"Author": {"Smith": 1}})
    assert [hit["title"] for hit in json.loads(search("", "--facet", "Author=Smith", "--json"))["hits"]] == ["Home"]
    assert search("--index", "other") == "0 results\n"


def test_a_search_without_results_names_a_filter_or_an_empty_index_as_the_cause(
    serve, project, tmp_path, proxy, unique
):
    site = serve({"/": page("Home", "Annual report", head=SMITH)})
    project.run("searchbot", "init", unique, site.url)
    folder = tmp_path / "config" / unique

    def hints(*arguments):
        return project.run("searchbot", "search", unique, *arguments).stderr

    assert "has not been crawled" in hints("report")
    project.run("searchbot", "crawl", unique)
    assert (
        hints("report", "--facet", "author=smith") == "Without --facet, the search has 1 result.\nAuthor: Smith (1)\n"
    )
    assert hints("zebra", "--facet", "Author=Smith") == ""

    (folder / "regex-url-to-readers-mapping.txt").write_text(".->hr")
    project.run("searchbot", "apply", unique)
    assert hints("report", "--facet", "Author=Smith", "--as", "everyone") == ""

    (folder / "profile.yml").write_text(f"start_urls: {site.url}\nelasticsearch: {{url: '{proxy.url}'}}")
    assert hints("report") == f"The index has no documents of {unique}. Run: searchbot crawl {unique}\n"


def test_init_writes_a_working_cluster_section_without_the_secret(serve, project, tmp_path, proxy, unique):
    project.environment["ES_API_KEY"] = "c2VjcmV0"
    proxy.authorization = "ApiKey c2VjcmV0"

    project.run("searchbot", "init", unique, serve(hub_and_leaves(1)).url, "--elasticsearch", proxy.url)
    (tmp_path / "config" / unique / "index-name-mapping.txt").write_text(f".->{unique}")

    assert "c2VjcmV0" not in (tmp_path / "config" / unique / "profile.yml").read_text()
    assert (tmp_path / "es_mappings" / "default.json").exists()
    assert proxy.url in project.run("searchbot", "crawl", unique).stderr
    assert project.run("searchbot", "search", unique, "welcome").stdout.startswith("1 result\n")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("scrapy crawl site", "-a profile=NAME"),
        ("scrapy crawl abc", "scrapy crawl site -a profile=abc"),
        ("searchbot crawl abc --dry-run", "unrecognized arguments: --dry-run"),
        ("searchbot crawl abc -L verbose", "no log level"),
        ("searchbot crawl abc -s SEARCHBOT_WORKERS=auto", "must be a number"),
        ("searchbot crawl abc -o scrapy.cfg/items.jsonl", "can be written to"),
        ("searchbot check ~nobody-at-all/abc", "There is no profile"),
        ("searchbot crawl abd", "Did you mean abc?"),
        ("searchbot init ../up http://h/", "cannot name a profile"),
        ("searchbot init new www.abc.com", "Write it in full"),
        ("searchbot search abc x --facet Author", "NAME=VALUE"),
        ("searchbot explain abc nonsense", "not a web address"),
    ],
)
def test_a_wrong_command_exits_2_with_a_remedy(project, command, words):
    project.configure(start_urls=["http://127.0.0.1/"])

    assert words in project.run(*command.split(), code=2).stderr


def test_the_data_folder_and_the_log_can_be_chosen(serve, project, tmp_path):
    project.environment["SEARCHBOT_DATA_DIR"] = str(tmp_path / "elsewhere")
    project.configure(serve({"/": page("Home", links=["/gone"])}), log={"level": "info", "file": "logs/crawl.log"})

    assert "INFO" not in project.crawl().stderr
    project.command("crawl", "--logfile", "flag.log", "-L", "DEBUG")

    assert (tmp_path / "elsewhere" / "abc" / "ledger.sqlite").exists()
    assert not project.state.exists()
    assert (project.profile / "logs" / "crawl.log").read_text().count("/gone: broken: HTTP 404") == 1
    assert "DEBUG" in (tmp_path / "flag.log").read_text()


def test_explain_gives_each_decision_with_its_line_under_todays_rules(serve, project):
    site = serve({"/": page("Home", links=["/news/a", "/x"]), "/news/a": page("A", "Open <i>shut</i>", head=SMITH)})
    project.configure(site, url_filter="# only\n+/news/", routes="/news/->news", meta="author->Author").crawl()
    project.configure(ignore=[{"css": "i"}], categories="/news/->Section->News")
    site.hits.clear()

    assert project.command("explain", f"{site.url}/news/a").stdout == (
        f"URL         {site.url}/news/a\n"
        "Allowed     yes\n"
        "Filter      matches regex-urlfilter.txt:2 (+/news/)\n"
        "Filter      no - line of regex-urlfilter.txt matches\n"
        "Rendering   only if its HTML is an empty shell, by the default (render: auto); "
        "the stored page was not rendered\n"
        "robots.txt  allows it\n"
        f"Found       linked from {site.url}/, at depth 1\n"
        "Index       news, by index-name-mapping.txt:1 (/news/->news)\n"
        "Category    Author = Smith, by meta-tag-mapping.txt:1 (author->Author)\n"
        "Category    Section = News, by regex-url-to-category-mapping.txt:1 (/news/->Section->News)\n"
        "Trimming    profile.yml:3 (ignore i) matches\n"
        "Boilerplate auto\n"
        "Dropped     “shut”, by profile.yml:3 (ignore i)\n"
        "Status      indexed in news; searchbot apply would bring it in line with the above\n"
        "Title       A\n"
        "Abstract    Open\n"
        "Text        Open\n"
    )
    assert "no: filtered: does not match regex-urlfilter.txt:2" in project.command("explain", "/x").stdout
    assert site.hits == []


def test_explain_fetches_only_a_page_that_is_not_stored_and_keeps_nothing(serve, project):
    site = serve(hub_and_leaves(2))
    project.configure(site)

    assert "Welcome" not in project.command("explain", site.url, "--offline").stdout
    assert project.command("explain", site.url).stdout.endswith("Text        Welcome.\n")

    assert site.paths() == ["/"]
    assert not project.state.exists()


def test_check_points_out_lines_that_do_nothing(serve, project):
    site = serve({"/": page("Home", links=["/news/world/a", "/b"], head=SMITH), "/news/world/a": page("A")})
    project.configure(site, routes="/news/->news\n/news/world/->world\n/(world|globe)/->globe")

    def warnings():
        lines = [line.removeprefix("config/abc/") for line in project.command("check").stdout.splitlines()]
        return [line.partition(" (")[0] for line in lines if ".txt:" in line or ".yml:" in line]

    assert warnings() == ["index-name-mapping.txt:2: shadowed by index-name-mapping.txt:1"]

    project.configure(meta="author->A\neditor->E", categories="/shop/->S->Shop", keep=[{"css": "main"}]).crawl()
    project.configure(url_filter="+/news/\n+/b$")
    assert warnings() == [
        "index-name-mapping.txt:2: shadowed by index-name-mapping.txt:1",
        "index-name-mapping.txt:3: shadowed by index-name-mapping.txt:1",
        "meta-tag-mapping.txt:2: matched nothing in the last crawl.",
        "profile.yml:3: matched nothing in the last crawl.",
        "regex-url-to-category-mapping.txt:1: matched nothing in the last crawl.",
        "regex-urlfilter.txt:2: a URL must match all + lines, and none in the last crawl did. Join them with |.",
    ]


def test_check_tries_the_connection(serve, project, proxy):
    proxy.down = True

    assert proxy.url in project.configure(serve({}), elasticsearch={"url": proxy.url}).command("check", code=1).stderr


def test_the_report_says_the_same_as_text_csv_and_json(serve, project):
    site = serve(
        {
            "/": page("Home", links=["/gone", "/old", "/bare", "/twin", "/private"]),
            "/old": redirect("/gone"),
            "/bare": "<p>No title<!-- cut --><a href=/old></a>",
            "/twin": page("Home"),
        }
    )
    project.configure(site, url_filter="-/private", ignore=[{"begin": "<!-- cut", "end": "never"}]).crawl()

    report = json.loads(json.dumps(project.report()).replace(site.url, ""))

    assert [crawl["detail"] for crawl in report.pop("crawls")] == ["crawl, exit 0: 2 documents (2 added)"]
    filtered = "filtered: matches regex-urlfilter.txt:1 (-/private)"
    unclosed = "the region of profile.yml:3 (ignore <!-- cut) never ends, and runs to the page's end"
    assert {name: rows for name, rows in report.items() if rows} == {
        "broken_links": [
            {"url": "/gone", "detail": "HTTP 404", "linked_from": ["/", "/bare"], "written_as": {"/bare": "/old"}}
        ],
        "redirects": [{"url": "/old", "detail": "to /gone"}],
        "duplicates": [{"url": "/twin", "detail": "indexed as /"}],
        "untitled": [{"url": "/bare", "detail": ""}],
        "text_warnings": [{"url": "/bare", "detail": unclosed}],
        "skip_reasons": [{"reason": filtered, "detail": "1 URL"}],
        "skipped": [{"url": "/private", "detail": filtered}],
    }
    text = project.command("report").stdout
    assert f"Broken links\n  {site.url}/gone  HTTP 404\n      linked from {site.url}/\n" in text
    project.command("report", "-o", "report.csv")
    with (project.folder / "report.csv").open(encoding="utf-8-sig") as file:
        assert ["broken_links", f"{site.url}/gone", "HTTP 404", f"{site.url}/bare", "/old"] in csv.reader(file)
    assert "no folder missing" in project.command("report", "-o", "missing/report.txt", code=2).stderr
