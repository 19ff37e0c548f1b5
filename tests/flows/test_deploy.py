"""What can be told of the files in `deploy/` without Docker."""

import re
import tomllib
from pathlib import Path

import yaml

import edgesieve.tasks  # noqa: F401  (turns Prefect's usage reporting off)

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "deploy" / "compose.yaml").read_text())["services"]


def test_compose_publishes_only_the_ui_and_only_on_loopback():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert ports == ["127.0.0.1:4200:4200"]


def test_compose_does_not_start_without_a_login_and_hands_it_to_the_service():
    required = SERVICES["prefect"]["environment"]["PREFECT_SERVER_API_AUTH_STRING"]
    assert required.startswith("${PREFECT_LOGIN:?")
    assert SERVICES["edgesieve"]["environment"]["PREFECT_API_AUTH_STRING"] == "${PREFECT_LOGIN}"


def test_prefect_understands_what_compose_tells_its_server(monkeypatch):
    from prefect.settings import Settings

    for name, value in SERVICES["prefect"]["environment"].items():
        monkeypatch.setenv(name, re.sub(r"\$\{.*\}", "chosen", value))
    server = Settings().server
    url = server.database.connection_url.get_secret_value()
    assert url == "postgresql+asyncpg://prefect:chosen@postgres:5432/prefect"
    assert server.api.auth_string.get_secret_value() == "chosen"
    assert server.api.cors_allowed_origins == "http://127.0.0.1:4200,http://localhost:4200"
    assert (server.ui.api_url, server.ui.static_directory) == ("/api", "/tmp/ui")


def test_the_image_is_built_from_every_folder_of_the_package():
    tool = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]
    rules = (ROOT / "deploy" / "Dockerfile.dockerignore").read_text().splitlines()
    assert {f"!{folder}" for folder in tool["setuptools"]["package-dir"].values()} <= set(rules)
