//! The folders of `src/` depend on each other one way only.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::support::project_file;

/// Each may use those in earlier rows.
const LAYERS: [&[&str]; 11] = [
    &["base"],
    &["model"],
    &["snapshot", "package"],
    &["schema"],
    &["diff", "lint"],
    &["probe"],
    &["gate"],
    &["io"],
    &["eval"],
    &["render"],
    &["cli"],
];

/// The text of each file, by its path below `src/` without `.rs`.
fn sources() -> BTreeMap<String, String> {
    let root = project_file("src");
    let files = ignore::Walk::new(&root)
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file());
    let name = |path: &std::path::Path| {
        path.strip_prefix(&root)
            .unwrap()
            .with_extension("")
            .to_str()
            .unwrap()
            .replace('\\', "/")
    };
    files
        .map(|path| (name(&path), std::fs::read_to_string(path).unwrap()))
        .collect()
}

/// The paths that a file names from `crate` or `super`, from the root and with `/`.
fn imports(file: &str, text: &str) -> BTreeSet<String> {
    let path = Regex::new(r"\b(crate|super)((?:::\w+)*)(?:::\{([^;]*)\})?").unwrap();
    let code = text.split("#[cfg(test)]").next().unwrap();
    let parent = file
        .trim_end_matches("/mod")
        .rsplit_once('/')
        .map_or("", |(parent, _)| parent);
    let each = path.captures_iter(code).flat_map(|found| {
        let stem = format!(
            "{}{}",
            if &found[1] == "super" { parent } else { "" },
            &found[2]
        );
        let members = found.get(3).map_or("", |it| it.as_str()).split(',');
        members.map(move |it| {
            format!("{stem}::{}", it.trim())
                .replace("::", "/")
                .trim_matches('/')
                .to_owned()
        })
    });
    each.filter(|path| !path.is_empty()).collect()
}

#[test]
fn a_folder_uses_only_those_above_it() {
    let layer = |path: &str| {
        LAYERS
            .iter()
            .position(|row| row.contains(&path.split('/').next().unwrap()))
    };
    for (file, text) in sources()
        .iter()
        .filter(|(file, _)| !["lib", "main"].contains(&file.as_str()))
    {
        let own = layer(file).unwrap_or_else(|| panic!("{file} is in no layer"));
        for import in imports(file, text)
            .iter()
            .filter(|it| it.split('/').next() != file.split('/').next())
        {
            assert!(
                layer(import).is_some_and(|used| used < own),
                "{file} uses {import}"
            );
        }
    }
}

#[test]
fn no_two_files_import_each_other() {
    let sources = sources();
    let file_of = |import: &String| {
        sources
            .keys()
            .find(|file| format!("{import}/").starts_with(&format!("{file}/")))
    };
    let uses: BTreeMap<_, BTreeSet<_>> = sources
        .iter()
        .map(|(file, text)| {
            (
                file,
                imports(file, text).iter().filter_map(file_of).collect(),
            )
        })
        .collect();
    let pairs = uses
        .iter()
        .flat_map(|(file, used)| used.iter().map(move |other| (*file, *other)));
    let circles: Vec<_> = pairs
        .filter(|(file, other)| file < other && uses[other].contains(file))
        .collect();
    assert!(
        uses.values().map(BTreeSet::len).sum::<usize>() > sources.len() && circles.is_empty(),
        "{circles:?}"
    );
}

#[test]
fn analysis_does_no_io() {
    for (file, text) in sources() {
        let may = ["io/", "cli/", "eval/", "lib", "main"]
            .iter()
            .any(|edge| file.starts_with(edge));
        let found = [
            "std::fs",
            "std::env",
            "std::process",
            "std::net",
            "println!",
        ]
        .into_iter()
        .find(|it| text.contains(it));
        assert!(may || found.is_none(), "{file} uses {found:?}");
    }
}
