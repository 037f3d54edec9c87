//! Tells one break from any other, whatever its wording.
//!
//! Stored acknowledgments hold these digests. So every number, name and byte of the encoding is
//! written down here, and none may change. `tests/cli/fingerprints.rs` pins them.
//!
//! Release 1.1 encoded only the start of a long value. Its digests still cover their changes, and a
//! new digest adds whatever that start leaves out.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::base::decimal::Decimal;
use crate::diff::{BrokenAlias, Change, Deviation, Dropped, Edit, Loss, Lost};
use crate::gate::facts::ack::FINGERPRINT_DIGITS;
use crate::model::deprecation::Deprecation;
use crate::model::item::Kind;
use crate::schema::{Difference, Flow, Kinds, SchemaEdit, VariantLabel, Written};
use crate::snapshot::alias_table;

/// How much of a large value is encoded.
const MAX_VALUES: usize = 100;
const MAX_STRING_CHARS: usize = 1_000;
const MAX_KEY_CHARS: usize = 200;
const MAX_LISTED: usize = 8;

const KIND_CODES: [(Kinds, u8); 7] = [
    (Kinds::STRING, 1),
    (Kinds::INTEGER, 2),
    (Kinds::FRACTION, 4),
    (Kinds::BOOLEAN, 8),
    (Kinds::OBJECT, 16),
    (Kinds::ARRAY, 32),
    (Kinds::NULL, 64),
];

/// What `ack` writes.
pub fn fingerprint(change: &Change) -> String {
    let mut parts = identity(change);
    parts.extend(left_out(change));
    digest(parts)
}

/// Every digest that a stored line may have for a change.
pub fn accepted_fingerprints(change: &Change) -> Vec<String> {
    let mut digests = vec![fingerprint(change), digest(identity(change))];
    digests.dedup();
    digests
}

fn digest(parts: Vec<Value>) -> String {
    let digest = format!("{:x}", Sha256::digest(encoded(&parts.into())));
    digest[..FINGERPRINT_DIGITS].to_owned()
}

fn identity(change: &Change) -> Vec<Value> {
    let kind = match change.item.kind {
        Kind::Tool => "tool",
        Kind::Prompt => "prompt",
        Kind::Resource => "resource",
        Kind::ResourceTemplate => "resource_template",
        Kind::Server => "server",
    };
    let sunset = change
        .deprecation
        .after
        .as_ref()
        .and_then(Deprecation::date);
    let what = json!([
        change.topic().name(),
        outcome(change),
        sunset.map(|date| date.to_string())
    ]);
    vec![
        kind.into(),
        json!(&*change.item.name),
        json!(change.variant),
        json!(change.keys()),
        what,
        json!(digest_at_head(change)),
    ]
}

/// All that the edit leaves behind, where its outcome may hold only a part of that.
fn left_out(change: &Change) -> Option<Value> {
    let mut values = Vec::new();
    // Where one change holds edits to several keys, the outcome has only the first.
    let mut may_have_several_keys = false;
    match &change.edit {
        Edit::UiAddress(addresses) => values.extend(addresses.after.clone()),
        // The outcome does not say which calls are rejected.
        Edit::RejectedCall(_) => {
            let at_head = change.at_head.as_ref()?;
            return Some(at_head.definition.input().clone());
        }
        Edit::Prose(edited) => {
            may_have_several_keys =
                edited[0].keys != ["description"] && edited[0].keys != ["instructions"];
            for each in edited {
                values.extend([json!(each.keys), json!(each.value.after)]);
            }
        }
        Edit::Schema(_, difference) => {
            if let Some(VariantLabel::Tag { value, .. }) = &difference.variant {
                values.push(value.clone());
            }
            match &difference.edit {
                SchemaEdit::FieldAdded { .. }
                | SchemaEdit::FieldRemoved
                | SchemaEdit::FieldRenamed { .. }
                | SchemaEdit::Values { .. } => {}
                SchemaEdit::VariantRemoved { .. } => {
                    collect_values(&difference.written.before, &mut values)
                }
                _ => collect_values(&difference.written.after, &mut values),
            }
            if let SchemaEdit::Prose(keywords) = &difference.edit {
                may_have_several_keys = true;
                let schema = schema_at_head(change).unwrap_or_default();
                values.extend(
                    keywords
                        .iter()
                        .map(|keyword| json!([keyword, schema[keyword]])),
                );
            }
        }
        _ => {}
    }
    (may_have_several_keys || values.iter().any(fills_its_room)).then(|| values.into())
}

