//! Tries what the workflow will run, so that `init` can say whether the first run would fail.

use crate::base::error::Result;
use crate::cli::probe::findings_without_calls;
use crate::cli::targets::Target;
use crate::init::adoption::{Adopter, Adoption};
use crate::init::concern::Concern;
use crate::init::placeholders;
use crate::live::interrupts::Interrupts;
use crate::model::config::Config;

pub fn probe(adopter: &Adopter<'_>, adoption: &mut Adoption, config: &Config) -> Result<()> {
    let values = placeholders::without_real(&adoption.placeholders, adopter.values);
    let target = Target::declared(&adoption.entry, &adopter.location.root, &values)?;
    let mut config = config.clone();
    config.set_role(&adoption.entry.snapshot, adoption.entry.role());
    match findings_without_calls(&target, &adoption.server, &config, adopter.timeout) {
        Ok(findings) => {
            for finding in findings {
                adoption.concerns.push(Concern::Finding(Box::new(finding)));
            }
        }
        Err(error) if Interrupts::came() => return Err(error),
        Err(error) => adoption.concerns.push(Concern::NotProbed(error)),
    }
    Ok(())
}
