"""Folders and files as a start."""

import os
import shutil

import pytest

from tests.support.site import page


@pytest.fixture
def share(tmp_path):
    def write(files):
        for name, content in files.items():
            (path := tmp_path / "my share" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
        return tmp_path / "my share"

    return write


def titles(project):
    return sorted(document["title"] for document in project.documents())


def test_every_file_below_a_folder_is_indexed_and_nothing_outside_it(share, project, tmp_path):
    (outside := tmp_path / "outside.html").write_text(page("Outside"))
    escapes = ["../outside.html", outside.as_uri(), "x%2F..%2F..%2Foutside.html", "sub/", "C%23%20notes.html#top"]
    folder = share(
        {
            "C# notes.html": page("Sharp", links=escapes),
            "sub/é 100%?.html": page("Accent"),
            "sub/a/a/a/a/a/deep.HTML": page("Deep"),
            os.fsdecode(b"latin\xe9.html"): page("Latin"),
            ".hidden/x.html": page("Hidden"),
            "drafts/x.html": page("Draft"),
            "notes.htm": page("Not included"),
            "empty.html": "",
        }
    )
    (folder / "link.html").symlink_to(outside)
    (folder / "up").symlink_to(tmp_path)
    (folder / "sub" / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.html")
    project.configure(
        start_urls=[str(folder)], files={"include": "*.html", "exclude": "drafts/"}, url_filter="+(?i)html$"
    )
    (project.profile / "index-name-mapping.txt").unlink()

    project.crawl()

    assert titles(project) == ["Accent", "Deep", "Latin", "Sharp"]
    assert {document["index"] for document in project.documents()} == {"abc"}
    assert f"{folder.as_uri()}/C%23%20notes.html" in [document["url"] for document in project.documents()]
    assert "of files.exclude in profile.yml:" in project.command("explain", str(folder / "drafts" / "x.html")).stdout
    project.configure(files={"exclude": "sub"}).command("apply")
    assert titles(project) == ["Latin", "Sharp"]


def test_a_file_as_a_start_is_crawled_by_its_links(share, project):
    files = {"index.html": page("Start", links=["a.html", "sub/", "../x.html"]), "a.html": page("A")}
    folder = share(files | {"sub/index.html": page("Sub"), "unlinked.html": page("Unlinked"), "../x.html": page("X")})

    project.configure(start_urls=[(folder / "index.html").as_uri()]).crawl()

    assert titles(project) == ["A", "Start", "Sub"]


def test_a_recrawl_follows_deletions_and_edits_that_keep_size_and_time(share, project):
    folder = share({name: page(name) for name in ("same.html", "edited.html", "deleted.html", "gone/x.html")})
    project.configure(start_urls=["../../my share/"]).crawl()
    status = (folder / "same.html").stat()
    share({"same.html": page("SAME.html"), "edited.html": page("new text"), "added.html": page("added")})
    os.utime(folder / "same.html", ns=(status.st_atime_ns, status.st_mtime_ns))
    (folder / "deleted.html").unlink()
    shutil.rmtree(folder / "gone")

    project.crawl()

    assert titles(project) == ["SAME.html", "added", "new text"]


def test_a_missing_or_unmounted_folder_deletes_nothing(share, any_project):
    folder = share({"a.html": page("A"), "sub/b.html": page("B")})
    project = any_project.configure(start_urls=[str(folder)])
    project.crawl()

    shutil.rmtree(folder)
    assert "the folder is missing, empty or unmounted" in project.crawl(code=1).stderr
    folder.mkdir()
    project.crawl(code=1)

    assert titles(project) == ["A", "B"]


def test_url_rewrites_change_the_link_and_not_the_document(share, elastic_project, engine):
    folder = share({"scans/a b.htm": page("A")})
    project = elastic_project.configure(start_urls=[str(folder)])
    project.crawl()
    rewrites = [{"prefix": str(folder), "to": "https://files.abc.com/pub"}, {"pattern": r"(\w)\.htm$", "to": "$1.pdf"}]

    result = project.configure(url_rewrites=rewrites).command("apply")

    assert "1 page is changed" in result.stdout
    shown = [("https://files.abc.com/pub/scans/a%20b.pdf", "files.abc.com")]
    assert [(document["url"], document["host"]) for document in project.documents()] == shown
    assert "Status      indexed" in project.command("explain", "https://files.abc.com/pub/scans/a%20b.htm").stdout
    shutil.rmtree(project.state)
    shutil.rmtree(folder)
    project.crawl(code=1)
    assert [(document["url"], document["host"]) for document in project.documents()] == shown


def test_a_folder_that_holds_the_project_gives_none_of_its_files_or_other_settings(project):
    for name in ("notes.txt", "id.env", "conf.yml"):
        (project.folder / name).write_text("password words")

    project.configure(start_urls=[str(project.folder)]).crawl()

    assert titles(project) == ["notes"]
