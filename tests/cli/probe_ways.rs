//! `probe` by the listing, as an image and as published. `npm` and `docker` are scripts here.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::live::{self, reader};
use crate::support::{CONFIG, Run, Runnable, SNAPSHOT, Sandbox, with};

/// It installs the packed folder, or for `shop@latest` the folder `release` beside it.
const NPM: &str = r#"#!/bin/sh
set -e
here=$(dirname "$0")
for last; do :; done
[ "$1" = install ] || exec tar -czf "$last/shop.tgz" package.json shop.sh tools.json
mkdir -p node_modules/shop node_modules/.bin
if [ "$last" = shop@latest ]; then
    [ -d "$here/release" ] || { echo "npm error 404 'shop@latest' is not in this registry."; exit 1; }
    env > "$here/seen by the install"
    cp "$here"/release/* node_modules/shop
else
    tar -xzf "$last" -C node_modules/shop
fi
chmod +x node_modules/shop/shop.sh
ln -s ../shop/shop.sh node_modules/.bin/shop
"#;

/// An image is a copy of its context, and runs its Dockerfile as a script with only the variables of `-e`.
const DOCKER: &str = r#"#!/bin/sh
here=$(dirname "$0")
echo "$*" >> "$here/docker.log"
case $1 in
build) ! grep "RUN false" "$5" && cp -R "$6" "$here/image" && cp "$5" "$here/image/start" ;;
run)
    shift 5
    variables="PATH=$PATH"
    while [ "$1" = -e ]; do variables="$variables $2=$(printenv "$2")"; shift 2; done
    shift
    cd "$here/image" && touch "$here/container" && exec env -i $variables sh start "$@" ;;
rm) rm -f "$here/container" ;;
rmi) rm -r "$here/image" ;;
esac
"#;

struct Shop {
    project: Sandbox,
    programs: Sandbox,
}

/// Runs `first`, and then serves the tools in the `tools.json` beside it.
fn server(first: &str) -> String {
    let command = shlex::try_join(live::command().iter().map(String::as_str)).unwrap();
    format!(
        "#!/bin/sh\n{first}\ncp \"$(dirname \"$(realpath \"$0\")\")/tools.json\" live.json; : > calls.log; exec {command}\n"
    )
}

fn listing(packages: Value) -> Value {
    let usual = json!({"registryType": "npm", "identifier": "shop", "version": "1.0.0", "transport": {"type": "stdio"}});
    let packages = packages
        .as_array()
        .unwrap()
        .iter()
        .map(|own| with(usual.clone(), own.clone()));
    json!({"name": "io.github.tea/shop", "description": "Tea", "version": "1.0.0", "packages": Value::from_iter(packages)})
}

fn image(own: Value) -> Value {
    with(json!({"registryType": "oci", "version": null}), own)
}

impl Shop {
    /// `settings` go into its entry.
    fn new(first: &str, settings: &str) -> Self {
        let shop = Self {
            project: Sandbox::repository(json!([reader("get"), reader("list")])),
            programs: Sandbox::new(),
        };
        for (name, script) in [("npm", NPM), ("docker", DOCKER)] {
            let path = shop.programs.write(name, script).path(name);
            std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
        }
        let manifest = json!({"name": "shop", "version": "1.0.0", "bin": "shop.sh", "mcpName": "io.github.tea/shop"});
        shop.project
            .json("package.json", manifest)
            .json(
                "tools.json",
                json!({"tools": [reader("get"), reader("list")]}),
            )
            .write("shop.sh", server(first));
        shop.configure("", settings).project.commit();
        shop
    }

    fn configure(&self, words: &str, settings: &str) -> &Self {
        let entry = format!(
            "[[server]]\ncommand = ['sh', 'shop.sh', {words}]\npackage-command = ['shop', {words}]"
        );
        self.project
            .write(CONFIG, format!("{entry}\npackage = '.'\n{settings}"));
        self
    }

    fn publish(&self) {
        for name in ["package.json", "shop.sh", "tools.json"] {
            self.programs
                .write(&format!("release/{name}"), self.project.read(name));
        }
    }

    fn command(&self, arguments: &str) -> Command {
        let path = format!(
            "{}:{}",
            self.programs.path("").display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = self.project.command(arguments);
        command
            .env("PATH", path)
            .env("SHOP_KEY", "k-7f3a9c1e5b")
            .env("OTHER_TOKEN", "t-5b2d7f3a9c");
        command
    }

    fn probe(&self, flags: &str) -> Run {
        self.command(&format!("probe {flags}")).run()
    }
}

const NEEDS_TILL: &str = r#"[ -n "$TILL" ] || { echo "No till" >&2; exit 1; }"#;

#[test]
fn the_package_gets_exactly_what_its_listing_names() {
    let shop = Shop::new(NEEDS_TILL, "env.TILL = 'front'");
    let packed = |variables: Value| {
        shop.project.json(
            "server.json",
            listing(json!([{"environmentVariables": variables}])),
        );
        shop.probe("--packed")
    };
    packed(json!([{"name": "TILL", "isRequired": true}]))
        .exits(0)
        .says("server.json")
        .never_says("listing-mismatch");
    packed(json!([]))
        .exits(1)
        .says("The entry has TILL, and the listing does not");
    packed(json!([{"name": "TILL"}]))
        .exits(0)
        .says("does not start without what it calls optional");
}

#[test]
fn what_the_registry_would_refuse_is_an_error() {
    let shop = Shop::new("", "");
    let one = |package: Value| listing(json!([package]));
    let table = [
        (
            with(one(json!({})), json!({"name": "shop"})),
            "is not of the form",
        ),
        (
            with(one(json!({})), json!({"description": "tea ".repeat(30)})),
            "120 characters",
        ),
        (
            with(one(json!({})), json!({"name": "io.github.tea/other"})),
            "mcpName",
        ),
        (one(json!({"version": "^1.0.0"})), "is no single version"),
        (one(json!({"version": null})), "has no `version`"),
        (one(json!({"identifier": "shoppe"})), "and the package is"),
        (
            one(json!({"transport": {"type": "http", "url": "http://localhost:1"}})),
            "is none of the transports",
        ),
    ];
    for (listing, part) in table {
        shop.project.json("server.json", listing);
        shop.probe("--packed")
            .exits(1)
            .says("listing-mismatch")
            .says(part);
    }
    shop.project.json(
        "server.json",
        one(json!({"transport": {"type": "sse", "url": "http://localhost:1"}})),
    );
    shop.probe("--packed")
        .exits(0)
        .says("which was not started");
}

#[test]
fn an_addition_in_the_package_hides_no_break_of_the_listing() {
    let keeps_one = r#"[ -n "$ALL" ] || sed -i.old 's/"list"/"lost"/' "$(dirname "$(realpath "$0")")/tools.json""#;
    let adds = r#"case $0 in */.bin/*) sed -i.old 's/"name": "get"/"title": "Get", &/' node_modules/shop/tools.json; esac"#;
    let shop = Shop::new(&format!("{keeps_one}\n{adds}"), "env.ALL = '1'");
    shop.probe("--packed").exits(0);
    shop.project.json("server.json", listing(json!([{}])));
    shop.probe("--packed")
        .exits(1)
        .says("As server.json starts it");
    let all = json!({"environmentVariables": [{"name": "ALL", "isRequired": true}]});
    shop.project.json("server.json", listing(json!([all])));
    shop.probe("--packed").exits(0);
}

#[test]
fn an_image_is_started_as_its_listing_says_and_then_removed() {
    let shop = Shop::new("", "image = 'docker/Dockerfile'\nenv.HOST = '127.0.0.1'");
    let start = format!("true \\\nCOPY . .\n{NEEDS_TILL}\n[ -z \"$HOST\" ] && exec sh shop.sh");
    shop.project.write("docker/Dockerfile", start);
    shop.probe("--packed")
        .exits(1)
        .says("As docker/Dockerfile starts it")
        .says("No till");

    let till =
        json!({"runtimeArguments": [{"type": "named", "name": "-e", "value": "TILL=front"}]});
    let over_sse = json!({"transport": {"type": "sse", "url": "http://localhost:1"}});
    shop.project.json(
        "server.json",
        listing(json!([image(over_sse), image(till)])),
    );
    shop.probe("--packed")
        .exits(0)
        .says("docker/Dockerfile")
        .says("`oci over sse`, which was not started");
    assert!(!shop.programs.path("container").exists() && !shop.programs.path("image").exists());
    assert!(!shop.programs.read("docker.log").contains("front"));
}

#[test]
fn an_image_that_cannot_be_built_is_no_pass() {
    let shop = Shop::new("", "image = 'Dockerfile'");
    shop.project.write("Dockerfile", "RUN false");
    shop.probe("--packed")
        .exits(2)
        .says("docker could not build it:\n")
        .says("| RUN false");
}

#[test]
fn an_interrupt_leaves_no_container() {
    let shop = Shop::new("", "image = 'Dockerfile'");
    shop.project.write("Dockerfile", "exec sleep 100");
    let mut command = shop.command("probe --packed");
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !shop.programs.path("container").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert!(!child.wait().unwrap().success());
    assert!(!shop.programs.path("container").exists() && !shop.programs.path("image").exists());
}

#[test]
fn the_release_must_start_and_is_held_to_the_snapshot_at_its_tag() {
    let shop = Shop::new("", "");
    shop.probe("--published")
        .exits(0)
        .says("has published nothing");
    shop.publish();
    shop.probe("--published")
        .exits(0)
        .says("no tag of that version");
    shop.project.git("tag v1.0.0");
    shop.project.json(
        SNAPSHOT,
        json!([reader("get"), reader("list"), reader("new")]),
    );
    shop.probe("--published").exits(0).says("matches");
    shop.programs
        .json("release/tools.json", json!({"tools": [reader("get")]}));
    shop.probe("--published")
        .exits(1)
        .says("The published version 1.0.0 fails");
    shop.programs.write("release/shop.sh", server("exit 1"));
    shop.probe("--published").exits(1).says("no-start");
}

#[test]
fn the_release_is_started_with_the_words_of_its_time() {
    let shop = Shop::new("[ $# = 0 ] || exit 2", "");
    shop.project.write("server.js", "");
    shop.project
        .write(
            CONFIG,
            "[[server]]\ncommand = ['node', 'server.js']\npackage = '.'",
        )
        .commit();
    shop.project.git("tag v1.0.0");
    shop.publish();
    shop.project.write("shop.sh", server(""));
    shop.configure("'--verbose'", "")
        .probe("--published")
        .exits(0)
        .says("matches");
}

#[test]
fn a_release_gets_no_key() {
    let shop = Shop::new("", "");
    let seen = shop.programs.path("seen by the server");
    shop.publish();
    shop.programs.write(
        "release/shop.sh",
        server(&format!("{{ env; echo \"$@\"; }} > '{}'", seen.display())),
    );
    shop.configure("'--key=${SHOP_KEY}'", "env.SHOP_KEY = '${SHOP_KEY}'")
        .probe("--published")
        .exits(0);
    let all = shop.programs.read("seen by the server") + &shop.programs.read("seen by the install");
    assert!(
        all.contains("SHOP_KEY=placeholder") && all.contains("--key=placeholder"),
        "{all}"
    );
    assert!(!all.contains("7f3a9c"), "{all}");

    shop.project.write(
        "shop.sh",
        server(r#"case $SHOP_KEY in k-*) ;; *) exit 1; esac"#),
    );
    shop.publish();
    shop.probe("--published")
        .exits(0)
        .says("The release was not checked");
    shop.programs.write(
        "release/shop.sh",
        server("echo Cannot find module >&2; exit 1"),
    );
    shop.probe("--published").exits(1);
}

#[test]
fn init_takes_the_start_from_the_listing() {
    let shop = Shop::new(NEEDS_TILL, "");
    let node = shop
        .programs
        .write("node", "#!/bin/sh\nexec sh \"$@\"")
        .path("node");
    std::fs::set_permissions(node, PermissionsExt::from_mode(0o755)).unwrap();
    shop.project
        .remove(CONFIG)
        .remove(SNAPSHOT)
        .json("server.json", listing(json!([{}])));
    shop.command("init")
        .run()
        .exits(2)
        .says("This start comes from server.json");

    let till = json!({"environmentVariables": [{"name": "TILL", "isRequired": true}]});
    shop.project
        .json("server.json", listing(json!([till, image(json!({}))])))
        .write("Dockerfile", "");
    let run = shop.command("init").env("TILL", "front").run().exits(0);
    run.says("by server.json and Dockerfile")
        .says("The image was not built here");
    let written = shop.project.read(CONFIG);
    assert!(
        written.contains("[\"node\", \"shop.sh\"]") && written.contains("${TILL"),
        "{written}"
    );
}
