//! Prompts, resources, templates, instructions, capabilities and visibility.

use serde_json::{Value, json};

use crate::support::{CONFIG, SNAPSHOT, Sandbox, diff, with};

/// Rows of `OLD -> NEW => CHANGES`, in YAML, where a change is its category, with `!` if it breaks.
fn assert_changes(table: &str) {
    for row in table.trim().lines() {
        let (servers, expected) = row.split_once(" =>").unwrap();
        let (old, new) = servers.split_once(" -> ").unwrap();
        let [old, new] = [old, new].map(|it| {
            with(
                json!({"tools": []}),
                serde_saphyr::from_str(&format!("{{{it}}}")).unwrap(),
            )
        });
        let report = diff(old, new).json();
        let name = |it: &Value| {
            format!(
                "{}{}",
                it["category"].as_str().unwrap(),
                if it["type"] == "breaking" { "!" } else { "" }
            )
        };
        let found: Vec<_> = report["changes"]
            .as_array()
            .expect(row)
            .iter()
            .map(name)
            .collect();
        assert_eq!(found.join(" "), expected.trim(), "{row}");
    }
}

#[test]
fn prompts() {
    assert_changes(
        "
        prompts: [] -> prompts: [{name: a}] => prompt_added
        prompts: [{name: a}] -> prompts: [] => prompt_removed!
        prompts: [{name: a}] ->  => prompt_removed!
        tools: [] -> prompts: [{name: a}] =>
        prompts: [{name: code_review}] -> prompts: [{name: code-review}] => prompt_renamed!
        prompts: [{name: a, arguments: [{name: x}]}] -> prompts: [{name: a}] => prompt_changed!
        prompts: [{name: a}] -> prompts: [{name: a, arguments: [{name: x}]}] => prompt_changed
        prompts: [{name: a}] -> prompts: [{name: a, arguments: [{name: x, required: true}]}] => prompt_changed!
        prompts: [{name: a, arguments: [{name: x}, {name: z}]}] -> prompts: [{name: a, arguments: [{name: z, required: false}, {name: x}]}] =>
        ",
    );
}

#[test]
fn resources_and_templates() {
    assert_changes(
        "
        resources: [{uri: 'n://1'}] -> resources: [] => resource_removed!
        resources: [{uri: 'n://1'}], resourceTemplates: [] -> resources: [], resourceTemplates: [{uriTemplate: 'n://{id}'}] => resource_removed resource_added
        resources: [{uri: 'n://1', size: 1}] -> resources: [{uri: 'n://1', size: 2}] =>
        resources: [{uri: 'n://1', mimeType: text/plain}] -> resources: [{uri: 'n://1', mimeType: text/html}] => resource_changed!
        resourceTemplates: [{name: n, uriTemplate: 'n://{id}'}] -> resourceTemplates: [{name: n, uriTemplate: 'n://{key}'}] => resource_changed
        resourceTemplates: [{name: n, uriTemplate: 'n://{+path}'}] -> resourceTemplates: [{name: n, uriTemplate: 'n://{path}'}] => resource_changed!
        resourceTemplates: [{name: n, uriTemplate: 'n://{path}'}] -> resourceTemplates: [{name: n, uriTemplate: 'n://{+path}'}] => resource_changed
        resourceTemplates: [{name: n, uriTemplate: 'n://{id}'}] -> resourceTemplates: [] => resource_removed!
        ",
    );
}

#[test]
fn the_server_itself_and_who_sees_a_tool() {
    assert_changes(
        "
        instructions: a -> instructions: b => server_changed
        capabilities: {resources: {subscribe: true}} -> capabilities: {resources: {subscribe: false}} => server_changed!
        capabilities: {logging: {}} -> capabilities: {} => server_changed!
        capabilities: {} -> capabilities: {logging: {}} => server_changed
        tools: [{name: a}] -> tools: [{name: a, _meta: {ui: {visibility: [app]}}}] => annotation_changed!
        tools: [{name: a}] -> tools: [{name: a, _meta: {ui: {visibility: [app, model]}}}] =>
        ",
    );
}

