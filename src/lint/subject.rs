//! A server and a tool, prepared once for all the rules.

use std::cell::{OnceCell, RefCell};

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::vocabulary::{self, Action, Text};
use crate::base::json::{child_pointer, member};
use crate::base::sentence::{Sentence, named, sentence};
use crate::base::text::{clip, words};
use crate::model::config::Config;
use crate::model::definition::{Definition, Hint};
use crate::model::item::{Item, Kind};
use crate::model::server::Server;
use crate::schema::{Inspector, Kinds, Resolver, subschemas};

/// How many schemas of one value are followed to further ones.
const MAX_IN_PLACE: usize = 200;

/// The names that a change removed or renamed, each with its successor.
#[derive(Default)]
pub struct Departed {
    pub items: HashMap<String, DepartedItem>,
    /// By the tool's present name.
    pub arguments: HashMap<String, HashMap<String, Option<String>>>,
}

pub struct DepartedItem {
    pub kind: Kind,
    pub snapshot: String,
    pub successor: Option<String>,
}

/// What the change did to a name, and what to do about it in the `holder` that still has it.
pub fn fate_and_help(successor: Option<&str>, holder: &str) -> (Sentence, Sentence) {
    match successor.map(named) {
        Some(successor) => (
            sentence!["replaced with ", &successor],
            sentence!["Write ", successor, " instead"],
        ),
        None => ("removed".into(), sentence!["Take it out of the ", holder]),
    }
}

/// What rules need to know besides the server.
#[derive(Clone, Copy, Default)]
pub struct Context<'c> {
    /// What the server's tools cost together.
    pub tokens: usize,
    /// What the change under check took away. `None` when a server is linted by itself.
    pub departed: Option<&'c Departed>,
}

/// A server, with its tools' names indexed.
pub struct Catalog<'s> {
    pub server: &'s Server,
    pub tools: Vec<&'s Definition>,
    pub config: &'s Config,
    pub context: Context<'s>,
    /// The words of each name, after any prefix that the tools share.
    short_names: HashMap<&'s str, Vec<String>>,
    /// Each tool by its short name, however that is spelled.
    by_short_name: HashMap<String, &'s str>,
    /// For each noun, the first tool that finds such things, and the first that reads one.
    finders: HashMap<String, &'s str>,
    readers: HashMap<String, &'s str>,
}

impl<'s> Catalog<'s> {
    pub fn new(server: &'s Server, config: &'s Config, context: Context<'s>) -> Self {
        let tools: Vec<&Definition> = server.tools().map(|tool| &*tool.definition).collect();
        let mut names: Vec<Vec<String>> = tools
            .iter()
            .map(|tool| words(&clip(tool.name(), 300)))
            .collect();
        while strip_shared_prefix(&mut names) {}
        let (mut finders, mut readers) = (HashMap::default(), HashMap::default());
        let mut shortest_first: Vec<_> = tools.iter().zip(&names).collect();
        shortest_first.sort_by_key(|(_, name)| name.len());
        for (tool, name) in shortest_first {
            let by_noun = match vocabulary::action(name, "") {
                Some(Action::Find) => &mut finders,
                Some(Action::Read) => &mut readers,
                _ => continue,
            };
            for word in name {
                let noun = vocabulary::singular(word);
                by_noun.entry(noun).or_insert(tool.name());
            }
        }
        let by_short_name = names
            .iter()
            .map(|name| name.concat())
            .zip(tools.iter().map(|tool| tool.name()))
            .collect();
        let short_names = tools.iter().map(|tool| tool.name()).zip(names).collect();
        Self {
            server,
            tools,
            config,
            context,
            short_names,
            by_short_name,
            finders,
            readers,
        }
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.short_names.contains_key(name)
    }

    /// The tool that a description means, perhaps with or without a prefix.
    pub fn tool_called(&self, name: &str) -> Option<&'s str> {
        let exact = self.short_names.get_key_value(name).map(|(name, _)| *name);
        let words = words(name);
        let by_words = |words: &[String]| self.by_short_name.get(&words.concat()).copied();
        // A server that is mounted in another gains a prefix, which its source does not show.
        let unprefixed = || {
            words
                .split_first()
                .filter(|(first, rest)| rest.len() > 1 && !vocabulary::is_verb(first))
        };
        exact
            .or_else(|| by_words(&words))
            .or_else(|| by_words(unprefixed()?.1))
    }

    pub fn short_name(&self, tool: &Definition) -> &[String] {
        self.short_names.get(tool.name()).map_or(&[], Vec::as_slice)
    }

    pub fn finder_of(&self, noun: &str) -> Option<&'s str> {
        self.finders.get(&vocabulary::singular(noun)).copied()
    }

    pub fn has_readers(&self) -> bool {
        !self.readers.is_empty()
    }

    pub fn reader_of(&self, noun: &str) -> Option<&'s str> {
        self.readers.get(&vocabulary::singular(noun)).copied()
    }
}

