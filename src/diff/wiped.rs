//! Notices when nearly all arguments lose something at once, which is a generator's doing and
//! seldom an author's.

use serde_json::Value;

use super::change::{Change, Edit, Lost};
use super::tools::is_first_schema;
use crate::base::before_after::BeforeAfter;
use crate::base::json;
use crate::model::item::{Item, ItemId};
use crate::schema::Effect;

/// It takes this many arguments, and this share of those that had the keyword.
const MIN_ARGUMENTS: usize = 3;
const MIN_PERCENT: usize = 80;
/// How far a keyword is looked for through references and unions.
const MAX_DEPTH: usize = 3;
const MAX_BRANCHES: usize = 8;

pub fn cautions(tools: &[BeforeAfter<&Item>]) -> Vec<Change> {
    let descriptions = caution(tools, Lost::Descriptions, &["description"]);
    let types = caution(
        tools,
        Lost::Types,
        &["type", "enum", "const", "properties", "items"],
    );
    descriptions
        .into_iter()
        .chain(types)
        .chain(restoration(tools))
        .collect()
}

fn restoration(tools: &[BeforeAfter<&Item>]) -> Option<Change> {
    let is_restored = |tool: &&BeforeAfter<&Item>| {
        tool.before.definition.has_wiped_input() && is_first_schema(**tool)
    };
    let count = tools.iter().filter(is_restored).count();
    (count > 0).then(|| {
        Change::new(
            ItemId::server(),
            Edit::Restored { count },
            Effect::Caution(None),
        )
    })
}

fn caution(tools: &[BeforeAfter<&Item>], what: Lost, keywords: &[&str]) -> Option<Change> {
    let mut had = 0;
    let mut lost = 0;
    for tool in tools {
        let BeforeAfter { before, after } = tool.map(|tool| tool.definition.input());
        for (name, old) in json::members(&before["properties"]) {
            if !has_any(before, old, keywords, MAX_DEPTH) {
                continue;
            }
            had += 1;
            if let Some(new) = after["properties"].get(name)
                && !has_any(after, new, keywords, MAX_DEPTH)
            {
                lost += 1;
            }
        }
    }
    if lost < MIN_ARGUMENTS || lost * 100 < had * MIN_PERCENT {
        return None;
    }
    let edit = Edit::Wiped {
        what,
        count: lost,
        of: had,
    };
    Some(Change::new(ItemId::server(), edit, Effect::Caution(None)))
}

/// Whether a schema has one of the keywords, itself or in what it refers to or combines.
fn has_any(root: &Value, schema: &Value, keywords: &[&str], depth: usize) -> bool {
    if keywords
        .iter()
        .any(|keyword| !schema[keyword].is_null() && schema[keyword] != "")
    {
        return true;
    }
    if depth == 0 {
        return false;
    }
    let target = schema["$ref"]
        .as_str()
        .and_then(|reference| root.pointer(reference.strip_prefix('#')?));
    let branches = ["allOf", "anyOf", "oneOf"]
        .into_iter()
        .flat_map(|keyword| json::items(&schema[keyword]));
    target
        .into_iter()
        .chain(branches.take(MAX_BRANCHES))
        .any(|inner| has_any(root, inner, keywords, depth - 1))
}
