//! Every format and command tells the same story about one change.

use serde_json::json;

use crate::support::{ALLOWED, CONFIG, SNAPSHOT, Sandbox, search, tool, with};

fn sarif_levels(repository: &Sandbox, rule: &str) -> Vec<String> {
    let sarif = repository.run("check --format sarif").json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let of_rule = results.iter().filter(|result| result["ruleId"] == rule);
    of_rule
        .map(|result| result["level"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_gated_change_that_the_policy_allows_is_not_called_breaking() {
    let unstable = json!({"_meta": {"stability": "experimental"}});
    let tools = |properties| json!([with(tool("search", properties), unstable.clone())]);
    let settings = "unstable = [\"search\"]\n[changes]\nfield_added = \"error\"";
    let repository = Sandbox::configured(settings, tools(json!({})));
    repository.json(SNAPSHOT, tools(json!({"page": {"type": "integer"}})));
    repository
        .run("check --format github-markdown")
        .exits(0)
        .says("1 change that the policy allows")
        .never_says("1 breaking change");
}

#[test]
fn a_break_that_cannot_fail_the_gate_is_a_warning_in_sarif() {
    let repository = Sandbox::configured("fail-on-breaking = false", search(100));
    repository.json(SNAPSHOT, search(50)).run("check").exits(0);
    assert_eq!(sarif_levels(&repository, "constraint_changed"), ["warning"]);
}

#[test]
fn a_warning_with_a_place_reaches_sarif() {
    let repository = Sandbox::repository(search(100));
    repository.write(ALLOWED, "# A note\nping|tool_removed|idle\n");
    let sarif = repository.run("check --format sarif").exits(0).json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let warning = results.iter().find(|result| result["ruleId"] == "warning");
    let place = &warning.unwrap()["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], ALLOWED);
    assert_eq!(place["region"]["startLine"], 2);
}

#[test]
fn lint_and_check_agree_on_the_token_budget() {
    for (settings, flags, code) in [
        ("", "", 1),
        ("", "--select token-budget", 1),
        ("", "--select spec", 0),
        ("[rules]\ntoken-budget = \"warning\"", "", 0),
    ] {
        let repository = Sandbox::configured(&format!("token-budget = 5\n{settings}"), search(100));
        repository.run(&format!("lint {flags}")).exits(code);
        repository.run(&format!("check {flags}")).exits(code);
    }
}

#[test]
fn an_exemption_applies_to_a_stale_caller() {
    let tools = json!([tool("find_stores", json!({})), tool("ping", json!({}))]);
    let repository = Sandbox::repository(tools);
    repository
        .json(SNAPSHOT, json!([tool("ping", json!({}))]))
        .write("AGENTS.md", "Call `find_stores` first.")
        .write(CONFIG, "references = [\"AGENTS.md\"]");
    repository.run("check").says("stale-caller");
    repository
        .write(
            CONFIG,
            "references = [\"AGENTS.md\"]\n[exemptions]\nstale-caller = [\"find_stores\"]",
        )
        .run("check")
        .never_says("[stale-caller]");
}
