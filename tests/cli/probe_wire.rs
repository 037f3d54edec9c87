//! `probe`: the start, the messages, both eras and HTTP.

use serde_json::{Value, json};

use crate::support::http::{Response, Server};
use crate::support::live::{Live, answer, command, reader, response, says, writer};
use crate::support::{CONFIG, Runnable, with};

#[test]
fn a_server_that_does_not_list_is_a_finding_and_nothing_reads_as_checked() {
    let live = Live::simple();
    let refusal = json!({"error": {"code": -32603, "message": "No database"}});
    let table = [
        ("initialize", json!("dies"), "Crashed on"),
        ("initialize", json!("hangs"), "within 2 s"),
        (
            "tools/list",
            refusal,
            "tools/list failed with the error -32603: No database",
        ),
        (
            "tools/list",
            json!({"result": {"tools": [reader("get"), reader("get")]}}),
            "duplicate tool name",
        ),
    ];
    for (method, answer, message) in table {
        let timeout = if answer == "hangs" { 2 } else { 60 };
        let run = live.probe(
            &format!("--json --timeout {timeout}"),
            json!({"answers": {method: [answer]}}),
        );
        assert_eq!(run.column("findings", "rule"), ["no-start"]);
        assert_eq!(run.json()["reached"], json!({"count": 0, "of": 1}));
        run.exits(1)
            .says(message)
            .says("server-down")
            .says("not-compared");
    }
    live.sandbox
        .run("probe -- no-such-server")
        .exits(1)
        .says("Cannot start \"no-such-server\"");
}

#[test]
fn a_message_must_fit_the_schema_of_its_revision() {
    let block = |block: Value| json!({"result": {"content": [block]}});
    let fine = |before: Value| with(says(json!("Fine")), json!({"before": before}));
    let link = json!({"type": "resource_link", "uri": "n://1", "name": "1"});
    let table = [
        (json!({"result": []}), "has an array at `/result`"),
        (json!({"result": {}}), "lacks `/result/content`"),
        (
            json!({"result": {"content": [], "isError": null}}),
            "has null at `/result/isError`",
        ),
        (
            json!({"result": {"content": [], "structuredContent": []}}),
            "which must be an object",
        ),
        (
            json!({"result": {"content": []}, "error": null}),
            "both a result and an error",
        ),
        (json!({"error": "Broken"}), "has a string at `/error`"),
        (
            with(says(json!("Fine")), json!({"jsonrpc": "1.0"})),
            "which must be 2.0",
        ),
        (
            block(json!({"type": "blob"})),
            "has `blob` at `/result/content/0/type`",
        ),
        (
            block(json!({"type": "text", "text": 1})),
            "has a number at `/result/content/0/text`",
        ),
        (
            block(json!({"type": "image", "data": "data:image/png;base64,AA", "mimeType": ""})),
            "no base64",
        ),
        (
            fine(json!({"jsonrpc": "2.0", "id": null, "result": {}})),
            "answered a notification",
        ),
        (
            fine(json!({"jsonrpc": "2.0", "id": 99, "result": {}})),
            "no open request",
        ),
        (
            fine(json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {}})),
            "lacks `/params/level`",
        ),
    ];
    let live = Live::simple();
    for (answer, message) in table {
        let run = live.answering("--json", answer).exits(1).says(message);
        assert_eq!(run.column("findings", "rule"), ["invalid-message"]);
    }
    let answers = json!({"get": [block(link)]});
    live.probe("", json!({"answers": answers})).exits(0);
    live.probe("", json!({"answers": answers, "revision": "2025-03-26"}))
        .exits(1)
        .says("revision 2025-03-26");
}

#[test]
fn other_output_is_one_finding_and_snapshot_warns_of_it() {
    let live = Live::simple();
    for line in [
        json!("Ready {now}"),
        json!({"level": 30, "id": 1, "method": "GET"}),
    ] {
        let listing = json!({"before": line, "result": {"tools": [reader("get")]}});
        let answers = json!({"tools/list": [listing], "get": [with(says(json!("Fine")), json!({"before": line}))]});
        let run = live
            .probe("--json", json!({"answers": answers}))
            .exits(1)
            .says("3 lines");
        assert_eq!(
            run.column("findings", "details"),
            [json!([line
                .as_str()
                .map_or(line.to_string(), str::to_owned)])]
        );
        live.sandbox
            .run("snapshot")
            .exits(0)
            .says("warning: `probe` would fail this as stray-output");
    }
}

