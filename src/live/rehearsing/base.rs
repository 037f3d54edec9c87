//! Writes the base into a scratch folder, and builds it there. That has the network, and is no part of the sandbox.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::io::files;
use crate::live::process::{Inheritance, Launch, Programs, shared_clone};
use crate::live::secrets::Secrets;
use crate::model::config::Declaration;

const TIMEOUT: Duration = Duration::from_secs(20 * 60);
/// The base's build must not install into the environment that the user has activated.
const DEACTIVATE: &str = "unset VIRTUAL_ENV UV_PROJECT_ENVIRONMENT CONDA_PREFIX";
/// Takes each submodule from the user's checkout at `$0`, if it is there, since a private one needs a login.
const SUBMODULES: &str = r#"
git config --file .gitmodules --get-regexp '\.path$' | while read -r key path; do
  if [ -e "$0/$path/.git" ]; then git config "${key%.path}.url" "$0/$path"; fi
done
git -c protocol.file.allow=always submodule --quiet update --init --recursive
"#;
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
        // Builds find their tags in a clone.
        let clone = shared_clone(&from, &to);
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
        if checkout.folder.join(".gitmodules").exists() {
            // If the server needs one that is missing, its build or its start says so.
            checkout.run(
                &["sh", "-c", SUBMODULES, &from],
                &checkout.folder,
                programs,
                secrets,
            )?;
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
                &["sh", "-ec", &format!("{DEACTIVATE}; {line}")],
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

    /// With the program and the Python environment that the base's build made, in place of those on
    /// the user's `PATH`. `folder` is that of the configuration, from the root.
    pub fn on_own_programs(&self, mut entry: Declaration, folder: &Path) -> Declaration {
        let start = folder.join(entry.cwd.as_deref().unwrap_or_default());
        let mut environments = start
            .ancestors()
            .map(|above| self.folder.join(above).join(".venv"));
        let environment = environments.find(|path| path.starts_with(&self.folder) && path.is_dir());
        if let Some(environment) = &environment {
            for name in ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"] {
                entry.env.insert(name.into(), files::slashed(environment));
            }
        }
        // A relative path leads into the base already.
        if let Some(program) = entry.command.first_mut()
            && (!program.contains('/') || program.starts_with(['/', '$']))
        {
            let prefixes = environment.into_iter().chain([self.folder.join(INSTALLED)]);
            let mut candidates =
                prefixes.map(|prefix| prefix.join("bin").join(paths::file_name(program)));
            if let Some(own) = candidates.find(|path| path.exists()) {
                *program = files::slashed(&own);
            }
        }
        entry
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
        // Yarn would name its shared cache by a relative path, which is wrong where the sandbox shows the base.
        ("YARN_ENABLE_GLOBAL_CACHE".into(), "false".into()),
    ]);
    // `go install` and `cargo install` must not replace the user's own program with the base's.
    let installed = checkout.join(INSTALLED);
    variables.insert("CARGO_INSTALL_ROOT".into(), files::slashed(&installed));
    variables.insert("GOBIN".into(), files::slashed(&installed.join("bin")));
    // A folder of the user's checkout on `PATH` stands for the same folder of the base.
    let mut search_path = Vec::new();
    for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
        match folder.strip_prefix(root) {
            Ok(rest) => search_path.push(files::slashed(&checkout.join(rest))),
            Err(_) => search_path.push(files::slashed(&folder)),
        }
    }
    variables.insert("PATH".into(), search_path.join(":"));
    variables
}
