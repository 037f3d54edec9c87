//! Any JSON pair `[old, new]` is compared without a crash. Other bytes drive the property tests' grammar.

#![no_main]
#![allow(dead_code, reason = "the modules are shared with the property tests")]

#[path = "../../../tests/properties/grammar.rs"]
mod grammar;
#[path = "../../../tests/properties/referee.rs"]
mod referee;

use mcp_evolution::{Config, Flow, Snapshot, diff};
use serde_json::{Value, json};

use self::grammar::Dice;
use self::referee::Pair;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(schemas) = serde_json::from_slice::<[Value; 2]>(bytes) {
        let tools = schemas
            .map(|schema| json!([{"name": "t", "inputSchema": schema, "outputSchema": schema}]));
        if let [Ok(old), Ok(new)] = tools.map(|tools| Snapshot::parse("tools", tools.to_string())) {
            _ = diff(&old, &new, &Config::default());
        }
        return;
    }
    let mut stream = bytes.iter().copied();
    let mut next = || stream.next().unwrap_or(0);
    let mut dice = Dice::new(&mut next);
    let (side, old) = ([Flow::Input, Flow::Output][dice.below(2)], dice.root());
    let pair = Pair {
        side,
        new: dice.edited(&old),
        old,
    };
    let samples: Vec<Value> = (0..16).map(|_| json!({"x": dice.value(3)})).collect();
    if let Some(fault) = pair.fault(&pair.diff(), &samples) {
        panic!("{fault}: {pair}");
    }
});
