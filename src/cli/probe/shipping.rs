//! Probes a server as its users get it: packed, on fresh dependencies, or as it is published.

use std::path::Path;

use super::plan::Plan;
use super::{listed, release};
use crate::base::error::{Error, Result};
use crate::cli::targets::Target;
use crate::io::files;
use crate::io::workspace::{Package, Workspace, real_folder};
use crate::live::artefact::{self, Artefact, Installation, InstalledCommand, Setback};
use crate::live::interrupts::Interrupts;
use crate::live::probing::Prober;
use crate::live::process::{Launch, Programs};
use crate::live::secrets::Secrets;
use crate::model::probe::Probe;
use crate::package::{Ecosystem, Manifest, ecosystem_of};
use crate::probe::{ArtefactKind, Checkout, Conclusion, Shipment};

/// What `probe` is asked to start.
#[derive(Clone, Copy, PartialEq)]
pub enum Edition {
    Checkout,
    Packed,
    Published,
}

pub struct Shipping<'t> {
    workspace: Workspace,
    /// With how the checkout starts. `None` if that is what is probed.
    artefact: Option<(Artefact, &'t Launch)>,
}

impl<'t> Shipping<'t> {
    /// `None` for a server without a project that could be installed. `guesses_package` says that
    /// no entry names one.
    pub fn of(target: &'t Target, edition: Edition, guesses_package: bool) -> Result<Option<Self>> {
        let launch = target.connection.launch();
        let named = target
            .package
            .as_ref()
            .map(|folder| named_package(folder, launch));
        if edition == Edition::Checkout {
            let workspace = named.and_then(Result::ok).map(Workspace::of).transpose()?;
            return Ok(workspace.map(|workspace| Self {
                workspace,
                artefact: None,
            }));
        }
        let is_needed = named.is_some()
            || (guesses_package && target.image.is_none() && edition == Edition::Packed);
        let Some(launch) = launch else {
            return if is_needed {
                Err(needs_command())
            } else {
                Ok(None)
            };
        };
        let Some(package) = named.map_or_else(|| project_of(launch), |named| named.map(Some))?
        else {
            return if is_needed {
                Err(cannot_pack(&launch.folder))
            } else {
                Ok(None)
            };
        };
        let written = &target.connection.package_command;
        let has_command = !package.manifest.commands.is_empty() || !written.is_empty();
        let artefact = if target.package.is_some() || (guesses_package && has_command) {
            let command = InstalledCommand::of(written, launch, &package.manifest)?;
            match edition {
                Edition::Published => Artefact::Published(command),
                _ => Artefact::Package(command),
            }
        } else if edition == Edition::Packed && !target.is_vendor {
            Artefact::FreshDependencies
        } else {
            return Ok(None);
        };
        Ok(Some(Self {
            workspace: Workspace::of(package)?,
            artefact: Some((artefact, launch)),
        }))
    }

    pub fn install(
        &self,
        programs: &mut Programs,
        secrets: &Secrets,
    ) -> Result<Installation, Setback> {
        let (artefact, checkout) = self.artefact.as_ref().ok_or_else(needs_command)?;
        artefact.install(&self.workspace, checkout, programs, secrets)
    }

    pub fn examine(&self, plan: &Plan<'_>, prober: &mut Prober) -> Result<Conclusion> {
        let connection = &plan.target.connection;
        let shipment = Shipment {
            snapshot: &plan.snapshot,
            manifest: &self.workspace.package.manifest,
            in_checkout: artefact::versions_in_checkout(&self.workspace, connection.launch()),
            config: plan.config,
        };
        let mut conclusion = match &self.artefact {
            Some((artefact, _)) => self.examine_artefact(artefact, plan, &shipment, prober)?,
            None => plan.examine(connection, prober)?,
        };
        if matches!(self.artefact, None | Some((Artefact::Package(_), _))) {
            let siblings = self.workspace.siblings()?;
            let manifests: Vec<_> = siblings.iter().map(|sibling| &sibling.manifest).collect();
            conclusion.findings.extend(shipment.findings(&manifests));
        }
        Ok(conclusion)
    }

