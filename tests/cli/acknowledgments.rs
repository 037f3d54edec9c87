//! The acknowledgment file, and `ack`.

use serde_json::json;

use crate::support::{ALLOWED, Run, Runnable, SNAPSHOT, Sandbox, search, tool};

/// `query` is renamed, `filter.tag` is removed, and so is the tool `get_time`.
fn check(lines: &str) -> Run {
    let text = json!({"type": "string", "description": "Text to look for"});
    let filter = |properties| json!({"type": "object", "properties": properties});
    let old = json!([
        tool(
            "search",
            json!({"query": text, "filter": filter(json!({"tag": {}}))})
        ),
        tool("get_time", json!({}))
    ]);
    let new = json!([tool(
        "search",
        json!({"q": text, "filter": filter(json!({}))})
    )]);
    let sandbox = Sandbox::new();
    sandbox
        .json("a.json", old)
        .json("b.json", new)
        .write(ALLOWED, lines)
        .run("check --base a.json --head b.json --lint off --json")
}

#[test]
fn a_line_covers_what_its_globs_and_quoted_fields_say() {
    let table: [(&str, &[&str]); 9] = [
        ("*|*|all of it", &["get_time", "filter.tag", "query"]),
        (
            "search|field_removed|a rename counts too",
            &["filter.tag", "query"],
        ),
        ("search|field_renamed|only the rename", &["query"]),
        ("sea*|field_*|\"query\" is gone | really", &["query"]),
        ("search|field_removed|\"tag\" by name", &["filter.tag"]),
        (
            "search|field_removed|“filter.tag” by path, in curly quotes",
            &["filter.tag"],
        ),
        (
            "\u{FEFF}# note\r\n\r\n get_time | tool_removed | \"quotes\" bind only fields \r\n",
            &["get_time"],
        ),
        ("b.json:get_time|*|scoped", &["get_time"]),
        ("other.json:*|*|another server", &[]),
    ];
    for (lines, expected) in table {
        let report = check(lines).json();
        let covered = report["changes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|change| change["acknowledged"] == true);
        let names: Vec<_> = covered
            .map(|change| {
                change
                    .get("field")
                    .unwrap_or(&change["toolName"])
                    .as_str()
                    .unwrap()
            })
            .collect();
        assert_eq!(
            (&names[..], &report["ok"]),
            (expected, &json!(expected.len() == 3)),
            "{lines}"
        );
    }
}

#[test]
fn a_malformed_line_is_an_error_and_an_idle_one_a_warning() {
    check("# fine\nsearch|field_removed")
        .exits(2)
        .says(".schema-breaking-allowed:2");
    check("search|field_remvoed|typo")
        .exits(2)
        .says("Did you mean \"field_removed\"?");
    check("search|*|").exits(2).says("without a reason");
    check("[|*|glob").exits(2).says("not a glob");
    check("*|*|all\nlookup|*|idle")
        .exits(0)
        .says(":2: this line covers no breaking change");
}

#[test]
fn a_line_is_spent_once_it_is_at_the_base() {
    let repository = Sandbox::repository(search(100));
    repository.write(ALLOWED, "*|*|for ever\n").commit();
    repository
        .json(SNAPSHOT, search(50))
        .write(ALLOWED, "# moved and respaced\r\n* | * | for ever\r\n");
    repository
        .run("check --base-ref HEAD")
        .exits(1)
        .says("spent");
    repository
        .run("check --base-ref HEAD --acknowledgments all")
        .exits(0);
}

#[test]
fn ack_appends_once_and_covers_no_other_field() {
    let server = |limit: u32, page: u32| {
        json!([tool(
            "search",
            json!({"limit": {"maximum": limit}, "page": {"maximum": page}})
        )])
    };
    let repository = Sandbox::repository(server(100, 100));
    repository
        .json(SNAPSHOT, server(50, 100))
        .write(ALLOWED, "# no line break");
    let ack = || {
        repository
            .command("ack --reason")
            .arg("each \"page\"\nis smaller")
            .run()
            .exits(0)
    };
    ack().says("Added 1 line");
    ack().says("Nothing to acknowledge");
    assert_eq!(
        repository.read(ALLOWED),
        "# no line break\nsearch|constraint_changed|\"limit\": each \"page\" is smaller [break 447a2200]\n"
    );
    repository.run("check").exits(0);
    repository
        .json(SNAPSHOT, server(50, 50))
        .run("check")
        .exits(1);
}

#[test]
fn the_line_for_a_tool_of_any_name_covers_it() {
    let names = [
        "{".repeat(40),
        "*".repeat(300),
        "# a|b:c".into(),
        "=======".into(),
        "é \u{FEFF}".into(),
    ];
    let repository = Sandbox::repository(names.map(|name| tool(&name, json!({}))).into());
    repository
        .json(SNAPSHOT, json!([]))
        .run("ack --reason gone")
        .exits(0)
        .says("Added 5 lines");
    repository.run("check").exits(0);
}

#[test]
fn a_printed_line_covers_its_own_break_and_no_later_one() {
    let server = |keys: u32, limit: u32| {
        let mut server = search(limit);
        server[0]["inputSchema"]["maxProperties"] = keys.into();
        server[0]["inputSchema"]["properties"]["page"] = json!({});
        server
    };
    let repository = Sandbox::repository(server(2, 100));
    repository
        .json(SNAPSHOT, server(1, 100))
        .run("ack --reason one")
        .exits(0);
    repository
        .json(SNAPSHOT, server(1, 50))
        .run("check")
        .exits(1)
        .says("1 unacknowledged");
    repository.run("ack --reason smaller").exits(0);
    repository.run("check").exits(0);
    repository
        .json(SNAPSHOT, server(1, 5))
        .run("check")
        .exits(1)
        .says("fell from 100 to 5");
    // A line without a fingerprint means what it always did.
    repository
        .write(ALLOWED, "search|constraint_changed|all limits")
        .run("check")
        .exits(0);
}

#[test]
fn ack_is_limited_to_a_server_or_to_some_tools() {
    let repository = Sandbox::repository(search(100));
    repository
        .json(
            "b/mcp-tools.json",
            json!([search(100)[0], tool("get_time", json!({}))]),
        )
        .commit();
    repository
        .json(SNAPSHOT, search(50))
        .json("b/mcp-tools.json", search(50));
    let open = || {
        repository.run("check --base-ref HEAD --json").json()["acknowledgmentLines"]
            .as_array()
            .unwrap()
            .len()
    };
    repository
        .run("ack --base-ref HEAD --snapshot mcp-tools.json --reason one")
        .exits(0);
    assert_eq!(open(), 2);
    repository
        .run("ack --base-ref HEAD --tool get_* --reason two")
        .exits(0)
        .never_says("search");
    assert_eq!(open(), 1);
}

#[test]
fn commands_at_once_lose_no_line() {
    let names: Vec<String> = (0..8).map(|index| format!("get_{index}")).collect();
    let repository = Sandbox::repository(names.iter().map(|name| tool(name, json!({}))).collect());
    repository.json(SNAPSHOT, json!([]));
    std::thread::scope(|scope| {
        for name in &names {
            scope.spawn(|| {
                repository
                    .run(&format!("ack --reason gone --tool {name}", name = *name))
                    .exits(0)
            });
        }
    });
    repository.run("check").exits(0);
}

#[test]
fn with_a_folder_each_ack_writes_a_file_of_its_own() {
    let (repository, folder) = (Sandbox::repository(search(100)), format!("{ALLOWED}.d"));
    repository.write(&format!("{folder}/.gitkeep"), "");
    for maximum in [50, 20] {
        repository
            .json(SNAPSHOT, search(maximum))
            .run("check --base-ref HEAD")
            .exits(1);
        repository
            .run("ack --base-ref HEAD --reason smaller")
            .exits(0);
        repository.run("check --base-ref HEAD").exits(0);
        repository.commit();
    }
    assert_eq!(
        std::fs::read_dir(repository.path(&folder)).unwrap().count(),
        3
    );
    assert!(!repository.path(ALLOWED).exists());
}
