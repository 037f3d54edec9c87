//! Shuts the two ways out that no namespace covers: the kernel's store of keys, and the sockets of a
//! virtual machine to its host.

use std::collections::BTreeMap;
use std::io;

use nix::libc;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

pub fn apply_to_self() -> io::Result<()> {
    let program = program().map_err(io::Error::other)?;
    seccompiler::apply_filter(&program).map_err(io::Error::other)
}

fn program() -> Result<BpfProgram, BackendError> {
    let is_to_host = SeccompCondition::new(
        0,
        SeccompCmpArgLen::Dword,
        SeccompCmpOp::Eq,
        libc::AF_VSOCK as u64,
    )?;
    let refused = BTreeMap::from([
        (libc::SYS_socket, vec![SeccompRule::new(vec![is_to_host])?]),
        // A ring can open sockets too. Runtimes do without one, as they must in Docker.
        (libc::SYS_io_uring_setup, Vec::new()),
        (libc::SYS_keyctl, Vec::new()),
        (libc::SYS_add_key, Vec::new()),
        (libc::SYS_request_key, Vec::new()),
    ]);
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    SeccompFilter::new(
        refused,
        SeccompAction::Allow,
        refusal,
        std::env::consts::ARCH.try_into()?,
    )?
    .try_into()
}
