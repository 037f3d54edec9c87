//! What `rehearse` reached and what it did not, in words and as JSON.

use serde::Serialize;
use serde_json::json;

use super::output;
use super::style::{Style, safe};
use crate::base::error::{Error, Result};
use crate::base::ordered::grouped;
use crate::base::sentence::{Sentence, code, command, joined, sentence};
use crate::base::text::counted;
use crate::gate::Verdict;
use crate::rehearsal::{BaseState, Exclusion, Obstacle, Rehearsal, Take, ToolRun};

const LISTED_TOOLS: usize = 8;

/// `report` is what `check` would write.
pub(super) fn json(verdict: &Verdict, report: impl Serialize) -> Result<String> {
    let count: usize = verdict
        .rehearsed
        .iter()
        .map(|server| server.reached.len())
        .sum();
    let all: usize = verdict.rehearsed.iter().map(Rehearsal::tool_count).sum();
    let mut report = json!(report);
    report["reached"] = json!({"count": count, "of": all});
    report["rehearsals"] = json!(verdict.rehearsed);
    if let Some(run) = verdict.unfinished.first() {
        report["error"] = run.cause.as_str().into();
    }
    output::json(&report)
}

pub fn error_json(error: &Error) -> Result<String> {
    output::json(&json!({"ok": false, "error": error.to_string(), "rehearsals": []}))
}

pub(super) fn lines(verdict: &Verdict, style: Style) -> String {
    verdict
        .rehearsed
        .iter()
        .map(|server| summary(server, style))
        .collect()
}

/// With what to add for each tool that was not reached.
pub fn summary(server: &Rehearsal, style: Style) -> String {
    let limit = style.limit(LISTED_TOOLS);
    let mut out = String::new();
    if let Some(missing) = missing_base(server) {
        out += &format!("warning: {}.\n", safe(missing));
        out.extend(
            server
                .base
                .log()
                .iter()
                .map(|line| format!("  | {}\n", safe(line))),
        );
        out += "  The entry's `build` must make a clean checkout runnable.\n";
    }
    out += &format!("{}.\n", safe(headline(server)));
    for (cause, tools) in grouped(server.not_reached.iter(), |each| each.cause) {
        let names = joined(tools.iter().map(|each| code(&each.tool)), limit);
        out += &format!(
            "  {}\n",
            safe(sentence![
                "Not reached, ",
                obstacle(cause),
                ": ",
                names,
                "."
            ])
        );
        for each in tools.iter().take(style.limit(1)) {
            if let Some(outcome) = &each.outcome {
                out += &format!("    | {}: {}\n", safe(&each.tool), safe(outcome));
            }
        }
        out.extend(remedy(cause).map(|remedy| format!("    {remedy}.\n")));
    }
    for fault in server.old_faults.iter().take(limit) {
        out += &format!(
            "  A fault that is not new, or in a new tool: {}: {}\n",
            safe(&fault.tool),
            safe(&fault.outcome)
        );
    }
    if !server.swallowing.is_empty() {
        let names = joined(server.swallowing.iter().map(code), limit);
        out += &format!(
            "  These report no error when the API refuses, which fails nothing: {}.\n",
            safe(names)
        );
    }
    out
}

pub(super) fn missing_base(server: &Rehearsal) -> Option<Sentence> {
    let what = match server.base {
        BaseState::NotBuilt(_) => " could not be built",
        BaseState::NotStarted(_) => " did not start in the sandbox",
        BaseState::Compared | BaseState::Absent => return None,
    };
    Some(sentence![
        "The base of ",
        code(&server.snapshot),
        what,
        ", so the rehearsal compared nothing"
    ])
}

/// For the comment.
pub(super) fn reach(server: &Rehearsal, limit: usize) -> Vec<Sentence> {
    let mut lines = vec![headline(server)];
    if !server.not_reached.is_empty() {
        lines.push(sentence![
            "Not reached: ",
            joined(
                server.not_reached.iter().map(|each| code(&each.tool)),
                limit
            )
        ]);
    }
    if !server.old_faults.is_empty() {
        lines.push(sentence![
            "With a fault that fails nothing here: ",
            joined(server.old_faults.iter().map(|each| code(&each.tool)), limit)
        ]);
    }
    lines
}

fn headline(server: &Rehearsal) -> Sentence {
    let snapshot = code(&server.snapshot);
    let why = match server.exclusion {
        Some(Exclusion::Remote) => "no command here starts it",
        Some(Exclusion::Container) => "it runs in a container",
        Some(Exclusion::Vendor) => "it is a vendor's",
        Some(Exclusion::NoStart) => "it did not start",
        None => {
            let alone = (server.base != BaseState::Compared)
                .then_some(", with no base to compare them with");
            return sentence![
                "The rehearsal of ",
                snapshot,
                " reached ",
                server.reached.len(),
                " of ",
                counted(server.tool_count(), "tool"),
                alone
            ];
        }
    };
    sentence![
        "The server of ",
        snapshot,
        " was not rehearsed, since ",
        why
    ]
}

fn obstacle(cause: Obstacle) -> Sentence {
    match cause {
        Obstacle::Skipped => sentence!["as ", command("skip"), " says"],
        Obstacle::NoValidArguments => "for lack of arguments that the schema accepts".into(),
        Obstacle::ClosedPort(port) => format!("since nothing answers at the port {port}").into(),
        Obstacle::OnlyLogin => "since only a login was sent".into(),
        Obstacle::Rejected => "since the call was rejected before any request".into(),
        Obstacle::Died => "since the server died".into(),
        Obstacle::Hung => "since no answer came".into(),
        Obstacle::OutOfTime => "since the time was up".into(),
    }
}

fn remedy(cause: Obstacle) -> Option<&'static str> {
    Some(match cause {
        Obstacle::Skipped => return None,
        Obstacle::NoValidArguments => "Add a call to mcp-probes.yaml",
        Obstacle::Rejected => {
            "If it wants other values, add a call to mcp-probes.yaml. If it lacks a variable, add that to `env` under [server.rehearsal]"
        }
        Obstacle::ClosedPort(_) => {
            "The stand-in has the ports 80 and 443. For a web API, set its address in `env` under [server.rehearsal]"
        }
        Obstacle::OnlyLogin => "Add the answer that it expects under [[server.rehearsal.replies]]",
        Obstacle::Died | Obstacle::Hung => {
            "Repair the tool, raise --timeout, or add it to `skip` under [server.rehearsal]"
        }
        Obstacle::OutOfTime => "Add slow tools to `skip` under [server.rehearsal]",
    })
}

/// Each call, with its requests and its outcome.
pub fn transcript(runs: &[ToolRun]) -> String {
    let mut out = String::new();
    for Take { call, record } in runs.iter().flat_map(|run| &run.takes) {
        out += &format!("{}({})\n", safe(&call.tool), safe(call.shown_arguments()));
        for request in &record.traffic.requests {
            let label = if request.was_refused {
                "refused"
            } else {
                "   sent"
            };
            out += &format!("  {label}  {}\n", safe(call.request_line(request)));
        }
        out += &format!("      got  {}\n", safe(call.outcome_line(record)));
    }
    out
}
