//! `probe` against a client that only sends the same calls, and against the Inspector's command line.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{measure_in_turns, run, write};

/// The first argument with which this benchmark runs itself as the bare client.
pub const BARE_CLIENT: &str = "--bare-client";
const CALLS: usize = 1_000;

fn call() -> Value {
    json!({"name": "search_menu", "arguments": {"query": "latte"}})
}

/// `SERVER` is the command of a server with the example's `search_menu`, and `INSPECTOR` that of the Inspector.
pub fn probing(binary: &str) {
    let example = concat!(
        "python3 ",
        env!("CARGO_MANIFEST_DIR"),
        "/examples/shop/server.py"
    );
    let server = std::env::var("SERVER").unwrap_or(example.into());
    let server: Vec<&str> = server.split(' ').collect();
    let write_probes = |count: usize| {
        let probe = json!({"tool": call()["name"], "arguments": call()["arguments"]});
        write("mcp-probes.yaml", &json!({"probes": vec![probe; count]}));
    };
    let probe = [&[binary, "probe", "--"], &server[..]].concat();
    write_probes(CALLS);
    run(&[&[binary, "snapshot", "--all", "--"], &server[..]].concat());
    run(&[&[binary, "probe", "--record", "--"], &server[..]].concat());

    let this = std::env::current_exe().unwrap();
    let bare = [&[this.to_str().unwrap(), BARE_CLIENT], &server[..]].concat();
    let [ours, theirs] = measure_in_turns([&probe, &bare], 9, 1);
    assert_eq!([ours.code, theirs.code], [Some(0); 2]);
    let ratio = ours.milliseconds / theirs.milliseconds;
    println!("{CALLS} calls  probe {ours}, bare client {theirs}, {ratio:.2} times as long");

    if let Ok(inspector) = std::env::var("INSPECTOR") {
        write_probes(1);
        let mut words: Vec<&str> = inspector
            .split(' ')
            .chain(["--cli"])
            .chain(server)
            .collect();
        words.extend(
            "--method tools/call --tool-name search_menu --tool-arg query=latte".split(' '),
        );
        let [ours, theirs] = measure_in_turns([&probe, &words], 9, 1);
        assert_eq!([ours.code, theirs.code], [Some(0); 2]);
        println!("one call  probe {ours}, Inspector {theirs}");
    }
    std::fs::remove_file("mcp-tools.json").unwrap();
}

/// It parses no answer.
pub fn bare_client(server: &[String]) {
    let mut command = Command::new(&server[0]);
    let mut child = command
        .args(&server[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut send = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        input.write_all(format!("{message}\n").as_bytes()).unwrap();
        if message.get("id").is_some() {
            answers.next().unwrap().unwrap();
        }
    };
    let client = json!({"name": "bare", "version": "1"});
    let handshake =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    send(json!({"id": 0, "method": "initialize", "params": handshake}));
    send(json!({"method": "notifications/initialized"}));
    for id in 1..=CALLS {
        send(json!({"id": id, "method": "tools/call", "params": call()}));
    }
    drop(input);
    child.wait().unwrap();
}

/// Each is measured at two sizes, and should take about twice as long at the second.
pub fn growth_of_probes(binary: &str) {
    let server = "import json, sys
for request in map(json.loads, sys.stdin):
    answers = json.load(open('answers.json')) if 'answers' not in globals() else answers
    if 'id' in request:
        print(json.dumps({'jsonrpc': '2.0', 'id': request['id'], **answers.get(request['method'], {'error': {'code': -32601, 'message': ''}})}), flush=True)";
    let measure = |label: String, tools: usize, data: Value, probes: Value, aliases: Value| {
        let tool = |number| json!({"name": format!("get_{number}"), "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}});
        let about = json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}});
        let answers = json!({
            "initialize": {"result": about},
            "tools/list": {"result": {"tools": Value::from_iter((0..tools).map(tool))}},
            "tools/call": {"result": {"content": [], "structuredContent": data}},
        });
        write("answers.json", &answers);
        write("mcp-probes.yaml", &json!({"probes": probes}));
        write("mcp-aliases.json", &aliases);
        run(&[binary, "snapshot", "--", "python3", "-c", server]);
        let [cost] = measure_in_turns([&[binary, "probe", "--", "python3", "-c", server]], 3, 1);
        assert_eq!(cost.code, Some(0));
        println!("{label}  {cost}");
    };
    for count in [7_500, 15_000] {
        let row = |id| json!({"id": id, "kind": "tea"});
        let expected = json!({"rows": Value::from_iter((0..count).rev().map(row))});
        let data = json!({"rows": Value::from_iter((0..count).map(row))});
        measure(
            format!("expect on {count} rows"),
            1,
            data,
            json!([{"tool": "get_0", "expect": expected}]),
            json!([]),
        );
    }
    for count in [1_000, 2_000] {
        let probes = (0..count).map(|number| json!({"tool": format!("get_{number}")}));
        let rows = (0..count)
            .map(|number| json!({"tool": format!("old_{number}"), "to": format!("get_{number}")}));
        measure(
            format!("{count} aliases and probes"),
            count,
            json!({"id": 1}),
            probes.collect(),
            rows.collect(),
        );
    }
    for file in ["mcp-tools.json", "mcp-aliases.json", "mcp-probes.yaml"] {
        std::fs::remove_file(file).unwrap();
    }
}
