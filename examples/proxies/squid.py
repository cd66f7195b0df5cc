#!/usr/bin/python3
"""Runs Squid with the domain lists of a Claude Code settings file, for `guardfuzz proxy`.

    guardfuzz proxy -- examples/proxies/squid.py {settings} {port}
"""

import ipaddress
import json
import os
import re
import sys

ENTRY = re.compile(r"(\[[0-9a-f:.]+\]|\*|(?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*)(?::([1-9][0-9]{0,4}))?")

PREAMBLE = """
cache deny all
cache_mem 0
access_log none
cache_log /dev/null
pid_filename none
netdb_filename none
pinger_enable off
max_filedescriptors 1024
visible_hostname proxy.test
"""


def host_tests(host: str) -> list[str]:
    """Squid ACLs that must all hold, or with "!" not hold. -n keeps it from looking names up."""
    if host == "*":
        return []
    if host.startswith("["):
        address = ipaddress.IPv6Address(host[1:-1])
        if address.ipv4_mapped:
            raise ValueError("an IPv4-mapped address")
        return [f"dst -n {address}"]
    if re.fullmatch(r"[0-9]+|0x[0-9a-f]*", host.rpartition(".")[2]):
        return [f"dst -n {ipaddress.IPv4Address(host)}"]
    if host.startswith("*."):
        # Squid's ".x" includes x itself.
        return [f"dstdomain -n {host[1:]}", f"!dstdomain -n {host[2:]}"]
    return [f"dstdomain -n {host}"]


def access_lines(action: str, entries: list[str]) -> list[str]:
    lines = []
    for number, entry in enumerate(entries):
        match = ENTRY.fullmatch(entry.lower())
        if not match or int(match[2] or 1) > 65535:
            raise ValueError(f"cannot translate the entry {entry!r}")
        names: list[str] = []
        for test in host_tests(match[1]) + ([f"port {match[2]}"] if match[2] else []):
            name = f"{action}_{number}_{len(names)}"
            lines.append(f"acl {name} {test.lstrip('!')}")
            names.append(f"!{name}" if test.startswith("!") else name)
        lines.append(f"http_access {action} {' '.join(names) or 'all'}")
    return lines


def main(settings_file: str, port: str) -> None:
    with open(settings_file, encoding="utf-8-sig") as file:
        network = json.load(file)["sandbox"]["network"]
    try:
        lines = access_lines("deny", network.get("deniedDomains", []))
        lines += access_lines("allow", network.get("allowedDomains", []))
    except ValueError as error:
        sys.exit(f"squid.py: {error}")
    with open("squid.conf", "w", encoding="ascii") as file:
        file.write("\n".join([f"http_port 127.0.0.1:{int(port)}", PREAMBLE, *lines, "http_access deny all\n"]))
    os.execv("/usr/sbin/squid", ["squid", "-N", "-d", "0", "-f", os.path.abspath("squid.conf")])


if __name__ == "__main__":
    main(*sys.argv[1:])
