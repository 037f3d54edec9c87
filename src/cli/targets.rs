//! The servers that a command is about: the one that its flags name, or those of the configuration.

use std::path::{Path, PathBuf};

use super::flags::ServerFlags;
use crate::base::error::{Error, Result};
use crate::base::text::{listing, printable, quoted, suggestion};
use crate::io::settings::{self, Overrides};
use crate::io::variables::{self, Values};
use crate::io::{aliases, client_file, console, files};
use crate::live::capture_form::Omissions;
use crate::live::secrets::Secrets;
use crate::live::session::Connection;
use crate::model::config::{Config, DEFAULT_SNAPSHOT, Declaration};
use crate::model::probe;
use crate::probe::Wire;
use crate::render;

/// One server, and its files.
pub struct Target {
    pub connection: Connection,
    /// Of its snapshot.
    pub path: PathBuf,
    /// The probes file that its entry names.
    pub probes: Option<PathBuf>,
    /// The snapshots of the other entries that have the same probes file.
    pub sharing_probes: Vec<PathBuf>,
    /// The folder that its entry names as `package`.
    pub package: Option<PathBuf>,
    pub registry_file: Option<PathBuf>,
    pub image: Option<PathBuf>,
    /// Of its configuration.
    pub folder: PathBuf,
    /// Whether an earlier entry has the same package, and so stands for its listing.
    pub is_further_mode: bool,
    pub is_vendor: bool,
    pub aliases: PathBuf,
    pub is_declared: bool,
    pub omissions: Omissions,
    /// The command that captures it again.
    pub refresh: String,
}

impl Target {
    /// An entry of a configuration in `folder`.
    pub fn declared(entry: &Declaration, folder: &Path, values: &Values) -> Result<Self> {
        let (entry, mut all_values) = client_file::followed(entry, folder)?;
        all_values.extend(values.clone());
        Self::new(
            Connection::declared(&entry, folder, &all_values)?,
            &entry,
            folder,
        )
    }

    fn new(connection: Connection, entry: &Declaration, folder: &Path) -> Result<Self> {
        Ok(Self {
            connection,
            path: folder.join(&entry.snapshot),
            probes: entry.probes.as_ref().map(|file| folder.join(file)),
            sharing_probes: Vec::new(),
            package: entry.package.as_ref().map(|path| folder.join(path)),
            registry_file: entry.registry_file.as_ref().map(|file| folder.join(file)),
            image: entry.image.as_ref().map(|file| folder.join(file)),
            folder: folder.to_owned(),
            is_further_mode: false,
            is_vendor: entry.vendor,
            aliases: aliases::path_on_disk(
                &folder.join(&entry.snapshot),
                entry.aliases.as_ref().map(|file| folder.join(file)),
            ),
            is_declared: true,
            omissions: Omissions::of(entry)?,
            refresh: "mcp-evolution snapshot".into(),
        })
    }

    pub fn is_standard_output(&self) -> bool {
        self.path == Path::new("-")
    }
}

/// The servers that a command is about. One that cannot be reached hides nothing of the others.
#[derive(Default)]
pub struct Targets {
    pub usable: Vec<Target>,
    /// Why the others are not.
    pub failures: Vec<Error>,
    is_one_of_several: bool,
}

impl Targets {
    /// Among several servers, an error must say which one it is about.
    pub fn blamed(&self, error: Error, snapshot: &Path) -> Error {
        match error {
            Error::Unavailable(cause) | Error::Usage(cause) if self.is_one_of_several => {
                Error::Unavailable(format!("{}: {cause}", files::name_of(snapshot)))
            }
            other => other,
        }
    }
}

pub fn as_one(mut failures: Vec<Error>) -> Option<Error> {
    if failures.len() <= 1 {
        return failures.pop();
    }
    let causes = Vec::from_iter(failures.iter().map(Error::to_string));
    Some(Error::Unavailable(format!(
        "{} servers failed.\n{}",
        causes.len(),
        causes.join("\n")
    )))
}

/// The flags that choose servers.
pub struct Choice<'c> {
    pub server: &'c ServerFlags,
    pub config: Option<&'c Path>,
    pub snapshot: Option<&'c Path>,
    /// Of entries. Empty for all.
    pub names: &'c [String],
    /// The flag that chooses the form of a capture, if there is one.
    pub form_flag: Option<&'static str>,
    /// Whether a server that flags name is that of the only entry, wherever its snapshot lies.
    pub implies_only_entry: bool,
}

