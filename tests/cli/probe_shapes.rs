//! Recorded shapes: only a loss counts, and no value is written down.

use serde_json::{Value, json};

use crate::support::live::{Live, PROBES, reader, says};
use crate::support::{ALLOWED, CONFIG, Runnable, SNAPSHOT, Sandbox, git, with};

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
        {'7': {n: 1, m: x}} -> {'9': {n: 1}} => no longer has `/*/m`
        {sha256: x, id: 1} -> {id: 1} => no longer has `/sha256`
        {名字: x, id: 1} -> {id: 1} => no longer has `/名字`
        {stats: {low: 1, top: 2}} -> {stats: {min: 1, max: 2}} => `maps: [/stats]`
        {tea: {cups: 1}} -> {chai: {cups: 1}} => `maps: [/]`
        \"User:\\n{\\\"id\\\":1}\\nOrders:\\n[{\\\"sku\\\":1}]\" -> \"User:\\n{\\\"id\\\":1}\\nOrders:\\n[{}]\" => no longer has `/*/sku`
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
        {'2027-01-01': 1} -> {'2027-01-02': 1} => Passed
        {0a4f1c52-6d1e-4b7a-9c3d-2e5f6a7b8c9d: 1} -> {} => Passed
        ",
    );
}

#[test]
fn the_keys_of_a_map_are_not_stored_and_its_values_are_held() {
    let live = Live::new(json!([reader("get")]), "- {tool: get, maps: [/users]}", "");
    live.answering("--record", data("{users: {ada: {age: 1}}}"))
        .exits(0)
        .says("/users/*/age");
    assert!(!live.sandbox.read(SNAPSHOT).contains("ada"));
    live.answering("", data("{users: {eve: {age: 2}}}"))
        .exits(0);
    live.answering("", data("{users: {eve: {}}}"))
        .exits(1)
        .says("no longer has `/users/*/age`");
}

#[test]
fn an_output_schema_says_what_is_a_map_and_what_may_be_absent() {
    let prices = json!({"type": "object", "additionalProperties": {"type": "number"}});
    let output = json!({"type": "object", "properties": {"prices": prices, "next": {}}, "required": ["prices"]});
    let live = Live::new(
        json!([with(reader("get"), json!({"outputSchema": output}))]),
        "- tool: get",
        "",
    );
    let structured = |value: Value| json!({"result": {"content": says(value.clone())["result"]["content"], "structuredContent": value}});
    live.answering(
        "--record",
        structured(json!({"prices": {"tea": 1}, "next": "2"})),
    )
    .exits(0);
    live.answering("", structured(json!({"prices": {"chai": 1}})))
        .exits(0);
}

#[test]
fn a_shape_belongs_to_its_call() {
    let probes = "- {tool: get, arguments: {a: 1}}\n- {tool: get, arguments: {a: 2}}";
    let live = Live::new(json!([reader("get")]), probes, "");
    let script = |first, second| json!({"answers": {"get": [data(first), data(second)]}});
    live.probe(
        "--record",
        script("{id: 1, name: x}", "{id: 1, name: x, size: 1}"),
    )
    .exits(0);
    live.probe("", script("{id: 1, name: x, size: 1}", "{id: 1, name: x}"))
        .exits(1)
        .says("no longer has `/size`")
        .says("mcp-probes.yaml:3");
}

#[test]
fn prose_is_checked_only_by_what_it_must_contain() {
    let live = Live::simple();
    live.answering("--record", data("Error, no key")).exits(0);
    live.answering("", data("Error, no key"))
        .exits(0)
        .says("not checked")
        .never_says("shape to keep");
    live.sandbox
        .write(PROBES, "probes:\n- {tool: get, expect: latte}");
    live.answering("", data("We have latte and tea"))
        .exits(0)
        .never_says("not checked");
    live.answering("", data("Error, no key"))
        .exits(1)
        .says("unexpected-outcome");
}

#[test]
fn a_shape_that_1_2_recorded_for_a_tool_still_holds() {
    let live = Live::simple();
    let shape =
        json!({"type": "object", "properties": {"id": {"type": "number"}}, "required": ["id"]});
    live.sandbox.json(
        SNAPSHOT,
        json!({"tools": [reader("get")], "results": {"get": shape}}),
    );
    live.answering("", data("{id: 2, more: 1}")).exits(0);
    live.answering("", data("{key: 2}"))
        .exits(1)
        .says("no longer has `/id`");

    // Recording on empty data keeps what it knew.
    let rows = json!({"type": "array", "items": shape});
    live.sandbox.json(
        SNAPSHOT,
        json!({"tools": [reader("get")], "results": {"get": rows}}),
    );
    live.answering("--record", data("[]")).exits(0);
    live.answering("", data("[{key: 2}]")).exits(1);
}

