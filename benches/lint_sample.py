#!/usr/bin/env python3
"""Lint every snapshot below a folder, and print a seeded sample of each rule's findings for labelling.

Usage: lint_sample.py BINARY FOLDER [SEED]
"""

import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

CLIENTS = "anthropic,openai,openai-strict,gemini,bedrock,vscode,cursor"
SAMPLE = 20


def main(binary: str, folder: str, seed: str = "1") -> None:
    files = sorted(Path(folder).glob("*/*.json"))
    command = [binary, "lint", "--json", "--client", CLIENTS, *map(str, files)]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    tools = len(report["tokens"]["tools"])
    totals: dict[tuple[str, str], int] = defaultdict(int)
    # A finding that lasts through several releases is sampled once.
    distinct: dict[tuple[str, str], dict[tuple[str, str, str], str]] = defaultdict(dict)
    for finding in report["findings"]:
        rule, file = (finding["rule"], finding["level"]), Path(finding["file"])
        totals[rule] += 1
        distinct[rule][file.parent.name, finding["path"], finding["message"]] = file.name
    print(f"# {tools} tools in {len(files)} snapshots")
    for rule, findings in sorted(distinct.items()):
        print(f"# {' '.join(rule)}: {len(findings)} distinct, {100 * totals[rule] / tools:.1f} per 100 tools")
        for key in random.Random(int(seed)).sample(sorted(findings), min(SAMPLE, len(findings))):
            server, path, message = key
            print(*rule, f"{server}/{findings[key]}", path, message, sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
