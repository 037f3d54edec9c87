use super::call::{literal, name_of};
use crate::base::ordered::grouped;
use crate::base::sentence::{Sentence, command, sentence};
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::probe::Probe;
use crate::probe::protocol::{Fault, Violation};
use crate::probe::revision::Era;

pub static RULE: Rule = Rule::live(
    "invalid-message",
    Level::Error,
    Explanation {
        summary: "Each message fits the schema of its revision, and no notification is answered.",
        detail: "The official clients check every message. They throw on a wrong one, and some hang up when a notification gets an answer.",
        bad: r#"{"content": [{"type": "json", "json": {}}]}"#,
        good: r#"{"content": [{"type": "text", "text": "{}"}]}"#,
    },
);

const CALL_METHODS: [&str; 3] = ["tools/call", "prompts/get", "resources/read"];

/// Whether the answer to a probe is at fault, and not a message beside it.
pub fn is_about_call(violation: &Violation) -> bool {
    CALL_METHODS.contains(&violation.method.as_str())
        && !matches!(
            violation.fault,
            Fault::AnsweredNotification | Fault::UnaskedAnswer
        )
}

/// Groups the violations that one repair ends. No group is empty.
pub fn causes(violations: &[Violation]) -> Vec<Vec<&Violation>> {
    let cause = |violation: &&Violation| match violation.fault {
        Fault::Missing | Fault::WrongType { .. } | Fault::WrongWord { .. } | Fault::NotBase64 => (
            None,
            is_about_call(violation),
            violation.pointer.starts_with("/result"),
        ),
        _ => (Some(std::mem::discriminant(&violation.fault)), false, false),
    };
    grouped(violations.iter(), cause).into_values().collect()
}

/// `probe` is the call that the messages answer, if they answer one.
pub fn problem(cause: &[&Violation], probe: Option<&Probe>) -> Problem {
    let first = cause[0];
    if first.fault == Fault::TooEarly {
        let help = "Most clients bear with that, and strict ones give up. Wait for the handshake";
        return Problem::new("", message(first, None), help).at_level(Level::Warning);
    }
    let help = match first.fault {
        Fault::AnsweredNotification => {
            "Strict clients hang up. Send nothing for a message without an id".into()
        }
        Fault::UnaskedAnswer => {
            "Clients report an error. Answer each request once, with its own id".into()
        }
        Fault::RequestToClient => {
            "Clients of this revision never answer. Return a result that asks for input".into()
        }
        Fault::WrongContentType => {
            "The official clients throw. Send application/json or text/event-stream".into()
        }
        Fault::NotUtf8 => "Clients garble such text, or throw. Write the output as UTF-8, whatever the system's locale".into(),
        _ if first.revision.era() == Era::Stateless => format!(
            "Clients of revision {}, such as Claude Code, refuse the message. Correct it, or upgrade the SDK",
            first.revision.date()
        ),
        _ => format!(
            "The official clients check each message, and throw. Send what revision {} defines, and leave a key out rather than send null",
            first.revision.date()
        ),
    };
    let others = cause[1..]
        .iter()
        .map(|other| message(other, probe).to_string());
    let pointer = first.pointer.trim_start_matches("/result");
    Problem::new(pointer, message(first, probe), help).with_details(others.collect())
}

fn message(violation: &Violation, probe: Option<&Probe>) -> Sentence {
    let Violation {
        method,
        pointer,
        fault,
        ..
    } = violation;
    let subject = match probe {
        Some(probe) => sentence!["The answer of ", name_of(probe)],
        None if method.starts_with("notifications/") => sentence!["The message ", literal(method)],
        None => sentence!["The answer to ", literal(method)],
    };
    let place = literal(pointer);
    match fault {
        Fault::Missing => sentence![subject, " lacks ", place],
        Fault::WrongType { found, wanted } => {
            sentence![
                subject,
                " has ",
                found.phrase(),
                " at ",
                place,
                ", which must be ",
                wanted.phrase()
            ]
        }
        Fault::WrongWord { found, allowed } => {
            sentence![
                subject,
                " has ",
                literal(found),
                " at ",
                place,
                ", which must be ",
                allowed.join(" or ")
            ]
        }
        Fault::NotBase64 => sentence![subject, " has no base64 at ", place],
        Fault::ResultAndError => sentence![subject, " has both a result and an error"],
        Fault::WrongContentType => {
            "The server answers with a Content-Type that MCP does not use".into()
        }
        Fault::TooEarly => sentence![
            "The server sends a message before it has answered ",
            command("initialize")
        ],
        Fault::NotUtf8 => "The server sent a message that is not UTF-8".into(),
        Fault::AnsweredNotification => "The server answered a notification".into(),
        Fault::UnaskedAnswer => {
            "The server sent an answer whose id is that of no open request".into()
        }
        Fault::RequestToClient => sentence!["The server sent the request ", literal(method)],
    }
}
