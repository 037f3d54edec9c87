//! Jobs and process trees.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::OnceLock;

use tokio::process::{Child, Command};
use tokio::time::Instant;
use win32job::{ExtendedLimitInfo, Job};

use super::pace::Farewell;

/// Puts this process in a job that ends all its descendants with it, and finds shims such as `npx.cmd`.
pub fn prepare(program: PathBuf, search_path: Option<OsString>, folder: &Path) -> PathBuf {
    static JOB: OnceLock<Option<Job>> = OnceLock::new();
    JOB.get_or_init(|| {
        let job =
            Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close()).ok()?;
        job.assign_current_process().ok().map(|()| job)
    });
    let search_path = search_path.or_else(|| std::env::var_os("PATH"));
    which::which_in(&program, search_path, folder).unwrap_or(program)
}

/// Ends a server that still runs at `deadline`, with its children.
pub async fn end_all(id: Option<u32>, child: &mut Child, deadline: Instant) {
    _ = Farewell::InputClosed.wait_for(deadline, child.wait()).await;
    if let (Some(id), Ok(None)) = (id, child.try_wait()) {
        let mut command = Command::new("taskkill");
        command.args(["/T", "/F", "/PID", &id.to_string()]);
        _ = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
            .await;
    }
    _ = child.kill().await;
}
