//! Tries what the workflow will run, so that `init` can say whether the first run would fail.

use std::time::Duration;

use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::base::parallel;
use crate::cli::probe::findings_without_calls;
use crate::cli::targets::Target;
use crate::init::adoption::{Adopter, Adoption};
use crate::init::concern::Concern;
use crate::init::placeholders;
use crate::io::console;
use crate::live::interrupts::Interrupts;
use crate::live::rehearsing::{self, Pace, Premises, Script, Stage};
use crate::model::config::Config;
use crate::rehearsal::{BaseState, Rehearsal};

const CALL_TIMEOUT: Duration = Duration::from_secs(5);
/// Shorter than in a rehearsal, since the server has just started outside and a person is waiting.
const START_TIMEOUT: Duration = Duration::from_secs(20);

pub fn probe(adopter: &Adopter<'_>, adoption: &mut Adoption, config: &Config) -> Result<()> {
    let values = placeholders::without_real(&adoption.placeholders, adopter.values);
    let target = Target::declared(&adoption.entry, &adopter.location.root, &values)?;
    let mut config = config.clone();
    config.set_role(&adoption.entry.snapshot, adoption.entry.role());
    match findings_without_calls(&target, &adoption.server, &config, adopter.timeout) {
        Ok(findings) => {
            for finding in findings {
                adoption.concerns.push(Concern::Finding(Box::new(finding)));
            }
        }
        Err(error) if Interrupts::came() => return Err(error),
        Err(error) => adoption.concerns.push(Concern::NotProbed(error)),
    }
    Ok(())
}

/// Returns what a first rehearsal reached, if one ran.
pub fn rehearse(adopter: &Adopter<'_>, adoption: &mut Adoption) -> Result<Option<Rehearsal>> {
    let (entry, place) = (&adoption.entry, adopter.location);
    if entry.vendor || rehearsing::exclusion(entry).is_some() {
        return Ok(None);
    }
    let pace = Pace {
        timeout: CALL_TIMEOUT,
        budget: adopter.timeout / 2,
        progress: console::progress_bar("{spinner} {pos} calls {wide_msg}", 0),
    };
    let script = Script {
        more: &entry.rehearsal,
        probes: BeforeAfter::default(),
        aliases: &[],
        skipped: Vec::new(),
        picked: &[],
        pace: &pace,
    };
    let premises = Premises {
        checkout: &place.root,
        root: &place.root,
        folder: &place.root,
        is_committed: &|path| place.is_committed(&place.root.join(path)),
        clean_build: None,
        installation: None,
    };
    let outcome = Stage::new(entry, &entry.rehearsal, &premises).and_then(|mut stage| {
        stage.start_timeout = START_TIMEOUT;
        parallel::deep(|| rehearsing::rehearse(Err(BaseState::Absent), stage, &script))?
    });
    pace.progress.finish_and_clear();
    adoption.is_rehearsed = !matches!(outcome, Ok(Err(_)));
    match outcome {
        Ok(Ok(performance)) => {
            return Ok(Some(Rehearsal {
                snapshot: entry.snapshot.clone(),
                ..performance.summary
            }));
        }
        Ok(Err(log)) => adoption.concerns.push(Concern::NoStartInSandbox(log)),
        Err(error) => adoption.concerns.push(Concern::NotRehearsed(error)),
    }
    Interrupts::check().map(|()| None)
}
