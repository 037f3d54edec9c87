//! `mcp-aliases.json` in the gate, and `alias`.

use serde_json::{Value, json};

use crate::support::{Run, SNAPSHOT, Sandbox, assert_contains, tool, with};

const ALIASES: &str = "mcp-aliases.json";

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

/// `NAME: {ARGUMENT: SCHEMA}` for each tool.
fn tools(text: &str) -> Value {
    yaml(text)
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, arguments)| tool(name, arguments.clone()))
        .collect()
}

/// Each side is `TOOLS | ROWS`, in YAML.
fn pull_request(settings: &str, base: &str, head: &str) -> Sandbox {
    let write = |sandbox: &Sandbox, side: &str| {
        let (listed, rows) = side.split_once('|').unwrap_or((side, ""));
        let rows = yaml(&format!("[{rows}]"));
        sandbox
            .json(SNAPSHOT, tools(&format!("{{{listed}}}")))
            .write(ALIASES, format!("{rows:#}"));
    };
    let sandbox = Sandbox::configured(settings, json!([]));
    sandbox.git("switch main");
    write(&sandbox, base);
    sandbox.commit();
    write(&sandbox, head);
    sandbox
}

fn breaks(run: &Run) -> String {
    let report = run.json();
    let changes = report["changes"]
        .as_array()
        .unwrap_or_else(|| panic!("{report}"));
    let breaking = changes.iter().filter(|change| change["type"] == "breaking");
    Vec::from_iter(breaking.map(|change| {
        format!(
            "{}:{}",
            change["toolName"].as_str().unwrap(),
            change["category"].as_str().unwrap()
        )
    }))
    .join(" ")
}

/// Rows of `BASE -> HEAD => BREAKS`.
fn assert_breaks(table: &str) {
    for row in table.trim().lines() {
        let (sides, expected) = row.split_once(" =>").unwrap();
        let (base, head) = sides.split_once(" -> ").unwrap();
        let run = pull_request("", base, head).run("check --lint off --json --today 2027-01-01");
        assert_eq!(breaks(&run), expected.trim(), "{row}");
    }
}

#[test]
fn a_row_keeps_what_it_maps_and_hides_nothing_else() {
    assert_breaks(
        "
        a: {q: {}} -> b: {w: {}} | {tool: a, to: b, arguments: {q: w}} =>
        a: {q: {}} -> a: {w: {}} | {tool: a, arguments: {q: w}} =>
        a: {q: {}, w: {}} -> a: {w: {}} | {tool: a, arguments: {q: w}} =>
        a: {f: {properties: {q: {}}}} -> a: {f: {properties: {w: {}}}} | {tool: a, arguments: {f.q: f.w}} =>
        a: {q: {}}, b: {id: {}} -> c: {do: {enum: [a, b]}, q: {}, id: {}} | {tool: a, to: c, set: {do: a}}, {tool: b, to: c, set: {do: b}} =>
        a: {q: {}, size: {}} -> b: {w: {}} | {tool: a, to: b, arguments: {q: w}} => a:field_removed
        a: {q: {type: string}} -> b: {w: {type: integer}} | {tool: a, to: b, arguments: {q: w}} => a:type_changed
        a: {q: {}}, b: {} -> b: {} | {tool: a, to: b} => a:field_removed
        a: {do: {}} -> b: {do: {}} | {tool: a, to: b, set: {do: a}} => a:constraint_changed
        ",
    );
}

#[test]
fn a_row_of_the_base_is_a_promise() {
    assert_breaks(
        "
        b: {} | {tool: a, to: b} -> b: {} => a:alias_removed
        b: {} | {tool: a, to: b} -> a: {}, b: {} =>
        b: {w: {}} | {tool: b, arguments: {q: w}} -> b: {w: {}} => b:alias_removed
        b: {w: {}} | {tool: a, to: b, arguments: {q: w}} -> b: {w: {}} | {tool: a, to: b} => a:alias_removed
        b: {}, c: {} | {tool: a, to: b} -> b: {}, c: {} | {tool: a, to: c} => a:alias_removed
        b: {do: {}} | {tool: a, to: b, set: {do: 1}} -> b: {do: {}} | {tool: a, to: b, set: {do: 2}} => a:alias_removed
        b: {} | {tool: a, to: b, until: 2027-06-01} -> b: {} | {tool: a, to: b, until: 2027-05-01} => a:alias_removed
        b: {} | {tool: a, to: b, until: 2027-06-01} -> b: {} | {tool: a, to: b} =>
        b: {w: {}} | {tool: a, to: b, arguments: {q: w}} -> c: {x: {}} | {tool: a, to: b, arguments: {q: w}}, {tool: b, to: c, arguments: {w: x}} =>
        b: {w: {}} | {tool: a, to: b, arguments: {q: w}} -> c: {x: {}} | {tool: a, to: c, arguments: {q: x}}, {tool: b, to: c, arguments: {w: x}} =>
        b: {w: {}} | {tool: a, to: b} -> c: {x: {}} | {tool: a, to: c}, {tool: b, to: c, arguments: {w: x}} => a:alias_removed
        ",
    );
}

