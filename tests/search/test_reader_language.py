"""A site in several languages, from the crawl to the search page."""

from tests.support.site import Reply, page
from tests.web.served import serving


def alternates(**paths):
    return "".join(
        f'<link rel="alternate" hreflang="{tag.replace("_", "-")}" href="{to}">' for tag, to in paths.items()
    )


def test_a_reader_gets_each_page_once_and_in_their_language(project, serve):
    guide = alternates(en="/en/ssh", de_DE="/de/ssh", fr="/fr/ssh", x_default="/")
    homes = alternates(en="/", de="/de/")  # a template's mistake
    pages = {
        "/": page("Home", "Welcome.", ["/en/ssh", "/en/keys", "/en/ports"]),
        "/de/": page("Start", "Willkommen."),
        "/en/ssh": page("SSH", "You can log in to the server with SSH and your own key.", head=guide),
        "/de/ssh": page("SSH", "Mit SSH und Ihrem eigenen Schlüssel können Sie sich am Server anmelden.", head=guide),
        "/fr/ssh": Reply(body=page("SSH", "Voir SSH.", head=guide), headers={"Content-Language": "fr-FR"}),
        "/en/keys": page("Keys", "The keys that you use with SSH are kept in your home folder.", head=homes),
        "/en/ports": page("Ports", "The port that you need for SSH is closed from outside.", head=homes),
    }
    project.configure(serve(pages))
    project.command("crawl")
    languages = project.field("language")
    assert [languages[f"/{code}/ssh"] for code in ("en", "de", "fr")] == ["en", "de", "fr"]
    assert project.search("ssh")["total"] == 5
    with serving(project, project.name) as server:

        def shown(parameters, accepted):
            answer = server.get(f"/api/search?q=ssh{parameters}", {"Accept-Language": accepted}).json
            assert answer["total"] == len(answer["hits"]) == 3
            return answer["hits"][0]["hreflang"]

        assert shown("", "fr;q=0.5, DE-at, en;q=0.4") == "de-de"
        assert shown("", "de;q=0, *, ;;, ja, fr ; q=0.1") == shown("&lang=FR_ca", "de") == "fr"
        found = server.get("/?q=ssh&lang=de")
        assert ("/de/ssh" in found.text, "/en/ssh" in found.text) == (True, False)
        assert 'name="lang" value="de"' in found.text
        assert server.get("/api/search?q=ssh&lang=<b>").status == 400
