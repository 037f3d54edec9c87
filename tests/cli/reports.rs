//! The formats of a report.

use serde_json::{Value, json};

use crate::support::{ALLOWED, SNAPSHOT, Sandbox, diff, search, tool, with};

fn release() -> Sandbox {
    let repository = Sandbox::repository(json!([search(100)[0], tool("get_time", json!({}))]));
    repository.git("tag v1.2.0");
    repository.json(
        SNAPSHOT,
        json!([
            search(50)[0],
            tool("list_tags", json!({"tags": {"type": "array"}}))
        ]),
    );
    repository.write(ALLOWED, "search|constraint_changed|Pages load faster\n");
    repository
}

#[test]
fn the_format_never_changes_the_exit_code() {
    let repository = release();
    for format in ["text", "json", "github-markdown", "sarif", "changelog"] {
        repository.run(&format!("check --format {format}")).exits(1);
        repository
            .run(&format!(
                "check --format {format} --fail-on-breaking false --lint off"
            ))
            .exits(0);
        repository
            .run(&format!("check --format {format} --base-ref nowhere"))
            .exits(2);
    }
}

#[test]
fn release_notes_have_the_bump_the_advice_and_the_reason() {
    let notes = release()
        .run("check --base-ref v1.2.0 --fail-on-breaking false --lint off --format changelog")
        .exits(0)
        .stdout;
    let expected = "\
## [Unreleased]

Version bump: **major**

### Removed

- **Breaking:** `get_time`: The tool was removed.
  - Migration: Stop calling it, and drop it from allow-lists and prompts.

### Changed

- **Breaking:** `search`: The maximum of `limit` fell from 100 to 50.
  - Migration: Send 50 or less.
  - Reason: Pages load faster

### Added

- `list_tags`: The tool was added.
";
    assert_eq!(notes, expected);
}

