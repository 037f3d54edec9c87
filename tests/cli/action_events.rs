//! Which commits the Action compares, always from a checkout of depth 1.

use serde_json::{Value, json};

use crate::support::github::GitHub;
use crate::support::{ALLOWED, SNAPSHOT, Sandbox, search, tool, with};

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

/// `work` has `maximum`, and main has since gained a second server that `work` lacks.
fn diverged(maximum: u32) -> GitHub {
    let origin = Sandbox::repository(search(100));
    origin.json(SNAPSHOT, search(maximum)).commit();
    origin.git("switch main");
    origin
        .json("other/mcp-tools.json", json!([tool("get_time", json!({}))]))
        .commit();
    origin.git("switch work");
    GitHub::new(origin)
}

fn push(github: &GitHub, name: &str, before: &str) -> Value {
    json!({"ref": name, "before": before, "after": github.origin.git(&format!("rev-parse {name}"))})
}

#[test]
fn a_pull_request_answers_only_for_its_own_changes_whatever_is_checked_out() {
    for (event, checkout) in [
        ("pull_request", "merge"),
        ("pull_request", "work"),
        ("pull_request_target", "main"),
    ] {
        for (maximum, breaks) in [(200, 0), (50, 1)] {
            let github = diverged(maximum);
            let mut job = github.job(event, github.pull_request(), checkout);
            job.run().exits(breaks);
            assert_eq!(
                job.outputs()["breaking-count"],
                breaks.to_string(),
                "{event} on {checkout}"
            );
        }
    }
}

#[test]
fn a_stale_base_sha_does_not_blame_the_pull_request_for_a_break_on_main() {
    let origin = Sandbox::repository(search(100));
    let stale = origin.git("rev-parse main");
    origin.write("README.md", "typo").commit();
    origin.git("switch main");
    origin.json(SNAPSHOT, search(50)).commit();
    let github = GitHub::new(origin);
    let mut event = github.pull_request();
    event["pull_request"]["base"]["sha"] = stale.into();
    github
        .job("pull_request", event, "merge")
        .run()
        .exits(0)
        .says("no tool changes");
}

#[test]
fn pull_request_target_reads_acknowledgments_from_the_pull_request() {
    let github = diverged(50);
    github
        .origin
        .write(ALLOWED, "search|*|smaller pages")
        .commit();
    github
        .job("pull_request_target", github.pull_request(), "main")
        .run()
        .exits(0)
        .says("acknowledged");
}

#[test]
fn the_api_serves_large_files_truncated_trees_and_a_checkout_without_git() {
    let server = |maximum| {
        json!([with(
            search(maximum)[0].clone(),
            json!({"_meta": {"padding": "x".repeat(1_200_000)}})
        )])
    };
    let origin = Sandbox::repository(search(1));
    origin.git("switch main");
    origin.json("deep/er/mcp-tools.json", server(100)).commit();
    origin.git("switch --force-create work");
    origin.json("deep/er/mcp-tools.json", server(50)).commit();
    let github = GitHub::new(origin);
    github.state().truncates_trees = true;
    let mut job = github.pull_request_job();
    std::fs::rename(job.sandbox.path(".git"), job.sandbox.path("gone")).unwrap();
    job.command
        .env("GITHUB_EVENT_PATH", job.sandbox.path("gone/event.json"));
    job.run().exits(1).says("file=deep/er/mcp-tools.json");
}

#[test]
fn a_base_that_cannot_be_had_is_no_verdict() {
    let github = diverged(100);
    github.state().is_down = true;
    github
        .pull_request_job()
        .run()
        .exits(2)
        .says("fetch-depth: 0")
        .never_says("no tool changes");
}

#[test]
fn a_push_is_compared_with_what_it_replaced_or_branched_from() {
    let github = diverged(50);
    let [first, main] =
        ["work~1", "main"].map(|name| github.origin.git(&format!("rev-parse {name}")));
    for (before, forced) in [(&*first, false), (NO_COMMIT, false), (&*main, true)] {
        let mut job = github.job(
            "push",
            with(
                push(&github, "refs/heads/work", before),
                json!({"forced": forced}),
            ),
            "work",
        );
        job.run().exits(1);
        assert_eq!(job.outputs()["breaking-count"], "1");
    }
    github.origin.git("branch fresh main");
    github
        .job(
            "push",
            push(&github, "refs/heads/fresh", NO_COMMIT),
            "fresh",
        )
        .run()
        .exits(0)
        .says("no commits of its own");
    assert_eq!(github.bodies().len(), 0);
}

