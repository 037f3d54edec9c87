//! Snapshots built to exhaust a differ. The tests check the verdicts, and the benchmark the time and memory.

use serde_json::{Value, json};

pub struct Case {
    pub name: &'static str,
    pub is_breaking: bool,
    /// The old tools for `false`, the new ones for `true`.
    pub tools: fn(bool) -> Value,
}

fn input(schema: Value) -> Value {
    json!([{"name": "get", "description": "Gets it", "inputSchema": schema}])
}

fn field(schema: Value, definitions: Value) -> Value {
    input(
        json!({"type": "object", "properties": {"x": schema}, "required": ["x"], "$defs": definitions}),
    )
}

fn reference(level: usize) -> Value {
    json!({"$ref": format!("#/$defs/{level}")})
}

/// Each level is built from a reference to the next, and the last is narrowed.
fn chain(levels: usize, is_new: bool, level: impl Fn(Value) -> Value) -> Value {
    let last = json!({"type": "integer", "maximum": if is_new { 5 } else { 9 }});
    let schemas = (1..=levels)
        .map(|next| level(reference(next)))
        .chain([last]);
    field(
        reference(0),
        schemas
            .enumerate()
            .map(|(index, schema)| (index.to_string(), schema))
            .collect(),
    )
}

fn plain(schema: Value) -> Value {
    field(schema, json!({}))
}

const BILLION: u64 = 1_000_000_000;

pub const CASES: &[Case] = &[
    Case {
        name: "reference cycle",
        is_breaking: true,
        tools: |new| {
            field(
                reference(0),
                json!({"0": reference(1), "1": {"allOf": [reference(0)], "maxLength": if new { 5 } else { 9 }}}),
            )
        },
    },
    Case {
        name: "20,000 references in a row",
        is_breaking: true,
        tools: |new| chain(20_000, new, |next| next),
    },
    Case {
        name: "20,000 objects deep by reference",
        is_breaking: true,
        tools: |new| {
            chain(
                20_000,
                new,
                |next| json!({"type": "object", "properties": {"a": next}}),
            )
        },
    },
    Case {
        name: "properties doubling 40 times",
        is_breaking: true,
        tools: |new| {
            chain(
                40,
                new,
                |next| json!({"type": "object", "properties": {"a": next, "b": next}}),
            )
        },
    },
    Case {
        name: "required properties doubling 40 times",
        is_breaking: true,
        tools: |new| {
            chain(
                40,
                new,
                |next| json!({"type": "object", "properties": {"a": next, "b": next}, "required": ["a", "b"]}),
            )
        },
    },
    Case {
        name: "allOf doubling 40 times",
        is_breaking: true,
        tools: |new| chain(40, new, |next| json!({"allOf": [next, next]})),
    },
    Case {
        name: "anyOf doubling 40 times",
        is_breaking: true,
        tools: |new| chain(40, new, |next| json!({"anyOf": [next, next]})),
    },
    Case {
        name: "30 nested allOfs of unions",
        is_breaking: true,
        tools: |new| {
            let core = json!({"type": "object", "properties": {"n": {"maximum": if new { 5 } else { 9 }}}});
            plain((0..30).fold(core, |inner, level| {
            let branch = |letter| json!({"properties": {format!("{letter}{level}"): {"type": "string"}}, "required": [format!("{letter}{level}")]});
            json!({"allOf": [{"anyOf": [branch('a'), branch('b')]}, inner]})
        }))
        },
    },
    Case {
        name: "pattern with 2^40 states",
        is_breaking: true,
        tools: |new| {
            plain(
                json!({"type": "string", "pattern": format!("^[ab]*a[ab]{{{}}}$", 40 + u8::from(new))}),
            )
        },
    },
    Case {
        name: "pattern of a billion repeats",
        is_breaking: true,
        tools: |new| {
            plain(
                json!({"type": "string", "pattern": format!("^((a{{1000}}){{1000}}){{{}}}$", 1000 + u16::from(new))}),
            )
        },
    },
    Case {
        name: "backtracking pattern",
        is_breaking: true,
        tools: |new| {
            plain(
                json!({"type": "string", "minLength": 60, "pattern": format!("^(a*)*\\1{}$", if new { 'b' } else { 'c' })}),
            )
        },
    },
    Case {
        name: "minLength of a billion",
        is_breaking: true,
        tools: |new| {
            plain(
                json!({"type": "string", "pattern": "^a*$", "minLength": BILLION + u64::from(new)}),
            )
        },
    },
    Case {
        name: "minItems of a billion",
        is_breaking: true,
        tools: |new| {
            plain(
                json!({"type": "array", "uniqueItems": true, "minItems": BILLION + u64::from(new)}),
            )
        },
    },
    Case {
        name: "minItems of a billion, lowered",
        is_breaking: false,
        tools: |new| plain(json!({"type": "array", "minItems": BILLION - u64::from(new)})),
    },
    Case {
        name: "exponent of a billion",
        is_breaking: true,
        tools: |new| {
            plain(
                format!(
                    r#"{{"type": "number", "maximum": {}e{BILLION}}}"#,
                    2 - u8::from(new)
                )
                .parse()
                .unwrap(),
            )
        },
    },
    Case {
        name: "enum of 100,000 values, one removed",
        is_breaking: true,
        tools: |new| {
            plain(
                json!({"enum": Value::from_iter((usize::from(new)..100_000).map(|index| format!("v{index}")))}),
            )
        },
    },
    Case {
        name: "enum of 100,000 values, one added",
        is_breaking: false,
        tools: |new| {
            plain(
                json!({"enum": Value::from_iter((usize::from(!new)..100_000).map(|index| format!("v{index}")))}),
            )
        },
    },
    Case {
        name: "5,000 required fields renamed",
        is_breaking: true,
        tools: |new| {
            let name = |index| {
                if new {
                    format!("field{index}Name")
                } else {
                    format!("field{index}_name")
                }
            };
            let schema = |index| {
                (
                    name(index),
                    json!({"type": "string", "description": format!("The value number {index}")}),
                )
            };
            let (properties, required) = (
                Value::from_iter((0..5_000).map(schema)),
                Value::from_iter((0..5_000).map(name)),
            );
            input(json!({"type": "object", "properties": properties, "required": required}))
        },
    },
    Case {
        name: "10,000 tools replaced",
        is_breaking: true,
        tools: |new| {
            let schema = json!({"type": "object", "properties": {"query": {"type": "string"}}});
            let name = |index| format!("{}_{index}", if new { "get_record" } else { "fetch_item" });
            (0..10_000)
                .map(|index| json!({"name": name(index), "description": "Returns one entry", "inputSchema": schema}))
                .collect()
        },
    },
];
