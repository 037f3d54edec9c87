//! Applies the configuration to what the rules found, and reports each cause once.

use foldhash::HashSet;

use super::coverage::{Tolerance, Tolerated};
use super::protocol::Violation;
use super::rules::{self, invalid_message, stray_output, unexpected_outcome};
use super::transcript::Wire;
use crate::base::document::Place;
use crate::base::sentence::{Sentence, sentence};
use crate::lint::{Culprit, Finding, Problem, Rule, Site};
use crate::model::config::{Config, Level};
use crate::model::item::ItemId;
use crate::model::probe::Probe;

/// A rule that does not hold, before any setting applies.
pub struct Breach {
    pub rule: &'static Rule,
    pub problem: Problem,
    pub item: Option<ItemId>,
    pub place: Option<Place>,
}

impl Breach {
    pub fn new(rule: &'static Rule, problem: Problem, probe: Option<&Probe>) -> Self {
        Self {
            rule,
            problem,
            item: probe.map(|probe| probe.call.item.clone()),
            place: probe.map(|probe| probe.place.clone()),
        }
    }

    pub fn of_violations(violations: &[Violation], probe: Option<&Probe>) -> Vec<Self> {
        let mut breaches = Vec::new();
        for cause in invalid_message::causes(violations) {
            let culprit = probe.filter(|_| invalid_message::is_about_call(cause[0]));
            let problem = invalid_message::problem(&cause, culprit);
            breaches.push(Self::new(&invalid_message::RULE, problem, culprit));
        }
        breaches
    }

    pub fn led_by(mut self, lead: &str) -> Self {
        self.problem.message = sentence![lead, &self.problem.message];
        self
    }
}

pub struct Findings<'s> {
    snapshot: &'s str,
    config: Config,
    reported: HashSet<(Sentence, Option<Place>)>,
    pub all: Vec<Finding>,
    pub tolerated: Vec<Tolerated>,
}

/// What `probe` would find on the way to a server's lists.
pub fn wire_findings(wire: &Wire, snapshot: &str, config: &Config) -> Vec<Finding> {
    let mut findings = Findings::new(snapshot, config);
    findings.add_wire(wire);
    findings.all
}

impl<'s> Findings<'s> {
    pub fn new(snapshot: &'s str, config: &Config) -> Self {
        Self {
            snapshot,
            config: rules::config_for_probing(config),
            reported: HashSet::default(),
            all: Vec::new(),
            tolerated: Vec::new(),
        }
    }

    pub fn has_error_of(&self, rule: &Rule) -> bool {
        let mut all = self.all.iter();
        all.any(|finding| finding.rule.id == rule.id && finding.level == Level::Error)
    }

    /// `None` if the settings turn it off.
    fn admitted(&self, breach: &Breach) -> Option<Finding> {
        let place = breach.place.clone();
        let culprit = Culprit {
            snapshot: self.snapshot,
            item: breach.item.as_ref(),
            site: Site::Line(place.unwrap_or_else(|| Place::new(self.snapshot, 1))),
        };
        let mut problem = breach.problem.clone();
        if self.config.is_vendor(self.snapshot) && is_about_manners(breach.rule) {
            problem = problem.at_level(Level::Warning);
            problem.help = "Strict clients fail on this. If yours does, keep the old version, and tell the vendor".into();
        }
        Finding::admit(breach.rule, problem, culprit, &self.config)
    }

    pub fn is_error(&self, breach: &Breach) -> bool {
        self.admitted(breach)
            .is_some_and(|finding| finding.level == Level::Error)
    }

    pub fn add(&mut self, breach: Breach) {
        // What a probe expects is its own affair. Any other fault is the server's, however often it shows.
        let mut own_place = None;
        if breach.rule.id == unexpected_outcome::RULE.id {
            own_place.clone_from(&breach.place);
        }
        if !self
            .reported
            .insert((breach.problem.message.clone(), own_place))
        {
            return;
        }
        let finding = self.admitted(&breach);
        if finding
            .as_ref()
            .is_none_or(|finding| finding.level != Level::Error)
        {
            let tolerance = if is_about_manners(breach.rule) {
                Tolerance::OfVendors
            } else {
                Tolerance::BySettings
            };
            self.tolerate(&breach, tolerance);
        }
        self.all.extend(finding);
    }

    /// Keeps a breach that is no error here for `check`, which knows the settings of the base.
    pub fn tolerate(&mut self, breach: &Breach, tolerance: Tolerance) {
        let Breach {
            rule,
            problem,
            item,
            ..
        } = breach;
        self.tolerated.push(Tolerated {
            rule: rule.id.to_owned(),
            tool_name: item
                .as_ref()
                .map(|item| item.name.to_string())
                .unwrap_or_default(),
            message: problem.message.to_string(),
            is_usually_error: problem.level.unwrap_or(rule.level) == Level::Error,
            tolerance,
        });
    }

    pub fn add_wire(&mut self, wire: &Wire) {
        for breach in Breach::of_violations(&wire.violations, None) {
            self.add(breach);
        }
        if let Some(stray) = &wire.stray {
            self.add(Breach {
                place: stray.after.clone(),
                ..Breach::new(&stray_output::RULE, stray_output::problem(stray), None)
            });
        }
    }
}

/// A consumer cannot mend a vendor's manners on the wire, and its client may well bear with them.
fn is_about_manners(rule: &Rule) -> bool {
    [stray_output::RULE.id, invalid_message::RULE.id].contains(&rule.id)
}
