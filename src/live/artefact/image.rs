//! Builds an image with docker or podman, and says how to run it.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::base::error::{Error, Result};
use crate::io::files;
use crate::live::process::{Launch, Programs};
use crate::live::secrets::Secrets;

const TIMEOUT: Duration = Duration::from_secs(30 * 60);
const MANIFESTS: [&str; 5] = [
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "go.mod",
    "Cargo.toml",
];
const ENGINES: [&str; 2] = ["docker", "podman"];

/// Dropping it removes the image.
pub struct Image {
    engine: &'static str,
    /// Also that of its one container.
    name: String,
}

impl Image {
    /// `folder` holds the configuration.
    pub fn build(
        file: &Path,
        folder: &Path,
        programs: &mut Programs,
        secrets: &Secrets,
    ) -> Result<Self> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!(
            "mcp-evolution-{}-{}",
            std::process::id(),
            COUNT.fetch_add(1, Ordering::Relaxed)
        );
        let context = Path::new(".").join(context_of(file, folder)?);
        let mut failure = None;
        for engine in ENGINES.into_iter().filter(|engine| is_installed(engine)) {
            let words = [
                engine,
                "build",
                "--tag",
                &name,
                "--file",
                &files::slashed(file),
                &files::slashed(&context),
            ];
            let launch = Launch {
                words: words.map(str::to_owned).into(),
                ..Launch::default()
            };
            match programs.run(&launch, secrets, TIMEOUT)? {
                Some(run) if run.has_succeeded => return Ok(Self { engine, name }),
                Some(run) => {
                    _ = failure.get_or_insert(format!(
                        "{engine} could not build it:\n  | {}",
                        run.last_lines.join("\n  | ")
                    ))
                }
                None => {}
            }
        }
        let cause = failure.unwrap_or(
            "it needs docker or podman. Install one, or take `image` out of the entry.".into(),
        );
        Err(Error::Unavailable(format!(
            "{} was not tried, since {cause}",
            files::name_of(file)
        )))
    }

    /// The variables go in by their names, so that no value shows among the words.
    /// With a `port`, the server is asked there from outside.
    pub fn launch(
        &self,
        env: &BTreeMap<String, String>,
        arguments: &[String],
        port: Option<u16>,
    ) -> Launch {
        let mut words = [self.engine, "run", "--rm", "-i", "--name", &self.name]
            .map(str::to_owned)
            .to_vec();
        for name in env.keys() {
            words.extend(["-e".into(), name.clone()]);
        }
        if let Some(port) = port {
            words.extend(["-p".into(), format!("127.0.0.1:{port}:{port}")]);
        }
        words.push(self.name.clone());
        words.extend_from_slice(arguments);
        Launch {
            words,
            env: env.clone(),
            clean_up: [self.engine, "rm", "-f", &self.name]
                .map(str::to_owned)
                .into(),
            ..Launch::default()
        }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        _ = Command::new(self.engine)
            .args(["rmi", "-f", &self.name])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
    }
}

fn is_installed(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(&file).is_file())
}

/// The Dockerfile's own folder if that is a project which has all that it copies, and else `folder`.
fn context_of<'p>(file: &'p Path, folder: &'p Path) -> Result<&'p Path> {
    let own = file.parent().unwrap_or(folder);
    let is_project = MANIFESTS.iter().any(|name| own.join(name).exists());
    for line in files::read_existing_text(file)?.lines() {
        let Some(rest) = line
            .strip_prefix("COPY ")
            .filter(|rest| !rest.contains("--from"))
        else {
            continue;
        };
        let Some(source) = rest.split_whitespace().find(|word| !word.starts_with("--")) else {
            continue;
        };
        let needs_root = if source.trim_end_matches('/') == "." || source.contains('*') {
            !is_project
        } else {
            !own.join(source).exists() && folder.join(source).exists()
        };
        if needs_root {
            return Ok(folder);
        }
    }
    Ok(own)
}
