//! The two versions of a file in which git has left a merge conflict.

#[derive(Default)]
pub struct Versions {
    pub ours: String,
    pub theirs: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Shared,
    Ours,
    /// The common ancestor, which the styles diff3 and zdiff3 show.
    Ancestor,
    Theirs,
}

/// `None` if the text has no conflict.
pub fn versions(text: &str) -> Option<Versions> {
    let mut versions = Versions::default();
    let mut has_conflict = false;
    let mut part = Part::Shared;
    for line in text.split_inclusive('\n') {
        match (part, line.get(..7)) {
            (Part::Shared, Some("<<<<<<<")) => {
                has_conflict = true;
                part = Part::Ours;
            }
            (Part::Ours, Some("|||||||")) => part = Part::Ancestor,
            (Part::Ours | Part::Ancestor, Some("=======")) => part = Part::Theirs,
            (Part::Theirs, Some(">>>>>>>")) => part = Part::Shared,
            (Part::Shared, _) => {
                versions.ours += line;
                versions.theirs += line;
            }
            (Part::Ours, _) => versions.ours += line,
            (Part::Theirs, _) => versions.theirs += line,
            (Part::Ancestor, _) => {}
        }
    }
    has_conflict.then_some(versions)
}
