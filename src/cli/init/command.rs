//! The flags of `init`, and the files that it writes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::trial;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::text::{quoted, suggestion, words};
use crate::cli::ending::Ending;
use crate::cli::flags::{OutputFlags, ServerFlags, TextOrJson};
use crate::cli::targets::{own_addresses, warn_of_concessions};
use crate::init::adoption::{Adopter, Adoption};
use crate::init::concern::Concern;
use crate::init::consent::Consent;
use crate::init::entry::{WorkingPlace, needs_starting};
use crate::init::following::FollowedFile;
use crate::init::listed;
use crate::init::project;
use crate::init::writing::{PlannedFile, write_all};
use crate::io::client_file::{self, ClientServer};
use crate::io::console::print;
use crate::io::files;
use crate::io::variables::{self, Values};
use crate::live::interrupts::Interrupts;
use crate::live::rehearsing;
use crate::live::secrets::{EntryValue, Scrubber, Trust};
use crate::model::config::{self, Config, Declaration, Level};
use crate::model::workflow::{self, Workflow};
use crate::package::{EntryPoint, Manifest};
use crate::render;
use crate::render::setup::{self, EntrySource, SetupReport};
use crate::{gate, snapshot};

const WORKFLOWS: &str = ".github/workflows";
const WORKFLOW: &str = ".github/workflows/mcp-evolution.yml";
const DAILY_WORKFLOW: &str = ".github/workflows/mcp-evolution-daily.yml";

#[derive(Args)]
pub struct InitCommand {
    /// Take the servers from a client's file, such as .mcp.json or .vscode/mcp.json
    #[arg(long, value_name = "FILE", conflicts_with_all = ["url", "command"])]
    from: Option<PathBuf>,
    /// Only this server of that file; repeatable [default: all]
    #[arg(long, value_name = "NAME", requires = "from")]
    server: Vec<String>,
    /// A variable that the server needs. Without a value, it comes from the environment; repeatable
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Write this word of the command, or the value of this variable or header, as it is; repeatable
    #[arg(long, value_name = "WORD|NAME", allow_hyphen_values = true)]
    keep: Vec<String>,
    /// Accept a server that lists nothing at all
    #[arg(long)]
    allow_empty: bool,
    #[command(flatten)]
    pub output: OutputFlags<TextOrJson>,
    #[command(flatten)]
    connection: ServerFlags,
}