impl Choice<'_> {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            config: self.config.map(Path::to_owned),
            ..Overrides::default()
        }
    }

    /// With the role of each target, under the name that its snapshot has here.
    pub fn config_for(&self, targets: &[Target]) -> Result<Config> {
        let (mut config, folder) = self.overrides().load()?;
        for target in targets {
            settings::assign_role(&mut config, &folder, &target.path);
        }
        Ok(config)
    }

    pub fn targets(&self) -> Result<Targets> {
        let targets = match self.server.declaration()? {
            Some(typed) => Targets {
                usable: vec![self.typed_target(&typed)?],
                ..Targets::default()
            },
            None => self.declared_targets()?,
        };
        for target in &targets.usable {
            if !target.connection.unset.is_empty() {
                console::warn(&format!(
                    "{} is not set, so the server of {} runs without it, and may be in another mode.",
                    listing(&target.connection.unset, usize::MAX),
                    files::name_of(&target.path)
                ));
            }
        }
        Ok(targets)
    }

    /// Flags say how to reach the server. All else is still as the entry of its snapshot says.
    fn typed_target(&self, typed: &Declaration) -> Result<Target> {
        let path = self.snapshot.unwrap_or(Path::new(DEFAULT_SNAPSHOT));
        // Saving a server that flags name needs no configuration, so a broken one does not stop it.
        let (config, folder) = self.overrides().load().unwrap_or_default();
        let mut entries = config.servers.iter();
        let mut entry = entries.find(|entry| settings::is_entry_of(entry, &folder, path));
        if let [only] = &config.servers[..]
            && self.implies_only_entry
            && self.snapshot.is_none()
            && !path.exists()
        {
            entry = Some(only);
        }
        let mut target = match entry {
            Some(entry) => {
                let (entry, values) =
                    client_file::followed(entry, &folder).unwrap_or((entry.clone(), Values::new()));
                let entry = self.server.with_omissions(entry);
                let connection = Connection::typed(typed, &entry, &values)?;
                Target {
                    sharing_probes: sharing_probes(&entry, &config.servers, &folder),
                    ..Target::new(connection, &entry, &folder)?
                }
            }
            None => {
                let entry = Declaration {
                    snapshot: files::slashed(path),
                    ..typed.clone()
                };
                let connection = Connection::typed(typed, &Declaration::default(), &Values::new())?;
                Target {
                    is_declared: false,
                    ..Target::new(connection, &entry, Path::new(""))?
                }
            }
        };
        target.refresh = self.refresh_command(typed, &target.connection.secrets);
        Ok(target)
    }

    fn declared_targets(&self) -> Result<Targets> {
        let (mut config, folder) = self.overrides().load()?;
        hand_out_usual_token(&mut config.servers, &folder);
        let entries = self.chosen_entries(&config.servers, &folder)?;
        let mut targets = Targets {
            is_one_of_several: entries.len() > 1,
            ..Targets::default()
        };
        for entry in entries {
            let own_path = folder.join(&entry.snapshot);
            match self.declared_target(entry, &folder) {
                Ok(Some(target)) => targets.usable.push(Target {
                    path: self.snapshot.map_or(own_path, Path::to_owned),
                    is_further_mode: config
                        .servers
                        .iter()
                        .take_while(|other| other.snapshot != entry.snapshot)
                        .any(|other| !other.vendor && other.package == entry.package),
                    sharing_probes: sharing_probes(entry, &config.servers, &folder),
                    refresh: self.refresh_command(&Declaration::default(), &Secrets::default()),
                    ..target
                }),
                Ok(None) => {}
                Err(error) => targets.failures.push(targets.blamed(error, &own_path)),
            }
        }
        Ok(targets)
    }

    /// There is at least one.
    fn chosen_entries<'e>(
        &self,
        all: &'e [Declaration],
        folder: &Path,
    ) -> Result<Vec<&'e Declaration>> {
        let mut entries = Vec::from_iter(all);
        if !self.names.is_empty() && !entries.is_empty() {
            reject_unknown_names(self.names, all)?;
            entries.retain(|entry| self.names.iter().any(|name| is_called(entry, name)));
        }
        match self.snapshot {
            None => {}
            Some(path) if path == "-" && entries.len() == 1 => {}
            Some(path) => entries.retain(|entry| settings::is_entry_of(entry, folder, path)),
        }
        if entries.is_empty() {
            let cause = if all.is_empty() {
                "the configuration has no [[server]]"
            } else {
                "no [[server]] has that file as its snapshot"
            };
            return Err(Error::Usage(format!(
                "no server is named, and {cause}. Pass -- COMMAND or --url, or run `mcp-evolution init`."
            )));
        }
        Ok(entries)
    }

    /// `None` for a vendor's server that its client has disabled.
    fn declared_target(&self, entry: &Declaration, folder: &Path) -> Result<Option<Target>> {
        if !client_file::is_disabled(entry, folder) {
            let entry = self.server.with_omissions(entry.clone());
            return Target::declared(&entry, folder, &Values::new()).map(Some);
        }
        let name = quoted(entry.name.as_deref().unwrap_or_default());
        let fact = format!("{name} is not started, because its client has disabled it.");
        if entry.vendor {
            console::warn(&fact);
            return Ok(None);
        }
        // Passing over a server of one's own would let any change to it pass.
        let way_out = "Enable it there, or give its entry a command in place of `from`.";
        Err(Error::Unavailable(format!("{fact} {way_out}")))
    }

    /// `named` is the server that the flags name, if any.
    fn refresh_command(&self, named: &Declaration, secrets: &Secrets) -> String {
        let mut words = vec!["mcp-evolution".to_owned(), "snapshot".to_owned()];
        words.extend(self.form_flag.map(str::to_owned));
        if let Some(path) = self.snapshot
            && path != DEFAULT_SNAPSHOT
        {
            words.extend(["--output".into(), files::slashed(path)]);
        }
        if let Some(path) = self.config {
            words.extend(["--config".into(), files::slashed(path)]);
        }
        for name in self.names {
            words.extend(["--server".into(), name.clone()]);
        }
        for glob in &self.server.skip_resources {
            words.extend(["--skip-resources".into(), glob.clone()]);
        }
        for path in &self.server.skip_values {
            words.extend(["--skip-values".into(), path.clone()]);
        }
        if let Some(url) = &named.url {
            words.extend(["--url".into(), url.clone()]);
        }
        if let Some(variable) = &named.token_env
            && variable != variables::DEFAULT_TOKEN
        {
            words.extend(["--token-env".into(), variable.clone()]);
        }
        for name in named.headers.keys() {
            words.extend(["--header".into(), format!("{name}: ***")]);
        }
        if !named.command.is_empty() {
            words.push("--".into());
            words.extend(named.command.clone());
        }
        let redacted: Vec<String> = words.iter().map(|word| secrets.redact(word)).collect();
        printable(&shlex::try_join(redacted.iter().map(String::as_str)).unwrap_or_default())
    }
}

