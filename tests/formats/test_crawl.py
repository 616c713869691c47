"""Files in real crawls."""

from io import BytesIO

from pypdf import PdfWriter
from pypdf.annotations import Link

from tests.formats.files import DOCUMENTS, EVERY_FORMAT, entity_bomb, sample, zip_bomb
from tests.formats.samples.built import mail
from tests.support.project import path_of
from tests.support.site import Reply, page

# No known file makes a parser misbehave on every machine, so the workers' reader of plain text is taught to.
FAULTY_READER = """
import os, signal, sys, time
if "searchbot.extract.pool.worker" in sys.orig_argv:
    from searchbot.extract.formats import text
    faults = {
        b"hang": lambda: time.sleep(100),
        b"crash": lambda: os.kill(os.getpid(), signal.SIGKILL),
        b"memory": lambda: bytes(3 << 30),
    }
    def read(file, draft, read=text.read):
        faults.get(file.body, lambda: read(file, draft))()
    text.read = read
"""


def download(body):
    return Reply(body=body, headers={"Content-Type": "application/octet-stream"})


def test_every_format_is_found_by_a_search(serve, project):
    files = {f"/{name}": download(sample(name)) for name in [*EVERY_FORMAT, "locked.pdf"]}
    files["/sample.eml"] = download(bytes(mail(attachments=[("plans.docx", sample("locked.docx"))])))
    linking = PdfWriter(clone_from=BytesIO(sample("sample.pdf")))
    linking.add_annotation(0, Link(rect=(0, 0, 9, 9), url="Pruning_notes-2024.txt"))
    linking.write(body := BytesIO())
    files["/sample.pdf"] = Reply(body=body.getvalue())
    others = {"/scanned.pdf": download(sample("scanned.pdf")), "/film": Reply(headers={"Content-Type": "video/mp4"})}
    notes = {"/Pruning_notes-2024.txt": download(b"Only a PDF links to this quince.")}
    site = serve({"/": page("Home", "Welcome", [*files, *others]), **files, **others, **notes})
    # Files with the same text would be one document, unless each has an index of its own.
    routes = "\n".join(f"{path}$->@_{number}" for number, path in enumerate(files))
    project.configure(site, web_images=True, pdf_passwords=["pear tree"], meta="author->Author", routes=routes)

    log = project.crawl("-L", "DEBUG").stderr

    found = project.search("quince", "--limit", "50")
    hits = {path_of(hit["url"]): hit for hit in found["hits"]}
    assert sorted(hits) == sorted([*files, *notes])
    assert all(hits[f"/{name}"]["categories"] == {"Author": ["Équipe du verger"]} for name in DOCUMENTS)
    assert hits["/sample.pdf"]["content_type"] == "application/pdf"
    assert hits["/Pruning_notes-2024.txt"]["title"] == "Pruning notes 2024"
    report = project.command("report").stdout
    assert "a scanned PDF; set ocr: true" in report
    assert "read in part: attachment plans.docx: it is locked" in report
    assert "video/mp4" in report
    assert "pear tree" not in log + report


def test_bad_files_are_reported_cost_only_themselves_and_keep_their_last_good_version(serve, project, tmp_path):
    bad = {
        "/hang.txt": (b"hang", "took more than 6 s"),
        "/crash.txt": (b"crash", "crashed the parser"),
        "/memory.txt": (b"memory", "more than 2 GB of memory"),
        "/corrupt": (sample("sample.pdf")[:3000], "it is corrupt"),
        "/locked": (sample("locked.pdf"), "add it to pdf_passwords"),
        "/zip": (zip_bomb(), "ZIP bomb"),
        "/entities": (entity_bomb(), "entities expand without end"),
    }
    good = {path: f"The first version of {path}" for path in [*bad, "/fine.txt"]}
    site = serve({"/": page("Home", "Welcome", good), **{path: download(text) for path, text in good.items()}})
    project.configure(site).crawl()
    site.pages |= {path: download(body) for path, (body, _) in bad.items()} | {"/fine.txt": download("Changed")}
    (tmp_path / "sitecustomize.py").write_text(FAULTY_READER)

    project.crawl("-s", "SEARCHBOT_EXTRACT_TIMEOUT=6", env=project.environment | {"PYTHONPATH": str(tmp_path)})

    assert project.field("content") == good | {"/": "Welcome", "/fine.txt": "Changed"}
    causes = {path_of(row["url"]): row["detail"] for row in project.report()["failed"]}
    assert causes.keys() == bad.keys()
    assert all(cause in causes[path] for path, (_, cause) in bad.items()), causes


def test_pages_lead_to_files_even_when_only_files_are_indexed(serve, project):
    files = {f"/{name}": download(sample(name)) for name in ("sample.pdf", "sample.docx")}
    site = serve({"/": page("Home", "Welcome", ["/list"]), "/list": page("Files", "All of them", files), **files})

    project.configure(site, file_types="pdf").crawl()

    assert (project.paths(), site.paths()) == (["/sample.pdf"], ["/", "/list", "/sample.pdf"])
