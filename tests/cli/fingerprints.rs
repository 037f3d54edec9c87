//! The fingerprints that release 1.1.0 wrote, one for each kind of edit. Stored acknowledgments
//! hold them, so a row here may be added but never changed.

use serde_json::{Value, json};

use crate::support::{ALLOWED, CONFIG, Sandbox, with};

/// Each row is `OLD => NEW => CATEGORY DIGEST, ...`. See [`server`] for the abbreviations.
const PINNED: &str = r#"
    {tools: []} => {} => tool_added faf41306
    {name: get_item, description: Gets one item by its id} => {name: item_get, description: Gets one item by its id} => tool_renamed fb8537b3
    {} => {outputSchema: {type: object}} => output_schema_changed b3e2b3a4
    {outputSchema: {type: object}} => {} => output_schema_changed f4c6f526
    {annotations: {readOnlyHint: true}} => {} => annotation_changed 50a012ba
    {} => {execution: {taskSupport: required}} => annotation_changed 3df4a352
    {} => {_meta: {ui: {visibility: [app]}}} => annotation_changed b7b713dc
    {_meta: {ui: {resourceUri: "ui://a"}}} => {_meta: {ui: {resourceUri: "ui://b"}}} => description_changed 420cf672, ui_moved 55576d05
    {} => {description: "Deprecated: use find. It will be removed on 2099-03-01."} => deprecated 5a31dde4, description_changed 75c380e6
    {description: Old} => {description: LONG_TEXT} => description_changed 130c68db
    {} => {_meta: {"a'\"é\u00ad\u0301\t": {"é\u200b\\": 1.50, ? LONG_TEXT : MANY_VALUES}}} => description_changed 287636f8
    {form: {type: string}} => {form: {type: integer}} => constraint_changed fa45369e
    {args: {}} => {args: {a: {}}} => field_added f81c8171
    {args: {}} => {inputSchema: {type: object, properties: {a: {}}, required: [a]}} => field_added 3b264ba1
    {args: {a: {}}} => {args: {}} => field_removed c793eb80
    {args: {page_size: {}}} => {args: {pageSize: {}}} => field_renamed e752dfaf
    {x: {}} => {x: {type: string}} => type_changed 948d8b62
    {x: {}} => {x: {type: [integer, "null"]}} => type_changed a563e14e
    {x: {}} => {x: {type: [number, boolean, object, array]}} => type_changed aebf2712
    {x: {}} => {inputSchema: {type: object, properties: {x: {}}, required: [x]}} => required_changed 7cd28731
    {x: {maximum: 9}} => {x: {exclusiveMaximum: 1.50}} => constraint_changed 6266bfe9
    {x: {type: string}} => {x: {type: string, maxLength: 3}} => constraint_changed 5225ac46
    {x: {type: string}} => {x: {type: string, pattern: "^a"}} => constraint_changed bc8682e7
    {x: {type: string}} => {x: {type: string, format: uri}} => constraint_changed 6851e17f
    {x: {type: string}} => {x: {type: string, allOf: [{pattern: a}, {pattern: b}]}} => constraint_changed dfebe15a
    {x: {type: integer}} => {x: {type: integer, enum: [1, 2]}} => constraint_changed 1733eb70
    {x: {type: integer}} => {x: {type: integer, enum: MANY_VALUES}} => constraint_changed 96e1a732
    {x: {enum: [c, b, a]}} => {x: {enum: [b, d]}} => constraint_changed c3a3d24a
    {out: {enum: [a]}} => {out: {enum: [a, c, b]}} => constraint_changed 6cc8d30e
    {x: {type: array}} => {x: {type: array, contains: {type: string}, maxContains: 2}} => constraint_changed 29945b91
    {x: {type: array}} => {x: {type: array, uniqueItems: true}} => constraint_changed ec09ccfa
    {x: {items: {type: number}}} => {x: {items: {type: integer}}} => type_changed 6084394b
    {x: {prefixItems: [{type: number}]}} => {x: {prefixItems: [{type: integer}]}} => type_changed 0fd06a59
    {x: {additionalProperties: {type: number}}} => {x: {additionalProperties: {type: integer}}} => type_changed ec419f48
    {x: {patternProperties: {a: {type: number}}}} => {x: {patternProperties: {a: {type: integer}}}} => type_changed 85e0395f
    {x: {type: object}} => {x: {type: object, additionalProperties: false}} => constraint_changed 50349043
    {x: {type: integer}} => {x: {type: integer, not: {multipleOf: 2}}} => constraint_changed 8850a30f
    {x: {type: integer}} => {x: {type: integer, not: {enum: MANY_VALUES}}} => constraint_changed 3bcb5586
    {x: {anyOf: [VARIANT_A, VARIANT_B]}} => {x: {anyOf: [VARIANT_A]}} => constraint_changed f1d6316b
    {out: {anyOf: [VARIANT_A]}} => {out: {anyOf: [VARIANT_A, VARIANT_B]}} => constraint_changed f059ae88
    {x: {anyOf: [VARIANT_A, VARIANT_B]}} => {x: {anyOf: [VARIANT_A, {allOf: [VARIANT_B, {maxProperties: 1}]}]}} => constraint_changed c8b1da2f
    {x: {anyOf: [{type: object, properties: {a: {}}, required: [a]}, {type: object, properties: {b: {}}, required: [b]}]}} => {x: {anyOf: [{type: object, properties: {a: {type: string}}, required: [a]}, {type: object, properties: {b: {}}, required: [b]}]}} => type_changed 5f6cad52
    {x: {type: integer, anyOf: [{minimum: 0}, {maximum: 5}]}} => {x: {type: integer, oneOf: [{minimum: 0}, {maximum: 5}]}} => constraint_changed d3bb5faa
    {x: {$ref: a.json}} => {x: {$ref: b.json}} => constraint_changed aebe4a08
    {x: {default: true}} => {x: {default: false}} => default_changed 5c65f97a, flipped_default 9957f926
    {x: {description: Old}} => {x: {description: New}} => description_changed 3ef4a253
    {x: {}} => {x: {deprecated: true}} => deprecated 1d854bd5
    {x: {default: 1}} => {inputSchema: {type: object, properties: {x: {default: 1}}, required: [x]}} => required_default 3bb2a0c3
    {outputSchema: {type: object, properties: {}, additionalProperties: false}} => {outputSchema: {type: object, properties: {a: {}}, additionalProperties: false}} => field_added 97521db9, closed_result da4e66da
    {x: {type: string, format: uuid}} => {x: {type: string, format: uuid, pattern: "^.{14}[1-8]"}} => constraint_changed 88bb3d1c, stricter_format 9967bab9
    {args: {a: {description: A}, b: {description: B}, c: {description: C}}} => {args: {a: {}, b: {}, c: {}}} => description_changed d57b0575, description_changed 5e787d3b, description_changed 0fa5931d, definitions_wiped ce17de0e
    {prompts: [{name: p}]} => {prompts: []} => prompt_removed 68aeee7b
    {prompts: [{name: p}]} => {prompts: [{name: p, arguments: [{name: a, required: true}]}]} => prompt_changed 5f9dc712
    {resources: [{uri: "a://b"}]} => {resources: []} => resource_removed f0af3933
    {resources: [{uri: "a://b", mimeType: a/b}]} => {resources: [{uri: "a://b", mimeType: a/c}]} => resource_changed f3329624
    {resourceTemplates: [{uriTemplate: "a://{+p}"}]} => {resourceTemplates: [{uriTemplate: "a://{p}"}]} => resource_changed f9c09f88
    {capabilities: {resources: {subscribe: true}}} => {capabilities: {resources: {}}} => server_changed 625a0013
    {instructions: Old} => {instructions: New} => server_changed 150cd477
