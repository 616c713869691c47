"""The text in the picture of a page, by Tesseract."""

import os
import re
import subprocess
from collections.abc import Sequence
from io import BytesIO

from pypdfium2 import PdfPage  # type: ignore[import-untyped]

from searchbot.extract.result import UnreadableError

DOTS_PER_INCH = 300
MAX_SIDE_PIXELS = 5000
POINTS_PER_INCH = 72


def recognize(page: PdfPage, languages: Sequence[str]) -> str:
    scale = min(DOTS_PER_INCH / POINTS_PER_INCH, MAX_SIDE_PIXELS / max(page.get_size()))
    picture = BytesIO()
    page.render(scale=scale, grayscale=True).to_pil().save(picture, "PPM")
    command = ("tesseract", "stdin", "stdout", "-l", "+".join(languages), "--dpi", str(DOTS_PER_INCH))
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # each core has a worker already
    try:
        result = subprocess.run(command, input=picture.getvalue(), capture_output=True, env=environment, check=False)
    except FileNotFoundError:
        raise UnreadableError("OCR needs Tesseract, which is not installed (on Debian: tesseract-ocr)") from None
    log = result.stderr.decode(errors="replace")
    if missing := re.search(r"Failed loading language '(.*)'", log):
        raise UnreadableError(f"Tesseract lacks the language {missing[1]}; install it, or correct ocr_languages")
    if result.returncode:
        raise UnreadableError(f"Tesseract failed: {' '.join(log.split())[-200:]}")
    return result.stdout.decode(errors="replace")
