//! Whole reports on the example server. `INSTA_UPDATE=always cargo test golden` rewrites them; read the diff.

use crate::support::{Runnable, Sandbox, project_file};

const CHECK: &str = "check --base previous.json --head mcp-tools.json";
const OPEN: &str = "--acknowledgment-file none";

#[test]
fn reports_on_the_example() {
    let reports = [
        (
            "comment_failing",
            format!("{CHECK} {OPEN} --format github-markdown"),
        ),
        (
            "comment_acknowledged",
            format!("{CHECK} --format github-markdown"),
        ),
        ("text_failing", format!("{CHECK} {OPEN}")),
        ("text_acknowledged", format!("{CHECK} --verbose")),
        ("json", format!("{CHECK} {OPEN} --json")),
        ("sarif", format!("{CHECK} {OPEN} --format sarif")),
        ("changelog", format!("{CHECK} --format changelog")),
        ("diff_text", "diff previous.json mcp-tools.json".into()),
        (
            "diff_json",
            "diff previous.json mcp-tools.json --json".into(),
        ),
        (
            "lint_text",
            "lint previous.json --client gemini,openai-strict".into(),
        ),
        ("lint_json", "lint previous.json --json".into()),
        ("eval_text", "eval --cases cases --mock".into()),
        (
            "eval_markdown",
            "eval --cases cases --mock --baseline previous.json --format github-markdown".into(),
        ),
    ];
    for (name, arguments) in reports {
        let run = Sandbox::new()
            .command(&arguments)
            .current_dir(project_file("examples/coffee"))
            .run();
        let report = run.stdout.replace(env!("CARGO_PKG_VERSION"), "VERSION");
        insta::with_settings!({description => &arguments, omit_expression => true, prepend_module_to_snapshot => false}, {
            insta::assert_snapshot!(name, format!("{report}[exit {}]", run.code.unwrap()));
        });
    }
}
