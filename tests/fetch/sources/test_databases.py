"""Rows of SQLite and of a real MariaDB."""

import socket

import pytest
import sqlalchemy

from tests.support.mariadb import running_mariadb
from tests.support.site import page

TABLE = "CREATE TABLE products (id VARCHAR(20), name TEXT, body TEXT, Brand TEXT)"


@pytest.fixture(params=["sqlite", "mariadb"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/my shop.db"
    else:
        with running_mariadb() as url:
            yield url


def execute(url, *statements):
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).begin() as connection:
        for statement in statements:
            connection.execute(sqlalchemy.text(statement))


def source(url, **changes):
    query = "SELECT * FROM products WHERE name NOT LIKE '%:hidden'"
    columns = {"title": "name", "text": ["body"], "categories": {"Made by": "brand"}}
    return [{"url": url, "query": query, "url_template": "https://shop.invalid/p/{id}", **columns, **changes}]


def test_rows_are_indexed_and_follow_updates_deletions_and_rule_edits(database_url, project):
    bulk = ", ".join(f"('n{n}', 'Item {n}', 'Text', NULL)" for n in range(450))
    rows = "('a b?', 'Café <b>', '1 < 2\nnext', 'Acme'), ('gone', 'Gone', 'x', ''), (NULL, 'No id', 'x', '')"
    execute(database_url, TABLE, f"INSERT INTO products VALUES {rows}, {bulk}")
    project.environment["DATABASE"] = database_url.replace("+pymysql", "")
    project.configure(databases=source("${DATABASE}"), url_filter="-/n44.$")
    (project.profile / "index-name-mapping.txt").unlink()

    log = project.crawl("-L", "DEBUG").stderr

    first, *_ = documents = project.documents()
    assert len(documents) == 442
    assert {key: first[key] for key in ("url", "index", "title", "content", "categories")} == {
        "url": "https://shop.invalid/p/a%20b%3F",
        "index": "abc",
        "title": "Café <b>",
        "content": "1 < 2\nnext",
        "categories": {"Made by": ["Acme"]},
    }
    assert "incomplete or repeated address: 1" in log
    assert "db-secret" not in log

    execute(database_url, "DELETE FROM products WHERE id = 'gone'", "UPDATE products SET body = 'New' WHERE id = 'n1'")
    assert "441 documents (1 changed, 1 removed)" in project.crawl().stderr
    assert "1 page moves from abc to abc_one" in project.configure(routes="/n1$->@_one").command("apply").stdout

    execute(database_url, "DROP TABLE products")
    assert "products" in project.crawl(code=1).stderr
    assert len(project.documents()) == 441


def test_a_row_stands_in_for_the_web_page_at_its_address(serve, project, tmp_path):
    site = serve({"/": page("Home", links=["/p/1"])})
    execute(url := f"sqlite:///{tmp_path}/x.db", TABLE, "INSERT INTO products VALUES ('1', 'Row', '<p>a<p>b', '')")

    project.configure(site, databases=source(url, url_template=site.url + "/p/{id}", html=True)).crawl()

    assert project.field("content") == {"/": "", "/p/1": "a\nb"}
    assert site.paths() == ["/"]


def test_a_wrong_database_is_explained(project, tmp_path):
    execute(url := f"sqlite:///{tmp_path}/x.db", TABLE)

    assert (
        "no column titel. It gives: id, name"
        in project.configure(databases=source(url, title="titel")).crawl(code=2).stderr
    )
    assert "secret" not in project.configure(databases=source("secret@host")).crawl(code=2).stderr
    assert "unable to open" in project.configure(databases=source("sqlite:///missing.db")).crawl(code=1).stderr
    assert not (project.profile / "missing.db").exists()


def test_a_silent_database_costs_only_its_own_rows(serve, project):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        databases = source(f"mysql://127.0.0.1:{silent.getsockname()[1]}/x")

        result = project.configure(serve({"/": page("Home")}), timeout=1, databases=databases).crawl(code=1)

    assert "no answer within 1 s" in result.stderr
    assert project.paths() == ["/"]
