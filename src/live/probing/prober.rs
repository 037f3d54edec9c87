//! Visits servers, and runs the programs that install them.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use tokio::time::timeout;

use super::caller::{CallSettings, Caller};
use super::run;
use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::io::net;
use crate::live::interrupts::Interrupts;
use crate::live::process::{Launch, Process, ProgramRun};
use crate::live::secrets::Secrets;
use crate::live::session::Connection;
use crate::probe::{Examination, Wire};

pub struct Visit {
    /// `None` if the server did not list.
    pub lists: Option<Value>,
    pub wire: Wire,
}

/// Visits servers one after the other.
pub struct Prober {
    runtime: tokio::runtime::Runtime,
    interrupts: Interrupts,
    settings: CallSettings,
    programs_end_by: Option<Instant>,
}

impl Prober {
    pub fn new(settings: CallSettings) -> Result<Self> {
        Ok(Self {
            runtime: net::runtime()?,
            interrupts: Interrupts::hold()?,
            settings,
            programs_end_by: None,
        })
    }

    /// All programs together then have this long.
    pub fn limit_programs_to(&mut self, total: Duration) {
        self.programs_end_by = Instant::now().checked_add(total);
    }

    /// Runs a program to its end. `None` if it cannot be started.
    pub fn run_program(
        &mut self,
        launch: &Launch,
        secrets: &Secrets,
        limit: Duration,
    ) -> Result<Option<ProgramRun>> {
        let limit = self.programs_end_by.map_or(limit, |end| {
            limit.min(end.saturating_duration_since(Instant::now()))
        });
        let title = printable(&launch.words[..launch.words.len().min(2)].join(" "));
        let progress = progress_bar("{spinner} {wide_msg}", 0).with_message(title.clone());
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

    /// After a signal, it has what was found until then.
    pub fn visit(
        &mut self,
        connection: &Connection,
        examination: &mut Examination<'_>,
    ) -> Result<Visit> {
        let progress = progress_bar(
            "{spinner} {pos}/{len} {wide_msg}",
            examination.probes().len(),
        );
        let mut caller = Caller::new(connection, examination, self.settings, progress);
        let outcome = self.runtime.block_on(async {
            let outcome = self.interrupts.guard(run::all(&mut caller)).await;
            caller.session.close().await;
            outcome
        });
        caller.progress.finish_and_clear();
        if let Some(stray) = &caller.session.wire.stray
            && stray.after.is_some()
        {
            caller.show("The first stray line", &stray.first);
        }
        if !Interrupts::came() || caller.lists.is_none() {
            outcome?;
        }
        Ok(Visit {
            lists: caller.lists,
            wire: caller.session.wire,
        })
    }
}

/// It draws only when standard error is a terminal.
fn progress_bar(template: &str, calls: usize) -> ProgressBar {
    let style = ProgressStyle::with_template(template);
    let bar = ProgressBar::new(calls as u64).with_style(style.expect("the template is valid"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}
