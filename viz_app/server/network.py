"""Where the server listens, and how a class finds it."""

import errno
import ipaddress
import os
import socket
import sys

import psutil
import segno

from sat_model import SatError


def require_free_port(host: str, port: int) -> None:
    if not 0 < port < 65536:
        raise SatError(f"The port must be from 1 to 65535, not {port}.")
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            if os.name != "nt":  # On Windows this option would let two servers share the port.
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind((host.strip("[]"), port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SatError(f"Port {port} is already in use. Stop that program, or choose another --port.") from None
        raise SatError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def lan_addresses() -> list[str]:
    """This machine's IPv4 addresses, read from its interfaces. Container bridges come last."""
    running = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        (name.startswith(("docker", "br-", "veth", "virbr", "vmnet", "vEthernet")), entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET and not ipaddress.ip_address(entry.address).is_loopback
    ]
    return [address for _, address in sorted(found)]


def announce_to_class(port: int) -> None:
    urls = [f"http://{address}:{port}" for address in lan_addresses()]
    if not urls:
        print("This machine is on no network, so only it can open the app.")
        return
    print(f"On this network, open {' or '.join(urls)}")
    segno.make_qr(urls[0]).terminal(compact=(sys.stdout.encoding or "").lower().startswith("utf"), border=2)
