//! Which setting comes from which side. A change must not be able to excuse its own breaks by
//! editing the configuration.

use super::loosening::loosenings;
use crate::base::before_after::BeforeAfter;
use crate::base::error::{Error, Result};
use crate::base::{encoding, paths};
use crate::gate::facts::side::VersionedServer;
use crate::gate::facts::warning::Warning;
use crate::gate::snapshots::search::Wanted;
use crate::model::config::{Config, Declaration, roles_of};
use crate::model::glob::Glob;
use crate::model::topic::Topic;

/// The configuration file on both sides. Where it is missing, it is empty.
pub struct ConfigFile {
    pub name: String,
    /// The folder that its paths start from.
    pub folder: String,
    pub bytes: BeforeAfter<Vec<u8>>,
}

pub struct Policy {
    /// The settings that apply to this change.
    pub config: Config,
    /// The same, with the levels, limits and roles of each side alone. `None` if they are the same file.
    pub of_each_side: Option<BeforeAfter<Config>>,
    /// The snapshots that each side names. Those of both are compared.
    pub wanted: BeforeAfter<Wanted>,
    /// The globs of recorded calls at the base. Dropping one must not hide what its calls show.
    pub calls_at_base: Vec<Glob>,
    /// Whether flags chose the snapshots, so that there may be others.
    pub is_narrowed: bool,
    pub warnings: Vec<Warning>,
    folder: String,
}

impl Policy {
    /// `flags` are the settings of the command line or the workflow, which win over both sides.
    pub fn new(file: &ConfigFile, flags: &Config) -> Result<Self> {
        let parse = |bytes: &[u8]| Config::parse(&file.name, &encoding::decode(&file.name, bytes)?);
        let texts = file
            .bytes
            .as_ref()
            .map(|bytes| encoding::decode_lossy(bytes));
        let head = parse(&file.bytes.after)?;

        // A malformed base only warns, or its repair could never merge.
        let mut warnings = Vec::new();
        let (base, wanted_at_base) = match parse(&file.bytes.before) {
            Ok(base) => {
                let wanted = Wanted::of(&base, &file.folder);
                (base, wanted)
            }
            Err(error) => {
                warnings.push(Warning::MalformedAtBase(error));
                (
                    Config::default(),
                    Wanted::guessed_from(&texts.before, &file.folder),
                )
            }
        };
        let mut wanted = BeforeAfter::new(wanted_at_base, Wanted::of(&head, &file.folder));
        if !flags.snapshots.is_empty() {
            wanted = wanted.map(|side| side.replaced_by(&flags.snapshots));
        }

        // Between commits, snapshots go by their paths from the root.
        let alone = |config: &Config, wanted: &Wanted| {
            let roles = roles_of(&wanted.declared);
            Config {
                roles,
                ..config.clone()
            }
            .overridden_by(flags)
        };
        let of_each_side =
            BeforeAfter::new(alone(&base, &wanted.before), alone(&head, &wanted.after));
        for loosening in loosenings(of_each_side.as_ref()) {
            warnings.push(Warning::Loosened {
                file: file.name.clone(),
                loosening,
            });
        }
        let config = without_excuses(of_each_side.as_ref());
        let is_edited = texts_differ(texts.as_ref().map(String::as_str));
        let mut calls_at_base = Vec::new();
        if flags.calls.is_empty() {
            reject_calls_outside(&config)?;
            calls_at_base = base.calls.into_iter().filter(is_inside).collect();
        }
        Ok(Self {
            config,
            wanted,
            calls_at_base,
            of_each_side: is_edited.then_some(of_each_side),
            is_narrowed: !flags.snapshots.is_empty(),
            warnings,
            folder: file.folder.clone(),
        })
    }

    /// The version file of each `[[server]]` that has one. A change cannot drop the base's, or name
    /// another, while that is still there. `is_at_head` says whether a file is.
    pub fn versioned_servers(
        &self,
        is_at_head: impl Fn(&str) -> bool,
    ) -> Result<Vec<VersionedServer>> {
        let mut versioned = Vec::new();
        for server in &self.wanted.after.declared {
            versioned.extend(self.versioned(server)?);
        }
        for server in &self.wanted.before.declared {
            if let Ok(Some(earlier)) = self.versioned(server)
                && is_at_head(&earlier.file)
                && !versioned.contains(&earlier)
            {
                versioned.push(earlier);
            }
        }
        Ok(versioned)
    }

