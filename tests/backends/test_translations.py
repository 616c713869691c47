"""The reader's language ranks first, and translations take one place."""

import random

from searchbot.backends.elastic.template import template_source
from searchbot.search.merge import search_all
from searchbot.search.request import SearchRequest
from tests.backends.test_languages import keys


def find(profiles, text, *languages, selections=(), limit=100, offset=0, open_facets=False, sort="relevance"):
    request = SearchRequest(text, selections, sort=sort, languages=languages, merges_translations=True)
    backends = [profile.backend for profile in profiles]
    return search_all(backends, request.search(limit, offset, dict, open_facets=open_facets))


def names(results):
    return [hit.document["url"].rpartition("/")[2] for hit in results.hits]


def translation(abc, group, tag, content, **fields):
    return abc.put(f"{group}.{tag}", language=tag[:2], translation_group=group, hreflang=tag, content=content, **fields)


def test_the_readers_languages_rank_first(abc, request):
    pages = {"e": ("en", "ssh keys ssh keys"), "d": ("de", "ssh keys x"), "n": ("nb", "ssh keys x y")}
    abc.store(*(abc.put(key, language=language, content=text) for key, (language, text) in pages.items()))
    expected = {(): "edn", ("de-at",): "den", ("no", "de"): "nde", ("ja",): "edn", ("ja", "nb"): "ned"}
    for text in ("ssh", "ssh keys"):
        assert {languages: "".join(names(find([abc], text, *languages))) for languages in expected} == expected
    if request.node.callspec.params["open_profile"] == "elastic":
        search = request.getfixturevalue("engine").search_template
        firsts = [
            search(index=abc.news, source=template_source(), params={"q": "ssh", **p}) for p in ({}, {"lang": "de"})
        ]
        assert [keys(answer)[0] for answer in firsts] == ["e", "d"]


def test_the_translation_that_suits_the_reader_is_shown(abc):
    abc.store(
        translation(abc, "a", "en-us", "ssh ssh the keys of the server"),
        translation(abc, "a", "en-gb", "ssh the keys of the server"),
        translation(abc, "a", "de", "ssh die Schlüssel auf dem Server erneuern"),
        abc.put("other", language="fr", content="ssh " + "et cetera " * 20),
    )
    expected = {
        ("ssh",): ["a.en-us", "other"],
        ("ssh", "de-ch", "en"): ["a.de", "other"],
        ("ssh", "en-gb", "de"): ["a.en-gb", "other"],
        ("Schlüssel", "en"): ["a.de"],
        ("ssh lang:de", "en"): ["a.de"],
        ("Wie kann ich die Schlüssel auf dem Server erneuern?", "en"): ["a.de"],
    }
    assert {search: names(find([abc], *search)) for search in expected} == expected
    assert sorted(names(find([abc], "ssh", "de", sort="date"))) == ["a.de", "other"]


def test_totals_facets_and_paging_agree_within_a_profile_and_across_two(open_profile):
    choose = random.Random(1)
    profiles = abc, xyz = open_profile("abc"), open_profile("xyz")
    pages = {abc: [abc.put("alone", content="ssh", categories={"Team": ["red"]})], xyz: []}
    for group in "abcdefg":
        for tag in choose.sample(["de", "en", "fr", "es"], 3):
            profile = choose.choice(profiles)
            categories = {"Language": [tag], "Team": choose.sample(["red", "blue", "green"], choose.randint(0, 2))}
            text = "ssh " * choose.randint(0, 3) + "x " * len(pages[profile])
            pages[profile].append(translation(profile, group, tag, text, categories=categories))
    for profile, changes in pages.items():
        profile.store(*changes)
    for asked, selections in [([abc], ()), (profiles, (("Team", "red"),))]:
        whole = find(asked, "ssh", "de", selections=selections, open_facets=True)
        groups = [name.partition(".")[0] for name in names(whole)]
        assert whole.total == len(groups) == len(set(groups)) > 3
        paged = [find(asked, "ssh", "de", selections=selections, limit=3, offset=n) for n in range(0, whole.total, 3)]
        assert [name for page in paged for name in names(page)] == names(whole)
        assert paged[0].facets["Language"] == whole.facets["Language"]
        for name, counts in whole.facets.items():
            others = tuple(each for each in selections if each[0] != name)
            leads_to = {v: find(asked, "ssh", "de", selections=(*others, (name, v)), limit=0).total for v in counts}
            assert counts == leads_to
