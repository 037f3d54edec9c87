//! Ends the processes that left their server's group. Nothing tells whose they are, so that waits
//! until no server runs.

use std::sync::{Mutex, PoisonError};

#[cfg(target_os = "linux")]
use rustix::process::{Pid, Signal};

static RUNNING: Mutex<usize> = Mutex::new(0);

/// Held from before a process starts until it has ended.
pub struct Running(());

impl Running {
    pub fn begin() -> Self {
        *RUNNING.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        Self(())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // The lock keeps a new server from starting meanwhile.
        let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
        *running -= 1;
        #[cfg(target_os = "linux")]
        if *running == 0 {
            end_orphans();
        }
    }
}

#[cfg(target_os = "linux")]
fn end_orphans() {
    use rustix::process::{WaitOptions, kill_process, waitpid};

    /// Each round uncovers one more generation.
    const MAX_ROUNDS: usize = 16;
    for _ in 0..MAX_ROUNDS {
        let mut orphans = own_children();
        orphans.retain(|pid| kill_process(*pid, Signal::KILL).is_ok());
        if orphans.is_empty() {
            return;
        }
        for pid in orphans {
            _ = waitpid(Some(pid), WaitOptions::empty());
        }
    }
}

#[cfg(target_os = "linux")]
fn own_children() -> Vec<Pid> {
    let own = std::process::id().to_string();
    let as_child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        // The name in brackets may hold anything. After it come the state and the parent.
        let parent = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?;
        (parent == own).then_some(pid)
    };
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(as_child).collect()
}