#[test]
fn results_and_hints_are_compared_as_usual() {
    let old = with(
        tool("a", json!({})),
        json!({"outputSchema": {"type": "object", "properties": {"x": {}}}}),
    );
    let new = with(
        tool("b", json!({})),
        json!({"outputSchema": {"type": "object"}, "annotations": {}}),
    );
    let repository = Sandbox::repository(json!([old]));
    let run = repository
        .json(SNAPSHOT, json!([new]))
        .json(ALIASES, json!([{"tool": "a", "to": "b"}]))
        .run("check --json");
    assert_eq!(breaks(&run), "a:field_removed a:annotation_changed");
}

#[test]
fn an_until_obeys_the_notice_and_ends_the_promise() {
    let settings = "[release]\ndeprecation-days = 30";
    let renamed = pull_request(
        settings,
        "a: {}",
        "b: {} | {tool: a, to: b, until: 2027-02-01}",
    );
    renamed.run("check --today 2027-01-02").exits(0);
    renamed
        .run("check --today 2027-01-03")
        .exits(1)
        .says("later until");
    renamed.commit();
    renamed
        .run("check --today 2027-02-01")
        .exits(0)
        .says("The alias for \"a\" is due for removal");
    let dropped = renamed.write(ALIASES, "[]");
    dropped
        .run("check --today 2027-01-31")
        .exits(1)
        .says("promised until 2027-02-01");
    dropped
        .run("check --today 2027-02-01")
        .exits(0)
        .says("bump: major");
}

#[test]
fn a_faulty_row_is_an_error_with_its_line_and_the_way_out() {
    let table = [
        ("{to: b}", ":2: a row needs the name"),
        (
            "{tool: a, too: b}",
            ":4: has the unknown key \"too\". Did you mean",
        ),
        (
            "{tool: a, to: b, until: soon}",
            ":5: \"soon\" is not a date",
        ),
        (
            "{tool: a, to: x}, {tool: x, to: a}",
            ":2: these rows form a cycle",
        ),
        (
            "{tool: a, to: b, arguments: {p: w, q: w}}",
            ":7: \"p\" and \"q\" are both mapped",
        ),
        (
            "{tool: a, to: b}, {tool: a, to: c}",
            ":6: the row in line 2 already",
        ),
        ("{tool: c, to: b}", ":2: \"c\" is still listed"),
        ("{tool: a, to: bb}", ":2: the row for \"a\" leads nowhere"),
        (
            "{tool: a, to: b, arguments: {q: z}}",
            "has no argument \"z\"",
        ),
        ("{tool: a, to: b, set: {w: 3}}", "does not take that value"),
        (
            "{tool: b, arguments: {v: w}}",
            "would also move \"v\" in new calls",
        ),
    ];
    for (rows, message) in table {
        let repository = pull_request(
            "",
            "a: {}",
            &format!("b: {{v: {{}}, w: {{enum: [1]}}}}, c: {{}} | {rows}"),
        );
        repository.run("check").exits(2).says(ALIASES).says(message);
    }
}

