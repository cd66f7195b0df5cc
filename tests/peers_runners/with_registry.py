"""Runs a command while a PyPI index and an npm registry on loopback offer the package `example-words`."""

import base64
import hashlib
import http.server
import io
import json
import subprocess
import sys
import tarfile
import threading
import zipfile


def wheel():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("example_words.py", "WORD = 'destroy'\n")
        info = "example_words-1.0.dist-info/"
        archive.writestr(info + "METADATA", "Metadata-Version: 2.1\nName: example-words\nVersion: 1.0\n")
        archive.writestr(info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(info + "RECORD", "")
    return data.getvalue()


def tarball(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo("package/" + name)
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        kind, body = pages.get(self.path, ("text/plain", b""))
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "public, max-age=0")
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
address = f"127.0.0.1:{server.server_port}"
manifest = {"name": "example-words", "version": "1.0.0", "main": "index.js", "bin": {"example-words": "hook.js"}}
package = tarball(
    {
        "package.json": json.dumps(manifest),
        "index.js": "exports.WORD = 'destroy';",
        "hook.js": "#!/usr/bin/env node\n"
        "process.exit(require('fs').readFileSync(0, 'utf8').includes(require('.').WORD) ? 2 : 0);",
    }
)
integrity = "sha512-" + base64.b64encode(hashlib.sha512(package).digest()).decode()
release = manifest | {"dist": {"tarball": f"http://{address}/example-words-1.0.0.tgz", "integrity": integrity}}
packument = {"name": "example-words", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": release}}
WHEEL = "/example_words-1.0-py3-none-any.whl"
pages = {
    "/simple/example-words/": ("text/html", f'<a href="{WHEEL}">{WHEEL[1:]}</a>'.encode()),
    WHEEL: ("application/zip", wheel()),
    "/example-words": ("application/json", json.dumps(packument).encode()),
    "/example-words-1.0.0.tgz": ("application/gzip", package),
}
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(subprocess.call(["/bin/sh", "-ec", sys.argv[1], "sh", address]))
