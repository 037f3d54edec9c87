//! RFC 6570 templates, as the URIs that they match.

use regex_syntax::escape;

use crate::base::text::quoted;

const OPERATORS: &str = "+#./;?&";
/// The RFC's bound on `{name:length}`.
const MAX_PREFIX_LENGTH: u16 = 9_999;

pub struct UriTemplate(Vec<Segment>);

/// The RFC says only how to expand a template, so servers differ on what one matches.
#[derive(Clone, Copy)]
pub struct MatchRules {
    /// Whether `{id}` matches `a,b`.
    pub takes_commas: bool,
    /// Whether `{path*}` matches `a/b`.
    pub star_takes_slashes: bool,
    /// Whether `{+path}` matches `a/b`.
    pub plus_takes_slashes: bool,
    /// Whether the variables of `{?a,b}` may be left out, or come in any order.
    pub query_is_optional: bool,
}

enum Segment {
    Literal(String),
    Expression(Expression),
}

struct Expression {
    operator: Option<char>,
    variables: Vec<Variable>,
}

struct Variable {
    name: String,
    is_exploded: bool,
    max_length: Option<u16>,
}

/// The values that an example gives to the variables.
#[derive(Clone, Copy, PartialEq)]
pub enum SampleUri {
    /// Each has its own name.
    Names,
    /// The same, with a folder before it wherever a path may stand.
    Paths,
}

impl UriTemplate {
    /// The error says what is wrong with it.
    pub fn parse(template: &str) -> Result<Self, String> {
        let mut segments = Vec::new();
        let mut rest = template;
        while let Some(start) = rest.find(['{', '}']) {
            let opened = rest[start..]
                .strip_prefix('{')
                .ok_or("a closing brace has no opening one")?;
            let (body, after) = opened.split_once('}').ok_or("a brace is never closed")?;
            segments.push(Segment::Literal(rest[..start].to_owned()));
            segments.push(Segment::Expression(Expression::parse(body)?));
            rest = after;
        }
        segments.push(Segment::Literal(rest.to_owned()));
        Ok(Self(segments))
    }

    /// The text before the first variable.
    pub fn prefix(&self) -> &str {
        self.0.first().map_or("", Segment::literal)
    }

    /// The text after the last variable.
    pub fn suffix(&self) -> &str {
        self.0.last().map_or("", Segment::literal)
    }

    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.0.iter().filter_map(|segment| match segment {
            Segment::Expression(expression) => Some(expression),
            Segment::Literal(_) => None,
        })
    }

    fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.expressions()
            .flat_map(|expression| &expression.variables)
    }

    /// A quick test that every URI of it passes.
    pub fn has_its_literals_in(&self, uri: &str) -> bool {
        let mut literals = self.0.iter().map(Segment::literal);
        uri.starts_with(self.prefix())
            && uri.ends_with(self.suffix())
            && literals.all(|literal| uri.contains(literal))
    }

    pub fn has_star(&self) -> bool {
        self.variables().any(|variable| variable.is_exploded)
    }

    /// A measure of its pattern's size: a variable counts once, or as often as `{name:length}` says.
    pub fn weight(&self) -> usize {
        self.variables()
            .map(|variable| usize::from(variable.max_length.unwrap_or(1)))
            .sum()
    }

    /// The variables that a URI tells apart only by their places.
    pub fn positional_names(&self) -> Vec<&str> {
        let unnamed = self
            .expressions()
            .filter(|expression| !expression.is_named());
        unnamed
            .flat_map(|expression| &expression.variables)
            .map(|variable| variable.name.as_str())
            .collect()
    }

    /// An anchored pattern for its URIs, which reads alike in Rust and in JSON Schema.
    pub fn pattern(&self, rules: MatchRules) -> String {
        let mut pattern = String::from("^");
        for segment in &self.0 {
            pattern += &match segment {
                Segment::Literal(text) => escape(text),
                Segment::Expression(expression) => expression.pattern(rules),
            };
        }
        pattern + "$"
    }

    pub fn example(&self, sample: SampleUri) -> String {
        let mut uri = String::new();
        for segment in &self.0 {
            match segment {
                Segment::Literal(text) => uri += text,
                Segment::Expression(expression) => uri += &expression.example(sample),
            }
        }
        uri
    }
}

