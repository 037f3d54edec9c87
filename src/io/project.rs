//! What kind of project a folder holds, so that a workflow can build its server.

use std::path::Path;

use crate::model::toolchain::Toolchain;

/// The toolchain in the current folder, and the command that builds the server if it needs one.
pub fn detect(command: &[String]) -> (Toolchain, Option<String>) {
    let has = |file: &str| Path::new(file).exists();
    let program = command.first().map_or("", String::as_str);
    let name = Path::new(program)
        .file_stem()
        .and_then(|it| it.to_str())
        .unwrap_or_default();
    let is_python = name.starts_with("python") || ["uv", "uvx", "fastmcp"].contains(&name);
    let is_node = ["node", "npx", "npm", "pnpm", "yarn", "tsx"].contains(&name);
    let has_python = has("pyproject.toml") || has("requirements.txt") || has("setup.py");
    let is_own = program.contains('/')
        && Path::new(program).is_relative()
        && program
            .chars()
            .all(|it| it.is_alphanumeric() || "/._-".contains(it));

    if is_node || (has("package.json") && !is_python && !has("go.mod") && !has("Cargo.toml")) {
        let (toolchain, manager) = match () {
            () if has("pnpm-lock.yaml") => (Toolchain::Pnpm, "pnpm"),
            () if has("yarn.lock") => (Toolchain::Yarn, "yarn"),
            () => (Toolchain::Npm, "npm"),
        };
        let install = match toolchain {
            _ if !has("package.json") => return (toolchain, None),
            Toolchain::Npm if has("package-lock.json") => "npm ci".to_owned(),
            Toolchain::Npm => "npm install".to_owned(),
            _ => format!("corepack enable && {manager} install"),
        };
        let manifest: Option<serde_json::Value> = std::fs::read("package.json")
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok());
        let builds = manifest.is_some_and(|it| it["scripts"]["build"].is_string());
        (
            toolchain,
            Some(if builds {
                format!("{install} && {manager} run build")
            } else {
                install
            }),
        )
    } else if has("uv.lock") || name.starts_with("uv") {
        (
            Toolchain::Uv,
            has("pyproject.toml")
                .then(|| "uv sync && echo \"$PWD/.venv/bin\" >> \"$GITHUB_PATH\"".into()),
        )
    } else if is_python || (has_python && !has("go.mod") && !has("Cargo.toml")) {
        let install = if has("requirements.txt") {
            "pip install -r requirements.txt"
        } else {
            "pip install ."
        };
        let environment = program
            .split_once("/bin/")
            .filter(|_| is_own)
            .map(|(folder, _)| format!("python -m venv {folder} && {folder}/bin/"));
        (
            Toolchain::Pip,
            has_python.then(|| environment.unwrap_or_default() + install),
        )
    } else if has("go.mod") {
        (
            Toolchain::Go,
            Some(if is_own {
                format!("go build -o {program} .")
            } else {
                "go build ./...".into()
            }),
        )
    } else if has("Cargo.toml") {
        let is_release = command.iter().any(|word| word.contains("release"));
        (
            Toolchain::Rust,
            Some(
                if is_release {
                    "cargo build --release"
                } else {
                    "cargo build"
                }
                .into(),
            ),
        )
    } else {
        (Toolchain::Unknown, None)
    }
}
