//! Holds the results of a run to the recorded shapes, and makes the shapes that `--record` writes.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde_json::Value;

use super::{samples, settling};
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::diff::{Loss, pooled_shortfall, shortfall};
use crate::model::item::{ItemId, Kind};
use crate::model::probe::{Call, Probe};
use crate::model::results::{PooledShape, ResultShape, Results};

pub struct Shapes<'s> {
    /// In today's spelling.
    recorded: Results,
    seen: BTreeMap<&'s Call, SeenResult<'s>>,
}

struct SeenResult<'s> {
    /// The first one with this call.
    probe: &'s Probe,
    shape: ResultShape,
}

/// A result that was held to its record.
pub struct ShapeComparison<'s> {
    pub probe: &'s Probe,
    pub losses: IndexSet<Loss>,
    /// Prose keeps its shape whatever it says, so that shows nothing.
    pub is_telling: bool,
}

/// What `--record` writes.
#[derive(Default)]
pub struct Recording {
    pub results: Results,
    /// How many calls gave a shape.
    pub sampled: usize,
    /// The keys that the snapshot does not have yet, by tool or resource.
    pub new_keys: BTreeMap<String, BTreeSet<String>>,
    /// What the snapshot has recorded and these shapes lack.
    pub lost: IndexSet<(String, Loss)>,
    /// The tools and resources with a record that no probe has a use for.
    pub dropped: IndexSet<String>,
}

impl<'s> Shapes<'s> {
    pub fn new(recorded: Results) -> Self {
        Self {
            recorded,
            seen: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, probe: &'s Probe, shape: ResultShape) {
        match self.seen.get_mut(&probe.call) {
            Some(earlier) => samples::merge(&mut earlier.shape, shape),
            None => _ = self.seen.insert(&probe.call, SeenResult { probe, shape }),
        }
    }

    pub fn has_json_on_record(&self, call: &Call) -> bool {
        self.recorded
            .by_call
            .get(call)
            .is_some_and(ResultShape::has_json)
    }

    /// Of one result by itself.
    pub fn losses_of(&self, probe: &Probe, shape: &ResultShape) -> IndexSet<Loss> {
        let Some(recorded) = self.recorded.by_call.get(&probe.call) else {
            return IndexSet::new();
        };
        shortfall(BeforeAfter::new(&recorded.with_maps(&probe.maps), shape)).losses
    }

    /// In the order of the probes file.
    pub fn comparisons(&self) -> Vec<ShapeComparison<'s>> {
        let mut comparisons = self.pooled_comparisons();
        for (call, SeenResult { probe, shape }) in &self.seen {
            if let Some(recorded) = self.recorded.by_call.get(call) {
                comparisons.push(ShapeComparison {
                    probe,
                    losses: self.losses_of(probe, shape),
                    is_telling: !recorded.is_prose(),
                });
            }
        }
        comparisons.sort_by_key(|comparison| comparison.probe.place.line);
        comparisons
    }

    fn pooled_comparisons(&self) -> Vec<ShapeComparison<'s>> {
        let mut by_tool = BTreeMap::<&str, Vec<&SeenResult<'s>>>::new();
        for (call, sample) in &self.seen {
            if call.item.kind == Kind::Tool {
                by_tool.entry(&call.item.name).or_default().push(sample);
            }
        }
        let mut comparisons = Vec::new();
        for (tool, samples) in by_tool {
            let Some(mut recorded) = self.recorded.pooled.get(tool).cloned() else {
                continue;
            };
            let mut seen = PooledShape::default();
            for sample in &samples {
                seen.add(&sample.shape);
                for pointer in &sample.probe.maps {
                    recorded
                        .data
                        .make_map_at(&Vec::from_iter(json::segments(pointer)));
                }
            }
            comparisons.push(ShapeComparison {
                probe: samples[0].probe,
                losses: pooled_shortfall(BeforeAfter::new(&recorded, &seen)).losses,
                is_telling: samples.iter().any(|sample| !sample.shape.is_prose()),
            });
        }
        comparisons
    }

    /// The recorded calls that none of `probes` makes.
    pub fn without_probe(&self, probes: &[Probe]) -> Vec<&Call> {
        let probed = BTreeSet::from_iter(probes.iter().map(|probe| &probe.call));
        let recorded = self.recorded.by_call.keys();
        recorded.filter(|call| !probed.contains(call)).collect()
    }

    /// `all_probes` is `None` if this run had only some of the server's, so that no record is spare.
    pub fn recording<'o>(
        &self,
        all_probes: Option<&[Probe]>,
        output_schema_of: impl Fn(&ItemId) -> Option<&'o Value>,
    ) -> Recording {
        let mut recording = Recording {
            results: self.recorded.clone(),
            sampled: self.seen.len(),
            ..Recording::default()
        };
        for ShapeComparison { probe, losses, .. } in self.comparisons() {
            let name = probe.call.item.name.to_string();
            recording
                .lost
                .extend(losses.into_iter().map(|loss| (name.clone(), loss)));
        }
        for (call, SeenResult { probe, shape }) in &self.seen {
            let earlier = recording.results.by_call.remove(call).unwrap_or_default();
            let schema = output_schema_of(&call.item);
            let name = call.item.name.to_string();
            let mut shape = shape.clone();
            if let (Some(pooled), Some(data)) =
                (self.recorded.pooled.get(&name), shape.parts().next())
            {
                data.fill_gaps_from(&pooled.data);
            }
            let shape = settling::settled(
                shape.with_maps(&probe.maps),
                &earlier.with_maps(&probe.maps),
                schema,
            );
            recording.results.pooled.remove(&name);
            let new_keys = &shape.keys() - &earlier.keys();
            if !new_keys.is_empty() {
                recording.new_keys.entry(name).or_default().extend(new_keys);
            }
            recording.results.by_call.insert(Call::clone(call), shape);
        }
        if let Some(probes) = all_probes {
            for call in self.without_probe(probes) {
                recording.results.by_call.remove(call);
                recording.dropped.insert(call.item.name.to_string());
            }
        }
        recording
    }
}
