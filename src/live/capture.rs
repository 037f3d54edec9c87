//! Asks a running server what it offers.

use std::time::Duration;

use serde_json::Value;

use super::interrupts::Interrupts;
use super::session::{Connection, Extent, Session, open_and_list};
use crate::base::error::{Error, Result};
use crate::io::console::warn_once;
use crate::io::net;
use crate::probe::{Aftermath, Breakdown, Wire};

pub struct Capture {
    /// An object with the four lists, `instructions` and `capabilities`, as the server sent them.
    pub lists: Value,
    /// What was borne with on the way.
    pub wire: Wire,
}

pub fn capture(connection: &Connection, extent: Extent, timeout: Duration) -> Result<Capture> {
    let Capture { lists: sent, wire } = unmasked(connection, extent, timeout)?;
    let mut secrets = connection.secrets.clone();
    let mut lists = sent.clone();
    let mut masked = secrets.mask(&mut lists);
    // What the server also says without a value is its own word, as "read-only" is beside MODE=read-only.
    if let Some(control) = connection.without_values(&masked.in_doubt) {
        match unmasked(&control, extent, timeout) {
            Ok(own) => {
                secrets.disclose_own_words(&masked.in_doubt, own.lists);
                lists = sent;
                masked = secrets.mask(&mut lists);
            }
            Err(error) if Interrupts::came() => return Err(error),
            Err(_) => {}
        }
    }
    if masked.has_secret {
        warn_once(
            "the server lists a secret, or the value of a variable, so every client sees it. The snapshot has *** in its place.",
        );
    }
    Ok(Capture { lists, wire })
}

fn unmasked(connection: &Connection, extent: Extent, timeout: Duration) -> Result<Capture> {
    let mut session = Session::new(connection);
    let runtime = net::runtime()?;
    let interrupts = Interrupts::hold()?;
    let outcome = runtime.block_on(async {
        let listed = interrupts.guard(list(&mut session, extent, timeout)).await;
        session.close().await;
        listed
    });
    runtime.shutdown_background();
    drop(interrupts);
    Interrupts::check()?;
    Ok(Capture {
        lists: outcome?,
        wire: session.wire,
    })
}

async fn list(session: &mut Session<'_>, extent: Extent, timeout: Duration) -> Result<Value> {
    let breakdown = match tokio::time::timeout(timeout, open_and_list(session, extent)).await {
        Ok(Ok(lists)) => return Ok(lists),
        Ok(Err(breakdown)) => breakdown,
        Err(_) => Breakdown::Silent(timeout),
    };
    let (breakdown, aftermath) = session.close_after(breakdown).await;
    Err(Error::Unavailable(explained(&breakdown, &aftermath)))
}

fn explained(breakdown: &Breakdown, aftermath: &Aftermath) -> String {
    let mut text = format!(
        "cannot capture the server: {}.",
        breakdown.clause("finished its lists")
    );
    if matches!(breakdown, Breakdown::Silent(_)) {
        text += " Check that it speaks MCP there, or raise --timeout.";
    }
    if let Some(unset) = &aftermath.unset {
        text += &format!(" Not set: {unset}.");
    }
    if let Some(exit) = &aftermath.exit {
        text += &format!(" It ended with {exit}.");
    }
    if !aftermath.stderr.is_empty() {
        text += " The end of its stderr:";
    }
    for line in &aftermath.stderr {
        text += &format!("\n  | {line}");
    }
    text
}
