//! Other ways to write a schema that accept exactly the same values.

use serde_json::{Map, Value, json};

use crate::grammar::{Dice, places};

const WRAPPERS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

pub fn respelled(dice: &mut Dice<'_>, root: &Value) -> Value {
    let mut root = root.clone();
    // Innermost first, so that no pointer goes stale.
    for (index, place) in places(&root.clone()).into_iter().enumerate().rev() {
        let schema = root.pointer(&place).unwrap().as_object().unwrap().clone();
        let replacement = match dice.below(12) {
            0 => json!({WRAPPERS[dice.below(3)]: [schema]}),
            1 => {
                root["$defs"][format!("moved{index}")] = schema.into();
                json!({"$ref": format!("#/$defs/moved{index}")})
            }
            2 => schema.into_iter().rev().collect(),
            3..=7 => keywords_respelled(dice, schema),
            _ => continue,
        };
        *root.pointer_mut(&place).unwrap() = replacement;
    }
    root
}

fn keywords_respelled(dice: &mut Dice<'_>, schema: Map<String, Value>) -> Value {
    let (mut kept, mut conjuncts) = (Map::new(), Vec::new());
    let each = |values: &[Value], keyword: &str| {
        Value::from_iter(values.iter().map(|value| json!({keyword: value})))
    };
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("allOf", Value::Array(members)) => conjuncts.extend(members),
            (_, value) if dice.below(3) == 0 => _ = kept.insert(keyword, value),
            ("type", Value::Array(types)) => conjuncts.push(json!({"anyOf": each(&types, "type")})),
            ("type", single) => _ = kept.insert(keyword, json!([single])),
            ("enum", Value::Array(values)) => {
                conjuncts.push(json!({"anyOf": each(&values, "const")}))
            }
            ("anyOf" | "oneOf" | "required", Value::Array(items)) => {
                _ = kept.insert(keyword, items.into_iter().rev().collect())
            }
            ("pattern", Value::String(pattern)) => {
                kept.insert(
                    keyword,
                    format!("(?:{})", pattern.replace("\\d", "[0-9]")).into(),
                );
            }
            ("minimum", bound) => {
                conjuncts.push(json!({"not": {"type": "number", "exclusiveMaximum": bound}}))
            }
            ("minLength" | "maxItems" | "multipleOf" | "not" | "$ref", value) => {
                conjuncts.push(json!({keyword: value}))
            }
            ("maximum", bound) => _ = kept.insert(keyword, format!("{bound}e0").parse().unwrap()),
            (_, value) => _ = kept.insert(keyword, value),
        }
    }
    kept.extend((!conjuncts.is_empty()).then(|| ("allOf".to_owned(), conjuncts.into())));
    kept.into()
}
