"""Which language a page gets."""

import pytest

from searchbot.extract.page import extract
from searchbot.rules.pages.header_links import language_as_html
from searchbot.rules.pages.regions import TextRules

TEXTS = {
    "en": "The library opens at nine, and you can borrow up to ten books with the card that we send to your home.",
    "de": "Die Bibliothek öffnet um neun Uhr, und mit dem Ausweis können Sie bis zu zehn Bücher nach Hause nehmen.",
    "fr": "La bibliothèque ouvre à neuf heures, et vous pouvez emprunter dix livres avec la carte que nous envoyons.",
    "es": "La biblioteca abre a las nueve, y usted puede llevarse hasta diez libros con la tarjeta que le enviamos.",
    "ru": "Библиотека открывается в девять часов, и по читательскому билету можно взять домой до десяти книг.",
    "ja": "図書館は九時に開きます。LibraryCard があれば、OnlineCatalog から本を十冊まで借りられます。",
    "zh": "图书馆九点开门。使用 LibraryCard 可以从 OnlineCatalog 借阅十本书。",
    "th": "ห้องสมุดเปิดเวลาเก้าโมงและคุณสามารถยืมหนังสือได้สิบเล่ม",
}
CODE = "<pre>" + "sudo systemctl restart nginx.service --now && tail -f /var/log/nginx/error.log\n" * 30 + "</pre>"


def language(*parts, declared="", header=""):
    body = "".join(f"<p>{TEXTS.get(part, part)}</p>" for part in parts)
    html = f'<html lang="{declared}"><meta charset="utf-8"><main>{body}</main>'
    headers = language_as_html(header) if header else ""
    return extract(html.encode(), "text/html", "https://abc.example/", TextRules(), header_links=headers).language


@pytest.mark.parametrize("code", TEXTS)
def test_the_text_tells_in_pages_and_files(code):
    file = extract(TEXTS[code].encode(), "text/plain; charset=utf-8", "https://abc.example/a.txt", TextRules())
    assert language(code) == language(code, CODE, declared="und") == file.language == code


def test_the_page_comes_before_the_header_and_both_before_a_short_text():
    assert language("de", declared="fr-CA", header="es") == "fr"
    assert language("de", header="ES-mx") == "es"
    assert language("de", header="en, fr") == language("de", header='"><x') == "de"


def test_what_is_declared_gives_way_only_to_a_text_that_is_plainly_in_another_language():
    assert language("de", "de", "de", declared="en") == language("de", "de", "de", header="en") == "de"
    assert language("en", "en", "en", declared="de") == "en"
    assert language("de", "de", "de", "en", "en", "en", declared="en") == "en"
    assert language("en", "en", "en", "de", "de", "de", CODE, declared="de") == "de"
    assert language("es", "es", "es", declared="gl") == "gl"  # the detector does not know Galician


def test_a_translation_with_gaps_has_the_language_of_most_of_its_text():
    assert (language("en", "fr", "fr"), language("en", "en", "fr")) == ("fr", "en")


def test_names_and_code_are_in_no_language():
    assert [language(text) for text in ("", "Hallo", CODE, "Atlanta Falcons " * 20, "ß" + " 1" * 99)] == [None] * 5


@pytest.mark.parametrize(
    ("labels", "code"),
    [
        ("Staff|José García|Søren Østergaard|Zoë Brontë|Renée Dupré|Björn Åkesson", None),
        ("Agenda|What’s new|Next year’s budget|Q&A – open floor|Chair’s closing remarks", None),
        ("Öffnungszeiten|Montag bis Freitag|Geschäftsführung|Übersicht der Gebühren", "de"),
        ("年次報告書|営業時間のご案内|お問い合わせ", "ja"),
    ],
)
def test_without_sentences_only_a_languages_own_letters_tell(labels, code):
    assert extract(labels.replace("|", "\n").encode(), "text/plain", "file:///a.txt", TextRules()).language == code
