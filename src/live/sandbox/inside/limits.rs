//! Keeps a runaway server from harming the machine.

use std::time::Duration;
use std::{fs, io};

use rustix::process::{Pid, Resource, Rlimit, Signal, getpid, kill_process_group, setrlimit};

use crate::io::console::variable;
use crate::live::sandbox::environment::{MAX_MIB, MAX_PROCESSES};

const THREADS_OF_PROCESS: u64 = 8;
const POLL: Duration = Duration::from_millis(25);

fn limit(name: &str, usual: u64) -> u64 {
    variable(name)
        .and_then(|text| text.parse().ok())
        .filter(|limit| *limit > 0)
        .unwrap_or(usual)
}

/// For all that is written.
pub fn mebibytes() -> u64 {
    limit(MAX_MIB, 1_024)
}

fn processes() -> u64 {
    limit(MAX_PROCESSES, 256)
}

pub fn apply_to_self() -> io::Result<()> {
    let at_most = |limit| Rlimit {
        current: Some(limit),
        maximum: Some(limit),
    };
    setrlimit(Resource::Core, at_most(0))?;
    // It fails only if the limit is lower already.
    _ = setrlimit(
        Resource::Nproc,
        at_most(processes().saturating_mul(THREADS_OF_PROCESS)),
    );
    // If memory runs out, the kernel ends this first.
    fs::write("/proc/self/oom_score_adj", "1000")
}

/// The kernel's own limit does not bind root, who is the usual user in a container.
pub fn watch_processes() {
    let most = processes();
    std::thread::spawn(move || {
        loop {
            let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
            let running =
                entries.filter(|entry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit());
            if running.count() as u64 > most {
                kill_all_others();
            }
            std::thread::sleep(POLL);
        }
    });
}

pub fn kill_all_others() {
    // For the first process of a namespace, "group 1" means all the others there.
    if getpid().is_init() {
        _ = kill_process_group(Pid::INIT, Signal::KILL);
    }
}
