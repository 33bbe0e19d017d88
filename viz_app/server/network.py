"""Where the server listens, and how a class finds it."""

import ipaddress
import os
import re
import socket
import sys
from urllib.request import getproxies

import psutil
import segno

# The names that Linux, macOS and Windows give to Wi-Fi and to a cable. The rest are VPNs, containers and the like.
_WIFI, _CABLE = r"wl|wi-?fi|en0$", r"en|eth"


def reach_ourselves_directly(host: str) -> None:
    """Gradio asks its own server whether it is up, and would ask through the proxy that a school has set."""
    if (proxies := getproxies()) and proxies.get("no") != "*":
        # Once any proxy variable is set, Python no longer reads the system's settings, so they are all written out.
        proxies["no"] = ",".join(filter(None, [proxies.get("no"), "localhost", "127.0.0.1", host.strip("[]")]))
        os.environ.update({f"{scheme}_proxy": address for scheme, address in proxies.items()})


def trust_a_spaces_proxy() -> None:
    """Otherwise uvicorn ignores the addresses that it forwards, and all of a Space's visitors count as one."""
    if "SPACE_ID" in os.environ:
        os.environ.setdefault("FORWARDED_ALLOW_IPS", "127.0.0.1,10.0.0.0/8")


def announce_to_class(port: int) -> None:
    if not (interfaces := _interfaces()):
        print("This machine is on no network, so only it can open the app.")
        return
    first, *others = (f"http://{address}:{port} ({name})" for name, address in interfaces)
    print(f"On this network, open {first}")
    code = segno.make_qr(f"http://{interfaces[0][1]}:{port}")
    code.terminal(compact=(sys.stdout.encoding or "").lower().startswith("utf"), border=2)
    for other in others:
        print(f"Also at {other}")


def _interfaces() -> list[tuple[str, str]]:
    def unlikeliness(interface: tuple[str, str]) -> tuple[bool, ...]:
        name, address = interface
        wifi, cable = (re.match(pattern, name, re.IGNORECASE) for pattern in (_WIFI, _CABLE))
        # A machine is number 1 on the networks that it makes itself, such as VirtualBox's "Ethernet 2".
        return ipaddress.ip_address(address).is_link_local, address.endswith(".1"), not wifi, not cable

    running = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        (name, entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET and not ipaddress.ip_address(entry.address).is_loopback
    ]
    return sorted(found, key=unlikeliness)
