//! Inputs that can be made larger, to show that time grows no faster than they do.

use serde_json::{Value, json};

pub struct Case {
    pub name: &'static str,
    pub size: usize,
    /// The old tools for `false`, the new ones for `true`.
    pub tools: fn(usize, bool) -> Value,
    /// The acknowledgment file has `size` of these.
    pub line: fn(usize) -> String,
}

fn tool(name: &str, schema: Value) -> Value {
    json!({"name": name, "description": "Gets it", "inputSchema": schema})
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn limit(is_new: bool) -> Value {
    json!({"type": "integer", "maximum": if is_new { 5 } else { 9 }})
}

fn fields(count: usize, schema: impl Fn(usize) -> Value) -> Value {
    object(
        (0..count)
            .map(|index| (format!("field_{index}"), schema(index)))
            .collect(),
    )
}

fn narrowed_tools(count: usize, is_new: bool) -> Value {
    (0..count)
        .map(|index| {
            tool(
                &format!("get_{index}"),
                object(json!({"limit": limit(is_new)})),
            )
        })
        .collect()
}

fn no_line(_: usize) -> String {
    String::new()
}

pub fn exploding_patterns(count: usize, is_new: bool) -> Value {
    // The new one is wider, so no example settles it, and a proof has 2^40 states to visit.
    let pattern = |index| {
        format!(
            "^[ab]*a[ab]{{40}}c{{{index}}}{}$",
            if is_new { "d?" } else { "" }
        )
    };
    let schema = |index| object(json!({"x": {"type": "string", "pattern": pattern(index)}}));
    (0..count)
        .map(|index| tool(&format!("get_{index}"), schema(index)))
        .collect()
}

pub const CASES: &[Case] = &[
    Case {
        name: "changes and lines",
        size: 2_000,
        tools: narrowed_tools,
        line: |index| format!("get_{index}|constraint_changed|smaller\n"),
    },
    Case {
        name: "changes and lines in one tool",
        size: 1_000,
        tools: |size, is_new| json!([tool("get", fields(size, |_| limit(is_new)))]),
        line: |index| format!("get|constraint_changed|\"field_{index}\" is smaller\n"),
    },
    Case {
        name: "nested unevaluatedProperties",
        size: 200,
        tools: |size, is_new| {
            let level = |index: usize| {
                let next = json!({"$ref": format!("#/$defs/{}", index + 1)});
                json!({"allOf": [next], "properties": {format!("p{index}"): {}}, "unevaluatedProperties": false})
            };
            let levels = (0..size)
                .map(level)
                .chain([object(json!({"limit": limit(is_new)}))]);
            let definitions: Value = levels
                .enumerate()
                .map(|(index, schema)| (index.to_string(), schema))
                .collect();
            json!([tool(
                "get",
                json!({"type": "object", "properties": {"x": {"$ref": "#/$defs/0"}}, "$defs": definitions})
            )])
        },
        line: no_line,
    },
    Case {
        name: "$dynamicRefs",
        size: 1_000,
        tools: |size, is_new| {
            let mut schema = fields(size, |index| json!({"$dynamicRef": format!("#a{index}")}));
            let anchor =
                |index| json!({"$dynamicAnchor": format!("a{index}"), "allOf": [limit(is_new)]});
            schema["$defs"] = (0..size)
                .map(|index| (index.to_string(), anchor(index)))
                .collect();
            json!([tool("get", schema)])
        },
        line: no_line,
    },
    Case {
        name: "words in each name",
        size: 20_000,
        tools: |size, is_new| {
            let name = |word: &str| {
                (0..size)
                    .map(|index| format!("{word}{index}_"))
                    .collect::<String>()
            };
            let word = if is_new { "new" } else { "old" };
            json!([
                tool(
                    &name("get"),
                    object(json!({name(word): {}, name("same"): limit(is_new)}))
                ),
                tool(&name(word), json!({}))
            ])
        },
        line: no_line,
    },
    Case {
        name: "templates and resources replaced",
        size: 1_000,
        tools: |size, is_new| {
            let template = |index| json!({"uriTemplate": format!("notes://{index}/{{{}}}", if is_new { "key" } else { "id" })});
            let resources = (0..size)
                .filter(|_| !is_new)
                .map(|index| json!({"uri": format!("notes://{index}/first")}));
            json!({"tools": [], "resources": Value::from_iter(resources), "resourceTemplates": Value::from_iter((0..size).map(template))})
        },
        line: no_line,
    },
    Case {
        name: "unknown keys",
        size: 10_000,
        tools: |size, is_new| {
            let mut tool = tool("get", object(json!({})));
            for index in 0..size {
                tool[format!("x-key{index}")] = is_new.into();
                tool["inputSchema"][format!("x-key{index}")] = is_new.into();
            }
            json!([tool])
        },
        line: no_line,
    },
    Case {
        name: "\\p{L} patterns",
        size: 50,
        tools: |size, is_new| {
            let pattern = |index| format!("^\\p{{L}}{{1,{}}}-{index}$", if is_new { 5 } else { 9 });
            json!([tool(
                "get",
                fields(
                    size,
                    |index| json!({"type": "string", "pattern": pattern(index)})
                )
            )])
        },
        line: no_line,
    },
    Case {
        name: "resources with one URI",
        size: 2_000,
        tools: |size, is_new| {
            let resource =
                |index| json!({"uri": "notes://one", "description": format!("{index} {is_new}")});
            let count = if is_new { size / 2 } else { size };
            json!({"tools": [], "resources": Value::from_iter((0..count).map(resource))})
        },
        line: no_line,
    },
    Case {
        name: "pages of a cassette",
        size: 2_000,
        tools: |size, is_new| {
            let exchange = |page: usize| {
                let cursor = |page: usize| (page > 0 && page < size).then(|| page.to_string());
                let tool = tool(
                    &format!("get_{page}"),
                    object(json!({"limit": limit(is_new && page == 0)})),
                );
                json!({
                    "request": {"method": "tools/list", "params": {"cursor": cursor(page)}},
                    "response": {"result": {"tools": [tool], "nextCursor": cursor(page + 1)}},
                })
            };
            json!({"interactions": Value::from_iter((0..size).map(exchange))})
        },
        line: no_line,
    },
    Case {
        name: "templates with {a:9999}",
        size: 1_000,
        tools: |size, is_new| {
            templates(size, |index| {
                format!("n://{index}/{{a:{}}}", 9_999 - usize::from(is_new))
            })
        },
        line: no_line,
    },
    Case {
        name: "templates with one prefix, widened",
        size: 1_000,
        tools: |size, is_new| {
            templates(size, |index| {
                format!("n://{{{}a}}/{index}", if is_new { "+" } else { "" })
            })
        },
        line: no_line,
    },
    Case {
        name: "templates with one prefix, replaced",
        size: 1_000,
        tools: |size, is_new| templates(size, |index| format!("n://{{a}}/{is_new}/{index}/{{b}}")),
        line: no_line,
    },
    Case {
        name: "capabilities, 100 deep",
        size: 20_000,
        tools: |size, is_new| {
            let wide: Value = (0..size)
                .map(|index| (format!("{is_new}{index}"), json!({})))
                .collect();
            let deep = (0..100).fold(wide, |inner, _| json!({"a-rather-long-key": inner}));
            json!({"tools": [], "capabilities": deep})
        },
        line: no_line,
    },
];

fn templates(count: usize, address: impl Fn(usize) -> String) -> Value {
    let template = |index: usize| json!({"name": index.to_string(), "uriTemplate": address(index)});
    json!({"tools": [], "resourceTemplates": Value::from_iter((0..count).map(template))})
}
