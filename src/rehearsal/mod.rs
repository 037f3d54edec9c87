//! Which calls a rehearsal sends, and what their records mean. Sending them is the job of `live`.

mod calls;
mod categories;
mod comparison;
mod duet;
mod reach;
mod record;
mod summary;
mod take;

pub use self::calls::{Aim, PlannedCall, ToolPlanner};
pub use self::comparison::suspicions;
pub use self::duet::{Credential, Duet};
pub use self::reach::{Obstacle, ToolRun};
pub use self::record::{CallOutcome, CallRecord, Start, Traffic};
pub use self::summary::{BaseState, Exclusion, Rehearsal};
pub use self::take::Take;
