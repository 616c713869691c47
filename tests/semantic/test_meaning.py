"""Search by meaning, with the smallest real model."""

import os
import signal
import sys
from contextlib import closing

import pytest

from searchbot.backends.opening import open_searcher
from searchbot.ledger.opening import open_ledger
from searchbot.profile.files import PINS_FILE, READERS_FILE
from searchbot.profile.loader import load_setup
from searchbot.search.answers import answer
from searchbot.search.request import SearchRequest
from searchbot.search.semantic.choice import ENGLISH, MULTILINGUAL
from searchbot.search.semantic.model import downloaded
from tests.support.assistant import call
from tests.support.project import path_of, wait_until
from tests.support.site import page, prose

GUIDE = f"""<html><title>Handbook</title><h1>Handbook</h1>
<h2 id="post">Letters</h2><p>{"Incoming letters and parcels are sorted in the basement each morning. " * 2}
<h2 id="bikes">Cycling</h2><p>{"Lock your bicycle in the shed, where a pump and spare tyres are kept. " * 2}"""
GERMAN = "Der Arzt ist am Montag in der Praxis, und wir sind für Sie da, wenn Sie mit dem Auto oder zu Fuß kommen."
PAGES = {
    "/open/cars": page("Vehicles", "Cars may be parked in the garage. Each driver gets a permit for one car."),
    "/open/food": page("Canteen", "Lunch is served at noon, with soup, salad and a hot meal for all staff."),
    "/open/ill": page("Absence", "Staff who are sick with a fever stay in bed and phone a doctor."),
    "/open/rota": page("Staff rota", "Staff plan the staff rota. The staff rota lists staff and shifts."),
    "/open/guide": GUIDE,
    "/hr/fleet": page("Company cars", "Directors get a car. Cars are leased, and a driver services each vehicle."),
    "/hr/pay": page("Salaries", "Wages are paid into your bank account at the end of the month."),
}
QUESTION = "do staff get food at midday?"


def site_of(pages):
    return {"/": page("Home", "Welcome.", pages), **pages}


def asking(searchers):
    def ask(text, limit=10, offset=0, **options):
        request = SearchRequest(text, **{"groups": None} | options)
        return answer(searchers, request, lambda each: each.search(limit, offset, dict)).as_json()

    return ask


def paths(found):
    return [path_of(hit["url"]) for hit in found["hits"]]


def searcher_of(project):
    return closing(open_searcher(load_setup(str(project.profile))))


def ask_once(project, text):
    with searcher_of(project) as searcher:
        return asking([searcher])(text)


def rows(project, table):
    with closing(open_ledger(load_setup(str(project.profile)))) as ledger:
        return ledger.database.value(f"SELECT count(*) FROM {table}")


@pytest.fixture(params=["project", "shared_project"], ids=["embedded", "elasticsearch-postgresql"])
def each_project(request):
    return request.getfixturevalue(request.param)


def test_meaning_ranks_and_finds_pages_within_every_filter(serve, each_project):
    site = serve(site_of(PAGES))
    project = each_project.configure(site, semantic=True, categories="/open/->Area->open\n/hr/->Area->hr")
    (project.profile / READERS_FILE).write_text("/hr/->hr")
    (project.profile / PINS_FILE).write_text("motoring->/open/food")
    assert "Embedded 8 pages, with 9 new passages." in project.crawl().stderr
    assert not any("passage_vectors" in document for document in project.documents())

    with searcher_of(project) as searcher:
        ask = asking([searcher])
        by_words, by_meaning = asking([searcher.backend])(QUESTION), ask(QUESTION)
        assert (paths(by_words)[0], paths(by_meaning)[0]) == ("/open/rota", "/open/food")
        assert by_words | {"hits": None} == by_meaning | {"hits": None}
        assert [paths(ask(QUESTION, 1, offset))[0] for offset in range(3)] == paths(by_meaning)[:3]

        found = ask("automobile")
        assert (sorted(paths(found)), found["total"], found["by_meaning"]) == (["/hr/fleet", "/open/cars"], 2, True)
        assert found["facets"] == {"Area": {"hr": 1, "open": 1}}
        assert "passage_vectors" not in found["hits"][0]
        assert paths(ask("automobile", 1, 1)) == paths(found)[1:]
        assert sorted(paths(ask("automobile", sort="date"))) == sorted(paths(found))
        assert paths(ask("automobile", selections=(("Area", "hr"),))) == ["/hr/fleet"]
        assert paths(ask("motoring"))[0] == "/open/food"
        assert ask("vehicels")["corrected"] == "vehicles"

        outsider = ask("automobile", groups=frozenset())
        assert (paths(outsider), outsider["facets"]) == (["/open/cars"], {"Area": {"open": 1}})
        assert ask("monthly earnings", groups=frozenset()) == asking([searcher.backend])(
            "monthly earnings", groups=frozenset()
        )
        assert paths(ask("monthly earnings", groups=frozenset({"hr"}))) == ["/hr/pay"]

        mixed = ask("where is my automobile kept?")
        assert (paths(mixed)[0], mixed["by_meaning"]) == ("/open/guide", True)
        assert "/open/cars" in paths(mixed)
        assert {"text": "kept", "match": True} in mixed["hits"][0]["snippet_parts"]

        (hit,) = ask("bike storage")["hits"]
        assert hit["section"]["url"] == f"{site.url}/open/guide#bikes"
        assert hit["snippet"].startswith("Cycling Lock your bicycle")

        nothing = ["xqzvk wprtl", "asdfghjkl", "quantum chromodynamics", '"automobile"', "automobile -car"]
        assert [text for text in nothing if ask(text)["total"]] == []
        assert ask("automobile", exact=True)["total"] == ask("automobile", index="other")["total"] == 0

    _, (found, fetched) = call(
        project, [("search", {"query": "automobile"}), ("fetch", {"url": f"{site.url}/open/cars"})]
    )
    assert (paths(found), "similar meaning" in found["notes"][0]) == (["/open/cars"], True)
    assert fetched["text"].startswith("Cars may be parked")

    # Only the edited passage is embedded, and those that no page has any more are dropped.
    site.pages["/open/guide"] = GUIDE.replace("basement", "attic")
    assert "Embedded 1 page, with 1 new passage." in project.configure(routes="/hr/->@hr").crawl().stderr
    assert "Embed" not in project.configure(url_filter="-/hr/pay").command("apply").stderr
    assert (rows(project, "page_vectors"), rows(project, "passage_vectors")) == (7, 8)
    assert sorted(paths(ask_once(project, "automobile"))) == ["/hr/fleet", "/open/cars"]

    project.configure(semantic=False).command("apply")
    assert rows(project, "passage_vectors") == 0
    assert ask_once(project.configure(semantic=True), "automobile")["total"] == 0