fn collect_values(written: &Option<Written>, values: &mut Vec<Value>) {
    let mut pending = Vec::from_iter(written);
    while let Some(written) = pending.pop() {
        match written {
            Written::Value(value) | Written::Matches { schema: value, .. } => {
                values.push(value.clone())
            }
            Written::List(listed) => values.extend(listed.iter().cloned()),
            Written::Each(each) => pending.extend(each),
            Written::Bound { .. } | Written::Pattern(_) | Written::Format(_) => {}
        }
    }
}

/// The schema that holds an edited keyword.
fn schema_at_head(change: &Change) -> Option<&Value> {
    let at_head = change.at_head.as_ref()?;
    let (holder, _) = at_head.pointer.rsplit_once('/')?;
    at_head.definition.0.pointer(holder)
}

/// Whether a longer value could be shortened to the same.
fn fills_its_room(value: &Value) -> bool {
    let mut room = MAX_VALUES;
    let kept = keep(value, &mut room);
    room == 0 || kept.as_ref() != Some(value)
}

/// What the edit leaves behind.
fn outcome(change: &Change) -> Value {
    match &change.edit {
        Edit::Added
        | Edit::Removed { .. }
        | Edit::Deprecation
        | Edit::FirstSchema
        | Edit::Restored { .. }
        | Edit::Opaque { .. }
        | Edit::BaselineUnreadable(_) => Value::Null,
        Edit::RejectedCall(_) => json!("call"),
        Edit::Aliased { alias, .. } => json!(["alias", alias_table::row_json(alias)]),
        Edit::AliasRemoved { alias, how } => {
            let how = match how {
                BrokenAlias::Gone => "gone".to_owned(),
                BrokenAlias::LeadsElsewhere => "elsewhere".to_owned(),
                BrokenAlias::EndsSooner(day) => day.to_string(),
            };
            json!([how, alias_table::row_json(alias)])
        }
        Edit::ResultShape(loss) => match loss {
            Loss::Key { .. } => json!("key"),
            Loss::Type { types, .. } => types.after.iter().map(|each| each.name()).collect(),
            Loss::Json => json!("json"),
            Loss::Block(kind) => json!({"block": kind}),
            Loss::JsonInText => json!("json in text"),
            Loss::TextBlock => json!("text block"),
            Loss::Structured => json!("structured"),
            Loss::Everything => json!("everything"),
        },
        Edit::Start(change) => json!(change),
        // Without the evidence, which may hold a clock.
        Edit::Rehearsed(behaviour) => match &behaviour.deviation {
            Deviation::OldDataFails(_) => Value::Null,
            other => json!(other),
        },
        Edit::CheckDropped(check) => {
            let what = match &check.what {
                Dropped::Probe => json!("probe"),
                Dropped::Outcome { now_fails } => json!({"fails": now_fails}),
                Dropped::Expectation(now) => json!({"expect": now}),
                Dropped::Rehearsal => json!("rehearsal"),
                Dropped::Record => json!("record"),
                Dropped::Repeats => json!("repeats"),
                Dropped::Keys(pointer) => json!({"keys": pointer}),
                Dropped::Rule(rule) => json!({"rule": rule}),
            };
            json!([what, check.arguments])
        }
        Edit::Renamed { to } | Edit::Template { to } => json!(to),
        Edit::OutputSchema { now } | Edit::Hint { now, .. } | Edit::Capability { now, .. } => {
            json!(now)
        }
        Edit::Visibility { audience, now } => json!([audience.name(), now]),
        Edit::TaskSupport(support) => json!(support.after),
        Edit::MimeType(types) => json!(types.after),
        Edit::UiAddress(addresses) => json!(addresses.after.as_ref().map(shortened)),
        Edit::Prose(edited) => json!(edited[0].value.after.as_ref().map(shortened)),
        Edit::Wiped { what, .. } => json!(*what == Lost::Types),
        Edit::Schema(flow, difference) => {
            let variant = difference.variant.as_ref().map(|label| match label {
                VariantLabel::Tag { key, value } => json!({key: shortened(value)}),
                VariantLabel::Keys(keys) => json!(keys),
            });
            json!([outcome_in_schema(*flow, difference), variant])
        }
    }
}

fn outcome_in_schema(flow: Flow, difference: &Difference) -> Value {
    match &difference.edit {
        SchemaEdit::FieldAdded { required } => json!(required),
        SchemaEdit::FieldRemoved => Value::Null,
        SchemaEdit::FieldRenamed { to } => json!(to),
        SchemaEdit::Types(kinds) => {
            let present = KIND_CODES
                .iter()
                .filter(|(kind, _)| kinds.after.meets(*kind));
            json!(present.map(|(_, code)| code).sum::<u8>())
        }
        SchemaEdit::Required { now, .. } => json!(now),
        SchemaEdit::Values { removed, added } => {
            let breaking = if flow == Flow::Input { removed } else { added };
            let mut values: Vec<String> = breaking.iter().map(encoded).collect();
            values.sort_unstable();
            json!(values)
        }
        SchemaEdit::VariantRemoved { .. } => {
            json!([difference.written.before.as_ref().map(keyword_value)])
        }
        _ => json!(difference.written.after.as_ref().map(keyword_value)),
    }
}

