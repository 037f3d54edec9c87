//! One item's JSON, in the protocol's own spelling whichever way it was saved.

use serde_json::Value;

use crate::base::json::member;

const SPELLINGS: &[(&str, &str)] = &[
    ("input_schema", "inputSchema"),
    ("parameters", "inputSchema"),
    ("output_schema", "outputSchema"),
    ("meta", "_meta"),
    ("read_only_hint", "readOnlyHint"),
    ("destructive_hint", "destructiveHint"),
    ("idempotent_hint", "idempotentHint"),
    ("open_world_hint", "openWorldHint"),
    ("task_support", "taskSupport"),
    ("mime_type", "mimeType"),
    ("uri_template", "uriTemplate"),
    ("last_modified", "lastModified"),
    ("list_changed", "listChanged"),
];

pub fn canonical_key(key: &str) -> &str {
    SPELLINGS
        .iter()
        .find(|(other, _)| *other == key)
        .map_or(key, |(_, canonical)| canonical)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Definition(pub Value);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hint {
    ReadOnly,
    Destructive,
    Idempotent,
    OpenWorld,
}

/// Who may call a tool, under MCP Apps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Audience {
    Model,
    App,
}

impl Audience {
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::App => "app",
        }
    }
}

impl Hint {
    pub const ALL: [Self; 4] = [
        Self::ReadOnly,
        Self::Destructive,
        Self::Idempotent,
        Self::OpenWorld,
    ];

    pub fn key(self) -> &'static str {
        match self {
            Self::ReadOnly => "readOnlyHint",
            Self::Destructive => "destructiveHint",
            Self::Idempotent => "idempotentHint",
            Self::OpenWorld => "openWorldHint",
        }
    }
}

impl Definition {
    /// The protocol's own keys, in the order in which they read best.
    pub const KEYS: &[&str] = &[
        "name",
        "uri",
        "uriTemplate",
        "title",
        "description",
        "mimeType",
        "arguments",
        "inputSchema",
        "outputSchema",
        "annotations",
        "execution",
        "icons",
        "_meta",
    ];

    pub fn text(&self, key: &str) -> Option<&str> {
        member(&self.0, key)?.as_str()
    }

    pub fn name(&self) -> &str {
        self.text("name").unwrap_or_default()
    }

    pub fn description(&self) -> &str {
        self.text("description").unwrap_or_default()
    }

    /// A missing schema constrains nothing.
    pub fn input(&self) -> &Value {
        member(&self.0, "inputSchema").unwrap_or(&Value::Bool(true))
    }

    /// Whether its input schema is nothing but `$schema`, as a mismatched library leaves it.
    pub fn has_wiped_input(&self) -> bool {
        self.input()
            .as_object()
            .is_some_and(|schema| schema.keys().eq(["$schema"]))
    }

    /// Whether its input schema says what the server accepts.
    pub fn has_known_input(&self) -> bool {
        member(&self.0, "inputSchema").is_some() && !self.has_wiped_input()
    }

    pub fn output(&self) -> Option<&Value> {
        member(&self.0, "outputSchema")
    }

    pub fn stated(&self, hint: Hint) -> Option<bool> {
        member(member(&self.0, "annotations")?, hint.key())?.as_bool()
    }

    /// The hint as stated, or else the specification's default.
    pub fn hint(&self, hint: Hint) -> bool {
        self.stated(hint)
            .unwrap_or(matches!(hint, Hint::Destructive | Hint::OpenWorld))
    }

    pub fn is_visible_to(&self, audience: Audience) -> bool {
        match &self.0["_meta"]["ui"]["visibility"] {
            Value::Null => true,
            Value::Array(audiences) => audiences.iter().any(|it| it == audience.name()),
            single => single == audience.name(),
        }
    }

    /// The address of a tool's interface, and a pointer to it.
    pub fn ui_address(&self) -> Option<(&'static str, &Value)> {
        self.0.get("_meta")?;
        let mut spellings = ["/_meta/ui/resourceUri", "/_meta/ui~1resourceUri"].into_iter();
        spellings.find_map(|pointer| {
            Some((pointer, self.0.pointer(pointer).filter(|it| !it.is_null())?))
        })
    }

    /// A prompt's arguments.
    pub fn arguments(&self) -> &[Value] {
        self.0["arguments"].as_array().map_or(&[], Vec::as_slice)
    }

    /// What a client sends to the model, as compact JSON.
    pub fn as_sent(&self) -> String {
        #[derive(serde::Serialize)]
        struct Sent<'d> {
            name: &'d str,
            description: &'d str,
            input_schema: &'d Value,
        }
        let sent = Sent {
            name: self.name(),
            description: self.description(),
            input_schema: self.input(),
        };
        serde_json::to_string(&sent).unwrap_or_default()
    }
}
