"""The keys of `[store]`, `[temporal]` and `[workers]`."""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from gascity.city.names import NameRule
from gascity.city.shapes import DURATION, FLAG, STRING, STRINGS, Findings, Table, Text
from gascity.errors import GasCityError
from gascity.files import read_toml


def _url_fault(url: str) -> str:
    """It never quotes the url, which may hold a password."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "it is not a URL"
    if parts.scheme not in ("postgresql", "postgres"):
        return "it must look like postgresql://USER@HOST:PORT/DATABASE"
    # A password with a slash in it does not parse as one.
    before_host = url.partition("://")[2].rpartition("@")[0]
    if ":" in before_host or any("password" in key for key in parse_qs(parts.query)):
        return "it must hold no password; set GC_STORE_PASSWORD, or use ~/.pgpass"
    return ""


def _secret(variable: str) -> Text:
    return Text(lambda _: f"it does not belong in a file; set {variable}")


_SCHEMA = NameRule("schema", "(?!pg_)[a-z_][a-z0-9_]{0,62}", "small letters, digits and _")
_ADDRESS = NameRule("address", r"[^\s/@]+:\d{1,5}", "HOST:PORT")
_TLS_FILES = ("tls_ca", "tls_cert", "tls_key")

SHAPES = {
    "store": Table(
        {
            "url": Text(_url_fault),
            "schema": Text(_SCHEMA.fault),
            "password": _secret("GC_STORE_PASSWORD"),
        },
        required="url",
    ),
    "temporal": Table(
        dict.fromkeys(("namespace", "profile", "ui_url", "tls_server_name"), STRING)
        | dict.fromkeys(_TLS_FILES, STRING)
        | {"address": Text(_ADDRESS.fault), "tls": FLAG, "api_key": _secret("TEMPORAL_API_KEY")},
        required="address",
    ),
    "workers": Table({"pools": STRINGS, "lease": DURATION}),
}


def read_table(config: Path, name: str) -> dict[str, Any]:
    raw, findings = read_toml(config).get(name), Findings()
    checked: dict[str, Any] = {} if raw is None else SHAPES[name].check(raw, name, findings)
    if findings.faults:
        raise GasCityError(f"{config}: {findings.faults[0]}")
    return checked
