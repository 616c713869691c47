"""A request that cannot be answered gets a status and a sentence: JSON under /api/, a page elsewhere."""

import logging
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from searchbot.errors import QueryError
from searchbot.web.templating import Templates

_READ_ONLY = "This address is read-only. Use GET."
_NOT_FOUND = "There is nothing at this address."


class ProblemError(Exception):
    """The message is for a visitor, and holds nothing about the server."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def explaining_problems(templates: Templates) -> Middleware:
    @web.middleware
    async def explain(request: web.Request, handler: Handler) -> web.StreamResponse:
        headers = {}
        try:
            return await handler(request)
        except ProblemError as problem:
            status, message = problem.status, str(problem)
        except QueryError as error:
            status, message = 400, str(error)
        except web.HTTPMethodNotAllowed as error:
            headers["Allow"] = methods = ", ".join(sorted(error.allowed_methods))
            status, message = error.status, _READ_ONLY if "GET" in error.allowed_methods else f"Use {methods}."
        except web.HTTPClientError as error:
            status, message = error.status, _NOT_FOUND if error.status == 404 else error.reason
        except web.HTTPRedirection:
            raise
        except Exception:
            logging.getLogger(__name__).exception("Cannot answer %r", request.path_qs)
            status, message = 500, "Something went wrong. The server's log tells its owner what."
        if request.path.startswith("/api/"):
            response = web.json_response({"error": message}, status=status)
        else:
            response = templates.page(request, "problem", status, heading=HTTPStatus(status).phrase, message=message)
        response.headers.update(headers)
        return response

    return explain
