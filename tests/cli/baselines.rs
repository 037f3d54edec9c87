//! Schemas that the base did not record, and breaks that lint asked for.

use serde_json::{Value, json};

use crate::support::{CONFIG, SNAPSHOT, Sandbox, diff, search, tool, with};

fn requiring_a_list(name: &str) -> Value {
    let schema = json!({"type": "object", "properties": {"paths": {"type": "array"}}, "required": ["paths"]});
    with(tool(name, json!({})), json!({"inputSchema": schema}))
}

#[test]
fn a_capture_may_replace_a_list_of_names_but_not_the_reverse() {
    let names = json!({"tools": [{"name": "read"}]});
    let captured = json!([requiring_a_list("read")]);
    let repository = Sandbox::repository(names.clone());
    repository
        .json(SNAPSHOT, captured.clone())
        .run("check")
        .exits(0)
        .says("recorded for the first time");
    diff(captured, names).exits(1);
}

#[test]
fn restoring_wiped_schemas_is_one_caution() {
    let whole = ["read", "list"].map(requiring_a_list);
    let wiped = whole.clone().map(|tool| {
        with(
            tool,
            json!({"inputSchema": {"$schema": "http://json-schema.org/draft-07/schema#"}}),
        )
    });
    let run = diff(json!(wiped), json!(whole)).exits(0);
    assert_eq!(run.column("cautions", "name"), ["schemas_restored"]);
    assert_eq!(run.json()["changes"], json!([]));
    diff(json!(whole), json!(wiped)).exits(1);
}

#[test]
fn lint_names_the_repair_that_breaks_nobody() {
    let tools = |list: Value, maximum: u32| {
        json!([tool(
            "read",
            json!({"paths": list, "n": {"type": "integer", "maximum": maximum}})
        )])
    };
    let repository = Sandbox::repository(tools(json!({"type": "array"}), 9));
    repository
        .run("lint")
        .exits(1)
        .says(r#""items": {} narrows nothing"#);
    repository.json(SNAPSHOT, tools(json!({"type": "array", "items": {}}), 9));
    repository.run("check --lint all").exits(0);

    repository.json(
        SNAPSHOT,
        tools(json!({"type": "array", "items": {"type": "string"}}), 5),
    );
    let run = repository.run("check --json").exits(1);
    assert_eq!(run.column("changes", "type"), ["breaking", "breaking"]);
}

#[test]
fn tools_neither_merges_with_a_typo_nor_hides_an_unread_list() {
    let repository = Sandbox::repository(search(1));
    repository
        .write(CONFIG, "tools = ['serch']")
        .run("check")
        .exits(2)
        .says("Did you mean \"search\"?");

    let unread = |arguments: Value| json!({"tools": search(1), "prompts": [{"name": "p", "arguments": arguments}]});
    let repository = Sandbox::configured("tools = ['search']", unread(json!({"a": 1})));
    repository
        .json(SNAPSHOT, unread(json!({"b": 1})))
        .run("check")
        .exits(1);
}

#[test]
fn only_the_whole_of_zods_pattern_is_an_upgrade() {
    let date = concat!(
        r"^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|",
        r"\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))",
    );
    let table = [
        (
            r"T(?:(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?:Z))$",
            0,
        ),
        (r"T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}(?:Z))$", 0),
        (r"T(?:00:00:00(?:Z))$", 1),
        ("$", 1),
    ];
    let field = json!({"type": "string", "format": "date-time"});
    for (time, code) in table {
        let stricter = with(field.clone(), json!({"pattern": format!("{date}{time}")}));
        diff(
            json!([tool("a", json!({"at": field}))]),
            json!([tool("a", json!({"at": stricter}))]),
        )
        .exits(code);
    }
}