impl InitCommand {
    pub fn run(&self) -> Result<Ending> {
        let location = &WorkingPlace::current()?;
        let (config, _) = configuration(location)?;
        let listed = self.listed_servers(location)?;
        let mut followed = None;
        if let Some(path) = &self.from {
            followed = FollowedFile::of(path, &listed, location);
        }
        let named = self.chosen_servers(listed)?;
        let mut scrubber = Scrubber::new(self.keep.clone(), self.env.clone());
        let entries = self.placed_entries(&named, location, &config);
        let mut entries = self.scrubbed(entries, followed.is_some(), &mut scrubber, location)?;
        if own_addresses(&config.servers, &location.root).is_empty() {
            hand_usual_token_to_local_server(&mut entries);
        }
        if let Err(repeat) = refuse_repeats(&entries, &config, location) {
            return self
                .offer_rehearsal(&entries, &config, location)
                .unwrap_or(Err(repeat));
        }
        let mut values = scrubber.values.clone();
        values.extend(named.iter().flat_map(|server| server.values.clone()));

        let adopter = Adopter {
            location,
            values: &values,
            timeout: self.connection.timeout,
            allows_empty: self.allow_empty,
            may_be_vendors: self.from.is_some(),
            on_wire: warn_of_concessions,
        };
        let mut adoptions = Vec::new();
        let mut rehearsals = Vec::new();
        for (entry, server) in entries.into_iter().zip(&named) {
            let mut adoption = adopter
                .adopt(entry)
                .map_err(|error| self.with_source(blamed(error, server, &named)))?;
            trial::probe(&adopter, &mut adoption, &config)?;
            rehearsals.extend(trial::rehearse(&adopter, &mut adoption)?);
            if config.servers.is_empty()
                && named.len() == 1
                && !adoption.entry.vendor
                && !adoption.entry.command.is_empty()
            {
                adoption.entry.image = listed::image(location);
            }
            if !config.servers.is_empty() {
                add_new_lint_errors(&mut adoption, &config)?;
            }
            if let Some(file) = &followed {
                file.follow(&mut adoption, &server.entry, &values);
            }
            adoptions.push(adoption);
        }

        let mut report = SetupReport {
            kept: scrubber.kept.iter().cloned().collect(),
            rehearsals,
            is_in_repository: location.is_in_repository,
            source: match (&followed, &self.from) {
                (Some(file), _) => EntrySource::Followed(location.shown(file.path())),
                (None, Some(path)) => EntrySource::Copied(files::name_of(path)),
                (None, None) => EntrySource::Typed,
            },
            ..SetupReport::default()
        };
        report
            .concerns
            .extend(lost_token(&config, &adoptions, location));
        // Another run may have added an entry while the servers were tried.
        let _lock = files::lock(&location.root.join(config::FILE))?;
        let (latest, earlier_text) = configuration(location)?;
        let added = Vec::from_iter(adoptions.iter().map(|adoption| adoption.entry.clone()));
        refuse_repeats(&added, &latest, location)?;
        let planned = plan_files(adoptions, earlier_text, location, &mut report)?;
        let _interrupts = Interrupts::hold()?;
        write_all(&planned)?;
        for (file, (shown, _)) in planned.iter().zip(&report.files) {
            if !project::is_in_clone(&location.root, &file.path)
                && !location.is_committed(&file.path)
            {
                report.concerns.push(Concern::Ignored(shown.clone()));
            }
        }
        print(&setup::report(
            &report,
            self.output.format(),
            self.output.style(),
        )?)?;
        Ok(Ending::Passed)
    }

    /// For a server that an earlier release adopted. `None` if its workflow has the step already.
    fn offer_rehearsal(
        &self,
        entries: &[Declaration],
        config: &Config,
        location: &WorkingPlace,
    ) -> Option<Result<Ending>> {
        let (path, text) = existing_workflow(location)?;
        let mut own = entries
            .iter()
            .filter(|entry| rehearsing::exclusion(entry).is_none());
        let entry = own.find(|entry| {
            known_entry(entry, config).is_some_and(|known| !known.vendor && known.build.is_empty())
        })?;
        if text.contains(" rehearse ") {
            return None;
        }
        let folder = location.root.join(entry.cwd.as_deref().unwrap_or_default());
        let build = workflow::build_lines(
            &project::survey(&entry.command, &folder, &location.root)
                .ok()?
                .steps,
        );
        let offer =
            setup::rehearsal_offer(&location.shown(&path), &text, &build, self.output.format());
        Some(
            offer
                .and_then(|offer| print(&offer))
                .map(|()| Ending::Passed),
        )
    }

    /// Each with its snapshot's path from the root.
    fn placed_entries(
        &self,
        named: &[ClientServer],
        location: &WorkingPlace,
        config: &Config,
    ) -> Vec<Declaration> {
        let is_alone = named.len() == 1;
        let mut taken: Vec<String> = config
            .servers
            .iter()
            .map(|entry| entry.snapshot.clone())
            .collect();
        let mut entries = Vec::new();
        for server in named {
            let mut entry = server.entry.clone();
            entry.name = self.from.is_some().then(|| server.name.clone());
            entry.snapshot = location.snapshot_for(&server.name, is_alone, &taken);
            if self.from.is_none()
                && let Some(beside) = self.snapshot_of_mode(&entry, config)
                && !taken.contains(&beside)
            {
                entry.snapshot = beside;
            }
            taken.push(entry.snapshot.clone());
            entries.push(entry);
        }
        entries
    }

