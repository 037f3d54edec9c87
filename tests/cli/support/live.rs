//! A server to probe. It is this test binary run again, and answers as its script says.
//!
//! The script has `tools`, and under `answers` a list for each tool or method, whose last item repeats.
//! An answer is the body of a response, or a word such as `dies`.

use std::io::Write;

use serde_json::{Value, json};

use super::{CONFIG, Run, SNAPSHOT, Sandbox, tool, with};

pub const PROBES: &str = "mcp-probes.yaml";
const SCRIPT: &str = "live.json";
const LOG: &str = "calls.log";
const STATELESS: &str = "2026-07-28";

/// The test harness writes a banner, so the server gets the real standard output as another file.
pub fn command() -> Vec<String> {
    let this = std::env::current_exe().unwrap().display().to_string();
    let line = "exec \"$0\" --ignored --exact --nocapture support::live::serve 3>&1 >/dev/null";
    vec!["sh".into(), "-c".into(), line.into(), this]
}

pub fn reader(name: &str) -> Value {
    tool(name, json!({}))
}

pub fn writer(name: &str) -> Value {
    with(reader(name), json!({"annotations": {}}))
}

/// An answer whose one block has this text, or this JSON.
pub fn says(data: Value) -> Value {
    let text = data.as_str().map_or(data.to_string(), str::to_owned);
    json!({"result": {"content": [{"type": "text", "text": text}]}})
}

pub struct Live {
    pub sandbox: Sandbox,
    script: Value,
}

impl Live {
    /// With a fresh snapshot. `settings` stand before the server's entry.
    pub fn new(tools: Value, probes: &str, settings: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write(
            CONFIG,
            format!("{settings}\n[[server]]\ncommand = {}\n", json!(command())),
        );
        sandbox
            .json(SNAPSHOT, tools.clone())
            .write(PROBES, format!("probes:\n{probes}"));
        Self {
            sandbox,
            script: json!({"tools": tools}),
        }
    }

    /// One read-only tool, `get`, with one probe.
    pub fn simple() -> Self {
        Self::new(json!([reader("get")]), "- tool: get", "")
    }

    pub fn follow(&self, script: Value) -> &Sandbox {
        self.sandbox
            .write(LOG, "")
            .json(SCRIPT, with(self.script.clone(), script))
    }

    pub fn probe(&self, flags: &str, script: Value) -> Run {
        self.follow(script).run(&format!("probe {flags}"))
    }

    pub fn answering(&self, flags: &str, answer: Value) -> Run {
        self.probe(flags, json!({"answers": {"get": [answer]}}))
    }

    /// The parameters of each call that the server got.
    pub fn calls(&self) -> Vec<Value> {
        self.sandbox
            .read(LOG)
            .lines()
            .map(|line| line.parse().unwrap())
            .collect()
    }
}

fn usual_answer(script: &Value, request: &Value) -> Value {
    let is_stateless = !request["params"]["_meta"].is_null();
    let capabilities = json!({"tools": {}});
    let mut result = match request["method"].as_str().unwrap() {
        "initialize" => {
            let version = script["revision"].as_str().unwrap_or("2025-11-25");
            json!({"protocolVersion": version, "capabilities": capabilities, "serverInfo": {"name": "live", "version": "1"}})
        }
        "server/discover" if script["stateless"].is_object() => {
            json!({"supportedVersions": [STATELESS], "capabilities": capabilities})
        }
        "tools/list" if is_stateless => with(
            json!({"tools": script["tools"]}),
            script["stateless"].clone(),
        ),
        "tools/list" => json!({"tools": script["tools"]}),
        "tools/call" => says(request["params"]["arguments"].clone())["result"].take(),
        _ => return json!({"error": {"code": -32601, "message": "Method not found"}}),
    };
    if is_stateless {
        result["resultType"] = "complete".into();
    }
    json!({"result": result})
}

/// `earlier` is how often the same was asked before.
pub fn answer(script: &Value, request: &Value, earlier: usize) -> Value {
    let key = request["params"]["name"]
        .as_str()
        .or(request["method"].as_str())
        .unwrap();
    match script["answers"][key].as_array() {
        Some(answers) => answers[earlier.min(answers.len() - 1)].clone(),
        None => usual_answer(script, request),
    }
}

pub fn response(request: &Value, answer: Value) -> Value {
    with(json!({"jsonrpc": "2.0", "id": request["id"]}), answer)
}

/// Logs a call, and returns how many of its tool came before.
fn log(request: &Value) -> usize {
    if request["method"] != "tools/call" {
        return 0;
    }
    let earlier = std::fs::read_to_string(LOG).unwrap();
    std::fs::write(LOG, format!("{earlier}{}\n", request["params"])).unwrap();
    let is_same = |line: &&str| line.parse::<Value>().unwrap()["name"] == request["params"]["name"];
    earlier.lines().filter(is_same).count()
}

fn serve_http(script: &Value, port: u64) {
    println!("A server on HTTP may log here");
    let listener = tiny_http::Server::http(format!("127.0.0.1:{port}")).unwrap();
    for mut incoming in listener.incoming_requests() {
        let request: Value = serde_json::from_reader(incoming.as_reader()).unwrap();
        let mut body = String::new();
        if request.get("id").is_some() {
            let answer = answer(script, &request, log(&request));
            if answer == "dies" {
                std::process::exit(3);
            }
            body = response(&request, answer).to_string();
        }
        let kind = tiny_http::Header::from_bytes("content-type", "application/json").unwrap();
        incoming
            .respond(tiny_http::Response::from_data(body).with_header(kind))
            .unwrap();
    }
}

#[test]
#[ignore = "this is the server that the probe tests start"]
fn serve() {
    let Ok(script) = std::fs::read_to_string(SCRIPT) else {
        return;
    };
    let script: Value = script.parse().unwrap();
    std::fs::write("pid", std::process::id().to_string()).unwrap();
    if let Some(port) = script["port"].as_u64() {
        return serve_http(&script, port);
    }
    let mut out = std::fs::OpenOptions::new()
        .write(true)
        .open("/dev/fd/3")
        .unwrap();
    let mut write = |text: &str| out.write_all(format!("{text}\n").as_bytes()).unwrap();
    for line in std::io::stdin().lines() {
        let request: Value = line.unwrap().parse().unwrap();
        if request.get("id").is_none() || request.get("method").is_none() {
            continue;
        }
        let mut answer = answer(&script, &request, log(&request));
        let mut take_line = |key: &str| {
            let line = answer.as_object_mut()?.shift_remove(key)?;
            Some(line.as_str().map_or(line.to_string(), str::to_owned))
        };
        let [before, raw, after] = ["before", "raw", "after"].map(&mut take_line);
        if let Some(line) = before {
            write(&line);
        }
        if let Some(line) = raw {
            write(&line.replace("ID", &request["id"].to_string()));
            continue;
        }
        match answer.as_str() {
            Some("dies") => {
                eprintln!("Crashed on {}", request["params"]["arguments"]);
                std::process::exit(3);
            }
            Some("hangs") => {}
            Some("floods") => loop {
                write(&"chatter\n".repeat(1_000));
            },
            Some("overflows") => write(&"x".repeat(100 << 20)),
            _ => write(&response(&request, answer).to_string()),
        }
        if let Some(line) = after {
            write(&line);
        }
    }
}
