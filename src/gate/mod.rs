//! The gate: diff, lint and acknowledgments in, one verdict out.

pub mod ack;
mod novelty;
mod report;

use self::ack::Line;
pub use self::report::Report;
pub(crate) use self::report::{Circumstances, SnapshotSummary, Status, Tokens};
use crate::base::error::{Error, Result};
use crate::base::tokens;
use crate::diff::{self, Category, Change, ChangeType};
use crate::lint::{self, Cost, Departed, Finding, Occasion};
use crate::model::config::{self, Config, Level, LintMode};
use crate::snapshot::Snapshot;

/// One server on both sides.
pub(crate) struct Pair {
    /// `None` where the snapshot is new.
    pub base: Option<Result<Snapshot>>,
    /// Without tools where the snapshot is gone.
    pub head: Snapshot,
    pub is_gone: bool,
    pub moved_from: Option<String>,
}

impl Pair {
    pub fn new(base: Snapshot, head: Snapshot) -> Self {
        Self { base: Some(Ok(base)), head, is_gone: false, moved_from: None }
    }
}

#[derive(Default)]
pub(crate) struct Inputs {
    pub pairs: Vec<Pair>,
    pub config: Config,
    pub acknowledgments: Vec<Line>,
    /// Lines that were already at the base.
    pub spent: Vec<Line>,
    pub circumstances: Circumstances,
    pub warnings: Vec<String>,
}

/// Runs the gate on two snapshots. `acknowledgments` is the text of an acknowledgment file; every line counts.
///
/// # Errors
/// For a malformed acknowledgment, or a tool that turns out to be ambiguous.
pub fn check(base: &Snapshot, head: &Snapshot, acknowledgments: &str, config: &Config) -> Result<Report> {
    let circumstances = Circumstances {
        base: base.name.clone(),
        head: head.name.clone(),
        acknowledgment_file: ack::FILE.into(),
        ..Circumstances::default()
    };
    run(&Inputs {
        pairs: vec![Pair::new(base.clone(), head.clone())],
        config: config.clone(),
        acknowledgments: ack::parse(ack::FILE, acknowledgments).into_iter().collect::<Result<_>>()?,
        circumstances,
        ..Inputs::default()
    })
}

pub(crate) fn run(inputs: &Inputs) -> Result<Report> {
    let config = &inputs.config;
    let (mut changes, mut findings, mut snapshots) = (Vec::new(), Vec::new(), Vec::new());
    for pair in &inputs.pairs {
        let own = changes_of(pair, config)?;
        findings.extend(findings_of(pair, &own, config)?);
        snapshots.push(summarize(pair, config)?);
        changes.extend(own);
    }
    changes.sort_by_key(|change| std::cmp::Reverse(change.change_type));
    lint::sort(&mut findings);
    let warnings = [inputs.warnings.clone(), excuse(&mut changes, inputs)].concat();

    let mut report = Report {
        acknowledgment_lines: ack::lines_for(&changes, inputs.pairs.len() > 1, None),
        warnings,
        snapshots,
        circumstances: inputs.circumstances.clone(),
        fails_on_breaking: config.fail_on_breaking.unwrap_or(true),
        fails_on_old_findings: config.lint == Some(LintMode::All),
        ..Report::new(changes, findings)
    };
    if report.fails_on_breaking {
        report.fail(report.unacknowledged_count, "unacknowledged breaking change");
    }
    let errors =
        report.findings.iter().filter(|finding| finding.level == Level::Error && report.is_current(finding)).count();
    report.fail(errors, if report.fails_on_old_findings { "lint error" } else { "new lint error" });
    let over_budget =
        report.snapshots.iter().filter(|it| it.tokens.budget.is_some_and(|budget| it.tokens.head > budget)).count();
    report.fail(over_budget, "exceeded token budget");
    Ok(report)
}

fn changes_of(pair: &Pair, config: &Config) -> Result<Vec<Change>> {
    let mut changes = match &pair.base {
        None => Vec::new(),
        Some(Ok(base)) => diff::diff(base, &pair.head, config)?.changes,
        Some(Err(error)) => vec![unreadable(error)],
    };
    diff::locate(&mut changes, &pair.head);
    Ok(changes)
}

