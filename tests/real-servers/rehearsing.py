"""`rehearse` on published servers, which run only in its sandbox. Usage: rehearsing.py BINARY [WORD]"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

BINARY = sys.argv[1]
WORD = "".join(sys.argv[2:])
HOME = Path("rehearsed").resolve()


@dataclass
class Server:
    package: str
    variables: str
    arguments: tuple = ()
    on_pypi: bool = False
    rehearsal: str = ""


class Fault(NamedTuple):
    expected: str  # TOOL CATEGORY [ARGUMENT]
    file: str
    old: str
    new: str  # It replaces the first occurrence.


# At any other address it takes the API for a self-hosted one, whose tools survive fresh dependencies.
ATLASSIAN_CLOUD = """[server.rehearsal]
env = { JIRA_URL = "https://shop.atlassian.net", CONFLUENCE_URL = "https://shop.atlassian.net/wiki" }
"""
SERVERS = {
    "notion": Server("@notionhq/notion-mcp-server", "NOTION_TOKEN"),
    "gitlab": Server("@zereight/mcp-gitlab", "GITLAB_PERSONAL_ACCESS_TOKEN"),
    "firecrawl": Server("firecrawl-mcp", "FIRECRAWL_API_KEY"),
    "supabase": Server("@supabase/mcp-server-supabase", "SUPABASE_ACCESS_TOKEN"),
    "atlassian": Server(
        "mcp-atlassian",
        "JIRA_URL JIRA_USERNAME JIRA_API_TOKEN CONFLUENCE_URL CONFLUENCE_USERNAME CONFLUENCE_API_TOKEN",
        on_pypi=True,
        rehearsal=ATLASSIAN_CLOUD,
    ),
    "iam": Server(
        "awslabs.iam-mcp-server",
        "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY",
        ("--allow-write", "--no-confirmation"),
        on_pypi=True,
    ),
    "grafana": Server("mcp-grafana", "GRAFANA_URL GRAFANA_SERVICE_ACCOUNT_TOKEN", on_pypi=True),
    "sentry": Server("@sentry/mcp-server", "SENTRY_ACCESS_TOKEN"),
    "airtable": Server("airtable-mcp-server", "AIRTABLE_API_KEY"),
    "exa": Server("exa-mcp-server", "EXA_API_KEY"),
    "line": Server("@line/line-bot-mcp-server", "CHANNEL_ACCESS_TOKEN DESTINATION_USER_ID"),
    "perplexity": Server("@perplexity-ai/mcp-server", "PERPLEXITY_API_KEY"),
    "resend": Server("resend-mcp", "RESEND_API_KEY"),
    "tavily": Server("tavily-mcp", "TAVILY_API_KEY"),
    "trello": Server("@delorenj/mcp-server-trello", "TRELLO_API_KEY TRELLO_TOKEN"),
}


def install(name, release):
    """A release is a version, or VERSION@DAY for the dependencies of that day."""
    server, folder = SERVERS[name], HOME / f"{name}-{release}"
    version, _, day = release.partition("@")
    if not (folder / "installed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        if server.on_pypi:
            subprocess.run(["uv", "venv", "--quiet", "--clear", "--no-project", folder], check=True)
            words = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--only-binary", ":all:"]
            words += ["--python", folder, f"{server.package}=={version}", *(["--exclude-newer", day] if day else [])]
        else:
            words = ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefer-offline"]
            words += ["--prefix", folder, f"{server.package}@{version}", *(["--before", day] if day else [])]
        subprocess.run(words, check=True)
        (folder / "installed").touch()
    return folder


def configuration(name, folder, is_bare):
    """A bare one has only placeholder variables."""
    server = SERVERS[name]
    if server.on_pypi:
        command = [folder / "bin" / server.package]
    else:
        package = folder / "node_modules" / server.package
        programs = json.loads((package / "package.json").read_text())["bin"]
        command = ["node", package / (programs if isinstance(programs, str) else next(iter(programs.values())))]
    variables = ", ".join(f'{key} = "${{{key}}}"' for key in server.variables.split())
    return (
        f'[[server]]\nsnapshot = "mcp-tools.json"\ncommand = {json.dumps([*map(str, command), *server.arguments])}\n'
        f"env = {{ {variables} }}\n{'' if is_bare else server.rehearsal}"
    )


def rehearse(name, base, head, *flags):
    """Without a base, the first commit has no server."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        git = ["git", "-C", root, "-c", "user.name=Test", "-c", "user.email=test@example.com"]

        def declare(release):
            (root / "mcp-tools.json").write_text("[]\n")
            (root / "mcp-evolution.toml").write_text(configuration(name, release, is_bare=not base))

        if base:
            declare(base)
        for words in (["init", "-q"], ["add", "."], ["commit", "-q", "--allow-empty", "-m", "Base"]):
            subprocess.run(git + words, check=True)
        declare(head)
        started = time.monotonic()
        run = subprocess.run(
            [BINARY, "rehearse", "--base-ref", "HEAD", *flags], cwd=root, capture_output=True, text=True
        )
        return run, time.monotonic() - started


