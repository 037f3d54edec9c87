//! What clients put before the name of a server's tool.

/// A client's way to write a tool of a server.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// `mcp__S__T`, also in Devin.
    ClaudeCode,
    /// `mcp:S:T`.
    Zed,
    /// `mcp_S_T`.
    Gemini,
    /// `S/T`.
    VsCode,
    /// `S:T`, also inside `Mcp(...)`.
    Cursor,
    /// `S_T`.
    OpenCode,
}

impl Spelling {
    pub const ALL: [Self; 6] = [
        Self::ClaudeCode,
        Self::Zed,
        Self::Gemini,
        Self::VsCode,
        Self::Cursor,
        Self::OpenCode,
    ];

    /// The tool in `word`, if that has the prefix of `server`.
    pub fn tool_in<'w>(self, word: &'w str, server: &str) -> Option<&'w str> {
        let cleaned = || {
            server.replace(
                |single: char| !single.is_ascii_alphanumeric() && single != '-',
                "_",
            )
        };
        let tool = match self {
            Self::ClaudeCode => {
                let (written, tool) = word.strip_prefix("mcp__")?.split_once("__")?;
                let is_of_plugin =
                    written.starts_with("plugin_") && written.ends_with(&format!("_{}", cleaned()));
                (written == server || written == cleaned() || is_of_plugin).then_some(tool)
            }
            Self::Zed => word
                .strip_prefix("mcp:")?
                .strip_prefix(server)?
                .strip_prefix(':'),
            Self::Gemini => word
                .strip_prefix("mcp_")?
                .strip_prefix(server)?
                .strip_prefix('_'),
            Self::VsCode => word.strip_prefix(server)?.strip_prefix('/'),
            Self::Cursor => without_brackets(word)
                .strip_prefix(server)?
                .strip_prefix(':'),
            Self::OpenCode => word.strip_prefix(server)?.strip_prefix('_'),
        };
        tool.filter(|tool| !tool.is_empty())
    }
}

fn without_brackets(word: &str) -> &str {
    word.strip_prefix("Mcp(")
        .and_then(|rest| rest.strip_suffix(')'))
        .unwrap_or(word)
}

/// The tool in a word whose prefix shows even where the server's name is not known.
pub fn tool_of_any_server(word: &str) -> Option<&str> {
    let (_, tool) = match word.strip_prefix("mcp__") {
        Some(rest) => rest.split_once("__")?,
        None if word.starts_with("Mcp(") => without_brackets(word).split_once(':')?,
        None => word.strip_prefix("mcp:")?.split_once(':')?,
    };
    Some(tool)
}