    fn versioned(&self, server: &Declaration) -> Result<Option<VersionedServer>> {
        let Some(written) = &server.version_file else {
            return Ok(None);
        };
        let Some(file) = paths::normalized(&self.folder, written) else {
            return Err(Error::io(
                written,
                "is outside the repository, so it has no version at the base.",
            ));
        };
        Ok(Some(VersionedServer {
            snapshot: Some(server.snapshot.clone()),
            file,
        }))
    }
}

/// Every field is named here, so that a new setting does not compile until its side is decided.
fn without_excuses(sides: BeforeAfter<&Config>) -> Config {
    let BeforeAfter {
        before: base,
        after: head,
    } = sides;
    // Where a rename and a removal have different levels, the threshold decides the verdict.
    let rename_threshold = if base.changes.is_empty() {
        head.rename_threshold
    } else {
        base.rename_threshold
    };
    // An item counts if either side lets it, and a side without `tools` lets all.
    let (tools, tools_at_base) = match (&head.tools, &base.tools) {
        (Some(_), Some(_)) => (head.tools.clone(), base.tools.clone()),
        _ => (None, None),
    };
    let stricter = |topic| (topic, head.treatment(topic).max(base.treatment(topic)));
    let mut roles = base.roles.clone();
    roles.extend(head.roles.clone());
    Config {
        unstable: base.unstable.clone(),
        deprecation_days: base.deprecation_days,
        rename_threshold,
        fail_on_breaking: agreed(head.fail_on_breaking, base.fail_on_breaking),
        acknowledgments: agreed(head.acknowledgments, base.acknowledgments),
        tools,
        tools_at_base,
        tools_to_come: head.tools.clone().filter(|_| base.tools.is_none()),
        changes: Topic::all().map(stricter).collect(),
        // `roles::settle` takes back a vendor's role that the base does not give.
        roles,
        // Those of the base count as well, through `Policy::wanted` and `Policy::calls_at_base`.
        snapshots: head.snapshots.clone(),
        servers: head.servers.clone(),
        calls: head.calls.clone(),
        // A new error under the base's values of these counts as well, through `Policy::of_each_side`.
        references: head.references.clone(),
        lint: head.lint,
        clients: head.clients.clone(),
        server_name: head.server_name.clone(),
        token_budget: head.token_budget,
        select: head.select.clone(),
        ignore: head.ignore.clone(),
        rules: head.rules.clone(),
        exemptions: head.exemptions.clone(),
    }
}

/// Whether a change edits a setting that could excuse a break, and so counts only once it is merged.
pub fn has_other_excuses(sides: BeforeAfter<&Config>) -> bool {
    let BeforeAfter { before, after } = sides;
    before.unstable != after.unstable
        || before.deprecation_days != after.deprecation_days
        || before.fail_on_breaking != after.fail_on_breaking
        || before.acknowledgments != after.acknowledgments
        || before.tools != after.tools
        || before.snapshots != after.snapshots
        || Topic::all().any(|topic| after.treatment(topic) < before.treatment(topic))
}

fn agreed<T: PartialEq>(head: Option<T>, base: Option<T>) -> Option<T> {
    if head == base { head } else { None }
}

fn is_inside(glob: &Glob) -> bool {
    paths::normalized("", glob.as_str()).is_some()
}

/// The head's configuration may be a stranger's, and must not read the runner's other files.
fn reject_calls_outside(config: &Config) -> Result<()> {
    match config.calls.iter().find(|glob| !is_inside(glob)) {
        Some(glob) => Err(Error::io(
            glob.as_str(),
            "is outside the repository. Name it with --calls instead.",
        )),
        None => Ok(()),
    }
}

