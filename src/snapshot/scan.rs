//! A quick pass over JSON text. It only ever says yes: `serde_json` reads, and explains, whatever this does not accept.

use wide::{u8x16, u8x32};

use super::raw::Members;

/// The members of each object, if `text` is a valid JSON list of objects that nests no deeper than `depth`.
pub fn objects(text: &str, depth: usize) -> Option<Vec<Members<'_>>> {
    let mut scanner = Scanner::new(text);
    let mut objects = Vec::new();
    scanner.sequence(b'[', b']', |scanner| {
        let mut members = Vec::new();
        scanner.sequence(b'{', b'}', |scanner| {
            members.push((scanner.key()?, scanner.value(depth - 2)?));
            Some(())
        })?;
        objects.push(Members(members));
        Some(())
    })?;
    scanner.peek().is_none().then_some(objects)
}

/// A place in JSON text. Its steps are inlined so that the place stays in a register.
#[derive(Clone, Copy)]
pub struct Scanner<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    /// The next byte that is not white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.text.as_bytes().get(self.at)?;
            if byte > b' ' || !matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
                return Some(byte);
            }
            self.at += 1;
            if byte == b'\n' {
                // Indentation is a third of a formatted file.
                let spaces = |next| u8x16::from_array(next).simd_eq(b' ').to_bitmask().trailing_ones();
                self.at += self.block().map_or(0, spaces) as usize;
            }
        }
    }

    #[inline(always)]
    fn block<const N: usize>(&self) -> Option<[u8; N]> {
        self.text.as_bytes().get(self.at..)?.first_chunk().copied()
    }

    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> Option<()> {
        (self.text.as_bytes().get(self.at) == Some(&byte) || self.peek()? == byte).then(|| self.at += 1)
    }

    /// Whether it stands at the start of this slice of its text.
    pub fn is_at(&self, part: &str) -> bool {
        self.text.as_ptr().wrapping_add(self.at) == part.as_ptr()
    }

    /// Steps over `text` if that comes next, which is cheaper than reading it.
    #[inline(always)]
    pub fn take_text(&mut self, text: &str) -> Option<()> {
        self.peek()?;
        self.text.as_bytes()[self.at..].starts_with(text.as_bytes()).then(|| self.at += text.len())
    }

    #[inline(always)]
    pub fn sequence(&mut self, open: u8, close: u8, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.take(open)?;
        let mut has_next = self.peek()? != close;
        while has_next {
            item(self)?;
            has_next = self.take(b',').is_some();
        }
        self.take(close)
    }

    /// A member's key with its quotes. The colon is taken too.
    #[inline(always)]
    pub fn key(&mut self) -> Option<&'t str> {
        self.peek()?;
        let start = self.at;
        self.skip_string()?;
        let key = self.text.get(start..self.at)?;
        self.take(b':').map(|()| key)
    }

    /// The text of a value that nests no deeper than `depth`.
    #[inline(always)]
    pub fn value(&mut self, depth: usize) -> Option<&'t str> {
        self.peek()?;
        let start = self.at;
        self.skip_value(depth)?;
        self.text.get(start..self.at)
    }

    #[inline(always)]
    fn skip_value(&mut self, depth: usize) -> Option<()> {
        if self.peek()? == b'"' {
            return self.skip_string();
        }
        Self::end_of_other(self.text, self.at, depth).map(|end| self.at = end)
    }

    /// Where a value that is not a string ends.
    fn end_of_other(text: &'t str, at: usize, depth: usize) -> Option<usize> {
        let mut scanner = Self { text, at };
        match scanner.peek()? {
            b'{' | b'[' if depth == 0 => return None,
            b'{' => scanner.sequence(b'{', b'}', |scanner| {
                scanner.skip_string()?;
                scanner.take(b':')?;
                scanner.skip_value(depth - 1)
            })?,
            b'[' => scanner.sequence(b'[', b']', |scanner| scanner.skip_value(depth - 1))?,
            _ => {
                let rest = text.get(at..)?;
                let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
                let word = &rest[..rest.bytes().take_while(is_part).count()];
                (matches!(word, "true" | "false" | "null") || is_valid(word)).then(|| scanner.at += word.len())?;
            }
        }
        Some(scanner.at)
    }

    /// The text of a string that needs no decoding. Anything else is left unread.
    #[inline(always)]
    pub fn plain_string(&mut self) -> Option<&'t str> {
        self.peek()?;
        let (start, end) = (self.at, self.end_of_plain_string()?);
        self.at = end;
        self.text.get(start + 1..end - 1)
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Option<()> {
        (self.peek()? == b'"').then_some(())?;
        let with_escapes = || Some(self.at + first_length(self.text.get(self.at..)?)?);
        self.end_of_plain_string().or_else(with_escapes).map(|end| self.at = end)
    }

    /// `None` also near the end of the text, where no block is left.
    #[inline(always)]
    fn end_of_plain_string(mut self) -> Option<usize> {
        self.take(b'"')?;
        loop {
            let next = u8x32::from_array(self.block()?);
            let special = (next.simd_eq(b'"') | next.simd_eq(b'\\') | next.simd_lt(b' ')).to_bitmask();
            self.at += special.trailing_zeros() as usize;
            if special != 0 {
                return (self.text.as_bytes().get(self.at) == Some(&b'"')).then_some(self.at + 1);
            }
        }
    }
}

/// The length of the JSON value that `text` starts with.
#[cold]
fn first_length(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

fn is_valid(json: &str) -> bool {
    first_length(json) == Some(json.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_serde_json_on_damaged_text() {
        let sound = "[{\"name\": \"é\\\"\\u00e9\",\n                  \"a\": [1, -2.5e3, {}, [], null], \"long enough for a block of bytes, and a second\": true}, {}]";
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let mut text: Vec<char> = sound.chars().collect();
            for _ in 0..random.usize(..3) {
                let at = random.usize(..text.len());
                let replacement =
                    random.choice("{}[]\",:\\ \n\u{1}0e-é".chars().collect::<Vec<_>>()).filter(|_| random.bool());
                text.splice(at..at + random.usize(..2), replacement);
            }
            let text = String::from_iter(text);
            let members =
                |objects: Vec<Members<'_>>| format!("{:?}", Vec::from_iter(objects.into_iter().map(|it| it.0)));
            assert_eq!(objects(&text, 9).map(members), serde_json::from_str(&text).ok().map(members), "{text}");
        }
    }
}
