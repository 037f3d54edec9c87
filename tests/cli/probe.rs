//! `probe`: the probes file, the calls, and what they return.

use serde_json::{Value, json};

use crate::support::live::{Live, PROBES, command, reader, says, writer};
use crate::support::{CONFIG, Run, Runnable, SNAPSHOT, project_file, tool, with};

fn rules(run: &Run) -> Vec<Value> {
    run.column("findings", "rule")
}

fn failure(text: &str) -> Value {
    json!({"result": {"content": [{"type": "text", "text": text}], "isError": true}})
}

fn with_output(schema: Value) -> Live {
    let tool = with(
        reader("get"),
        json!({"outputSchema": with(json!({"type": "object"}), schema)}),
    );
    Live::new(json!([tool]), "- tool: get", "")
}

fn structured(content: Value) -> Value {
    json!({"result": {"content": [], "structuredContent": content}})
}

#[test]
fn saved_values_reach_later_calls_with_their_types() {
    let probes = r#"
- {tool: get, save: {n: /rows/0/n, all: ""}}
- {tool: put, arguments: {n: "{{n}}", text: "n={{ n }}", kept: '\{{n}}'}, expect: {n: "{{n}}"}, writes: true}"#;
    let live = Live::new(
        json!([reader("get"), writer("put"), reader("other")]),
        probes,
        "",
    );
    let wrapped = structured(json!({"result": r#"{"rows": [{"n": 7}]}"#}));
    for answer in [
        says(json!({"rows": [{"n": 7}]})),
        says(json!("Found 1:\n```json\n{\"rows\": [{\"n\": 7}]}\n```")),
        wrapped,
    ] {
        let run = live.answering("--json", answer).exits(0);
        assert_eq!(run.json()["reached"], json!({"count": 2, "of": 3}));
        assert_eq!(
            live.calls()[1]["arguments"],
            json!({"n": 7, "text": "n=7", "kept": "{{n}}"})
        );
    }
    live.answering("", says(json!({"rows": [{"n": 7}]})))
        .says("2 of 3 tools answered with success. Not reached: other.");
}

#[test]
fn a_call_that_needs_a_value_from_a_failed_one_is_skipped() {
    let probes = "- {tool: get, save: {id: /id}}\n- {tool: next, arguments: {id: '{{id}}'}, save: {more: /id}}\n\
        - {tool: next, arguments: {id: '{{more}}'}}";
    let live = Live::new(
        json!([reader("get"), tool("next", json!({"id": {}}))]),
        probes,
        "",
    );
    for answer in [failure("No"), says(json!({"other": 1})), json!("dies")] {
        let run = live.answering("--json", answer).exits(1);
        assert_eq!(run.column("findings", "line"), [2]);
        assert_eq!(
            run.json()["servers"][0]["skipped"]
                .as_array()
                .unwrap()
                .len(),
            2
        );
        assert_eq!(live.calls().len(), 1);
    }
    live.answering("", failure("No"))
        .says("Not sent, since they need a value")
        .says("mcp-probes.yaml:3 and mcp-probes.yaml:4");
}

#[test]
fn an_outcome_must_be_the_one_that_is_written() {
    let error = json!({"error": {"code": -32603, "message": "Broken"}});
    let table = [
        ("", failure("No"), "`get` returned an error"),
        ("", error.clone(), "JSON-RPC error -32603"),
        (
            "fails: true",
            says(json!("Fine")),
            "succeeded, and its probe says that it fails",
        ),
        (
            "expect: {a: {b: 1}}",
            says(json!({"a": {"b": "1"}})),
            "has a string at `/a/b`, where its probe expects `1`",
        ),
        (
            "expect: {a: [2]}",
            says(json!({"a": [1]})),
            "has something else at `/a`",
        ),
        (
            "save: {a: /a}",
            says(json!("Prose")),
            "is text without JSON",
        ),
        ("fails: true", failure("No"), "Passed"),
        ("fails: true", error, "Passed"),
        (
            "expect: {a: [2, {}]}",
            says(json!({"a": [{"b": 1}, 1, 2.0], "c": 1})),
            "Passed",
        ),
        ("expect: 3.5", says(json!("3.5")), "Passed"),
    ];
    for (more, answer, message) in table {
        let live = Live::new(
            json!([reader("get")]),
            &format!("- {{tool: get, {more}}}"),
            "",
        );
        live.answering("", answer)
            .exits(i32::from(message != "Passed"))
            .says(message);
    }
}

#[test]
fn a_result_must_fit_its_output_schema() {
    let properties = json!({
        "at": {"type": "string", "format": "date-time"},
        "by": {"additionalProperties": {"type": "array", "items": {"maximum": 3}}},
    });
    let live = with_output(
        json!({"properties": properties, "required": ["at"], "additionalProperties": false}),
    );
    let at = "2026-01-01T00:00:00Z";
    let mut failed = structured(json!({"why": "No"}));
    failed["result"]["isError"] = true.into();
    let table = [
        (
            structured(json!({"at": 1})),
            "has a number at `/at`, where its outputSchema says string",
        ),
        (
            structured(json!({"at": "2026-01-01T00:00:00"})),
            "not of the format `date-time`",
        ),
        (structured(json!({})), "lacks `/at`"),
        (
            structured(json!({"at": at, "more": 1})),
            "has `more`, which",
        ),
        (
            structured(json!({"at": at, "by": {"ada": [1, 4]}})),
            "at `/by/*/1` that breaks `maximum`",
        ),
        (says(json!({"at": at})), "returned no structuredContent"),
        (
            failure("MCP error -32602: Output validation error: no"),
            "the SDK sent an error in its place",
        ),
        (failed, "The error result of `get`"),
    ];
    for (answer, message) in table {
        let run = live.answering("--json", answer).exits(1).says(message);
        assert_eq!(rules(&run), ["result-mismatch"]);
    }
    live.answering("", structured(json!({"at": at}))).exits(0);
}

#[test]
fn no_value_of_a_result_reaches_a_report() {
    let probes = "- {tool: get, save: {id: /id}}\n- {tool: next, expect: {id: '{{id}}'}}\n\
        - {tool: next}\n- {tool: next, arguments: {id: '{{id}}'}}";
    let live = Live::new(json!([reader("get"), reader("next")]), probes, "");
    let chatty = with(
        says(json!({"id": "private-2"})),
        json!({"before": "debug private-2"}),
    );
    let answers = json!({"get": [says(json!({"id": "private-1"}))], "next": [chatty, failure("private-3"), "dies"]});
    for format in ["text", "json", "github-markdown", "sarif"] {
        let run = live.probe(
            &format!("--format {format} --record"),
            json!({"answers": answers}),
        );
        run.exits(1)
            .says("no-answer")
            .says("stray-output")
            .never_says("private");
    }
    assert!(!live.sandbox.read(SNAPSHOT).contains("private"));
    let run = live
        .probe("--verbose --json", json!({"answers": answers}))
        .says("private-3")
        .says("debug private-2")
        .says("The server logged: Crashed on {\"id\":\"private-1\"}");
    assert!(!run.stdout.contains("private"));
}

#[test]
fn the_server_is_started_again_after_a_crash_or_a_hang_and_no_call_is_repeated() {
    for (fault, message) in [("dies", "exit status: 3"), ("hangs", "within 3 s")] {
        let live = Live::new(
            json!([reader("get"), reader("next")]),
            "- tool: get\n- tool: next",
            "",
        );
        let run = live
            .answering("--json --timeout 3", json!(fault))
            .exits(1)
            .says(message);
        assert_eq!(rules(&run), ["no-answer"]);
        assert_eq!(run.json()["reached"]["count"], 1);
        assert_eq!(live.calls().len(), 2);
    }
}

#[test]
fn a_large_result_is_a_warning() {
    let live = Live::simple();
    let run = live
        .answering("--json", says(json!("many words ".repeat(6_000))))
        .exits(0);
    assert_eq!(rules(&run), ["large-result"]);
    live.answering("", says(json!("many words ".repeat(4_000))))
        .says("0 warnings");
}

#[test]
fn nothing_is_called_unless_every_probe_may_be_sent() {
    let tools = json!([reader("get"), writer("put")]);
    let table = [
        ("- tool: put", ":3: \"put\" is not marked with readOnlyHint"),
        (
            "- tool: gett",
            ":3: the server lists no tool \"gett\". Did you mean \"get\"?",
        ),
        ("- {tool: hidden, fails: true}", "Add `writes: true`"),
        ("- prompt: plan", "lists no prompt"),
        (
            "- tool: get\n  argumets: {}",
            ":4: has the unknown key \"argumets\". Did you mean \"arguments\"?",
        ),
        ("- {tool: get, prompt: plan}", "exactly one of"),
        ("- get", ":3: a probe needs exactly one of"),
        ("- tool: get\n  arguments: [1]", ":4: `arguments` must map"),
        ("- tool: get\n  save: {id: id}", "needs a JSON pointer"),
        (
            "- tool: get\n  fails: yes",
            ":4: `fails` must be true or false",
        ),
        ("- tool: get\n  expect:", "`expect` is empty"),
        (
            "- tool: get\n  arguments: {id: '{{id}}'}",
            ":4: no earlier probe saves \"id\"",
        ),
        (
            "- tool: get\n  arguments: {id: {{id}}}",
            "Put quotes around it",
        ),
        ("other: 1", ":3: has the unknown key \"other\""),
    ];
    for (probe, message) in table {
        let live = Live::new(tools.clone(), &format!("- tool: get\n{probe}"), "");
        live.probe("", json!({})).exits(2).says(message);
        assert!(live.calls().is_empty(), "{probe}");
    }
    // The server's own word counts, whatever the snapshot says.
    let live = Live::simple();
    live.probe("", json!({"tools": [writer("get")]}))
        .exits(2)
        .says("writes");
    live.probe("--probes none.yaml", json!({}))
        .exits(2)
        .says("none.yaml: no such file");
}

#[test]
fn the_settings_of_rules_apply() {
    let table = [
        ("[rules]\nunexpected-outcome = 'warning'", 0),
        ("[rules]\nlive = 'off'", 0),
        ("[exemptions]\nget = ['unexpected-outcome']", 0),
        ("[exemptions]\nother = ['unexpected-outcome']", 1),
        ("select = ['spec']\nlint = 'off'", 1),
    ];
    for (settings, code) in table {
        Live::new(json!([reader("get")]), "- tool: get", settings)
            .answering("", failure("No"))
            .exits(code);
    }
    Live::simple()
        .sandbox
        .run("explain no-start")
        .exits(0)
        .says("(live, error)");
}

#[test]
fn a_stale_snapshot_shows_its_changes_and_a_tool_that_is_gone_is_not_called() {
    let live = Live::simple();
    let run = live.probe("--json", json!({"tools": []})).exits(1);
    assert_eq!(rules(&run), ["stale-snapshot"]);
    run.says("get: The tool was removed (breaking)")
        .says("not-listed");
    assert!(live.calls().is_empty());
}

#[test]
fn a_named_server_needs_no_file() {
    let live = Live::simple();
    live.follow(json!({})).remove(SNAPSHOT).remove(PROBES);
    live.sandbox.run("probe").exits(2).says("Capture it first");
    let run = live
        .sandbox
        .remove(CONFIG)
        .command("probe --")
        .args(command())
        .run();
    run.exits(0)
        .says("has no snapshot at mcp-tools.json")
        .never_says("0 of 1 tool")
        .says("--draft");
}

#[test]
fn a_draft_has_the_values_that_are_known_and_calls_nothing() {
    let needs = |name: &str, property: Value| {
        let schema = json!({"type": "object", "properties": {"a": property}, "required": ["a"], "$defs": {"size": {"enum": ["s"]}}});
        with(reader(name), json!({"inputSchema": schema}))
    };
    let text = json!({"type": "string"});
    let tools = json!([
        needs("example", json!({"examples": ["{{raw}}\n: #"]})),
        needs(
            "reference",
            json!({"anyOf": [{"$ref": "#/$defs/size"}, {"type": "null"}]})
        ),
        needs("case", text.clone()),
        needs("recorded", text.clone()),
        needs("unknown\n- tool: put", text),
        writer("put"),
    ]);
    let live = Live::new(tools, "", "calls = ['calls.jsonl']");
    let case = json!({"input": "Go", "expected_tool": "case", "expected_params": {"a": "asked"}});
    let sandbox = live.follow(json!({})).json("case.yaml", case);
    sandbox.json(
        "calls.jsonl",
        json!({"name": "recorded", "arguments": {"a": "seen"}}),
    );
    sandbox.run("probe --draft").exits(2).says("already exists");
    sandbox
        .remove(PROBES)
        .run("probe --draft --cases case.yaml")
        .exits(0)
        .says("Wrote 3 probes");
    assert!(!sandbox.read(PROBES).contains("seen"));
    sandbox
        .remove(PROBES)
        .run("probe --draft --cases case.yaml --calls calls.jsonl")
        .exits(0);
    assert!(live.calls().is_empty() && sandbox.read(PROBES).contains("  #     a: \"seen\""));
    live.probe("", json!({})).exits(0);
    let sent: Vec<Value> = live
        .calls()
        .iter()
        .map(|call| call["arguments"]["a"].clone())
        .collect();
    assert_eq!(sent, ["{{raw}}\n: #", "s", "asked"]);
}

#[test]
fn the_example_has_probes_for_the_tools_of_its_snapshot() {
    let read = |name: &str| {
        std::fs::read_to_string(project_file(&format!("examples/shop/{name}"))).unwrap()
    };
    let saved: Value = read(SNAPSHOT).parse().unwrap();
    let live = Live::new(saved["tools"].clone(), "", "");
    live.sandbox.write(PROBES, read(PROBES));
    let price = structured(json!({"cents": 350}));
    let answers = json!({"search_menu": [says(json!({"drinks": [{"id": "d"}]}))], "get_price": [price, failure("No")]});
    live.probe("", json!({"answers": answers}))
        .exits(0)
        .says("2 of 3 tools");
}
