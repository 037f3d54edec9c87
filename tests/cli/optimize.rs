//! `optimize`, with a scripted rewriter and a model that reads descriptions literally.

use serde_json::{Value, json};

use crate::support::http::Server;
use crate::support::provider::{cases, completion, described, literal_reader};
use crate::support::{Run, Runnable, SNAPSHOT, Sandbox, project_file};

/// The rewriter always proposes `text`. At first the tea cases pass and the coffee cases fail.
fn optimize(text: String, criticality: &str, [tea, coffee]: [usize; 2]) -> (Run, Sandbox, Server) {
    let server = Server::start(move |request| match request.body["model"] == "writer" {
        true => completion(
            request,
            "",
            &[(
                "set_description",
                json!({"tool": "get_menu", "description": text}),
            )],
        ),
        false => literal_reader(request),
    });
    let sandbox = Sandbox::new();
    sandbox.json(
        SNAPSHOT,
        described(&[("get_menu", "Lists tea"), ("get_time", "Tells the time")]),
    );
    sandbox.json(
        "cases.yaml",
        cases(
            criticality,
            &[("tea", "get_menu", tea), ("coffee", "get_menu", coffee)],
        ),
    );
    let models = format!(
        "--model openai:reader --optimizer-model anthropic:writer --base-url {}",
        server.url
    );
    (
        sandbox
            .run(&format!(
                "optimize --cases cases.yaml {models} --output best.yaml --json"
            ))
            .exits(0),
        sandbox,
        server,
    )
}

#[test]
fn a_better_description_is_kept_and_measured_on_cases_that_the_rewriter_never_saw() {
    let (run, sandbox, server) = optimize("Lists tea and coffee".into(), "P1", [0, 20]);
    let report = run.json();
    assert_eq!(
        [
            &report["test"]["before"]["passed"],
            &report["test"]["after"]["passed"]
        ],
        [0, 5]
    );
    assert_eq!(
        report["edits"],
        json!([{"tool": "get_menu", "before": "Lists tea", "after": "Lists tea and coffee"}])
    );
    let [prompt] = &server
        .requests()
        .into_iter()
        .filter(|it| it.body["model"] == "writer")
        .collect::<Vec<_>>()[..]
    else {
        panic!("it stops at 98%")
    };
    assert_eq!(
        (0..20)
            .filter(|index| prompt.body.to_string().contains(&format!("t{index}x")))
            .count(),
        10
    );
    assert_eq!(
        sandbox
            .run("diff mcp-tools.json best.yaml --json")
            .exits(0)
            .json()["bump"],
        "patch"
    );
}

#[test]
fn an_edit_that_fails_a_guard_is_reverted_and_three_idle_rounds_end_the_search() {
    let table = [
        (
            "Lists tea and juice".to_owned(),
            "P1",
            "validation went from",
        ),
        (
            "Lists tea, or coffee please now for table".to_owned(),
            "P1",
            "pastes",
        ),
        (
            "Lists tea and coffee\u{202e}".to_owned(),
            "P1",
            "lint error",
        ),
        ("tea coffee ".repeat(100), "P1", "growth limit"),
        ("Lists coffee".to_owned(), "P0", "loses a P0"),
    ];
    for (text, criticality, reason) in table {
        let (run, sandbox, _) = optimize(text, criticality, [2, 12]);
        assert_eq!(run.column("rounds", "kept"), [false; 3]);
        assert_eq!(run.says(reason).json()["test"], Value::Null);
        assert_eq!(
            sandbox.run("diff mcp-tools.json best.yaml --json").json()["bump"],
            "none"
        );
    }
}

#[test]
fn the_mock_runs_the_whole_loop_without_a_key() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("optimize --cases cases --mock --output");
    let run = command
        .arg(sandbox.path("best.json"))
        .current_dir(project_file("examples/coffee"))
        .run();
    run.exits(0)
        .says("Mock run")
        .says("Round 1")
        .says("Test split, which no decision used");
    sandbox.run("lint best.json").exits(0);
}

#[test]
fn a_small_gain_may_be_chance_and_the_rewriter_hears_why_an_edit_went() {
    for (coffee, may_be_chance) in [(12, true), (60, false)] {
        let (run, ..) = optimize("Lists tea and coffee".into(), "P1", [12, coffee]);
        assert_eq!(
            run.json()["test"]["mayBeChance"],
            may_be_chance,
            "{}",
            run.stdout
        );
    }
    let (_, _, server) = optimize("Lists green tea".into(), "P1", [8, 8]);
    let requests = server.requests();
    let last = requests
        .iter()
        .rfind(|request| request.body["model"] == "writer")
        .unwrap();
    assert!(last.body.to_string().contains("validation went from"));
}
