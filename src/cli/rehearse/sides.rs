//! Finds each server's entry at the base and at the head, and makes both ready to start.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::cli::probe::{Edition, Shipping};
use crate::cli::targets::Target;
use crate::gate::Inputs;
use crate::io::git::History;
use crate::io::revision::Range;
use crate::io::tree::Tree;
use crate::io::variables::{self, Values};
use crate::io::workspace::real_folder;
use crate::io::{client_file, files};
use crate::live::artefact::{Installation, Setback};
use crate::live::process::Programs;
use crate::live::rehearsing::{BaseCheckout, Premises, Stage, exclusion};
use crate::live::secrets::Secrets;
use crate::model::config::Declaration;
use crate::model::glob::Glob;
use crate::model::rehearsal::RehearsalSettings;
use crate::model::server::Server;
use crate::rehearsal::{BaseState, Exclusion};

pub struct Sides<'s> {
    inputs: &'s Inputs,
    root: PathBuf,
    /// Of the configuration, from the root.
    folder: PathBuf,
    commit: Option<String>,
    committed: BeforeAfter<BTreeSet<String>>,
    programs: Programs,
    /// It is made when the first server needs it.
    checkout: Option<BaseCheckout>,
}

/// One server on both sides.
pub struct Cast<'s> {
    /// From the root.
    pub snapshot: String,
    pub at_head: Declaration,
    /// `None` also if that entry cannot be rehearsed.
    pub at_base: Option<&'s Declaration>,
    pub servers: BeforeAfter<Option<&'s Server>>,
    pub exclusion: Option<Exclusion>,
}

impl Cast<'_> {
    /// Those of the base, so that a change cannot excuse itself. It may ask for a file by name,
    /// and not for whatever lies around.
    pub fn settings(&self) -> RehearsalSettings {
        let mut settings = self.at_base.unwrap_or(&self.at_head).rehearsal.clone();
        let by_name = self
            .at_head
            .rehearsal
            .show
            .iter()
            .filter(|path| Glob::escape(path) == **path);
        settings.show.extend(by_name.cloned());
        settings
    }
}

impl<'s> Sides<'s> {
    pub fn new(
        history: &Rc<History>,
        range: &Range,
        inputs: &'s Inputs,
        config: Option<&Path>,
    ) -> Result<Self> {
        let root = real_folder(&history.root)?;
        let mut folder = PathBuf::new();
        if let Some(file) = config {
            let own = real_folder(file.parent().unwrap_or(Path::new("")))?;
            let inside = own.strip_prefix(&root).map_err(|_| {
                Error::io(
                    file,
                    "is outside the repository, so the base has no copy of it.",
                )
            })?;
            folder.push(inside);
        }
        Ok(Self {
            inputs,
            root,
            folder,
            commit: range.base.as_ref().map(|base| base.commit.to_string()),
            committed: BeforeAfter::new(
                range.base.as_ref().map(|base| base.commit),
                history.local("HEAD"),
            )
            .try_map(|commit| match commit {
                Some(commit) => {
                    Tree::at(history, Some(commit)).map(|tree| tree.paths().into_iter().collect())
                }
                None => Ok(BTreeSet::new()),
            })?,
            programs: Programs::new()?,
            checkout: None,
        })
    }

    fn snapshot_of(&self, entry: &Declaration) -> String {
        paths::normalized(&files::slashed(&self.folder), &entry.snapshot).unwrap_or_default()
    }

