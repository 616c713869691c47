"""A series that still leads to new documents is no trap. One that does not ends soon."""

import calendar
import re
from datetime import date

import pytest

from tests.support.site import page

THIS_MONTH = date.today().year * 12 + date.today().month - 1


def month_page(number, path_of, links):
    neighbours = [path_of(*divmod(n, 12)) for n in (number - 1, number + 1)]
    return page(f"{calendar.month_name[number % 12 + 1]} {number // 12}", "Entries", [*links, *neighbours])


def test_a_pager_of_image_cards_is_crawled_whole_and_its_empty_pages_end(serve, project):
    items = {f"/item/{n}": page(f"Item {n}", f"Number {n}.") for n in range(200)}

    def pager(hit):
        number = int(hit.path.removeprefix("/?page="))
        return page("Gallery", "Next", [*list(items)[5 * number :][:5], f"/?page={number + 1}"])

    site = serve({"/": page("Home", links=["/?page=0"]), **items})
    site.fallback = pager
    expected = sorted(["/", "/?page=0", *items])

    for _ in range(2):
        site.hits.clear()
        project.configure(site).crawl()
        assert project.paths() == expected
        assert len(site.paths()) < 270

    project.configure(url_filter="-/item/").command("apply", "--allow-deletions")
    assert project.paths() == ["/", "/?page=0"]
    project.configure(url_filter="").command("apply")
    assert project.paths() == expected


@pytest.mark.parametrize("post", ["/post/{n}", "/{year}/{month:02}/post-{n}"])
def test_a_monthly_archive_of_twenty_years_is_crawled_whole(serve, project, post):
    def path_of(year, month):
        return f"/{year}/{month + 1:02}/"

    months = range(THIS_MONTH - 239, THIS_MONTH + 1)
    posts = {n: post.format(n=n, year=n // 12, month=n % 12 + 1) for n in months}
    site = serve({path_of(*divmod(n, 12)): month_page(n, path_of, [posts[n]]) for n in months})
    site.pages |= {path: page(f"Post {n}", f"Text {n}.") for n, path in posts.items()}

    project.configure(start_urls=[site.url + path_of(*divmod(THIS_MONTH, 12))]).crawl()

    assert project.paths() == sorted(site.pages)


def test_a_calendar_that_links_to_empty_days_a_yearly_event_and_a_login_still_ends(serve, project):
    def path_of(year, month):
        return f"/cal?m={year}-{month + 1}"

    def endless(hit):
        if found := re.fullmatch(r"/cal\?m=(\d+)-(\d+)", hit.path):
            year, month = map(int, found.groups())
            links = [
                f"/day/{year}-{month:02}-01",
                f"/login?from={year * 12 + month}",
                *[f"/fair/{year}-06"] * (month == 6),
            ]
            return month_page(year * 12 + month - 1, path_of, links)
        if hit.path.startswith("/day/"):
            return page(f"{date.fromisoformat(hit.path[5:]):%A %d %B %Y}", "No events.")
        return page("Summer fair", f"Stalls, music and cake on {hit.path}") if "fair" in hit.path else page("Log in")

    site = serve({})
    site.fallback = endless

    project.configure(start_urls=[site.url + path_of(*divmod(THIS_MONTH, 12))]).crawl()

    assert sum(path.startswith("/cal") for path in site.paths()) < 240
    assert "an endless calendar or pager" in {trap["detail"] for trap in project.report()["traps"]}
