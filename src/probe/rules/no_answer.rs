use super::call::{name_of, where_the_log_is};
use crate::base::sentence::{Sentence, command, sentence};
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::model::probe::Probe;
use crate::probe::transcript::{Aftermath, Breakdown};

pub static RULE: Rule = Rule::live(
    "no-answer",
    Level::Error,
    Explanation {
        summary: "The server answers every call.",
        detail: "A server that dies takes all its tools from the client, and one that hangs blocks the conversation. It is started again for the calls that remain.",
        bad: r#"sys.exit("no such drink")"#,
        good: r#"return {"isError": true, "content": [...]}"#,
    },
);

pub fn problem(probe: &Probe, breakdown: &Breakdown, aftermath: &Aftermath) -> Problem {
    let mut message = sentence![
        name_of(probe),
        " gave no answer: ",
        breakdown.clause("answered")
    ];
    if let Some(exit) = &aftermath.exit {
        message.push(format!(" ({exit})"));
    }
    let help: Sentence = match breakdown {
        Breakdown::Silent(_) => sentence![
            "Every client waits with it. Find what blocks the call, or raise ",
            command("--timeout")
        ],
        Breakdown::TooLarge(_) => "No client passes so much to a model. Return a page of it".into(),
        Breakdown::Ended => {
            "Clients lose every tool of the server. Catch the failure, and return an error result"
                .into()
        }
        _ => "The call fails in every client. Catch the failure, and return an error result".into(),
    };
    Problem::new("", message, sentence![help, where_the_log_is(aftermath)])
}
