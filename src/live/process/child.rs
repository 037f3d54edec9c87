//! A process that we started.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Stdio;

use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::{Instant, sleep, timeout};

use super::launch::Launch;
use super::logs::{Logs, last_lines};
use super::orphans::{MARK, Running};
use super::pace::{CLEAN_UP, Farewell, GRACE, LAST_WORDS};
#[cfg(unix)]
use super::unix as system;
#[cfg(windows)]
use super::windows as system;
use crate::base::text::quoted;
use crate::io::files;
use crate::live::secrets::Secrets;
use crate::probe::{Aftermath, Breakdown};

const HASH_SEED: &str = "PYTHONHASHSEED";

pub struct Process {
    child: Child,
    /// Its process group outlives it.
    id: Option<u32>,
    logs: Logs,
    /// Some servers exit when their input ends, and waiting for a child would close it.
    idle_input: Option<ChildStdin>,
    running: Running,
    /// Until when it may run, once its input has been closed.
    deadline: Option<Instant>,
    clean_up: Vec<String>,
}

/// How a program other than a server ended.
pub struct ProgramRun {
    pub has_succeeded: bool,
    /// The end of all that it wrote.
    pub output: String,
    pub last_lines: Vec<String>,
}

impl Process {
    /// For a server that speaks on its standard input and output.
    pub async fn with_pipes(launch: &Launch) -> Result<(Self, ChildStdin, ChildStdout), Breakdown> {
        let running = Running::begin().await;
        let mut child = spawn(launch).map_err(Breakdown::Other)?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Breakdown::Other("cannot open pipes to the server".into()));
        };
        let mut logs = Logs::default();
        logs.follow(errors);
        let process = Self {
            id: child.id(),
            child,
            logs,
            idle_input: None,
            running,
            deadline: None,
            clean_up: launch.clean_up.clone(),
        };
        Ok((process, input, output))
    }

    /// For any other program, whose standard output is a log too.
    pub async fn with_logs(launch: &Launch) -> Result<Self, Breakdown> {
        let (mut process, input, output) = Self::with_pipes(launch).await?;
        process.idle_input = Some(input);
        process.logs.follow(output);
        Ok(process)
    }

    /// Resolves shortly after it exits with an error. A launcher may exit cleanly and leave the
    /// server running.
    pub async fn failed(&mut self) {
        if self
            .child
            .wait()
            .await
            .is_ok_and(|status| !status.success())
        {
            sleep(LAST_WORDS).await;
        } else {
            std::future::pending().await
        }
    }

    /// Closes its input, so that a prompt cannot hold it up.
    pub async fn exited(&mut self) {
        self.idle_input = None;
        _ = self.child.wait().await;
    }

    /// Ends what is left of a program other than a server.
    pub async fn finish(mut self, secrets: &Secrets) -> ProgramRun {
        let status = self.child.try_wait().ok().flatten();
        let now = Instant::now();
        system::end_all(self.id, &mut self.child, now).await;
        self.running.end(now).await;
        let output = self.logs.text(LAST_WORDS, secrets).await;
        ProgramRun {
            has_succeeded: status.is_some_and(|status| status.success()),
            last_lines: last_lines(&output),
            output,
        }
    }

    /// Call it when its input is closed, which is how a client asks a server to exit. Returns until
    /// when it may run.
    pub fn start_grace(&mut self) -> Instant {
        self.idle_input = None;
        *self.deadline.get_or_insert(Instant::now() + GRACE)
    }

    /// Ends it, with all that it started.
    pub async fn stop(mut self, secrets: &Secrets) -> Aftermath {
        let deadline = self.start_grace();
        let waited = Farewell::InputClosed
            .wait_for(deadline, self.child.wait())
            .await;
        let status = waited.and_then(Result::ok);
        system::end_all(self.id, &mut self.child, deadline).await;
        if let Ok(mut cleaner) = spawn(&Launch {
            words: self.clean_up,
            ..Launch::default()
        }) {
            _ = timeout(CLEAN_UP, cleaner.wait()).await;
        }
        self.running.end(deadline).await;
        Aftermath {
            exit: status.map(|status| status.to_string()),
            has_failed: status.is_some_and(|status| !status.success()),
            stderr: last_lines(&self.logs.text(LAST_WORDS, secrets).await),
            ..Aftermath::default()
        }
    }
}

fn spawn(launch: &Launch) -> Result<Child, String> {
    let Launch {
        words,
        env,
        folder,
        inheritance,
        clean_up: _,
    } = launch;
    let (program, arguments) = words.split_first().ok_or("no command was given")?;
    let folder =
        std::path::absolute(Path::new(".").join(folder)).map_err(|error| error.to_string())?;
    if !folder.is_dir() {
        let name = quoted(&files::name_of(&folder));
        return Err(format!(
            "the folder {name} does not exist, so the command cannot start there. Correct the entry's cwd"
        ));
    }
    // Systems differ on which folder a relative program is found from.
    let path = if program.contains(['/', std::path::MAIN_SEPARATOR]) {
        folder.join(program)
    } else {
        program.into()
    };
    let search_path = path_without_own_environment();
    #[cfg(windows)]
    let path = system::prepare(path, search_path.clone(), &folder);
    let mut command = Command::new(path);
    command.env_clear().envs(inheritance.variables());
    // A default that is built from a set would otherwise change its order at each start.
    if env::var_os(HASH_SEED).is_none() {
        command.env(HASH_SEED, "0");
    }
    command
        .envs(search_path.map(|folders| ("PATH", folders)))
        .envs(env)
        .env(MARK, std::process::id().to_string())
        .current_dir(folder)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    command.spawn().map_err(|error| {
        // The rest of a command that was given as one word may hold a secret.
        let (name, hint) = match program.split_once(' ') {
            Some((name, _)) => (name, "Write the command after -- without quotes around it"),
            None => (program.as_str(), "Check that it is installed and on PATH"),
        };
        format!("cannot start {}: {error}. {hint}", quoted(name))
    })
}

/// `uvx` and pre-commit put this program's own environment first on `PATH`, and its `python` lacks the server's packages.
fn path_without_own_environment() -> Option<OsString> {
    let is_hook = env::var_os("PRE_COMMIT").is_some();
    let path = env::var_os("PATH").filter(|_| is_hook || env::var_os("UV").is_some())?;
    let mut folders = env::split_paths(&path);
    let first = folders.next()?.canonicalize().ok()?;
    let environment = first
        .parent()
        .filter(|folder| folder.join("pyvenv.cfg").exists())?;
    let active = env::var_os("VIRTUAL_ENV").and_then(|folder| std::fs::canonicalize(folder).ok());
    let is_own = env::current_exe().ok()?.canonicalize().ok()?.parent() == Some(&first);
    // An active environment is the user's own, except that pre-commit activates that of its hook.
    if !is_own
        || (active.as_deref() == Some(environment)
            && !environment.to_string_lossy().contains("py_env-"))
    {
        return None;
    }
    env::join_paths(folders).ok()
}
