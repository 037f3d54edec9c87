//! Snapshots as people keep them.

use std::fs::File;

use serde_json::{Value, json};

use crate::support::{Runnable, SNAPSHOT, Sandbox, search, with};

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}")
        .encode_utf16()
        .flat_map(bytes)
        .collect()
}

fn forms(maximum: u32) -> Vec<(&'static str, Vec<u8>)> {
    let schema =
        json!({"type": "object", "properties": {"limit": {"type": "integer", "maximum": maximum}}});
    let tool = json!({"name": "search", "description": "查找", "inputSchema": schema});
    let pretty = |value: Value| format!("{value:#}\n");
    let plain = pretty(json!([tool]));
    let yaml = format!(
        "# tools\ntools:\n  - name: search\n    description: 查找\n    inputSchema:\n      type: object\n      \
         properties:\n        limit:\n          type: integer\n          maximum: {maximum}\n"
    );
    let python = json!([{"name": "search", "title": null, "description": "查找", "input_schema": schema, "output_schema": null}]);
    let function = json!({"name": "search", "description": "查找", "parameters": schema});
    vec![
        ("array.json", plain.clone().into()),
        (
            "object.json",
            pretty(json!({"tools": [tool], "nextCursor": null})).into(),
        ),
        (
            "response.json",
            pretty(json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [tool]}})).into(),
        ),
        ("one.json", pretty(tool.clone()).into()),
        (
            "map.json",
            pretty(json!({"search": {"description": "查找", "inputSchema": schema}})).into(),
        ),
        ("python.json", pretty(python).into()),
        (
            "openai.json",
            pretty(json!([{"type": "function", "function": function}])).into(),
        ),
        (
            "windows.json",
            format!("\u{FEFF}{}", plain.replace('\n', "\r\n")).into(),
        ),
        ("little.json", utf16(&plain, u16::to_le_bytes)),
        ("big.json", utf16(&plain, u16::to_be_bytes)),
        (
            "insta.snap",
            format!("---\nsource: tests/tools.rs\nexpression: tools\n---\n{plain}").into(),
        ),
        (
            "insta-yaml.snap",
            format!("---\nsource: tests/tools.rs\n---\n{yaml}").into(),
        ),
        ("tools.yaml", yaml.into()),
    ]
}

#[test]
fn every_form_reads_alike_from_disk_and_git_with_the_right_line() {
    let repository = Sandbox::repository(json!([]));
    let save = |maximum| {
        forms(maximum)
            .into_iter()
            .for_each(|(name, it)| _ = repository.write(&format!("forms/{name}"), it))
    };
    save(100);
    repository.commit();
    save(50);
    let report = repository
        .run("check --base-ref HEAD --snapshot forms/* --lint off --json")
        .exits(1)
        .json();
    assert_eq!(report["changes"].as_array().unwrap().len(), forms(50).len());
    for (name, bytes) in forms(50) {
        let file = format!("forms/{name}");
        assert_eq!(
            repository
                .run(&format!("diff forms/array.json {file} --json"))
                .exits(0)
                .json()["changes"],
            json!([])
        );
        let text = String::from_utf8_lossy(&bytes).replace('\0', "");
        let line = 1 + text
            .lines()
            .position(|line| line.contains("maximum"))
            .unwrap();
        let change = report["changes"]
            .as_array()
            .unwrap()
            .iter()
            .find(|change| change["file"] == file)
            .unwrap();
        assert_eq!(change["line"], line, "{name}");
    }
}

#[test]
fn a_dash_reads_standard_input() {
    let sandbox = Sandbox::new();
    sandbox
        .json("old.json", search(100))
        .json("new.json", search(50));
    sandbox
        .command("diff - new.json")
        .stdin(File::open(sandbox.path("old.json")).unwrap())
        .run()
        .exits(1);
    sandbox.run("diff - -").exits(2).says("standard input");
}