    pub fn cast(&self, written: &Declaration) -> Result<Cast<'s>> {
        let config = &self.inputs.config;
        let snapshot = self.snapshot_of(written);
        let pair = self
            .inputs
            .pairs
            .iter()
            .find(|pair| pair.head.name == snapshot);
        let servers = BeforeAfter::new(
            pair.and_then(|pair| pair.base_server()),
            pair.map(|pair| &*pair.head),
        );
        let entries = &self
            .inputs
            .of_each_side
            .as_ref()
            .map_or(config, |sides| &sides.before)
            .servers;
        let earlier = servers.before.map_or(&snapshot, |server| &server.name);
        let at_base = entries
            .iter()
            .find(|entry| self.snapshot_of(entry) == *earlier);
        let mut cast = Cast {
            at_head: written.clone(),
            at_base: at_base.filter(|entry| entry.from.is_some() || exclusion(entry).is_none()),
            servers,
            exclusion: Some(Exclusion::Vendor),
            snapshot,
        };
        if !config.is_vendor(&cast.snapshot) {
            (cast.at_head, _) = client_file::followed(written, &self.root.join(&self.folder))?;
            cast.exclusion = exclusion(&cast.at_head);
            if cast.exclusion.is_some() && at_base.is_some_and(|entry| entry.from.is_some()) {
                cast.at_base = None;
            }
        }
        Ok(cast)
    }

    /// Call it after `base`. The installation must outlive the stage.
    pub fn head(
        &mut self,
        cast: &Cast<'_>,
        is_packed: bool,
    ) -> Result<(Stage, Option<Installation>)> {
        let folder = self.root.join(&self.folder);
        let mut entry = cast.at_head.clone();
        let mut installation = None;
        if is_packed {
            let guesses_package = self
                .inputs
                .config
                .servers
                .iter()
                .all(|entry| entry.package.is_none());
            installation = install(&mut entry, &folder, guesses_package, &mut self.programs)?;
        }
        let premises = Premises {
            checkout: &self.root,
            root: &self.root,
            folder: &folder,
            is_committed: &|path| self.committed.after.contains(path),
            clean_build: self.checkout.as_ref().map(|checkout| &*checkout.folder),
            installation: installation.as_ref().map(Installation::folder),
        };
        let stage = Stage::new(&entry, &cast.settings(), &premises)?;
        Ok((stage, installation))
    }

    pub fn base(&mut self, cast: &Cast<'_>) -> Result<Result<Stage, BaseState>> {
        let (Some(written), Some(commit)) = (cast.at_base, &self.commit) else {
            return Ok(Err(BaseState::Absent));
        };
        let secrets = Secrets::of(written, written, &Values::new());
        let checkout = match &mut self.checkout {
            Some(checkout) => checkout,
            empty => empty.insert(BaseCheckout::new(
                &self.root,
                commit,
                &mut self.programs,
                &secrets,
            )?),
        };
        let stage_of = |checkout: &BaseCheckout| {
            let entry = match client_file::followed(written, &checkout.folder.join(&self.folder)) {
                Ok((entry, _)) => checkout.on_own_programs(entry, &self.folder),
                Err(error) => return Ok(Err(BaseState::NotStarted(vec![error.to_string()]))),
            };
            let premises = Premises {
                checkout: &checkout.folder,
                root: &self.root,
                folder: &self.root.join(&self.folder),
                is_committed: &|path| self.committed.before.contains(path),
                clean_build: Some(&checkout.folder),
                installation: None,
            };
            Stage::new(&entry, &cast.settings(), &premises).map(Ok)
        };
        let if_it_starts = |checkout: &BaseCheckout| -> Result<Option<Stage>> {
            let Ok(stage) = stage_of(checkout)? else {
                return Ok(None);
            };
            let starts = stage.clone().open_first(&cast.at_head.rehearsal)?.is_ok();
            Ok(starts.then_some(stage))
        };
        let mut lines = &written.build;
        if lines.is_empty() && !cast.at_head.build.is_empty() {
            // A change must not get to rewrite or delete a base that needs no build.
            if let Some(stage) = if_it_starts(checkout)? {
                return Ok(Ok(stage));
            }
            lines = &cast.at_head.build;
        }
        match checkout.build(lines, &self.folder, &mut self.programs, &secrets)? {
            Some(log) => Ok(if_it_starts(checkout)?.ok_or(BaseState::NotBuilt(log))),
            None => stage_of(checkout),
        }
    }
}

/// Makes the entry start its installed package. `None` if it has none.
fn install(
    entry: &mut Declaration,
    folder: &Path,
    guesses_package: bool,
    programs: &mut Programs,
) -> Result<Option<Installation>> {
    let unfilled = Declaration {
        url: None,
        from: None,
        ..entry.clone()
    };
    let target = Target::declared(&unfilled, folder, &variables::as_themselves(entry))?;
    let Some(shipping) = Shipping::of(&target, Edition::Packed, guesses_package)? else {
        return Ok(None);
    };
    let installation = match shipping.install(programs, &Secrets::of(entry, entry, &Values::new()))
    {
        Ok(installation) => installation,
        Err(Setback::NoVerdict(error)) => return Err(error),
        Err(Setback::Failed(_) | Setback::Unpublished) => {
            return Err(Error::Unavailable(
                "the package does not install. `mcp-evolution probe --packed` says why.".into(),
            ));
        }
    };
    entry.command.clone_from(&installation.launch.words);
    entry.env.clone_from(&installation.launch.env);
    entry.cwd = Some(files::slashed(&installation.launch.folder));
    Ok(Some(installation))
}
