//! Notices when nearly all arguments lose something at once, which is a generator's doing and seldom an author's.

use serde_json::Value;

use super::change::{Change, Edit, Lost};
use crate::model::item::{Item, ItemId};
use crate::schema::Effect;

const FEWEST: usize = 3;

pub fn cautions(tools: &[[&Item; 2]]) -> Vec<Change> {
    let kinds: [(Lost, &[&str]); 2] = [
        (Lost::Descriptions, &["description"]),
        (
            Lost::Types,
            &["type", "enum", "const", "properties", "items"],
        ),
    ];
    let caution = |(what, keywords)| {
        let (mut count, mut of) = (0, 0);
        for pair in tools {
            let [old, new] = pair.map(|tool| tool.definition.input());
            for (name, _) in old["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, it)| says(old, it, keywords, 3))
            {
                of += 1;
                count += usize::from(
                    new["properties"]
                        .get(name)
                        .is_some_and(|it| !says(new, it, keywords, 3)),
                );
            }
        }
        (count >= FEWEST && count * 10 >= of * 8).then(|| {
            Change::new(
                ItemId::server(),
                Edit::Wiped { what, count, of },
                Effect::Risky(None),
            )
        })
    };
    kinds.into_iter().filter_map(caution).collect()
}

/// Whether a schema has one of the keywords, itself or in what it refers to or combines.
fn says(root: &Value, schema: &Value, keywords: &[&str], depth: usize) -> bool {
    let further = || {
        let target = schema["$ref"]
            .as_str()
            .and_then(|it| root.pointer(it.strip_prefix('#')?));
        let branches = ["allOf", "anyOf", "oneOf"]
            .into_iter()
            .filter_map(|key| schema[key].as_array())
            .flatten();
        target
            .into_iter()
            .chain(branches.take(8))
            .any(|it| says(root, it, keywords, depth - 1))
    };
    keywords
        .iter()
        .any(|key| !schema[key].is_null() && schema[key] != "")
        || (depth > 0 && further())
}
