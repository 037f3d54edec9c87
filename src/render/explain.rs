//! What a rule, a category or a caution means.

use askama::Template;
use serde::Serialize;

use super::categories::explanation;
use super::output::{Format, WithOk, fill, json};
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion};
use crate::gate::{all_rules, rule_named, rule_names};
use crate::lint::{Group, Rule};
use crate::model::explanation::Explanation;
use crate::model::topic::Topic;

#[derive(Serialize)]
struct Article {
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

impl Article {
    fn new(name: &'static str, group: &'static str, explanation: Explanation) -> Self {
        Self {
            rule: name,
            name,
            title: name.into(),
            level: None,
            group,
            summary: explanation.summary,
            detail: explanation.detail,
            bad: explanation.bad,
            good: explanation.good,
        }
    }

    fn of_rule(rule: &Rule) -> Self {
        Self {
            rule: rule.id,
            title: rule.title(),
            level: Some(rule.level.name()),
            ..Self::new(rule.name, rule.group.name(), rule.explanation)
        }
    }

    fn of_topic(topic: Topic) -> Self {
        let group = match topic {
            Topic::Category(_) => "change category",
            Topic::Caution(_) => "caution",
        };
        Self::new(topic.name(), group, explanation(topic))
    }

    fn named(name: &str) -> Result<Self> {
        if let Some(rule) = rule_named(name) {
            return Ok(Self::of_rule(rule));
        }
        let with_underscores = name.replace('-', "_");
        if let Some(topic) =
            Topic::all().find(|topic| topic.name().eq_ignore_ascii_case(&with_underscores))
        {
            return Ok(Self::of_topic(topic));
        }
        let hint = suggestion(
            name,
            rule_names()
                .into_iter()
                .chain(Topic::all().map(Topic::name)),
        );
        Err(Error::Usage(format!(
            "{} is neither a rule nor a category. {hint}",
            quoted(name)
        )))
    }

    fn text(&self) -> String {
        let Self {
            title,
            group,
            summary,
            detail,
            bad,
            good,
            ..
        } = self;
        let kind = match self.level {
            Some(level) => format!("{group}, {level}"),
            None => group.to_string(),
        };
        format!("{title} ({kind})\n\n{summary}\n\n{detail}\n\nBad:  {bad}\nGood: {good}\n")
    }
}

#[derive(Template)]
#[template(path = "explanation.md", escape = "none")]
struct ArticlePage {
    article: Article,
}

#[derive(Template)]
#[template(path = "reference.md", escape = "none")]
struct ReferencePage {
    sections: [(&'static str, Vec<Article>); 4],
}

pub fn one(name: &str, format: Format) -> Result<String> {
    let article = Article::named(name)?;
    match format {
        Format::Json => json(&WithOk {
            ok: true,
            rest: article,
        }),
        Format::GithubMarkdown => fill(&ArticlePage { article }),
        _ => Ok(article.text()),
    }
}

pub fn all(format: Format) -> Result<String> {
    let mut categories = Vec::new();
    let mut cautions = Vec::new();
    for topic in Topic::all() {
        match topic {
            Topic::Category(_) => categories.push(Article::of_topic(topic)),
            Topic::Caution(_) => cautions.push(Article::of_topic(topic)),
        }
    }
    if format == Format::Json {
        let rules: Vec<Article> = all_rules().map(Article::of_rule).collect();
        let all = serde_json::json!({"ok": true, "rules": rules, "categories": categories, "cautions": cautions});
        return json(&all);
    }
    let (live, of_lint): (Vec<&Rule>, Vec<&Rule>) =
        all_rules().partition(|rule| rule.group == Group::Live);
    let sections = [
        (
            "Lint rules",
            of_lint.into_iter().map(Article::of_rule).collect(),
        ),
        (
            "Rules of probe",
            live.into_iter().map(Article::of_rule).collect(),
        ),
        ("Change categories", categories),
        ("Cautions", cautions),
    ];
    if format == Format::GithubMarkdown {
        return fill(&ReferencePage { sections });
    }
    let blocks = sections.map(|(title, articles)| {
        let mut block = format!("{title}\n");
        for Article {
            title,
            level,
            summary,
            ..
        } in articles
        {
            block += &format!("  {title:<26}{:<9}{summary}\n", level.unwrap_or_default());
        }
        block
    });
    Ok(blocks.join("\n"))
}
