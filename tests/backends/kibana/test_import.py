import base64
import json
import socket

import pytest

from searchbot.backends.connection import Connection
from searchbot.backends.kibana.target import choose_target
from searchbot.errors import UsageError
from tests.backends.kibana.mock_kibana import MockKibana
from tests.support.loopback import basic_auth

CLUSTER = "https://cluster.invalid"
LOGINS = [
    ({"url": CLUSTER, "username": "elastic", "password": "hünter2"}, basic_auth("elastic", "hünter2")),
    ({"url": "https://elastic:h%C3%BCnter2@cluster.invalid"}, basic_auth("elastic", "hünter2")),
    ({"url": CLUSTER, "api_key": "ZW5jb2RlZA=="}, "ApiKey ZW5jb2RlZA=="),
    ({"url": CLUSTER, "api_key": "id:hunter2"}, "ApiKey aWQ6aHVudGVyMg=="),
]


def cloud_id(parts):
    return f"name:{base64.b64encode(parts.encode()).decode()}"


def test_the_command_imports_what_it_would_write_and_a_second_run_changes_nothing(project, kibana):
    project.configure(meta="author->Author")
    project.command("kibana", "--output", "abc.ndjson")
    written = [json.loads(line) for line in (project.folder / "abc.ndjson").read_text().splitlines()]

    for _ in range(2):
        output = project.command("kibana", "--url", f"{kibana.url}/").stdout

        assert list(kibana.spaces["default"].values()) == written
        assert output.endswith(f"1 control:\n{kibana.url}/app/dashboards#/view/searchbot-abc\n")
    assert [saved["type"] for saved in written] == ["index-pattern", "search", "dashboard"]


def test_a_space_lies_under_the_base_path_and_the_link_has_the_id_that_kibana_chose(run):
    with MockKibana("/kibana") as kibana:
        run("--url", kibana.url, "--space", "default")
        output = run("--url", kibana.url, "--space", "team").out

    assert len(kibana.spaces["team"]) == 3
    assert f"{kibana.url}/s/team/app/dashboards#/view/copy-of-dashboard" in output


@pytest.mark.parametrize("space", ["taem", "My Team", "../team", ""])
def test_nothing_is_imported_into_a_space_that_does_not_exist(run, kibana, space):
    assert "space" in run("--url", kibana.url, "--space", space, code=2).err
    assert "POST" not in dict(kibana.requests)


@pytest.mark.parametrize(("section", "authorization"), LOGINS)
def test_the_clusters_login_is_sent(project, run, kibana, section, authorization):
    project.configure(elasticsearch=section)
    kibana.authorization = authorization

    run("--url", kibana.url, "--space", "team")

    assert len(kibana.spaces["team"]) == 3


@pytest.mark.parametrize(("section", "authorization"), LOGINS)
@pytest.mark.parametrize("status", [200, 401])
def test_a_login_that_the_server_quotes_is_not_shown(project, run, kibana, section, authorization, status):
    project.configure(elasticsearch=section)
    secret = section.get("api_key", "hünter2").removeprefix("id:")
    error = {"type": "unknown", "message": f"refused {authorization} for {secret}"}
    kibana.answer = (status, {**error, "success": False, "errors": [{"type": "search", "id": "a", "error": error}]})

    output = run("--url", kibana.url, code=1 if status == 200 else 2)

    assert f"refused {authorization.split()[0]} *** for ***" in output.err


def test_a_login_in_the_url_replaces_the_clusters_and_is_not_shown(project, run, kibana):
    project.configure(elasticsearch={"url": CLUSTER, "api_key": "crawler"})
    kibana.authorization = basic_auth("admin", "a/b@c")

    assert f"\n{kibana.url}/app/" in run("--url", kibana.url.replace("//", "//admin:a/b@c@")).out


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(run, kibana, status):
    with MockKibana() as other:
        kibana.answer = (status, b"", {"Location": f"{other.url}/api/saved_objects/_import"})

        assert "Redirects are not followed" in run("--url", kibana.url, code=2).err
    assert not other.requests


