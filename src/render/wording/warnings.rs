//! The sentence for each warning.

use super::aliases;
use crate::base::sentence::{Sentence, command, joined, named, named_list, sentence};
use crate::gate::{EntryChange, Loosening, SkipReason, Warning};
use crate::model::config::{self, Level};
use crate::model::server::Gap;

const FEW: usize = 3;
const SEVERAL: usize = 8;
const CAPTURE_AGAIN: &str =
    "so no change could show. Capture the server again, or name an earlier base.";

pub fn warning(warning: &Warning) -> Sentence {
    match warning {
        Warning::Gap(unseen) => gap(unseen),
        Warning::NothingCompared(reason) => {
            sentence!["Nothing was compared: ", skip_reason(*reason), "."]
        }
        Warning::ProbeReportNotRead => sentence![
            "What ", command("probe"), " found is not in this report, because a fork can write any file of its run. See that run's own result."
        ],
        Warning::Retirement(retirement) => aliases::retirement(retirement),
        Warning::SameFile => {
            "The base and the head are the same file, so no change could show.".into()
        }
        Warning::SameCommit => {
            sentence!["The base and the head are the same commit, ", CAPTURE_AGAIN]
        }
        Warning::SameSnapshots => sentence![
            "The base and the head have the same snapshots, on the same commit, ",
            CAPTURE_AGAIN
        ],
        Warning::MalformedAtBase(error) => format!("At the base, {error}").into(),
        Warning::ConfigurationEdited => sentence![
            config::FILE,
            " was edited. Settings that excuse a break apply only once they are at the base."
        ],
        Warning::Loosened { file, loosening } => {
            sentence!["This change ", loosened(loosening), ", in ", file, "."]
        }
        Warning::UnmatchedAtBase(glob) => {
            sentence![
                "The configuration at the base names ",
                named(glob),
                ", which matches no snapshot."
            ]
        }
        Warning::NotSearched(path) => sentence![
            path,
            " is a submodule that is not fetched at both commits, or a link out of the \
             repository, so it was not searched for snapshots."
        ],
        Warning::NoAcknowledgmentFile(file) => {
            sentence![file, " does not exist, so nothing is acknowledged."]
        }
        Warning::IdleLine(place) => {
            format!("{place}: this line covers no breaking change. Correct or remove it.").into()
        }
        Warning::SpentLine(place) => sentence![
            place.to_string(),
            ": this line was already at the base, so it is spent. Add a new one for this change."
        ],
        Warning::UnreadableSunset(error) => error.to_string().into(),
        Warning::StepsNotChecked(error) => format!(
            "The commits in between were not checked one by one, so breaks that each passed may fail together: {error}"
        ).into(),
        Warning::DiffersInWorkspace(snapshot) => sentence![
            snapshot,
            " in the workspace differs from the committed one, so both were checked. Run ",
            command("mcp-evolution snapshot"),
            ", and commit the result."
        ],
        Warning::ServerWithoutEntry { file, name } => sentence![
            "This change adds the server ", named(name), " to ", file, ", and nothing reviews it. Run ",
            command(shlex::try_join(["mcp-evolution", "init", "--from", file, "--server", name]).unwrap_or_default()), "."
        ],
        Warning::AliasUnconfirmed { tool, .. } => sentence![
            "No call confirmed the alias for ", named(tool),
            ", and without a hook in the server, old calls break. Give it a probe with its renamed arguments, and pass the report of ",
            command("probe"), "."
        ],
        Warning::NoDeprecationPolicy => sentence![
            "A deprecation excuses no removal here, even after its date. To let it, merge ", command("deprecation-days = 30"),
            " under ", command("[release]"), " in ", config::FILE, "."
        ],
        Warning::NoCallMatched => {
            "No recorded call names a tool of the base, so none was checked.".into()
        }
        Warning::VersionNotChecked(file) => {
            sentence![
                file,
                " has no readable version at the base, so the version was not checked."
            ]
        }
        Warning::FilesNotRead { setting } => sentence![
            "The setting ",
            named(setting),
            " was ignored, since the library reads no files. Run ",
            command("mcp-evolution check"),
            " to apply it."
        ],
    }
}