def report(name, base, head):
    run, seconds = rehearse(name, base, head, "--json")
    assert run.returncode in (0, 1), f"{name}\n{run.stdout}{run.stderr}"
    found = json.loads(run.stdout)
    assert found["reached"]["of"], f"{name} did not start\n{run.stdout}"
    assert not base or found["rehearsals"][0]["base"] == "compared", f"{name} was not compared\n{run.stdout}"
    found["breaks"] = [change for change in found["changes"] if change["type"] == "breaking"]
    assert run.returncode == bool(found["breaks"]), run.stdout
    return found | {"seconds": seconds}


def show(found):
    for each in found["breaks"] + found["cautions"]:
        print(f"  {each.get('category') or each['name']} {each['toolName']}: {each['description']}")


def reach(name, release):
    found = report(name, None, install(name, release))
    count, tools = found["reached"]["count"], found["reached"]["of"]
    print(f"reach {name} {release}: {count} of {tools} tools in {found['seconds']:.1f} s", flush=True)
    return count, tools


def upgrade(title, name, old, new, broken=()):
    """`broken` has tools that must break. Without any, none may."""
    title = f"{title} {name} {old} to {new}"
    if WORD not in title:
        return None
    found = report(name, install(name, old), install(name, new))
    print(f"{title}: {len(found['breaks'])} breaks, {len(found['cautions'])} cautions in {found['seconds']:.1f} s")
    if WORD:
        show(found)
    tools = {change["toolName"] for change in found["breaks"]}
    if not tools >= set(broken) or (tools and not broken):
        problems.append(f"{title} breaks {sorted(tools)}, and should break {sorted(broken)}")
    return found


def plant(name, release, faults):
    """Returns how many of the faults gave their break."""
    original, copy = install(name, release), HOME / f"{name}-planted"
    shutil.rmtree(copy, ignore_errors=True)
    subprocess.run(["cp", "-al", original, copy], check=True)

    def replace(pattern, old, new):
        (path,) = copy.glob(pattern)
        text, mode = path.read_text(), path.stat().st_mode
        assert old in text, f"{path} has no {old}"
        path.unlink()  # It is a hard link to the original.
        path.write_text(text.replace(old, new, 1))
        path.chmod(mode)

    if SERVERS[name].on_pypi:
        replace(f"bin/{SERVERS[name].package}", str(original), str(copy))
    for fault in faults:
        replace(fault.file, fault.old, fault.new)
    found = report(name, original, copy)
    shutil.rmtree(copy)
    if WORD:
        show(found)
    caught = 0
    for fault in faults:
        tool, category, *argument = fault.expected.split()
        if any(
            (change["toolName"], change["category"]) == (tool, category) and "".join(argument) in change["description"]
            for change in found["breaks"]
        ):
            caught += 1
        else:
            print(f"  missed: {fault.expected}")
    print(f"planted {name}: {caught} of {len(faults)} caught in {found['seconds']:.1f} s", flush=True)
    return caught


def airtable(file):
    return f"node_modules/airtable-mcp-server/dist/**/{file}.js"


TAVILY = "node_modules/tavily-mcp/build/index.js"
GITLAB = "node_modules/@zereight/mcp-gitlab/build/index.js"
GITLAB_TOOLS = "node_modules/@zereight/mcp-gitlab/build/tools/"
BLAME = 'url.searchParams.append("ref", options.ref);\n    if (options.range_start'
IAM = "lib/*/site-packages/awslabs/iam_mcp_server/server.py"
NOTE = "args.issue_iid, args.discussion_id, args.body, args.created_at);"
LEAK = ".catch((error) => { throw new Error(`${error.message} with ${ctx.airtableService.apiKey}`); });"
TOUCH = "await ctx.airtableService.updateTable(args.baseId, 'log', {}).catch(() => {}); const schema ="

