//! The Action's one comment, its outputs and its log.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::support::github::{BOT, GitHub, TOKEN, comment};
use crate::support::http::Response;
use crate::support::{ALLOWED, SNAPSHOT, Sandbox, assert_contains, search, tool, with};

fn pull_request(old: Value, new: Value) -> GitHub {
    let origin = Sandbox::repository(old);
    origin.json(SNAPSHOT, new).commit();
    GitHub::new(origin)
}

fn breaking() -> GitHub {
    pull_request(search(100), search(50))
}

fn lines_to_paste(comment: &str) -> &str {
    comment
        .split_once("```text\n")
        .unwrap()
        .1
        .split_once("\n```")
        .unwrap()
        .0
}

#[test]
fn a_break_fails_until_the_offered_line_is_added_and_one_comment_follows() {
    let github = breaking();
    let mut job = github.pull_request_job();
    job.run().exits(1).says(
        "::error file=mcp-tools.json,line=10,title=Breaking change%3A constraint_changed::search",
    );
    let outputs = job.outputs();
    let values = ["passed", "breaking-count", "unacknowledged-count", "bump"]
        .map(|name| outputs[name].as_str());
    assert_eq!(values, ["false", "1", "1", "major"]);
    let report: Value = serde_json::from_str(&job.sandbox.read(&outputs["report-file"])).unwrap();
    assert_eq!(
        report["changes"][0]["witness"]["value"],
        json!({"limit": 51})
    );
    let failed = github.bodies().remove(0);
    assert!(
        failed.starts_with("### ❌ MCP tools failed: 1 unacknowledged breaking change\n"),
        "{failed}"
    );
    for part in [
        "fell from 100 to 50",
        r#"`search({"limit":51})`"#,
        "Send 50 or less",
    ] {
        assert_contains(&failed, part);
        assert_contains(&job.sandbox.read("summary"), part);
    }

    github
        .origin
        .write(ALLOWED, lines_to_paste(&failed))
        .commit();
    let mut job = github.pull_request_job();
    job.run().exits(0).never_says("::error");
    assert_eq!(job.outputs()["unacknowledged-count"], "0");
    assert_eq!(github.bodies().len(), 1);
    assert_contains(
        &github.bodies()[0],
        "✅ MCP tools passed: 1 breaking change, acknowledged",
    );
}

#[test]
fn a_quiet_pull_request_gets_no_comment_but_an_earlier_one_is_updated() {
    let github = pull_request(search(100), search(100));
    github.pull_request_job().run().exits(0);
    assert_eq!(github.bodies().len(), 0);
    for (maximum, code) in [(50, 1), (100, 0)] {
        github.origin.json(SNAPSHOT, search(maximum)).commit();
        github.pull_request_job().run().exits(code);
    }
    assert_eq!(github.bodies().len(), 1);
    assert_contains(&github.bodies()[0], "passed: no tool changes");
}

#[test]
fn a_run_that_cannot_finish_replaces_an_earlier_pass() {
    let github = pull_request(search(100), search(200));
    github.pull_request_job().run().exits(0);
    github.origin.write(SNAPSHOT, "[{").commit();
    let mut job = github.pull_request_job();
    job.run()
        .exits(2)
        .says("::error title=mcp-evolution could not run::mcp-tools.json:1");
    assert_eq!(job.outputs()["passed"], "false");
    assert_contains(&github.bodies()[0], "could not run");
}

#[test]
fn a_fork_loses_the_comment_and_keeps_the_verdict() {
    for (maximum, code) in [(50, 1), (200, 0)] {
        let github = pull_request(search(100), search(maximum));
        let refusal = json!({"message": format!("Resource not accessible by integration {TOKEN}")});
        github
            .state()
            .mishaps
            .push(("POST", false, Response::new(403, refusal)));
        github
            .pull_request_job()
            .run()
            .exits(code)
            .says("::warning")
            .says("read-only");
        assert_eq!(github.bodies().len(), 0);
    }
}

#[test]
fn an_outage_costs_only_the_comment_when_the_commits_are_local() {
    let github = breaking();
    github.state().is_down = true;
    let mut job = github.pull_request_job();
    job.sandbox.git(&format!(
        "fetch --unshallow file://{} merge",
        github.origin.path("").display()
    ));
    job.run()
        .exits(1)
        .says("The comment was not posted: GitHub's API answered 503");
}

