//! How a command that ran has ended.

use std::process::ExitCode;

pub enum Ending {
    Passed,
    Failed,
    /// It has already said why.
    NoVerdict,
}

impl Ending {
    pub fn of(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }

    pub fn exit_code(self) -> ExitCode {
        ExitCode::from(match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::NoVerdict => 2,
        })
    }
}
