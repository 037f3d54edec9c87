//! A quick pass over the usual snapshot, a plain list of objects. It only ever says yes: `serde_json` reads, and
//! explains, whatever this does not accept.

use super::raw::Members;

/// The members of each object, if `text` is a valid JSON list of objects that nests no deeper than `depth`.
pub fn objects(text: &str, depth: usize) -> Option<Vec<Members<'_>>> {
    let mut scanner = Scanner { text, at: 0 };
    let mut objects = Vec::new();
    scanner.sequence(b'[', b']', |scanner| {
        let mut members = Vec::new();
        scanner.sequence(b'{', b'}', |scanner| scanner.member(depth - 2).map(|member| members.push(member)))?;
        objects.push(Members(members));
        Some(())
    })?;
    scanner.peek().is_none().then_some(objects)
}

pub struct Scanner<'t> {
    pub text: &'t str,
    pub at: usize,
}

impl<'t> Scanner<'t> {
    /// The next byte that is not white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        loop {
            match *bytes.get(self.at)? {
                b' ' | b'\r' | b'\t' => self.at += 1,
                // Indentation is a third of a formatted file.
                b'\n' => {
                    self.at +=
                        1 + self.word(self.at + 1).map_or(0, |word| (word ^ each(b' ')).trailing_zeros() / 8) as usize
                }
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn word(&self, at: usize) -> Option<u64> {
        self.text.as_bytes().get(at..)?.first_chunk().copied().map(u64::from_le_bytes)
    }

    #[inline(always)]
    pub fn take(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    #[inline(always)]
    pub fn sequence(&mut self, open: u8, close: u8, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.take(open)?;
        if self.peek()? != close {
            item(self)?;
            while self.take(b',').is_some() {
                item(self)?;
            }
        }
        self.take(close)
    }

    fn member(&mut self, depth: usize) -> Option<(&'t str, &'t str)> {
        let key = self.string()?;
        self.take(b':')?;
        Some((key, self.value(depth)?))
    }

    pub fn value(&mut self, depth: usize) -> Option<&'t str> {
        let (first, start) = (self.peek()?, self.at);
        match first {
            b'"' => return self.string(),
            b'{' | b'[' if depth == 0 => return None,
            b'{' => self.sequence(b'{', b'}', |scanner| scanner.member(depth - 1).map(drop))?,
            b'[' => self.sequence(b'[', b']', |scanner| scanner.value(depth - 1).map(drop))?,
            _ => {
                self.at += self.text.as_bytes()[start..].iter().position(|byte| b",]} \n\r\t".contains(byte))?;
                let word = &self.text[start..self.at];
                (matches!(word, "true" | "false" | "null") || is_valid(word)).then_some(())?;
            }
        }
        self.text.get(start..self.at)
    }

    /// Steps over `text` if that comes next, which is cheaper than reading it.
    pub fn take_text(&mut self, text: &str) -> Option<()> {
        self.peek()?;
        self.text.as_bytes()[self.at..].starts_with(text.as_bytes()).then(|| self.at += text.len())
    }

    /// With its quotes.
    #[inline(always)]
    pub fn string(&mut self) -> Option<&'t str> {
        self.take(b'"')?;
        let (start, bytes) = (self.at - 1, self.text.as_bytes());
        let mut has_escapes = false;
        loop {
            while let Some(word) = self.word(self.at) {
                let below = |word: u64, limit: u8| word.wrapping_sub(each(limit)) & !word & each(0x80);
                let special = below(word, b' ') | below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1);
                self.at += special.trailing_zeros() as usize / 8;
                if special != 0 {
                    break;
                }
            }
            self.at += 1;
            match *bytes.get(self.at - 1)? {
                b'"' => return self.text.get(start..self.at).filter(|text| !has_escapes || is_valid(text)),
                b'\\' => (has_escapes, self.at) = (true, self.at + 1),
                ..b' ' => return None,
                _ => {}
            }
        }
    }
}

/// Eight copies of a byte, to test eight bytes at once.
const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

fn is_valid(json: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_serde_json_on_damaged_text() {
        let sound = "[{\"name\": \"é\\\"\\u00e9\",\n          \"a\": [1, -2.5e3, {}, [], null], \"long enough for words\": true}, {}]";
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
