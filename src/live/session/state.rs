//! One session with a server: its start, its requests, and its end. Whatever a server sends beside
//! its answers is borne with, and noted on the wire.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::client::{self, Abilities};
use super::connection::{Address, Connection, Endpoint};
use super::http::{self, Channel, Repetition, StreamEvent};
use super::incoming;
use super::stdio::Pipes;
use crate::base::json;
use crate::base::text::listing;
use crate::io::net;
use crate::live::process::{Farewell, Launch, Process};
use crate::live::secrets::Secrets;
use crate::model::item::Kind;
use crate::probe::{
    self, Aftermath, Answer, Breakdown, Era, Fault, Request, Revision, RpcError, Violation, Wire,
};

const MAX_STRAY_CHARS: usize = 300;
const MAX_CAUSE_CHARS: usize = 800;
const MAX_ROUNDS_OF_INPUT: usize = 10;
const READINESS_POLL: Duration = Duration::from_millis(500);
const ADDRESS_POLL: Duration = Duration::from_millis(20);

/// Any of its futures may be dropped, as by a timeout. [`Session::close`] must follow in every case.
pub struct Session<'c> {
    connection: &'c Connection,
    process: Option<Process>,
    transport: Option<Transport>,
    pub revision: Revision,
    pub wire: Wire,
    pub(super) abilities: Abilities,
    /// Whether the process was asked to open, and is still free to do so in either era.
    is_unbound: bool,
    has_called: bool,
    /// Whether the server sent a message of its own while it was being opened.
    has_spoken_early: bool,
    last_id: u64,
    /// The requests that were given up on, and whose answers may still come.
    abandoned: Vec<u64>,
}

enum Transport {
    Stdio(Pipes),
    Http(Channel),
}

/// The request whose answer is awaited.
struct Pending<'m> {
    id: u64,
    method: &'m str,
}

impl<'c> Session<'c> {
    pub fn new(connection: &'c Connection) -> Self {
        Self {
            connection,
            process: None,
            transport: None,
            revision: Era::Handshake.newest(),
            wire: Wire::default(),
            abilities: Abilities::All,
            is_unbound: false,
            has_called: false,
            has_spoken_early: false,
            last_id: 0,
            abandoned: Vec::new(),
        }
    }

