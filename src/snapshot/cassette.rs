//! A session that mcp-recorder recorded, as the answers that describe the server.

use serde_json::Value;

use crate::base::error::Result;
use crate::base::ordered::OrderedMap;
use crate::model::item::{Kind, Origin};

pub fn is_cassette(value: &Value) -> bool {
    value["interactions"].is_array() && value.get("tools").is_none()
}

/// The pages of the last listing of each kind, and the answer to the handshake.
pub fn results(root: &Origin, mut cassette: Value) -> Result<Vec<(Origin, Value)>> {
    let mut listings = OrderedMap::<Kind, Vec<(Origin, Value)>>::default();
    for (index, exchange) in cassette["interactions"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .enumerate()
    {
        let method = exchange["request"]["method"]
            .as_str()
            .map(|it| it.replace("server/discover", "initialize"));
        let mut kinds = Kind::LISTED.into_iter().chain([Kind::Server]);
        let Some(kind) = kinds.find(|kind| method.as_deref() == Some(kind.list_method())) else {
            continue;
        };
        let cursor = exchange["request"]["params"]["cursor"].clone();
        let Some(result) = exchange
            .pointer_mut("/response/result")
            .filter(|it| it.is_object())
        else {
            continue;
        };
        let origin = root
            .child("interactions")
            .child(index)
            .child("response")
            .child("result");
        let pages = listings.entry(kind).or_default();
        if cursor.is_null() {
            pages.clear();
        } else if pages
            .last()
            .is_none_or(|(_, page)| page["nextCursor"] != cursor)
        {
            return Err(origin.location().error(partial(kind)));
        }
        pages.push((origin, result.take()));
    }
    for (kind, pages) in &listings {
        if let Some((origin, _)) = pages
            .last()
            .filter(|(_, it)| it["nextCursor"].as_str().is_some_and(|it| !it.is_empty()))
        {
            return Err(origin.child("nextCursor").location().error(partial(*kind)));
        }
    }
    if listings
        .get(&Kind::Tool)
        .is_none_or(|pages| pages.iter().any(|(_, page)| !page["tools"].is_array()))
    {
        return Err(root.location().error(
            "is a cassette without an answer to tools/list. Record a session that lists the tools.",
        ));
    }
    Ok(listings.into_values().flatten().collect())
}

fn partial(kind: Kind) -> String {
    format!(
        "records only some pages of {}, by its nextCursor. Record a session that lists them all.",
        kind.list_method()
    )
}
