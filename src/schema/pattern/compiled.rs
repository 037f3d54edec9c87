//! A pattern, and the automata that it compiles to on first use.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::{Anchored, Input, MatchKind};
use regex_syntax::hir::{Class, Dot, Hir, HirKind, Look, Repetition};

use super::translate::{Engine, split_lookaheads, translate};
use crate::schema::Doubt;
use crate::schema::ranges::Count;

const NFA_BYTES: usize = 4 << 20;
const DFA_BYTES: usize = 16 << 20;
const BACKTRACK_STEPS: usize = 100_000;

pub struct Pattern {
    source: String,
    parts: OnceCell<Option<Vec<Requirement>>>,
    backtracker: OnceCell<Option<fancy_regex::Regex>>,
    unbounded: OnceCell<Option<(Count, Rc<Pattern>)>>,
}

/// An automaton, and whether it must accept or reject.
pub type Requirement = (Rc<Automaton>, bool);

impl Pattern {
    /// How many different costly patterns of one schema are compiled.
    pub const MAX_COSTLY: usize = 50;

    pub fn new(source: &str) -> Self {
        Self {
            source: source.to_owned(),
            parts: OnceCell::new(),
            backtracker: OnceCell::new(),
            unbounded: OnceCell::new(),
        }
    }

    /// One that is never compiled, so that whatever depends on it is in doubt.
    pub fn unread(source: &str) -> Self {
        Self {
            parts: None.into(),
            backtracker: None.into(),
            unbounded: None.into(),
            ..Self::new(source)
        }
    }

    /// A Unicode property takes a thousand times the memory of an ASCII class.
    pub fn is_costly(source: &str) -> bool {
        source.contains("\\p{") || source.contains("\\P{")
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn doubt(&self) -> Doubt {
        Doubt::Pattern(self.source.clone())
    }

    /// The pattern matches when every part is satisfied. `None` if it is too large or not regular.
    pub fn parts(&self) -> Option<&[Requirement]> {
        let compile = || {
            let parts = split_lookaheads(&translate(&self.source, Engine::Automaton)?);
            let automaton = |text: &str| {
                let rest = Hir::dot(Dot::AnyChar);
                let rest = Hir::repetition(Repetition {
                    min: 0,
                    max: None,
                    greedy: true,
                    sub: rest.into(),
                });
                Automaton::new(Hir::concat(vec![
                    rest.clone(),
                    regex_syntax::parse(text).ok()?,
                    rest,
                ]))
            };
            parts
                .iter()
                .map(|(text, accepts)| Some((automaton(text)?, *accepts)))
                .collect()
        };
        self.parts.get_or_init(compile).as_deref()
    }

    /// A leading `(?=.{1,253}$)` as a length, and the pattern without it. An automaton would count every character.
    pub fn without_length(&self) -> Option<(Count, Rc<Self>)> {
        let split = || {
            let (range, rest) = self.source.strip_prefix("^(?=.{")?.split_once("}$)")?;
            let (min, max) = range.split_once(',').unwrap_or((range, range));
            let length = Count {
                min: min.parse().ok()?,
                max: if max.is_empty() {
                    u64::MAX
                } else {
                    max.parse().ok()?
                },
            };
            let leads = split_lookaheads(&translate(&self.source, Engine::Automaton)?).len() > 1;
            leads.then(|| (length, Rc::new(Self::new(&format!("^(?=.*$){rest}")))))
        };
        self.unbounded.get_or_init(split).clone()
    }

    /// A short text that probably matches, found without a search.
    pub fn example(&self) -> Option<String> {
        fn write(hir: &Hir, out: &mut String) -> Option<()> {
            match hir.kind() {
                HirKind::Literal(bytes) => out.push_str(str::from_utf8(&bytes.0).ok()?),
                HirKind::Class(Class::Unicode(set)) => {
                    let mut plain = ('a'..='z').chain('1'..='9').chain('!'..='~');
                    out.push(plain.find(|it| {
                        set.iter()
                            .any(|range| (range.start()..=range.end()).contains(it))
                    })?);
                }
                HirKind::Repetition(it) if it.sub.properties().minimum_len() == Some(0) => {}
                HirKind::Repetition(it) => (0..it.min).try_for_each(|_| write(&it.sub, out))?,
                HirKind::Alternation(options) => write(options.first()?, out)?,
                other => other.subs().iter().try_for_each(|part| write(part, out))?,
            }
            (out.len() < 1_000).then_some(())
        }
        let (last, _) = split_lookaheads(&translate(&self.source, Engine::Automaton)?).pop()?;
        let mut text = String::new();
        write(&regex_syntax::parse(&last).ok()?, &mut text).map(|()| text)
    }

    /// `None` if no engine can tell.
    pub fn matches(&self, text: &str) -> Option<bool> {
        let by_automata = self.parts().and_then(|parts| {
            parts.iter().try_fold(true, |all, (automaton, accepts)| {
                Some(all && automaton.accepts(text)? == *accepts)
            })
        });
        by_automata.or_else(|| {
            let compile = || {
                let mut builder =
                    fancy_regex::RegexBuilder::new(&translate(&self.source, Engine::Backtracker)?);
                builder
                    .backtrack_limit(BACKTRACK_STEPS)
                    .delegate_size_limit(NFA_BYTES)
                    .build()
                    .ok()
            };
            self.backtracker
                .get_or_init(compile)
                .as_ref()?
                .is_match(text)
                .ok()
        })
    }
}

/// Accepts or rejects a whole string.
pub struct Automaton {
    pub(super) dfa: DFA,
    pub(super) cache: RefCell<Cache>,
    /// The code points at which its behaviour may change.
    pub(super) boundaries: Vec<u32>,
}

impl Automaton {
    fn new(body: Hir) -> Option<Rc<Self>> {
        let hir = Hir::concat(vec![body, Hir::look(Look::End)]);
        let config = thompson::Config::new()
            .nfa_size_limit(Some(NFA_BYTES))
            .which_captures(thompson::WhichCaptures::None);
        let nfa = thompson::Compiler::new()
            .configure(config)
            .build_from_hir(&hir)
            .ok()?;
        // Clearing the cache would renumber states in the middle of a search, so a full cache is an error.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(DFA_BYTES)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let mut boundaries = Vec::new();
        collect_boundaries(&hir, &mut boundaries);
        boundaries.sort_unstable();
        boundaries.dedup();
        Some(Rc::new(Self {
            cache: dfa.create_cache().into(),
            dfa,
            boundaries,
        }))
    }

