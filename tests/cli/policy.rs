//! Cautions, levels by category, deprecation and versions.

use serde_json::{Value, json};

use crate::support::{CONFIG, SNAPSHOT, Sandbox, diff, search, tool, with};

fn result(properties: Value) -> Value {
    let schema = json!({"type": "object", "properties": properties, "additionalProperties": false});
    json!([with(tool("a", json!({})), json!({"outputSchema": schema}))])
}

/// `search`, and `find` with this description unless it is empty.
fn with_find(description: &str) -> Value {
    let find = with(tool("find", json!({})), json!({"description": description}));
    search(1)
        .as_array()
        .unwrap()
        .iter()
        .cloned()
        .chain((!description.is_empty()).then_some(find))
        .collect()
}

#[test]
fn each_caution_is_raised_and_changes_no_verdict() {
    let one = |field: Value| json!([tool("a", json!({"x": field}))]);
    let required = |names: Value| json!([{"name": "a", "inputSchema": {"properties": {"x": {"default": 1}}, "required": names}}]);
    let uuid = |more: Value| one(with(json!({"type": "string", "format": "uuid"}), more));
    let described = |field: Value| {
        (0..12)
            .map(|index| tool(&format!("get_{index}"), json!({"x": field})))
            .collect()
    };
    let ui = |uri: &str| {
        let tool = with(
            tool("a", json!({})),
            json!({"_meta": {"ui": {"resourceUri": uri}}}),
        );
        json!([tool])
    };
    let version_4 = "^[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8][0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}$";
    let table = [
        (
            "closed_result",
            result(json!({"a": {}})),
            result(json!({"a": {}, "b": {}})),
        ),
        (
            "required_default",
            required(json!([])),
            required(json!(["x"])),
        ),
        (
            "flipped_default",
            one(json!({"default": true})),
            one(json!({"default": false})),
        ),
        (
            "stricter_format",
            uuid(json!({})),
            uuid(json!({"pattern": version_4})),
        ),
        (
            "definitions_wiped",
            described(json!({"description": "The id"})),
            described(json!({})),
        ),
        ("ui_moved", ui("ui://a/1.html"), ui("ui://a/2.html")),
    ];
    for (name, old, new) in table {
        assert_eq!(
            diff(old.clone(), new.clone())
                .exits(0)
                .column("cautions", "name"),
            [name]
        );
        Sandbox::repository(old)
            .json(SNAPSHOT, new)
            .run("check --format github-markdown")
            .exits(0)
            .says("#### Cautions");
    }
    assert_eq!(
        diff(one(json!({"default": 1})), one(json!({"default": 2}))).json()["cautions"],
        json!([])
    );
}

#[test]
fn the_most_exact_level_wins_and_loosens_only_from_the_base() {
    let strict = Sandbox::configured("[changes]\nclosed_result = \"error\"", result(json!({})));
    strict
        .json(SNAPSHOT, result(json!({"b": {}})))
        .run("check")
        .exits(1);
    strict.write(CONFIG, "").run("check").exits(1);
    strict.run("ack --reason fine").exits(0);
    strict.run("check").exits(0);

    let levels = "[changes]\n\"*_changed\" = \"warning\"\ntype_changed = \"error\"";
    let retyped = json!([tool("search", json!({"limit": {"type": "string"}}))]);
    Sandbox::configured(levels, search(100))
        .json(SNAPSHOT, search(50))
        .run("check")
        .exits(0)
        .says("fell from");
    Sandbox::configured(levels, search(100))
        .json(SNAPSHOT, retyped)
        .run("check")
        .exits(1);
    Sandbox::repository(search(100))
        .write(CONFIG, levels)
        .json(SNAPSHOT, search(50))
        .run("check")
        .exits(1);
}

