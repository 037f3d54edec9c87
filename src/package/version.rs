//! Version numbers as npm, Cargo and Python write them, in one order.

use std::cmp::Ordering;
use std::sync::LazyLock;

use regex::Regex;
use semver::Prerelease;

/// Without a hyphen, only these words make a pre-release of a version that PEP 440 cannot read.
const PRE_RELEASE_WORDS: [&str; 5] = ["a", "b", "rc", "alpha", "beta"];

/// How to read a suffix that both standards allow. `1.0.0-1` comes before `1.0.0` in semver, and
/// after it in PEP 440.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    Semver,
    Pep440,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum ReleaseStage {
    PreRelease,
    Release,
    PostRelease,
}

#[derive(Clone, Debug)]
pub struct Version {
    /// The dotted numbers, without zeros at the end, so that `1.2` equals `1.2.0`.
    numbers: Vec<u64>,
    /// The reading by PEP 440, unless the suffix is semver's.
    python: Option<pep440_rs::Version>,
    /// The suffix as semver orders it. Empty for a release.
    suffix: Prerelease,
}

impl Version {
    /// A leading `v`, missing or extra numbers and upper case are fine. Build metadata is ignored.
    pub fn parse(text: &str, standard: Standard) -> Option<Self> {
        let text = text.trim().trim_start_matches('v').to_lowercase();
        let (version, suffix) = Self::read(&text, standard)?;
        let first_word = suffix
            .split(|single: char| !single.is_alphabetic())
            .next()?;
        let is_known = version.python.is_some()
            || suffix.starts_with('-')
            || PRE_RELEASE_WORDS.contains(&first_word);
        is_known.then_some(version)
    }

    /// The prefix of a git tag such as `s3-v1.2.0`, and its version. Any suffix that neither
    /// standard knows makes a pre-release.
    pub fn of_tag(tag: &str) -> Option<(&str, Self)> {
        // A package's name may hold digits too, so the surest signs of a version are tried first.
        static STARTS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
            let patterns = [
                r"(?:^|[@/]|(?:^|[^a-zA-Z0-9])v)([0-9]+\.[0-9])",
                r"[-_]([0-9]+\.[0-9])",
                r"([0-9]+\.[0-9])",
                r"(?:^|[@/_-])v?([0-9])",
                r"([0-9])",
            ];
            patterns.map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
        });
        let found = STARTS
            .iter()
            .find_map(|start| start.captures(tag)?.get(1))?;
        let (prefix, text) = tag.split_at(found.start());
        let (version, _) = Self::read(&text.to_lowercase(), Standard::Semver)?;
        Some((prefix, version))
    }

    /// Also returns what follows the numbers.
    fn read(text: &str, standard: Standard) -> Option<(Self, &str)> {
        let text = text.split('+').next()?;
        let after_epoch = text.split_once('!').map_or(text, |(_, rest)| rest);
        let suffix =
            after_epoch.trim_start_matches(|single: char| single.is_ascii_digit() || single == '.');
        let dotted = &after_epoch[..after_epoch.len() - suffix.len()];

        let mut numbers = Vec::new();
        for number in dotted.trim_end_matches('.').split('.') {
            numbers.push(number.parse().ok()?);
        }
        while numbers.last() == Some(&0) {
            numbers.pop();
        }
        let is_semver_suffix = standard == Standard::Semver && suffix.starts_with('-');
        let version = Self {
            numbers,
            python: if is_semver_suffix {
                None
            } else {
                text.parse().ok()
            },
            suffix: as_pre_release(suffix)?,
        };
        Some((version, suffix))
    }

    /// The number at a position, where 0 is the major version.
    pub fn number(&self, position: usize) -> u64 {
        self.numbers.get(position).copied().unwrap_or(0)
    }

    pub fn epoch(&self) -> u64 {
        self.python.as_ref().map_or(0, pep440_rs::Version::epoch)
    }

    pub fn is_pre_release(&self) -> bool {
        self.stage() == ReleaseStage::PreRelease
    }

    fn stage(&self) -> ReleaseStage {
        match &self.python {
            Some(python) => match python.cmp(&python.only_release().with_epoch(python.epoch())) {
                Ordering::Less => ReleaseStage::PreRelease,
                Ordering::Equal => ReleaseStage::Release,
                Ordering::Greater => ReleaseStage::PostRelease,
            },
            None if self.suffix.is_empty() => ReleaseStage::Release,
            None => ReleaseStage::PreRelease,
        }
    }

    /// This is not `Ord`, because a chain that mixes both standards need not be transitive.
    pub fn compare(&self, other: &Self) -> Ordering {
        if let (Some(own), Some(others)) = (&self.python, &other.python) {
            return own.cmp(others);
        }
        let own = (self.epoch(), &self.numbers, self.stage(), &self.suffix);
        own.cmp(&(other.epoch(), &other.numbers, other.stage(), &other.suffix))
    }
}