def test_another_or_a_missing_model_gives_no_wrong_results(serve, project, capsys):
    site = serve(site_of(PAGES | {"/de": f'<html lang="de"><title>Praxis</title><p>{GERMAN}'}))
    refused = project.configure(site, semantic="./models/none").crawl(code=2)
    assert "Cannot load the model config/abc/models/none: there is no such folder" in refused.stderr
    assert not site.hits

    said = project.configure(semantic=ENGLISH).crawl().stderr
    assert "pages in other languages (de: 1) are found by their words alone" in said
    assert MULTILINGUAL in said

    folder = project.profile / "model"
    (folder / "1_Pooling").mkdir(parents=True)
    for name in ("onnx", "tokenizer.json"):
        (folder / name).symlink_to(downloaded(ENGLISH) / name)
    assert ask_once(project.configure(semantic="model"), "automobile")["total"] == 2

    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    for name, complaint in (("model", "made by another model"), ("gone", "Cannot load the model")):
        project.configure(semantic=name)
        assert paths(ask_once(project, QUESTION))[0] == "/open/rota"
        assert complaint in capsys.readouterr().err
    assert "Embedded 9 pages, with 9 new passages." in project.configure(semantic="model").command("apply").stderr


def test_pages_without_a_language_follow_an_edit_of_the_default(serve, project):
    project.configure(serve({"/": "<title>Piano</title><p>Piano, violin, cello."}), semantic=ENGLISH)
    for language, total in (("de", 0), ("en", 1), ("de", 0)):
        project.configure(default_language=language).crawl()
        assert ask_once(project, "musical instruments")["total"] == total


def test_pages_are_found_before_their_vectors_and_a_kill_loses_none(serve, project):
    pages = {f"/{number}": page(f"Note {number}", prose(number, 30)) for number in range(60)}
    project.configure(serve(site_of(pages)), semantic=True)
    with project.start_crawl("-s", "SEARCHBOT_WORKERS=1") as crawl:
        next(line for line in crawl.stderr if "Embedding 61 pages" in line)
        wait_until(lambda: rows(project, "passage_vectors"))
        crawl.send_signal(signal.SIGKILL)
    assert len(project.paths()) == 61
    assert 0 < (kept := rows(project, "passage_vectors")) < 61
    assert f"with {61 - kept} new passages." in project.command("apply").stderr


def test_without_the_extra_no_crawl_starts(serve, project, tmp_path):
    (hidden := tmp_path / "hidden").mkdir()
    (hidden / "onnxruntime.py").write_text("raise ModuleNotFoundError(name='onnxruntime')")
    project.environment["PYTHONPATH"] = os.pathsep.join([str(hidden), *sys.path])
    project.forks = False
    site = serve(site_of(PAGES))
    assert "Install searchbot with the extra semantic" in project.configure(site, semantic=True).crawl(code=2).stderr
    assert not site.hits


def test_a_profile_without_it_imports_none_of_it(serve, project):
    project.configure(serve(site_of(PAGES)))
    project.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    project.forks = False
    imported = project.crawl().stderr + project.command("search", "where is the automobile?").stderr
    assert "searchbot.search.passages" in imported
    assert [name for name in ("semantic", "embedding", "onnx", "tokenizers") if name in imported] == []
