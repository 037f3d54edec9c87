//! Starts a server, and leaves nothing of it running.

use std::env;
use std::ffi::OsString;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::connection::Launch;
use crate::base::text::{clip, quoted};
use crate::io::secrets::Secrets;

const GRACE: Duration = Duration::from_millis(250);
const TAIL_BYTES: usize = 64 << 10;
const TAIL_LINES: usize = 15;

#[derive(Default)]
pub struct Supervisor {
    server: Option<Server>,
}

struct Server {
    child: Child,
    /// Its process group outlives it.
    id: Option<u32>,
    stderr: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Supervisor {
    pub fn start(
        &mut self,
        Launch { words, env, folder }: &Launch,
    ) -> Result<(ChildStdin, ChildStdout), String> {
        let (program, arguments) = words.split_first().ok_or("no command was given")?;
        let folder = std::path::absolute(std::path::Path::new(".").join(folder))
            .map_err(|error| error.to_string())?;
        // Systems differ on which folder a relative program is found from.
        let path = if program.contains(['/', std::path::MAIN_SEPARATOR]) {
            folder.join(program)
        } else {
            program.into()
        };
        let search_path = path_before_uvx();
        #[cfg(windows)]
        let path = windows::prepare(path, search_path.clone(), &folder);
        let mut command = Command::new(path);
        command.envs(search_path.map(|folders| ("PATH", folders)));
        command.envs(env).current_dir(folder);
        command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        #[cfg(unix)]
        unix::prepare(&mut command);
        let hint = if program.contains(' ') {
            "Write the command after -- without quotes around it"
        } else {
            "Check that it is installed and on PATH"
        };
        let mut child = command.spawn().map_err(|error| {
            format!(
                "cannot start {}: {error}. {hint}",
                quoted(program.split(' ').next().unwrap_or_default())
            )
        })?;
        let (Some(input), Some(output), Some(mut errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err("cannot open pipes to the server".into());
        };
        let stderr = Arc::new(Mutex::new(Vec::new()));
        let tail = stderr.clone();
        let reader = tokio::spawn(async move {
            let mut chunk = vec![0; TAIL_BYTES];
            while let Ok(length @ 1..) = errors.read(&mut chunk).await
                && let Ok(mut tail) = tail.lock()
            {
                tail.extend_from_slice(&chunk[..length]);
                let excess = tail.len().saturating_sub(TAIL_BYTES);
                tail.drain(..excess);
            }
        });
        self.server = Some(Server {
            id: child.id(),
            child,
            stderr,
            reader,
        });
        Ok((input, output))
    }

    /// Resolves shortly after the server exits with an error. A launcher may exit cleanly and leave it running.
    pub async fn failed(&mut self) {
        if let Some(server) = &mut self.server
            && server
                .child
                .wait()
                .await
                .is_ok_and(|status| !status.success())
        {
            return sleep(GRACE).await;
        }
        std::future::pending().await
    }

    /// Ends the server and all that it started. Returns what an error message should add about it.
    pub async fn stop(&mut self, secrets: &Secrets) -> String {
        let Some(mut server) = self.server.take() else {
            return String::new();
        };
        let status = timeout(GRACE, server.child.wait())
            .await
            .ok()
            .and_then(Result::ok);
        #[cfg(unix)]
        unix::end_group(server.id, &mut server.child).await;
        #[cfg(windows)]
        windows::end_tree(server.id.filter(|_| status.is_none())).await;
        _ = server.child.kill().await;
        #[cfg(target_os = "linux")]
        unix::end_orphans();
        _ = timeout(GRACE, server.reader).await;

        let stderr = server
            .stderr
            .lock()
            .map(|bytes| redacted_tail(&bytes, secrets))
            .unwrap_or_default();
        let lines: Vec<_> = stderr
            .trim_end()
            .lines()
            .map(|line| format!("\n  | {}", clip(line, 1_000)))
            .collect();
        let tail = lines[lines.len().saturating_sub(TAIL_LINES)..].concat();
        let exit = status
            .filter(|status| !status.success())
            .map(|status| format!(" It ended with {status}."))
            .unwrap_or_default();
        if tail.is_empty() {
            exit
        } else {
            format!("{exit} The end of its stderr:{tail}")
        }
    }
}

/// A full buffer may start in the middle of a secret, which could then not be found.
fn redacted_tail(bytes: &[u8], secrets: &Secrets) -> String {
    let text = secrets.redact(&String::from_utf8_lossy(bytes));
    let start = if bytes.len() < TAIL_BYTES {
        0
    } else {
        secrets.longest_bytes()
    };
    text[text.ceil_char_boundary(start)..].to_owned()
}

/// `uvx` puts this program's own environment first on `PATH`, and its `python` lacks the server's packages.
fn path_before_uvx() -> Option<OsString> {
    let path = env::var_os("UV").and(env::var_os("PATH"))?;
    let mut folders = env::split_paths(&path);
    let first = folders.next()?.canonicalize().ok()?;
    let environment = first
        .parent()
        .filter(|folder| folder.join("pyvenv.cfg").exists())?;
    let active = env::var_os("VIRTUAL_ENV").and_then(|folder| std::fs::canonicalize(folder).ok());
    let is_own = env::current_exe().ok()?.canonicalize().ok()?.parent() == Some(&first);
    env::join_paths(folders)
        .ok()
        .filter(|_| is_own && active.as_deref() != Some(environment))
}

/// Resolves on Ctrl-C, and on the signals with which a runner or a closing terminal ends a job.
pub async fn interrupted() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let kinds = [
            SignalKind::interrupt(),
            SignalKind::terminate(),
            SignalKind::hangup(),
        ];
        if let Ok(mut signals) = kinds.into_iter().map(signal).collect::<Result<Vec<_>, _>>() {
            futures::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv())))
                .await;
            return;
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