#[test]
fn a_deprecation_needs_notice_and_then_a_removal_needs_no_line() {
    let notice = |date: &str| {
        with_find(&format!(
            "Deprecated: use search. It will be removed on {date}."
        ))
    };
    let repository = Sandbox::configured("[release]\ndeprecation-days = 30", with_find("Finds."));
    let check = |tools, today: &str| {
        repository
            .json(SNAPSHOT, tools)
            .run(&format!("check --base-ref HEAD --today {today}"))
    };
    check(with_find(""), "2027-01-01")
        .exits(1)
        .says("deprecate it first");
    check(with_find("Deprecated: use search."), "2027-01-01")
        .exits(1)
        .says("2027-01-31 or later");
    check(notice("2027-01-30"), "2027-01-01").exits(1);
    check(notice("2027-02-30"), "2027-01-01")
        .exits(2)
        .says("mcp-tools.json:")
        .says("2027-02-30");
    check(notice("2027-01-31"), "2027-01-01")
        .exits(0)
        .says("in favour of \"search\", with its sunset on 2027-01-31");
    repository.commit();
    check(notice("2027-01-20"), "2026-12-01")
        .exits(1)
        .says("less time");
    check(with_find(""), "2027-01-30").exits(1);
    check(with_find(""), "2027-02-01")
        .exits(0)
        .says("Version bump: major");
}

#[test]
fn a_change_cannot_bring_its_own_deprecation_policy() {
    let repository = Sandbox::repository(with_find("Deprecated: use search."));
    repository
        .write(CONFIG, "[release]\ndeprecation-days = 0")
        .json(SNAPSHOT, with_find(""))
        .run("check")
        .exits(1);
    repository
        .json(SNAPSHOT, with_find("Deprecated: use search."))
        .commit();
    repository
        .json(SNAPSHOT, with_find(""))
        .run("check --base-ref HEAD")
        .exits(0);
}

