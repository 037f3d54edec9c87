//! Raises loopback, which is the only interface.

use std::io;

use rustix::net::{
    AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, recv, send, socket_with,
};

use crate::live::stand_in::ADDRESS;

// From the kernel's `rtnetlink.h`, `netlink.h`, `if_addr.h` and `if.h`.
const NEW_LINK: u16 = 16;
const NEW_ADDRESS: u16 = 20;
const ACKNOWLEDGED_REQUEST: u16 = 0x5;
const CREATE: u16 = 0x400;
const LOCAL_ADDRESS: u16 = 2;
const IS_UP: u32 = 1;
const LOOPBACK: u32 = 1;
const HEADER_BYTES: usize = 16;

pub fn raise_loopback() -> io::Result<()> {
    // No family or type, then the interface, its flags, and which flags to change.
    let link = [0, LOOPBACK, IS_UP, IS_UP].map(u32::to_ne_bytes).concat();
    ask_kernel(NEW_LINK, 0, &link)?;

    // The family, the prefix length, no flags and any scope. Then the interface, and one attribute of 8 bytes.
    let mut address = vec![AddressFamily::INET.as_raw() as u8, 32, 0, 0];
    address.extend(LOOPBACK.to_ne_bytes());
    address.extend([8, LOCAL_ADDRESS].map(u16::to_ne_bytes).concat());
    address.extend(ADDRESS.octets());
    ask_kernel(NEW_ADDRESS, CREATE, &address)
}

fn ask_kernel(kind: u16, flags: u16, body: &[u8]) -> io::Result<()> {
    let mut message = Vec::from(((HEADER_BYTES + body.len()) as u32).to_ne_bytes());
    message.extend(
        [kind, flags | ACKNOWLEDGED_REQUEST]
            .map(u16::to_ne_bytes)
            .concat(),
    );
    message.resize(HEADER_BYTES, 0);
    message.extend(body);
    let socket = socket_with(
        AddressFamily::NETLINK,
        SocketType::RAW,
        SocketFlags::CLOEXEC,
        None,
    )?;
    send(&socket, &message, SendFlags::empty())?;

    let mut answer = [0; HEADER_BYTES + 4];
    recv(&socket, &mut answer, RecvFlags::empty())?;
    let [.., a, b, c, d] = answer;
    match i32::from_ne_bytes([a, b, c, d]) {
        0 => Ok(()),
        code => Err(io::Error::from_raw_os_error(-code)),
    }
}
