//! The first process of a sandbox. It seals it, and then talks to the server as it is told.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::{home, limits, mounts, network, settings};
use crate::base::json;
use crate::io::net;
use crate::io::variables::Values;
use crate::live::sandbox::messages::{Feedback, Order, Setup};
use crate::live::secrets::Secrets;
use crate::live::session::{Connection, Extent, Session, open_and_list};
use crate::live::stand_in::{self, Authority, Log};
use crate::probe::{Breakdown, Request};
use crate::rehearsal::{CallOutcome, CallRecord, Start};
use crate::traffic::{Replies, ReplyKind};

pub const CONFINE: &str = "--sandbox-confine";

pub fn say(feedback: &Feedback) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(feedback)?)
}

pub fn run() -> io::Result<()> {
    if !rustix::process::getpid().is_init() {
        return Err(io::Error::other("it has no namespace of processes"));
    }
    let mut first = String::new();
    io::stdin().read_line(&mut first)?;
    let Order::Start(setup, start_timeout) = serde_json::from_str(&first)? else {
        return Err(io::Error::other("it was not told what to start"));
    };
    let authority = Authority::new().map_err(io::Error::other)?;
    mounts::enter(&setup.view)?;
    network::raise_loopback()?;
    settings::write(&setup.view, &authority.pem())?;
    home::restore(&setup.view.home, &setup.home_files)?;
    limits::watch_processes();
    net::runtime()
        .map_err(io::Error::other)?
        .block_on(serve(&setup, authority, start_timeout))
}

async fn serve(setup: &Setup, authority: Authority, start_timeout: Duration) -> io::Result<()> {
    let mut entry = setup.entry.clone();
    // The entry's variables must not act on the stage that still has privileges.
    let variables = STANDARD.encode(serde_json::to_string(&std::mem::take(&mut entry.env))?);
    entry
        .command
        .splice(0..0, ["/proc/self/exe".into(), CONFINE.into(), variables]);
    let mut connection =
        Connection::declared(&entry, Path::new(""), &Values::new()).map_err(io::Error::other)?;
    // There are only placeholders here, and where they turn up matters.
    connection.secrets = Secrets::default();
    let log = Log::new(Replies::new(entry.rehearsal.replies));
    let own_port = entry.url.and_then(|url| url::Url::parse(&url).ok()?.port());
    stand_in::serve(authority, &log, own_port).await?;

    let mut agent = Agent {
        session: Session::new(&connection),
        log,
        start_timeout,
        tools: Value::Null,
        is_open: false,
    };
    say(&Feedback::Started(agent.start().await))?;
    let mut orders = orders();
    while let Some(order) = orders.recv().await {
        let feedback = match order {
            Order::Call {
                tool,
                arguments,
                reply,
                timeout,
            } => Feedback::Called(agent.call(&tool, arguments, reply, timeout).await),
            Order::Start(..) | Order::Stop => {
                agent.session.close().await;
                Feedback::Stopped(home::collect(&setup.view))
            }
        };
        say(&feedback)?;
    }
    Ok(())
}

/// A thread reads them, so that the stand-in also answers between calls.
fn orders() -> mpsc::Receiver<Order> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let Ok(order) = serde_json::from_str(&line) else {
                return;
            };
            _ = sender.blocking_send(order);
        }
    });
    receiver
}

struct Agent<'c> {
    session: Session<'c>,
    log: Log,
    start_timeout: Duration,
    tools: Value,
    is_open: bool,
}

impl Agent<'_> {
    async fn start(&mut self) -> Start {
        self.log.begin(ReplyKind::default());
        self.session.promise_no_model();
        let listed = timeout(
            self.start_timeout,
            open_and_list(&mut self.session, Extent::Tools),
        )
        .await;
        let tools = match listed.unwrap_or(Err(Breakdown::Silent(self.start_timeout))) {
            Ok(mut lists) => {
                self.tools = lists["tools"].take();
                Ok(self.tools.clone())
            }
            Err(breakdown) => Err([
                vec![breakdown.clause("listed its tools")],
                self.end_server().await,
            ]
            .concat()),
        };
        self.is_open = tools.is_ok();
        Start {
            tools,
            traffic: self.log.traffic(),
        }
    }

    /// Returns the end of its log.
    async fn end_server(&mut self) -> Vec<String> {
        self.is_open = false;
        limits::kill_all_others();
        self.session.close().await.stderr
    }

    async fn call(
        &mut self,
        tool: &str,
        arguments: Value,
        reply: ReplyKind,
        limit: Duration,
    ) -> CallRecord {
        if !self.is_open && self.start().await.tools.is_err() {
            return CallRecord {
                outcome: CallOutcome::NotRestarted,
                traffic: self.log.traffic(),
            };
        }
        let listed = json::items(&self.tools).find(|listed| listed["name"] == tool);
        let request =
            Request::of_tool(tool, arguments, listed.map(|listed| &listed["inputSchema"]));
        self.log.begin(reply);
        let answered = tokio::select! {
            answered = timeout(limit, self.session.call(&request)) => Some(answered),
            () = self.log.overflowed() => None,
        };
        let mut traffic = self.log.traffic();
        // The note of a refused connection may be ready, and not yet read.
        tokio::task::yield_now().await;
        traffic.closed_port = self.log.traffic().closed_port;
        let outcome = match answered {
            Some(Ok(Ok(answer))) => {
                return CallRecord {
                    outcome: CallOutcome::of(answer),
                    traffic,
                };
            }
            Some(Ok(Err(_))) => CallOutcome::Died(self.end_server().await),
            Some(Err(_)) => CallOutcome::Hung,
            None => CallOutcome::KeptAsking,
        };
        self.end_server().await;
        CallRecord { outcome, traffic }
    }
}
