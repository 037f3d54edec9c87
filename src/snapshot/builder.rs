//! Builds the value of JSON text whose syntax and nesting are already checked.
//!
//! `serde_json` would keep the last of two equal keys, and reads keys such as `$serde_json::private::RawValue` as
//! instructions to itself.

use serde_json::map::Entry;
use serde_json::{Map, Value};

use super::raw;
use super::scan::Scanner;

/// What a check of the syntax does not find. Each holds the text at fault.
pub enum Fault<'t> {
    RepeatedKey(&'t str),
    /// Half a surrogate pair.
    Invalid(&'t str, serde_json::Error),
}

/// `left_out` is a value within `text` that becomes `true`, unread.
pub fn object<'t>(text: &'t str, left_out: Option<&'t str>) -> Result<Map<String, Value>, Fault<'t>> {
    let mut builder = Builder { left_out, fault: None };
    let built = builder.object(&mut Scanner::new(text));
    built.ok_or_else(|| builder.fault.unwrap_or_else(|| Fault::Invalid(text, serde::de::Error::custom("not JSON"))))
}

struct Builder<'t> {
    left_out: Option<&'t str>,
    fault: Option<Fault<'t>>,
}

impl<'t> Builder<'t> {
    fn value(&mut self, scanner: &mut Scanner<'t>) -> Option<Value> {
        match scanner.peek()? {
            b'{' if self.left_out.is_some_and(|text| scanner.is_at(text)) => {
                scanner.take_text(self.left_out?).map(|()| Value::Bool(true))
            }
            b'{' => self.object(scanner).map(Value::Object),
            b'[' => {
                let mut items = Vec::new();
                scanner.sequence(b'[', b']', |scanner| self.value(scanner).map(|item| items.push(item)))?;
                Some(Value::Array(items))
            }
            _ => scanner.plain_string().map(Value::from).or_else(|| self.parsed(scanner.value(0)?)),
        }
    }

    fn object(&mut self, scanner: &mut Scanner<'t>) -> Option<Map<String, Value>> {
        let mut map = Map::new();
        scanner.sequence(b'{', b'}', |scanner| self.member(scanner, &mut map)).map(|()| map)
    }

    fn member(&mut self, scanner: &mut Scanner<'t>, map: &mut Map<String, Value>) -> Option<()> {
        let key = scanner.key()?;
        let name = raw::string(key).map(String::from).or_else(|| self.parsed(key))?;
        let Entry::Vacant(entry) = map.entry(name) else {
            self.fault = Some(Fault::RepeatedKey(key));
            return None;
        };
        self.value(scanner).map(|value| _ = entry.insert(value))
    }

    fn parsed<T: serde::de::DeserializeOwned>(&mut self, scalar: &'t str) -> Option<T> {
        serde_json::from_str(scalar).map_err(|error| self.fault = Some(Fault::Invalid(scalar, error))).ok()
    }
}
