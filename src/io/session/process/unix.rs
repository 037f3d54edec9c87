//! Process groups. Every error that is ignored here says that a process is already gone.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

pub fn prepare(command: &mut Command) {
    command.process_group(0);
    // Whatever leaves the group becomes a child of this process when its parent ends.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

pub async fn end_all(id: Option<u32>, child: &mut Child, grace: Duration) {
    if let Some(group) = id.and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
        _ = kill_process_group(group, Signal::TERM);
        _ = tokio::time::timeout(grace, child.wait()).await;
        _ = kill_process_group(group, Signal::KILL);
    }
    _ = child.kill().await;
    #[cfg(target_os = "linux")]
    end_orphans();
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
