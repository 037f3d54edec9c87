//! Help, reference pages and examples stay true to the binary.

use serde_json::Value;

use crate::support::{Runnable, Sandbox, assert_contains, project_file};

fn read(name: &str) -> String {
    std::fs::read_to_string(project_file(name))
        .unwrap()
        .replace("\r\n", "\n")
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let sandbox = Sandbox::new();
    let (help, completions) = (
        sandbox.run("--help").stdout,
        sandbox.run("completions zsh").exits(0).stdout,
    );
    let listed = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .take_while(|line| !line.starts_with("  help"));
    for command in listed.filter_map(|line| line.split_whitespace().next()) {
        let help = sandbox.run(&format!("{command} --help")).exits(0).stdout;
        assert_contains(
            help.split_once("Example").expect(command).1,
            &format!("mcp-evolution {command}"),
        );
        assert_contains(&completions, command);
    }
}

#[test]
fn the_reference_page_is_what_explain_prints() {
    let sandbox = Sandbox::new();
    let page = sandbox
        .run("explain --format github-markdown")
        .exits(0)
        .stdout;
    assert!(
        read("docs/rules.md") == page,
        "run: cargo run -- explain --format github-markdown > docs/rules.md"
    );
    sandbox
        .run("explain c9")
        .exits(0)
        .says("Bad:")
        .says("Good:");
    sandbox
        .run("explain field-remove")
        .exits(2)
        .says("Did you mean \"field_removed\"?");
}

#[test]
fn every_input_and_output_of_the_action_is_documented() {
    let (action, page): (Value, _) = (
        serde_saphyr::from_str(&read("action.yml")).unwrap(),
        read("docs/action.md"),
    );
    for name in ["inputs", "outputs"]
        .iter()
        .flat_map(|section| action[section].as_object().unwrap().keys())
    {
        assert_contains(&page, &format!("`{name}`"));
    }
}

#[test]
fn the_example_in_the_readme_finds_breaks_that_its_file_acknowledges() {
    let readme = read("README.md").replace("\\\n", "");
    let arguments = readme
        .lines()
        .find_map(|line| line.strip_prefix("cargo run -- "))
        .unwrap();
    Sandbox::new()
        .command(arguments)
        .current_dir(project_file(""))
        .run()
        .exits(0)
        .says("breaking changes, acknowledged");
}

#[test]
fn the_pre_commit_hook_installs_this_version() {
    assert_contains(
        &read("pyproject.toml"),
        concat!("\"mcp-evolution==", env!("CARGO_PKG_VERSION"), "\""),
    );
}

#[cfg(unix)]
#[test]
fn every_command_of_the_skill_runs() {
    use crate::support::live::Live;
    use crate::support::{tool, with};
    use serde_json::json;

    let described = |name, text| with(tool(name, json!({})), json!({"description": text}));
    let tools = json!([
        described("get_menu", "Lists the drinks that the shop sells today."),
        described("get_hours", "Says when the shop opens and closes."),
        described("get_price", "Gives what one drink costs."),
        described("get_address", "Tells where to find the shop."),
    ]);
    let live = Live::new(tools, "- tool: get_menu", "");
    let project = live.follow(json!({}));
    project.git("init --initial-branch main");
    project.commit();

    let skill = read("examples/skills/mcp-quality/SKILL.md");
    let commands = skill
        .lines()
        .filter_map(|line| line.strip_prefix("mcp-evolution "));
    let mut count = 0;
    for line in commands {
        let words = shlex::split(&line.replace("--model PROVIDER:NAME", "--mock")).unwrap();
        project.command("").args(words).run().exits(0);
        count += 1;
    }
    assert!(count >= 10, "only {count} commands were found");
}
