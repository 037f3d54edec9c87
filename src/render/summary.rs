//! The sentences about a verdict as a whole.

use super::groups::{self, Group};
use crate::base::text::{counted, listing, quoted};
use crate::diff::Bump;
use crate::gate::{Affected, Entry, Excuse, Failure, Scope, Status, Summary, Verdict, VersionStep};
use crate::model::item::Kind;

/// How breaks are counted: each for itself, as in JSON, or as the entries that are listed.
#[derive(Clone, Copy)]
pub enum Counting {
    Changes,
    Entries,
}

impl Counting {
    fn of(self, verdict: &Verdict, belongs: impl Fn(&Entry) -> bool) -> usize {
        match self {
            Self::Changes => verdict.count(belongs),
            Self::Entries => groups::by_edit(verdict.each().filter(|it| belongs(it))).len(),
        }
    }
}

pub fn failures(verdict: &Verdict, counting: Counting) -> Vec<String> {
    let open = |is_breaking| {
        counting.of(verdict, |it| {
            it.is_open() && it.change.is_breaking() == is_breaking
        })
    };
    let phrase = |(failure, count): &(Failure, usize)| match failure {
        Failure::Break if verdict.scope == Scope::Diff => counted(open(true), "breaking change"),
        Failure::Break => counted(open(true), "unacknowledged breaking change"),
        Failure::GatedChange => {
            counted(open(false), "change") + " that the configuration makes an error"
        }
        Failure::LintError if verdict.fails_on_old_findings || verdict.scope == Scope::Lint => {
            counted(*count, "lint error")
        }
        Failure::LintError => counted(*count, "new lint error"),
        Failure::TokenBudget => counted(*count, "exceeded token budget"),
        Failure::Version => counted(*count, "version") + " too low",
        Failure::ModelRegression => counted(*count, "model regression"),
        Failure::UnscoredEvaluation => counted(*count, "unscored evaluation"),
    };
    verdict.failures.iter().map(phrase).collect()
}

/// The verdict's reason, as a phrase.
pub fn reason(verdict: &Verdict) -> String {
    let count = |belongs: &dyn Fn(&Entry) -> bool| Counting::Entries.of(verdict, belongs);
    let breaks = || counted(count(&|it| it.change.is_breaking()), "breaking change");
    let excuses = || {
        verdict
            .each()
            .filter(|it| it.reason.is_none())
            .filter_map(|it| it.excuse)
    };
    let reason = match () {
        () if !verdict.passed() => return listing(failures(verdict, Counting::Entries), 9),
        () if verdict.scope == Scope::Lint => "no lint errors".to_owned(),
        () if verdict
            .each()
            .any(|it| it.is_open() && it.change.is_breaking()) =>
        {
            format!("{}, allowed because fail-on-breaking is off", breaks())
        }
        () if excuses().any(|it| it != Excuse::Unstable) => {
            format!("{}, acknowledged or allowed by the policy", breaks())
        }
        () if excuses().next().is_some() => {
            format!("{}, acknowledged or in unstable tools", breaks())
        }
        () if verdict.bump() == Bump::Major => format!("{}, acknowledged", breaks()),
        () if verdict.bump() != Bump::None => {
            format!(
                "{}, none breaking",
                counted(count(&|it| !it.change.is_caution()), "change")
            )
        }
        () if verdict
            .snapshots
            .iter()
            .any(|it| it.status == Status::FirstBaseline) =>
        {
            "first baseline, nothing to compare it with".to_owned()
        }
        () if !verdict.entries.is_empty() => "nothing breaking".to_owned(),
        () => "no tool changes".to_owned(),
    };
    match count(&|it| it.change.is_caution()) {
        0 => reason,
        cautions => format!("{reason}, with {}", counted(cautions, "caution")),
    }
}

pub fn calls(affected: Affected) -> String {
    format!(
        "{} of {}",
        affected.count,
        counted(affected.of, "recorded call")
    )
}

/// How many recorded calls a group hits, and where the first is.
pub fn hits(group: &Group<'_>, verdict: &Verdict) -> Option<String> {
    let affected = group.affected()?;
    let first = affected.first.and_then(|(file, line)| {
        Some(format!(
            ", the first at {}:{line}",
            verdict.call_files.get(file)?
        ))
    });
    Some(if affected.of == 0 {
        "no recorded calls".into()
    } else {
        calls(affected) + &first.unwrap_or_default()
    })
}

pub fn version_fault(step: &VersionStep) -> String {
    let VersionStep {
        base,
        head,
        least,
        needed,
        ..
    } = step;
    let movement = if base == head {
        format!("is still {}", quoted(head))
    } else {
        format!("went from {} to {}", quoted(base), quoted(head))
    };
    let cause = if least == base {
        "A version may not fall".into()
    } else {
        format!("The changes need a {} step", needed.name())
    };
    format!(
        "The version {movement}. {cause}: raise it to {} or more",
        quoted(least)
    )
}

/// A snapshot's size, its cost, and anything unusual.
pub fn snapshot_note(snapshot: &Summary) -> String {
    let tokens = snapshot.cost.total();
    let growth = snapshot
        .base_tokens
        .filter(|base| *base != tokens)
        .map(|base| format!(" ({:+})", tokens as i64 - base as i64));
    let budget = snapshot.token_budget.map(|budget| {
        format!(
            ", {} the budget of {budget}",
            if tokens > budget { "over" } else { "within" }
        )
    });
    let status = match (snapshot.status, &snapshot.moved_from) {
        (Status::FirstBaseline, _) => "first baseline, ".to_owned(),
        (Status::Removed, _) => "deleted, ".to_owned(),
        (_, Some(origin)) => format!("moved from {}, ", quoted(origin)),
        _ => String::new(),
    };
    let others = Kind::LISTED[1..]
        .iter()
        .map(|kind| (snapshot.head.items(*kind).len(), kind.noun()))
        .filter(|(count, _)| *count > 0);
    let others: String = others
        .map(|(count, noun)| counted(count, noun) + ", ")
        .collect();
    let (tools, cost) = (
        counted(snapshot.cost.0.len(), "tool"),
        counted(tokens, "token"),
    );
    format!(
        "{status}{tools}, {others}{cost}{}{}",
        growth.unwrap_or_default(),
        budget.unwrap_or_default()
    )
}

/// What the report leaves out.
pub fn omissions(verdict: &Verdict) -> Vec<String> {
    let older = verdict
        .findings
        .iter()
        .filter(|it| !verdict.is_current(it))
        .count();
    let older = (older > 0).then(|| {
        format!(
            "{} that this change did not introduce",
            counted(older, "lint finding")
        )
    });
    let ignored = (verdict.ignored > 0).then(|| {
        format!(
            "{} to items that do not count",
            counted(verdict.ignored, "change")
        )
    });
    older.into_iter().chain(ignored).collect()
}
