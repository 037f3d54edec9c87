//! What a case asks, and what it expects.

use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Criticality {
    P0,
    P1,
    P2,
}

#[derive(Clone)]
pub struct Case {
    pub id: String,
    pub layer: String,
    pub criticality: Criticality,
    pub tags: Vec<String>,
    pub context: Value,
    pub system_prompt: Option<String>,
    /// For a tool, what it answers.
    pub tool_results: Map<String, Value>,
    pub optimal_steps: Option<u64>,
    pub turns: Vec<Turn>,
    /// What a case with a dialogue expects of the conversation as a whole.
    pub overall: Expected,
    /// For a tool, its answer to each call. The last one repeats.
    pub injections: Vec<(String, Vec<Injection>)>,
}

#[derive(Clone)]
pub struct Turn {
    pub user: String,
    pub expected: Expected,
    /// False for a turn that `must_pass` leaves out. It is played, and not scored.
    pub decides: bool,
}

#[derive(Clone, Default)]
pub struct Expected {
    /// Any one of these.
    pub tools: Vec<String>,
    /// `*` stands for every tool.
    pub not_tools: Vec<String>,
    pub params: Option<Value>,
    /// For a judge to decide.
    pub prose: Vec<String>,
}

#[derive(Clone)]
pub struct Injection {
    pub status: u64,
    pub message: String,
}

impl Turn {
    pub fn new(user: String, expected: Expected) -> Self {
        Self {
            user,
            expected,
            decides: true,
        }
    }
}

impl Expected {
    pub fn forbids(&self, tool: &str) -> bool {
        self.not_tools
            .iter()
            .any(|name| name == tool || name == "*")
    }

    pub fn is_empty(&self) -> bool {
        self.tools.is_empty()
            && self.not_tools.is_empty()
            && self.params.is_none()
            && self.prose.is_empty()
    }
}

impl Case {
    /// Whether it asks or expects nothing.
    pub fn is_empty(&self) -> bool {
        self.turns.is_empty() || self.expectations().all(Expected::is_empty)
    }

    pub fn expectations(&self) -> impl Iterator<Item = &Expected> + Clone {
        self.turns
            .iter()
            .filter(|turn| turn.decides)
            .map(|turn| &turn.expected)
            .chain([&self.overall])
    }

    /// Every tool that the case names.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        let expected = self
            .expectations()
            .flat_map(|it| it.tools.iter().chain(&it.not_tools));
        expected
            .chain(self.injections.iter().map(|(tool, _)| tool))
            .map(String::as_str)
            .filter(|name| *name != "*")
    }
}
