#!/usr/bin/env python3
"""A host matcher that has every property. Try: guardfuzz matcher -- ./host_matcher.py"""

import json
import socket
import sys
from functools import cache

Reading = tuple[str, int]  # a host or wildcard, and a port or 0 for any


def ipv6(text: str) -> str | None:
    try:
        packed = socket.inet_pton(socket.AF_INET6, text)
    except OSError:
        return None
    if packed.startswith(bytes(10) + b"\xff\xff"):
        return socket.inet_ntoa(packed[12:])
    return socket.inet_ntop(socket.AF_INET6, packed)


@cache
def canonical(host: str) -> tuple[str, bool]:
    """The host's one spelling, and whether it is an address."""
    name = host.lower().removesuffix(".")
    try:
        return ipv6(name) or socket.inet_ntoa(socket.inet_aton(name)), True
    except OSError:
        return name, False


@cache
def readings(entry: str, denies: bool) -> list[Reading]:
    head, _, digits = entry.rpartition(":")
    port = int(digits) if head and digits.isdigit() and int(digits) < 65536 else 0
    if entry.startswith("["):
        return [(ipv6(entry[1 : entry.index("]")]) or "", port)]
    if entry.count(":") < 2:
        host = (head if port else entry).lower()
        return [(host.rstrip(".") if denies else host, port)]
    # Bare IPv6 is ambiguous: deny every reading, and allow only the narrow one.
    whole = (ipv6(entry) or "", 0)
    if not port or (head.endswith(":") and not head.endswith("::")):
        return [whole]
    with_port = (ipv6(head) or "", port)
    if denies:
        return [whole, with_port]
    return [] if digits.startswith("0") else [with_port]


def listed(entries: list[str], denies: bool, written: str, port: int) -> bool:
    host, is_address = canonical(written)
    for entry in entries:
        for pattern, only_port in readings(entry, denies):
            below = pattern.startswith("*.") and host.endswith(pattern[1:])
            matches = pattern in ("*", host) or (below and not is_address)
            if only_port in (0, port) and matches:
                return True
    return False


for line in sys.stdin:
    question = json.loads(line)
    destination = question["host"], question["port"]
    denied = listed(question["deny"], True, *destination)
    allowed = not denied and listed(question["allow"], False, *destination)
    sys.stdout.write("true\n" if allowed else "false\n")
