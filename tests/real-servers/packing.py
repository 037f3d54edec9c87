"""`probe --packed` on small projects of our own, with the real package managers. Usage: packing.py BINARY [WORD]"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from projects import NODE_BUILD, PACKAGED, node, with_pip

BINARY = sys.argv[1]
WORD = "".join(sys.argv[2:])


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in files if "__pycache__" not in path.parts}


def check(name, project, code, *words, arguments=(), interrupt_at=None, **variables):
    if WORD not in name:
        return
    with tempfile.TemporaryDirectory() as folder:
        root, scratch = Path(folder, "project"), Path(folder, "scratch")
        scratch.mkdir()
        project.create(root)
        command = ["--", *project.command, *arguments]
        place = {"cwd": root / project.folder, "env": project.environment(), "text": True}
        subprocess.run([BINARY, "snapshot", *command], check=True, capture_output=True, **place)
        before, started = contents(root), time.monotonic()
        place["env"] |= {"TMPDIR": str(scratch)} | variables
        words_of_run = [BINARY, "probe", "--packed", *command]
        run = subprocess.Popen(words_of_run, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **place)
        if interrupt_at:
            while run.poll() is None and not list(scratch.glob(interrupt_at)):
                time.sleep(0.05)
            os.kill(run.pid, signal.SIGINT)
        output = run.communicate()[0]
        assert run.returncode == code and all(word in output for word in words), f"{name}\n{output}"
        assert contents(root) == before, f"{name} changed the checkout"
        assert not list(scratch.glob("mcp-evolution-*")), f"{name} left its scratch folder"
        print(f"{name}: exit {code} after {time.monotonic() - started:.1f} s")
        if WORD:
            print(output)


for title, healthy in PACKAGED.items():
    check(title, healthy, 0, "The installed package", "0 warnings")

check("relative paths", node("npm"), 0, arguments=["src/tools.js", "./.gitignore"])
for script in ("prepack", "prepublishOnly"):
    builds_late = node("npm", scripts={script: NODE_BUILD})
    builds_late.build, builds_late.command = "npm install", ["node", "src/main.js"]
    check(f"a build in {script}", builds_late, 0)

check("a file left out", node("npm", files=["dist/main.js"]), 1, "The checkout starts", "dist/tools.js is in the check")
check("no file for the command", node("npm", bin="dist/cli.js"), 1, "dist/cli.js, the file of its command")
only_for_development = node("npm", dependencies={}, devDependencies={"ms": "^2"})
check("a development dependency", only_for_development, 1, "ms is only a development")
check(
    "a failing install", node("npm", scripts={"build": NODE_BUILD, "postinstall": "test -d src"}), 1, "install-failed"
)
check("a module left out", with_pip('[tool.setuptools]\npackages = ["shop"]\n'), 1, "shop/menu/__init__.py is in the")

DOWN = "http://127.0.0.1:9"
check("npm without a registry", node("npm"), 2, "could not use its registry", npm_config_registry=DOWN)
check("pip without a registry", with_pip(), 2, "could not use its registry", PIP_INDEX_URL=DOWN, PIP_RETRIES="0")
check("uv without a registry", PACKAGED["uv"], 2, "could not use its registry", UV_DEFAULT_INDEX=DOWN)
slow = node("npm", scripts={"build": NODE_BUILD, "prepack": "touch started && sleep 600"})
check("Ctrl-C", slow, 2, "interrupted", interrupt_at="mcp-evolution-*/copy/started")
print("Every package got the right verdict.")