fn skip_reason(reason: SkipReason) -> &'static str {
    match reason {
        SkipReason::DeletedRef => "the push deleted a ref",
        SkipReason::NoOpenPullRequest => {
            "no open pull request has the commit of that run as its head"
        }
        SkipReason::OnlyProbing => "this run has no change, so only what probe found counts",
        SkipReason::NoCommitsOfItsOwn => "the pushed branch has no commits of its own",
    }
}

fn gap(gap: &Gap) -> Sentence {
    match gap {
        Gap::UnreadableList { place, key, kind } => sentence![
            format!("{place}: "),
            named(key),
            " is not a list of objects with a ",
            kind.identity(),
            ", so any edit to it is unproven. Capture the server with ",
            command("mcp-evolution snapshot --all"),
            "."
        ],
        Gap::ToolsUnderOtherKey { place, key } => sentence![
            format!("{place}: "),
            named(key),
            " holds more tools, so any edit to them is unproven. List them under ",
            named("tools"),
            "."
        ],
        Gap::MissingInputSchemas { snapshot, tools } => sentence![
            snapshot,
            " has no input schema for ",
            named_list(tools, FEW),
            ", so arguments go unchecked there. Capture the server with ",
            command("mcp-evolution snapshot"),
            "."
        ],
        Gap::UnreadFiles(files) => sentence![
            "Not read: ",
            joined(files, FEW),
            ". A folder's snapshot is the .json and .snap files directly in it."
        ],
    }
}

fn loosened(loosening: &Loosening) -> Sentence {
    match loosening {
        Loosening::LintOff => "switches lint off".into(),
        Loosening::OldErrorsPass => "lets older lint errors pass".into(),
        Loosening::RulesOff(rules) => {
            sentence!["switches off the rule ", named_list(rules, SEVERAL)]
        }
        Loosening::RulesLowered { to, rules } => {
            let level = if *to == Level::Info {
                "info"
            } else {
                "a warning"
            };
            sentence![
                "lowers to ",
                level,
                " the rule ",
                named_list(rules, SEVERAL)
            ]
        }
        Loosening::Exemptions(items) => {
            sentence!["adds lint exemptions for ", named_list(items, SEVERAL)]
        }
        Loosening::ClientsDropped(clients) => {
            sentence![
                "no longer lints for ",
                joined(clients.iter().map(|client| client.name()), SEVERAL)
            ]
        }
        Loosening::CallsDropped(globs) => sentence![
            "stops later checks from validating the calls in ",
            named_list(globs, SEVERAL)
        ],
        Loosening::Entry { snapshot, change } => {
            let what = match change {
                EntryChange::Deleted => "stops probing the server of ",
                EntryChange::BecomesVendor => "makes a vendor's server of ",
                EntryChange::OtherProbes => "names other probes for ",
                EntryChange::OtherPackage => "drops or changes the package of ",
                EntryChange::OtherWayToStart => {
                    "drops or changes the image or the registry-file of "
                }
                EntryChange::OtherBuild => "changes how later rehearsals build the base of ",
                EntryChange::LeavesOutMore => "leaves more out of ",
                EntryChange::OtherVersionFile => "drops or changes the version-file of ",
            };
            sentence![what, named(snapshot)]
        }
        Loosening::ShorterServerName => "shortens the server name that lint counts".into(),
        Loosening::OtherReferences => "changes which files lint searches for old names".into(),
        Loosening::BudgetRaised(budget) => sentence![
            "raises the token budget from ",
            budget.before,
            " to ",
            budget.after
        ],
        Loosening::BudgetRemoved => "removes the token budget".into(),
    }
}
