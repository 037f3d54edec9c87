//! The sentences about what a rehearsal found.

use crate::base::sentence::{Sentence, command, joined, named, sentence};
use crate::diff::{Breakage, Deviation, RequestChange, ResultDifference};

const LISTED_FILES: usize = 3;

pub fn deviation(deviation: &Deviation) -> Sentence {
    match deviation {
        Deviation::CallFails(breakage, argument) => {
            let with = argument
                .as_ref()
                .map(|name| sentence![" with ", named(name)]);
            let what = match breakage {
                Breakage::Dies => " now ends the server",
                Breakage::Hangs => " now gets no answer",
                Breakage::FailsAtOnce => " now fails, before any request",
                Breakage::LacksName => " now fails on a name that is not defined",
            };
            sentence!["a call", with, what]
        }
        Deviation::ArgumentDropped(name) => {
            sentence!["it no longer sends ", named(name), " to the API"]
        }
        Deviation::RefusalSwallowed => "it now reports success when the API refuses".into(),
        Deviation::CredentialExposed(variable) => {
            sentence!["its result now holds the value of ", command(variable)]
        }
        Deviation::ReadOnlyWrites(method) => {
            sentence!["it is marked as read-only, and now sends ", command(method)]
        }
        Deviation::OldDataFails(files) => {
            let paths = files.iter().map(|file| command(format!("~/{file}")));
            sentence![
                "it does not start on the files that the base left: ",
                joined(paths, LISTED_FILES)
            ]
        }
        Deviation::ResultChanged(loss) => sentence!["the result ", loss.predicate()],
        Deviation::ResultDiffers(difference) => sentence!["the result ", result(difference)],
        Deviation::RequestChanged(change) => request(change),
    }
}

fn result(difference: &ResultDifference) -> Sentence {
    let at = |pointer: &String| (!pointer.is_empty()).then(|| sentence![" at ", command(pointer)]);
    match difference {
        ResultDifference::Lost(loss) => sentence![loss.predicate(), ", on a made-up reply"],
        ResultDifference::EmptyList(pointer) => sentence!["now has an empty list", at(pointer)],
        ResultDifference::OtherValue(pointer) => sentence!["has another text", at(pointer)],
        ResultDifference::Fails => {
            "is now an error, perhaps only on a made-up value or reply".into()
        }
    }
}

fn request(change: &RequestChange) -> Sentence {
    let field = |name: &String| match name.strip_prefix('?') {
        Some(parameter) => sentence!["the parameter ", command(parameter)],
        None if name.is_empty() => "the body".into(),
        None => sentence![command(name), " in the body"],
    };
    match change {
        RequestChange::Route(part) => sentence![
            "its request has ",
            command(&part.after),
            " in place of ",
            command(&part.before)
        ],
        RequestChange::NoLongerSent(route) => sentence!["it no longer sends ", command(route)],
        RequestChange::NewlySent(route) => sentence!["it now also sends ", command(route)],
        RequestChange::FieldLost(name) => sentence!["its request no longer has ", field(name)],
        RequestChange::FieldGained(name) => sentence!["its request now also has ", field(name)],
        RequestChange::FieldChanged(name) => {
            sentence!["its request has another value for ", field(name)]
        }
        RequestChange::CredentialNotSent(variable) => {
            sentence!["it no longer sends ", command(variable)]
        }
        RequestChange::CredentialToNewHost { variable, host } => {
            sentence!["it now sends ", command(variable), " to ", command(host)]
        }
    }
}

pub fn advice(deviation: &Deviation) -> &'static str {
    match deviation {
        Deviation::CallFails(..) => {
            "Repair the handler, or its alias hook. If it reads a new file that git ignores, add that to `show`. If a new check rightly refuses the made-up value, acknowledge this"
        }
        Deviation::ArgumentDropped(_) => {
            "Callers believe that it has an effect. Pass it on, or take it out of the schema"
        }
        Deviation::RefusalSwallowed => {
            "The model takes the job for done. Return the refusal as an error"
        }
        Deviation::CredentialExposed(_) => {
            "The model and its logs would get the real key. Leave it out"
        }
        Deviation::ReadOnlyWrites(_) => {
            "Clients run such a tool without asking. Leave the request out, or drop the hint"
        }
        Deviation::OldDataFails(_) => {
            "Every user who upgrades has such files. Read their old form too"
        }
        Deviation::ResultChanged(_) => "Programs and prompts that read it break. Bring it back",
        Deviation::ResultDiffers(_) => "Check that this is meant",
        Deviation::RequestChanged(_) => "Check that the real API takes it",
    }
}
