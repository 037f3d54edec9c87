//! Visits servers.

use serde_json::Value;

use super::caller::{CallSettings, Caller};
use super::run;
use crate::base::error::Result;
use crate::io::{console, net};
use crate::live::interrupts::Interrupts;
use crate::live::process::Programs;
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
    pub programs: Programs,
}

impl Prober {
    pub fn new(settings: CallSettings) -> Result<Self> {
        Ok(Self {
            runtime: net::runtime()?,
            interrupts: Interrupts::hold()?,
            settings,
            programs: Programs::new()?,
        })
    }

    /// After a signal, it has what was found until then.
    pub fn visit(
        &mut self,
        connection: &Connection,
        examination: &mut Examination<'_>,
    ) -> Result<Visit> {
        let progress = console::progress_bar(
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
