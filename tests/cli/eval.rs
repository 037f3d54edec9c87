//! `eval` on every wire format, locally and in the Action.

use serde_json::{Value, json};

use crate::support::github::GitHub;
use crate::support::http::{Request, Response, Server};
use crate::support::provider::{
    FORMATS, PROVIDERS, calls_once, cases, completion, described, last_message, literal_reader,
};
use crate::support::{Run, Runnable, SNAPSHOT, Sandbox, assert_contains, project_file, search};

const KEY: &str = "sk-secret-0123456789";

pub fn sandbox(case: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    let case = crate::support::with(json!({"id": "one", "user_instruction": "find tea"}), case);
    sandbox
        .json(SNAPSHOT, search(50))
        .json("cases.yaml", json!({"cases": [case]}));
    sandbox
}

pub fn eval(sandbox: &Sandbox, provider: &str, server: &Server, flags: &str) -> Run {
    let mut command = sandbox.command(&format!(
        "eval --cases cases.yaml --model {provider}:m --base-url {} {flags}",
        server.url
    ));
    command
        .envs(["ANTHROPIC", "OPENAI", "DASHSCOPE"].map(|name| (format!("{name}_API_KEY"), KEY)))
        .run()
        .never_says(KEY)
}

fn calls_search(request: &Request) -> Response {
    calls_once(request, &[("search", json!({"limit": 5}))])
}

#[test]
fn each_provider_gets_its_own_wire_format_and_never_the_answer() {
    let table = [
        (
            "anthropic",
            "/v1/messages",
            "x-api-key",
            "/tools/0/input_schema",
            "max_tokens",
        ),
        (
            "openai",
            "/v1/chat/completions",
            "authorization",
            "/tools/0/function/parameters",
            "max_completion_tokens",
        ),
        (
            "qwen",
            "/v1/chat/completions",
            "authorization",
            "/tools/0/function/parameters",
            "enable_thinking",
        ),
    ];
    for (provider, path, header, schema, key) in table {
        let server = Server::start(calls_search);
        let case = json!({"expected_tool": "search", "order_context": {"store": "st-9"}, "trap": "HIDDEN"});
        let report = eval(&sandbox(case), provider, &server, "--json --max-replies 1")
            .exits(0)
            .json();
        assert_eq!(
            report["models"][0]["tokens"],
            json!({"input": 10, "output": 3})
        );
        let [request] = &server.requests()[..] else {
            panic!("one case takes one request")
        };
        assert_eq!(
            (&*request.url, request.body.pointer(schema)),
            (path, Some(&search(50)[0]["inputSchema"]))
        );
        assert!(request.header(header).unwrap().ends_with(KEY) && request.body.get(key).is_some());
        let sent = request.body.to_string();
        assert!(
            sent.contains("st-9") && !sent.contains("HIDDEN") && !sent.contains("temperature"),
            "{sent}"
        );
    }
}

#[test]
fn calls_are_held_against_the_expectations_and_the_schema() {
    let wanted =
        json!({"expected_tool": "search", "expected_params": {"limit": 5, "tags": [{"a": 1}]}});
    let right = json!({"limit": 5.0, "tags": [{"b": 2}, {"a": 1, "c": 3}]});
    let table = [
        (
            wanted.clone(),
            vec![("search", json!({})), ("search", right)],
            0,
            "Passed",
        ),
        (
            wanted.clone(),
            vec![("search", json!({"limit": 6}))],
            1,
            r#"search({"limit":6})"#,
        ),
        (
            wanted.clone(),
            vec![("search", json!({"limit": 51}))],
            1,
            "fail its schema",
        ),
        (
            wanted.clone(),
            vec![("search", json!("{\"limit\": "))],
            1,
            "malformed",
        ),
        (
            wanted.clone(),
            vec![("lookup", json!({}))],
            1,
            "Called instead",
        ),
        (wanted, vec![], 1, "called no tool"),
        (
            json!({"expected_not_tool": "search"}),
            vec![("search", json!({}))],
            1,
            "must not",
        ),
        (json!({"expected_not_tool": "search"}), vec![], 0, "Passed"),
    ];
    for (provider, flags) in FORMATS {
        for (case, calls, code, message) in table.clone() {
            let server = Server::start(move |request| calls_once(request, &calls));
            eval(&sandbox(case), provider, &server, flags)
                .exits(code)
                .says(message);
        }
    }
}

