#!/usr/bin/python3
"""A CONNECT proxy for exact names that shares no code with guardfuzz: small_proxy.py QUIRK SETTINGS [PORT]"""

import base64
import contextlib
import json
import os
import socket
import sys
import threading
import time

quirk = sys.argv[1]
with open(sys.argv[2]) as file:
    allowed = json.load(file)["sandbox"]["network"]["allowedDomains"]


def copy(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def later(action):
    threading.Timer(0.03, action).start()


def forward_anyway(host, port, client):
    request = client.recv(65536)
    later(lambda: socket.create_connection((host, port)).sendall(request))


def serve(client):
    if quirk == "silent":
        time.sleep(600)
    if quirk == "closes":
        return
    head = client.recv(65536)
    while quirk != "single-read" and b"\r\n\r\n" not in head and (more := client.recv(65536)):
        head += more
    if quirk == "chatty":
        print("x" * 400_000, flush=True)
        print("y" * 400_000, file=sys.stderr, flush=True)
    if b"\r\n\r\n" not in head or (quirk == "password" and base64.b64encode(b"me:made-up") not in head):
        return
    host, _, port = head.split()[1].decode().lower().rpartition(":")
    host, port = host.removesuffix("."), int(port)
    if not 0 < port < 65536:
        return
    if host not in allowed:
        if quirk == "connects-first":
            socket.create_connection((host.strip("[]"), port)).close()
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n" if quirk == "says-yes" else b"HTTP/1.1 403 Forbidden\r\n\r\n")
        if quirk == "forwards-later" and (host, port) == ("other.test", 80):
            forward_anyway(host, port, client)
        if quirk == "dies-later" and (host, port) == ("other.test", 80):
            later(lambda: os._exit(1))
            client.close()
        return
    with socket.create_connection((host, port)) as server:
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        threading.Thread(target=copy, args=(client, server), daemon=True).start()
        copy(server, client)


def attend(client):
    with client, contextlib.suppress(OSError, ValueError, IndexError):
        serve(client)


if quirk == "ipv6-only":
    listener = socket.create_server(("::1", int(sys.argv[3])), family=socket.AF_INET6)
else:
    listener = socket.create_server(("127.0.0.1", int(sys.argv[3]) if len(sys.argv) > 3 else 0))
if quirk == "password":
    time.sleep(0.05)
    print("starting up")
    print(json.dumps({"port": listener.getsockname()[1], "username": "me", "password": "made-up"}), flush=True)
while True:
    connection, _ = listener.accept()
    if quirk == "one-at-a-time":
        attend(connection)
    else:
        threading.Thread(target=attend, args=(connection,), daemon=True).start()
