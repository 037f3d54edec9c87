//! Tells one break from any other, whatever its wording.
//!
//! Stored acknowledgments hold these digests, so what goes into one must never change.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::base::json;
use crate::diff::{Change, Edit, Lost};
use crate::schema::{self, VariantLabel, Written};

pub fn fingerprint(change: &Change) -> String {
    let identity = json!([
        change.item.kind,
        &*change.item.name,
        change.variant,
        change.keys(),
        substance(change),
        change.digest
    ]);
    format!("{:x}", Sha256::digest(json::identity(&identity)))[..8].to_owned()
}

/// What the edit does, apart from where.
pub fn substance(change: &Change) -> Value {
    let outcome = match &change.edit {
        Edit::Added
        | Edit::Removed { .. }
        | Edit::Deprecation
        | Edit::Opaque { .. }
        | Edit::BaselineUnreadable(_) => Value::Null,
        Edit::RejectedCall { .. } => "call".into(),
        Edit::Renamed { to } | Edit::Template { to } => json!(to),
        Edit::OutputSchema { now } | Edit::Hint { now, .. } | Edit::Capability { now, .. } => {
            json!(now)
        }
        Edit::Visibility { audience, now } => json!([audience.name(), now]),
        Edit::TaskSupport([_, after]) => json!(after),
        Edit::MimeType([_, after]) => json!(after),
        Edit::UiAddress([_, after])
        | Edit::Prose {
            values: [_, after], ..
        } => json!(after),
        Edit::Wiped { what, .. } => json!(*what == Lost::Types),
        Edit::Schema(_, difference) => {
            let [before, after] = difference
                .written
                .each_ref()
                .map(|it| it.as_ref().map(written));
            let outcome = match &difference.edit {
                schema::SchemaEdit::FieldAdded { required } => json!(required),
                schema::SchemaEdit::FieldRemoved => Value::Null,
                schema::SchemaEdit::FieldRenamed { to } => json!(to),
                schema::SchemaEdit::Types { new, .. } => json!(new.bits()),
                schema::SchemaEdit::Required { now, .. } => json!(now),
                schema::SchemaEdit::Values { removed, added } => {
                    let mut values: Vec<_> = if change
                        .difference()
                        .is_some_and(|it| it.0 == schema::Flow::Input)
                    {
                        removed
                    } else {
                        added
                    }
                    .iter()
                    .map(json::identity)
                    .collect();
                    values.sort_unstable();
                    json!(values)
                }
                schema::SchemaEdit::VariantRemoved { .. } => json!([before]),
                _ => json!(after),
            };
            let variant = difference.variant.as_ref().map(|label| match label {
                VariantLabel::Tag { key, value } => json!({key: value}),
                VariantLabel::Keys(keys) => json!(keys),
            });
            json!([outcome, variant])
        }
    };
    let sunset = change.deprecations[1]
        .as_ref()
        .and_then(|it| it.date())
        .map(|date| date.to_string());
    json!([change.topic().name(), outcome, sunset])
}

fn written(written: &Written) -> Value {
    match written {
        Written::Value(value) => value.clone(),
        Written::Bound { value, exclusive } => json!([value.to_json(), exclusive]),
        Written::List { first, total } => json!([first, total]),
        Written::Pattern(source) => json!(source),
        Written::Format(name) => json!(name),
        Written::Matches {
            least,
            most,
            schema,
        } => json!([least, most, schema]),
        Written::Each(each) => each.iter().map(self::written).collect(),
    }
}
