//! Holds the differ's claims about a pair of schemas against the `jsonschema` crate.

use mcp_evolution::{Bump, Config, Diff, Flow, Snapshot, diff};
use serde_json::{Value, json};

pub struct Pair {
    pub side: Flow,
    pub old: Value,
    pub new: Value,
}

impl Pair {
    pub fn diff(&self) -> Diff {
        let key = if self.side == Flow::Input {
            "inputSchema"
        } else {
            "outputSchema"
        };
        let [old, new] = [&self.old, &self.new].map(|schema| {
            Snapshot::parse(
                "tools.json",
                json!({"tools": [{"name": "t", key: schema}]}).to_string(),
            )
            .unwrap()
        });
        diff(&old, &new, &Config::default()).unwrap()
    }

    /// The first claim that a witness or one of `samples` refutes.
    pub fn fault(&self, diff: &Diff, samples: &[Value]) -> Option<String> {
        let [old, new] =
            [&self.old, &self.new].map(|schema| jsonschema::validator_for(schema).unwrap());
        let (sender, receiver) = if self.side == Flow::Input {
            (old, new)
        } else {
            (new, old)
        };
        let breaks = |value: &Value| sender.is_valid(value) && !receiver.is_valid(value);
        let mut witnesses = diff
            .changes
            .iter()
            .filter_map(|change| change.witness.as_ref());
        if let Some(witness) = witnesses.find(|witness| !breaks(&witness.value)) {
            return Some(format!("the witness {} shows no break", witness.value));
        }
        let refutes = |value: &&Value| match diff.bump {
            Bump::Major => false,
            Bump::Minor => breaks(value),
            Bump::Patch | Bump::None => sender.is_valid(value) != receiver.is_valid(value),
        };
        samples
            .iter()
            .find(refutes)
            .map(|value| format!("{value} refutes the bump {:?}", diff.bump))
    }
}

impl std::fmt::Display for Pair {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:?}\nold: {}\nnew: {}", self.side, self.old, self.new)
    }
}
