//! The folders and files of `src/` depend on each other one way only.

use std::collections::{BTreeMap, BTreeSet};

use regex::{Captures, Regex};

use crate::support::project_file;

/// Each may use those in earlier rows.
const LAYERS: &[&[&str]] = &[
    &["base"],
    &["model"],
    &["schema"],
    &["snapshot", "package"],
    &["traffic"],
    &["diff", "lint"],
    &["probe"],
    &["rehearsal"],
    &["gate"],
    &["io"],
    &["live"],
    &["eval"],
    &["init"],
    &["render"],
    &["api", "cli"],
    &["lib", "main"],
];

/// The same inside `gate`. Its own files come after all of these.
const GATE_LAYERS: &[&str] = &[
    "facts",
    "snapshots",
    "policy",
    "calls",
    "acknowledgments",
    "standing",
    "findings",
];

const MAY_DO_IO: &[&str] = &["io", "live", "eval", "init", "api", "cli", "main"];

/// The library's types, which are named after what they show.
const PUBLIC_VIEWS: &[&str] = &["render::views", "render::reports"];

/// The code of each module without its tests and comments, by its path from the crate's root.
fn sources() -> BTreeMap<String, String> {
    let root = project_file("src");
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let mut sources = BTreeMap::new();
    for entry in ignore::Walk::new(&root) {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let module = relative.to_str().unwrap().replace(['/', '\\'], "::");
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod ").next().unwrap();
        sources.insert(
            module.trim_end_matches("::mod").to_owned(),
            comment.replace_all(code, "").into_owned(),
        );
    }
    sources
}

fn top_folder(module: &str) -> &str {
    module.split("::").next().unwrap()
}

fn parent(path: &str) -> &str {
    path.rsplit_once("::").map_or("", |(parent, _)| parent)
}

/// Spells `a::{b, c}` as `a::b, a::c`, from the innermost braces outwards.
fn without_braces(code: &str, group: &Regex) -> String {
    let mut code = code.to_owned();
    while group.is_match(&code) {
        let spell_out = |found: &Captures<'_>| {
            let members = found[2].split(',').map(str::trim);
            let paths = members
                .filter(|member| !member.is_empty())
                .map(|member| format!("{}::{member}", &found[1]));
            Vec::from_iter(paths).join(", ")
        };
        code = group.replace_all(&code, spell_out).into_owned();
    }
    code
}

/// A path that `module` writes, from the crate's root.
fn absolute(module: &str, written: &str) -> String {
    let mut path = module.to_owned();
    for step in written.split("::") {
        path = match step {
            "crate" => String::new(),
            "super" => parent(&path).to_owned(),
            "self" => path,
            name if path.is_empty() => name.to_owned(),
            name => format!("{path}::{name}"),
        };
    }
    path
}

/// Each module with one that it uses. A re-export is followed to the module that defines the item.
fn imports() -> BTreeSet<(String, String)> {
    let group = Regex::new(r"([a-z0-9_:]+)::\{([^{}]*)\}").unwrap();
    let re_export = Regex::new(r"(?m)^pub(?:\([^)]*\))? use ([^;]*);").unwrap();
    let path = Regex::new(r"(?:crate|super|self)(?:::[A-Za-z0-9_]+)+").unwrap();
    let sources = sources();
    let mut re_exports = BTreeMap::new();
    let mut uses = Vec::new();
    for (module, code) in &sources {
        let code = without_braces(code, &group);
        for found in re_export.captures_iter(&code) {
            for written in found[1].split(", ") {
                let name = written.rsplit([':', ' ']).next().unwrap();
                let origin = written.split(' ').next().unwrap();
                re_exports.insert(format!("{module}::{name}"), absolute(module, origin));
            }
        }
        for found in path.find_iter(&re_export.replace_all(&code, "")) {
            uses.push((module, absolute(module, found.as_str())));
        }
    }

    let mut imports = BTreeSet::new();
    for (module, mut used) in uses {
        while !used.is_empty() && !sources.contains_key(&used) {
            used = match re_exports.get(&used) {
                // A macro is exported under its own path.
                Some(origin) if *origin != used => origin.clone(),
                _ => parent(&used).to_owned(),
            };
        }
        if used != *module {
            imports.insert((module.clone(), used));
        }
    }
    assert!(imports.len() > sources.len(), "the imports were not found");
    imports
}

