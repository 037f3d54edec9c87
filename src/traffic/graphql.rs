//! A GraphQL request says which fields its reply has, so that reply needs no guess.

use graphql_parser::query::{
    Definition, Field, FragmentDefinition, OperationDefinition, Selection, SelectionSet,
    parse_query,
};
use serde_json::{Map, Value, json};
use url::form_urlencoded;

use super::request::ApiRequest;

/// By convention, these fields are lists.
const LIST_ENDINGS: [&str; 3] = ["nodes", "edges", "errors"];
/// Fragments may include each other.
const MAX_SPREADS: usize = 200;
const MAX_DEPTH: usize = 30;

/// `None` if it is no GraphQL request.
pub fn reply_to(request: &ApiRequest) -> Option<Value> {
    let text = query_of(request)?;
    let document = parse_query::<&str>(&text).ok()?;
    let mut maker = ReplyMaker {
        fragments: Vec::new(),
        spreads: 0,
    };
    let mut asked = None;
    for definition in &document.definitions {
        match definition {
            Definition::Fragment(fragment) => maker.fragments.push(fragment),
            Definition::Operation(OperationDefinition::SelectionSet(selections)) => {
                asked = asked.or(Some(selections))
            }
            Definition::Operation(OperationDefinition::Query(query)) => {
                asked = asked.or(Some(&query.selection_set))
            }
            Definition::Operation(OperationDefinition::Mutation(mutation)) => {
                asked = asked.or(Some(&mutation.selection_set))
            }
            Definition::Operation(OperationDefinition::Subscription(_)) => {}
        }
    }
    Some(json!({"data": maker.filled(asked?, 0)}))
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

struct ReplyMaker<'d, 'q> {
    fragments: Vec<&'d FragmentDefinition<'q, &'q str>>,
    spreads: usize,
}

impl<'q> ReplyMaker<'_, 'q> {
    fn filled(
        &mut self,
        selections: &SelectionSet<'q, &'q str>,
        depth: usize,
    ) -> Map<String, Value> {
        let mut members = Map::new();
        if depth == MAX_DEPTH {
            return members;
        }
        for selection in &selections.items {
            match selection {
                Selection::Field(field) => {
                    let key = field.alias.unwrap_or(field.name);
                    members.insert(key.to_owned(), self.value_of(field, depth));
                }
                Selection::InlineFragment(fragment) => {
                    members.extend(self.filled(&fragment.selection_set, depth + 1))
                }
                Selection::FragmentSpread(spread) => {
                    self.spreads += 1;
                    let named = self
                        .fragments
                        .iter()
                        .find(|fragment| fragment.name == spread.fragment_name);
                    if let Some(fragment) = named.copied()
                        && self.spreads <= MAX_SPREADS
                    {
                        members.extend(self.filled(&fragment.selection_set, depth + 1));
                    }
                }
            }
        }
        members
    }

    /// Lists are empty, and every other leaf is its own name.
    fn value_of(&mut self, field: &Field<'q, &'q str>, depth: usize) -> Value {
        let lowered = field.name.to_lowercase();
        if LIST_ENDINGS.iter().any(|end| lowered.ends_with(end)) {
            json!([])
        } else if lowered == "hasnextpage" {
            // A client that reads every page would never end.
            json!(false)
        } else if field.selection_set.items.is_empty() {
            json!(field.name)
        } else {
            self.filled(&field.selection_set, depth + 1).into()
        }
    }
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
        let spread = "fragment Me on User { id ...Me } { me { ...Me } }";
        assert_eq!(reply(spread), Some(json!({"data": {"me": {"id": "id"}}})));
        assert_eq!(reply("green tea"), None);
    }
}
