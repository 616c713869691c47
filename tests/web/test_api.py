from urllib.parse import quote

import pytest
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate


def titles(response):
    return [hit["title"] for hit in response.json["hits"]]


def test_the_api_answers_as_the_command_does(server, crawled):
    answer = server.get("/api/search?q=compost&profile=abc&facet=Section=news&limit=3").json
    assert answer["total"] == 8
    printed = crawled.search("compost", "--facet", "Section=news", "--limit", "3")
    assert all("Turn the compost" in hit.pop("content") for hit in printed["hits"])
    assert answer == printed


@pytest.mark.parametrize("fields", ["title,content", "+Title+,,CONTENT,", "title&fields=content,absent"])
def test_fields_names_what_a_hit_holds(server, fields):
    (hit,) = server.get(f"/api/search?q=rhubarb&fields={fields}").json["hits"]
    assert hit.keys() == {"title", "content"}
    assert hit["content"].endswith("Rhubarb, by another scheme.")


def test_profiles_are_merged_by_date_whatever_the_fields(server):
    whole = titles(server.get("/api/search?sort=date&limit=100"))
    assert titles(server.get("/api/search?sort=date&limit=100&fields=title")) == whole
    assert [titles(server.get(f"/api/search?sort=date&limit=1&offset={n}"))[0] for n in range(len(whole))] == whole


def test_parameters_sort_page_and_narrow(server):
    assert titles(server.get("/api/search?q=bay&sort=date&offset=2&limit=2")) == ["Note 22", "Note 21"]
    assert server.get("/api/search?q=compost&index=ABC_news").json["total"] == 8
    assert server.get("/api/search?q=compost&profile=shed&profile=new").json["total"] == 1
    for open_facets, sections in (("false", {"news": 8}), ("true", {"forum": 8, "help": 8, "news": 8})):
        assert (
            server.get(f"/api/search?facet=Section=news&open_facets={open_facets}").json["facets"]["Section"]
            == sections
        )


def test_words_are_completed_and_corrected(server):
    assert server.get("/api/complete?q=zucc").json == {"completions": ["zucchini"]}
    assert server.get("/api/complete?q=zucc&profile=shed").json == {"completions": []}
    assert server.get("/api/did-you-mean?q=compots").json == {"suggestion": "compost"}


def test_a_typo_gets_the_corrected_searchs_answer_unless_the_search_is_exact(server):
    meant = server.get("/api/search?q=compost&offset=20").json
    assert server.get("/api/search?q=compots&offset=20").json == meant | {"corrected": "compost"}
    assert server.get("/api/search?q=compots&exact=true").json == {"total": 0, "hits": [], "facets": {}}


def test_a_snippets_matches_are_marked_and_its_text_stays_text(server):
    (hit,) = server.get("/api/search?q=zucchini").json["hits"]
    assert "".join(part["text"] for part in hit["snippet_parts"]) == hit["snippet"]
    assert "<img" in hit["snippet"]
    assert [part["text"] for part in hit["snippet_parts"] if part["match"]] == ["zucchini"]


def test_the_page_the_api_and_the_command_lead_to_the_section(server, crawled, site):
    link = f"{site.url}/pests#slugs"
    assert server.get("/api/search?q=lettuce").json["hits"][0]["section"] == {"title": "Slugs", "url": link}
    assert server.get("/?q=lettuce").texts(f"//p[@class='section']/a[@href='{link}']") == ["Slugs"]
    assert f"Pests › Slugs\n    {link}\n" in crawled.command("search", "lettuce").stdout


def test_the_page_and_the_command_say_which_words_were_left_out_or_excluded(server, crawled):
    question = server.get("/?q=what+do+slugs+love")
    assert "Left out: “what”, “do”." in question.texts("//p[@class='note']")[0]
    assert question.texts("//a[@href='?q=what+do+slugs+love&exact=true']") == ["Require every word"]
    assert "Left out: what, do." in crawled.command("search", "what do slugs love").stdout
    exclusion = server.get("/?q=lettuce+-beer")
    assert exclusion.texts("//p[@class='note']")[0].startswith("Pages with “beer” are excluded.")
    assert exclusion.texts("//a[@href='?q=lettuce+beer']") == ["lettuce beer"]
    assert "search for: lettuce beer" in crawled.command("search", "lettuce -beer").stdout


def test_a_preview_holds_completions_and_the_best_pages(server):
    preview = server.get("/api/preview?q=rhub").json
    assert (preview["completions"], preview["query"]) == (["rhubarb"], "rhubarb")
    assert [hit.keys() for hit in preview["hits"]] == [{"title", "url", "section", "snippet", "snippet_parts"}]
    assert server.get("/api/preview?q=rhubrab").json["corrected"] == "rhubarb"


