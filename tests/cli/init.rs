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
    project.run("check").exits(0).never_says("was edited");
    project.commit();
    project
        .json(SCRIPT, script(json!([])))
        .run("snapshot")
        .exits(0);
    project.run("check").exits(1).says("prompt_removed");
}

/// The steps between the checkout and our own, for a server that `program` starts in `folder`.
/// That program is a script which runs the test's server.
#[cfg(unix)]
fn steps(files: &[(&str, &str)], folder: &str, command: &str) -> (String, Sandbox) {
    use std::os::unix::fs::PermissionsExt;

    let project = project();
    for (name, text) in files {
        project.write(name, text);
    }
    let program = command.split(' ').next().unwrap();
    let script = if program.contains('/') {
        format!("{folder}/{program}")
    } else {
        format!(".git/programs/{program}")
    };
    let line = shlex::try_join(server().iter().map(String::as_str)).unwrap();
    project
        .write(&script, format!("#!/bin/sh\nexec {line}\n"))
        .json(".git/script", json!({"tools": search(1)}));
    std::fs::set_permissions(project.path(&script), PermissionsExt::from_mode(0o755)).unwrap();
    let mut init = project.command(&format!("init {command}"));
    init.env("PATH", project.path(".git/programs"))
        .env("SCRIPT", project.path(".git/script"));
    init.current_dir(project.path(folder)).run().exits(0);

    let workflow: serde_json::Value = serde_saphyr::from_str(&project.read(WORKFLOW)).unwrap();
    let all = workflow["jobs"]["contract"]["steps"].as_array().unwrap();
    let mut lines = Vec::new();
    let is_ours = |step: &serde_json::Value| {
        step["uses"]
            .as_str()
            .is_some_and(|action| action.contains("/mcp-evolution/"))
    };
    for step in all[1..].iter().take_while(|step| !is_ours(step)) {
        let inputs = step["with"]
            .as_object()
            .and_then(|inputs| inputs.values().next());
        let parts = [
            step.get("name").or(step.get("run")).or(step.get("uses")),
            inputs,
            step.get("working-directory"),
        ];
        let parts: Vec<&str> = parts
            .into_iter()
            .flatten()
            .map(|part| part.as_str().unwrap())
            .collect();
        lines.push(parts.join(" | "));
    }
    (lines.join("\n"), project)
}

