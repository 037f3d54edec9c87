//! Reads every page of a server's lists.

use foldhash::HashSet;
use serde_json::{Value, json};

use super::client::{Abilities, INVALID_PARAMS, METHOD_NOT_FOUND};
use super::state::Session;
use crate::base::encoding::MAX_BYTES;
use crate::base::json;
use crate::model::item::Kind;
use crate::probe::{Answer, Breakdown, Concession, Era};
use crate::snapshot::MAX_ITEMS;

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Tools,
    Whole,
}

/// Opens in the first era that the server offers. The handshake comes first, because some older
/// servers crash on a request that they do not know.
pub async fn open_and_list(session: &mut Session<'_>, extent: Extent) -> Result<Value, Breakdown> {
    let mut opened = session.open(Era::Handshake).await;
    if let Err(Breakdown::Refused(refusal)) = opened {
        opened = open_stateless(session, refusal).await;
    }
    // Some SDKs refuse a capability that they do not know, and some exit.
    if let Err(first @ (Breakdown::Refused(_) | Breakdown::Ended)) = opened {
        session.close().await;
        session.abilities = Abilities::None;
        opened = session.open(Era::Handshake).await.map_err(|_| first);
        if opened.is_ok() {
            session.wire.concede(Concession::NoCapabilities);
        }
    }
    read_lists(session, &opened?, extent).await
}

async fn open_stateless(session: &mut Session<'_>, refusal: String) -> Result<Value, Breakdown> {
    session.open(Era::Stateless).await.map_err(|breakdown| {
        let cause = breakdown.clause("answered");
        if cause == refusal {
            return breakdown;
        }
        let date = Era::Stateless.newest().date();
        Breakdown::Refused(format!("{refusal}. Tried as revision {date}, {cause}"))
    })
}

/// An object with the four lists, `instructions` and `capabilities`. `about` is the answer to the
/// opening request.
pub async fn read_lists(
    session: &mut Session<'_>,
    about: &Value,
    extent: Extent,
) -> Result<Value, Breakdown> {
    let mut lists = json!({
        "instructions": about["instructions"].as_str().unwrap_or_default(),
        "capabilities": capabilities(&about["capabilities"]),
    });
    for kind in Kind::LISTED {
        let is_declared = !lists["capabilities"][kind.capability()].is_null();
        let items = match extent {
            // Some servers have tools without declaring them.
            _ if kind == Kind::Tool => read_list(session, kind, is_declared).await?,
            Extent::Whole if is_declared => {
                read_list(session, kind, kind != Kind::ResourceTemplate).await?
            }
            _ => Vec::new(),
        };
        lists[kind.section()] = items.into();
    }
    Ok(lists)
}

/// Stored snapshots have only the protocol's own keys inside the capabilities of the three lists.
/// More would make each of them stale.
fn capabilities(declared: &Value) -> Value {
    let mut kept = declared.as_object().cloned().unwrap_or_default();
    for name in [
        "experimental",
        "extensions",
        "logging",
        "completions",
        "prompts",
        "resources",
        "tools",
    ] {
        if declared[name].is_null() {
            kept.shift_remove(name);
        }
    }
    for name in ["prompts", "resources", "tools"] {
        if let Some(Value::Object(flags)) = kept.get_mut(name) {
            flags.retain(|key, flag| {
                !flag.is_null()
                    && (key == "listChanged" || (key == "subscribe" && name == "resources"))
            });
        }
    }
    kept.into()
}

/// A server that does not know the method has no such items. Where the list is promised, that is noted.
async fn read_list(
    session: &mut Session<'_>,
    kind: Kind,
    is_promised: bool,
) -> Result<Vec<Value>, Breakdown> {
    let method = kind.list_method();
    let mut pages = Pages::new(kind);
    let mut params = json!({});
    loop {
        // `""` is a cursor, but some servers send it on their last page, and then refuse it or start again.
        let may_have_ended = params["cursor"] == "";
        let page = match session.ask(method, params).await? {
            Answer::Result(page) => page,
            Answer::Error(error) if may_have_ended && error.code == INVALID_PARAMS => break,
            Answer::Error(error) if pages.seen.is_empty() && error.code == METHOD_NOT_FOUND => {
                if is_promised {
                    session.wire.concede(Concession::MissingList(kind));
                }
                break;
            }
            Answer::Error(error) => {
                return Err(Breakdown::Other(format!(
                    "the request {method} failed with the error {}: {}",
                    error.code, error.message
                )));
            }
        };
        match pages.add(&page, may_have_ended).map_err(Breakdown::Other)? {
            Some(cursor) => params = json!({"cursor": cursor}),
            None => break,
        }
    }
    Ok(pages.items)
}

struct Pages {
    kind: Kind,
    items: Vec<Value>,
    bytes: usize,
    cursors: HashSet<String>,
    /// The names on each page.
    seen: HashSet<Value>,
}

impl Pages {
    fn new(kind: Kind) -> Self {
        Self {
            kind,
            items: Vec::new(),
            bytes: 0,
            cursors: HashSet::default(),
            seen: HashSet::default(),
        }
    }

    /// Returns the cursor of the next page, if there is one.
    fn add(&mut self, page: &Value, may_have_ended: bool) -> Result<Option<String>, String> {
        let section = self.kind.section();
        // Go writes an empty list as null.
        if !matches!(page.get(section), Some(Value::Array(_) | Value::Null)) {
            return Err(format!(
                "the answer to {} holds no array of {section}",
                self.kind.list_method()
            ));
        }
        let listed = json::items(&page[section]);
        let names = listed
            .clone()
            .map(|item| item[self.kind.identity()].clone())
            .collect();
        if !self.seen.insert(names) && may_have_ended {
            return Ok(None);
        }
        self.bytes += page.to_string().len();
        self.items.extend(listed.cloned());
        let cursor = self.next_cursor(page)?;
        let is_past_limit =
            self.bytes > MAX_BYTES || self.items.len().max(self.cursors.len()) > MAX_ITEMS;
        if cursor.is_some() && is_past_limit {
            return Err(format!(
                "the server keeps paging past the limits of 50,000 {section}, as many pages, and 64 MiB"
            ));
        }
        Ok(cursor)
    }

    fn next_cursor(&mut self, page: &Value) -> Result<Option<String>, String> {
        match &page["nextCursor"] {
            Value::Null if json::is_blank(&page["next_cursor"]) => Ok(None),
            Value::Null => {
                Err("the server spells its cursor next_cursor, so clients see only its first page. Send nextCursor".into())
            }
            Value::String(next) if next.is_empty() || self.cursors.insert(next.clone()) => Ok(Some(next.clone())),
            Value::String(next) => Err(format!("the server pages for ever: it sent the cursor {next:?} twice")),
            _ => Err("the server sent a nextCursor that is not a string".into()),
        }
    }
}
