//! GitHub on loopback, serving a real repository, and a runner that starts the Action against it.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use serde_json::{Value, json};

use super::http::{Request, Response, Server};
use super::{Sandbox, git};

pub const TOKEN: &str = "ghs_secret0123456789";
pub const BOT: &str = "github-actions[bot]";

#[derive(Default)]
pub struct State {
    pub comments: Vec<Value>,
    /// Answers that replace the real one, each once: to a method, and whether the request still takes effect.
    pub mishaps: Vec<(&'static str, bool, Response)>,
    /// A comment that another run posts while ours is on its way.
    pub rival: Option<Value>,
    pub pulls: Vec<Value>,
    pub is_down: bool,
    pub truncates_trees: bool,
    pub hides_login: bool,
    /// Who the token posts as, if not the Actions bot.
    pub login: Option<&'static str>,
}

pub struct GitHub {
    pub origin: Sandbox,
    pub server: Server,
    state: Arc<Mutex<State>>,
}

pub fn comment(id: usize, login: &str, body: &Value) -> Value {
    json!({"id": id, "body": body, "user": {"login": login}})
}

impl GitHub {
    pub fn new(origin: Sandbox) -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let (shared, folder) = (state.clone(), origin.path(""));
        Self {
            server: Server::start(move |request| shared.lock().unwrap().serve(&folder, request)),
            origin,
            state,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn bodies(&self) -> Vec<String> {
        self.state()
            .comments
            .iter()
            .map(|comment| comment["body"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The event for the branch `work`, whose test merge becomes the branch `merge`.
    pub fn pull_request(&self) -> Value {
        let [base, head] =
            ["main", "work"].map(|branch| self.origin.git(&format!("rev-parse {branch}")));
        for step in [
            "switch --force-create merge main",
            "merge --no-ff --no-edit work",
            "switch work",
        ] {
            self.origin.git(step);
        }
        json!({"pull_request": {"number": 7, "base": {"sha": base, "ref": "main"}, "head": {"sha": head}}})
    }

    /// A job that checked out one commit of `name`, as actions/checkout does.
    pub fn job(&self, event: &str, payload: Value, name: &str) -> Job {
        let sandbox = Sandbox::new();
        sandbox.git("init");
        sandbox.git(&format!(
            "fetch --depth 1 --no-tags file://{} {name}",
            self.origin.path("").display()
        ));
        sandbox.git("checkout FETCH_HEAD");
        sandbox.json(
            ".git/event.json",
            super::with(payload, json!({"repository": {"default_branch": "main"}})),
        );
        let mut command = sandbox.command("action");
        command.envs([
            ("GITHUB_EVENT_NAME", event),
            ("GITHUB_REPOSITORY", "acme/server"),
            ("INPUT_GITHUB-TOKEN", TOKEN),
        ]);
        command.env("GITHUB_SHA", sandbox.git("rev-parse HEAD"));
        command.env("GITHUB_API_URL", format!("{}/api/v3", self.server.url));
        let files = [
            ("WORKSPACE", ""),
            ("EVENT_PATH", ".git/event.json"),
            ("OUTPUT", "output"),
            ("STEP_SUMMARY", "summary"),
        ];
        command.envs(files.map(|(name, file)| (format!("GITHUB_{name}"), sandbox.path(file))));
        Job { sandbox, command }
    }

    pub fn pull_request_job(&self) -> Job {
        self.job("pull_request", self.pull_request(), "merge")
    }
}

pub struct Job {
    pub sandbox: Sandbox,
    pub command: Command,
}

impl Job {
    pub fn input(mut self, name: &str, value: &str) -> Self {
        self.command
            .env(format!("INPUT_{}", name.to_uppercase()), value);
        self
    }

    pub fn run(&mut self) -> super::Run {
        super::Runnable::run(&mut self.command).never_says(TOKEN)
    }

    pub fn outputs(&self) -> HashMap<String, String> {
        let text = self.sandbox.read("output");
        text.lines()
            .map(|line| line.split_once('=').unwrap())
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }
}

impl State {
    fn serve(&mut self, folder: &Path, request: &Request) -> Response {
        if self.is_down || request.header("authorization") != Some(&format!("Bearer {TOKEN}")) {
            return Response::new(if self.is_down { 503 } else { 401 }, "{}");
        }
        let Some(at) = self
            .mishaps
            .iter()
            .position(|(method, ..)| *method == request.method)
        else {
            return self
                .answer(folder, request)
                .unwrap_or(Response::new(404, json!({"message": "Not Found"})));
        };
        let (_, takes_effect, response) = self.mishaps.remove(at);
        if takes_effect {
            self.answer(folder, request);
        }
        response
    }

    fn answer(&mut self, folder: &Path, request: &Request) -> Option<Response> {
        let (path, query) = request.url.split_once('?').unwrap_or((&request.url, ""));
        let login = self.login.unwrap_or(BOT);
        let body = &request.body["body"];
        if body
            .as_str()
            .is_some_and(|text| text.chars().count() > 65_536)
        {
            return Some(Response::new(422, json!({"message": "Body is too long"})));
        }
        let answer = match (
            &*request.method,
            path.trim_start_matches("/api/v3/repos/acme/server/"),
        ) {
            (_, "/api/v3/user" | "/api/graphql") if self.hides_login => {
                return Some(Response::new(500, "{}").header("retry-after", 0));
            }
            ("GET", "/api/v3/user") if login.ends_with("[bot]") => {
                return Some(Response::new(403, "{}"));
            }
            ("GET", "/api/v3/user") => json!({"login": login}),
            ("POST", "/api/graphql") => json!({"data": {"viewer": {"login": login}}}),
            ("GET", "issues/7/comments") => return Some(self.page(request, path, query)),
            ("GET", "pulls") => self.pulls.clone().into(),
            ("POST", "issues/7/comments") => {
                for body in self.rival.take().iter().chain([body]) {
                    let id = self
                        .comments
                        .last()
                        .map_or(0, |last| last["id"].as_u64().unwrap() as usize + 1);
                    self.comments.push(comment(id, login, body));
                }
                json!({})
            }
            (method @ ("PATCH" | "DELETE"), path) => {
                let id: u64 = path.strip_prefix("issues/comments/")?.parse().ok()?;
                let at = self
                    .comments
                    .iter()
                    .position(|comment| comment["id"] == id)?;
                if method == "DELETE" {
                    self.comments.remove(at);
                    return Some(Response::new(204, ""));
                }
                self.comments[at]["body"] = body.clone();
                json!({})
            }
            (_, path) => self.object(folder, path, query.contains("recursive"))?,
        };
        Some(Response::new(200, answer))
    }

    fn page(&self, request: &Request, path: &str, query: &str) -> Response {
        let page: usize = query
            .split('&')
            .find_map(|pair| pair.strip_prefix("page=")?.parse().ok())
            .unwrap_or(1);
        let response = Response::new(
            200,
            Value::from_iter(
                self.comments
                    .iter()
                    .skip((page - 1) * 100)
                    .take(100)
                    .cloned(),
            ),
        );
        let next = format!(
            "<http://{}{path}?per_page=100&page={}>; rel=\"next\"",
            request.header("host").unwrap(),
            page + 1
        );
        if page * 100 < self.comments.len() {
            response.header("link", next)
        } else {
            response
        }
    }

    fn object(&self, folder: &Path, path: &str, is_recursive: bool) -> Option<Value> {
        let text = |arguments: String| String::from_utf8(git(folder, &arguments)?).ok();
        Some(
            match path
                .trim_start_matches("git/")
                .split_once('/')
                .unwrap_or((path, ""))
            {
                ("commits", name) => {
                    let line = text(format!("rev-list --parents --max-count 1 {name}"))?;
                    let mut ids = line.split_whitespace();
                    let date = text(format!("log --max-count 1 --format=%cI {name}"))?;
                    json!({"commit": {"committer": {"date": date.trim()}}, "sha": ids.next(), "parents": Value::from_iter(ids.map(|id| json!({"sha": id})))})
                }
                ("compare", range) => {
                    json!({"merge_base_commit": {"sha": text(format!("merge-base {}", range.replace("...", " ")))?.trim()}})
                }
                ("tags", _) => text("tag".into())?
                    .lines()
                    .map(|name| json!({"name": name}))
                    .collect(),
                ("trees", _) if is_recursive && self.truncates_trees => {
                    json!({"tree": [], "truncated": true})
                }
                ("trees", id) => {
                    let entry = |line: &str| {
                        let parts: Vec<&str> = line.splitn(4, [' ', '\t']).collect();
                        json!({"mode": parts[0], "type": parts[1], "sha": parts[2], "path": parts[3]})
                    };
                    let listing = text(format!(
                        "ls-tree {} {id}",
                        if is_recursive { "-r" } else { "" }
                    ))?;
                    json!({"tree": Value::from_iter(listing.lines().map(entry)), "truncated": false})
                }
                ("blobs", id) => {
                    json!({"content": base64::engine::general_purpose::STANDARD.encode(git(folder, &format!("cat-file blob {id}"))?)})
                }
                _ => return None,
            },
        )
    }
}