#[test]
fn blocks_of_two_kinds_and_a_lone_text_field_keep_their_keys() {
    let text = |value: Value| json!({"type": "text", "text": value.to_string()});
    let two = json!({"content": [text(json!({"id": 1, "name": "x"})), text(json!({"id": 1, "price": 3}))]});
    let plain = json!([{"type": "text", "text": "abc"}]);
    let table = [
        (
            two,
            json!({"content": [text(json!({"id": 1})), text(json!({"id": 1}))]}),
        ),
        (
            json!({"content": plain, "structuredContent": {"sha256": "abc"}}),
            json!({"content": plain}),
        ),
    ];
    for (recorded, later) in table {
        let live = Live::simple();
        live.answering("--record", json!({"result": recorded}))
            .exits(0);
        live.answering("", json!({"result": recorded})).exits(0);
        live.answering("", json!({"result": later}))
            .exits(1)
            .says("result-changed");
    }
}

#[test]
fn a_secret_that_is_a_key_is_not_stored() {
    let live = Live::simple();
    for (flags, token) in [
        ("--record", "tok-4f9a8b7c6d5e4f3a"),
        ("", "tok-0a1b2c3d4e5f6a7b"),
    ] {
        let answer = says(json!({"keys": {token: {"used": 1}}}));
        let sandbox = live.follow(json!({"answers": {"get": [answer]}}));
        sandbox
            .command(&format!("probe {flags}"))
            .env("API_TOKEN", token)
            .run()
            .exits(0)
            .never_says(token);
        assert!(!sandbox.read(SNAPSHOT).contains(token));
    }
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
        shape[0]["text"][0]["properties"]["rows"]["items"]["required"],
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
fn between_commits_a_loss_is_a_break() {
    let live = Live::simple();
    live.answering("--record", data("{id: 1, name: x}"))
        .exits(0);
    let repository = committed(&live);
    live.answering("--record", data("{id: 1, name: x, more: 1}"))
        .exits(0);
    repository.run("check").exits(0);
    live.answering("--record", data("{id: 1}")).exits(0);
    let run = repository.run("check --json").exits(1);
    assert_eq!(run.column("changes", "category"), ["result_changed"]);
    assert_eq!(run.json()["bump"], "major");
    repository.run("ack --reason Gone").exits(0);
    repository
        .run("check --format changelog")
        .exits(0)
        .says("no longer has `/name`");
}

fn committed(live: &Live) -> &Sandbox {
    live.sandbox.git("init --initial-branch main");
    live.sandbox.commit();
    live.sandbox.git("switch --create work");
    &live.sandbox
}

#[test]
fn a_check_that_is_given_up_takes_an_acknowledgment() {
    let live = Live::new(json!([reader("get")]), "- {tool: get, expect: {id: 1}}", "");
    live.answering("--record", data("{id: 1, name: x}"))
        .exits(0);
    let repository = committed(&live);
    let stricter = "probes:\n- {tool: get, expect: {id: 1, name: x}}";
    repository.write(PROBES, stricter).run("check").exits(0);
    let edits = [
        (PROBES, "probes: []".to_owned()),
        (PROBES, "probes:\n- tool: get".into()),
        (
            PROBES,
            "probes:\n- {tool: get, expect: {id: 1}, writes: true}".into(),
        ),
        (PROBES, "probes:\n- {tool: get, fails: true}".into()),
        (
            PROBES,
            "probes:\n- {tool: get, expect: {id: 1}, maps: [/]}".into(),
        ),
        (SNAPSHOT, json!([reader("get")]).to_string()),
    ];
    for (file, text) in edits {
        repository.git("reset --hard");
        repository.git("clean --force");
        let run = repository.write(file, &text).run("check --json").exits(1);
        assert_eq!(
            run.column("changes", "category"),
            ["check_dropped"],
            "{text}"
        );
        assert_eq!(run.json()["bump"], "none");
        repository.run("ack --reason Flaky").exits(0);
        repository.run("check").exits(0);
    }
}

#[test]
fn a_rule_that_is_turned_down_counts_until_the_base_agrees() {
    let live = Live::simple();
    live.answering("--record", data("{id: 1}")).exits(0);
    let repository = committed(&live);
    let lax = format!(
        "[rules]\nresult-changed = 'off'\n{}",
        repository.read(CONFIG)
    );
    repository.write(CONFIG, lax);
    live.answering("--report probe.json", data("{key: 1}"))
        .exits(0);
    let check = "check --probe-report probe.json";
    repository.run(check).exits(1).says("no longer has `/id`");
    repository
        .run("ack --reason Flaky --probe-report probe.json")
        .exits(0);
    repository.run(check).exits(0);
    repository.remove(ALLOWED).commit();
    repository.run(&format!("{check} --base-ref HEAD")).exits(0);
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