#[cfg(unix)]
#[test]
fn a_node_workflow_takes_its_versions_from_the_repository() {
    let lock = |format: &'static str| [("package.json", "{}"), ("pnpm-lock.yaml", format)];
    let table: [(&[(&str, &str)], &str); 8] = [
        (
            &[
                ("package.json", "{}"),
                ("package-lock.json", ""),
                (".nvmrc", "20"),
            ],
            "setup-node@v6 | .nvmrc\nnpm ci",
        ),
        (
            &[
                ("package.json", "{}"),
                ("package-lock.json", ""),
                (".gitignore", "*-lock.json"),
            ],
            "| 24\nnpm install",
        ),
        (
            &[("package.json", r#"{"engines": {"node": "20.x"}}"#)],
            "setup-node@v6 | package.json",
        ),
        (
            &lock("lockfileVersion: '6.0'"),
            "action-setup@v4 | 8\npnpm install --frozen-lockfile",
        ),
        (&lock("lockfileVersion: '99.0'"), "TODO: Install the pnpm"),
        (
            &[(
                "package.json",
                r#"{"devEngines": {"packageManager": {"name": "pnpm", "version": "^11.1"}}}"#,
            )],
            "@v4 | ^11.1",
        ),
        (
            &[
                ("package.json", r#"{"packageManager": "yarn@4.1.0"}"#),
                ("yarn.lock", ""),
            ],
            "corepack enable\nyarn install --immutable",
        ),
        (
            &[
                ("package.json", "{}"),
                ("main.js", ""),
                (".gitignore", "main.js"),
            ],
            "TODO: Build main.js",
        ),
    ];
    for (files, part) in table {
        assert_contains(&steps(files, ".", "node main.js").0, part);
    }
}

#[cfg(unix)]
#[test]
fn a_workspace_is_found_upward_and_only_the_needed_siblings_are_built() {
    let built = |name: &str, more: &str| {
        format!(r#"{{"name": "{name}", "scripts": {{"build": "tsc"}}{more}}}"#)
    };
    let own = r#", "version": "1.0.0", "bin": "main.js", "dependencies": {"b": "*"}"#;
    let files = [
        (
            "package.json",
            r#"{"version": "9.0.0", "workspaces": ["p/*"]}"#,
        ),
        ("bun.lock", ""),
        ("p/server/package.json", &built("server", own)),
        ("p/server/main.js", ""),
        ("p/a/package.json", &built("a", "")),
        (
            "p/b/package.json",
            &built("b", r#", "devDependencies": {"a": "*"}"#),
        ),
        ("p/c/package.json", &built("c", "")),
    ];
    for (folder, command) in [("p/server", "node main.js"), (".", "node p/server/main.js")] {
        let (steps, project) = steps(&files, folder, command);
        assert_contains(
            &steps,
            "bun install --frozen-lockfile\nbun run build | p/a\nbun run build | p/b\nbun run build | p/server",
        );
        assert_contains(
            &project.read(CONFIG),
            "version-file = \"p/server/package.json\"\npackage = \"p/server\"",
        );
        assert_contains(&project.read(WORKFLOW), "probe --packed");
    }
    let (steps, project) = steps(&files, ".", "npx --yes other-server .");
    assert_eq!(steps, "actions/setup-node@v6 | 24");
    assert!(!project.read(CONFIG).contains("version-file"));
}

#[cfg(unix)]
#[test]
fn other_toolchains_get_their_steps_or_a_marked_one() {
    let narrow = "[project]\nname = 'a'\nrequires-python = '>=3.10,<3.12'\n[build-system]";
    let main = "package main\nfunc main() {}";
    type Files<'f> = &'f [(&'f str, &'f str)];
    let table: [(Files<'_>, &str, &str); 9] = [
        (
            &[("pyproject.toml", narrow)],
            "python main.py",
            "setup-python@v6 | 3.11\npython -m venv .venv\n.venv/bin/python -m pip install --editable .",
        ),
        (
            &[("requirements.txt", "")],
            "env/bin/python main.py",
            "env/bin/python -m pip install -r requirements.txt",
        ),
        (
            &[("pyproject.toml", ""), ("uv.lock", "")],
            "uv run main.py",
            "setup-uv@v7\nuv sync",
        ),
        (
            &[
                ("pyproject.toml", ""),
                ("poetry.lock", "# @generated by Poetry 2.1.3 and"),
            ],
            "poetry run a",
            "install poetry==2.1.3",
        ),
        (
            &[],
            "python main.py",
            "TODO: Install what the server imports",
        ),
        (
            &[
                ("go.mod", ""),
                ("cmd/a/main.go", main),
                ("cmd/b/main.go", main),
            ],
            "bin/b",
            "go build -o bin/b ./cmd/b",
        ),
        (
            &[("Cargo.toml", "")],
            "target/release/a",
            "cargo build --release --workspace --bin a",
        ),
        (
            &[("Cargo.toml", "")],
            "cargo run -p a -- --stdio",
            "cargo build -p a",
        ),
        (
            &[],
            "java -jar a.jar",
            "TODO: Install or build what java needs",
        ),
    ];
    for (files, command, part) in table {
        assert_contains(&steps(files, ".", command).0, part);
    }
}

#[cfg(unix)]
#[test]
fn a_python_package_is_packed_only_if_its_command_leads_to_the_server() {
    let manifest = "[project]\nname = 'notes'\n[project.scripts]\nnotes = 'notes:main'";
    let table = [
        ("server.py", "from mcp.server import notes", false),
        ("server.py", "from notes.app import run", true),
        ("src/notes/server.py", "", true),
        ("notes.py", "", true),
    ];
    for (script, source, is_packed) in table {
        let files = [("pyproject.toml", manifest), (script, source)];
        let (_, project) = steps(&files, ".", &format!("python {script}"));
        let has_package = project.read(CONFIG).contains("package = ");
        assert_eq!(has_package, is_packed, "{script}: {source}");
    }
}

#[test]
fn a_variable_gets_a_placeholder_where_that_changes_nothing() {
    let project = project();
    let script = json!({"tools": search(1), "needs": {"GITHUB_APP_KEY": "real-key-1"}});
    let flags =
        "init --env API_TOKEN=real-token-1 --env GITHUB_APP_KEY --env BASE_URL --env MODE=fast";
    against(&project, flags, script.clone())
        .run()
        .exits(2)
        .says("lists no tool")
        .says("--env");
    let run = against(&project, flags, script)
        .env("GITHUB_APP_KEY", "real-key-1")
        .run();
    run.exits(0)
        .says("the repository secret MCP_GITHUB_APP_KEY")
        .never_says("real-");
    let written = project.read(CONFIG) + &project.read(WORKFLOW);
    let parts = [
        "${API_TOKEN:-placeholder}",
        "${BASE_URL:-https://placeholder.invalid}",
        "MODE = \"fast\"",
        "GITHUB_APP_KEY: ${{ secrets.MCP_GITHUB_APP_KEY }}",
    ];
    for part in parts {
        assert_contains(&written, part);
    }
    assert!(
        !written.contains("real-") && !written.contains("secrets.API_TOKEN"),
        "{written}"
    );
    project
        .command("snapshot --check")
        .env("GITHUB_APP_KEY", "real-key-1")
        .run()
        .exits(0);
}

#[test]
fn scrubbing_leaves_plain_words_and_keeps_equal_secrets_apart() {
    let project = project();
    let mut init = against(&project, "init", json!({"tools": search(1)}));
    let words = "-- --no-auth stdio server-postgres --user postgres --read-key k3y-0f-both --write-key k3y-0f-both";
    init.args(words.split(' ')).env("DB_PASSWORD", "postgres");
    init.envs([
        ("SHOP_READ_KEY", "k3y-0f-both"),
        ("SHOP_WRITE_KEY", "k3y-0f-both"),
    ])
    .run()
    .exits(0);
    let command = project
        .read(CONFIG)
        .replace("\", \"", " ")
        .replace(":-placeholder", "");
    assert_contains(
        &command,
        "--no-auth stdio server-postgres --user postgres --read-key ${SHOP_READ_KEY} --write-key ${SHOP_WRITE_KEY}",
    );
}

#[test]
fn a_value_that_varies_is_left_out_only_if_it_cannot_break() {
    let project = project();
    let listed = |field| json!({"tools": [tool("get", json!({"title": field}))]});
    against(&project, "init", listed(json!({"default": "PID"})))
        .run()
        .exits(0)
        .says("get.inputSchema.properties.title.default");
    assert!(
        !project.read(SNAPSHOT).contains("default") && project.read(SNAPSHOT).contains("title")
    );
    project.run("snapshot --check").exits(0);
    against(
        &project,
        "snapshot --skip-values *.title",
        listed(json!({})),
    )
    .run()
    .exits(0);
    assert_contains(&project.read(SNAPSHOT), "title");
    project
        .run("snapshot --skip-values *.enum")
        .exits(2)
        .says("may break a caller");

    let run = against(&self::project(), "init", listed(json!({"enum": ["PID"]}))).run();
    run.exits(0)
        .says("Two captures differ in get")
        .says("stale-snapshot");
}

#[test]
fn init_says_what_would_fail_the_first_run() {
    let project = project();
    project.write(".prettierrc", "{}").write("biome.json", "{}");
    let mut init = against(&project, "init", json!({"tools": search(1)}));
    let run = init
        .arg("data\\menu.json")
        .run()
        .exits(0)
        .says("The absolute path /")
        .says("The backslash in data");
    let run = run
        .says("Add this line to .prettierignore: mcp-tools.json")
        .says("\"!**/mcp-tools.json\" to files.includes");
    run.says("The first run would fail")
        .says("stray-output = \"warning\"");

    // As a formatter would leave it.
    let reformatted = project
        .read(SNAPSHOT)
        .parse::<serde_json::Value>()
        .unwrap()
        .to_string();
    project
        .write(SNAPSHOT, &reformatted)
        .run("snapshot --check")
        .exits(0);
    project.run("snapshot").exits(0);
    assert_eq!(project.read(SNAPSHOT), reformatted);
}

#[test]
fn a_second_init_adds_its_server_and_says_what_the_workflow_lacks() {
    let project = project();
    let script = json!({"tools": search(1), "needs": {"KEY": "real-key-1"}});
    against(&project, "init", script.clone())
        .env("KEY", "real-key-1")
        .run()
        .exits(0);
    let workflow = project.read(WORKFLOW);
    against(&project, "init", script.clone())
        .run()
        .exits(2)
        .says("already has this server");
    let run = against(&project, "init --env KEY", script)
        .env("KEY", "real-key-1")
        .run();
    run.exits(0)
        .says("Wrote mcp-tools.key.json")
        .says("KEY: ${{ secrets.KEY }}");
    assert_eq!(project.read(WORKFLOW), workflow);
    assert_eq!(project.read(CONFIG).matches("[[server]]").count(), 2);
    project
        .command("snapshot --check")
        .env("KEY", "real-key-1")
        .run()
        .exits(0);
}

#[test]
fn a_file_that_cannot_be_written_takes_the_others_with_it() {
    let project = project();
    against(
        project.write(".github", ""),
        "init",
        json!({"tools": search(1)}),
    )
    .run()
    .exits(2);
    assert!(!project.path(SNAPSHOT).exists() && !project.path(CONFIG).exists());
}

#[test]
fn a_reftable_repository_is_refused_with_its_cause() {
    let repository = Sandbox::repository(search(1));
    repository
        .write(".git/reftable/tables.list", "")
        .run("check")
        .exits(2)
        .says("git refs migrate");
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
        .says(file);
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
        .run("init --from .mcp.json --keep support::mcp::serve --keep READ_ONLY")
        .exits(0)
        .says("mcp/admin/mcp-tools.json")
        .says("SHOP_API_KEY")
        .never_says("sk-live");
    let written = project.read(CONFIG) + &project.read(WORKFLOW);
    assert!(
        written.contains("READ_ONLY = \"1\"")
            && written.contains("${SHOP_API_KEY:-placeholder}")
            && !written.contains("sk-live"),
        "{written}"
    );
    project.run("snapshot --check").exits(0);
}
