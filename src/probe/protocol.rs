//! What each revision's schema demands of a server's messages. Keys that it does not name are allowed.

use base64::Engine;
use serde_json::Value;

use super::revision::{Era, Revision};
use crate::base::json;
use crate::base::json_type::JsonType;
use crate::base::text::clip;
use crate::model::definition::Hint;
use crate::model::item::Kind;

const MAX_VIOLATIONS_OF_MESSAGE: usize = 20;
const MAX_WORD_CHARS: usize = 40;
const LOG_LEVELS: [&str; 8] = [
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
];
/// With the revision that brought each.
const BLOCK_TYPES: [(&str, Revision); 5] = [
    ("text", Revision::November2024),
    ("image", Revision::November2024),
    ("resource", Revision::November2024),
    ("audio", Revision::March2025),
    ("resource_link", Revision::June2025),
];
/// The TypeScript SDK also knows the draft that came before the first revision.
const HANDSHAKE_VERSIONS: [&str; 5] = [
    "2025-11-25",
    "2025-06-18",
    "2025-03-26",
    "2024-11-05",
    "2024-10-07",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub revision: Revision,
    /// The method of the message, or of the request that it answers.
    pub method: String,
    /// Into the message.
    pub pointer: String,
    pub fault: Fault,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Missing,
    WrongType {
        found: JsonType,
        wanted: JsonType,
    },
    /// A word of the protocol, such as a block's type.
    WrongWord {
        found: String,
        allowed: Vec<&'static str>,
    },
    NotBase64,
    ResultAndError,
    AnsweredNotification,
    /// The id is that of no open request.
    UnaskedAnswer,
    /// The stateless revision has no requests from the server.
    RequestToClient,
    WrongContentType,
    NotUtf8,
    /// A notification or a request before the answer to `initialize`.
    TooEarly,
}

/// Of the envelope of any message, and of the parameters of a notification.
pub fn message_violations(message: &Value, method: &str, revision: Revision) -> Vec<Violation> {
    let mut inspection = Inspection::new(method, revision);
    let root = Part::at("", message);
    inspection.word(&root, "jsonrpc", &["2.0"]);
    if message.get("method").is_some() {
        inspection.required(&root, "method", JsonType::String);
        inspection.optional(&root, "params", JsonType::Object);
        inspection.notification(&root);
        if message.get("id").is_some() && revision.era() == Era::Stateless {
            inspection.fail(&root, Fault::RequestToClient);
        }
    } else if message.get("error").is_none() {
        inspection.required(&root, "result", JsonType::Object);
    } else if message.get("result").is_some() {
        inspection.fail(&root, Fault::ResultAndError);
    } else if let Some(error) = inspection.required(&root, "error", JsonType::Object) {
        inspection.required(&error, "code", JsonType::Number);
        inspection.required(&error, "message", JsonType::String);
    }
    inspection.found
}

/// Of the result of one of our requests.
pub fn result_violations(result: &Value, method: &str, revision: Revision) -> Vec<Violation> {
    let mut inspection = Inspection::new(method, revision);
    if result.is_object() {
        inspection.result(&Part::at("/result", result));
    }
    inspection.found
}

/// A value in a message, and the way to it.
struct Part<'v> {
    pointer: String,
    value: &'v Value,
}

impl<'v> Part<'v> {
    fn at(pointer: &str, value: &'v Value) -> Self {
        Self {
            pointer: pointer.to_owned(),
            value,
        }
    }

    fn member(&self, key: &str) -> Self {
        Self {
            pointer: json::child_pointer(&self.pointer, key),
            value: &self.value[key],
        }
    }
}

struct Inspection<'m> {
    method: &'m str,
    revision: Revision,
    found: Vec<Violation>,
}

impl<'m> Inspection<'m> {
    fn new(method: &'m str, revision: Revision) -> Self {
        Self {
            method,
            revision,
            found: Vec::new(),
        }
    }

    fn fail(&mut self, part: &Part<'_>, fault: Fault) {
        if self.found.len() < MAX_VIOLATIONS_OF_MESSAGE {
            self.found.push(Violation {
                revision: self.revision,
                method: self.method.to_owned(),
                pointer: part.pointer.clone(),
                fault,
            });
        }
    }