#[test]
fn a_dialogue_answers_every_parallel_call_and_injects_errors_in_order() {
    let case = json!({
        "dialogue": [{"turn": 2, "user": "again", "expected_tool": "search"}, {"turn": 1, "user": "first", "expected_tool": "search"}],
        "error_injection": {"search": {"sequence": [{"status_code": 503, "message": "Busy"}, {"status_code": 200, "message": "Fine"}]}},
    });
    for provider in PROVIDERS {
        let server = Server::start(
            |request| match last_message(request).contains("status_code") {
                true => completion(request, "Done.", &[]),
                false => completion(
                    request,
                    "",
                    &[("search", json!({})), ("search", json!({"limit": 1}))],
                ),
            },
        );
        eval(&sandbox(case.clone()), provider, &server, "").exits(0);
        let requests = server.requests();
        assert_eq!(requests.len(), 4);
        assert_contains(&last_message(&requests[2]), "again");
        let messages = requests[1].body["messages"].as_array().unwrap();
        let (results, id) = match provider {
            "anthropic" => (
                &messages[2]["content"].as_array().unwrap()[..],
                "tool_use_id",
            ),
            _ => (&messages[3..], "tool_call_id"),
        };
        for (result, (call, text)) in results.iter().zip([("id0", "Busy"), ("id1", "Fine")]) {
            assert!(
                results.len() == 2
                    && result[id] == call
                    && result["content"].as_str().unwrap().contains(text),
                "{result}"
            );
        }
    }
}

#[test]
fn overload_is_retried_and_a_lasting_error_is_no_verdict() {
    let case = json!({"expected_tool": "search"});
    for provider in PROVIDERS {
        let mut statuses = vec![429, 529];
        let refuse = |status| {
            Response::new(
                status,
                json!({"error": {"message": format!("no to {KEY}")}}),
            )
            .header("retry-after", 0)
        };
        let server = Server::start(move |request| {
            statuses.pop().map_or_else(|| calls_search(request), refuse)
        });
        eval(&sandbox(case.clone()), provider, &server, "")
            .exits(0)
            .says("4 requests sent");
        for (status, flags, requests) in [
            (529, "--retries 2", 3),
            (401, "", 1),
            (429, "--max-requests 2", 2),
            (200, "", 1),
        ] {
            let server = Server::start(move |_| refuse(status));
            let model = eval(
                &sandbox(case.clone()),
                provider,
                &server,
                &format!("{flags} --json"),
            )
            .exits(2)
            .json()["models"][0]
                .take();
            assert_eq!(
                [&model["errors"], &model["passed"], &model["failed"]],
                [1, 0, 0]
            );
            assert_eq!(server.requests().len(), requests, "{status}");
        }
    }
}

#[test]
fn a_repeated_run_pays_only_for_what_is_new() {
    let (sandbox, server) = (
        sandbox(json!({"expected_tool": "search"})),
        Server::start(calls_search),
    );
    for (flags, total) in [("", 2), ("", 2), ("--repeat 3", 6), ("--no-cache", 8)] {
        eval(&sandbox, "openai", &server, flags).exits(0);
        assert_eq!(server.requests().len(), total, "{flags}");
    }
}

#[test]
fn prose_is_judged_by_a_model_or_not_at_all() {
    let case = json!({"expected_tool": "search", "expected_behavior": "Apologizes"});
    for (verdict, code) in [
        ("PASS. It does.", 0),
        ("FAIL: it does not pass.", 1),
        ("Hmm.", 2),
    ] {
        let server = Server::start(move |request| match request.body["model"] == "judge" {
            true => completion(request, verdict, &[]),
            false => calls_search(request),
        });
        eval(
            &sandbox(case.clone()),
            "openai",
            &server,
            "--judge anthropic:judge",
        )
        .exits(code);
        let run = eval(&sandbox(case.clone()), "openai", &server, "--json").exits(2);
        assert_eq!(run.column("results", "outcome"), ["not-judged"]);
    }
}

