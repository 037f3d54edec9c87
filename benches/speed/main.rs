//! Times the binary as a whole process. `docs/performance.md` has the method and the figures.
//!
//! Usage: `cargo bench --bench speed [-- OLD NEW]`. Needs GNU `time`, and `node` for two snapshots.
//! `BINARY` names another build to time, and `ONLY` one part: `node`, `hostile`, `growth`, `calls`, `moves`, `probe` or `eval`.

mod growth;
mod hostile;
mod probing;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const PARSE: &str = "for (const file of process.argv.slice(1)) JSON.parse(require('fs').readFileSync(file, 'utf8'))";

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    if words
        .first()
        .is_some_and(|word| word == probing::BARE_CLIENT)
    {
        return probing::bare_client(&words[1..]);
    }
    let binary =
        std::env::var("BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_mcp-evolution").into());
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
    let parts = [
        ("hostile", hostile_input as fn(&str)),
        ("growth", growth),
        ("calls", recorded_calls),
        ("calls", one_large_call),
        ("moves", moved_servers),
        ("probe", probing::probing),
        ("probe", probing::growth_of_probes),
        ("eval", evaluation),
    ];
    let only = std::env::var("ONLY").ok();
    parts
        .iter()
        .filter(|(name, _)| only.as_ref().is_none_or(|it| it == name))
        .for_each(|(_, part)| part(&binary));
}

struct Cost {
    milliseconds: f64,
    mebibytes: f64,
    code: Option<i32>,
}

impl std::fmt::Display for Cost {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "{:7.1} ms {:4.0} MiB",
            self.milliseconds, self.mebibytes
        )
    }
}

fn run(words: &[&str]) -> (Duration, Option<i32>) {
    // Variables such as NODE_OPTIONS would slow the baseline down.
    let mut command = Command::new(words[0]);
    command
        .args(&words[1..])
        .env_clear()
        .envs(std::env::var("PATH").map(|path| ("PATH", path)));
    let start = Instant::now();
    let code = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .expect(words[0])
        .code();
    (start.elapsed(), code)
}

/// Each command's median time, and the peak memory of one more run. They take turns, since a machine's speed drifts.
fn measure_in_turns<const N: usize>(
    commands: [&[&str]; N],
    turns: usize,
    runs_a_turn: usize,
) -> [Cost; N] {
    let peaks = commands.map(|words| {
        run(&[&["time", "--quiet", "--format=%M", "--output=peak"], words].concat());
        std::fs::read_to_string("peak")
            .unwrap()
            .trim()
            .parse::<f64>()
            .unwrap()
            / 1024.0
    });
    let mut timings = commands.map(|_| Vec::new());
    for index in (0..turns).flat_map(|_| 0..N) {
        timings[index].extend((0..runs_a_turn).map(|_| run(commands[index])));
    }
    std::array::from_fn(|index| {
        let timings = &mut timings[index];
        timings.sort();
        let (median, code) = timings[timings.len() / 2];
        assert!(
            timings.iter().all(|(_, other)| *other == code),
            "{:?} ends in several ways",
            commands[index]
        );
        Cost {
            milliseconds: median.as_secs_f64() * 1e3,
            mebibytes: peaks[index],
            code,
        }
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
        document
            .get("tools")
            .unwrap_or(&document)
            .as_array()
            .unwrap()
            .clone()
    });
    for (count, turns) in [(None, 10), (Some(1_000), 3), (Some(10_000), 1)] {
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
            let copies =
                Value::from_iter((0..usize::div_ceil(count, lists[1].len())).flat_map(copy));
            std::fs::write(name, format!("{:#}", json!({"tools": copies}))).unwrap();
        }
        let check = [
            binary,
            "check",
            "--base",
            "old.json",
            "--head",
            "new.json",
            "--format",
            "github-markdown",
        ];
        let diff = [binary, "diff", "old.json", "new.json", "--json"];
        let node = ["node", "--eval", PARSE, "old.json", "new.json"];
        let [check, diff, node] = measure_in_turns([&check, &diff, &node], turns + 2, 3);
        assert!(
            matches!(
                (check.code, diff.code, node.code),
                (Some(0 | 1), Some(0 | 1), Some(0))
            ),
            "a command failed"
        );
        let (tools, ratio) = (
            count.unwrap_or(lists[1].len()),
            check.milliseconds / node.milliseconds,
        );
        println!(
            "{tools:6} tools  check {check}  diff {diff}  node {node}  check takes {ratio:.1} times as long as node"
        );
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
    for (name, is_new) in [("old.json", false), ("new.json", true)] {
        write(name, &growth::exploding_patterns(200, is_new));
    }
    let check = measure(&[binary, "check", "--base", "old.json", "--head", "new.json"]);
    assert_eq!(check.code, Some(1));
    println!("{:40} check {check}", "200 tools with exploding patterns");
    let tools = (0..50_001)
        .map(|index| json!({"name": index.to_string(), "description": "x".repeat(1_200)}));
    let refused = [
        ("65 MiB", " ".repeat(65 << 20)),
        ("50,001 tools", Value::from_iter(tools).to_string()),
        (
            "a million levels",
            "[".repeat(1_000_000) + &"]".repeat(1_000_000),
        ),
    ];
    for (name, text) in refused {
        std::fs::write("new.json", text).unwrap();
        let diff = measure(&[binary, "diff", "old.json", "new.json"]);
        assert_eq!(diff.code, Some(2), "{name}");
        println!("{:40} diff {diff}", format!("refusing {name}"));
    }
}

