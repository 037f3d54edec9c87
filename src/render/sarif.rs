//! SARIF 2.1.0, within what GitHub code scanning requires and accepts.

use std::cmp::Reverse;

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::contents::Contents;
use super::style::NAME_CHARS;
use super::wording::{self, About};
use super::{categories, output};
use crate::base::document::Place;
use crate::base::error::Result;
use crate::base::text::clip;
use crate::gate::{Entry, Standing};
use crate::lint::Finding;
use crate::model::config::Level;
use crate::model::explanation::Explanation;

const MAX_RESULTS: usize = 25_000;
const MAX_MESSAGE_CHARS: usize = 1_000;
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// The rule for warnings that name a line.
const WARNING: AlertRule = AlertRule {
    id: "warning",
    name: "warning",
    explanation: Explanation {
        summary: "A line of a snapshot or of an acknowledgment file deserves a look.",
        detail: "It does not change the verdict, but it may not do what its author meant.",
        bad: "an acknowledgment that covers no change",
        good: "correct the line, or remove it",
    },
};

#[derive(Clone, Copy)]
struct AlertRule {
    id: &'static str,
    name: &'static str,
    explanation: Explanation,
}

struct Alert {
    rule: AlertRule,
    level: Level,
    text: String,
    place: Place,
}

pub fn sarif(contents: &Contents<'_>) -> Result<String> {
    let mut alerts = Vec::new();
    for entry in contents.verdict.entries() {
        if let Some(level) = contents.verdict.level_of(entry) {
            alerts.push(of_change(entry, level));
        }
    }
    alerts.extend(
        contents
            .verdict
            .findings()
            .take(MAX_RESULTS)
            .map(of_finding),
    );
    for warning in &contents.verdict.warnings {
        if let Some(place) = warning.place() {
            alerts.push(Alert {
                rule: WARNING,
                level: Level::Warning,
                text: wording::warning(warning).to_string(),
                place,
            });
        }
    }
    alerts.sort_by_key(|alert| Reverse(alert.level));
    alerts.truncate(MAX_RESULTS);

    let rules: IndexMap<&str, AlertRule> = alerts
        .iter()
        .map(|alert| (alert.rule.id, alert.rule))
        .collect();
    let results: Value = alerts
        .iter()
        .map(|alert| result(alert, rules.get_index_of(alert.rule.id)))
        .collect();
    let driver = json!({
        "name": "mcp-evolution",
        "version": env!("CARGO_PKG_VERSION"),
        "informationUri": env!("CARGO_PKG_REPOSITORY"),
        "rules": rules.values().map(rule).collect::<Value>(),
    });
    output::json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }))
}

fn of_change(entry: &Entry, level: Level) -> Alert {
    let change = &entry.change;
    let second_sentence = match &entry.standing {
        Standing::Acknowledged { reason, .. } => format!("Acknowledged: {reason}"),
        Standing::Allowed(excuse) => wording::excuse(*excuse),
        Standing::Open | Standing::Caution | Standing::Plain => {
            wording::migration(entry).unwrap_or_default().to_string()
        }
    };
    let topic = change.topic();
    Alert {
        rule: AlertRule {
            id: topic.name(),
            name: topic.name(),
            explanation: categories::explanation(topic),
        },
        level,
        text: about_item(
            &change.item.name,
            format!(
                "{}. {second_sentence}{}",
                wording::description(change, About::One),
                wording::reworded_lines(change)
            ),
        ),
        place: entry.place(),
    }
}

fn of_finding(finding: &Finding) -> Alert {
    let rule = &finding.rule;
    Alert {
        rule: AlertRule {
            id: rule.id,
            name: rule.name,
            explanation: rule.explanation,
        },
        level: finding.level,
        text: about_item(
            finding.item_name(),
            format!("{}. {}", finding.message, finding.help),
        ),
        place: finding.place(),
    }
}

fn about_item(name: &str, text: String) -> String {
    if name.is_empty() {
        text
    } else {
        format!("{}: {text}", clip(name, NAME_CHARS))
    }
}

fn rule(rule: &AlertRule) -> Value {
    let Explanation {
        summary,
        detail,
        bad,
        good,
    } = rule.explanation;
    json!({
        "id": rule.id,
        "name": rule.name,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": detail},
        "help": {"text": format!("{detail}\n\nBad: {bad}\n\nGood: {good}")},
    })
}

fn result(alert: &Alert, rule_index: Option<usize>) -> Value {
    // In a SARIF message, square brackets make a link and braces a placeholder.
    let text = clip(&alert.text, MAX_MESSAGE_CHARS)
        .replace('\\', r"\\")
        .replace('[', r"\[")
        .replace(']', r"\]")
        .replace('{', "{{")
        .replace('}', "}}");
    let file = alert.place.file.replace('\\', "/");
    let uri = match file.trim_start_matches("./").trim_start_matches('/') {
        "" => "snapshot".to_owned(),
        path => utf8_percent_encode(path, IN_PATH).to_string(),
    };
    let level = if alert.level == Level::Info {
        "note"
    } else {
        alert.level.name()
    };
    json!({
        "ruleId": alert.rule.id,
        "ruleIndex": rule_index,
        "level": level,
        "message": {"text": text},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri},
            "region": {"startLine": alert.place.line},
        }}],
    })
}
