"""Style sheets and scripts."""

import hashlib
from pathlib import Path

from aiohttp import web

_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class Assets:
    """Serves the style sheets, scripts and icon, and the owner's own style sheet."""

    def __init__(self, folder: Path, custom_css: Path | None) -> None:
        paths = sorted(path for path in folder.iterdir() if path.suffix in _MEDIA_TYPES)
        self._files = {path.name: (path.read_bytes(), _MEDIA_TYPES[path.suffix]) for path in paths}
        self._custom_css = custom_css
        self.version = hashlib.sha256(b"".join(body for body, _ in self._files.values())).hexdigest()[:10]

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/static/custom.css", self._custom), web.get("/static/{name}", self._shipped)]

    async def _shipped(self, request: web.Request) -> web.Response:
        if (name := request.match_info["name"]) not in self._files:
            raise web.HTTPNotFound
        body, media_type = self._files[name]
        caching = "max-age=31536000, immutable" if request.query.get("v") == self.version else "max-age=3600"
        return web.Response(body=body, content_type=media_type, charset="utf-8", headers={"Cache-Control": caching})

    async def _custom(self, _: web.Request) -> web.FileResponse:
        """Read each time, so that an edit shows at the next reload."""
        if self._custom_css is None:
            raise web.HTTPNotFound
        return web.FileResponse(self._custom_css, headers={"Content-Type": "text/css; charset=utf-8"})
