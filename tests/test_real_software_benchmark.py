"""The scores of the benchmark on real software, for documents whose faults are known."""

from benchmarks.real_software.articles import generate_articles
from benchmarks.real_software.crawls import Crawl
from benchmarks.real_software.scores import score
from benchmarks.real_software.wordpress import WordPress

ORIGIN = "http://abc.test"


def document(path, **fields):
    empty = {"title": "", "abstract": "", "content": "", "published": None, "modified": None}
    return {"url": ORIGIN + path, **empty, **fields}


def test_each_fault_shows_in_its_own_column():
    blog, articles = WordPress(), generate_articles(10)
    good, poor, copied, *_ = articles
    documents = [
        document(blog.path(good), title=good.title, content=good.text("{}", "{}"), modified=good.dates[-1].isoformat()),
        document(blog.path(poor), title="Blog", content=poor.lead, abstract="Skip to content", published="1999-01-01"),
        document(f"{blog.path(copied)}?replytocom=1", title=copied.title),
        document("/tag/winter/"),
        document("/contact/", content=" ".join(article.title for article in articles)),
    ]

    cells = score(blog, articles, Crawl(ORIGIN, documents, ["/"] * 6 + ["/app.js"] * 2, "exit 0"))

    assert cells == ["2 of 10", "1", "1", "1", "2 of 5 (40%)", "1", "1", "1", "0.6", "0.2", "exit 0"]