/// The positions of the entries of one's own that have an address.
pub fn own_addresses(entries: &[Declaration], folder: &Path) -> Vec<usize> {
    let mut positions = Vec::new();
    for (position, entry) in entries.iter().enumerate() {
        let has_address = match client_file::followed(entry, folder) {
            Ok((followed, _)) => followed.url.is_some(),
            Err(_) => true,
        };
        if has_address && !entry.vendor {
            positions.push(position);
        }
    }
    positions
}

/// `MCP_TOKEN` does not say whom it is for. So an entry gets it only if no other could be meant.
fn hand_out_usual_token(entries: &mut [Declaration], folder: &Path) {
    if let Some(name) = variables::usual_token()
        && let [only] = own_addresses(entries, folder)[..]
        && let Ok((followed, _)) = client_file::followed(&entries[only], folder)
        && followed.token_env.is_none()
    {
        entries[only].token_env = Some(name);
    }
}

fn sharing_probes(entry: &Declaration, all: &[Declaration], folder: &Path) -> Vec<PathBuf> {
    let probes_of = |entry: &Declaration| match &entry.probes {
        Some(named) => folder.join(named),
        None => folder
            .join(&entry.snapshot)
            .with_file_name(probe::DEFAULT_FILE),
    };
    let mut snapshots = Vec::new();
    for other in all {
        if other.snapshot != entry.snapshot && probes_of(other) == probes_of(entry) {
            snapshots.push(folder.join(&other.snapshot));
        }
    }
    snapshots
}

fn is_called(entry: &Declaration, name: &str) -> bool {
    entry.name.as_deref() == Some(name) || entry.snapshot == name
}

fn reject_unknown_names(names: &[String], entries: &[Declaration]) -> Result<()> {
    for name in names {
        if !entries.iter().any(|entry| is_called(entry, name)) {
            let known = entries
                .iter()
                .map(|entry| entry.name.as_deref().unwrap_or(&entry.snapshot));
            return Err(Error::Usage(format!(
                "no [[server]] is called {}. {}",
                quoted(name),
                suggestion(name, known)
            )));
        }
    }
    Ok(())
}

pub fn warn_of_concessions(wire: &Wire) {
    for concession in &wire.concessions {
        console::warn_once(&render::probing::concession(*concession));
    }
}