fn keyword_value(written: &Written) -> Value {
    match written {
        Written::Value(value) => shortened(value),
        Written::Bound { value, exclusive } => json!([value.to_json(), exclusive]),
        Written::List(values) => {
            let first: Value = values.iter().take(MAX_LISTED).map(shortened).collect();
            json!([first, values.len()])
        }
        Written::Pattern(source) => json!(source),
        Written::Format(name) => json!(name),
        Written::Matches {
            least,
            most,
            schema,
        } => json!([least, most, shortened(schema)]),
        Written::Each(each) => each.iter().map(keyword_value).collect(),
    }
}

/// The digest of all that the head has at the edit, where its outcome may hold only a part.
fn digest_at_head(change: &Change) -> Option<[u8; 32]> {
    let is_partial = match &change.edit {
        Edit::Opaque { .. } => true,
        Edit::Schema(_, difference) => is_partial_constraint(difference),
        _ => false,
    };
    if !is_partial {
        return None;
    }
    let at_head = change.at_head.as_ref()?;
    let value = at_head.definition.0.pointer(&at_head.pointer)?;
    Some(Sha256::digest(encoded(value)).into())
}

fn is_partial_constraint(difference: &Difference) -> bool {
    let is_constraint = matches!(
        difference.edit,
        SchemaEdit::Limit(_) | SchemaEdit::Rule(_) | SchemaEdit::Meaning | SchemaEdit::Unpaired
    );
    let is_partial = match &difference.written.after {
        Some(Written::List(values)) => values.len() > MAX_LISTED,
        // A value takes at least two bytes, so a shorter text has lost nothing.
        Some(Written::Value(value) | Written::Matches { schema: value, .. }) => {
            shortened(value).to_string().len() >= 2 * MAX_VALUES
        }
        _ => false,
    };
    is_constraint && is_partial
}

/// The start of a value, in the order in which it is written.
fn shortened(value: &Value) -> Value {
    let mut room = MAX_VALUES;
    keep(value, &mut room).unwrap_or_default()
}

fn keep(value: &Value, room: &mut usize) -> Option<Value> {
    *room = room.checked_sub(1)?;
    Some(match value {
        Value::String(text) => cut(text, MAX_STRING_CHARS).into(),
        Value::Array(items) => items.iter().map_while(|item| keep(item, room)).collect(),
        Value::Object(members) => {
            let mut kept = Map::new();
            for (key, member) in members {
                let Some(member) = keep(member, room) else {
                    break;
                };
                kept.insert(cut(key, MAX_KEY_CHARS), member);
            }
            kept.into()
        }
        other => other.clone(),
    })
}

fn cut(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Compact JSON with sorted members, and with each number in plain decimal digits.
fn encoded(value: &Value) -> String {
    match value {
        Value::Number(number) => match Decimal::from_json(number) {
            Some(decimal) => decimal.to_string(),
            None => number.to_string(),
        },
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(encoded).collect();
            format!("[{}]", items.join(","))
        }
        Value::Object(members) => {
            let member =
                |(key, value): (&String, _)| format!("\"{}\":{}", encoded_key(key), encoded(value));
            let mut members: Vec<String> = members.iter().map(member).collect();
            members.sort_unstable();
            format!("{{{}}}", members.join(","))
        }
        Value::Null | Value::Bool(_) | Value::String(_) => value.to_string(),
    }
}

/// Keys have escapes of their own, for whatever does not show as a character by itself.
fn encoded_key(key: &str) -> String {
    static ESCAPED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"["\\\p{Other}\p{Separator}\p{Grapheme_Extend}--[ ]]"#)
            .expect("the pattern is valid")
    });
    let is_plain = |single: char| single.is_ascii_alphanumeric() || "$_-".contains(single);
    if key.chars().all(is_plain) {
        return key.to_owned();
    }
    let escape = |found: &Captures<'_>| match &found[0] {
        "\"" => r#"\""#.to_owned(),
        "\\" => r"\\".to_owned(),
        "\0" => r"\0".to_owned(),
        "\t" => r"\t".to_owned(),
        "\n" => r"\n".to_owned(),
        "\r" => r"\r".to_owned(),
        other => other
            .chars()
            .map(|single| format!("\\u{{{:x}}}", u32::from(single)))
            .collect(),
    };
    ESCAPED.replace_all(key, escape).into_owned()
}
