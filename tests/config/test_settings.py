import re
from pathlib import Path

import pytest

from config.settings import SettingsError, load_settings, setting_names
from tests.support.shared import ROOT


def test_the_defaults_are_local_and_embedded(tmp_path):
    settings = load_settings()
    assert (settings.http.host, settings.http.port) == ("127.0.0.1", 8000)
    assert settings.database == f"sqlite:///{tmp_path}/data/sargas.db"
    assert settings.kafka.servers == []
    assert (settings.reddit.subreddits, settings.reddit.poll_seconds) == (["lietuva"], 3)
    assert (settings.language, settings.retention_hours, settings.modmail.window_seconds) == ("lt", 48, 21600)


def test_the_environment_wins_over_the_file_and_groups_merge(monkeypatch):
    Path(".env").write_text(
        "\ufeffSARGAS_HTTP__PORT=1\nSARGAS_HTTP__HOST=::1\nGRAFANA_PASSWORD=x\nSARGAS_MODEL=\n"
    )
    monkeypatch.setenv("SARGAS_HTTP__PORT", "2")
    settings = load_settings()
    assert (settings.http.host, settings.http.port, settings.model) == ("::1", 2, None)


def test_lists_are_split_at_commas(monkeypatch):
    monkeypatch.setenv("SARGAS_REDDIT__SUBREDDITS", " r/Lietuva, /r/lithuania/ ,lietuva,")
    monkeypatch.setenv("SARGAS_KAFKA__SERVERS", "one:9092,[::1]:9093")
    monkeypatch.setenv("SARGAS_HTTP__API_KEYS", "123,456")
    settings = load_settings()
    assert settings.reddit.subreddits == ["lietuva", "lithuania"]
    assert settings.kafka.servers == ["one:9092", "[::1]:9093"]
    assert [key.get_secret_value() for key in settings.http.api_keys] == ["123", "456"]


@pytest.mark.parametrize("password", ["123456", "null", '{"a": 1}', "[x", "a,b"])
def test_a_secret_is_taken_as_typed_and_never_shown(monkeypatch, password):
    monkeypatch.setenv("SARGAS_REDDIT__PASSWORD", password)
    settings = load_settings()
    assert settings.reddit.password.get_secret_value() == password
    assert password not in repr(settings.reddit)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("SARGAS_HTTP_PORT", "SARGAS_HTTP__PORT"),
        ("SARGAS_PORT", "SARGAS_HTTP__PORT"),
        ("sargas_reddit__subredit", "SARGAS_REDDIT__SUBREDDITS"),
        ("SARGAS_RETENTION", "SARGAS_RETENTION_HOURS"),
    ],
)
@pytest.mark.parametrize("in_file", [False, True])
def test_a_misspelt_name_gets_the_right_one(monkeypatch, typed, meant, in_file):
    if in_file:
        Path(".env").write_text(f"{typed}=1\n")
    else:
        monkeypatch.setenv(typed, "1")
    with pytest.raises(SettingsError, match=f"{typed.upper()} is not a setting. Did you mean {meant}"):
        load_settings()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("HTTP__PORT", "eighty"),
        ("HTTP__PORT", "70000"),
        ("HTTP__PUBLIC_URL", "sargas.example.org"),
        ("HTTP__PUBLIC_URL", "https://sargas.example.org/two words"),
        ("HTTP__PUBLIC_URL", "https://sargas.example.org:hunter2"),
        ("DATA_DIR", "~no_such_user/sargas"),
        ("MODEL", "~no_such_user"),
        ("REDDIT__CLIENT_ID", "id:secret"),
        ("REDDIT__CLIENT_SECRET", "„hunter2“"),
        ("REDDIT__USERNAME", "sargas_bot\r"),
        ("HTTP__REVIEW_TOKEN", "hunter2"),
        ("LANGUAGE", "de"),
        ("RETENTION_HOURS", "nan"),
        ("RETENTION_HOURS", "-1"),
        ("REDDIT__POLL_SECONDS", "0.000"),
        ("REDDIT__SUBREDDITS", "two words"),
        ("REDDIT__SUBREDDITS", ",,"),
        ("KAFKA__SERVERS", "PLAINTEXT://broker:9092"),
        ("KAFKA__TOPIC", "two words"),
        ("KAFKA__CA_FILE", "absent.pem"),
        ("DATABASE_URL", "mysql://user:hunter2@host/name"),
        ("DATABASE_URL", "sqlite:///:memory:"),
    ],
)
def test_a_bad_value_gives_one_line_that_names_the_setting_and_not_the_value(monkeypatch, name, value):
    monkeypatch.setenv(f"SARGAS_{name}", value)
    with pytest.raises(SettingsError) as caught:
        load_settings()
    assert re.fullmatch(f"SARGAS_{name}: .+", str(caught.value))
    assert value not in str(caught.value)


def test_a_kafka_password_is_never_sent_or_dropped_by_accident(monkeypatch):
    monkeypatch.setenv("SARGAS_KAFKA__USERNAME", "sargas")
    monkeypatch.setenv("SARGAS_KAFKA__PASSWORD", "secret")
    with pytest.raises(SettingsError, match=r"SARGAS_KAFKA__\*: .*SECURITY_PROTOCOL"):
        load_settings()


def test_a_stand_in_for_half_of_reddit_is_refused(monkeypatch):
    monkeypatch.setenv("SARGAS_REDDIT__OAUTH_URL", "http://127.0.0.1:1")
    monkeypatch.delenv("SARGAS_REDDIT__REDDIT_URL", raising=False)
    with pytest.raises(SettingsError, match="OAUTH_URL and REDDIT_URL together"):
        load_settings()


def test_a_file_in_another_encoding_is_named():
    Path(".env").write_text("SARGAS_LANGUAGE=en", encoding="utf-16")
    with pytest.raises(SettingsError, match="UTF-8"):
        load_settings()


def test_a_password_serves_in_place_of_a_refresh_token(monkeypatch):
    for name in ("CLIENT_ID", "CLIENT_SECRET", "USERNAME"):
        monkeypatch.setenv(f"SARGAS_REDDIT__{name}", "x")
    assert load_settings().reddit.missing_credentials() == ["SARGAS_REDDIT__REFRESH_TOKEN"]
    monkeypatch.setenv("SARGAS_REDDIT__PASSWORD", "x")
    assert load_settings().reddit.missing_credentials() == []


def test_the_manual_lists_exactly_the_settings_that_exist():
    listed = re.findall(r"^\| `(SARGAS_\w+)`", (ROOT / "docs/settings.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(setting_names())
