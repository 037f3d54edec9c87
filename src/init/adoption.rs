//! Tries one server until its entry gives the same snapshot in any clone.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::Value;

use super::concern::Concern;
use super::entry::{self, WorkingPlace};
use super::placeholders;
use super::project::{self, Project};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::io::variables::{self, Values};
use crate::live::capture::capture;
use crate::live::capture_form::{self, Form, Omissions};
use crate::live::session::{Connection, Extent};
use crate::model::config::Declaration;
use crate::model::glob::Glob;
use crate::model::server::Server;
use crate::model::workflow::{self, WorkflowStep};
use crate::probe::Wire;
use crate::snapshot::varying;

pub struct Adopter<'a> {
    pub location: &'a WorkingPlace,
    /// The secrets that were taken out of the entries.
    pub values: &'a Values,
    pub timeout: Duration,
    pub allows_empty: bool,
    /// Whether the entries come from a client's file, which may list anyone's servers.
    pub may_be_vendors: bool,
    /// Hears what each capture had to bear with.
    pub on_wire: fn(&Wire),
}

pub struct Adoption {
    pub entry: Declaration,
    /// What its snapshot holds.
    pub lists: Value,
    pub server: Server,
    pub steps: Vec<WorkflowStep>,
    /// The variables that got a placeholder.
    pub placeholders: Vec<String>,
    /// The variables that need a real value.
    pub needed: BTreeSet<String>,
    pub concerns: Vec<Concern>,
    pub is_rehearsed: bool,
    pub has_dependencies: bool,
    pub runner: Option<&'static str>,
}

impl Adopter<'_> {
    pub fn adopt(&self, mut entry: Declaration) -> Result<Adoption> {
        let mut concerns = entry::concerns(&entry);
        // A variable that is not set here can only be tried with a placeholder.
        let mut placeholders = placeholders::candidates(&entry);
        placeholders.retain(|name| variables::value(name, self.values).is_none());
        let values = &placeholders::without_real(&placeholders, self.values);
        let root = &self.location.root;
        // Whose code it is decides which variables it gets, so that is settled before it starts.
        let project = match Connection::declared(&entry, root, values)?.launch() {
            Some(launch) => project::survey(&entry.command, &launch.folder, root)?,
            None => Project::default(),
        };
        entry.vendor = self.may_be_vendors && !project.is_own && !entry::needs_starting(&entry);
        let first = self
            .capture(&entry, values)
            .map_err(|error| with_unset(error, &placeholders))?;
        self.refuse_empty(&first)?;

        let variation = varying::variation(first.clone(), self.capture(&entry, values)?);
        entry
            .skip_values
            .extend(variation.skippable.iter().map(|path| Glob::escape(path)));
        if !variation.skippable.is_empty() {
            concerns.push(Concern::ValuesLeftOut(variation.skippable));
        }
        if !variation.other_items.is_empty() {
            concerns.push(Concern::ItemsVary(variation.other_items));
        }
        let lists = Form::whole().shape(first, &Omissions::of(&entry)?);
        placeholders = self.harmless_placeholders(&entry, &lists, placeholders);
        placeholders::write_defaults(&mut entry, &placeholders, self.values);

        let mut steps = project.steps;
        if entry::needs_starting(&entry) {
            steps.push(WorkflowStep::Marked(
                "Start the server, or give its entry a command".into(),
            ));
        }
        if !entry.vendor {
            (entry.version_file, entry.package) = (project.version_file, project.package);
            entry.build = workflow::build_lines(&steps);
        }
        concerns.extend(
            project::formatter_advice(root, &entry.snapshot)
                .into_iter()
                .map(Concern::Formatter),
        );
        let server = Server {
            name: entry.snapshot.clone(),
            ..capture_form::read(&lists)?
        };
        Ok(Adoption {
            needed: variables::needed(&entry),
            entry,
            lists,
            server,
            steps,
            placeholders,
            concerns,
            is_rehearsed: false,
            has_dependencies: project.has_dependencies && project.is_own,
            runner: project.runner,
        })
    }

    fn capture(&self, entry: &Declaration, values: &Values) -> Result<Value> {
        let connection = Connection::declared(entry, &self.location.root, values)?;
        let captured = capture(&connection, Extent::Whole, self.timeout)?;
        (self.on_wire)(&captured.wire);
        Ok(Form::whole().shape(captured.lists, &Omissions::of(entry)?))
    }

    fn refuse_empty(&self, lists: &Value) -> Result<()> {
        if self.allows_empty || capture_form::read(lists)?.listed().next().is_some() {
            return Ok(());
        }
        Err(Error::Unavailable(
            "the server lists no tool, prompt or resource, so there would be nothing to gate. Many list none until a \
             variable is set: pass it with --env NAME=VALUE. If the server really is empty, pass --allow-empty."
                .into(),
        ))
    }

    /// The variables for which a placeholder changes nothing in the lists. `known` are among them.
    fn harmless_placeholders(
        &self,
        entry: &Declaration,
        lists: &Value,
        mut known: Vec<String>,
    ) -> Vec<String> {
        let lists_the_same = |names: &[String]| {
            let captured = self.capture(entry, &placeholders::without_real(names, self.values));
            captured.is_ok_and(|captured| json::equal(&captured, lists))
        };
        let all = placeholders::candidates(entry);
        if all == known || lists_the_same(&all) {
            return all;
        }
        let doubtful: Vec<&String> = all.iter().filter(|name| !known.contains(name)).collect();
        if doubtful.len() > 1 {
            for name in doubtful {
                known.push(name.clone());
                if !lists_the_same(&known) {
                    known.pop();
                }
            }
        }
        known
    }
}

fn with_unset(error: Error, unset: &[String]) -> Error {
    match error {
        Error::Unavailable(cause) if !unset.is_empty() => Error::Unavailable(format!(
            "{cause}\nNot set, and so tried with a placeholder: {}. If the cause above is about one of these, set a real value, and run init again.",
            unset.join(", ")
        )),
        other => other,
    }
}
