"""Makes the samples beside it with real programs: python tests/formats/samples/make.py

Needs Debian's libreoffice-writer, libreoffice-calc, libreoffice-impress, libimage-exiftool-perl, qpdf,
python3-uno, chromium, fonts-noto-core, fonts-dejavu-core and fonts-wqy-microhei.
"""

import gzip
import subprocess
import tempfile
from pathlib import Path

import pypdfium2
from PIL import Image

HERE = Path(__file__).parent
ODF = "urn:oasis:names:tc:opendocument:xmlns"
NAMESPACES = {
    **{name: f"{ODF}:{name}:1.0" for name in ("office", "text", "table", "meta", "style", "presentation")},
    "draw": f"{ODF}:drawing:1.0",
    "number": f"{ODF}:datastyle:1.0",
    "svg": f"{ODF}:svg-compatible:1.0",
    "fo": f"{ODF}:xsl-fo-compatible:1.0",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xlink": "http://www.w3.org/1999/xlink",
}
PROPERTIES = """<office:meta><dc:title>Orchard survey</dc:title><dc:subject>Fruit trees</dc:subject>
<meta:initial-creator>Équipe du verger</meta:initial-creator><dc:creator>Records desk</dc:creator>
<dc:description>What grows where</dc:description><meta:keyword>apples</meta:keyword><meta:keyword>pears</meta:keyword>
<dc:language>en-GB</dc:language><meta:creation-date>2024-03-05T10:00:00</meta:creation-date>
<dc:date>2025-06-07T11:30:00</dc:date><meta:user-defined meta:name="Department">Грядки</meta:user-defined>
</office:meta>"""
SCRIPTS = "<text:p>Grüße, яблоко, μήλο, 苹果园</text:p>"
COMMENT = "<office:annotation><dc:creator>Records desk</dc:creator><text:p>commented</text:p></office:annotation>"
LINK = '<text:a xlink:type="simple" xlink:href="https://orchard.example/map?utm_source=file">linked</text:a>'


def row(*cells):
    cells = (
        cell if cell.startswith("<") else f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>"
        for cell in cells
    )
    return f"<table:table-row>{''.join(cells)}</table:table-row>"


def table(name, *rows):
    columns = '<table:table-column table:number-columns-repeated="3"/>'
    return f'<table:table table:name="{name}">{columns}{"".join(rows)}</table:table>'


def frame(content, top, attributes=""):
    size = f'svg:x="1cm" svg:y="{top}cm" svg:width="14cm" svg:height="3cm"'
    return f"<draw:frame {attributes} {size}>{content}</draw:frame>"


def box(text, top, attributes=""):
    return frame(f"<draw:text-box>{text}</draw:text-box>", top, attributes)


def placeholder(kind):
    return f'presentation:class="{kind}" presentation:style-name="slide"'


def note(kind):
    body = f"<text:note-body><text:p>{kind}d</text:p></text:note-body>"
    return f'<text:note text:note-class="{kind}"><text:note-citation>1</text:note-citation>{body}</text:note>'


