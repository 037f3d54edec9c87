//! Files as people type them, odd results, and runs that are cut short.

use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::live::{Live, PROBES, reader, says};
use crate::support::{CONFIG, Run, SNAPSHOT, Sandbox, assert_contains, search, tool, with};

#[test]
fn a_slip_in_a_probe_is_named_before_any_call() {
    let tools = json!([tool("get", json!({"zip": {"type": "string"}}))]);
    let table = [
        (
            "{tool: get, expect: {cents:999}}",
            2,
            "Put a colon and a space",
        ),
        (
            "{tool: get, expect: {a: [{cents 999}]}}",
            2,
            "Put a colon and a space",
        ),
        (
            "{tool: get, expect: {'dc:title': null, zip: x}}",
            1,
            "unexpected-outcome",
        ),
        (
            "{tool: get, arguments: {expect: {cents: 1}}}",
            2,
            "Indent it as far as",
        ),
        (
            "{tool: get, arguments: {zip: 10115}}",
            2,
            "rejects these arguments at /zip",
        ),
        (
            "{tool: get, arguments: {zap: x}}",
            0,
            "Did you mean \"zip\"",
        ),
        (
            "{tool: get, arguments: {zip: 10115}, fails: true}",
            1,
            "its probe says that it fails",
        ),
    ];
    for (probe, code, message) in table {
        let live = Live::new(tools.clone(), &format!("- tool: get\n- {probe}"), "");
        live.probe("", json!({}))
            .exits(code)
            .says(message)
            .says("mcp-probes.yaml:3");
        assert_eq!(live.calls().is_empty(), code == 2, "{probe}");
    }
}

#[test]
fn a_probe_that_only_the_changed_server_rejects_is_a_finding() {
    let live = Live::new(search(100), "- {tool: search, arguments: {limit: 80}}", "");
    live.probe("", json!({"tools": search(50)}))
        .exits(1)
        .says("stale-snapshot");
}

#[test]
fn each_expected_item_needs_an_item_of_its_own() {
    let table = [
        (
            json!([{"a": 1}, {"a": 1, "b": 2}]),
            json!([{"a": 1, "b": 2}, {"a": 1}]),
            0,
        ),
        (
            json!([{}, {"a": 1}, {"a": 1, "b": [2]}]),
            json!([{"a": 1.0, "b": [3, 2]}, {"a": 1}, {"c": 1}]),
            0,
        ),
        (json!([{"a": 1}, {"a": 1}]), json!([{"a": 1}, {"a": 2}]), 1),
        (json!([{"a": 1, "b": 2}]), json!([{"a": 1}, {"b": 2}]), 1),
    ];
    for (expected, actual, code) in table {
        let live = Live::new(
            json!([reader("get")]),
            &format!("- {{tool: get, expect: {expected}}}"),
            "",
        );
        live.answering("", says(actual)).exits(code);
    }
}

#[test]
fn a_deep_result_and_a_text_full_of_commas_are_answers() {
    let deep = format!("{}1{}", "{\"a\":".repeat(5_000), "}".repeat(5_000));
    let live = Live::new(
        json!([reader("get")]),
        "- {tool: get, expect: {a: {a: {}}}}",
        "",
    );
    let line = format!(
        r#"{{"jsonrpc":"2.0","id":ID,"result":{{"content":[],"structuredContent":{deep}}}}}"#
    );
    live.answering("", json!({"raw": line})).exits(0);
    live.answering("", says(deep.into())).exits(0);
    live.sandbox.write(PROBES, "probes:\n- tool: get");
    live.answering("", says(",".repeat(2_100_000).into()))
        .exits(0);
}

#[test]
fn the_shape_of_a_large_tree_stays_small() {
    fn tree(depth: usize) -> Value {
        if depth == 0 {
            json!(1)
        } else {
            json!({"left": tree(depth - 1), "right": tree(depth - 1)})
        }
    }
    let live = Live::simple();
    live.answering("--record", says(tree(13))).exits(0);
    assert!(live.sandbox.read(SNAPSHOT).len() < 1 << 20);
    live.answering("", says(tree(13))).exits(0);
    live.answering("", says(json!({"left": tree(12)}))).exits(1);
}

#[test]
fn a_large_argument_reaches_a_server_that_is_writing() {
    let probes = format!(
        "- tool: get\n- {{tool: get, arguments: {{text: {}}}}}",
        "a".repeat(1 << 20)
    );
    let live = Live::new(json!([tool("get", json!({"text": {}}))]), &probes, "");
    let log = json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": "b".repeat(1 << 20)}});
    let answer = with(says(json!({})), json!({"after": log}));
    live.answering("--timeout 20", answer).exits(0);
}

#[test]
fn a_missing_folder_and_a_dead_mock_are_named() {
    let live = Live::simple();
    let mut refused = says(json!("connect ECONNREFUSED 127.0.0.1:9"));
    refused["result"]["isError"] = true.into();
    live.answering("", refused)
        .exits(1)
        .says("Start the API or its mock");
    let config = live.sandbox.read(CONFIG) + "cwd = 'pakages'";
    live.sandbox
        .write(CONFIG, config)
        .run("probe")
        .exits(1)
        .says("\"pakages\" does not exist");
}

fn ended_in_the_third_call(signal: Signal) -> (Live, Run) {
    let live = Live::new(json!([reader("get")]), &"- tool: get\n".repeat(3), "");
    live.answering("--report probe.json", says(json!({})))
        .exits(0);
    live.follow(json!({"answers": {"get": ["dies", "dies", "hangs"]}}));
    let mut command = live.sandbox.command("probe --report probe.json");
    let child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while live.sandbox.read("calls.log").matches('\n').count() < 3 {
        std::thread::sleep(Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&child), signal).unwrap();
    (live, child.wait_with_output().unwrap().into())
}