    /// For a further mode of a server: a file beside its snapshot, named by the flag or variable that sets it apart.
    fn snapshot_of_mode(&self, entry: &Declaration, config: &Config) -> Option<String> {
        let is_its_start = |known: &&Declaration| {
            !known.command.is_empty() && entry.command.starts_with(&known.command)
        };
        let known = config.servers.iter().find(is_its_start)?;
        // A value may be a secret, so only names are used.
        let flags = entry.command[known.command.len()..]
            .iter()
            .filter(|word| word.starts_with("--"));
        let mut names = flags
            .chain(&self.env)
            .filter_map(|word| word.split('=').next());
        let label = words(names.find(|name| !known.env.contains_key(*name))?).join("-");
        let (stem, ending) = known.snapshot.rsplit_once('.')?;
        Some(format!("{stem}.{label}.{ending}"))
    }

    /// Of an entry that follows its file, only what `--env` adds is written.
    fn scrubbed(
        &self,
        entries: Vec<Declaration>,
        is_followed: bool,
        scrubber: &mut Scrubber,
        location: &WorkingPlace,
    ) -> Result<Vec<Declaration>> {
        let mut typed = Declaration::default();
        for written in &self.env {
            let (name, value) = variable(written)?;
            typed.env.insert(name, value);
        }
        let typed = scrubber.scrub(&typed, Trust::Typed);
        let mut consent = Consent::new(location);
        let mut scrubbed = Vec::new();
        for mut entry in entries {
            entry.env.retain(|name, _| !typed.env.contains_key(name));
            let mut own = if is_followed {
                entry
            } else if self.from.is_some() {
                let mut ask = |value: &EntryValue<'_>| consent.allows(&entry, value);
                scrubber.scrub(&entry, Trust::Private(&mut ask))
            } else {
                scrubber.scrub(&entry, Trust::Typed)
            };
            own.env.extend(typed.env.clone());
            scrubbed.push(location.portable(own));
        }
        if let Some(file) = &self.from {
            consent.refuse_waiting(file)?;
        }
        Ok(scrubbed)
    }

    /// Nobody typed a start that comes from `server.json`, so the error must say where it is from.
    fn with_source(&self, error: Error) -> Error {
        let is_listed = self.from.is_none() && matches!(self.connection.declaration(), Ok(None));
        match error {
            Error::Unavailable(cause) if is_listed => Error::Unavailable(format!(
                "{cause}\nThis start comes from server.json. Build the project, add what the file omits with --env, or \
                 pass the command after --."
            )),
            other => other,
        }
    }

    /// The one that the command line names, or all in the client's file.
    fn listed_servers(&self, location: &WorkingPlace) -> Result<Vec<ClientServer>> {
        let Some(path) = &self.from else {
            let entry = match self.connection.declaration()? {
                Some(typed) => typed,
                None => self.connection.with_omissions(listed::entry(location)?),
            };
            if entry.command.is_empty() && !self.env.is_empty() {
                return Err(Error::Usage("--env is for a server that a command starts. For --url, pass --header or --token-env.".into()));
            }
            let file = paths::file_name(EntryPoint::of(&entry.command, &Manifest::default()).word);
            let name = file.split('.').next().unwrap_or_default().to_owned();
            return Ok(vec![ClientServer {
                name,
                entry,
                values: Values::new(),
            }]);
        };
        client_file::servers(path, &location.here)
    }

    fn chosen_servers(&self, mut named: Vec<ClientServer>) -> Result<Vec<ClientServer>> {
        if self.from.is_none() {
            return Ok(named);
        }
        for wanted in &self.server {
            if named.iter().all(|server| server.name != *wanted) {
                let hint = suggestion(wanted, named.iter().map(|server| server.name.as_str()));
                return Err(Error::Usage(format!(
                    "the file has no server {}. {hint}",
                    quoted(wanted)
                )));
            }
        }
        named.retain(|server| self.server.is_empty() || self.server.contains(&server.name));
        for server in &mut named {
            server.entry = self.connection.with_omissions(server.entry.clone());
        }
        Ok(named)
    }
}