fn growth(binary: &str) {
    for case in growth::CASES {
        let [small, large] = [case.size, 10 * case.size].map(|size| {
            write("old.json", &(case.tools)(size, false));
            write("new.json", &(case.tools)(size, true));
            std::fs::write("allowed", (0..size).map(case.line).collect::<String>()).unwrap();
            let check = [
                binary,
                "check",
                "--base",
                "old.json",
                "--head",
                "new.json",
                "--acknowledgment-file",
                "allowed",
            ];
            let [cost] = measure_in_turns([&check], 3, 1);
            cost
        });
        let (name, ratio) = (
            format!("{} {}", case.size, case.name),
            large.milliseconds / small.milliseconds,
        );
        println!(
            "{name:40} check {small}  tenfold {large}  {ratio:.1} times as long, exit {}",
            large.code.unwrap()
        );
    }
}

fn one_large_call(binary: &str) {
    for (name, kind) in [("old.json", "integer"), ("new.json", "string")] {
        let rows = json!({"anyOf": [{"type": "array", "items": {"type": kind}}, {"type": "null"}]});
        write(
            name,
            &json!([{"name": "put", "inputSchema": {"type": "object", "properties": {"rows": rows}}}]),
        );
    }
    write(
        "call.jsonl",
        &json!({"name": "put", "arguments": {"rows": vec![1; 5_000_000]}}),
    );
    let cost = check_with_calls(binary, "call.jsonl");
    println!("one call of 10 MB, with 5 million values  check {cost}");
}

fn check_with_calls(binary: &str, calls: &str) -> Cost {
    measure(&[
        binary, "check", "--base", "old.json", "--head", "new.json", "--calls", calls,
    ])
}

fn moved_servers(binary: &str) {
    std::fs::create_dir("moves").unwrap();
    std::env::set_current_dir("moves").unwrap();
    for index in 0..2_500 {
        let tool =
            |name: &str| json!({"name": name, "inputSchema": {"type": "object", "properties": {}}});
        std::fs::create_dir_all(format!("servers/{index}")).unwrap();
        write(
            format!("servers/{index}/mcp-tools.json"),
            &json!([tool("ping"), tool(&format!("get_{index}"))]),
        );
    }
    let identity = "-c user.name=Bench -c user.email=bench@example.com";
    for step in [
        "init --initial-branch main",
        "add .",
        "commit --message servers",
        "mv servers packages",
    ] {
        run(&Vec::from_iter(format!("git {identity} {step}").split(' ')));
    }
    let cost = measure(&[binary, "check"]);
    println!(
        "2,500 moved servers that share a tool  check {cost}, exit {}",
        cost.code.unwrap()
    );
    std::env::set_current_dir("..").unwrap();
}

fn recorded_calls(binary: &str) {
    for (name, maximum) in [("old.json", 100), ("new.json", 50)] {
        let properties =
            json!({"query": {"type": "string"}, "limit": {"type": "integer", "maximum": maximum}});
        write(
            name,
            &json!([{"name": "search", "inputSchema": {"type": "object", "properties": properties}}]),
        );
    }
    let call = |id: usize| {
        let params = json!({"name": "search", "arguments": {"query": format!("order number {id}"), "limit": id % 100}});
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string()
    };
    let calls: Vec<String> = (0..1_000_000).map(call).collect();
    for (name, text) in [
        ("lines", calls.join("\n")),
        ("an array", format!("[{}]", calls.join(","))),
    ] {
        std::fs::write("calls.json", text).unwrap();
        let cost = check_with_calls(binary, "calls.json");
        assert_eq!(cost.code, Some(1));
        println!("{:40} check {cost}", format!("a million calls as {name}"));
    }
}

/// Calls a tool, and stops once it has the result.
fn answer_slowly(mut connection: TcpStream) -> std::io::Result<()> {
    let mut reader = BufReader::new(connection.try_clone()?);
    loop {
        let head = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty());
        let length = head
            .filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
            .last();
        let Some(length) = length else { return Ok(()) };
        let has_result =
            std::io::read_to_string(reader.by_ref().take(length))?.contains("tool_call_id");
        std::thread::sleep(Duration::from_millis(200));
        let calls = Vec::from_iter((!has_result).then(|| json!({"function": {"name": "get"}})));
        let body = json!({"choices": [{"message": {"tool_calls": calls}}]}).to_string();
        connection.write_all(
            format!(
                "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            )
            .as_bytes(),
        )?;
    }
}

fn evaluation(binary: &str) {
    // A thread for each connection: tiny_http's pool can leave one of several that arrive at once waiting.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        listener
            .incoming()
            .flatten()
            .for_each(|it| _ = std::thread::spawn(|| answer_slowly(it)))
    });
    let case = |index| json!({"id": index, "user_instruction": format!("Get {index}"), "expected_tool": "get"});
    write(
        "cases.yaml",
        &json!({"cases": Value::from_iter((0..400).map(case))}),
    );
    write(
        "mcp-tools.json",
        &json!([{"name": "get", "inputSchema": {"type": "object"}}]),
    );
    let flags = [
        "--cases",
        "cases.yaml",
        "--model",
        "openai:m",
        "--base-url",
        &url,
        "--concurrency",
        "16",
        "--no-cache",
    ];
    let cost = measure(&[&[binary, "eval"], &flags[..]].concat());
    assert_eq!(cost.code, Some(0));
    println!("{:40} eval {cost}", "400 cases of 2 × 200 ms, 16 at once");
}