def test_text_from_a_form_on_a_latin_1_page_keeps_its_accents(server):
    assert server.get("/?q=caf%E9").texts("//h1") == server.get("/?q=caf%C3%A9").texts("//h1")
    assert "café" in server.get("/?q=caf%E9").texts("//h1")[0]


@pytest.mark.parametrize("narrowing", ["facet=Author=Nobody", "index=other"])
def test_suggestions_obey_the_filters(server, narrowing):
    assert server.get(f"/api/complete?q=zucc&{narrowing}").json == {"completions": []}
    assert server.get(f"/api/did-you-mean?q=compots&{narrowing}").json == {"suggestion": None}
    assert server.get(f"/api/preview?q=zucc&{narrowing}").json["hits"] == []
    assert "q=compost" in server.get("/?q=compots").text
    assert "q=compost" not in server.get(f"/?q=compots&{narrowing}").text


def test_the_description_is_valid_and_fits_real_answers(server):
    description = server.get("/api/openapi.json").json
    validate(description)
    assert description["paths"].pop("/api/opened").keys() == {"post"}
    for path, item in description["paths"].items():
        for query, status in (("", 200), ("q=comp", 200), ("q=compots", 200), ("limit=100", 200), ("profile=no", 400)):
            response = server.get(f"{path}?{query}")
            assert response.status == status
            schema = item["get"]["responses"][str(status)]["content"][response.headers.get_content_type()]["schema"]
            OAS31Validator(schema | {"components": description["components"]}).validate(response.json)
    described = description["components"]["schemas"]["Hit"]["properties"]
    assert server.get("/api/search?q=bay").json["hits"][0].keys() <= described.keys()


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/api/search?limit=-1", "limit must be"),
        ("/api/search?limit=101", "from 0 to 100"),
        ("/api/search?limit=%C2%B2", "limit must be"),
        ("/api/search?offset=9991", "from 0 to 9,990"),
        ("/api/search?offset=" + "9" * 5000, "offset must be"),
        ("/api/search?sort=size", "relevance or date"),
        ("/api/search?open_facets=1", "true or false"),
        ("/api/search?exact=yes", "true or false"),
        ("/api/search?facet=Author", "NAME=VALUE"),
        ("/api/search?" + "&".join(f"facet=A={n}" for n in range(51)), "at most 50"),
        ("/api/search?profile=../abc", "abc, shed, new"),
        ("/api/search?q=" + "a" * 2000, "1,000"),
        ("/api/complete?q=" + "a" * 2000, "1,000"),
        ("/?page=0", "page must be"),
        ("/?q=" + "a" * 2000, "1,000"),
        ("/?q=" + "a" * 20000, "bytes"),
        ("/owner/?profile=no", "abc, shed, new"),
        ("/owner/explain?url=beans", "Write it in full"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_parameter_is_named(server, path, words):
    response = server.as_owner(path)
    assert response.status == 400
    assert words in (response.json["error"] if path.startswith("/api/") else response.text)


@pytest.mark.parametrize(
    "text", ["%00", "%ff%ed%a0%80", *map(quote, ['"(', "*", "a:", "NOT", "\\", "🌱", "http://[", "file:"])]
)
def test_odd_text_never_fails_the_server(server, text):
    for path in (
        "/?q=",
        "/?facet=A=",
        "/api/search?q=",
        "/api/search?index=",
        "/api/complete?q=",
        "/api/preview?q=",
        "/api/did-you-mean?q=",
    ):
        assert server.get(path + text).status in (200, 400), path
    assert server.get(f"/api/search?facet={text}=a").status in (200, 400)
    assert server.as_owner(f"/owner/explain?url={text}").status in (200, 400)


def test_a_page_past_the_end_leads_to_the_last(server):
    assert server.get("/?q=bay&page=9").headers["Location"] == "?q=bay&page=3"


def test_only_named_sites_may_read_the_api(server, site):
    def allowed(path, origin):
        return server.as_owner(path, {"Origin": origin}).headers["Access-Control-Allow-Origin"]

    assert allowed("/api/search", site.url) == site.url
    assert allowed("/api/search", "https://other.test") is None
    assert allowed("/owner/", site.url) is None


def test_nothing_can_be_written(server):
    response = server.get("/api/search", method="POST")
    assert (response.status, response.headers["Allow"]) == (405, "GET, HEAD")
    assert "read-only" in response.json["error"]
