//! What anyone can already read of a server, and masking therefore leaves alone.

use foldhash::HashSet;
use serde_json::Value;

use crate::base::json;
use crate::io::variables::PLACEHOLDER;
use crate::model::server::Server;

#[derive(Default)]
pub struct PublicText {
    /// Each text, after the key that it stands under.
    members: HashSet<(String, String)>,
    keys: HashSet<String>,
}

impl PublicText {
    pub fn of_snapshot(saved: &Server) -> Self {
        let mut public = Self::default();
        for item in saved.listed_and_itself() {
            public.add("", &item.definition.0);
        }
        public
    }

    /// What a server lists when it is given other values.
    pub fn of_lists(lists: &Value) -> Self {
        let mut public = Self::default();
        public.add("", lists);
        public
    }

    fn add(&mut self, key: &str, value: &Value) {
        // A placeholder is masked like the value that it stands for, or the two would give different lists.
        if let Some(text) = value.as_str()
            && !text.contains(PLACEHOLDER)
        {
            self.members.insert((key.to_owned(), text.to_owned()));
        }
        for item in json::items(value) {
            self.add(key, item);
        }
        for (key, member) in json::members(value) {
            if !self.keys.contains(key) {
                self.keys.insert(key.clone());
            }
            self.add(key, member);
        }
    }

    pub fn has_member(&self, key: &str, text: &str) -> bool {
        self.members.contains(&(key.to_owned(), text.to_owned()))
    }

    pub fn has_word(&self, word: &str) -> bool {
        let mut texts = self.members.iter().map(|(_, text)| text).chain(&self.keys);
        texts.any(|text| places_of_word(text, word).next().is_some())
    }
}

/// Where a word stands in a text, other than inside a longer run of letters and digits.
pub fn places_of_word<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let starts = text.match_indices(word).map(|(start, _)| start);
    starts.filter(move |start| {
        !text[..*start].ends_with(char::is_alphanumeric)
            && !text[start + word.len()..].starts_with(char::is_alphanumeric)
    })
}
