//! SARIF 2.1.0, within what GitHub code scanning requires and accepts.

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::base::error::Result;
use crate::base::text::clip;
use crate::gate::Report;
use crate::lint::Rule;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

const MAX_RESULTS: usize = 25_000;
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

struct Alert<'r> {
    rule: &'static str,
    explanation: &'static Explanation,
    level: Level,
    tool: &'r str,
    text: String,
    place: (&'r str, usize),
}

pub fn sarif(report: &Report) -> Result<String> {
    let breaks = report.changes.iter().filter(|change| change.is_breaking()).map(|change| {
        let excuse = change.detail.acknowledgment_reason.as_ref().map(|reason| format!("Acknowledged: {reason}"));
        let advice = excuse.or_else(|| change.migration.as_ref().map(|it| it.suggestion.clone())).unwrap_or_default();
        Alert {
            rule: change.category.name(),
            explanation: change.category.explanation(),
            level: if change.is_open() { Level::Error } else { Level::Info },
            tool: &change.tool_name,
            text: format!("{}. {advice}", change.description),
            place: change.place(),
        }
    });
    let findings = report.findings.iter().filter_map(|finding| {
        let (explanation, text) =
            (&Rule::named(finding.rule)?.explanation, format!("{}. {}", finding.message, finding.help));
        Some(Alert {
            rule: finding.rule,
            explanation,
            level: finding.level,
            tool: &finding.tool_name,
            text,
            place: (&finding.file, finding.line),
        })
    });
    let mut alerts: Vec<Alert<'_>> = breaks.chain(findings).collect();
    alerts.sort_by_key(|alert| std::cmp::Reverse(alert.level));
    alerts.truncate(MAX_RESULTS);

    let rules: IndexMap<&str, &Explanation> = alerts.iter().map(|alert| (alert.rule, alert.explanation)).collect();
    let results: Vec<Value> = alerts.iter().map(|alert| result(alert, rules.get_index_of(alert.rule))).collect();
    let driver = json!({
        "name": "mcp-evolution",
        "version": env!("CARGO_PKG_VERSION"),
        "informationUri": env!("CARGO_PKG_REPOSITORY"),
        "rules": rules.iter().map(|(id, explanation)| rule(id, explanation)).collect::<Value>(),
    });
    super::json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }))
}

fn rule(id: &str, Explanation { summary, detail, bad, good }: &Explanation) -> Value {
    json!({
        "id": id,
        "name": Rule::named(id).map_or(id, |rule| rule.name),
        "shortDescription": {"text": summary},
        "fullDescription": {"text": detail},
        "help": {"text": format!("{detail}\n\nBad: {bad}\n\nGood: {good}")},
    })
}

fn result(alert: &Alert<'_>, rule_index: Option<usize>) -> Value {
    let text =
        if alert.tool.is_empty() { alert.text.clone() } else { format!("{}: {}", clip(alert.tool, 130), alert.text) };
    // In a SARIF message, square brackets make a link.
    let text = clip(&text, 1_000).replace('[', "\\[").replace(']', "\\]");
    let (file, line) = alert.place;
    let file = file.replace('\\', "/");
    let uri = utf8_percent_encode(file.trim_start_matches("./").trim_start_matches('/'), IN_PATH).to_string();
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