fn layer(module: &str) -> usize {
    let folder = top_folder(module);
    let row = LAYERS.iter().position(|row| row.contains(&folder));
    row.unwrap_or_else(|| panic!("{module:?} is in no layer"))
}

/// `None` outside `gate`.
fn gate_layer(module: &str) -> Option<usize> {
    let folder = top_folder(module.strip_prefix("gate::")?);
    let row = GATE_LAYERS.iter().position(|row| *row == folder);
    Some(row.unwrap_or(GATE_LAYERS.len()))
}

#[test]
fn a_folder_uses_only_those_above_it() {
    let mut faults = Vec::new();
    for (module, used) in imports() {
        let is_allowed = match (gate_layer(&module), gate_layer(&used)) {
            (Some(own), Some(other)) => other <= own,
            _ => top_folder(&module) == top_folder(&used) || layer(&used) < layer(&module),
        };
        if !is_allowed {
            faults.push(format!("{module} uses {used}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The file or subfolder that holds `module`, in the innermost folder that also holds `other`.
fn beside<'m>(module: &'m str, other: &str) -> &'m str {
    let mut part = module;
    while !parent(part).is_empty()
        && !format!("{other}::").starts_with(&format!("{}::", parent(part)))
    {
        part = parent(part);
    }
    part
}

type Graph<'g> = BTreeMap<&'g str, BTreeSet<&'g str>>;

/// What lies on a cycle, or between two.
fn cycles(mut graph: Graph<'_>) -> Graph<'_> {
    loop {
        let before = graph.clone();
        let used: BTreeSet<&str> = before.values().flatten().copied().collect();
        graph.retain(|node, targets| {
            targets.retain(|target| before.contains_key(target));
            used.contains(node) && !targets.is_empty()
        });
        if graph == before {
            return graph;
        }
    }
}

#[test]
fn no_files_or_subfolders_import_each_other_in_a_cycle() {
    let imports = imports();
    let mut files = Graph::new();
    let mut neighbours = Graph::new();
    for (module, used) in &imports {
        files.entry(module).or_default().insert(used);
        neighbours
            .entry(beside(module, used))
            .or_default()
            .insert(beside(used, module));
    }
    let found = [cycles(files), cycles(neighbours)];
    assert!(found.iter().all(Graph::is_empty), "{found:#?}");
}

#[test]
fn a_cycle_of_three_is_found() {
    let edges = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "b")];
    let graph = Graph::from(edges.map(|(from, to)| (from, BTreeSet::from([to]))));
    assert_eq!(Vec::from_iter(cycles(graph).into_keys()), ["b", "c", "d"]);
}

#[test]
fn a_type_name_means_one_thing() {
    let definition = r"(?m)^(?:pub(?:\([^)]*\))? )?(?:struct|enum|trait|type) ([A-Za-z0-9]+)";
    let definition = Regex::new(definition).unwrap();
    let mut places = BTreeMap::<String, BTreeSet<String>>::new();
    for (module, code) in sources() {
        if PUBLIC_VIEWS.contains(&module.as_str()) {
            continue;
        }
        for found in definition.captures_iter(&code) {
            let modules = places.entry(found[1].to_owned()).or_default();
            modules.insert(module.clone());
        }
    }
    places.retain(|_, modules| modules.len() > 1);
    assert!(places.is_empty(), "{places:#?}");
}

#[test]
fn analysis_does_no_io() {
    for (module, code) in sources() {
        if MAY_DO_IO.contains(&top_folder(&module)) {
            continue;
        }
        for sign in [
            "std::fs",
            "std::env",
            "std::process",
            "std::net",
            "println!",
        ] {
            assert!(!code.contains(sign), "{module} uses {sign}");
        }
    }
}
