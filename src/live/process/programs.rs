//! Runs programs other than servers, such as a build or an installer.

use std::time::{Duration, Instant};

use tokio::time::timeout;

use super::child::{Process, ProgramRun};
use super::launch::Launch;
use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::io::{console, net};
use crate::live::interrupts::Interrupts;
use crate::live::secrets::Secrets;

pub struct Programs {
    runtime: tokio::runtime::Runtime,
    interrupts: Interrupts,
    end_by: Option<Instant>,
}

impl Programs {
    pub fn new() -> Result<Self> {
        Ok(Self {
            runtime: net::runtime()?,
            interrupts: Interrupts::hold()?,
            end_by: None,
        })
    }

    /// All programs together then have this long.
    pub fn limit_to(&mut self, total: Duration) {
        self.end_by = Instant::now().checked_add(total);
    }

    /// Runs a program to its end. `None` if it cannot be started.
    pub fn run(
        &mut self,
        launch: &Launch,
        secrets: &Secrets,
        limit: Duration,
    ) -> Result<Option<ProgramRun>> {
        let limit = self.end_by.map_or(limit, |end| {
            limit.min(end.saturating_duration_since(Instant::now()))
        });
        let title = printable(&launch.words[..launch.words.len().min(2)].join(" "));
        let progress = console::progress_bar("{spinner} {wide_msg}", 0).with_message(title.clone());
        let outcome = self.runtime.block_on(async {
            let Ok(mut process) = Process::with_logs(launch).await else {
                return Ok(None);
            };
            let too_slow = |_| {
                Error::Unavailable(format!(
                    "{title} did not end within {} s. Check that its registry can be reached.",
                    limit.as_secs_f32().ceil()
                ))
            };
            let waited = self
                .interrupts
                .guard(async { timeout(limit, process.exited()).await.map_err(too_slow) })
                .await;
            let run = process.finish(secrets).await;
            waited.map(|()| Some(run))
        });
        progress.finish_and_clear();
        outcome
    }
}

/// The command for a clone without files. It borrows the objects of `from`, and leaves no trace there.
pub fn shared_clone<'w>(from: &'w str, to: &'w str) -> [&'w str; 7] {
    [
        "git",
        "clone",
        "--quiet",
        "--shared",
        "--no-checkout",
        from,
        to,
    ]
}