    /// Accepts exactly these strings.
    pub fn listing<'t>(texts: impl IntoIterator<Item = &'t str>) -> Option<Rc<Self>> {
        Self::new(Hir::alternation(
            texts
                .into_iter()
                .map(|text| Hir::literal(text.as_bytes()))
                .collect(),
        ))
    }

    fn accepts(&self, text: &str) -> Option<bool> {
        let mut cache = self.cache.borrow_mut();
        let found = self
            .dfa
            .try_search_fwd(&mut cache, &Input::new(text).anchored(Anchored::Yes));
        found
            .map(|found| found.is_some())
            .inspect_err(|_| cache.reset(&self.dfa))
            .ok()
    }
}

fn collect_boundaries(hir: &Hir, out: &mut Vec<u32>) {
    let mut range = |first: u32, last: u32| out.extend([first, last + 1]);
    match hir.kind() {
        HirKind::Literal(bytes) => String::from_utf8_lossy(&bytes.0)
            .chars()
            .for_each(|c| range(c.into(), c.into())),
        HirKind::Class(Class::Unicode(set)) => set
            .iter()
            .for_each(|r| range(r.start().into(), r.end().into())),
        HirKind::Class(Class::Bytes(set)) => set
            .iter()
            .for_each(|r| range(r.start().into(), r.end().into())),
        HirKind::Look(Look::Start | Look::End) => {}
        HirKind::Look(_) => {
            let sensitive = [
                ('0', '9'),
                ('A', 'Z'),
                ('_', '_'),
                ('a', 'z'),
                ('\n', '\n'),
                ('\r', '\r'),
            ];
            sensitive
                .into_iter()
                .for_each(|(first, last)| range(first.into(), last.into()));
        }
        other => other
            .subs()
            .iter()
            .for_each(|sub| collect_boundaries(sub, out)),
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn patterns_have_their_ecma_meaning() {
        let table = [
            (r"b", "abc", true),
            (r"^\d$", "٣", false),
            (r"^\w+$", "é", false),
            (r"^a$", "a\n", false),
            (r"^.$", "\r", false),
            (r"^[^]$", "\n", true),
            (r"[]", "a", false),
            (r"^[\w-.]+$", "a-b.c", true),
            (r"^[a&&b[]+$", "&[", true),
            (r"^a{,2}$", "a{,2}", true),
            (r"^\/\u0041\uD83D\uDE00$", "/A😀", true),
            (r"\bcat\b", "écat", true),
            (r"^(?!tmp)(?=.*\d).+$", "tmp1", false),
            (r"^(?!tmp)(?=.*\d).+$", "var1", true),
            (r"^(?!a)b|a", "a", true),
            (r"^(a)\1$", "aa", true),
            (r"(?<!a)b", "ab", false),
            (r"^\p{L}+$", "héllo", true),
        ];
        for (pattern, text, expected) in table {
            assert_eq!(
                Pattern::new(pattern).matches(text),
                Some(expected),
                "{pattern} on {text:?}"
            );
        }
        assert_eq!(Pattern::new("(").matches("("), None);
    }
}