/// Every error ignored here says that the process is already gone.
#[cfg(unix)]
mod unix {
    use rustix::process::{Pid, Signal, kill_process_group};

    use super::{Child, Command, GRACE, timeout};

    pub fn prepare(command: &mut Command) {
        command.process_group(0);
        // Whatever leaves the group becomes a child of this process when its parent ends.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    }

    pub async fn end_group(id: Option<u32>, child: &mut Child) {
        let Some(group) = id.and_then(|id| Pid::from_raw(id.try_into().ok()?)) else {
            return;
        };
        _ = kill_process_group(group, Signal::TERM);
        _ = timeout(GRACE, child.wait()).await;
        _ = kill_process_group(group, Signal::KILL);
    }

    #[cfg(target_os = "linux")]
    pub fn end_orphans() {
        let own = std::process::id().to_string();
        let orphan = |entry: std::fs::DirEntry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
            (stat.rsplit_once(')')?.1.split_whitespace().nth(1)? == own).then_some(pid)
        };
        // Each round uncovers one more generation.
        for _ in 0..16 {
            let orphans = std::fs::read_dir("/proc")
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(orphan);
            let killed: Vec<Pid> = orphans
                .filter(|pid| rustix::process::kill_process(*pid, Signal::KILL).is_ok())
                .collect();
            if killed.is_empty() {
                break;
            }
            killed.into_iter().for_each(|pid| {
                _ = rustix::process::waitpid(Some(pid), rustix::process::WaitOptions::empty())
            });
        }
    }
}

#[cfg(windows)]
mod windows {
    use std::path::{Path, PathBuf};
    use std::sync::OnceLock;

    use win32job::{ExtendedLimitInfo, Job};

    use super::{Command, OsString, Stdio, env};

    /// Puts this process in a job that ends all its descendants with it, and finds shims such as `npx.cmd`.
    pub fn prepare(program: PathBuf, search_path: Option<OsString>, folder: &Path) -> PathBuf {
        static JOB: OnceLock<Option<Job>> = OnceLock::new();
        JOB.get_or_init(|| {
            let job =
                Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
                    .ok()?;
            job.assign_current_process().ok().map(|()| job)
        });
        which::which_in(
            &program,
            search_path.or_else(|| env::var_os("PATH")),
            folder,
        )
        .unwrap_or(program)
    }

    /// Ends a server that still runs, with its children, before the next one starts.
    pub async fn end_tree(id: Option<u32>) {
        if let Some(id) = id {
            let mut command = Command::new("taskkill");
            _ = command
                .args(["/T", "/F", "/PID", &id.to_string()])
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status()
                .await;
        }
    }
}
