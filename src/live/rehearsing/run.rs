//! The course of a rehearsal. The base is tried first, which settles the calls and the replies.
//! Then both sides play those, so that their state is the same at each call.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::aliases;
use super::confirming::{self, ToolPair};
use super::player::{Pace, Player};
use super::stage::{Opened, Stage, is_credential};
use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::base::parallel;
use crate::live::sandbox::HomeFiles;
use crate::model::alias::{Alias, Chain};
use crate::model::definition::Hint;
use crate::model::glob::Glob;
use crate::model::probe::Probe;
use crate::model::rehearsal::RehearsalSettings;
use crate::model::server::Server;
use crate::rehearsal::{Aim, BaseState, Obstacle, Rehearsal, ToolPlanner, ToolRun};
use crate::schema::generate::ValueSource;

pub struct Script<'s> {
    /// The head's `[server.rehearsal]`, for a side that does not start without it.
    pub more: &'s RehearsalSettings,
    pub probes: BeforeAfter<&'s [Probe]>,
    /// The head's.
    pub aliases: &'s [Alias],
    pub skipped: Vec<Glob>,
    /// Empty for all tools.
    pub picked: &'s [Glob],
    pub pace: &'s Pace,
}

pub struct Performance {
    pub summary: Rehearsal,
    /// What each tool of the head did.
    pub transcript: Vec<ToolRun>,
}

type Planners<'s> = IndexMap<&'s str, ToolPlanner<'s>>;

/// The base, once it has been tried.
struct Reference {
    stage: Stage,
    server: Server,
    runs: Vec<ToolRun>,
    home_files: HomeFiles,
}

/// The inner error says why the head does not start.
pub fn rehearse(
    base: Result<Stage, BaseState>,
    mut head: Stage,
    script: &Script<'_>,
) -> Result<Result<Performance, Vec<String>>> {
    let Opened {
        sandbox, server, ..
    } = match head.open_first(script.more)? {
        Ok(opened) => opened,
        Err(lines) => return Ok(Err(lines)),
    };
    let reference = match base {
        Ok(stage) => try_base(stage, script)?.map_err(BaseState::NotStarted),
        Err(state) => Err(state),
    };
    let planners = planners(&server);
    let mut player = Player::new(sandbox, script.pace);
    let mut summary = Rehearsal::default();
    let mut runs = HashMap::default();
    match &reference {
        Ok(reference) => {
            let pairings = play_both(reference, &server, &planners, &mut player, script)?;
            let mut credentials = reference.stage.given_values();
            let takes = reference.runs.iter().flat_map(|run| &run.takes);
            credentials.retain(|given| {
                takes
                    .clone()
                    .flat_map(|take| &take.record.traffic.requests)
                    .any(|request| is_credential(given, request))
            });
            let stages = BeforeAfter::new(&reference.stage, &head);
            summary.base = BaseState::Compared;
            summary.differences =
                confirming::differences(&pairings, &credentials, stages, script.pace)?;
            summary
                .differences
                .extend(confirming::old_data(&reference.home_files, stages)?);
            summary.aliases = aliases::checks(script.aliases, &pairings, &summary.differences);
            for ToolPair { head, .. } in pairings {
                let run = runs
                    .entry(head.tool.clone())
                    .or_insert(ToolRun::without_calls(&head.tool, head.cause));
                run.takes.extend(head.takes);
            }
        }
        Err(state) => summary.base = state.clone(),
    }
    let at_base = reference
        .as_ref()
        .map(|reference| self::planners(&reference.server))
        .unwrap_or_default();
    let transcript = play_what_is_new(
        runs,
        BeforeAfter::new(&at_base, &planners),
        &mut player,
        script,
    )?;
    summary.add_reach(&transcript);
    Ok(Ok(Performance {
        summary,
        transcript,
    }))
}

fn planners(server: &Server) -> Planners<'_> {
    server
        .tools()
        .map(|tool| (&*tool.id.name, ToolPlanner::new(tool)))
        .collect()
}

impl Script<'_> {
    fn picks(&self, tool: &str) -> bool {
        self.picked.is_empty() || self.picked.iter().any(|glob| glob.matches(tool))
    }

    fn skips(&self, tool: &str) -> bool {
        self.skipped.iter().any(|glob| glob.matches(tool))
    }
}

