use crate::base::sentence::{named, sentence};
use crate::lint::rule::{Check, Group, Problem, Rule};
use crate::lint::subject::{Argument, Subject};
use crate::lint::vocabulary::{is_in, singular};
use crate::model::config::Level;
use crate::model::explanation::Explanation;

pub static RULE: Rule = Rule {
    id: "C2",
    name: "minimal-arguments",
    group: Group::Design,
    level: Level::Warning,
    explanation: Explanation {
        summary: "No argument asks for what the session knows, and at most five are required.",
        detail: "A model does not know the caller's id or credentials, so it invents them or asks the user for a \
            secret. Each required argument is one more thing to get wrong.",
        bad: "list_my_orders(user_id, access_token)",
        good: "list_my_orders()",
    },
    check: Check::Tool(check),
};

const MAX_REQUIRED: usize = 5;
const CREDENTIALS: &str = "token accesstoken authtoken apitoken apikey apisecret bearertoken sessiontoken usertoken refreshtoken \
    authorization clientsecret secretkey jwt";
const PEOPLE: &str = "user customer member account caller";
const OTHER_TOKENS: &str =
    "page|pagination|cursor|continu*|next|confirm*|symbol|contract|lexer|分页|确认";
const ONESELF: &str = "current user|current customer|authenticated|logged in|signed in|caller*|your|own|当前用户|登录用户|本人";
const SOMEONE_ELSE: &str = "to|whose|filter*|assign*|target|other|another|recipient|from|指定|目标";

fn check(subject: &Subject<'_>) -> Vec<Problem> {
    let mut problems: Vec<Problem> = subject
        .arguments
        .iter()
        .filter_map(|argument| known_to_session(subject, argument))
        .collect();
    let required = subject
        .arguments
        .iter()
        .filter(|argument| argument.is_required)
        .count();
    if required > MAX_REQUIRED {
        problems.push(Problem::new(
            "/inputSchema/required",
            format!("The tool has {required} required arguments"),
            "Give some a default, or split the tool",
        ));
    }
    problems
}

fn known_to_session(subject: &Subject<'_>, argument: &Argument<'_>) -> Option<Problem> {
    let text = &argument.description;
    let is_credential = is_in(CREDENTIALS, &argument.words.concat()) && !text.says(OTHER_TOKENS);
    let is_own_id = match &argument.words[..] {
        [owner, _, id] if is_in("current my own", owner) => id == "id",
        [person, id] if id == "id" && is_in(PEOPLE, person) => {
            let is_about_people = subject
                .name()
                .iter()
                .any(|word| is_in(PEOPLE, &singular(word)));
            let is_plainly_own = argument.is_required && person == "user" && !is_about_people;
            (text.says(ONESELF) || is_plainly_own) && !text.says(SOMEONE_ELSE)
        }
        _ => false,
    };
    let what = if is_credential {
        "a credential"
    } else {
        is_own_id.then_some("the caller's own id")?
    };
    Some(Problem::new(
        &argument.pointer,
        sentence![named(argument.name), " asks the model for ", what],
        "Take it from the session instead",
    ))
}
