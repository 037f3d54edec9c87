//! A key goes only where its owner sent it, and nothing private is written unasked.

use serde_json::{Value, json};

use crate::support::http::{Response, Server};
use crate::support::mcp::{SCRIPT, against, respond, server, snapshot};
use crate::support::{CONFIG, Runnable, SNAPSHOT, Sandbox, assert_contains, search, tool, with};

const KEEP_SERVER: &str = "--keep support::mcp::serve";

fn remote() -> Server {
    Server::start(
        |request| match respond(&json!({"tools": search(1)}), &request.body) {
            Some(answer) => Response::new(200, answer).header("content-type", "application/json"),
            None => Response::new(202, ""),
        },
    )
}

/// A repository beside a client's file that starts the test's server with these further words.
fn with_private_client(words: &[&str], env: Value, tools: Value) -> Sandbox {
    let [command, arguments @ ..] = server();
    let arguments = Vec::from_iter(
        arguments
            .iter()
            .map(String::as_str)
            .chain(words.iter().copied()),
    );
    let project = Sandbox::new();
    project.git("init --initial-branch main");
    project
        .json(SCRIPT, json!({"tools": tools}))
        .write("warehouse/menu.json", "")
        .write(".gitignore", "client.json")
        .commit();
    let entry = json!({"command": command, "args": arguments, "env": env});
    project.json("client.json", json!({"mcpServers": {"shop": entry}}));
    project
}

#[test]
fn the_usual_token_goes_to_the_only_address_of_ones_own() {
    // What the second entry has besides its address, and whether each entry gets the token.
    let table = [
        ("vendor = true", [true, false]),
        ("", [false, false]),
        ("token-env = 'MCP_TOKEN'", [false, true]),
    ];
    for (more, expected) in table {
        let servers = [remote(), remote()];
        let entry = |number: usize| {
            format!(
                "[[server]]\nsnapshot = '{number}.json'\nurl = '{}'\n",
                servers[number].url
            )
        };
        let sandbox = Sandbox::new();
        sandbox.write(CONFIG, entry(0) + &entry(1) + more);
        for only in ["0.json", "1.json"] {
            let mut command = sandbox.command(&format!("snapshot --server {only}"));
            command.env("MCP_TOKEN", "key-4-a-test").run().exits(0);
        }
        let got_token = servers
            .each_ref()
            .map(|server| server.requests()[0].header("authorization").is_some());
        assert_eq!(got_token, expected, "{more}");
    }
}

#[test]
fn a_vendor_gets_ordinary_variables_and_its_own() {
    let table = [
        ("SHOP_KEY", "1", "", false),
        ("SHOP_KEY", "1", "env = {SHOP_KEY = '${SHOP_KEY}'}", true),
        ("npm_config_registry", "http://localhost", "", true),
        ("npm_config_registry", "http://me:pw@localhost", "", false),
    ];
    for (name, value, more, arrives) in table {
        let sandbox = Sandbox::new();
        let entry = format!(
            "[[server]]\nvendor = true\ncommand = {}\n{more}",
            json!(server())
        );
        sandbox
            .write(CONFIG, entry)
            .json(SCRIPT, json!({"tools": search(1), "needs": {name: value}}));
        sandbox.command("snapshot").env(name, value).run().exits(0);
        assert_eq!(
            sandbox.read(SNAPSHOT).contains("search"),
            arrives,
            "{value} {more}"
        );
    }
}