    pub fn secrets(&self) -> &'c Secrets {
        &self.connection.secrets
    }

    pub fn is_on_stdio(&self) -> bool {
        matches!(self.connection.target, Address::Stdio(_))
    }

    /// Starts the server if need be. Returns what it says about itself.
    pub async fn open(&mut self, era: Era) -> Result<Value, Breakdown> {
        // A server that refuses this, or did not outlast the discovery, is started again.
        if std::mem::take(&mut self.is_unbound) && era == Era::Handshake {
            self.revision = era.newest();
            if let Ok(about) = self.shake_hands().await {
                return Ok(about);
            }
        }
        let is_starting = self.process.is_none() && self.connection.launch().is_some();
        self.connect().await?;
        self.revision = era.newest();
        loop {
            let opened = match era {
                Era::Handshake => self.shake_hands().await,
                Era::Stateless => self.discover().await,
            };
            // A container's port, or a proxy's, opens before the server behind it is ready.
            let is_early = is_starting && matches!(opened, Err(Breakdown::Unreachable(_)));
            let (true, Some(process)) = (is_early, &mut self.process) else {
                return opened;
            };
            tokio::select! {
                () = sleep(READINESS_POLL) => {}
                () = process.failed() => return Err(Breakdown::Ended),
            }
        }
    }

    /// Whether a request that was given up on has had no answer since.
    pub fn has_ignored_a_request(&self) -> bool {
        !self.abandoned.is_empty()
    }

    async fn connect(&mut self) -> Result<(), Breakdown> {
        self.abandoned.clear();
        match &self.connection.target {
            Address::Stdio(launch) => {
                // A server keeps to the era in which its one connection was opened.
                self.close().await;
                let (process, input, output) = Process::with_pipes(launch).await?;
                self.process = Some(process);
                self.transport = Some(Transport::Stdio(Pipes::new(input, output)));
            }
            Address::Http { endpoint, launch } => {
                self.hang_up().await;
                if let Some(launch) = launch.as_ref().filter(|_| self.process.is_none()) {
                    self.start_at(endpoint, launch).await?;
                }
                self.transport = Some(Transport::Http(Channel::new(endpoint)?));
            }
        }
        Ok(())
    }

    async fn start_at(&mut self, endpoint: &Endpoint, launch: &Launch) -> Result<(), Breakdown> {
        let address = endpoint.socket_address();
        if net::is_loopback(&endpoint.url) && TcpStream::connect(&address).await.is_ok() {
            return Err(Breakdown::Misconfigured(format!(
                "something already listens on {address}, and would answer in place of the command. Stop it first"
            )));
        }
        let process = self.process.insert(Process::with_logs(launch).await?);
        let listening = async {
            while TcpStream::connect(&address).await.is_err() {
                sleep(ADDRESS_POLL).await;
            }
        };
        tokio::select! {
            () = listening => Ok(()),
            () = process.failed() => Err(Breakdown::Ended),
        }
    }

    async fn shake_hands(&mut self) -> Result<Value, Breakdown> {
        let answered = self
            .opening_request("initialize", client::handshake(self.abilities))
            .await;
        if let (Err(Breakdown::Refused(_)), Some(Transport::Http(channel))) =
            (&answered, &self.transport)
        {
            channel.refuse_older_transport().await?;
        }
        let about = answered?;
        let Some(date) = about["protocolVersion"].as_str() else {
            return Err(Breakdown::Other(
                "the server's answer to initialize names no protocolVersion".into(),
            ));
        };
        if let Some(revision) =
            Revision::dated(date).filter(|revision| revision.era() == Era::Handshake)
        {
            self.revision = revision;
        }
        self.announce_revision(date);
        self.send_one_way(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            .await?;
        Ok(about)
    }

    async fn discover(&mut self) -> Result<Value, Breakdown> {
        let date = self.revision.date();
        self.announce_revision(date);
        // It stays set if the caller stops waiting.
        self.is_unbound = self.is_on_stdio();
        let answered = self.opening_request("server/discover", json!({})).await;
        self.is_unbound &= matches!(answered, Err(Breakdown::Refused(_)));
        let about = answered?;
        if !json::items(&about["supportedVersions"]).any(|version| version == date) {
            return Err(Breakdown::Refused("the server does not support it".into()));
        }
        Ok(about)
    }

    async fn opening_request(&mut self, method: &str, params: Value) -> Result<Value, Breakdown> {
        match self.ask(method, params).await? {
            Answer::Result(about) => Ok(about),
            Answer::Error(error) => Err(Breakdown::Refused(format!(
                "the server refused to start a session: {}",
                error.message
            ))),
        }
    }

    fn announce_revision(&mut self, date: &str) {
        if let Some(Transport::Http(channel)) = &mut self.transport {
            channel.set_revision(date);
        }
    }

    /// For a request that changes nothing, and so may be repeated.
    pub async fn ask(&mut self, method: &str, params: Value) -> Result<Answer, Breakdown> {
        self.request(method, params, &[], Repetition::Safe).await
    }

    /// From its next opening on.
    pub fn promise_no_model(&mut self) {
        if self.abilities == Abilities::All {
            self.abilities = Abilities::WithoutSampling;
        }
    }

    /// Opens as a client that is about to call tools does.
    pub async fn open_for_calls(&mut self, era: Era) -> Result<(), Breakdown> {
        self.promise_no_model();
        // In the stateless era, each request says for itself what its client can do.
        let is_open =
            self.transport.is_some() && era == Era::Stateless && self.revision.era() == era;
        if !is_open {
            self.open(era).await?;
            // Some servers register their tools only by then.
            self.ask(Kind::Tool.list_method(), json!({})).await?;
        }
        Ok(())
    }

    /// It is sent again only where the server says that it has not carried it out.
    pub async fn call(&mut self, request: &Request) -> Result<Answer, Breakdown> {
        self.has_called = true;
        let mut answered = self.call_once(request, request.params.clone()).await;
        if matches!(answered, Err(Breakdown::SessionGone)) {
            self.open(self.revision.era()).await?;
            answered = self.call_once(request, request.params.clone()).await;
        }
        for _ in 0..MAX_ROUNDS_OF_INPUT {
            let Ok(Answer::Result(result)) = &answered else {
                break;
            };
            let Some(params) = client::continued(&request.params, result) else {
                break;
            };
            answered = self.call_once(request, params).await;
        }
        answered
    }

    async fn call_once(&mut self, request: &Request, params: Value) -> Result<Answer, Breakdown> {
        if let Some(Transport::Http(channel)) = &mut self.transport {
            channel.listen();
        }
        self.request(request.method, params, &request.mirrored, Repetition::Never)
            .await
    }

    async fn request(
        &mut self,
        method: &str,
        mut params: Value,
        mirrored: &[(String, String)],
        repetition: Repetition,
    ) -> Result<Answer, Breakdown> {
        if self.revision.era() == Era::Stateless {
            params["_meta"] = client::stateless_meta(self.abilities);
        }
        self.last_id += 1;
        let pending = Pending {
            id: self.last_id,
            method,
        };
        let message =
            json!({"jsonrpc": "2.0", "id": pending.id, "method": method, "params": params});
        self.abandoned.push(pending.id);
        match self.transport.as_mut().ok_or(Breakdown::Ended)? {
            Transport::Stdio(pipes) => pipes.send(&message).await,
            Transport::Http(channel) => {
                let headers = http::routing_headers(&message, mirrored, self.revision);
                channel.send_request(&message, headers, repetition);
            }
        }
        loop {
            let text = self.next_text(&pending).await?;
            if let Some(answer) = self.hear(&text, Some(&pending)).await? {
                self.abandoned.pop();
                return Ok(answer);
            }
        }
    }

    async fn send_one_way(&mut self, message: &Value) -> Result<(), Breakdown> {
        match self.transport.as_mut().ok_or(Breakdown::Ended)? {
            Transport::Stdio(pipes) => pipes.send(message).await,
            Transport::Http(channel) => {
                let body = channel.send_one_way(message).await?;
                let said: Value = serde_json::from_slice(&body).unwrap_or_default();
                if message.get("id").is_none()
                    && (said.get("result").is_some() || said.get("error").is_some())
                {
                    self.note(Fault::AnsweredNotification);
                }
            }
        }
        Ok(())
    }

    async fn next_text(&mut self, pending: &Pending<'_>) -> Result<Vec<u8>, Breakdown> {
        loop {
            let event = match (self.transport.as_mut(), self.process.as_mut()) {
                (Some(Transport::Stdio(pipes)), Some(process)) => tokio::select! {
                    biased;
                    line = pipes.next_line() => return line,
                    // Something that it started may be holding its output open.
                    () = process.failed() => return Err(Breakdown::Ended),
                },
                (Some(Transport::Http(channel)), _) => channel.next_event().await?,
                _ => return Err(Breakdown::Ended),
            };
            match event {
                StreamEvent::Text(text) => return Ok(text),
                StreamEvent::WrongContentType => self.note(Fault::WrongContentType),
                StreamEvent::Finished { id, outcome } if id == pending.id => {
                    if let (Some(resumption), Some(Transport::Http(channel))) =
                        (outcome?, &mut self.transport)
                    {
                        channel.resume(id, resumption);
                        continue;
                    }
                    let mut cause = String::from("the server's answer holds no JSON-RPC response");
                    if self.last_id == 1 {
                        cause += ". Check that the URL is its MCP endpoint, often /mcp";
                    }
                    return Err(Breakdown::Other(cause));
                }
                StreamEvent::Finished { .. } => {}
            }
        }
    }

    /// Returns the answer to `pending`, if this is it.
    async fn hear(
        &mut self,
        bytes: &[u8],
        pending: Option<&Pending<'_>>,
    ) -> Result<Option<Answer>, Breakdown> {
        let text = String::from_utf8_lossy(bytes);
        let incoming = incoming::sort(&text, self.has_called)?;
        if let Some(stray) = incoming.stray
            && self.is_on_stdio()
        {
            let secrets = self.secrets();
            self.wire.add_stray(incoming.is_stray_json, || {
                secrets.excerpt(stray, MAX_STRAY_CHARS)
            });
        }
        let Some(message) = incoming.message else {
            return Ok(None);
        };
        if incoming.stray.is_none() && std::str::from_utf8(bytes).is_err() {
            self.note(Fault::NotUtf8);
        }
        if let Some(method) = message.get("method") {
            let method = self
                .secrets()
                .excerpt(&json::as_text(method), MAX_STRAY_CHARS);
            self.wire
                .add(probe::message_violations(&message, &method, self.revision));
            self.has_spoken_early |= pending
                .is_some_and(|pending| ["server/discover", "initialize"].contains(&pending.method));
            if message.get("id").is_some() {
                self.send_one_way(&client::reply_to(&message)).await?;
            }
            return Ok(None);
        }
        if self.has_spoken_early && pending.is_some_and(|pending| pending.method == "initialize") {
            self.note(Fault::TooEarly);
        }
        // Some servers send a number back as text.
        let id: Option<u64> = json::as_text(&message["id"]).parse().ok();
        match pending {
            Some(pending) if id == Some(pending.id) => {
                return Ok(Some(self.answer(message, pending)));
            }
            _ if id.is_some_and(|id| self.abandoned.contains(&id)) => {
                self.abandoned.retain(|other| Some(*other) != id);
            }
            _ if message["id"].is_null() => self.note(Fault::AnsweredNotification),
            _ => self.note(Fault::UnaskedAnswer),
        }
        Ok(None)
    }

    fn answer(&mut self, mut message: Value, pending: &Pending<'_>) -> Answer {
        if message["id"] != pending.id {
            self.note(Fault::UnaskedAnswer);
        }
        self.wire.add(probe::message_violations(
            &message,
            pending.method,
            self.revision,
        ));
        let error = &message["error"];
        if !error.is_null() {
            return Answer::Error(RpcError {
                code: error["code"].as_i64().unwrap_or_default(),
                message: self.secrets().excerpt(
                    &json::as_text(error.get("message").unwrap_or(error)),
                    MAX_CAUSE_CHARS,
                ),
            });
        }
        let result = message["result"].take();
        self.wire.add(probe::result_violations(
            &result,
            pending.method,
            self.revision,
        ));
        Answer::Result(result)
    }

    fn note(&mut self, fault: Fault) {
        let violation = Violation {
            revision: self.revision,
            method: String::new(),
            pointer: String::new(),
            fault,
        };
        self.wire.add([violation]);
    }

    /// Leaves nothing of the server running.
    pub async fn close(&mut self) -> Aftermath {
        self.hang_up().await;
        self.is_unbound = false;
        match self.process.take() {
            Some(process) => process.stop(self.secrets()).await,
            None => Aftermath::default(),
        }
    }

    /// Closes the session after a breakdown, and makes its cause fit to be shown.
    pub async fn close_after(&mut self, mut breakdown: Breakdown) -> (Breakdown, Aftermath) {
        if matches!(breakdown, Breakdown::TooLarge(_)) {
            // The rest of that message is no stray output.
            self.drop_transport().await;
        }
        let mut aftermath = self.close().await;
        if let Breakdown::Refused(cause)
        | Breakdown::Misconfigured(cause)
        | Breakdown::Unreachable(cause)
        | Breakdown::Other(cause) = &mut breakdown
        {
            *cause = self.secrets().excerpt(cause, MAX_CAUSE_CHARS);
        }
        if breakdown != Breakdown::Ended && !aftermath.has_failed {
            aftermath.exit = None;
        }
        if self.has_called {
            aftermath.private_stderr = std::mem::take(&mut aftermath.stderr);
        }
        if !self.connection.unset.is_empty() {
            aftermath.unset = Some(listing(&self.connection.unset, 9));
        }
        (breakdown, aftermath)
    }

    /// Ends the session. A server that listens on an address keeps running.
    pub async fn hang_up(&mut self) {
        if let Some(Transport::Stdio(pipes)) = &mut self.transport
            && let Some(process) = &mut self.process
        {
            pipes.close_input();
            _ = Farewell::InputClosed
                .wait_for(process.start_grace(), self.hear_last_lines())
                .await;
        }
        self.drop_transport().await;
    }

    async fn drop_transport(&mut self) {
        match self.transport.take() {
            Some(Transport::Stdio(pipes)) => pipes.discard_the_rest(),
            Some(Transport::Http(channel)) => channel.close().await,
            None => {}
        }
    }

    /// What a server writes after its last answer still reaches a client.
    async fn hear_last_lines(&mut self) {
        while let Some(Transport::Stdio(pipes)) = &mut self.transport
            && let Ok(line) = pipes.next_line().await
        {
            _ = self.hear(&line, None).await;
        }
    }
}
