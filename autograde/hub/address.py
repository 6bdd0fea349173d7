"""Where a hub is reached, and whether that is safe beyond this machine."""

import ipaddress
import re
from dataclasses import dataclass

from traitlets.config import Config, PyFileConfigLoader

from autograde.common.errors import CourseError
from autograde.hub.layout import Layout

DOMAIN = re.compile(
    r"(?P<scheme>https?://)?(?P<host>([a-z0-9-]+\.)*[a-z][a-z0-9-]*)(?P<port>:\d+)?"
)


@dataclass(frozen=True)
class Address:
    """As the command gives it."""

    ip: str
    port: int
    domain: str | None = None  # None for the last one
    shared_origin: bool = False  # accept that all servers share one origin
    plain_http: bool = False  # accept that the hub itself has no certificate

    def __post_init__(self) -> None:
        try:
            ipaddress.ip_address(self.ip)
        except ValueError:
            raise CourseError(f"--ip takes an address such as 0.0.0.0, not {self.ip!r}.") from None
        if self.domain is not None and not DOMAIN.fullmatch(_tidy(self.domain)):
            raise CourseError(
                f"--domain takes a name such as hub.example.org, not {self.domain!r}."
            )
        if self.domain and self.shared_origin:
            raise CourseError("Give --domain or --shared-origin, and not both.")

    @property
    def is_loopback(self) -> bool:
        return ipaddress.ip_address(self.ip).is_loopback

    def public_url(self, *, has_certificate: bool) -> str:
        """Return the hub's address under its domain, or "" if it has none."""
        if not self.domain:
            return ""
        parts = DOMAIN.fullmatch(_tidy(self.domain))
        assert parts
        if parts["scheme"]:
            return parts[0]
        is_local = f".{parts['host']}".endswith(".localhost")
        if self.is_loopback and not is_local and not has_certificate:
            return f"https://{parts[0]}"  # a web server stands in front, and does HTTPS
        scheme, usual_port = ("https", 443) if has_certificate else ("http", 80)
        if parts["port"] or self.port == usual_port:
            return f"{scheme}://{parts[0]}"
        return f"{scheme}://{parts[0]}:{self.port}"


def _tidy(domain: str) -> str:
    return domain.strip().lower().rstrip("/")


def checked_url(layout: Layout, address: Address) -> str:
    """Return the hub's address under its domain, if any. Refuse one that would not be safe."""
    site = _site_settings(layout).JupyterHub
    url = address.public_url(has_certificate=bool(site.get("ssl_cert")))
    if address.is_loopback and site.get("ip", "localhost") in ("localhost", "127.0.0.1", "::1"):
        return url
    if not (url or site.get("subdomain_host") or address.shared_origin):
        raise CourseError(
            "Other machines could reach this hub, and all its servers would share one origin. A "
            "student's page could then act as an instructor who opens it. Add --domain NAME, where "
            "NAME and *.NAME lead to this machine. To accept the risk, add --shared-origin."
        )
    if not (site.get("ssl_cert") or address.plain_http):
        raise CourseError(
            "Other machines could reach this hub, and passwords would cross the network in the "
            f"clear. Put your certificate in {layout.site_config}, which the first start on "
            "127.0.0.1 makes. If another machine does HTTPS for it, add --plain-http."
        )
    return url


def _site_settings(layout: Layout) -> Config:
    path = layout.site_config
    if not path.exists():
        return Config()
    try:
        return PyFileConfigLoader(path.name, str(path.parent)).load_config()
    except Exception as error:
        raise CourseError(f"{path} has a fault: {error!r}") from error
