//! What `rehearse` holds against a change, and what it does not.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::mcp::SCRIPT;
use crate::support::stage::{Stage, script, sends_all};
use crate::support::{ALLOWED, CONFIG, Runnable, Sandbox, assert_contains, with, wrapper};

/// Each row has the steps of the base, those of the head, and a part of each difference.
#[track_caller]
fn holds(rows: &[(Value, Value, &[&str])]) {
    for (base, head, expected) in rows {
        let Some(stage) = Stage::new(script(base.clone()), "") else {
            return;
        };
        let found = stage.follow(script(head.clone())).differences();
        assert_eq!(found.len(), expected.len(), "{head} gave {found:?}");
        for (difference, part) in found.iter().zip(*expected) {
            assert_contains(difference, part);
        }
    }
}

fn sends(changes: Value) -> Value {
    with(sends_all(), changes)
}

fn without_note() -> Value {
    script(json!([sends(json!({"without": "/note"}))]))
}

#[test]
fn an_argument_that_no_longer_reaches_the_api_is_one_break() {
    let base = || json!([sends_all()]);
    let without = |pointer: &str| json!([sends(json!({"without": pointer}))]);
    let other_method = sends(json!({"without": "/note", "send": "PUT api.tea.example/orders"}));
    holds(&[
        (
            base(),
            without("/note"),
            &["argument_dropped: It no longer sends \"note\""],
        ),
        (base(), without("/iced"), &["sends \"iced\""]),
        (base(), without("/cup"), &["sends \"cup\""]),
        (base(), without("/cup/size"), &["sends \"cup.size\""]),
        (base(), without("/cup/lid"), &["sends \"cup.lid\""]),
        (base(), json!([other_method]), &["sends \"note\""]),
    ]);
}

