//! Evaluation over several replies, the keys of MCP Harness, and drafted cases.

use serde_json::{Value, json};

use crate::eval::{eval, sandbox};
use crate::support::http::{Request, Response, Server};
use crate::support::provider::{FORMATS, THOUGHT, calls_once, completion, described, last_message};
use crate::support::{SNAPSHOT, Sandbox, assert_contains, search, tool, with};

fn shop(case: Value) -> Sandbox {
    let output = json!({"type": "object", "properties": {"store": {"const": "st-9"}}, "required": ["store"]});
    let tools = json!([
        with(
            tool("find_store", json!({})),
            json!({"outputSchema": output})
        ),
        tool("order", json!({"store": {"type": "string"}})),
        with(
            tool("redraw", json!({})),
            json!({"_meta": {"ui": {"visibility": ["app"]}}})
        ),
    ]);
    let sandbox = sandbox(case);
    sandbox.json(
        SNAPSHOT,
        json!({"tools": tools, "instructions": "Find the store first."}),
    );
    sandbox
}

/// Looks the store up, orders there, and stops.
fn agent(request: &Request) -> Response {
    let last = last_message(request);
    match last.find("st-") {
        _ if last.contains("find tea") => completion(request, "", &[("find_store", json!({}))]),
        Some(at) => completion(
            request,
            "",
            &[("order", json!({"store": &last[at..at + 4]}))],
        ),
        None => completion(request, "Ordered.", &[]),
    }
}

#[test]
fn every_wire_format_plays_a_loop_and_sends_the_reasoning_back() {
    for (provider, flags) in FORMATS {
        let (server, sandbox) = (
            Server::start(agent),
            shop(json!({"expected_tool": "order", "expected_params": {"store": "st-9"}})),
        );
        let report = eval(&sandbox, provider, &server, &format!("{flags} --json"))
            .exits(0)
            .json();
        let calls = json!([{"name": "find_store", "arguments": {}}, {"name": "order", "arguments": {"store": "st-9"}}]);
        assert_eq!(report["results"][0]["calls"], calls);
        let [first, _, last] = &server.requests()[..] else {
            panic!("{provider} {flags}")
        };
        let sent = first.body.to_string();
        assert!(
            sent.contains("Find the store first.") && !sent.contains("redraw"),
            "{sent}"
        );
        assert_eq!(last.body.to_string().matches(THOUGHT).count(), 2);
        assert!(
            flags.is_empty()
                || [&first.body["store"], &first.body["tools"][0]["strict"]] == [false; 2]
        );

        eval(
            &sandbox,
            provider,
            &server,
            &format!("{flags} --max-replies 1"),
        )
        .exits(1);
        eval(
            &shop(json!({"expected_not_tool": "order"})),
            provider,
            &server,
            flags,
        )
        .exits(1)
        .says("must not");
    }
}

#[test]
fn a_model_that_never_stops_is_stopped() {
    let turn = json!({"user": "again", "expected_tool": "search"});
    for (case, replies) in [
        (json!({"expected_tool": "search"}), 5),
        (json!({"dialogue": [turn, turn]}), 6),
    ] {
        let server = Server::start(|request| completion(request, "", &[("search", json!({}))]));
        eval(&sandbox(case), "openai", &server, "").exits(0);
        assert_eq!(server.requests().len(), replies);
    }
}

#[test]
fn results_and_system_prompts_come_from_the_case_or_a_file() {
    let wanted = json!({"expected_params": {"store": "st-2"}, "tool_results": {"find_store": "It is st-2."}});
    for (own, prompt) in [
        (json!({}), "Be brief."),
        (json!({"system_prompt": "Be kind."}), "Be kind."),
    ] {
        let (server, sandbox) = (Server::start(agent), shop(with(wanted.clone(), own)));
        eval(
            sandbox.write("system.txt", "Be brief."),
            "anthropic",
            &server,
            "--system-prompt system.txt",
        )
        .exits(0);
        assert!(
            server.requests()[0].body["system"]
                .as_str()
                .unwrap()
                .starts_with(prompt)
        );
    }
}

#[test]
fn a_reply_that_was_stopped_is_neither_scored_nor_cached() {
    let chat =
        |choice: Value| json!({"choices": [with(json!({"message": {"content": ""}}), choice)]});
    let incomplete = |reason| json!({"status": "incomplete", "incomplete_details": {"reason": reason}, "output": []});
    let table = [
        (
            0,
            json!({"stop_reason": "refusal", "content": []}),
            "refused",
        ),
        (
            0,
            json!({"stop_reason": "model_context_window_exceeded", "content": []}),
            "overflowed",
        ),
        (
            1,
            chat(json!({"finish_reason": "content_filter"})),
            "filter",
        ),
        (1, chat(json!({"finish_reason": "length"})), "cut off"),
        (1, chat(json!({"message": {"refusal": "No."}})), "refused"),
        (2, incomplete("max_output_tokens"), "cut off"),
        (
            2,
            json!({"output": [{"type": "message", "content": [{"type": "refusal"}]}]}),
            "refused",
        ),
    ];
    for (format, answer, cause) in table {
        let ((provider, flags), sandbox) = (
            FORMATS[format],
            sandbox(json!({"expected_not_tool": "search"})),
        );
        let server = Server::start(move |_| Response::new(200, &answer));
        (0..2).for_each(|_| {
            _ = eval(&sandbox, provider, &server, flags)
                .exits(2)
                .says(cause)
        });
        assert_eq!(server.requests().len(), 2);
    }
}