#[test]
fn a_retry_never_doubles_the_comment() {
    for (was_stored, status) in [(true, 502), (false, 502), (false, 429), (false, 403)] {
        let github = breaking();
        github.state().mishaps.push((
            "POST",
            was_stored,
            Response::new(status, "{}").header("retry-after", 0),
        ));
        github
            .pull_request_job()
            .run()
            .exits(1)
            .never_says("not posted");
        assert_eq!(github.bodies().len(), 1, "{status}");
    }
}

#[test]
fn its_own_comment_is_found_behind_250_that_quote_its_marker() {
    for login in [BOT, "maintainer", "custom-app[bot]"] {
        let github = breaking();
        let quote = json!("Stale\n\n<!-- mcp-evolution:default -->");
        let author = |id| {
            if id == 250 {
                login
            } else {
                ["visitor", "other-app[bot]"][id % 2]
            }
        };
        github.state().comments = (0..=250)
            .map(|id| comment(id, author(id), &quote))
            .collect();
        github.state().login = Some(login);
        github.pull_request_job().run().exits(1);
        let bodies = github.bodies();
        assert!(
            bodies.len() == 251 && bodies[..250].iter().all(|body| *body == quote),
            "{login}"
        );
        assert_contains(&bodies[250], "MCP tools failed");
    }
}

#[test]
fn comment_ids_keep_runs_apart_and_comments_can_be_switched_off() {
    let github = breaking();
    github
        .pull_request_job()
        .input("comment", "false")
        .run()
        .exits(1);
    assert_eq!(github.bodies().len(), 0);
    for id in ["a", "b", "a"] {
        github
            .pull_request_job()
            .input("comment-id", id)
            .run()
            .exits(1);
    }
    assert_eq!(github.bodies().len(), 2);
}

#[test]
fn an_oversized_report_drops_the_least_important_rows_and_says_so() {
    let server = |maximum: u32, word: &str| {
        let field = |index| json!({format!("field_{index}"): {"description": format!("{word} {index} ").repeat(30)}});
        let reworded = (0..400).map(|index| tool(&format!("get_{index}"), field(index)));
        reworded.chain([search(maximum)[0].clone()]).collect()
    };
    let github = pull_request(server(100, "旧"), server(50, "新"));
    let mut job = github.pull_request_job();
    job.run().exits(1).never_says("not posted");
    let body = github.bodies().remove(0);
    assert!(
        body.len() <= 65_536 && body.len() > 60_000,
        "{}",
        body.len()
    );
    for part in [
        "Truncated",
        r#"search({"limit":51})"#,
        "search|constraint_changed|",
        "</details>",
    ] {
        assert_contains(&body, part);
    }
    assert!(!job.sandbox.read("summary").contains("Truncated"));
}

#[test]
fn the_same_change_in_many_tools_is_one_entry() {
    let server = |maximum| {
        (0..12)
            .map(|index| {
                with(
                    search(maximum)[0].clone(),
                    json!({"name": format!("find_{index}")}),
                )
            })
            .collect()
    };
    let github = pull_request(server(100), server(50));
    github.pull_request_job().run().exits(1);
    assert_eq!(github.bodies()[0].matches("This call now fails").count(), 1);
}

#[test]
fn tool_text_stays_text_in_the_comment_and_the_log() {
    let payloads = [
        "EVIL`` ` | </details><img src=x> @octocat #12 [a](http://e.example) **b**",
        "EVIL\n::error::EVIL\r\n ::add-mask::EVIL ##[error]EVIL \u{1b}[2J\u{202e}",
        "EVIL\n```\n# EVIL\n<!-- mcp-evolution:other -->\\|\\",
    ];
    let server = |kept: usize| {
        let field = |text: &str| json!({text: {"enum": &payloads[..kept], "description": text.repeat(kept)}});
        payloads
            .map(|text| {
                with(
                    tool(text, field(text)),
                    json!({"description": text.repeat(kept)}),
                )
            })
            .into()
    };
    let github = pull_request(server(3), server(1));
    let run = github
        .pull_request_job()
        .run()
        .exits(1)
        .never_says("##[")
        .never_says("\u{1b}")
        .never_says("\u{202e}");
    let text = run.text();
    let mut commands = text
        .split(['\n', '\r'])
        .filter(|line| line.trim_start().starts_with("::"));
    assert!(
        commands.all(|line| line.starts_with("::error file=") || line.starts_with("::warning ")),
        "{text}"
    );

    let body = github.bodies().remove(0);
    let mut is_in_block = false;
    for event in Parser::new_ext(&body, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => panic!("{body}"),
            Event::Start(tag) => is_in_block = matches!(tag, Tag::CodeBlock(_)),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) if !is_in_block => {
                assert!(
                    !["EVIL", "@", "#12", "<img", ":other"]
                        .iter()
                        .any(|it| text.contains(it)),
                    "{text} in {body}"
                );
            }
            _ => {}
        }
    }
    github.origin.write(ALLOWED, lines_to_paste(&body)).commit();
    github.pull_request_job().run().exits(0);
}

