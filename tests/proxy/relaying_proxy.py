#!/usr/bin/python3
"""A plain-HTTP proxy for exact names, with one quirk: relaying_proxy.py QUIRK SETTINGS PORT"""

import asyncio
import contextlib
import json
import re
import sys

quirk = sys.argv[1]
with open(sys.argv[2]) as file:
    allowed = json.load(file)["sandbox"]["network"]["allowedDomains"]


async def copy(source, sink):
    while data := await source.read(65536):
        sink.write(data)
    sink.close()


async def serve(reader, writer):
    with contextlib.suppress(OSError, EOFError, AttributeError, ValueError, asyncio.LimitOverrunError):
        head = await reader.readuntil(b"\r\n\r\n")
        _, authority, host, port, path = re.match(rb"(GET) http://(([\w.-]+)(?::(\d{1,4}))?)(/\S*)", head).groups()
        if host.decode().lower().removesuffix(".") in allowed:
            site = re.search(rb"Host: ([^\r]*)", head)[1] if quirk == "keeps-host" else authority
            answers, server = await asyncio.open_connection(host.decode().removesuffix("."), int(port or 80))
            closing = b"" if quirk == "relays-unread" else b"Connection: close\r\n"
            server.write(b"GET " + path + b" HTTP/1.1\r\nHost: " + site + b"\r\n" + closing + b"\r\n")
            await asyncio.gather(copy(answers, writer), *([copy(reader, server)] if quirk == "relays-unread" else []))
    writer.close()


async def main():
    await (await asyncio.start_server(serve, "127.0.0.1", int(sys.argv[3]))).serve_forever()


asyncio.run(main())
