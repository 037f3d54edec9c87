//! A formatter that checks JSON would fail the first pull request, since it breaks lines otherwise than a snapshot.

use std::path::Path;

use ignore::gitignore::Gitignore;
use serde_json::Value;

use super::site::text_of;
use crate::base::paths;
use crate::io::files;

const BIOME_FILES: [&str; 2] = ["biome.json", "biome.jsonc"];

/// `snapshot` is a path from `root`.
pub fn formatter_advice(root: &Path, snapshot: &str) -> Vec<String> {
    let path = root.join(snapshot);
    let file_name = paths::file_name(snapshot);
    let folders: Vec<&Path> = path
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(root))
        .collect();
    let from_root = |path: &Path| files::slashed(path.strip_prefix(root).unwrap_or(path));
    let mut advice = Vec::new();

    let ignores_it = |folder: &&Path| {
        let (ignored, _) = Gitignore::new(folder.join(".prettierignore"));
        ignored
            .matched_path_or_any_parents(&path, false)
            .is_ignore()
    };
    if let Some(folder) = folders.iter().rfind(|folder| uses_prettier(folder))
        && !folders.iter().any(ignores_it)
    {
        let file = from_root(&folder.join(".prettierignore"));
        advice.push(format!(
            "Prettier would reformat the snapshot. Add this line to {file}: {file_name}"
        ));
    }
    let mut of_biome = folders
        .iter()
        .flat_map(|folder| BIOME_FILES.map(|name| folder.join(name)));
    if let Some(settings) = of_biome.find(|file| file.exists()) {
        let (text, file) = (text_of(&settings), from_root(&settings));
        let line = if text.contains("/schemas/1.") {
            format!("\"**/{file_name}\" to files.ignore")
        } else {
            format!("\"!**/{file_name}\" to files.includes, after \"**\",")
        };
        if !text.contains(file_name) {
            advice.push(format!(
                "Biome would reformat the snapshot. Add {line} in {file}."
            ));
        }
    }
    advice
}

fn uses_prettier(folder: &Path) -> bool {
    let manifest: Value = text_of(&folder.join("package.json"))
        .parse()
        .unwrap_or_default();
    let names_it = |key: &str| manifest[key].to_string().contains("prettier");
    let is_run_here = names_it("scripts")
        || names_it("lint-staged")
        || text_of(&folder.join(".pre-commit-config.yaml")).contains("id: prettier");
    let names = files::names_in(folder).unwrap_or_default();
    let is_its_file =
        |name: &String| name.starts_with(".prettier") || name.starts_with("prettier.config.");
    let has_settings = names.iter().any(is_its_file) || names_it("devDependencies");
    // The settings in the root of a workspace may serve only the packages below.
    let is_workspace =
        !manifest["workspaces"].is_null() || folder.join("pnpm-workspace.yaml").exists();
    is_run_here || (has_settings && !is_workspace)
}
