//! Sends calls to one side.

use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use crate::base::error::Result;
use crate::base::json;
use crate::base::text::printable;
use crate::live::sandbox::Sandbox;
use crate::model::probe::Probe;
use crate::rehearsal::{
    CallOutcome, CallRecord, Obstacle, PlannedCall, Take, ToolPlanner, ToolRun,
};
use crate::schema::generate::ValueSource;
use crate::traffic::ReplyKind;

#[derive(Clone)]
pub struct Pace {
    /// For one call.
    pub timeout: Duration,
    /// For each of the three parts of a rehearsal: trying the base, playing both sides, and confirming.
    pub budget: Duration,
    pub progress: ProgressBar,
}

pub struct Player<'p> {
    pub sandbox: Sandbox,
    pace: &'p Pace,
    deadline: Instant,
}

/// A call that only logs in and fails is sent again. If it then fails without a new login, the
/// made-up reply to that was not the cause.
pub fn call_past_login(
    sandbox: &mut Sandbox,
    call: &PlannedCall,
    timeout: Duration,
) -> Result<CallRecord> {
    let record = sandbox.call(call, timeout)?;
    if record.has_only_logged_in() && record.has_answered() && !record.has_succeeded() {
        return sandbox.call(call, timeout);
    }
    Ok(record)
}

impl<'p> Player<'p> {
    pub fn new(sandbox: Sandbox, pace: &'p Pace) -> Self {
        Self {
            sandbox,
            pace,
            deadline: Instant::now() + pace.budget,
        }
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() > self.deadline
    }

    fn take(&mut self, call: PlannedCall) -> Result<Take> {
        self.pace.progress.set_message(printable(&call.tool));
        self.pace.progress.inc(1);
        Ok(Take {
            record: call_past_login(&mut self.sandbox, &call, self.pace.timeout)?,
            call,
        })
    }

    /// It stops at the first call that ends the server.
    pub fn play(
        &mut self,
        run: &mut ToolRun,
        calls: impl IntoIterator<Item = PlannedCall>,
    ) -> Result<()> {
        for call in calls {
            if self.is_out_of_time() {
                run.cause = Obstacle::OutOfTime;
                break;
            }
            if run.is_stuck() {
                break;
            }
            run.takes.push(self.take(call)?);
        }
        Ok(())
    }

    /// Finds the values and the reply with which a tool gets furthest, and sends all its calls with them.
    pub fn explore(
        &mut self,
        tool: &str,
        planner: &ToolPlanner<'_>,
        probes: &[Probe],
    ) -> Result<ToolRun> {
        if self.is_out_of_time() {
            return Ok(ToolRun::without_calls(tool, Obstacle::OutOfTime));
        }
        let mut run = ToolRun::without_calls(tool, Obstacle::NoValidArguments);
        let mut reply = ReplyKind::default();
        if let Some((first, source)) = self.best_first_call(planner)? {
            reply = first.call.reply;
            let further = [
                planner.optional(source, reply),
                planner.choices(&first.call),
            ]
            .concat();
            run.takes.push(first);
            self.play(&mut run, further)?;
        }
        self.play(&mut run, planner.probed(probes, reply))?;
        let working = run
            .takes
            .iter()
            .find(|take| take.record.work().next().is_some());
        let refused = working.map(|take| take.call.refused());
        self.play(&mut run, refused)?;
        Ok(run)
    }

    fn best_first_call(
        &mut self,
        planner: &ToolPlanner<'_>,
    ) -> Result<Option<(Take, ValueSource)>> {
        let Some(made_up) = planner.required(ValueSource::MadeUp) else {
            return Ok(None);
        };
        let first = self.with_best_reply(made_up)?;
        if !first.record.is_reached()
            && first.record.has_answered()
            && let Some(stated) = planner.required(ValueSource::Stated)
            && !json::equal(&stated.arguments.value, &first.call.arguments.value)
        {
            let second = self.with_best_reply(stated)?;
            if second.record.is_reached() {
                return Ok(Some((second, ValueSource::Stated)));
            }
        }
        Ok(Some((first, ValueSource::MadeUp)))
    }

    /// The first on which the call succeeds, or else the one that lets it send the most.
    fn with_best_reply(&mut self, call: PlannedCall) -> Result<Take> {
        let mut best = self.take(call.clone())?;
        for reply in ReplyKind::ALTERNATIVES {
            let is_done = best.record.has_succeeded() || best.record.work().next().is_none();
            if is_done || matches!(best.record.outcome, CallOutcome::Hung) {
                break;
            }
            let other = self.take(PlannedCall {
                reply,
                ..call.clone()
            })?;
            let rank = |take: &Take| {
                (
                    take.record.has_succeeded(),
                    take.record.has_answered(),
                    take.record.work().count(),
                )
            };
            // An answer from a cache says nothing about the reply.
            if rank(&other) > rank(&best) && other.record.work().next().is_some() {
                best = other;
            }
        }
        Ok(best)
    }
}
