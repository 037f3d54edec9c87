//! Tells the lint findings that a change introduces from those that were there before.

use foldhash::HashMap;

use crate::base::before_after::BeforeAfter;
use crate::base::error::Result;
use crate::base::json;
use crate::diff::Edit;
use crate::gate::facts::entry::Entry;
use crate::lint::{self, Age, ChosenRules, Context, Departed, Finding};
use crate::model::alias::Alias;
use crate::model::config::{Config, Level};
use crate::model::item::Kind;
use crate::model::server::Server;

const DEFINITION_KEYWORDS: [&str; 2] = ["$defs", "definitions"];
const COMBINATORS: [&str; 3] = ["anyOf", "oneOf", "allOf"];

/// What a finding keeps when its schema is only respelled.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct FindingIdentity {
    rule: &'static str,
    level: Level,
    item: String,
    keys: Vec<String>,
}

impl FindingIdentity {
    fn of(finding: &Finding) -> Self {
        let mut keys = Vec::new();
        let mut names_a_definition = false;
        for segment in json::segments(&finding.pointer) {
            let holds_definitions = DEFINITION_KEYWORDS.contains(&segment.as_str());
            let is_spelling =
                holds_definitions || names_a_definition || COMBINATORS.contains(&segment.as_str());
            let is_position = segment.parse::<usize>().is_ok();
            if !is_spelling && !is_position {
                keys.push(segment);
            }
            names_a_definition = holds_definitions;
        }
        Self {
            rule: finding.rule.id,
            level: finding.level,
            item: finding.item_name().to_owned(),
            keys,
        }
    }
}

/// Whether two versions of a server have other findings.
pub fn findings_differ(servers: BeforeAfter<&Server>, config: &Config) -> Result<bool> {
    let context = Context {
        tokens: 0,
        departed: Some(&Departed::default()),
    };
    let identities = servers.try_map(|server| -> Result<_> {
        let mut identities: Vec<_> = lint::findings(server, config, context)?
            .iter()
            .map(FindingIdentity::of)
            .collect();
        identities.sort_unstable();
        Ok(identities)
    })?;
    Ok(identities.differ())
}

/// Lints the base only as far as the head's findings ask: the rules that fired, on the tools that
/// changed.
pub fn set_ages(
    findings: &mut [Finding],
    servers: BeforeAfter<&Server>,
    entries: &[Entry],
    config: &Config,
) -> Result<()> {
    let old_names = OldNames::of(entries, servers.before);
    let unchanged = UnchangedTools::of(servers);
    let mut chosen = ChosenRules::default();
    for finding in findings
        .iter()
        .filter(|finding| !unchanged.explain(finding))
    {
        if finding.rule.is_per_tool() {
            let tool = old_names.of_item(finding.item_name());
            chosen
                .for_tool
                .entry(tool)
                .or_default()
                .insert(finding.rule.id);
        } else {
            chosen.for_server.insert(finding.rule.id);
        }
    }
    let context = Context {
        tokens: 0,
        departed: Some(&Departed::default()),
    };
    let mut at_base = HashMap::<FindingIdentity, usize>::default();
    for finding in lint::chosen_findings(servers.before, config, context, &chosen)? {
        *at_base.entry(FindingIdentity::of(&finding)).or_default() += 1;
    }

    for finding in findings {
        let is_old = unchanged.explain(finding)
            || old_names
                .identities(finding)
                .iter()
                .any(|identity| take_one(&mut at_base, identity));
        finding.age = if is_old { Age::Old } else { Age::New };
    }
    Ok(())
}

/// One finding of the base accounts for one of the head, so a second of its kind is new.
fn take_one(counts: &mut HashMap<FindingIdentity, usize>, identity: &FindingIdentity) -> bool {
    match counts.get_mut(identity) {
        Some(count) if *count > 0 => {
            *count -= 1;
            true
        }
        _ => false,
    }
}

/// The names that renamed items and fields had at the base.
#[derive(Default)]
struct OldNames<'e> {
    items: HashMap<&'e str, &'e str>,
    /// By the old name of the item, and the new name of the field.
    fields: HashMap<(&'e str, &'e str), &'e str>,
}

impl<'e> OldNames<'e> {
    fn of(entries: &'e [Entry], base: &Server) -> Self {
        let mut names = Self::default();
        for Entry { change, .. } in entries {
            if let Edit::Aliased { alias, .. } = &change.edit {
                names.add_row(alias, base);
            }
            let Some(new) = change.renamed_to() else {
                continue;
            };
            match change.field_name() {
                Some(old) => names.fields.insert((&change.item.name, new), old),
                None => names.items.insert(new, &change.item.name),
            };
        }
        names
    }

    fn add_row(&mut self, row: &'e Alias, base: &Server) {
        // A tool into which another was merged has findings of its own at the base.
        if let Some(new) = &row.to
            && !base.has_tool(new)
        {
            self.items.insert(new, &row.tool);
        }
        for each in &row.arguments {
            if let (Some(old), Some(new)) = (each.from.last(), each.to.last()) {
                self.fields.insert((&row.tool, new), old);
            }
        }
    }

    fn of_item<'n>(&'n self, name: &'n str) -> &'n str {
        self.items.get(name).copied().unwrap_or(name)
    }

    /// What a finding may have been at the base: with the old names of fields, or with the new.
    fn identities(&self, finding: &Finding) -> [FindingIdentity; 2] {
        let item = self.of_item(finding.item_name());
        let as_is = FindingIdentity {
            item: item.to_owned(),
            ..FindingIdentity::of(finding)
        };
        let old_key = |key: &String| {
            self.fields
                .get(&(item, key.as_str()))
                .copied()
                .unwrap_or(key)
                .to_owned()
        };
        let keys = as_is.keys.iter().map(old_key).collect();
        [
            FindingIdentity {
                keys,
                ..as_is.clone()
            },
            as_is,
        ]
    }
}

struct UnchangedTools<'s> {
    is_unchanged: HashMap<&'s str, bool>,
    has_same_names: bool,
}

impl<'s> UnchangedTools<'s> {
    fn of(servers: BeforeAfter<&'s Server>) -> Self {
        let at_base: HashMap<_, _> = servers
            .before
            .tools()
            .map(|tool| (&tool.id, tool))
            .collect();
        let mut is_unchanged = HashMap::default();
        for tool in servers.after.items(Kind::Tool) {
            let is_same = at_base
                .get(&tool.id)
                .is_some_and(|old| old.definition == tool.definition && old.nulls == tool.nulls);
            // Every variant of a tool must be the same.
            *is_unchanged.entry(&*tool.id.name).or_insert(true) &= is_same;
        }
        let ids = servers.map(|server| server.tools().map(|tool| &tool.id));
        Self {
            is_unchanged,
            has_same_names: ids.before.eq(ids.after),
        }
    }

    /// Whether the base must have had the same finding, so that it need not be linted for it.
    fn explain(&self, finding: &Finding) -> bool {
        // Advice on design also depends on which other tools there are.
        let has_same_context = self.has_same_names || finding.rule.group.breaks_clients();
        finding.rule.is_per_tool()
            && has_same_context
            && self.is_unchanged.get(finding.item_name()) == Some(&true)
    }
}
