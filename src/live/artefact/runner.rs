//! Runs the programs that pack and install, and tells their fault from the network's.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use crate::base::encoding;
use crate::base::error::Error;
use crate::io::console::variable;
use crate::io::files;
use crate::live::process::{Inheritance, Launch, ProgramRun, Programs};
use crate::live::secrets::Secrets;
use crate::probe::{FailedStep, PackingStep};

const TIMEOUT: Duration = Duration::from_secs(15 * 60);
const PIP_LOG: &str = "pip.log";
/// Unless the user has set them.
const DEFAULT_SETTINGS: [(&str, &str); 9] = [
    // In CI, Yarn refuses to write a lock file.
    ("YARN_ENABLE_IMMUTABLE_INSTALLS", "false"),
    // By default, npm waits over a minute for a registry that is down.
    ("npm_config_fetch_retry_mintimeout", "1000"),
    ("npm_config_fetch_retry_maxtimeout", "3000"),
    ("npm_config_update_notifier", "false"),
    // pnpm would install again, since the copy lies at another path.
    ("npm_config_verify_deps_before_run", "false"),
    ("pnpm_config_verify_deps_before_run", "false"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("HUSKY", "0"),
    ("NO_COLOR", "1"),
];
/// What npm, pip and uv say when they get no usable answer from a registry. They have no exit code for it.
const NETWORK_SIGNS: [&str; 23] = [
    "ENOTFOUND",
    "EAI_AGAIN",
    "ECONNREFUSED",
    "ECONNRESET",
    "ETIMEDOUT",
    "ENETUNREACH",
    "EHOSTUNREACH",
    "ENOTCACHED",
    "npm error network",
    "code E5",
    "code E401",
    "code E403",
    "code E429",
    "_CERT",
    "NewConnectionError",
    "ProxyError",
    "ReadTimeoutError",
    "SSLError",
    "error responses",
    " Server Error: ",
    "Failed to fetch",
    "connectivity is disabled",
    "network was disabled",
];

/// Why there is no installation.
pub enum Setback {
    /// The package is at fault.
    Failed(FailedStep),
    /// The registry has no package of this project.
    Unpublished,
    /// Something else is.
    NoVerdict(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::NoVerdict(error)
    }
}

pub struct Runner<'r> {
    pub programs: &'r mut Programs,
    pub secrets: &'r Secrets,
    pub scratch: &'r Path,
    pub inheritance: Inheritance,
    pub failed_scripts: Vec<FailedStep>,
}

impl Runner<'_> {
    /// `None` if the program is not installed.
    pub fn try_run(&mut self, words: &[&str], folder: &Path) -> Result<Option<ProgramRun>, Error> {
        let mut env = BTreeMap::from([(
            "PIP_LOG".to_owned(),
            self.scratch.join(PIP_LOG).display().to_string(),
        )]);
        for (name, value) in DEFAULT_SETTINGS {
            env.insert(name.to_owned(), variable(name).unwrap_or(value.to_owned()));
        }
        let words = words.iter().map(|word| (*word).to_owned()).collect();
        self.programs.run(
            &Launch {
                words,
                env,
                folder: folder.to_owned(),
                inheritance: self.inheritance,
                clean_up: Vec::new(),
            },
            self.secrets,
            TIMEOUT,
        )
    }

    pub fn run(&mut self, step: PackingStep, words: &[&str], folder: &Path) -> Result<(), Setback> {
        let program = Path::new(words[0])
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let Some(run) = self.try_run(words, folder)? else {
            return Err(Error::Unavailable(format!(
                "--packed needs {program} for this project, and cannot start it. Install it, or leave --packed out."
            ))
            .into());
        };
        if run.has_succeeded {
            return Ok(());
        }
        // pip says why it found no version only in its log.
        let pip_log = files::read(&self.scratch.join(PIP_LOG))
            .ok()
            .flatten()
            .unwrap_or_default();
        let pip_log = self.secrets.redact(&encoding::decode_lossy(&pip_log));
        let of_pip = pip_log
            .lines()
            .filter(|line| line.contains("Could not fetch URL"));
        let is_of_network = |line: &&str| NETWORK_SIGNS.iter().any(|sign| line.contains(sign));
        if let Some(line) = run.output.lines().chain(of_pip).find(is_of_network) {
            return Err(Error::Unavailable(format!(
                "{program} could not use its registry, so the package was not tried. Check the network and the \
                 registry's settings, and run it again.\n  | {}",
                self.secrets.excerpt(line.trim(), 400)
            ))
            .into());
        }
        Err(Setback::Failed(FailedStep {
            step,
            program: program.into_owned(),
            last_lines: run.last_lines,
        }))
    }
}