#[test]
fn what_is_not_a_whole_tool_list_is_refused_with_file_line_and_cause() {
    let tool = r#"{"name": "a", "inputSchema": {}}"#;
    let table: [(Vec<u8>, &str); 13] = [
        (
            format!("[\n{tool},\n{tool}]").into(),
            ":3: has a duplicate tool name",
        ),
        (
            format!("{{\"tools\": [{tool}],\n\"nextCursor\": \"2\"}}").into(),
            ":2: has a nextCursor",
        ),
        (
            format!("[\n<<<<<<< HEAD\n{tool}\n=======\n>>>>>>> b\n]").into(),
            ":2: has merge-conflict markers",
        ),
        (
            br#"{"name": "server", "version": "1.0.0"}"#.into(),
            ":1: holds no tool list",
        ),
        (
            br#"{"jsonrpc": "2.0", "error": {"code": 1}}"#.into(),
            ":1: is a JSON-RPC error",
        ),
        (
            format!("[{tool},\n{{\"inputSchema\": {{}}}}]").into(),
            ":2: has a tool without a name",
        ),
        (
            format!("[\n{tool},\n]").into(),
            ":3: is not valid JSON: trailing comma. JSON allows no comma",
        ),
        (
            format!("[\n// note\n{tool}]").into(),
            ":2: is not valid JSON",
        ),
        (
            b"[{\"name\": \"a\", \"inputSchema\": {\"type\": 1,\n\"type\": 2}}]".into(),
            ":2: has the duplicate key",
        ),
        (
            b"[{\"name\": \"a\",\n\"description\": \"\\ud800\"}]".into(),
            ":2: is not valid JSON: unexpected end of hex escape. Half of a surrogate pair",
        ),
        (b"[\n\"caf\xe9\"]".into(), ":2: is not valid UTF-8"),
        (
            b"version https://git-lfs.github.com/spec/v1\n".into(),
            ":1: is a Git LFS pointer",
        ),
        (b" \n".into(), ":1: is empty"),
    ];
    for (bytes, message) in table {
        let run = Sandbox::new()
            .write("t.json", bytes)
            .write("none.json", "[]")
            .run("diff none.json t.json --json");
        assert_eq!(
            run.exits(2).says(&format!("t.json{message}")).json()["ok"],
            false
        );
    }
}

#[test]
fn a_schema_that_both_sides_share_hides_no_other_change() {
    let schema = |maximum: u32| search(maximum)[0]["inputSchema"].clone();
    let table = [
        (
            json!({"input_schema": schema(9)}),
            json!({"inputSchema": schema(9), "description": "New"}),
            "patch",
        ),
        (
            json!({"inputSchema": schema(9), "outputSchema": schema(9)}),
            json!({"inputSchema": schema(9)}),
            "major",
        ),
        (
            json!({"parameters": schema(9)}),
            json!({"parameters": schema(9), "inputSchema": schema(5)}),
            "major",
        ),
        (
            json!({"parameters": schema(9), "inputSchema": null}),
            json!({"parameters": schema(5)}),
            "major",
        ),
    ];
    for (old, new, bump) in table {
        let [old, new] =
            [old, new].map(|members| json!([with(json!({"name": "search"}), members)]));
        assert_eq!(
            crate::support::diff(old, new.clone()).json()["bump"],
            bump,
            "{new}"
        );
    }
}

