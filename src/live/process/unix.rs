//! Process groups. Every error that is ignored here says that a process is already gone.

use rustix::process::{
    Pid, Signal, WaitOptions, kill_process_group, test_kill_process_group, waitpgid,
};
use tokio::process::Child;
use tokio::time::{Instant, sleep, timeout};

use super::pace::{Farewell, GRACE, LAST_WORDS, POLL};

/// The group may run until `deadline`. A launcher often ends before the server that it started, so
/// each step waits for all of the group.
pub async fn end_all(id: Option<u32>, child: &mut Child, deadline: Instant) {
    let Some(group) = id.and_then(|id| Pid::from_raw(id.try_into().ok()?)) else {
        return;
    };
    if Farewell::InputClosed
        .wait_for(deadline, emptied(group, child))
        .await
        .is_some()
    {
        return;
    }
    _ = kill_process_group(group, Signal::TERM);
    if Farewell::Terminated
        .wait_for(Instant::now() + GRACE, emptied(group, child))
        .await
        .is_some()
    {
        return;
    }
    _ = kill_process_group(group, Signal::KILL);
    _ = child.start_kill();
    _ = timeout(LAST_WORDS, emptied(group, child)).await;
}

async fn emptied(group: Pid, leader: &mut Child) {
    _ = leader.wait().await;
    loop {
        // A member that has ended counts until its parent, which we may now be, takes note.
        while let Ok(Some(_)) = waitpgid(group, WaitOptions::NOHANG) {}
        if test_kill_process_group(group).is_err() {
            return;
        }
        sleep(POLL).await;
    }
}
