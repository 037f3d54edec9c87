//! Tells whether two tools differ only in order and layout, without building either. An SDK upgrade does that to
//! every tool of a server, and building is most of the cost of a comparison.

use super::MAX_NESTING;
use super::scan::Scanner;

/// What a value is to its tool, as far as that decides whether a list's order matters.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Tool,
    Schema,
    Properties,
    Required,
    Other,
}

impl Place {
    fn of_member(self, key: &str) -> Self {
        match (self, key) {
            (Self::Tool, "\"inputSchema\"" | "\"outputSchema\"") | (Self::Schema, "\"items\"") => Self::Schema,
            (Self::Schema, "\"properties\"") => Self::Properties,
            (Self::Schema, "\"required\"") => Self::Required,
            (Self::Properties, _) => Self::Schema,
            _ => Self::Other,
        }
    }
}

/// Matching members costs the square of their number, and each level that is out of step is read again.
const MAX_WAITING: usize = 128;
const MAX_LEVELS: usize = 16;

/// Both texts must be valid JSON. False is always safe: the tools are then compared.
pub fn is_reordering(old: &str, new: &str) -> bool {
    Reading::default().agree(&mut Scanner::new(old), &mut Scanner::new(new), Place::Tool).is_some()
}

/// [`is_reordering`] for two schemas.
pub fn is_reordered_schema(old: &str, new: &str) -> bool {
    Reading::default().agree(&mut Scanner::new(old), &mut Scanner::new(new), Place::Schema).is_some()
}

#[derive(Default)]
struct Reading<'t> {
    /// The new side's members in each open object that is out of step, innermost last.
    waiting: Vec<Member<'t>>,
    levels: usize,
}

struct Member<'t> {
    key: &'t str,
    value: &'t str,
    start: Scanner<'t>,
    is_matched: bool,
}

impl<'t> Reading<'t> {
    /// Reads a value on both sides.
    fn agree(&mut self, old: &mut Scanner<'t>, new: &mut Scanner<'t>, place: Place) -> Option<()> {
        match old.peek()? {
            b'{' => self.objects_agree(old, new, place),
            b'[' if place == Place::Required => (sorted_items(old)? == sorted_items(new)?).then_some(()),
            b'[' => {
                new.take(b'[')?;
                old.sequence(b'[', b']', |old| {
                    _ = new.take(b',');
                    self.agree(old, new, Place::Other)
                })?;
                new.take(b']')
            }
            b'"' => new.take_text(old.value(0)?),
            _ => (old.value(0)? == new.value(0)?).then_some(()),
        }
    }

    /// Stays in step for as long as the keys are the same.
    fn objects_agree(&mut self, old: &mut Scanner<'t>, new: &mut Scanner<'t>, place: Place) -> Option<()> {
        old.take(b'{').and(new.take(b'{'))?;
        while old.take(b'}').is_none() {
            _ = (old.take(b','), new.take(b','));
            let key = old.key()?;
            if new.take_text(key).is_none() {
                return self.rest_agrees(key, old, new, place);
            }
            new.take(b':')?;
            self.agree(old, new, place.of_member(key))?;
        }
        new.take(b'}')
    }

    /// Reads the new side's remaining members, then looks each of the old side's up among them.
    fn rest_agrees(
        &mut self,
        first: &'t str,
        old: &mut Scanner<'t>,
        new: &mut Scanner<'t>,
        place: Place,
    ) -> Option<()> {
        let outer = self.waiting.len();
        self.levels += 1;
        while new.take(b'}').is_none() {
            _ = new.take(b',');
            // With an escape, two keys may be the same, and their order then decides which one counts.
            let key = new.key().filter(|key| !key.bytes().any(|byte| byte == b'\\'))?;
            let start = *new;
            self.waiting.push(Member { key, value: new.value(MAX_NESTING)?, start, is_matched: false });
            (self.waiting.len() <= MAX_WAITING && self.levels <= MAX_LEVELS).then_some(())?;
        }
        let mut key = first;
        for left in (0..self.waiting.len() - outer).rev() {
            let member = self.waiting[outer..].iter_mut().find(|it| it.key == key).filter(|it| !it.is_matched)?;
            member.is_matched = true;
            let mut start = member.start;
            if old.take_text(member.value).is_none() {
                self.agree(old, &mut start, place.of_member(key))?;
            }
            if left > 0 {
                old.take(b',')?;
                key = old.key()?;
            }
        }
        self.waiting.truncate(outer);
        self.levels -= 1;
        old.take(b'}')
    }
}

fn sorted_items<'t>(scanner: &mut Scanner<'t>) -> Option<Vec<&'t str>> {
    let mut items = Vec::new();
    scanner.sequence(b'[', b']', |scanner| scanner.value(MAX_NESTING).map(|item| items.push(item)))?;
    items.sort_unstable();
    Some(items)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::is_reordering;

    #[test]
    fn only_order_without_a_meaning_is_ignored() {
        let table = [
            (r#"{"a": 1, "b": {"c": "}\"", "d": [2]}}"#, r#"{"b":{"d":[2],"c":"}\""},"a":1}"#, true),
            (r#"{"inputSchema": {"required": ["a", "b"]}}"#, r#"{"inputSchema": {"required": ["b", "a"]}}"#, true),
            (
                r#"{"inputSchema": {"const": {"required": [1, 2]}}}"#,
                r#"{"inputSchema": {"const": {"required": [2, 1]}}}"#,
                false,
            ),
            (r#"{"a": 12, "b": 1}"#, r#"{"b": 1, "a": 1}"#, false),
            (r#"{"a": 1, "b": 1}"#, r#"{"b": 1, "b": 1}"#, false),
            (r#"{"a": [[1], 2]}"#, r#"{"a": [[1, 2]]}"#, false),
            (r#"{"a": 1, "a": 2}"#, r#"{"a": 2, "a": 1}"#, false),
            (r#"{"a": 1, "\u0061": 2}"#, r#"{"\u0061": 2, "a": 1}"#, false),
        ];
        for (old, new, expected) in table {
            assert_eq!(is_reordering(old, new), expected, "{old} {new}");
            assert_eq!(is_reordering(new, old), expected, "{new} {old}");
        }
    }

    /// The same `shape` gives the same value, but for an edit now and then. Keys come in any order.
    fn value(shape: &mut fastrand::Rng, noise: &mut fastrand::Rng, depth: usize) -> Value {
        let kind = if depth == 0 { 0 } else { shape.usize(..4) };
        let size = shape.usize(..4) + usize::from(noise.usize(..40) == 0);
        let mut inner = fastrand::Rng::with_seed(shape.u64(..));
        let mut parts = (0..size).map(|index| ("k".repeat(index), value(&mut inner, noise, depth.saturating_sub(1))));
        match kind {
            0 => json!([1, 12, "1", "a \"long\" text, which fills a block: {}", null])[size].clone(),
            1 => parts.map(|(_, item)| item).collect(),
            _ => {
                let mut members = Vec::from_iter(&mut parts);
                noise.shuffle(&mut members);
                members.into_iter().collect()
            }
        }
    }

    #[test]
    fn it_agrees_with_comparing_the_values() {
        let mut noise = fastrand::Rng::with_seed(1);
        let mut equal = 0;
        for seed in 0..5_000 {
            let [old, new] = [(); 2].map(|()| json!({"a": value(&mut fastrand::Rng::with_seed(seed), &mut noise, 4)}));
            assert_eq!(is_reordering(&old.to_string(), &format!("{new:#}")), old == new, "{old} {new}");
            equal += usize::from(old == new);
        }
        assert!((1_000..4_500).contains(&equal), "{equal}");
    }
}
