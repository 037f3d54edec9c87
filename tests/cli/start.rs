//! How a server is started is part of its contract.

use serde_json::{Value, json};

use crate::support::{CONFIG, Sandbox, search, with};

fn listing(package: Value) -> Value {
    let usual = json!({"registryType": "npm", "identifier": "tea", "version": "1.0.0", "transport": {"type": "stdio"}});
    json!({"name": "io.github.tea/tea", "description": "Tea", "version": "1.0.0", "packages": [with(usual, package)]})
}

fn repository(file: &str, listing: Value) -> Sandbox {
    let sandbox = Sandbox::configured("[[server]]\ncommand = ['node', 'tea.js']", search(1));
    sandbox
        .json("package.json", json!({"name": "tea"}))
        .json(file, listing)
        .commit();
    sandbox
}

#[test]
fn a_listing_breaks_when_it_requires_more_or_offers_less() {
    let variable = |is_required| json!({"environmentVariables": [{"name": "TEA_CUP", "isRequired": is_required}]});
    let positional = |hints: &[&str]| {
        let inputs = hints
            .iter()
            .map(|hint| json!({"type": "positional", "valueHint": hint, "isRequired": true}));
        json!({"packageArguments": Value::from_iter(inputs)})
    };
    let over_http =
        json!({"transport": {"type": "streamable-http", "url": "http://localhost:1/mcp"}});
    let table = [
        (json!({}), variable(false), None),
        (
            variable(false),
            variable(true),
            Some("now requires \"TEA_CUP\""),
        ),
        (positional(&["dir"]), positional(&["folder"]), None),
        (
            positional(&["dir"]),
            positional(&["dir", "pot"]),
            Some("now requires \"pot\""),
        ),
        (
            json!({}),
            over_http,
            Some("no longer offers \"npm over stdio\""),
        ),
        (
            json!({"registryType": "docker"}),
            json!({"registryType": "oci"}),
            None,
        ),
    ];
    for (before, after, expected) in table {
        let sandbox = repository("server.json", listing(before));
        let run = sandbox
            .json("server.json", listing(after))
            .run("check --base-ref HEAD");
        match expected {
            Some(part) => run.exits(1).says("start_changed").says(part),
            None => run.exits(0).never_says("start_changed"),
        };
    }
}

#[test]
fn the_listing_of_the_package_counts_wherever_it_is() {
    let remote = |headers: Value| {
        with(
            listing(json!({})),
            json!({"remotes": [{"type": "sse", "headers": headers}]}),
        )
    };
    let sandbox = repository("registry/server.json", remote(json!([])));
    sandbox.json(
        "registry/server.json",
        remote(json!([{"name": "X-Pot", "isRequired": true}])),
    );
    sandbox.run("check --base-ref HEAD").exits(1).says("X-Pot");
}

#[test]
fn a_deleted_listing_and_a_longer_entry_are_cautions() {
    let sandbox = repository("server.json", listing(json!({})));
    let cautions = || {
        sandbox
            .run("check --base-ref HEAD --json")
            .exits(0)
            .column("cautions", "description")
    };
    sandbox.remove("server.json");
    assert_eq!(
        cautions(),
        ["Its listing no longer offers \"npm over stdio\""]
    );
    sandbox.commit();
    sandbox.write(CONFIG, "[[server]]\ncommand = ['node', 'tea.js', 'serve']");
    assert_eq!(cautions(), ["Its command now also has \"serve\""]);
}
