"""A reader gets what they would get if the other pages had never been crawled."""

import random
import re
from urllib.parse import urlencode

import pytest

from searchbot.profile.files import PINS_FILE, READERS_FILE
from tests.support.project import Project
from tests.support.site import page, prose
from tests.web.served import serving

RULES = "/hr/->hr\n/board/->board, chair\n/both/->hr, board"
HIDDEN_FROM = {"": "hr|board|both", "HR, sales": "board"}
FOLDERS = ["open", "hr", "board", "both"]


def seeded_site(rng):
    """Each folder has words of its own. There are copies, canonical links and link texts across folders."""
    common = prose(rng.random(), 12).split()
    own = {folder: prose(rng.random(), 8).split() for folder in FOLDERS}
    paths = [f"/{folder}/{n}" for folder in FOLDERS for n in range(4)]
    pages = {}
    for path in paths:
        folder = path.split("/")[1]
        words = [*rng.sample(common, 5), *rng.sample(own[folder], 4), *prose(path, 20).split()]
        links = " ".join(f'<a href="{target}">{rng.choice(own[folder])} notes</a>' for target in rng.sample(paths, 3))
        head = f'<meta name="team" content="{rng.choice(own[folder])}"><meta name="{folder}" content="yes">'
        if path.endswith(("2", "3")):  # translations of each other, across folders
            for other, language in zip(FOLDERS, ("fr", "en", "de", "it"), strict=True):
                head += f'<link rel="alternate" hreflang="{language}" href="/{other}/{path[-1]}">'
        # Only the restricted pages make this line part of the site's template.
        banner = "Harbour notice" if folder != "open" or path.endswith("0") else prose(path + "top", 2)
        pages[path] = page(" ".join(rng.sample(words, 2)), f"{banner}</p><p>{' '.join(words)}</p><p>{links}", head=head)
    pages["/board/de"] = '<html lang="de"><title>Die Häuser</title><p>Wie ist die Miete der Häuser in der Stadt?'
    pages["/hr/c"] = pages["/open/0"]  # its address is shorter, so it would stand for both
    pages["/open/copy"] = pages["/board/1"].replace("</head>", '<link rel="canonical" href="/board/1"></head>')
    pages["/board/c"] = pages["/open/1"].replace('name="open"', 'name="board"')
    return {"/": page("Home", "Welcome.", pages), **pages}, [*common, *(word for each in own.values() for word in each)]


def seeded_pins(rng, pages, words):
    """For words of every folder and for their typos. One restricted page is pinned for a word that no page has."""
    searches = [*words, *(word[:-1] + "x" for word in words)]
    return "\n".join(["nowhere->/board/2", *(f"{', '.join(rng.sample(searches, 5))}->{path}" for path in pages)])


def requests(rng, words):
    yield from ((route, {"q": "nowhere"}) for route in ("search", "preview", "did-you-mean"))
    texts = ["", "notes", "harbour", "board:yes", "bord:yes", "Häusr", "wie ist die notes", "lang:de", "readers:hr"]
    for word in rng.sample(words, 14):
        other = rng.choice(words)
        texts += [word, word[:-1] + "x", f"what is the {word} of {other}?", f"{word[:3]}* -{other}"]
        yield "complete", {"q": word[:3]}
        yield "search", {"q": "", "facet": f"Team={word}", "open_facets": "true", "limit": 50}
    for text in texts:
        yield "search", {"q": text, "limit": 50, "groups": "board", "as": "board"}
    yield from (("did-you-mean", {"q": word[:-1] + "x"}) for word in words[::4])


def what_is_seen(answer):
    """The order of hits rests on statistics of the whole index. So does the translation that a question shows."""
    ignored = ("profile", "index", "indexed_at")
    hits = [{name: value for name, value in hit.items() if name not in ignored} for hit in answer.get("hits", ())]
    if answer.get("relaxed"):
        hits = [{"url": hit["translation_group"]} if hit.get("translation_group") else hit for hit in hits]
    return answer | {"hits": sorted(hits, key=lambda hit: hit["url"])}


@pytest.mark.parametrize("seed", [1, 2])
def test_a_reader_gets_the_same_as_if_the_other_pages_had_never_been_crawled(serve, any_project, tmp_path, seed):
    rng = random.Random(f"{seed}{bool(any_project.cluster_url)}")
    pages, words = seeded_site(rng)
    site, meta = serve(pages), "team->Team\nboard->Board"
    whole = any_project.configure(site, meta=meta)
    if seed == 1:  # the pages were open at first
        whole.crawl()
    (whole.profile / READERS_FILE).write_text(RULES)
    whole.command("apply") if seed == 1 else whole.crawl()
    parts = {}
    for number, (groups, hidden) in enumerate(HIDDEN_FROM.items()):
        part = parts[groups] = Project(tmp_path / str(number), f"{whole.name}{number}", whole.cluster_url)
        (part.profile / READERS_FILE).write_text(RULES)
        part.configure(site, meta=meta, url_filter=f"-/({hidden})/").crawl()

    pins = seeded_pins(rng, pages, words)
    for project in (whole, *parts.values()):
        (project.profile / PINS_FILE).write_text(pins)

    profiles = [str(project.profile) for project in (whole, *parts.values())]
    with serving(whole, *profiles, "--groups-header", "X-Groups") as server:

        def ask(project, route, parameters, groups):
            path = f"/api/{route}?{urlencode(parameters | {'profile': project.name, 'lang': 'de,en,it,fr'})}"
            answer = server.get(path, {"X-Groups": groups})
            assert groups not in HIDDEN_FROM or not re.search(f"/({HIDDEN_FROM[groups]})/", answer.text)
            return what_is_seen(answer.json)

        for route, parameters in requests(rng, words):
            for groups, part in parts.items():
                assert ask(whole, route, parameters, groups) == ask(part, route, parameters, groups), parameters
        pinned = [ask(whole, "search", {"q": "nowhere"}, groups)["total"] for groups in ("", "hr", "chair")]
        totals = [ask(whole, "search", {}, groups)["total"] for groups in ("", "hr", "chair", "hr,board")]
    assert pinned == [0, 0, 1]
    assert totals == [6, 11, 10, 15]
