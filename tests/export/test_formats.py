import csv
import hashlib
import json
import os
import resource
import shutil
import sqlite3
import time
from contextlib import closing

import msgspec
import pytest

from searchbot.export import progress
from searchbot.ledger.encoding import compress, decompress
from searchbot.terminal import ERASE_LINE
from tests.export.conftest import WITH_PIPELINE
from tests.support.site import hub_and_leaves


def rows(project, *options, **settings):
    return [line.split("\t") for line in project.command("export", *options, **settings).stdout.split("\n")[:-1]]


def test_json_lines_are_what_the_index_holds(crawled):
    exported = [json.loads(line) for line in crawled.command("export").stdout.splitlines()]

    assert sorted(exported, key=lambda document: document["url"]) == crawled.documents()
    assert len(exported) == 22


def test_csv_opens_in_a_spreadsheet_and_runs_nothing(crawled, site, tmp_path):
    crawled.command("export", "-o", tmp_path / "pages.CSV")

    saved = (tmp_path / "pages.CSV").read_bytes()
    assert saved.startswith(b"\xef\xbb\xbfurl,title,")
    table = {row["url"].removeprefix(site.url): row for row in csv.DictReader(saved.decode("utf-8-sig").split("\r\n"))}
    assert len(table) == 22
    assert (table["/de"]["title"], table["/de"]["categories.Author"]) == ("Häuser", "Smith")
    assert (table["/staff/"]["rating"], table["/staff/"]["published"]) == ('{"stars":5}', "")
    assert table["/formula"]["title"] == "'=1+1"
    content = table["/formula"]["content"]
    assert content.startswith("'@SUM(A1);'=2+2 😀")
    assert content.endswith("😀…")
    assert len(content.encode("utf-16-le")) // 2 in (32_766, 32_767)
    assert crawled.command("export", "--format", "csv").stdout.startswith("url,title,")


def test_each_address_is_followed_by_its_words_or_all_addresses_come_first(crawled, site):
    mixed = rows(crawled, "--format", "words")
    apart = rows(crawled, "--format", "words", "--counts", "--addresses-first")

    words = ["budget", "money", "matters", "nasa", "cut", "c++", "café", "2027"]
    start = mixed.index(["/addr", "B-1", f"{site.url}/news/budget", "The Budget", "Money matters"])
    assert mixed[start + 1 : start + 9] == [["B-1", word] for word in words]
    assert mixed[start + 9][0] == "/addr"
    staff = f"{site.url}/staff/"
    assert ["/addr", hashlib.md5(staff.encode()).hexdigest(), staff, "Staff", "Who works here\ufffd[2J"] in mixed
    assert apart[:22] == [row for row in mixed if row[0] == "/addr"]
    assert [row[:2] for row in apart[22:]] == [row for row in mixed if row[0] != "/addr"]
    assert {word: count for key, word, count in apart[22:] if key == "B-1"} == dict.fromkeys(words, "1") | {
        "budget": "2"
    }


def test_text_is_one_line_a_page_without_stop_words_in_any_locale(crawled, site):
    lines = rows(crawled, "--format", "text", env=crawled.environment | {"PYTHONIOENCODING": "ascii"})

    assert [len(line) for line in lines] == [4] * 22
    assert [f"{site.url}/news/budget", "The Budget", "Money matters", "budget NASA: cut C++ Café, 2027."] in lines


def test_links_include_those_that_are_not_followed(crawled, site):
    links = [[url.removeprefix(site.url) for url in row] for row in rows(crawled, "--format", "links")]

    assert [row for row in links if row[0] != "/"] == [
        ["/shown.md", "/de"],
        ["/staff/", "/news/budget"],
        ["/staff/", "https://other.test/a"],
        ["/staff/", "/unvisited"],
    ]
    assert "/unvisited" not in site.paths()