/// Line endings and empty lines are no edit.
pub fn texts_differ(texts: BeforeAfter<&str>) -> bool {
    let lines = texts.map(|text| text.lines().filter(|line| !line.is_empty()));
    !lines.before.eq(lines.after)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::Loosening;
    use crate::model::config::{Counted, Treatment};
    use crate::model::topic::Category;

    fn policy_with(base: &str, head: &str, flags: &Config) -> Result<Policy> {
        let file = ConfigFile {
            name: "mcp-evolution.toml".into(),
            folder: String::new(),
            bytes: BeforeAfter::new(base, head).map(Vec::from),
        };
        Policy::new(&file, flags)
    }

    fn policy(base: &str, head: &str) -> Policy {
        policy_with(base, head, &Config::default()).unwrap()
    }

    const LAX: &str = "unstable = ['*']\nfail-on-breaking = false\nacknowledgments = 'all'\n\
        tools = ['a']\n[changes]\ntool_removed = 'off'\n[release]\ndeprecation-days = 0";

    #[test]
    fn an_excuse_applies_only_once_the_base_has_it() {
        let removal = Topic::Category(Category::ToolRemoved);
        let config = policy("", LAX).config;
        assert!(!config.unstable.matches("", "a") && config.counts_item("", "b"));
        assert_eq!(
            (config.fail_on_breaking, config.acknowledgments),
            (None, None)
        );
        assert_eq!(
            (config.deprecation_days, config.treatment(removal)),
            (None, Treatment::Usual)
        );

        let config = policy(LAX, LAX).config;
        assert!(config.unstable.matches("", "a") && !config.counts_item("", "b"));
        assert_eq!(
            (config.fail_on_breaking, config.acknowledgments),
            (Some(false), Some(Counted::All))
        );
        assert_eq!(
            (config.deprecation_days, config.treatment(removal)),
            (Some(0), Treatment::Off)
        );
    }

    #[test]
    fn an_item_counts_if_either_side_names_it() {
        let config = policy("tools = ['a']", "tools = ['b']").config;
        assert_eq!(
            ["a", "b", "c"].map(|name| config.counts_item("", name)),
            [true, true, false]
        );
    }

    #[test]
    fn flags_win_over_both_sides() {
        let flags = Config::parse("flags", "fail-on-breaking = false\ntools = ['c']").unwrap();
        let config = policy_with("tools = ['a']", "tools = ['b']", &flags)
            .unwrap()
            .config;
        assert_eq!(config.fail_on_breaking, Some(false));
        assert_eq!(
            ["a", "b", "c"].map(|name| config.counts_item("", name)),
            [false, false, true]
        );
    }

    #[test]
    fn a_malformed_base_warns_and_a_malformed_head_stops() {
        let repaired = policy("lnt = 1", "");
        assert!(
            repaired.of_each_side.is_some()
                && matches!(repaired.warnings[..], [Warning::MalformedAtBase(_)])
        );
        assert!(policy_with("", "lnt = 1", &Config::default()).is_err());
    }

    #[test]
    fn calls_come_from_both_sides_and_stay_in_the_repository() {
        let dropped = policy("calls = ['old.jsonl', '../far.jsonl']", "");
        assert_eq!(
            dropped
                .calls_at_base
                .iter()
                .map(Glob::as_str)
                .collect::<Vec<_>>(),
            ["old.jsonl"]
        );
        assert!(policy_with("", "calls = ['../far.jsonl']", &Config::default()).is_err());
    }

    #[test]
    fn each_loosened_setting_is_named() {
        type IsExpected = fn(&Loosening) -> bool;
        let versioned = "[[server]]\nversion-file = 'package.json'";
        let table: [(&str, &str, IsExpected); 12] = [
            ("", "lint = 'off'", |found| {
                matches!(found, Loosening::LintOff)
            }),
            ("lint = 'all'", "", |found| {
                matches!(found, Loosening::OldErrorsPass)
            }),
            ("", "ignore = ['C9']", |found| {
                matches!(found, Loosening::RulesOff(_))
            }),
            ("", "[rules]\nC9 = 'info'", |found| {
                matches!(found, Loosening::RulesLowered { .. })
            }),
            ("", "[exemptions]\na = ['C9']", |found| {
                matches!(found, Loosening::Exemptions(_))
            }),
            ("", "clients = ['openai']", |found| {
                matches!(found, Loosening::ClientsDropped(_))
            }),
            ("calls = ['a']", "", |found| {
                matches!(found, Loosening::CallsDropped(_))
            }),
            (versioned, "[[server]]", |found| {
                matches!(found, Loosening::Entry { .. })
            }),
            ("server-name = 'ab'", "server-name = 'a'", |found| {
                matches!(found, Loosening::ShorterServerName)
            }),
            ("", "references = ['a']", |found| {
                matches!(found, Loosening::OtherReferences)
            }),
            ("token-budget = 1", "token-budget = 2", |found| {
                matches!(found, Loosening::BudgetRaised(_))
            }),
            ("token-budget = 1", "", |found| {
                matches!(found, Loosening::BudgetRemoved)
            }),
        ];
        for (base, head, is_expected) in table {
            let warnings = policy(base, head).warnings;
            let is_named = matches!(&warnings[..], [Warning::Loosened { loosening, .. }] if is_expected(loosening));
            assert!(is_named, "{head}: {warnings:?}");
            assert!(policy(head, head).warnings.is_empty(), "{head}");
        }
    }
}
