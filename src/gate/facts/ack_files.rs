//! The acknowledgment file and the files of its folder, on one side of a change.

use super::ack::{self, Acknowledgment};
use super::inputs::Inputs;
use super::warning::Warning;
use crate::base::encoding;
use crate::base::error::Result;

#[derive(Clone, Debug, Default)]
pub struct AcknowledgmentFiles {
    /// The main file, which need not exist.
    pub name: String,
    /// The path and the bytes of each file that exists.
    pub files: Vec<(String, Vec<u8>)>,
    pub has_folder: bool,
}

impl AcknowledgmentFiles {
    /// The lines of a damaged file follow its error, since at the base they must still be spent.
    pub fn lines_and_errors(&self) -> Vec<Result<Acknowledgment>> {
        let mut lines = Vec::new();
        for (name, bytes) in &self.files {
            match encoding::decode(name, bytes) {
                Ok(text) => lines.extend(ack::parse(name, &text)),
                Err(error) => {
                    lines.push(Err(error));
                    lines.extend(ack::parse(name, &encoding::decode_lossy(bytes)));
                }
            }
        }
        lines
    }

    pub fn lines(&self) -> Result<Vec<Acknowledgment>> {
        self.lines_and_errors().into_iter().collect()
    }

    pub(in crate::gate) fn text(&self) -> String {
        let texts = self
            .files
            .iter()
            .map(|(_, bytes)| encoding::decode_lossy(bytes));
        texts.collect::<Vec<_>>().join("\n")
    }

    /// Makes these the files of the head, with every line counting.
    pub fn add_to(&self, inputs: &mut Inputs) -> Result<()> {
        inputs.acknowledgments = self.lines()?;
        inputs.comparison.acknowledgment_file.clone_from(&self.name);
        if self.has_folder {
            inputs.comparison.acknowledgment_folder = Some(ack::folder_of(&self.name));
        } else if self.files.is_empty() && self.name != ack::FILE {
            inputs
                .warnings
                .push(Warning::NoAcknowledgmentFile(self.name.clone()));
        }
        Ok(())
    }
}
