"""Passwords, tokens, headers and cookies: who sees them, and what a refusal means."""

from base64 import b64encode

import pytest

from searchbot.errors import ProfileError
from searchbot.fetch.access.credentials import read_credentials
from searchbot.fetch.access.setup import check_access
from searchbot.profile.loader import load_profile
from tests.fetch.access.portal import login_page
from tests.fetch.access.secrets_kept import assert_unseen
from tests.support.site import Reply, hub_and_leaves, page, redirect

BASIC = b64encode("ann:hunter2é".encode()).decode()


def guarded(pages, header, value, refusal):
    def guard(reply):
        return lambda hit: reply if hit.headers.get(header) == value else refusal

    return {path: guard(reply) for path, reply in pages.items()}


def test_secrets_reach_their_own_origin_and_its_robots_txt_and_nothing_else(serve, project):
    other = serve({"/landing": page("Landing", "Elsewhere.")})
    bearer = serve(guarded({"/": page("Bearer", "By token.")}, "authorization", "Bearer t0ken-1", 401))
    pages = {
        "/": Reply(body=page("Home", "Hello.", ["/away", "/hidden"]), headers={"Set-Cookie": "Sid=r0tated"}),
        "/away": redirect(f"{other.url}/landing"),
        "/robots.txt": "User-agent: *\nDisallow: /hidden",
    }
    basic = serve(guarded(pages, "authorization", f"Basic {BASIC}", 401))
    extras = {"headers": {"X-Api-Key": "k3y-1"}, "cookies": "Sid=c00kie; Lang=de"}
    auth = [
        {"site": basic.host, "username": "ann", "password": "hunter2é", **extras},
        {"site": bearer.url, "token": "t0ken-1"},
    ]

    project.configure(start_urls=[basic.url, bearer.url], hosts=[other.host], auth=auth, user_agent="Acme/1")
    result = project.crawl("-L", "DEBUG")

    assert sorted(document["title"] for document in project.documents()) == ["Bearer", "Home", "Landing"]
    assert [(hit.path, hit.headers["x-api-key"], hit.headers["cookie"]) for hit in basic.hits] == [
        ("/robots.txt", "k3y-1", "Sid=c00kie; Lang=de"),
        ("/", "k3y-1", "Sid=c00kie; Lang=de"),
        ("/away", "k3y-1", "Sid=r0tated; Lang=de"),
    ]
    assert not {name for hit in other.hits for name in hit.headers} & {"authorization", "x-api-key", "cookie"}
    assert not {name for hit in bearer.hits for name in hit.headers} & {"x-api-key", "cookie"}
    assert {hit.headers["user-agent"] for hit in basic.hits + other.hits} == {"Acme/1"}
    assert "content-length" not in other.hits[0].headers
    assert_unseen(project, result, "hunter2", BASIC, "t0ken-1", "k3y-1", "c00kie", "r0tated")


def test_an_expired_login_behind_a_public_home_page_loses_nothing_and_is_not_hammered(serve, project):
    logins = [
        ({"username": "ann", "password": "hunter2é"}, "authorization", f"Basic {BASIC}", 401),
        ({"token": "t"}, "authorization", "Bearer t", 403),
        ({"cookies": {"sid": "c"}}, "cookie", "sid=c", redirect("/users/sign_in", 302)),
        ({"cookies": {"sid": "c"}}, "cookie", "sid=c", login_page()),
    ]
    sites, auth = [], []
    for number, (entry, header, value, refusal) in enumerate(logins):
        pages = {path: html.replace("</p>", f" {number}</p>") for path, html in hub_and_leaves(8).items()}
        sites.append(serve(guarded(pages, header, value, refusal) | {"/": pages["/"]}))
        auth.append({"site": sites[-1].url, **entry})
    project.configure(start_urls=[site.url for site in sites], auth=auth, concurrency=1).crawl()
    documents = project.documents()
    assert len(documents) == 36

    for site, (*_, refusal) in zip(sites, logins, strict=True):
        site.pages |= {f"/{n}": refusal for n in range(8)}
    result = project.crawl("-a", "allow_deletions=yes", code=1)

    assert project.documents() == documents
    assert len(sites[0].paths(401)) == 3
    assert f"The login to {sites[0].url} does not work" in result.stderr
    assert all(f"{site.url} answered with" in result.stderr for site in sites[1:])


def test_a_forbidden_page_goes_once_another_page_has_shown_that_the_login_works(serve, project):
    pages = hub_and_leaves(2)
    site = serve(guarded(pages, "x-key", "k", 403) | {"/": pages["/"]})
    project.configure(site, headers=["X-Key: k"], concurrency=1).crawl()
    site.pages["/0"] = 403

    project.crawl()
    assert project.paths() == ["/", "/0", "/1"]

    project.crawl()
    assert project.paths() == ["/", "/1"]


@pytest.mark.parametrize(
    ("start_urls", "site", "origin"),
    [
        (["http://abc.test/", "https://abc.test/a"], None, "https://abc.test"),
        (["http://www.abc.test:81/", "http://other.test/"], "abc.test:81", "http://www.abc.test:81"),
        (["http://abc.test/"], "wiki.abc.test", "https://wiki.abc.test"),
        (["http://abc.test/"], "HTTPS://ABC.test:443/", "https://abc.test"),
    ],
)
def test_a_login_belongs_to_one_origin(project, start_urls, site, origin):
    project.configure(start_urls=start_urls, auth={"site": site, "token": "t"})

    assert list(read_credentials(load_profile(str(project.profile)))) == [origin]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("auth: {token: s3cret}", "not all on one site"),
        ("cookies: a=s3cret", "not all on one site"),
        ("auth: {site: a.test, password: s3cret}", "go together"),
        ("auth: {site: '*.a.test', token: s3cret}", "for one site"),
        ("auth: {site: a.test, form: {fields: {a: s3cret}}}", "give url"),
        ("auth: {site: a.test, form: {url: 'ftp://a', fields: {a: s3cret}}}", "not a web address"),
        ("auth: [{site: a.test, token: s3cret}, {site: a.test, token: s3cret}]", "has this login already"),
        ('headers: {a: "s3cret\\nb: c"}', "line break"),
        ("headers: [s3cret]", "names and values"),
        ("proxy: http://me:s3cret/x@proxy.test", "%-encoded"),
        ("ca_file: missing.pem", "cannot be read"),
        ("ca_file: profile.yml", "holds no certificate"),
    ],
)
def test_a_mistake_is_told_with_its_line_and_without_the_secret(project, lines, message):
    (project.profile / "profile.yml").write_text(f"start_urls: [https://a.test/, https://b.test/]\n{lines}\n")

    with pytest.raises(ProfileError, match=rf"profile\.yml:2: .*{message}") as caught:
        check_access(load_profile(str(project.profile)))
    assert "s3cret" not in str(caught.value)
