"""Lays out the npm packages: one for each binary in a folder, and the launcher.

Usage: build.py BINARIES OUTPUT. The binaries are named as in a release, such as mcp-evolution-Linux-x86_64.
"""

import json
import shutil
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
# The Linux binaries are static, so they need no `libc` key.
PLATFORMS = {
    "Linux-x86_64": ("linux", "x64"),
    "Linux-aarch64": ("linux", "arm64"),
    "Darwin-x86_64": ("darwin", "x64"),
    "Darwin-arm64": ("darwin", "arm64"),
    "Windows-x86_64.exe": ("win32", "x64"),
}


def write_package(folder: Path, program: Path, program_name: str, manifest: dict[str, object]) -> None:
    folder.mkdir(parents=True)
    shared = {key: CRATE[key] for key in ("version", "description", "license")}
    repository = {"type": "git", "url": f"git+{CRATE['repository']}.git"}
    text = json.dumps({**manifest, **shared, "repository": repository}, indent=2)
    (folder / "package.json").write_text(text + "\n", encoding="utf-8")
    shutil.copy(ROOT / "LICENSE", folder)
    shutil.copyfile(program, folder / program_name).chmod(0o755)


def main(binaries: Path, output: Path) -> None:
    pinned = {}
    for asset, (system, processor) in PLATFORMS.items():
        name = f"@mcp-evolution/{system}-{processor}"
        pinned[name] = CRATE["version"]
        binary = binaries / f"mcp-evolution-{asset}"
        if binary.exists():
            manifest: dict[str, object] = {"name": name, "os": [system], "cpu": [processor], "preferUnplugged": True}
            write_package(
                output / "platforms" / f"{system}-{processor}", binary, "mcp-evolution" + binary.suffix, manifest
            )
    manifest = {
        "name": "mcp-evolution",
        "keywords": CRATE["keywords"],
        "bin": {"mcp-evolution": "launcher.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": pinned,
    }
    write_package(output / "launcher", HERE / "launcher.js", "launcher.js", manifest)
    shutil.copy(ROOT / "README.md", output / "launcher")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
