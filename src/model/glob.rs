//! Patterns for paths and for the names of items.

use globset::{GlobBuilder, GlobMatcher};

use super::prefixes::{self, Spelling};
use super::role::Roles;
use crate::base::text::quoted;

/// Compiling a glob recurses, so its size is bounded.
const MAX_BYTES: usize = 2_000;
const MAX_BRACES: usize = 32;
const SPECIAL: [char; 7] = ['\\', '*', '?', '[', ']', '{', '}'];

#[derive(Clone, Debug)]
pub struct Glob {
    text: String,
    /// `None` for plain text, which needs no compiling.
    matcher: Option<GlobMatcher>,
}

impl PartialEq for Glob {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Glob {
    pub fn for_paths(pattern: &str) -> Result<Self, String> {
        Self::new(pattern.trim_start_matches("./").trim_end_matches('/'), true)
    }

    pub fn for_names(pattern: &str) -> Result<Self, String> {
        Self::new(pattern, false)
    }

    pub fn literal(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            matcher: None,
        }
    }

    fn new(pattern: &str, literal_separator: bool) -> Result<Self, String> {
        if !pattern.contains(SPECIAL) {
            return Ok(Self::literal(pattern));
        }
        if pattern.len() > MAX_BYTES || pattern.matches('{').count() > MAX_BRACES {
            return Err(format!(
                "the glob {} is too long. Split it.",
                quoted(pattern)
            ));
        }
        let glob = GlobBuilder::new(pattern)
            .literal_separator(literal_separator)
            .backslash_escape(true)
            .build();
        glob.map(|glob| Self {
            text: pattern.to_owned(),
            matcher: Some(glob.compile_matcher()),
        })
        .map_err(|error| format!("{} is not a glob: {}.", quoted(pattern), error.kind()))
    }

    /// A pattern that matches `text` literally.
    pub fn escape(text: &str) -> String {
        text.chars()
            .flat_map(|it| {
                SPECIAL
                    .contains(&it)
                    .then_some('\\')
                    .into_iter()
                    .chain([it])
            })
            .collect()
    }

    pub fn is_literal(&self) -> bool {
        self.matcher.is_none()
    }

    /// Its own text always matches, since a URI template is full of braces.
    pub fn matches(&self, text: &str) -> bool {
        self.text == text
            || self
                .matcher
                .as_ref()
                .is_some_and(|matcher| matcher.is_match(text))
    }

    /// Whether it names `folder`, or something inside, by steps other than `**`.
    pub fn leads_into(&self, folder: &str) -> bool {
        let mut steps = self.text.split('/');
        let fits = |step: &str, name: &str| {
            step != "**" && Self::for_paths(step).is_ok_and(|step| step.matches(name))
        };
        folder
            .split('/')
            .all(|name| steps.next().is_some_and(|step| fits(step, name)))
    }

    /// The folders before its first wildcard.
    pub fn fixed_folder(&self) -> &str {
        let fixed = self.text.split(SPECIAL).next().unwrap_or_default();
        &fixed[..fixed.rfind('/').map_or(0, |slash| slash + 1)]
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// `NAME` or `SNAPSHOT:NAME`. A name may itself hold a colon, so both readings are tried.
#[derive(Clone, Debug, PartialEq)]
pub struct ItemGlob {
    whole: Glob,
    scoped: Option<(Glob, Glob)>,
    /// What it says once a client's prefix is taken off: a snapshot, or `None` for any, and its items.
    unprefixed: Vec<(Option<String>, Glob)>,
}

impl ItemGlob {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let scoped = |(snapshot, name): (&str, &str)| {
            Glob::for_names(snapshot.trim().trim_start_matches("./"))
                .ok()
                .zip(Glob::for_names(name.trim()).ok())
        };
        Ok(Self {
            whole: Glob::for_names(pattern)?,
            scoped: pattern.split_once(':').and_then(scoped),
            unprefixed: Vec::new(),
        })
    }

    pub fn matches(&self, snapshot: &str, name: &str) -> bool {
        let in_scope = |(snapshots, names): &(Glob, Glob)| {
            snapshots.matches(snapshot.trim_start_matches("./")) && names.matches(name)
        };
        let is_unprefixed = |(only, names): &(Option<String>, Glob)| {
            only.as_ref().is_none_or(|only| only == snapshot) && names.matches(name)
        };
        self.whole.matches(name)
            || self.scoped.as_ref().is_some_and(in_scope)
            || self.unprefixed.iter().any(is_unprefixed)
    }

    fn resolve_prefixes(&mut self, roles: &Roles, server_name: Option<&str>) {
        let word = self.whole.as_str();
        let mut found = Vec::new();
        for (snapshot, role) in roles {
            let Some(server) = &role.name else { continue };
            for spelling in Spelling::ALL {
                found.extend(
                    spelling
                        .tool_in(word, server)
                        .map(|tool| (Some(snapshot.clone()), tool)),
                );
            }
        }
        if let Some(server) = server_name {
            // Tools often start with their server's name, so here `shop_*` keeps its plain meaning.
            for spelling in Spelling::ALL
                .into_iter()
                .filter(|it| *it != Spelling::OpenCode)
            {
                found.extend(spelling.tool_in(word, server).map(|tool| (None, tool)));
            }
        } else if roles.values().all(|role| role.name.is_none()) {
            found.extend(prefixes::tool_of_any_server(word).map(|tool| (None, tool)));
        }
        let compiled = |(snapshot, tool)| Some((snapshot, Glob::for_names(tool).ok()?));
        self.unprefixed = found.into_iter().filter_map(compiled).collect();
    }

    /// The only names that it can match, unless it has a wildcard.
    pub fn literal_names(&self) -> Option<impl Iterator<Item = &str>> {
        let scoped = self.scoped.as_ref().map(|(_, name)| name);
        // With a wildcard only in the scope, the whole could match nothing but a name with a colon.
        scoped
            .unwrap_or(&self.whole)
            .is_literal()
            .then(|| [&self.whole].into_iter().chain(scoped).map(Glob::as_str))
    }

    pub fn as_str(&self) -> &str {
        self.whole.as_str()
    }
}

/// Items that some glob matches, and none that starts with `!`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub included: Vec<ItemGlob>,
    pub excluded: Vec<ItemGlob>,
}

impl Selection {
    pub fn add(&mut self, pattern: &str) -> Result<(), String> {
        match pattern.strip_prefix('!') {
            Some(negated) => self.excluded.push(ItemGlob::new(negated)?),
            None => self.included.push(ItemGlob::new(pattern)?),
        }
        Ok(())
    }

    /// Lets its globs name tools as clients do, as in `mcp__shop__search`.
    pub fn resolve_prefixes(&mut self, roles: &Roles, server_name: Option<&str>) {
        for glob in self.included.iter_mut().chain(&mut self.excluded) {
            glob.resolve_prefixes(roles, server_name);
        }
    }

    /// As the items that count. `None` if it names nothing. Negations alone leave all other items.
    pub fn into_counted(mut self) -> Option<Self> {
        if self.included.is_empty() && !self.excluded.is_empty() {
            self.add("*").ok()?;
        }
        if self.included.is_empty() {
            None
        } else {
            Some(self)
        }
    }

    pub fn matches(&self, snapshot: &str, name: &str) -> bool {
        let any = |globs: &[ItemGlob]| globs.iter().any(|glob| glob.matches(snapshot, name));
        any(&self.included) && !any(&self.excluded)
    }
}
