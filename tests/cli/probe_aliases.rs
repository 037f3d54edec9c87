//! `probe` tries each row of the alias table on the server.

use serde_json::{Value, json};

use crate::support::live::{Live, reader, says};
use crate::support::{SNAPSHOT, tool};

fn aliased(probe: &str) -> Live {
    let live = Live::new(
        json!([tool("get", json!({"words": {}, "do": {}}))]),
        probe,
        "",
    );
    let rows =
        json!([{"tool": "old", "to": "get", "arguments": {"q": "words"}, "set": {"do": "list"}}]);
    live.sandbox.json("mcp-aliases.json", rows);
    live
}

const PROBE: &str = "- {tool: get, arguments: {words: tea, do: list}}";

/// The second call of `get` is the one without them.
fn depending_on_the_words() -> Value {
    let [tea, all] = ["Tea", "All"].map(|text| says(json!(text)));
    json!({"get": [tea, all, tea], "old": [tea]})
}

#[test]
fn the_old_spelling_must_give_the_same_data_where_that_is_steady() {
    let [one, two, three] = [1, 2, 3].map(|number| says(json!({"n": number})));
    let error = json!({"error": {"code": -32602, "message": "Unknown tool"}});
    let table = [
        (
            json!([one, two, one]),
            one.clone(),
            0,
            "Calls confirmed every alias",
        ),
        // Without the argument the result is the same, so nothing shows that it arrived.
        (
            json!([one]),
            one.clone(),
            0,
            "No call confirmed the alias for old",
        ),
        (json!([one]), two.clone(), 1, "gives other data"),
        (
            json!([one]),
            error,
            1,
            "in the old spelling, to `old`, fails",
        ),
        (
            json!([one, three]),
            two,
            0,
            "No call confirmed the alias for old",
        ),
    ];
    let live = aliased(PROBE);
    for (new, old, code, message) in table {
        live.probe("", json!({"answers": {"get": new, "old": [old]}}))
            .exits(code)
            .says(message);
        assert_eq!(
            live.calls()[1],
            json!({"name": "old", "arguments": {"q": "tea"}})
        );
    }
}

#[test]
fn only_a_call_that_fits_the_row_and_does_not_write_confirms_it() {
    let answers = depending_on_the_words();
    let table = [
        (
            "- {tool: get, arguments: {words: tea, do: list}, writes: true}",
            1,
        ),
        ("- {tool: get, arguments: {words: tea, do: count}}", 1),
        ("- {tool: get, arguments: {do: list}}", 2),
    ];
    for (probe, calls) in table {
        let live = aliased(probe);
        live.probe("", json!({"answers": answers}))
            .exits(0)
            .says("No call confirmed");
        assert_eq!(live.calls().len(), calls, "{probe}");
    }
    let live = aliased(PROBE);
    live.probe("--report probe.json", json!({"answers": answers}))
        .exits(0);
    let check =
        "check --base base/old.json --head mcp-tools.json --probe-report probe.json --lint off";
    live.sandbox
        .json("base/old.json", json!([tool("old", json!({"q": {}}))]))
        .run(check)
        .exits(0)
        .says("A call confirmed it");
}

#[test]
fn a_probe_from_before_the_rename_is_sent_in_both_spellings() {
    let live = aliased("- {tool: old, arguments: {q: tea}}");
    live.probe("", json!({"answers": depending_on_the_words()}))
        .exits(0)
        .says("Calls confirmed every alias");
    let expected = [
        json!({"name": "get", "arguments": {"words": "tea", "do": "list"}}),
        json!({"name": "old", "arguments": {"q": "tea"}}),
    ];
    assert_eq!(live.calls()[..2], expected);
}

#[test]
fn a_renamed_tool_keeps_its_recorded_shape() {
    let live = Live::simple();
    live.answering("--record", says(json!({"id": 1}))).exits(0);
    let renamed = |data: Value| {
        let answer = says(data);
        json!({"tools": [reader("fetch")], "answers": {"get": [answer], "fetch": [answer]}})
    };
    live.follow(renamed(json!({"key": 1})))
        .json("mcp-aliases.json", json!([{"tool": "get", "to": "fetch"}]))
        .run("snapshot")
        .exits(0);
    live.probe("", renamed(json!({"key": 1})))
        .exits(1)
        .says("no longer has `/id`");

    live.probe("--record", renamed(json!({"id": 2}))).exits(0);
    let snapshot: Value = live.sandbox.read(SNAPSHOT).parse().unwrap();
    let recorded = snapshot["results"].as_object().unwrap();
    assert_eq!(Vec::from_iter(recorded.keys()), ["fetch"]);
}

#[test]
fn a_wrong_value_shows_whether_an_argument_arrives() {
    let tools = json!([tool("get", json!({"words": {"type": "string"}}))]);
    let live = Live::new(tools, "- {tool: get, arguments: {words: tea}}", "");
    live.sandbox.json(
        "mcp-aliases.json",
        json!([{"tool": "old", "to": "get", "arguments": {"q": "words"}}]),
    );
    let same = says(json!("Same"));
    let rejected = json!({"error": {"code": -32602, "message": "No string"}});
    let script =
        |last: &Value| json!({"answers": {"get": [same, same, rejected], "old": [same, last]}});
    live.probe("", script(&rejected))
        .exits(0)
        .says("Calls confirmed every alias");
    live.probe("", script(&same)).exits(1).says("alias-broken");
}

#[test]
fn a_write_in_the_old_spelling_is_sent_once_and_as_written() {
    let live = aliased("- {tool: old, arguments: {q: tea}, writes: true}");
    live.probe("", json!({})).exits(0);
    assert_eq!(
        live.calls(),
        [json!({"name": "old", "arguments": {"q": "tea"}})]
    );
}

#[test]
fn a_write_confirms_only_what_could_not_be_there_by_chance() {
    let table = [
        (
            "{q: tea}, expect: {order: 2 tea}",
            json!({"order": "2 tea"}),
            true,
        ),
        (
            "{q: true}, expect: {words: true}",
            json!({"words": true}),
            true,
        ),
        ("{q: true}, expect: {ok: true}", json!({"ok": true}), false),
        ("{q: tool}, expect: tool", json!("Unknown tool: old"), false),
    ];
    for (rest, answer, is_confirmed) in table {
        let live = aliased(&format!("- {{tool: old, writes: true, arguments: {rest}}}"));
        let run = live
            .probe("", json!({"answers": {"old": [says(answer)]}}))
            .exits(0);
        assert_eq!(
            run.stdout.contains("Calls confirmed"),
            is_confirmed,
            "{rest}"
        );
    }
}