fn unreadable(error: &Error) -> Change {
    let description = format!(
        "The snapshot at the base cannot be read, so nothing was compared: {}",
        error.to_string().trim_end_matches('.')
    );
    Change::new(ChangeType::Breaking, Category::BaselineUnreadable, "*", &[], description)
        .advising("Review the tools by hand")
}

fn findings_of(pair: &Pair, changes: &[Change], config: &Config) -> Result<Vec<Finding>> {
    if config.lint == Some(LintMode::Off) {
        return Ok(Vec::new());
    }
    let mut findings = lint::findings(&pair.head, config, Occasion::Check { departed: &novelty::departed(changes) })?;
    match &pair.base {
        Some(Ok(base)) if !base.has_same_text(&pair.head) => {
            let before = lint::findings(base, config, Occasion::Check { departed: &Departed::default() })?;
            novelty::mark_new(&mut findings, &before, changes);
        }
        _ => findings.iter_mut().for_each(|finding| finding.is_new = Some(false)),
    }
    Ok(findings)
}

fn summarize(pair: &Pair, config: &Config) -> Result<SnapshotSummary> {
    let base = pair.base.as_ref().and_then(|base| base.as_ref().ok());
    let head = Cost::of(&pair.head)?.total;
    let cost =
        |base: &Snapshot| if base.has_same_text(&pair.head) { Ok(head) } else { Cost::of(base).map(|cost| cost.total) };
    let is_enforced = config.levels.get("token-budget").is_none_or(|level| *level == Some(Level::Error));
    Ok(SnapshotSummary {
        name: pair.head.name.clone(),
        status: match &pair.base {
            None => Status::FirstBaseline,
            Some(Err(_)) => Status::BaselineUnreadable,
            Some(Ok(_)) if pair.is_gone => Status::Removed,
            Some(Ok(_)) => Status::Compared,
        },
        moved_from: pair.moved_from.clone(),
        tools: pair.head.tools.len(),
        tokens: Tokens {
            tokenizer: tokens::TOKENIZER,
            base: base.map(cost).transpose()?,
            head,
            budget: config.token_budget.filter(|_| is_enforced),
        },
    })
}

/// Marks the breaks that a line or an unstable tool excuses. Returns warnings about the lines.
fn excuse(changes: &mut [Change], inputs: &Inputs) -> Vec<String> {
    let file = &inputs.circumstances.acknowledgment_file;
    for change in changes.iter_mut().filter(|change| change.is_breaking()) {
        let line = inputs.acknowledgments.iter().find(|line| line.covers(change));
        change.acknowledged = Some(line.is_some());
        change.detail.acknowledgment_reason = line.map(|line| line.reason.clone());
        let snapshot = change.snapshot.as_deref().unwrap_or_default();
        change.detail.unstable = inputs.config.unstable.iter().any(|tools| tools.matches(snapshot, &change.tool_name));
    }
    let covers =
        |line: &Line, which: fn(&Change) -> bool| changes.iter().any(|change| which(change) && line.covers(change));
    let is_written_for_this = |line: &&Line| !inputs.spent.iter().any(|spent| spent.number == line.number);
    let idle =
        inputs.acknowledgments.iter().filter(is_written_for_this).filter(|line| !covers(line, Change::is_breaking));
    let idle =
        idle.map(|line| format!("{file}:{}: this line covers no breaking change. Correct or remove it.", line.number));
    let spent = inputs.spent.iter().filter(|line| covers(line, Change::is_open)).map(|line| {
        format!(
            "{file}:{}: this line was already at the base, so it is spent. Add a new one for this change.",
            line.number
        )
    });
    let edited = inputs.circumstances.configuration_edited.then(|| {
        format!("{} was edited. Settings that excuse a break apply only once they are at the base.", config::FILE)
    });
    idle.chain(spent).chain(edited).collect()
}
