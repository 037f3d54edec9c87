//! The servers that a command is about: the one that its flags name, or those of the configuration.

use std::path::{Path, PathBuf};

use super::flags::ServerFlags;
use crate::base::error::{Error, Result};
use crate::base::text::{printable, quoted, suggestion};
use crate::io::capture_form::Omissions;
use crate::io::console;
use crate::io::secrets::Secrets;
use crate::io::secrets::variables::{self, Values};
use crate::io::session::Connection;
use crate::io::settings::{self, Overrides};
use crate::io::{aliases, client_file, files};
use crate::model::config::{Config, DEFAULT_SNAPSHOT, Declaration};
use crate::probe::Wire;
use crate::render;

/// One server, and its files.
pub struct Target {
    pub connection: Connection,
    /// Of its snapshot.
    pub path: PathBuf,
    /// The probes file that its entry names.
    pub probes: Option<PathBuf>,
    /// The folder that its entry names as `package`.
    pub package: Option<PathBuf>,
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
        let entry = &entry;
        Ok(Self {
            connection: Connection::declared(entry, folder, &all_values)?,
            path: folder.join(&entry.snapshot),
            probes: entry.probes.as_ref().map(|file| folder.join(file)),
            package: entry.package.as_ref().map(|path| folder.join(path)),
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

    /// Among several servers, an error must say which one it is about.
    pub fn blamed(&self, error: Error, all: &[Self]) -> Error {
        match error {
            Error::Unavailable(cause) if all.len() > 1 => {
                Error::Unavailable(format!("{}: {cause}", files::name_of(&self.path)))
            }
            other => other,
        }
    }
}

/// The flags that choose servers.
pub struct Choice<'c> {
    pub server: &'c ServerFlags,
    pub config: Option<&'c Path>,
    pub snapshot: Option<&'c Path>,
    /// Of entries. Empty for all.
    pub names: &'c [String],
    /// Whether a new capture should have `--all`.
    pub is_whole: bool,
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

    /// There is at least one, unless their clients have disabled them all.
    pub fn targets(&self) -> Result<Vec<Target>> {
        let Some(entry) = self.server.declaration()? else {
            return self.declared_targets();
        };
        let connection = Connection::literal(&entry)?;
        let path = self.snapshot.unwrap_or(Path::new(DEFAULT_SNAPSHOT));
        Ok(vec![Target {
            refresh: self.refresh_command(&entry, &connection.secrets),
            connection,
            path: path.to_owned(),
            aliases: aliases::path_on_disk(path, None),
            probes: None,
            package: None,
            is_declared: false,
            omissions: Omissions::of(&entry)?,
        }])
    }

    fn declared_targets(&self) -> Result<Vec<Target>> {
        let (mut config, folder) = self.overrides().load()?;
        hand_out_usual_token(&mut config.servers, &folder);
        let mut entries = Vec::from_iter(&config.servers);
        if !self.names.is_empty() && !entries.is_empty() {
            reject_unknown_names(self.names, &config.servers)?;
            entries.retain(|entry| self.names.iter().any(|name| is_called(entry, name)));
        }
        let mut targets = Vec::new();
        let mut has_disabled = false;
        for entry in &entries {
            let own_path = folder.join(&entry.snapshot);
            let is_chosen = match self.snapshot {
                None => true,
                Some(path) if path == "-" => entries.len() == 1,
                Some(path) => std::path::absolute(path).ok() == std::path::absolute(&own_path).ok(),
            };
            if is_chosen && client_file::is_disabled(entry, &folder) {
                let name = quoted(entry.name.as_deref().unwrap_or_default());
                let fact = format!("{name} is not started, because its client has disabled it.");
                if !entry.vendor {
                    // Passing over a server of one's own would let any change to it pass.
                    let way_out =
                        "Enable it there, or give its entry a command in place of `from`.";
                    return Err(Error::Unavailable(format!("{fact} {way_out}")));
                }
                console::warn(&fact);
                has_disabled = true;
            } else if is_chosen {
                let entry = &self.server.with_omissions(Declaration::clone(entry));
                targets.push(Target {
                    path: self.snapshot.map_or(own_path, Path::to_owned),
                    refresh: self.refresh_command(&Declaration::default(), &Secrets::default()),
                    ..Target::declared(entry, &folder, &Values::new())?
                });
            }
        }
        if targets.is_empty() && !has_disabled {
            let cause = if config.servers.is_empty() {
                "the configuration has no [[server]]"
            } else {
                "no [[server]] has that file as its snapshot"
            };
            return Err(Error::Usage(format!(
                "no server is named, and {cause}. Pass -- COMMAND or --url, or run `mcp-evolution init`."
            )));
        }
        Ok(targets)
    }

    /// `named` is the server that the flags name, if any.
    fn refresh_command(&self, named: &Declaration, secrets: &Secrets) -> String {
        let mut words = vec!["mcp-evolution".to_owned(), "snapshot".to_owned()];
        if self.is_whole {
            words.push("--all".into());
        }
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
