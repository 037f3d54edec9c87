//! A model can be offered only one tool of a name, so servers that share a name take turns.

use foldhash::HashMap;

use crate::base::before_after::BeforeAfter;
use crate::model::definition::Definition;
use crate::model::server::Server;

/// The orders in which to merge the servers' tools, so that each changed tool comes first in one.
pub fn orders<'s>(servers: &[BeforeAfter<&'s Server>]) -> Vec<Vec<BeforeAfter<&'s Server>>> {
    let mut usual = servers.to_vec();
    usual.sort_by_key(|server| server.before.says_the_same_as(server.after));
    let mut orders = vec![usual.clone()];
    for (position, server) in usual.iter().enumerate() {
        if !orders.iter().any(|order| shows_changes_of(order, *server)) {
            let mut order = usual.clone();
            order[..=position].rotate_right(1);
            orders.push(order);
        }
    }
    orders
}

fn shows_changes_of(order: &[BeforeAfter<&Server>], server: BeforeAfter<&Server>) -> bool {
    let own = server.map(|side| offered([side]));
    let merged = BeforeAfter::new(
        offered(order.iter().map(|each| each.before)),
        offered(order.iter().map(|each| each.after)),
    );
    own.after.iter().all(|(name, definition)| {
        let Some(earlier) = own
            .before
            .get(name)
            .filter(|earlier| *earlier != definition)
        else {
            return true;
        };
        merged.after.get(name) == Some(definition) && merged.before.get(name) == Some(earlier)
    })
}

/// The first tool of each name.
fn offered<'s>(servers: impl IntoIterator<Item = &'s Server>) -> HashMap<&'s str, &'s Definition> {
    let mut tools = HashMap::default();
    for tool in servers.into_iter().flat_map(Server::tools) {
        tools.entry(&*tool.id.name).or_insert(&*tool.definition);
    }
    tools
}
