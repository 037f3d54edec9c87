//! Sends calls to one server, and starts it again when one has ended it.

use std::time::Duration;

use indicatif::ProgressBar;
use tokio::time::timeout;

use crate::base::error::{Error, Result};
use crate::base::text::{clip, printable};
use crate::io::console::note;
use crate::live::session::{Connection, Session};
use crate::model::probe::Probe;
use crate::probe::{Aftermath, Answer, Breakdown, Era, Examination, Exchange, Opening, Request};

const MAX_SHOWN_CHARS: usize = 2_000;

#[derive(Clone, Copy)]
pub struct CallSettings {
    /// For the start, and for each call.
    pub timeout: Duration,
    /// Whether standard error gets the answers that were not as expected, and the log of a server
    /// that broke down after a call. No report has either.
    pub shows_answers: bool,
}

pub struct Caller<'c, 's> {
    pub session: Session<'c>,
    pub examination: &'c mut Examination<'s>,
    pub settings: CallSettings,
    pub progress: ProgressBar,
    /// What the server lists, once it has.
    pub lists: Option<serde_json::Value>,
    /// The era of the next call, if the session has to be opened for it first.
    to_open: Option<Era>,
}

impl<'c, 's> Caller<'c, 's> {
    pub fn new(
        connection: &'c Connection,
        examination: &'c mut Examination<'s>,
        settings: CallSettings,
        progress: ProgressBar,
    ) -> Self {
        Self {
            session: Session::new(connection),
            examination,
            settings,
            progress,
            lists: None,
            to_open: None,
        }
    }

    pub fn send_next_calls_in(&mut self, era: Era) {
        self.to_open = Some(era);
    }

    /// `None` if the server cannot be started for it.
    pub async fn exchange(&mut self, probe: &Probe, request: &Request) -> Result<Option<Exchange>> {
        let limit = self.settings.timeout;
        if let Some(era) = self.to_open {
            self.progress.set_message("starting the server");
            let opened = timeout(limit, self.session.open_for_calls(era)).await;
            if self.report_opening(opened.ok()).await?.is_none() {
                return Ok(None);
            }
            self.to_open = None;
        }
        self.progress.set_message(printable(&probe.call.item.name));
        self.session.wire.latest_probe = Some(probe.place.clone());
        self.examination.count_call();
        let answered = timeout(limit, self.session.call(request)).await;
        let outcome = match answered.unwrap_or(Err(Breakdown::Silent(limit))) {
            Ok(answer) => Ok(answer),
            Err(breakdown) => {
                self.to_open = Some(self.session.revision.era());
                Err(self.close_after(breakdown).await)
            }
        };
        Ok(Some(Exchange {
            outcome,
            violations: self.session.wire.take_violations(),
        }))
    }

    /// `outcome` is `None` if the time ran out.
    pub async fn opening<T>(
        &mut self,
        outcome: Option<Result<T, Breakdown>>,
    ) -> (Opening, Option<T>) {
        let (opened, failure) =
            match outcome.unwrap_or(Err(Breakdown::Silent(self.settings.timeout))) {
                Ok(opened) => (Some(opened), None),
                Err(breakdown) => (None, Some(self.close_after(breakdown).await)),
            };
        let opening = Opening {
            revision: self.session.revision,
            failure,
            violations: self.session.wire.take_violations(),
        };
        (opening, opened)
    }

    /// Returns `None` if the server is down.
    pub async fn report_opening<T>(
        &mut self,
        outcome: Option<Result<T, Breakdown>>,
    ) -> Result<Option<T>> {
        let (opening, opened) = self.opening(outcome).await;
        if let Some((Breakdown::Misconfigured(cause), _)) = &opening.failure {
            return Err(Error::Unavailable(format!(
                "cannot probe the server: {cause}."
            )));
        }
        self.examination.hear_opening(&opening);
        Ok(opened)
    }

    async fn close_after(&mut self, breakdown: Breakdown) -> (Breakdown, Aftermath) {
        let (breakdown, aftermath) = self.session.close_after(breakdown).await;
        for line in &aftermath.private_stderr {
            self.show("The server logged", line);
        }
        (breakdown, aftermath)
    }

    pub fn show_answer(&self, probe: &Probe, exchange: &Exchange) {
        let answer = match &exchange.outcome {
            _ if !self.settings.shows_answers => return,
            Ok(Answer::Result(result)) => result.to_string(),
            Ok(Answer::Error(error)) => format!("error {}: {}", error.code, error.message),
            Err(_) => return,
        };
        let name = clip(&probe.call.item.name, MAX_SHOWN_CHARS);
        self.show(&format!("{}: {name} answered", probe.place), &answer);
    }

    pub fn show(&self, label: &str, text: &str) {
        if self.settings.shows_answers {
            let text = self.session.secrets().excerpt(text, MAX_SHOWN_CHARS);
            self.progress
                .suspend(|| note(&printable(&format!("{label}: {text}"))));
        }
    }
}
