//! Moves members of a JSON object to other keys, at any depth.

use std::cmp::Reverse;

use serde_json::{Value, json};

/// The keys that lead to a member.
pub type KeyPath = Vec<String>;

/// `from` is spelled as before all moves, and `to` as after them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KeyMove {
    pub from: KeyPath,
    pub to: KeyPath,
}

pub fn key_path(dotted: &str) -> KeyPath {
    dotted.split('.').map(str::to_owned).collect()
}

pub fn reversed(moves: &[KeyMove]) -> Vec<KeyMove> {
    moves
        .iter()
        .map(|each| KeyMove {
            from: each.to.clone(),
            to: each.from.clone(),
        })
        .collect()
}

/// Where a path leads afterwards. The innermost move that covers it counts.
pub fn moved_path(path: &[String], moves: &[KeyMove]) -> KeyPath {
    let covering = moves.iter().filter(|each| path.starts_with(&each.from));
    match covering.max_by_key(|each| each.from.len()) {
        Some(each) => [&each.to, &path[each.from.len()..]].concat(),
        None => path.to_vec(),
    }
}

pub fn value_at<'v>(value: &'v Value, path: &[String]) -> Option<&'v Value> {
    path.iter().try_fold(value, |holder, key| holder.get(key))
}

/// An object that a move leaves empty goes too. A value that is already in the new place stays.
pub fn apply(value: &mut Value, moves: &[KeyMove]) {
    let mut inner_first: Vec<&KeyMove> = moves.iter().collect();
    inner_first.sort_by_key(|each| Reverse(each.from.len()));
    let mut taken = Vec::new();
    for each in inner_first {
        taken.extend(take(value, &each.from).map(|member| (&each.to, member)));
    }
    taken.sort_by_key(|(to, _)| to.len());
    for (to, member) in taken {
        put(value, to, member);
    }
}

fn take(holder: &mut Value, path: &[String]) -> Option<Value> {
    let (key, rest) = path.split_first()?;
    let members = holder.as_object_mut()?;
    if rest.is_empty() {
        return members.shift_remove(key);
    }
    let taken = take(members.get_mut(key)?, rest)?;
    if members[key] == json!({}) {
        members.shift_remove(key);
    }
    Some(taken)
}

fn put(holder: &mut Value, path: &[String], member: Value) {
    match (holder.as_object_mut(), path) {
        (Some(members), [key]) => _ = members.entry(key).or_insert(member),
        (Some(members), [key, rest @ ..]) => {
            put(members.entry(key).or_insert(json!({})), rest, member)
        }
        _ => {}
    }
}
