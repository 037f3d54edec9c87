//! The one source for `explain`, the reference page and SARIF's rule help.

#[derive(Clone, Copy)]
pub struct Explanation {
    /// One sentence.
    pub summary: &'static str,
    /// Why it matters, and when it applies.
    pub detail: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
}