#[test]
fn a_tag_needs_an_earlier_tag_or_a_base_ref() {
    let github = diverged(50);
    github
        .origin
        .git("tag --annotate --message release v1.10.0 work");
    let job = || {
        github.job(
            "push",
            push(&github, "refs/tags/v1.10.0", NO_COMMIT),
            "v1.10.0",
        )
    };
    job().run().exits(2).says("Set base-ref");
    job().input("base-ref", "HEAD~1").run().exits(1);
    github.origin.git("tag v1.9.0 work~1");
    github.origin.git("tag v2.0.0 main");
    job().run().exits(1).says("Failed: 1 unacknowledged");
}

#[test]
fn a_merge_group_is_gated_without_a_comment() {
    let github = diverged(50);
    github.pull_request();
    let [base, head] =
        ["main", "merge"].map(|name| github.origin.git(&format!("rev-parse {name}")));
    github
        .job(
            "merge_group",
            json!({"merge_group": {"base_sha": base, "head_sha": head}}),
            "merge",
        )
        .run()
        .exits(1);
    assert_eq!(github.bodies().len(), 0);
}

#[test]
fn a_commit_is_never_compared_with_itself_by_accident() {
    let github = diverged(50);
    github
        .job("workflow_dispatch", json!({}), "main")
        .run()
        .exits(2)
        .says("Set base-ref");
    github
        .job("workflow_dispatch", json!({}), "main")
        .input("base-ref", "main")
        .run()
        .exits(2)
        .says("same commit");
    github
        .job("workflow_dispatch", json!({}), "work")
        .input("base-ref", "main...")
        .run()
        .exits(1);
}

#[test]
fn two_files_need_no_event_and_no_repository() {
    let sandbox = Sandbox::new();
    let mut command = sandbox
        .json("a.json", search(100))
        .json("b.json", search(50))
        .command("action");
    crate::support::Runnable::run(command.env("INPUT_BASE", "a.json"))
        .exits(2)
        .says("go together");
    crate::support::Runnable::run(command.env("INPUT_HEAD", "b.json"))
        .exits(1)
        .says("file=b.json");
}

#[test]
fn the_first_push_of_a_repository_passes_however_long_it_is() {
    let github = diverged(50);
    let mut job = github.job(
        "push",
        with(
            push(&github, "refs/heads/main", NO_COMMIT),
            json!({"created": true}),
        ),
        "main",
    );
    job.run().exits(0).says("first baseline");
}

#[test]
fn a_workflow_run_finds_its_pull_request_by_the_head_and_checks_it_again() {
    let github = diverged(50);
    let mut pull = github.pull_request()["pull_request"].take();
    let fork = json!({"id": 2, "full_name": "visitor/server"});
    pull["head"]["repo"] = fork.clone();
    // Another fork may hold the same commit, and the run's own list of pull requests is not to be trusted.
    let copy = with(
        pull.clone(),
        json!({"number": 8, "head": {"sha": pull["head"]["sha"], "repo": {"id": 3}}}),
    );
    let event = |sha: &Value| {
        let run = json!({"event": "pull_request", "head_sha": sha, "head_repository": fork, "conclusion": "success"});
        json!({"workflow_run": with(run, json!({"pull_requests": [{"number": 8}]}))})
    };
    github.state().pulls = vec![copy, pull.clone()];
    github
        .job("workflow_run", event(&json!(NO_COMMIT)), "main")
        .run()
        .exits(0)
        .says("no open pull request");
    github
        .job("workflow_run", event(&pull["head"]["sha"]), "main")
        .run()
        .exits(1);
    assert!(github.bodies()[0].contains("fell from 100 to 50"));
}

#[test]
fn a_snapshot_that_the_job_refreshed_is_checked_too() {
    for (committed, refreshed, breaks) in [(100, 50, 1), (50, 100, 1), (200, 300, 0)] {
        let github = diverged(committed);
        let mut job = github.pull_request_job();
        job.sandbox.json(SNAPSHOT, search(refreshed));
        job.run()
            .exits(breaks)
            .says("mcp-tools.json in the workspace differs");
        assert_eq!(job.outputs()["breaking-count"], breaks.to_string());
    }
    let github = diverged(200);
    let mut job = github.job("pull_request_target", github.pull_request(), "main");
    job.sandbox.json(SNAPSHOT, search(1));
    job.run().exits(0).never_says("in the workspace");
}
