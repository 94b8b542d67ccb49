"""Takes all of a server's descriptors with idle connections, first to one port and then to the other."""

import socket
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

tcp, http = ((url.hostname, url.port) for url in map(urlsplit, sys.argv[1:]))
LARGER_THAN_A_SEGMENT = b"x" * (5 << 20)


def put(connection: socket.socket, value: bytes) -> bytes:
    connection.sendall(b"*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$%d\r\n%s\r\n" % (len(value), value))
    return connection.makefile("rb").readline().strip()


def expect(found: object, wanted: object) -> None:
    assert found == wanted, f"got {found!r}, not {wanted!r}"


for flooded in tcp, http:
    early = socket.create_connection(tcp, 30)
    expect(put(early, b"before"), b"+OK")
    idle = [socket.create_connection(flooded, 30) for _ in range(300)]
    idle += [socket.create_connection(address, 30) for address in (tcp, http)]
    time.sleep(1)
    expect(put(early, b"meanwhile"), b"+OK")
    time.sleep(2)  # The manifest is due.
    refusal = put(early, LARGER_THAN_A_SEGMENT)
    assert refusal.startswith(b"-ERR") and b"Too many open files" in refusal, refusal
    expect(put(early, b"still"), b"+OK")
    for connection in idle:
        connection.close()
    time.sleep(2)

    expect(put(socket.create_connection(tcp, 30), LARGER_THAN_A_SEGMENT), b"+OK")
    client = HTTPConnection(*http, timeout=30)
    for method, path, body in ("PUT", "/kv/k", b"afterwards"), ("GET", "/health", None):
        client.request(method, path, body)
        response = client.getresponse()
        text = response.read()
        assert response.status < 300, (path, response.status, text)
