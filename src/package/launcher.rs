//! The words of a command that say what it runs. Unlike the others, none of them can be a password.

use crate::base::paths;

/// Each program, with the subcommands that may lead to what it runs.
const LAUNCHERS: [(&str, &[&str]); 19] = [
    ("node", &[]),
    ("tsx", &[]),
    ("npx", &["tsx"]),
    ("bunx", &[]),
    ("npm", &["exec", "run"]),
    ("pnpm", &["dlx", "exec", "run"]),
    ("yarn", &["dlx", "run"]),
    ("bun", &["x", "run"]),
    ("deno", &["run"]),
    ("python", &[]),
    ("uvx", &[]),
    ("uv", &["tool", "run", "python", "fastmcp", "mcp"]),
    ("pipx", &["run"]),
    ("poetry", &["run", "python"]),
    ("fastmcp", &["run"]),
    ("docker", &["run"]),
    ("podman", &["run"]),
    ("go", &["run"]),
    ("cargo", &["run"]),
];
const SWITCHES: [&str; 12] = [
    "-y",
    "--yes",
    "-q",
    "--quiet",
    "--silent",
    "-i",
    "--interactive",
    "--rm",
    "--init",
    "-u",
    "-m",
    "--",
];
const FLAGS_WITH_PACKAGE: [&str; 3] = ["--from", "--with", "--package"];
const FLAGS_WITH_VALUE: [&str; 9] = [
    "-e",
    "--env",
    "--env-file",
    "-v",
    "--volume",
    "--mount",
    "--directory",
    "--project",
    "--python",
];

/// The positions of the program, its subcommands, and the package, image or script that it runs.
pub fn naming_positions(command: &[String]) -> Vec<usize> {
    let mut positions = vec![0];
    let Some(subcommands) = command.first().and_then(|program| subcommands_of(program)) else {
        return positions;
    };
    let is_container = ["docker", "podman"].contains(&paths::file_name(&command[0]));
    for (before, pair) in command.windows(2).enumerate() {
        let (previous, word) = (pair[0].as_str(), pair[1].as_str());
        if word.starts_with('-') || FLAGS_WITH_VALUE.contains(&previous) {
            continue;
        }
        let is_switch =
            SWITCHES.contains(&previous) && !(is_container && ["-u", "-m"].contains(&previous));
        let names_package = FLAGS_WITH_PACKAGE.contains(&previous);
        if previous.starts_with('-') && !previous.contains('=') && !is_switch && !names_package {
            // This word may be the flag's value or the package, so no later one is known to be either.
            break;
        }
        positions.push(before + 1);
        if !names_package && !subcommands.contains(&word) {
            break;
        }
    }
    positions
}

fn subcommands_of(program: &str) -> Option<&'static [&'static str]> {
    let file = program.rsplit(['/', '\\']).next()?;
    let name = file.trim_end_matches(".exe").trim_end_matches(".cmd");
    let name = name.trim_end_matches(|single: char| single.is_ascii_digit() || single == '.');
    let launcher = LAUNCHERS.iter().find(|(known, _)| *known == name);
    launcher.map(|(_, subcommands)| *subcommands)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_word_after_the_package_names_anything() {
        let table = [
            ("npx -y @shop/server@1 pw", "npx @shop/server@1"),
            (
                "/usr/bin/python3.12 -u -m shop pw",
                "/usr/bin/python3.12 shop",
            ),
            (
                "uv --directory d run --with mcp python a.py pw",
                "uv run mcp python a.py",
            ),
            ("uvx --from shop[cli] shop run", "uvx shop[cli] shop"),
            ("docker run -i --rm -e A=pw shop:1 pw", "docker run shop:1"),
            ("docker run -u pw shop:1", "docker run"),
            ("npx --unknown shop pw", "npx"),
            ("./server pw", "./server"),
        ];
        for (line, expected) in table {
            let command = Vec::from_iter(line.split(' ').map(String::from));
            let positions = naming_positions(&command).into_iter();
            let words = Vec::from_iter(positions.map(|position| command[position].as_str()));
            assert_eq!(words.join(" "), expected);
        }
    }
}