/// A prefix is a word that is no verb and starts most names, alone or with one or two others (`jira_`, `confluence_`).
fn strip_shared_prefix(names: &mut [Vec<String>]) -> bool {
    let mut counts: HashMap<String, usize> = HashMap::default();
    for name in names
        .iter()
        .filter(|name| name.len() > 1 && !vocabulary::is_verb(&name[0]))
    {
        *counts.entry(name[0].clone()).or_default() += 1;
    }
    counts.retain(|_, count| *count >= 2 && *count * 6 >= names.len());
    let is_shared = !counts.is_empty()
        && counts.len() <= 3
        && counts.values().sum::<usize>() * 4 >= names.len() * 3;
    for name in names
        .iter_mut()
        .filter(|name| is_shared && name.len() > 1 && counts.contains_key(&name[0]))
    {
        name.remove(0);
    }
    is_shared
}

/// One of a tool's two schemas.
pub struct Schema<'s> {
    pub root: &'s Value,
    pub pointer: &'static str,
    /// Every schema object in it, the root first.
    pub parts: Vec<Subschema<'s>>,
    pub resolver: Resolver<'s>,
    inspector: OnceCell<RefCell<Inspector<'s>>>,
}

pub struct Subschema<'s> {
    pub schema: &'s Value,
    pub pointer: String,
    /// The keyword that holds it.
    pub keyword: &'s str,
    /// How a message refers to it.
    pub label: Sentence,
    /// Whether it only tests a value, as under `not` and `if`.
    pub is_test: bool,
}

impl<'s> Schema<'s> {
    fn new(root: &'s Value, pointer: &'static str, label: &str) -> Self {
        let mut parts = Vec::new();
        let mut stack = vec![Subschema {
            schema: root,
            pointer: pointer.into(),
            keyword: "",
            label: label.into(),
            is_test: false,
        }];
        while let Some(part) = stack.pop() {
            for child in subschemas::children(part.schema).into_iter().rev() {
                let is_named = ["properties", "$defs", "definitions"].contains(&child.keyword);
                stack.push(Subschema {
                    pointer: child.pointer(&part.pointer),
                    schema: child.schema,
                    keyword: child.keyword,
                    label: match &child.member {
                        Some(name) if is_named => named(name),
                        _ => part.label.clone(),
                    },
                    is_test: part.is_test || ["not", "if"].contains(&child.keyword),
                });
            }
            parts.push(part);
        }
        Self {
            root,
            pointer,
            parts,
            resolver: Resolver::new(root),
            inspector: OnceCell::new(),
        }
    }

    /// Each pattern, with the schema that holds it and its pointer.
    pub fn patterns(&self) -> impl Iterator<Item = (&Subschema<'s>, String, &'s str)> {
        self.parts.iter().flat_map(|part| {
            let own = member(part.schema, "pattern")
                .and_then(Value::as_str)
                .map(|it| (part, part.at("pattern"), it));
            let keys = member(part.schema, "patternProperties")
                .and_then(Value::as_object)
                .into_iter()
                .flatten();
            own.into_iter()
                .chain(keys.map(move |(key, _)| (part, part.at("patternProperties"), key.as_str())))
        })
    }

    pub fn inspector(&self) -> std::cell::RefMut<'_, Inspector<'s>> {
        self.inspector
            .get_or_init(|| Inspector::new(self.root).into())
            .borrow_mut()
    }

    /// `schema` and those that describe the same value, through references and the given combinators.
    pub fn in_place(&self, schema: &'s Value, combinators: &[&str]) -> Vec<&'s Value> {
        let mut found = vec![schema];
        let mut seen = HashSet::default();
        let mut next = 0;
        while next < found.len().min(MAX_IN_PLACE) {
            let schema = found[next];
            let target = schema["$ref"]
                .as_str()
                .and_then(|reference| self.resolver.resolve(schema, reference).ok());
            let members = combinators
                .iter()
                .filter_map(|keyword| schema[keyword].as_array())
                .flatten();
            found.extend(
                target
                    .into_iter()
                    .chain(members)
                    .filter(|it| seen.insert(std::ptr::from_ref(*it))),
            );
            next += 1;
        }
        found
    }
}

impl Subschema<'_> {
    pub fn at(&self, keyword: &str) -> String {
        child_pointer(&self.pointer, keyword)
    }

    pub fn declares(&self, kinds: Kinds) -> bool {
        declares(self.schema, kinds)
    }
}

