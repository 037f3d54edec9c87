//! The workflow that `init` writes, and what an existing one lacks of it.

use askama::Template;

use super::output::fill;
use crate::base::error::Result;
use crate::base::text::printable;
use crate::model::workflow::{Workflow, WorkflowStep, secret_name};

pub const ACTION: &str = "reaatech/mcp-evolution";
/// The setting holds for the whole machine, so a self-hosted runner is left as it is.
const SANDBOX_STEP: &str = "\
- name: Allow the sandbox
  if: runner.environment == 'github-hosted' && runner.os == 'Linux'
  run: sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
";

#[derive(Template)]
#[template(path = "workflow.yml", escape = "none")]
struct WorkflowFile<'w> {
    action: &'static str,
    steps: String,
    workflow: &'w Workflow,
    sandbox_step: &'static str,
    secrets: Vec<String>,
    vendor_capture: Option<String>,
}

#[derive(Template)]
#[template(path = "daily.yml", escape = "none")]
struct DailyFile<'w> {
    action: &'static str,
    steps: String,
    workflow: &'w Workflow,
    sandbox_step: &'static str,
    secrets: Vec<String>,
}

pub fn daily_text(workflow: &Workflow) -> Result<String> {
    fill(&DailyFile {
        action: ACTION,
        steps: workflow.steps.iter().map(step_text).collect(),
        workflow,
        sandbox_step: SANDBOX_STEP,
        secrets: secret_lines(workflow),
    })
}

pub fn text(workflow: &Workflow) -> Result<String> {
    fill(&WorkflowFile {
        action: ACTION,
        steps: workflow.steps.iter().map(step_text).collect(),
        workflow,
        sandbox_step: SANDBOX_STEP,
        vendor_capture: vendor_capture(workflow),
        secrets: secret_lines(workflow),
    })
}

/// The lines to add to a workflow that has this text.
pub fn lacking(workflow: &Workflow, existing: &str) -> String {
    let mut lines = String::new();
    for step in &workflow.steps {
        let is_there = match step {
            WorkflowStep::Action { name, .. } => {
                existing.contains(name.split('@').next().unwrap_or(name))
            }
            WorkflowStep::Shell { line, folder } => {
                existing.contains(&scalar(line)) && existing.contains(folder.as_str())
            }
            WorkflowStep::Marked(task) => existing.contains(task.as_str()),
        };
        if !is_there {
            lines += &step_text(step);
        }
    }
    if !existing.contains(" probe ") {
        lines += &format!(
            "- uses: {ACTION}/.github/actions/setup@v1\n- run: mcp-evolution probe --report mcp-probe.json\n  continue-on-error: true\n"
        );
    }
    if let Some(command) = vendor_capture(workflow).filter(|command| !existing.contains(command)) {
        lines += &format!("- run: {command}\n  continue-on-error: true\n");
    }
    if workflow.is_packed && !existing.contains("--packed") {
        lines += "# The flag --packed, for `mcp-evolution probe`.\n";
    }
    for name in workflow
        .variables
        .iter()
        .filter(|name| !existing.contains(&format!("{name}:")))
    {
        lines += &format!(
            "# Under env, for `mcp-evolution probe`: {}\n",
            secret_line(name)
        );
    }
    if !existing.contains("probe-report") {
        lines += &format!("# Under with, for {ACTION}: probe-report: mcp-probe.json\n");
    }
    if !existing.contains("cancelled()") && !existing.contains("always()") {
        lines += &format!(
            "# For {ACTION}, so that it comments after a failed build: if: ${{{{ !cancelled() }}}}\n"
        );
    }
    if workflow.is_rehearsed && !existing.contains(" rehearse ") {
        lines += &lacking_rehearsal(existing);
    }
    lines
}

pub fn lacking_rehearsal(existing: &str) -> String {
    let mut lines = format!(
        "{SANDBOX_STEP}- run: mcp-evolution rehearse --base-ref HEAD^1 --report mcp-rehearsal.json\n  continue-on-error: true\n\
         # A further line of probe-report, for {ACTION}: mcp-rehearsal.json\n"
    );
    if !existing.contains("fetch-depth") {
        lines += "# Under with, for actions/checkout: fetch-depth: 2\n";
    }
    lines
}

/// A bot that raises a version refreshes no snapshot, so the workflow does.
fn vendor_capture(workflow: &Workflow) -> Option<String> {
    if workflow.vendors.is_empty() {
        return None;
    }
    let mut words = vec!["mcp-evolution", "snapshot"];
    for name in &workflow.vendors {
        words.extend(["--server", name]);
    }
    // GitHub would fill in an expression even between quotes.
    let line = shlex::try_join(words).ok()?.replace("${{", "${ {");
    Some(scalar(&line))
}

fn secret_lines(workflow: &Workflow) -> Vec<String> {
    workflow
        .variables
        .iter()
        .map(|name| secret_line(name))
        .collect()
}

fn secret_line(variable: &str) -> String {
    format!("{variable}: ${{{{ secrets.{} }}}}", secret_name(variable))
}

fn step_text(step: &WorkflowStep) -> String {
    match step {
        WorkflowStep::Action { name, inputs } => {
            let mut text = format!("- uses: {name}\n");
            if !inputs.is_empty() {
                text += "  with:\n";
            }
            for (input, value) in inputs {
                text += &format!("    {input}: {}\n", scalar(value));
            }
            text
        }
        WorkflowStep::Shell { line, folder } if folder.is_empty() => {
            format!("- run: {}\n", scalar(line))
        }
        WorkflowStep::Shell { line, folder } => format!(
            "- run: {}\n  working-directory: {}\n",
            scalar(line),
            scalar(folder)
        ),
        WorkflowStep::Marked(task) => {
            let name = scalar(&format!("TODO: {task}"));
            format!("- name: {name}\n  run: echo \"Replace this step, or remove it.\"\n")
        }
    }
}

/// In quotes where YAML would read it otherwise, as with the version 3.10.
fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '.')
        && ![": ", " #"].iter().any(|mark| text.contains(mark))
        && !text.ends_with([':', ' '])
        && printable(text) == text;
    if is_plain {
        text.to_owned()
    } else {
        printable(&serde_json::Value::from(text).to_string())
    }
}
