//! Whose each server is, once it is known what it continues.

use crate::gate::facts::inputs::Inputs;
use crate::gate::facts::pair::{Baseline, Pair};
use crate::model::config::Config;
use crate::model::glob::{Glob, Selection};
use crate::model::role::Owner;

pub fn settle(inputs: &mut Inputs) {
    for pair in &mut inputs.pairs {
        let Some(role) = inputs.config.roles.get_mut(&pair.head.name) else {
            continue;
        };
        if let Some(sides) = &inputs.of_each_side
            && !was_vendor(pair, &sides.before)
        {
            role.owner = Owner::Maintainer;
        }
        pair.owner = role.owner;
    }
    if inputs
        .config
        .roles
        .values()
        .all(|role| role.owner == Owner::Maintainer)
    {
        return;
    }
    let own = Vec::from_iter(
        inputs
            .pairs
            .iter()
            .filter(|pair| pair.owner == Owner::Maintainer),
    );
    let config = &mut inputs.config;
    for tools in config.tools.iter_mut().chain(&mut config.tools_at_base) {
        count_own_servers_unless_named(tools, &own);
    }
}

/// A change cannot shed the version check by calling its own server a vendor's. A new server has no past.
fn was_vendor(pair: &Pair, base: &Config) -> bool {
    let mut origins = pair.base_server().into_iter().chain(&pair.taken_over);
    let is_unreadable = matches!(pair.base, Baseline::Unreadable(_));
    origins.all(|origin| base.is_vendor(&origin.name))
        && (!is_unreadable || base.is_vendor(&pair.head.name))
}

/// A list of the tools that one uses of others says nothing about one's own servers.
fn count_own_servers_unless_named(tools: &mut Selection, own: &[&Pair]) {
    for pair in own {
        let is_named = pair.servers().any(|server| {
            let mut names = server.listed().map(|item| &item.id.name);
            names.any(|name| {
                tools
                    .included
                    .iter()
                    .any(|glob| glob.matches(&server.name, name))
            })
        });
        if !is_named {
            // The pattern is escaped, so only its length could make it invalid.
            _ = tools.add(&format!("{}:*", Glob::escape(&pair.head.name)));
        }
    }
}
