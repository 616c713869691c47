"""Files and folders, answering as a web server would. Only requests that name this handler reach it."""

import asyncio
import os
import stat
from email.utils import formatdate
from pathlib import Path

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response

from searchbot.fetch.responses import FetchError
from searchbot.rules.urls.addresses import file_path, file_url
from searchbot.rules.urls.roles import Role

HANDLER_NAME = "folder"


class FolderHandler(BaseDownloadHandler):
    """The download handler for file: URLs. It reads only inside the folders that the profile names."""

    lazy = True

    async def download_request(self, request: Request) -> Response:
        return await asyncio.to_thread(self._answer, request)

    def _answer(self, request: Request) -> Response:
        path, root = file_path(request.url), file_path(request.meta["folder"])
        known = (request.headers.get("If-None-Match") or b"").decode()
        try:
            real = Path(os.path.realpath(path, strict=True))
            if not real.is_relative_to(os.path.realpath(root)) and request.meta["fetch"].record.parent is not None:
                return _gone(request, "a link that leads out of the folder")
            status = real.stat()
            if request.meta["fetch"].record.role == Role.FOLDER:
                return _listing(request, path, root, status)
            if stat.S_ISDIR(status.st_mode) and (path / "index.html").exists():
                return Response(request.url, 302, {"Location": file_url(path / "index.html")})
            if not stat.S_ISREG(status.st_mode):
                return _gone(request, "not a file")
            return self._file(request, real, status, known)
        except (FileNotFoundError, NotADirectoryError):
            if _may_be_unmounted(path, root, known):
                raise FetchError("the folder is missing, empty or unmounted") from None
            return _gone(request, "no such file")
        except (OSError, ValueError) as error:
            raise FetchError(f"it cannot be read: {getattr(error, 'strerror', error)}") from None

    def _file(self, request: Request, path: Path, status: os.stat_result, known: str) -> Response:
        # Copying programs keep the modification time, but none can set the time of the last change.
        tag = f"{status.st_dev}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
        if tag == known:
            return Response(request.url, 304)
        if status.st_size > self.crawler.settings.getint("DOWNLOAD_MAXSIZE"):
            raise FetchError("larger than max_bytes")
        headers = {"ETag": tag, "Last-Modified": formatdate(status.st_mtime, usegmt=True)}
        return Response(request.url, headers=headers, body=path.read_bytes())


def _listing(request: Request, path: Path, root: Path, status: os.stat_result) -> Response:
    with os.scandir(path) as entries:
        # A linked folder is either outside, or listed under its own name; following it could go round in circles.
        urls = sorted(
            file_url(Path(e.path), is_folder=e.is_dir()) for e in entries if not (e.is_symlink() and e.is_dir())
        )
    if not urls and path == root:
        raise FileNotFoundError
    return Response(request.url, headers={"ETag": f"{status.st_dev}-"}, body="\n".join(["# entries", *urls]).encode())


def _gone(request: Request, why: str) -> Response:
    return Response(request.url, 404, flags=[why])


def _may_be_unmounted(path: Path, root: Path, known_tag: str) -> bool:
    """An unmounted share leaves no folder, or an empty one on another device than its files were."""
    try:
        nearest = next(folder for folder in (path, *path.parents) if folder.is_dir())
        if not nearest.is_relative_to(root):
            return True
        was_elsewhere = bool(known_tag) and not known_tag.startswith(f"{nearest.stat().st_dev}-")
        return (nearest == root or was_elsewhere) and not any(nearest.iterdir())
    except OSError:
        return True
