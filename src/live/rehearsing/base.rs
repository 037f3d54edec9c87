//! Writes the base into a scratch folder, and builds it there. That has the network, and is no part of the sandbox.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use crate::base::error::{Error, Result};
use crate::io::files;
use crate::live::process::{Inheritance, Launch, Programs};
use crate::live::secrets::Secrets;

const TIMEOUT: Duration = Duration::from_secs(20 * 60);
/// These may lead into the user's checkout, whose environment the base's build must not change.
const NAMING_FOLDERS: [&str; 3] = ["PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"];

const INSTALLED: &str = ".installed";

/// Dropping it deletes it.
pub struct BaseCheckout {
    _scratch: TempDir,
    pub folder: PathBuf,
    variables: BTreeMap<String, String>,
    /// Modes of a server share their lines.
    built: BTreeMap<Vec<String>, Option<Vec<String>>>,
}

impl BaseCheckout {
    pub fn new(
        root: &Path,
        commit: &str,
        programs: &mut Programs,
        secrets: &Secrets,
    ) -> Result<Self> {
        let scratch = files::private_folder()?;
        let folder = scratch
            .path()
            .join(root.file_name().unwrap_or("base".as_ref()));
        let checkout = Self {
            variables: variables_for(root, &folder),
            folder,
            _scratch: scratch,
            built: BTreeMap::new(),
        };
        let (from, to) = (files::slashed(root), files::slashed(&checkout.folder));
        // A clone leaves no trace in the user's repository, and builds find their tags in it.
        let clone = [
            "git",
            "clone",
            "--quiet",
            "--shared",
            "--no-checkout",
            &from,
            &to,
        ];
        // A shallow clone hands over only the commits that its branches lead to.
        let fetch = [
            "git",
            "-C",
            &to,
            "fetch",
            "--quiet",
            "--update-shallow",
            "origin",
            commit,
        ];
        let switch = ["git", "-C", &to, "checkout", "--quiet", "--detach", commit];
        for words in [&clone[..], &fetch, &switch] {
            if let Some(log) = checkout.run(words, root, programs, secrets)? {
                return Err(Error::Unavailable(format!(
                    "git cannot check the base out:\n  | {}",
                    log.join("\n  | ")
                )));
            }
        }
        Ok(checkout)
    }

    /// `folder` is from the root. Returns the line that failed, with the end of its log.
    pub fn build(
        &mut self,
        lines: &[String],
        folder: &Path,
        programs: &mut Programs,
        secrets: &Secrets,
    ) -> Result<Option<Vec<String>>> {
        if let Some(known) = self.built.get(lines) {
            return Ok(known.clone());
        }
        let mut failure = None;
        for line in lines {
            if let Some(log) = self.run(
                &["sh", "-ec", line],
                &self.folder.join(folder),
                programs,
                secrets,
            )? {
                failure = Some([vec![secrets.redact(line)], log].concat());
                break;
            }
        }
        self.built.insert(lines.to_vec(), failure.clone());
        Ok(failure)
    }

    /// With the base's own build of its program, if that was installed.
    pub fn own_command(&self, command: &[String]) -> Vec<String> {
        let mut command = command.to_vec();
        if let Some(program) = command.first_mut().filter(|program| !program.contains('/')) {
            let own = self.folder.join(INSTALLED).join("bin").join(&program);
            if own.exists() {
                *program = files::slashed(&own);
            }
        }
        command
    }

    /// Returns the end of its log if it fails.
    fn run(
        &self,
        words: &[&str],
        folder: &Path,
        programs: &mut Programs,
        secrets: &Secrets,
    ) -> Result<Option<Vec<String>>> {
        let launch = Launch {
            words: words.iter().map(|word| (*word).to_owned()).collect(),
            env: self.variables.clone(),
            folder: folder.to_owned(),
            inheritance: Inheritance::WithoutGit,
            clean_up: Vec::new(),
        };
        Ok(match programs.run(&launch, secrets, TIMEOUT)? {
            Some(run) if run.has_succeeded => None,
            Some(run) => Some(run.last_lines),
            None => Some(vec![format!("{} cannot be started", words[0])]),
        })
    }
}

fn variables_for(root: &Path, checkout: &Path) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::from([
        ("HUSKY".into(), "0".into()),
        ("NO_COLOR".into(), "1".into()),
    ]);
    // `go install` and `cargo install` must not replace the user's own program with the base's.
    let installed = checkout.join(INSTALLED);
    variables.insert("CARGO_INSTALL_ROOT".into(), files::slashed(&installed));
    variables.insert("GOBIN".into(), files::slashed(&installed.join("bin")));
    for name in NAMING_FOLDERS {
        let Some(value) = env::var_os(name) else {
            continue;
        };
        let moved = env::split_paths(&value).map(|folder| {
            folder
                .strip_prefix(root)
                .map_or(folder.clone(), |rest| checkout.join(rest))
        });
        variables.extend(
            env::join_paths(moved)
                .ok()
                .and_then(|value| Some((name.into(), value.into_string().ok()?))),
        );
    }
    variables
}