/// Splits words from numbers, so that `rc10` follows `rc9` as its author means it to.
fn as_pre_release(suffix: &str) -> Option<Prerelease> {
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[a-z]+|[0-9]+").expect("the pattern is valid"));
    let mut pieces = Vec::new();
    for piece in PIECE.find_iter(suffix) {
        let without_zeros = piece.as_str().trim_start_matches('0');
        pieces.push(if without_zeros.is_empty() {
            "0"
        } else {
            without_zeros
        });
    }
    Prerelease::new(&pieces.join(".")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_rising(standard: Standard, chain: &str) {
        let versions: Vec<&str> = chain.split_whitespace().collect();
        let parse = |text: &str| Version::parse(text, standard).expect(text);
        for (index, earlier) in versions.iter().enumerate() {
            for later in &versions[index + 1..] {
                let order = parse(earlier).compare(&parse(later));
                assert_eq!(order, Ordering::Less, "{earlier} and {later}");
            }
        }
    }

    #[test]
    fn semantic_versions_rise_as_their_standard_says() {
        assert_rising(
            Standard::Semver,
            "0.9 1.0.0-1 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta.2 1.0.0-beta.11 \
             1.0.0-next.0 1.0.0-rc9 1.0.0-RC10 v1.0.0+build.7 1.0.0.1 1.02 1.10.0 2",
        );
    }

    #[test]
    fn python_versions_rise_as_their_standard_says() {
        assert_rising(
            Standard::Pep440,
            "1.0.dev1 1.0a1 1.0alpha2 1.0b1.dev1 1.0b1 1.0.0rc1.dev1 1.0.0rc1 1.0rc1.post1 \
             1.0-rc.2 1.0 1.0.post1.dev1 1.0-1 1.0.post2 1.0.1-snapshot 1.0.1 1!0.1",
        );
    }

    #[test]
    fn text_that_is_no_version_is_refused() {
        for text in ["", "latest", "1..2", "1.0.x", "^1.0.0", "1.0 final"] {
            assert!(Version::parse(text, Standard::Semver).is_none(), "{text}");
        }
    }

    #[test]
    fn a_tag_splits_after_the_name_of_its_package() {
        let table = [
            ("v1.2.0", "v", false),
            ("1.2.0+build-v3.1", "", false),
            ("s3-v1.1.0-rc.1", "s3-v", true),
            ("s3-1.1.0", "s3-", false),
            ("@acme/k8s@1.0.0", "@acme/k8s@", false),
            ("python3.11-v1.0.0rc1", "python3.11-v", true),
            ("s3-v2", "s3-v", false),
            ("release1.0.post1", "release", false),
            ("r7_nightly", "r", true),
        ];
        for (tag, prefix, is_pre_release) in table {
            let (found, version) = Version::of_tag(tag).expect(tag);
            assert_eq!(
                (found, version.is_pre_release()),
                (prefix, is_pre_release),
                "{tag}"
            );
        }
    }
}