FAULTS = {
    ("airtable", "1.14.0"): [
        Fault(
            "create_comment argument_dropped parentCommentId", airtable("create-comment"), ", args.parentCommentId", ""
        ),
        Fault("create_field argument_dropped", airtable("create-field"), "args.nested.field", "args.nested.feild"),
        Fault("create_record call_fails", airtable("create-record"), ".createRecord(", ".createRecords("),
        Fault(
            "create_table argument_dropped description", airtable("create-table"), "args.description", "args.summary"
        ),
        Fault(
            "delete_records refusal_swallowed", airtable("delete-records"), "recordIds);", "recordIds).catch(() => []);"
        ),
        Fault("describe_table call_fails", airtable("describe-table"), "schema.tables.find", "schema.tabels.find"),
        Fault(
            "get_record read_only_writes",
            airtable("airtableService"),
            "`, AirtableRecordSchema);",
            "`, AirtableRecordSchema, { method: 'DELETE' });",
        ),
        Fault(
            "list_bases refusal_swallowed",
            airtable("list-bases"),
            "listBases()",
            "listBases().catch(() => ({ bases: [] }))",
        ),
        Fault("list_comments argument_dropped pageSize", airtable("list-comments"), "args.pageSize", "args.page_size"),
        Fault("list_records argument_dropped view", airtable("list-records"), "view: args.view,", ""),
        Fault(
            "list_records argument_dropped direction",
            airtable("airtableService"),
            "if (sortOption.direction)",
            "if (sortOption.order)",
        ),
        Fault("list_tables read_only_writes", airtable("list-tables"), "const schema =", TOUCH),
        Fault("search_records argument_dropped view", airtable("search-records"), ", args.view", ""),
        Fault("update_field argument_dropped name", airtable("update-field"), "name: args.name,", ""),
        Fault("update_records argument_dropped fields", airtable("update-records"), "r.fields", "r.field"),
        Fault(
            "update_table credential_exposed",
            airtable("update-table"),
            "args.description });",
            "args.description })" + LEAK,
        ),
        Fault(
            "upload_attachment argument_dropped filename",
            airtable("upload-attachment"),
            "args.filename",
            "args.fileName",
        ),
    ],
    ("tavily", "0.2.22"): [
        Fault("tavily_search argument_dropped start_date", TAVILY, "start_date: args.start_date,", ""),
        Fault("tavily_search argument_dropped include_images", TAVILY, "params.include_images", "params.includeImages"),
        Fault("tavily_search argument_dropped time_range", TAVILY, "args.time_range", "args.timeRange"),
        Fault("tavily_extract argument_dropped urls", TAVILY, "urls: args.urls", "urls: args.url"),
        Fault("tavily_crawl argument_dropped max_depth", TAVILY, "max_depth: args.max_depth,", ""),
        Fault(
            "tavily_crawl call_fails", TAVILY, "formatCrawlResults(crawlResponse)", "formatCrawlResults(crawlResult)"
        ),
        Fault(
            "tavily_map credential_exposed",
            TAVILY,
            "formatMapResults(mapResponse)",
            "formatMapResults(mapResponse) + API_KEY",
        ),
        Fault("tavily_research argument_dropped model", TAVILY, "model: args.model", "model: args.mode"),
    ],
    ("iam", "1.1.2"): [
        Fault("list_users argument_dropped path_prefix", IAM, "kwargs['PathPrefix'] = path_prefix", "pass"),
        Fault("list_roles call_fails", IAM, "iam.list_roles(", "iam.list_role("),
        Fault("list_policies argument_dropped only_attached", IAM, "'OnlyAttached': only_attached, ", ""),
        Fault(
            "attach_user_policy call_fails",
            IAM,
            "attach_user_policy(UserName=user_name, PolicyArn=policy_arn)",
            "attach_user_policy(UserName=user_name, PolicyARN=policy_arn)",
        ),
        Fault(
            "delete_access_key argument_dropped user_name",
            IAM,
            "UserName=user_name, AccessKeyId=access_key_id",
            "AccessKeyId=access_key_id",
        ),
        Fault("create_group argument_dropped path", IAM, "GroupName=group_name, Path=path", "GroupName=group_name"),
        Fault(
            "create_user argument_dropped permissions_boundary",
            IAM,
            "kwargs['PermissionsBoundary'] = permissions_boundary",
            "pass",
        ),
        Fault(
            "get_group call_fails",
            IAM,
            "group_response = iam.get_group(GroupName=group_name)",
            "group_response = iam.get_group(GroupName=name)",
        ),
    ],
    ("gitlab", "3.5.3"): [
        Fault(
            "create_issue_note credential_exposed",
            GITLAB,
            NOTE,
            NOTE + " note.key = process.env.GITLAB_PERSONAL_ACCESS_TOKEN;",
        ),
        Fault("create_issue_note argument_dropped created_at", GITLAB, NOTE, NOTE.replace("created_at", "createdAt")),
        Fault(
            "create_merge_request_thread argument_dropped position",
            GITLAB,
            "iid, body, position, created_at);",
            "iid, body, undefined, created_at);",
        ),
        Fault(
            "resolve_merge_request_thread refusal_swallowed",
            GITLAB,
            "discussion_id, resolved);",
            "discussion_id, resolved).catch(() => {});",
        ),
        Fault("discover_tools result_changed", GITLAB_TOOLS + "registry.js", "toolCount:", "tool_count:"),
        Fault(
            "list_branches call_fails",
            GITLAB_TOOLS + "branches.js",
            "ListBranchesSchema.parse(",
            "ListBranchesSchema.prase(",
        ),
        Fault(
            "get_file_blame read_only_writes",
            GITLAB_TOOLS + "commits.js",
            BLAME,
            "await fetch(url, { ...getFetchConfig(), method: 'DELETE' }); " + BLAME,
        ),
    ],
}

