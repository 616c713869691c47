"""What JPEG and TIFF files say about their picture. Only listed fields are read, and no place is among them."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from PIL import ExifTags, IptcImagePlugin
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.xml_properties import xmp_properties

_Tag = ExifTags.Base
_EXIF = {
    _Tag.XPTitle: "title",
    _Tag.DocumentName: "title",
    _Tag.XPSubject: "subject",
    _Tag.ImageDescription: "description",
    _Tag.XPComment: "description",
    _Tag.UserComment: "description",
    _Tag.XPKeywords: "keywords",
    _Tag.Artist: "author",
    _Tag.XPAuthor: "author",
    _Tag.Copyright: "copyright",
    _Tag.Model: "camera",
    _Tag.DateTimeOriginal: "created",
    _Tag.DateTime: "modified",
}
_IPTC = {
    5: "title",
    25: "keywords",
    55: "created",
    80: "author",
    105: "headline",
    110: "credit",
    116: "copyright",
    120: "description",
}
_SEARCHABLE = ("title", "headline", "subject", "description", "keywords", "author", "credit", "copyright")
_CAMERA_DEFAULT = re.compile(r".*digital camera\s*|sony dsc\s*|default|dcim\\.*", re.IGNORECASE)


def read(file: File, draft: Draft) -> None:
    # No pixel is decoded, so the size check of Image.open would only refuse large scans.
    reader = JpegImageFile if file.type == "jpg" else TiffImageFile
    with warnings.catch_warnings(action="ignore"), reader(BytesIO(file.body)) as image:
        packet = image.info.get("xmp", b"")
        draft.add_properties(xmp_properties(packet if isinstance(packet, bytes) else b""))
        with suppress(OSError, SyntaxError):  # how Pillow reports a damaged block
            draft.add_properties(_iptc_properties(image))
        draft.add_properties(_exif_properties(image))
    for name in _SEARCHABLE:
        draft.add_text(", ".join(draft.meta.get(name, ())))
    draft.why_empty = "the image has no title, description, keywords or author"


def _iptc_properties(image: ImageFile) -> Iterator[tuple[str, str]]:
    fields = IptcImagePlugin.getiptcinfo(image) or {}
    for number, name in _IPTC.items():
        values = fields.get((2, number)) or []
        yield from ((name, _decode(value)) for value in (values if isinstance(values, list) else [values]) if value)


def _exif_properties(image: ImageFile) -> Iterator[tuple[str, str]]:
    exif = image.getexif()
    fields = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    for tag, name in _EXIF.items():
        value = fields.get(tag)
        if isinstance(value, str):
            text = _decode(value.encode("latin-1", "replace"))  # as Pillow read it
        elif not isinstance(value, bytes):
            continue
        elif tag == _Tag.UserComment:  # eight bytes name its encoding; makers keep their own data under no name
            wide = "utf-16-be" if exif.endian == ">" else "utf-16-le"
            text = value[8:].decode(wide, "replace") if value.startswith(b"UNICODE") else ""
            text = _decode(value[8:]) if value.startswith(b"ASCII") else text
        else:
            text = value.decode("utf-16-le", "replace") if tag.name.startswith("XP") else _decode(value)
        text = text.partition("\0")[0]
        if not _CAMERA_DEFAULT.fullmatch(text):
            yield name, re.sub(r"^(\d{4}):(\d\d):(\d\d) ", r"\1-\2-\3T", text)


def _decode(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("cp1252", "replace")
