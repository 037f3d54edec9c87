//! Reads a `pyproject.toml`, in the standard's tables and in Poetry's.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::manifest::{Dependency, Ecosystem, Manifest};
use crate::base::encoding::line_at;
use crate::base::error::Result;
use crate::base::toml_text;

type TomlNode<'t> = Spanned<DeValue<'t>>;

pub fn read_python(file: &str, text: &str) -> Result<Manifest> {
    let project = Pyproject {
        root: toml_text::parse(file, text)?,
        text,
    };
    let name = project
        .text_at("project.name")
        .or(project.text_at("tool.poetry.name"));
    let mut members = project.texts_at("tool.uv.workspace.members");
    members.extend(
        project
            .texts_at("tool.uv.workspace.exclude")
            .iter()
            .map(|glob| format!("!{glob}")),
    );
    let is_private = |classifier: &String| classifier.starts_with("Private ::");
    let mut manifest = Manifest {
        ecosystem: Ecosystem::Python,
        file: file.to_owned(),
        name: normalized(&name.unwrap_or_default()),
        version: project
            .text_at("project.version")
            .or(project.text_at("tool.poetry.version")),
        is_private: project
            .texts_at("project.classifiers")
            .iter()
            .any(is_private),
        dependencies: project.dependencies(),
        members,
        extras: project
            .table_at("project.optional-dependencies")
            .map(|(name, _)| name.to_owned())
            .collect(),
        systems: project.systems(),
        manager: toml_text::find(&project.root, "tool.poetry").map(|_| "poetry".to_owned()),
        runtime: project
            .text_at("project.requires-python")
            .or(project.poetry_python()),
        ..Manifest::default()
    };
    for (name, target) in project
        .table_at("project.scripts")
        .chain(project.table_at("tool.poetry.scripts"))
    {
        manifest
            .commands
            .insert(name.to_owned(), text_of(target).unwrap_or_default());
    }
    let has_build_system = toml_text::find(&project.root, "build-system").is_some();
    manifest.is_buildable =
        !manifest.name.is_empty() && (has_build_system || !manifest.commands.is_empty());
    for (_, group) in project
        .table_at("dependency-groups")
        .chain(project.table_at("project.optional-dependencies"))
    {
        let names = items(group)
            .filter_map(text_of)
            .map(|requirement| split_requirement(&requirement).0);
        manifest.development_dependencies.extend(names);
    }
    Ok(manifest)
}

struct Pyproject<'t> {
    root: DeTable<'t>,
    text: &'t str,
}

impl<'t> Pyproject<'t> {
    fn text_at(&self, keys: &str) -> Option<String> {
        text_of(toml_text::find(&self.root, keys)?)
    }

    fn items_at(&self, keys: &str) -> impl Iterator<Item = &TomlNode<'t>> + use<'_, 't> {
        toml_text::find(&self.root, keys)
            .into_iter()
            .flat_map(items)
    }

    fn texts_at(&self, keys: &str) -> Vec<String> {
        self.items_at(keys).filter_map(text_of).collect()
    }

    fn table_at(&self, keys: &str) -> impl Iterator<Item = (&str, &TomlNode<'t>)> + use<'_, 't> {
        let table = toml_text::find(&self.root, keys).and_then(|node| node.get_ref().as_table());
        table
            .into_iter()
            .flatten()
            .map(|(key, node)| (key.get_ref().as_ref(), node))
    }

    fn systems(&self) -> Vec<String> {
        let mut systems = Vec::new();
        for classifier in self.texts_at("project.classifiers") {
            match classifier.strip_prefix("Operating System :: ") {
                Some(name) if name.starts_with("MacOS") => systems.push("darwin".into()),
                Some(name) if name.starts_with("Microsoft") => systems.push("win32".into()),
                Some(_) => return Vec::new(),
                None => {}
            }
        }
        systems
    }

    /// Poetry's `^3.11` is `>=3.11,<4` in the standard's spelling.
    fn poetry_python(&self) -> Option<String> {
        let range = self.text_at("tool.poetry.dependencies.python")?;
        Some(
            range
                .strip_prefix('^')
                .map_or(range.clone(), |lowest| format!(">={lowest},<4")),
        )
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let line_of = |node: &TomlNode<'_>| line_at(self.text.as_bytes(), node.span().start);
        let mut dependencies = Vec::new();
        for node in self.items_at("project.dependencies") {
            let (name, range) = split_requirement(&text_of(node).unwrap_or_default());
            let source = self
                .table_at("tool.uv.sources")
                .find(|(key, _)| normalized(key) == name);
            let path = source.and_then(|(_, source)| member_text(source, "path"));
            dependencies.push(Dependency {
                name,
                range,
                path,
                line: line_of(node),
            });
        }
        for (name, node) in self
            .table_at("tool.poetry.dependencies")
            .filter(|(name, _)| *name != "python")
        {
            let (name, path) = (normalized(name), member_text(node, "path"));
            if let Some(standard) = dependencies.iter_mut().find(|known| known.name == name) {
                standard.path = path;
            } else if let Some(range) = text_of(node)
                .or(member_text(node, "version"))
                .or(path.clone())
            {
                dependencies.push(Dependency {
                    name,
                    range,
                    path,
                    line: line_of(node),
                });
            }
        }
        dependencies
    }
}

fn normalized(name: &str) -> String {
    Ecosystem::Python.normalized(name)
}

fn text_of(node: &TomlNode<'_>) -> Option<String> {
    node.get_ref().as_str().map(str::to_owned)
}

fn member_text(node: &TomlNode<'_>, key: &str) -> Option<String> {
    text_of(node.get_ref().as_table()?.get(key)?)
}

fn items<'n, 't>(node: &'n TomlNode<'t>) -> impl Iterator<Item = &'n TomlNode<'t>> {
    node.get_ref().as_array().into_iter().flatten()
}

/// The name and the range of a requirement such as `mcp[cli] >=1.2 ; python_version > "3.10"`.
pub(super) fn split_requirement(requirement: &str) -> (String, String) {
    let requirement = requirement.split(';').next().unwrap_or_default().trim();
    let is_in_name = |single: char| single.is_ascii_alphanumeric() || "-_.".contains(single);
    let (name, rest) = requirement.split_at(
        requirement
            .find(|single| !is_in_name(single))
            .unwrap_or(requirement.len()),
    );
    let range = rest.rsplit(']').next().unwrap_or_default();
    (
        normalized(name),
        range.trim_matches([' ', '(', ')']).to_owned(),
    )
}
