"""Whether this server offers releases. Its visitors would share one ledger, so by default only a private one does."""

import os
from collections.abc import Iterable, Sequence
from ipaddress import ip_address

_PROXY_HEADERS = {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"}


def why_switched_off(address: str | None, allowed_hosts: Sequence[str], header_names: Iterable[str]) -> str | None:
    setting = os.environ.get("DPVIZ_RELEASE", "").strip().lower()
    if setting:  # a misspelt "off" must not leave it on
        return None if setting == "on" else "Whoever runs this server has switched it off."
    is_private = _is_loopback(address or "") and allowed_hosts and all(map(_is_loopback, allowed_hosts))
    if not is_private or _PROXY_HEADERS & {name.lower() for name in header_names}:
        return "Other machines can reach this server, so it is no place for sensitive data."
    return None


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False
