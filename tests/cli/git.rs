//! `check` in local repositories.

use serde_json::{Value, json};

use crate::support::{ALLOWED, CONFIG, Runnable, SNAPSHOT, Sandbox, search, tool};

#[test]
fn without_flags_the_working_tree_is_compared_with_its_merge_base() {
    let repository = Sandbox::repository(search(100));
    repository.git("switch main");
    repository.json(SNAPSHOT, search(500)).commit();
    repository.git("switch work");
    repository.run("check").exits(0).says("no tool changes");
    repository.json(SNAPSHOT, search(50)).write("src/empty", "");
    repository
        .command("check")
        .current_dir(repository.path("src"))
        .run()
        .exits(1)
        .says("fell from 100 to 50");
}

#[test]
fn refs_of_every_kind_are_read_from_packs_and_worktrees_without_git_on_the_path() {
    let repository = Sandbox::repository(search(100));
    let first = repository.git("rev-parse --short HEAD");
    repository.git("tag --annotate --message release v1");
    repository.json(SNAPSHOT, search(50)).commit();
    repository.git("gc --aggressive --prune=now");
    let linked = Sandbox::new();
    repository.git(&format!(
        "worktree add --detach {}",
        linked.path("").display()
    ));
    for base in [
        "main",
        "v1",
        &first,
        "HEAD~1",
        "work^",
        "refs/heads/main",
        "main...",
    ] {
        for sandbox in [&repository, &linked] {
            sandbox
                .command(&format!(
                    "check --lint off --base-ref {base} --head-ref work"
                ))
                .env("PATH", "")
                .run()
                .exits(1);
        }
    }
    repository
        .run("check --base-ref nowhere")
        .exits(2)
        .says("cannot find the ref \"nowhere\"");
}

#[cfg(unix)]
#[test]
fn a_repository_of_another_user_is_read_and_nothing_in_it_is_run() {
    let repository = Sandbox::repository(search(100));
    repository
        .json(SNAPSHOT, search(50))
        .write(".gitattributes", "* filter=trap diff=trap")
        .commit();
    let traps =
        "[core]\nfsmonitor = touch ran\n[filter \"trap\"]\nclean = touch ran\nsmudge = touch ran\n";
    repository.write(".git/config", repository.read(".git/config") + traps);
    // Only root may give files away.
    _ = ["", ".git"]
        .map(|folder| std::os::unix::fs::chown(repository.path(folder), Some(4321), None));
    repository.run("check").exits(1);
    assert!(!repository.path("ran").exists());
}

#[test]
fn several_servers_are_found_and_named() {
    let repository = Sandbox::repository(search(100));
    repository
        .json("billing/mcp-tools.json", search(100))
        .commit();
    repository
        .json("billing/mcp-tools.json", search(50))
        .json("node_modules/x/mcp-tools.json", json!("broken"));
    let run = repository.run("check --base-ref HEAD --json").exits(1);
    assert_eq!(
        run.column("changes", "snapshot"),
        ["billing/mcp-tools.json"]
    );
    repository
        .run("check --base-ref HEAD --snapshot mcp-tools.json")
        .exits(0);
    repository
        .run("ack --base-ref HEAD --reason smaller")
        .exits(0)
        .says("billing/mcp-tools.json:search|");
    repository.run("check --base-ref HEAD").exits(0);
    repository
        .json(SNAPSHOT, search(50))
        .run("check --base-ref HEAD")
        .exits(1);
}

#[test]
fn a_snapshot_may_arrive_or_move_but_not_vanish() {
    let repository = Sandbox::repository(search(100));
    repository.json("new/mcp-tools.json", json!([tool("get_time", json!({}))]));
    repository.run("check").exits(0).says("first baseline");
    repository.remove(SNAPSHOT);
    assert_eq!(
        repository
            .run("check --json")
            .exits(1)
            .column("changes", "category"),
        ["tool_removed"]
    );
    repository
        .json("moved/mcp-tools.json", search(100))
        .run("check")
        .exits(0)
        .says("moved from");
    repository
        .json("moved/mcp-tools.json", search(50))
        .run("check")
        .exits(1)
        .says("fell from 100 to 50");
}

#[test]
fn tools_move_between_the_files_of_a_folder_without_a_change() {
    let repository = Sandbox::repository(json!([]));
    repository
        .json("snaps/a.snap", search(100)[0].clone())
        .json("snaps/b.snap", tool("get_time", json!({})))
        .commit();
    repository
        .json("snaps/b.snap", search(100)[0].clone())
        .json("snaps/a.snap", tool("get_time", json!({})));
    repository
        .run("check --base-ref HEAD --snapshot snaps")
        .exits(0)
        .says("no tool changes");
    let run = repository
        .json("snaps/b.snap", search(50)[0].clone())
        .run("check --base-ref HEAD --snapshot snaps --json");
    assert_eq!(
        (run.column("changes", "file"), run.column("changes", "line")),
        (vec![json!("snaps/b.snap")], vec![json!(9)])
    );
}

