//! Keeps one comment on a pull request up to date.

use http::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ATTEMPTS, Api, Failure};
use crate::base::error::{Error, Result};

const ACTIONS_BOT: &str = "github-actions[bot]";

#[derive(Clone, Copy, PartialEq)]
pub enum Posting {
    CreateOrUpdate,
    /// There is nothing worth a new comment, but an old one must not go stale.
    UpdateOnly,
}

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
    user: Option<User>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

impl Api {
    /// `id` tells apart the comments of several jobs on one pull request.
    pub fn publish(&self, pull: u64, id: &str, markdown: &str, posting: Posting) -> Result<()> {
        let marker = format!("<!-- mcp-evolution:{id} -->");
        let text = format!("{}\n\n{marker}", markdown.trim_end());
        let body = json!({"body": text});
        let path = format!("issues/{pull}/comments");
        let mut attempt = 0;
        let mut failure = None;
        loop {
            // A POST that failed may still have been stored, so every attempt starts by looking.
            match (self.own_comment(&path, &marker)?, failure) {
                (Some(comment), _) if comment.body.as_ref() == Some(&text) => return Ok(()),
                (Some(comment), _) => match self.request(
                    &Method::PATCH,
                    &self.url(&format!("issues/comments/{}", comment.id)),
                    Some(&body),
                ) {
                    // Someone deleted it in between.
                    Err(Failure { status: Some(StatusCode::NOT_FOUND), .. })
                        if posting == Posting::CreateOrUpdate && attempt == 0 => {}
                    outcome => return outcome.map(drop).map_err(explain),
                },
                (None, _) if posting == Posting::UpdateOnly => return Ok(()),
                (None, Some(failure)) if attempt == ATTEMPTS => return Err(explain(failure)),
                (None, _) => {}
            }
            let Err(refusal) = self.send(&Method::POST, &self.url(&path), Some(&body), attempt) else { return Ok(()) };
            let Some(wait) = refusal.retry_in else { return Err(explain(refusal)) };
            std::thread::sleep(wait);
            failure = Some(refusal);
            attempt += 1;
        }
    }

    /// Anyone can paste the marker, so the author must match too.
    fn own_comment(&self, path: &str, marker: &str) -> Result<Option<Comment>> {
        let mut marked: Vec<Comment> = self.get_all(path)?;
        marked
            .retain(|comment| comment.body.iter().flat_map(|body| body.lines()).any(|line| line.trim_end() == marker));
        if marked.is_empty() {
            return Ok(None);
        }
        let author = |comment: &Comment| comment.user.as_ref().map(|user| user.login.clone()).unwrap_or_default();
        let own = match self.request(&Method::GET, &format!("{}/user", self.root), None) {
            Ok(answer) => answer.json::<User>()?.login,
            // Only a person's token may ask that. Others post as a bot, and GraphQL says as which.
            Err(Failure { status: Some(StatusCode::FORBIDDEN | StatusCode::NOT_FOUND), .. }) => {
                let has_other_bot =
                    marked.iter().map(author).any(|login| login.ends_with("[bot]") && login != ACTIONS_BOT);
                has_other_bot.then(|| self.bot_login()).flatten().unwrap_or_else(|| ACTIONS_BOT.into())
            }
            Err(failure) => return Err(failure.into()),
        };
        Ok(marked.into_iter().find(|comment| author(comment) == own))
    }

    fn bot_login(&self) -> Option<String> {
        let url = format!("{}/graphql", self.root.trim_end_matches("/v3"));
        let answer: Value =
            self.request(&Method::POST, &url, Some(&json!({"query": "{ viewer { login } }"}))).ok()?.json().ok()?;
        Some(format!("{}[bot]", answer["data"]["viewer"]["login"].as_str()?.trim_end_matches("[bot]")))
    }
}

fn explain(failure: Failure) -> Error {
    if failure.status != Some(StatusCode::FORBIDDEN) || failure.message.contains("rate limit") {
        return failure.into();
    }
    let advice = "A fork's token is read-only; elsewhere, give the job `permissions: pull-requests: write`";
    Error::Unavailable(format!("{}. {advice}", failure.message))
}
