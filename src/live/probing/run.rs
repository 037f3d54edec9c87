//! The course of a visit: the lists in each era, and then the probes in each.

use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;

use super::aliases::AliasTrial;
use super::caller::Caller;
use crate::base::error::Result;
use crate::live::capture_form::{self, Form, Omissions};
use crate::live::session::{Extent, open_and_list, read_lists};
use crate::model::probe::Probe;
use crate::probe::{Breakdown, Era, Opening, ReadyCall, SkipCause};

/// A server that ignores `server/discover` must not cost the whole timeout. One that is only slow
/// keeps running, and is asked again later.
const DISCOVERY_PATIENCE: Duration = Duration::from_secs(3);

/// Whether a server offers the stateless era.
enum StatelessOffer {
    /// With its lists, if it gave them.
    Made(Box<Opening>, Option<Value>),
    Refused,
    /// It did not answer in time.
    Unknown,
}

pub async fn all(caller: &mut Caller<'_, '_>) -> Result<()> {
    caller.progress.set_message("starting the server");
    // Asked first, as Claude Code does, a server without the stateless era needs no second start.
    let patience = DISCOVERY_PATIENCE.min(caller.settings.timeout / 4);
    let mut offer = StatelessOffer::Unknown;
    if caller.session.is_on_stdio() {
        offer = try_stateless_era(caller, patience).await;
    }
    let probes = caller.examination.probes();
    let Some(lists) = start(caller, &mut offer).await? else {
        skip_all(caller, probes);
        return Ok(());
    };
    match capture_form::read(&Form::whole().shape(lists.clone(), &Omissions::default())) {
        Ok(live) => caller.examination.admit(&live)?,
        Err(error) => {
            caller.examination.hear_unreadable_lists(&error);
            skip_all(caller, probes);
            return Ok(());
        }
    }
    caller.lists = Some(lists);

    let era = caller.session.revision.era();
    if era == Era::Handshake && matches!(offer, StatelessOffer::Unknown) {
        // On stdio this is a new start, of a server that is known to answer.
        let is_restart = caller.session.is_on_stdio();
        let patience = if is_restart {
            caller.settings.timeout
        } else {
            patience
        };
        offer = try_stateless_era(caller, patience).await;
    }
    let mut has_both_eras = false;
    if let (Era::Handshake, StatelessOffer::Made(opening, other_lists)) = (era, offer) {
        caller.examination.hear_opening(&opening);
        if let Some(other_lists) = other_lists {
            caller
                .examination
                .hear_other_lists(opening.revision, &other_lists);
            has_both_eras = true;
        }
    }
    let repeatable = send_probes(caller, era).await?;
    if has_both_eras {
        repeat_in_stateless_era(caller, &repeatable).await?;
    }
    Ok(())
}

async fn start(caller: &mut Caller<'_, '_>, offer: &mut StatelessOffer) -> Result<Option<Value>> {
    let mut listed = list(caller).await;
    let was_silent = caller.session.is_on_stdio() && matches!(offer, StatelessOffer::Unknown);
    if was_silent && caller.session.has_ignored_a_request() {
        *offer = StatelessOffer::Refused;
        if listed.is_none() {
            // Some older SDKs answer nothing more after a request that they do not know.
            caller.session.close().await;
            listed = list(caller).await;
        }
    }
    let mut lists = caller.report_opening(listed).await?;
    if let Some(lists) = &mut lists {
        // The snapshot has them masked too.
        caller.session.secrets().mask(lists);
    }
    Ok(lists)
}

/// `None` if the time ran out.
async fn list(caller: &mut Caller<'_, '_>) -> Option<Result<Value, Breakdown>> {
    let listing = open_and_list(&mut caller.session, Extent::Whole);
    timeout(caller.settings.timeout, listing).await.ok()
}

async fn try_stateless_era(caller: &mut Caller<'_, '_>, patience: Duration) -> StatelessOffer {
    caller.session.hang_up().await;
    let mut earlier = std::mem::take(&mut caller.session.wire);
    let offer = match timeout(patience, caller.session.open(Era::Stateless)).await {
        Ok(Ok(about)) => {
            let listing = read_lists(&mut caller.session, &about, Extent::Whole);
            let listed = timeout(caller.settings.timeout, listing).await;
            let (opening, lists) = caller.opening(listed.ok()).await;
            caller.session.hang_up().await;
            StatelessOffer::Made(Box::new(opening), lists)
        }
        Ok(Err(Breakdown::Refused(_))) => {
            earlier.keep_stray_of(&mut caller.session.wire);
            StatelessOffer::Refused
        }
        Ok(Err(_)) => {
            caller.session.close().await;
            StatelessOffer::Refused
        }
        Err(_) => {
            earlier.keep_stray_of(&mut caller.session.wire);
            StatelessOffer::Unknown
        }
    };
    caller.session.wire = earlier;
    offer
}

/// Returns the calls that went as written, and that change nothing.
async fn send_probes<'s>(caller: &mut Caller<'_, 's>, era: Era) -> Result<Vec<ReadyCall<'s>>> {
    caller.send_next_calls_in(era);
    let probes = caller.examination.probes();
    let mut repeatable = Vec::new();
    for (position, probe) in probes.iter().enumerate() {
        caller.progress.set_position(position as u64);
        let Some(call) = caller.examination.ready(probe) else {
            continue;
        };
        let Some(exchange) = caller.exchange(probe, &call.request).await? else {
            skip_all(caller, &probes[position..]);
            return Ok(Vec::new());
        };
        // Hearing the answer may give the saved values that this call used another meaning.
        let old_calls = caller.examination.old_calls(&call);
        if !caller.examination.hear_exchange(&call, &exchange) {
            caller.show_answer(probe, &exchange);
            continue;
        }
        let mut trial = AliasTrial {
            caller,
            call: &call,
            first: &exchange,
        };
        for old_call in &old_calls {
            trial.try_row(old_call).await?;
        }
        if !probe.writes {
            repeatable.push(call);
        }
    }
    Ok(repeatable)
}

/// A call may also go otherwise because a later probe deleted its data, or because a new process
/// has lost it. So a fault counts only if the call still works after the handshake.
async fn repeat_in_stateless_era<'s>(
    caller: &mut Caller<'_, 's>,
    calls: &[ReadyCall<'s>],
) -> Result<()> {
    caller.send_next_calls_in(Era::Stateless);
    let mut suspects = Vec::new();
    for call in calls {
        let Some(exchange) = caller.exchange(call.probe, &call.request).await? else {
            return Ok(());
        };
        let faults = caller.examination.faults_of_repeat(call, &exchange);
        if !faults.is_empty() {
            suspects.push((call, faults, exchange));
        }
    }
    caller.send_next_calls_in(Era::Handshake);
    for (call, faults, stateless) in suspects {
        let Some(control) = caller.exchange(call.probe, &call.request).await? else {
            break;
        };
        if caller
            .examination
            .faults_of_repeat(call, &control)
            .is_empty()
        {
            caller.show_answer(call.probe, &stateless);
            caller
                .examination
                .add_faults_under(Era::Stateless.newest(), faults);
        }
    }
    Ok(())
}

fn skip_all(caller: &mut Caller<'_, '_>, probes: &[Probe]) {
    for probe in probes {
        caller.examination.skip(probe, SkipCause::ServerDown);
    }
}
