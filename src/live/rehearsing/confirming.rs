//! Sends the call behind each difference again, alone, to a fresh server on each side. What an
//! earlier call left behind, or sent late, is then gone.

use std::mem::discriminant;
use std::time::Instant;

use indexmap::IndexMap;

use super::player::{Pace, call_past_login};
use super::stage::{Opened, Stage};
use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::diff::{Behaviour, Deviation, ResultDifference};
use crate::io::files;
use crate::live::sandbox::HomeFiles;
use crate::rehearsal::{Aim, CallRecord, Credential, Duet, PlannedCall, Take, ToolRun, suspicions};
use crate::traffic::{ReplyKind, Route};

/// How many calls are tried for one difference, before it counts as chance.
const MAX_ATTEMPTS: usize = 3;
const SHOWN_LOG_LINES: usize = 3;

/// One tool of the base, in its three runs.
pub struct ToolPair {
    pub earlier: Vec<Take>,
    pub base: ToolRun,
    pub head: ToolRun,
    pub is_read_only: bool,
}

impl ToolPair {
    /// The calls that all three have played.
    pub fn duets<'d>(&'d self, credentials: &'d [Credential]) -> Vec<Duet<'d>> {
        let mut duets = Vec::<Duet<'d>>::new();
        let refused = self
            .earlier
            .iter()
            .find(|take| take.call.aim == Aim::Refusal);
        let takes = self
            .earlier
            .iter()
            .zip(&self.base.takes)
            .zip(&self.head.takes);
        for ((earlier, base), head) in takes {
            // Outer arguments come first, so the last of these is the nearest.
            let plain = duets
                .iter()
                .rfind(|other| earlier.call.aim.adds_to(&other.call.aim));
            duets.push(Duet {
                call: &earlier.call,
                earlier: &earlier.record,
                base: &base.record,
                head: &head.record,
                earlier_head: None,
                counts_at_head: false,
                plain: plain.map(|plain| BeforeAfter::new(plain.base, plain.head)),
                refused: refused.map(|take| &take.record),
                at_start: BeforeAfter::default(),
                credentials,
                is_read_only: self.is_read_only,
            });
        }
        let effective = duets.iter().filter(|duet| duet.has_effect_at_head());
        let counting = Vec::from_iter(effective.map(|duet| &duet.call.aim));
        for duet in &mut duets {
            duet.counts_at_head = counting.contains(&&duet.call.aim);
        }
        duets
    }
}

/// One call to a fresh server.
struct Solo {
    record: CallRecord,
    at_start: Vec<Route>,
}

struct Confirmer<'c> {
    stages: BeforeAfter<&'c Stage>,
    pace: &'c Pace,
    deadline: Instant,
}

pub fn differences(
    pairs: &[ToolPair],
    credentials: &[Credential],
    stages: BeforeAfter<&Stage>,
    pace: &Pace,
) -> Result<Vec<Behaviour>> {
    let confirmer = Confirmer {
        stages,
        pace,
        deadline: Instant::now() + pace.budget,
    };
    let mut found = Vec::new();
    let mut cautions = IndexMap::<Deviation, Vec<Duet<'_>>>::new();
    for pair in pairs {
        let mut suspected = IndexMap::<Deviation, Vec<Duet<'_>>>::new();
        for duet in pair.duets(credentials) {
            for suspicion in suspicions(&duet) {
                suspected.entry(suspicion.deviation).or_default().push(duet);
            }
        }
        suspected.sort_by_cached_key(|deviation, _| depth(deviation));
        let breaks = confirmer.breaks(&suspected)?;
        for (deviation, duets) in suspected {
            if breaks.is_empty() && !deviation.is_break() {
                cautions.entry(deviation).or_default().push(duets[0]);
            }
        }
        found.extend(breaks);
    }
    for (deviation, duets) in cautions {
        if Instant::now() < confirmer.deadline
            && let Some(mut caution) = confirmer.confirmed(&deviation, &duets)?
        {
            let tools = duets.iter().map(|duet| duet.call.tool.clone());
            caution.also = tools.filter(|tool| *tool != caution.tool).collect();
            found.push(caution);
        }
    }
    Ok(found)
}

