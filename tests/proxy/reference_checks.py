"""Drives guardfuzz-ref proxy with clients that we did not write. reference_test.cpp runs it in the test network."""

import contextlib
import hashlib
import http.server
import json
import os
import pathlib
import socket
import ssl
import subprocess
import sys
import threading
import unittest

SECRET = "made-up-secret"
PROGRAM = sys.argv.pop(1)


class Echo(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while self.headers["Transfer-Encoding"] and (chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]):
            body += chunk
        reply = f"{self.headers['Host']} {self.headers['X-Key']} {hashlib.sha256(body).hexdigest()}".encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST

    def log_message(self, *_):
        pass


def serve(port, tls=None):
    server = http.server.ThreadingHTTPServer(("0.0.0.0", port), Echo)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def read_all(connection):
    return b"".join(iter(lambda: connection.recv(65536), b""))


class ReferenceProxy(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out server.pem"
        subprocess.run([*make.split(), "-subj", "/CN=server", "-addext", "subjectAltName=DNS:example.test"], check=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain("server.pem", "key.pem")
        serve(8080)
        serve(8443, tls)
        network = {
            "allowedDomains": ["example.test", "other.test", "loop.test"],
            "deniedDomains": ["third.test"],
            "tlsTerminate": {},
        }
        variable = {"name": "KEY", "mode": "mask", "injectHosts": ["example.test", "other.test"]}
        settings = {"sandbox": {"network": network, "credentials": {"envVars": [variable]}}}
        pathlib.Path("settings.json").write_text("\ufeff" + json.dumps(settings, indent=1), newline="\r\n")
        cls.proxy = subprocess.Popen(
            [PROGRAM, "proxy", "--settings", "settings.json", "--port", "0"],
            env=os.environ | {"KEY": SECRET, "SSL_CERT_FILE": "server.pem"},
            stdout=subprocess.PIPE,
        )
        announcement = json.loads(cls.proxy.stdout.readline())
        cls.port = announcement["port"]
        cls.placeholder = announcement["placeholders"]["KEY"]
        pathlib.Path("ca.pem").write_text(announcement["ca_certificate"])

    def tearDown(self):
        self.assertIn("example.test:8080", self.curl("http://example.test:8080/"))

    def curl(self, url, *options, scheme="http", body=b""):
        command = ["curl", "-sS", "-m60", "-x", f"{scheme}://127.0.0.1:{self.port}", "--cacert", "ca.pem", *options]
        command += ["-H", f"X-Key: {self.placeholder}", "--data-binary", "@-", url]
        return subprocess.run(command, input=body, capture_output=True, check=True).stdout.decode()

    def connect(self, first):
        connection = self.enterContext(socket.create_connection(("127.0.0.1", self.port), timeout=60))
        with contextlib.suppress(ConnectionError):
            connection.sendall(first)
        return connection

    def test_a_large_body_is_masked_over_verified_tls(self):
        body = (b"x" * 9973 + self.placeholder.encode()) * 200
        digest = hashlib.sha256(body.replace(self.placeholder.encode(), SECRET.encode())).hexdigest()
        for framing in ([], ["-H", "Transfer-Encoding: chunked"]):
            answer = self.curl("https://example.test:8443/", *framing, body=body)
            self.assertEqual(answer, f"example.test:8443 {SECRET} {digest}")

    def test_a_server_with_the_wrong_certificate_gets_nothing(self):
        self.assertIn("valid certificate for other.test", self.curl("https://other.test:8443/"))

    def test_tunnels_carry_large_bodies_untouched(self):
        body = os.urandom(5_000_000)
        expected = f"example.test:8080 {self.placeholder} {hashlib.sha256(body).hexdigest()}"
        for scheme, options in (("socks5h", []), ("http", ["-p"]), ("http", [])):
            self.assertEqual(self.curl("http://example.test:8080/", *options, scheme=scheme, body=body), expected)

    def test_refusals_say_why(self):
        self.assertIn("matches the deny entry 'third.test'", self.curl("http://third.test:8080/"))
        self.assertIn("no allow entry matches single:80", self.curl("http://single/"))
        self.assertIn("resolves to a loopback address", self.curl("http://loop.test:8080/"))
        self.assertIn("cannot connect to other.test:81", self.curl("http://other.test:81/"))
        self.assertEqual(read_all(self.connect(b"\5\1\0\5\1\0\3\6single\0P"))[:4], b"\5\0\5\2")

    def test_slow_clients_hold_up_nobody(self):
        for start in (b"", b"\5", b"CONNECT example.te", b"CONNECT example.test:8443 HTTP/1.1\r\n\r\n\x16") * 3:
            self.connect(start)
        for _ in range(300):
            self.connect(b"GET http://")

    def test_a_half_closed_client_gets_its_answer(self):
        tunnel = b"CONNECT example.test:8080 HTTP/1.1\r\n\r\nGET / HTTP/1.1\r\nHost: inner\r\n\r\n"
        for request, host in ((tunnel, b"inner"), (b"GET http://other.test:8080 HTTP/1.1\r\n\r\n", b"other.test:8080")):
            connection = self.connect(request)
            connection.shutdown(socket.SHUT_WR)
            self.assertIn(host + b" None", read_all(connection))

    def test_oversized_heads_are_refused(self):
        start = b"GET http://example.test:8080/"
        for rest in (b"a" * 3_000_000, b" HTTP/1.1\r\n" + b"A: b\r\n" * 500_000):
            self.assertIn(b" 400 ", read_all(self.connect(start + rest)))

    def test_a_second_request_is_never_passed_through(self):
        first = b"GET http://example.test:8080/ HTTP/1.1\r\n\r\n"
        self.assertEqual(read_all(self.connect(first + b"GET / HTTP/1.1\r\n\r\n")).count(b"200 OK"), 1)

    def test_a_tunnels_server_may_speak_first(self):
        with socket.create_server(("0.0.0.0", 2525)) as server:
            connection = self.connect(b"CONNECT example.test:2525 HTTP/1.1\r\n\r\n")
            with server.accept()[0] as accepted:
                accepted.sendall(b"hello")
        self.assertTrue(read_all(connection).endswith(b"hello"))

    def test_it_listens_on_loopback_only(self):
        with self.assertRaises(ConnectionRefusedError):
            socket.create_connection(("203.0.113.1", self.port))

    def test_the_network_has_no_way_out(self):
        self.assertEqual([name for _, name in socket.if_nameindex()], ["lo"])
        with self.assertRaisesRegex(OSError, "unreachable"):
            socket.create_connection(("203.0.113.99", 80))


unittest.main()