#[test]
fn a_malformed_base_is_a_break_that_a_repair_can_acknowledge() {
    let repository = Sandbox::repository(search(100));
    repository
        .write(SNAPSHOT, "<<<<<<< HEAD\n[]\n=======\n>>>>>>> other\n")
        .write(ALLOWED, "nonsense")
        .commit();
    repository.run("check").exits(2);
    repository.json(SNAPSHOT, search(100)).write(ALLOWED, "");
    repository
        .run("check --base-ref HEAD")
        .exits(1)
        .says("*|baseline_unreadable|")
        .says("warning: At the base");
    repository
        .run("ack --base-ref HEAD --reason repair")
        .exits(0);
    repository.run("check --base-ref HEAD").exits(0);
}

#[test]
fn when_nothing_matches_the_error_shows_the_way_out() {
    let sandbox = Sandbox::new();
    sandbox
        .run("check")
        .exits(2)
        .says("--base FILE --head FILE");
    sandbox.git("init");
    sandbox
        .json("package.json", json!({"name": "server"}))
        .run("check")
        .exits(2)
        .says("mcp-evolution init --");
    sandbox
        .json("spec/tools.json", search(1))
        .run("check")
        .exits(2)
        .says("look like tool lists: spec/tools.json.");
    sandbox
        .run("check --snapshot spec/tools.json")
        .exits(0)
        .says("first baseline");
}

#[test]
fn only_lint_errors_that_the_change_introduces_fail() {
    let server = |name: &str, properties| json!([tool(name, properties)]);
    let repository =
        Sandbox::repository(server("get_tags", json!({"tag_list": {"type": "array"}})));
    repository.run("check").exits(0);
    repository
        .run("check --lint all")
        .exits(1)
        .says("array-without-items");
    repository.json(
        SNAPSHOT,
        server("getTags", json!({"tagList": {"type": "array"}})),
    );
    repository
        .run("check --fail-on-breaking false")
        .exits(0)
        .says("renamed");
    repository.json(
        SNAPSHOT,
        server(
            "get_tags",
            json!({"tag_list": {"type": "array"}, "ids[]": {"type": "string"}}),
        ),
    );
    repository
        .run("check")
        .exits(1)
        .says("1 new lint error")
        .says("Anthropic rejects");
    repository.run("check --lint off").exits(0);
}

fn tools_named(names: &str) -> Value {
    names.split(' ').map(|name| tool(name, json!({}))).collect()
}

#[test]
fn an_entry_that_points_at_another_file_is_the_same_server() {
    let entry = |file: &str| format!("[[server]]\nsnapshot = '{file}'\ncommand = ['serve']");
    for (names, code) in [("get_a get_b", 0), ("get_a", 1), ("unrelated", 1)] {
        for is_at_base in [false, true] {
            let repository = Sandbox::configured(&entry(SNAPSHOT), tools_named("get_a get_b"));
            repository.json("new/mcp-tools.json", tools_named(names));
            if is_at_base {
                repository.commit();
            }
            repository
                .write(CONFIG, entry("new/mcp-tools.json"))
                .run("check --base-ref HEAD")
                .exits(code);
        }
    }
}

#[test]
fn servers_that_share_tools_each_follow_their_own_move() {
    let table = [
        // The folders keep their names, the servers keep their items, or neither.
        (("full", "get_a get_b put_c"), ("read", "get_a get_b"), 0),
        (("z", "get_a get_b put_c"), ("a", "get_a get_b"), 0),
        (
            ("z", "get_a get_b put_c get_d"),
            ("a", "get_a get_b get_d"),
            0,
        ),
        (
            ("full", "get_a get_b put_c"),
            ("read", "get_a get_b put_c"),
            0,
        ),
        (("full", "get_a get_b"), ("read", "get_a get_b put_c"), 1),
    ];
    for (first, second, code) in table {
        let repository = Sandbox::repository(tools_named("other"));
        repository.json(
            "servers/full/mcp-tools.json",
            tools_named("get_a get_b put_c"),
        );
        repository
            .json("servers/read/mcp-tools.json", tools_named("get_a get_b"))
            .commit();
        repository.git("rm -r servers");
        for (folder, names) in [first, second] {
            repository.json(
                &format!("packages/{folder}/mcp-tools.json"),
                tools_named(names),
            );
        }
        repository.run("check --base-ref HEAD").exits(code);
    }
}
