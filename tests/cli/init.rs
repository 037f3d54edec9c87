//! `init`, and the repository that it leaves.

use serde_json::json;

use crate::support::mcp::{SCRIPT, against, server};
use crate::support::{CONFIG, Runnable, SNAPSHOT, Sandbox, assert_contains, search, tool};

const WORKFLOW: &str = ".github/workflows/mcp-evolution.yml";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git("init --initial-branch main");
    sandbox
}

#[test]
fn after_init_the_checks_pass_and_a_break_is_caught() {
    let script = |prompts| json!({"tools": search(100), "prompts": prompts, "capabilities": {"tools": {}, "prompts": {}}});
    let project = project();
    against(&project, "init", script(json!([{"name": "plan"}])))
        .run()
        .exits(0)
        .says("git add mcp-tools.json");
    project.run("snapshot --check").exits(0);
    project.run("check").exits(0);
    project.commit();
    project
        .json(SCRIPT, script(json!([])))
        .run("snapshot")
        .exits(0);
    project.run("check").exits(1).says("prompt_removed");
}

#[test]
fn the_workflow_suits_the_project() {
    let table = [
        (
            ["package.json", "package-lock.json"],
            ["npm ci", "npx --yes mcp-evolution@1 snapshot --check"],
        ),
        (["pyproject.toml", "uv.lock"], ["uv sync", "uvx"]),
        (
            ["requirements.txt", "server.py"],
            ["pip install -r", "pipx run"],
        ),
        (["go.mod", "main.go"], ["setup-go", "go build"]),
        (
            ["Cargo.toml", "Cargo.lock"],
            ["cargo build", "actions/setup@v1"],
        ),
    ];
    for (files, parts) in table {
        let project = project();
        files.iter().for_each(|file| _ = project.write(file, "{}"));
        against(&project, "init", json!({"tools": search(1)}))
            .run()
            .exits(0);
        let workflow = project.read(WORKFLOW);
        parts
            .iter()
            .for_each(|part| assert_contains(&workflow, part));
        serde_saphyr::from_str::<serde_json::Value>(&workflow).unwrap();
    }
}

#[test]
fn nothing_is_overwritten_and_a_failure_leaves_nothing() {
    for file in [SNAPSHOT, CONFIG] {
        let project = project();
        against(
            project.write(file, "mine"),
            "init",
            json!({"tools": search(1)}),
        )
        .run()
        .exits(2)
        .says("overwrites nothing");
        assert_eq!(project.read(file), "mine");
    }
    let project = project();
    against(&project, "init", json!({"crashes": true}))
        .run()
        .exits(2);
    assert!(
        [SNAPSHOT, CONFIG, WORKFLOW]
            .iter()
            .all(|file| !project.path(file).exists())
    );
}

#[test]
fn a_client_file_gives_its_servers_but_not_its_secrets() {
    let [command, arguments @ ..] = server();
    let entry = json!({"command": command, "args": arguments, "env": {"SHOP_API_KEY": "sk-live-0123456789", "READ_ONLY": "1"}});
    let project = project();
    project.json(SCRIPT, json!({"tools": search(1)}));
    project.write(
        ".mcp.json",
        format!(
            "// Ours\n{:#}",
            json!({"mcpServers": {"shop": entry, "admin": entry}})
        ),
    );
    project
        .run("init --from .mcp.json --server shpo")
        .exits(2)
        .says("Did you mean \"shop\"?");
    project
        .run("init --from .mcp.json")
        .exits(0)
        .says("mcp/admin/mcp-tools.json")
        .says("SHOP_API_KEY")
        .never_says("sk-live");
    let written = project.read(CONFIG) + &project.read(WORKFLOW);
    assert!(
        written.contains("READ_ONLY = \"1\"")
            && written.contains("secrets.SHOP_API_KEY")
            && !written.contains("sk-live"),
        "{written}"
    );
    project.run("snapshot --check").exits(0);
}

#[test]
fn a_value_from_a_client_file_is_kept_only_if_it_is_plainly_harmless() {
    let [command, arguments @ ..] = server();
    let mut arguments = arguments.to_vec();
    arguments.extend(["postgres://app:sword@fish@localhost/shop", "hunter2"].map(String::from));
    let env = json!({"PGPASSWORD": "swordfish", "LOGIN": "swordfish", "API_KEY": "key-4-a-test", "LOG_LEVEL": "debug"});
    let listed = tool(
        "get_a",
        json!({"key": {"default": "key-4-a-test"}, "login": {"default": "swordfish"}}),
    );
    let project = project();
    project.json(SCRIPT, json!({"tools": [listed]}));
    project.json(
        "client.json",
        json!({"mcpServers": {"shop": {"command": command, "args": arguments, "env": env}}}),
    );
    let run = project
        .run("init --from client.json")
        .exits(0)
        .says("the values of LOG_LEVEL")
        .says("lists a secret");
    let written = [CONFIG, SNAPSHOT, WORKFLOW]
        .map(|file| project.read(file))
        .concat()
        + &run.text();
    for secret in ["sword", "hunter2", "key-4"] {
        assert!(!written.contains(secret), "{written}");
    }
    assert_contains(&written, "postgres://app:${MCP_PASSWORD}@localhost/shop");
    let variables = [
        ("API_KEY", "key-4-a-test"),
        ("LOGIN", "swordfish"),
        ("MCP_ARGUMENT", "hunter2"),
    ];
    project
        .command("snapshot --check")
        .envs(variables)
        .run()
        .exits(0);
}
