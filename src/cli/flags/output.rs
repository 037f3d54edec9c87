//! How a report is written.

use std::marker::PhantomData;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use crate::base::error::Result;
use crate::cli::ending::Ending;
use crate::gate::Verdict;
use crate::io::console;
use crate::render::Format::{Changelog, GithubMarkdown, Json, Sarif, Text};
use crate::render::{self, Contents, Format, Options, Style};

/// The formats that a command offers.
pub trait Formats {
    const ALL: &[Format];
}

pub struct TextOrJson;
pub struct WithMarkdown;
pub struct WithSarif;
pub struct EveryFormat;

impl Formats for TextOrJson {
    const ALL: &[Format] = &[Text, Json];
}

impl Formats for WithMarkdown {
    const ALL: &[Format] = &[Text, Json, GithubMarkdown];
}

impl Formats for WithSarif {
    const ALL: &[Format] = &[Text, Json, GithubMarkdown, Sarif];
}

impl Formats for EveryFormat {
    const ALL: &[Format] = &[Text, Json, GithubMarkdown, Sarif, Changelog];
}

#[derive(Args)]
pub struct OutputFlags<F: Formats> {
    /// How to write the report
    #[arg(long, default_value = "text", value_parser = one_of(F::ALL), help_heading = "Output")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format", help_heading = "Output")]
    json: bool,
    /// Show what is folded by default
    #[arg(long, short, help_heading = "Output")]
    verbose: bool,
    #[arg(skip)]
    formats: PhantomData<F>,
}

fn one_of(formats: &[Format]) -> impl TypedValueParser<Value = Format> + use<> {
    let names = formats.iter().filter_map(Format::to_possible_value);
    PossibleValuesParser::new(names).try_map(|name| Format::from_str(&name, false))
}

impl<F: Formats> OutputFlags<F> {
    pub fn format(&self) -> Format {
        if self.json { Json } else { self.format }
    }

    pub fn style(&self) -> Style {
        Style {
            color: console::takes_color(),
            verbose: self.verbose,
        }
    }

    /// Prints the report of a verdict. `heading` is that of a changelog.
    pub fn report(&self, verdict: Verdict, heading: Option<&str>) -> Result<Ending> {
        // The process ends next, and freeing a large server would take a while.
        let verdict = std::mem::ManuallyDrop::new(verdict);
        let contents = Contents::of(&verdict);
        for warning in render::left_out(&contents, self.format()) {
            console::warn(&warning);
        }
        console::print(&render::render(
            &contents,
            self.format(),
            Options {
                style: self.style(),
                heading,
            },
        )?)?;
        Ok(Ending::of(contents.passed))
    }
}
