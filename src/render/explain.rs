//! What a rule, a category or a caution means.

use askama::Template;
use serde::Serialize;

use super::categories::explanation;
use super::output::{Format, WithOk, fill, json};
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion};
use crate::lint::{Group, Rule, rule_named, rule_names, rules};
use crate::model::explanation::Explanation;
use crate::model::topic::Topic;

#[derive(Serialize)]
struct Entry {
    rule: &'static str,
    name: &'static str,
    #[serde(skip)]
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<&'static str>,
    group: &'static str,
    summary: &'static str,
    detail: &'static str,
    bad: &'static str,
    good: &'static str,
}

impl Entry {
    fn new(
        name: &'static str,
        group: &'static str,
        &Explanation {
            summary,
            detail,
            bad,
            good,
        }: &Explanation,
    ) -> Self {
        Self {
            rule: name,
            name,
            title: name.into(),
            level: None,
            group,
            summary,
            detail,
            bad,
            good,
        }
    }

    fn of_rule(rule: &'static Rule) -> Self {
        Self {
            rule: rule.id,
            title: rule.title(),
            level: Some(rule.level.name()),
            ..Self::new(rule.name, Group::of(rule).name(), &rule.explanation)
        }
    }

    fn of_topic(topic: Topic) -> Self {
        Self::new(
            topic.name(),
            if matches!(topic, Topic::Caution(_)) {
                "caution"
            } else {
                "change category"
            },
            &explanation(topic),
        )
    }
}

#[derive(Template)]
#[template(path = "explanation.md", escape = "none")]
struct One {
    entry: Entry,
}

#[derive(Template)]
#[template(path = "reference.md", escape = "none")]
struct Reference {
    sections: [(&'static str, Vec<Entry>); 3],
}

pub fn one(name: &str, format: Format) -> Result<String> {
    let category = || {
        Topic::all()
            .find(|it| it.name().eq_ignore_ascii_case(&name.replace('-', "_")))
            .map(Entry::of_topic)
    };
    let entry = rule_named(name)
        .map(Entry::of_rule)
        .or_else(category)
        .ok_or_else(|| {
            let known = rule_names().chain(Topic::all().map(Topic::name));
            Error::Usage(format!(
                "{} is neither a rule nor a category. {}",
                quoted(name),
                suggestion(name, known)
            ))
        })?;
    match format {
        Format::Json => json(&WithOk {
            ok: true,
            rest: entry,
        }),
        Format::GithubMarkdown => fill(&One { entry }),
        _ => {
            let Entry {
                title,
                level,
                group,
                summary,
                detail,
                bad,
                good,
                ..
            } = entry;
            Ok(format!(
                "{title} ({})\n\n{summary}\n\n{detail}\n\nBad:  {bad}\nGood: {good}\n",
                level.map_or(group.into(), |level| format!("{group}, {level}"))
            ))
        }
    }
}

pub fn all(format: Format) -> Result<String> {
    let rules: Vec<Entry> = rules().map(|(_, rule)| Entry::of_rule(rule)).collect();
    let (cautions, categories): (Vec<_>, Vec<_>) =
        Topic::all().partition(|it| matches!(it, Topic::Caution(_)));
    let [cautions, categories] =
        [cautions, categories].map(|all| all.into_iter().map(Entry::of_topic).collect::<Vec<_>>());
    let line = |it: &Entry| {
        format!(
            "  {:<26}{:<9}{}\n",
            it.title,
            it.level.unwrap_or_default(),
            it.summary
        )
    };
    match format {
        Format::Json => json(
            &serde_json::json!({"ok": true, "rules": rules, "categories": categories, "cautions": cautions}),
        ),
        Format::GithubMarkdown => fill(&Reference {
            sections: [
                ("Lint rules", rules),
                ("Change categories", categories),
                ("Cautions", cautions),
            ],
        }),
        _ => {
            let [rules, categories, cautions] = [rules, categories, cautions]
                .map(|entries| entries.iter().map(line).collect::<String>());
            Ok(format!(
                "Lint rules\n{rules}\nChange categories\n{categories}\nCautions\n{cautions}"
            ))
        }
    }
}
