"""Questions, typos and facets through the stored search template."""

import json

from searchbot.backends.elastic.template import template_source
from tests.backends.test_languages import keys


def fill(abc):
    abc.store(
        abc.put("v", title="Access", content="Setting up the VPN: set shared_buffers.", categories={"Team": ["IT"]}),
        abc.put("d", title="Desks", content="Set your desk by the cart.", categories={"Team": ['H"R'], "Floor": ["2"]}),
        abc.put("c", title="Cards", content="Show your card, since 2024.", categories={"Team": ['H"R']}),
        abc.put("z", language="zh", content="员工可以在门户网站重置密码。"),
    )


def ask(engine, abc, text, **parameters):
    return engine.search_template(index=abc.news, source=template_source(), params={"q": text, **parameters})


def test_questions_are_relaxed_and_unknown_words_corrected(open_elastic, engine):
    fill(abc := open_elastic())
    expected = {"how do I set up a VPN": "vd", "VPN broken?": "v", "what is a VPN": "v", "怎么重置我的密码": "z"}
    expected |= {
        "密码可以找回\uff1f": "z",
        "vpn desk": "",
        "how do I set up a VPN -desk": "",
        'where is "the VPN" now?': "",
    }
    expected |= {"dsek": "d", "set dsek": "d", "shared_bufers": "v", "card": "c", "2025": "", '"dsek"': ""}
    assert {text: keys(ask(engine, abc, text)) for text in expected} == expected
    assert [keys(ask(engine, abc, text, exact=True)) for text in ("dsek", "VPN broken?", "desk")] == ["", "", "d"]
    assert keys(ask(engine, abc, "dsek", exact=False)) == "d"


def test_filters_narrow_the_hits_and_facets_count_them(open_elastic, engine):
    fill(abc := open_elastic())
    team, floor = {"name": "Team", "values": ['H"R', "Sales"]}, {"name": "Floor", "values": ["2"]}
    answer = ask(engine, abc, "", filters=[team], facets=["Team", "Floor"])
    counts = {
        name: {b["key"]: b["doc_count"] for b in each["buckets"]} for name, each in answer["aggregations"].items()
    }
    assert counts == {"Team": {'H"R': 2}, "Floor": {"2": 1}, "_index": {abc.news: 2}}
    assert keys(ask(engine, abc, "where do I set your card?", filters=[team, floor])) == "d"
    assert keys(ask(engine, abc, "desk", filters=[], facets=[])) == "d"


def test_an_index_with_older_mappings_is_searched_by_keywords(open_elastic, engine, mappings):
    older = json.loads((mappings / "default.json").read_bytes())
    for field in ("if_question", "if_keywords", "if_correctable"):
        del older["mappings"]["properties"][field]
    (mappings / "default.json").write_text(json.dumps(older))
    fill(abc := open_elastic())
    assert [keys(ask(engine, abc, text)) for text in ("desk", "dsek", "VPN broken?")] == ["d", "", ""]
