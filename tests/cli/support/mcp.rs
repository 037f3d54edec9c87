//! An MCP server that behaves or misbehaves as a script says. Over stdio, it is this test binary run again.

use std::io::{BufRead, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::Sandbox;

pub const SCRIPT: &str = "script.json";
/// The capabilities of the client, and on the next line its answer to `asks`.
pub const HEARD: &str = "heard";
pub const PIDS: &str = "pids";
const STATELESS: &str = "2026-07-28";

/// The words that start a stdio server, which follows the script in its folder or the one that `SCRIPT` names.
pub fn server() -> [String; 5] {
    let this = std::env::current_exe().unwrap();
    [
        this.to_str().unwrap(),
        "--ignored",
        "--exact",
        "--nocapture",
        "support::mcp::serve",
    ]
    .map(String::from)
}

/// `arguments`, on a stdio server that follows `script`.
pub fn against(sandbox: &Sandbox, arguments: &str, script: Value) -> Command {
    let mut command = sandbox
        .json(SCRIPT, script)
        .command(&format!("{arguments} --"));
    command.args(server());
    command
}

pub fn snapshot(sandbox: &Sandbox, flags: &str, script: Value) -> Command {
    against(sandbox, &format!("snapshot {flags}"), script)
}

/// The response to a message, if it needs one.
pub fn respond(script: &Value, message: &Value) -> Option<Value> {
    let (id, params) = (message.get("id")?, &message["params"]);
    let refuse = |text: &str| {
        Some(json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": text}}))
    };
    let revision = script["revision"].as_str().unwrap_or("2025-11-25");
    let capabilities = script
        .get("capabilities")
        .cloned()
        .unwrap_or(json!({"tools": {}}));
    let info = json!({"name": "scripted", "version": std::process::id().to_string()});
    let result = match (message["method"].as_str()?, revision) {
        ("server/discover", STATELESS) => json!({
            "resultType": "complete", "supportedVersions": [STATELESS], "capabilities": capabilities,
            "ttlMs": 0, "cacheScope": "private", "_meta": {"io.modelcontextprotocol/serverInfo": info},
        }),
        (_, STATELESS)
            if params["_meta"]["io.modelcontextprotocol/protocolVersion"] != STATELESS =>
        {
            return refuse("every request must carry its protocol version");
        }
        ("initialize", _) if script["strict"] == true && params["capabilities"] != json!({}) => {
            return refuse("Unrecognized field");
        }
        ("initialize", _) => json!({
            "protocolVersion": revision, "capabilities": capabilities, "serverInfo": info, "instructions": script["instructions"],
        }),
        ("tools/list", _) if script["tools"] == false => return refuse("Method not found"),
        ("tools/list", _) => page(script, "tools", params)?,
        ("prompts/list", _) if script["prompts"] == false => return refuse("Method not found"),
        ("prompts/list", _) => page(script, "prompts", params)?,
        ("resources/list", _) => page(script, "resources", params)?,
        ("resources/templates/list", _) if script["resourceTemplates"].is_array() => {
            page(script, "resourceTemplates", params)?
        }
        _ => return refuse("Method not found"),
    };
    Some(json!({"jsonrpc": "2.0", "id": id, "result": result}))
}

/// Two items of a list.
fn page(script: &Value, section: &str, params: &Value) -> Option<Value> {
    let (items, paging) = (script[section].as_array()?, script["paging"].as_str());
    let page: usize = match params["cursor"].as_str() {
        Some("") if paging == Some("blank second") => 1,
        cursor => cursor.and_then(|cursor| cursor.parse().ok()).unwrap_or(0),
    };
    let next = match paging {
        Some("circular") => Some("0".into()),
        Some("blank second") if page == 0 => Some(String::new()),
        _ if paging == Some("endless") || (page + 1) * 2 < items.len() => {
            Some((page + 1).to_string())
        }
        _ => (paging == Some("blank last")).then(String::new),
    };
    Some(
        json!({section: Value::from_iter(items.iter().skip(page * 2).take(2).cloned()), "nextCursor": next}),
    )
}

#[test]
#[ignore = "this is the server that the capture tests start"]
fn serve() {
    let Ok(script) = std::fs::read_to_string(std::env::var("SCRIPT").unwrap_or(SCRIPT.into()))
    else {
        return;
    };
    let mut script: Value = script
        .replace("PID", &std::process::id().to_string())
        .parse()
        .unwrap();
    let is_set =
        |(name, value): (&String, &Value)| std::env::var(name).is_ok_and(|own| *value == own);
    if !script["needs"]
        .as_object()
        .into_iter()
        .flatten()
        .all(is_set)
    {
        script["tools"] = json!([]);
    }
    let is_helper = std::env::var_os("IS_HELPER").is_some();
    if script["spawns"] == true && !is_helper {
        let mut helper = Command::new(std::env::current_exe().unwrap());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut helper, 0);
        helper
            .args(std::env::args().skip(1))
            .env("IS_HELPER", "1")
            .stdin(Stdio::null())
            .stdout(Stdio::null());
        #[expect(clippy::zombie_processes, reason = "it is left behind on purpose")]
        let helper = helper.spawn().unwrap();
        std::fs::write(PIDS, format!("{} {}\n", std::process::id(), helper.id())).unwrap();
    }
    eprintln!("{}", script["stderr"].as_str().unwrap_or_default());
    if script["crashes"] == true {
        std::process::exit(3);
    }
    let mut messages = std::io::stdin()
        .lock()
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    while let Some(message) = messages.next() {
        if message["method"] == "initialize" {
            std::fs::write(HEARD, format!("{}\n", message["params"]["capabilities"])).unwrap();
        }
        // It goes on only once it has its answer.
        if message["method"] == "tools/list" && script["asks"].is_object() {
            writeln!(std::io::stdout(), "{}", script["asks"]).unwrap();
            let heard = std::fs::read_to_string(HEARD).unwrap();
            std::fs::write(HEARD, format!("{heard}{}", messages.next().unwrap())).unwrap();
        }
        if let Some(response) = respond(&script, &message) {
            let note = json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info", "data": 1}});
            writeln!(
                std::io::stdout(),
                "Listening {{on}} stdio\n{{\"level\": 30}}\n{note}\n{response}"
            )
            .unwrap();
        }
    }
    if script["spawns"] == true {
        std::thread::sleep(std::time::Duration::from_secs(600));
    }
}
