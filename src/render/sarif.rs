//! SARIF 2.1.0, within what GitHub code scanning requires and accepts.

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{categories, groups, output, wording};
use crate::base::error::Result;
use crate::base::text::clip;
use crate::gate::Verdict;
use crate::lint::rule_named;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

const MAX_RESULTS: usize = 25_000;
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

struct Alert<'r> {
    rule: &'static str,
    explanation: Explanation,
    level: Level,
    tool: &'r str,
    text: String,
    place: (String, usize),
}

pub fn sarif(verdict: &Verdict) -> Result<String> {
    let breaks = verdict
        .each()
        .filter(|entry| entry.is_gated || entry.change.is_caution())
        .map(|entry| {
            let change = &entry.change;
            let excuse = entry
                .reason
                .as_ref()
                .map(|reason| format!("Acknowledged: {reason}"))
                .or(entry.excuse.map(groups::excuse));
            let level = if entry.is_gated {
                Level::Info
            } else {
                Level::Warning
            };
            Alert {
                rule: change.topic().name(),
                explanation: categories::explanation(change.topic()),
                level: if entry.is_open() { Level::Error } else { level },
                tool: &change.item.name,
                text: format!(
                    "{}. {}",
                    wording::describe(change),
                    excuse
                        .or_else(|| wording::suggestion(change))
                        .unwrap_or_default()
                ),
                place: entry.place(),
            }
        });
    let findings = verdict
        .findings
        .iter()
        .take(MAX_RESULTS)
        .map(|finding| Alert {
            rule: finding.rule.id,
            explanation: finding.rule.explanation,
            level: finding.level,
            tool: finding.item_name(),
            text: format!("{}. {}", finding.message, finding.help),
            place: (finding.file().to_owned(), finding.line()),
        });
    let mut alerts: Vec<Alert<'_>> = breaks.chain(findings).collect();
    alerts.sort_by_key(|alert| std::cmp::Reverse(alert.level));
    alerts.truncate(MAX_RESULTS);

    let rules: IndexMap<&str, &Explanation> = alerts
        .iter()
        .map(|alert| (alert.rule, &alert.explanation))
        .collect();
    let results: Vec<Value> = alerts
        .iter()
        .map(|alert| result(alert, rules.get_index_of(alert.rule)))
        .collect();
    let driver = json!({
        "name": "mcp-evolution",
        "version": env!("CARGO_PKG_VERSION"),
        "informationUri": env!("CARGO_PKG_REPOSITORY"),
        "rules": rules.iter().map(|(id, explanation)| rule(id, explanation)).collect::<Value>(),
    });
    output::json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }))
}

fn rule(
    id: &str,
    Explanation {
        summary,
        detail,
        bad,
        good,
    }: &Explanation,
) -> Value {
    json!({
        "id": id,
        "name": rule_named(id).map_or(id, |rule| rule.name),
        "shortDescription": {"text": summary},
        "fullDescription": {"text": detail},
        "help": {"text": format!("{detail}\n\nBad: {bad}\n\nGood: {good}")},
    })
}

fn result(alert: &Alert<'_>, rule_index: Option<usize>) -> Value {
    let text = if alert.tool.is_empty() {
        alert.text.clone()
    } else {
        format!("{}: {}", clip(alert.tool, 130), alert.text)
    };
    // In a SARIF message, square brackets make a link and braces a placeholder.
    let escapes = [
        ('\\', r"\\"),
        ('[', r"\["),
        (']', r"\]"),
        ('{', "{{"),
        ('}', "}}"),
    ];
    let text = escapes
        .iter()
        .fold(clip(&text, 1_000).into_owned(), |text, (plain, escaped)| {
            text.replace(*plain, escaped)
        });
    let (file, line) = &alert.place;
    let file = file.replace('\\', "/");
    let uri = utf8_percent_encode(
        file.trim_start_matches("./").trim_start_matches('/'),
        IN_PATH,
    )
    .to_string();
    json!({
        "ruleId": alert.rule,
        "ruleIndex": rule_index,
        "level": if alert.level == Level::Info { "note" } else { alert.level.name() },
        "message": {"text": text},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": if uri.is_empty() { "snapshot" } else { &uri }},
            "region": {"startLine": line},
        }}],
    })
}
