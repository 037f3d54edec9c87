//! Builds the value of JSON text whose syntax and nesting are already checked.
//!
//! `serde_json` would keep the last of two equal keys, and reads keys such as `$serde_json::private::RawValue` as
//! instructions to itself.

use serde_json::map::Entry;
use serde_json::{Map, Value};

use super::scan::Scanner;

/// What a check of the syntax does not find. Each holds the text at fault.
pub enum Fault<'t> {
    RepeatedKey(&'t str),
    /// Half a surrogate pair.
    Invalid(&'t str, serde_json::Error),
}

pub fn object(text: &str) -> Result<Map<String, Value>, Fault<'_>> {
    let mut builder = Builder { fault: None };
    let built = builder.object(&mut Scanner::new(text));
    built.ok_or_else(|| builder.fault.unwrap_or_else(|| Fault::Invalid(text, serde::de::Error::custom("not JSON"))))
}

struct Builder<'t> {
    fault: Option<Fault<'t>>,
}

impl<'t> Builder<'t> {
    fn value(&mut self, scanner: &mut Scanner<'t>) -> Option<Value> {
        match scanner.peek()? {
            b'{' => self.object(scanner).map(Value::Object),
            b'[' => {
                let mut items = Vec::new();
                scanner.sequence(b'[', b']', |scanner| self.value(scanner).map(|item| items.push(item)))?;
                Some(Value::Array(items))
            }
            b'"' => self.string(scanner.value(0)?).map(Value::String),
            _ => self.parsed(scanner.value(0)?),
        }
    }

    fn object(&mut self, scanner: &mut Scanner<'t>) -> Option<Map<String, Value>> {
        let mut map = Map::new();
        scanner.sequence(b'{', b'}', |scanner| self.member(scanner, &mut map)).map(|()| map)
    }

    fn member(&mut self, scanner: &mut Scanner<'t>, map: &mut Map<String, Value>) -> Option<()> {
        let key = scanner.key()?;
        let Entry::Vacant(entry) = map.entry(self.string(key)?) else {
            self.fault = Some(Fault::RepeatedKey(key));
            return None;
        };
        self.value(scanner).map(|value| _ = entry.insert(value))
    }

    fn string(&mut self, quoted: &'t str) -> Option<String> {
        match memchr::memchr(b'\\', quoted.as_bytes()) {
            Some(_) => self.parsed(quoted),
            None => quoted.get(1..quoted.len() - 1).map(str::to_owned),
        }
    }

    fn parsed<T: serde::de::DeserializeOwned>(&mut self, scalar: &'t str) -> Option<T> {
        serde_json::from_str(scalar).map_err(|error| self.fault = Some(Fault::Invalid(scalar, error))).ok()
    }
}
