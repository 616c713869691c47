import sys

import pytest

from searchbot.cli.main import main
from tests.backends.kibana.mock_kibana import MockKibana
from tests.support.project import Project


@pytest.fixture
def kibana():
    with MockKibana() as mock:
        yield mock


@pytest.fixture
def project(tmp_path):
    """The command never contacts the cluster or the site."""
    return Project(tmp_path, cluster_url="https://cluster.invalid").configure(start_urls=["https://site.invalid/"])


@pytest.fixture
def run(project, monkeypatch, capsys):
    """The command's entry point, without the cost of a new process."""
    monkeypatch.delenv("SEARCHBOT_ELASTICSEARCH_URL", raising=False)

    def command(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["searchbot", "kibana", str(project.profile), *map(str, arguments)])
        exit_code, output = main(), capsys.readouterr()
        assert exit_code == code, output
        return output

    return command
