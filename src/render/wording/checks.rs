//! The sentences about a check that was dropped.

use crate::base::json;
use crate::base::sentence::{Sentence, command, sentence};
use crate::base::text::brief;
use crate::diff::{Dropped, DroppedCheck};

const ARGUMENT_CHARS: usize = 80;

pub fn dropped(check: &DroppedCheck) -> Sentence {
    let mut with = Sentence::default();
    if let Some(arguments) = &check.arguments
        && !json::is_blank(arguments)
    {
        with = sentence![" with ", command(brief(arguments, ARGUMENT_CHARS))];
    }
    match &check.what {
        Dropped::Probe => sentence!["its probe", with, " is no longer sent"],
        Dropped::Outcome { now_fails: true } => {
            sentence!["its probe", with, " is now marked as failing"]
        }
        Dropped::Outcome { now_fails: false } => {
            sentence!["its probe", with, " no longer has to fail"]
        }
        Dropped::Expectation(_) => sentence!["its probe", with, " no longer expects what it did"],
        Dropped::Repeats => sentence![
            "its probe",
            with,
            " is now marked as writing, and so is sent only once"
        ],
        Dropped::Rehearsal => "its entry can no longer be rehearsed".into(),
        Dropped::Record => sentence!["its result", with, " no longer has a recorded shape"],
        Dropped::Keys(pointer) if pointer.is_empty() => {
            sentence![
                "its result",
                with,
                " is no longer held to what was recorded"
            ]
        }
        Dropped::Keys(pointer) => sentence![
            "its result",
            with,
            " is no longer held to what was recorded at ",
            command(pointer)
        ],
        Dropped::Rule(rule) => {
            sentence![
                "this change's settings let the running server break ",
                command(*rule)
            ]
        }
    }
}

pub fn advice(check: &DroppedCheck) -> Sentence {
    match check.what {
        Dropped::Record => sentence![
            "A change of that result would go unseen. Restore the shape, or run ",
            command("mcp-evolution probe --record")
        ],
        Dropped::Rehearsal => {
            "Give it a command that starts the server here, or acknowledge this".into()
        }
        Dropped::Rule(_) => sentence![
            "Repair the server. If the base breaks the rule too, run ",
            command("mcp-evolution ack --probe-report FILE")
        ],
        Dropped::Probe
        | Dropped::Repeats
        | Dropped::Outcome { .. }
        | Dropped::Expectation(_)
        | Dropped::Keys(_) => {
            "A break of that call would go unseen. Undo this, or acknowledge it".into()
        }
    }
}