STYLES = """<office:styles><style:default-style style:family="paragraph">
<style:text-properties fo:language="en" fo:country="GB"/></style:default-style>
<style:style style:name="Heading_20_1" style:display-name="Heading 1" style:family="paragraph"
style:default-outline-level="1"/></office:styles>
<office:automatic-styles><style:page-layout style:name="page"/>
<style:style style:name="bold" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>
<style:style style:name="slide" style:family="presentation"/>
<number:date-style style:name="iso"><number:year number:style="long"/><number:text>-</number:text>
<number:month number:style="long"/><number:text>-</number:text><number:day number:style="long"/></number:date-style>
<style:style style:name="day" style:family="table-cell" style:data-style-name="iso"/></office:automatic-styles>"""
PAGE = """<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">
<style:header><text:p>letterhead</text:p></style:header><style:footer><text:p>smallprint</text:p></style:footer>
</style:master-page></office:master-styles>"""
DELETION = """<text:tracked-changes><text:changed-region text:id="gone"><text:deletion><office:change-info>
<dc:creator>Records desk</dc:creator><dc:date>2025-01-01T00:00:00</dc:date></office:change-info>
<text:p>retracted</text:p></text:deletion></text:changed-region></text:tracked-changes>"""
HEADING = '<text:h text:style-name="Heading_20_1" text:outline-level="1">Pruning plan</text:h>'
WRITER = f"""{DELETION}{HEADING}
<text:p>The quince is un<text:span text:style-name="bold">broken</text:span>.{note("footnote")}</text:p>{SCRIPTS}
<text:p>before<text:tab/>tabbed<text:line-break/>wrapped {LINK} <text:change text:change-id="gone"/></text:p>
<text:list><text:list-item><text:p>listed</text:p></text:list-item></text:list>
{table("Trees", row("leftcell", "rightcell", "lastcell"))}
<text:p>{box("<text:p>boxed</text:p>", 2, 'text:anchor-type="paragraph"')}closing{COMMENT}{note("endnote")}</text:p>"""
CALC = table(
    "Harvest",
    row("leftcell", "rightcell", "The quince is unbroken."),
    row(
        f"<table:table-cell>{SCRIPTS}</table:table-cell>",
        f"<table:table-cell>{COMMENT}<text:p>closing</text:p></table:table-cell>",
    ),
    row(
        '<table:table-cell office:value-type="float" office:value="4711"/>',
        '<table:table-cell table:formula="=4711*2"/>',
        '<table:table-cell table:style-name="day" office:value-type="date" office:date-value="2024-09-30"/>',
    ),
) + table("Stores", row("secondsheet"))
IMPRESS = f"""<draw:page>{box("<text:p>Pruning plan</text:p>", 1, placeholder("title"))}
{box(f"<text:p>The quince is unbroken.</text:p>{SCRIPTS}", 5, placeholder("outline"))}
<draw:g>{box("<text:p>boxed</text:p>", 9)}{box(f"<text:p>{LINK}</text:p>", 12)}</draw:g>
<presentation:notes>{box("<text:p>spoken</text:p>", 9, placeholder("notes"))}</presentation:notes></draw:page>
<draw:page>{frame(table("Trees", row("leftcell", "rightcell", "lastcell")), 1)}{box("<text:p>closing</text:p>", 9)}
</draw:page>"""
LIST_STYLES = """<text:outline-style style:name="Outline">
<text:outline-level-style text:level="1" style:num-format="I" style:num-prefix="Part " text:start-value="14"/>
</text:outline-style><text:list-style style:name="rules">
<text:list-level-style-number text:level="1" style:num-format="1" style:num-prefix="Article " style:num-suffix="."/>
<text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2" style:num-suffix=")"/>
<text:list-level-style-bullet text:level="3" text:bullet-char="-"/></text:list-style>
<style:style style:name="unseen" style:family="text"><style:text-properties text:display="none"/></style:style>
<style:style style:name="aside" style:family="paragraph"><style:text-properties text:display="none"/></style:style>"""


def listed(*items, attributes=""):
    """An item is its text, or its text and a list."""
    items = (item if isinstance(item, tuple) else (item, "") for item in items)
    entries = "".join(f"<text:list-item><text:p>{text}</text:p>{inner}</text:list-item>" for text, inner in items)
    return f"<text:list {attributes}>{entries}</text:list>"


RULES = 'text:style-name="rules"'
LISTS = f"""{HEADING}{listed(("apples", listed("early", ("late", listed("bullet")))), attributes=RULES)}
<text:p>between <text:span text:style-name="unseen">concealed</text:span></text:p>
<text:p text:style-name="aside">withheld <text:span text:style-name="unseen">twice</text:span> over</text:p>
{listed(("pears", listed("hard")), attributes=f'{RULES} text:continue-numbering="true"')}
{HEADING}{listed("plums", attributes=RULES)}"""
SUFFIXES = {"text": "fodt", "spreadsheet": "fods", "presentation": "fodp"}


