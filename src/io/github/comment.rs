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

    fn has_line(&self, wanted: &str) -> bool {
        let body = self.body.as_deref().unwrap_or_default();
        body.lines().any(|line| line.trim_end() == wanted)
    }
}

/// The comment that we keep on one pull request.
struct KeptComment<'a> {
    api: &'a Api,
    /// Of the pull request's comments.
    path: String,
    /// A hidden line, by which it is found again.
    marker: String,
    text: String,
}

impl Api {
    /// `id` tells apart the comments of several jobs on one pull request.
    pub fn publish(&self, pull: u64, id: &str, markdown: &str, posting: Posting) -> Result<()> {
        let marker = format!("<!-- mcp-evolution:{id} -->");
        let comment = KeptComment {
            api: self,
            path: format!("issues/{pull}/comments"),
            text: format!("{}\n\n{marker}", markdown.trim_end()),
            marker,
        };
        let exists = comment.update()?;
        if exists || posting == Posting::UpdateOnly {
            return Ok(());
        }
        comment.create()
    }

    /// Who the token posts as. `authors` wrote the comments that have the marker.
    fn own_login(&self, authors: &[&str]) -> Result<String> {
        let user = self.call(RETRY, || {
            self.client
                .get::<User, _, ()>(format!("{}/user", self.root), None)
        });
        let refusal = match user {
            Ok(user) => return Ok(user.login),
            Err(refusal) => refusal,
        };
        // Only a person's token may ask that. Others post as a bot, and GraphQL says as which.
        let is_denied = matches!(
            refusal.status,
            Some(StatusCode::FORBIDDEN | StatusCode::NOT_FOUND)
        );
        let is_bot = is_denied && !refusal.is_rate_limit;
        let mut bots = authors
            .iter()
            .copied()
            .filter(|author| author.ends_with(BOT));
        if is_bot && bots.clone().all(|bot| bot == ACTIONS_BOT) {
            return Ok(ACTIONS_BOT.into());
        }
        match self.viewer_login() {
            Some(login) if !is_bot && authors.contains(&login.as_str()) => Ok(login),
            Some(login) => Ok(format!("{}{BOT}", login.trim_end_matches(BOT))),
            // No stranger can post as a bot, so a bot's comment is ours. Without one we give up,
            // since posting might make a second comment.
            None => bots.next().map(str::to_owned).ok_or_else(|| refusal.into()),
        }
    }

    fn viewer_login(&self) -> Option<String> {
        let url = format!("{}/graphql", self.root.trim_end_matches("/v3"));
        let query = json!({"query": "{ viewer { login } }"});
        let answer: Value = self
            .call(RETRY, || self.client.post(&url, Some(&query)))
            .ok()?;
        answer["data"]["viewer"]["login"]
            .as_str()
            .map(str::to_owned)
    }
}

impl KeptComment<'_> {
    fn create(&self) -> Result<()> {
        let api = self.api;
        let body = json!({"body": self.text});
        let once = Retry {
            retries: 0,
            ..RETRY
        };
        let mut retries = 0;
        loop {
            let posted: Result<IgnoredAny, _> =
                api.call(once, || api.client.post(api.url(&self.path), Some(&body)));
            let Err(refusal) = posted else {
                // Another run may have posted at the same time. If looking for that fails, the
                // next run tidies up.
                _ = self.update();
                return Ok(());
            };
            let wait = RETRY.wait(&refusal, retries);
            if let Some(wait) = wait {
                std::thread::sleep(wait);
            }
            // A POST that failed may still have been stored, so it is never sent again unchecked.
            let may_be_stored = refusal.status.is_none_or(|status| status.is_server_error());
            if (wait.is_some() || may_be_stored) && self.update()? {
                return Ok(());
            }
            if wait.is_none() {
                return Err(explain(refusal));
            }
            retries += 1;
        }
    }

    /// Updates our oldest comment and deletes our others. Returns whether there was one.
    fn update(&self) -> Result<bool> {
        let mut is_updated = false;
        for comment in self.own_comments()? {
            let outcome = if is_updated {
                self.delete(&comment)
            } else {
                self.rewrite(&comment)
            };
            match outcome {
                Ok(()) => is_updated = true,
                // Someone deleted it in between.
                Err(refusal) if refusal.status == Some(StatusCode::NOT_FOUND) => {}
                Err(refusal) => return Err(explain(refusal)),
            }
        }
        Ok(is_updated)
    }

    fn url_of(&self, comment: &Comment) -> String {
        self.api.url(&format!("issues/comments/{}", comment.id))
    }

    fn rewrite(&self, comment: &Comment) -> Result<(), Refusal> {
        if comment.body.as_ref() != Some(&self.text) {
            let url = self.url_of(comment);
            let body = json!({"body": self.text});
            let _: IgnoredAny = self
                .api
                .call(RETRY, || self.api.client.patch(&url, Some(&body)))?;
        }
        Ok(())
    }

    fn delete(&self, comment: &Comment) -> Result<(), Refusal> {
        let url = self.url_of(comment);
        self.api.call(RETRY, || async {
            let response = self.api.client._delete(&url, None::<&()>).await?;
            octocrab::map_github_error(response).await
        })?;
        Ok(())
    }

    /// Anyone can paste the marker, so the author must match too.
    fn own_comments(&self) -> Result<Vec<Comment>> {
        let mut comments: Vec<Comment> = self.api.get_all(&self.path)?;
        comments.retain(|comment| comment.has_line(&self.marker));
        if !comments.is_empty() {
            let authors: Vec<&str> = comments.iter().map(Comment::author).collect();
            let own = self.api.own_login(&authors)?;
            comments.retain(|comment| comment.author() == own);
        }
        Ok(comments)
    }
}

fn explain(refusal: Refusal) -> Error {
    let is_denied = refusal.status == Some(StatusCode::FORBIDDEN) && !refusal.is_rate_limit;
    let error = Error::from(refusal);
    if !is_denied {
        return error;
    }
    Error::Unavailable(format!(
        "{error}. A fork's token is read-only, so comment from a workflow_run job; elsewhere, give \
         the job `permissions: pull-requests: write`"
    ))
}
