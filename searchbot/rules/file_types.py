"""Which kinds of file are indexed."""

from dataclasses import dataclass

from searchbot.rules.urls import path_of

_NEVER_TEXT = frozenset(
    "7z aac apk avi avif bin bmp bz2 css deb dmg eot exe flac gif gz ico iso jar jpeg jpg m4a m4v mkv mov mp3 mp4 "  # noqa: SIM905
    "mpeg mpg msi ogg otf png rar rpm svg tar tgz tif tiff ttf wav webm webp wmv woff woff2 xz zip".split()
)


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


@dataclass(frozen=True)
class FileRules:
    """Each refusal names the type. URLs may be file: URLs, which come with an empty Content-Type."""

    def refusal_by_url(self, url: str) -> str | None:
        """Before the request."""
        extension = path_of(url).rpartition(".")[2].lower()
        return f".{extension}" if extension in _NEVER_TEXT else None

    def refusal_by_header(self, url: str, content_type: str) -> str | None:
        """Before the body is downloaded."""
        declared = media_type(content_type)
        return None if declared in ("text/html", "application/xhtml+xml", "") else declared[:100]

    def refusal_by_content(self, url: str, actual_type: str) -> str | None:
        """Once extraction has found out what it is."""
        return None

    def meaning(self) -> str:
        """What extraction depends on. It is stored, hashed, so it holds no password."""
        return ""
