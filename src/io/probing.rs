//! Takes one server through its probes. `probe` says what to send, and judges what comes back.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use tokio::time::timeout;

use super::capture_form::{self, Form, Omissions};
use super::console::note;
use super::net;
use super::secrets::Secrets;
use super::session::{
    Connection, Extent, Interrupts, Launch, Process, ProgramRun, Session, open_and_list, read_lists,
};
use crate::base::error::{Error, Result};
use crate::base::text::{clip, printable};
use crate::probe::{
    Aftermath, Answer, Breakdown, Era, Examination, Exchange, Opening, Probe, Request, SkipCause,
    Wire,
};

/// A server that ignores `server/discover` must not cost the whole timeout. One that is only slow
/// keeps running, and is asked again at the end.
const DISCOVERY_PATIENCE: Duration = Duration::from_secs(3);
const MAX_SHOWN_CHARS: usize = 2_000;

#[derive(Clone, Copy)]
pub struct Settings {
    /// For the start, and for each call.
    pub timeout: Duration,
    /// Whether standard error gets the answers that were not as expected, and the log of a server
    /// that broke down after a call. No report has either.
    pub shows_answers: bool,
}

pub struct Visit {
    /// `None` if the server did not list.
    pub lists: Option<Value>,
    pub wire: Wire,
}

/// Visits servers one after the other.
pub struct Prober {
    runtime: tokio::runtime::Runtime,
    interrupts: Interrupts,
    settings: Settings,
}

impl Prober {
    pub fn new(settings: Settings) -> Result<Self> {
        let runtime = net::runtime()?;
        let interrupts = runtime.block_on(async { Interrupts::listen() });
        Ok(Self {
            runtime,
            interrupts,
            settings,
        })
    }