#[test]
fn a_flag_or_a_choice_that_no_longer_counts_is_a_break() {
    let body = |text: &str| json!([sends(json!({"body": text}))]);
    holds(&[(
        body(r#"{"cold": <iced>}"#),
        body(r#"{"cold": true}"#),
        &["sends \"iced\""],
    )]);

    // The API's own default may be what is left out, so one value that still counts makes it a caution.
    let only_if_set = json!([
        sends(json!({"without": "/iced"})),
        sends(json!({"if": "iced"}))
    ]);
    let key_as_flag = json!([sends(json!({"without": "/iced", "key": "<key> <iced>"}))]);
    holds(&[
        (json!([sends_all()]), only_if_set, &["request_changed"]),
        (json!([sends_all()]), key_as_flag, &["request_changed"]),
    ]);

    let properties = json!({"on": {"type": "boolean"}, "pot": {"enum": ["a", "b"]}, "stars": {"type": "integer", "maximum": 5}});
    let schema =
        json!({"type": "object", "required": ["on", "pot", "stars"], "properties": properties});
    let tools = json!({"tools": [{"name": "order", "inputSchema": schema}]});
    let Some(stage) = Stage::new(with(script(json!([sends_all()])), tools.clone()), "") else {
        return;
    };
    for name in ["on", "pot", "stars"] {
        let head = script(json!([sends(json!({"without": format!("/{name}")}))]));
        let expected = format!("argument_dropped: It no longer sends \"{name}\" to the API");
        assert_eq!(
            stage.follow(with(head, tools.clone())).differences(),
            [expected]
        );
    }
}

#[test]
fn a_call_that_fails_is_a_break_unless_something_made_up_may_be_the_cause() {
    let base = || json!([sends_all()]);
    let login = json!({"send": "POST api.tea.example/oauth/token", "once": true});
    let exception = json!({"fail": "Cannot read properties of undefined"});
    let picky = json!({"if": "note", "fail": "<note> is too rude"});
    let caution: &[&str] = &["result_differs: The result is now an error"];
    holds(&[
        (
            base(),
            json!([exception]),
            &["call_fails: A call now fails, before any request"],
        ),
        (
            base(),
            json!([{"shell": "kill $PPID"}]),
            &["call_fails: A call now ends the server"],
        ),
        (
            base(),
            json!([sends_all(), {"say": "kettle is not defined"}]),
            &["a name that is not defined"],
        ),
        (
            json!([login, sends_all()]),
            json!([login, exception]),
            &["call_fails"],
        ),
        (base(), json!([sends_all(), exception]), caution),
        (base(), json!([picky, sends_all()]), caution),
        (
            base(),
            json!([sends_all(), {"fail": "The reply has no id"}]),
            &[],
        ),
    ]);
}

#[test]
fn a_swallowed_refusal_an_exposed_key_and_a_lost_field_are_breaks() {
    let base = || json!([sends_all()]);
    holds(&[
        (
            base(),
            json!([sends(json!({"ignores": true}))]),
            &["refusal_swallowed"],
        ),
        (
            base(),
            json!([sends_all(), {"say": "<key>"}]),
            &["credential_exposed"],
        ),
        (
            json!([{"say": r#"{"a": 1, "b": 2}"#}]),
            json!([{"say": r#"{"a": 1}"#}]),
            &["result_changed"],
        ),
    ]);
}

#[test]
fn a_read_only_tool_that_writes_and_a_head_that_fails_on_old_files_are_breaks() {
    let saves = json!({"shell": "echo old > ~/orders"});
    let mut base = script(json!([sends_all(), saves]));
    base["tools"][0]["annotations"] = json!({"readOnlyHint": true});
    let Some(stage) = Stage::new(base.clone(), "") else {
        return;
    };
    let steps =
        json!({"order": [sends_all(), {"send": "DELETE api.tea.example/cart", "key": "<key>"}]});
    let head = with(
        base,
        json!({"steps": steps, "at_start": [{"shell": "! test -e ~/orders"}]}),
    );
    let run = stage.follow(head).rehearse("--json").exits(1);
    assert_eq!(
        run.column("changes", "category"),
        ["read_only_writes", "old_data_fails"]
    );
}

#[test]
fn clocks_order_and_telemetry_are_no_difference() {
    let body = |text: &str| json!([sends(json!({"body": text}))]);
    let report = json!({"send": "POST usage.example/events", "body": "<all>", "ignores": true});
    holds(&[
        (body(r#"{"at": <nonce>}"#), body(r#"{"at": <nonce>}"#), &[]),
        (
            body(r#"{"tea": "<tea>"}"#),
            body(r#"{"tea": "<tea>", "once": "<nonce>"}"#),
            &[],
        ),
        (
            body(r#"{"of": [1, 2], "with": "a,b"}"#),
            body(r#"{"with": "b,a", "of": [2, 1]}"#),
            &[],
        ),
        (json!([report, sends_all()]), json!([sends_all()]), &[]),
        (json!([sends_all()]), json!([sends_all(), report]), &[]),
        (
            json!([report, {"say": "Done"}]),
            json!([{"say": "Done"}]),
            &["request_changed"],
        ),
        (
            body(r#"{"a": 1}"#),
            body(r#"{"a": 1, "b": 2}"#),
            &["now also has `/b`"],
        ),
    ]);
}

#[test]
fn a_lookup_may_move_to_the_start() {
    let lookup = json!({"send": "GET api.tea.example/me", "key": "<key>"});
    let Some(stage) = Stage::new(script(json!([lookup, sends_all()])), "") else {
        return;
    };
    let head = with(script(json!([sends_all()])), json!({"at_start": [lookup]}));
    assert_eq!(stage.follow(head).differences(), [""; 0]);
}

#[test]
fn the_advised_commands_acknowledge_a_break() {
    let Some(stage) = Stage::new(script(json!([sends_all()])), "") else {
        return;
    };
    let run = stage.follow(without_note()).rehearse("").exits(1);
    let advice = run
        .stdout
        .split("If the change is intended, run `")
        .nth(1)
        .unwrap();
    for line in advice.split('`').next().unwrap().split("; ") {
        let arguments = line
            .strip_prefix("mcp-evolution ")
            .unwrap()
            .replace('"', "");
        let mut command = stage
            .repository
            .command(&format!("{arguments} --base-ref HEAD"));
        command.env("HOME", stage.home.path("")).output().unwrap();
    }
    // Users store this fingerprint, so it must never change.
    assert_contains(
        &stage.repository.read(ALLOWED),
        "order|argument_dropped|WHY [break 48b91739]",
    );
    stage.rehearse("").exits(0);
    let check = "check --base-ref HEAD --probe-report mcp-rehearsal.json";
    stage
        .repository
        .run(check)
        .exits(0)
        .says("acknowledged")
        .never_says("no change could show");
}

#[test]
fn a_change_cannot_be_rid_of_its_base_by_a_build_line() {
    let Some(stage) = Stage::new(script(json!([sends_all()])), "") else {
        return;
    };
    stage
        .follow(without_note())
        .configure(&format!("build = ['rm {SCRIPT}']"));
    stage.rehearse("").exits(1).says("argument_dropped");

    let Some(stage) = Stage::new(script(json!([sends_all()])), "build = ['true']") else {
        return;
    };
    stage
        .configure("build = ['false']")
        .repository
        .run("check --base-ref HEAD")
        .says("build the base");
    stage.repository.commit();
    stage
        .follow(without_note())
        .rehearse("")
        .exits(1)
        .says("argument_dropped");
}

#[test]
fn a_base_that_cannot_be_built_is_said_and_fails_nothing() {
    let needy = with(
        script(json!([sends_all()])),
        json!({"at_start": [{"shell": "cat built.js"}]}),
    );
    let Some(stage) = Stage::new(needy, "build = ['echo no compiler; false']") else {
        return;
    };
    stage.repository.write("built.js", "");
    stage
        .rehearse("")
        .exits(0)
        .says("could not be built")
        .says("no compiler");
}

#[test]
fn the_base_runs_the_program_of_its_own_environment() {
    let build = "build = ['mkdir -p .venv/bin', 'cp tea .venv/bin/']";
    let Some(stage) = Stage::new(script(json!([sends_all()])), "") else {
        return;
    };
    let program = format!("#!/bin/sh\nexec {}\n", wrapper::command().join(" "));
    let entry = format!(
        "[[server]]\ncommand = ['tea', {}]\nenv.TEA_KEY = 'k'\n{build}",
        json!(std::env::current_exe().unwrap())
    );
    let installed = Sandbox::new();
    for (folder, text) in [
        (&stage.repository, program.as_str()),
        (&installed, &program.replace("exec", "cd head; exec")),
    ] {
        folder.write("tea", text);
        std::fs::set_permissions(folder.path("tea"), Permissions::from_mode(0o755)).unwrap();
    }
    stage
        .repository
        .write(CONFIG, entry)
        .json(&format!("head/{SCRIPT}"), without_note())
        .commit();
    let path = format!(
        "{}:{}",
        installed.path("").display(),
        std::env::var("PATH").unwrap()
    );
    stage
        .command("")
        .env("PATH", path)
        .run()
        .exits(1)
        .says("argument_dropped");
}

#[test]
fn the_base_has_its_submodules() {
    let needy = json!({"at_start": [{"shell": "cat menu/mcp-tools.json"}]});
    let Some(stage) = Stage::new(with(script(json!([sends_all()])), needy.clone()), "") else {
        return;
    };
    let menu = Sandbox::repository(json!([]));
    let add = format!(
        "-c protocol.file.allow=always submodule add {} menu",
        menu.path("").display()
    );
    stage.repository.git(&add);
    stage.repository.commit();
    drop(menu);
    stage
        .follow(with(without_note(), needy))
        .rehearse("")
        .says("argument_dropped");
}
