//! A `package.json` or a `pyproject.toml`, as far as packing and setting up need it.

use std::collections::BTreeMap;

/// The official SDKs, and the FastMCP of each language.
const NPM_SDKS: [&str; 8] = [
    "@modelcontextprotocol/sdk",
    "@modelcontextprotocol/server",
    "@modelcontextprotocol/client",
    "@modelcontextprotocol/core",
    "@modelcontextprotocol/node",
    "@modelcontextprotocol/express",
    "@modelcontextprotocol/hono",
    "fastmcp",
];
const PYTHON_SDKS: [&str; 2] = ["mcp", "fastmcp"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ecosystem {
    #[default]
    Npm,
    Python,
}

impl Ecosystem {
    pub fn manifest_file(self) -> &'static str {
        match self {
            Self::Npm => "package.json",
            Self::Python => "pyproject.toml",
        }
    }

    pub fn is_sdk(self, name: &str) -> bool {
        match self {
            Self::Npm => NPM_SDKS.contains(&name),
            Self::Python => PYTHON_SDKS.contains(&name),
        }
    }

    /// Python's registry ignores case, and takes `-`, `_` and `.` for one another.
    pub fn normalized(self, name: &str) -> String {
        match self {
            Self::Npm => name.to_owned(),
            Self::Python => name.to_lowercase().replace(['_', '.'], "-"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub ecosystem: Ecosystem,
    /// As reports name it.
    pub file: String,
    /// Normalized. Empty if it has none.
    pub name: String,
    /// `None` also where the build computes it.
    pub version: Option<String>,
    pub is_private: bool,
    /// Whether it can be packed at all. Some manifests only list dependencies or settings.
    pub is_buildable: bool,
    /// Each installed command, with its file or function.
    pub commands: BTreeMap<String, String>,
    /// What users get with it.
    pub dependencies: Vec<Dependency>,
    /// The names of those that only its developers get.
    pub development_dependencies: Vec<String>,
    /// The names of its optional groups of dependencies.
    pub extras: Vec<String>,
    /// npm's names of the systems that it runs on. Empty for all.
    pub systems: Vec<String>,
    /// Where its source is, as far as it says.
    pub repository: Option<String>,
    /// The names of npm scripts.
    pub scripts: Vec<String>,
    /// The globs of its workspace's members, if it is the root of one. `!` leaves some out.
    pub members: Vec<String>,
    /// Such as `pnpm@10.1.0`, or `poetry`.
    pub manager: Option<String>,
    /// The versions of Node or Python that it runs on, such as `>=3.11`.
    pub runtime: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Dependency {
    /// Normalized.
    pub name: String,
    /// Such as `^1.2.0` or `>=1.20`. Empty allows any version.
    pub range: String,
    /// Where the checkout takes it from, if that is a folder.
    pub path: Option<String>,
    pub line: usize,
}

impl Manifest {
    pub fn has_script(&self, name: &str) -> bool {
        self.scripts.iter().any(|script| script == name)
    }
}