#[test]
fn inputs_set_the_policy_and_a_bad_one_is_named() {
    let github = breaking();
    let mut job = github
        .pull_request_job()
        .input("fail-on-breaking", "false")
        .input("sarif-file", "out/tools.sarif");
    job.run().exits(0).says("::warning file=mcp-tools.json");
    assert_eq!(job.outputs()["unacknowledged-count"], "1");
    let sarif: Value = serde_json::from_str(&job.sandbox.read("out/tools.sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "constraint_changed");
    assert_eq!(result["level"], "warning");
    for (name, value) in [
        ("lint", "some"),
        ("client", "gemeni"),
        ("rename-threshold", "2"),
        ("comment", "maybe"),
    ] {
        github
            .pull_request_job()
            .input(name, value)
            .run()
            .exits(2)
            .says(&format!("the input {name} is invalid"));
    }
}

#[test]
fn overlapping_runs_leave_one_comment() {
    let github = breaking();
    github.state().rival = Some(json!("Older\n\n<!-- mcp-evolution:default -->"));
    github.pull_request_job().run().exits(1);
    let [body] = &github.bodies()[..] else {
        panic!("{:?}", github.bodies())
    };
    assert_contains(body, "MCP tools failed");
}

#[test]
fn a_failed_look_at_who_we_are_posts_no_second_comment() {
    let github = breaking();
    github.pull_request_job().run().exits(1);
    github.state().hides_login = true;
    github.pull_request_job().run().exits(1);
    assert_eq!(github.bodies().len(), 1);
}

#[test]
fn thirty_breaks_fit_before_the_first_fold_and_are_counted_as_listed() {
    let server = |step: usize| {
        let field = |index: usize| json!({format!("maximum_number_of_results_{index}"): {"maximum": 100 + index - step}});
        (0..30)
            .map(|index| {
                tool(
                    &format!("list_merge_request_discussions_{index}"),
                    field(index),
                )
            })
            .collect()
    };
    let github = pull_request(server(0), server(1));
    github.pull_request_job().run().exits(1);
    let body = github.bodies().remove(0);
    assert!(
        body.split("<details>").next().unwrap().chars().count() < 4_000,
        "{body}"
    );
    for part in [
        "30 unacknowledged",
        "cannot merge yet",
        "callers of 30 tools",
        "mcp-evolution ack",
        "\n30. ",
    ] {
        assert_contains(&body, part);
    }
    assert!(!body.contains("\n31. "));
}

#[test]
fn inputs_bring_calls_references_tools_and_the_version() {
    let origin = Sandbox::repository(json!([search(100)[0], tool("get_time", json!({}))]));
    origin.git("switch main");
    origin
        .json("package.json", json!({"version": "1.0.0"}))
        .write("guide.md", "\nCall get_time.");
    origin
        .write("calls.jsonl", r#"{"name": "get_time"}"#)
        .commit();
    origin.git("switch --force-create work");
    origin.json(SNAPSHOT, search(100)).commit();
    let github = GitHub::new(origin);
    let mut job = github
        .pull_request_job()
        .input("calls", "*.jsonl")
        .input("references", "*.md");
    job.run().exits(1).says("::warning file=guide.md,line=2");
    assert_contains(&github.bodies()[0], "1 of 1 recorded call");
    github
        .pull_request_job()
        .input("tools", "search")
        .run()
        .exits(0);
    let mut job = github
        .pull_request_job()
        .input("fail-on-breaking", "false")
        .input("version-file", "package.json");
    job.run().exits(1).says("::error file=package.json,line=2");
    assert_contains(&github.bodies()[0], "raise it to `2.0.0`");
}
