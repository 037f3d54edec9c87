//! One side of a server, ready to be started in a sandbox as often as need be.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexSet;

use super::placeholders::{placeholder, settled_word, with_placeholders};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::io::{files, net, variables};
use crate::live::artefact::COPY;
use crate::live::capture_form;
use crate::live::sandbox::{Disclosure, HomeFiles, Sandbox, Setup, View};
use crate::live::secrets::is_secret_name;
use crate::model::config::Declaration;
use crate::model::glob::Glob;
use crate::model::rehearsal::RehearsalSettings;
use crate::model::server::Server;
use crate::rehearsal::{Credential, Exclusion, Start, Traffic};
use crate::traffic::{ApiRequest, Route};

const START_TIMEOUT: Duration = Duration::from_secs(60);
const SHOWN_REQUESTS: usize = 3;
const MIN_CREDENTIAL_BYTES: usize = 8;

/// Where a side's files are.
pub struct Premises<'p> {
    pub checkout: &'p Path,
    /// The root of the user's repository, where each side appears.
    pub root: &'p Path,
    /// The folder of the configuration, in `root`.
    pub folder: &'p Path,
    pub is_committed: &'p dyn Fn(&str) -> bool,
    /// The base after its build, which tells built files from the user's own.
    pub clean_build: Option<&'p Path>,
    /// The folder of an installed package. It has a copy of the checkout.
    pub installation: Option<&'p Path>,
}

#[derive(Clone)]
pub struct Stage {
    pub start_timeout: Duration,
    view: View,
    /// With all ignored code, for a server that does not start without it.
    wider_view: View,
    entry: Declaration,
    settings: RehearsalSettings,
}

/// A server that runs, with its tools.
pub struct Opened {
    pub sandbox: Sandbox,
    pub server: Server,
    /// Where it sent requests while it started.
    pub routes: Vec<Route>,
}

/// Why an entry cannot be rehearsed, if it cannot.
pub fn exclusion(entry: &Declaration) -> Option<Exclusion> {
    let is_elsewhere = |url: &String| {
        url::Url::parse(&variables::written_part(url, "1")).is_ok_and(|url| !net::is_loopback(&url))
    };
    match entry
        .command
        .first()
        .map(|program| paths::file_name(program))
    {
        None => Some(Exclusion::Remote),
        Some("docker" | "podman") => Some(Exclusion::Container),
        Some(_) if entry.url.as_ref().is_some_and(is_elsewhere) => Some(Exclusion::Remote),
        Some(_) => None,
    }
}

impl Premises<'_> {
    fn shown_in(&self, mut view: View, disclosure: Disclosure<'_>) -> View {
        view.show_checkout(self.checkout, self.root, disclosure);
        if let Some(folder) = self.installation {
            let is_of_copy = |path: &str| Path::new(path).starts_with(COPY);
            view.show_checkout(
                folder,
                folder,
                Disclosure {
                    is_committed: &is_of_copy,
                    ..disclosure
                },
            );
            let copy = folder.join(COPY);
            if copy.exists() {
                view.show_checkout(&copy, &copy, disclosure);
            }
        }
        view
    }
}

impl Stage {
    pub fn new(
        entry: &Declaration,
        settings: &RehearsalSettings,
        premises: &Premises<'_>,
    ) -> Result<Self> {
        let mut entry = entry.clone();
        let folder = premises
            .folder
            .join(with_placeholders(entry.cwd.as_deref().unwrap_or_default()));
        entry.cwd = Some(files::slashed(&folder));
        entry.command = entry
            .command
            .iter()
            .map(|word| settled_word(word, settings))
            .collect();
        let words = Vec::from_iter(entry.command.iter().map(|word| with_placeholders(word)));
        let bare = View::new(premises.checkout, premises.root, &words, &folder)?;
        let named = words.iter().filter_map(|word| {
            let path = files::slashed(folder.join(word).strip_prefix(premises.root).ok()?);
            paths::normalized("", &path).map(PathBuf::from)
        });
        let strict = Disclosure {
            is_committed: premises.is_committed,
            asked_for: &globs(&settings.show)?,
            named: &Vec::from_iter(named),
            clean_build: premises.clean_build,
            has_all_code: false,
        };
        let wider = Disclosure {
            has_all_code: true,
            ..strict
        };
        Ok(Self {
            start_timeout: START_TIMEOUT,
            view: premises.shown_in(bare.clone(), strict),
            wider_view: premises.shown_in(bare, wider),
            entry,
            settings: settings.clone(),
        })
    }

