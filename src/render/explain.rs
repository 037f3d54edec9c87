//! What a rule or a category means.

use askama::Template;
use serde::Serialize;

use super::{Format, WithOk, fill};
use crate::base::error::{Error, Result};
use crate::base::text::{quoted, suggestion};
use crate::diff::Category;
use crate::lint::{RULES, Rule};
use crate::model::explanation::Explanation;

#[derive(Serialize)]
struct Entry {
    rule: &'static str,
    name: &'static str,
    #[serde(skip)]
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<&'static str>,
    summary: &'static str,
    detail: &'static str,
    bad: &'static str,
    good: &'static str,
}

impl Entry {
    fn new(name: &'static str, &Explanation { summary, detail, bad, good }: &Explanation) -> Self {
        Self { rule: name, name, title: name.into(), level: None, summary, detail, bad, good }
    }

    fn of_rule(rule: &'static Rule) -> Self {
        Self {
            rule: rule.id,
            title: rule.title(),
            level: Some(rule.level.name()),
            ..Self::new(rule.name, &rule.explanation)
        }
    }

    fn of_category(category: Category) -> Self {
        Self::new(category.name(), category.explanation())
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
    sections: [(&'static str, Vec<Entry>); 2],
}

pub fn one(name: &str, format: Format) -> Result<String> {
    let category =
        || Category::all().find(|it| it.name().eq_ignore_ascii_case(&name.replace('-', "_"))).map(Entry::of_category);
    let entry = Rule::named(name).map(Entry::of_rule).or_else(category).ok_or_else(|| {
        let known = Rule::names().chain(Category::all().map(Category::name));
        Error::Usage(format!("{} is neither a rule nor a category. {}", quoted(name), suggestion(name, known)))
    })?;
    match format {
        Format::Json => super::json(&WithOk { ok: true, rest: entry }),
        Format::GithubMarkdown => fill(&One { entry }),
        _ => {
            let Entry { title, level, summary, detail, bad, good, .. } = entry;
            Ok(format!(
                "{title} ({})\n\n{summary}\n\n{detail}\n\nBad:  {bad}\nGood: {good}\n",
                level.unwrap_or("change category")
            ))
        }
    }
}

pub fn all(format: Format) -> Result<String> {
    let rules: Vec<Entry> = RULES.iter().copied().map(Entry::of_rule).collect();
    let categories: Vec<Entry> = Category::all().map(Entry::of_category).collect();
    let line = |it: &Entry| format!("  {:<26}{:<9}{}\n", it.title, it.level.unwrap_or_default(), it.summary);
    match format {
        Format::Json => super::json(&serde_json::json!({"ok": true, "rules": rules, "categories": categories})),
        Format::GithubMarkdown => {
            fill(&Reference { sections: [("Lint rules", rules), ("Change categories", categories)] })
        }
        _ => {
            let [rules, categories] = [rules, categories].map(|entries| entries.iter().map(line).collect::<String>());
            Ok(format!("Lint rules\n{rules}\nChange categories\n{categories}"))
        }
    }
}
