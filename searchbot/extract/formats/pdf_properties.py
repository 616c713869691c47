"""The properties of a PDF. PDFium can neither list custom ones nor reach XMP, so pypdf reads them."""

import re
from contextlib import suppress
from io import BytesIO

from pypdf import PdfReader
from pypdf.generic import DictionaryObject, StreamObject

from searchbot.extract.formats.xml_properties import xmp_properties

_NAMES = {"/CreationDate": "created", "/ModDate": "modified", "/Lang": "language"}
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(\d\d)?(\d\d)?(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?")


def pdf_properties(body: bytes, password: str) -> list[list[tuple[str, str]]]:
    """One list for each store, the most trusted first."""
    stores = []
    with suppress(Exception):  # pypdf raises many kinds, and damaged properties must not cost the text
        reader = PdfReader(BytesIO(body))
        if reader.is_encrypted:
            reader.decrypt(password)
        information = reader.metadata or DictionaryObject()
        stores.append([_property(information, key) for key in information])
        catalog = reader.root_object
        if "/Lang" in catalog:
            stores.append([_property(catalog, "/Lang")])
        if "/Metadata" in catalog and isinstance(packet := catalog["/Metadata"], StreamObject):
            stores.append(list(xmp_properties(packet.get_data())))
    return stores


def _property(dictionary: DictionaryObject, key: str) -> tuple[str, str]:
    name, value = _NAMES.get(key, key.removeprefix("/")), dictionary[key]
    text = str(value) if isinstance(value, str | int | float) else ""
    if name in ("created", "modified") and (date := _DATE.match(text)):
        text = "{}-{}-{}T{}:{}:{}".format(*date.groups("00")) + f"{date[7] or '+00'}:{date[8] or '00'}"
    return name, text
