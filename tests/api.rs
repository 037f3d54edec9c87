//! Uses every public item of the library as a caller would. A change that needs an edit here also
//! needs a step in `CHANGELOG.md`.

use mcp_evolution::{
    Bump, Category, Caution, Change, ChangeType, Config, Diff, Error, Evidence, Finding, Flow,
    Format, Kind, Level, Lint, Migration, Report, Result, Severity, Snapshot, Witness, check, diff,
    lint, load,
};
use serde_json::{Value, json};

const FORMATS: [Format; 5] = [
    Format::Text,
    Format::Json,
    Format::GithubMarkdown,
    Format::Sarif,
    Format::Changelog,
];

fn snapshot(name: &str, properties: Value) -> Snapshot {
    let schema = json!({"type": "object", "properties": properties});
    let tools = json!([{"name": "search", "inputSchema": schema}]);
    Snapshot::parse(name, format!("{tools:#}")).unwrap()
}

/// Two snapshots, between which the maximum of `limit` falls.
fn narrowed() -> (Snapshot, Snapshot) {
    let limit = |maximum: u32| json!({"limit": {"type": "integer", "maximum": maximum}});
    (
        snapshot("old.json", limit(100)),
        snapshot("new.json", limit(50)),
    )
}

fn with_a_lint_error() -> Snapshot {
    snapshot("tools.json", json!({"tags": {"type": "array"}}))
}

#[test]
fn a_snapshot_loads_from_a_file_or_from_bytes() -> Result<()> {
    let example = load(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/examples/coffee/mcp-tools.json"
    ))?;
    let from_bytes = Snapshot::parse("tools.yaml", b"- name: ping".to_vec())?;

    let changes = diff(&example, &from_bytes, &Config::default())?.changes;
    for name in ["search_menu", "ping"] {
        assert!(changes.iter().any(|change| change.tool_name == name));
    }
    Ok(())
}

#[test]
fn errors_say_what_kind_they_are() {
    let missing = load("no-such-file.json");
    assert!(matches!(missing, Err(Error::Io { file, cause, .. })
        if file == "no-such-file.json" && cause.contains("no such file")));

    let malformed = Config::parse("settings.toml", "\nlnt = 1");
    assert!(
        matches!(malformed, Err(Error::Malformed { file, line: Some(2), cause, .. })
        if file == "settings.toml" && cause.contains("lint"))
    );

    let findings = lint(&with_a_lint_error(), &Config::default()).unwrap();
    let refused = findings.render(Format::Changelog);
    assert!(matches!(refused, Err(Error::Usage(cause)) if cause.contains("changelog")));

    let boxed: Box<dyn std::error::Error + Send + Sync> = Error::Unavailable("gone".into()).into();
    assert_eq!(boxed.to_string(), "gone");
}

#[test]
fn a_diff_describes_each_change() -> Result<()> {
    let (old, new) = narrowed();
    let Diff { bump, changes, .. } = diff(&old, &new, &Config::default())?;
    assert_eq!(bump, Bump::Major);
    assert!(Bump::None < Bump::Patch && Bump::Patch < Bump::Minor && Bump::Minor < Bump::Major);
    assert!(ChangeType::Patch < ChangeType::NonBreaking && Severity::Low < Severity::Medium);

    let change: &Change = &changes[0];
    assert_eq!(change.change_type, ChangeType::Breaking);
    assert_eq!(change.category, Category::ConstraintChanged);
    assert_eq!(change.category.name(), "constraint_changed");
    assert_eq!(change.severity, Severity::High);
    assert_eq!(change.tool_name, "search");
    assert_eq!(change.path, "search.inputSchema.properties.limit.maximum");
    assert_eq!(
        change.description,
        "The maximum of \"limit\" fell from 100 to 50"
    );
    assert_eq!(change.evidence, Some(Evidence::Witness));
    assert_eq!((change.acknowledged, &change.snapshot), (None, &None));

    let Migration {
        suggestion,
        automated,
        ..
    } = change.migration.clone().unwrap();
    assert_eq!((suggestion.as_str(), automated), ("Send 50 or less", false));
    let Witness { side, value, .. } = change.witness.clone().unwrap();
    assert_eq!((side, value), (Flow::Input, json!({"limit": 51})));
    assert_eq!(serde_json::to_value(change).unwrap()["field"], "limit");
    Ok(())
}

