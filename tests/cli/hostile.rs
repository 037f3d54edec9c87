//! Input that is huge, or built to exhaust the differ.

#[path = "../../benches/speed/hostile.rs"]
mod inputs;

use serde_json::{Value, json};

use crate::support::{Sandbox, diff};

#[test]
fn hostile_schemas_get_the_right_verdict() {
    for case in inputs::CASES {
        let run = diff((case.tools)(false), (case.tools)(true));
        assert_eq!(
            run.code,
            Some(case.is_breaking.into()),
            "{}: {:.500}",
            case.name,
            run.text()
        );
    }
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let nested = |levels: usize| {
        format!(
            r#"[{{"name": "a", "inputSchema": {}{{}}{}}}]"#,
            r#"{"not":"#.repeat(levels - 3),
            "}".repeat(levels - 3)
        )
    };
    let sandbox = Sandbox::new();
    let diff = |name: &str, text: String| {
        sandbox
            .write("none.json", "[]")
            .write(name, text)
            .run(&format!("diff none.json {name}"))
    };
    diff("t.json", nested(128)).exits(0);
    diff("t.json", nested(129)).exits(2).says("128 levels");
    diff("t.json", nested(100_000)).exits(2).says("128 levels");
    diff("t.yaml", nested(100_000)).exits(2).says("128 levels");
    diff("t.json", " ".repeat((64 << 20) + 1))
        .exits(2)
        .says("64 MiB");
    let tools = Value::from_iter((0..=50_000).map(|index| json!({"name": index.to_string()})));
    diff("t.json", tools.to_string())
        .exits(2)
        .says("50,000 tools");
    let laughs: String = (1..40)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1))
        .collect();
    diff("t.yaml", format!("a0: &a0 [x]\n{laughs}"))
        .exits(2)
        .says("limits");
}
