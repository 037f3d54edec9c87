//! How long a process is waited for.

use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout_at};

use crate::live::interrupts::Interrupts;

/// A server gets this long after its input has closed, and again after SIGTERM, as the official
/// clients give it. It may be saving its data.
pub const GRACE: Duration = Duration::from_secs(2);
/// For the last output of a process that has ended, whose children may hold its pipes open.
pub const LAST_WORDS: Duration = Duration::from_millis(250);
pub const CLEAN_UP: Duration = Duration::from_secs(20);
#[cfg(unix)]
pub const POLL: Duration = Duration::from_millis(10);

/// The two steps in which a server is asked to end. After Ctrl-C, both are over within two seconds.
#[derive(Clone, Copy)]
pub enum Farewell {
    InputClosed,
    #[cfg(unix)]
    Terminated,
}

impl Farewell {
    /// Waits until `deadline` at most. `None` if the time ran out.
    pub async fn wait_for<T>(self, deadline: Instant, end: impl Future<Output = T>) -> Option<T> {
        let patience = Duration::from_millis(match self {
            Self::InputClosed => 1_200,
            #[cfg(unix)]
            Self::Terminated => 1_700,
        });
        tokio::select! {
            biased;
            ended = timeout_at(deadline, end) => ended.ok(),
            () = async { sleep_until(Interrupts::heard().await + patience).await } => None,
        }
    }
}
