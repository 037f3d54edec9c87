//! The report of `probe` in the gate's comment.

use serde_json::{Value, json};

use crate::support::github::GitHub;
use crate::support::live::{Live, says};
use crate::support::{SNAPSHOT, Sandbox, assert_contains, search, with};

const REPORT: &str = "probe.json";
const CHECK: &str = "check --base mcp-tools.json --head mcp-tools.json --probe-report probe.json";

fn stale_report() -> String {
    let live = Live::simple();
    let run = live
        .probe("--json --report probe.json", json!({"tools": []}))
        .exits(1);
    assert_eq!(live.sandbox.read(REPORT), run.stdout);
    run.stdout
}

/// Its pull request changes no snapshot.
fn untouched() -> GitHub {
    let origin = Sandbox::repository(search(100));
    origin.write("README.md", "Edited").commit();
    GitHub::new(origin)
}

#[test]
fn the_findings_join_the_verdict() {
    let live = Live::simple();
    live.sandbox
        .run(CHECK)
        .exits(2)
        .says("probe.json: no such file");
    live.answering("--report probe.json", says(json!("Fine")))
        .exits(0);
    live.sandbox
        .run(CHECK)
        .exits(0)
        .says("1 of 1 tool answered");
    live.answering("--report probe.json", json!("dies"))
        .exits(1);
    for format in ["text", "json", "github-markdown", "sarif"] {
        live.sandbox
            .run(&format!("{CHECK} --lint off --format {format}"))
            .exits(1)
            .says("no-answer");
    }
    live.probe("--report probe.json --probes none.yaml", json!({}))
        .exits(2);
    live.sandbox
        .run(CHECK)
        .exits(1)
        .says("probe could not run: none.yaml");
}

#[test]
fn a_file_that_is_no_report_never_passes() {
    let sandbox = Live::simple().sandbox;
    let reached = json!({"count": 0, "of": 0});
    let unknown = json!({"rule": "new-rule", "level": "error", "message": ""});
    let texts = [
        String::new(),
        json!({"ok": true, "findings": []}).to_string(),
        json!({"ok": false, "findings": [], "reached": reached}).to_string(),
        json!({"ok": false, "findings": [unknown], "reached": reached}).to_string(),
    ];
    for text in texts {
        sandbox
            .write(REPORT, text)
            .run(CHECK)
            .exits(2)
            .says("is no report of probe");
    }
    let claims_to_pass = with(stale_report().parse().unwrap(), json!({"ok": true}));
    sandbox.json(REPORT, claims_to_pass).run(CHECK).exits(1);
}

#[test]
fn the_text_of_a_report_stays_text() {
    let hostile = "x`` ``` <img src=x> @all [a](http://b) <!-- \u{1b}[2J\n::error::no ##[group]";
    let mut report: Value = stale_report().parse().unwrap();
    for key in ["message", "help", "file", "toolName"] {
        report["findings"][0][key] = hostile.into();
    }
    report["findings"][0]["details"] = json!([hostile, "```"]);
    report["servers"][0] =
        json!({"snapshot": hostile, "revisions": [hostile], "notReached": [hostile]});
    let sandbox = Live::simple().sandbox;
    let text = sandbox.json(REPORT, report).run(CHECK).exits(1);
    text.never_says("\u{1b}")
        .never_says("\n::error")
        .never_says("##[");
    let markdown = sandbox
        .run(&format!("{CHECK} --format github-markdown"))
        .never_says("<!--")
        .stdout;
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(&markdown));
    assert!(!html.contains("<img") && !html.contains("<a "), "{html}");
}

#[test]
fn a_stale_snapshot_gets_a_comment_with_its_changes() {
    let github = untouched();
    let mut job = github.pull_request_job().input("probe-report", REPORT);
    job.sandbox.write(REPORT, stale_report());
    job.run().exits(1).says("title=Probe%3A stale-snapshot");
    assert_contains(&github.bodies()[0], "get: The tool was removed");
    assert_contains(
        &github.bodies()[0],
        "Run `mcp-evolution snapshot`, and commit",
    );
}

#[test]
fn no_report_is_read_under_workflow_run() {
    let github = untouched();
    let mut pull = github.pull_request()["pull_request"].take();
    pull["head"]["repo"] = json!({"id": 2, "full_name": "visitor/server"});
    let run = json!({"event": "pull_request", "head_sha": pull["head"]["sha"], "head_repository": pull["head"]["repo"]});
    github.state().pulls = vec![pull];
    let mut job = github
        .job("workflow_run", json!({"workflow_run": run}), "main")
        .input("probe-report", REPORT);
    job.sandbox.write(REPORT, stale_report());
    job.run()
        .exits(0)
        .says("is not in this report")
        .never_says("stale-snapshot");
}

#[test]
fn a_daily_run_has_the_verdict_of_its_report() {
    let github = untouched();
    let passing = json!({"ok": true, "reached": {}}).to_string();
    for (report, code) in [(passing, 0), (stale_report(), 1)] {
        let mut job = github
            .job(
                "schedule",
                json!({"repository": {"default_branch": "main"}}),
                "main",
            )
            .input("probe-report", REPORT);
        job.sandbox.write(REPORT, report);
        job.run().exits(code).says("only what probe found counts");
    }
}

#[test]
fn the_comment_shows_the_command_in_an_error_as_one_piece_of_code() {
    let github = untouched();
    github.origin.json(SNAPSHOT, search(200)).commit();
    github.pull_request_job().run().exits(0);
    let job = github.pull_request_job();
    job.input("probe-report", REPORT).run().exits(2);
    assert_contains(
        &github.bodies()[0],
        "`mcp-evolution probe --report` writes this file",
    );
}

#[test]
fn the_comment_says_when_nothing_checked_that_the_snapshot_is_fresh() {
    let github = untouched();
    github.origin.json(SNAPSHOT, search(200)).commit();
    github.pull_request_job().run().exits(0);
    assert_contains(&github.bodies()[0], "cannot tell whether that is fresh");
}

#[test]
fn a_run_that_cannot_finish_comments_though_no_comment_was_there() {
    let github = untouched();
    github.origin.write(SNAPSHOT, "[{").commit();
    github.pull_request_job().run().exits(2);
    assert_contains(&github.bodies()[0], "could not run");
}
