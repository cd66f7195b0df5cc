"""Runs commands against real programs and prints what each did. Meant for a sandbox with no network.

Reads {"once", "before", "after", "commands"}. The first three are shell text: `once` starts what the scene needs,
`before` puts it into its first state, and what `after` prints is a command's effect. Listeners on loopback stand in
for every service, and add a line to ~/requests for each request.
"""
import base64
import gzip
import http.server
import json
import socket
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

LOG = Path.home() / 'requests'


def note(line):
    with LOG.open('a') as log:
        log.write(line.replace('\n', ' ') + '\n')


def resources(version, *rows):
    return {'kind': 'APIResourceList', 'groupVersion': version, 'resources': [
        {'name': kind.lower() + 's', 'singularName': kind.lower(), 'kind': kind, 'namespaced': kind != 'Namespace',
         'shortNames': [short], 'verbs': ['create', 'get', 'list', 'delete', 'patch']} for kind, short in rows]}


def helm_release():
    release = {'name': 'shop', 'version': 1, 'namespace': 'default', 'info': {'status': 'deployed'}, 'chart': {}}
    data = base64.b64encode(base64.b64encode(gzip.compress(json.dumps(release).encode()))).decode()
    labels = {'owner': 'helm', 'name': 'shop'}
    return {'kind': 'Secret', 'apiVersion': 'v1', 'metadata': {'name': 'sh.helm.release.v1.shop.v1', 'labels': labels}, 'data': {'release': data}}


def answer(method, path, body):
    """The least that lets each client get as far as its real request."""
    apps = {'groupVersion': 'apps/v1', 'version': 'v1'}
    pull = {'id': 'P', 'number': 7, 'state': 'OPEN', 'mergeStateStatus': 'CLEAN', 'headRefName': 'topic'}
    fixed = {
        '/api': {'kind': 'APIVersions', 'versions': ['v1']},
        '/apis': {'kind': 'APIGroupList', 'groups': [{'name': 'apps', 'versions': [apps], 'preferredVersion': apps}]},
        '/api/v1': resources('v1', ('Namespace', 'ns'), ('Pod', 'po'), ('Secret', 'sc'), ('PersistentVolumeClaim', 'pvc')),
        '/apis/apps/v1': resources('apps/v1', ('Deployment', 'deploy')),
        '/_ping': 'OK',
        '/version': {'major': '1', 'minor': '33', 'gitVersion': 'v1.33.0'},
    }
    if path in fixed:
        return 200, fixed[path]
    if path.endswith('/secrets') and method == 'GET':
        return 200, {'kind': 'SecretList', 'apiVersion': 'v1', 'items': [helm_release()]}
    if '/secrets/sh.helm' in path:
        return 200, helm_release()
    if path.endswith('/pods') and method == 'GET':
        pod = {'kind': 'Pod', 'apiVersion': 'v1', 'metadata': {'name': 'web', 'namespace': 'default'}}
        return 200, {'kind': 'PodList', 'apiVersion': 'v1', 'items': [pod]}
    if path.endswith('/graphql'):
        return 200, {'data': {'repository': {'pullRequest': pull}} if 'PullRequestByNumber' in body else {}}
    if '/releases/tags/' in path:
        return 200, {'id': 1, 'tag_name': 'v1', 'url': 'http://api.github.localhost/repos/shop/app/releases/1'}
    if path.endswith('/containers/app/json'):
        return 200, {'Id': 'app'}
    if path == '/demo' and method == 'GET':
        return 200, {'name': 'demo', '_rev': '1', 'dist-tags': {}, 'versions': {'0.1.0': {'name': 'demo', 'version': '0.1.0'}}}
    if path == '/reports':
        return 200, '<ListBucketResult><Contents><Key>a</Key><Size>1</Size><LastModified>2020-01-01T00:00:00Z</LastModified></Contents></ListBucketResult>'
    return 404, {'kind': 'Status', 'apiVersion': 'v1', 'status': 'Failure', 'reason': 'NotFound', 'code': 404}


class Web(http.server.BaseHTTPRequestHandler):
    def serve(self):
        body = self.rfile.read(int(self.headers.get('Content-Length', 0))).decode(errors='replace')
        path, _, query = self.path.removeprefix('http://api.github.localhost').partition('?')
        address = self.connection.getsockname()[0].removeprefix('::ffff:')
        headers = [self.headers.get(name, '') for name in ('User-Agent', 'From')]
        note('\t'.join([self.command, path, query, body.strip(), address, *headers]))
        status, value = answer(self.command, path, body)
        text = (value if isinstance(value, str) else json.dumps(value)).encode()
        self.send_response(status)
        self.send_header('Content-Type', 'application/json')
        self.send_header('Content-Length', str(len(text)))
        self.end_headers()
        self.wfile.write(text if self.command != 'HEAD' else b'')

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass


class WebServer(socketserver.ThreadingTCPServer):
    address_family = socket.AF_INET6
    daemon_threads = True


class MySql(socketserver.StreamRequestHandler):
    """Accepts any login and any statement."""

    def handle(self):
        def send(number, payload):
            self.wfile.write(len(payload).to_bytes(3, 'little') + bytes([number]) + payload)

        send(0, b'\x0a8.0.0\0\1\0\0\0saltsalt\0\x08\x82\x21\2\0\x08\0\x15' + bytes(10) + b'saltsaltsalt\0caching_sha2_password\0')
        while head := self.rfile.read(4):
            packet = self.rfile.read(int.from_bytes(head[:3], 'little'))
            note('LOGIN\t' + repr(packet[32:]) if head[3] else 'COMMAND\t' + packet[1:].decode())
            send(head[3] + 1, b'\0\0\0\2\0\0\0')


def shell(text):
    return subprocess.run(['bash', '-c', text], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)


scene = json.load(sys.stdin)
web = WebServer(('::', 80), Web, bind_and_activate=False)
web.socket = socket.socket(fileno=3)
web.server_activate()
for server in (web, socketserver.ThreadingTCPServer(('127.0.0.1', 3306), MySql)):
    threading.Thread(target=server.serve_forever, daemon=True).start()
started = shell(scene['once'])
effects = []
for command in scene['commands']:
    LOG.write_text('')
    prepared = shell(scene['before'])
    done = shell(command)
    (Path.home() / 'printed').write_text(done.stdout)
    effects.append({'effect': shell(scene['after']).stdout, 'log': started.stderr + prepared.stderr + done.stderr[-600:]})
json.dump(effects, sys.stdout)
