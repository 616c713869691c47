"""The lines of regex-url-to-readers-mapping.txt."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.errors import ProfileError
from searchbot.profile.files import READERS_FILE
from searchbot.profile.loader import load_setup, read_readers
from searchbot.rules.pages.readers import OWNER_ONLY, group_names, parse_readers_rule
from searchbot.rules.patterns.pattern import Line, RuleError

NAMES = st.lists(st.from_regex(r"[a-zä][a-z0-9@/.\\-]{0,8}( [a-z]+)?", fullmatch=True), min_size=1, max_size=5)


def rules_of(project, text):
    (project.profile / READERS_FILE).write_bytes(text.encode())
    return read_readers(load_setup(str(project.configure(start_urls=["https://abc.test/"]).profile)))


def test_the_first_matching_line_decides_however_the_file_was_saved(project):
    rules = rules_of(project, "\ufeff/hr/open -> Everyone\r\n\r\n# staff\r\n /hr/->HR ; board,  # pay\r\n/büro/->büro")
    paths = ["/hr/open.html", "/hr/pay.html", "/b%C3%BCro/", "/news"]
    assert [rules.of(f"https://abc.test{path}")[0] for path in paths] == [(), ("board", "hr"), ("büro",), ()]


def test_percent_encoding_restricts_a_page_and_never_opens_one(project):
    rules = rules_of(project, "/HR:Holidays->everyone\n/HR:->hr\n.->staff")
    paths = ["/HR%3APay", "/HR:Pay?from=%2FHR%3AHolidays", "/HR:Holidays?a=%20", "/IT%3AVPN"]
    assert [rules.of(f"https://abc.test{path}")[0] for path in paths] == [("hr",), ("hr",), (), ("staff",)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("/hr/ hr", "has no ->"),
        ("/hr/-> ,", "names no group"),
        ("/hr/->hr /it/->it", "a second ->"),
        ("/hr/->hr, everyone", "would be open"),
        ("/hr/->hr|board", r"holds \|"),
        ("/hr/(->hr", ""),
    ],
)
def test_a_mistake_is_named_with_its_line(project, line, cause):
    with pytest.raises(ProfileError, match=f"{READERS_FILE}:2: .*{cause}"):
        rules_of(project, f"/it/->it\n{line}")


@settings(derandomize=True, max_examples=100)
@given(NAMES, st.sampled_from([",", " , ", ";", ",,"]))
def test_a_rule_and_a_header_name_the_same_groups(names, separator):
    rule = parse_readers_rule(Line("", 1, f"/a/->{separator.join(names).upper()}"))
    assert set(rule.groups) == group_names(", ".join(names)) == set(names)


@settings(derandomize=True, max_examples=200)
@given(st.text(" ,;->everyonEhr#", max_size=14))
def test_only_the_word_everyone_opens_a_page_and_no_header_names_the_owner(text):
    assert not group_names(text + OWNER_ONLY[0]) & set(OWNER_ONLY)
    try:
        groups = parse_readers_rule(Line("", 1, f"/a/->{text}")).groups
    except RuleError:
        return
    assert groups or "everyone" in text.lower()


@pytest.mark.parametrize(
    ("options", "has_login"),
    [
        ({}, False),
        ({"headers": {"Accept-Language": "de"}}, False),
        ({"headers": {"X-Api-Key": "k"}}, True),
        ({"cookies": {"sid": "1"}}, True),
        ({"auth": {"token": "t"}}, True),
    ],
)
def test_what_counts_as_a_login(project, options, has_login):
    project.configure(start_urls=["https://abc.test/"], **options)
    assert load_setup(str(project.profile)).has_login == has_login
