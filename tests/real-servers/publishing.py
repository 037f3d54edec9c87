"""`probe --published` with the real npm, against a registry on loopback. Usage: publishing.py BINARY"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

BINARY = sys.argv[1]
SHOP = Path(__file__).parents[2] / "examples/shop"
KEY = "k-7f3a9c1e5b"


class Registry(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


with tempfile.TemporaryDirectory() as folder:
    project, shelf, seen = (Path(folder, name) for name in ("project", "shelf", "seen"))
    shelf.mkdir()
    project.mkdir()
    registry = ThreadingHTTPServer(("127.0.0.1", 0), partial(Registry, directory=shelf))
    threading.Thread(target=registry.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{registry.server_port}"
    environment = os.environ | {"npm_config_registry": address, "npm_config_cache": f"{folder}/cache", "SHOP_KEY": KEY}

    def run(*words):
        return subprocess.run(words, cwd=project, env=environment, capture_output=True, text=True)

    def publish(version, command):
        manifest = {"name": "shop", "version": version, "bin": {"shop": "server.py"}}
        manifest["scripts"] = {"postinstall": f"env > {seen}"}
        (project / "package.json").write_text(json.dumps(manifest))
        (project / "server.py").write_text(f"#!/usr/bin/env python3\n{command}")
        assert run("npm", "pack", "--pack-destination", shelf).returncode == 0
        manifest["dist"] = {"tarball": f"{address}/shop-{version}.tgz"}
        document = {"name": "shop", "dist-tags": {"latest": version}, "versions": {version: manifest}}
        (shelf / "shop").write_text(json.dumps(document))
        shutil.rmtree(f"{folder}/cache")

    def expect(code, part):
        done = run(BINARY, "probe", "--published")
        assert done.returncode == code and part in done.stdout, done.stdout + done.stderr

    shutil.copy(SHOP / "mcp-tools.json", project)
    shutil.copy(SHOP / "server.py", project)
    (project / "package.json").write_text('{"name": "shop", "version": "1.0.0", "bin": "server.py"}')
    entry = 'command = ["python3", "server.py"]\npackage = "."\npackage-command = ["shop"]'
    (project / "mcp-evolution.toml").write_text(f"[[server]]\n{entry}\n")

    expect(0, "has published nothing")
    publish("1.0.0", (SHOP / "server.py").read_text())
    expect(0, "shop 1.0.0")
    assert KEY not in seen.read_text()
    publish("1.0.1", "import forgotten")
    expect(1, "The published version 1.0.1 fails")

print("Each published release got the right verdict.")
