//! An MCP server that wraps a web API as a script says. It is this test binary run again.
//!
//! The script has `tools`, the steps `at_start`, and under `steps` those of each tool. In their texts,
//! `<NAME>` is an argument, `<all>` all of them but `without`, `<key>` the key, and `<nonce>` new each time.

use std::collections::BTreeSet;
use std::io::{BufRead, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::SystemTime;

use serde_json::{Value, json};

use super::mcp::{self, SCRIPT};

pub fn command() -> [String; 5] {
    let mut words = mcp::server();
    words[4] = "support::wrapper::serve".into();
    words
}

#[test]
#[ignore = "this is the server that the tests of `rehearse` start"]
fn serve() {
    if std::env::var_os("TEA_KEY").is_none() {
        return;
    }
    let script: Value = std::fs::read_to_string(SCRIPT)
        .expect(SCRIPT)
        .parse()
        .unwrap();
    let mut done = BTreeSet::new();
    if let Err(error) = follow(&script["at_start"], &Value::Null, &mut done) {
        panic!("{error}");
    }
    println!();
    for line in std::io::stdin().lock().lines() {
        let message: Value = line.unwrap().parse().unwrap();
        let response = if message["method"] == "tools/call" {
            let params = &message["params"];
            let steps = &script["steps"][params["name"].as_str().unwrap()];
            let outcome = follow(steps, &params["arguments"], &mut done);
            let is_error = outcome.is_err();
            let content = [json!({"type": "text", "text": outcome.unwrap_or_else(|error| error)})];
            Some(
                json!({"jsonrpc": "2.0", "id": message["id"], "result": {"content": content, "isError": is_error}}),
            )
        } else {
            mcp::respond(&script, &message)
        };
        if let Some(response) = response {
            println!("{response}");
        }
    }
    std::process::exit(0);
}

/// Returns what the steps said, or the first error. `done` has those that run only `once`.
fn follow(steps: &Value, arguments: &Value, done: &mut BTreeSet<String>) -> Result<String, String> {
    let mut said = String::new();
    for step in steps.as_array().into_iter().flatten() {
        let is_skipped = step["if"]
            .as_str()
            .is_some_and(|name| arguments.get(name).is_none_or(|value| *value == false));
        if is_skipped || (step["once"] == true && !done.insert(step.to_string())) {
            continue;
        }
        match take(step, arguments) {
            Ok(text) => said += &text,
            Err(_) if step["ignores"] == true => {}
            Err(error) => return Err(error),
        }
    }
    Ok(said)
}

fn take(step: &Value, arguments: &Value) -> Result<String, String> {
    let text = |key: &str| {
        step[key]
            .as_str()
            .map(|text| filled(text, arguments, &step["without"]))
    };
    if let Some(route) = text("send") {
        let key = text("key").unwrap_or_default();
        return send(&route, &key, &text("body").unwrap_or_default()).map(|()| String::new());
    }
    if let Some(line) = text("shell") {
        let output = Command::new("sh").args(["-c", &line]).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        return if output.status.success() {
            Ok(said)
        } else {
            Err(said)
        };
    }
    if let Some(address) = text("connect") {
        let connected = if address.starts_with('/') {
            UnixStream::connect(address).map(drop)
        } else {
            TcpStream::connect(address).map(drop)
        };
        return connected
            .map(|()| String::new())
            .map_err(|error| error.to_string());
    }
    text("say").ok_or_else(|| text("fail").unwrap())
}

fn filled(template: &str, arguments: &Value, without: &Value) -> String {
    let mut kept = arguments.clone();
    if let Some((parent, name)) = without
        .as_str()
        .and_then(|pointer| pointer.rsplit_once('/'))
        && let Some(object) = kept.pointer_mut(parent).and_then(Value::as_object_mut)
    {
        object.remove(name);
    }
    let mut text = template
        .replace("<all>", &kept.to_string())
        .replace("<key>", &std::env::var("TEA_KEY").unwrap())
        .replace(
            "<nonce>",
            &SystemTime::UNIX_EPOCH
                .elapsed()
                .unwrap()
                .as_nanos()
                .to_string(),
        );
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let written = value.as_str().map_or(value.to_string(), str::to_owned);
        text = text.replace(&format!("<{name}>"), &written);
    }
    // The handler's own default.
    text.replace("<iced>", "true")
}

/// `route` is `METHOD HOST/PATH`.
fn send(route: &str, key: &str, body: &str) -> Result<(), String> {
    let (method, address) = route.split_once(' ').unwrap();
    let (host, path) = address.split_once('/').unwrap();
    let mut stream = TcpStream::connect((host, 80)).map_err(|error| error.to_string())?;
    let length = body.len();
    let headers = format!(
        "Host: {host}\r\nAuthorization: Bearer {key}\r\nContent-Length: {length}\r\nConnection: close"
    );
    write!(
        stream,
        "{method} /{path} HTTP/1.1\r\n{headers}\r\n\r\n{body}"
    )
    .unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    if reply.starts_with("HTTP/1.1 200") {
        Ok(())
    } else {
        Err("The API refused".into())
    }
}
