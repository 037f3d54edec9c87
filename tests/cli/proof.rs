//! Ways in which a break might slip past the gate, and harmless edits that look like them.

use serde_json::{Value, json};

use crate::support::{CONFIG, SNAPSHOT, Sandbox, diff, search, tool};

fn field(schema: Value) -> Value {
    json!([tool("a", json!({"x": schema}))])
}

fn formatted(format: &str, pattern: &str) -> Value {
    field(json!({"type": "string", "format": format, "pattern": pattern}))
}

fn time() -> Value {
    tool("get_time", json!({}))
}

#[test]
fn a_schema_that_cannot_be_followed_excuses_nothing() {
    let closed = json!({"type": "object", "properties": {}, "additionalProperties": false});
    let server = |schema: &Value| json!([{"name": "a", "inputSchema": schema}]);
    for old in [
        json!({"$ref": "https://example.com/a.json"}),
        json!({"$ref": "#/nowhere"}),
        json!({"$dynamicRef": "#a"}),
    ] {
        diff(server(&old), server(&closed)).exits(1);
    }
    diff(
        field(json!({"type": "object", "properties": {}})),
        field(closed),
    )
    .exits(1);
}

#[test]
fn a_pattern_under_a_format_is_compared_but_those_of_zod_stay_green() {
    let emails = [
        r"^(?!\.)(?!.*\.\.)([A-Za-z0-9_'+\-\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$",
        r"^(?:[A-Za-z0-9_'+\-]+\.)*[A-Za-z0-9_'+\-]*[A-Za-z0-9_+-]@(?:[A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$",
    ];
    let day = r"^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))";
    let times = [r"(?::[0-5]\d(?:\.\d+)?)?", r":[0-5]\d(?:\.\d+)?"]
        .map(|seconds| format!(r"{day}T(?:(?:[01]\d|2[0-3]):[0-5]\d{seconds}(?:Z))$"));
    diff(formatted("email", emails[0]), formatted("email", emails[1])).exits(0);
    diff(
        formatted("date-time", &times[0]),
        formatted("date-time", &times[1]),
    )
    .exits(0);
    diff(
        formatted("email", emails[0]),
        formatted("email", r"^[a-z]+@acme\.com$"),
    )
    .exits(1)
    .says("witness");
    diff(
        formatted("date-time", &times[1]),
        formatted("date-time", "^2026-"),
    )
    .exits(1)
    .says("witness");
}

#[test]
fn a_length_may_move_out_of_a_look_ahead() {
    let old = field(json!({"type": "string", "pattern": "^(?=.{1,253}$)[a-z.]*$"}));
    let new = |most: u32| {
        field(json!({"type": "string", "pattern": "^[a-z.]*$", "minLength": 1, "maxLength": most}))
    };
    diff(old.clone(), new(253)).exits(0);
    assert_eq!(
        diff(old, new(200)).exits(1).column("changes", "evidence"),
        ["witness"]
    );
}

#[test]
fn hard_schemas_leave_plain_ones_their_verdict() {
    let server = |step: u32| {
        let hard = |index: u32| json!({"type": "string", "pattern": format!("^[ab]*a[ab]{{40}}c{{{index}}}d{{0,{step}}}$")});
        let tools = (0..3).map(|index| {
            tool(
                &format!("hard_{index}"),
                json!({"a": hard(index), "z": {"maximum": 9 - step}}),
            )
        });
        tools.chain([search(100 + step)[0].take()]).collect()
    };
    let report = diff(server(0), server(1)).exits(1).json();
    let of = |field: &'static str| {
        report["changes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(move |it| it["field"] == field)
    };
    assert_eq!(of("a").filter(|it| it["evidence"] == "unproven").count(), 3);
    assert_eq!(of("z").filter(|it| it["evidence"] == "witness").count(), 3);
    assert_eq!(
        of("limit").map(|it| &it["type"]).collect::<Vec<_>>(),
        ["non-breaking"]
    );
}

#[test]
fn every_named_glob_must_match_but_a_wrong_one_can_be_repaired() {
    let repository = Sandbox::configured(
        "snapshots = [\"mcp-tools.json\", \"gone/*.json\"]",
        search(100),
    );
    repository.run("check").exits(2).says("gone/*.json");
    repository
        .write(CONFIG, "snapshots = [\"mcp-tools.json\"]")
        .run("check")
        .exits(0)
        .says("gone/*.json");
    repository
        .run("check --snapshot mcp-tools.json --snapshot typo.json")
        .exits(2)
        .says("typo.json");
}

