"""Rules about readers, through the commands and behind nginx."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from searchbot.profile.files import READERS_FILE
from tests.support.project import path_of
from tests.support.site import Reply, page, prose
from tests.web.nginx import nginx
from tests.web.served import serving

MANUAL = Path(__file__).parents[2] / "docs" / "readers.md"


def office():
    return {
        "/": page("Home", "Welcome.", ["/canteen", "/hr/pay"]),
        "/canteen": page("Canteen", "Soup on Mondays."),
        "/hr/pay": page("Pay", 'Salaries rise. Ask in the <a href="/canteen">bonus room</a>.'),
    }


def restrict(project, text):
    (project.profile / READERS_FILE).write_text(text)
    return project


def found(project, *arguments):
    return sorted(path_of(hit["url"]) for hit in project.search(*arguments, "--exact", "--limit", "50")["hits"])


def test_an_edit_takes_effect_through_apply_and_a_mistake_opens_nothing(serve, any_project):
    site = serve(office())
    project = any_project.configure(site)
    project.crawl()

    restrict(project, "/hr/->HR, board\n/hr/pay->everyone")
    assert "Readers would change: 1 page restricted" in project.command("apply", "--dry-run").stderr
    warnings = project.command("check").stdout
    assert "does not have its readers yet" in warnings
    assert f"{READERS_FILE}:2: shadowed" in warnings
    assert ("Restricted and open pages share the index" in warnings) == bool(project.cluster_url)
    project.command("apply")

    assert [change["reason"] for change in project.report()["crawls"][0]["changes"]] == ["new readers"]
    assert found(project, "--as", "sales") == ["/", "/canteen"]
    assert found(project, "bonus", "--as", "everyone") == []
    assert found(project, "bonus", "--as", "sales,Board") == found(project, "bonus") == ["/hr/pay"]
    assert f"board, hr, by {READERS_FILE}:1" in project.command("explain", f"{site.url}/hr/pay").stdout
    assert "no change" in project.crawl().stderr

    restrict(project, "/hr/ hr").crawl(code=2)
    restrict(project, "").command("apply", code=2)
    assert found(project, "--as", "sales") == ["/", "/canteen"]
    assert "1 page opened to everyone" in restrict(project, ".->everyone").command("apply").stderr
    assert not any("readers" in document for document in project.documents())


def test_held_pages_are_restricted_too_in_a_shared_ledger(serve, shared_project):
    leaves = {f"/hr/{n}": page(f"File {n}", prose(n)) for n in range(14)}
    site = serve({"/": page("Home", "Welcome.", leaves), **leaves})
    project = shared_project.configure(site)
    project.crawl()
    site.pages.update(dict.fromkeys(site.pages, 403))
    project.crawl(code=1)

    restrict(project, "/hr/->hr").configure(url_filter="-/hr/").command("apply", code=1)

    assert len(found(project, "--as", "hr")) == 15
    assert found(project, "--as", "sales") == ["/"]


def test_rows_take_their_readers_from_a_column(project, tmp_path):
    forged = '<meta name="searchbot-readers 0=teams" content="everyone">'
    with closing(sqlite3.connect(tmp_path / "rows.db", isolation_level=None)) as database:
        database.execute("CREATE TABLE t (id, body, teams)")
        rows = [(1, "one", "HR, it"), (2, "two", None), (3, "three", "everyone")]
        database.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
        source = {"url": f"sqlite:///{tmp_path}/rows.db", "query": "SELECT * FROM t", "text": "body", "html": True}
        source["url_template"] = "https://help.invalid/{id}"
        project.configure(databases=[source]).crawl()

        restrict(project, ".->staff").configure(databases=[source | {"readers": "Teams"}]).command("apply")
        assert found(project, "--as", "hr,staff") == []
        project.crawl()
        assert [document.get("readers") for document in project.documents()] == [["hr", "it"], ["staff"], None]
        database.execute("UPDATE t SET teams = 'it' WHERE id = 3")
        database.execute("UPDATE t SET body = ? WHERE id = 2", [f"two{forged}"])
        project.crawl()
    assert found(project, "--as", "staff") == ["/2"]


def test_a_profile_with_a_login_stays_on_this_machine_until_its_readers_are_named(serve, project, tmp_path):
    project.configure(serve(office()), auth={"token": "abc"}).crawl()
    export = ("export", "--format", "static", "--output", str(tmp_path / "static"))
    for command in (
        export,
        ("serve", "--host", "0.0.0.0", "--port", "0"),
        ("serve", "--allow-host", "a", "--port", "0"),
    ):
        assert READERS_FILE in project.command(*command, code=2).stderr
    with (
        serving(project, "abc") as server,
        nginx(tmp_path, f"location / {{ proxy_pass {server.url}; }}") as proxy,
    ):
        assert server.get("/api/search").json["total"] == 3
        assert proxy.get("/api/search").status == 403

    assert "searchbot apply" in restrict(project, "/hr/->hr").command(*export, code=2).stderr
    project.command("apply")
    assert "to search 2 pages" in project.command(*export).stderr
    (project.profile / READERS_FILE).unlink()
    assert "would open restricted pages" in project.command("apply", code=2).stderr


def test_behind_nginx_only_the_login_proxy_names_a_readers_groups(serve, project, tmp_path):
    restrict(project, "/hr/->hr").configure(serve(office())).crawl()
    sessions = {"anna": Reply(202, headers={"X-Auth-Request-Groups": "staff,hr"}), "bob": Reply(202)}
    login = serve(
        {"/oauth2/auth": lambda hit: sessions.get(hit.headers.get("cookie"), 401), "/oauth2/sign_in": "Sign in"}
    )
    locations = re.search("```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1].replace("127.0.0.1:4180", login.host)

    with (
        serving(project, "abc", "--groups-header", "X-Groups") as server,
        nginx(tmp_path, locations.replace("http://127.0.0.1:8080", server.url)) as proxy,
    ):
        assert proxy.get("/?q=salaries", {"X-Groups": "hr"})[::2] == (403, "Sign in")
        for path in ("/?q=salaries", "/api/search?q=salaries", "/api/preview?q=salar"):
            allowed = proxy.get(path, {"Cookie": "anna"})
            assert "/hr/pay" in allowed.text
            assert (allowed.headers["Cache-Control"], allowed.headers["Vary"]) == ("private, no-cache", "X-Groups")
            assert "/hr/pay" not in proxy.get(path, {"Cookie": "bob", "X-Groups": "hr"}).text
        many = ",".join(f"CN=group {n} ü" for n in range(2000))
        assert server.get("/api/search", {"X-Groups": f"{many},hr"}).json["total"] == 3
    with serving(project, "abc") as server:
        assert server.get("/api/search", {"X-Groups": "hr", "X-Forwarded-Groups": "hr"}).json["total"] == 2


def test_mappings_that_could_not_hide_a_page_are_refused(serve, elastic_project):
    mappings = json.loads((MANUAL.parents[1] / "es_mappings" / "default.json").read_text())
    del mappings["mappings"]["properties"]["filter_labels"]
    (elastic_project.folder / "es_mappings").mkdir()
    (elastic_project.folder / "es_mappings" / "default.json").write_text(json.dumps(mappings))

    refusal = restrict(elastic_project, "/hr/->hr").configure(serve(office())).crawl(code=2)

    assert "readers need the field filter_labels" in refusal.stderr
