//! Help, reference pages and examples stay true to the binary.

use serde_json::Value;

use pulldown_cmark::{Event, Parser, Tag};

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
    // Not every system has a sandbox, and `rehearse.rs` runs this command where there is one.
    for line in commands.filter(|line| !line.starts_with("rehearse")) {
        let words = shlex::split(&line.replace("--model PROVIDER:NAME", "--mock")).unwrap();
        project.command("").args(words).run().exits(0);
        count += 1;
    }
    assert!(count >= 10, "only {count} commands were found");
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let is_kept = |single: &char| single.is_alphanumeric() || " -_".contains(*single);
    String::from_iter(heading.trim().to_lowercase().chars().filter(is_kept)).replace(' ', "-")
}

#[test]
fn every_link_leads_somewhere() {
    let mut pages = vec![project_file("README.md"), project_file("CHANGELOG.md")];
    pages.extend(
        std::fs::read_dir(project_file("docs"))
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    pages.retain(|page| page.extension().unwrap() == "md");
    for page in pages {
        for event in Parser::new(&std::fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. }) = event else {
                continue;
            };
            if dest_url.starts_with("https:") {
                continue;
            }
            let (file, section) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            assert!(target.exists(), "{dest_url} in {page:?}");
            if !section.is_empty() {
                let text = std::fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(
                    headings.any(|line| anchor(line.trim_start_matches('#')) == section),
                    "{dest_url} in {page:?}"
                );
            }
        }
    }
}