    fn typed<'v>(&mut self, part: Part<'v>, wanted: JsonType) -> Option<Part<'v>> {
        let found = JsonType::of(part.value);
        if found == wanted {
            return Some(part);
        }
        self.fail(&part, Fault::WrongType { found, wanted });
        None
    }

    /// Null is not absence: clients refuse it.
    fn optional<'v>(&mut self, holder: &Part<'v>, key: &str, wanted: JsonType) -> Option<Part<'v>> {
        holder.value.get(key)?;
        self.typed(holder.member(key), wanted)
    }

    fn required<'v>(&mut self, holder: &Part<'v>, key: &str, wanted: JsonType) -> Option<Part<'v>> {
        if holder.value.get(key).is_none() {
            self.fail(&holder.member(key), Fault::Missing);
        }
        self.optional(holder, key, wanted)
    }

    /// Returns the word if it is allowed.
    fn word<'v>(
        &mut self,
        holder: &Part<'v>,
        key: &str,
        allowed: &[&'static str],
    ) -> Option<&'v str> {
        let part = self.required(holder, key, JsonType::String)?;
        let word = part.value.as_str()?;
        if allowed.contains(&word) {
            return Some(word);
        }
        let found = clip(word, MAX_WORD_CHARS).into_owned();
        self.fail(
            &part,
            Fault::WrongWord {
                found,
                allowed: allowed.to_vec(),
            },
        );
        None
    }

    fn base64(&mut self, holder: &Part<'_>, key: &str) {
        let Some(part) = self.required(holder, key, JsonType::String) else {
            return;
        };
        // Clients bear with line breaks and with missing padding.
        let mut text = json::as_text(part.value);
        text.retain(|single| !single.is_ascii_whitespace() && single != '=');
        if base64::engine::general_purpose::STANDARD_NO_PAD
            .decode(text)
            .is_err()
        {
            self.fail(&part, Fault::NotBase64);
        }
    }

    /// Inspects each object of a list that must be there.
    fn each(&mut self, holder: &Part<'_>, key: &str, inspect: impl Fn(&mut Self, &Part<'_>)) {
        let Some(list) = self.required(holder, key, JsonType::Array) else {
            return;
        };
        for (index, value) in json::items(list.value).enumerate() {
            let pointer = format!("{}/{index}", list.pointer);
            if let Some(item) = self.typed(Part { pointer, value }, JsonType::Object) {
                inspect(self, &item);
            }
        }
    }

    fn notification(&mut self, message: &Part<'_>) {
        let params = message.member("params");
        match self.method {
            "notifications/message" => _ = self.word(&params, "level", &LOG_LEVELS),
            "notifications/progress" => _ = self.required(&params, "progress", JsonType::Number),
            "notifications/resources/updated" => {
                _ = self.required(&params, "uri", JsonType::String)
            }
            _ => {}
        }
    }

    fn result(&mut self, result: &Part<'_>) {
        self.optional(result, "_meta", JsonType::Object);
        if self.revision.era() == Era::Stateless {
            let kind = self.word(result, "resultType", &["complete", "input_required"]);
            if kind == Some("input_required") {
                return;
            }
        }
        match self.method {
            "initialize" => self.handshake(result),
            "server/discover" => self.about_server(result),
            "tools/call" => self.tool_result(result),
            "prompts/get" => self.each(result, "messages", Self::prompt_message),
            "resources/read" => {
                self.caching(result);
                self.each(result, "contents", Self::resource_contents);
            }
            method => {
                let mut kinds = Kind::LISTED.into_iter();
                if let Some(kind) = kinds.find(|kind| kind.list_method() == method) {
                    self.page(result, kind);
                }
            }
        }
    }

    fn handshake(&mut self, result: &Part<'_>) {
        self.word(result, "protocolVersion", &HANDSHAKE_VERSIONS);
        self.about_server(result);
        if let Some(info) = self.required(result, "serverInfo", JsonType::Object) {
            self.required(&info, "name", JsonType::String);
            self.required(&info, "version", JsonType::String);
        }
    }

    fn about_server(&mut self, result: &Part<'_>) {
        self.optional(result, "instructions", JsonType::String);
        let Some(capabilities) = self.required(result, "capabilities", JsonType::Object) else {
            return;
        };
        for name in ["tools", "prompts", "resources", "logging", "completions"] {
            if let Some(capability) = self.optional(&capabilities, name, JsonType::Object) {
                self.optional(&capability, "listChanged", JsonType::Boolean);
            }
        }
    }

    fn caching(&mut self, result: &Part<'_>) {
        if self.revision.era() == Era::Stateless {
            self.required(result, "ttlMs", JsonType::Number);
            self.word(result, "cacheScope", &["public", "private"]);
        }
    }

    fn page(&mut self, result: &Part<'_>, kind: Kind) {
        self.optional(result, "nextCursor", JsonType::String);
        self.caching(result);
        self.each(result, kind.section(), |inspection, item| {
            inspection.listed_item(item, kind)
        });
    }

    fn listed_item(&mut self, item: &Part<'_>, kind: Kind) {
        self.required(item, "name", JsonType::String);
        self.optional(item, "title", JsonType::String);
        self.optional(item, "description", JsonType::String);
        match kind {
            Kind::Tool => self.tool(item),
            Kind::Prompt if item.value.get("arguments").is_some() => {
                self.each(item, "arguments", |inspection, argument| {
                    inspection.required(argument, "name", JsonType::String);
                    inspection.optional(argument, "required", JsonType::Boolean);
                });
            }
            Kind::Resource | Kind::ResourceTemplate => {
                self.required(item, kind.identity(), JsonType::String);
                self.optional(item, "mimeType", JsonType::String);
            }
            Kind::Prompt | Kind::Server => {}
        }
    }

    fn tool(&mut self, tool: &Part<'_>) {
        if let Some(input) = self.required(tool, "inputSchema", JsonType::Object) {
            self.word(&input, "type", &["object"]);
            self.optional(&input, "properties", JsonType::Object);
            self.optional(&input, "required", JsonType::Array);
        }
        if let Some(output) = self.optional(tool, "outputSchema", JsonType::Object)
            && self.revision.era() == Era::Handshake
        {
            self.word(&output, "type", &["object"]);
        }
        if let Some(annotations) = self.optional(tool, "annotations", JsonType::Object) {
            for hint in Hint::ALL {
                self.optional(&annotations, hint.key(), JsonType::Boolean);
            }
        }
    }

    fn tool_result(&mut self, result: &Part<'_>) {
        self.each(result, "content", Self::block);
        self.optional(result, "isError", JsonType::Boolean);
        if self.revision.era() == Era::Handshake {
            self.optional(result, "structuredContent", JsonType::Object);
        }
    }

    fn prompt_message(&mut self, message: &Part<'_>) {
        self.word(message, "role", &["user", "assistant"]);
        if let Some(block) = self.required(message, "content", JsonType::Object) {
            self.block(&block);
        }
    }

    fn block(&mut self, block: &Part<'_>) {
        let known = BLOCK_TYPES
            .iter()
            .filter(|(_, since)| *since <= self.revision);
        let allowed: Vec<&str> = known.map(|(name, _)| *name).collect();
        match self.word(block, "type", &allowed) {
            Some("text") => _ = self.required(block, "text", JsonType::String),
            Some("image" | "audio") => {
                self.base64(block, "data");
                self.required(block, "mimeType", JsonType::String);
            }
            Some("resource") => {
                if let Some(contents) = self.required(block, "resource", JsonType::Object) {
                    self.resource_contents(&contents);
                }
            }
            Some("resource_link") => {
                self.required(block, "uri", JsonType::String);
                self.required(block, "name", JsonType::String);
            }
            _ => {}
        }
        self.optional(block, "annotations", JsonType::Object);
    }

    fn resource_contents(&mut self, contents: &Part<'_>) {
        self.required(contents, "uri", JsonType::String);
        self.optional(contents, "mimeType", JsonType::String);
        if contents.value["blob"].is_null() || contents.value["text"].is_string() {
            self.required(contents, "text", JsonType::String);
        } else {
            self.base64(contents, "blob");
        }
    }
}
