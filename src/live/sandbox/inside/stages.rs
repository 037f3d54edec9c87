//! Makes the namespaces.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use nix::sched::{CloneFlags, unshare};
use rustix::process::{Signal, getgid, getuid, set_parent_process_death_signal, setsid};
use rustix::thread::{CapabilitiesSecureBits, set_capabilities_secure_bits, set_no_new_privs};

use super::agent::{self, CONFINE};
use super::{filter, limits};
use crate::live::sandbox::messages::{ENTER, Feedback};

const ACT: &str = "--sandbox-act";
/// The user is this one inside.
const USER: u32 = 1_000;

/// `None` if this process is no stage of a sandbox. Call it before any thread starts.
pub fn run_stage() -> Option<ExitCode> {
    let mut words = env::args_os().skip(1);
    let outcome = match words.next()?.to_str()? {
        ENTER => enter(),
        ACT => set_parent_process_death_signal(Some(Signal::KILL))
            .map_err(io::Error::from)
            .and_then(|()| agent::run()),
        CONFINE => return Some(become_server(words.collect())),
        _ => return None,
    };
    if let Err(error) = outcome {
        _ = agent::say(&Feedback::NotSealed(error.to_string()));
    }
    Some(ExitCode::SUCCESS)
}

fn enter() -> io::Result<()> {
    close_inherited_files()?;
    // Without the terminal, nothing inside can type into it.
    setsid()?;
    let others = CloneFlags::CLONE_NEWNET
        | CloneFlags::CLONE_NEWPID
        | CloneFlags::CLONE_NEWIPC
        | CloneFlags::CLONE_NEWUTS;
    become_user(0, others)
        .map_err(|error| io::Error::other(format!("no namespaces can be made: {error}")))?;
    set_parent_process_death_signal(Some(Signal::KILL))?;
    // Only a child gets into the new namespace of processes.
    Command::new("/proc/self/exe").arg(ACT).status().map(drop)
}

/// A shell may have left a socket or a file open for us.
fn close_inherited_files() -> io::Result<()> {
    let entries = Vec::from_iter(
        fs::read_dir("/proc/self/fd")?
            .flatten()
            .map(|entry| entry.file_name()),
    );
    for name in entries {
        if let Some(number @ 3..) = name.to_str().and_then(|name| name.parse::<i32>().ok()) {
            // One of them was that of the listing.
            _ = nix::unistd::close(number);
        }
    }
    Ok(())
}

/// In a new user namespace, which has no other user.
fn become_user(id: u32, others: CloneFlags) -> io::Result<()> {
    let (user, group) = (getuid().as_raw(), getgid().as_raw());
    unshare(CloneFlags::CLONE_NEWUSER | others)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{id} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{id} {group} 1"))
}

fn become_server(words: Vec<OsString>) -> ExitCode {
    if let [variables, program, arguments @ ..] = &words[..] {
        let error = match give_up_privileges().and_then(|()| decoded(variables)) {
            Ok(variables) => Command::new(program).args(arguments).envs(variables).exec(),
            Err(error) => error,
        };
        eprintln!("cannot start {} in the sandbox: {error}", program.display());
    }
    ExitCode::FAILURE
}

fn decoded(variables: &OsString) -> io::Result<BTreeMap<String, String>> {
    let json = STANDARD
        .decode(variables.as_encoded_bytes())
        .map_err(io::Error::other)?;
    Ok(serde_json::from_slice(&json)?)
}

/// From a second user namespace, the mounts and the network of the first cannot be changed, and the
/// stand-in cannot be traced.
fn give_up_privileges() -> io::Result<()> {
    become_user(USER, CloneFlags::empty())?;
    limits::apply_to_self()?;
    set_capabilities_secure_bits(
        CapabilitiesSecureBits::NO_ROOT | CapabilitiesSecureBits::NO_ROOT_LOCKED,
    )?;
    set_no_new_privs(true)?;
    filter::apply_to_self()
}
