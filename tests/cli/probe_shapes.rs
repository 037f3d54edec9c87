//! Recorded shapes: only a loss counts, and no value is written down.

use serde_json::{Value, json};

use crate::support::live::{Live, reader, says};
use crate::support::{SNAPSHOT, Sandbox, git};

fn data(yaml: &str) -> Value {
    says(serde_saphyr::from_str(yaml).unwrap())
}

/// Rows of `RECORDED -> LATER => WHAT PROBE SAYS`, in YAML.
fn assert_outcomes(table: &str) {
    for row in table.trim().lines() {
        let (results, expected) = row.split_once(" => ").unwrap();
        let (recorded, later) = results.trim().split_once(" -> ").unwrap();
        let live = Live::simple();
        live.answering("--record", data(recorded)).exits(0);
        let run = live.answering("", data(later));
        assert!(run.stdout.contains(expected), "{row}\n{}", run.stdout);
        assert!(
            !live.sandbox.read(SNAPSHOT).to_lowercase().contains("ada"),
            "{row}"
        );
    }
}

#[test]
fn a_loss_fails() {
    assert_outcomes(
        "
        {id: 1, name: ada} -> {id: 1, title: ada} => no longer has `/name`
        {rows: [{a: 1, b: 2}]} -> {rows: [{c: 1, d: 2}, {c: 3}]} => no longer has `/rows/*/a`
        {user: {name: x, mail: x}} -> {user: {name: x}} => no longer has `/user/mail`
        {id: 1} -> {id: '1'} => has a string at `/id`, where it had a number
        [{id: 1}] -> {rows: []} => is an object, and was an array
        {id: 1} -> Nothing here => is prose, and was JSON
        {ada-7: {n: 1, m: x}} -> {bob-9: {n: 1}} => no longer has `/*/m`
        {next: null} -> {} => no longer has `/next`
        ",
    );
}

#[test]
fn other_data_passes() {
    assert_outcomes(
        "
        {rows: [{a: 1}]} -> {rows: []} => Passed
        {rows: []} -> {rows: [1], more: true} => Passed
        {a: 1, b: null} -> {a: 1.5, b: x} => Passed
        {a: {b: 1}} -> {a: null} => Passed
        [{a: 1, b: 1}, {a: 2}] -> [{a: 3}] => Passed
        [{a: 1, b: 1}] -> [{a: 1, b: 1}, {a: 2}] => Passed
        Some ada -> {a: 1} => Passed
        '42' -> forty-two => Passed
        {ada@example.com: 1} -> {} => Passed
        {ada: {age: 1}, bob: {age: 2}} -> {eve: {age: 3}} => Passed
        {ada: {name: ada}} -> {eve: {name: eve}} => Passed
        {total: 1, scores: {ada: 1}} -> {total: 1, scores: {eve: 1}} => Passed
        {count_by_user: {ada: 1}} -> {count_by_user: {}} => Passed
        {Ada: 1, Bob: 2} -> {Bob: 1} => Passed
        {stock: {tea: 1, chai: 2}} -> {stock: {mate: 1}} => Passed
        {total: 1, next: x, ada.txt: [1]} -> {total: 1, next: x} => Passed
        ",
    );
}

#[test]
fn a_kind_of_block_that_is_gone_is_a_loss_and_an_attachment_is_not() {
    let blocks = |kinds: &[&str]| {
        let block = |kind: &&str| json!({"type": kind, "text": "", "data": "", "mimeType": "", "uri": "", "name": ""});
        json!({"result": {"content": Value::from_iter(kinds.iter().map(block))}})
    };
    let live = Live::simple();
    live.answering("--record", blocks(&["text", "image", "resource_link"]))
        .exits(0);
    live.answering("", blocks(&["image", "text"])).exits(0);
    live.answering("", blocks(&["text"]))
        .exits(1)
        .says("no longer has a block of type `image`");
}