impl Confirmer<'_> {
    /// Of one tool.
    fn breaks(&self, suspected: &IndexMap<Deviation, Vec<Duet<'_>>>) -> Result<Vec<Behaviour>> {
        let mut breaks = Vec::<Behaviour>::new();
        for (deviation, duets) in suspected {
            if deviation.is_break()
                && !breaks
                    .iter()
                    .any(|known| explains(&known.deviation, deviation))
            {
                breaks.extend(self.confirmed(deviation, duets)?);
            }
        }
        Ok(breaks)
    }

    fn confirmed(&self, deviation: &Deviation, duets: &[Duet<'_>]) -> Result<Option<Behaviour>> {
        for duet in duets.iter().take(MAX_ATTEMPTS) {
            if Instant::now() > self.deadline {
                return Err(Error::Unavailable(
                    "there are more differences than can be confirmed in time. Look at some tools with --tool.".into(),
                ));
            }
            self.pace.progress.inc(1);
            if *deviation == Deviation::ResultDiffers(ResultDifference::Fails)
                && self.works_on_another_reply(duet.call)?
            {
                continue;
            }
            let alone = |stage| self.solo(stage, duet.call);
            let (base, head) =
                parallel::beside(|| alone(self.stages.before), || alone(self.stages.after));
            let (base, head) = (base?, head?);
            let fresh = Duet {
                earlier: duet.base,
                base: &base.record,
                head: &head.record,
                earlier_head: Some(duet.head),
                at_start: BeforeAfter::new(&base.at_start, &head.at_start),
                ..*duet
            };
            if let Some(again) = suspicions(&fresh)
                .into_iter()
                .find(|again| again.deviation == *deviation)
            {
                return Ok(Some(again.about(duet.call, duet.credentials)));
            }
        }
        Ok(None)
    }

    /// A head that now reads its reply may only need a list where the base took anything.
    fn works_on_another_reply(&self, call: &PlannedCall) -> Result<bool> {
        let mut sandbox = reopened(self.stages.after)?.sandbox;
        for reply in ReplyKind::ALTERNATIVES {
            let other = PlannedCall {
                reply,
                ..call.clone()
            };
            if call_past_login(&mut sandbox, &other, self.pace.timeout)?.has_succeeded() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn solo(&self, stage: &Stage, call: &PlannedCall) -> Result<Solo> {
        let Opened {
            mut sandbox,
            routes,
            ..
        } = reopened(stage)?;
        // A slow machine must not look like a hang.
        let record = call_past_login(&mut sandbox, call, self.pace.timeout * 2)?;
        Ok(Solo {
            record,
            at_start: routes,
        })
    }
}

/// An object comes before what is in it, since its loss explains theirs.
fn depth(deviation: &Deviation) -> usize {
    match deviation {
        Deviation::ArgumentDropped(name) => name.matches('.').count(),
        _ => 0,
    }
}

/// Whether a tool's second break would only say the first again.
fn explains(known: &Deviation, other: &Deviation) -> bool {
    let is_inside = |inner: &str, outer: &str| {
        inner
            .strip_prefix(outer)
            .is_some_and(|rest| rest.starts_with('.'))
    };
    match (known, other) {
        (Deviation::CallFails(_, None), _) => true,
        (Deviation::CallFails(_, Some(outer)), Deviation::CallFails(_, Some(inner))) => {
            is_inside(inner, outer)
        }
        (Deviation::ArgumentDropped(outer), Deviation::ArgumentDropped(inner)) => {
            is_inside(inner, outer)
        }
        (Deviation::ResultChanged(_), Deviation::ResultChanged(_)) => known == other,
        _ => discriminant(known) == discriminant(other),
    }
}

/// For a side that has started before.
pub fn reopened(stage: &Stage) -> Result<Opened> {
    stage.open()?.map_err(|lines| {
        Error::Unavailable(format!(
            "the server started once in the sandbox, and not again: {}",
            lines.join("\n  | ")
        ))
    })
}

/// The head starts in an empty home. Users have what the base left there.
pub fn old_data(left: &HomeFiles, stages: BeforeAfter<&Stage>) -> Result<Option<Behaviour>> {
    if left.is_empty() {
        return Ok(None);
    }
    let Err(log) = stages.after.open_on(left.clone())? else {
        return Ok(None);
    };
    // The made-up values may have left files that the base cannot open either.
    if stages.before.open_on(left.clone())?.is_err() {
        return Ok(None);
    }
    let end_of_log = log[log.len().saturating_sub(SHOWN_LOG_LINES)..].to_vec();
    Ok(Some(Behaviour {
        tool: String::new(),
        also: Vec::new(),
        deviation: Deviation::OldDataFails(left.keys().map(|path| files::slashed(path)).collect()),
        call: None,
        evidence: BeforeAfter::new(vec!["it starts".into()], end_of_log),
    }))
}
