//! RFC 6570 templates, as the URIs that they match.

use super::text::quoted;

pub struct UriTemplate(Vec<Segment>);

enum Segment {
    Literal(String),
    Expression {
        operator: Option<char>,
        variables: Vec<Variable>,
    },
}

struct Variable {
    name: String,
    is_exploded: bool,
    max_length: Option<u16>,
}

impl UriTemplate {
    /// The error says what is wrong with it.
    pub fn parse(template: &str) -> Result<Self, String> {
        let mut parts = Vec::new();
        let mut rest = template;
        while let Some(start) = rest.find(['{', '}']) {
            let opened = rest[start..]
                .strip_prefix('{')
                .ok_or("a closing brace has no opening one")?;
            let (body, after) = opened.split_once('}').ok_or("a brace is never closed")?;
            let operator = body
                .chars()
                .next()
                .filter(|first| "+#./;?&".contains(*first));
            let variables = body[operator.map_or(0, char::len_utf8)..]
                .split(',')
                .map(Variable::parse);
            parts.push(Segment::Literal(rest[..start].to_owned()));
            parts.push(Segment::Expression {
                operator,
                variables: variables.collect::<Result<_, _>>()?,
            });
            rest = after;
        }
        parts.push(Segment::Literal(rest.to_owned()));
        Ok(Self(parts))
    }

    /// The text before the first variable.
    pub fn prefix(&self) -> &str {
        if let Some(Segment::Literal(text)) = self.0.first() {
            text
        } else {
            ""
        }
    }

    /// An unanchored pattern for its URIs. As in the official SDKs, every variable must be given, in order.
    pub fn pattern(&self) -> String {
        self.spelled(regex_syntax::escape, |operator, variable| {
            let class = match operator {
                Some('+' | '#') => "[!-~]",
                Some('?' | '&') => "[!-\"$-%'-~]",
                _ if variable.is_exploded => "[!-\"$->@-~]",
                _ => "[!-\"$-.0->@-~]",
            };
            variable
                .max_length
                .map_or(format!("{class}+"), |most| format!("{class}{{1,{most}}}"))
        })
    }

    /// A URI of it, in which each value is its variable's name, or two of them where a path may stand.
    pub fn example(&self, with_paths: bool) -> String {
        self.spelled(
            str::to_owned,
            |operator,
             Variable {
                 name, is_exploded, ..
             }| {
                let takes_path =
                    with_paths && (*is_exploded || matches!(operator, Some('+' | '#')));
                if takes_path {
                    format!("some/{name}")
                } else {
                    format!("my-{name}")
                }
            },
        )
    }

    fn spelled(
        &self,
        literal: fn(&str) -> String,
        value: impl Fn(Option<char>, &Variable) -> String,
    ) -> String {
        let part = |part: &Segment| match part {
            Segment::Literal(text) => literal(text),
            Segment::Expression {
                operator,
                variables,
            } => {
                let first = operator
                    .filter(|it| *it != '+')
                    .map(String::from)
                    .unwrap_or_default();
                let (between, is_named) = match operator {
                    Some('?' | '&') => ("&", true),
                    Some(';') => (";", true),
                    Some('.' | '/') => (first.as_str(), false),
                    _ => (",", false),
                };
                let name = |it: &Variable| {
                    if is_named {
                        literal(&format!("{}=", it.name))
                    } else {
                        String::new()
                    }
                };
                let values: Vec<String> = variables
                    .iter()
                    .map(|it| name(it) + &value(*operator, it))
                    .collect();
                literal(&first) + &values.join(&literal(between))
            }
        };
        self.0.iter().map(part).collect()
    }
}

impl Variable {
    fn parse(written: &str) -> Result<Self, String> {
        let invalid = || format!("{} is not a variable", quoted(written));
        let (name, length) = written
            .trim()
            .split_once(':')
            .map_or((written.trim(), None), |(name, it)| (name, Some(it)));
        let (name, is_exploded) = name
            .strip_suffix('*')
            .map_or((name, false), |name| (name, true));
        // The RFC has no hyphens in names. The SDKs accept them.
        let is_name = !name.is_empty()
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "_.%-".contains(it));
        let max_length = length
            .map(|it| {
                it.parse()
                    .ok()
                    .filter(|it| (1..10_000).contains(it))
                    .ok_or_else(invalid)
            })
            .transpose()?;
        is_name
            .then(|| Self {
                name: name.to_owned(),
                is_exploded,
                max_length,
            })
            .ok_or_else(invalid)
    }
}