#[test]
fn shapes_outlast_a_capture_and_a_recording_that_tells_nothing() {
    let live = Live::simple();
    live.answering("--record", data("{rows: [{a: 1, b: 2}, {a: null}]}"))
        .exits(0);
    let recorded = live.sandbox.read(SNAPSHOT);
    let shape = &recorded.parse::<Value>().unwrap()["results"]["get"];
    assert_eq!(
        shape["properties"]["rows"]["items"]["required"],
        json!(["a"])
    );
    for answer in [
        data("{rows: []}"),
        data("{rows: [{a: 1, b: 2}]}"),
        data("{rows: [{a: 1}]}"),
        json!("dies"),
    ] {
        live.answering("--record", answer);
        assert_eq!(live.sandbox.read(SNAPSHOT), recorded);
    }
    live.sandbox.run("snapshot --check").exits(0);
    live.sandbox.run("snapshot --all").exits(0);
    assert_eq!(
        live.sandbox.read(SNAPSHOT).parse::<Value>().unwrap()["results"]["get"],
        *shape
    );
}

#[test]
fn between_commits_a_loss_is_a_caution() {
    let live = Live::simple();
    let sandbox: &Sandbox = &live.sandbox;
    live.answering("--record", data("{id: 1, name: x}"))
        .exits(0);
    let first = sandbox.read(SNAPSHOT);
    let cautions = || {
        let run = sandbox
            .write("base.json", &first)
            .run("check --base base.json --head mcp-tools.json --json");
        run.exits(0).column("cautions", "description")
    };
    live.answering("--record", data("{id: 1, name: x, more: 1}"))
        .exits(0);
    assert!(cautions().is_empty());
    live.answering("--record", data("{id: 1}")).exits(0);
    assert_eq!(cautions(), ["The result no longer has `/name`"]);
    let tools = first.parse::<Value>().unwrap()["tools"].take();
    sandbox.json(SNAPSHOT, tools);
    assert_eq!(cautions(), ["The result no longer has a recorded shape"]);
}

#[test]
fn a_failed_run_records_nothing_and_a_dropped_key_is_named() {
    let live = Live::new(
        json!([reader("get"), reader("other")]),
        "- tool: get\n- tool: other",
        "",
    );
    live.answering("--record", data("{id: 1, title: x}"))
        .exits(0);
    let recorded = live.sandbox.read(SNAPSHOT);
    let answers = json!({"get": [data("{error: x}")], "other": ["dies"]});
    let run = live.probe("--record", json!({"answers": answers})).exits(1);
    run.says("Recorded nothing").never_says("Commit it");
    assert_eq!(live.sandbox.read(SNAPSHOT), recorded);
    let run = live.answering("--record", data("{error: x}")).exits(0);
    run.says("warning: The result of `get` no longer has `/title`");
}

#[test]
fn a_merge_conflict_is_mended_with_the_shapes_of_both_sides() {
    let live = Live::simple();
    let sandbox = live.follow(json!({}));
    sandbox.git("init --initial-branch main");
    let shape = |key: &str| json!({"type": "object", "properties": {key: {}}});
    let commit = |name: &str| {
        let results = json!({"get": shape("kept"), name: shape(name)});
        sandbox
            .json(
                SNAPSHOT,
                json!({"tools": [reader("get"), reader(name)], "results": results}),
            )
            .commit();
    };
    commit("old");
    sandbox.git("switch --create work");
    commit("theirs");
    sandbox.git("switch main");
    commit("ours");
    assert!(git(&sandbox.path(""), "-c merge.conflictStyle=diff3 merge work").is_none());

    let conflicted = sandbox.read(SNAPSHOT);
    sandbox
        .run("snapshot")
        .exits(0)
        .says("Mended the merge conflict");
    let results = &sandbox.read(SNAPSHOT).parse::<Value>().unwrap()["results"];
    assert_eq!(
        *results,
        json!({"get": shape("kept"), "ours": shape("ours"), "theirs": shape("theirs")})
    );

    let damaged = conflicted.replace("\"kept\"", "kept");
    let run = sandbox.write(SNAPSHOT, &damaged).run("snapshot").exits(2);
    run.says("git checkout HEAD").never_says("delete");
    assert_eq!(sandbox.read(SNAPSHOT), damaged);
}
