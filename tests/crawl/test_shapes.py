"""A crawl spends its requests on content: it learns which shapes of URL give nothing, and loses no page by that."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import yaml

from tests.crawl.test_refresh import let_time_pass
from tests.support.site import page, prose

NOINDEX = '<meta name="robots" content="noindex">'
NAMES = [prose(n, 1) for n in range(80)]


def with_text_links(title, links, text=""):
    items = "".join(f'<li><a href="{url}">{label}</a></li>' for url, label in links.items())
    return f"<!doctype html><title>{title}</title><main><h1>{title}</h1><p>{text}</p><ul>{items}</ul></main>"


def wiki():
    pages = {"/": page("Home", "Welcome.", [f"/wiki/{name}" for name in NAMES])}
    for name in NAMES:
        history, printed, backlinks = f"/w?title={name}&action=history", f"/wiki/{name}?print=1", f"/links/{name}"
        actions = [f"/w?title={name}&action=watch", f"/?add-to-cart={name}"]
        pages[f"/wiki/{name}"] = pages[printed] = page(name, prose(name), [history, printed, backlinks, *actions])
        pages[history] = pages[backlinks] = page(f"About {name}", "Nothing.", ["/"], head=NOINDEX)
    return pages


def test_useless_shapes_are_dropped_and_the_pages_among_them_are_found(serve, project):
    pages = wiki()
    real = {"/w?title=Rules&action=view": "", "/w?title=Tides&action=history": "A history of the tides"}
    pages |= {url: page(url, prose(url)) for url in real}
    pages[f"/wiki/{NAMES[-1]}"] = with_text_links("Last", real, prose("last"))
    site = serve(pages)
    wanted = sorted(["/", *real, *(f"/wiki/{name}" for name in NAMES)])

    def indexed():
        return sorted(document["url"].removeprefix(site.url) for document in project.documents())

    result = project.configure(site, concurrency=1, delay=0.005).crawl()

    assert indexed() == wanted
    assert not [path for path in site.paths() if "watch" in path or "cart" in path]
    assert sum("print" in path for path in site.paths()) < 40
    assert sum("/links/" in path for path in site.paths()) < 40
    assert f"nothing new: other URLs like {site.url}/links/* gave no document" in result.stderr

    applied = project.configure(max_depth=9).command("apply")
    assert "no change" in applied.stderr + applied.stdout
    assert "next crawl" not in applied.stderr + applied.stdout

    skipped = next(path for path in pages if "/links/" in path and path not in site.paths())
    assert "nothing new" in project.command("explain", site.url + skipped).stdout

    first = set(site.paths())
    site.hits.clear()
    assert "no change" in project.crawl().stderr
    assert set(site.paths()) >= set(wanted)
    assert [path for path in set(site.paths()) - first if "/links/" in path], "each crawl checks other URLs"

    site.pages["/"] = page("Home", "Welcome.", [*(f"/wiki/{name}" for name in NAMES), "/w?title=New&action=view"])
    site.pages["/w?title=New&action=view"] = page("New", prose("new"))
    let_time_pass(project, 25)
    project.command("crawl", "--due")
    assert indexed() == sorted([*wanted, "/w?title=New&action=view"])


def test_spot_checks_take_turns_until_the_one_real_page_is_found(serve, project):
    items = {f"/item?id={n}&lang=en": page(f"Item {n}", prose(n), head=NOINDEX) for n in range(42)}
    site = serve({"/": page("Home", "Welcome.", list(items)), **items})
    project.configure(site, concurrency=1, delay=0.005)

    for _ in range(3):
        project.crawl()
    unchecked = sorted(items.keys() - set(site.paths()))
    assert 0 < len(unchecked) <= 8

    site.pages[unchecked[-1]] = page("Real", prose("real"))
    project.crawl()
    assert project.paths() == ["/", unchecked[-1]]


def test_a_shape_that_begins_badly_or_only_leads_on_is_crawled_whole(serve, project):
    items = {f"/item?id={n}&lang=en": page(f"Item {n}", prose(n), head=NOINDEX * (n < 50)) for n in range(90)}
    doors = {f"/door?to={name}&x=1": page("Door", name, [f"/{name}"], head=NOINDEX) for name in NAMES[:50]}
    rooms = {f"/{name}": page(name, prose(name)) for name in NAMES[:50]}
    site = serve({"/": page("Home", "Welcome.", [*items, *doors]), **items, **doors, **rooms})

    project.configure(site, concurrency=1, delay=0.005).crawl()
    assert len(project.documents()) == 1 + 40 + 50

    assert "no change" in project.crawl().stderr


def shop(hit):
    """Six filters of three values, which may be added in any order."""
    chosen = parse_qsl(urlsplit(hit.path).query)
    products = [n for n in range(20) if all((n >> "abcdef".index(name)) % 3 == int(value) for name, value in chosen)]
    filters = [
        f"/shop?{urlencode([*chosen, (name, value)])}"
        for name in "abcdef"
        for value in range(3)
        if name not in dict(chosen)
    ]
    listing = with_text_links("Shop", {f"/product/{n}": NAMES[n] for n in products}, "" if products else "No match.")
    return listing + "".join(f'<a href="{link}"></a>' for link in filters)


def test_a_shop_with_six_filters_ends_soon_with_every_product(serve, project):
    products = {f"/product/{n}": page(NAMES[n], prose(n)) for n in range(20)}
    site = serve({"/": page("Home", "Welcome.", ["/shop"]), **products})
    site.fallback = shop

    project.configure(site, max_pages=2000).crawl()

    assert {d["url"].removeprefix(site.url) for d in project.documents() if "No match" not in d["content"]} == {
        "/", "/shop", *products
    }  # fmt: skip
    assert len(site.paths()) < 400


def test_the_page_that_any_address_gives_is_a_404(serve, project):
    site = serve({"/real": page("Real", prose(1))})
    site.pages["/"] = page("Home", "Welcome.", ["/real", "/gone/", "/about/", "/questions/12/fixing-404"])

    def answer(hit):
        if hit.path.startswith("/about/"):
            return page("About", prose("about"), ["/about/a", "/about/b", "/about/c"])
        if hit.path.startswith("/questions/12/"):
            return page("Fixing 404 errors", prose("question"))
        return page("Hoppla", f"Sivua {hit.path} ei valitettavasti ole olemassa.", ["a/", "b/", "c/"])

    site.fallback = answer

    project.configure(site).crawl()

    assert project.paths() == ["/", "/about/", "/questions/12/fixing-404", "/real"]
    assert len(site.paths()) < 40
    assert f"{site.url}/gone/" in [row["url"] for row in project.report()["broken_links"]]
    assert "no change" in project.crawl().stderr


def test_the_summary_says_why_a_crawl_ended_at_its_start_page(serve, project):
    site = serve({"/": f"<title>Home</title><p>{prose('Home', 60)}</p><a href='#/guide'>Guide</a>"})

    summary = project.configure(site).crawl().stderr
    assert f"{site.url}/ has no links, so the crawl ended there." in summary
    assert "render: never" not in summary
    assert "need a browser. profile.yml says render: never." in project.configure(render="never").crawl().stderr


def test_the_summary_gives_the_lines_that_overrule_nofollow_and_stop_an_explosion(serve, project):
    nofollow = '<meta name="robots" content="index, nofollow">'
    site = serve({"/": page("Repository", "Files.", ["/git/log", "/git/fresh"], head=nofollow)})
    site.pages["/git/fresh"] = page("Fresh", "Just edited.", head=NOINDEX)
    site.pages["/git/log"] = page("Log", "Commits.", [f"/git/tree/{a}?id={b}" for a in NAMES[:20] for b in NAMES[:20]])
    site.fallback = lambda hit: page(hit.path, prose(hit.path))

    summary = project.configure(site).crawl().stderr
    assert f"{site.url}/ says nofollow" in summary

    pattern = re.search(r"ignore_meta_robots: \['(.*)'\]", summary)[1]
    summary = project.configure(ignore_meta_robots=[pattern, "/unused/"], max_pages=10).crawl().stderr
    assert f"like {site.url}/git/tree/*?id=*" in summary
    line = re.search("regex-urlfilter.txt: (.*)", summary)[1]
    assert project.report()["traps"][0]["detail"].endswith(line)
    assert "do not count, by profile.yml" in project.command("explain", f"{site.url}/git/fresh").stdout
    checked = project.command("check", code=None)
    assert "/unused/" in checked.stdout + checked.stderr

    project.configure(url_filter=line).command("apply", "--allow-deletions")
    assert project.paths() == ["/", "/git/fresh", "/git/log"]


def test_a_blogs_first_page_ranks_after_the_posts_that_it_shows(serve, project):
    posts = {f"/{name}": (f"On {name}", f"{prose(name, 8)} tides") for name in NAMES[:4]}
    teasers = "".join(f'<h2><a href="{url}">{title}</a></h2><p>{lead}</p>' for url, (title, lead) in posts.items())
    # Teasers after a post's own text make no list of it.
    pages = {url: page(title, f"{lead} {prose(url, 200)}") for url, (title, lead) in posts.items()}
    pages["/essay"] = f"<title>Essay</title><h1>Essay</h1><p>{prose(1, 80)}</p>{teasers.replace('tides', '')}"
    site = serve({"/": f'<title>Logbook</title><h1>Logbook</h1>{teasers}<a href="/essay"></a>', **pages})
    project.configure(site).crawl()

    assert {path: priority for path, priority in project.field("priority").items() if priority} == {"/": -8}
    assert [hit["title"] for hit in project.search("tides")["hits"]][4:] == ["Logbook"]
    assert "-8, as it consists of other pages' teasers" in project.command("explain", f"{site.url}/").stdout

    (project.profile / "overrides.yml").write_text(f"- url: {site.url}/\n  priority: 0\n")
    project.command("apply")
    assert project.search("tides")["hits"][0]["title"] == "Logbook"


def test_a_dokuwiki_gets_its_own_advice_and_the_manuals_lines_index_only_its_real_pages(serve, project):
    def wiki_page(title, classes, links=()):
        head = '<meta name="generator" content="DokuWiki"><meta name="robots" content="noindex,nofollow">'
        return page(title, f'<div class="site dokuwiki {classes} ">{prose(title)}</div>', links, head)

    shown = "mode_show tpl_dokuwiki"
    site = serve(
        {
            "/": wiki_page("Start", f"{shown} home", ["/hr", "/deleted", "/index"]),
            "/hr": wiki_page("Permission Denied", "mode_denied tpl_dokuwiki"),
            "/deleted": wiki_page("No such topic", f"{shown} loggedIn notFound"),
            "/index": wiki_page("Sitemap", "mode_index tpl_dokuwiki", ["/unlinked"]),
            "/unlinked": wiki_page("Coffee", shown),
        }
    )
    summary = project.configure(site).crawl(code=1).stderr
    assert "indexdelay" in summary
    assert "ignore_meta_robots" not in summary

    manual = (Path(__file__).parents[2] / "docs/wikis-blogs-shops.md").read_text().partition("## DokuWiki")[2]
    lines = re.search("```yaml\n(.*?)```", manual, re.DOTALL)[1].replace(r"https://wiki\.abc\.com", site.url)
    project.configure(**yaml.safe_load(lines)).crawl()
    assert project.paths() == ["/", "/unlinked"]
