//! What `probe` checked and what it did not, in words and as JSON.

use serde_json::json;

use super::contents::Contents;
use super::diagnostics::diagnostics;
use super::output::{self, Format};
use super::style::{Style, safe};
use super::views;
use crate::base::error::Result;
use crate::base::ordered::grouped;
use crate::base::sentence::{Sentence, code, command, joined, sentence};
use crate::base::text::{counted, listing, printable_lines};
use crate::gate::{UnfinishedRun, Verdict};
use crate::lint::Finding;
use crate::model::config::Level;
use crate::probe::{
    ArtefactKind, Concession, Coverage, DraftedProbes, Recording, SkipCause, SnapshotState,
};

const LISTED_KEYS: usize = 200;
const LISTED_TOOLS: usize = 12;

/// How many tools answered with success, and of how many.
pub fn reached(servers: &[Coverage]) -> serde_json::Value {
    let count: usize = servers.iter().map(|server| server.reached.len()).sum();
    let missed: usize = servers.iter().map(|server| server.not_reached.len()).sum();
    json!({"count": count, "of": count + missed})
}

pub(super) fn json(contents: &Contents<'_>) -> Result<String> {
    let verdict = contents.verdict;
    let mut report = json!({
        "ok": contents.passed,
        "findings": Vec::from_iter(verdict.findings.iter().map(views::Finding::of)),
        "reached": reached(&verdict.probed),
        "servers": verdict.probed,
    });
    if let Some(run) = verdict.unfinished.first() {
        report["error"] = run.cause.as_str().into();
    }
    output::json(&report)
}

pub(super) fn text(contents: &Contents<'_>, style: Style) -> String {
    let verdict = contents.verdict;

    let mut out = diagnostics(verdict.findings(), style) + &coverage_lines(verdict, style);
    if verdict
        .probed
        .iter()
        .any(|server| server.probes_file.is_none() && server.artefact == ArtefactKind::Local)
    {
        out += "To call tools, write a probes file: mcp-evolution probe --draft\n";
    }
    out + &format!(
        "{}: {}, {}.\n",
        style.verdict(contents.passed),
        counted(
            verdict.count_findings(Level::Error) + verdict.unfinished.len(),
            "error"
        ),
        counted(verdict.count_findings(Level::Warning), "warning")
    )
}

pub(super) fn unfinished(run: &UnfinishedRun) -> String {
    format!("{} could not run: {}", run.command, run.cause)
}

pub(super) fn coverage_lines(verdict: &Verdict, style: Style) -> String {
    let mut out = String::new();
    for run in &verdict.unfinished {
        let text = unfinished(run);
        let mut lines = text.lines();
        out += &format!("error: {}\n", safe(lines.next().unwrap_or_default()));
        for line in lines {
            out += &format!("  | {}\n", safe(line.trim_start_matches([' ', '|'])));
        }
    }
    for server in &verdict.probed {
        for line in coverage(server, style.limit(LISTED_TOOLS)) {
            out += &format!("{}.\n", safe(line));
        }
    }
    out
}

/// A few sentences. `limit` is the most names in a list.
pub(super) fn coverage(server: &Coverage, limit: usize) -> Vec<Sentence> {
    let mut lines = vec![what_was_checked(server)];
    if !server.also_started.is_empty() {
        lines.push(sentence![
            "It was also started by ",
            joined(server.also_started.iter().map(code), limit)
        ]);
    }
    for (cause, skipped) in grouped(server.skipped.iter(), |skipped| skipped.cause) {
        let places = skipped
            .iter()
            .map(|each| code(format!("{}:{}", each.file, each.line)));
        let why = match cause {
            SkipCause::MissingValue => "since they need a value from a call that failed",
            SkipCause::NotListed => "since the server no longer lists what they call",
            SkipCause::ServerDown => "since the server could not be used",
        };
        lines.push(sentence!["Not sent, ", why, ": ", joined(places, limit)]);
    }
    let (count, missed) = (server.reached.len(), server.not_reached.len());
    let mut reach = sentence![
        count,
        " of ",
        counted(count + missed, "tool"),
        " answered with success"
    ];
    if server.shapes_compared > 0 {
        reach.push(format!(
            ", and {} had a recorded shape to keep",
            counted(server.shapes_compared, "result")
        ));
    }
    if missed > 0 {
        reach.push(sentence![
            ". Not reached: ",
            joined(server.not_reached.iter().map(code), limit)
        ]);
    }
    if server.probes_file.is_some() {
        lines.push(reach);
    }
    if !server.not_checked.is_empty() {
        let places = server
            .not_checked
            .iter()
            .map(|place| code(format!("{}:{}", place.file, place.line)));
        lines.push(sentence![
            "Prose may be an error too, so these calls are not checked until their probes have an ",
            command("expect"),
            ": ",
            joined(places, limit)
        ]);
    }
    if !server.unset.is_empty() {
        lines.push(sentence![
            "The server ran without ",
            joined(server.unset.iter().map(code), limit),
            ", for lack of a value"
        ]);
    }
    let unconfirmed: Vec<_> = server
        .aliases
        .iter()
        .filter(|check| !check.is_confirmed)
        .map(|check| code(&check.tool))
        .collect();
    if !unconfirmed.is_empty() {
        lines.push(sentence![
            "No call confirmed the alias for ",
            joined(unconfirmed, limit)
        ]);
    } else if !server.aliases.is_empty() {
        lines.push("Calls confirmed every alias".into());
    }
    lines
}

