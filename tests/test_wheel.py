"""What an installed searchbot needs besides its code."""

import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from searchbot import settings
from tests.support.site import hub_and_leaves
from tests.web.served import serving

CHECKOUT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(command, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    return folder


def files_in(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in files}


def test_every_file_of_the_package_and_every_mapping_ships(unpacked):
    mappings = {"es_mappings" / path for path in files_in(CHECKOUT / "es_mappings")}

    assert files_in(unpacked / "searchbot") == files_in(CHECKOUT / "searchbot") | mappings


def test_the_wheel_alone_starts_a_profile_crawls_searches_and_serves(unpacked, serve, project):
    site = serve(hub_and_leaves(1))
    project.environment["PYTHONPATH"] = str(unpacked)
    (project.folder / "scrapy.cfg").unlink()
    assert str(unpacked) in project.run("python", "-c", "import searchbot; print(searchbot.__file__)").stdout
    (metadata,) = unpacked.glob("*.dist-info")
    assert project.run("searchbot", "--version").stdout.split() == metadata.stem.split("-")

    project.run("searchbot", "init", "new", site.url)
    project.run("scrapy", "crawl", "site", "-a", "profile=new")

    assert project.run("searchbot", "search", "new", "welcome").stdout.startswith("1 result")
    with serving(project, "new") as server:
        found = server.get("/?q=welcome")
        assert found.texts("//mark") == ["Welcome"]
        assets = re.findall(r'(?:href|src)="[./]*(static/[^"]+)"', found.text)
        assert {server.get(f"/{asset}").status for asset in assets} == {200}


def test_the_wheel_alone_has_the_mappings_for_a_cluster(unpacked, serve, elastic_project):
    project = elastic_project
    project.environment["PYTHONPATH"] = str(unpacked)

    project.configure(serve(hub_and_leaves(1))).crawl()
    project.run("searchbot", "init", "new", "http://127.0.0.1/", "--elasticsearch", project.cluster_url)

    assert project.paths() == ["/", "/0"]
    assert (project.folder / "es_mappings" / "default.json").exists()


def test_the_user_agent_and_the_changelog_name_the_version():
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]

    assert f"searchbot/{version.rpartition('.')[0]})" in settings.USER_AGENT
    assert f"\n## {version}\n" in (CHECKOUT / "CHANGELOG.md").read_text()
