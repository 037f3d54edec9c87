//! How long a process is waited for.

use std::time::Duration;

/// A server gets this long after its input has closed, and again after SIGTERM, as the official
/// clients give it. It may be saving its data.
pub const GRACE: Duration = Duration::from_secs(2);
/// For the last output of a process that has ended, whose children may hold its pipes open.
pub const LAST_WORDS: Duration = Duration::from_millis(250);
#[cfg(unix)]
pub const POLL: Duration = Duration::from_millis(10);
