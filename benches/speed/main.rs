//! Times the binary as a whole process. `docs/performance.md` has the method and the figures.
//!
//! Usage: `cargo bench --bench speed [-- OLD NEW]`. Needs GNU `time`, and `node` for two snapshots.
//! `BINARY` names another build to time.

mod hostile;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const PARSE: &str = "for (const file of process.argv.slice(1)) JSON.parse(require('fs').readFileSync(file, 'utf8'))";

fn main() {
    let binary = std::env::var("BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_mcp-evolution").into());
    let binary = std::fs::canonicalize(binary).unwrap().display().to_string();
    let files: Vec<Vec<u8>> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .map(|path| std::fs::read(path).unwrap())
        .collect();
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    if let [old, new] = &files[..] {
        against_node(&binary, [old, new]);
    }
    hostile_input(&binary);
    evaluation(&binary);
}

struct Cost {
    milliseconds: f64,
    mebibytes: f64,
    code: Option<i32>,
}

impl std::fmt::Display for Cost {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:7.1} ms {:4.0} MiB", self.milliseconds, self.mebibytes)
    }
}

fn run(words: &[&str]) -> (Duration, Option<i32>) {
    // Variables such as NODE_OPTIONS would slow the baseline down.
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).env_clear().envs(std::env::var("PATH").map(|path| ("PATH", path)));
    let start = Instant::now();
    let code = command.stdout(Stdio::null()).stderr(Stdio::null()).status().expect(words[0]).code();
    (start.elapsed(), code)
}

/// Each command's median time, and the peak memory of one more run. They take turns, since a machine's speed drifts.
fn measure_in_turns<const N: usize>(commands: [&[&str]; N], turns: usize, runs_a_turn: usize) -> [Cost; N] {
    let peaks = commands.map(|words| {
        run(&[&["time", "--quiet", "--format=%M", "--output=peak"], words].concat());
        std::fs::read_to_string("peak").unwrap().trim().parse::<f64>().unwrap() / 1024.0
    });
    let mut timings = commands.map(|_| Vec::new());
    for index in (0..turns).flat_map(|_| 0..N) {
        timings[index].extend((0..runs_a_turn).map(|_| run(commands[index])));
    }
    std::array::from_fn(|index| {
        let timings = &mut timings[index];
        timings.sort();
        let (median, code) = timings[timings.len() / 2];
        assert!(timings.iter().all(|(_, other)| *other == code), "{:?} ends in several ways", commands[index]);
        Cost { milliseconds: median.as_secs_f64() * 1e3, mebibytes: peaks[index], code }
    })
}

fn measure(words: &[&str]) -> Cost {
    let [cost] = measure_in_turns([words], 1, 1);
    cost
}

fn write(path: impl AsRef<Path>, value: &Value) {
    std::fs::write(path, value.to_string()).unwrap();
}

fn against_node(binary: &str, files: [&Vec<u8>; 2]) {
    let lists = files.map(|bytes| {
        let document: Value = serde_json::from_slice(bytes).unwrap();
        document.get("tools").unwrap_or(&document).as_array().unwrap().clone()
    });
    for (count, turns) in [(None, 50), (Some(1_000), 10), (Some(10_000), 3)] {
        for ((name, bytes), tools) in ["old.json", "new.json"].into_iter().zip(files).zip(&lists) {
            let Some(count) = count else {
                std::fs::write(name, bytes).unwrap();
                continue;
            };
            let copy = |round| {
                tools.iter().cloned().map(move |mut tool| {
                    tool["name"] = format!("{}_{round}", tool["name"].as_str().unwrap()).into();
                    tool
                })
            };
            let copies = Value::from_iter((0..usize::div_ceil(count, lists[1].len())).flat_map(copy));
            std::fs::write(name, format!("{:#}", json!({"tools": copies}))).unwrap();
        }
        let own = [binary, "diff", "old.json", "new.json", "--json"];
        let [own, node] = measure_in_turns([&own, &["node", "--eval", PARSE, "old.json", "new.json"]], turns, 10);
        assert!(matches!((own.code, node.code), (Some(0 | 1), Some(0))), "a command failed");
        let (tools, ratio) = (count.unwrap_or(lists[1].len()), node.milliseconds / own.milliseconds);
        println!("{tools:6} tools  diff {own}  node {node}  {ratio:.1} times faster");
    }
}

fn hostile_input(binary: &str) {
    for case in hostile::CASES {
        write("old.json", &(case.tools)(false));
        write("new.json", &(case.tools)(true));
        let diff = measure(&[binary, "diff", "old.json", "new.json", "--json"]);
        let check = measure(&[binary, "check", "--base", "old.json", "--head", "new.json"]);
        assert_eq!(diff.code, Some(case.is_breaking.into()), "{}", case.name);
        println!("{:40} diff {diff}  check {check}", case.name);
    }
    let tools = (0..50_001).map(|index| json!({"name": index.to_string(), "description": "x".repeat(1_200)}));
    let refused = [
        ("65 MiB", " ".repeat(65 << 20)),
        ("50,001 tools", Value::from_iter(tools).to_string()),
        ("a million levels", "[".repeat(1_000_000) + &"]".repeat(1_000_000)),
    ];
    for (name, text) in refused {
        std::fs::write("new.json", text).unwrap();
        let diff = measure(&[binary, "diff", "old.json", "new.json"]);
        assert_eq!(diff.code, Some(2), "{name}");
        println!("{:40} diff {diff}", format!("refusing {name}"));
    }
}

fn evaluation(binary: &str) {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_millis(200));
                let answer = json!({"choices": [{"message": {"tool_calls": [{"function": {"name": "get"}}]}}]});
                request.respond(tiny_http::Response::from_string(answer.to_string()))
            });
        }
    });
    let case = |index| json!({"id": index, "user_instruction": format!("Get {index}"), "expected_tool": "get"});
    write("cases.yaml", &json!({"cases": Value::from_iter((0..400).map(case))}));
    write("mcp-tools.json", &json!([{"name": "get", "inputSchema": {"type": "object"}}]));
    let flags =
        ["--cases", "cases.yaml", "--model", "openai:m", "--base-url", &url, "--concurrency", "16", "--no-cache"];
    let cost = measure(&[&[binary, "eval"], &flags[..]].concat());
    assert_eq!(cost.code, Some(0));
    println!("{:40} eval {cost}", "400 cases, 200 ms each, 16 at once");
}
