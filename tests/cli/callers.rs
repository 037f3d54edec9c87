//! Who is hit: recorded calls, files that name tools, and consumers of a few tools.

use serde_json::{Value, json};

use crate::support::{CONFIG, SNAPSHOT, Sandbox, search, tool};

fn lines(calls: &[(&str, Value)]) -> String {
    calls
        .iter()
        .map(|(name, arguments)| format!("{}\n", json!({"name": name, "arguments": arguments})))
        .collect()
}

#[test]
fn each_break_counts_its_calls_and_no_value_is_shown() {
    let server = |maximum: u32| {
        json!([
            tool("fetch", json!({"depth": {"maximum": maximum}})),
            search(maximum)[0]
        ])
    };
    let calls = [70, 80, 10].map(|limit| ("search", json!({"limit": limit, "token": "PRIVATE"})));
    let repository = Sandbox::repository(server(100));
    repository.json(SNAPSHOT, server(50)).write(
        "calls.jsonl",
        lines(&calls) + &lines(&[("fetch", json!({}))]),
    );
    let run = repository.run("check --calls calls.jsonl --json").exits(1);
    assert_eq!(run.column("changes", "toolName"), ["search", "fetch"]);
    assert_eq!(
        run.column("changes", "affectedCalls"),
        [json!({"count": 2, "of": 3}), json!({"count": 0, "of": 1})]
    );
    for format in ["text", "json", "github-markdown", "sarif", "changelog"] {
        repository
            .run(&format!(
                "check --calls calls.jsonl --verbose --format {format}"
            ))
            .exits(1)
            .never_says("PRIVATE");
    }
    repository
        .run("check --calls calls.jsonl --format github-markdown")
        .says("2 of 3 recorded calls, the first at `calls.jsonl:1`");
}

#[test]
fn calls_come_as_lines_an_array_or_a_cassette() {
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search", "arguments": {"limit": 70}}});
    let other = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"});
    let cassette =
        json!({"version": "1.0", "interactions": [{"request": other}, {"request": request}]});
    let repository = Sandbox::configured("calls = [\"calls/*\"]", search(100));
    for text in [
        format!("\u{FEFF}{other}\r\n\r\n{request}\r\n"),
        format!("{:#}", json!([request])),
        format!("{cassette:#}"),
        format!("{other}\r{request}\r"),
    ] {
        let run = repository
            .json(SNAPSHOT, search(50))
            .write("calls/a", text)
            .run("check --json")
            .exits(1);
        assert_eq!(
            run.column("changes", "affectedCalls"),
            [json!({"count": 1, "of": 1})]
        );
    }
    repository
        .write("calls/a", format!("{request}\n{{\"name\": PRIVATE\n"))
        .run("check")
        .exits(2)
        .says("calls/a:2")
        .never_says("PRIVATE");
    repository
        .remove("calls/a")
        .run("check")
        .exits(2)
        .says("calls/*");
}

#[test]
fn a_real_call_overrules_a_rule_that_saw_no_break() {
    let mut closed = search(100);
    closed[0]["inputSchema"]["additionalProperties"] = false.into();
    let repository = Sandbox::repository(search(100));
    repository.json(SNAPSHOT, closed).run("check").exits(0);
    repository.write(
        "calls.jsonl",
        lines(&[("search", json!({})), ("search", json!({"PRIVATE": 1}))]),
    );
    repository
        .run("check --calls calls.jsonl")
        .exits(1)
        .says("calls.jsonl:2")
        .never_says("PRIVATE");
    repository
        .run("ack --calls calls.jsonl --reason undeclared")
        .exits(0);
    repository.run("check --calls calls.jsonl").exits(0);
}

#[test]
fn files_that_name_what_is_gone_are_found_with_their_line() {
    let repository = Sandbox::repository(json!([tool("get_menu", json!({})), search(1)[0]]));
    let files = [
        (
            ".claude/settings.json",
            "{\"permissions\": {\n\"allow\": [\"mcp__coffee__get_menu\", \"mcp__coffee__get_menu_item\"]}}",
        ),
        (
            "AGENTS.md",
            "You may search the menu.\n\nThen call `search`.",
        ),
        ("skills/order/SKILL.md", "Start with get_menu."),
        ("skills/CHANGELOG.md", "Renamed get_menu."),
        ("docs/guide.md", "Start with get_menu."),
    ];
    files
        .iter()
        .for_each(|(name, text)| _ = repository.write(name, text));
    repository.json(SNAPSHOT, json!([tool("getMenu", json!({}))]));
    let places = || {
        let report = repository.run("check --json").exits(1).json();
        let stale = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["rule"] == "stale-caller");
        let mut places: Vec<_> = stale
            .map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"]))
            .collect();
        places.sort();
        places
    };
    assert_eq!(
        places(),
        [
            ".claude/settings.json:2",
            "AGENTS.md:3",
            "docs/guide.md:1",
            "skills/order/SKILL.md:1"
        ]
    );
    repository
        .run("check --format github-markdown")
        .says("replaced with `getMenu`");
    repository.write(CONFIG, "references = [\"docs/*.md\"]");
    assert_eq!(places(), ["docs/guide.md:1"]);
}

