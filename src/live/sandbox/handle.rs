//! A sandbox, from the outside.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::environment;
use super::messages::{ENTER, Feedback, HomeFiles, Order, Setup};
use crate::base::error::{Error, Result};
use crate::live::interrupts::Interrupts;
use crate::rehearsal::{CallRecord, PlannedCall, Start};

const POLL: Duration = Duration::from_millis(50);
/// Beyond the time-outs that the sandbox keeps itself.
const LEEWAY: Duration = Duration::from_secs(30);

/// Dropping it ends every process in it, and with them all that they wrote. It must not outlive its thread.
pub struct Sandbox {
    child: Child,
    lines: Receiver<String>,
    start_timeout: Duration,
}

impl Sandbox {
    /// Starts the server in a new sandbox.
    pub fn start(setup: &Setup, timeout: Duration) -> Result<(Self, Start)> {
        if !cfg!(target_os = "linux") {
            return Err(Error::Unavailable(
                "a rehearsal needs Linux, so no tool was called here. The job in your workflow runs it.".into(),
            ));
        }
        Interrupts::check()?;
        let mut command = Command::new("/proc/self/exe");
        command
            .arg(ENTER)
            .env_clear()
            .envs(environment::variables(&setup.view));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command
            .spawn()
            .map_err(|error| not_sealed(&error.to_string()))?;
        let output = BufReader::new(child.stdout.take().expect("it was asked for"));
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output
                .lines()
                .map_while(std::io::Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        let mut sandbox = Self {
            child,
            lines,
            start_timeout: timeout,
        };
        match sandbox.order(&Order::Start(Box::new(setup.clone()), timeout), timeout)? {
            Feedback::Started(start) => Ok((sandbox, start)),
            Feedback::NotSealed(cause) => Err(not_sealed(&cause)),
            _ => Err(lost()),
        }
    }

    /// A server that an earlier call has ended is started again first.
    pub fn call(&mut self, call: &PlannedCall, timeout: Duration) -> Result<CallRecord> {
        let order = Order::Call {
            tool: call.tool.clone(),
            arguments: call.arguments.value.clone(),
            reply: call.reply,
            timeout,
        };
        match self.order(&order, self.start_timeout + timeout)? {
            Feedback::Called(record) => Ok(record),
            _ => Err(lost()),
        }
    }

    /// Returns what the server has left in its home folder.
    pub fn stop(mut self) -> Result<HomeFiles> {
        match self.order(&Order::Stop, Duration::ZERO)? {
            Feedback::Stopped(files) => Ok(files),
            _ => Err(lost()),
        }
    }

    fn order(&mut self, order: &Order, timeout: Duration) -> Result<Feedback> {
        let line = serde_json::to_string(order).map_err(|error| not_sealed(&error.to_string()))?;
        if let Some(input) = &mut self.child.stdin {
            // If the sandbox has ended, its last line says why.
            _ = writeln!(input, "{line}");
        }
        let deadline = Instant::now() + timeout + LEEWAY;
        while Instant::now() < deadline {
            Interrupts::check()?;
            match self.lines.recv_timeout(POLL) {
                Ok(line) => return serde_json::from_str(&line).map_err(|_| lost()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Err(lost())
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn lost() -> Error {
    Error::Unavailable(
        "the sandbox stopped answering, perhaps for lack of memory. Run it again.".into(),
    )
}

fn not_sealed(cause: &str) -> Error {
    let is_on =
        |setting: &str| std::fs::read_to_string(setting).is_ok_and(|value| value.trim() == "1");
    let remedy = if ["/.dockerenv", "/run/.containerenv"]
        .iter()
        .any(|mark| Path::new(mark).exists())
    {
        "Run this container with --privileged. In a `container:` job, that is `options: --privileged`."
    } else if is_on("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") {
        "AppArmor limits user namespaces here. Give this program a profile with `userns,`, or on a throwaway machine run \
         `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`."
    } else {
        "It needs Linux 5.11 or later, with user namespaces. Check that `sysctl user.max_user_namespaces` is above 0."
    };
    Error::Unavailable(format!(
        "the sandbox cannot be set up, so no tool was called: {cause}. {remedy}"
    ))
}