#[test]
fn lint_follows_the_configuration() -> Result<()> {
    let selected = Config::parse("settings.toml", "select = [\"portability\"]")?;
    let outcome: Lint = lint(&with_a_lint_error(), &selected)?;
    assert!(!outcome.passed());

    let finding: &Finding = &outcome.findings[0];
    assert_eq!(
        (finding.rule, finding.name),
        ("array-without-items", "array-without-items")
    );
    assert_eq!((finding.level, finding.is_new), (Level::Error, None));
    assert_eq!(finding.tool_name, "search");
    assert_eq!(finding.path, "search.inputSchema.properties.tags");
    assert_eq!((finding.file.as_str(), finding.line), ("tools.json", 7));
    assert!(finding.message.contains("\"tags\"") && finding.help.contains("\"items\""));

    let lowered = "select = [\"portability\"]\n[rules]\narray-without-items = \"warning\"";
    let outcome = lint(
        &with_a_lint_error(),
        &Config::parse("settings.toml", lowered)?,
    )?;
    assert!(outcome.passed());
    assert!(Level::Info < outcome.findings[0].level && outcome.findings[0].level == Level::Warning);
    Ok(())
}

#[test]
fn a_check_passes_with_the_lines_that_it_offers() -> Result<()> {
    let (old, new) = narrowed();
    let failed: Report = check(&old, &new, "", &Config::default())?;
    assert_eq!((failed.ok, failed.bump), (false, Bump::Major));
    assert_eq!((failed.breaking_count, failed.unacknowledged_count), (1, 1));
    assert_eq!(failed.changes[0].snapshot.as_deref(), Some("new.json"));
    assert!(
        failed
            .findings
            .iter()
            .all(|finding| finding.is_new == Some(false))
    );

    let lines = failed.acknowledgment_lines.join("\n") + "\nping|tool_removed|idle";
    let passed = check(&old, &new, &lines, &Config::default())?;
    assert_eq!((passed.ok, passed.unacknowledged_count), (true, 0));
    assert_eq!(passed.changes[0].acknowledged, Some(true));
    assert!(passed.warnings[0].contains("covers no breaking change"));
    Ok(())
}

#[test]
fn every_result_renders_and_can_cross_threads() -> Result<()> {
    fn shareable<T: Clone + std::fmt::Debug + Send + Sync + 'static>(value: T) -> T {
        value
    }
    let (old, new) = shareable(narrowed());
    let config = shareable(Config::default());
    let changes = shareable(diff(&old, &new, &config)?);
    let report = shareable(check(&old, &new, "", &config)?);
    let findings = shareable(lint(&with_a_lint_error(), &config)?);
    for format in FORMATS {
        assert!(changes.render(format)?.contains("fell from 100 to 50"));
        assert!(report.render(format)?.contains("fell from 100 to 50"));
        if format != Format::Changelog {
            assert!(findings.render(format)?.contains("array-without-items"));
        }
    }
    assert_eq!(serde_json::to_value(&report).unwrap()["ok"], false);
    assert_eq!(serde_json::to_value(&changes).unwrap()["bump"], "major");
    assert!(serde_json::to_value(&findings).unwrap()["findings"].is_array());
    Ok(())
}

#[test]
fn a_removed_finding_is_left_out_of_the_report() -> Result<()> {
    let mut outcome = lint(&with_a_lint_error(), &Config::default())?;
    assert!(!outcome.passed());

    outcome
        .findings
        .retain(|finding| finding.level != Level::Error);
    assert!(outcome.passed());
    assert!(outcome.render(Format::Text)?.contains("Passed"));
    assert!(outcome.render(Format::Json)?.contains("\"ok\": true"));
    for format in FORMATS {
        if format != Format::Changelog {
            assert!(!outcome.render(format)?.contains("array-without-items"));
        }
    }
    Ok(())
}

#[test]
fn check_warns_of_the_files_that_it_does_not_read() -> Result<()> {
    let (old, _) = narrowed();
    let settings = "calls = [\"calls.jsonl\"]\nreferences = [\"README.md\"]";
    let report = check(&old, &old, "", &Config::parse("settings.toml", settings)?)?;
    assert!(report.warnings[0].contains("calls"), "{report:?}");
    assert!(report.warnings[1].contains("references"), "{report:?}");
    assert!(report.render(Format::Text)?.contains(&report.warnings[0]));
    Ok(())
}

#[test]
fn cautions_and_kinds_can_be_read() -> Result<()> {
    let with_default = |name: &str, default: bool| {
        snapshot(
            name,
            json!({"exact": {"type": "boolean", "default": default}}),
        )
    };
    let (old, new) = (
        with_default("old.json", true),
        with_default("new.json", false),
    );
    let cautions: Vec<Caution> = diff(&old, &new, &Config::default())?.cautions;
    assert_eq!(
        (cautions[0].kind, &*cautions[0].tool_name),
        (Kind::Tool, "search")
    );
    assert!(cautions[0].description.contains("default"));
    let report = check(&old, &new, "", &Config::default())?;
    assert_eq!(report.cautions[0].name, cautions[0].name);

    let with_prompt = Snapshot::parse(
        "old.json",
        r#"{"tools": [], "prompts": [{"name": "plan"}]}"#,
    )?;
    let without = Snapshot::parse("new.json", r#"{"tools": [], "prompts": []}"#)?;
    let changes = diff(&with_prompt, &without, &Config::default())?.changes;
    assert_eq!(changes[0].kind, Kind::Prompt);
    Ok(())
}