/// With its text, if there is such a file.
fn configuration(location: &WorkingPlace) -> Result<(Config, Option<String>)> {
    let text = files::read_text(&location.root.join(config::FILE))?;
    let config = Config::parse(
        &location.shown(config::FILE),
        text.as_deref().unwrap_or_default(),
    )?;
    Ok((config, text))
}

/// Of a client's servers at an address, only one on loopback counts as one's own.
fn hand_usual_token_to_local_server(entries: &mut [Declaration]) {
    let mut local = entries.iter_mut().filter(|entry| needs_starting(entry));
    if let (Some(only), None) = (local.next(), local.next())
        && only.token_env.is_none()
    {
        only.token_env = variables::usual_token();
    }
}

/// An entry gets `MCP_TOKEN` unasked only while it is the only one of one's own with an address.
fn lost_token(config: &Config, adoptions: &[Adoption], location: &WorkingPlace) -> Option<Concern> {
    let [only] = own_addresses(&config.servers, &location.root)[..] else {
        return None;
    };
    let earlier = &config.servers[only];
    let added = Vec::from_iter(adoptions.iter().map(|adoption| adoption.entry.clone()));
    let is_lost = earlier.token_env.is_none() && !own_addresses(&added, &location.root).is_empty();
    is_lost.then(|| Concern::TokenUnassigned(earlier.snapshot.clone()))
}

fn blamed(error: Error, server: &ClientServer, all: &[ClientServer]) -> Error {
    match error {
        Error::Unavailable(cause) if all.len() > 1 => Error::Unavailable(format!(
            "{}: {cause}\nTo go on without this server, name each of the others with --server.",
            quoted(&server.name)
        )),
        other => other,
    }
}

/// The name and the value for the entry, from `NAME` or `NAME=VALUE`.
fn variable(written: &str) -> Result<(String, String)> {
    let (name, value) = match written.split_once('=') {
        Some((name, value)) => (name, value.to_owned()),
        None => (written, format!("${{{written}}}")),
    };
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name
            .chars()
            .all(|single| single.is_ascii_alphanumeric() || single == '_');
    if !is_name {
        // It may be a secret that was typed without its name.
        return Err(Error::Usage(
            "an --env is not of the form NAME or NAME=VALUE.".into(),
        ));
    }
    Ok((name.to_owned(), value))
}

fn known_entry<'c>(entry: &Declaration, config: &'c Config) -> Option<&'c Declaration> {
    // A placeholder that an earlier run wrote makes no other server.
    let start_of = |entry: &Declaration| {
        let texts = entry
            .command
            .iter()
            .chain(entry.env.keys())
            .chain(entry.env.values())
            .chain(&entry.url)
            .chain(&entry.cwd);
        Vec::from_iter(texts.map(|text| variables::without_defaults(text)))
    };
    config.servers.iter().find(|known| match known.from {
        Some(_) => known.name == entry.name,
        None => start_of(known) == start_of(entry),
    })
}

fn refuse_repeats(entries: &[Declaration], config: &Config, location: &WorkingPlace) -> Result<()> {
    for entry in entries {
        if let Some(known) = known_entry(entry, config) {
            let cause = format!(
                "already has this server, with the snapshot {}. Run `mcp-evolution snapshot` to refresh that.",
                known.snapshot
            );
            return Err(Error::io(location.shown(config::FILE), cause));
        }
        if location.is_taken(&entry.snapshot) {
            let cause = "already exists, and init overwrites nothing. Add a [[server]] entry to \
                mcp-evolution.toml and run `mcp-evolution snapshot --all`, or move the file away.";
            return Err(Error::io(location.shown(&entry.snapshot), cause));
        }
    }
    Ok(())
}