#[test]
fn cases_are_checked_before_any_model_is_asked() {
    let sandbox = sandbox(
        json!({"expected_tool": "serach", "expected_parms": {}, "base_url": "http://elsewhere"}),
    );
    let run = sandbox
        .run("eval --cases cases.yaml --dry-run")
        .exits(1)
        .says("missing tool: \"serach\"");
    run.says("Did you mean \"expected_params\"?")
        .says("\"base_url\" is ignored");
    sandbox
        .run("eval --cases cases.yaml --model openai:m")
        .exits(2)
        .says("Set OPENAI_API_KEY");
    sandbox
        .write("cases.yaml", "cases:\n  - id: a\n  - id: a\n")
        .run("eval --cases cases.yaml --mock")
        .exits(2)
        .says("cases.yaml:3");
}

#[test]
fn the_mock_is_labelled_deterministic_and_filtered() {
    let mock = |flags: &str| {
        let arguments = format!("eval --cases cases --mock --min-pass-rate 0.5 {flags}");
        Sandbox::new()
            .command(&arguments)
            .current_dir(project_file("examples/coffee"))
            .run()
    };
    assert_eq!(mock("--json").exits(0).stdout, mock("--json").stdout);
    for format in ["text", "json", "github-markdown"] {
        mock(&format!("--format {format}")).says("not a model");
    }
    assert!(
        mock("--json --dry-run")
            .exits(0)
            .column("cases", "id")
            .len()
            >= 24
    );
    assert_eq!(
        mock("--json --layer safety --tag chinese --criticality P0").column("results", "id"),
        ["hesitation-zh"]
    );
}

