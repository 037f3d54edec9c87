//! The names of files that usually hold keys.

use std::path::Path;

use crate::live::secrets::is_secret_name;

const WITH_TOKENS: [&str; 11] = [
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    "bunfig.toml",
    ".pypirc",
    "pip.conf",
    ".netrc",
    ".dev.vars",
    ".mcp.json",
    "mcp.json",
    "claude_desktop_config.json",
];
const KEY_BEGINNINGS: [&str; 6] = [
    ".env",
    "id_rsa",
    "id_ecdsa",
    "id_ed25519",
    "service-account",
    "service_account",
];
const KEY_ENDINGS: [&str; 6] = ["env", "local", "pem", "key", "p12", "pfx"];
/// A built module may be called `token.js`, so a name counts only for data.
const DATA_ENDINGS: [&str; 9] = [
    "", "json", "toml", "yaml", "yml", "txt", "ini", "conf", "pickle",
];

pub fn is_key_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let ending = path.extension().unwrap_or_default().to_string_lossy();
    WITH_TOKENS.contains(&&*name)
        || KEY_BEGINNINGS.iter().any(|start| name.starts_with(start))
        || KEY_ENDINGS.contains(&&*ending)
}

/// Whether it is data, and it or a folder above it has a name such as `token` or `.secrets`.
pub fn is_named_as_secret(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default().to_string_lossy();
    if !DATA_ENDINGS.contains(&&*ending) {
        return false;
    }
    for part in path.with_extension("").iter() {
        let part = part.to_string_lossy();
        let name = part.replace('.', "");
        let singular = name.strip_suffix('s');
        if part.ends_with(".local") || is_secret_name(&name) || singular.is_some_and(is_secret_name)
        {
            return true;
        }
    }
    false
}
