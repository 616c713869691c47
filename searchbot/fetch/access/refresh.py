"""Redirects that are made with a Refresh header."""

from scrapy import Request
from scrapy.http import Response

from searchbot.fetch.responses import header
from searchbot.rules.pages.header_links import refresh_target


class RefreshMiddleware:
    """Turns an empty answer with a Refresh header into a redirect. With a body, it is read like a meta refresh."""

    def process_response(self, request: Request, response: Response) -> Response:
        if "Refresh" not in response.headers or response.status != 200 or response.body.strip() or response.flags:
            return response
        target = refresh_target(header(response, "Refresh"))
        return response.replace(status=302, headers={"Location": target}) if target else response