#[test]
fn sarif_has_all_that_code_scanning_requires() {
    let repository = release();
    let is_filled = |text: &Value| {
        text.as_str()
            .is_some_and(|text| (1..=1_024).contains(&text.len()))
    };
    for command in [
        "check".to_owned(),
        format!(
            "lint {}",
            repository.path(SNAPSHOT).canonicalize().unwrap().display()
        ),
    ] {
        let log = repository
            .run(&format!("{command} --format sarif"))
            .exits(1)
            .json();
        let (driver, results) = (
            &log["runs"][0]["tool"]["driver"],
            log["runs"][0]["results"].as_array().unwrap(),
        );
        assert!(
            log["version"] == "2.1.0" && is_filled(&log["$schema"]) && is_filled(&driver["name"])
        );
        assert_eq!(results[0]["level"], "error");
        for result in results {
            let rule = &driver["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
            let texts = [
                &rule["shortDescription"],
                &rule["fullDescription"],
                &rule["help"],
                &result["message"],
            ];
            assert!(
                rule["id"] == result["ruleId"] && texts.iter().all(|it| is_filled(&it["text"])),
                "{result}"
            );
            let place = &result["locations"][0]["physicalLocation"];
            assert!(
                place["artifactLocation"]["uri"] == SNAPSHOT
                    && place["region"]["startLine"].as_u64() >= Some(1)
            );
        }
    }
}

#[test]
fn the_same_edit_to_many_fields_is_one_row_with_a_line_for_each() {
    let server = |kind: Value| {
        json!([tool(
            "search",
            ["a", "b", "c", "d", "e"]
                .map(|name| (name, json!({"type": kind})))
                .into_iter()
                .collect()
        )])
    };
    let repository = Sandbox::repository(server(json!(["string", "null"])));
    let run = repository
        .json(SNAPSHOT, server(json!("string")))
        .run("check")
        .exits(1);
    assert_eq!(
        [" now fails: ", "search|type_changed|"].map(|part| run.stdout.matches(part).count()),
        [1, 5]
    );
    run.says("search.d and search.e: Each argument no longer accepts null");
}

#[test]
fn every_format_shows_the_changed_words_of_each_description() {
    let filler = "Returns one page. ".repeat(40);
    let tools = |first: &str, last: &str| {
        let described = |name: &str| {
            with(
                tool(name, json!({})),
                json!({"description": format!("{first} {filler}{last}{name}")}),
            )
        };
        json!([described("a"), described("b")])
    };
    let repository = Sandbox::configured(
        "[changes]\ndescription_changed = 'error'",
        tools("Lists", "Ends "),
    );
    repository.json(SNAPSHOT, tools("Finds", "Then mails "));
    for format in ["text", "json", "github-markdown", "sarif"] {
        let run = repository
            .run(&format!("check --lint off --format {format}"))
            .exits(1);
        run.says("Finds Returns")
            .says("… ")
            .says("Then mails a")
            .says("Then mails b")
            .never_says(&filler);
    }
}

#[test]
fn sentences_say_what_changed_in_words() {
    let map = |values: Value| json!({"x": {"type": "object", "additionalProperties": values}});
    let table = [
        (
            json!({"x": {"type": ["string", "null"]}}),
            json!({"x": {"type": "string"}}),
            r#""x" no longer accepts null"#,
        ),
        (
            map(json!(true)),
            map(json!({"enum": ["asc", "desc"]})),
            r#"Each value in "x" must now be one of "asc" and "desc""#,
        ),
        (
            map(json!({"type": "integer", "minimum": 1})),
            map(json!({})),
            "may now be anything, not only an integer with the minimum 1",
        ),
        (
            json!({"x": {"type": "string"}}),
            json!({"x": {"type": "string", "maxLength": 500}}),
            "… (501 characters)",
        ),
        (
            json!({"user_id": {"type": "number"}}),
            json!({"userId": {"type": "integer"}}),
            r#"The type of "userId" changed"#,
        ),
    ];
    for (old, new, words) in table {
        let sandbox = Sandbox::new();
        sandbox
            .json("old.json", json!([tool("a", old)]))
            .json("new.json", json!([tool("a", new)]));
        sandbox
            .run("diff old.json new.json -v")
            .says(words)
            .never_says("{\"type");
    }
}

#[test]
fn a_new_argument_is_not_now_required() {
    let mut new = tool("a", json!({"x": {"default": 1}}));
    new["inputSchema"]["required"] = json!(["x"]);
    let run = diff(json!([tool("a", json!({}))]), json!([new])).exits(0);
    run.says("yet is listed as required").never_says("now");
}

#[test]
fn new_only_counts_the_old_findings_and_keeps_the_verdict() {
    let unportable = |name: &str| tool(name, json!({"tags": {"type": "array"}}));
    let repository = Sandbox::repository(json!([unportable("get_old")]));
    repository.json(
        SNAPSHOT,
        json!([unportable("get_old"), unportable("get_new")]),
    );
    let all = repository
        .run("check --json")
        .exits(1)
        .column("findings", "new");
    let old = all.iter().filter(|is_new| **is_new == false).count();
    assert!(old > 0);

    let short = repository.run("check --json --new-only").exits(1);
    assert_eq!(
        short.column("findings", "toolName"),
        vec![json!("get_new"); all.len() - old]
    );
    assert_eq!(short.json()["omittedFindingCount"], old);
    repository
        .run("check --format sarif --new-only")
        .exits(1)
        .says("get_new")
        .never_says("get_old");
    assert_eq!(
        repository.run("check --new-only").stdout,
        repository.run("check").stdout
    );

    // Under `--lint all`, an old error is the reason for the failure, so it stays.
    repository.json(SNAPSHOT, json!([unportable("get_old")]));
    repository
        .run("check --json --new-only")
        .exits(0)
        .never_says("get_old");
    let strict = repository
        .run("check --json --new-only --lint all")
        .exits(1);
    assert_eq!(strict.column("findings", "level"), [json!("error")]);
}
