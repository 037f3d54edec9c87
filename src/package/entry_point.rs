//! Finds the server's own program in a command, behind whatever runs it.

use super::manifest::{Ecosystem, Manifest};
use crate::base::paths;

const NODE_PROGRAMS: [&str; 9] = [
    "node", "npx", "npm", "pnpm", "yarn", "tsx", "bun", "bunx", "ts-node",
];
const PYTHON_PROGRAMS: [&str; 8] = [
    "python", "py", "uv", "uvx", "pipx", "poetry", "fastmcp", "mcp",
];
const SCRIPT_ENDINGS: [&str; 7] = [".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".py"];
/// The flags of runners that take a value, which could pass for the program.
const FLAGS_WITH_VALUE: [&str; 19] = [
    "--extra",
    "--group",
    "--import",
    "--require",
    "-r",
    "--loader",
    "--env-file",
    "--directory",
    "--project",
    "--package",
    "--from",
    "--with",
    "--filter",
    "-F",
    "--prefix",
    "--dir",
    "--cwd",
    "-C",
    "--workspace",
];

const FOLDER_FLAGS: [&str; 6] = [
    "--directory",
    "--project",
    "--prefix",
    "--dir",
    "--cwd",
    "-C",
];

/// By the program that a command starts, such as `.venv/bin/python3.12`.
pub fn ecosystem_of(command: &[String]) -> Option<Ecosystem> {
    let program = command
        .iter()
        .find(|word| paths::file_name(word) != "env" && !word.contains('='))?;
    let file = program.rsplit(['/', '\\']).next()?;
    let name = file.trim_end_matches(".exe").trim_end_matches(".cmd");
    let name = name.trim_end_matches(|single: char| single.is_ascii_digit() || single == '.');
    if NODE_PROGRAMS.contains(&name) || program.contains("node_modules/") {
        Some(Ecosystem::Npm)
    } else if PYTHON_PROGRAMS.contains(&name) || program.contains("venv/") {
        Some(Ecosystem::Python)
    } else {
        None
    }
}

/// The folder that a runner is told to enter, and then the script that it runs, unless that is installed.
pub fn places_in(command: &[String]) -> Vec<&str> {
    let entry_point = EntryPoint::of(command, &Manifest::default());
    let lead = &command[..command.len() - entry_point.arguments.len()];
    let entered = lead
        .windows(2)
        .filter(|pair| FOLDER_FLAGS.contains(&pair[0].as_str()));
    let is_own = |word: &&str| !word.is_empty() && !word.contains("node_modules");
    entered
        .map(|pair| pair[1].as_str())
        .chain([entry_point.word])
        .filter(is_own)
        .collect()
}

/// The extras of a Python package that a command asks for, as `--extra mcp` or `shop[mcp]` does.
pub fn extras_in(command: &[String], manifest: &Manifest) -> Vec<String> {
    let lead = &command[..command.len() - EntryPoint::of(command, manifest).arguments.len()];
    let mut named = Vec::new();
    for (position, word) in lead.iter().enumerate() {
        if word == "--all-extras" {
            return manifest.extras.clone();
        }
        let in_brackets = word
            .split_once('[')
            .and_then(|(_, rest)| rest.split(']').next());
        let after_flag = lead
            .get(position + 1)
            .filter(|_| word == "--extra")
            .map(String::as_str);
        named.extend(
            in_brackets
                .or(after_flag)
                .or(word.strip_prefix("--extra="))
                .into_iter()
                .flat_map(|list| list.split(',')),
        );
    }
    manifest
        .extras
        .iter()
        .filter(|extra| named.contains(&extra.as_str()))
        .cloned()
        .collect()
}

#[derive(Debug, PartialEq)]
pub struct EntryPoint<'c> {
    /// A file, a module or an installed command. Empty for a script of the package manager.
    pub word: &'c str,
    /// What the server itself gets.
    pub arguments: &'c [String],
}

impl<'c> EntryPoint<'c> {
    pub fn of(command: &'c [String], manifest: &Manifest) -> Self {
        let at = |position: usize| Self {
            word: &command[position],
            arguments: &command[position + 1..],
        };
        // A program that is given by its path, and is no runner, is the server itself.
        let starts_with_path = command.first().is_some_and(|first| first.contains('/'));
        if starts_with_path && ecosystem_of(command).is_none() {
            return at(0);
        }
        for (position, word) in command.iter().enumerate() {
            let previous = position
                .checked_sub(1)
                .map_or("", |earlier| &command[earlier]);
            if word.starts_with('-') || FLAGS_WITH_VALUE.contains(&previous) {
                continue;
            }
            let is_file = SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending));
            let is_installed = manifest.commands.contains_key(paths::file_name(word));
            if is_file || is_installed || previous == "-m" || paths::file_name(previous) == "node" {
                return at(position);
            }
            if manifest.has_script(word) {
                let rest = &command[position + 1..];
                return Self {
                    word: "",
                    arguments: rest.strip_prefix(&["--".to_owned()]).unwrap_or(rest),
                };
            }
        }
        match command.first() {
            Some(_) if ecosystem_of(command).is_none() => at(0),
            _ => Self {
                word: "",
                arguments: &[],
            },
        }
    }

    /// The package's command that stands for it. `None` if that is not plain.
    pub fn installed_name<'m>(&self, manifest: &'m Manifest) -> Option<&'m str> {
        let commands = &manifest.commands;
        let is_its_file = |target: &str| {
            !self.word.is_empty() && self.word.ends_with(target.trim_start_matches("./"))
        };
        let first = commands
            .iter()
            .next()
            .filter(|(_, first)| commands.values().all(|target| target == *first));
        let chosen = commands
            .get_key_value(paths::file_name(self.word))
            .or_else(|| commands.iter().find(|(_, target)| is_its_file(target)))
            .or(first)
            // This is the one that npx and uvx run.
            .or_else(|| commands.get_key_value(paths::file_name(&manifest.name)));
        chosen.map(|(name, _)| name.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_those_after_the_entry_point() {
        let manifest = Manifest {
            commands: [("shop".into(), "dist/main.js".into())].into(),
            scripts: vec!["start".into()],
            ..Manifest::default()
        };
        let table = [
            "node --import ./trace.js dist/main.js",
            "node .",
            "npx tsx src/main.ts",
            "npm start --",
            "pnpm --filter shop run start",
            "uv --directory shop run --package shop shop",
            ".venv/bin/python -u -m shop.server",
            "env A=1 python3 server.py",
            "/usr/bin/env python3 server.py",
            "./run",
        ];
        for lead in table {
            let command: Vec<String> = format!("{lead} --config a.js")
                .split(' ')
                .map(String::from)
                .collect();
            assert_eq!(
                EntryPoint::of(&command, &manifest).arguments,
                ["--config", "a.js"],
                "{lead}"
            );
        }
    }
}
