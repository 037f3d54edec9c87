//! Lines over a child's pipes.

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;

use super::incoming::TOO_MANY_BYTES;
use crate::base::encoding::MAX_BYTES;
use crate::probe::Breakdown;

const BUFFER_BYTES: usize = 64 << 10;
const MAX_WAITING_LINES: usize = 1_000;

pub struct Pipes {
    /// A task of its own writes, since a server may not read until its own output has been taken.
    input: Option<mpsc::Sender<String>>,
    output: BufReader<ChildStdout>,
    /// Kept here, because a read may be cancelled in the middle of a line.
    line: Vec<u8>,
}

impl Pipes {
    pub fn new(mut input: ChildStdin, output: ChildStdout) -> Self {
        let (sender, mut lines) = mpsc::channel::<String>(MAX_WAITING_LINES);
        tokio::spawn(async move {
            while let Some(line) = lines.recv().await
                && input.write_all(line.as_bytes()).await.is_ok()
            {}
        });
        Self {
            input: Some(sender),
            output: BufReader::with_capacity(BUFFER_BYTES, output),
            line: Vec::new(),
        }
    }

    /// A server that is gone shows in the next read, after all that it had written.
    pub async fn send(&mut self, message: &Value) {
        if let Some(input) = &mut self.input {
            _ = input.send(format!("{message}\n")).await;
        }
    }

    pub async fn next_line(&mut self) -> Result<Vec<u8>, Breakdown> {
        // A server that floods its output must not keep the timeout from firing.
        tokio::task::coop::consume_budget().await;
        let room = (MAX_BYTES + 1).saturating_sub(self.line.len());
        let mut limited = (&mut self.output).take(room as u64);
        let read = limited.read_until(b'\n', &mut self.line).await;
        let line = std::mem::take(&mut self.line);
        if line.len() > MAX_BYTES {
            Err(TOO_MANY_BYTES)
        } else if read.is_err() || line.is_empty() {
            Err(Breakdown::Ended)
        } else {
            Ok(line)
        }
    }

    /// This is how a client asks a server to exit.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// A closed pipe would end a server that logs there while it saves its data.
    pub fn discard_the_rest(mut self) {
        self.close_input();
        tokio::spawn(
            async move { tokio::io::copy(&mut self.output, &mut tokio::io::sink()).await },
        );
    }
}