#[test]
fn the_version_must_rise_as_far_as_the_changes_need() {
    let files = [
        ("package.json", r#"{"version": "V"}"#),
        ("server.json", r#"{"version": "V"}"#),
        ("pyproject.toml", "[project]\nversion = \"V\""),
        ("Cargo.toml", "[package]\nversion = \"V\""),
    ];
    let steps = [
        ("1.2.3", "1.3.0", 50, 1),
        ("1.2.3", "2.0.0", 50, 0),
        ("0.2.3", "0.3.0", 50, 0),
        ("0.2.3", "0.2.4", 50, 1),
        ("1.2.3", "1.2.4", 200, 1),
        ("1.2.3", "1.2.3", 100, 0),
        ("1.2.3", "1.2.2", 100, 1),
        ("1.2.3", "latest", 100, 2),
    ];
    for ((file, text), (base, head, maximum, code)) in files.into_iter().cycle().zip(steps) {
        let repository = Sandbox::configured("fail-on-breaking = false", search(100));
        repository.write(file, text.replace('V', base)).commit();
        repository
            .write(file, text.replace('V', head))
            .json(SNAPSHOT, search(maximum));
        let run = repository
            .run(&format!("check --base-ref HEAD --version-file {file}"))
            .exits(code);
        assert!(
            code == 0 || run.text().contains(&format!("{file}:")),
            "{}",
            run.text()
        );
    }
}

#[test]
fn each_server_is_held_to_its_own_version_file() {
    let entry = |name: &str| {
        format!(
            "[[server]]\nsnapshot = \"{name}/api.json\"\nurl = \"http://127.0.0.1:1\"\nversion-file = \"{name}/package.json\"\n"
        )
    };
    let repository = Sandbox::configured(&(entry("a") + &entry("b")), json!([]));
    for name in ["a", "b"] {
        repository
            .json(&format!("{name}/api.json"), search(100))
            .json(&format!("{name}/package.json"), json!({"version": "1.0.0"}));
    }
    repository.commit();
    let check = || repository.run("check --base-ref HEAD --check-version --json");
    repository.json("b/api.json", search(200));
    assert_eq!(
        check().exits(1).column("snapshots", "bump"),
        ["none", "minor", "none"]
    );
    repository.json("b/package.json", json!({"version": "1.1.0"}));
    check().exits(0);
    repository.write(CONFIG, entry("a") + "[[server]]\nsnapshot = \"b/api.json\"");
    check().says("drops or changes the version-file of");
}

#[test]
fn the_changelog_takes_a_heading_and_gives_the_reasons() {
    let repository = Sandbox::repository(search(100));
    repository
        .json(SNAPSHOT, search(50))
        .run("ack --reason timeouts")
        .exits(0);
    let run = repository
        .run("check --format changelog --heading 2.0.0")
        .exits(0)
        .says("timeouts");
    assert!(run.stdout.starts_with("## 2.0.0\n"), "{}", run.stdout);
}

#[test]
fn a_bad_setting_is_named_with_its_line() {
    let table = [
        (
            "[changes]\ntool_remved = \"error\"",
            "Did you mean \"tool_removed\"?",
        ),
        ("[changes]\ntool_removed = \"fatal\"", "warning"),
        ("[release]\ndeprecation-days = -1", "days"),
    ];
    for (setting, way_out) in table {
        Sandbox::repository(search(1))
            .write(CONFIG, setting)
            .run("check")
            .exits(2)
            .says("mcp-evolution.toml:2")
            .says(way_out);
    }
    Sandbox::repository(search(1))
        .run("check --today 1.2.2027")
        .exits(2)
        .says("YYYY-MM-DD");
}

const DAYS: &str = "[release]\ndeprecation-days = 30";
const NOTICE: &str = "Deprecated: use q. It will be removed on 2027-03-01.";

/// Asserts that going from `old` to `new` fails on the day before the sunset, and passes on it.
#[track_caller]
fn assert_passes_from_the_sunset(old: Value, new: Value) {
    let repository = Sandbox::configured(DAYS, old);
    repository.json(SNAPSHOT, new);
    repository.run("check --today 2027-02-28").exits(1);
    repository.run("check --today 2027-03-01").exits(0);
}

#[test]
fn a_sunset_counts_wherever_a_generator_puts_it() {
    let marked = json!({"type": "string", "description": NOTICE});
    for field in [
        json!({"$ref": "#/$defs/old"}),
        json!({"anyOf": [marked, {"type": "null"}]}),
    ] {
        let mut old = tool("a", json!({"query": field}));
        old["inputSchema"]["$defs"] = json!({"old": marked});
        assert_passes_from_the_sunset(json!([old]), json!([tool("a", json!({}))]));
    }
    let prompt =
        |arguments| json!({"tools": [], "prompts": [{"name": "p", "arguments": arguments}]});
    let argument = json!({"name": "day", "deprecated": true, "sunset": "2027-03-01"});
    assert_passes_from_the_sunset(prompt(json!([argument])), prompt(json!([])));
}

#[test]
fn the_successor_of_an_argument_may_become_required_on_its_sunset() {
    let old = json!([tool(
        "a",
        json!({"query": {"description": NOTICE}, "q": {}, "page": {}})
    )]);
    let requiring = |name: &str| {
        let mut new = tool("a", json!({"q": {}, "page": {}}));
        new["inputSchema"]["required"] = json!([name]);
        json!([new])
    };
    assert_passes_from_the_sunset(old.clone(), requiring("q"));
    let repository = Sandbox::configured(DAYS, old);
    repository
        .json(SNAPSHOT, requiring("page"))
        .run("check --today 2027-03-01")
        .exits(1);
}

#[test]
fn a_capability_goes_with_its_last_item() {
    let old = json!({"tools": [], "prompts": [{"name": "p", "description": NOTICE}], "capabilities": {"prompts": {}, "logging": {}}});
    let new = |capabilities| json!({"tools": [], "prompts": [], "capabilities": capabilities});
    assert_passes_from_the_sunset(old.clone(), new(json!({"logging": {}})));
    let repository = Sandbox::configured(DAYS, old);
    repository
        .json(SNAPSHOT, new(json!({})))
        .run("check --today 2027-03-01")
        .exits(1);
}

#[test]
fn a_date_that_may_be_the_sunset_holds_a_removal_back() {
    let repository = Sandbox::configured(
        "[release]\ndeprecation-days = 0",
        with_find("Deprecated. Its last day is 2027-03-01."),
    );
    repository.json(SNAPSHOT, search(1));
    repository.run("check --today 2027-02-28").exits(1);
    repository.run("check --today 2027-03-01").exits(0);
}
