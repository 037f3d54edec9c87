//! Which of the example hooks for aliases a project needs.

use super::manifest::{Ecosystem, Manifest};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hook {
    TypeScript1,
    TypeScript2,
    PythonSdk,
    FastMcp,
}

impl Hook {
    pub fn all_of(ecosystem: Ecosystem) -> Vec<Self> {
        match ecosystem {
            Ecosystem::Npm => vec![Self::TypeScript1, Self::TypeScript2],
            Ecosystem::Python => vec![Self::PythonSdk, Self::FastMcp],
        }
    }

    pub fn for_manifest(manifest: &Manifest) -> Option<Self> {
        // The more particular SDK comes first, since a project may name the one beneath it too.
        let by_package = match manifest.ecosystem {
            Ecosystem::Npm => [
                ("@modelcontextprotocol/server", Self::TypeScript2),
                ("@modelcontextprotocol/sdk", Self::TypeScript1),
            ],
            Ecosystem::Python => [("fastmcp", Self::FastMcp), ("mcp", Self::PythonSdk)],
        };
        let installed = manifest
            .dependencies
            .iter()
            .map(|dependency| &dependency.name);
        let names: Vec<&String> = installed
            .chain(&manifest.development_dependencies)
            .collect();
        by_package
            .into_iter()
            .find(|(package, _)| names.iter().any(|name| name == package))
            .map(|(_, hook)| hook)
    }
}
