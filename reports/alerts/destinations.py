"""Where a webhook may lead. Nothing here connects or looks up a name.

Any user can own a project, and must not reach through the site what only the site can reach.
"""

import re
import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

Networks = Sequence[IPv4Network | IPv6Network]

PRIVATE = "the address is private, and the site's administrator has not allowed it"
_UNICAST, _NAT64 = IPv6Network("2000::/3"), IPv6Network("64:ff9b::/96")
# Some versions of Python call these global: protocol assignments, Azure's host, 6to4, and documentation.
_NOT_PUBLIC = [*map(ip_network, ["192.0.0.0/24", "168.63.129.16", "2002::/16", "3fff::/20"])]


def is_allowed(text: str, allowed: Networks) -> bool:
    """Return whether an IP address is public, or in one of the allowed networks."""
    address = ip_address(text)
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = IPv4Address(address.packed[-4:])
    if any(address in network for network in allowed):
        return True
    is_unicast = address in _UNICAST if address.version == 6 else not address.is_multicast
    return is_unicast and address.is_global and not any(address in network for network in _NOT_PUBLIC)


def fault_of(url: str, allowed: Networks) -> str | None:
    """Return why a URL cannot be a webhook's. A name's addresses are checked at each delivery instead."""
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        is_usable = parts.scheme in ("http", "https") and host.encode("idna") and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or not re.fullmatch(r"[!-\[\]-~]+", url):
        return "give an address that starts with https:// or http://, in ASCII and without spaces"
    if "@" in parts.netloc:
        return "leave out the user name and password: the signature shows who is sending"
    address = _address_in(host.rstrip("."))
    return PRIVATE if address and not is_allowed(address, allowed) else None


def _address_in(host: str) -> str | None:
    if host.rpartition(".")[2] == "localhost":
        return "127.0.0.1"
    try:
        return str(ip_address(host if ":" in host else socket.inet_aton(host)))  # which also reads `127.1`
    except (OSError, ValueError):
        return None
