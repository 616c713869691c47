"""The manual's examples and links."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.site import page

ROOT = Path(__file__).parents[1]


def test_the_rest_examples_give_the_answers_that_are_shown(serve, elastic_project):
    def by(author):
        return f'<meta name="author" content="{author}">'

    site = serve(
        {
            "/": page("Home", "Welcome", ["/news/budget", "/news/report"]),
            "/news/budget": page("Budget", "The budget is in the annual report.", head=by("Smith")),
            "/news/report": page("Annual report", "All about the year.", head=by("Jones")),
        }
    )
    project = elastic_project.configure(site, routes="/news/->@_news", meta="author->Author")
    project.crawl()
    examples = re.findall(
        r"```sh\n(curl .*?)```\s+```json\n(.*?)```", (ROOT / "docs" / "rest.md").read_text(), re.DOTALL
    )

    assert len(examples) == 5
    for command, shown in examples:
        command = command.replace("-u elastic ", "").replace("http://localhost:9200", project.cluster_url)
        answer = subprocess.run(command.replace("abc", project.name), shell=True, capture_output=True, check=True)
        assert json.loads(answer.stdout) == json.loads(shown)


@pytest.mark.parametrize("file", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda file: file.name)
def test_links_lead_somewhere(file):
    prose = re.sub(r"```.*?```|`[^`]*`", "", file.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = file.parent / target if target else file
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
