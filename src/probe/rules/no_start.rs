use super::call::where_the_log_is;
use crate::base::document::Place;
use crate::base::error::Error;
use crate::base::sentence::{Sentence, command, sentence};
use crate::lint::{Age, Finding, Problem, Rule, Site};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::probe::revision::Revision;
use crate::probe::transcript::{Aftermath, Breakdown};

pub static RULE: Rule = Rule::live(
    "no-start",
    Level::Error,
    Explanation {
        summary: "The server starts, and lists what it offers.",
        detail: "No client can use a server that exits or stays silent before that. The finding shows the end of its standard error.",
        bad: r#"ModuleNotFoundError: No module named 'httpx'"#,
        good: r#"declare httpx as a dependency"#,
    },
);

#[derive(Clone, Copy)]
pub enum Attempt {
    First,
    /// After a call that ended it.
    Restart,
    OtherEra(Revision),
}

pub fn problem(attempt: Attempt, breakdown: &Breakdown, aftermath: &Aftermath) -> Problem {
    let (lead, victims) = match attempt {
        Attempt::First => (String::new(), "No client can use it"),
        Attempt::Restart => (
            "when it was started again, ".into(),
            "A client cannot recover from a crash",
        ),
        Attempt::OtherEra(revision) => (
            format!("under revision {}, ", revision.date()),
            "Clients that open with server/discover, such as Claude Code, cannot use it",
        ),
    };
    let mut message = sentence![lead, breakdown.clause("listed what it offers")].capitalized();
    if let Some(exit) = &aftermath.exit {
        message.push(format!(" ({exit})"));
    }
    let way_out: Sentence = match breakdown {
        Breakdown::Silent(_) => sentence![
            "Check that it speaks MCP there and flushes each message, or raise ",
            command("--timeout")
        ],
        Breakdown::Ended if aftermath.stderr.is_empty() && aftermath.private_stderr.is_empty() => {
            "It wrote nothing to standard error. Check that the command reaches the code that serves".into()
        }
        _ if aftermath.stderr.is_empty() => "Fix that, and probe it again".into(),
        _ => "Fix what the end of its standard error shows".into(),
    };
    let unset = aftermath
        .unset
        .as_ref()
        .map(|names| format!(". Not set: {names}"));
    Problem::new(
        "",
        message,
        sentence![victims, ". ", way_out, unset, where_the_log_is(aftermath)],
    )
    .with_details(aftermath.stderr.clone())
}

pub fn unreadable_lists(error: &Error) -> Problem {
    let cause = match error {
        Error::Malformed { cause, .. } => cause.clone(),
        other => other.to_string(),
    };
    let help = "Clients drop or confuse such items, and no call was sent. Correct the lists";
    Problem::new("", "What the server lists cannot be read", help).with_details(vec![cause])
}

/// `log` has the cause, the requests that the server sent, and the end of its standard error.
pub fn in_sandbox(snapshot: &str, log: Vec<String>) -> Finding {
    let help = sentence![
        "There it has only its entry's variables, as placeholders. If it needs another value, add ",
        command("env"),
        " under ",
        command("[server.rehearsal]"),
        ". If it needs an answer to a request, add ",
        command("[[server.rehearsal.replies]]")
    ];
    Finding {
        rule: RULE,
        level: Level::Error,
        item: None,
        pointer: String::new(),
        message: "The server does not start in the sandbox of the rehearsal".into(),
        help,
        details: log,
        site: Site::Line(Place::new(snapshot, 1)),
        age: Age::New,
    }
}
