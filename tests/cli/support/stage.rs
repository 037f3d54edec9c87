//! A repository with a server that wraps a web API, for `rehearse`.

use std::process::Command;

use serde_json::{Value, json};

use super::mcp::SCRIPT;
use super::{CONFIG, Run, Runnable, Sandbox, wrapper};

pub struct Stage {
    pub repository: Sandbox,
    pub home: Sandbox,
}

/// The one tool is `order`.
pub fn script(steps: Value) -> Value {
    let text = json!({"type": "string"});
    let cup = json!({"type": "object", "required": ["size", "colour"], "properties": {
        "size": text, "colour": text, "lid": {"enum": ["flat", "dome"]},
    }});
    let properties = json!({"tea": text, "note": text, "iced": {"type": "boolean"}, "cup": cup});
    let schema = json!({"type": "object", "required": ["tea"], "properties": properties});
    json!({"tools": [{"name": "order", "inputSchema": schema}], "steps": {"order": steps}})
}

/// The step that passes every argument on.
pub fn sends_all() -> Value {
    json!({"send": "POST api.tea.example/orders", "key": "<key>", "body": "<all>"})
}

pub fn configuration(more: &str) -> String {
    let command = json!(wrapper::command());
    format!("[[server]]\ncommand = {command}\nenv = {{ TEA_KEY = \"${{TEA_KEY}}\" }}\n{more}")
}

impl Stage {
    /// Commits the base. `None` on a system that has no sandbox, where the run must be refused.
    pub fn new(script: Value, settings: &str) -> Option<Self> {
        let repository = Sandbox::configured(&configuration(settings), script["tools"].clone());
        repository.json(SCRIPT, script).commit();
        let stage = Self {
            repository,
            home: Sandbox::new(),
        };
        if has_namespaces() {
            return Some(stage);
        }
        stage.rehearse("").exits(2).says("no tool was called");
        None
    }

    pub fn follow(&self, script: Value) -> &Self {
        self.repository.json(SCRIPT, script);
        self
    }

    pub fn configure(&self, settings: &str) -> &Self {
        self.repository.write(CONFIG, configuration(settings));
        self
    }

    pub fn command(&self, flags: &str) -> Command {
        let mut command = self
            .repository
            .command(&format!("rehearse --base-ref HEAD {flags}"));
        command
            .env("HOME", self.home.path(""))
            .env("TEA_KEY", "real-oolong");
        command
    }

    pub fn rehearse(&self, flags: &str) -> Run {
        self.command(flags).run().never_says("real-oolong")
    }

    /// The category and description of each break, and then of each caution.
    pub fn differences(&self) -> Vec<String> {
        let report = self.rehearse("--json").json();
        let mut found = Vec::new();
        for (list, key) in [("changes", "category"), ("cautions", "name")] {
            for each in report[list]
                .as_array()
                .unwrap_or_else(|| panic!("{report}"))
            {
                found.push(format!(
                    "{}: {}",
                    each[key].as_str().unwrap(),
                    each["description"].as_str().unwrap()
                ));
            }
        }
        found
    }
}

/// Asked of the system, so that a fault of the sandbox cannot turn its tests off.
pub fn has_namespaces() -> bool {
    let words = "--map-root-user --net --pid --fork --mount-proc true";
    let status = Command::new("unshare").args(words.split(' ')).output();
    status.is_ok_and(|output| output.status.success())
}
