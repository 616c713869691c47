import sys

import pytest

from benchmarks import apply, conditions, cpu, crawl, scale, untuned, workers
from benchmarks.generated_site import write_site
from benchmarks.measure import measure
from benchmarks.same_pages import require_same_pages
from tests.support.opensearch import CLUSTER_VARIABLE
from tests.support.site import page, redirect

SITE = "http://127.0.0.1:8000/"


def table(capsys):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in capsys.readouterr().out.splitlines()[2:]]


@pytest.fixture
def shared_engine(cluster_url, monkeypatch):
    monkeypatch.setenv(CLUSTER_VARIABLE, cluster_url)


def test_the_crawl_benchmark_refuses_a_warm_up_that_it_could_not_finish(capsys):
    with pytest.raises(SystemExit):
        crawl.main(["--warm-up=10000", "--no-crawlee"])
    assert "fewer than 10,000 pages" in capsys.readouterr().err


def test_the_crawl_benchmark_compares_a_site_that_has_two_addresses_for_a_page(tmp_path, shared_engine, capsys):
    write_site(tmp_path, 5)
    with (tmp_path / "index.html").open("a") as home:
        home.write('<a href="/index.html#top">Top</a>')
    crawl.main([str(tmp_path), "--warm-up=0", "--no-crawlee"])
    site, total, middle, worst, _ = table(capsys)
    assert (site[:2], total[:2]) == ([str(tmp_path), "5"], ["Total", "5"])
    assert site[4] == total[4] == middle[4] == worst[4]


def test_the_cpu_benchmark_gives_a_time_for_each_process(tmp_path, shared_engine, capsys):
    write_site(tmp_path, 200)
    cpu.main([str(tmp_path), "--rounds=1", "--warm-up=0"])
    (site, pages, *costs), _ = table(capsys)
    assert (site, pages, [cost.split()[1] for cost in costs]) == (str(tmp_path), "200", ["ms"] * 3)


def test_the_apply_benchmark_times_each_edit(capsys):
    apply.main(["--pages=5"])
    edits = ["Routing, `--dry-run`", "Routing", "Category", "None"]
    assert [row[:2] for row in table(capsys)] == [[edit, "5"] for edit in edits]


def test_the_scale_benchmark_compares_two_sizes(capsys):
    scale.main(["--pages", "3", "12", "--embedded", "--warm-up=0"])
    assert [row[0] for row in table(capsys)] == ["3", "12", "Ratio", "Target"]


def test_the_conditions_benchmark_runs_the_rows_that_are_named(shared_engine, capsys):
    conditions.main(["latency", "--latency-pages=12", "--warm-up=0"])
    assert [row[2] for row in table(capsys)] == ["640 possible"] * 2


def test_the_untuned_benchmark_finds_the_last_word_of_each_pdf(shared_engine, capsys):
    untuned.main(["pdfs", "--pdfs=2", "--warm-up=0"])
    assert [row[:2] for row in table(capsys)] == [["Folder of 10-page PDFs", "2"]]


def test_the_workers_benchmark_runs_every_row(shared_engine, capsys):
    fleet = ["--hosts=3", "--host-pages=3", "--latency=10"]
    workers.main([*fleet, "--urls", "1000", "2000", "--rounds=2", "--pages=5", "--warm-up=0"])
    figures = {row[0]: float(row[1].split()[0].replace(",", "")) for row in table(capsys)}
    assert figures["9 pages on 3 hosts after 10 ms, 3 workers"] > 0
    assert 100 < figures["Bytes a URL, 2,000 known"] < 1000
    assert figures["Statements a page"] > 5
    assert figures["The leader follows"] > figures["The leader follows and delivers"]


def test_the_recipe_follows_neither_a_link_nor_a_redirect_to_another_port(serve, cluster_url, unique):
    other = serve({})
    site = serve({"/": page("Home", links=[f"{other.url}/linked", "/away"]), "/away": redirect(f"{other.url}/moved")})
    measure(sys.executable, "-m", "benchmarks.recipe", f"{site.url}/", cluster_url, unique)
    assert "/away" in site.paths()
    assert other.hits == []


@pytest.mark.parametrize(
    ("recipe", "searchbot", "complaint"),
    [
        (["", "other.html"], [""], "Only the recipe got 1 .*other.html"),
        ([""], ["", "other.html"], "searchbot got 1 .*other.html"),
        ([], [], "No page of"),
    ],
)
def test_crawls_that_got_different_pages_are_not_compared(tmp_path, recipe, searchbot, complaint):
    (tmp_path / "index.html").write_text("Home")
    (tmp_path / "other.html").write_text("Other")
    with pytest.raises(SystemExit, match=complaint):
        require_same_pages(
            tmp_path, "the recipe", {SITE + path for path in recipe}, {SITE + path for path in searchbot}
        )


def test_memory_includes_child_processes():
    child = "import time; held = b'x' * 100_000_000; time.sleep(1)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert measure(sys.executable, "-c", parent).peak_megabytes > 100


def test_the_cpu_time_of_child_processes_is_counted_apart():
    child = "import time\nwhile time.process_time() < 0.5: pass"
    run = measure(sys.executable, "-c", f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])")
    assert run.own_cpu_seconds < 0.45 < run.children_cpu_seconds


def test_a_command_that_takes_too_much_memory_is_stopped():
    with pytest.raises(SystemExit, match="more than 50 MB of memory"):
        measure(sys.executable, "-c", "import time; held = b'x' * 100_000_000; time.sleep(60)", max_megabytes=50)


def test_the_scale_benchmark_does_not_start_without_room_on_the_disk(capsys):
    with pytest.raises(SystemExit):
        scale.main(["--pages", "1", str(10**12)])
    assert "of temporary space" in capsys.readouterr().err


def test_a_command_that_fails_is_not_timed():
    with pytest.raises(SystemExit, match="exited with 1:\nbroken"):
        measure(sys.executable, "-c", "raise SystemExit('broken')")
