//! MCP over a child's pipes, patient with servers that log to standard output.

use std::io;
use std::sync::{Arc, OnceLock};

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::RoleClient;
use rmcp::transport::Transport;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::Mutex;

use crate::base::encoding::MAX_BYTES;
use crate::base::json_text;

/// Why the pipes stopped working, once they have.
pub type PipeError = Arc<OnceLock<String>>;

pub struct Pipes {
    input: Arc<Mutex<Option<ChildStdin>>>,
    output: BufReader<ChildStdout>,
    /// Kept here, because a read may be cancelled in the middle of a line.
    line: Vec<u8>,
    fault: PipeError,
}

pub const STOPPED: &str = "the server stopped before it finished its lists";

impl Pipes {
    pub fn new((input, output): (ChildStdin, ChildStdout)) -> (Self, PipeError) {
        let fault = PipeError::default();
        (
            Self {
                input: Arc::new(Some(input).into()),
                output: BufReader::new(output),
                line: Vec::new(),
                fault: fault.clone(),
            },
            fault,
        )
    }

    async fn next_message(&mut self) -> Result<ServerJsonRpcMessage, String> {
        loop {
            let room = (MAX_BYTES + 1).saturating_sub(self.line.len()) as u64;
            let read = (&mut self.output)
                .take(room)
                .read_until(b'\n', &mut self.line)
                .await;
            let line = std::mem::take(&mut self.line);
            if line.len() > MAX_BYTES {
                return Err("the server wrote a line longer than the limit of 64 MiB".into());
            }
            if read.is_err() || line.is_empty() {
                return Err(STOPPED.into());
            }
            // A log message without a line break may stand before the JSON.
            let text = String::from_utf8_lossy(&line);
            let mut candidates = text
                .match_indices('{')
                .take(4)
                .map(|(start, _)| json_text::read(&text[start..]));
            match candidates
                .clone()
                .flatten()
                .find(|message| message.get("jsonrpc").is_some())
                .map(super::message::decode)
            {
                Some(Some(message)) => return Ok(message),
                None if line.starts_with(b"{\"jsonrpc\"") || line.starts_with(b"{\"result\"") => {
                    if let Some(Err(error)) = candidates.next() {
                        return Err(format!(
                            "the server sent a message that is not readable JSON ({error})"
                        ));
                    }
                }
                _ => {}
            }
            // A server that floods its output must not keep the timeout from firing.
            tokio::task::coop::consume_budget().await;
        }
    }
}

impl Transport<RoleClient> for Pipes {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (input, fault) = (self.input.clone(), self.fault.clone());
        async move {
            let line = serde_json::to_string(&message)? + "\n";
            let mut input = input.lock().await;
            let written = input
                .as_mut()
                .ok_or(io::ErrorKind::BrokenPipe)?
                .write_all(line.as_bytes())
                .await;
            written.inspect_err(|_| _ = fault.set(STOPPED.into()))
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.next_message()
            .await
            .map_err(|cause| self.fault.set(cause))
            .ok()
    }

    async fn close(&mut self) -> io::Result<()> {
        self.input.lock().await.take();
        Ok(())
    }
}