#[test]
fn keys_that_the_json_library_reserves_are_keys_like_any_other() {
    let list = |field: &str| {
        format!(r#"[{{"name": "a", "inputSchema": {{"properties": {{"x": {field}}}}}}}]"#)
    };
    for field in [
        r#"{"$serde_json::private::RawValue": "{\"type\": \"string\"}"}"#,
        r#"{"$serde_json::private::Number": "1"}"#,
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write("old.json", list(field))
            .write("old.yaml", list(field));
        sandbox.write("new.json", list(r#"{"type": "string"}"#));
        assert_eq!(
            sandbox.run("diff old.json new.json --json").exits(1).json()["changes"][0]["evidence"],
            "witness"
        );
        sandbox
            .run("diff old.yaml old.json")
            .exits(0)
            .says("No changes");
    }
}

#[test]
fn unknown_keys_are_kept_and_a_wrong_schema_is_a_finding() {
    let vendor = |tier| json!([with(search(1)[0].clone(), json!({"x-tier": tier}))]);
    assert_eq!(
        crate::support::diff(vendor(1), vendor(2)).exits(0).json()["bump"],
        "patch"
    );
    let wrong =
        json!([{"name": "get", "inputSchema": {"properties": {"a": {"$ref": "#/nowhere"}}}}]);
    Sandbox::new()
        .json(SNAPSHOT, wrong)
        .run("lint")
        .exits(1)
        .says("missing-root-type")
        .says("dangling-ref");
}

#[test]
fn a_schema_under_an_unknown_key_is_read_or_refused_by_name() {
    let wrapped = |wrap: fn(Value) -> Value| {
        let [old, new] = [100, 50].map(|it| {
            json!([with(
                json!({"name": "a"}),
                wrap(search(it)[0]["inputSchema"].take())
            )])
        });
        crate::support::diff(old, new)
    };
    wrapped(|schema| json!({"inputSchema": {"jsonSchema": schema}})).exits(1);
    wrapped(|schema| json!({"argsSchema": schema}))
        .exits(2)
        .says("argsSchema");
    wrapped(|schema| json!({"toolSpec": {"inputSchema": {"json": schema}}}))
        .exits(2)
        .says("Bedrock");
}

#[test]
fn registry_files_cassettes_and_dumps_show_a_new_required_argument() {
    let forms: [fn(bool) -> Value; 4] = [
        |required| json!([{"name": "a", "arguments": [{"name": "x", "type": "string", "desc": "X", "optional": !required}]}]),
        |required| json!([{"name": "a", "parameters": {"x": {"type": "string", "required": required}}}]),
        |required| {
            let answer = json!({"result": {"tools": [needing_x(required)]}});
            json!({"interactions": [{"request": {"method": "tools/list"}, "response": answer}]})
        },
        |required| json!({"serverInfo": {"name": "s"}, "tools": {"tools": [needing_x(required)]}, "prompts": {"prompts": []}}),
    ];
    fn needing_x(required: bool) -> Value {
        json!({"name": "a", "inputSchema": {"properties": {"x": {"type": "string"}}, "required": Vec::from_iter(required.then_some("x"))}})
    }
    for form in forms {
        let run = crate::support::diff(form(false), form(true)).exits(1);
        assert_eq!(
            run.column("changes", "category"),
            ["required_changed"],
            "{}",
            form(true)
        );
    }
    let names = crate::support::diff(
        json!({"tools": [{"name": "a"}, {"name": "b"}]}),
        json!({"tools": [{"name": "a"}]}),
    );
    names.exits(1).says("tool_removed").says("unchecked");
}

#[test]
fn snapshots_of_other_tools_are_refused_with_their_own_name() {
    let table = [
        (
            r#"{"functionDeclarations": [{"name": "a", "parameters": {"type": "OBJECT"}}]}"#,
            "Gemini",
        ),
        (
            "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`tools 1`] = `[]`;",
            "itest",
        ),
        (
            "# serializer version: 1\n# name: test_tools\n  list([\n  ])\n# ---\n",
            "syrupy",
        ),
    ];
    for (text, cause) in table {
        Sandbox::new()
            .write("t.snap", text)
            .run("lint t.snap")
            .exits(2)
            .says(cause)
            .says("mcp-evolution snapshot");
    }
}

#[test]
fn variants_of_a_tool_in_a_folder_pair_by_file() {
    let repository = Sandbox::repository(json!([]));
    repository
        .json("snaps/search.snap", search(100)[0].take())
        .json("snaps/search_flag.snap", search(10)[0].take())
        .commit();
    let check = || repository.run("check --base-ref HEAD --snapshot snaps");
    check().exits(0);
    repository.json("snaps/search_flag.snap", search(5)[0].take());
    check()
        .exits(1)
        .says("search_flag.snap")
        .says("fell from 10 to 5")
        .never_says("from 100");
}

#[test]
fn yaml_keeps_decimals_exact_and_refuses_a_key_twice() {
    let yaml =
        |limits: &str| format!("- name: a\n  inputSchema: {{properties: {{x: {{{limits}}}}}}}\n");
    let sandbox = Sandbox::new();
    sandbox.write("old.yaml", yaml("maximum: 0.10000000000000000001"));
    sandbox
        .write("new.yaml", yaml("maximum: 0.1"))
        .run("diff old.yaml new.yaml")
        .exits(1);
    sandbox
        .write("new.yaml", yaml("maximum: 0, maximum: 1"))
        .run("diff old.yaml new.yaml")
        .exits(2)
        .says("duplicate key");
}
