//! Finds a URI that a template matched, and that no template of the head does.

use super::templates::Matcher;
use crate::model::sdk::Sdk;
use crate::model::uri_template::SampleUri;
use crate::schema::{self, Doubt, Effect, Proof};

/// How often the solver is asked for one server. Only a template that seems widened needs it.
const MAX_PROOFS: usize = 300;

pub struct UriSearch<'s> {
    sdks: &'s [Sdk],
    proofs_left: usize,
}

impl<'s> UriSearch<'s> {
    pub fn new(sdks: &'s [Sdk]) -> Self {
        Self {
            sdks,
            proofs_left: MAX_PROOFS,
        }
    }

    /// What becomes of the URIs of `old`, if only `candidates` serve them.
    pub fn effect(&mut self, old: &Matcher<'_>, candidates: &[&Matcher<'_>]) -> Effect {
        if old.is_too_large() {
            return Effect::Breaking(Proof::Unproven(Doubt::Budget));
        }
        let examples =
            [SampleUri::Names, SampleUri::Paths].map(|sample| old.template.example(sample));
        for example in &examples {
            if self.losing(example, old, candidates).next().is_some() {
                let has_untried = candidates.iter().any(|candidate| candidate.is_too_large());
                return Effect::Breaking(if has_untried {
                    Proof::Unproven(Doubt::Budget)
                } else {
                    Proof::Witness(example.as_str().into())
                });
            }
        }
        for sdk in self.sdks {
            let usable = candidates
                .iter()
                .filter(|candidate| !candidate.is_too_large());
            let patterns: Vec<&str> = usable.map(|candidate| candidate.pattern(*sdk)).collect();
            if patterns.contains(&old.pattern(*sdk)) {
                continue;
            }
            let Some(left) = self.proofs_left.checked_sub(1) else {
                return Effect::Breaking(Proof::Unproven(Doubt::Budget));
            };
            self.proofs_left = left;
            match schema::unmatched(old.pattern(*sdk), &patterns, &examples) {
                Ok(None) => {}
                Ok(Some(uri)) => return Effect::Breaking(Proof::Witness(uri)),
                Err(doubt) => return Effect::Breaking(Proof::Unproven(doubt)),
            }
        }
        Effect::Compatible
    }

    /// The SDKs under which `old` matched a URI, and no candidate does.
    pub fn losing(
        &self,
        uri: &str,
        old: &Matcher<'_>,
        candidates: &[&Matcher<'_>],
    ) -> impl Iterator<Item = Sdk> {
        self.sdks.iter().copied().filter(move |sdk| {
            !candidates
                .iter()
                .any(|candidate| candidate.matches(uri, *sdk))
                && old.matches(uri, *sdk)
        })
    }
}
