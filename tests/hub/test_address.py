"""A hub that other machines can reach must be safe, or be told that it need not. None listens."""

import pytest

from autograde.common.errors import CourseError
from autograde.hub.address import Address, checked_url
from autograde.hub.layout import Layout

EVERYWHERE = "0.0.0.0"
CERTIFICATE = 'c.JupyterHub.ssl_cert = "chain.pem"'


def url(tmp_path, site, *arguments, **options):
    layout = Layout(tmp_path / "course")
    layout.private.mkdir(parents=True)
    layout.site_config.write_text(site)
    return checked_url(layout, Address(*arguments, **options))


@pytest.mark.parametrize(
    "site, ip, port, domain, expected",
    [
        ("", "127.0.0.1", 8000, None, ""),
        ("", "127.0.0.1", 8000, "hub.localhost", "http://hub.localhost:8000"),
        ("", "127.0.0.1", 8000, "Hub.Example.org/", "https://hub.example.org"),
        ("", "::1", 8000, "https://hub.example.org:444", "https://hub.example.org:444"),
        (CERTIFICATE, EVERYWHERE, 443, "hub.example.org", "https://hub.example.org"),
        (CERTIFICATE, EVERYWHERE, 8443, "hub.example.org", "https://hub.example.org:8443"),
        (f'{CERTIFICATE}\nc.JupyterHub.subdomain_host = "https://a.org"', "::", 443, None, ""),
    ],
)
def test_the_public_address(tmp_path, site, ip, port, domain, expected):
    assert url(tmp_path, site, ip, port, domain) == expected


@pytest.mark.parametrize(
    "site, ip, domain, remedy",
    [
        (CERTIFICATE, EVERYWHERE, None, "--domain NAME"),
        (f"c.JupyterHub.ip = {EVERYWHERE!r}", "127.0.0.1", None, "--domain NAME"),
        ("", EVERYWHERE, "hub.example.org", "--plain-http"),
        ("", "127.0.0.1", "10.0.0.1", "takes a name"),
        ("", "127.0.0.1", "a.org/hub", "takes a name"),
    ],
)
def test_what_is_refused(tmp_path, site, ip, domain, remedy):
    with pytest.raises(CourseError, match=remedy):
        url(tmp_path, site, ip, 8000, domain)


def test_the_risks_can_be_accepted(tmp_path):
    assert url(tmp_path, "", EVERYWHERE, 80, shared_origin=True, plain_http=True) == ""
