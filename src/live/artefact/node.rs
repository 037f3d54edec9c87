//! Packs with the project's own package manager, and installs with npm, as `npx` does.

use std::path::{Path, PathBuf};

use super::copy::with_ending;
use super::runner::{Runner, Setback};
use crate::io::files;
use crate::io::workspace::{Manager, Package, Workspace};
use crate::probe::PackingStep;

/// `packages` are in the copy. Returns the folder of the installed commands.
pub fn install(
    runner: &mut Runner<'_>,
    workspace: &Workspace,
    packages: &[Package],
    home: &Path,
) -> Result<PathBuf, Setback> {
    let mut tarballs = Vec::new();
    for (position, package) in packages.iter().enumerate() {
        let destination = runner.scratch.join(format!("packed-{position}"));
        std::fs::create_dir(&destination)
            .map_err(|error| files::unwritable(&destination, error))?;
        pack(runner, workspace.manager, package, &destination)?;
        tarballs.extend(with_ending(&destination, ".tgz"));
    }
    install_in(runner, workspace, &tarballs, home)
}

/// Returns the folder of the installed commands.
pub fn install_in(
    runner: &mut Runner<'_>,
    workspace: &Workspace,
    wanted: &[String],
    home: &Path,
) -> Result<PathBuf, Setback> {
    files::create(&home.join("package.json"), "{\"private\": true}\n")?;
    files::create(
        &home.join(".npmrc"),
        &registry_settings(&workspace.root.folder)?,
    )?;
    let mut words = vec!["npm", "install", "--omit=dev", "--no-audit", "--no-fund"];
    words.extend(wanted.iter().map(String::as_str));
    runner.run(PackingStep::Install, &words, home)?;
    Ok(home.join("node_modules/.bin"))
}

fn pack(
    runner: &mut Runner<'_>,
    manager: Manager,
    package: &Package,
    destination: &Path,
) -> Result<(), Setback> {
    let program = manager.program();
    // Only publishing runs this script, and many projects build in it.
    if package.manifest.has_script("prepublishOnly") {
        match runner.run(
            PackingStep::Build,
            &[program, "run", "prepublishOnly"],
            &package.folder,
        ) {
            Ok(()) => {}
            Err(Setback::Failed(mut failed)) => {
                // Others use it to forbid publishing by hand, or to run tests that need a key.
                if package.manifest.has_script("build")
                    && runner
                        .run(
                            PackingStep::Build,
                            &[program, "run", "build"],
                            &package.folder,
                        )
                        .is_ok()
                {
                    failed.step = PackingStep::BesideBuild;
                }
                runner.failed_scripts.push(failed);
            }
            Err(no_verdict) => return Err(no_verdict),
        }
    }
    let folder = destination.display().to_string();
    let file = destination.join("package.tgz").display().to_string();
    let words = match manager {
        Manager::Yarn => vec![program, "pack", "--filename", &file],
        Manager::Bun => vec![program, "pm", "pack", "--destination", &folder],
        _ => vec![program, "pack", "--pack-destination", &folder],
    };
    runner.run(PackingStep::Pack, &words, &package.folder)
}

/// Users need the same registries. They lack the project's other settings, such as `legacy-peer-deps`.
fn registry_settings(root: &Path) -> Result<String, Setback> {
    let text = files::read_text(&root.join(".npmrc"))?.unwrap_or_default();
    let is_about_registry = |line: &&str| {
        let key = line.split('=').next().unwrap_or_default().trim();
        key.starts_with("//") || key == "registry" || key.ends_with(":registry")
    };
    Ok(Vec::from_iter(text.lines().filter(is_about_registry)).join("\n"))
}
