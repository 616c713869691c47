"""Links that would end the login, or change something in its name."""

import pytest

from searchbot.rules.urls.logout import changes_state, is_logout
from tests.fetch.access.portal import FORM, Portal
from tests.support.site import page

LOGOUTS = """
    /logout /Logout /jenkins/logout /users/sign_out /Account/LogOff /Identity/Account/Logout /wiki/logout.action
    /logout;jsessionid=1 /index.php/Special:UserLogout /index.php?title=Special%3AUserLogout&returnto=A
    /wp-login.php?action=logout /?logout /?logout=1 /?page=logout /?q=user/logout /index.php?route=account/logout
    /index.php?task=user.logout /app/doLogout /signout.html /bin/logout/XWiki/XWikiLogout
    /doku.php?do=logout"""
ACTIONS = """/index.php?title=A&action=watch /?Action=Unsubscribe /?cmd=delete&id=1 /?action=pin&token=3fa9c0d1%2B%5C
    /post.php?post=1&_wpnonce=9c1f0a77be /mod/forum/x.php?sesskey=Ab3dEf9hIj /a?csrf_token=0123456789"""
PAGES = """/wiki/Logout /index.php/Logout /w/Log_out /index.php?title=Logout /doku.php?id=logout /docs/api/logout.html
    /wiki/Talk:Logout /help/how-to-log-out /a?next=/logout /watch?v=1 /index.php?title=Watch /index.php?title=CSRF
    /a.pdf?token=0123456789 /?action=download&_wpnonce=9c1f0a77be /?action=view /?csrf=explained
    /?annonce=20240117"""


@pytest.mark.parametrize(
    ("paths", "expected"), [(LOGOUTS, "logout"), (ACTIONS, "action"), (PAGES, "page")], ids=["logout", "action", "page"]
)
def test_an_address_is_judged_by_its_form_and_not_by_its_subject(paths, expected):
    def kind(url):
        return "logout" if is_logout(url) else "action" if changes_state(url) else "page"

    assert [path for path in paths.split() if kind(f"https://logout.abc.com{path}") != expected] == []


def test_a_crawl_with_a_login_reads_the_article_and_presses_no_button(serve, project):
    token = "k3J+9xQ/a71bZ"
    controls = f"""<input type="hidden" name="_csrf" value="{token}">
        <input type="hidden" name="page" value="0123456789">
        <a href="/merken?s=k3J%2B9xQ%2Fa71bZ"></a><ul><li id="pt-logout"><a href="/Spezial:Abmelden"></a>
        <li id="n-Logout"><a href="/wiki/Logout"></a></ul>
        <a data-method="post" href="/like"></a><a data-method="delete" href="/0123456789"></a>"""
    links = ["/w?title=Special:UserLogout", "/w?title=Home&action=watch", "/0123456789"]
    pages = {"/": page("Home", controls, links), "/wiki/Logout": page("Logout"), "/0123456789": page("Minutes")}
    portal = Portal(serve, pages)

    project.configure(portal.site, auth={"form": FORM}).crawl()

    assert project.paths() == sorted(pages)
    assert portal.site.paths(404) == []
    assert portal.logins == 1