#[test]
fn a_flood_a_huge_reply_and_a_request_each_end_cleanly() {
    let live = Live::simple();
    live.answering("--timeout 3", json!("floods"))
        .exits(1)
        .says("no-answer")
        .says("stray-output");
    live.answering("", json!("overflows"))
        .exits(1)
        .says("limit of 64 MiB")
        .says("Failed: 1 error");
    let request =
        json!({"jsonrpc": "2.0", "id": 3, "method": "sampling/createMessage", "params": {}});
    live.answering("", with(says(json!("Fine")), json!({"before": request})))
        .exits(0);
}

#[test]
fn the_lists_are_checked_in_the_stateless_era_too() {
    let live = Live::simple();
    let cached = json!({"ttlMs": 0, "cacheScope": "private"});
    live.probe("", json!({"stateless": cached}))
        .exits(0)
        .says("speaks MCP 2025-11-25 and 2026-07-28");
    assert_eq!(live.calls().len(), 2);
    live.probe("", json!({"stateless": {}}))
        .exits(1)
        .says("lacks `/result/ttlMs`")
        .says("Failed: 1 error");
    live.probe("", json!({"stateless": with(cached, json!({"tools": []}))}))
        .exits(0)
        .says("does not list `get`");
    for reaction in [json!("dies"), json!("hangs"), json!({"result": {}})] {
        let run = live.probe("", json!({"answers": {"server/discover": [reaction]}}));
        run.exits(0).says("speaks MCP 2025-11-25, and");
    }
}

fn over_http(script: Value, status_of_calls: u16) -> Server {
    Server::start(move |request| {
        if request.body.get("id").is_none() {
            return Response::new(202, "");
        }
        if request.body["method"] == "tools/call" && status_of_calls != 200 {
            return Response::new(status_of_calls, "");
        }
        let body = response(&request.body, answer(&script, &request.body, 0));
        Response::new(200, body).header("content-type", "application/json")
    })
}

#[test]
fn a_call_over_http_is_never_sent_again() {
    for status in [429, 503] {
        let server = over_http(json!({"tools": [reader("get")]}), status);
        let run = Live::simple()
            .sandbox
            .run(&format!("probe --url {}", server.url));
        run.exits(1)
            .says("no-answer")
            .says(&format!("HTTP {status}"));
        let calls = server
            .requests()
            .into_iter()
            .filter(|request| request.body["method"] == "tools/call");
        assert_eq!(calls.count(), 1);
    }
    let server = Server::start(|_| Response::new(401, ""));
    Live::simple()
        .sandbox
        .run(&format!("probe --url {}", server.url))
        .exits(2)
        .says("MCP_TOKEN");
}

#[test]
fn a_stateless_call_repeats_its_name_and_its_marked_arguments_in_headers() {
    let schema = json!({"type": "object", "properties": {"city": {"type": "string", "x-mcp-header": "City"}}});
    let tools = json!([with(reader("get"), json!({"inputSchema": schema}))]);
    let refusal = json!({"error": {"code": -32022, "message": "Unsupported"}});
    let stateless = json!({"ttlMs": 0, "cacheScope": "public"});
    let server = over_http(
        json!({"tools": tools, "stateless": stateless, "answers": {"initialize": [refusal]}}),
        200,
    );
    let live = Live::new(tools, "- {tool: get, arguments: {city: Köln}}", "");
    live.sandbox
        .run(&format!("probe --url {}", server.url))
        .exits(0)
        .says("speaks MCP 2026-07-28, and");
    let call = server.requests().pop().unwrap();
    let headers = [
        "mcp-protocol-version",
        "mcp-method",
        "mcp-name",
        "mcp-param-city",
    ]
    .map(|name| call.header(name).unwrap());
    assert_eq!(
        headers,
        ["2026-07-28", "tools/call", "get", "=?base64?S8O2bG4=?="]
    );
}

