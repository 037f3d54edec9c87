//! The variables of a sandbox. None of the user's gets in, but those that say where a runtime is.

use std::ffi::OsString;

use super::view::{RUNTIME_VARIABLES, View};

pub const CERTIFICATES: &str = "/etc/ssl/certs/ca-certificates.crt";
pub const MAX_MIB: &str = "MCP_EVOLUTION_SANDBOX_MIB";
pub const MAX_PROCESSES: &str = "MCP_EVOLUTION_SANDBOX_PROCESSES";

const NAMING_CERTIFICATES: [&str; 9] = [
    "NODE_EXTRA_CA_CERTS",
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "AWS_CA_BUNDLE",
    "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
    "HTTPLIB2_CA_CERTS",
    "GIT_SSL_CAINFO",
    "DENO_CERT",
];
/// A launcher would take the stand-in for its registry, so each is told to use what is installed.
const FIXED: [(&str, &str); 13] = [
    ("LANG", "C.UTF-8"),
    ("TZ", "UTC"),
    ("NO_COLOR", "1"),
    ("DO_NOT_TRACK", "1"),
    ("AWS_EC2_METADATA_DISABLED", "true"),
    ("npm_config_offline", "true"),
    ("npm_config_update_notifier", "false"),
    ("pnpm_config_verify_deps_before_run", "false"),
    ("COREPACK_ENABLE_NETWORK", "0"),
    ("UV_OFFLINE", "1"),
    ("UV_NO_SYNC", "1"),
    ("GOPROXY", "off"),
    ("CARGO_NET_OFFLINE", "true"),
];
const PASSED: [&str; 5] = [
    "PATH",
    "PYENV_VERSION",
    "RUSTUP_TOOLCHAIN",
    MAX_MIB,
    MAX_PROCESSES,
];

pub fn variables(view: &View) -> Vec<(&'static str, OsString)> {
    let mut variables = vec![("HOME", view.home.clone().into())];
    variables.extend(FIXED.map(|(name, value)| (name, value.into())));
    variables.extend(NAMING_CERTIFICATES.map(|name| (name, CERTIFICATES.into())));
    for name in PASSED.into_iter().chain(RUNTIME_VARIABLES) {
        if let Some(value) = std::env::var_os(name) {
            variables.push((name, value));
        }
    }
    variables
}
