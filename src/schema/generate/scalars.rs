//! Strings and numbers that stand out in a request.

use std::sync::LazyLock;

use jsonschema::Validator;
use regex_lite::Regex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::base::json;
use crate::base::text::words;
use crate::schema::{referee, smallest_example};

const CONSTRAINTS: [&str; 10] = [
    "pattern",
    "format",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "not",
];
const MAX_NAME_CHARS: usize = 12;
const MIN_TELLING_CHARS: usize = 4;
const MAX_VARIED_CHARS: usize = 40;
/// A date with one of these in its name must come after the others.
const ENDING_WORDS: [&str; 6] = ["end", "to", "until", "before", "due", "max"];

pub struct Scalar {
    pub value: Value,
    /// The part of it that shows, wherever it turns up, that it came from here.
    pub trace: Option<String>,
}

impl Scalar {
    pub fn plain(value: impl Into<Value>) -> Self {
        Self {
            value: value.into(),
            trace: None,
        }
    }

    fn traced(value: impl Into<Value>, trace: impl ToString) -> Self {
        Self {
            value: value.into(),
            trace: Some(trace.to_string()),
        }
    }
}

/// What is made up for one place in the arguments.
pub struct Seed<'p> {
    name: &'p str,
    number: u64,
}

impl<'p> Seed<'p> {
    /// `place` tells it from every other, and `name` is that of its argument.
    pub fn new(place: &str, name: &'p str) -> Self {
        let digest = Sha256::digest(place);
        let number = digest
            .iter()
            .take(7)
            .fold(0, |number, byte| number << 8 | u64::from(*byte));
        Self { name, number }
    }

    /// Only letters and digits, which no encoding changes.
    fn word(&self) -> String {
        let letters = self
            .name
            .chars()
            .filter(char::is_ascii_alphabetic)
            .take(MAX_NAME_CHARS);
        format!(
            "{}x{}",
            String::from_iter(letters).to_lowercase(),
            self.between(1_000, 9_999)
        )
    }

    fn between(&self, least: u64, most: u64) -> u64 {
        least + self.number % (most - least + 1)
    }

    pub fn string(&self, flat: &Value) -> Scalar {
        let word = self.word();
        let digits = self.between(100_000, 999_999);
        let mut candidates =
            Vec::from_iter(self.of_its_kind(flat).or_else(|| self.as_described(flat)));
        candidates.push(Scalar::traced(word.as_str(), &word));
        candidates.push(Scalar::traced(digits.to_string(), digits));
        let Some(validator) = validator_of(flat) else {
            return candidates.swap_remove(0);
        };
        if let Some(found) = candidates
            .into_iter()
            .find(|each| validator.is_valid(&each.value))
        {
            return found;
        }
        if let Some(own) = stated(flat).filter(|value| validator.is_valid(value)) {
            return Scalar::plain(own);
        }
        let solved = |least: usize| {
            smallest_example(&json!({"type": "string", "minLength": least, "allOf": [flat]}))
        };
        match solved(MIN_TELLING_CHARS + 2).or_else(|| solved(1)) {
            Some(Value::String(text)) => self.varied(text, &validator),
            _ => Scalar::plain(""),
        }
    }

    /// By its format, or else by the last word of its name.
    fn of_its_kind(&self, flat: &Value) -> Option<Scalar> {
        let words = words(self.name);
        let last_word = words.last().map_or("", String::as_str);
        let word = self.word();
        // A date is often sent on in another form, so it has no trace.
        // Handlers refuse a date in the past more often than one in the future.
        let is_end = words
            .iter()
            .any(|word| ENDING_WORDS.contains(&word.as_str()));
        let date = format!(
            "2037-{}-{}",
            if is_end { "04" } else { "03" },
            self.between(10, 28)
        );
        Some(match flat["format"].as_str().unwrap_or(last_word) {
            "uri" | "url" | "urls" | "iri" => {
                Scalar::traced(format!("https://{word}.example.com/"), word)
            }
            "email" | "emails" => Scalar::traced(format!("{word}@example.com"), word),
            "hostname" | "domain" => Scalar::traced(format!("{word}.example.com"), word),
            "uuid" => {
                let end = format!("{:012x}", self.number >> 8);
                Scalar::traced(format!("3f2b8c1e-5d4a-4b6f-9c7e-{end}"), end)
            }
            "date" => Scalar::plain(date),
            "date-time" => Scalar::plain(format!("{date}T10:00:00Z")),
            "time" if flat.get("format").is_none() => Scalar::plain(format!("{date}T10:00:00Z")),
            "timezone" => Scalar::plain("Europe/Berlin"),
            _ => return None,
        })
    }

