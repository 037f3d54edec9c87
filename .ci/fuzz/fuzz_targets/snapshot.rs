//! Any bytes are refused or read, and what is read equals itself and can be linted.

#![no_main]

use mcp_evolution::{Config, Format, Snapshot, diff, lint};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(snapshot) = Snapshot::parse("tools", bytes) else {
        return;
    };
    let config = Config::default();
    assert!(
        diff(&snapshot, &snapshot, &config)
            .unwrap()
            .changes
            .is_empty()
    );
    if let Ok(findings) = lint(&snapshot, &config) {
        assert!(
            !findings
                .render(Format::Text)
                .unwrap()
                .contains(['\u{1b}', '\r'])
        );
        findings.render(Format::GithubMarkdown).unwrap();
    }
});