/// A repository's first server passes as it is. Beside others, what keeps clients from loading it is new.
fn add_new_lint_errors(adoption: &mut Adoption, config: &Config) -> Result<()> {
    let text = format!("{:#}", adoption.lists).into_bytes();
    let server = snapshot::from_files(
        &adoption.entry.snapshot,
        [Ok((adoption.entry.snapshot.clone(), text))],
    )?;
    for finding in gate::lint(vec![Arc::new(server)], None, config)?.findings() {
        if finding.level == Level::Error && finding.rule.group.breaks_clients() {
            adoption
                .concerns
                .push(Concern::Finding(Box::new(finding.clone())));
        }
    }
    Ok(())
}

/// The text of the workflow that already runs the gate, with its path from the root.
fn existing_workflow(location: &WorkingPlace) -> Option<(String, String)> {
    let names = files::names_in(&location.root.join(WORKFLOWS)).unwrap_or_default();
    for path in [WORKFLOW.to_owned()]
        .into_iter()
        .chain(names.iter().map(|name| format!("{WORKFLOWS}/{name}")))
    {
        if let Ok(Some(text)) = files::read_text(&location.root.join(&path))
            && (path == WORKFLOW || text.contains(render::workflow::ACTION))
        {
            return Some((path, text));
        }
    }
    None
}

fn plan_files(
    adoptions: Vec<Adoption>,
    earlier_configuration: Option<String>,
    location: &WorkingPlace,
    report: &mut SetupReport,
) -> Result<Vec<PlannedFile>> {
    let mut planned = Vec::new();
    let mut plan = |path: &str, text: String, purpose: String, replaces: bool| {
        planned.push(PlannedFile {
            path: location.root.join(path),
            text,
            replaces,
        });
        report.files.push((location.shown(path), purpose));
    };
    let mut workflow = Workflow::default();
    let mut needed = BTreeSet::new();
    let mut entries = Vec::new();
    for adoption in adoptions {
        let inventory = render::snapshot::inventory(&adoption.server);
        plan(
            &adoption.entry.snapshot,
            files::snapshot_text(Path::new(&adoption.entry.snapshot), &adoption.lists)?,
            inventory,
            false,
        );
        for step in adoption.steps {
            workflow.add(step);
        }
        let entry = &adoption.entry;
        workflow.is_packed |= entry.package.is_some() || entry.image.is_some();
        workflow.is_published |= entry.package.is_some();
        workflow.has_dependencies |= adoption.has_dependencies;
        workflow.runner = workflow.runner.or(adoption.runner);
        if entry.package.is_some() {
            report
                .also_started
                .extend(listed::listing(location).map(|listing| listing.file));
        }
        report.also_started.extend(entry.image.clone());
        report.has_image |= entry.image.is_some();
        workflow.is_rehearsed |= adoption.is_rehearsed;
        needed.extend(adoption.needed);
        if adoption.entry.vendor {
            workflow.vendors.extend(adoption.entry.name.clone());
        }
        report.placeholders.extend(adoption.placeholders);
        report.concerns.extend(adoption.concerns);
        entries.push(adoption.entry);
    }
    workflow.is_rehearsed &= workflow.runner.is_none();
    workflow.variables = needed.into_iter().collect();
    match existing_workflow(location) {
        Some((path, text)) => report.kept_workflow = Some((location.shown(&path), text)),
        None => {
            let text = render::workflow::text(&workflow)?;
            plan(WORKFLOW, text, "the gate on pull requests".into(), false);
            if !location.is_taken(DAILY_WORKFLOW) {
                let text = render::workflow::daily_text(&workflow)?;
                plan(DAILY_WORKFLOW, text, "a daily probe".into(), false);
            }
        }
    }
    let is_addition = earlier_configuration.is_some();
    let text = setup::configuration(earlier_configuration.as_deref(), &entries)?;
    // An earlier file may list its servers in a form that takes no further table.
    Config::parse(&location.shown(config::FILE), &text)?;
    let purpose = if is_addition {
        "now with this server too"
    } else {
        "how to start the server"
    };
    plan(config::FILE, text, purpose.into(), is_addition);
    report.workflow = workflow;
    Ok(planned)
}
