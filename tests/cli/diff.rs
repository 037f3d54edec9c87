//! Verdicts, sentences and witnesses of `diff`.

use serde_json::{Value, json};

use crate::support::{diff, tool, with};

/// Rows of `OLD -> NEW => EXPECTED`, where the last lists each change as its type, category and evidence.
fn assert_verdicts(table: &str, build: impl Fn(Value) -> Value) {
    let rows: Vec<_> = table
        .trim()
        .lines()
        .map(|row| row.trim().split_once(" => ").unwrap())
        .collect();
    let side = |index: usize| {
        let schema = |edit: &str| {
            serde_saphyr::from_str(edit.split(" -> ").nth(index).unwrap()).expect(edit)
        };
        rows.iter()
            .map(|(edit, _)| with(build(schema(edit)), json!({"name": edit})))
            .collect()
    };
    let report = diff(side(0), side(1)).json();
    let wrong = rows.iter().filter_map(|(edit, expected)| {
        let own = report["changes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|change| change["toolName"] == *edit);
        let words = |change: &Value| {
            ["type", "category", "evidence"]
                .map(|key| change[key].as_str().unwrap_or_default())
                .join(" ")
        };
        let found = own
            .map(|change| words(change).trim().to_owned())
            .collect::<Vec<_>>()
            .join(", ");
        (found != expected.trim_start_matches("same")).then(|| format!("{edit} => {found}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn values_are_compared_by_meaning() {
    let table = r#"
        {type: integer, exclusiveMaximum: 11} -> {type: integer, maximum: 10} => same
        {type: integer} -> {type: integer, maximum: 9007199254740991} => same
        {type: boolean} -> {enum: [false, true]} => same
        {type: string, nullable: true} -> {anyOf: [{type: "null"}, {type: string}]} => same
        {type: string, pattern: "^.{2,}$", minLength: 1} -> {type: string, pattern: "^..+$"} => same
        {type: number, multipleOf: 0.3} -> {type: number, multipleOf: 0.1} => non-breaking constraint_changed
        {type: number, multipleOf: 0.1} -> {type: number, multipleOf: 0.3} => breaking constraint_changed witness
        {type: number} -> {type: integer} => breaking type_changed witness
        {type: [string, "null"]} -> {type: string} => breaking type_changed witness
        {enum: [tea, mate]} -> {type: string} => non-breaking constraint_changed
        {type: string, pattern: '^\w+$'} -> {type: string, pattern: '^[a-zA-Z0-9]+$'} => breaking constraint_changed witness
        {type: string} -> {type: string, format: date} => breaking constraint_changed rule
        {type: string, format: uri} -> {type: string, format: uri, pattern: "^[a-z]+:"} => non-breaking constraint_changed
        {type: string, format: uri} -> {type: string, format: uri, pattern: "^http"} => breaking constraint_changed witness
        {type: array} -> {type: array, uniqueItems: true} => breaking constraint_changed witness
        {type: array, items: {const: 1}, minItems: 1} -> {type: array, items: {const: 1}, contains: {const: 1}} => same
        {type: array, prefixItems: [{type: string}]} -> {type: array, prefixItems: [{type: string}], items: false} => breaking constraint_changed witness
        {type: object, additionalProperties: {type: number}} -> {type: object, additionalProperties: {type: integer}} => breaking type_changed witness
        {type: object} -> {type: object, propertyNames: {maxLength: 3}} => breaking constraint_changed witness
        {oneOf: [{type: string}, {type: integer}]} -> {anyOf: [{type: integer}, {type: string}]} => same
        {anyOf: [{type: number}, {type: integer}]} -> {oneOf: [{type: number}, {type: integer}]} => breaking constraint_changed witness
        {$ref: "https://a.invalid/1"} -> {$ref: "https://a.invalid/2"} => breaking constraint_changed unproven
        {$ref: "https://a.invalid/1", title: A} -> {$ref: "https://a.invalid/1", title: B} => patch description_changed
        {items: {properties: {a: {}}}} -> {anyOf: [{items: {properties: {a: {}}}}, false]} => same
        {not: {}} -> {not: {anyOf: [{}]}} => same
        {type: integer, default: 1} -> {type: integer, default: 2} => patch default_changed
        {type: integer} -> {type: integer, deprecated: true} => non-breaking deprecated
    "#;
    assert_verdicts(
        table,
        |field| json!({"inputSchema": {"type": "object", "properties": {"x": field}}}),
    );
}

#[test]
fn arguments_follow_what_callers_really_send() {
    let table = r##"
        {properties: {}} -> {properties: {a: {type: string}}} => non-breaking field_added
        {properties: {}} -> {properties: {a: {type: string}}, required: [a]} => breaking field_added witness
        {properties: {}} -> {properties: {a: {default: 1}}, required: [a]} => non-breaking field_added
        {properties: {a: {}}} -> {properties: {}} => breaking field_removed rule
        {properties: {a: {default: 1}}, required: [a]} -> {properties: {a: {}}, required: [a]} => breaking required_changed rule
        {properties: {a: {}}} -> {properties: {a: {}}, additionalProperties: false} => non-breaking constraint_changed
        {additionalProperties: {}} -> {additionalProperties: false} => breaking constraint_changed witness
        {patternProperties: {^a: {type: string}}} -> {patternProperties: {^a: {type: string}}, properties: {ab: {maxLength: 1}}} => breaking field_added witness
        {properties: {page_size: {maximum: 9}}} -> {properties: {pageSize: {maximum: 5}}} => breaking field_renamed rule, breaking constraint_changed rule
        {properties: {min_price: {type: number}}} -> {properties: {max_price: {type: number}}} => breaking field_removed rule, non-breaking field_added
        {properties: {a: {}, b: {}}} -> {properties: {a: {}, b: {}}, dependentRequired: {a: [b]}} => breaking constraint_changed witness
        {properties: {a: {$ref: "#/$defs/A"}, b: {$ref: "#/$defs/A"}}, $defs: {A: {maximum: 9}}} -> {properties: {a: {$ref: "#/$defs/B"}, b: {$ref: "#/$defs/B"}}, $defs: {B: {maximum: 5}}} => breaking constraint_changed witness
        {properties: {n: {maximum: 5}, next: {$ref: "#"}}} -> {properties: {n: {maximum: 9}, next: {$ref: "#"}}} => non-breaking constraint_changed
    "##;
    assert_verdicts(
        table,
        |schema| json!({"inputSchema": with(schema, json!({"type": "object"}))}),
    );
}

#[test]
fn results_flow_the_other_way() {
    let table = "
        {properties: {a: {enum: [1]}}} -> {properties: {a: {enum: [1, 2]}}} => breaking constraint_changed witness
        {properties: {a: {enum: [1, 2]}}} -> {properties: {a: {enum: [1]}}} => non-breaking constraint_changed
        {properties: {a: {}}, required: [a]} -> {properties: {a: {}}} => breaking required_changed witness
        {properties: {a: {}}} -> {properties: {}} => breaking field_removed rule
        {properties: {}, additionalProperties: false} -> {properties: {a: {}}, additionalProperties: false} => non-breaking field_added
    ";
    assert_verdicts(
        table,
        |schema| json!({"inputSchema": {}, "outputSchema": with(schema, json!({"type": "object"}))}),
    );
}

#[test]
fn hints_are_read_with_their_defaults() {
    let table = "
        {} -> {annotations: {readOnlyHint: false, destructiveHint: true}} => same
        {annotations: {readOnlyHint: true}} -> {} => breaking annotation_changed rule
        {annotations: {destructiveHint: false}} -> {} => breaking annotation_changed rule
        {annotations: {idempotentHint: true}} -> {annotations: {readOnlyHint: true}} => non-breaking annotation_changed
        {} -> {execution: {taskSupport: required}} => breaking annotation_changed rule
        {} -> {execution: {taskSupport: optional}} => non-breaking annotation_changed
        {outputSchema: {type: object}} -> {} => breaking output_schema_changed rule
        {title: A} -> {title: B, _meta: {a: 1}} => patch description_changed
    ";
    assert_verdicts(table, |keys| with(keys, json!({"inputSchema": {}})));
}

#[test]
fn a_break_has_a_sentence_advice_and_a_small_plausible_call() {
    let server = |maximum: u32| {
        let mut tool = tool(
            "search",
            json!({
                "query": {"type": "string", "examples": ["oat latte"]},
                "sort": {"enum": ["price", "name"]},
                "since": {"type": "string", "format": "date"},
                "note": {"type": "string"},
                "limit": {"type": "integer", "maximum": maximum},
            }),
        );
        tool["inputSchema"]["required"] = json!(["query", "sort", "since"]);
        json!([tool])
    };
    let mut report = diff(server(100), server(50)).exits(1).json();
    let since = report["changes"][0]["witness"]["value"]["since"].take();
    assert_eq!(
        since
            .as_str()
            .unwrap()
            .split('-')
            .map(str::len)
            .collect::<Vec<_>>(),
        [4, 2, 2]
    );
    let change = json!({
        "type": "breaking", "category": "constraint_changed", "severity": "high", "toolName": "search",
        "path": "search.inputSchema.properties.limit.maximum", "field": "limit", "before": "100", "after": "50",
        "description": "The maximum of \"limit\" fell from 100 to 50",
        "migration": {"suggestion": "Send 50 or less", "automated": false},
        "evidence": "witness", "kind": "tool",
        "witness": {"side": "input", "pointer": "/limit", "value": {"query": "oat latte", "sort": "price", "since": null, "limit": 51}},
    });
    assert_eq!(
        report,
        json!({"ok": true, "bump": "major", "changes": [change], "cautions": [], "warnings": []})
    );
}

#[test]
fn a_renamed_tool_is_still_compared_and_an_unrelated_one_is_no_rename() {
    let server = |name, text, kind| {
        json!([with(
            tool(name, json!({"id": {"type": kind}})),
            json!({"description": text})
        )])
    };
    let old = server("get_issue", "Returns one issue by its number", "integer");
    let renamed = diff(
        old.clone(),
        server("issue_get", "Returns one issue by its number", "string"),
    );
    assert_eq!(
        renamed.column("changes", "category"),
        ["tool_renamed", "type_changed"]
    );
    assert_eq!(renamed.column("changes", "toolName"), ["get_issue"; 2]);
    let replaced = diff(old, server("delete_branch", "Deletes a branch", "integer"));
    assert_eq!(
        replaced.column("changes", "category"),
        ["tool_removed", "tool_added"]
    );
}

#[test]
fn a_rename_in_one_tool_explains_the_same_names_in_another() {
    let server = |name: &str, text: &str| {
        let field = |text: &str| json!({name: {"type": "string", "description": text}});
        json!([
            tool("click", field("The element in the page")),
            tool("fill", field(text))
        ])
    };
    let run = diff(server("ref", "Which box"), server("target", "A selector"));
    assert_eq!(
        run.column("changes", "category"),
        ["field_renamed", "field_renamed", "description_changed"]
    );
}

#[test]
fn a_witness_lacks_only_the_argument_that_it_is_about() {
    let server = |required| json!([{"name": "t", "inputSchema": {"properties": {"a": {"const": 1}, "b": {"const": 2}}, "required": required}}]);
    let witnesses = diff(server(json!([])), server(json!(["a", "b"]))).column("changes", "witness");
    assert_eq!(
        [&witnesses[0]["value"], &witnesses[1]["value"]],
        [&json!({"b": 2}), &json!({"a": 1})]
    );
}

#[test]
fn a_reworded_value_is_reported_at_its_field() {
    let server = |text| {
        json!([tool(
            "t",
            json!({"size": {"oneOf": [{"const": "s", "description": text}, {"const": "m"}]}})
        )])
    };
    assert_eq!(
        diff(server("Small"), server("Short")).column("changes", "description"),
        ["The description of \"size\" changed"]
    );
}

#[test]
fn a_removed_tool_names_the_successor_of_its_deprecation() {
    let old = with(
        tool("list_issues", json!({"page": {"type": "integer"}})),
        json!({"description": "DEPRECATED: use find_tickets instead."}),
    );
    for (new, advice) in [
        ("find_tickets", "Call `find_tickets` instead"),
        ("tracker", "Stop calling it"),
    ] {
        let run = diff(json!([old]), json!([tool(new, json!({}))])).exits(1);
        assert_eq!(run.column("changes", "category")[0], "tool_removed");
        assert_eq!(run.column("changes", "successor")[0], "find_tickets");
        let migration = &run.column("changes", "migration")[0];
        assert!(
            migration["suggestion"]
                .as_str()
                .unwrap()
                .replace('"', "`")
                .starts_with(advice),
            "{migration}"
        );
    }
}
