//! An MCP server that behaves or misbehaves as a script says. Over stdio, it is this test binary run again.

use std::io::{BufRead, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::Sandbox;

const SCRIPT: &str = "script.json";
pub const PIDS: &str = "pids";
const STATELESS: &str = "2026-07-28";

/// `snapshot` with `flags`, on a stdio server that follows `script`.
pub fn snapshot(sandbox: &Sandbox, flags: &str, script: Value) -> Command {
    let mut command = sandbox.json(SCRIPT, script).command(&format!("snapshot {flags} --"));
    command.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact", "--nocapture", "support::mcp::serve"]);
    command
}

/// The response to a message, if it needs one.
pub fn respond(script: &Value, message: &Value) -> Option<Value> {
    let (id, params) = (message.get("id")?, &message["params"]);
    let refuse = |text: &str| Some(json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": text}}));
    let revision = script["revision"].as_str().unwrap_or("2025-11-25");
    let (capabilities, info) = (json!({"tools": {}}), json!({"name": "scripted", "version": "1"}));
    let result = match (message["method"].as_str()?, revision) {
        ("server/discover", STATELESS) => json!({
            "resultType": "complete", "supportedVersions": [STATELESS], "capabilities": capabilities,
            "ttlMs": 0, "cacheScope": "private", "_meta": {"io.modelcontextprotocol/serverInfo": info},
        }),
        (_, STATELESS) if params["_meta"]["io.modelcontextprotocol/protocolVersion"] != STATELESS => {
            return refuse("every request must carry its protocol version");
        }
        ("initialize", _) => json!({"protocolVersion": revision, "capabilities": capabilities, "serverInfo": info}),
        ("tools/list", _) => {
            let tools = script["tools"].as_array()?;
            let page: usize = params["cursor"].as_str().map_or(0, |cursor| cursor.parse().unwrap());
            let next = match script["paging"].as_str() {
                Some("circular") => Some(0),
                Some("endless") => Some(page + 1),
                _ => Some(page + 1).filter(|next| next * 2 < tools.len()),
            };
            let listed: Vec<_> = tools.iter().skip(page * 2).take(2).collect();
            json!({"tools": listed, "nextCursor": next.map(|next| next.to_string())})
        }
        _ => return refuse("Method not found"),
    };
    Some(json!({"jsonrpc": "2.0", "id": id, "result": result}))
}

#[test]
#[ignore = "this is the server that the capture tests start"]
fn serve() {
    let Ok(script) = std::fs::read_to_string(SCRIPT) else { return };
    let script: Value = serde_json::from_str(&script).unwrap();
    let is_helper = std::env::var_os("IS_HELPER").is_some();
    if script["spawns"] == true && !is_helper {
        let mut helper = Command::new(std::env::current_exe().unwrap());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut helper, 0);
        helper.args(std::env::args().skip(1)).env("IS_HELPER", "1").stdin(Stdio::null()).stdout(Stdio::null());
        #[expect(clippy::zombie_processes, reason = "it is left behind on purpose")]
        let helper = helper.spawn().unwrap();
        std::fs::write(PIDS, format!("{} {}\n", std::process::id(), helper.id())).unwrap();
    }
    eprintln!("{}", script["stderr"].as_str().unwrap_or_default());
    if script["crashes"] == true {
        std::process::exit(3);
    }
    for line in std::io::stdin().lock().lines() {
        if let Some(response) = respond(&script, &serde_json::from_str(&line.unwrap()).unwrap()) {
            let note =
                json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": 1}});
            writeln!(std::io::stdout(), "Listening {{on}} stdio\n{{\"level\": 30}}\n{note}\n{response}").unwrap();
        }
    }
    if script["spawns"] == true {
        std::thread::sleep(std::time::Duration::from_secs(600));
    }
}