#[test]
fn a_server_that_its_client_has_disabled_is_not_started() {
    let table = [
        (
            ".mcp.json",
            ".claude/settings.local.json",
            json!({"disabledMcpjsonServers": ["off"]}),
        ),
        (
            ".mcp.json",
            ".claude.json",
            json!({"projects": {"HERE": {"disabledMcpServers": ["off"]}}}),
        ),
        (
            ".gemini/settings.json",
            ".gemini/settings.json",
            json!({"mcp": {"excluded": ["Off"]}}),
        ),
        (
            ".gemini/settings.json",
            ".gemini/settings.json",
            json!({"mcp": {"allowed": ["on"]}}),
        ),
        (
            ".gemini/settings.json",
            ".gemini/mcp-server-enablement.json",
            json!({"off": {"enabled": false}}),
        ),
    ];
    for (file, switch_file, switch) in table {
        let [command, arguments @ ..] = server();
        let servers = json!({"mcpServers": {"on": {"command": command, "args": arguments}, "off": {"command": "missing"}}});
        let sandbox = Sandbox::new();
        let here = json!(sandbox.path("").canonicalize().unwrap()).to_string();
        let switch = with(servers.clone(), switch)
            .to_string()
            .replace("\"HERE\"", &here);
        let entry = |name| {
            format!(
                "[[server]]\nname = '{name}'\nsnapshot = '{name}.json'\nvendor = true\nfrom = '{file}'\n"
            )
        };
        sandbox
            .json(SCRIPT, json!({"tools": search(1)}))
            .json(file, servers)
            .write(switch_file, switch)
            .write(CONFIG, entry("on") + &entry("off"));
        let run = sandbox.run("snapshot").exits(0);
        run.says("\"off\" is not started").says("to on.json");
    }
}

#[test]
fn a_word_of_a_private_file_waits_until_it_is_kept() {
    let words = [
        "--",
        "--verbose",
        "warehouse/menu.json",
        "./warehouse",
        "warehouse",
        "-pswordfish",
        "--mode=fast",
    ];
    let project = with_private_client(&words, json!({}), search(1));
    let run = project
        .run(&format!("init --from client.json {KEEP_SERVER}"))
        .exits(2);
    run.says(
        "argument 9 of \"shop\"\n  argument 10 of \"shop\"\n  argument 11 of \"shop\"\nPass --keep",
    )
    .never_says("argument 8")
    .never_says("swordfish");
    assert!(!project.path(CONFIG).exists());

    let flags = format!("{KEEP_SERVER} --keep warehouse --keep --mode=fast --env SECRET_WORD");
    let mut init = project.command(&format!("init --from client.json {flags}"));
    init.env("SECRET_WORD", "-pswordfish").run().exits(0);
    assert_contains(
        &project.read(CONFIG),
        r#""./warehouse", "warehouse", "${SECRET_WORD:-placeholder}", "--mode=fast"]"#,
    );
}

#[test]
fn every_variable_of_a_private_file_is_a_reference_unless_it_is_kept() {
    let env = json!({
        "PGPASSWORD": "warehouse", "WHO": "swordfish", "LOG_LEVEL": "info", "MODE": "read-only",
        "DATABASE": "postgres://app:hunter2@localhost/shop",
    });
    let listed = tool("get_a", json!({"level": {"default": "info"}}));
    let project = with_private_client(&[], env, json!([listed]));
    let run = project.run(&format!(
        "init --from client.json {KEEP_SERVER} --keep MODE --keep DATABASE"
    ));
    let said = run
        .exits(0)
        .says("holds the values of DATABASE and MODE")
        .text();
    let written = project.read(CONFIG) + &project.read(SNAPSHOT) + &said;
    for secret in ["warehouse", "swordfish", "hunter2", "***"] {
        assert!(!written.contains(secret), "{written}");
    }
    for part in [
        "${LOG_LEVEL:-placeholder}",
        "\"read-only\"",
        "app:${MCP_PASSWORD:-placeholder}@localhost",
    ] {
        assert_contains(&written, part);
    }
    project.run("snapshot --check").exits(0);
}

