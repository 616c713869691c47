import shutil
import sys
from contextlib import closing

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from searchbot.cli.stored_state import read_ledger
from searchbot.errors import BackendError, UsageError
from searchbot.export.source import Source
from searchbot.export.static import parts
from searchbot.export.static.build import build
from searchbot.export.static.folder import Folder
from searchbot.profile.loader import load_setup
from tests.export.conftest import MARKUP
from tests.support.site import Reply
from tests.web.conftest import browser  # noqa: F401


@pytest.fixture(scope="module")
def copy(crawled, site, tmp_path_factory):
    """An offline copy of one page, with the search beside it."""
    folder = tmp_path_factory.mktemp("offline copy")
    (folder / "staff").mkdir()
    (folder / "staff" / "index.html").write_text("<title>The copy</title>")
    crawled.command("export", "--format", "static", "-o", folder / "search", "--relink", f"{site.url}/", "../")
    return folder


@pytest.fixture
def visit(browser):  # noqa: F811
    """The test fails if a script does, or if the page asks for anything outside its site."""
    faults = []
    with browser.new_context() as context:

        def open_tab(root, path="search/index.html"):
            tab = context.new_page()
            tab.on("request", lambda request: request.url.startswith(root) or faults.append(request.url))
            tab.on("pageerror", lambda error: faults.append(error))
            tab.goto(f"{root}/{path}")
            return tab

        yield open_tab
    assert not faults


def search(tab, text):
    tab.get_by_role("searchbox").fill(text)
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_contain_text(text)
    return tab.locator(".hit h2").all_inner_texts()


def choice(tab, value):
    return tab.locator(".category a").filter(has=tab.get_by_text(value, exact=True))


def export_here(crawled, folder, relinks=()):
    setup = load_setup(str(crawled.profile))
    with closing(read_ledger(setup)) as ledger:
        build(Source(ledger), setup, folder, relinks)


def files_in(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_from_a_disk_pages_of_every_language_are_found_and_lead_to_the_copy(copy, visit):
    tab = visit(copy.as_uri())

    expect(tab.locator("h1")).to_have_text("22 results")
    assert search(tab, "Flusses") == ["Häuser"]
    assert search(tab, "книгами") == ["Книги"]
    assert search(tab, "図書館") == ["案内"]
    expect(tab.locator(".snippet mark")).to_have_text("図書館")
    assert search(tab, "raffle") == []
    assert search(tab, "budgets") == ["The Budget", "Staff"]
    tab.get_by_role("link", name="Staff").click()
    expect(tab).to_have_title("The copy")


def test_a_word_finds_longer_words_but_not_the_words_that_begin_it(copy, visit):
    tab = visit(copy.as_uri())

    assert search(tab, "zucch") == [f"Odd {MARKUP}"]
    assert search(tab, "cafe") == ["The Budget"]
    for text in ("cutlery", "staffordshire", "budget cutlery", "amberjack"):
        assert search(tab, text) == []


def test_curly_quotes_make_a_phrase(copy, visit):
    tab = visit(copy.as_uri())

    assert search(tab, "“budget of NASA”") == ["The Budget"]
    assert search(tab, "“NASA budget”") == []


def test_a_page_past_the_end_shows_the_last(copy, visit):
    tab = visit(copy.as_uri(), "search/index.html?page=9")

    expect(tab.locator(".pages span")).to_have_text("Page 3 of 3")
    expect(tab.locator(".hit")).to_have_count(2)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [("{}/", "..", "Write: --relink .*/ ../"), ("{}", "../", "Write: --relink .*/ ../"), ("{}/no/", "../", "No page")],
)
def test_a_relink_that_breaks_links_or_does_nothing_is_refused(crawled, site, tmp_path, old, new, complaint):
    with pytest.raises(UsageError, match=complaint):
        export_here(crawled, tmp_path, [(old.format(site.url), new)])
    assert not files_in(tmp_path)


