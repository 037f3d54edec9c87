//! Notes the ports at which the kernel refuses a connection, such as a database's.

use std::io;

use rustix::net::{AddressFamily, SocketFlags, SocketType, ipproto, socket_with};
use tokio::net::UdpSocket;

use super::log::Log;

const RESET_AND_ACKNOWLEDGE: u8 = 0x14;

/// A raw socket gets a copy of each TCP segment in the sandbox. It is read like one for datagrams.
pub fn listen() -> io::Result<UdpSocket> {
    let flags = SocketFlags::NONBLOCK | SocketFlags::CLOEXEC;
    let raw = socket_with(
        AddressFamily::INET,
        SocketType::RAW,
        flags,
        Some(ipproto::TCP),
    )?;
    UdpSocket::from_std(raw.into())
}

/// `own_port` is that of a server on HTTP, which is closed until it has started.
pub async fn note_all(socket: UdpSocket, log: Log, own_port: Option<u16>) {
    let mut packet = [0; 80];
    while socket.recv(&mut packet).await.is_ok() {
        let segment = &packet[usize::from(packet[0] & 0xf) * 4..];
        let port = u16::from_be_bytes([segment[0], segment[1]]);
        // The reset of an open connection has a sequence number.
        let is_refusal = segment[13] == RESET_AND_ACKNOWLEDGE && segment[4..8] == [0; 4];
        if is_refusal && Some(port) != own_port {
            log.hear_closed_port(port);
        }
    }
}