#[test]
fn a_typo_in_the_configuration_at_the_base_forgets_no_snapshot() {
    let repository = Sandbox::configured(
        "snapshots = [\"api.json\"]\nfail-on-braking = true",
        search(100),
    );
    repository.json("api.json", search(100)).commit();
    repository
        .write(CONFIG, "")
        .json("api.json", search(50))
        .run("check --base-ref HEAD")
        .exits(1);
}

#[test]
fn a_named_snapshot_that_git_does_not_hold_never_passes_unseen() {
    let repository = Sandbox::repository(search(100));
    repository
        .write(".gitignore", "built.json")
        .json("built.json", search(50))
        .commit();
    repository
        .run("check --base-ref HEAD --snapshot mcp-tools.json --snapshot built.json")
        .exits(2)
        .says("built.json");

    let inner = Sandbox::repository(search(100));
    let address = inner.path("").display().to_string();
    repository.git(&format!(
        "-c protocol.file.allow=always submodule add {address} vendor"
    ));
    repository.commit();
    repository
        .json("vendor/mcp-tools.json", search(50))
        .run("check --base-ref HEAD --snapshot vendor/mcp-tools.json")
        .exits(1);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_on_both_sides() {
    let repository = Sandbox::repository(search(100));
    repository
        .json("v1/api.json", search(100))
        .json("v2/api.json", search(50));
    std::os::unix::fs::symlink("v1", repository.path("current")).unwrap();
    repository.commit();
    std::os::unix::fs::symlink("v2", repository.remove("current").path("current")).unwrap();
    repository
        .run("check --base-ref HEAD --snapshot current/api.json")
        .exits(1);
    repository.commit();
    repository
        .run("check --base-ref HEAD~1 --head-ref HEAD --snapshot current/api.json")
        .exits(1);
}

#[test]
fn a_base_that_is_the_head_is_said() {
    Sandbox::repository(search(100))
        .run("check --base-ref main --head-ref work")
        .exits(0)
        .says("same commit");
}

#[test]
fn a_move_hides_no_break() {
    let start =
        || Sandbox::configured("unstable = [\"beta/*:*\"]", json!([search(100)[0], time()]));
    let narrowed = json!([search(50)[0], time()]);
    let split = start();
    split
        .remove(SNAPSHOT)
        .json("a/mcp-tools.json", json!([time()]));

    split
        .json("b/mcp-tools.json", search(50))
        .run("check")
        .exits(1)
        .says("fell from 100 to 50");
    start()
        .remove(SNAPSHOT)
        .json("beta/mcp-tools.json", narrowed.clone())
        .run("check")
        .exits(1);
    let copied = start();
    copied
        .remove(SNAPSHOT)
        .json("old/mcp-tools.json", json!([search(100)[0], time()]));
    copied
        .json("new/mcp-tools.json", narrowed)
        .run("check")
        .exits(1)
        .says("fell from 100 to 50");
}

#[test]
fn a_further_server_must_load_in_clients_but_a_first_one_passes() {
    let broken = json!([tool("bad.name", json!({}))]);
    Sandbox::repository(search(100))
        .json("new/mcp-tools.json", broken.clone())
        .run("check")
        .exits(1)
        .says("name-characters");
    let first = Sandbox::new();
    first.git("init --initial-branch main");
    first.commit();
    first
        .json(SNAPSHOT, broken)
        .run("check")
        .exits(0)
        .says("first baseline");
}

#[test]
fn a_negated_glob_keeps_a_tool_stable() {
    let repository = Sandbox::configured(
        "unstable = [\"*\", \"!search\"]",
        json!([search(100)[0], time()]),
    );
    repository.json(SNAPSHOT, search(100)).run("check").exits(0);
    repository.json(SNAPSHOT, search(50)).run("check").exits(1);
}

#[test]
fn a_loosened_lint_is_named() {
    let repository = Sandbox::repository(search(100));
    for (setting, message) in [
        ("lint = \"off\"", "lint"),
        ("[rules]\nname-characters = \"info\"", "name-characters"),
        (
            "token-budget = 5\n[rules]\ntoken-budget = \"warning\"",
            "token-budget",
        ),
    ] {
        let warnings = repository
            .write(CONFIG, setting)
            .run("check --json")
            .exits(0)
            .json()["warnings"]
            .to_string();
        assert!(warnings.contains(message), "{warnings}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_written_is_no_pass_but_a_closed_pipe_is_quiet() {
    use crate::support::Runnable;

    let repository = Sandbox::repository(search(100));
    repository
        .command("check")
        .stdout(std::fs::File::create("/dev/full").unwrap())
        .run()
        .exits(2)
        .says("No space");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    repository
        .json(SNAPSHOT, search(50))
        .command("check")
        .stdout(writer)
        .run()
        .exits(1)
        .never_says("pipe");
}

#[test]
fn a_sarif_message_escapes_what_would_be_a_placeholder() {
    let repository = Sandbox::repository(json!([tool("a", json!({"{0}[x]": {}}))]));
    let report = repository
        .json(SNAPSHOT, json!([tool("a", json!({}))]))
        .run("check --format sarif")
        .json();
    crate::support::assert_contains(
        report["runs"][0]["results"][0]["message"]["text"]
            .as_str()
            .unwrap(),
        r"{{0}}\[x\]",
    );
}

#[test]
fn what_is_not_read_as_an_item_cannot_change_unseen() {
    let needy = json!({"name": "p", "arguments": [{"name": "x", "required": true}]});
    let prompts = |prompts: Value| json!({"tools": [], "prompts": prompts});
    let table = [
        (
            json!({"tools": [time()], "optional": search(9)}),
            json!({"tools": [time()], "optional": search(5)}),
        ),
        (
            prompts(json!([{"name": "p"}])),
            prompts(json!([{"name": "p"}, needy])),
        ),
        (
            prompts(json!([{"name": "p"}])),
            prompts(json!([{"name": "p", "argsSchema": {"type": "object", "required": ["x"]}}])),
        ),
    ];
    for (old, new) in table {
        diff(old.clone(), old.clone()).exits(0);
        diff(old, new).exits(1);
    }
    let with_copy = |maximum| json!({"tools": search(maximum), "raw": {"tools": search(maximum)}});
    diff(with_copy(5), with_copy(9)).exits(0);
}

#[test]
fn no_tool_list_below_a_named_folder_is_passed_over() {
    for file in [
        "snaps/deep/search.json",
        "snaps/search.yaml",
        "snaps/search.JSON",
    ] {
        let repository = Sandbox::repository(json!([]));
        repository
            .json("snaps/time.json", time())
            .json("snaps/deep/notes.json", json!({"a": 1}))
            .json(file, search(9))
            .commit();
        repository
            .run("check --base-ref HEAD --snapshot snaps")
            .exits(0);
        repository
            .json(file, search(5))
            .run("check --base-ref HEAD --snapshot snaps")
            .exits(1)
            .says(file);
        repository
            .run("diff snaps snaps")
            .says("Not read")
            .says(file);
    }
}

#[test]
fn a_line_for_a_long_or_unread_value_covers_no_other_value() {
    let choices = |last: &str| {
        field(
            json!({"enum": Value::from_iter((0..30).map(|it| it.to_string()).chain([last.into()]))}),
        )
    };
    let odd =
        |arguments: Value| json!({"tools": [], "prompts": [{"name": "p", "arguments": arguments}]});
    let table = [
        [field(json!({"type": "string"})), choices("a"), choices("b")],
        [
            odd(json!({"x": {}, "y": {}})),
            odd(json!({"x": {}})),
            odd(json!({})),
        ],
    ];
    for [base, first, later] in table {
        let repository = Sandbox::repository(base);
        repository
            .json(SNAPSHOT, first)
            .run("ack --reason intended")
            .exits(0);
        repository.run("check").exits(0);
        repository.json(SNAPSHOT, later).run("check").exits(1);
    }
}

#[test]
fn a_change_cannot_call_a_removal_a_rename_to_pass_it() {
    let levels = "[changes]\ntool_renamed = \"warning\"";
    let repository = Sandbox::configured(levels, json!([time()]));
    repository
        .write(CONFIG, format!("rename-threshold = 0\n{levels}"))
        .json(SNAPSHOT, search(1))
        .run("check")
        .exits(1);
}
