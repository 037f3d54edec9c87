//! Rules for definitions that are valid, and that a provider or client still rejects or mangles.

pub mod argument_name;
pub mod array_without_items;
pub mod boolean_bound;
pub mod closed_output_tuple;
pub mod empty_description;
pub mod long_description;
pub mod name_characters;
pub mod name_length;
pub mod non_object_output;
pub mod non_string_enum;
pub mod output_dialect;
pub mod ref_argument;
pub mod root_combinator;
pub mod root_without_properties;
pub mod strict_mode;
pub mod too_many_tools;
pub mod tuple_items;
pub mod type_array;

use super::rule::Problem;
use super::subject::Server;
use crate::base::text::listing;
use crate::model::config::{Client, Level};

const DEFAULT_TARGETS: [Client; 2] = [Client::Anthropic, Client::Openai];

#[derive(Clone, Copy, PartialEq)]
enum Reaction {
    /// The whole request fails, other tools included.
    Rejects,
    /// The tool cannot be used.
    Fails(&'static str),
    /// The tool is changed or hidden, or only some versions object.
    Mangles(&'static str),
}

/// What the targeted clients do about a construct.
struct Affected {
    level: Level,
    sentences: String,
}

/// `None` when no targeted client minds.
fn affected(server: &Server<'_>, reactions: &[(Client, Reaction)]) -> Option<Affected> {
    let targets = if server.config.clients.is_empty() { &DEFAULT_TARGETS[..] } else { &server.config.clients };
    let is_target = |client: Client| {
        targets.contains(&client) || (client == Client::Openai && targets.contains(&Client::OpenaiStrict))
    };
    let reactions = || reactions.iter().filter(|(client, _)| is_target(*client));
    let rejecting: Vec<_> =
        reactions().filter(|(_, it)| *it == Reaction::Rejects).map(|(client, _)| name(*client)).collect();
    let verb = if rejecting.len() == 1 { "rejects" } else { "reject" };
    let mut sentences: Vec<String> =
        Vec::from_iter((!rejecting.is_empty()).then(|| format!("{} {verb} the whole request", listing(&rejecting, 9))));
    for (_, reaction) in reactions() {
        if let Reaction::Fails(sentence) | Reaction::Mangles(sentence) = reaction {
            sentences.push((*sentence).to_owned());
        }
    }
    let level =
        if reactions().all(|(_, it)| matches!(it, Reaction::Mangles(_))) { Level::Warning } else { Level::Error };
    (!sentences.is_empty()).then(|| Affected { level, sentences: sentences.join(". ") })
}

impl Affected {
    fn problem(&self, pointer: impl Into<String>, what: impl AsRef<str>, help: impl Into<String>) -> Problem {
        Problem::new(pointer, format!("{}. {}", what.as_ref(), self.sentences), help).at_level(self.level)
    }
}

fn name(client: Client) -> &'static str {
    match client {
        Client::Anthropic => "Anthropic",
        Client::Openai => "OpenAI",
        Client::OpenaiStrict => "OpenAI in strict mode",
        Client::Gemini => "Gemini",
        Client::Bedrock => "Bedrock",
        Client::Vscode => "VS Code",
        Client::Cursor => "Cursor",
    }
}
