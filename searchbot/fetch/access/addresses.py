"""Which addresses belong to this machine or its network."""

import socket
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

# NAT64, IPv4-mapped, IPv4-translated and IPv4-compatible: the last 32 bits are where the packets go.
_ENDING_IN_IPV4 = [IPv6Network(prefix) for prefix in ("64:ff9b::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "::/96")]
_LOCAL_NAT64 = IPv6Network("64:ff9b:1::/48")


def is_private(host: str) -> bool:
    """For an address, or a name that needs no lookup."""
    try:
        address = ip_address(host)
    except ValueError:
        return f".{host.rstrip('.')}".endswith(".localhost")
    if isinstance(address, IPv6Address):
        if address.is_site_local or address in _LOCAL_NAT64:
            return True
        if any(address in network for network in _ENDING_IN_IPV4):
            address = IPv4Address(address.packed[-4:])
        else:
            address = address.sixtofour or address
    return not address.is_global or address.is_multicast


@lru_cache(maxsize=1024)
def leads_to_private(host: str) -> bool:
    """For a request through a proxy, whose own lookup cannot be seen. It blocks."""
    if is_private(host):
        return True
    try:
        return any(is_private(str(address[0])) for *_, address in socket.getaddrinfo(host, None))
    except (OSError, UnicodeError):  # many networks leave public names to the proxy, and those have a dot
        return "." not in host.rstrip(".")
