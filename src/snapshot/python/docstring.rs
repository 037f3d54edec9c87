//! Splits a docstring into the tool's description and those of its arguments.

use foldhash::HashMap;

#[derive(Default)]
pub struct Docstring {
    pub description: String,
    pub arguments: HashMap<String, String>,
}

/// Understands Google's `Args:` section and Sphinx's `:param name:` lines.
pub fn parse(text: &str) -> Docstring {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut docstring = Docstring::default();
    let mut kept = Vec::new();
    let mut in_section = false;
    // The argument being described, and how far its first line is indented.
    let mut current: Option<(String, usize)> = None;
    for line in text.lines() {
        let trimmed = line.trim();
        if ["Args:", "Arguments:", "Parameters:", "参数:", "参数："].contains(&trimmed) {
            (in_section, current) = (true, None);
            continue;
        }
        let entry_indent = current.as_ref().map(|(_, indent)| *indent);
        if let Some((name, _)) = current
            .as_ref()
            .filter(|(_, own)| trimmed.is_empty() || indent(line) > *own)
        {
            docstring
                .arguments
                .entry(name.clone())
                .or_default()
                .extend([" ", trimmed]);
            continue;
        }
        in_section &= entry_indent.is_none_or(|own| indent(line) == own)
            && !["Returns:", "Raises:"].contains(&trimmed);
        let sphinx = trimmed
            .strip_prefix(":param ")
            .and_then(|rest| rest.split_once(':'));
        let sphinx = sphinx.and_then(|(head, text)| Some((head.split_whitespace().last()?, text)));
        let google = trimmed.split_once([':', '：']).filter(|_| in_section);
        let google = google.and_then(|(head, text)| {
            Some((
                head.trim_start_matches(['-', ' '])
                    .split([' ', '('])
                    .next()?,
                text,
            ))
        });
        current = sphinx.or(google).map(|(name, text)| {
            docstring.arguments.insert(name.to_owned(), text.to_owned());
            (name.to_owned(), indent(line))
        });
        if current.is_none() {
            kept.push(trimmed);
        }
    }
    for text in docstring.arguments.values_mut() {
        *text = text.trim().to_owned();
    }
    docstring.description = kept.join("\n").trim().to_owned();
    docstring
}
