"""Runs `init` in a project of each kind, and then its workflow in a shallow clone. Usage: first_run.py BINARY [WORD]

The shell steps run as they are. A setup action only puts an installed program on PATH, in whatever version that is.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml
from projects import PACKAGED, TOOLCHAINS, UNPACKAGED

BINARY = Path(sys.argv[1])
WORD = "".join(sys.argv[2:])
PROVIDED_BY = {
    "actions/checkout": None,
    "actions/setup-node": TOOLCHAINS / "node",
    "actions/setup-go": TOOLCHAINS / "go",
    "actions/setup-python": Path(sys.base_prefix, "bin"),
    "astral-sh/setup-uv": TOOLCHAINS / "uv",
    "pnpm/action-setup": TOOLCHAINS / "pnpm",
    "oven-sh/setup-bun": TOOLCHAINS / "bun",
    "reaatech/mcp-evolution/.github/actions/setup": BINARY.parent,
}
# How this machine reaches the registries.
KEPT_VARIABLES = ("SSL_CERT", "NODE_EXTRA_CA", "PIP_CERT", "REQUESTS_CA", "COREPACK_", "HTTPS_PROXY")


def run_workflow(origin, work):
    """Returns whether the job passed, and the comment."""
    clone, home = work / "clone", work / "home"
    shutil.rmtree(clone, ignore_errors=True)
    home.mkdir(exist_ok=True)
    subprocess.run(["git", "clone", "--quiet", "--depth", "2", origin.as_uri(), clone], check=True)
    environment = {name: value for name, value in os.environ.items() if name.startswith(KEPT_VARIABLES)} | {
        "CI": "true",
        "HOME": str(home),
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        "GITHUB_PATH": str(work / "path"),
        "GITHUB_STEP_SUMMARY": str(work / "summary"),
    }
    for name in ("path", "summary"):
        (work / name).write_text("")
    # What the runners have by themselves. Poetry stands in for pipx, which would install it.
    path = [
        home / "bin",
        TOOLCHAINS / "yarn",
        TOOLCHAINS / "poetry",
        Path(shutil.which("cargo")).parent,
        "/usr/bin",
        "/bin",
    ]
    (home / "bin").mkdir(exist_ok=True)

    workflow = yaml.safe_load((clone / ".github/workflows/mcp-evolution.yml").read_text())
    *steps, gate = workflow["jobs"]["contract"]["steps"]
    for step in steps:
        assert "TODO" not in step.get("name", ""), step
        # Such a step changes a setting of the machine.
        if "github-hosted" in step.get("if", ""):
            continue
        if "uses" in step:
            files = [value for name, value in step.get("with", {}).items() if name.endswith("file")]
            assert all((clone / file).exists() for file in files), step
            path[1:1] = filter(None, [PROVIDED_BY[step["uses"].split("@")[0]]])
            continue
        added = (work / "path").read_text().splitlines()
        environment["PATH"] = os.pathsep.join(map(str, added + path))
        # Corepack must not put its links into the toolchain that all projects share.
        line = step["run"].replace("corepack enable", f"corepack enable --install-directory {home}/bin")
        folder = clone / step.get("working-directory", "")
        done = subprocess.run(["bash", "-ec", line], cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0 or step.get("continue-on-error"), f"{line}\n{done.stdout}{done.stderr}"

    inputs = {f"INPUT_{name.upper()}": value for name, value in (gate["with"] | {"base-ref": "HEAD~1"}).items()}
    done = subprocess.run([BINARY, "action"], cwd=clone, env=environment | inputs, capture_output=True)
    return done.returncode == 0, (work / "summary").read_text()


def try_project(name, project):
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        root = work / "project"
        project.create(root)
        project.shell(root / project.folder, f"{BINARY} init {' '.join(project.command)}")
        project.commit(root)
        started = time.monotonic()
        passed, comment = run_workflow(root, work)
        seconds = time.monotonic() - started
        assert passed and "first baseline" in comment, f"{name}\n{comment}"
        assert ("The installed package" in comment) == (name in PACKAGED), f"{name}\n{comment}"

        tools = root / project.tools_file
        tools.write_text(tools.read_text().replace('"maximum": 100', '"maximum": 50'))
        project.commit(root)
        passed, comment = run_workflow(root, work)
        assert not passed and "stale-snapshot" in comment and "from 100 to 50" in comment, f"{name}\n{comment}"
        assert re.search(r"The rehearsal of \S+ reached (\d+) of \1 tools?\.", comment), f"{name}\n{comment}"

        project.shell(root, project.build)
        project.shell(root, f"{BINARY} snapshot")
        project.commit(root)
        passed, comment = run_workflow(root, work)
        assert not passed and "This call now fails" in comment and "stale" not in comment, f"{name}\n{comment}"
        return f"| {name} | green, {seconds:.0f} s | {'yes' if name in PACKAGED else 'no'} | red | red |"


chosen = {name: project for name, project in (PACKAGED | UNPACKAGED).items() if WORD in name}
print("| Project | First run | Packed | A break, snapshot stale | A break, snapshot refreshed |\n" + "| --- " * 5 + "|")
with ThreadPoolExecutor(2) as pool:
    for row in pool.map(try_project, chosen, chosen.values()):
        print(row, flush=True)
