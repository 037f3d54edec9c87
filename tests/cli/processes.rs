//! A server gets its time to start and to end, and nothing else is ended.

use serde_json::json;

use crate::support::live::{self, Live};
use crate::support::{CONFIG, Runnable};

/// A server whose command is a shell line, in which `"$@"` is the test's server.
fn wrapped(line: &str) -> Live {
    let live = Live::simple();
    let mut command = vec!["sh".into(), "-c".into(), line.to_owned(), "sh".into()];
    command.extend(live::command());
    live.follow(json!({}))
        .write(CONFIG, format!("[[server]]\ncommand = {}", json!(command)));
    live
}

#[test]
fn a_server_may_save_its_data_when_it_is_asked_to_end() {
    let lines = [
        r#""$@"; sleep 1; echo Saving; touch saved"#,
        // Its launcher is gone by then.
        r#""$@"; (sleep 1; touch saved) &"#,
        r#"trap 'sleep 1; echo Saving; touch saved; exit' TERM; "$@"; sleep 60"#,
    ];
    for line in lines {
        let live = wrapped(line);
        live.sandbox.run("snapshot").exits(0);
        assert!(live.sandbox.path("saved").exists(), "{line}");
    }
}

#[test]
fn a_slow_first_start_is_not_cut_off() {
    let live = wrapped(
        r#"[ -e cache/done ] || { mkdir cache && sleep 4 && touch cache/done; } && exec "$@""#,
    );
    live.sandbox.run("probe").exits(0).says("got 1 call");
}

#[test]
fn a_server_that_ignores_discovery_starts_once_for_its_lists_and_once_for_calls() {
    let live = wrapped(r#"echo >> starts; exec "$@""#);
    let script = json!({"answers": {"server/discover": ["hangs"]}});
    live.probe("", script).exits(0);
    assert_eq!(live.sandbox.read("starts"), "\n\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_that_the_shell_handed_over_keeps_running() {
    let live =
        wrapped(r#"setsid sleep 60 < /dev/null > /dev/null 2>&1 & echo $! > own; exec "$@""#);
    let line = r#"sleep 60 > /dev/null 2>&1 & echo $! > foreign; exec "$0" snapshot"#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_mcp-evolution")]);
    shell.current_dir(live.sandbox.path("")).run().exits(0);
    let end = |file: &str| {
        let pid = rustix::process::Pid::from_raw(live.sandbox.read(file).trim().parse().unwrap());
        rustix::process::kill_process(pid.unwrap(), rustix::process::Signal::KILL)
    };
    assert!(end("foreign").is_ok() && end("own").is_err());
}
