"""A route is the app's business, so the rules for what a server is asked do not read it. Those for logouts do."""

from searchbot.extract.html_page import extract_html
from searchbot.rules.pages.file_types import FileRules
from searchbot.rules.pages.regions import TextRules
from searchbot.rules.urls.logout import is_logout
from searchbot.rules.urls.robots_txt import RobotsTxt
from searchbot.rules.urls.url_secrets import UrlSecret, UrlSecrets

APP = "https://abc.test/app/"


def test_robots_txt_judges_the_address_without_its_route():
    assert RobotsTxt("User-agent: *\nDisallow: /*?").allows(f"{APP}#/item?id=7")
    assert not RobotsTxt("User-agent: *\nDisallow: /app/$").allows(f"{APP}#/guide")


def test_a_route_has_no_file_type():
    assert FileRules().refusal_by_url(f"{APP}backup.zip")
    assert not FileRules().refusal_by_url(f"{APP}#/backup.zip")


def test_a_route_can_be_a_logout():
    routes = ["#/logout", "#!/user/sign-out", "#/help/logout", "#/guide"]

    assert [is_logout(APP + route) for route in routes] == [True, True, False, False]


def test_a_link_loses_its_secret_and_keeps_its_route():
    secrets = UrlSecrets([UrlSecret(APP + "?key=${KEY}", "KEY", "hunter22")])

    assert secrets.left_out_of(APP + "?key=${KEY}#/guide") == f"{APP}#/guide"


def test_a_links_words_count_for_its_route():
    page = extract_html(f'<p>Read <a href="{APP}#/guide">the guide</a>.'.encode(), "text/html", APP, TextRules())

    assert page.link_texts == {f"{APP}#/guide": ["the guide"]}
