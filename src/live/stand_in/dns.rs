//! Gives every host name the stand-in's address.

use std::net::Ipv4Addr;

use simple_dns::rdata::RData;
use simple_dns::{CLASS, Packet, PacketFlag, ResourceRecord, TYPE};
use tokio::net::UdpSocket;

/// The sandbox's loopback has it too. Servers that fetch pages refuse an address that looks private.
pub const ADDRESS: Ipv4Addr = Ipv4Addr::new(11, 0, 0, 1);
const LIFETIME_SECONDS: u32 = 3_600;

pub async fn answer_all(socket: UdpSocket) {
    let mut query = [0; 4_096];
    while let Ok((length, client)) = socket.recv_from(&mut query).await {
        if let Some(reply) = reply_to(&query[..length]) {
            _ = socket.send_to(&reply, client).await;
        }
    }
}

/// Any other question than that for an IPv4 address has no answers.
fn reply_to(query: &[u8]) -> Option<Vec<u8>> {
    let query = Packet::parse(query).ok()?;
    let mut reply = Packet::new_reply(query.id());
    reply.set_flags(
        PacketFlag::AUTHORITATIVE_ANSWER
            | PacketFlag::RECURSION_DESIRED
            | PacketFlag::RECURSION_AVAILABLE,
    );
    for question in query.questions {
        if question.qtype == TYPE::A.into() {
            let address = RData::A(ADDRESS.into());
            reply.answers.push(ResourceRecord::new(
                question.qname.clone(),
                CLASS::IN,
                LIFETIME_SECONDS,
                address,
            ));
        }
        reply.questions.push(question);
    }
    reply.build_bytes_vec().ok()
}
