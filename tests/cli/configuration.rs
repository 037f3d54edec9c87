//! `mcp-evolution.toml`.

use serde_json::json;

use crate::support::{CONFIG, SNAPSHOT, Sandbox, search, tool};

#[test]
fn an_edit_cannot_excuse_the_break_beside_it() {
    for setting in [
        "unstable = [\"sea*\"]",
        "fail-on-breaking = false",
        "snapshots = [\"other.json\"]",
    ] {
        let repository = Sandbox::repository(search(100));
        repository
            .json("other.json", search(1))
            .json(SNAPSHOT, search(50))
            .write(CONFIG, setting);
        repository
            .run("check")
            .exits(1)
            .says("mcp-evolution.toml was edited");
        repository.commit();
        repository
            .json(SNAPSHOT, search(20))
            .run("check --base-ref HEAD")
            .exits(0);
    }
}

#[test]
fn a_mistake_names_its_line_and_the_nearest_choice() {
    let table = [
        (
            "\nrename-treshold = 0.5",
            ":2: has the unknown key \"rename-treshold\". Did you mean \"rename-threshold\"?",
        ),
        (
            "[rules]\nroot-combinater = \"off\"",
            "Did you mean \"root-combinator\"?",
        ),
        ("[rules]\nC9 = \"warn\"", "Did you mean \"warning\"?"),
        ("clients = [\"gemeni\"]", "Did you mean \"gemini\"?"),
        ("rename-threshold = 8", "from 0 to 1"),
        ("snapshots = [", "mcp-evolution.toml:1"),
    ];
    for (text, message) in table {
        Sandbox::new()
            .json(SNAPSHOT, search(1))
            .write(CONFIG, text)
            .run("lint")
            .exits(2)
            .says(message);
    }
}

#[test]
fn levels_exemptions_and_flags_apply_in_that_order() {
    let sandbox = Sandbox::new();
    sandbox
        .json(
            SNAPSHOT,
            json!([tool("get_tags", json!({"tags": {"type": "array"}}))]),
        )
        .run("lint")
        .exits(1);
    sandbox
        .write(CONFIG, "[rules]\narray-without-items = \"warning\"")
        .run("lint")
        .exits(0)
        .says("array-without-items");
    sandbox
        .write(
            CONFIG,
            "[exemptions]\n\"get_*\" = [\"array-without-items\"]",
        )
        .run("lint")
        .exits(0)
        .never_says("array");
    sandbox
        .write(CONFIG, "clients = [\"anthropic\"]")
        .run("lint")
        .exits(0);
    sandbox
        .run("lint --client vscode")
        .exits(1)
        .says("VS Code rejects");
}

#[test]
fn the_report_shows_the_change_in_tokens_and_a_budget_fails_it() {
    let repository = Sandbox::repository(search(100));
    repository.json(
        SNAPSHOT,
        json!([search(100)[0], tool("get_time", json!({}))]),
    );
    let tokens = repository.run("check --json").exits(0).json()["snapshots"][0]["tokens"].clone();
    let [base, head] = ["base", "head"].map(|side| tokens[side].as_u64().unwrap());
    repository
        .run("check --format github-markdown")
        .says(&format!("{head} tokens (+{})", head - base))
        .says("estimate");
    repository
        .run(&format!("check --token-budget {head}"))
        .exits(0);
    repository
        .run(&format!("check --token-budget {base}"))
        .exits(1)
        .says("over the budget");
    repository
        .run(&format!("lint --token-budget {base}"))
        .exits(1)
        .says("token-budget");
}

#[test]
fn a_lint_setting_cannot_excuse_the_error_beside_it() {
    let faulty = json!([
        search(100)[0],
        tool("get_tags", json!({"tags": {"type": "array"}}))
    ]);
    for setting in [
        "lint = 'off'",
        "select = ['spec']",
        "ignore = ['array-without-items']",
        "clients = ['anthropic']",
        "tools = ['search']",
        "[rules]\narray-without-items = 'info'",
        "[exemptions]\n'get_*' = ['array-without-items']",
    ] {
        let repository = Sandbox::repository(search(100));
        repository.write(CONFIG, setting).run("check").exits(0);
        let run = repository.json(SNAPSHOT, faulty.clone()).run("check");
        assert_eq!(run.code, Some(1), "{setting}\n{}", run.text());
    }
}

#[test]
fn an_entry_cannot_excuse_the_break_beside_it() {
    let base = "tools = ['mcp__shop__search']\n[[server]]\nname = 'shop'";
    for edited in [
        base.replace("name = 'shop'", "name = 'store'"),
        format!("{base}\nvendor = true"),
        format!("{base}\nsnapshot = 'other.json'"),
        "tools = ['mcp__shop__search']".to_owned(),
    ] {
        let repository = Sandbox::configured(base, search(100));
        repository
            .json("other.json", search(50))
            .json(SNAPSHOT, search(50));
        let run = repository.write(CONFIG, &edited).run("check");
        assert_ne!(run.code, Some(0), "{edited}\n{}", run.text());
    }
}
