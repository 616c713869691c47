"""Addresses whose fragment names a page of an app."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.extract.html_page import extract_html
from searchbot.rules.pages.regions import TextRules
from searchbot.rules.urls.addresses import (
    directory_of,
    normalize,
    redirect_target,
    resolve,
    sibling_of,
    with_lower_case_path,
)

APP = "https://abc.test/app/"


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("#/guide", "#/guide"),
        ("#!/guide", "#!/guide"),
        (" #/Grüße und mehr ", "#/Gr%C3%BC%C3%9Fe%20und%20mehr"),
        ("#/guide#part", "#/guide"),
        ("?utm_source=a&v=2#/item?id=7&utm_medium=b", "?v=2#/item?id=7"),
        *[(anchor, "") for anchor in ("#/", "#!/", "#!", "#part", "#part#/guide", "#a/b", "")],
    ],
)
def test_a_route_is_part_of_a_pages_identity_and_an_anchor_is_not(reference, expected):
    assert normalize(reference, f"{APP}#/start") == APP + expected


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["#", "#/", "#!/", "/", "?", "&", "a", "é", " ", "%", "utm_a=1"])).map("".join))
def test_an_identity_is_stable_and_asks_for_the_same_file(fragment):
    url = normalize(f"#{fragment}", APP)

    assert normalize(url) == url
    assert resolve(url) == APP


@pytest.mark.parametrize(
    ("location", "expected"),
    [("/app/", f"{APP}#/guide"), ("/app/#/other", f"{APP}#/other"), ("/login", "https://abc.test/login")],
)
def test_a_route_outlasts_a_redirect_to_another_spelling(location, expected):
    assert redirect_target(location, "https://abc.test/app", "https://abc.test/app#/guide") == expected


@pytest.mark.parametrize(
    ("end", "expected"), [("#/a/b?c=/d", "#/a/x"), ("#!/a/", "#!/x"), ("?v=1#/a", "?v=1#/x"), ("a/?v=1", "x")]
)
def test_a_sibling_has_another_last_segment(end, expected):
    assert sibling_of(APP + end, "x") == APP + expected


def test_rules_for_a_servers_paths_leave_the_route_alone():
    assert with_lower_case_path("https://abc.test/App/#/Guide") == f"{APP}#/Guide"
    assert directory_of(f"{APP}#/guide/setup") == "/app/"


def test_a_page_that_was_not_rendered_leads_to_the_routes_of_other_pages_only():
    html = b'<a href="#/2">Next slide</a><a href="/app/#/guide">Guide</a><a href="/faq#why">Why</a>'

    page = extract_html(html, "text/html", "https://abc.test/slides", TextRules())

    assert page.links == [f"{APP}#/guide", "https://abc.test/faq"]
