"""Sends each call in today's spelling and in an old one, and expects the same verdict on both.

Usage: compare.py SDK-VERSION COMMAND...
"""

import http.client
import itertools
import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

OLD, NEW = "2025-03-26", "2026-07-28"
CLIENT = {"name": "test", "version": "1"}
sdk, number = sys.argv[1].split("-")
version = tuple(map(int, number.split(".")))
ids = itertools.count(1)


def since(**firsts):
    return sdk in firsts and version >= firsts[sdk]


def cases(mode, revision):
    """Yields the tool, the shop, what else to send, and whether the tool runs."""
    yield "open", "north", {}, True
    yield "disabled", "north", {}, False
    if sdk != "server" or version >= (2, 5):
        yield "early", "north", {}, False
        yield "late", "north", {}, False
        yield "open", "closed", {}, False
    if sdk == "fastmcp":
        yield "inner_open", "north", {}, True
        yield "inner_early", "north", {}, False
    if mode != "stdio" and since(server=(2, 1), fastmcp=(3,)):
        for tool in ("scoped", "tagged"):
            yield tool, "north", {"Authorization": "Bearer read"}, False
            yield tool, "north", {"Authorization": "Bearer write"}, True
    if mode != "stdio" and revision == NEW:
        yield "open", "north", {"Mcp-Name": "late"}, False
        yield "routed", "north", {"Mcp-Param-Shop": "north"}, True
        yield "routed", "north", {"Mcp-Param-Shop": "south"}, False
        yield "routed", "north", {}, False


def old_spellings(tool, shop):
    # The TypeScript hook refuses to move an argument that has a header. The Python hook can move it.
    if tool == "routed" and sdk == "server":
        return [("old_routed", {"shop": shop})]
    names = {"open": ["open"], "early": ["older_early"], "routed": ["routed"]}.get(tool, [])
    return [(name, {"store": shop}) for name in [f"old_{tool}", *names]]


class Client:
    def __init__(self, process, port, revision):
        self.process, self.port, self.revision = process, port, revision
        self.start({})

    def start(self, headers):
        self.session = {}
        if self.revision == OLD:
            self.ask("initialize", {"protocolVersion": OLD, "capabilities": {}, "clientInfo": CLIENT}, headers)
            self.send({"jsonrpc": "2.0", "method": "notifications/initialized"}, headers)

    def ask(self, method, params, headers):
        routing = {}
        if self.revision == NEW:
            meta = {"protocolVersion": NEW, "clientCapabilities": {}, "clientInfo": CLIENT}
            params = params | {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}}
            routing = {"MCP-Protocol-Version": NEW, "Mcp-Method": method, "Mcp-Name": params.get("name", "")}
        message = {"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params}
        return self.send(message, routing | headers)

    def send(self, message, headers):
        if not self.port:
            print(json.dumps(message), file=self.process.stdin, flush=True)
            if "id" not in message:
                return None
            return 200, next(reply for reply in map(json.loads, self.process.stdout) if "id" in reply)
        usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        headers = usual | {"Authorization": "Bearer read"} | self.session | headers
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        path = "/mcp" if since(mcp=(1, 9)) else "/mcp/"
        connection.request("POST", path, json.dumps(message), headers)
        response = connection.getresponse()
        if session := response.getheader("Mcp-Session-Id"):
            self.session = {"Mcp-Session-Id": session}
        # Some versions leave the stream open after an error, so this stops at the reply.
        lines = (line.removeprefix(b"data: ") for line in response)
        return response.status, next((json.loads(line) for line in lines if line.startswith(b"{")), {})


@contextmanager
def serve(mode):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with open("server.log", "w") as log:
        output = subprocess.PIPE if mode == "stdio" else log
        command = [*sys.argv[2:], mode, str(port)]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, stderr=log, text=True)
    try:
        while mode != "stdio" and not is_open(port):
            assert process.poll() is None, "The server ended. See server.log."
            time.sleep(0.1)
        yield process, None if mode == "stdio" else port
    finally:
        process.kill()
        process.wait()


def is_open(port):
    with socket.socket() as attempt:
        return attempt.connect_ex(("127.0.0.1", port)) == 0


def compare(client, mode):
    """Yields, for each old spelling, what is wrong with it, or None."""
    for tool, shop, headers, runs in cases(mode, client.revision):
        where = f"{sys.argv[1]}, {mode}, {client.revision}, {headers}"
        # A session may belong to the token that opened it.
        if "Authorization" in headers:
            client.start(headers)
        status, today = client.ask("tools/call", {"name": tool, "arguments": {"shop": shop}}, headers)
        assert (f"ran in {shop}" in str(today)) == runs, f"{where}: the guard of {tool} gave {today}"
        for name, arguments in old_spellings(tool, shop):
            got, old = client.ask("tools/call", {"name": name, "arguments": arguments}, headers)
            # A wrong Mcp-Name is quoted along with the name as sent, so only the status can be equal.
            is_same = got == status and ("Mcp-Name" in headers or old | {"id": 0} == today | {"id": 0})
            yield None if is_same else f"{where}: {tool} gave {status} {today}, but {name} {arguments} gave {got} {old}"


setups = [("stdio", OLD), ("stateful", OLD)]
# That release answers no call without a session, with or without the hook.
if sys.argv[1] != "sdk-1.10.0":
    setups += [("stateless", OLD)]
if since(server=(2,), mcp=(2,), fastmcp=(4,)):
    setups += [("stdio", NEW), ("stateless", NEW)]
verdicts = []
for mode, revision in setups:
    with serve(mode) as started:
        verdicts += compare(Client(*started, revision), mode)
if any(verdicts):
    sys.exit("\n".join(filter(None, verdicts)))
print(f"{sys.argv[1]}: {len(verdicts)} old calls got the answer of their tool.")
