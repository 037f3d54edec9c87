use crate::base::sentence::{command, sentence};
use crate::base::text::counted;
use crate::lint::{Problem, Rule};
use crate::model::config::Level;
use crate::model::explanation::Explanation;
use crate::probe::transcript::Stray;

pub static RULE: Rule = Rule::live(
    "stray-output",
    Level::Error,
    Explanation {
        summary: "Standard output holds nothing but MCP messages.",
        detail: "Clients read each line as a message, so a banner or a log line, in JSON too, gives them an error or ends the session.",
        bad: r#"console.log("Ready")"#,
        good: r#"console.error("Ready")"#,
    },
);

pub fn problem(stray: &Stray) -> Problem {
    let lines = counted(stray.count, "line");
    let kind = if stray.is_json { "JSON" } else { "text" };
    let help = "Clients take each line for a message, and report an error or hang up. Send logs to standard error";
    if stray.after.is_none() {
        let message = format!(
            "Standard output has {lines} of {kind} besides the MCP messages, the first before any call"
        );
        return Problem::new("", message, help).with_details(vec![stray.first.clone()]);
    }
    // After a call, the line may repeat a result.
    let message = format!(
        "Standard output has {lines} of {kind} besides the MCP messages, the first after this call"
    );
    Problem::new(
        "",
        message,
        sentence![help, ". ", command("--verbose"), " shows the line"],
    )
}
