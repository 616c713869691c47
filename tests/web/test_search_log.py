"""What visitors search for: recording it, and what the owner is shown."""

import csv
import io
import random
import sqlite3
from contextlib import closing
from urllib.parse import urlencode

import pytest

from searchbot.ledger.opening import open_ledger
from searchbot.profile.files import PINS_FILE, READERS_FILE, SYNONYMS_FILE
from searchbot.profile.loader import load_profile
from searchbot.profile.pins_file import read_pins
from searchbot.profile.word_lists import read_synonyms
from searchbot.report import search_log
from searchbot.report.search_log import DAYS_KEPT, FILE_NAME, MAX_ROWS_A_DAY, Opened, Searched, SearchLog
from searchbot.report.searches import OTHER_WORD, search_sections
from searchbot.search.pins import words_of
from searchbot.web.search_recorder import Event, logged_text, without_half_typed
from tests.support.project import Project, wait_until
from tests.support.site import page
from tests.web.served import serving

HOSTILE = "=1+1;@a <img src=x>\x1b[2J\nb->/c, d"


@pytest.fixture
def intranet(serve, project):
    pages = {"/vpn": page("Tunnel", "The vpn client."), "/leave": page("Leave", "Holiday rules.")}
    pages["/hr/pay"] = page("Pay", "Salary bands.")
    site = serve({"/": page("Home", "Welcome.", pages), **pages})
    (project.profile / READERS_FILE).write_text("/hr/->hr")
    project.configure(site).crawl()
    return site


@pytest.fixture
def profile(project):
    project.configure(start_urls=["https://www.abc.test/"]).state.mkdir(parents=True)
    return load_profile(str(project.profile))


def details(report, section):
    return {row["search"]: row["detail"] for row in report[section]}


def test_the_owner_sees_what_was_searched_missed_and_not_opened(project, intranet):
    other = Project(project.folder, "other").configure(intranet, url_filter="-/vpn|/hr/")
    other.crawl()
    crawl_lock = closing(open_ledger(load_profile(str(project.profile)), "write"))
    with crawl_lock, serving(project, "abc,other", "--groups-header", "X-Groups") as server:

        def ask(path, headers=None, method="GET", **parameters):
            return server.get(f"{path}?{urlencode(parameters)}", headers, method)

        for text in ("VPN", " vpn ", "holiday", "wfh", "", "x" * 201, HOSTILE):
            ask("/", {"X-Forwarded-For": "203.0.113.9", "X-Groups": "auditors"}, q=text)
        ask("/", q="welcome", facet="Team=none", profile="abc")
        for text in ("ho", "holid", "holidat", "holida", "holiday"):
            ask("/api/search", q=text)
        # None of these is a search of its own.
        ask("/", {"Referer": f"{server.url}/?q=vpn"}, q="vpn", sort="date")
        ask("/", method="HEAD", q="vpn")
        ask("/api/search", q="vpn", offset=10)
        ask("/api/search", q="vpn", log="false")
        for route in ("preview", "complete", "did-you-mean"):
            ask(f"/api/{route}", q="vpn")
        opened = ask("/api/opened", method="POST", q="vpn", url=f"{intranet.url}/vpn")
        assert (opened.status, opened.headers["Location"]) == (204, None)
        for url in ("https://elsewhere.test/", f"{intranet.url}/hr/pay"):
            assert ask("/api/opened", method="POST", q="holiday", url=url).status == 204
        assert ask("/api/opened", q="vpn").headers["Allow"] == "POST"

        written = ("2 times, 1 hit, nothing opened", "1 result opened")
        wait_until(lambda: all(detail in server.as_owner("/owner/searches").text for detail in written))
        view = server.as_owner("/owner/searches")
        assert view.texts("//*[@id='searches_unopened']//bdi") == ["holiday"]
        assert "wfh->/YOUR-PAGE" in view.texts("//*[@id='searches_without_hits']//code")
        assert "<img" not in view.text
        assert server.get("/owner/searches").status == 403

    report, hostile = project.report(), "=1+1;@a <img src=x> [2j b->/c, d"
    assert details(report, "frequent_searches") == {
        "holiday": "2 times, 1 hit, nothing opened",
        "vpn": "2 times, 1 hit, 1 result opened",
        hostile: "1 time, 0 hits",
        "welcome": "1 time, 0 hits within a filter",
        "wfh": "1 time, 0 hits",
    }
    assert list(details(report, "searches_without_hits")) == [hostile, "welcome", "wfh"]
    assert report["frequent_searches"][1]["lines_to_add"] == {PINS_FILE: f"vpn->{intranet.url}/vpn"}
    others = other.report()
    assert list(details(others, "searches_unopened")) == ["holiday"]
    assert others["frequent_searches"][1]["lines_to_add"] == {PINS_FILE: "vpn->/YOUR-PAGE"}
    text = project.command("report").stdout
    assert f"  wfh  1 time, 0 hits\n      add to {SYNONYMS_FILE}: wfh => wfh, {OTHER_WORD}\n" in text
    rows = list(csv.reader(io.StringIO(project.command("report", "--format", "csv").stdout)))
    assert [PINS_FILE, "wfh", "wfh->/YOUR-PAGE"] in [row[:3] for row in rows]
    assert not any(cell.startswith("=") for row in rows for cell in row)
    stored = (project.state / FILE_NAME).read_bytes()
    assert not any(trace in stored for trace in (b"203.0.113.9", b"auditors", b"elsewhere", b"/hr/"))

    lines = report["searches_without_hits"][2]["lines_to_add"]
    (project.profile / SYNONYMS_FILE).write_text(lines[SYNONYMS_FILE].replace(OTHER_WORD, "vpn"))
    (project.profile / PINS_FILE).write_text(lines[PINS_FILE].replace("/YOUR-PAGE", "/leave"))
    assert [hit["title"] for hit in project.search("wfh")["hits"]] == ["Leave", "Tunnel"]