def export(folder, name, kind, body, formats, styles=""):
    """Has LibreOffice save the body, in OpenDocument's XML, in each format."""
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    styles = STYLES.replace("</office:styles>", f"{styles}</office:styles>")
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, f"{name}.{SUFFIXES[kind]}")
        source.write_text(
            f'<?xml version="1.0"?><office:document {declarations} office:version="1.3" '
            f'office:mimetype="application/vnd.oasis.opendocument.{kind}">{PROPERTIES}{styles}{PAGE * (kind == "text")}'
            f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
        )
        office = ("soffice", f"-env:UserInstallation=file://{scratch}/user", "--headless")
        for target in formats:
            run(*office, "--convert-to", target, "--outdir", folder, source)


def run(*command):
    subprocess.run(command, cwd=HERE, check=True, stdout=subprocess.DEVNULL)


def make_pdfs():
    run("qpdf", "--encrypt", "pear tree", "owner", "256", "--", "sample.pdf", "locked.pdf")
    run("qpdf", "--encrypt", "", "owner", "256", "--extract=n", "--", "sample.pdf", "restricted.pdf")
    page = pypdfium2.PdfDocument(HERE / "sample.pdf")[0]
    page.render(scale=200 / 72).to_pil().convert("1", dither=None).save(
        HERE / "scanned.pdf", resolution=200, title=None
    )


def print_page(name, source):
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "page.html")
        page.write_text(f"<meta charset=utf-8>{source}")
        browser = ("chromium", "--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND")
        run(*browser, f"--user-data-dir={scratch}", "--no-pdf-header-footer", f"--print-to-pdf={name}", page)


def print_scripts():
    """Chromium draws right-to-left words backwards, and each syllable of an Indic script apart."""
    lines = (HERE / "scripts.txt").read_text().splitlines()
    print_page("scripts.pdf", "".join(f"<p dir=auto>{line}</p>" for line in lines))
    print_page("narrow.pdf", "<table>" + "<tr><td>किताबें<td>नदी<td>पानी है" * 8 + "</table>")


def make_images():
    place = ["-GPSLatitude=51.4778", "-IPTC:City=Hiddenham", "-XMP:Country=Hiddenland", "-XMP:Location=Hiddenfield"]
    tags = {
        "exif": [
            "-EXIF:XPTitle=Orchard survey",
            "-EXIF:ImageDescription=The quince, яблоко",
            "-EXIF:Artist=Équipe du verger",
            "-EXIF:XPKeywords=apples;pears",
            "-EXIF:DateTimeOriginal=2024:03:05 10:00:00",
        ],
        "iptc": [
            "-IPTC:CodedCharacterSet=UTF8",
            "-IPTC:ObjectName=Orchard survey",
            "-IPTC:Caption-Abstract=The quince, яблоко",
            "-IPTC:By-line=Équipe du verger",
            "-IPTC:Keywords=apples",
            "-IPTC:Keywords=pears",
            "-IPTC:DateCreated=2024:03:05",
        ],
        "xmp": [
            "-XMP:Title=Orchard survey",
            "-XMP:Description=The quince, яблоко",
            "-XMP:Creator=Équipe du verger",
            "-XMP:Subject=apples",
            "-XMP:Subject=pears",
            "-XMP:CreateDate=2024:03:05 10:00:00",
        ],
    }
    for standard, values in tags.items():
        for name in (f"{standard}.jpg", f"{standard}.tif"):
            Image.new("RGB", (8, 8), "green").save(HERE / name)
            run("exiftool", "-overwrite_original", *values, *place, name)


if __name__ == "__main__":
    export(HERE, "sample", "text", WRITER, ["pdf", "doc", "docx", "odt", "rtf"])
    export(HERE, "lists", "text", LISTS, ["doc", "docx", "odt"], LIST_STYLES)
    export(HERE, "sample", "spreadsheet", CALC, ["xls", "xlsx", "ods"])
    export(HERE, "sample", "presentation", IMPRESS, ["ppt", "pptx", "odp"])
    slides = HERE / "sample.ppt"  # most of it is an uncompressed preview picture
    slides.with_suffix(".ppt.gz").write_bytes(gzip.compress(slides.read_bytes(), mtime=0))
    slides.unlink()
    run("/usr/bin/python3", "lock.py")  # Debian's own Python can drive LibreOffice
    make_pdfs()
    print_scripts()
    make_images()
