//! The kinds of edit, and what each means.

use serde::{Serialize, Serializer};

use crate::model::explanation::Explanation;

/// What kind of edit a change is. `mcp-evolution explain` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Category {
    /// A tool is new.
    ToolAdded,
    /// A tool is gone.
    ToolRemoved,
    /// A tool has a new name.
    ToolRenamed,
    /// An argument or result field is new.
    FieldAdded,
    /// An argument or result field is gone.
    FieldRemoved,
    /// An argument or result field has a new name.
    FieldRenamed,
    /// A value may have other JSON types than before.
    TypeChanged,
    /// A field became required or optional.
    RequiredChanged,
    /// Other values of the same type are accepted.
    ConstraintChanged,
    /// A default came, went or changed.
    DefaultChanged,
    /// Something was marked as deprecated, or no longer is.
    Deprecated,
    /// Only words or metadata changed.
    DescriptionChanged,
    /// A behaviour hint or the task support changed.
    AnnotationChanged,
    /// The whole output schema came or went.
    OutputSchemaChanged,
    /// The snapshot at the base cannot be read.
    BaselineUnreadable,
}

impl Serialize for Category {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Category {
    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        TABLE.iter().map(|(category, ..)| *category)
    }

    /// The name used in reports and acknowledgments, such as `field_removed`.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub(crate) fn explanation(self) -> &'static Explanation {
        &TABLE[self as usize].2
    }
}

const fn explained(summary: &'static str, detail: &'static str, bad: &'static str, good: &'static str) -> Explanation {
    Explanation { summary, detail, bad, good }
}

/// In the order of the enum.
static TABLE: [(Category, &str, Explanation); 15] = [
    (
        Category::ToolAdded,
        "tool_added",
        explained(
            "A tool is new.",
            "Never breaking. Lint still checks that model providers accept the tool, since one that they reject fails every request.",
            r#"add "orders.export", a name that Anthropic and OpenAI reject"#,
            r#"add "export_orders""#,
        ),
    ),
    (
        Category::ToolRemoved,
        "tool_removed",
        explained(
            "A tool is gone.",
            "Always breaking: calls, allow-lists and prompts that name it stop working.",
            r#"delete "get_order""#,
            r#"keep "get_order" for a release, with a description that names its successor"#,
        ),
    ),
    (
        Category::ToolRenamed,
        "tool_renamed",
        explained(
            "A tool has a new name.",
            "Always breaking. A removed and an added tool count as a rename when name, description and schema together score at least the rename threshold. The tool is still compared with its successor.",
            r#""get_issue" -> "issue_get""#,
            "serve both names for a release",
        ),
    ),
    (
        Category::FieldAdded,
        "field_added",
        explained(
            "An argument or result field is new.",
            "Breaking when the argument is required and has no default, or when the old schema let that key through with other values, as a typed map or a free-form object does.",
            r#"add "store_id" to "properties" and to "required""#,
            r#"add "store_id" as optional, or with a default"#,
        ),
    ),
    (
        Category::FieldRemoved,
        "field_removed",
        explained(
            "An argument or result field is gone.",
            "Always breaking, even where the object stays open: the server no longer reads what callers send, or no longer returns what they read.",
            r#"delete "note" from "properties""#,
            r#"keep "note" and mark it "deprecated": true"#,
        ),
    ),
    (
        Category::FieldRenamed,
        "field_renamed",
        explained(
            "An argument or result field has a new name.",
            "Always breaking. It is scored like a tool's rename, and the same type alone is never enough. The field is still compared with its successor.",
            r#""query" -> "q""#,
            r#"add "q" as optional, and keep accepting "query""#,
        ),
    ),
    (
        Category::TypeChanged,
        "type_changed",
        explained(
            "A value may have other JSON types than before.",
            "Breaking when an argument loses a type or a result gains one. Null counts as a type.",
            r#""type": "string" -> "type": "integer""#,
            r#""type": "string" -> "type": ["string", "integer"]"#,
        ),
    ),
    (
        Category::RequiredChanged,
        "required_changed",
        explained(
            "A field became required or optional.",
            "Breaking when an argument becomes required or a result field becomes optional. A required argument with a default counts as optional, so losing that default breaks too.",
            r#"add "size" to "required""#,
            r#"leave "size" optional, with a default"#,
        ),
    ),
    (
        Category::ConstraintChanged,
        "constraint_changed",
        explained(
            "Other values of the same type are accepted.",
            "Covers bounds, enums, patterns, formats, union variants, conditions and extra keys. Breaking when an argument accepts less or a result may hold more.",
            r#""maximum": 100 -> "maximum": 50"#,
            r#""maximum": 100 -> "maximum": 200"#,
        ),
    ),
    (
        Category::DefaultChanged,
        "default_changed",
        explained(
            "A default came, went or changed.",
            "A patch: every call is still accepted. Calls that leave the argument out may behave differently, so it is worth a line in the release notes.",
            r#""dry_run": "default": true -> false, without telling anyone"#,
            r#""limit": "default": 10 -> 20"#,
        ),
    ),
    (
        Category::Deprecated,
        "deprecated",
        explained(
            "Something was marked as deprecated, or no longer is.",
            "Never breaking. It is the way to announce a removal.",
            r#"remove "note" without warning"#,
            r#""note": {"deprecated": true, "description": "Use comment"}"#,
        ),
    ),
    (
        Category::DescriptionChanged,
        "description_changed",
        explained(
            "Only words or metadata changed.",
            "A patch. It covers descriptions, titles, examples, icons and `_meta`. Models choose tools by these words, so `eval` can show that one matters.",
            r#""Finds orders by date or drink" -> "Search""#,
            r#""Search" -> "Finds orders by date or drink""#,
        ),
    ),
    (
        Category::AnnotationChanged,
        "annotation_changed",
        explained(
            "A behaviour hint or the task support changed.",
            "Breaking when a tool stops being read-only or idempotent, becomes destructive, or rules out a way of calling it. Clients approve and retry calls by these hints. Absent hints have the specification's defaults.",
            r#""readOnlyHint": true -> false"#,
            "put the write in a tool of its own",
        ),
    ),
    (
        Category::OutputSchemaChanged,
        "output_schema_changed",
        explained(
            "The whole output schema came or went.",
            "Removing it is breaking, since consumers lose the structured result. Adding it is not, provided that the server then returns structured content.",
            r#"delete "outputSchema""#,
            r#"keep "outputSchema", and add fields to it"#,
        ),
    ),
    (
        Category::BaselineUnreadable,
        "baseline_unreadable",
        explained(
            "The snapshot at the base cannot be read.",
            "Nothing could be compared, so it counts as a break. Acknowledge it to merge the repair.",
            "repair the snapshot and change tools in one pull request",
            "repair it alone, with the line *|baseline_unreadable|repairs the snapshot",
        ),
    ),
];

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_follows_the_enum() {
        assert!(super::Category::all().enumerate().all(|(index, category)| category as usize == index));
    }
}