impl Segment {
    fn literal(&self) -> &str {
        match self {
            Self::Literal(text) => text,
            Self::Expression(_) => "",
        }
    }
}

impl Expression {
    fn parse(body: &str) -> Result<Self, String> {
        let operator = body
            .chars()
            .next()
            .filter(|first| OPERATORS.contains(*first));
        let list = &body[operator.map_or(0, char::len_utf8)..];
        Ok(Self {
            operator,
            variables: list
                .split(',')
                .map(Variable::parse)
                .collect::<Result<_, _>>()?,
        })
    }

    fn is_query(&self) -> bool {
        matches!(self.operator, Some('?' | '&'))
    }

    fn is_named(&self) -> bool {
        self.is_query() || self.operator == Some(';')
    }

    fn is_reserved(&self) -> bool {
        matches!(self.operator, Some('+' | '#'))
    }

    fn opening(&self) -> String {
        self.operator
            .filter(|operator| *operator != '+')
            .map(String::from)
            .unwrap_or_default()
    }

    fn separator(&self) -> &'static str {
        match self.operator {
            Some('?' | '&') => "&",
            Some(';') => ";",
            Some('.') => ".",
            Some('/') => "/",
            _ => ",",
        }
    }

    fn label(&self, variable: &Variable) -> String {
        if self.is_named() {
            format!("{}=", variable.name)
        } else {
            String::new()
        }
    }

    fn pattern(&self, rules: MatchRules) -> String {
        let mut values = Vec::new();
        for variable in &self.variables {
            let count = variable
                .max_length
                .map_or("+".into(), |most| format!("{{1,{most}}}"));
            values.push(escape(&self.label(variable)) + self.characters(variable, rules) + &count);
        }
        let opening = escape(&self.opening());
        if self.is_query() && rules.query_is_optional {
            values.sort();
            let any = values.join("|");
            return format!("(?:{opening}(?:{any})(?:&(?:{any}))*)?");
        }
        opening + &values.join(&escape(self.separator()))
    }

    fn characters(&self, variable: &Variable, rules: MatchRules) -> &'static str {
        if self.is_query() {
            r"[^\n#&]"
        } else if self.is_reserved() && rules.plus_takes_slashes {
            r"[^\n]"
        } else if variable.is_exploded && rules.star_takes_slashes {
            r"[^\n#?]"
        } else if variable.is_exploded || rules.takes_commas {
            r"[^\n#?/]"
        } else {
            r"[^\n#?/,]"
        }
    }

    fn example(&self, sample: SampleUri) -> String {
        let mut values = Vec::new();
        for variable in &self.variables {
            let may_be_path = variable.is_exploded || self.is_reserved();
            let start = if may_be_path && sample == SampleUri::Paths {
                "some/"
            } else {
                "my-"
            };
            let mut value = format!("{start}{}", variable.name);
            value.truncate(variable.max_length.map_or(usize::MAX, usize::from));
            values.push(self.label(variable) + &value);
        }
        self.opening() + &values.join(self.separator())
    }
}

impl Variable {
    fn parse(written: &str) -> Result<Self, String> {
        let invalid = || format!("{} is not a variable", quoted(written));
        let mut name = written.trim();
        let mut max_length = None;
        if let Some((before, digits)) = name.split_once(':') {
            let length = digits
                .parse()
                .ok()
                .filter(|length| (1..=MAX_PREFIX_LENGTH).contains(length));
            max_length = Some(length.ok_or_else(invalid)?);
            name = before;
        }
        let is_exploded = name.ends_with('*');
        let name = name.strip_suffix('*').unwrap_or(name);
        // The RFC has no hyphens in names. The SDKs accept them.
        let is_allowed = |single: char| single.is_ascii_alphanumeric() || "_.%-".contains(single);
        if name.is_empty() || !name.chars().all(is_allowed) {
            return Err(invalid());
        }
        Ok(Self {
            name: name.to_owned(),
            is_exploded,
            max_length,
        })
    }
}
