import pytest

from dpviz.app.release.switch import why_switched_off

OWN = ["localhost", "127.0.0.1"]


@pytest.mark.parametrize(
    ("setting", "address", "hosts", "headers", "is_on"),
    [
        ("", "127.0.0.1", OWN, ["Host"], True),
        ("", "::1", ["[::1]"], [], True),
        ("", "0.0.0.0", OWN, [], False),
        ("", None, OWN, [], False),
        ("", "192.0.2.7", OWN, [], False),
        ("", "127.0.0.1", [], [], False),
        ("", "127.0.0.1", [*OWN, "class.example"], [], False),
        ("", "127.0.0.1", OWN, ["X-Forwarded-For"], False),
        ("off", "127.0.0.1", OWN, [], False),
        ("of", "127.0.0.1", OWN, [], False),
        ("ON", "0.0.0.0", ["*"], [], True),
    ],
)
def test_release_is_on_only_for_a_private_server_or_on_request(monkeypatch, setting, address, hosts, headers, is_on):
    monkeypatch.setenv("DPVIZ_RELEASE", setting)
    assert (why_switched_off(address, hosts, headers) is None) == is_on
