//! The steps for a project in Go or in Rust.

use std::path::{Path, PathBuf};

use super::site::{StartSite, shell_word, text_of};
use crate::io::files;
use crate::model::workflow::WorkflowStep;

/// `module` is the folder of `go.mod`.
pub fn go(site: &StartSite<'_>, module: &Path) -> Vec<WorkflowStep> {
    let setup = WorkflowStep::action(
        "actions/setup-go@v6",
        "go-version-file",
        site.path_from_root(&module.join("go.mod")),
    );
    if site.program() == "go" {
        // Compiling must not count toward the server's time to start.
        return vec![setup, site.shell("go build ./...", module)];
    }
    let Some(main) = main_package(module, site.program()) else {
        return vec![
            setup,
            WorkflowStep::Marked(format!("Build {} from its main package", site.command[0])),
        ];
    };
    let package = Path::new(".").join(main.strip_prefix(module).unwrap_or(&main));
    let package = shell_word(files::slashed(&package).trim_end_matches('/'));
    let line = if site.command[0].contains('/') {
        let start = site.folder.strip_prefix(module).unwrap_or(Path::new(""));
        format!(
            "go build -o {} {package}",
            shell_word(&files::slashed(&start.join(&site.command[0])))
        )
    } else {
        format!("go install {package}")
    };
    vec![setup, site.shell(line, module)]
}

/// The one that has the program's name, or else the only one, in the module's root or under `cmd/`.
fn main_package(module: &Path, program: &str) -> Option<PathBuf> {
    let commands = std::fs::read_dir(module.join("cmd"))
        .into_iter()
        .flatten()
        .flatten();
    let mut folders: Vec<PathBuf> = commands.map(|entry| entry.path()).collect();
    folders.extend([module.to_owned(), module.join("cmd")]);
    folders.retain(|folder| {
        let mut names = files::names_in(folder).unwrap_or_default().into_iter();
        names.any(|name| {
            name.ends_with(".go") && text_of(&folder.join(name)).contains("\nfunc main(")
        })
    });
    match folders.iter().find(|folder| folder.ends_with(program)) {
        Some(named) => Some(named.clone()),
        None if folders.len() == 1 => folders.pop(),
        None => None,
    }
}

/// The runners have rustup, which reads `rust-toolchain.toml`. `package` is the folder of a `Cargo.toml`.
pub fn rust(site: &StartSite<'_>, package: &Path) -> Vec<WorkflowStep> {
    if site.program() == "cargo" {
        let of_cargo = site.command.iter().take_while(|word| *word != "--");
        let words: Vec<String> = of_cargo
            .map(|word| {
                if word == "run" {
                    "build".into()
                } else {
                    shell_word(word)
                }
            })
            .collect();
        return vec![site.shell(words.join(" "), &site.folder)];
    }
    if !site.command[0].contains('/') {
        return vec![site.shell("cargo install --path .", package)];
    }
    let profile = match Path::new(&site.command[0])
        .parent()
        .and_then(Path::file_name)
        .and_then(|name| name.to_str())
    {
        Some("debug") => "",
        Some("release") => " --release",
        _ => return vec![WorkflowStep::Marked(format!("Build {}", site.command[0]))],
    };
    vec![site.shell(
        format!(
            "cargo build{profile} --workspace --bin {}",
            shell_word(site.program())
        ),
        package,
    )]
}
