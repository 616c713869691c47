"""Sites that are built with npm packages. Each folder of apps/ holds one site's source and pins its versions."""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.real_software.articles import ABOUT, CONTACT, SITE_DESCRIPTION, SITE_NAME, Article, by_category
from benchmarks.real_software.software import HERE, Software, run, write


class VitePress(Software):
    """Static pages that share a description and a sidebar."""

    name = "vitepress"
    plain_pages = ("/index.html", "/about.html", "/contact.html")
    listings = r"(?!)"
    template_lines = (SITE_DESCRIPTION, "Skip to content", "On this page", "Return to top", "Last updated")

    def path(self, article: Article) -> str:
        return f"/{_file(article)}.html"

    def build(self, folder: Path, articles: Sequence[Article]) -> None:
        source = _install(self.name, folder)
        _write_plain_pages(source / "docs", "index.md")
        for article in articles:
            front_matter = f"---\nlastUpdated: {article.dates[-1]:%Y-%m-%dT%H:%M:%SZ}\n---\n"
            write(source / f"docs/{_file(article)}.md", front_matter + _markdown(article, articles, self.path))
        sidebar = [
            {"text": name, "collapsed": True, "items": [{"text": one.title, "link": self.path(one)} for one in listed]}
            for name, listed in by_category(articles).items()
        ]
        config = {"title": SITE_NAME, "description": SITE_DESCRIPTION, "themeConfig": {"sidebar": sidebar}}
        write(source / "docs/.vitepress/config.mjs", f"export default {json.dumps(config | {'lastUpdated': True})}")
        run("npx", "--no", "vitepress", "build", "docs", "--outDir", self.document_root(folder), cwd=source)


class Docsify(Software):
    """One HTML file that loads Markdown for each #/ route."""

    name = "docsify"
    plain_pages = ("/#/", "/#/about", "/#/contact")
    listings = r"(?!)"
    template_lines = (SITE_DESCRIPTION, "Skip to main content", "Loading")

    def path(self, article: Article) -> str:
        return f"/#/{_file(article)}"

    def build(self, folder: Path, articles: Sequence[Article]) -> None:
        source, public = _install(self.name, folder), self.document_root(folder)
        _write_plain_pages(public, "README.md")
        for file in (
            "index.html",
            "node_modules/docsify/dist/docsify.min.js",
            "node_modules/docsify/dist/themes/core.min.css",
        ):
            shutil.copy(source / file, public)
        for article in articles:
            date = f'\nUpdated on <time datetime="{article.dates[-1]:%Y-%m-%d}">{article.dates[-1]:%d %B %Y}</time>\n'
            write(public / f"{_file(article)}.md", _markdown(article, articles, lambda one: f"/{_file(one)}.md") + date)
        sidebar = (
            f"- {name}\n" + "".join(f"  - [{one.title}](/{_file(one)}.md)\n" for one in listed)
            for name, listed in by_category(articles).items()
        )
        write(public / "_sidebar.md", "".join(sidebar))


class React(Software):
    """An app with #/ routes, one title for all of them, tabs, and a dead link that shows its "404" view."""

    name = "react"
    plain_pages = ("/#/", "/#/about", "/#/contact")
    listings = r"^/#/(category|tag)/"
    template_lines = (SITE_DESCRIPTION, "Staff portal", "Loading", "enable JavaScript")

    def path(self, article: Article) -> str:
        return f"/#/articles/{article.slug}"

    def build(self, folder: Path, articles: Sequence[Article]) -> None:
        source, public = _install(self.name, folder), self.document_root(folder)
        index = [{"slug": one.slug, "title": one.title, "category": one.category, "tag": one.tags} for one in articles]
        write(source / "site.json", json.dumps({"about": ABOUT, "contact": CONTACT, "articles": index}))
        for article in articles:
            data = vars(article) | {"dates": [date.isoformat() for date in article.dates]}
            write(public / f"api/{article.slug}.json", json.dumps(data))
        shutil.copy(source / "index.html", public)
        options = ["--bundle", "--minify", "--jsx=automatic", f"--outfile={public}/app.js"]
        run(source / "node_modules/.bin/esbuild", "app.jsx", *options, cwd=source)


def _install(name: str, folder: Path) -> Path:
    source = Path(shutil.copytree(HERE / "apps" / name, folder / "source"))
    run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", cwd=source)
    return source


def _file(article: Article) -> str:
    return f"{article.category.lower()}/{article.slug}"


def _markdown(article: Article, articles: Sequence[Article], link: Callable[[Article], str]) -> str:
    related = "".join(f"- [{articles[other].title}]({link(articles[other])})\n" for other in article.related)
    return f"# {article.title}\n\n{article.text('{}', '## {}')}## See also\n\n{related}"


def _write_plain_pages(folder: Path, start_page: str) -> None:
    write(folder / start_page, "# Welcome\n\nSee [About](/about.md) and [Contact](/contact.md).\n")
    write(folder / "about.md", f"# About\n\n{ABOUT}\n")
    write(folder / "contact.md", f"# Contact\n\n{CONTACT}\n")
