"""Profiles as people write them."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from searchbot.errors import ProfileError
from searchbot.profile.loader import load_profile
from searchbot.rules.pages.categories import collect
from searchbot.rules.urls.routing import route

START = "start_urls: [https://www.abc.com/]\n"
FILTER, ROUTES = "regex-urlfilter.txt", "index-name-mapping.txt"
META, CATEGORIES = "meta-tag-mapping.txt", "regex-url-to-category-mapping.txt"
CLEAN = {
    "profile.yml": START + "boilerplate: off\nmax_bytes: 2MB\nurl_filter_mode: first-match\n",
    FILTER: "# filter\n-/café/\n+/news/\n",
    ROUTES: "/news/->abc_news\n",
    META: "author->Author\n",
    CATEGORIES: "/news/(.+)->Story->Nº $1\n",
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.delenv("SEARCHBOT_ELASTICSEARCH_URL", raising=False)

    def write_and_load(files):
        for old in tmp_path.iterdir():
            old.unlink()
        for name, content in files.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_profile(str(tmp_path))

    return write_and_load


@pytest.mark.parametrize(
    "save",
    [
        lambda name, text: (name, text),
        lambda name, text: (name, text.encode("utf-8-sig")),
        lambda name, text: (name, text.replace("\n", "\r\n").encode("utf-16")),
        lambda name, text: (name, text.replace("\n", "\r")),
        lambda name, text: (name, text.replace("\n", " \t\n\n").replace("->", "\xa0-> ")),
        lambda name, text: (f"{name.title()}.txt", text.rstrip()),
        lambda name, text: (name, re.sub("boilerplate|off|first-match|abc_news|author", lambda m: m[0].upper(), text)),
        lambda name, text: (name, text.replace("max_bytes", "max-bytes").replace("first-match", "first_match")),
        lambda name, text: (name, text.replace(" [https://www.abc.com/]", "\xa0HTTPS://WWW.ABC.COM")),
    ],
)
def test_files_mean_the_same_however_they_are_saved(load, save):
    profile = load(dict(save(name, text) for name, text in CLEAN.items()))

    url = "https://www.abc.com/news/a%20b"
    assert profile.admission.start_urls == ["https://www.abc.com/"]
    assert (profile.options.boilerplate, profile.options.max_bytes) == ("off", 2_000_000)
    assert profile.admission.skip(url, 1) is None
    assert "(-/café/)" in str(profile.admission.skip("https://www.abc.com/news/caf%C3%A9/", 1))
    assert route(profile.routes, url)[0] == "abc_news"
    assert collect(profile.categories.assign(url, {"author": ["Smith"]})) == {"Author": ["Smith"], "Story": ["Nº a b"]}


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("profile.yml", "", 1, "there is nowhere to start"),
        ("profile.yml", "just words", 1, "Write key: value"),
        ("profile.yml", START + "max_dept: 3", 2, "max_dept: unknown key. Did you mean max_depth?"),
        ("profile.yml", START + "keep:\n  - {css: a}\n  - begin: a\n    ende: b", 5, "Did you mean end?"),
        ("profile.yml", START + "keep:\n  - {begin: a}", 3, "both begin and end, or css"),
        ("profile.yml", START + "ignore: [{css: 'a['}]", 2, "invalid CSS selector"),
        ("profile.yml", START + "ignore: [{begin: '(', end: b, regex: true}]", 2, ""),
        ("profile.yml", START + "concurrency: 0", 2, "greater than or equal to 1"),
        ("profile.yml", START + "delay: 0,5", 2, "write auto, or seconds"),
        ("profile.yml", START + "max_bytes: large", 2, "as in 50MB"),
        ("profile.yml", START + "boilerplate: on", 2, "'auto', 'trafilatura' or 'off'"),
        ("profile.yml", START + "hosts: [*.abc.com]", 2, "single quotes"),
        ("profile.yml", START + "hosts: [abc.com/news]", 2, "this is not a host"),
        ("profile.yml", START + "log:\n\tlevel: info", 3, "not tabs"),
        ("profile.yml", START + "delay: 1\nDelay: 2", 3, "already set on line 2"),
        ("profile.yml", START + "elasticsearch: {api_key: '${UNSET_KEY}'}", 2, "UNSET_KEY is not set"),
        ("profile.yml", START + "elasticsearch: {api_key: secret}", 2, "no cluster is named"),
        ("profile.yml", START + "elasticsearch: {url: x, password: secret}", 2, "go together"),
        ("profile.yml", "start_urls:\n  - https://a.com/\n  - www.abc.com", 3, "Write it in full"),
        ("profile.yml", "start_urls: https://a.com/, https://b.com/", 1, "as a list"),
        ("profile.yml", "start_urls: [https://me:secret@abc.com/]", 1, "user name or password"),
        ("profile.yml", START + "keep: &a [*a]", 2, "Simplify the file"),
        ("profile.yml", START + "ignore: [{css: .a, .b}]", 2, "single quotes"),
        ("profile.yml", START + "elasticsearch: {url: x, api_key:secret}", 2, "a space after its colon"),
        ("profile.yml", START + "exclude: {prefixes: [news]}", 2, "a prefix starts a URL"),
        ("profile.yml", START + "exclude_by_field: [{field: meta, match: x}]", 2, "which meta tag"),
        ("profile.yml", START + "exclude_by_field: [{field: text, match: '\"open'}]", 2, "in two quotes"),
        ("profile.yml", START + "url_rewrites: [{pattern: a, to: $1}]", 2, "no group 1"),
        ("profile.yml", START + "databases: [{url: secret, query: q, url_template: x, text: t}]", 2, "in braces"),
        ("profile.yml", "start_urls: /", 1, "this whole computer"),
        (FILTER, "# a\n\n/news/", 3, "Start it with +"),
        (FILTER, "-*.pdf", 1, r"\.pdf$"),
        (FILTER, "+/news/\n-.*", 2, "first-match"),
        (FILTER, "+/news/\n-/news/", 2, "first-match"),
        (FILTER, "+^https?://www.abc.com/news/\n+^https?://www.abc.com/shop/", 2, "regex-urlfilter.txt:1"),
        (FILTER, "-/a/\n-/café/".encode("cp1252"), 2, "Save it with the encoding UTF-8"),
        (ROUTES, "/news/=>news", 1, "Write pattern->index_name"),
        (ROUTES, "/news/->abc news", 1, "cannot hold ' '"),
        (ROUTES, "->news", 1, "the pattern is empty"),
        (META, "author", 1, "author->Author"),
        (META, "author->Author# who", 1, "spaces around the #"),
        (CATEGORIES, "/news/->Section", 1, "three parts"),
        (CATEGORIES, "/news/->Dept.->News", 1, "cannot hold a dot"),
        (CATEGORIES, "/news/->Price->$5", 1, "no group 5"),
    ],
)
def test_a_wrong_profile_names_file_line_and_remedy_and_no_secret(load, name, text, line, words):
    with pytest.raises(ProfileError) as refusal:
        load({"profile.yml": START, name: text})

    assert f"{name}:{line}: " in str(refusal.value)
    assert words in str(refusal.value)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "rules", ["-^(?!https://www\\.abc\\.com/docs/)", "-/$", "-^http:", "+^https?://a\n+^https://a.c"]
)
def test_a_filter_that_can_accept_something_is_not_refused(load, rules):
    assert len(load({"profile.yml": START, FILTER: rules}).admission.url_filter.rules) == len(rules.splitlines())


def test_the_environment_fills_values_and_names_a_cluster_unless_the_profile_does(load, monkeypatch):
    monkeypatch.setenv("KEY", "0123")
    monkeypatch.setenv("SEARCHBOT_ELASTICSEARCH_URL", "http://variable")

    cluster = load({"profile.yml": START + "elasticsearch:\n  api_key: k${KEY}"}).cluster
    assert (cluster.url.get_secret_value(), cluster.api_key.get_secret_value()) == ("http://variable", "k0123")
    assert load({"profile.yml": START + "elasticsearch: {url: own}"}).cluster.url.get_secret_value() == "own"


SCRAPS = st.lists(
    st.sampled_from([*"-+^$.*()[]{}\\|#:,'&!? \n\ta1é", "->", "keep", "css", "hosts", "${", "- "]), max_size=15
)


@settings(
    derandomize=True, max_examples=300, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(name=st.sampled_from(list(CLEAN)), scraps=SCRAPS)
def test_any_file_is_either_read_or_refused_with_its_place(load, name, scraps):
    text = (START if name == "profile.yml" else "") + "".join(scraps)
    try:
        outcome = load({"profile.yml": START, name: text}).admission.start_urls[0]
    except ProfileError as error:
        outcome = str(error)
    assert re.search(rf"{name}:\d+: |^https://www.abc.com/$", outcome)


def test_a_list_takes_comments_and_columns_but_no_bare_paths(load):
    files = {"profile.yml": "start_url_lists: urls.txt", "urls.txt": "http://h/a # home\nhttp://h/b\tTitle\n"}

    assert load(files).admission.start_urls == ["http://h/a", "http://h/b"]
    with pytest.raises(ProfileError, match=r"urls\.txt:3: this is no full URL"):
        load(files | {"urls.txt": files["urls.txt"] + "/about"})