#[test]
fn a_command_with_an_address_is_started_awaited_and_stopped() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let live = Live::new(json!([reader("get")]), "- tool: get\n- tool: get", "");
    let script = json!({"port": address.port(), "answers": {"get": ["dies", says(json!("Fine"))]}});
    let sandbox = live.follow(script).remove(CONFIG).remove("mcp-tools.json");
    let init = || {
        sandbox
            .command(&format!("init --url http://{address}/mcp --"))
            .args(command())
            .run()
    };
    init().exits(2).says("something already listens");
    drop(taken);
    init().exits(0);
    assert!(sandbox.read(CONFIG).contains("command = ") && sandbox.read(CONFIG).contains("url = "));
    sandbox
        .run("probe")
        .exits(1)
        .says("no-answer")
        .says("1 of 1 tool")
        .says("Failed: 1 error");
    assert!(std::net::TcpStream::connect(address).is_err());
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_during_a_call_ends_the_server() {
    use rustix::process::{Pid, Signal, kill_process};

    let live = Live::simple();
    let mut command = live
        .follow(json!({"answers": {"get": ["hangs"]}}))
        .command("probe");
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    while !live.sandbox.read("calls.log").ends_with('\n') {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert!(
        !std::path::Path::new("/proc")
            .join(live.sandbox.read("pid"))
            .exists()
    );
}

#[test]
fn a_call_goes_out_under_each_revision_unless_it_writes() {
    let probes = "- tool: get\n- {tool: put, writes: true}";
    let live = Live::new(json!([reader("get"), writer("put")]), probes, "");
    let cached = json!({"ttlMs": 0, "cacheScope": "private"});
    let fine = says(json!({"id": 1}));
    let broken = json!({"error": {"code": -32603, "message": "No session"}});
    let script = |answers| json!({"stateless": cached, "answers": {"get": answers}});
    live.probe("", script(json!([fine, broken, fine])))
        .exits(1)
        .says("2026-07-28");
    let names = Vec::from_iter(live.calls().iter().map(|call| call["name"].clone()));
    assert_eq!(names, ["get", "put", "get", "get"]);

    // The write took the data away, under every revision.
    live.probe("", script(json!([fine, broken]))).exits(0);
}

#[test]
fn a_stateless_question_is_answered_and_no_model_is_promised() {
    let question = json!({"result": {
        "resultType": "input_required", "requestState": "7",
        "inputRequests": {"where": {"method": "roots/list"}},
    }});
    let done = json!({"result": {"resultType": "complete", "content": []}});
    let refusal = json!({"error": {"code": -32022, "message": "Unsupported"}});
    let live = Live::simple();
    let answers = json!({"initialize": [refusal], "get": [question, done]});
    let cached = json!({"ttlMs": 0, "cacheScope": "private"});
    live.probe("", json!({"stateless": cached, "answers": answers}))
        .exits(0)
        .says("1 of 1 tool");
    let again = live.calls().pop().unwrap();
    assert_eq!(again["requestState"], "7");
    assert_eq!(again["inputResponses"], json!({"where": {"roots": []}}));
    let abilities = again["_meta"]["io.modelcontextprotocol/clientCapabilities"]
        .as_object()
        .unwrap();
    assert!(!abilities.contains_key("sampling"));
}

#[test]
fn a_lost_session_is_opened_again_and_a_missing_scope_is_a_refusal() {
    let mut calls = 0;
    let server = Server::start(move |request| {
        if request.body.get("id").is_none() {
            return Response::new(202, "");
        }
        if request.body["method"] == "tools/call" {
            calls += 1;
            if calls == 1 {
                return Response::new(404, "");
            }
            if request.body["params"]["name"] == "secret" {
                return Response::new(403, "")
                    .header("www-authenticate", "Bearer error=\"insufficient_scope\"");
            }
        }
        let script = json!({"tools": [reader("get"), reader("secret")]});
        let body = response(&request.body, answer(&script, &request.body, 0));
        Response::new(200, body)
            .header("content-type", "application/json")
            .header("mcp-session-id", calls)
    });
    let probes = "- tool: get\n- {tool: secret, fails: true}";
    let live = Live::new(json!([reader("get"), reader("secret")]), probes, "");
    live.sandbox
        .run(&format!("probe --url {}", server.url))
        .exits(0)
        .says("1 of 2 tools");
}