    /// A handler parses such a text before it sends anything.
    fn as_described(&self, flat: &Value) -> Option<Scalar> {
        let description = flat["description"].as_str()?;
        let says = |wanted: &str| {
            description
                .split(|single: char| !single.is_alphabetic())
                .any(|word| word == wanted)
        };
        let word = self.word();
        let text = if says("JSON") && says("array") {
            json!([{"key": word}]).to_string()
        } else if says("JSON") {
            json!({"key": word}).to_string()
        } else if says("ARN") {
            format!("arn:aws:iam::123456789012:policy/{word}")
        } else {
            return None;
        };
        Some(Scalar::traced(text, word))
    }

    /// The solver's strings are all alike, as `0000` is. Each character that the schema leaves free gets another.
    fn varied(&self, text: String, validator: &Validator) -> Scalar {
        let mut letters = Vec::from_iter(text.chars());
        let mut changed = 0;
        for position in 0..letters.len().min(MAX_VARIED_CHARS) {
            let own = letters[position];
            let step = (self.number >> position) as u8;
            letters[position] = match own {
                '0'..='9' => char::from(b'1' + step % 9),
                'a'..='z' => char::from(b'b' + step % 5),
                'A'..='Z' => char::from(b'B' + step % 5),
                _ => continue,
            };
            if validator.is_valid(&String::from_iter(&letters).into()) {
                changed += 1;
            } else {
                letters[position] = own;
            }
        }
        let text = String::from_iter(letters);
        if changed < MIN_TELLING_CHARS {
            return Scalar::plain(text);
        }
        Scalar::traced(text.as_str(), &text)
    }

    /// A large number may be a count of pages or of seconds, so it has three digits at most.
    pub fn number(&self, flat: &Value) -> Scalar {
        let validator = validator_of(flat);
        let is_usable = |number: &u64| {
            let value = Value::from(*number);
            !json::equal(&value, &flat["default"])
                && validator
                    .as_ref()
                    .is_none_or(|validator| validator.is_valid(&value))
        };
        if let Some(number) = [self.between(101, 999), self.between(11, 49)]
            .into_iter()
            .find(is_usable)
        {
            return Scalar::traced(number, number);
        }
        match [3, 2, 1].into_iter().find(is_usable) {
            Some(small) => Scalar::plain(small),
            None => Scalar::plain(smallest_example(flat).unwrap_or_default()),
        }
    }
}

/// `None` if any value of its type will do.
fn validator_of(flat: &Value) -> Option<Validator> {
    if CONSTRAINTS
        .iter()
        .all(|keyword| flat.get(keyword).is_none())
    {
        return None;
    }
    referee::asserting_formats(flat).ok()
}

/// A value that the schema's author wrote down, if only in the description.
pub fn stated(flat: &Value) -> Option<Value> {
    let own = [&flat["examples"][0], &flat["example"], &flat["default"]];
    if let Some(value) = own
        .into_iter()
        .find(|value| !value.is_null() && *value != "")
    {
        return Some(value.clone());
    }
    example_in_description(flat).map(Value::from)
}

/// Such as `e.g., 'PROJ-123'`.
pub fn example_in_description(schema: &Value) -> Option<&str> {
    static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)(?:e\.g\.|example|such as)[,:]? *['"`]([^'"`]+)"#)
            .expect("the pattern is valid")
    });
    Some(
        EXAMPLE
            .captures(schema["description"].as_str()?)?
            .get(1)?
            .as_str(),
    )
}