fn try_base(mut stage: Stage, script: &Script<'_>) -> Result<Result<Reference, Vec<String>>> {
    let Opened {
        sandbox, server, ..
    } = match stage.open_first(script.more)? {
        Ok(opened) => opened,
        Err(lines) => return Ok(Err(lines)),
    };
    let mut player = Player::new(sandbox, script.pace);
    let mut runs = Vec::new();
    for (tool, planner) in planners(&server) {
        let is_picked = script.picks(tool) || script.picks(Chain::of(tool, script.aliases).target);
        if is_picked && !script.skips(tool) {
            runs.push(player.explore(tool, &planner, script.probes.before)?);
        }
    }
    let home_files = player.sandbox.stop()?;
    Ok(Ok(Reference {
        stage,
        server,
        runs,
        home_files,
    }))
}

/// A fresh base and the head get those calls of the base that the head still takes.
fn play_both(
    reference: &Reference,
    server: &Server,
    at_head: &Planners<'_>,
    head: &mut Player<'_>,
    script: &Script<'_>,
) -> Result<Vec<ToolPair>> {
    let at_base = planners(&reference.server);
    let mut pairings = Vec::new();
    for run in &reference.runs {
        let chain = Chain::of(&run.tool, script.aliases);
        let Some(planner) = at_head.get(chain.target) else {
            continue;
        };
        let mut earlier = run.takes.clone();
        earlier.retain(|take| planner.takes(&take.call, &chain, &at_base[&*run.tool]));
        let mut tools = server.tools();
        pairings.push(ToolPair {
            earlier,
            base: ToolRun::without_calls(&run.tool, run.cause),
            head: ToolRun::without_calls(chain.target, run.cause),
            is_read_only: tools
                .any(|tool| *tool.id.name == *chain.target && tool.definition.hint(Hint::ReadOnly)),
        });
    }
    let (mut base_parts, mut head_parts) = (Vec::new(), Vec::new());
    for ToolPair {
        earlier,
        base,
        head,
        ..
    } in &mut pairings
    {
        // A call that ended the base has nothing to hold the head to.
        let answered = earlier.iter().filter(|take| take.record.has_answered());
        base_parts.push((base, Vec::from_iter(answered.map(|take| take.call.clone()))));
        head_parts.push((
            head,
            Vec::from_iter(earlier.iter().map(|take| take.call.clone())),
        ));
    }
    let (stage, pace) = (&reference.stage, script.pace);
    let (base_played, head_played) = parallel::beside(
        move || {
            let mut base = Player::new(confirming::reopened(stage)?.sandbox, pace);
            base_parts
                .into_iter()
                .try_for_each(|(run, calls)| base.play(run, calls))
        },
        || {
            head_parts
                .into_iter()
                .try_for_each(|(run, calls)| head.play(run, calls))
        },
    );
    base_played.and(head_played).map(|()| pairings)
}

/// New tools and new arguments have nothing to be compared with. Returns the runs of all tools.
fn play_what_is_new(
    mut compared: HashMap<String, ToolRun>,
    planners: BeforeAfter<&Planners<'_>>,
    head: &mut Player<'_>,
    script: &Script<'_>,
) -> Result<Vec<ToolRun>> {
    let mut runs = Vec::new();
    for (tool, planner) in planners.after {
        match compared
            .remove(*tool)
            .filter(|run| !run.takes.is_empty() || run.cause == Obstacle::OutOfTime)
        {
            Some(mut run) => {
                if let (Some(old), Some(first)) = (planners.before.get(tool), run.takes.first()) {
                    let mut calls = planner.optional(ValueSource::MadeUp, first.call.reply);
                    calls.retain(
                        |call| matches!(&call.aim, Aim::Optional(path) if !old.declares(path)),
                    );
                    head.play(&mut run, calls)?;
                }
                runs.push(run);
            }
            None if !script.picks(tool) => {}
            None if script.skips(tool) => {
                runs.push(ToolRun::without_calls(tool, Obstacle::Skipped))
            }
            None => runs.push(head.explore(tool, planner, script.probes.after)?),
        }
    }
    Ok(runs)
}