    fn examine_artefact(
        &self,
        artefact: &Artefact,
        plan: &Plan<'_>,
        shipment: &Shipment<'_>,
        prober: &mut Prober,
    ) -> Result<Conclusion> {
        let mut conclusion =
            match self.install(&mut prober.programs, &plan.target.connection.secrets) {
                Err(Setback::NoVerdict(error)) => return Err(error),
                Err(Setback::Unpublished) => return Ok(release::none(plan)),
                Err(Setback::Failed(step)) => {
                    let mut conclusion = plan.skip();
                    conclusion.findings.extend(shipment.install_failure(step));
                    conclusion
                }
                Ok(installation) if matches!(artefact, Artefact::Published(_)) => {
                    release::examine(plan, &installation, shipment, prober)?
                }
                Ok(installation) => {
                    let mut conclusion = examine_installed(plan, &installation, shipment, prober)?;
                    if let Artefact::Package(_) = artefact {
                        listed::add_listing(
                            &mut conclusion,
                            plan,
                            &installation,
                            &self.workspace,
                            shipment,
                            prober,
                        )?;
                    }
                    conclusion
                }
            };
        match artefact {
            Artefact::FreshDependencies => {
                conclusion.coverage.artefact = ArtefactKind::FreshDependencies
            }
            _ => conclusion.coverage.package = Some(shipment.manifest.name.clone()),
        }
        Ok(conclusion)
    }
}

fn examine_installed(
    plan: &Plan<'_>,
    installation: &Installation,
    shipment: &Shipment<'_>,
    prober: &mut Prober,
) -> Result<Conclusion> {
    let mut conclusion = plan.examine(
        &plan
            .target
            .connection
            .started_by(installation.launch.clone()),
        prober,
    )?;
    let mut state = try_checkout(plan, &mut conclusion, prober)?;
    if state == Checkout::Works && conclusion.only_adds() {
        conclusion.take_additions_as_note();
        state = try_checkout(plan, &mut conclusion, prober)?;
    }
    if let Some(error) = Shipment::main_error(&mut conclusion.findings) {
        shipment.explain(
            error,
            &conclusion.complaints,
            &installation.delivery(),
            state,
        );
    }
    for failed in &installation.failed_scripts {
        conclusion
            .findings
            .extend(shipment.install_failure(failed.clone()));
    }
    Ok(conclusion)
}

/// Whether the checkout has the main error too. A call that writes is never sent twice, so its
/// fault cannot be tried there.
fn try_checkout(
    plan: &Plan<'_>,
    conclusion: &mut Conclusion,
    prober: &mut Prober,
) -> Result<Checkout> {
    let Some(error) = Shipment::main_error(&mut conclusion.findings) else {
        return Ok(Checkout::NotTried);
    };
    let is_of_write = |probe: &Probe| probe.writes && Some(&probe.call.item) == error.item.as_ref();
    if Interrupts::came() || plan.probes.iter().any(is_of_write) {
        return Ok(Checkout::NotTried);
    }
    let mut retrial = plan.without_writes();
    if Shipment::shows_without_calls(error) {
        retrial.probes.clear();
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
        "cannot be packed: --packed knows only npm and Python projects, and images. Name the folder of the \
         package.json or pyproject.toml with `package` in the [[server]], or its Dockerfile with `image`, or leave --packed out.",
    )
}

fn named_package(folder: &Path, launch: Option<&Launch>) -> Result<Package> {
    let by_command = launch.and_then(|launch| ecosystem_of(&launch.words));
    match Package::of_either_kind(folder, by_command)? {
        Some(package) => Ok(package),
        None => Package::of_either_kind(folder, None)?.ok_or_else(|| cannot_pack(folder)),
    }
}

/// A script's project may be no more than a list of requirements.
fn project_of(launch: &Launch) -> Result<Option<Package>> {
    if let Some(package) = Package::started_by(&launch.words, &launch.folder)? {
        return Ok(Some(package));
    }
    let requirements = launch.folder.join("requirements.txt");
    if ecosystem_of(&launch.words) != Some(Ecosystem::Python) || !requirements.exists() {
        return Ok(None);
    }
    let manifest = Manifest {
        ecosystem: Ecosystem::Python,
        file: files::name_of(&requirements),
        ..Manifest::default()
    };
    Ok(Some(Package {
        folder: real_folder(&launch.folder)?,
        manifest,
    }))
}
