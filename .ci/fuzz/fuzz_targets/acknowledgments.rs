//! Any text is refused or read, and the lines offered for a tool and a field of any name acknowledge their break.

#![no_main]

use mcp_evolution::{Config, Snapshot, check};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let config = Config::parse("config", "lint = \"off\"").unwrap();
    let (tool, field) = text.split_once('|').unwrap_or((text, ""));
    let [old, new] = [json!({field: {}}), json!({})].map(|properties| {
        Snapshot::parse(
            "tools",
            json!([{"name": tool, "inputSchema": {"properties": properties}}]).to_string(),
        )
        .unwrap()
    });
    _ = check(&old, &new, text, &config);
    let lines = check(&old, &new, "", &config).unwrap().acknowledgment_lines;
    assert!(
        !lines.is_empty() && check(&old, &new, &lines.join("\n"), &config).unwrap().ok,
        "{lines:?}"
    );
});
