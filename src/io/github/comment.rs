//! Keeps one comment on a pull request up to date.

use http::StatusCode;
use octocrab::models::CommentId;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::api::{Api, RETRY};
use crate::base::error::{Error, Result};
use crate::io::retry::{Refusal, Retry};

const ACTIONS_BOT: &str = "github-actions[bot]";
const BOT: &str = "[bot]";

#[derive(Clone, Copy, PartialEq)]
pub enum Posting {
    CreateOrUpdate,
    /// There is nothing worth a new comment, but an old one must not go stale.
    UpdateOnly,
}

#[derive(Deserialize)]
struct Comment {
    id: CommentId,
    body: Option<String>,
    user: Option<User>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

impl Comment {
    fn author(&self) -> &str {
        self.user.as_ref().map_or("", |user| &user.login)
    }
}

impl Api {
    /// `id` tells apart the comments of several jobs on one pull request.
    pub fn publish(&self, pull: u64, id: &str, markdown: &str, posting: Posting) -> Result<()> {
        let marker = format!("<!-- mcp-evolution:{id} -->");
        let text = format!("{}\n\n{marker}", markdown.trim_end());
        let (path, body) = (format!("issues/{pull}/comments"), json!({"body": text}));
        let mut retries = 0;
        // A POST that failed may still have been stored, so every attempt starts and ends by looking.
        while !self.keep_one(&path, &marker, &text)? && posting == Posting::CreateOrUpdate {
            let posted: Result<IgnoredAny, _> = self.call(
                Retry {
                    retries: 0,
                    ..RETRY
                },
                || self.client.post(self.url(&path), Some(&body)),
            );
            let Err(refusal) = posted else {
                // Another run may have posted at the same time. If this look fails, the next run tidies up.
                _ = self.keep_one(&path, &marker, &text);
                break;
            };
            match RETRY.wait(&refusal, retries) {
                Some(wait) => std::thread::sleep(wait),
                None if refusal.status.is_none_or(|it| it.is_server_error())
                    && self.keep_one(&path, &marker, &text)? =>
                {
                    break;
                }
                None => return Err(explain(refusal)),
            }
            retries += 1;
        }
        Ok(())
    }

    /// Updates our oldest comment and deletes our others. False if there is none.
    fn keep_one(&self, path: &str, marker: &str, text: &str) -> Result<bool> {
        let (body, mut is_kept) = (json!({"body": text}), false);
        for comment in self.own_comments(path, marker)? {
            let url = self.url(&format!("issues/comments/{}", comment.id));
            let outcome = if is_kept {
                let delete = || async {
                    octocrab::map_github_error(self.client._delete(&url, None::<&()>).await?).await
                };
                self.call(RETRY, delete).map(drop)
            } else if comment.body.as_deref() == Some(text) {
                Ok(())
            } else {
                self.call(RETRY, || {
                    self.client.patch::<IgnoredAny, _, _>(&url, Some(&body))
                })
                .map(drop)
            };
            match outcome {
                Ok(()) => is_kept = true,
                // Someone deleted it in between.
                Err(refusal) if refusal.status == Some(StatusCode::NOT_FOUND) => {}
                Err(refusal) => return Err(explain(refusal)),
            }
        }
        Ok(is_kept)
    }

    /// Anyone can paste the marker, so the author must match too.
    fn own_comments(&self, path: &str, marker: &str) -> Result<Vec<Comment>> {
        let mut marked: Vec<Comment> = self.get_all(path)?;
        marked.retain(|comment| {
            comment
                .body
                .iter()
                .flat_map(|body| body.lines())
                .any(|line| line.trim_end() == marker)
        });
        if !marked.is_empty() {
            let own = self.login(&marked.iter().map(Comment::author).collect::<Vec<_>>())?;
            marked.retain(|comment| comment.author() == own);
        }
        Ok(marked)
    }

    /// Who the token posts as. `authors` wrote the comments that have the marker.
    fn login(&self, authors: &[&str]) -> Result<String> {
        let refusal = match self.call(RETRY, || {
            self.client
                .get::<User, _, ()>(format!("{}/user", self.root), None)
        }) {
            Ok(user) => return Ok(user.login),
            Err(refusal) => refusal,
        };
        // Only a person's token may ask that. Others post as a bot, and GraphQL says as which.
        let is_bot = matches!(
            refusal.status,
            Some(StatusCode::FORBIDDEN | StatusCode::NOT_FOUND)
        ) && !refusal.is_rate_limit;
        let mut bots = authors
            .iter()
            .copied()
            .filter(|author| author.ends_with(BOT));
        if is_bot && bots.clone().all(|bot| bot == ACTIONS_BOT) {
            return Ok(ACTIONS_BOT.into());
        }
        let (url, query) = (
            format!("{}/graphql", self.root.trim_end_matches("/v3")),
            json!({"query": "{ viewer { login } }"}),
        );
        let answer: Value = self
            .call(RETRY, || self.client.post(&url, Some(&query)))
            .unwrap_or_default();
        match answer["data"]["viewer"]["login"].as_str() {
            Some(login) if !is_bot && authors.contains(&login) => Ok(login.to_owned()),
            Some(login) => Ok(format!("{}{BOT}", login.trim_end_matches(BOT))),
            // No stranger can post as a bot, so such a comment is ours. Without one, posting might make a second.
            None => bots.next().map(str::to_owned).ok_or_else(|| refusal.into()),
        }
    }
}

fn explain(refusal: Refusal) -> Error {
    let is_denied = refusal.status == Some(StatusCode::FORBIDDEN) && !refusal.is_rate_limit;
    let advice = "A fork's token is read-only, so comment from a workflow_run job; elsewhere, give the job `permissions: pull-requests: write`";
    let error = Error::from(refusal);
    if is_denied {
        Error::Unavailable(format!("{error}. {advice}"))
    } else {
        error
    }
}
