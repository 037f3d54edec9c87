//! Ends the processes that left their server's group. Nothing tells which server started one, so
//! that waits until no server runs.

use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::time::Instant;

/// Every process that we start has this variable, with our process id.
pub const MARK: &str = "MCP_EVOLUTION_PARENT";

static RUNNING: AtomicUsize = AtomicUsize::new(0);
/// Held while orphans are ended, so that a server which starts meanwhile is not taken for one.
static SWEEP: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

/// Held from before a process starts until it has ended.
pub struct Running(());

impl Running {
    pub async fn begin() -> Self {
        let _turn = SWEEP.lock().await;
        #[cfg(target_os = "linux")]
        linux::adopt_orphans();
        RUNNING.fetch_add(1, Ordering::SeqCst);
        Self(())
    }

    /// Orphans may run until `deadline`, as the process itself might.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub async fn end(self, deadline: Instant) {
        let _turn = SWEEP.lock().await;
        drop(self);
        #[cfg(target_os = "linux")]
        if RUNNING.load(Ordering::SeqCst) == 0 {
            linux::end_orphans(deadline).await;
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Ordering::SeqCst);
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::sync::LazyLock;

    use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};
    use tokio::time::{Instant, sleep, timeout};

    use crate::live::process::orphans::MARK;
    use crate::live::process::pace::{Farewell, GRACE, POLL};

    /// A shell that replaces itself with this program hands its children over, such as the `cat` of
    /// `> >(cat)`. The first process of a container gets every orphan there.
    static HAS_FOREIGN_CHILDREN: LazyLock<bool> =
        LazyLock::new(|| getpid().is_init() || !children().is_empty());

    /// From now on, a descendant whose parent ends becomes a child of this process.
    pub fn adopt_orphans() {
        LazyLock::force(&HAS_FOREIGN_CHILDREN);
        _ = rustix::process::set_child_subreaper(Some(getpid()));
    }

    pub async fn end_orphans(deadline: Instant) {
        let mut orphans = Vec::new();
        if Farewell::InputClosed
            .wait_for(deadline, emptied(&mut orphans, None))
            .await
            .is_some()
        {
            return;
        }
        let terminated = emptied(&mut orphans, Some(Signal::TERM));
        if Farewell::Terminated
            .wait_for(Instant::now() + GRACE, terminated)
            .await
            .is_none()
        {
            // Not even a kill ends one that runs as another user.
            _ = timeout(GRACE, emptied(&mut orphans, Some(Signal::KILL))).await;
        }
    }

    /// Sends each orphan the signal once, and waits until none is left.
    async fn emptied(orphans: &mut Vec<Pid>, signal: Option<Signal>) {
        let mut signalled = Vec::new();
        loop {
            // An orphan that has ended no longer shows its variables, so the list is kept.
            for child in children() {
                if !orphans.contains(&child) && is_ours(child) {
                    orphans.push(child);
                }
            }
            if orphans.is_empty() {
                return;
            }
            for pid in orphans.iter() {
                if let Some(signal) = signal
                    && !signalled.contains(pid)
                {
                    _ = kill_process(*pid, signal);
                    signalled.push(*pid);
                }
            }
            let count = orphans.len();
            orphans.retain(|pid| matches!(waitpid(Some(*pid), WaitOptions::NOHANG), Ok(None)));
            if orphans.len() == count {
                sleep(POLL).await;
            }
        }
    }

    fn is_ours(child: Pid) -> bool {
        if !*HAS_FOREIGN_CHILDREN {
            return true;
        }
        let mark = format!("{MARK}={}", std::process::id());
        let variables = std::fs::read(format!("/proc/{child}/environ")).unwrap_or_default();
        let mut variables = variables.split(|byte| *byte == 0);
        variables.any(|variable| variable == mark.as_bytes())
    }

    fn children() -> Vec<Pid> {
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
}
