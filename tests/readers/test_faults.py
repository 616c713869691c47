"""No fault opens a restricted page, or leaves it open unnoticed."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from searchbot.errors import ProfileError
from searchbot.indexing.readers import update_readers
from searchbot.ledger.opening import open_ledger
from searchbot.profile.files import READERS_FILE
from searchbot.profile.loader import load_profile
from searchbot.profile.locations import shipped_mappings
from tests.readers.test_restricting import found, office, restrict
from tests.support.project import Project
from tests.support.site import prose


@pytest.fixture
def rows(tmp_path):
    with closing(sqlite3.connect(tmp_path / "rows.db", isolation_level=None)) as database:
        database.execute("CREATE TABLE t (id, body, teams)")
        yield database


def with_rows(project, **options):
    source = {"url": f"sqlite:///{project.folder}/rows.db", "query": "SELECT * FROM t", "text": "body"}
    source |= {"url_template": "https://help.invalid/{id}", "readers": "teams", "html": True}
    return project.configure(databases=[source], **options)


def test_the_guard_holds_no_row_whose_readers_change(project, rows):
    rows.executemany("INSERT INTO t VALUES (?, ?, '')", [(n, prose(n, 200)) for n in range(30)])
    with_rows(project).crawl()
    rows.execute("UPDATE t SET teams = 'hr', body = 'Withdrawn ' || id WHERE id BETWEEN 1 AND 14")
    rows.execute("""UPDATE t SET teams = 'hr', body = '<meta name="robots" content="noindex">' || body WHERE id > 14""")

    project.crawl()

    assert found(project, "--as", "sales") == ["/0"]
    assert len(found(project, "withdrawn", "--as", "hr")) == 14


def test_a_lost_ledger_gives_no_row_to_other_readers(elastic_project, rows):
    rows.executemany("INSERT INTO t VALUES (?, ?, ?)", [(1, "one", "hr"), (2, "two", "")])
    project = with_rows(restrict(elastic_project, ".->staff"))
    project.crawl()
    shutil.rmtree(project.state)
    rows.execute("ALTER TABLE t RENAME TO away")

    project.crawl(code=1)

    assert found(project, "--as", "staff") == ["/2"]


def test_a_missing_file_opens_nothing(serve, elastic_project, rows):
    project = restrict(elastic_project, "/hr/->hr").configure(serve(office()))
    project.crawl()
    (project.profile / READERS_FILE).unlink()

    assert "would open restricted pages" in project.command("apply", code=2).stderr
    assert "would open restricted pages" in with_rows(project).crawl(code=2).stderr
    shutil.rmtree(project.state)
    assert "would open restricted pages" in project.configure(databases=[]).crawl(code=2).stderr


def test_a_page_that_the_index_rejects_does_not_stay_open(serve, shared_project, engine):
    project = shared_project.configure(serve(office()), routes="/canteen->@_hr")
    project.crawl()

    def block(*indices):
        engine.indices.put_settings(index=f"{project.name}*", settings={"index.blocks.write": False})
        engine.indices.put_settings(index=list(indices), settings={"index.blocks.write": True})

    block(project.name, f"{project.name}_hr")
    restrict(project, "/hr/->hr").configure(routes="/hr/|/canteen->@_hr").command("apply", code=1)
    assert "/hr/pay does not have its readers yet" in project.command("check").stdout

    block(f"{project.name}_hr")
    project.command("apply", code=1)
    assert found(project, "--as", "sales") == ["/", "/canteen"]

    block(project.name)
    project.command("apply")
    assert found(project, "--as", "hr") == ["/", "/canteen", "/hr/pay"]


def test_the_last_good_profile_of_watch_opens_nothing(serve, project):
    earlier = load_profile(str(restrict(project, ".->everyone").configure(serve(office())).profile))
    restrict(project, "/hr/->hr").crawl()

    with closing(open_ledger(earlier)) as ledger, pytest.raises(ProfileError, match="earlier rules"):
        update_readers(ledger, earlier, is_dry_run=False)


def test_another_profiles_rebuild_of_a_shared_index_opens_nothing(serve, elastic_project, tmp_path):
    project = restrict(elastic_project, "/hr/->hr").configure(serve(office()))
    project.crawl()
    other = Project(tmp_path / "other", f"{project.name}b", project.cluster_url)
    other.configure(serve({"/": "<title>Shop</title>Shoes"}), routes=f".->{project.name}").crawl()
    mappings = json.loads((shipped_mappings() / "default.json").read_text())
    (file := other.folder / "es_mappings" / "default.json").parent.mkdir()

    mappings["mappings"]["properties"]["extra"] = {"type": "keyword"}
    file.write_text(json.dumps(mappings))
    assert "Rebuilding" in other.command("apply").stderr
    del mappings["mappings"]["properties"]["filter_labels"]
    file.write_text(json.dumps(mappings))
    assert "readers need the field filter_labels" in other.command("apply", code=2).stderr

    assert found(project, "--as", "sales") == ["/", "/canteen"]


def test_a_document_that_something_else_rewrites_is_not_opened(serve, elastic_project, engine):
    project = restrict(elastic_project, "/hr/->hr").configure(serve(office()))
    project.crawl()

    engine.update_by_query(index=project.name, refresh=True)
    assert found(project, "--as", "sales") == ["/", "/canteen"]

    # With such mappings, no field of the index tells that a page is restricted. 0.2.0 has them.
    mappings = json.loads((shipped_mappings() / "default.json").read_text())
    del mappings["mappings"]["properties"]["readers"]
    (file := project.folder / "es_mappings" / "default.json").parent.mkdir()
    file.write_text(json.dumps(mappings))
    project.command("apply")
    engine.update_by_query(index=project.name, refresh=True)
    assert "no longer hides restricted pages" in project.command("search", "salaries", "--as", "sales", code=1).stderr

    project.command("apply")
    assert found(project, "--as", "sales") == ["/", "/canteen"]
    assert found(project, "salaries", "--as", "hr") == ["/hr/pay"]
