//! Schemas that hold one declared field at a random place, with it and without.

use serde_json::{Value, json};

use crate::grammar::Dice;

/// The two schemas. Every way to the field can be taken by a value.
pub fn with_and_without(dice: &mut Dice<'_>) -> [Value; 2] {
    let places: Vec<(usize, usize)> = (0..=dice.below(5))
        .map(|_| (dice.below(15), dice.below(256)))
        .collect();
    [json!({"kept": {"type": "string"}, "lost": {"type": "string"}}), json!({"kept": {"type": "string"}})].map(|fields| {
        let mut definitions = json!({});
        let core = json!({"type": "object", "properties": fields});
        let field = places.iter().enumerate().fold(core, |inner, (level, (kind, size))| {
            let key = format!("key{level}");
            let object = |more: Value| {
                let mut schema = json!({"type": "object", "properties": {&key: {"type": "string"}}});
                schema.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
                schema
            };
            let holder = |inner: Value| json!({"properties": {"held": inner}});
            let variant = |tag: usize, inner: Value| {
                json!({"type": "object", "properties": {"tag": {"const": tag}, "value": inner}, "required": ["tag"]})
            };
            let crowd = |inner: Value| (0..size % 80).map(|tag| variant(tag, json!({}))).chain([variant(99, inner)]).collect::<Value>();
            match kind {
                0 => json!({"type": "array", "items": inner}),
                1 => json!({"type": "array", "prefixItems": [{}, inner]}),
                2 => json!({"type": "array", "contains": inner}),
                3 => json!({"type": "array", "unevaluatedItems": inner}),
                4 => json!({"type": "object", "additionalProperties": inner}),
                5 => json!({"type": "object", "patternProperties": {"^p": inner}}),
                6 => object(json!({"if": {"required": [key]}, "then": holder(inner)})),
                7 => object(json!({"if": {"required": [key]}, "else": holder(inner)})),
                8 => object(json!({"dependentSchemas": {&key: holder(inner)}})),
                9 => json!({"anyOf": crowd(inner)}),
                10 => json!({"oneOf": crowd(inner)}),
                11 => object(json!({"allOf": [holder(inner)]})),
                12 => json!({"anyOf": [{"type": "null"}, inner]}),
                13 => (0..size % 12).fold(inner, |inner, _| json!({"type": "object", "properties": {"next": inner}})),
                _ => {
                    definitions[&key] = inner;
                    json!({"$ref": format!("#/$defs/{key}")})
                }
            }
        });
        json!({"type": "object", "properties": {"x": field}, "$defs": definitions})
    })
}
