//! The files that users stored under each release still open, and still mean what they did.
//!
//! `tests/released/` has a folder for each release. Add one with a release, and never edit an old one.

use serde_json::{Value, json};

use crate::support::{ALLOWED, SNAPSHOT, Sandbox, project_file};

const RELEASES: [&str; 4] = ["1.0", "1.1", "1.2", "1.3"];

/// A repository whose main branch holds the files of a release, but for its acknowledgments.
fn repository(release: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in std::fs::read_dir(project_file("tests/released").join(release)).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        if name != ALLOWED {
            sandbox.write(&name, std::fs::read(entry.path()).unwrap());
        }
    }
    sandbox.git("init --initial-branch main");
    sandbox.commit();
    sandbox.git("switch --create work");
    sandbox
}

fn stored(release: &str, name: &str) -> String {
    std::fs::read_to_string(project_file("tests/released").join(release).join(name)).unwrap()
}

/// The categories of the breaks that fail a check.
fn breaks(repository: &Sandbox) -> Vec<Value> {
    let run = repository.run("check --json --today 2027-01-01");
    run.exits(1).column("changes", "category")
}

#[test]
fn every_item_of_a_snapshot_is_read() {
    for release in RELEASES {
        let empty = json!({"tools": [], "prompts": [], "resources": [], "resourceTemplates": []});
        let names = Sandbox::new()
            .write("old.json", stored(release, SNAPSHOT))
            .json("new.json", empty)
            .run("diff old.json new.json --json")
            .column("changes", "toolName");
        let mut expected = vec!["search", "beta_reviews"];
        if release != "1.0" {
            expected.extend(["recommend", "library://hours", "books://{id}"]);
        }
        for name in expected {
            assert!(
                names.contains(&json!(name)),
                "{release}: {name} in {names:?}"
            );
        }
    }
}

#[test]
fn the_configuration_and_the_acknowledgments_excuse_the_same_breaks() {
    for release in RELEASES {
        let repository = repository(release);
        let narrow = stored(release, SNAPSHOT);
        let wide = narrow.replace("\"maximum\": 50", "\"maximum\": 100");
        let base = repository.write(SNAPSHOT, wide).commit();
        repository.write(SNAPSHOT, narrow);
        let check = format!("check --json --today 2027-01-01 --base-ref {base}");

        // Both tools break, and `unstable` excuses one of them.
        let report = repository.run(&check).exits(1).json();
        assert_eq!(report["breakingCount"], 2, "{release}");
        assert_eq!(report["unacknowledgedCount"], 1, "{release}");
        assert_eq!(
            report["snapshots"][0]["tokens"]["budget"], 4000,
            "{release}"
        );

        repository.write(ALLOWED, stored(release, ALLOWED));
        let report = repository.run(&check).exits(0).json();
        assert_eq!(report["warnings"], json!([]), "{release}");
    }
}

#[test]
fn probes_shapes_and_aliases_are_still_promises() {
    for release in ["1.2", "1.3"] {
        let without = |name: &str| breaks(repository(release).remove(name));
        assert!(without("mcp-probes.yaml").contains(&json!("check_dropped")));
        assert!(without("mcp-aliases.json").contains(&json!("alias_removed")));

        let without_author = stored(release, SNAPSHOT).replace("\"author\"", "\"writer\"");
        assert_eq!(
            breaks(repository(release).write(SNAPSHOT, without_author)),
            ["result_changed"],
            "{release}"
        );
    }
}
