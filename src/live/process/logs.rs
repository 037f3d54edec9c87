//! The end of what a process logs.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::task::JoinSet;

use crate::base::text::clip;
use crate::live::secrets::Secrets;

const TAIL_BYTES: usize = 64 << 10;
const TAIL_LINES: usize = 15;
const LINE_CHARS: usize = 1_000;
/// Node puts the cause before its stack trace, which would push it out of the last lines.
const FRAME_START: &str = "    at ";
const KEPT_FRAMES: usize = 2;

#[derive(Default)]
pub struct Logs {
    tail: Arc<Mutex<Vec<u8>>>,
    readers: JoinSet<()>,
}

impl Logs {
    /// A pipe that nobody reads would stop its writer.
    pub fn follow(&mut self, mut source: impl AsyncRead + Unpin + Send + 'static) {
        let tail = self.tail.clone();
        self.readers.spawn(async move {
            let mut chunk = vec![0; TAIL_BYTES];
            while let Ok(length @ 1..) = source.read(&mut chunk).await
                && let Ok(mut tail) = tail.lock()
            {
                tail.extend_from_slice(&chunk[..length]);
                let excess = tail.len().saturating_sub(TAIL_BYTES);
                tail.drain(..excess);
            }
        });
    }

    /// Waits at most `patience` for the pipes to close.
    pub async fn text(self, patience: Duration, secrets: &Secrets) -> String {
        _ = tokio::time::timeout(patience, self.readers.join_all()).await;
        self.tail
            .lock()
            .map(|bytes| redacted(&bytes, secrets))
            .unwrap_or_default()
    }
}

pub fn last_lines(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut frames = 0;
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        frames = if line.starts_with(FRAME_START) {
            frames + 1
        } else {
            0
        };
        if frames <= KEPT_FRAMES {
            lines.push(line);
        }
    }
    let last = &lines[lines.len().saturating_sub(TAIL_LINES)..];
    last.iter()
        .map(|line| clip(line, LINE_CHARS).into_owned())
        .collect()
}

/// A full buffer may start in the middle of a secret, which could then not be found.
fn redacted(bytes: &[u8], secrets: &Secrets) -> String {
    let text = secrets.redact(&String::from_utf8_lossy(bytes));
    let start = if bytes.len() < TAIL_BYTES {
        0
    } else {
        secrets.longest_bytes()
    };
    text[text.ceil_char_boundary(start)..].to_owned()
}