#[test]
fn a_witness_is_the_request_that_now_fails_and_every_report_knows_the_item() {
    let server = |is_new: bool| {
        let template = if is_new {
            "notes://{id}/text"
        } else {
            "notes://{id}"
        };
        let prompt = json!({"name": "review", "arguments": [{"name": "code", "required": is_new}]});
        json!({"tools": [], "prompts": [prompt], "resourceTemplates": [{"name": "note", "uriTemplate": template}]})
    };
    let repository = Sandbox::repository(server(false));
    let run = repository
        .json(SNAPSHOT, server(true))
        .run("check --json")
        .exits(1);
    assert_eq!(
        run.column("changes", "kind"),
        ["prompt", "resource_template"]
    );
    let methods: Vec<_> = run
        .column("changes", "witness")
        .iter()
        .map(|it| it["request"]["method"].clone())
        .collect();
    assert_eq!(methods, ["prompts/get", "resources/read"]);
    for format in ["text", "github-markdown", "sarif", "changelog"] {
        repository
            .run(&format!("check --format {format}"))
            .says("review")
            .says("notes://");
    }
    repository
        .run("ack --reason intended")
        .exits(0)
        .says("review|prompt_changed|");
    repository.run("check").exits(0);
    Sandbox::configured("unstable = [\"review\", \"notes://*\"]", server(false))
        .json(SNAPSHOT, server(true))
        .run("check")
        .exits(0);
}

fn templates(addresses: &str, keys: Value) -> Value {
    let template = |address: &str| {
        with(
            json!({"uriTemplate": format!("n://{address}")}),
            keys.clone(),
        )
    };
    json!({"tools": [], "resourceTemplates": Value::from_iter(addresses.split(' ').map(template))})
}

#[test]
fn a_template_breaks_where_any_sdk_would_lose_a_uri() {
    let table = [
        ("{a}/{b}", "{b}/{a}", 1, "changed places"),
        ("{a}/{b}", "{b}/{c}", 1, "changed places"),
        ("{a}/{b}", "{a}/{c}", 0, "the same URIs"),
        ("{a}/schema {a}/{b}", "{a}/{b}", 1, "was removed"),
        ("{a}/schema {a}/{b}", "{a}/{key}", 1, "was removed"),
        ("x/{id} y/{id}", "{kind}/{id}", 0, "still serves it"),
        ("{id}", "{id}{?a}", 1, "URIs under the TypeScript SDK\""),
        ("{p*}", "{+p}", 1, "URIs under FastMCP\""),
        (
            "{+p}",
            "{p*}",
            1,
            "under the TypeScript SDK and the Python SDK",
        ),
        ("{id}", "{id*}", 0, "still served"),
        ("{id}", "{id:3}", 1, "no longer matches all its URIs\""),
        ("{a:9999}", "{b:9999}", 0, "the same URIs"),
        ("{a:9999}", "{a:9998}", 1, "unproven"),
    ];
    for (old, new, code, words) in table {
        diff(templates(old, json!({})), templates(new, json!({})))
            .exits(code)
            .says(words);
    }
}

#[test]
fn only_the_sdk_that_both_sides_show_counts() {
    let signed = json!({"_meta": {"fastmcp": {"tags": []}}});
    diff(
        templates("{id}", signed.clone()),
        templates("{id}{?a}", signed.clone()),
    )
    .exits(0);
    diff(templates("{id}", json!({})), templates("{id}{?a}", signed)).exits(1);

    let entry = |program: &str| format!("[[server]]\ncommand = ['{program}']");
    for (base, head, code) in [
        ("python3", "uv", 0),
        ("node", "node", 1),
        ("node", "python3", 1),
    ] {
        let repository = Sandbox::configured(&entry(base), templates("{id}", json!({})));
        repository
            .write(CONFIG, entry(head))
            .json(SNAPSHOT, templates("{id}{?a}", json!({})));
        repository.run("check").exits(code);
    }
}

#[test]
fn a_template_serves_any_letters_but_not_always_a_comma() {
    let listing = |uri: &str| json!({"tools": [], "resources": [{"uri": uri}]});
    diff(listing("n://咖啡"), templates("{page}", json!({}))).exits(0);
    diff(listing("n://a,b"), templates("{page}", json!({})))
        .exits(1)
        .says("under the TypeScript SDK and the Python SDK");
}

#[test]
fn copies_of_a_resource_pair_in_order_whatever_their_file_is_called() {
    let server = |text: &str| {
        let copy = |index| json!({"uri": "n://one", "description": format!("{text} {index}")});
        json!({"tools": [], "resources": Value::from_iter((0..30).map(copy))})
    };
    let run = diff(server("old"), server("new")).exits(0);
    assert_eq!(run.column("changes", "category").len(), 30);
}

#[test]
fn lost_capabilities_past_the_limit_are_one_break() {
    let many: Value = (0..300)
        .map(|index| (format!("{index:01000}"), true))
        .collect();
    let server = |capabilities| json!({"tools": [], "capabilities": capabilities});
    let run = diff(server(many), server(json!({}))).exits(1);
    assert_eq!(run.column("changes", "type"), vec![json!("breaking"); 101]);
}