#[test]
fn the_keys_of_mcp_harness_are_honoured() {
    let case = json!({
        "dialogue_turns": [
            {"turn": 1, "input": "hello", "expected_not_tool": "search", "checkpoint": "Greets"},
            {"turn": 2, "input": "tea", "expected_tool": "search", "expected_params_semantic": "The limit is small"},
        ],
        "evaluation": {"must_pass": [2], "scoring": "A note"}, "optimal_steps": 1,
    });
    let server = Server::start(|request| match request.body["model"] == "judge" {
        true => completion(request, "PASS", &[]),
        false => calls_once(request, &[("search", json!({}))]),
    });
    let sandbox = Sandbox::new();
    sandbox.json(SNAPSHOT, search(5)).json("cases.yaml", case);
    let run = eval(&sandbox, "openai", &server, "--judge openai:judge --json")
        .exits(0)
        .never_says("ignored");
    assert_eq!(
        [
            run.column("results", "id"),
            run.column("results", "optimalSteps")
        ],
        [[json!("cases")], [json!(1)]]
    );
    assert_contains(
        &last_message(server.requests().last().unwrap()),
        "The limit is small",
    );
    let unchecked = crate::eval::sandbox(json!({"expected_tool": "search", "variants": []}));
    unchecked
        .run("eval --cases cases.yaml --dry-run")
        .says("\"variants\" is not checked");
}

#[test]
fn a_dry_run_flags_arguments_that_the_schema_no_longer_takes() {
    for (params, code) in [
        (json!({"limit": 50}), 0),
        (json!({"limit": 51}), 1),
        (json!({"count": 1}), 1),
    ] {
        sandbox(json!({"expected_tool": "search", "expected_params": params}))
            .run("eval --cases cases.yaml --dry-run")
            .exits(code);
    }
}

#[test]
fn a_draft_keeps_only_fair_cases_and_overwrites_nothing() {
    let server = Server::start(|request| {
        let (asked, arguments) = match last_message(request) {
            it if it.contains("get_time") => ("Call get_time", json!({})),
            it if it.contains("get_page") => ("The next page", json!({"page": "two"})),
            it if it.contains("get_mood") => {
                return Response::new(200, json!({"choices": [{"finish_reason": "length"}]}));
            }
            _ => ("Show 5 teas", json!({"limit": 5})),
        };
        completion(
            request,
            "",
            &[(
                "write_case",
                json!({"request": asked, "arguments": arguments}),
            )],
        )
    });
    let tools =
        [("get_time", "Tells the hour"), ("get_page", "Turns a leaf")].map(|(name, text)| {
            with(
                tool(name, json!({"page": {"type": "integer"}})),
                json!({"description": text}),
            )
        });
    let sandbox = Sandbox::new();
    sandbox.json(
        SNAPSHOT,
        json!([
            search(9)[0],
            tools[0],
            tools[1],
            described(&[("get_mood", "Rambles")])[0]
        ]),
    );
    let draft = format!(
        "eval --draft cases.yaml --model openai:m --base-url {}",
        server.url
    );
    sandbox.run(&draft).exits(0).says("1 case");
    let text = sandbox.read("cases.yaml");
    assert_contains(&text, "model-written");
    let case = json!({"id": "search", "user_instruction": "Show 5 teas", "expected_tool": "search", "expected_params": {"limit": 5}});
    assert_eq!(
        serde_saphyr::from_str::<Value>(&text).unwrap()["cases"],
        json!([case])
    );
    sandbox.run(&draft).exits(2).says("exists");
    assert_eq!(
        (sandbox.read("cases.yaml"), server.requests().len()),
        (text, 4)
    );
}

#[test]
fn the_mock_drafts_cases_that_tell_alike_tools_apart() {
    let sandbox = Sandbox::new();
    sandbox.json(
        SNAPSHOT,
        described(&[
            ("list_open", "Lists the open orders of a store"),
            ("list_paid", "Lists the paid orders of a store"),
        ]),
    );
    sandbox.run("eval --draft cases.yaml --mock").exits(0);
    assert_contains(&sandbox.read("cases.yaml"), "expected_not_tool: list_paid");
    sandbox.run("eval --cases cases.yaml --dry-run").exits(0);
}
