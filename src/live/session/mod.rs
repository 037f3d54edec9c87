//! Talks to a running server. `snapshot` and `probe` share it.

mod client;
mod connection;
mod http;
mod incoming;
mod lists;
mod rejections;
mod state;
mod stdio;

pub use self::connection::Connection;
pub use self::lists::{Extent, open_and_list, read_lists};
pub use self::state::Session;