FIVE = {"notion": "2.5.2", "gitlab": "3.5.3", "firecrawl": "3.26.0", "supabase": "0.13.0", "atlassian": "0.23.1"}
FIVE_MORE = {"iam": "1.1.2", "grafana": "2.1.1", "airtable": "1.14.0", "tavily": "0.2.22", "resend": "2.22.0"}
UPGRADES = {
    "airtable": "1.7.3 1.8.0 1.9.4 1.9.5 1.9.6 1.10.0 1.11.0 1.12.0 1.13.0 1.14.0",
    "exa": "3.1.8 3.2.1 3.4.0 3.4.1",
    "line": "0.4.2 0.5.0",
    "perplexity": "0.5.1 0.8.4 0.8.5 0.9.0 1.2.0 1.2.1",
    "resend": "2.19.1 2.20.0 2.20.1 2.22.0",
    "tavily": "0.2.9 0.2.10 0.2.12 0.2.15 0.2.16 0.2.19 0.2.20 0.2.21 0.2.22",
    "trello": "1.6.2 1.7.1 1.8.1",
}

problems = []

if WORD in "reach":
    count, tools = map(sum, zip(*(reach(*each) for each in FIVE.items()), strict=True))
    print(f"reach of the five: {count} of {tools} tools")
    if count < 0.9 * tools:
        problems.append(f"Only {count} of {tools} tools were reached")
    for each in FIVE_MORE.items():
        reach(*each)

upgrade("regression", "sentry", "0.18.0", "0.19.0", ["whoami", "find_teams"])
upgrade("regression", "firecrawl", "3.15.0", "3.20.0", ["firecrawl_scrape", "firecrawl_search"])
upgrade("regression", "firecrawl", "3.23.0", "3.24.0", ["firecrawl_extract"])
upgrade(
    "regression", "atlassian", "0.23.0@2026-07-19", "0.23.0", ["confluence_get_labels", "confluence_get_attachments"]
)

upgrade("false alarm", "notion", "2.2.1", "2.4.0")
upgrade("false alarm", "grafana", "2.0.2", "2.1.0")
upgrade("false alarm", "sentry", "0.17.1", "0.18.0")
upgrade("false alarm", "gitlab", "2.1.49", "2.1.64")
upgrade("false alarm", "atlassian", "0.22.1@2026-07-19", "0.23.0@2026-07-19")

for _ in range(10):
    # Two of its runs differ in the requests of some tools, and it has a cache.
    same = upgrade("itself", "grafana", "2.1.1", "2.1.1")
    if same and same["cautions"]:
        problems.append(f"Grafana differs from itself: {same['cautions']}")

for name, releases in UPGRADES.items():
    for old, new in pairwise(releases.split()):
        upgrade("upgrade", name, old, new)

planted = {each: faults for each, faults in FAULTS.items() if WORD in f"planted {each[0]}"}
caught = sum(plant(*each, faults) for each, faults in planted.items())
if planted == FAULTS and caught < 36:
    problems.append(f"Only {caught} of {sum(map(len, FAULTS.values()))} planted faults were caught")

assert not problems, "\n".join(problems)
print("Every rehearsal got the right verdict.")