    /// Runs a program to its end. `None` if it cannot be started.
    pub fn run_program(
        &mut self,
        launch: &Launch,
        secrets: &Secrets,
        limit: Duration,
    ) -> Result<Option<ProgramRun>> {
        let title = printable(&launch.words[..launch.words.len().min(2)].join(" "));
        let progress = progress_bar("{spinner} {wide_msg}", 0).with_message(title.clone());
        let outcome = self.runtime.block_on(async {
            let Ok(mut process) = Process::with_logs(launch).await else {
                return Ok(None);
            };
            let too_slow = |_| {
                Error::Unavailable(format!("{title} did not end within {} s.", limit.as_secs()))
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

    pub fn visit(
        &mut self,
        connection: &Connection,
        examination: &mut Examination<'_>,
    ) -> Result<Visit> {
        let mut run = Run {
            session: Session::new(connection),
            progress: progress_bar(
                "{spinner} {pos}/{len} {wide_msg}",
                examination.probes().len(),
            ),
            examination,
            is_down: false,
            settings: self.settings,
        };
        let lists = self.runtime.block_on(async {
            let lists = self.interrupts.guard(run.all()).await;
            run.session.close().await;
            lists
        });
        run.progress.finish_and_clear();
        if let Some(stray) = &run.session.wire.stray
            && stray.after.is_some()
        {
            run.show("The first stray line", &stray.first);
        }
        Ok(Visit {
            lists: lists?,
            wire: run.session.wire,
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

/// Whether a server offers the stateless era.
enum StatelessOffer {
    /// With its lists, if it gave them.
    Made(Box<Opening>, Option<Value>),
    Refused,
    /// It did not answer in time.
    Unknown,
}

struct Run<'r, 's> {
    session: Session<'r>,
    examination: &'r mut Examination<'s>,
    settings: Settings,
    progress: ProgressBar,
    is_down: bool,
}

impl<'s> Run<'_, 's> {
    async fn all(&mut self) -> Result<Option<Value>> {
        self.progress.set_message("starting the server");
        // Asked first, as Claude Code does, a server without the stateless era needs no second start.
        let patience = DISCOVERY_PATIENCE.min(self.settings.timeout / 4);
        let mut offer = StatelessOffer::Unknown;
        if self.session.is_on_stdio() {
            offer = self.try_stateless_era(patience).await;
        }
        let Some(lists) = self.start(&mut offer).await? else {
            self.skip_all(self.examination.probes());
            return Ok(None);
        };
        let era = self.session.revision.era();
        let live =
            match capture_form::read(&Form::whole().shape(lists.clone(), &Omissions::default())) {
                Ok(live) => live,
                Err(error) => {
                    self.examination.hear_unreadable_lists(&error);
                    self.skip_all(self.examination.probes());
                    return Ok(None);
                }
            };
        self.examination.admit(&live)?;
        self.send_probes().await?;
        if era == Era::Handshake {
            if matches!(offer, StatelessOffer::Unknown) {
                // On stdio this is a new start, of a server that is known to answer.
                let is_restart = self.session.is_on_stdio();
                let patience = if is_restart {
                    self.settings.timeout
                } else {
                    patience
                };
                offer = self.try_stateless_era(patience).await;
            }
            if let StatelessOffer::Made(opening, other_lists) = offer {
                self.examination.hear_opening(&opening);
                if let Some(other_lists) = other_lists {
                    self.examination
                        .hear_other_lists(opening.revision, &other_lists);
                }
            }
        }
        Ok(Some(lists))
    }

    async fn start(&mut self, offer: &mut StatelessOffer) -> Result<Option<Value>> {
        let mut listed = self.list().await;
        let was_silent = self.session.is_on_stdio() && matches!(offer, StatelessOffer::Unknown);
        if was_silent && self.session.has_ignored_a_request() {
            *offer = StatelessOffer::Refused;
            if listed.is_none() {
                // Some older SDKs answer nothing more after a request that they do not know.
                self.session.close().await;
                listed = self.list().await;
            }
        }
        let mut lists = self.report_opening(listed).await?;
        if let Some(lists) = &mut lists {
            // The snapshot has them masked too.
            self.session.secrets().mask(lists);
        }
        Ok(lists)
    }

    /// `None` if the time ran out.
    async fn list(&mut self) -> Option<Result<Value, Breakdown>> {
        let listing = open_and_list(&mut self.session, Extent::Whole);
        timeout(self.settings.timeout, listing).await.ok()
    }

    /// `outcome` is `None` if the time ran out.
    async fn opening(
        &mut self,
        outcome: Option<Result<Value, Breakdown>>,
    ) -> (Opening, Option<Value>) {
        let (opened, failure) =
            match outcome.unwrap_or(Err(Breakdown::Silent(self.settings.timeout))) {
                Ok(opened) => (Some(opened), None),
                Err(breakdown) => (None, Some(self.close_after(breakdown).await)),
            };
        let violations = self.session.wire.take_violations();
        (
            Opening {
                revision: self.session.revision,
                failure,
                violations,
            },
            opened,
        )
    }

    /// Returns `None` if the server is down.
    async fn report_opening(
        &mut self,
        outcome: Option<Result<Value, Breakdown>>,
    ) -> Result<Option<Value>> {
        let (opening, opened) = self.opening(outcome).await;
        if let Some((Breakdown::Misconfigured(cause), _)) = &opening.failure {
            return Err(Error::Unavailable(format!(
                "cannot probe the server: {cause}."
            )));
        }
        self.examination.hear_opening(&opening);
        Ok(opened)
    }

    async fn send_probes(&mut self) -> Result<()> {
        let probes = self.examination.probes();
        for (position, probe) in probes.iter().enumerate() {
            self.progress.set_position(position as u64);
            let Some(request) = self.examination.request_for(probe) else {
                continue;
            };
            let Some(exchange) = self.exchange(probe, &request).await? else {
                self.skip_all(&probes[position..]);
                break;
            };
            if self.examination.hear_exchange(probe, &request, &exchange) {
                self.send_old_spellings(probe, &request, &exchange).await?;
            } else {
                self.show_answer(probe, &exchange);
            }
        }
        Ok(())
    }

    async fn send_old_spellings(
        &mut self,
        probe: &Probe,
        request: &Request,
        first: &Exchange,
    ) -> Result<()> {
        for call in self.examination.old_calls(probe, request) {
            let Some(old) = self.exchange(probe, &call.request).await? else {
                break;
            };
            let mut control = None;
            if !old.has_same_data_as(first) {
                self.show_answer(probe, &old);
                if old.data().is_some() {
                    control = self.exchange(probe, request).await?;
                }
            }
            self.examination
                .hear_old_call(probe, &call, first, &old, control.as_ref());
        }
        Ok(())
    }

    /// Starts the server again if the last call ended it. `None` if that fails.
    async fn exchange(&mut self, probe: &Probe, request: &Request) -> Result<Option<Exchange>> {
        if self.is_down {
            self.progress.set_message("starting the server again");
            let opened = timeout(
                self.settings.timeout,
                self.session.open(self.session.revision.era()),
            )
            .await;
            if self.report_opening(opened.ok()).await?.is_none() {
                return Ok(None);
            }
        }
        self.progress.set_message(printable(&probe.item.name));
        self.session.wire.latest_probe = Some(probe.place.clone());
        let answered = timeout(self.settings.timeout, self.session.call(request)).await;
        let outcome = match answered.unwrap_or(Err(Breakdown::Silent(self.settings.timeout))) {
            Ok(answer) => Ok(answer),
            Err(breakdown) => Err(self.close_after(breakdown).await),
        };
        self.is_down = outcome.is_err();
        Ok(Some(Exchange {
            outcome,
            violations: self.session.wire.take_violations(),
        }))
    }

    /// Only the lists are read there, since no call is sent twice.
    async fn try_stateless_era(&mut self, patience: Duration) -> StatelessOffer {
        self.session.hang_up().await;
        let mut earlier = std::mem::take(&mut self.session.wire);
        self.session.wire.latest_probe = earlier.latest_probe.clone();
        let offer = match timeout(patience, self.session.open(Era::Stateless)).await {
            Ok(Ok(about)) => {
                let listed = timeout(
                    self.settings.timeout,
                    read_lists(&mut self.session, &about, Extent::Whole),
                )
                .await;
                let (opening, lists) = self.opening(listed.ok()).await;
                self.session.close().await;
                StatelessOffer::Made(Box::new(opening), lists)
            }
            Ok(Err(Breakdown::Refused(_))) => {
                earlier.keep_stray_of(&mut self.session.wire);
                StatelessOffer::Refused
            }
            Ok(Err(_)) => {
                self.session.close().await;
                StatelessOffer::Refused
            }
            Err(_) => {
                earlier.keep_stray_of(&mut self.session.wire);
                StatelessOffer::Unknown
            }
        };
        self.session.wire = earlier;
        offer
    }

    async fn close_after(&mut self, breakdown: Breakdown) -> (Breakdown, Aftermath) {
        let (breakdown, aftermath) = self.session.close_after(breakdown).await;
        for line in &aftermath.private_stderr {
            self.show("The server logged", line);
        }
        (breakdown, aftermath)
    }

    fn skip_all(&mut self, probes: &[Probe]) {
        for probe in probes {
            self.examination.skip(probe, SkipCause::ServerDown);
        }
    }

    fn show_answer(&self, probe: &Probe, exchange: &Exchange) {
        let answer = match &exchange.outcome {
            _ if !self.settings.shows_answers => return,
            Ok(Answer::Result(result)) => result.to_string(),
            Ok(Answer::Error(error)) => format!("error {}: {}", error.code, error.message),
            Err(_) => return,
        };
        let name = clip(&probe.item.name, MAX_SHOWN_CHARS);
        self.show(&format!("{}: {name} answered", probe.place), &answer);
    }

    fn show(&self, label: &str, text: &str) {
        if self.settings.shows_answers {
            let text = self.session.secrets().excerpt(text, MAX_SHOWN_CHARS);
            self.progress
                .suspend(|| note(&printable(&format!("{label}: {text}"))));
        }
    }
}
