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
}