#[test]
fn a_cancelled_run_says_what_it_found_and_a_killed_one_leaves_no_pass() {
    let (live, run) = ended_in_the_third_call(Signal::TERM);
    run.exits(2).says("no-answer").says("interrupted");
    assert_contains(&live.sandbox.read("probe.json"), "no-answer");

    let (live, _) = ended_in_the_third_call(Signal::KILL);
    let check = "check --base mcp-tools.json --head mcp-tools.json --probe-report probe.json";
    live.sandbox.run(check).exits(1).says("did not finish");
}

#[test]
fn the_alias_table_goes_where_the_package_ships_it() {
    let python = "[project]\nname = 'shop'\n[project.scripts]\nshop = 'tea.cli:main'\n[build-system]\nbuild-backend = 'hatchling.build'";
    let table = [
        (
            "node",
            "app/package.json",
            r#"{"name": "shop", "files": ["dist"]}"#,
            "app/mcp-aliases.json",
            true,
        ),
        (
            "uv",
            "app/pyproject.toml",
            python,
            "app/src/tea/mcp-aliases.json",
            false,
        ),
    ];
    for (program, manifest, text, place, needs_listing) in table {
        let entry = format!("[[server]]\ncommand = ['{program}']\npackage = 'app'\n");
        let repository = Sandbox::configured(&entry, json!([tool("old", json!({}))]));
        repository
            .write(manifest, text)
            .write("app/src/tea/cli.py", "")
            .json(SNAPSHOT, json!([tool("new", json!({}))]));
        let run = repository.run("alias old new").exits(0).says(place);
        assert_eq!(run.stdout.contains("does not ship it yet"), needs_listing);
        repository.run("check").exits(0).says("Kept by an alias");
        let hook = repository.run("alias --hook").exits(0).stdout;
        assert!(run.stdout.ends_with(&hook) && hook.contains("mcp-aliases.json"));
    }
}

#[test]
fn a_deprecation_that_no_policy_honours_says_so_at_once() {
    let notice = json!({"description": "Deprecated. It will be removed on 2099-03-01."});
    let deprecated = json!([with(search(1)[0].clone(), notice)]);
    let repository = Sandbox::repository(search(1));
    repository
        .json(SNAPSHOT, deprecated)
        .run("check")
        .exits(0)
        .says("deprecation-days = 30");
    repository
        .write(CONFIG, "[release]\ndeprecation-days = 30")
        .run("check")
        .exits(0)
        .never_says("excuses no removal");
}

#[test]
fn a_dynamic_version_comes_from_the_tags() {
    let repository = Sandbox::repository(search(100));
    repository
        .write("pyproject.toml", "[project]\ndynamic = ['version']")
        .commit();
    repository.git("tag v1.2.0");
    repository.json(SNAPSHOT, search(200)).commit();
    let check = "check --base-ref v1.2.0 --version-file pyproject.toml";
    repository
        .run(check)
        .exits(2)
        .says("a git tag has to give it");
    repository.git("tag v1.2.1");
    repository.git("tag other@9.0.0");
    repository.run(check).exits(1).says("1.3.0");
    repository.git("tag v1.3.0");
    repository.run(check).exits(0);
}

#[test]
fn an_edit_that_excuses_nothing_gets_no_warning() {
    let repository = Sandbox::configured("[[server]]", search(1));
    repository
        .write(CONFIG, "[[server]]\nenv = {A = 'b'}")
        .run("check")
        .exits(0)
        .never_says("was edited");
}

#[test]
fn a_clients_file_means_what_it_means_to_that_client() {
    let sandbox = Sandbox::new();
    let root = sandbox.path("").canonicalize().unwrap();
    let (path, name) = (root.display(), root.file_name().unwrap().display());
    let entry = |value: &str| json!({"command": "sh", "args": ["-c", "printenv V > seen"], "env": {"V": value}});
    let mut from_file = with(entry(""), json!({"envFile": "${workspaceFolder}/.env"}));
    from_file["env"] = json!({});
    let overrides = json!({"env": {"V": "own"}});
    let of_bundle = with(
        entry("usual"),
        json!({"platform_overrides": {"linux": overrides, "darwin": overrides}}),
    );
    let table = [
        (
            ".vscode/mcp.json",
            json!({"servers": {"s": entry("${workspaceFolder}/a:${workspaceFolderBasename}")}}),
            format!("{path}/a:{name}"),
        ),
        (
            ".vscode/mcp.json",
            json!({"servers": {"s": from_file}}),
            r#"a$b {"c":1} C:\data"#.into(),
        ),
        (
            ".github/mcp.json",
            json!({"s": entry("$PATH")}),
            std::env::var("PATH").unwrap(),
        ),
        (
            ".claude-plugin/plugin.json",
            json!({"mcpServers": {"s": entry("${CLAUDE_PLUGIN_ROOT}")}}),
            path.to_string(),
        ),
        (
            "opencode.json",
            json!({"mcp": {"s": entry("{file:key.txt}")}}),
            "tea".into(),
        ),
        (
            "manifest.json",
            json!({"name": "s", "server": {"mcp_config": of_bundle}}),
            "own".into(),
        ),
    ];
    sandbox.write("key.txt", "tea\n").write(
        ".env",
        "# V=1\nexport V = a$b {\"c\":1} C:\\data # why\nPEM=\"a\nV=b\" # \"c\"\n",
    );
    for (file, settings, expected) in table {
        sandbox
            .json(file, settings)
            .write(CONFIG, format!("[[server]]\nname = 's'\nfrom = '{file}'"));
        sandbox.run("snapshot").exits(2);
        assert_eq!(sandbox.read("seen").trim_end(), expected, "{file}");
    }
}
