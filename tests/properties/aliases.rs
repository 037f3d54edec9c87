//! The proof through an alias, against the validator. The calls are mapped here, by hand.

use std::process::Command;

use serde_json::{Value, json};

use super::{seeds, with_dice};

/// Where the old arguments `a` and `box.b` go.
#[derive(Clone, Copy, Debug)]
enum Layout {
    Renamed,
    Swapped,
    Hoisted,
    Nested,
    Merged,
}

const LAYOUTS: [Layout; 5] = [
    Layout::Renamed,
    Layout::Swapped,
    Layout::Hoisted,
    Layout::Nested,
    Layout::Merged,
];

impl Layout {
    fn row(self) -> Value {
        match self {
            Self::Renamed => json!({"arguments": {"a": "p", "box": "crate", "box.b": "crate.q"}}),
            Self::Swapped => json!({"arguments": {"a": "box", "box": "a"}}),
            Self::Hoisted => json!({"arguments": {"box.b": "q"}}),
            Self::Nested => json!({"arguments": {"a": "box.p"}}),
            Self::Merged => json!({"set": {"action": "get"}}),
        }
    }

    /// Builds a call from two values, or a schema from two schemas. `None` is the old layout.
    fn build(
        layout: Option<Self>,
        a: Value,
        b: Value,
        object: &dyn Fn(Value) -> Value,
        action: Value,
    ) -> Value {
        object(match layout {
            None => json!({"a": a, "box": object(json!({"b": b}))}),
            Some(Self::Renamed) => json!({"p": a, "crate": object(json!({"q": b}))}),
            Some(Self::Swapped) => json!({"box": a, "a": object(json!({"b": b}))}),
            Some(Self::Hoisted) => json!({"a": a, "q": b}),
            Some(Self::Nested) => json!({"box": object(json!({"b": b, "p": a}))}),
            Some(Self::Merged) => json!({"a": a, "box": object(json!({"b": b})), "action": action}),
        })
    }

    fn call(layout: Option<Self>, a: &Value, b: &Value) -> Value {
        Self::build(
            layout,
            a.clone(),
            b.clone(),
            &|members| members,
            json!("get"),
        )
    }
}

/// `root` gives the field and the definitions. The outer object may stand behind a reference.
fn schema(layout: Option<Layout>, root: &Value, most: u64, is_referenced: bool) -> Value {
    let object = |properties: Value| {
        let required: Vec<&String> = properties.as_object().unwrap().keys().collect();
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    };
    let (a, b) = (
        root["properties"]["x"].clone(),
        json!({"type": "integer", "maximum": most}),
    );
    let mut whole = Layout::build(layout, a, b, &object, json!({"enum": ["get", "put"]}));
    let mut definitions = root["$defs"].clone();
    if is_referenced {
        definitions["call"] = std::mem::replace(&mut whole, json!({"$ref": "#/$defs/call"}));
    }
    whole["$defs"] = definitions;
    whole
}

#[test]
fn no_call_contradicts_a_verdict_through_an_alias() {
    let mut cases = Vec::new();
    let mut files = [Vec::new(), Vec::new(), Vec::new()];
    for seed in seeds().take(400) {
        let layout = LAYOUTS[seed as usize % LAYOUTS.len()];
        let (root, edited, edit) = with_dice(seed, false, |dice| {
            let root = dice.root();
            (root.clone(), dice.edited(&root), dice.below(4))
        });
        // A reference to the root would mean another object in each layout.
        if format!("{root}{edited}").contains("\"#\"") {
            continue;
        }
        let old = schema(None, &root, 5, seed.is_multiple_of(3));
        let new = schema(
            Some(layout),
            if edit < 2 { &edited } else { &root },
            if edit == 2 { 4 } else { 5 },
            seed.is_multiple_of(2),
        );
        let mut row = layout.row();
        (row["tool"], row["to"]) = (format!("old{seed}").into(), format!("new{seed}").into());
        files[0].push(json!({"name": row["tool"], "inputSchema": old}));
        files[1].push(json!({"name": row["to"], "inputSchema": new}));
        cases.push((row["tool"].clone(), layout, old, new, edit == 3));
        files[2].push(row);
    }
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in ["old.json", "new.json", "mcp-aliases.json"]
        .iter()
        .zip(files)
    {
        std::fs::write(folder.path().join(name), Value::from(content).to_string()).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcp-evolution"));
    let output = command
        .args(["diff", "old.json", "new.json", "--json"])
        .current_dir(&folder)
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let changes = report["changes"]
        .as_array()
        .unwrap_or_else(|| panic!("{report}"));

    let values: Vec<Value> = with_dice(0, false, |dice| (0..300).map(|_| dice.value(3)).collect());
    let (mut passes, mut witnesses) = (0, 0);
    for (name, layout, old, new, is_unedited) in cases {
        let about = format!("{name} {layout:?}\n{old}\n{new}");
        let [old, new] = [old, new].map(|schema| jsonschema::validator_for(&schema).unwrap());
        let fails = |a: &Value, b: &Value| {
            old.is_valid(&Layout::call(None, a, b))
                && !new.is_valid(&Layout::call(Some(layout), a, b))
        };
        let breaks: Vec<&Value> = changes
            .iter()
            .filter(|change| change["toolName"] == name && change["type"] == "breaking")
            .collect();
        assert!(
            breaks.is_empty() || !is_unedited,
            "a false alarm: {}\n{about}",
            breaks[0]
        );
        if breaks.is_empty() {
            passes += 1;
            assert!(
                !values.iter().any(|a| fails(a, &json!(5))),
                "a wrong pass: {about}"
            );
        }
        for call in breaks
            .iter()
            .filter_map(|change| change["witness"].get("value"))
        {
            witnesses += 1;
            assert!(
                old.is_valid(call) && fails(&call["a"], &call["box"]["b"]),
                "{call} is no witness: {about}"
            );
        }
    }
    assert!(
        passes > 50 && witnesses > 50,
        "{passes} passes, {witnesses} witnesses"
    );
}
