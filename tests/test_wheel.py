"""What an installed searchbot needs besides its code."""

import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.site import hub_and_leaves


def test_the_wheel_alone_starts_a_profile_crawls_and_searches(serve, elastic_project, tmp_path_factory):
    project, built = elastic_project, tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", built]
    subprocess.run(command, cwd=Path(__file__).parents[1], check=True, capture_output=True)
    with zipfile.ZipFile(next(built.glob("*.whl"))) as wheel:
        wheel.extractall(built)
    project.environment["PYTHONPATH"] = str(built)
    assert str(built) in project.run("python", "-c", "import searchbot; print(searchbot.__file__)").stdout

    project.configure(serve(hub_and_leaves(1))).crawl()
    project.run("searchbot", "init", "new", "http://127.0.0.1/", "--elasticsearch", project.cluster_url)

    assert project.search("welcome")["total"] == 1
    assert (project.folder / "es_mappings" / "default.json").exists()
    assert (project.folder / "config" / "new" / "regex-urlfilter.txt").exists()
