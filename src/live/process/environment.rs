//! Which of our own variables a process gets.

use std::ffi::OsString;

use crate::live::secrets::has_password;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Inheritance {
    #[default]
    All,
    /// For a build in a copy of the repository. Under a git hook, it would otherwise work on the original.
    WithoutGit,
    /// For someone else's code, which must not see the keys of other servers.
    Ordinary,
}

const OF_GIT: [&str; 4] = [
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
];

/// What a launcher needs to find its runtime, its cache and its registry. Case does not matter.
const ORDINARY: &str = "\
    PATH HOME USER LOGNAME SHELL TERM LANG LC_ALL LC_CTYPE TZ TMPDIR CI PYTHONHASHSEED \
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR \
    APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES \
    SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE \
    HTTP_PROXY HTTPS_PROXY NO_PROXY NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE SSL_CERT_DIR SSL_CERT_FILE \
    NPM_CONFIG_CACHE NPM_CONFIG_OFFLINE NPM_CONFIG_REGISTRY PIP_INDEX_URL UV_CACHE_DIR UV_DEFAULT_INDEX \
    NPM_CONFIG_USERCONFIG PIP_CERT PIP_EXTRA_INDEX_URL PIP_FIND_LINKS PIP_NO_INDEX UV_EXTRA_INDEX_URL \
    UV_FIND_LINKS UV_INDEX UV_NATIVE_TLS UV_NO_INDEX UV_INDEX_URL UV_OFFLINE UV_PYTHON_INSTALL_DIR DOCKER_HOST JAVA_HOME LD_LIBRARY_PATH";

impl Inheritance {
    pub fn variables(self) -> impl Iterator<Item = (OsString, OsString)> {
        std::env::vars_os().filter(move |(name, value)| match self {
            Self::All => true,
            Self::WithoutGit => OF_GIT.iter().all(|of_git| name != of_git),
            Self::Ordinary => {
                let mut ordinary = ORDINARY.split(' ');
                ordinary.any(|known| name.eq_ignore_ascii_case(known))
                    && !has_password(&value.to_string_lossy())
            }
        })
    }
}
