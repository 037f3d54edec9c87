//! What `probe` says of a package. The `npm` here is a script, and `tests/real-servers/run` uses the real one.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::support::live::{self, Live};
use crate::support::{CONFIG, Run, Runnable, Sandbox};

fn with_package(file: &str, manifest: &str) -> Live {
    let live = Live::simple();
    let entry = live.sandbox.read(CONFIG) + "package = '.'\n";
    live.follow(json!({}))
        .write(CONFIG, entry)
        .write(file, manifest);
    live
}

/// `advice` is the range to write, or empty where there is no finding.
fn assert_advice(live: &Live, advice: &str) {
    let helps = live
        .sandbox
        .run("probe --json")
        .exits(0)
        .column("findings", "help");
    let advised: Vec<&str> = helps
        .iter()
        .map(|help| help.as_str().unwrap().split('`').nth(1).unwrap())
        .collect();
    assert_eq!(advised.concat(), advice, "{helps:?}");
}

#[test]
fn an_npm_range_must_keep_the_next_major_sdk_out() {
    let table = [
        (">=1.20.0", "^1.20.0"),
        ("*", "^1.0.0"),
        ("latest", "^1.0.0"),
        ("^1.2.0 || >=2.1", "^2.1"),
        (">= 1.2 <3", "^1.2"),
        ("^1.20.0", ""),
        ("~1.20", ""),
        ("1.x", ""),
        ("^1 || ^2", ""),
        (">=1.2.0 <2.0.0-0", ""),
        ("1.2.0 - 1.9.0", ""),
        ("catalog:", ""),
    ];
    for (range, advice) in table {
        let manifest = json!({"dependencies": {"@modelcontextprotocol/sdk": range, "zod": "*"}, "devDependencies": {"fastmcp": "*"}});
        assert_advice(&with_package("package.json", &manifest.to_string()), advice);
    }
}

#[test]
fn a_python_range_must_keep_the_next_major_sdk_out() {
    let table = [
        ("mcp>=1.20", "mcp>=1.20,<2"),
        (
            "MCP[cli] >= 1.2, != 1.3 ; python_version < \"4\"",
            "mcp>=1.2,<2",
        ),
        ("fastmcp>=2", "fastmcp>=4.2.1,<5"),
        ("fastmcp", "fastmcp>=4.2.1,<5"),
        ("mcp>=1.20,<2.1", "mcp>=1.20,<2"),
        ("mcp>=1.20,<2", ""),
        ("fastmcp>=3,<5", ""),
        ("mcp~=1.20", ""),
        ("mcp==1.*", ""),
        ("mcp-tools>=1", ""),
    ];
    for (requirement, advice) in table {
        let live = with_package(
            "pyproject.toml",
            &format!("[project]\nname = 'a'\ndependencies = [\n'{requirement}']"),
        );
        live.sandbox.write(
            "uv.lock",
            "[[package]]\nname = 'fastmcp'\nversion = '4.2.1'",
        );
        assert_advice(&live, advice);
    }
    let poetry = with_package(
        "pyproject.toml",
        "[tool.poetry.dependencies]\nmcp = '^1.2'\nfastmcp = {version = '>=2.3'}",
    );
    assert_advice(&poetry, "fastmcp>=2.3,<3");
    poetry.sandbox.run("probe").says("pyproject.toml:3");
}

#[test]
fn what_cannot_be_packed_is_no_fault_of_the_server() {
    let run = |live: &Live| {
        let run = live
            .sandbox
            .command("probe --packed")
            .env("PATH", "/none")
            .run()
            .exits(2);
        assert!(live.calls().is_empty());
        run
    };
    run(&with_package("go.mod", "module a"))
        .says("only npm and Python")
        .says("its Dockerfile with `image`");
    let two = json!({"name": "c", "bin": {"a": "a.js", "b": "b.js"}});
    run(&with_package("package.json", &two.to_string())).says("installs a and b");
    let pnpm = json!({"name": "c", "bin": "c.js", "packageManager": "pnpm@10.0.0"});
    run(&with_package("package.json", &pnpm.to_string())).says("needs pnpm");
}

/// Runs `probe --packed` with this script as `npm`.
fn probe_packed(project: &Sandbox, npm: &str) -> Run {
    let programs = Sandbox::new();
    programs.write("npm", npm);
    std::fs::set_permissions(programs.path("npm"), PermissionsExt::from_mode(0o755)).unwrap();
    let inherited = std::env::var("PATH").unwrap();
    let path = format!("{}:{inherited}", programs.path("").display());
    project.command("probe --packed").env("PATH", path).run()
}

/// Packs what the file `shipped` lists, and installs it as the package `shop`.
const NPM: &str = r#"#!/bin/sh
set -e
for last; do :; done
case $1 in
pack) tar -czf "$last/shop.tgz" package.json $(cat shipped) ;;
install)
    mkdir -p node_modules/shop node_modules/.bin
    tar -xzf "$last" -C node_modules/shop
    chmod +x node_modules/shop/shop.sh
    ln -s ../shop/shop.sh node_modules/.bin/shop ;;
*) exit 1 ;;
esac
"#;

#[test]
fn the_installed_package_is_probed() {
    let manifest = r#"{"name": "shop", "version": "1.0.0", "bin": "shop.sh"}"#;
    let live = with_package("package.json", manifest);
    let server = shlex::try_join(live::command().iter().map(String::as_str)).unwrap();
    let command =
        format!("#!/bin/sh\ncp node_modules/shop/live.json . && : > calls.log && exec {server}");
    let project = &live.sandbox;
    let entry = project.read(CONFIG) + "package-command = ['shop']\n";
    project.write(CONFIG, entry).write("shop.sh", command);

    project.write("shipped", "shop.sh live.json");
    probe_packed(project, NPM).exits(0).says("1 of 1 tool");

    project.write("shipped", "shop.sh");
    probe_packed(project, NPM)
        .exits(1)
        .says("The checkout starts, and the installed package does not")
        .says("live.json is in the checkout, and not in the package");
}

#[test]
fn packing_cannot_change_the_checkout() {
    let live = with_package("package.json", r#"{"name": "c", "bin": "c.js"}"#);
    let (project, outside) = (&live.sandbox, Sandbox::new());
    project
        .write("node_modules/a/file", "")
        .write("data/file", "");
    outside.write("b/file", "");
    symlink(outside.path("b"), project.path("node_modules/b")).unwrap();
    symlink(project.path("data"), project.path("absolute")).unwrap();
    symlink("../data", project.path("node_modules/relative")).unwrap();
    let files = "node_modules/a/file node_modules/b/file absolute/file";
    let npm = format!(
        "#!/bin/sh\nls node_modules/relative/file && rm {files} && echo Deleted all; exit 1"
    );
    let run = probe_packed(project, &npm);
    run.exits(1).says("Deleted all");
    assert!(files.split(' ').all(|file| project.path(file).exists()));
}
