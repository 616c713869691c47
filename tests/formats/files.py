"""The samples, and ways to read and alter them."""

import gzip
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from searchbot.extract.page import extract_by_type
from searchbot.rules.pages.file_types import FileRules
from searchbot.rules.pages.regions import TextRules
from tests.formats.samples import built

SAMPLES = Path(__file__).with_name("samples")
TEXTS = ["sample.pdf", "sample.doc", "sample.docx", "sample.odt", "sample.rtf"]
SHEETS = ["sample.xls", "sample.xlsx", "sample.ods"]
SLIDES = ["sample.ppt", "sample.pptx", "sample.odp"]
DOCUMENTS = [*TEXTS, *SHEETS, *SLIDES]
IMAGES = [f"{standard}.{extension}" for standard in ("exif", "iptc", "xmp") for extension in ("jpg", "tif")]
TYPED = {
    "sample.txt": "The quince is unbroken.\r\n\r\nSecond\x07   line\n",
    "sample.md": (
        "---\nauthor: Records desk\ntags: [apples, pears]\ndate: 2024-03-05\n---\n# Pruning *plan*\n\n"
        "The quince[^a] is un**broken**. See the [map](../map).\n\n| left | right |\n|-|-|\n| `code` | &amp; |\n\n"
        "[^a]: footnoted\n"
    ),
    "sample.csv": 'tree;note\nquince;"says ""ripe""; soon"\n',
    "sample.xml": (
        '<?xml version="1.0"?><!DOCTYPE survey [<!ENTITY tree "quince">]><survey xml:lang="en">'
        '<title>Orchard survey</title><row id="r7" name="North"><a>left</a><b>right</b></row>'
        "<p>The <em>&tree;</em> is\n<![CDATA[unbroken]]>.<!-- aside --></p></survey>"
    ),
    "sample.rdf": (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        '<rdf:Description rdf:about="urn:survey" dc:coverage="The quince"><dc:title>Orchard survey</dc:title>'
        "<dc:creator>Records desk</dc:creator><dc:date>2024-03-05</dc:date></rdf:Description></rdf:RDF>"
    ),
}
BUILT = {
    "sample.eml": bytes(built.mail()),
    "sample.mbox": built.mailbox(built.mail(), built.mail("Second")),
    "sample.msg": built.outlook_message(),
    "sample.mhtml": built.saved_page(),
    "sample.epub": built.book(),
}
EVERY_FORMAT = [*DOCUMENTS, *TYPED, *BUILT, *IMAGES]


def sample(name):
    if name in BUILT:
        return BUILT[name]
    if name in TYPED:
        return TYPED[name].encode()
    path = SAMPLES / name
    return path.read_bytes() if path.exists() else gzip.decompress((SAMPLES / f"{name}.gz").read_bytes())


def read(name, body=None, content_type="", base="http://abc.example/files/", **rules):
    rules = TextRules(files=FileRules(**{"web_images": True, **rules}))
    return extract_by_type(sample(name) if body is None else body, content_type, base + name, rules)


def edited(name, part, old, new):
    """A ZIP-based sample with one piece of one part replaced."""
    source, result = ZipFile(BytesIO(sample(name))), BytesIO()
    assert old in source.read(part)
    with ZipFile(result, "w", ZIP_DEFLATED) as target:
        for member in source.namelist():
            content = source.read(member)
            target.writestr(member, content.replace(old, new, 1) if member == part else content)
    return result.getvalue()


def zip_bomb(name="sample.docx", part="word/document.xml"):
    return edited(name, part, b"quince", b"a" * 25_000_000)


def entity_bomb():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e10;</a>'.encode()
