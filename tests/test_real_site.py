"""PostgreSQL's manual, from Debian's postgresql-doc-15."""

from pathlib import Path

MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")


def test_the_manual_is_crawled_whole_into_two_indices_with_facets(serve, any_project, request):
    files = {f"/{file.name}": file.read_bytes() for file in MANUAL.glob("*.html")}
    assert len(files) > 1000, "install postgresql-doc-15"
    site = serve(files)
    project = any_project.configure(
        start_urls=[f"{site.url}/index.html"],
        concurrency=16,
        routes="/sql-->@_sql",
        categories="/(sql|catalog|release)-->Part->$1",
    )
    parts = {part: sum(path.startswith(f"/{part}-") for path in files) for part in ("sql", "catalog", "release")}

    project.crawl()

    assert project.field("index") == {path: project.name + "_sql" * path.startswith("/sql-") for path in files}
    assert project.search("")["facets"] == {"Part": parts}
    assert project.search("vacuum", "--facet", "Part=sql")["hits"][0]["title"] == "VACUUM"
    if project.cluster_url:
        facet = {"Part": {"terms": {"field": "categories.Part"}}}
        answer = request.getfixturevalue("engine").search(index=f"searchbot-{project.name}", size=0, aggs=facet)
        assert {bucket["key"]: bucket["doc_count"] for bucket in answer["aggregations"]["Part"]["buckets"]} == parts
