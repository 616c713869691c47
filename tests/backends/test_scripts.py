"""Both back ends find a word however its script hides it, and mark it in the snippet."""

import json
import random
import re
from contextlib import suppress

import pytest

from searchbot.backends.elastic.template import template_source
from searchbot.errors import QueryError
from searchbot.search import scripts
from searchbot.search.analysis import fold, terms_of
from searchbot.search.matches import Matcher
from searchbot.search.query.parser import parse_query
from searchbot.search.vocabulary import Characters
from tests.backends.documents import MAPPINGS
from tests.backends.test_languages import keys, marked

PAGES = {  # language, text
    "a": ("th", "บริษัทเผยแพร่รายงานประจำปีเมื่อวานนี้ในรูปแบบPDF"),
    "b": ("th", "งานรายวันไม่มา"),
    "c": ("km", "ខ្ញុំទៅសាលារៀនរាល់ថ្ងៃ"),
    "d": ("my", "ကျွန်တော်ကျောင်းသွားသည်"),
    "e": ("lo", "ຂ້ອຍໄປໂຮງຮຽນທຸກມື້"),
    "f": ("ar", "هذه مَدْرَسَةٌ كبيـــرة قال أحمد ٢٠٢٤"),
    "g": (None, "وبالمكتبة قلم"),
    "h": ("he", "שָׁלוֹם ובמשרד ספר"),
    "i": ("fa", "کتاب\u200cها روی میز"),
    "j": ("de", "Die Reisekostenabrechnung für das Großraumbüro"),
    "k": ("en", "Ask Herr Buero and Frau Köhler about the Auf\u200clage of hand\u00adbooks, wide\u2060ly a blu ray"),
    "l": (
        "en",
        "Call BerthBookingService with an XMLParser, a Base64Encoder and two URLs of the department, or ПолучитьДанные",
    ),
    "m": ("hi", "यह प्रकार ज\u093cरूरी है"),
    "n": ("sv", "En sjukhusparkering"),
    "o": ("el", "Τα βιβλία των μαθητών"),
    "p": ("ta", "நல்ல புத்தகங்கள் உள்ளன"),
    "q": ("ar", "ذهب المعلمون"),
}
EVERYWHERE = {  # typed: the page, and what its snippet marks
    "รายงาน": ("a", "รายงาน"),
    "ประจำปี": ("a", "ประจำปี"),
    "เผยแพร่": ("a", "เผยแพร่"),
    "pdf": ("a", "PDF"),
    "សាលារៀន": ("c", "សាលារៀន"),
    "ကျောင်း": ("d", "ကျောင်း"),
    "ໂຮງຮຽນ": ("e", "ໂຮງຮຽນ"),
    "مدرسة": ("f", "مَدْرَسَةٌ"),
    "مدرسه": ("f", "مَدْرَسَةٌ"),
    "المدرسة": ("f", "مَدْرَسَةٌ"),
    "كبيرة": ("f", "كبيـــرة"),
    "احمد": ("f", "أحمد"),
    "2024": ("f", "٢٠٢٤"),
    "مَكتبة": ("g", "وبالمكتبة"),
    "المكتبة": ("g", "وبالمكتبة"),
    "שלום": ("h", "שָׁלוֹם"),
    "משרד": ("h", "ובמשרד"),
    "كتابها": ("i", "کتاب\u200cها"),
    "کتاب": ("i", "کتاب\u200cها"),
    "Abrechnung": ("j", "Reisekostenabrechnung"),
    "Koehler": ("k", "Köhler"),
    "Auflage": ("k", "Auf\u200clage"),
    "Auf\u2060la\u200bge": ("k", "Auf\u200clage"),
    "handbook": ("k", "hand\u00adbooks"),
    "widely": ("k", "wide\u2060ly"),
    "booking": ("l", "BerthBookingService"),
    "BookingService": ("l", "BerthBookingService"),
    "parser": ("l", "XMLParser"),
    "данные": ("l", "ПолучитьДанные"),
    "base64": ("l", "Base64Encoder"),
    "जरूरी": ("m", "ज\u093cरूरी"),
    "प्रकार": ("m", "प्रकार"),
    "parkering": ("n", "sjukhusparkering"),
    "μαθητής": ("o", "μαθητών"),
    "புத்தகம்": ("p", "புத்தகங்கள்"),
    "معلم": ("q", "المعلمون"),
}
NOT_OVER_REST = {
    "Reisekosten": ("j", "Reisekostenabrechnung"),
    "Kosten": ("j", "Reisekostenabrechnung"),
    "Abrechnungen": ("j", "Reisekostenabrechnung"),
    "bookings": ("l", "BerthBookingService"),
    "הספר": ("h", "ספר"),
    "प्रका*": ("m", "प्रकार"),
    "\u200e-zebra Auflage": ("k", "Auf\u200clage"),
}
NOWHERE = ["ไม้", "blue", "lage", "ment", "ls", "eis", "रकार", '"Abrechnung"', "Abrechnun"]


def by_template(engine, abc, text):
    return keys(engine.search_template(index=abc.news, source=template_source(), params={"q": text}))


def store_pages(abc):
    abc.store(*(abc.put(key, language=language, content=text) for key, (language, text) in PAGES.items()))


