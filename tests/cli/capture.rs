//! `snapshot`, over stdio and Streamable HTTP.

use serde_json::{Value, json};

use crate::support::http::{Response, Server};
use crate::support::mcp::{HEARD, respond, server, snapshot};
use crate::support::{Runnable, SNAPSHOT, Sandbox, search, tool, with};

/// Unsorted, over three pages, with keys and numbers that a typed client would lose.
fn tools() -> Value {
    let exact: Value =
        serde_json::from_str(r#"{"n": {"maximum": 18446744073709551617, "multipleOf": 0.10}}"#)
            .unwrap();
    let unusual = json!({"x-vendor": {"a": null}, "annotations": {"costHint": 3}});
    ["e", "b", "a", "d", "c"]
        .map(|name| with(tool(name, exact.clone()), unusual.clone()))
        .into()
}

fn assert_holds_the_tools(sandbox: &Sandbox) {
    let mut sorted = tools();
    sorted
        .as_array_mut()
        .unwrap()
        .sort_by_key(|tool| tool["name"].to_string());
    assert_eq!(
        serde_json::from_str::<Value>(&sandbox.read(SNAPSHOT)).unwrap()["tools"],
        sorted
    );
}

#[test]
fn every_revision_gives_the_same_complete_file() {
    let capture = |revision| {
        let sandbox = Sandbox::new();
        snapshot(
            &sandbox,
            "",
            json!({"tools": tools(), "revision": revision}),
        )
        .run()
        .exits(0)
        .says("Wrote 5 tools");
        assert_holds_the_tools(&sandbox);
        sandbox.read(SNAPSHOT)
    };
    let files = [
        "2024-11-05",
        "2025-03-26",
        "2025-06-18",
        "2025-11-25",
        "2026-07-28",
    ]
    .map(capture);
    assert!(files.iter().all(|file| *file == files[0]));
}

#[test]
fn http_answers_may_be_json_or_events_with_or_without_a_session() {
    for (revision, streams) in [
        ("2025-06-18", true),
        ("2025-11-25", false),
        ("2026-07-28", false),
    ] {
        let script = json!({"tools": tools(), "revision": revision});
        let server = Server::start(move |request| {
            let needs_session = streams && request.body["method"] != "initialize";
            match respond(&script, &request.body) {
                _ if needs_session && request.header("mcp-session-id") != Some("s1") => {
                    Response::new(400, "")
                }
                None => Response::new(202, ""),
                Some(answer) if !streams => {
                    Response::new(200, answer).header("content-type", "application/json")
                }
                Some(answer) => Response::new(
                    200,
                    format!(": ping\n\nid: 1\ndata:\n\nevent: message\ndata: {answer}\n\n"),
                )
                .header("content-type", "text/event-stream")
                .header("mcp-session-id", "s1"),
            }
        });
        let sandbox = Sandbox::new();
        sandbox
            .command(&format!(
                "snapshot --url {} --header x-team:blue",
                server.url
            ))
            .env("MCP_TOKEN", "t0ken")
            .run()
            .exits(0);
        assert_holds_the_tools(&sandbox);
        for request in server.requests() {
            assert_eq!(
                [request.header("authorization"), request.header("x-team")],
                [Some("Bearer t0ken"), Some("blue")]
            );
        }
    }
}

#[test]
fn a_refused_token_is_explained_and_never_printed() {
    let server = Server::start(|request| {
        Response::new(
            401,
            json!({"error": {"message": request.header("authorization")}}),
        )
    });
    let run = Sandbox::new()
        .command(&format!("snapshot --url {}", server.url))
        .env("MCP_TOKEN", "hunter2hunter2")
        .run();
    run.exits(2)
        .says("401")
        .says("MCP_TOKEN")
        .never_says("hunter2");
}

#[test]
fn check_writes_nothing_and_minds_only_real_changes() {
    let sandbox = Sandbox::new();
    let check = |tools| snapshot(&sandbox, "--check", json!({"tools": tools})).run();
    check(search(100)).exits(2).says("nothing to check");
    let saved = sandbox.json(SNAPSHOT, search(100)).read(SNAPSHOT);
    check(json!([tool(
        "search",
        json!({"limit": {"exclusiveMaximum": 101, "type": ["integer"]}})
    )]))
    .exits(0)
    .says("up to date");
    check(search(200))
        .exits(1)
        .says("rose from 100 to 200")
        .says("mcp-evolution snapshot -- ");
    assert_eq!(sandbox.read(SNAPSHOT), saved);
}

#[test]
fn a_failing_server_gives_a_clear_error_and_leaves_the_file() {
    let table = [
        (json!({"crashes": true}), 60, "exit status: 3"),
        (json!({}), 2, "within 2 s"),
        (
            json!({"tools": [], "paging": "circular"}),
            60,
            "pages for ever",
        ),
        (
            json!({"tools": [], "paging": "endless"}),
            2,
            "cannot capture",
        ),
    ];
    for (script, timeout, message) in table {
        let sandbox = Sandbox::new();
        sandbox.write(SNAPSHOT, "earlier");
        let mut command = snapshot(
            &sandbox,
            &format!("--timeout {timeout}"),
            with(script, json!({"stderr": "bad key sk-12345678"})),
        );
        command
            .env("SERVICE_API_KEY", "sk-12345678")
            .run()
            .exits(2)
            .says(message)
            .says("| bad key ***");
        assert_eq!(sandbox.read(SNAPSHOT), "earlier");
    }
    Sandbox::new()
        .run("snapshot -- no-such-server")
        .exits(2)
        .says("cannot start \"no-such-server\"");
}

#[test]
fn an_empty_list_replaces_tools_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.json(SNAPSHOT, search(1));
    snapshot(&sandbox, "", json!({"tools": []}))
        .run()
        .exits(2)
        .says("--allow-empty");
    snapshot(&sandbox, "--allow-empty", json!({"tools": []}))
        .run()
        .exits(0);
    assert_eq!(sandbox.read(SNAPSHOT), "[]\n");
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_is_left_after_success_or_ctrl_c() {
    use rustix::process::{Pid, Signal, kill_process};

    use crate::support::mcp::PIDS;

    for (script, code) in [
        (json!({"spawns": true, "tools": tools()}), 0),
        (json!({"spawns": true}), 2),
    ] {
        let sandbox = Sandbox::new();
        let mut child = snapshot(&sandbox, "", script)
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        while !std::fs::read_to_string(sandbox.path(PIDS)).is_ok_and(|pids| pids.ends_with('\n')) {
            assert!(child.try_wait().unwrap().is_none() || sandbox.path(PIDS).exists());
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        if code != 0 {
            kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        }
        assert_eq!(child.wait().unwrap().code(), Some(code));
        for pid in sandbox.read(PIDS).split_whitespace() {
            assert!(
                !std::path::Path::new("/proc").join(pid).exists(),
                "{pid} is still there"
            );
        }
    }
}

fn whole() -> Value {
    let resource = |uri| json!({"uri": uri, "name": uri, "size": 9, "annotations": {"lastModified": "2026-01-01T00:00:00Z"}});
    json!({
        "tools": search(100), "instructions": "Search first.",
        "prompts": [{"name": "summary"}, {"name": "review", "arguments": [{"name": "code"}]}, {"name": "plan"}],
        "resources": [resource("data://2"), resource("docs://guide"), resource("data://1")],
        "capabilities": {"tools": {}, "prompts": {}, "resources": {}},
    })
}

#[test]
fn a_new_file_holds_the_whole_server_and_an_old_one_keeps_its_form() {
    let fresh = Sandbox::new();
    snapshot(&fresh, "", whole())
        .run()
        .exits(0)
        .says("1 tool, 3 prompts and 3 resources");

    let sandbox = Sandbox::new();
    snapshot(&sandbox, "--tools-only", whole()).run().exits(0);
    snapshot(&sandbox, "", whole()).run().exits(0);
    assert!(sandbox.read(SNAPSHOT).starts_with('['));
    snapshot(&sandbox, "--all --skip-resources data://*", whole())
        .run()
        .exits(0);
    let first = sandbox.read(SNAPSHOT);
    let saved: Value = serde_json::from_str(&first).unwrap();
    assert_eq!(
        saved["resources"],
        json!([{"uri": "docs://guide", "name": "docs://guide"}])
    );
    assert_eq!(
        [&saved["prompts"][0]["name"], &saved["instructions"]],
        ["plan", "Search first."]
    );
    snapshot(&sandbox, "--skip-resources data://*", whole())
        .run()
        .exits(0);
    assert_eq!(sandbox.read(SNAPSHOT), first);
    let fewer = with(whole(), json!({"prompts": []}));
    snapshot(&sandbox, "--check --skip-resources data://*", fewer)
        .run()
        .exits(1)
        .says("prompt was removed");
}

#[test]
fn an_empty_cursor_is_followed_and_ends_a_list_only_when_nothing_new_comes() {
    for paging in ["blank second", "blank last"] {
        let sandbox = Sandbox::new();
        snapshot(&sandbox, "", json!({"tools": tools(), "paging": paging}))
            .run()
            .exits(0);
        assert_holds_the_tools(&sandbox);
    }
}

#[test]
fn a_server_without_tools_is_a_server() {
    let script =
        json!({"tools": false, "prompts": [{"name": "plan"}], "capabilities": {"prompts": {}}});
    snapshot(&Sandbox::new(), "--all", script)
        .run()
        .exits(0)
        .says("0 tools and 1 prompt");
}

#[test]
fn a_respelling_that_lint_faults_makes_the_file_stale() {
    let script = |field| json!({"tools": [tool("search", json!({"filter": field}))]});
    let sandbox = Sandbox::new();
    snapshot(&sandbox, "", script(json!({}))).run().exits(0);
    snapshot(&sandbox, "--check", script(json!(true)))
        .run()
        .exits(1)
        .says("other lint findings");
}

#[test]
fn declared_variants_are_captured_together_and_share_an_entry() {
    let entry = |name: &str| {
        format!(
            "[[server]]\nsnapshot = \"{name}.json\"\ncommand = {}\nenv = {{ SCRIPT = \"{name}.script\" }}\n",
            json!(server())
        )
    };
    let repository = Sandbox::configured(&(entry("full") + &entry("lite")), json!([]));
    let serve = |maximum| {
        repository.json(
            "full.script",
            json!({"tools": [search(maximum)[0], tool("get_time", json!({}))]}),
        );
        repository.json("lite.script", json!({"tools": search(maximum)}))
    };
    serve(100)
        .run("snapshot")
        .exits(0)
        .says("2 tools to full.json")
        .says("1 tool to lite.json");
    repository.commit();
    serve(50)
        .run("snapshot --check")
        .exits(1)
        .says("full.json is stale")
        .says("lite.json is stale");
    repository.run("check --base-ref HEAD").exits(0);
    repository.run("snapshot").exits(0);
    let run = repository
        .run("check --base-ref HEAD --format github-markdown")
        .exits(1)
        .says("`full.json` and `lite.json`");
    assert_eq!(run.stdout.matches("This call now fails").count(), 1);
}

#[test]
fn the_client_declares_what_servers_key_on_and_declines_their_requests() {
    let params = json!({"messages": [], "maxTokens": 1});
    let request =
        json!({"jsonrpc": "2.0", "id": "s1", "method": "sampling/createMessage", "params": params});
    let sandbox = Sandbox::new();
    snapshot(&sandbox, "", json!({"tools": search(1), "asks": request}))
        .run()
        .exits(0);
    let heard: Vec<Value> = sandbox
        .read(HEARD)
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert!(
        ["roots", "sampling", "elicitation"]
            .iter()
            .all(|key| heard[0][key].is_object()),
        "{}",
        heard[0]
    );
    assert!(
        heard[1]["id"] == "s1" && heard[1]["error"].is_object(),
        "{}",
        heard[1]
    );
}

#[test]
fn a_capture_keeps_what_else_its_file_holds_or_refuses() {
    let script = json!({"tools": tools()});
    let sandbox = Sandbox::new();
    sandbox.json(
        SNAPSHOT,
        json!({"name": "shop", "tools": [{"name": "old"}], "license": "MIT"}),
    );
    snapshot(&sandbox, "", script.clone()).run().exits(0);
    let kept: Value = serde_json::from_str(&sandbox.read(SNAPSHOT)).unwrap();
    assert!(
        kept.as_object()
            .unwrap()
            .keys()
            .eq(["name", "tools", "license"])
    );
    snapshot(&sandbox, "--check", script.clone()).run().exits(0);

    sandbox.write("tools.yaml", "# Ours\n- name: old\n");
    snapshot(&sandbox, "-o tools.yaml", script.clone())
        .run()
        .exits(0);
    assert!(sandbox.read("tools.yaml").starts_with("# Ours\n- name"));

    let listing =
        json!({"request": {"method": "tools/list"}, "response": {"result": {"tools": []}}});
    let refused = [
        json!({"interactions": [listing]}).to_string(),
        json!({"name": "shop", "scripts": {}}).to_string(),
        "{\n  \"license\": \"MIT\",\n<<<<<<< ours\n  \"tools\": []\n".to_owned(),
    ];
    for text in refused {
        snapshot(sandbox.write(SNAPSHOT, &text), "", script.clone())
            .run()
            .exits(2)
            .says("was left as it is");
        assert_eq!(sandbox.read(SNAPSHOT), text);
    }
}

#[test]
fn a_secret_is_hidden_before_its_text_is_cut() {
    let key = format!("{}\n{}", "first-line-".repeat(200), "second-line");
    let script = json!({"stderr": format!("Bad key {key}"), "crashes": true});
    let run = snapshot(&Sandbox::new(), "", script)
        .env("API_KEY", key)
        .run();
    run.exits(2).says("Bad key ***").never_says("-line");
}

#[test]
fn a_server_that_bends_the_rules_is_captured_with_a_warning() {
    let table = [
        (
            json!({"prompts": false, "capabilities": {"tools": {}, "prompts": {}}}),
            "does not know prompts/list",
        ),
        (json!({"strict": true}), "asked as one without capabilities"),
    ];
    for (script, warning) in table {
        let script = with(script, json!({"tools": tools()}));
        snapshot(&Sandbox::new(), "--all", script)
            .run()
            .exits(0)
            .says(warning)
            .says("Wrote 5 tools");
    }
}

#[test]
fn python_gets_a_fixed_hash_seed_unless_the_user_set_one() {
    let needs = |seed: &str| json!({"tools": tools(), "needs": {"PYTHONHASHSEED": seed}});
    snapshot(&Sandbox::new(), "", needs("0"))
        .run()
        .says("Wrote 5 tools");
    snapshot(&Sandbox::new(), "", needs("7"))
        .env("PYTHONHASHSEED", "7")
        .run()
        .says("Wrote 5 tools");
}

fn events(text: String) -> Response {
    Response::new(200, text).header("content-type", "text/event-stream")
}

#[test]
fn a_closed_stream_is_resumed() {
    let script = json!({"tools": tools()});
    let mut held = Value::Null;
    let server = Server::start(move |request| match respond(&script, &request.body) {
        Some(answer) => {
            held = answer;
            events("id: 7\nretry: 1\ndata:\n\n".into())
        }
        None if request.header("last-event-id") == Some("7") => events(format!("data: {held}\n\n")),
        None => Response::new(202, ""),
    });
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("snapshot --url {}", server.url))
        .exits(0);
    assert_holds_the_tools(&sandbox);
}

#[test]
fn the_older_transport_and_oauth_are_named_with_their_bridge() {
    let older = Server::start(|request| match request.method.as_str() {
        "GET" => events("event: endpoint\ndata: /messages\n\n".into()),
        _ => Response::new(405, ""),
    });
    let run = Sandbox::new().run(&format!("snapshot --url {}/sse?key=hunter2", older.url));
    run.exits(2).says("HTTP+SSE").says(&format!(
        "mcp-remote {}/sse --transport sse-only",
        older.url
    ));
    let guarded = Server::start(|_| {
        Response::new(401, "").header("www-authenticate", "Bearer resource_metadata=\"/a\"")
    });
    Sandbox::new()
        .run(&format!("init --url {}", guarded.url))
        .exits(2)
        .says("OAuth")
        .says("mcp-remote");
}