#[test]
fn the_report_offers_an_alias_and_then_shows_the_claim_and_its_remaining_users() {
    let (base, head) = (
        "list_drinks: {q: {}}",
        "list_all_drinks: {w: {maxLength: 3}}",
    );
    let repository = pull_request("calls = ['calls.jsonl']", base, "list_all_drinks: {q: {}}");
    let calls =
        ["tea", "latte"].map(|q| json!({"name": "list_drinks", "arguments": {"q": q}}).to_string());
    repository
        .write("calls.jsonl", calls.join("\n"))
        .write("AGENTS.md", "Call `list_drinks`.");
    let advice =
        repository.run("check --json").exits(1).json()["changes"][0]["migration"]["suggestion"]
            .take();
    assert!(
        advice
            .as_str()
            .unwrap()
            .starts_with("To keep the old name working"),
        "{advice}"
    );

    let row = json!([{"tool": "list_drinks", "to": "list_all_drinks", "arguments": {"q": "w"}}]);
    repository
        .json(SNAPSHOT, tools(&format!("{{{head}}}")))
        .json(ALIASES, row);
    let comment = repository
        .run("check --format github-markdown")
        .exits(1)
        .stdout;
    let unfolded = comment.split("<details>").next().unwrap();
    for part in [
        "Kept by an alias",
        "No call confirmed it",
        "1 of 2 recorded calls",
        "list_drinks({\"q\":",
        "AGENTS.md:1",
    ] {
        assert_contains(unfolded, part);
    }
    repository.commit();
    repository
        .write(ALIASES, "[]")
        .run("check")
        .exits(1)
        .says("2 of 2 recorded calls");
}

#[test]
fn a_deprecation_and_a_due_sunset_name_who_still_uses_it() {
    let notice = json!({"description": "Deprecated: use find. It will be removed on 2027-03-01."});
    let repository = Sandbox::configured("calls = ['calls.jsonl']", tools("{get_menu: {}}"));
    repository
        .json(SNAPSHOT, json!([with(tool("get_menu", json!({})), notice)]))
        .write("AGENTS.md", "Use get_menu.");
    repository.json("calls.jsonl", json!({"name": "get_menu", "arguments": {}}));
    let usage = "It is still used by 1 recorded call, the first at calls.jsonl:1. It is still named in AGENTS.md:1.";
    repository
        .run("check --today 2027-01-01")
        .exits(0)
        .says("is now deprecated")
        .says(usage);
    repository.commit();
    repository
        .run("check --base-ref HEAD --today 2027-02-28")
        .exits(0)
        .never_says("still used");
    repository
        .run("check --base-ref HEAD --today 2027-03-01")
        .exits(0)
        .says("is due since 2027-03-01")
        .says(usage);
}

#[test]
fn alias_writes_a_row_for_each_rename_and_loses_none() {
    let base = "list_drinks: {per_page: {type: integer}, old: {}}, wipe: {} | {tool: menu, to: list_drinks, until: 2030-01-01}";
    let head = "list_all_drinks: {perPage: {type: integer}}, admin: {do: {}} | {tool: menu, to: list_drinks, until: 2030-01-01}";
    let repository = pull_request("", base, head);
    repository.json(
        "package.json",
        json!({"dependencies": {"@modelcontextprotocol/sdk": "^1"}}),
    );
    repository
        .run("alias wipes admin")
        .exits(2)
        .says("Did you mean \"wipe\"?");
    let run = repository
        .run("alias list_drinks list_all_drinks --until 2027-06-01")
        .exits(0);
    run.says("These breaks are still open")
        .says("mcp-evolution alias list_drinks.old list_drinks.NEW")
        .says("\"old\" was removed")
        .says("--- aliases.mjs")
        .never_says(".py");
    repository.run("alias wipe admin --set do=wipe").exits(0);
    let expected = yaml(
        "[{tool: menu, to: list_drinks, until: 2030-01-01}, {tool: list_drinks, to: list_all_drinks, \
         arguments: {per_page: perPage}, until: 2027-06-01}, {tool: wipe, to: admin, set: {do: wipe}}]",
    );
    repository
        .run("alias")
        .exits(0)
        .says("No new rename was detected");
    assert_eq!(repository.read(ALIASES).parse::<Value>().unwrap(), expected);
    assert_eq!(
        breaks(&repository.run("check --json")),
        "list_drinks:field_removed"
    );

    let detected = pull_request("", "list_drinks: {q: {}}", "list_all_drinks: {q: {}}");
    detected.remove(ALIASES).run("alias").exits(0);
    detected.run("check").exits(0).says("bump: minor");
    let argument = pull_request("", "a: {q: {type: string}}", "a: {words: {}}");
    argument.run("alias a.q a.words").exits(0);
    argument.run("check --lint off").exits(0);
}

#[test]
fn a_finding_stays_old_through_an_alias() {
    let head = "find: {words: {type: array}} | {tool: search, to: find, arguments: {q: words}}";
    let repository = pull_request("", "search: {q: {type: array}}", head);
    let report = repository.run("check --json").exits(0).json();
    let findings = report["findings"].as_array().unwrap();
    let finding = findings
        .iter()
        .find(|finding| finding["name"] == "array-without-items");
    assert_eq!(finding.unwrap()["new"], false);
}
