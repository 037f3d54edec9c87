//! Probes a server that has a package: as users get it, with `--packed`.

use std::path::Path;

use super::plan::Plan;
use crate::base::error::{Error, Result};
use crate::cli::targets::Target;
use crate::io::files;
use crate::io::workspace::{Package, Workspace};
use crate::lint::Finding;
use crate::live::artefact::{self, Installation, InstalledCommand, Setback};
use crate::live::interrupts::Interrupts;
use crate::live::probing::Prober;
use crate::live::process::{Launch, Programs};
use crate::live::secrets::Secrets;
use crate::model::probe::Probe;
use crate::package::ecosystem_of;
use crate::probe::{Checkout, Conclusion, Shipment};

pub struct Shipping<'t> {
    workspace: Workspace,
    /// How the checkout starts, and how the package does. `None` without `--packed`.
    commands: Option<(&'t Launch, InstalledCommand)>,
}

impl<'t> Shipping<'t> {
    /// `None` for a server without a package.
    pub fn of(target: &'t Target, is_packed: bool, guesses_package: bool) -> Result<Option<Self>> {
        let launch = target.connection.launch();
        let package = match (&target.package, launch) {
            (Some(folder), _) if is_packed => Some(named_package(folder, launch)?),
            (Some(folder), _) => named_package(folder, launch).ok(),
            (None, Some(launch)) if guesses_package => Some(guessed_package(launch)?),
            (None, None) if guesses_package => return Err(needs_command()),
            (None, _) => None,
        };
        let Some(package) = package else {
            return Ok(None);
        };
        let mut commands = None;
        if is_packed {
            let launch = launch.ok_or_else(needs_command)?;
            let written = &target.connection.package_command;
            commands = Some((
                launch,
                InstalledCommand::of(written, launch, &package.manifest)?,
            ));
        }
        Ok(Some(Self {
            workspace: Workspace::of(package)?,
            commands,
        }))
    }

    /// Only for `--packed`.
    pub fn install(
        &self,
        programs: &mut Programs,
        secrets: &Secrets,
    ) -> Result<Installation, Setback> {
        let (checkout, command) = self.commands.as_ref().ok_or_else(needs_command)?;
        artefact::install(&self.workspace, checkout, command, programs, secrets)
    }

    pub fn examine(&self, plan: &Plan<'_>, prober: &mut Prober) -> Result<Conclusion> {
        let connection = &plan.target.connection;
        let shipment = Shipment {
            snapshot: &plan.snapshot,
            manifest: &self.workspace.package.manifest,
            in_checkout: artefact::versions_in_checkout(&self.workspace, connection.launch()),
            config: plan.config,
        };
        let mut conclusion = match &self.commands {
            Some((checkout, command)) => {
                self.examine_package(plan, &shipment, (checkout, command), prober)?
            }
            None => plan.examine(connection, prober)?,
        };
        let siblings = self.workspace.siblings()?;
        let manifests: Vec<_> = siblings.iter().map(|sibling| &sibling.manifest).collect();
        conclusion.findings.extend(shipment.findings(&manifests));
        Ok(conclusion)
    }

    fn examine_package(
        &self,
        plan: &Plan<'_>,
        shipment: &Shipment<'_>,
        (checkout, command): (&Launch, &InstalledCommand),
        prober: &mut Prober,
    ) -> Result<Conclusion> {
        let connection = &plan.target.connection;
        let mut conclusion;
        match artefact::install(
            &self.workspace,
            checkout,
            command,
            &mut prober.programs,
            &connection.secrets,
        ) {
            Err(Setback::NoVerdict(error)) => return Err(error),
            Err(Setback::Failed(step)) => {
                conclusion = plan.skip();
                conclusion.findings.extend(shipment.install_failure(step));
            }
            Ok(installation) => {
                conclusion =
                    plan.examine(&connection.started_by(installation.launch.clone()), prober)?;
                if let Some(error) = Shipment::main_error(&mut conclusion.findings) {
                    let state = try_checkout(plan, error, prober)?;
                    shipment.explain(
                        error,
                        &conclusion.complaints,
                        &installation.delivery(command),
                        state,
                    );
                }
                for failed in installation.failed_scripts {
                    conclusion.findings.extend(shipment.install_failure(failed));
                }
            }
        }
        conclusion.coverage.package = Some(shipment.manifest.name.clone());
        Ok(conclusion)
    }
}

/// A call that writes is never sent twice, so its fault cannot be tried there.
fn try_checkout(plan: &Plan<'_>, error: &Finding, prober: &mut Prober) -> Result<Checkout> {
    let mut probes = Vec::new();
    if !Shipment::shows_without_calls(error) {
        probes.extend(plan.probes.iter().filter(|probe| !probe.writes).cloned());
    }
    let retrial = Plan {
        is_recording: false,
        has_all_probes: false,
        snapshot: plan.snapshot.clone(),
        saved: plan.saved.clone(),
        probes_file: None,
        probes,
        aliases: plan.aliases.clone(),
        ..*plan
    };
    let is_of_write = |probe: &Probe| probe.writes && Some(&probe.call.item) == error.item.as_ref();
    if Interrupts::came() || plan.probes.iter().any(is_of_write) {
        return Ok(Checkout::NotTried);
    }
    Ok(Checkout::beside(
        error,
        &retrial.examine(&plan.target.connection, prober)?,
    ))
}

fn needs_command() -> Error {
    Error::Usage(
        "--packed starts the server itself, so its entry needs a command beside its url.".into(),
    )
}

fn cannot_pack(folder: &Path) -> Error {
    Error::io(
        Path::new(".").join(files::name_of(folder)),
        "cannot be packed: --packed knows only npm and Python projects, with a package.json or a pyproject.toml. \
         Name that folder with `package` in the [[server]], or leave --packed out. To probe an image, give the entry \
         the command `docker run -i --rm IMAGE`.",
    )
}

fn named_package(folder: &Path, launch: Option<&Launch>) -> Result<Package> {
    let by_command = launch.and_then(|launch| ecosystem_of(&launch.words));
    match Package::of_either_kind(folder, by_command)? {
        Some(package) => Ok(package),
        None => Package::of_either_kind(folder, None)?.ok_or_else(|| cannot_pack(folder)),
    }
}

fn guessed_package(launch: &Launch) -> Result<Package> {
    Package::started_by(&launch.words, &launch.folder)?.ok_or_else(|| cannot_pack(&launch.folder))
}
