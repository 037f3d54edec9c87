//! The findings about a server's package, and what the package explains about the others.

use std::collections::BTreeSet;

use super::clues::{self, Delivery};
use super::conclusion::Conclusion;
use super::rules::install_failed::{self, FailedStep};
use super::rules::{config_for_probing, listing_mismatch, no_start, stale_snapshot, unbounded_sdk};
use crate::base::document::Place;
use crate::base::sentence::sentence;
use crate::lint::{Culprit, Finding, Problem, Rule, Site};
use crate::model::config::{Config, Level};
use crate::model::listing::Listing;
use crate::package::version::{Standard, Version};
use crate::package::{Ecosystem, Manifest, Versions};

pub struct Shipment<'s> {
    pub snapshot: &'s str,
    pub manifest: &'s Manifest,
    /// What the checkout has locked.
    pub in_checkout: Versions,
    pub config: &'s Config,
}

/// How the checkout did, where that was tried.
#[derive(Clone, Copy, PartialEq)]
pub enum Checkout {
    NotTried,
    FailsToo,
    Works,
}

impl Checkout {
    /// By its own findings, beside an error of the package.
    pub fn beside(error: &Finding, own: &Conclusion) -> Self {
        let is_alike = |finding: &Finding| {
            let is_same = finding.rule.id == error.rule.id && finding.place() == error.place();
            finding.level == Level::Error && (is_same || finding.rule.id == no_start::RULE.id)
        };
        if own.findings.iter().any(is_alike) {
            Self::FailsToo
        } else if !own.coverage.skipped.is_empty() {
            Self::NotTried
        } else {
            Self::Works
        }
    }
}

impl Shipment<'_> {
    fn finding(&self, rule: &'static Rule, problem: Problem, place: Place) -> Option<Finding> {
        let culprit = Culprit {
            snapshot: self.snapshot,
            item: None,
            site: Site::Line(place),
        };
        Finding::admit(rule, problem, culprit, &config_for_probing(self.config))
    }

    /// What the manifests show without any install. `siblings` come with the package.
    pub fn findings(&self, siblings: &[&Manifest]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for manifest in [self.manifest].iter().chain(siblings) {
            for dependency in &manifest.dependencies {
                let place = Place::new(&manifest.file, dependency.line);
                let in_use = self
                    .in_checkout
                    .get(&dependency.name)
                    .and_then(|versions| highest(versions, manifest.ecosystem));
                if let Some(problem) =
                    unbounded_sdk::check(dependency, manifest.ecosystem, in_use.map(String::as_str))
                {
                    findings.extend(self.finding(&unbounded_sdk::RULE, problem, place));
                } else if !self.manifest.is_private
                    && let Some(sibling) = siblings
                        .iter()
                        .find(|sibling| sibling.is_private && sibling.name == dependency.name)
                {
                    findings.extend(self.finding(
                        &install_failed::RULE,
                        install_failed::private_sibling(sibling),
                        place,
                    ));
                }
            }
        }
        findings
    }

    /// `marked` is the text in which the installed package must name its listing.
    pub fn listing_findings(&self, listing: &Listing, marked: &str) -> Vec<Finding> {
        let problems = listing_mismatch::check(listing, self.manifest, marked);
        listing_mismatch::findings(problems, listing, self.snapshot, self.config)
    }

    pub fn install_failure(&self, failed: FailedStep) -> Option<Finding> {
        self.finding(
            &install_failed::RULE,
            install_failed::problem(failed),
            Place::new(&self.manifest.file, 1),
        )
    }

    pub fn lists_no_tools(&self) -> Option<Finding> {
        let problem = Problem::new("", "The server lists no tools", "");
        self.finding(&no_start::RULE, problem, Place::new(&self.manifest.file, 1))
    }

    /// For the main error of a published release.
    pub fn explain_release(&self, error: &mut Finding, version: &str, delivery: &Delivery) {
        error.message = sentence![
            "The published version ",
            version,
            " fails. ",
            &error.message
        ];
        error.help =
            "Everyone who installs it today gets this. Publish a release that works".into();
        error.site = Site::Line(Place::new(&self.manifest.file, 1));
        let found = clues::missing_parts(&error.details, delivery, self.manifest);
        error.details.splice(0..0, found);
    }

    pub fn may_come_from_lack_of_keys(error: &Finding) -> bool {
        Self::shows_without_calls(error) && !clues::lacks_module(&error.details)
    }

    pub fn excuse_for_lack_of_keys(error: &mut Finding) {
        error.level = Level::Warning;
        error.message = sentence!["The release was not checked. ", &error.message];
        error.help = "A release gets placeholders for keys and no variable but those of `env`, and the checkout does not work so either".into();
    }

    /// The finding to explain: the first error, unless the snapshot is stale, which may cause the others.
    pub fn main_error(findings: &mut [Finding]) -> Option<&mut Finding> {
        let errors = findings
            .iter_mut()
            .filter(|finding| finding.level == Level::Error);
        errors.min_by_key(|finding| !Self::shows_without_calls(finding))
    }

    pub fn shows_without_calls(finding: &Finding) -> bool {
        [no_start::RULE.id, stale_snapshot::RULE.id].contains(&finding.rule.id)
    }

    /// `complaints` are the texts of the error results. They are searched, and not shown.
    pub fn explain(
        &self,
        error: &mut Finding,
        complaints: &[String],
        delivery: &Delivery,
        checkout: Checkout,
    ) {
        let did_not_start = error.rule.id == no_start::RULE.id;
        if checkout == Checkout::FailsToo {
            if !did_not_start {
                return;
            }
            error.message.push(". The checkout does not start either");
        }
        let mut found = clues::missing_parts(
            &[&error.details, complaints].concat(),
            delivery,
            self.manifest,
        );
        if did_not_start {
            found.extend(clues::about_command(
                delivery,
                self.manifest,
                error.details.is_empty() && checkout == Checkout::Works,
            ));
        }
        if checkout == Checkout::Works {
            // Beside a plain cause, a long list of versions would only distract.
            let has_cause = !found.is_empty();
            let mut in_checkout = self.in_checkout.clone();
            in_checkout.retain(|name, _| !has_cause || self.manifest.ecosystem.is_sdk(name));
            found.extend(clues::other_versions(&in_checkout, delivery, self.manifest));
            let suspects_versions = !has_cause && !found.is_empty();
            let lead = if did_not_start {
                "The checkout starts, and the installed package does not. "
            } else if Self::shows_without_calls(error) {
                "The checkout lists what its snapshot says, and the installed package does not. "
            } else {
                "The checkout passes, and the installed package does not. "
            };
            error.message = sentence![lead, &error.message];
            if Self::shows_without_calls(error) {
                error.site = Site::Line(Place::new(&self.manifest.file, 1));
            }
            error.help = if suspects_versions {
                "Every fresh install gets this. Bound the dependency that broke it, or adapt the server to its new version"
            } else {
                "Every user who installs it gets this. Correct the package"
            }
            .into();
        }
        // The clues come first, since a comment shows only the first lines.
        error.details.splice(0..0, found);
    }
}

fn highest(versions: &BTreeSet<String>, ecosystem: Ecosystem) -> Option<&String> {
    let standard = match ecosystem {
        Ecosystem::Npm => Standard::Semver,
        Ecosystem::Python => Standard::Pep440,
    };
    let parsed = versions
        .iter()
        .filter_map(|text| Some((Version::parse(text, standard)?, text)));
    parsed
        .max_by(|a, b| a.0.compare(&b.0))
        .map(|(_, text)| text)
}