def test_a_word_is_found_and_marked_in_each_script(abc):
    store_pages(abc)
    expected = EVERYWHERE | NOT_OVER_REST
    found = {text: [(hit.document["url"][-1], *marked(hit)) for hit in abc.search(text).hits] for text in expected}
    assert found == {text: [hit] for text, hit in expected.items()}
    assert [text for text in NOWHERE if abc.found(text)] == []
    assert [marked(hit) for hit in abc.search("Büro").hits] in (
        [["Buero"], ["Großraumbüro"]],
        [["Großraumbüro"], ["Buero"]],
    )
    assert abc.ranked("รายงานประจำเดือน", relaxed=True)[0] == "a"


def test_no_mixture_of_scripts_fails_a_page_or_a_search(abc):
    choose = random.Random(1)
    pieces = [*"aeüßİŉ⑴⒜ﬃ²ـَالהש่ำาก្်्क東ｱ한\u200c\u2060\u0301'-_*?", "Ab", "ue" * 30, "e" * 400]
    texts = ["".join(choose.choices(pieces, k=choose.randint(1, 4))) + "x" * (n % 2) for n in range(60)]
    languages = [None, "de", "ar", "ta", "el"]
    abc.store(*(abc.put(n, language=languages[n % 5], title=text, content=text) for n, text in enumerate(texts)))
    for number, text in enumerate(texts):
        if text.isalpha() and text.isascii():
            assert str(number) in abc.found(text)
        with suppress(QueryError):
            assert all(0 <= a < b <= len(hit.snippet) for hit in abc.search(text).hits for a, b in hit.highlights)


def test_plain_rest_finds_them_too(open_elastic, engine):
    store_pages(abc := open_elastic())
    expected = {text: key for text, (key, _) in EVERYWHERE.items()} | {"ไม้": ""}
    assert {text: keys(engine.search(index=abc.news, q=text)) for text in expected} == expected
    assert {text: by_template(engine, abc, text) for text in expected} == expected


def test_the_word_as_typed_ranks_before_its_place_in_other_words(abc, request):
    def page(key, title, content, language="de"):
        return abc.put(key, language=language, title=title, content=content)

    abc.store(
        page("a", "", "Die Reisekostenabrechnung, BerthBookingService, Buero, بالمدرسة"),
        page("b", "Gehaltsabrechnung und HotelBooking", "Nichts"),
        page("c", "", "Eine Abrechnung und booking im Büro, مدرسة " + "und so weiter " * 20),
        page("d", "", "berth booking service", "en"),
    )
    expected = {"Abrechnung": "cba", "Büro": "ca", "Buero": "ac", "مدرسة": "ca", "BerthBookingService": "a"}
    expected |= {"booking": "dcba", "berth service": "da", "-abrechnung": "abd"}
    assert {text: "".join(abc.found(text) if "-" in text else abc.ranked(text)) for text in expected} == expected
    if request.node.callspec.params["open_profile"] == "elastic":
        engine = request.getfixturevalue("engine")
        assert keys(engine.search(index=abc.news, q="Abrechnung"))[0] == "c"
        assert by_template(engine, abc, "Abrechnung")[0] == "c"


def test_mappings_without_a_languages_stemmer_still_take_its_pages(open_elastic, mappings):
    file = mappings / "default.json"
    file.write_text(re.sub(r'.*"stems_el".*\n', "", file.read_text(encoding="utf-8")), encoding="utf-8")
    abc = open_elastic()
    abc.store(page := abc.put("a", language="el", content="μαθητών"))
    abc.backend.rebuild(abc.news, [page])
    assert (abc.found("μαθητών"), abc.found("μαθητής")) == (["a"], [])


def test_the_default_mappings_have_the_same_plain_forms():
    filters = json.loads((MAPPINGS / "default.json").read_bytes())["settings"]["analysis"]["char_filter"]
    removed = re.findall(filters["optional_marks"]["pattern"], "".join(map(chr, range(0x10000))))
    mapped = dict(
        rule.split("=>") for rule in filters["plain_forms"]["mappings"] if ord(rule[0]) in range(0x400, 0x2000)
    )
    # Greek and the dotted I are left to a token filter.
    expected = {letter: form for letter, form in scripts.PLAIN_FORMS.items() if not form or ord(letter) >= 0x400}
    assert dict.fromkeys(removed, "") | mapped == expected


@pytest.mark.parametrize("seed", range(3))
def test_invisible_characters_change_no_term_and_no_match(seed):
    choose = random.Random(seed)
    words = ["Straße", "ﬁne", "Reisekosten", "BerthBooking", "مَدْرَسَةٌ", "รายงาน", "प्रकार", "東京", "café"]
    for _ in range(50):
        text = " ".join(choose.sample(words, 5))
        hidden = "".join(letter + choose.choice([*scripts.INVISIBLE, *[""] * 300]) for letter in text)
        assert terms_of(hidden, Characters()) == terms_of(text, Characters())
        word = choose.choice(text.split())
        (match,) = Matcher(parse_query(word), Characters()).matches(hidden, "de")
        assert fold(hidden[match.start : match.end]) == fold(word)
