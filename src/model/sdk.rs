//! The SDKs whose ways of matching a resource template are known.

use super::item::{Item, Kind};
use super::server::Server;
use super::uri_template::{MatchRules, UriTemplate};
use crate::base::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sdk {
    TypeScript,
    Python,
    FastMcp,
}

const JAVASCRIPT_PROGRAMS: [&str; 8] = ["node", "npx", "npm", "pnpm", "yarn", "tsx", "bun", "deno"];
const PYTHON_PROGRAMS: [&str; 5] = ["python", "uv", "uvx", "pipx", "poetry"];

impl Sdk {
    pub const ALL: [Self; 3] = [Self::TypeScript, Self::Python, Self::FastMcp];

    pub fn name(self) -> &'static str {
        match self {
            Self::TypeScript => "the TypeScript SDK",
            Self::Python => "the Python SDK",
            Self::FastMcp => "FastMCP",
        }
    }

    pub fn match_rules(self) -> MatchRules {
        MatchRules {
            takes_commas: self == Self::FastMcp,
            star_takes_slashes: self == Self::FastMcp,
            plus_takes_slashes: self != Self::FastMcp,
            query_is_optional: self != Self::TypeScript,
        }
    }

    /// Those that a server may use, by the program that starts it.
    pub fn started_by(command: &[String]) -> Vec<Self> {
        let file = paths::file_name(command.first().map_or("", String::as_str));
        let program = file
            .split(|single: char| !single.is_ascii_alphabetic())
            .next()
            .unwrap_or_default();
        if JAVASCRIPT_PROGRAMS.contains(&program) {
            vec![Self::TypeScript]
        } else if PYTHON_PROGRAMS.contains(&program) {
            vec![Self::Python, Self::FastMcp]
        } else if program == "fastmcp" {
            vec![Self::FastMcp]
        } else {
            Self::ALL.to_vec()
        }
    }

    /// Those among `possible` that could have written a snapshot. Never empty.
    pub fn behind(server: &Server, possible: &[Self]) -> Vec<Self> {
        let is_signed = |item: &Item| {
            let meta = &item.definition.0["_meta"];
            meta["fastmcp"].is_object() || meta["_fastmcp"].is_object()
        };
        if server.listed().any(is_signed) {
            return vec![Self::FastMcp];
        }
        let explodes = |item: &Item| {
            UriTemplate::parse(&item.id.name).is_ok_and(|template| template.has_star())
        };
        let mut sdks = possible.to_vec();
        // The Python SDK refuses `{path*}`, so a server that lists one does not use it.
        if server.items(Kind::ResourceTemplate).iter().any(explodes) {
            sdks.retain(|sdk| *sdk != Self::Python);
        }
        sdks
    }
}
