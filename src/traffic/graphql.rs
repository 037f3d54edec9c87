//! A GraphQL request says which fields its reply has, so that reply needs no guess.

use graphql_parser::query::{
    Definition, OperationDefinition, Selection, SelectionSet, parse_query,
};
use serde_json::{Map, Value, json};
use url::form_urlencoded;

use super::request::ApiRequest;

/// By convention, these fields are lists.
const LIST_ENDINGS: [&str; 3] = ["nodes", "edges", "errors"];

/// `None` if it is no GraphQL request.
pub fn reply_to(request: &ApiRequest) -> Option<Value> {
    let text = query_of(request)?;
    let document = parse_query::<&str>(&text).ok()?;
    for definition in &document.definitions {
        let selections = match definition {
            Definition::Operation(OperationDefinition::SelectionSet(selections)) => selections,
            Definition::Operation(OperationDefinition::Query(query)) => &query.selection_set,
            Definition::Operation(OperationDefinition::Mutation(mutation)) => {
                &mutation.selection_set
            }
            _ => continue,
        };
        return Some(json!({"data": filled(selections)}));
    }
    None
}

fn query_of(request: &ApiRequest) -> Option<String> {
    if let Ok(body) = request.body.parse::<Value>() {
        return body["query"].as_str().map(str::to_owned);
    }
    let mut parameters = form_urlencoded::parse(request.query.as_bytes());
    parameters
        .find(|(name, _)| name == "query")
        .map(|(_, text)| text.into_owned())
}

/// Lists are empty, and every other leaf is its own name. Named fragments are left out.
fn filled<'q>(selections: &SelectionSet<'q, &'q str>) -> Map<String, Value> {
    let mut members = Map::new();
    for selection in &selections.items {
        match selection {
            Selection::Field(field) => {
                let lowered = field.name.to_lowercase();
                let value = if LIST_ENDINGS.iter().any(|end| lowered.ends_with(end)) {
                    json!([])
                } else if lowered == "hasnextpage" {
                    // A client that reads every page would never end.
                    json!(false)
                } else if field.selection_set.items.is_empty() {
                    json!(field.name)
                } else {
                    filled(&field.selection_set).into()
                };
                members.insert(field.alias.unwrap_or(field.name).to_owned(), value);
            }
            Selection::InlineFragment(fragment) => members.extend(filled(&fragment.selection_set)),
            Selection::FragmentSpread(_) => {}
        }
    }
    members
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(query: &str) -> Option<Value> {
        reply_to(&ApiRequest {
            body: json!({"query": query}).to_string(),
            ..ApiRequest::default()
        })
    }

    #[test]
    fn the_reply_has_the_fields_that_were_asked_for() {
        let query = "query ($n: Int) { shop: me { id orders(first: $n) { nodes { id } pageInfo { hasNextPage } } } }";
        let orders = json!({"nodes": [], "pageInfo": {"hasNextPage": false}});
        assert_eq!(
            reply(query),
            Some(json!({"data": {"shop": {"id": "id", "orders": orders}}}))
        );
        assert_eq!(reply("green tea"), None);
    }
}
