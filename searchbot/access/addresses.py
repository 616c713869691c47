"""Which addresses belong to this machine or its network."""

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
