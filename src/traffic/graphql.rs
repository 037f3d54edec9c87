//! A GraphQL request says which fields its reply has, so that reply needs no guess.

use graphql_parser::query::{
    Definition, Field, FragmentDefinition, OperationDefinition, Selection, SelectionSet,
    parse_query,
};
use serde_json::{Value, json};
use url::form_urlencoded;

use super::request::ApiRequest;

/// By convention, these fields are lists.
const LIST_ENDINGS: [&str; 3] = ["nodes", "edges", "errors"];
/// Fragments may include each other.
const MAX_SPREADS: usize = 200;
const MAX_DEPTH: usize = 30;

/// `None` if it is no GraphQL request.
pub fn reply_to(request: &ApiRequest) -> Option<Value> {
    let parameters = parameters_of(request);
    let document = parse_query::<&str>(parameters["query"].as_str()?).ok()?;
    let mut maker = ReplyMaker {
        fragments: Vec::new(),
        spreads: 0,
    };
    let mut operations = Vec::new();
    for definition in &document.definitions {
        match definition {
            Definition::Fragment(fragment) => maker.fragments.push(fragment),
            Definition::Operation(OperationDefinition::SelectionSet(own)) => {
                operations.push((None, own))
            }
            Definition::Operation(OperationDefinition::Query(own)) => {
                operations.push((own.name, &own.selection_set))
            }
            Definition::Operation(OperationDefinition::Mutation(own)) => {
                operations.push((own.name, &own.selection_set))
            }
            Definition::Operation(OperationDefinition::Subscription(_)) => {}
        }
    }
    let named = operations
        .iter()
        .find(|(name, _)| *name == parameters["operationName"].as_str());
    let (_, selections) = named.or(operations.first())?;
    let mut data = json!({});
    maker.fill(&mut data, selections, 0);
    Some(json!({"data": data}))
}

fn parameters_of(request: &ApiRequest) -> Value {
    let pairs = form_urlencoded::parse(request.query.as_bytes());
    request.body.parse().unwrap_or_else(|_| pairs.collect())
}

struct ReplyMaker<'d, 'q> {
    fragments: Vec<&'d FragmentDefinition<'q, &'q str>>,
    spreads: usize,
}

impl<'q> ReplyMaker<'_, 'q> {
    /// Several selections of one field add up.
    fn fill(&mut self, object: &mut Value, selections: &SelectionSet<'q, &'q str>, depth: usize) {
        if depth == MAX_DEPTH || !object.is_object() {
            return;
        }
        for selection in &selections.items {
            match selection {
                Selection::Field(field) => {
                    let value = &mut object[field.alias.unwrap_or(field.name)];
                    if value.is_null() {
                        *value = first_value(field);
                    }
                    self.fill(value, &field.selection_set, depth + 1);
                }
                Selection::InlineFragment(fragment) => {
                    self.fill(object, &fragment.selection_set, depth + 1)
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
                        self.fill(object, &fragment.selection_set, depth + 1);
                    }
                }
            }
        }
    }
}

/// Lists are empty, and every other leaf is its own name.
fn first_value<'q>(field: &Field<'q, &'q str>) -> Value {
    let lowered = field.name.to_lowercase();
    if LIST_ENDINGS.iter().any(|end| lowered.ends_with(end)) {
        json!([])
    } else if lowered == "hasnextpage" {
        // A client that reads every page would never end.
        json!(false)
    } else if field.selection_set.items.is_empty() {
        json!(field.name)
    } else {
        json!({})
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
        let spread = "fragment Me on User { id ...Me } { me { ...Me } me { age } }";
        assert_eq!(
            reply(spread),
            Some(json!({"data": {"me": {"id": "id", "age": "age"}}}))
        );
        assert_eq!(reply("green tea"), None);
    }
}
