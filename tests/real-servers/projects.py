"""Small projects for each toolchain. Each server has one tool, whose `maximum` is 100."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

TOOLCHAINS = Path(__file__).resolve().parents[2] / "target/toolchains"
TOOLS = json.dumps(
    [
        {
            "name": "search_menu",
            "description": "Finds drinks.",
            "inputSchema": {"type": "object", "properties": {"limit": {"type": "integer", "maximum": 100}}},
            "annotations": {"readOnlyHint": True},
        }
    ]
)
HANDSHAKE = json.dumps(
    {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}
)

NODE_SERVER = f"""#!/usr/bin/env node
import {{ readFileSync }} from "node:fs";
import {{ createInterface }} from "node:readline";
import "ms";
import {{ TOOLS }} from "MODULE";
process.argv.slice(2).forEach((file) => readFileSync(file));
const results = {{ initialize: {HANDSHAKE}, "tools/list": {{ tools: TOOLS }}, "tools/call": {{ content: [] }} }};
createInterface({{ input: process.stdin }}).on("line", (line) => {{
  const {{ id, method }} = JSON.parse(line);
  const answer = results[method] ? {{ result: results[method] }} : {{ error: {{ code: -32601, message: "" }} }};
  if (id !== undefined) console.log(JSON.stringify({{ jsonrpc: "2.0", id, ...answer }}));
}});
"""
NODE_BUILD = "node -e \"require('fs').cpSync('src', 'dist', {recursive: true})\""
PYTHON_SERVER = f"""import json, sys
import six
from MODULE import TOOLS

def main():
    results = {{"initialize": {HANDSHAKE}, "tools/list": {{"tools": TOOLS}}, "tools/call": {{"content": []}}}}
    for request in map(json.loads, sys.stdin):
        result = results.get(request["method"])
        answer = {{"result": result}} if result else {{"error": {{"code": -32601, "message": ""}}}}
        if "id" in request:
            print(json.dumps({{"jsonrpc": "2.0", "id": request["id"], **answer}}), flush=True)

if __name__ == "__main__":
    main()
"""
PYTHON_TOOLS = f"import json\nTOOLS = json.loads('{TOOLS}')\n"
IGNORED = "node_modules\ndist\n.venv\n__pycache__\n*.egg-info\nbuild\ntarget\n/bin\n.yarn\n"


@dataclass
class Project:
    files: dict
    # The shell line with which its author installs and builds it.
    build: str
    # What starts the server, in `folder`.
    command: list
    # The file that holds the tool.
    tools_file: str
    folder: str = "."
    toolchains: list = field(default_factory=list)

    def environment(self):
        folders = [str(TOOLCHAINS / name) for name in self.toolchains]
        return os.environ | {"PATH": os.pathsep.join([*folders, os.environ["PATH"]])}

    def shell(self, root, line):
        done = subprocess.run(["bash", "-ec", line], cwd=root, env=self.environment(), capture_output=True, text=True)
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        return done.stdout

    def create(self, root):
        shutil.rmtree(root, ignore_errors=True)
        for name, content in ({".gitignore": IGNORED} | self.files).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
        self.shell(root, "git init --quiet --initial-branch main")
        self.shell(root, self.build)
        self.commit(root)

    def commit(self, root):
        self.shell(root, "git add . && git -c user.name=Test -c user.email=test@example.com commit -qm Edit")


def manifest(name, **more):
    usual = {"name": name, "version": "1.0.0", "type": "module", "files": ["dist"], "scripts": {"build": NODE_BUILD}}
    return usual | more


def node(manager, toolchains=(), **more):
    files = {
        "package.json": manifest("shop-mcp", **{"bin": "dist/main.js", "dependencies": {"ms": "^2.1.0"}} | more),
        "src/main.js": NODE_SERVER.replace("MODULE", "./tools.js"),
        "src/tools.js": f"export const TOOLS = {TOOLS};",
    }
    command = ["bun" if manager == "bun" else "node", "dist/main.js"]
    build = f"{manager} install && {manager} run build"
    return Project(files, build, command, "src/tools.js", toolchains=list(toolchains))


def node_workspace(manager, toolchains=(), sibling="workspace:*", root=None, files=None):
    dependencies = {"ms": "^2.1.0", "@shop/tools": sibling}
    files = (files or {}) | {
        "package.json": {"name": "root", "private": True} | ({"workspaces": ["packages/*"]} if root is None else root),
        "packages/server/package.json": manifest("shop-mcp", bin="dist/main.js", dependencies=dependencies),
        "packages/server/src/main.js": NODE_SERVER.replace("MODULE", "@shop/tools"),
        "packages/tools/package.json": manifest("@shop/tools", main="dist/index.js"),
        "packages/tools/src/index.js": f"export const TOOLS = {TOOLS};",
    }
    build = f"{manager} install; for name in tools server; do (cd packages/$name && {manager} run build); done"
    command = ["node", "dist/main.js"]
    return Project(files, build, command, "packages/tools/src/index.js", "packages/server", list(toolchains))


def pyproject(name, backend, dependencies=(), more=""):
    backends = {"hatchling": "hatchling.build", "poetry-core": "poetry.core.masonry.api"}
    return (
        f'[build-system]\nrequires = ["{backend}"]\n'
        f'build-backend = "{backends.get(backend, "setuptools.build_meta")}"\n'
        f'[project]\nname = "{name}"\nversion = "1.0.0"\nrequires-python = ">=3.11"\n'
        f"dependencies = {json.dumps(list(dependencies))}\n{more}"
    )


SCRIPT = '[project.scripts]\nshop = "shop.main:main"\n'


def python(backend, build, command, toolchains=(), more=""):
    files = {
        "pyproject.toml": pyproject("shop", backend, ["six>=1.16"], SCRIPT + more),
        "shop/__init__.py": "",
        "shop/main.py": PYTHON_SERVER.replace("MODULE", "shop.menu.tools"),
        "shop/menu/__init__.py": "",
        "shop/menu/tools.py": PYTHON_TOOLS,
    }
    return Project(files, build, command, "shop/menu/tools.py", toolchains=list(toolchains))


def with_pip(more=""):
    build = "python3 -m venv .venv && .venv/bin/pip install --quiet six==1.16.0"
    return python("setuptools", build, [".venv/bin/python", "-m", "shop.main"], more=more)


def uv_workspace():
    source = "[tool.uv.sources]\nshop-tools = { workspace = true }\n"
    files = {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["packages/*"]\n',
        "packages/server/pyproject.toml": pyproject("shop", "hatchling", ["six", "shop-tools"], SCRIPT + source),
        "packages/server/src/shop/__init__.py": "",
        "packages/server/src/shop/main.py": PYTHON_SERVER.replace("MODULE", "shop_tools"),
        "packages/tools/pyproject.toml": pyproject("shop-tools", "hatchling"),
        "packages/tools/src/shop_tools/__init__.py": PYTHON_TOOLS,
    }
    tools_file = "packages/tools/src/shop_tools/__init__.py"
    return Project(files, "uv sync --all-packages", ["uv", "run", "shop"], tools_file, "packages/server", ["uv"])


PACKAGED = {
    "npm": node("npm"),
    "npm workspace": node_workspace("npm", sibling="^1.0.0"),
    "pnpm": node("pnpm", ["pnpm"]),
    "pnpm workspace": node_workspace(
        "pnpm", ["pnpm"], root={}, files={"pnpm-workspace.yaml": "packages: [packages/*]"}
    ),
    "yarn 1 workspace": node_workspace("yarn", ["yarn"], sibling="1.0.0"),
    "yarn 4 workspace": node_workspace(
        "yarn",
        ["berry"],
        root={"workspaces": ["packages/*"], "packageManager": "yarn@4.9.1"},
        files={".yarnrc.yml": "nodeLinker: node-modules\nnpmRegistryServer: https://registry.npmjs.org\n"},
    ),
    "bun": node("bun", ["bun"]),
    "bun workspace": node_workspace("bun", ["bun"]),
    "uv": python("hatchling", "uv sync", ["uv", "run", "shop"], ["uv"]),
    "uv workspace": uv_workspace(),
    "poetry": python("poetry-core", "poetry install", ["poetry", "run", "shop"], ["poetry"]),
    "pip": with_pip(),
}

GO_SERVER = f"""package main

