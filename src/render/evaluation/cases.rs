//! Reports about cases that were listed or drafted, and not run.

use serde_json::{Value, json};

use super::table;
use crate::base::error::Result;
use crate::base::sentence::{Sentence, named_list, sentence};
use crate::base::text::counted;
use crate::base::yaml;
use crate::eval::providers::Model;
use crate::eval::{Draft, DryRun, ListedCase};
use crate::render::markdown::{code, prose};
use crate::render::output::{self, Format};
use crate::render::style::safe;

const LISTED_TOOLS: usize = 5;

pub fn dry_run(run: &DryRun<'_>, format: Format) -> Result<String> {
    if format == Format::Json {
        let cases: Value = run.cases.iter().map(case_json).collect();
        return output::json(&json!({"ok": run.is_sound(), "cases": cases}));
    }
    let total = format!(
        "{}, {} naming a missing tool, {} with stale expected_params. No model was asked.\n",
        counted(run.cases.len(), "case"),
        run.cases
            .iter()
            .filter(|listed| !listed.missing_tools.is_empty())
            .count(),
        run.cases
            .iter()
            .filter(|listed| listed.stale_params.is_some())
            .count(),
    );
    if format == Format::GithubMarkdown {
        let line = |listed: &ListedCase<'_>| {
            let case = listed.case;
            format!(
                "- {} ({}, {:?}) {}\n",
                code(&case.id),
                code(&case.layer),
                case.criticality,
                prose(fault(listed))
            )
        };
        return Ok(run.cases.iter().map(line).collect::<String>() + "\n" + &total);
    }
    let cells = |listed: &ListedCase<'_>| {
        let case = listed.case;
        [
            case.id.clone(),
            case.layer.clone(),
            format!("{:?}", case.criticality),
            fault(listed).to_string(),
        ]
    };
    Ok(table::text(
        ["Case", "Layer", "Criticality", ""],
        run.cases.iter().map(cells).collect(),
    ) + &total)
}

fn case_json(listed: &ListedCase<'_>) -> Value {
    json!({
        "id": listed.case.id,
        "layer": listed.case.layer,
        "criticality": listed.case.criticality,
        "tags": listed.case.tags,
        "missingTools": listed.missing_tools,
        "staleParams": listed.stale_params,
    })
}

fn fault(listed: &ListedCase<'_>) -> Sentence {
    if !listed.missing_tools.is_empty() {
        return sentence![
            "missing tool: ",
            named_list(&listed.missing_tools, LISTED_TOOLS)
        ];
    }
    listed
        .stale_params
        .as_ref()
        .map(|fault| sentence!["stale expected_params: ", fault])
        .into()
}

/// The file of drafted cases.
pub fn drafted_file(draft: &Draft, model: &Model) -> Result<String> {
    let source = if model.is_mock() {
        "mock-written, from the descriptions".into()
    } else {
        format!("model-written, by {model}")
    };
    let file = json!({"layer": "tool_selection", "source": source, "tags": ["drafted"], "cases": draft.cases});
    Ok(format!(
        "# These cases are model-written ({}). Nobody has reviewed them: read them before you \
         trust a score.\n{}",
        safe(model),
        yaml::write(&file)?
    ))
}

pub fn drafted(draft: &Draft, file: &str, format: Format) -> Result<String> {
    let Draft {
        cases,
        quoting_the_name,
        failing_the_schema,
        unanswered,
    } = draft;
    if format == Format::Json {
        return output::json(&json!({
            "ok": !cases.is_empty(),
            "file": file,
            "cases": cases.len(),
            "dropped": {
                "quotingTheName": quoting_the_name,
                "failingTheSchema": failing_the_schema,
                "unanswered": unanswered,
            },
        }));
    }
    let file = safe(file);
    let outcome = match cases.len() {
        0 => "No case was usable, so nothing was written. Try a stronger model.".to_owned(),
        count => format!(
            "Wrote {} to {file}. Read them, then run: mcp-evolution eval --cases {file}",
            counted(count, "case")
        ),
    };
    Ok(format!(
        "{outcome}\nDropped: {quoting_the_name} that quote the tool's name, {failing_the_schema} \
         whose arguments fail its schema, {unanswered} whose reply was stopped or held no request.\n"
    ))
}