    fn setup(&self, home_files: HomeFiles) -> Setup {
        let mut entry = self.entry.clone();
        for text in entry
            .env
            .values_mut()
            .chain(entry.headers.values_mut())
            .chain(&mut entry.url)
        {
            *text = settled_word(text, &self.settings);
        }
        entry.env.extend(self.settings.env.clone());
        if let Some(name) = entry.token_env.take() {
            entry
                .headers
                .insert("Authorization".into(), format!("Bearer ${{{name}}}"));
        }
        let texts = entry.env.values_mut().chain(entry.headers.values_mut());
        for text in texts.chain(&mut entry.command).chain(&mut entry.url) {
            *text = with_placeholders(text);
        }
        entry.rehearsal = self.settings.clone();
        Setup {
            view: self.view.clone(),
            entry,
            home_files,
        }
    }

    /// What it gets in place of each variable. Not all of these are keys.
    pub fn given_values(&self) -> Vec<Credential> {
        let mut values = BTreeMap::new();
        for word in &self.entry.command {
            variables::replace(word, |name, default| {
                values
                    .insert(name.to_owned(), placeholder(name, default))
                    .unwrap_or_default()
            });
        }
        values.extend(self.setup(HomeFiles::new()).entry.env);
        values.retain(|_, value| value.len() >= MIN_CREDENTIAL_BYTES);
        values
            .into_iter()
            .map(|(variable, value)| Credential { variable, value })
            .collect()
    }

    /// The inner error has the cause, the requests that it sent, and the end of its log.
    pub fn open_on(&self, home_files: HomeFiles) -> Result<Result<Opened, Vec<String>>> {
        let (sandbox, Start { tools, traffic }) =
            Sandbox::start(&self.setup(home_files), self.start_timeout)?;
        let listed = tools
            .and_then(|tools| capture_form::read(&tools).map_err(|error| vec![error.to_string()]));
        Ok(match listed {
            Ok(server) => Ok(Opened {
                sandbox,
                server,
                routes: traffic
                    .requests
                    .into_iter()
                    .map(|request| request.route)
                    .collect(),
            }),
            Err(mut lines) => {
                let clues = self.clues(&traffic, &lines);
                lines.splice(1..1, clues);
                Err(lines)
            }
        })
    }

    /// What a server that did not start may have lacked.
    fn clues(&self, traffic: &Traffic, log: &[String]) -> Vec<String> {
        let mut clues = Vec::new();
        for request in traffic.requests.iter().take(SHOWN_REQUESTS) {
            clues.push(format!("It sent {}", request.route));
        }
        if let Some(port) = traffic.closed_port {
            clues.push(format!("It tried the port {port}, where nothing answers"));
        }
        for name in self
            .view
            .hidden
            .iter()
            .filter_map(|path| path.file_name()?.to_str())
        {
            if log.iter().any(|line| line.contains(name)) {
                clues.push(format!(
                    "The sandbox hides {name}. If it holds no key, add its path to `show` under [server.rehearsal]"
                ));
            }
        }
        IndexSet::<String>::from_iter(clues).into_iter().collect()
    }

    pub fn open(&self) -> Result<Result<Opened, Vec<String>>> {
        self.open_on(HomeFiles::new())
    }

    /// Takes the variables and replies of `more`, and shows all ignored code, each only if it does
    /// not start without.
    pub fn open_first(&mut self, more: &RehearsalSettings) -> Result<Result<Opened, Vec<String>>> {
        let mut views = vec![self.view.clone()];
        if self.wider_view.hidden != self.view.hidden {
            views.push(self.wider_view.clone());
        }
        let mut settings = vec![self.settings.clone(), self.settings.helped_by(more)];
        settings.dedup();
        let mut opened = Err(Vec::new());
        for view in views {
            for settings in &settings {
                (self.view, self.settings) = (view.clone(), settings.clone());
                opened = self.open()?;
                // Many servers list nothing until they have their settings.
                if opened
                    .as_ref()
                    .is_ok_and(|opened| opened.server.tools().next().is_some())
                {
                    return Ok(opened);
                }
            }
        }
        Ok(opened)
    }
}

pub fn globs(texts: &[String]) -> Result<Vec<Glob>> {
    texts
        .iter()
        .map(|text| Glob::for_names(text).map_err(Error::Usage))
        .collect()
}

/// Whether a value is a key, if the server sends it in this request.
pub fn is_credential(given: &Credential, request: &ApiRequest) -> bool {
    request.bearer_token() == Some(&given.value)
        || (is_secret_name(&given.variable) && request.carries(&given.value))
}