def test_a_private_certificate_is_trusted_only_with_the_profiles_authority(project, run):
    with MockKibana(tls_folder=project.profile) as kibana:
        assert "not trusted" in run("--url", kibana.url, code=2).err
        project.configure(elasticsearch={"url": CLUSTER, "ca_file": "absent.pem"})
        assert "absent.pem" in run("--url", kibana.url, code=2).err
        assert not kibana.requests

        project.configure(elasticsearch={"url": CLUSTER, "ca_file": kibana.ca_file.name})
        run("--url", kibana.url)


def test_an_import_that_fails_with_200_gives_kibanas_reasons(run, kibana):
    missing = {"type": "missing_references", "references": [{"type": "search", "id": "searchbot-abc"}]}
    errors = [
        {"type": "search", "id": "searchbot-abc", "error": {"type": "unknown", "message": "disk full\x1b[2J"}},
        {"type": "dashboard", "id": "searchbot-abc", "error": missing},
    ]
    kibana.answer = (200, {"success": False, "successCount": 1, "errors": errors})

    output = run("--url", kibana.url, code=1)

    assert "search searchbot-abc: unknown (disk full\ufffd[2J)" in output.err
    assert "dashboard searchbot-abc: missing references (search searchbot-abc)" in output.err
    assert not output.out


@pytest.mark.parametrize(
    ("answer", "code", "message"),
    [
        ((403, {"message": "Unable to bulk_create dashboard"}), 2, "Saved Objects Management"),
        ((404, {"message": "Not Found"}), 2, "does not answer as Kibana"),
        ((200, b"<html>Sign in</html>"), 2, "does not answer as Kibana"),
        ((200, {"cluster_name": "es"}), 2, "does not answer as Kibana"),
        ((200, {"success": True, "successCount": 0}), 1, "did not import everything"),
        ((200, {"success": False, "successResults": [{"type": "dashboard", "id": "a"}]}), 1, "did not import"),
        ((422, {"message": "from a newer version"}), 1, "from a newer version"),
        ((503, b"Not ready \xff"), 1, "still be starting"),
    ],
)
def test_a_refusal_says_what_to_do(run, kibana, answer, code, message):
    kibana.answer = answer

    assert message in run("--url", kibana.url, code=code).err


def test_a_kibana_that_does_not_answer_leaves_the_job_incomplete(run, monkeypatch):
    monkeypatch.setattr("searchbot.backends.kibana.api.TIMEOUT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        output = run("--url", f"http://127.0.0.1:{silent.getsockname()[1]}", code=1)

    assert "cannot be reached: timed out" in output.err


def test_a_profile_on_the_embedded_index_is_told_what_kibana_needs(project, run, kibana):
    project.configure(elasticsearch=None)

    assert "embedded index" in run("--url", kibana.url, code=2).err
    assert not kibana.requests


def test_a_file_and_an_address_exclude_each_other(run, kibana, tmp_path):
    assert "--output" in run("--url", kibana.url, "--output", tmp_path / "abc.ndjson", code=2).err


@pytest.mark.parametrize(
    ("cluster", "url"),
    [
        (Connection("http://elastic:secret@localhost:9200/"), "http://localhost:5601"),
        (Connection("http://127.0.0.1:9200"), "http://127.0.0.1:5601"),
        (Connection(cloud_id=cloud_id("cloud.invalid:9243$es$kb")), "https://kb.cloud.invalid:9243"),
    ],
)
def test_the_compose_setup_and_a_cloud_id_name_their_kibana(cluster, url):
    assert choose_target(cluster, None).url == url


@pytest.mark.parametrize(
    "cluster",
    [
        Connection("http://elastic:secret@cluster.invalid:9200"),
        Connection("http://localhost:9201"),
        Connection("https://localhost:9200"),
        Connection(cloud_id=cloud_id("cloud.invalid$es")),
    ],
)
def test_no_other_kibana_is_guessed(cluster):
    with pytest.raises(UsageError, match="--url") as refusal:
        choose_target(cluster, None)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "url", ["", "kibana:5601", "ftp://a", "http://", "http://me:secret@a:x", "http://a/b c", "http://a..b", "http://[a"]
)
def test_an_invalid_address_is_refused_without_its_password(url):
    with pytest.raises(UsageError, match="not valid") as refusal:
        choose_target(Connection(CLUSTER), url)
    assert "secret" not in str(refusal.value)