#[test]
fn a_consumer_is_held_only_by_its_own_tools() {
    let sandbox = Sandbox::new();
    sandbox
        .json(
            "old.json",
            json!([search(100)[0], tool("get_time", json!({}))]),
        )
        .json("new.json", search(100));
    for command in [
        "diff old.json new.json",
        "check --base old.json --head new.json",
    ] {
        sandbox.run(&format!("{command} --tool search")).exits(0);
        sandbox.run(&format!("{command} --tool get_*")).exits(1);
        sandbox
            .run(&format!("{command} --tool search --tool serach"))
            .exits(2)
            .says("Did you mean \"search\"?");
    }
}

#[test]
fn a_change_cannot_narrow_the_tools_that_count() {
    let repository = Sandbox::repository(json!([search(100)[0], tool("get_time", json!({}))]));
    repository
        .json(SNAPSHOT, search(100))
        .write(CONFIG, "tools = [\"search\"]")
        .run("check")
        .exits(1);
}

#[test]
fn a_change_cannot_drop_the_calls_that_show_its_break() {
    let mut closed = search(100);
    closed[0]["inputSchema"]["additionalProperties"] = false.into();
    let repository = Sandbox::configured("calls = [\"calls.jsonl\"]", search(100));
    repository
        .write("calls.jsonl", lines(&[("search", json!({"extra": 1}))]))
        .write(CONFIG, "");
    repository.json(SNAPSHOT, closed).run("check").exits(1);
    repository
        .remove("calls.jsonl")
        .run("check")
        .exits(0)
        .says("calls.jsonl");
}

fn call_line(name: &str, arguments: Value) -> String {
    format!("{}\n", json!({"name": name, "arguments": arguments}))
}

fn closed(mut tool: Value) -> Value {
    tool["inputSchema"]["additionalProperties"] = false.into();
    tool
}

#[test]
fn a_call_that_the_change_deletes_still_counts() {
    let open = tool("find", json!({"q": {}}));
    let kept = call_line("find", json!({"q": 1}));
    let repository = Sandbox::configured("calls = ['calls']", json!([open]));
    repository
        .write(
            "calls/a.jsonl",
            kept.clone() + &call_line("find", json!({"extra": 1})),
        )
        .commit();
    repository
        .write("calls/a.jsonl", &kept)
        .run("check --base-ref HEAD")
        .exits(0);
    repository.json(SNAPSHOT, json!([closed(open)]));
    repository
        .run("check --base-ref HEAD")
        .exits(1)
        .says("calls/a.jsonl (at the base):2")
        .says("1 of 2");
}

#[test]
fn calls_come_from_a_head_that_is_not_checked_out() {
    let repository = Sandbox::repository(search(100));
    repository
        .write("mcp-evolution.toml", "calls = ['calls.jsonl']")
        .json(SNAPSHOT, search(5));
    repository
        .write("calls.jsonl", call_line("search", json!({"limit": 9})))
        .commit();
    repository.git("switch main");
    repository
        .run("check --head-ref work")
        .exits(1)
        .says("1 of 1");
}

#[test]
fn a_call_blames_neither_an_old_format_nor_another_server() {
    let when = json!({"anyOf": [{"type": "string", "format": "date-time"}, {"enum": ["now"]}]});
    let old = tool("find", json!({"when": when}));
    let repository = Sandbox::repository(json!([old]));
    repository
        .json(
            "web/mcp-tools.json",
            json!([tool("find", json!({"url": {}}))]),
        )
        .commit();
    let calls = [
        call_line("find", json!({"when": "2026-01-01T10:00:00"})),
        call_line("find", json!({"url": "a"})),
        call_line("mcp__mail__find", json!({"sender": "a"})),
    ];
    repository
        .write("calls.jsonl", calls.concat())
        .json(SNAPSHOT, json!([closed(old)]));
    repository
        .run("check --base-ref HEAD --calls calls.jsonl --server-name shop")
        .exits(0);
    repository
        .run("check --base-ref HEAD --calls calls.jsonl --server-name mail")
        .exits(1)
        .says("calls.jsonl:3");
}

#[test]
fn a_very_large_call_is_judged_whole() {
    let tools = |kind: &str| {
        json!([tool(
            "put",
            json!({"rows": {"type": "array", "items": {"type": kind}}})
        )])
    };
    let repository = Sandbox::repository(tools("integer"));
    repository.write(
        "calls.jsonl",
        call_line("put", json!({"rows": Value::from_iter(0..20_000)})),
    );
    let run = repository
        .json(SNAPSHOT, tools("string"))
        .run("check --calls calls.jsonl --json")
        .exits(1);
    assert_eq!(
        run.column("changes", "affectedCalls"),
        [json!({"count": 1, "of": 1})]
    );
}

#[test]
fn a_stale_name_is_shown_without_its_neighbours() {
    let repository = Sandbox::repository(json!([tool("get_menu", json!({}))]));
    repository
        .write(
            ".mcp.json",
            r#"{"autoApprove":["get_menu"],"env":{"KEY":"hunter2"}}"#,
        )
        .json(SNAPSHOT, json!([]));
    for format in ["text", "json", "github-markdown", "sarif"] {
        repository
            .run(&format!("check --format {format}"))
            .says(".mcp.json")
            .never_says("hunter2");
    }
}
