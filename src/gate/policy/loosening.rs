//! The settings that a change loosens for later ones. The report names them, for a reviewer to agree.

use clap::ValueEnum;
use foldhash::HashMap;

use crate::base::before_after::BeforeAfter;
use crate::gate::facts::warning::{EntryChange, Loosening};
use crate::gate::snapshots::moves;
use crate::lint::{self, Rule};
use crate::model::config::{Client, Config, Declaration, Level, LintMode, Setting};
use crate::model::glob::Glob;
use crate::probe;

pub fn loosenings(configs: BeforeAfter<&Config>) -> Vec<Loosening> {
    let found = [
        lint_mode(configs),
        rules_lowered_to(Setting::Off, configs),
        rules_lowered_to(Setting::At(Level::Info), configs),
        rules_lowered_to(Setting::At(Level::Warning), configs),
        new_exemptions(configs),
        dropped_clients(configs),
        dropped_calls(configs),
        server_name(configs),
        references(configs),
        token_budget(configs),
    ];
    found
        .into_iter()
        .flatten()
        .chain(of_entries(configs))
        .collect()
}

fn unless_empty<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    let items: Vec<T> = items.collect();
    if items.is_empty() { None } else { Some(items) }
}

fn lint_mode(configs: BeforeAfter<&Config>) -> Option<Loosening> {
    match (configs.before.lint_mode(), configs.after.lint_mode()) {
        (LintMode::New | LintMode::All, LintMode::Off) => Some(Loosening::LintOff),
        (LintMode::All, LintMode::New) => Some(Loosening::OldErrorsPass),
        _ => None,
    }
}

fn rules_lowered_to(now: Setting, configs: BeforeAfter<&Config>) -> Option<Loosening> {
    let setting = |config: &Config, rule: &Rule| {
        if config.has_rule_on(rule.id) {
            Setting::At(config.level_for(rule.id).unwrap_or(rule.level))
        } else {
            Setting::Off
        }
    };
    let is_lowered = |rule: &Rule, configs: BeforeAfter<&Config>| {
        setting(configs.after, rule) == now && now < setting(configs.before, rule)
    };
    let for_probing = configs.map(probe::config_for_probing);
    let of_lint = lint::rules().filter(|rule| is_lowered(rule, configs));
    let live = probe::RULES
        .iter()
        .copied()
        .filter(|rule| is_lowered(rule, for_probing.as_ref()));
    let rules = unless_empty(of_lint.chain(live).map(|rule| rule.id))?;
    Some(match now {
        Setting::Off => Loosening::RulesOff(rules),
        Setting::At(to) => Loosening::RulesLowered { to, rules },
    })
}

fn new_exemptions(configs: BeforeAfter<&Config>) -> Option<Loosening> {
    let was_exempt = |items: &str, rule: &&str| {
        let mut earlier = configs.before.exemptions.iter();
        earlier.any(|(known, rules)| known.as_str() == items && rules.contains(rule))
    };
    let exemptions = configs.after.exemptions.iter();
    let added = exemptions
        .filter(|(items, rules)| rules.iter().any(|rule| !was_exempt(items.as_str(), rule)));
    unless_empty(added.map(|(items, _)| items.as_str().to_owned())).map(Loosening::Exemptions)
}

fn dropped_clients(configs: BeforeAfter<&Config>) -> Option<Loosening> {
    let clients = Client::value_variants().iter().copied();
    let dropped =
        clients.filter(|client| configs.before.targets(*client) && !configs.after.targets(*client));
    unless_empty(dropped).map(Loosening::ClientsDropped)
}

fn dropped_globs(globs: BeforeAfter<&[Glob]>) -> Option<Vec<String>> {
    let is_kept = |glob: &Glob| {
        globs
            .after
            .iter()
            .any(|other| other.as_str() == glob.as_str())
    };
    let dropped = globs.before.iter().filter(|glob| !is_kept(glob));
    unless_empty(dropped.map(|glob| glob.as_str().to_owned()))
}

