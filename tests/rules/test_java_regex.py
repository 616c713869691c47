"""Expected answers are those of Java 17's Matcher.find()."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.rules.patterns.java_regex import MAX_GROUP_NESTING, MAX_LENGTH, JavaRegexError, compile_java

# A pattern, a subject in which it is found, and one in which it is not.
URL_FILTERS = [
    (r"^(file|ftp|mailto):", "ftp://h/", "http://h/ftp:"),
    (r"(?i)\.(css|js|zip)$", "http://h/A.Zip", "http://h/a.json"),
    (r"^https?://([a-z0-9-]+\.)*example\.org/", "https://a.b-c.example.org/", "https://example.org.uk/"),
    (r"[?&;]sid=", "http://h/?a=1&sid=2", "http://h/sid=2"),
    (r"(/[^/]+)(\1){2,}", "http://h/up/up/up", "http://h/up/up/down"),
    (r"(/[^/]+/)(.*\1){2}", "/x/1/x/2/x/", "/x/1/x/2/y/"),
    (r"^/([^/]*/?){2}$", "/a/b", "/a/b/c"),
    (r"^(?!.*(print|feed)).*/blog/", "http://h/blog/1", "http://h/blog/feed"),
    (r"(?<!/public/.*)\.doc$", "http://h/team/a.doc", "http://h/public/b/a.doc"),
]
CLASSES = [
    (r"[0-9&&[^4-6]]", "7", "5"),
    (r"[^x[yz]]", "w", "z"),
    (r"[]x]", "]", "["),
    (r"[[:digit:]]", "g", "1"),
    (r"[\w-/]", "-", "."),
    (r"[x||~~]", "|", "y"),
    (r"[^x]|[^y]", "x", ""),
    (r"\w", "_", "ñ"),
    (r"(?U)\d", "५", "x"),
    (r"\h", "\xa0", "\n"),
    (r"\p{Upper}", "N", "Ñ"),
    (r"\p{Lu}", "Ñ", "ñ"),
    (r"\P{IsCyrillic}", "z", "ж"),
    (r"\p{InHiragana}", "の", "ノ"),
    (r"\p{javaWhitespace}", "\x1c", "\xa0"),
]
LETTER_CASE = [
    (r"(?i)desk", "DESK", "deſk"),
    (r"(?i)año", "AñO", "AÑO"),
    (r"(?iu)año", "AÑO", "ANO"),
    (r"(?iu)[а-я]", "Ж", "Z"),
    (r"(?i)[^m-p]", "Q", "N"),
    (r"(?i)\p{Lower}", "Q", "ñ"),
    (r"x((?i)y)z", "xYz", "xYZ"),
    (r"x(?i)y|z", "Z", "XY"),
    (r"(?i:xy)|[^q]", "Q", "q"),
    (r"(?i)(.)\1", "qQ", "ñÑ"),
]
BOUNDARIES = [
    (r"x.y", "x\vy", "x\x85y"),
    (r"(?d)x.y", "x\ry", "x\ny"),
    (r"x$", "x\u2029", "x\n\n"),
    (r"\r$", "\r", "x\r\nx"),
    (r"x\z", "x", "x\n"),
    (r"(?m)^y$", "x\ry\rz", "xy"),
    (r"(?m)^$", "\n\n", "x\r\n"),
    (r"\bber\b", "a-ber", "über"),
    (r"e\B", "e\u0301", "e."),
    (r"\R{2}", "\n\r", "\r\n"),
]
SYNTAX = [
    (r"^\Q(1+1)\E+$", "(1+1))", "(1+1)(1+1)"),
    (r"\Q*.", "*.", "*x"),
    (r"\x2f\u002f\057\x{2f}\N{SOLIDUS}", "/////", "////"),
    (r"\ud83c\udf0d\cI", "🌍\t", "🌍I"),
    ("(?x) x y {2, 3} # note\n \\ z", "xyy z", "x yy z"),
    (r"^x{2}{3}$", "xx", "xxxxxx"),
    (r"(x)\10", "xx0", "x\x08"),
    (r"x|y\7", "x", "y\x07"),
    (r"(?<quote>['`]).*\k<quote>", "`x`", "`x'"),
    (r"x*+[xy]", "xy", "xx"),
    (r"(?:x|){1}+x", "xx", "x"),
]
INVALID_IN_JAVA = [
    ("*.docx", r"write \.docx$"),
    ("?page=", r"\? to match"),
    ("x**", "nothing before it"),
    ("/{slug}", r"write \{"),
    ("x{,9}", "{0,2}"),
    ("x{3,1}", "out of order"),
    ("x{2147483648}", "too large"),
    ("(x", "never closed"),
    ("x)", "closes no group"),
    ("[x", "never closed"),
    ("[z-a]", r"write \-"),
    (r"[a-\d]", r"write \-"),
    ("x\\", "lone backslash"),
    (r"C:\my", "remove the backslash"),
    (r"\xZ", "hex digits"),
    (r"\x{110000}", "not a whole character"),
    (r"\N{NO SUCH}", "no known character"),
    (r"\p{Latin}", "IsLatin"),
    ("(?P<id>x)", "(?<name>"),
    ("(?<an_id>x)", "letters and digits"),
    ("(?<id>x)(?<id>y)", "rename one"),
    (r"\k<id>", "no earlier group"),
    ("(?<=(?:x|yz)+)", "maximum length"),
]
UNTRANSLATABLE = [
    (r"\X", "graphemes"),
    ("(?c)x", "flags out of"),
    (r"\ud83c", "not a whole character"),
    ("[x&&]", "one set on each side"),
    (r"(?:\1y|(x))+", "before its group"),
    (r"(x\1?)+", "inside its own group"),
    (r"(?!(x))\1", "move the group out"),
    (r"(x*?)+\1", "move the group out"),
    (r"(?iu)(x)\1", r"(?-u:\1)"),
    ("(?<=x+y+)", "maximum length"),
    (r"(?<=\R?)", r"repeated \R"),
    ("(?<=(x{1,3}))", "cannot capture"),
    ("(?:^|x){2}", "can match nothing"),
    ("($)*", "remove the repeat"),
]
FRAGMENTS = [
    *"aB1é -^$.[]()|*+?{},&\\\n",
    *["&&", "[^", "(?:", "(?i)", "(?x)", "(?iu)", "(?<=", "(?!", "(?>", "(?<n>", "{2}", "{0,3}"],
    *[r"\1", r"\Q", r"\E", r"\b", r"\R", r"\W", r"\x", r"\p{", r"\p{L}", r"\k<n>"],
]
quick_and_seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


@pytest.mark.parametrize(("pattern", "hit", "miss"), URL_FILTERS + CLASSES + LETTER_CASE + BOUNDARIES + SYNTAX)
def test_a_pattern_keeps_its_java_meaning(pattern, hit, miss):
    compiled = compile_java(pattern)
    assert compiled.search(hit)
    assert not compiled.search(miss)


@pytest.mark.parametrize(("pattern", "advice"), INVALID_IN_JAVA + UNTRANSLATABLE)
def test_a_refusal_gives_the_cause_or_remedy(pattern, advice):
    with pytest.raises(JavaRegexError) as refusal:
        compile_java(pattern)
    assert advice in str(refusal.value)


def test_groups_keep_their_numbers_and_names():
    match = compile_java(r"\b(?<year>\d{4})(?:/(x))?/((?i)[a-z]+)$").search("/2020/News")
    assert match.groups() == ("2020", None, "News")
    assert match["year"] == "2020"


def test_options_set_flags_that_the_pattern_can_switch_off():
    assert compile_java("<nav.*>", ignore_case=True, dot_all=True).search("<NAV\n>")
    assert not compile_java("(?-i)<nav", ignore_case=True).search("<NAV")
    assert not compile_java("(?-s).", dot_all=True).search("\n")


def test_literals_stay_literals():
    assert compile_java(r"^http://www\.abc\.com/news/").pattern == r"^http://www\.abc\.com/news/"


def test_a_long_repetitive_literal_is_searched_quickly():
    started = time.process_time()
    assert compile_java("ab" * 3000).search("ab" * 4000).span() == (0, 6000)
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        pytest.param("x" * (MAX_LENGTH + 1), "longer than", id="length"),
        pytest.param("(" * 2000, "groups nest", id="groups"),
        pytest.param("[" * 2000, "classes nest", id="classes"),
        pytest.param("x{2000000000}", "too large", id="count"),
        pytest.param("((x{999}){999}){999}", "too large", id="multiplied counts"),
        pytest.param("(" * 25 + "x" + ")+" * 25, "too large", id="doubled bodies"),
    ],
)
def test_a_pattern_past_a_limit_is_refused(pattern, cause):
    with pytest.raises(JavaRegexError, match=cause):
        compile_java(pattern)


def test_the_deepest_nesting_and_the_largest_upper_count_compile():
    assert compile_java("(x|" * MAX_GROUP_NESTING + "y" + ")?" * MAX_GROUP_NESTING).search("y")
    assert compile_java("x{1,2000000000}").search("x")


@quick_and_seeded
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join))
def test_any_text_compiles_or_is_refused_by_the_translator(pattern):
    refusal = None
    try:
        compile_java(pattern).search("aB1é -\n", timeout=1)
    except JavaRegexError as error:
        refusal = error
    assert refusal is None or refusal.__cause__ is None


@quick_and_seeded
@given(st.text(st.characters(max_codepoint=0x17F), max_size=20).filter(lambda text: r"\E" not in text), st.booleans())
def test_quoted_text_matches_itself(text, ignore_case):
    assert compile_java(rf"\Q{text}\E", ignore_case=ignore_case).fullmatch(text)
