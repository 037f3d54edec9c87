//! A scratch folder to run the binary in, and small tools to put there.

pub mod github;
pub mod http;
#[cfg(unix)]
pub mod live;
pub mod mcp;
pub mod provider;
#[cfg(target_os = "linux")]
pub mod stage;
#[cfg(target_os = "linux")]
pub mod wrapper;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

pub const SNAPSHOT: &str = "mcp-tools.json";
pub const ALLOWED: &str = ".schema-breaking-allowed";
pub const CONFIG: &str = "mcp-evolution.toml";

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A repository whose main branch holds these tools, with a branch checked out.
    pub fn repository(tools: Value) -> Self {
        Self::configured("", tools)
    }

    /// The same with a configuration, unless it is empty.
    pub fn configured(configuration: &str, tools: Value) -> Self {
        let sandbox = Self::new();
        if !configuration.is_empty() {
            sandbox.write(CONFIG, configuration);
        }
        sandbox.git("init --initial-branch main");
        sandbox.json(SNAPSHOT, tools).commit();
        sandbox.git("switch --create work");
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn json(&self, name: &str, value: Value) -> &Self {
        self.write(name, format!("{value:#}\n"))
    }

    pub fn remove(&self, name: &str) -> &Self {
        std::fs::remove_file(self.path(name)).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        String::from_utf8(git(self.0.path(), arguments).expect(arguments))
            .unwrap()
            .trim()
            .to_owned()
    }

    /// Commits everything, and returns the commit's id.
    pub fn commit(&self) -> String {
        self.git("add --all");
        self.git("commit --allow-empty --message edit");
        self.git("rev-parse HEAD")
    }

    /// The binary in an environment without the developer's keys, proxies or runner variables.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcp-evolution"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env_clear();
        // Windows cannot open a socket without it.
        command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        command
            .env("HOME", self.0.path())
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.command(arguments).run()
    }
}

pub fn git(folder: &Path, arguments: &str) -> Option<Vec<u8>> {
    let mut command = Command::new("git");
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH")?)
        .env("GIT_CONFIG_NOSYSTEM", "1");
    command
        .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
        .args(arguments.split_whitespace());
    let output = command.current_dir(folder).output().ok()?;
    output.status.success().then_some(output.stdout)
}

pub trait Runnable {
    fn run(&mut self) -> Run;
}

impl Runnable for Command {
    fn run(&mut self) -> Run {
        self.output().unwrap().into()
    }
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            code: output.status.code(),
            stdout,
            stderr,
        }
    }
}

impl Run {
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{:.3000}", self.text());
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert_contains(&self.text(), part);
        self
    }

    #[track_caller]
    pub fn never_says(self, part: &str) -> Self {
        assert!(
            !self.text().contains(part),
            "{part:?} is in:\n{:.3000}",
            self.text()
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {:.3000}", self.text()))
    }

    /// One key of each entry in a list of the JSON report.
    #[track_caller]
    pub fn column(&self, list: &str, key: &str) -> Vec<Value> {
        self.json()[list]
            .as_array()
            .expect(&self.stdout)
            .iter()
            .map(|entry| entry[key].clone())
            .collect()
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text:.3000}");
}

/// A read-only tool with these optional arguments, which no rule faults with an error.
pub fn tool(name: &str, properties: Value) -> Value {
    json!({
        "name": name,
        "description": format!("Does {name}. Use when the user says \"{name}\"."),
        "inputSchema": {"type": "object", "properties": properties},
        "annotations": {"readOnlyHint": true},
    })
}

/// A server that breaks when `maximum` falls.
pub fn search(maximum: u32) -> Value {
    json!([tool(
        "search",
        json!({"limit": {"type": "integer", "maximum": maximum}})
    )])
}

/// `base` with the keys of `extra`.
pub fn with(mut base: Value, extra: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(extra.as_object().unwrap().clone());
    base
}

pub fn diff(old: Value, new: Value) -> Run {
    Sandbox::new()
        .json("old.json", old)
        .json("new.json", new)
        .run("diff old.json new.json --json")
}

pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}
