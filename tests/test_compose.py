import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
SERVICES = COMPOSE["services"]


def test_every_image_is_pinned_to_the_same_release():
    (version,) = {service["image"].rpartition(":")[2] for service in SERVICES.values()}
    assert re.fullmatch(r"\d+\.\d+\.\d+", version)


def test_ports_are_published_on_loopback_only():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert ports == ["127.0.0.1:9200:9200", "127.0.0.1:5601:5601"]


def test_security_is_on_and_no_secret_has_a_default():
    assert SERVICES["elasticsearch"]["environment"]["xpack.security.enabled"] == "true"
    required = {
        re.fullmatch(r"\$\{(\w+):\?.+\}", value)[1]
        for service in SERVICES.values()
        for name, value in service["environment"].items()
        if name.endswith(("PASSWORD", "KEY"))
    }
    example = dict(re.findall(r"^(\w+)=(.*)", (ROOT / ".env.example").read_text(), re.MULTILINE))
    assert example == dict.fromkeys(required, "")


def test_documents_are_kept_in_a_named_volume():
    (volume,) = COMPOSE["volumes"]
    assert SERVICES["elasticsearch"]["volumes"] == [f"{volume}:/usr/share/elasticsearch/data"]


def test_each_service_waits_for_the_one_before_and_both_servers_report_health():
    assert SERVICES["kibana-password"]["depends_on"] == {"elasticsearch": {"condition": "service_healthy"}}
    assert SERVICES["kibana"]["depends_on"] == {"kibana-password": {"condition": "service_completed_successfully"}}
    assert [name for name, service in SERVICES.items() if "healthcheck" in service] == ["elasticsearch", "kibana"]