fn dropped_calls(configs: BeforeAfter<&Config>) -> Option<Loosening> {
    dropped_globs(configs.map(|config| config.calls.as_slice())).map(Loosening::CallsDropped)
}

fn of_entries(configs: BeforeAfter<&Config>) -> Vec<Loosening> {
    let entries = configs.map(|config| config.servers.as_slice());
    let moves: HashMap<&str, &str> = moves::repointed(entries)
        .into_iter()
        .map(|(new, old)| (old, new))
        .collect();
    let at_head: HashMap<&str, &Declaration> = entries
        .after
        .iter()
        .map(|entry| (entry.snapshot.as_str(), entry))
        .collect();
    let mut found = Vec::new();
    for before in entries.before {
        let snapshot = before.snapshot.as_str();
        let changes = match at_head.get(moves.get(snapshot).unwrap_or(&snapshot)) {
            Some(after) => entry_changes(before, after),
            None => vec![EntryChange::Deleted],
        };
        for change in changes {
            found.push(Loosening::Entry {
                snapshot: snapshot.to_owned(),
                change,
            });
        }
    }
    found
}

/// Every key is named here, so that a new one does not compile until it is decided what a change of it means.
fn entry_changes(before: &Declaration, after: &Declaration) -> Vec<EntryChange> {
    let Declaration {
        vendor,
        probes,
        package,
        package_command,
        registry_file,
        image,
        skip_resources,
        skip_values,
        version_file,
        // What these lead to is compared: the snapshot, the rows, and the tools under the base's name.
        snapshot: _,
        aliases: _,
        name: _,
        // The head's code has to be started the head's way. What it then lists is compared.
        from: _,
        command: _,
        url: _,
        cwd: _,
        token_env: _,
        env: _,
        headers: _,
        build,
        rehearsal,
    } = after;
    let has_more =
        |now: &[String], earlier: &[String]| now.iter().any(|glob| !earlier.contains(glob));
    let mut changes = Vec::new();
    if *vendor && !before.vendor {
        changes.push(EntryChange::BecomesVendor);
    }
    if *probes != before.probes {
        changes.push(EntryChange::OtherProbes);
    }
    if before.package.is_some()
        && (*package != before.package || *package_command != before.package_command)
    {
        changes.push(EntryChange::OtherPackage);
    }
    let drops =
        |now: &Option<String>, earlier: &Option<String>| earlier.is_some() && now != earlier;
    if drops(image, &before.image) || *registry_file != before.registry_file {
        changes.push(EntryChange::OtherWayToStart);
    }
    if has_more(skip_resources, &before.skip_resources)
        || has_more(skip_values, &before.skip_values)
        || has_more(&rehearsal.skip, &before.rehearsal.skip)
    {
        changes.push(EntryChange::LeavesOutMore);
    }
    if !before.build.is_empty() && *build != before.build {
        changes.push(EntryChange::OtherBuild);
    }
    if before.version_file.is_some() && *version_file != before.version_file {
        changes.push(EntryChange::OtherVersionFile);
    }
    changes
}

fn server_name(configs: BeforeAfter<&Config>) -> Option<Loosening> {
    let length = configs.map(|config| config.server_name.as_ref().map(String::len));
    (length.after < length.before).then_some(Loosening::ShorterServerName)
}

fn references(configs: BeforeAfter<&Config>) -> Option<Loosening> {
    let now = configs.after.references.as_deref()?;
    match configs.before.references.as_deref() {
        // The head's globs replace the default ones.
        None => Some(Loosening::OtherReferences),
        Some(earlier) => {
            dropped_globs(BeforeAfter::new(earlier, now)).map(|_| Loosening::OtherReferences)
        }
    }
}

fn token_budget(configs: BeforeAfter<&Config>) -> Option<Loosening> {
    let before = configs.before.token_budget?;
    match configs.after.token_budget {
        Some(after) if after > before => {
            Some(Loosening::BudgetRaised(BeforeAfter::new(before, after)))
        }
        Some(_) => None,
        None => Some(Loosening::BudgetRemoved),
    }
}