"#;

const SERVER_KEYS: [&str; 6] = [
    "tools",
    "prompts",
    "resources",
    "resourceTemplates",
    "capabilities",
    "instructions",
];

/// A server with one tool, which gets the keys of the row that are not the server's. `x` is its
/// one argument, `args` all of them, and `out` its one result field.
fn server(row: &str) -> Value {
    let variant = |tag: &str| {
        format!("{{type: object, properties: {{kind: {{const: {tag}}}}}, required: [kind]}}")
    };
    let yaml = row
        .replace("LONG_TEXT", &"word".repeat(300))
        .replace("MANY_VALUES", &Value::from_iter(0..150).to_string())
        .replace("VARIANT_A", &variant("a"))
        .replace("VARIANT_B", &variant("b"));
    let keys: Value = serde_saphyr::from_str(&yaml).expect(row);
    let object = |properties: Value| json!({"type": "object", "properties": properties});

    let mut tool = json!({"name": "t", "inputSchema": object(json!({}))});
    let mut server = json!({});
    for (key, value) in keys.as_object().unwrap().clone() {
        match key.as_str() {
            "x" => tool["inputSchema"] = object(json!({"x": value})),
            "args" => tool["inputSchema"] = object(value),
            "out" => tool["outputSchema"] = object(json!({"x": value})),
            name if SERVER_KEYS.contains(&name) => server[name] = value,
            name => tool[name] = value,
        }
    }
    with(json!({"tools": [tool]}), server)
}