pub fn declares(schema: &Value, kinds: Kinds) -> bool {
    Kinds::declared(&schema["type"]).is_some_and(|declared| declared.meets(kinds))
}

pub const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

pub struct Argument<'s> {
    pub name: &'s str,
    pub words: Vec<String>,
    pub pointer: String,
    /// Its own schema first, then those behind references and in unions.
    pub schemas: Vec<&'s Value>,
    pub is_required: bool,
    pub description: Text<'s>,
}

impl Argument<'_> {
    pub fn has(&self, keyword: &str) -> bool {
        self.schemas.iter().any(|schema| !schema[keyword].is_null())
    }

    pub fn declares(&self, kinds: Kinds) -> bool {
        self.schemas.iter().any(|schema| declares(schema, kinds))
    }

    pub fn is_named(&self, any_of: &str) -> bool {
        self.words
            .iter()
            .any(|word| vocabulary::is_in(any_of, word))
    }
}

pub struct Subject<'s> {
    pub tool: &'s Definition,
    pub server: &'s Catalog<'s>,
    pub item: &'s Item,
    pub description: Text<'s>,
    pub input: Schema<'s>,
    pub output: Option<Schema<'s>>,
    pub arguments: Vec<Argument<'s>>,
    pub action: Option<Action>,
}

/// The `add` of every tutorial stores nothing.
fn is_arithmetic(name: &[String], description: &Text<'_>, arguments: &[Argument<'_>]) -> bool {
    let takes_numbers = arguments.len() > 1
        && arguments
            .iter()
            .all(|argument| argument.declares(Kinds::NUMBER));
    let is_about_numbers = name.len() == 1 || description.says("numbers|integers|sum|相加|求和");
    name.first().is_some_and(|verb| verb == "add") && takes_numbers && is_about_numbers
}

impl<'s> Subject<'s> {
    pub fn new(item: &'s Item, server: &'s Catalog<'s>) -> Self {
        let tool = &*item.definition;
        let input = Schema::new(tool.input(), "/inputSchema", "the input schema");
        let objects = input.in_place(input.root, &["allOf"]);
        let required = objects
            .iter()
            .filter_map(|object| object["required"].as_array())
            .flatten();
        let required: HashSet<&str> = required.filter_map(Value::as_str).collect();
        let properties = objects
            .iter()
            .filter_map(|object| object["properties"].as_object())
            .flatten();
        let arguments = properties.map(|(name, schema)| {
            let schemas = input.in_place(schema, &COMBINATORS);
            Argument {
                name,
                words: words(name),
                pointer: child_pointer("/inputSchema/properties", name),
                is_required: required.contains(name.as_str()) && schema.get("default").is_none(),
                description: Text::new(
                    schemas
                        .iter()
                        .find_map(|schema| schema["description"].as_str())
                        .unwrap_or_default(),
                ),
                schemas,
            }
        });
        let arguments: Vec<Argument<'s>> = arguments.collect();
        let description = Text::new(tool.description());
        let by_name = match server.short_name(tool) {
            name if is_arithmetic(name, &description, &arguments) => Some(Action::Read),
            name => vocabulary::action(name, tool.description()),
        };
        let action = match (tool.stated(Hint::ReadOnly), tool.stated(Hint::Destructive)) {
            (Some(true), _) => by_name
                .filter(|action| *action == Action::Find)
                .or(Some(Action::Read)),
            (Some(false), _) | (None, Some(true)) => Some(Action::Write),
            _ => by_name,
        };
        let output = tool
            .output()
            .map(|schema| Schema::new(schema, "/outputSchema", "the output schema"));
        Self {
            tool,
            server,
            item,
            description,
            arguments,
            input,
            output,
            action,
        }
    }

    pub fn name(&self) -> &[String] {
        self.server.short_name(self.tool)
    }

    pub fn schemas(&self) -> impl Iterator<Item = &Schema<'s>> {
        [&self.input].into_iter().chain(&self.output)
    }

    pub fn parts(&self) -> impl Iterator<Item = &Subschema<'s>> {
        self.schemas().flat_map(|schema| &schema.parts)
    }

    /// Every description in the tool, with its pointer.
    pub fn descriptions(&self) -> impl Iterator<Item = (String, &'s str)> {
        let nested = self.parts().filter_map(|part| {
            Some((part.at("description"), part.schema["description"].as_str()?))
        });
        [("/description".to_owned(), self.tool.description())]
            .into_iter()
            .chain(nested)
    }

    /// Whether `text` names another tool of the server.
    pub fn names_other_tool(&self, text: &str) -> bool {
        vocabulary::mentions(text).any(|it| {
            it.is_code()
                && self
                    .server
                    .tool_called(it.name)
                    .is_some_and(|name| name != self.tool.name())
        })
    }
}
