//! Asks a running server what it offers.

mod connection;
mod form;
mod http;
mod message;
mod process;
mod session;
mod stdio;

pub use self::connection::Connection;
pub use self::form::Form;
pub use self::session::{Extent, capture};