def test_a_log_that_cannot_be_written_or_is_switched_off_stops_nothing(project, intranet):
    new = Project(project.folder, "new").configure(intranet)
    with serving(project, "abc", "--no-search-log") as server:
        assert "data-opened" not in server.get("/?q=vpn").text
        assert server.get(f"/api/opened?q=vpn&url={intranet.url}/vpn", method="POST").status == 204
    assert not (project.state / FILE_NAME).exists()

    (project.state / FILE_NAME).write_text("This is no database. " * 10)
    assert "The report lacks visitors' searches" in project.command("report").stderr
    with serving(project, "abc,new") as server:
        assert [server.get("/?q=vpn").texts("//li/h2") for _ in range(3)] == [["Tunnel"]] * 3
        assert not new.state.exists()
        new.state.mkdir()
        server.get("/?q=holiday")
        wait_until(lambda: "Searches of new are recorded from now on" in server.log())
        assert [server.log().count(f"Searches of {name} are not recorded") for name in ("abc", "new")] == [1, 1]


def test_a_browser_reports_the_results_that_are_opened(visit, server, crawled):
    def tally(text):
        tallies = SearchLog(load_profile(str(crawled.profile))).tallies()
        return next(((t.times, t.openings, t.most_opened[-6:]) for t in tallies if t.text == text), None)

    tab = visit("/?q=who+eats")
    tab.get_by_role("link", name="Pests", exact=True).click()
    wait_until(lambda: tab.title() and tally("who eats") == (1, 1, "/pests"))
    tab = visit("/")
    tab.get_by_role("combobox").fill("love lett")
    tab.get_by_role("option", name="Pests").click()
    wait_until(lambda: tab.title() and tally("love lettuce") == (1, 1, "/pests"))


@pytest.mark.parametrize(
    ("typed", "counted"),
    [
        ("c|co|compost|compost h|compost heap", "compost heap"),
        ("vpn|vpn|vpn setup", "vpn|vpn|vpn setup"),
        ("tax|leave|taxi|leave", "leave|taxi|leave"),
        ("cats x|cats", "cats"),
    ],
)
def test_half_typed_searches_do_not_count(typed, counted):
    events = [Event("abc", Searched(text, 1, False), 1.0) for text in typed.split("|")]
    assert [event.entry.text for event in without_half_typed(events)] == counted.split("|")
    submitted = [event._replace(typed_at=None) for event in events]
    assert without_half_typed(submitted) == submitted


def test_the_log_keeps_90_days_and_a_flood_pushes_out_only_rare_searches(profile, monkeypatch):
    log, start = SearchLog(profile), search_log.today()
    log.add([Searched("old", 0, False), Opened("old", "https://www.abc.test/"), Searched("mended", 0, False)])
    monkeypatch.setattr(search_log, "today", lambda: start + DAYS_KEPT - 1)
    log.add([Searched("mended", 3, False), Searched("mended", 0, True)])
    for wave in range(3):
        log.add(
            e for n in range(MAX_ROWS_A_DAY) for e in (Searched(f"{wave} {n}", 0, False), Opened(f"{wave} {n}", ""))
        )
    assert next(log.tallies())[:4] == ("mended", 3, 3, False)
    assert "old" in [tally.text for tally in log.tallies()]
    monkeypatch.setattr(search_log, "today", lambda: start + DAYS_KEPT)
    assert "old" not in [tally.text for tally in log.tallies()]
    log.add([])
    assert b"old" not in log.path.read_bytes()
    with closing(sqlite3.connect(log.path)) as database:
        counts = [database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in ("searches", "openings")]
    assert counts == [MAX_ROWS_A_DAY] * 2


def test_any_search_gives_lines_that_hold_one_rule_for_that_search_alone(profile):
    rng = random.Random(1)
    pieces = [
        *'\\,;#=>-→"* \t\r\n\0\x85\u2028\ufeff\ufffd\ud800\u202e+@|é猫İ²',
        "->",
        "=>",
        " # ",
        "a",
        "Bc",
        " OR ",
        "/x",
    ]
    texts = sorted({text for _ in range(900) if (text := logged_text("".join(rng.choices(pieces, k=8))))})
    links = ["https://www.abc.test/a,/b", "javascript:a", "https://www.abc.test/\nb->/c", "https://www.abc.test/ # a"]
    SearchLog(profile).add(e for text in texts for e in (Searched(text, 0, False), Opened(text, rng.choice(links))))
    rows = list(search_sections(profile)[0].rows)
    assert len(rows) == len(texts) > 500
    for name in (PINS_FILE, SYNONYMS_FILE):
        (profile.location.folder / name).write_text("\n".join(row.lines_to_add.get(name, "") for row in rows))
    pins = read_pins(profile)
    assert [pin.searches for pin in pins] == [(row.subject,) for row in rows]
    assert {pin.url for pin in pins} == {links[0], "https://www.abc.test/YOUR-PAGE"}
    terms = [" ".join(words_of(row.subject)) for row in rows if SYNONYMS_FILE in row.lines_to_add]
    assert read_synonyms(profile.location) == tuple(((term,), (term, OTHER_WORD)) for term in terms)
