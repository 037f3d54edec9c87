use super::call::name_of;
use crate::base::json;
use crate::base::sentence::{Sentence, command, sentence};
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::probe::file::Probe;
use crate::probe::placeholders::SavedValues;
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

/// Hiding a shorter value would garble line numbers and ordinary words.
const MIN_HIDDEN_BYTES: usize = 3;

pub fn problem(
    probe: &Probe,
    breakdown: &Breakdown,
    aftermath: &Aftermath,
    saved: &SavedValues,
) -> Problem {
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
    let details = aftermath
        .stderr
        .iter()
        .map(|line| without_saved_values(line, saved));
    Problem::new("", message, help).with_details(details.collect())
}

/// A traceback may repeat the arguments, and some of those came from results.
fn without_saved_values(line: &str, saved: &SavedValues) -> String {
    let mut line = line.to_owned();
    for (name, value) in saved {
        let mut open = vec![value];
        while let Some(value) = open.pop() {
            open.extend(json::items(value).chain(json::members(value).map(|(_, member)| member)));
            let text = json::as_text(value);
            if (value.is_string() || value.is_number()) && text.len() >= MIN_HIDDEN_BYTES {
                line = line.replace(&text, &format!("{{{{{name}}}}}"));
            }
        }
    }
    line
}
