"""A site behind a login form with a CSRF token."""

import secrets
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl

from tests.support.site import Reply, page, redirect

PASSWORD = "hunter2 &é"
FORM = {"url": "/login", "fields": {"userName": "ann", "pass-word": PASSWORD}}


def cookie(hit, name):
    jar = SimpleCookie(hit.headers.get("cookie", ""))
    return jar[name].value if name in jar else None


def login_page(token="none"):
    form = f"""<form action="/search"><input name="q"></form>
        <form method="post" action="/session"><input type="hidden" name="csrf" value="{token}">
        <input name="userName"><input type="password" name="pass-word">
        <button name="do" value="enter"></button></form>"""
    return page("Members", "Please log in.").replace("</body>", f"{form}</body>")


REFUSALS = {
    "401": Reply(401),
    "403": Reply(403),
    "redirect": redirect("/login", 302, **{"Set-Cookie": "sid=stranger; Path=/"}),
    "form": Reply(body=login_page()),
}


class Portal:
    def __init__(self, serve, private, public=(), refusal="redirect"):
        self.password, self.refusal = PASSWORD, refusal
        self.sessions, self.logins = set(), 0
        own = {"/login": self._form, "/session": self._submit, "/welcome?ticket=ST-4711": self._welcome}
        self.site = serve({path: self._guarded(reply) for path, reply in private.items()} | own | dict(public))

    def log_out(self, hit):
        self.sessions.discard(cookie(hit, "sid"))
        return redirect("/login", 302)

    def _guarded(self, reply):
        def answer(hit):
            if cookie(hit, "sid") not in self.sessions:
                return REFUSALS[self.refusal]
            return reply(hit) if callable(reply) else reply

        return answer

    def _form(self, _):
        token = secrets.token_hex()
        return Reply(body=login_page(token), headers={"Set-Cookie": f"csrf={token}"})

    def _submit(self, hit):
        self.logins += 1
        expected = {"csrf": cookie(hit, "csrf"), "userName": "ann", "pass-word": self.password, "do": "enter"}
        if dict(parse_qsl(hit.body.decode())) != expected:
            return self._form(hit)
        return redirect("/welcome?ticket=ST-4711", 303)

    def _welcome(self, _):
        self.sessions.add(session := secrets.token_hex())
        return Reply(body=page("Welcome"), headers={"Set-Cookie": f"sid={session}; Path=/"})
