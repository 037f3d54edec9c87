//! What `probe` would find of a server before any call, for `init` to say in advance.

use std::time::Duration;

use super::plan::Plan;
use super::shipping::{Edition, Shipping};
use crate::base::error::Result;
use crate::cli::targets::Target;
use crate::lint::Finding;
use crate::live::interrupts::Interrupts;
use crate::live::probing::{CallSettings, Prober};
use crate::model::config::Config;
use crate::model::server::Server;

/// A server that has a package is tried as that.
pub fn findings_without_calls(
    target: &Target,
    saved: &Server,
    config: &Config,
    timeout: Duration,
) -> Result<Vec<Finding>> {
    let plan = Plan {
        target,
        config,
        is_recording: false,
        has_all_probes: false,
        snapshot: saved.name.clone(),
        saved: Some(saved.clone()),
        probes_file: None,
        probes: Vec::new(),
        aliases: Vec::new(),
    };
    let mut prober = Prober::new(CallSettings {
        timeout,
        shows_answers: false,
    })?;
    prober.programs.limit_to(timeout);
    let edition = if target.package.is_some() {
        Edition::Packed
    } else {
        Edition::Checkout
    };
    let conclusion = match Shipping::of(target, edition, false)? {
        Some(shipping) => shipping.examine(&plan, &mut prober)?,
        None => plan.examine(&target.connection, &mut prober)?,
    };
    drop(prober);
    Interrupts::check()?;
    Ok(conclusion.findings)
}
