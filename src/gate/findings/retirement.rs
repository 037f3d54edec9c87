//! What is on its way out, and who still uses it. This decides nothing: it tells a maintainer when to remove.

use jiff::civil::Date;

use crate::base::document::Place;
use crate::base::error::Result;
use crate::base::json;
use crate::base::key_moves::{KeyPath, value_at};
use crate::gate::calls::tally::split_client_prefix;
use crate::gate::facts::entry::{Affected, Entry};
use crate::gate::facts::inputs::Inputs;
use crate::gate::facts::retiring::{Retirement, RetirementCause};
use crate::lint::{self, Departed, DepartedItem};
use crate::model::deprecation::Deprecation;
use crate::model::item::{Item, ItemId, Kind};
use crate::model::server::Server;
use crate::model::topic::{Category, Topic};
use crate::schema::{Flow, Step};

pub fn retirements(entries: &[Entry], inputs: &Inputs) -> Result<Vec<Retirement>> {
    let mut found = Vec::new();
    for pair in &inputs.pairs {
        add_due(&pair.head, inputs.today, &mut found);
    }
    found.extend(entries.iter().filter_map(newly_deprecated));
    // Variants of a server share their items.
    let mut seen = foldhash::HashSet::default();
    found.retain(|each| seen.insert((each.item.clone(), each.arguments.clone())));
    if !found.is_empty() {
        add_calls(&mut found, inputs)?;
        add_files(&mut found, inputs);
    }
    let is_in_use = |each: &Retirement| {
        !each.files.is_empty() || each.calls.as_ref().is_some_and(|calls| calls.count > 0)
    };
    found.retain(|each| each.cause != RetirementCause::Deprecated || is_in_use(each));
    Ok(found)
}

fn add_due(server: &Server, today: Date, found: &mut Vec<Retirement>) {
    let due = |definition| {
        Deprecation::of(definition)?
            .date()
            .filter(|sunset| *sunset <= today)
            .map(RetirementCause::SunsetDue)
    };
    let place_in = |item: &Item, pointer: &str| item.origin.locate(pointer).place();
    for item in server.listed() {
        if let Some(cause) = due(&item.definition.0) {
            found.push(Retirement::new(
                item.id.clone(),
                Vec::new(),
                cause,
                place_in(item, ""),
            ));
        }
        for (name, schema) in json::members(&item.definition.input()["properties"]) {
            if let Some(cause) = due(schema) {
                let place = place_in(item, &json::child_pointer("/inputSchema/properties", name));
                found.push(Retirement::new(
                    item.id.clone(),
                    vec![vec![name.clone()]],
                    cause,
                    place,
                ));
            }
        }
    }
    for row in &server.aliases {
        if let Some(until) = row.until.filter(|until| *until <= today) {
            let moves = row.arguments.iter().filter(|_| row.to.is_none());
            let arguments = moves.map(|each| each.from.clone()).collect();
            let item = ItemId::new(Kind::Tool, &row.tool);
            found.push(Retirement::new(
                item,
                arguments,
                RetirementCause::AliasDue(until),
                row.place.clone(),
            ));
        }
    }
}

fn newly_deprecated(entry: &Entry) -> Option<Retirement> {
    let change = &entry.change;
    let is_new = change.deprecation.before.is_none() && change.deprecation.after.is_some();
    if !is_new
        || change.topic() != Topic::Category(Category::Deprecated)
        || change.flow() == Some(Flow::Output)
    {
        return None;
    }
    let path: KeyPath = Step::names(change.route()).map(str::to_owned).collect();
    let arguments = if path.is_empty() {
        Vec::new()
    } else {
        vec![path]
    };
    Some(Retirement::new(
        change.item.clone(),
        arguments,
        RetirementCause::Deprecated,
        entry.place(),
    ))
}

fn add_calls(found: &mut [Retirement], inputs: &Inputs) -> Result<()> {
    let Some(recorded) = &inputs.recorded_calls else {
        return Ok(());
    };
    let mut by_tool = foldhash::HashMap::<String, Vec<&mut Retirement>>::default();
    for each in found.iter_mut().filter(|each| each.item.kind == Kind::Tool) {
        each.calls = Some(Affected::default());
        by_tool
            .entry(each.item.name.to_string())
            .or_default()
            .push(each);
    }
    recorded.for_each(&mut |call| {
        let tool = split_client_prefix(call.tool).map_or(call.tool, |(_, tool)| tool);
        for each in by_tool.get_mut(tool).into_iter().flatten() {
            let is_used = each.arguments.is_empty()
                || each
                    .arguments
                    .iter()
                    .any(|path| value_at(call.arguments, path).is_some());
            if is_used && let Some(calls) = &mut each.calls {
                calls.hit(&call);
            }
        }
    })
}

/// Only whole items are looked for, since the name of an argument is too often a plain word.
fn add_files(found: &mut [Retirement], inputs: &Inputs) {
    let mut departed = Departed::default();
    for each in found.iter().filter(|each| each.arguments.is_empty()) {
        let item = DepartedItem {
            kind: each.item.kind,
            snapshot: each.place.file.clone(),
            successor: None,
        };
        departed.items.insert(each.item.name.to_string(), item);
    }
    let Some(caller_files) = &inputs.caller_files else {
        return;
    };
    if departed.items.is_empty() {
        return;
    }
    let mut places = foldhash::HashMap::<String, Vec<Place>>::default();
    for file in caller_files
        .read()
        .iter()
        .filter(|file| found.iter().all(|each| each.place.file != file.name))
    {
        for finding in lint::stale_callers(file, &departed, &inputs.config) {
            places
                .entry(finding.item_name().to_owned())
                .or_default()
                .push(finding.place());
        }
    }
    for each in found.iter_mut().filter(|each| each.arguments.is_empty()) {
        each.files = places.remove(&*each.item.name).unwrap_or_default();
    }
}
