//! Which probes may be sent. This is settled before the first call.

use foldhash::HashMap;

use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion};
use crate::model::definition::Hint;
use crate::model::item::{Item, ItemId, Kind};
use crate::model::probe::Probe;
use crate::model::server::Server;

fn by_id(server: &Server) -> HashMap<&ItemId, &Item> {
    server.listed().map(|item| (&item.id, item)).collect()
}

fn refusal(probe: &Probe, cause: String) -> Error {
    Error::malformed(&probe.place.file, probe.place.line, cause)
}

fn unasked_write(probe: &Probe, why: &str) -> Error {
    let name = quoted(&probe.call.item.name);
    refusal(
        probe,
        format!(
            "{name} {why}, so a call may change something. Add `writes: true` to this probe to allow that."
        ),
    )
}

/// Only of the tools that `server` has.
pub fn refuse_unasked_writes(probes: &[Probe], server: &Server) -> Result<()> {
    let items = by_id(server);
    for probe in probes
        .iter()
        .filter(|probe| probe.call.item.kind == Kind::Tool && !probe.writes)
    {
        if let Some(tool) = items.get(&probe.call.item)
            && !tool.definition.hint(Hint::ReadOnly)
        {
            return Err(unasked_write(probe, "is not marked with readOnlyHint"));
        }
    }
    Ok(())
}

/// A name that neither the server nor its snapshot has is a typo, unless the call is meant to fail.
pub fn refuse_unknown_names(probes: &[Probe], live: &Server, saved: Option<&Server>) -> Result<()> {
    let mut known = by_id(live);
    known.extend(saved.map(by_id).unwrap_or_default());
    for probe in probes {
        let ItemId { kind, name } = &probe.call.item;
        if *kind == Kind::Resource || known.contains_key(&probe.call.item) {
            continue;
        }
        if !probe.fails {
            let names = live.items(*kind).iter().map(|item| &*item.id.name);
            let hint = if live.items(*kind).is_empty() {
                "Remove this probe.".to_owned()
            } else {
                suggestion(name, names)
            };
            let cause = format!(
                "the server lists no {} {}. {hint}",
                kind.noun(),
                quoted(name)
            );
            return Err(refusal(probe, cause));
        }
        if *kind == Kind::Tool && !probe.writes {
            return Err(unasked_write(probe, "is not listed"));
        }
    }
    Ok(())
}
