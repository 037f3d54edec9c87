//! The changes between two servers, as data. Their wording is in `render`.

mod alias_promises;
pub mod alias_rows;
mod aliased;
mod behaviour;
mod budget;
mod capabilities;
mod change;
mod checks;
mod common;
mod dropped;
mod loss;
mod lost_uris;
mod matching;
mod prompts;
mod resources;
mod results;
mod servers;
mod start;
mod start_change;
mod template_pairs;
mod templates;
mod tools;
mod wiped;

pub use self::behaviour::{Behaviour, Breakage, Deviation, RequestChange, ResultDifference};
pub use self::budget::Budget;
pub use self::change::{
    BrokenAlias, Bump, Change, ChangeType, Edit, EditedValue, Lost, ShortNotice,
};
pub use self::servers::changes;
pub use self::tools::is_first_schema;

pub use self::dropped::{Dropped, DroppedCheck};
pub use self::loss::Loss;
pub use self::results::{are_of_one_kind, pooled_shortfall, shortfall};
pub use self::start::changes as start_changes;
pub use self::start_change::StartChange;