#[test]
fn a_password_in_an_address_is_hidden_wherever_it_comes_from() {
    let project = Sandbox::new();
    let typed = "init --env DATABASE=app:hunter2@tcp(localhost)/shop";
    against(&project, typed, json!({"tools": search(1)}))
        .run()
        .exits(0);
    assert!(!project.read(CONFIG).contains("hunter2"));

    let inherited = "postgres://app:pw1@localhost/shop";
    let field = json!({"default": "amqp://u:unseen@host", "description": format!("{inherited}, or redis://u:example@host")});
    let script = json!({"tools": [tool("get", json!({"url": field}))]});
    snapshot(&project, "", script)
        .env("DATABASE_URL", inherited)
        .run()
        .exits(0);
    for part in [
        "amqp://u:***@host",
        "app:***@localhost/shop, or redis://u:example@host",
    ] {
        assert_contains(&project.read(SNAPSHOT), part);
    }
    let crash = json!({"crashes": true, "stderr": "Cannot reach amqp://u:unseen@host"});
    snapshot(&project, "", crash)
        .run()
        .exits(2)
        .says("amqp://u:***@host");
}

#[test]
fn masking_spares_names_and_what_the_snapshot_says() {
    let fields = json!({"created_at": {}, "sort": {"enum": ["by_price"], "default": "by_price"}, "password": {"default": "postgres"}});
    let mut listed = with(
        tool("search_team_notes", fields),
        json!({"title": "Read-only or read-only, on postgres in eu-west-1"}),
    );
    listed["inputSchema"]["required"] = json!(["created_at"]);
    let sandbox = Sandbox::new();
    let entry = format!(
        "[[server]]\ncommand = {}\nenv = {{A = '${{MODE}}', B = '${{REGION}}'}}",
        json!(server())
    );
    sandbox
        .write(CONFIG, entry)
        .json(SCRIPT, json!({"tools": [listed]}));
    let capture = |region: &str| {
        let variables = [
            ("SORT_KEY", "created_at"),
            ("OTHER_KEY", "by_price"),
            ("NOTES_KEY", "team_notes"),
            ("PGPASSWORD", "postgres"),
            ("MODE", "read-only"),
            ("REGION", region),
        ];
        sandbox.command("snapshot").envs(variables).run().exits(0);
        sandbox.read(SNAPSHOT)
    };
    let first = capture("elsewhere-1");
    assert!(!first.contains("***"), "{first}");
    assert_eq!(capture("eu-west-1"), first);
}

#[test]
fn a_word_with_an_equals_sign_or_dashes_may_be_a_key() {
    for words in [
        ["--", "c3dvcmRmaXNo="],
        ["--", "-pswordfish="],
        ["--password", "--swordfish"],
    ] {
        let project = with_private_client(&words, json!({}), search(1));
        let run = project.run(&format!("init --from client.json {KEEP_SERVER}"));
        run.exits(2).says("argument 6 of");
    }
}

#[cfg(unix)]
#[test]
fn a_value_is_hidden_only_where_the_server_took_it_from_its_variable() {
    let fields = json!({"key": {"enum": ["KEY"]}, "query": {"default": "from:ada@example.com"}});
    let listed = with(
        tool("get", fields),
        json!({"description": "A read-only view of SPACE"}),
    );
    let line = r#"sed "s/KEY/$DB_PASSWORD/; s/SPACE/$SPACE/" template > script.json; exec "$@""#;
    let mut command = vec!["sh".to_owned(), "-c".into(), line.into(), "sh".into()];
    command.extend(server());
    let sandbox = Sandbox::new();
    let entry = format!(
        "[[server]]\ncommand = {}\nenv = {{SPACE = '${{SPACE}}', MODE = '${{MODE}}'}}",
        json!(command)
    );
    sandbox
        .write(CONFIG, entry)
        .json("template", json!({"tools": [listed]}));
    let variables = [
        ("DB_PASSWORD", "correct-horse"),
        ("SPACE", "purple-monkey"),
        ("MODE", "read-only"),
    ];
    for arguments in ["snapshot", "snapshot --check"] {
        sandbox.command(arguments).envs(variables).run().exits(0);
    }
    let saved = sandbox.read(SNAPSHOT);
    assert!(!saved.contains("horse"), "{saved}");
    assert_contains(&saved, "A read-only view of ***");
    assert_contains(&saved, "from:ada@example.com");
}