def test_emails_come_from_links_and_text_but_not_from_what_was_trimmed_or_redacted(crawled, site):
    assert rows(crawled, "--format", "emails") == [
        [f"{site.url}/shown.md", "md@abc.test"],
        [f"{site.url}/staff/", "desk@abc.test"],
        [f"{site.url}/staff/", "cc@abc.test"],
        [f"{site.url}/staff/", "ann.lee@abc.test"],
    ]


def test_pages_that_an_older_version_read_are_reported_until_apply_has_run(crawled, tmp_path):
    shutil.copytree(crawled.state, tmp_path / "abc")
    environment = crawled.environment | {"SEARCHBOT_DATA_DIR": str(tmp_path)}
    with closing(sqlite3.connect(tmp_path / "abc" / "ledger.sqlite")) as ledger, ledger:
        for url_id, extract in ledger.execute("SELECT url_id, extract FROM responses").fetchall():
            older = compress(msgspec.msgpack.encode(msgspec.msgpack.decode(decompress(extract)) | {"unfollowed": None}))
            ledger.execute("UPDATE responses SET extract = ?, input_digest = 'older' WHERE url_id = ?", (older, url_id))
    incomplete = crawled.command("export", "--format", "emails", env=environment, code=1)

    assert "of 22 pages are missing" in incomplete.stderr
    assert "searchbot apply abc" in incomplete.stderr
    crawled.command("apply", *WITH_PIPELINE, env=environment)
    assert len(rows(crawled, "--format", "emails", env=environment)) == 4


def test_a_failed_export_leaves_the_earlier_file(crawled, tmp_path):
    file = tmp_path / "pages.jsonl"
    file.write_text("earlier")

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    failed = crawled.command("export", "-o", file, code=1, preexec_fn=fill_the_disk)

    assert f"{file} cannot be used: File too large" in failed.stderr
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("pages.jsonl", "earlier")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--counts"], "--counts goes only with --format words"),
        (["-o", "config"], "config is a folder"),
        (["-o", "nowhere/x"], "There is no folder nowhere"),
        (["-o", "pages.XLSX"], "Name a .csv file"),
        (["--format", "static"], "--output site/search"),
    ],
)
def test_a_wrong_command_names_the_remedy(crawled, options, message):
    assert message in crawled.command("export", *options, code=2).stderr


def test_an_export_says_which_edits_it_lacks(crawled):
    overrides = crawled.profile / "overrides.yml"
    saved = overrides.stat().st_mtime
    os.utime(overrides, (saved, time.time() + 1))
    try:
        told = crawled.command("export").stderr
    finally:
        os.utime(overrides, (saved, saved))

    assert told.startswith("Saved since the last run: overrides.yml. ")
    assert told.endswith("searchbot apply abc\n")


def test_an_export_says_that_it_still_has_pages_whose_removal_is_held(serve, project):
    site = serve(hub_and_leaves(11))
    project.configure(site).crawl()
    time.sleep(1)  # runs are dated to the second
    (project.profile / "regex-urlfilter.txt").write_text("-/\\d+$\n+.\n")

    project.command("crawl", "--url", f"{site.url}/")
    assert "Saved since the last run: regex-urlfilter.txt." in project.command("export").stderr
    project.command("apply", code=1)
    assert project.command("export").stderr.startswith("The export still has 11 pages whose change is held.")


def test_standard_output_by_its_path_is_appended_to_and_not_replaced(crawled, tmp_path):
    (file := tmp_path / "all.jsonl").write_text("earlier\n")
    with file.open("a") as appending:
        crawled.command("export", "-o", "/dev/stdout", stdout=appending)

    first, *exported = file.read_text().splitlines()
    assert (first, len(exported)) == ("earlier", 22)


@pytest.mark.parametrize(("shown", "expected"), [(True, "|Reading page 1|Reading page 2|"), (False, "")])
def test_progress_is_erased_even_when_the_reading_is_broken_off(monkeypatch, capsys, shown, expected):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_UPDATES", 0)
    reading = progress.with_progress("abc", shown=shown)

    assert [next(reading), next(reading)] == ["a", "b"]
    reading.close()
    assert capsys.readouterr().err.replace(ERASE_LINE, "|") == expected