/// A folder in which every change needs a line.
fn strict_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "lint = \"off\"\n[changes]\n\"*\" = \"error\"");
    sandbox
}

/// Asserts that lines with these digests cover every change, and that none of them is idle.
fn assert_covers(sandbox: &Sandbox, flags: &str, pinned: &str) {
    let mut lines = String::new();
    for entry in pinned.split(", ") {
        let (category, digest) = entry.split_once(' ').unwrap();
        lines += &format!("*|{category}|pinned [break {digest}]\n");
    }
    let run = sandbox.write(ALLOWED, lines).run(&format!("check {flags}"));
    run.exits(0).never_says("covers no");
}

#[test]
fn each_kind_of_edit_keeps_its_fingerprint() {
    let sandbox = strict_sandbox();
    for row in PINNED.trim().lines() {
        let parts: Vec<&str> = row.trim().split(" => ").collect();
        sandbox.json("old.json", server(parts[0]));
        sandbox.json("new.json", server(parts[1]));
        assert_covers(&sandbox, "--base old.json --head new.json", parts[2]);
    }
}

#[test]
fn a_rejected_call_keeps_its_fingerprint() {
    let closed = "{inputSchema: {type: object, properties: {x: {}}, additionalProperties: false}}";
    let sandbox = Sandbox::new();
    sandbox.json("old.json", server("{x: {}}"));
    sandbox.json("new.json", server(closed));
    sandbox.write("calls.jsonl", r#"{"name": "t", "arguments": {"y": 1}}"#);
    let flags = "--base old.json --head new.json --calls calls.jsonl --lint off";
    assert_covers(&sandbox, flags, "constraint_changed a234a205");
}

#[test]
fn an_unreadable_base_keeps_its_fingerprint() {
    let repository = Sandbox::repository(json!("no tools"));
    repository.json("mcp-tools.json", server("{}"));
    assert_covers(&repository, "--lint off", "baseline_unreadable 54798904");
}

#[test]
fn a_variant_of_a_tool_keeps_its_fingerprint() {
    let sandbox = Sandbox::new();
    let tool = |row| server(row)["tools"][0].clone();
    sandbox
        .json("old/t.json", tool("{}"))
        .json("old/t_flag.json", tool("{x: {}}"));
    sandbox
        .json("new/t.json", tool("{}"))
        .json("new/t_flag.json", tool("{}"));
    assert_covers(
        &sandbox,
        "--base old --head new --lint off",
        "field_removed d7e8273e",
    );
}

#[test]
fn a_new_line_covers_no_later_edit_however_late_in_the_value() {
    let long = "word ".repeat(400);
    let numbers = |count: usize| Value::from_iter(0..count);
    let table = [
        (
            json!({"description": long}),
            json!({"description": format!("{long}more")}),
        ),
        (
            json!({"_meta": {"a": 1}}),
            json!({"_meta": {"a": 1}, "title": "Also new"}),
        ),
        (
            json!({"x": {"description": long}}),
            json!({"x": {"description": format!("{long}more")}}),
        ),
        (
            json!({"x": {"description": "A"}}),
            json!({"x": {"description": "A", "title": "B"}}),
        ),
        (
            json!({"x": {"default": numbers(99)}}),
            json!({"x": {"default": numbers(100)}}),
        ),
    ];
    for (acknowledged, later) in table {
        let sandbox = strict_sandbox();
        let tools = |keys: Value| server(&with(json!({"x": {}}), keys).to_string());
        sandbox
            .json("old.json", tools(json!({})))
            .json("new.json", tools(acknowledged));
        sandbox
            .run("ack --base old.json --head new.json --reason read")
            .exits(0);
        sandbox
            .run("check --base old.json --head new.json")
            .exits(0);
        sandbox
            .json("new.json", tools(later))
            .run("check --base old.json --head new.json")
            .exits(1);
    }
}