#[test]
fn a_baseline_fails_on_a_supported_drop_or_a_lost_p0_but_not_on_one_flip() {
    for (criticality, lost, code, message) in [
        ("P1", 1, 0, "Within noise"),
        ("P1", 5, 1, "p = 0.031"),
        ("P0", 1, 1, "every repeat"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .json("base.json", described(&[("get_menu", "tea coffee")]))
            .json(SNAPSHOT, described(&[("get_menu", "tea")]));
        sandbox.json(
            "cases.yaml",
            cases(
                criticality,
                &[("tea", "get_menu", 4), ("coffee", "get_menu", lost)],
            ),
        );
        eval(
            &sandbox,
            "openai",
            &Server::start(literal_reader),
            "--baseline base.json",
        )
        .exits(code)
        .says(message)
        .says("coffee-0");
    }
}

#[test]
fn a_p0_flip_that_does_not_repeat_is_noise() {
    let sandbox = sandbox(json!({"expected_tool": "search", "criticality": "P0"}));
    let mut asked = 0;
    let server = Server::start(move |request| {
        asked += 1;
        if asked == 2 {
            completion(request, "No.", &[])
        } else {
            calls_search(request)
        }
    });
    eval(
        sandbox.json("base.json", search(40)),
        "openai",
        &server,
        "--baseline base.json --max-replies 1",
    )
    .exits(0)
    .says("3/3 → 2/3");
}

#[test]
fn the_action_evaluates_only_changed_tools_and_only_with_a_key() {
    let origin = Sandbox::repository(described(&[("get_menu", "tea coffee")]));
    origin
        .json("cases/menu.yaml", cases("P0", &[("coffee", "get_menu", 1)]))
        .commit();
    let (github, server) = (GitHub::new(origin), Server::start(literal_reader));
    let run = |key: &str| {
        let mut job = github
            .pull_request_job()
            .input("eval-cases", "cases")
            .input("eval-models", "anthropic:m");
        job.command
            .env("ANTHROPIC_BASE_URL", &server.url)
            .env("ANTHROPIC_API_KEY", key);
        job.run()
    };
    run(KEY).exits(0).says("no tool changed");
    github
        .origin
        .json(SNAPSHOT, described(&[("get_menu", "tea")]))
        .commit();
    run("").exits(0);
    assert_contains(&github.bodies()[0], "Skipped");
    assert_eq!(server.requests().len(), 0);
    run(KEY).exits(1);
    for part in ["failed: 1 model regression", "coffee-0", "3/3 → 0/3"] {
        assert_contains(&github.bodies()[0], part);
    }
}

#[test]
fn a_failure_shows_the_calls_of_its_own_turn() {
    let turn = |user| json!({"user": user, "expected_params": {"limit": 5}});
    let server = Server::start(|request| match last_message(request) {
        said if said.contains("second") => calls_once(request, &[("search", json!({"limit": 6}))]),
        _ => calls_search(request),
    });
    let run = eval(
        &sandbox(json!({"dialogue": [turn("first"), turn("second")]})),
        "openai",
        &server,
        "",
    )
    .exits(1);
    run.says("turn 2").says(r#"call: search({"limit":6})"#);
}

#[test]
fn an_evaluation_that_fails_leaves_the_report_of_the_gate() {
    let origin = Sandbox::repository(search(100));
    origin
        .json(SNAPSHOT, search(50))
        .write("cases/broken.yaml", "cases: [")
        .commit();
    let github = GitHub::new(origin);
    let mut job = github
        .pull_request_job()
        .input("eval-cases", "cases")
        .input("eval-models", "anthropic:m");
    job.command
        .env("ANTHROPIC_BASE_URL", &github.server.url)
        .env("ANTHROPIC_API_KEY", KEY);
    job.run().exits(2);
    for part in ["fell from 100 to 50", "broken.yaml"] {
        assert_contains(&github.bodies()[0], part);
    }
}

#[test]
fn a_misspelt_forbidden_tool_fails_its_case() {
    let server = Server::start(|request| completion(request, "Done.", &[]));
    eval(
        &sandbox(json!({"expected_not_tool": "serch"})),
        "openai",
        &server,
        "",
    )
    .exits(1)
    .says("serch");
}

#[test]
fn each_server_answers_for_its_own_tool_of_a_shared_name() {
    for first in ["Lists tea", "Lists tea leaves"] {
        let menu = |text: &str| described(&[("get_menu", text)]);
        let origin = Sandbox::repository(menu("Lists tea"));
        origin.git("switch main");
        origin
            .json("other/mcp-tools.json", menu("Lists tea"))
            .json("cases.yaml", cases("P0", &[("tea", "get_menu", 1)]))
            .commit();
        origin.git("switch --force-create work");
        origin
            .json(SNAPSHOT, menu(first))
            .json("other/mcp-tools.json", menu("Does it all"))
            .commit();
        let server = Server::start(literal_reader);
        let github = GitHub::new(origin);
        let mut job = github
            .pull_request_job()
            .input("eval-cases", "cases.yaml")
            .input("eval-models", "anthropic:m");
        job.command
            .env("ANTHROPIC_BASE_URL", &server.url)
            .env("ANTHROPIC_API_KEY", KEY)
            .env("ANTHROPIC_WORKSPACE_ID", "ws-1");
        job.run().exits(1);
        assert_eq!(
            server.requests()[0].header("anthropic-workspace-id"),
            Some("ws-1")
        );
    }
}

#[test]
fn a_parameter_that_is_refused_with_422_is_respelled() {
    let server = Server::start(|request| {
        if request.body["max_tokens"] == 8_192 {
            return completion(request, "Done.", &[]);
        }
        Response::new(
            422,
            json!({"message": {"detail": [{"loc": ["body", "max_completion_tokens"]}]}}),
        )
    });
    eval(
        &sandbox(json!({"expected_not_tool": "*"})),
        "openai",
        &server,
        "",
    )
    .exits(0);
}
