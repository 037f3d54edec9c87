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

/// False is always safe: the tools are then compared.
pub fn is_reordering(old: &str, new: &str) -> bool {
    let [mut old, mut new] = [old, new].map(|text| Scanner { text, at: 0 });
    agree(&mut old, &mut new, Place::Tool).is_some()
}

/// Reads a value on both sides in step, for as long as their keys are the same.
fn agree<'t>(old: &mut Scanner<'t>, new: &mut Scanner<'t>, place: Place) -> Option<()> {
    match (old.peek()?, new.peek()?) {
        (b'{', b'{') => objects_agree(old, new, place),
        (b'[', b'[') if place == Place::Required => (sorted_items(old)? == sorted_items(new)?).then_some(()),
        (b'[', b'[') => {
            new.take(b'[')?;
            old.sequence(b'[', b']', |old| {
                _ = new.take(b',');
                agree(old, new, Place::Other)
            })?;
            new.take(b']')
        }
        (b'"', _) => new.take_text(old.string()?),
        _ => (old.value(MAX_NESTING)? == new.value(MAX_NESTING)?).then_some(()),
    }
}

fn objects_agree<'t>(old: &mut Scanner<'t>, new: &mut Scanner<'t>, place: Place) -> Option<()> {
    old.take(b'{').and(new.take(b'{'))?;
    let (old_key, new_key) = loop {
        match [next_key(old), next_key(new)] {
            [Some(key), Some(other)] if key == other => agree(old, new, place.of_member(key))?,
            [None, None] => return old.take(b'}').and(new.take(b'}')),
            [key, other] => break (key?, other?),
        }
    };
    let (old, new) =
        sorted_members(old, old_key).zip(sorted_members(new, new_key)).filter(|(old, new)| old.len() == new.len())?;
    old.into_iter().zip(new).try_for_each(|((key, old), (other, new))| {
        let nested =
            || agree(&mut Scanner { text: old, at: 0 }, &mut Scanner { text: new, at: 0 }, place.of_member(key));
        (key == other && (old == new || nested().is_some())).then_some(())
    })
}

fn next_key<'t>(scanner: &mut Scanner<'t>) -> Option<&'t str> {
    _ = scanner.take(b',');
    scanner.string().filter(|_| scanner.take(b':').is_some())
}

/// The rest of an object. `None` where two keys may be the same, since their order then decides which one counts.
fn sorted_members<'t>(scanner: &mut Scanner<'t>, first: &'t str) -> Option<Vec<(&'t str, &'t str)>> {
    let mut members = Vec::with_capacity(8);
    members.push((first, scanner.value(MAX_NESTING)?));
    while let Some(key) = next_key(scanner) {
        members.push((key, scanner.value(MAX_NESTING)?));
    }
    members.sort_unstable();
    let is_unambiguous = members.is_sorted_by(|a, b| a.0 < b.0) && !members.iter().any(|(key, _)| key.contains('\\'));
    scanner.take(b'}').and(is_unambiguous.then_some(members))
}

fn sorted_items<'t>(scanner: &mut Scanner<'t>) -> Option<Vec<&'t str>> {
    let mut items = Vec::new();
    scanner.sequence(b'[', b']', |scanner| scanner.value(MAX_NESTING).map(|item| items.push(item)))?;
    items.sort_unstable();
    Some(items)
}

#[cfg(test)]
mod tests {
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
            (r#"{"a": [[1], 2]}"#, r#"{"a": [[1, 2]]}"#, false),
            (r#"{"a": 1, "a": 2}"#, r#"{"a": 2, "a": 1}"#, false),
            (r#"{"a": 1, "\u0061": 2}"#, r#"{"\u0061": 2, "a": 1}"#, false),
        ];
        for (old, new, expected) in table {
            assert_eq!(is_reordering(old, new), expected, "{old} {new}");
        }
    }
}