fn what_was_checked(server: &Coverage) -> Sentence {
    let subject = match (&server.artefact, &server.package) {
        (ArtefactKind::Unpublished, _) => {
            return sentence![
                "The project of ",
                code(&server.snapshot),
                " has published nothing, so nothing was started"
            ];
        }
        (ArtefactKind::Published(version), Some(name)) => {
            sentence!["The published package ", code(format!("{name} {version}"))]
        }
        (ArtefactKind::FreshDependencies, _) => sentence!["The server, on fresh dependencies,"],
        (_, Some(name)) => sentence!["The installed package ", code(name)],
        (_, None) => sentence!["The server"],
    };
    let snapshot = code(&server.snapshot);
    if server.revisions.is_empty() {
        return sentence![
            subject,
            " did not list what it offers, so it was not compared with ",
            snapshot
        ];
    }
    let is_published = matches!(server.artefact, ArtefactKind::Published(_));
    let comparison = match server.snapshot_state {
        SnapshotState::Fresh => " matches ",
        SnapshotState::Stale => " differs from ",
        SnapshotState::NotCompared if is_published => " answers, and no tag of that version has ",
        SnapshotState::NotCompared => " answers, and has no snapshot at ",
    };
    sentence![
        subject,
        comparison,
        snapshot,
        ". It speaks MCP ",
        listing(&server.revisions, 2),
        ", and got ",
        counted(server.calls, "call")
    ]
}

/// For `snapshot`, which bears with what `probe` would report.
pub fn forewarning(finding: &Finding) -> String {
    let verb = if finding.level == Level::Error {
        "fail"
    } else {
        "report"
    };
    let mut text = sentence![
        command("probe"),
        " would ",
        verb,
        " this as ",
        finding.rule.id,
        ": ",
        &finding.message,
        ". ",
        &finding.help,
        "."
    ]
    .to_string();
    for line in finding.details.iter().take(1) {
        text += &format!("\n  | {}", safe(line));
    }
    text
}

/// A server that lacks a key or its API often answers with something else than its data.
pub const NOTHING_RECORDED: &str = "Recorded nothing, since the run failed. Fix that first.";

pub fn recorded(recording: &Recording, snapshot: &str) -> String {
    if recording.sampled == 0 {
        return format!(
            "Recorded nothing in {snapshot}, since no probe of a tool or a resource succeeded."
        );
    }
    let mut lines = Vec::new();
    for (name, keys) in &recording.new_keys {
        lines.push(sentence![
            "Keys stored for ",
            command(name),
            ": ",
            listing(keys, LISTED_KEYS),
            "."
        ]);
    }
    if !recording.new_keys.is_empty() {
        lines.push(sentence![
            "If some of them are data, name their object under ",
            command("maps"),
            " in the probe, and record again."
        ]);
    }
    for (name, loss) in &recording.lost {
        lines.push(sentence![
            "warning: The result of ",
            command(name),
            " ",
            loss.predicate(),
            "."
        ]);
    }
    for name in &recording.dropped {
        lines.push(sentence![
            "warning: A recorded call of ",
            command(name),
            " has no probe any more, so its shape was dropped."
        ]);
    }
    let ending = if recording.lost.is_empty() && recording.dropped.is_empty() {
        "Commit it."
    } else {
        "If that is meant, commit it and run `mcp-evolution ack`."
    };
    let calls = counted(recording.sampled, "call");
    lines.push(format!("Recorded the results of {calls} in {snapshot}. {ending}").into());
    Vec::from_iter(lines.into_iter().map(safe)).join("\n")
}

/// Each draft has the name of its file.
pub fn drafted(drafts: &[(String, DraftedProbes)], format: Format) -> Result<String> {
    if format == Format::Json {
        let entry = |(file, draft): &(String, DraftedProbes)| json!({"file": file, "ready": draft.ready, "commentedOut": draft.commented_out, "leftOut": draft.left_out});
        return output::json(
            &json!({"ok": true, "drafts": Vec::from_iter(drafts.iter().map(entry))}),
        );
    }
    let mut out = String::new();
    for (file, draft) in drafts {
        out += &format!("Wrote {} to {file}.\n", counted(draft.ready, "probe"));
        if draft.commented_out > 0 {
            out += &format!(
                "Added {} in comments. Fill in or check the values there, then remove the # signs.\n",
                counted(draft.commented_out, "probe")
            );
        }
        if draft.left_out > 0 {
            out += &format!(
                "Left out {} without readOnlyHint. To call such a tool, add a probe with `writes: true`.\n",
                counted(draft.left_out, "tool")
            );
        }
    }
    out += "Read what it would call, then run `mcp-evolution probe --record`.\n";
    Ok(printable_lines(&out))
}

pub fn concession(concession: Concession) -> String {
    match concession {
        Concession::MissingList(kind) => format!(
            "the server declares {}, and does not know {}. That list counts as empty.",
            kind.capability(),
            kind.list_method()
        ),
        Concession::NoCapabilities => "the server refuses a client that declares elicitation or tasks, so it was \
            asked as one without capabilities. Clients that declare them cannot use it: upgrade its SDK.".into(),
    }
}
