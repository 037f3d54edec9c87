//! Reads the files that may name a server's items, such as allow-lists and skills.

use std::cell::OnceCell;
use std::sync::Arc;

use super::tree::Tree;
use crate::base::document::Document;
use crate::base::outline::Outline;
use crate::base::{encoding, paths};
use crate::gate::{CallerFiles, ack};
use crate::model::config;
use crate::model::glob::Glob;

const DEFAULT_GLOBS: &[&str] = &[
    "**/{SKILL,AGENTS,CLAUDE,GEMINI}.md",
    "**/{.claude,.cursor,.codex,.gemini,.roo,.windsurf,skills}/**/*.{md,mdc,json,toml,yaml,yml}",
    "**/{.mcp.json,.cursorrules,.vscode/mcp.json,.vscode/settings.json,claude_desktop_config.json}",
    ".github/{copilot-instructions.md,prompts/**,agents/**,chatmodes/**,instructions/**}",
    ".github/workflows/claude*.{yml,yaml}",
    "**/{opencode.json,opencode.jsonc,.zed/settings.json,.devin/*.json,.github/mcp.json}",
    "**/{README,README.*,Readme.md,readme.md}",
    "**/docs/**/*.{md,mdx,rst,adoc,txt}",
    "**/{cases,evals,eval}/**/*.{yaml,yml}",
];
/// Files with these names are right to name what is gone.
const HISTORY_NAMES: [&str; 11] = [
    "changelog",
    "changes",
    "history",
    "news",
    "release",
    "releases",
    "migration",
    "migrations",
    "migrating",
    "upgrade",
    "upgrading",
];
/// Larger files are data, not something that a person keeps by hand.
const MAX_BYTES: usize = 4 << 20;

pub struct ReferenceFiles {
    tree: Tree,
    /// From the root of the tree. `None` for the usual agent files.
    globs: Option<Vec<Glob>>,
    /// Several rules search the same files.
    documents: OnceCell<Vec<Arc<Document>>>,
}

impl CallerFiles for ReferenceFiles {
    fn read(&self) -> Vec<Arc<Document>> {
        self.documents.get_or_init(|| self.load()).clone()
    }
}

impl ReferenceFiles {
    pub fn new(tree: Tree, globs: Option<Vec<Glob>>) -> Self {
        Self {
            tree,
            globs,
            documents: OnceCell::new(),
        }
    }

    fn load(&self) -> Vec<Arc<Document>> {
        let globs = match &self.globs {
            Some(named) => named.clone(),
            None => DEFAULT_GLOBS
                .iter()
                .flat_map(|glob| Glob::for_paths(glob))
                .collect(),
        };
        let mut documents = Vec::new();
        for path in self.tree.paths() {
            let is_named = globs
                .iter()
                .any(|glob| glob.matches(&path) || paths::is_below(&path, glob.as_str()));
            // A file that cannot be read names nothing, and no verdict rests on it.
            if is_named
                && !is_history(&path)
                && let Ok(Some(bytes)) = self.tree.read(&path)
                && bytes.len() <= MAX_BYTES
            {
                documents.push(Document::outlined(
                    &path,
                    encoding::decode_lossy(&bytes),
                    Outline::default(),
                ));
            }
        }
        documents
    }
}

fn is_history(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_known = |word: &str| {
        HISTORY_NAMES
            .iter()
            .any(|known| word.eq_ignore_ascii_case(known))
    };
    let stem = name.split(['.', '-', '_']).next().unwrap_or(name);
    // In lower case, `release.md` is as likely a prompt about releasing, unless it is part of a manual.
    let is_document = !stem.starts_with(char::is_lowercase) || stem == "changelog";
    let mut in_manual = path.split('/').skip_while(|folder| *folder != "docs");
    let has_history_name = (is_document && is_known(stem))
        || in_manual.any(|step| step.split(['.', '-', '_']).any(is_known));
    has_history_name
        || path.contains(".changeset/")
        || path.contains(ack::FILE)
        || name == config::FILE
}
