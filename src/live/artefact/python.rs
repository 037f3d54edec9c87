//! Builds wheels and installs them in a new environment, with uv where it is installed, and else with pip.

use std::path::{Path, PathBuf};

use super::copy::with_ending;
use super::runner::{Runner, Setback};
use crate::base::error::Error;
use crate::io::workspace::{Package, up_to_repository};
use crate::live::process::Launch;
use crate::probe::PackingStep;

pub const ENVIRONMENT: &str = ".venv";
const COMMANDS: &str = if cfg!(windows) { "Scripts" } else { "bin" };
const USUAL_PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// `packages` are in the copy, the server's own last. Returns the folder of the installed commands.
pub fn install(
    runner: &mut Runner<'_>,
    checkout: &Launch,
    packages: &[Package],
    home: &Path,
) -> Result<PathBuf, Setback> {
    let commands = home.join(ENVIRONMENT).join(COMMANDS);
    let python = commands.join("python").display().to_string();
    let has_uv = runner
        .try_run(&["uv", "--version"], home)?
        .is_some_and(|run| run.has_succeeded);
    let required = packages
        .last()
        .and_then(|package| package.manifest.runtime.clone());
    create_environment(runner, has_uv, own_python(checkout), required, home)?;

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
    let mut words = if has_uv {
        vec!["uv", "pip", "install", "--python", &python]
    } else {
        vec![&python, "-m", "pip", "install", "--no-compile"]
    };
    let wheels = with_ending(&wheels, ".whl");
    words.extend(wheels.iter().map(String::as_str));
    runner.run(PackingStep::Install, &words, home)?;
    Ok(commands)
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