import (
	"encoding/json"
	"fmt"
	"os"
)

func main() {{
	results := map[string]string{{"initialize": `{HANDSHAKE}`, "tools/list": `{{"tools": {TOOLS}}}`}}
	results["tools/call"] = `{{"content": []}}`
	for decoder := json.NewDecoder(os.Stdin); ; {{
		var request struct {{
			Id     json.RawMessage
			Method string
		}}
		if decoder.Decode(&request) != nil {{
			return
		}}
		answer := `"error": {{"code": -32601, "message": ""}}`
		if result, found := results[request.Method]; found {{
			answer = `"result": ` + result
		}}
		if request.Id != nil {{
			fmt.Printf(`{{"jsonrpc": "2.0", "id": %s, %s}}`+"\\n", request.Id, answer)
		}}
	}}
}}
"""
RUST_SERVER = f"""fn main() {{
    for line in std::io::stdin().lines().map(Result::unwrap) {{
        let Some((_, rest)) = line.split_once("\\"id\\":") else {{ continue }};
        let id = rest.split(',').next().unwrap();
        let answer = match rest.split('"').nth(3).unwrap() {{
            "initialize" => r#""result": {HANDSHAKE}"#,
            "tools/list" => r#""result": {{"tools": {TOOLS}}}"#,
            "tools/call" => r#""result": {{"content": []}}"#,
            _ => r#""error": {{"code": -32601, "message": ""}}"#,
        }};
        println!(r#"{{{{"jsonrpc": "2.0", "id": {{id}}, {{answer}}}}}}"#);
    }}
}}
"""

UNPACKAGED = {
    "pip, a script": Project(
        {"requirements.txt": "six\n", "main.py": PYTHON_SERVER.replace("MODULE", "menu"), "menu.py": PYTHON_TOOLS},
        "python3 -m venv .venv && .venv/bin/pip install --quiet six",
        [".venv/bin/python", "main.py"],
        "menu.py",
    ),
    "go": Project(
        {"go.mod": "module example.com/shop\n\ngo 1.21\n", "cmd/shop/main.go": GO_SERVER},
        "go build -o bin/shop ./cmd/shop",
        ["./bin/shop"],
        "cmd/shop/main.go",
        toolchains=["go"],
    ),
    "rust workspace": Project(
        {
            "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
            "shop/Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
            "shop/src/main.rs": RUST_SERVER,
        },
        "cargo build",
        ["target/debug/shop"],
        "shop/src/main.rs",
    ),
}
