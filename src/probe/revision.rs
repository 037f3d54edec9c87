//! The revisions of the protocol.

use strum::VariantArray;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub enum Revision {
    November2024,
    March2025,
    June2025,
    November2025,
    July2026,
}

/// How a client opens. A server may offer either way, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    /// With `initialize`, which starts a session.
    Handshake,
    /// With `server/discover`. Each request then says for itself who sends it.
    Stateless,
}

impl Revision {
    pub fn date(self) -> &'static str {
        match self {
            Self::November2024 => "2024-11-05",
            Self::March2025 => "2025-03-26",
            Self::June2025 => "2025-06-18",
            Self::November2025 => "2025-11-25",
            Self::July2026 => "2026-07-28",
        }
    }

    pub fn dated(date: &str) -> Option<Self> {
        Self::VARIANTS
            .iter()
            .copied()
            .find(|revision| revision.date() == date)
    }

    pub fn era(self) -> Era {
        if self < Self::July2026 {
            Era::Handshake
        } else {
            Era::Stateless
        }
    }
}

impl Era {
    pub fn newest(self) -> Revision {
        match self {
            Self::Handshake => Revision::November2025,
            Self::Stateless => Revision::July2026,
        }
    }
}