def test_addresses_are_shown_decoded_apart_from_direction_marks(crawled, site, visit, tmp_path):
    export_here(crawled, tmp_path, [(f"{site.url}/de", "/Team%20%C3%9C/%E2%80%AE"), (site.url, "/%FF")])
    tab = visit(tmp_path.as_uri(), "index.html")

    for word, address in [("Fluss", "Team Ü/%E2%80%AE"), ("книги", "%FF/ru")]:
        search(tab, word)
        expect(tab.locator(".address")).to_have_text(address)


def test_hostile_titles_values_and_links_stay_text(copy, visit):
    tab, author = visit(copy.as_uri()), f"{MARKUP}, a:b [c] (d)"

    assert search(tab, "rhubarb") == ["Elsewhere"]
    expect(tab.locator(".hit a")).to_have_count(0)
    assert search(tab, "zucchini") == [f"Odd {MARKUP}"]
    choice(tab, author).click()
    expect(tab.locator(".chip")).to_contain_text(author)
    expect(tab.locator(".snippet")).to_contain_text(f"Zucchini {MARKUP}")
    expect(tab.locator("img")).to_have_count(0)
    assert Axe().run(tab).response["violations"] == []


def test_on_a_web_server_facets_and_pages_span_all_parts_of_the_index(crawled, serve, visit, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_CHARACTERS", 2500)
    export_here(crawled, tmp_path)
    types = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
    files, host = files_in(tmp_path), serve({})

    def answer(hit):
        name = hit.path.partition("?")[0].removeprefix("/search/")
        return Reply(body=files[name], headers={"Content-Type": types[name.rpartition(".")[2]]})

    host.fallback = answer
    tab = visit(host.url)

    choice(tab, "Smith").click()
    expect(tab.locator("h1")).to_have_text("8 results")
    expect(choice(tab, "Jones")).to_have_text("Jones 7")
    choice(tab, "Jones").click()
    expect(tab.locator("h1")).to_have_text("15 results")
    choice(tab, "News").click()
    expect(tab.locator("h1")).to_have_text("13 results")
    first_page = search(tab, "compost")
    tab.get_by_role("link", name="Next").click()
    expect(tab.locator(".hit")).to_have_count(2)
    assert sorted(first_page + tab.locator(".hit h2").all_inner_texts()) == sorted(f"Note {n}" for n in range(12))


def test_a_folder_that_was_copied_in_part_says_so(copy, visit, tmp_path):
    shutil.copytree(copy, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.pf_index.js"))

    expect(visit(tmp_path.as_uri(), "search/index.html?q=budget").locator(".notice")).to_contain_text("is missing")


def test_only_files_that_an_export_wrote_are_replaced_or_deleted(tmp_path):
    def write(folder, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder

    out = write(tmp_path / "out", {"a/mine": "the user's"})
    Folder(out).replace_with(write(tmp_path / "1", {"index.html": "1", "a/old": "1", "b/old": "1", "edited": "1"}))
    write(out, {"edited": "by the user"})
    Folder(out).replace_with(write(tmp_path / "2", {"index.html": "2"}))

    after = files_in(out)
    assert after.keys() == {".searchbot-export", "index.html", "a/mine", "edited"}
    assert (after["index.html"], (out / "b").exists()) == (b"2", False)
    for number, name in enumerate(["a/mine", "a/mine/deeper"], 3):
        with pytest.raises(UsageError, match="mine is not as an export wrote it"):
            Folder(out).replace_with(write(tmp_path / str(number), {"index.html": "3", name: "3"}))
    assert files_in(out) == after


def test_without_a_working_pagefind_the_earlier_search_stays(crawled, copy, monkeypatch):
    before = files_in(copy)

    monkeypatch.setenv("PAGEFIND_BINARY_PATH", shutil.which("false"))
    with pytest.raises(BackendError, match="Pagefind failed"):
        export_here(crawled, copy / "search")
    monkeypatch.setitem(sys.modules, "pagefind.service", None)
    with pytest.raises(UsageError, match=r"pip install 'pagefind\[bin\]"):
        export_here(crawled, copy / "search")
    assert files_in(copy) == before
