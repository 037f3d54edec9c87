use crate::base::sentence::{named, sentence};
use crate::base::similarity::{Profile, candidates, content_words, dice};
use crate::base::text::{is_han, words};
use crate::lint::rule::{Check, Group, Problem, Rule, ServerProblem};
use crate::lint::subject::Catalog;
use crate::lint::vocabulary::{sentences, singular};
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "similar-descriptions",
    name: "similar-descriptions",
    group: Group::Text,
    level: Level::Warning,
    explanation: Explanation {
        summary: "No two tools have descriptions that are too alike to choose between.",
        detail: "A model picks by description. Two are too alike when nearly all their words are the same, and the \
            rest do not repeat what tells their names apart.",
        bad: r#"search_docs: "Search the knowledge base", find_docs: "Search the knowledge base""#,
        good: r#"search_docs: "Finds pages by keyword", get_doc: "Returns one page by id""#,
    },
    check: Check::Server(check),
};

/// For the whole text and for its first sentence, which shared boilerplate would otherwise outweigh.
const ALIKE: f64 = 0.85;

fn check(server: &Catalog<'_>) -> Vec<ServerProblem> {
    let profiles: Vec<Profile> = server
        .tools
        .iter()
        .map(|tool| Profile::new("", Some(tool.description()), []))
        .collect();
    let texts: Vec<_> = profiles
        .iter()
        .map(|profile| &profile.description)
        .collect();
    let opening = |index: usize| {
        content_words(
            sentences(server.tools[index].description().trim())
                .next()
                .unwrap_or_default(),
        )
    };
    let mut problems: Vec<ServerProblem> = Vec::new();
    for (later, earlier) in candidates(&profiles, &profiles)
        .into_iter()
        .filter(|(later, earlier)| earlier < later)
    {
        let is_reported = problems
            .last()
            .is_some_and(|(tool, _)| *tool == Some(later));
        if is_reported
            || texts[later].is_empty()
            || dice(texts[later], texts[earlier]) < ALIKE
            || dice(&opening(later), &opening(earlier)) < ALIKE
        {
            continue;
        }
        let [own, other] = [later, earlier].map(|index| words(server.tools[index].name()));
        let tells_apart = |word: &String| {
            let has = |name: &[String]| name.iter().any(|it| singular(it) == singular(word));
            has(&own) != has(&other)
        };
        // Chinese words cannot be matched with a name, so any two characters may be the ones that matter.
        let distinct = || texts[later].symmetric_difference(texts[earlier]);
        if !distinct().any(tells_apart)
            && distinct().filter(|word| word.chars().any(is_han)).count() < 2
        {
            let message = sentence![
                "The description is nearly the same as that of ",
                named(server.tools[earlier].name())
            ];
            problems.push((
                Some(later),
                Problem::new(
                    "/description",
                    message,
                    "Say in each when to use it rather than the other",
                ),
            ));
        }
    }
    problems
}
