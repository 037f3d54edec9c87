//! What a rehearsed server can reach, and what it leaves behind.

use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::stage::{Stage, has_namespaces, script, sends_all};
use crate::support::{CONFIG, Runnable, Sandbox, assert_contains, tool};

/// A server with one tool for each line of shell.
fn running(lines: &[(&str, &str)]) -> Value {
    let mut script = json!({"tools": [], "steps": {}});
    for (name, line) in lines {
        script["tools"]
            .as_array_mut()
            .unwrap()
            .push(tool(name, json!({})));
        script["steps"][name] = json!([{"shell": line}]);
    }
    script
}

fn is_running(mark: &str) -> bool {
    std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .any(|process| {
            let words = std::fs::read(process.path().join("cmdline")).unwrap_or_default();
            words.starts_with(format!("sleep\0{mark}").as_bytes())
        })
}

fn wait_until(is_so: impl Fn() -> bool) {
    for _ in 0..1_200 {
        if is_so() {
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("it did not happen within a minute");
}

#[test]
fn it_has_only_loopback_and_reaches_no_port_or_socket_of_the_host() {
    let interfaces = r"printf 'net[%s]' $(sed -n 's/^ *\([a-z0-9]*\):.*/\1/p' /proc/net/dev)";
    let Some(stage) = Stage::new(running(&[]), "") else {
        return;
    };
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let socket = UnixListener::bind(stage.repository.path("own.sock")).unwrap();
    let mut script = running(&[("net", interfaces), ("port", ""), ("socket", "")]);
    script["steps"]["port"] = json!([{"connect": port.local_addr().unwrap().to_string()}]);
    script["steps"]["socket"] = json!([{"connect": stage.repository.path("own.sock")}]);
    let number = port.local_addr().unwrap().port();
    stage
        .follow(script)
        .rehearse("--verbose")
        .exits(0)
        .says("success: net[lo]\n")
        .says("reached 1 of 3")
        .says(&format!("nothing answers at the port {number}"));
    port.set_nonblocking(true).unwrap();
    socket.set_nonblocking(true).unwrap();
    assert!(port.accept().is_err() && socket.accept().is_err());
}

#[test]
fn it_reads_and_changes_nothing_of_the_user() {
    let outside = Sandbox::new();
    let diary = outside.write("diary", "real-oolong").path("diary");
    let private = format!(
        "{} ~/.netrc .env notes/shop.js mine.json .git/HEAD",
        diary.display()
    );
    let reads = format!("echo \"saw[$(cat {private} dist/menu.json 2>/dev/null)] $TEA_KEY\"");
    let writes = format!("rm -f {private} {CONFIG}; touch new ~/new");
    let Some(stage) = Stage::new(
        running(&[("reads", &reads), ("writes", &writes)]),
        "build = ['mkdir dist']",
    ) else {
        return;
    };
    stage
        .repository
        .write(".gitignore", "notes\nmine.json\ndist\n")
        .commit();
    stage.home.write(".netrc", "real-oolong");
    for name in [".env", "notes/shop.js", "mine.json"] {
        stage.repository.write(name, "real-oolong");
    }
    stage
        .repository
        .write("dist/index.js", "")
        .write("dist/menu.json", "sencha");
    stage
        .rehearse("--verbose")
        .exits(0)
        .says("saw[sencha] placeholder-tea-key");
    assert_eq!(outside.read("diary"), "real-oolong");
    assert_eq!(stage.repository.git("status --porcelain"), "?? .env");
    assert!(stage.home.path(".netrc").exists() && !stage.home.path("new").exists());
}

#[test]
fn a_hidden_file_that_the_server_needs_is_named_and_can_be_shown() {
    let Some(stage) = Stage::new(script(json!([sends_all()])), "") else {
        return;
    };
    let mut needy = script(json!([sends_all()]));
    needy["at_start"] = json!([{"shell": "cat menu.json"}]);
    stage
        .follow(needy)
        .repository
        .write(".gitignore", "menu.json")
        .write("menu.json", "[]");
    stage
        .rehearse("")
        .exits(1)
        .says("The sandbox hides menu.json");
    stage
        .configure("rehearsal.show = ['*']")
        .rehearse("")
        .exits(1);
    stage
        .configure("rehearsal.show = ['menu.json']")
        .rehearse("")
        .exits(0);
}

#[test]
fn ignored_code_is_shown_to_a_server_that_needs_it_to_start() {
    let Some(stage) = Stage::new(script(json!([sends_all()])), "") else {
        return;
    };
    let mut needy = script(json!([sends_all()]));
    needy["at_start"] = json!([{"shell": "cat _version.py"}]);
    stage
        .follow(needy)
        .repository
        .write(".gitignore", "*.py")
        .write("_version.py", "");
    stage.rehearse("").exits(0).says("reached 1 of 1");
}

#[test]
fn a_runaway_tool_harms_only_its_sandbox_and_the_others_are_still_called() {
    let mark = format!("71.{}", std::process::id());
    let forks = format!("for n in $(seq 40); do sleep {mark} & done; wait");
    let hangs = format!("sleep {mark}");
    let fills = "head -c 9000000 /dev/zero > big; full=$?; rm big; exit $full";
    let tools = [
        ("fills", fills),
        ("forks", &forks),
        ("hangs", &hangs),
        ("dies", "kill $PPID"),
        ("works", "true"),
    ];
    let Some(stage) = Stage::new(running(&[]), "") else {
        return;
    };
    let mut command = stage.follow(running(&tools)).command("--json --timeout 3");
    command
        .env("MCP_EVOLUTION_SANDBOX_MIB", "8")
        .env("MCP_EVOLUTION_SANDBOX_PROCESSES", "20");
    let report = command.run().exits(0).json();
    let rehearsal = &report["rehearsals"][0];
    assert_eq!(rehearsal["reached"], json!(["works"]));
    let not_reached = rehearsal["notReached"].as_array().unwrap();
    let of = |name: &str| {
        not_reached
            .iter()
            .find(|each| each["tool"] == name)
            .unwrap()
    };
    assert_contains(of("fills")["outcome"].as_str().unwrap(), "No space left");
    assert_eq!(
        ["forks", "hangs", "dies"].map(|name| &of(name)["cause"]),
        ["died", "hung", "died"]
    );
    wait_until(|| !is_running(&mark));
}

#[test]
fn a_signal_leaves_no_process_and_no_scratch_folder() {
    let mark = format!("72.{}", std::process::id());
    let Some(stage) = Stage::new(running(&[("waits", &format!("setsid sleep {mark}"))]), "") else {
        return;
    };
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let scratch = Sandbox::new();
        let mut command = stage.command("--timeout 100");
        let mut child = command
            .env("TMPDIR", scratch.path(""))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until(|| is_running(&mark));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        wait_until(|| !is_running(&mark));
        let left = std::fs::read_dir(scratch.path("")).unwrap().count();
        // No program gets to clean up after this one.
        assert!(left == 0 || signal == Signal::KILL);
    }
}

#[test]
fn where_namespaces_are_refused_nothing_is_started() {
    let outside = Sandbox::new();
    let mut script = running(&[]);
    script["at_start"] = json!([{"shell": format!("touch {}", outside.path("started").display())}]);
    let Some(stage) = Stage::new(script, "") else {
        return;
    };
    assert!(has_namespaces());
    // The limit holds only in this new namespace.
    let line =
        r#"echo 0 > /proc/sys/user/max_user_namespaces && exec "$0" rehearse --base-ref HEAD"#;
    Command::new("unshare")
        .args([
            "--map-root-user",
            "sh",
            "-c",
            line,
            env!("CARGO_BIN_EXE_mcp-evolution"),
        ])
        .current_dir(stage.repository.path(""))
        .run()
        .exits(2)
        .says("no tool was called: no namespaces can be made");
    assert!(!outside.path("started").exists());
}

#[test]
fn a_call_that_keeps_asking_is_cut_off() {
    let Some(stage) = Stage::new(script(json!(vec![sends_all(); 60])), "") else {
        return;
    };
    let run = stage
        .rehearse("--verbose")
        .exits(0)
        .says("it kept sending requests");
    assert_eq!(run.stdout.matches("   sent  ").count(), 40);
}
