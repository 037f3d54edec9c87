//! Changes that each passed, checked together as a release or as the merge of a long-lived branch.

use serde_json::{Value, json};

use crate::support::github::GitHub;
use crate::support::{ALLOWED, CONFIG, SNAPSHOT, Sandbox, search, tool, with};

fn sizes(letters: &str) -> Value {
    json!([tool(
        "order",
        json!({"size": {"enum": Value::from_iter(letters.chars().map(String::from))}})
    )])
}

/// A repository on main, whose one commit is tagged v1.0.0.
fn released(configuration: &str, tools: Value) -> Sandbox {
    let repository = Sandbox::configured(configuration, tools);
    repository.git("switch main");
    repository.git("tag v1.0.0");
    repository
}

fn commit_acknowledged(repository: &Sandbox, tools: Value, reason: &str) {
    repository
        .json(SNAPSHOT, tools)
        .run(&format!("ack --base-ref HEAD --reason {reason}"))
        .exits(0);
    repository.commit();
}

#[test]
fn a_break_is_covered_when_each_step_was() {
    let repository = released("", sizes("smlx"));
    commit_acknowledged(&repository, sizes("sml"), "first");
    repository.write("README.md", "unrelated").commit();
    commit_acknowledged(&repository, sizes("sm"), "second");
    repository
        .run("check --base-ref v1.0.0")
        .exits(0)
        .says("first; ")
        .says("second")
        .never_says("covers no");
    repository
        .json(SNAPSHOT, sizes("s"))
        .run("check --base-ref v1.0.0")
        .exits(1);
    repository.commit();
    repository.run("check --base-ref v1.0.0").exits(1);
}

#[test]
fn a_renamed_tool_answers_for_its_later_breaks() {
    let renamed = |letters| json!([with(sizes(letters)[0].clone(), json!({"name": "orders"}))]);
    let repository = released("", sizes("sml"));
    commit_acknowledged(&repository, renamed("sml"), "plural");
    repository
        .json(SNAPSHOT, renamed("sm"))
        .run("check --base-ref v1.0.0")
        .exits(1);
    commit_acknowledged(&repository, renamed("sm"), "smaller");
    repository.run("check --base-ref v1.0.0").exits(0);
}

#[test]
fn a_setting_excuses_only_once_it_has_merged() {
    let notice = json!([with(
        search(9)[0].clone(),
        json!({"description": "Deprecated."})
    )]);
    let table = [
        ("unstable = ['search']", search(9)),
        ("[release]\ndeprecation-days = 0", notice),
    ];
    for (configuration, tools) in table {
        let repository = released("", search(9));
        repository.git("switch work");
        repository
            .write(CONFIG, configuration)
            .json(SNAPSHOT, tools)
            .commit();
        repository
            .write(ALLOWED, "other|*|unrelated")
            .json(SNAPSHOT, json!([]))
            .commit();
        repository.run("check").exits(1);
        repository.run("check --base-ref v1.0.0").exits(1);
        repository.git("branch --force main work");
        repository.run("check --base-ref v1.0.0").exits(0);
    }
}

#[test]
fn a_release_measures_a_notice_from_the_day_of_its_commit() {
    let deprecated = json!([with(
        search(9)[0].clone(),
        json!({"description": "Deprecated. Removed on 2199-01-01."})
    )]);
    let repository = released("[release]\ndeprecation-days = 30", search(9));
    repository.json(SNAPSHOT, deprecated).commit();
    repository
        .run("check --base-ref v1.0.0 --today 2198-12-31")
        .exits(0);
    repository.json(SNAPSHOT, json!([]));
    repository
        .run("check --base-ref v1.0.0 --today 2198-12-31")
        .exits(1);
    repository
        .run("check --base-ref v1.0.0 --today 2199-01-01")
        .exits(0);
}

#[test]
fn the_action_follows_the_steps_from_a_shallow_checkout() {
    let origin = released("", sizes("sml"));
    origin.git("switch work");
    commit_acknowledged(&origin, sizes("sm"), "first");
    commit_acknowledged(&origin, sizes("s"), "second");
    let github = GitHub::new(origin);
    github.pull_request_job().run().exits(0).says("second");
    github.origin.git("tag v2.0.0 merge");
    github
        .job("push", json!({"ref": "refs/tags/v2.0.0"}), "merge")
        .run()
        .exits(0)
        .says("second");
}
