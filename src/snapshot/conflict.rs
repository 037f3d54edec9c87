//! The two versions of a file in which git has left a merge conflict.

#[derive(Default)]
pub struct ConflictSides {
    pub ours: String,
    pub theirs: String,
}

#[derive(Clone, Copy, PartialEq)]
enum ConflictPart {
    Shared,
    Ours,
    /// The common ancestor, which the styles diff3 and zdiff3 show.
    Ancestor,
    Theirs,
}

/// `None` if the text has no conflict.
pub fn versions(text: &str) -> Option<ConflictSides> {
    let mut versions = ConflictSides::default();
    let mut has_conflict = false;
    let mut part = ConflictPart::Shared;
    for line in text.split_inclusive('\n') {
        match (part, line.get(..7)) {
            (ConflictPart::Shared, Some("<<<<<<<")) => {
                has_conflict = true;
                part = ConflictPart::Ours;
            }
            (ConflictPart::Ours, Some("|||||||")) => part = ConflictPart::Ancestor,
            (ConflictPart::Ours | ConflictPart::Ancestor, Some("=======")) => {
                part = ConflictPart::Theirs
            }
            (ConflictPart::Theirs, Some(">>>>>>>")) => part = ConflictPart::Shared,
            (ConflictPart::Shared, _) => {
                versions.ours += line;
                versions.theirs += line;
            }
            (ConflictPart::Ours, _) => versions.ours += line,
            (ConflictPart::Theirs, _) => versions.theirs += line,
            (ConflictPart::Ancestor, _) => {}
        }
    }
    has_conflict.then_some(versions)
}
