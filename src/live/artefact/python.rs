//! Builds wheels and installs them in a new environment, with uv where it is installed, and else with pip.

use std::path::{Path, PathBuf};

use super::copy::with_ending;
use super::runner::{Runner, Setback};
use crate::base::error::Error;
use crate::io::workspace::{Package, up_to_repository};
use crate::live::process::Launch;
use crate::package::Manifest;
use crate::probe::PackingStep;

pub const ENVIRONMENT: &str = ".venv";
pub const COMMANDS: &str = if cfg!(windows) { "Scripts" } else { "bin" };
const USUAL_PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// A new environment.
pub struct Environment {
    pub commands: PathBuf,
    python: String,
    has_uv: bool,
}

impl Environment {
    pub fn create(
        runner: &mut Runner<'_>,
        checkout: &Launch,
        manifest: &Manifest,
        home: &Path,
    ) -> Result<Self, Error> {
        let commands = home.join(ENVIRONMENT).join(COMMANDS);
        let has_uv = runner
            .try_run(&["uv", "--version"], home)?
            .is_some_and(|run| run.has_succeeded);
        create_environment(
            runner,
            has_uv,
            own_python(checkout),
            manifest.runtime.clone(),
            home,
        )?;
        Ok(Self {
            python: commands.join("python").display().to_string(),
            commands,
            has_uv,
        })
    }

    pub fn install(
        &self,
        runner: &mut Runner<'_>,
        wanted: &[String],
        folder: &Path,
    ) -> Result<(), Setback> {
        let mut words = if self.has_uv {
            vec!["uv", "pip", "install", "--python", &self.python]
        } else {
            vec![&self.python, "-m", "pip", "install", "--no-compile"]
        };
        words.extend(wanted.iter().map(String::as_str));
        runner.run(PackingStep::Install, &words, folder)
    }
}

pub fn with_extras(requirement: &str, extras: &[String]) -> String {
    if extras.is_empty() {
        requirement.to_owned()
    } else {
        format!("{requirement}[{}]", extras.join(","))
    }
}

/// `packages` are in the copy, the server's own last. `extras` are of that one.
pub fn install(
    runner: &mut Runner<'_>,
    environment: &Environment,
    packages: &[Package],
    extras: &[String],
    home: &Path,
) -> Result<(), Setback> {
    let (python, has_uv) = (environment.python.clone(), environment.has_uv);
    let wheels = runner.scratch.join("wheels");
    let destination = wheels.display().to_string();
    let mut build = vec![
        "uv",
        "build",
        "--python",
        &python,
        "--out-dir",
        &destination,
    ];
    let tools = runner.scratch.join("tools");
    let tools_text = tools.display().to_string();
    if !has_uv {
        // Python finds a module in the folder where it starts.
        let words = [
            &python,
            "-m",
            "pip",
            "install",
            "--no-compile",
            "--target",
            &tools_text,
            "build",
        ];
        runner.run(PackingStep::Pack, &words, home)?;
        build = vec![&python, "-m", "build", "--outdir", &destination];
    }
    for package in packages {
        build_wheel(
            runner,
            &build,
            package,
            if has_uv { &package.folder } else { &tools },
        )?;
    }
    let mut wheels = with_ending(&wheels, ".whl");
    let own_start = packages
        .last()
        .map(|own| own.manifest.name.replace('-', "_") + "-")
        .unwrap_or_default();
    for wheel in &mut wheels {
        if Path::new(wheel).file_name().is_some_and(|name| {
            name.to_string_lossy()
                .to_lowercase()
                .starts_with(&own_start)
        }) {
            *wheel = with_extras(wheel, extras);
        }
    }
    environment.install(runner, &wheels, home)
}

/// A release builds its wheel from the source distribution, so what that lacks, the wheel lacks too.
fn build_wheel(
    runner: &mut Runner<'_>,
    build: &[&str],
    package: &Package,
    start: &Path,
) -> Result<(), Setback> {
    let source = package.folder.display().to_string();
    match runner.run(PackingStep::Pack, &[build, &[&source]].concat(), start) {
        // A backend of the project's own may make only wheels.
        Err(Setback::Failed(failed))
            if failed
                .last_lines
                .iter()
                .any(|line| line.contains("has no attribute 'build_sdist'")) =>
        {
            runner.run(
                PackingStep::Pack,
                &[build, &["--wheel", &source]].concat(),
                start,
            )
        }
        built => built,
    }
}

/// The interpreter that starts the checkout, so that both run on one version of Python.
fn own_python(checkout: &Launch) -> Option<String> {
    let program = Path::new(checkout.words.first()?);
    if !program.file_name()?.to_string_lossy().starts_with("python") {
        // A launcher such as `uv run` takes the project's environment.
        let folder = std::path::absolute(Path::new(".").join(&checkout.folder)).ok()?;
        let mut candidates = up_to_repository(&folder)
            .map(|above| above.join(".venv").join(COMMANDS).join("python"));
        return candidates
            .find(|path| path.exists())
            .map(|path| path.display().to_string());
    }
    if program.components().count() == 1 {
        return Some(program.display().to_string());
    }
    let path = std::path::absolute(checkout.folder.join(program)).ok()?;
    path.exists().then(|| path.display().to_string())
}

fn create_environment(
    runner: &mut Runner<'_>,
    has_uv: bool,
    own_python: Option<String>,
    required: Option<String>,
    home: &Path,
) -> Result<(), Error> {
    let mut words = vec![
        own_python.as_deref().unwrap_or(USUAL_PYTHON),
        "-m",
        "venv",
        ENVIRONMENT,
    ];
    if has_uv {
        words = vec!["uv", "venv", ENVIRONMENT];
        if let Some(wanted) = own_python.as_deref().or(required.as_deref()) {
            words.extend(["--python", wanted]);
        }
    }
    match runner.try_run(&words, home)? {
        Some(run) if run.has_succeeded => Ok(()),
        failed => {
            let lines = failed.map(|run| run.last_lines).unwrap_or_default();
            let log: String = lines.iter().map(|line| format!("\n  | {line}")).collect();
            Err(Error::Unavailable(format!(
                "--packed cannot make a Python environment. Install uv, or a Python with venv and pip.{log}"
            )))
        }
    }
}
