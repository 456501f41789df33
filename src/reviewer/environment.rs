//! What a reviewer may see of our environment: an allow-list.
//!
//! A shell holds keys to much else than models, and an agent's variables can change how a client
//! behaves. So a reviewer starts with none, and gets the basics, the way to the network, and its own
//! provider's.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

/// Lists are names with spaces between. A final `*` stands for any ending.
const BASICS: &str = "HOME USER LOGNAME LANG LANGUAGE LC_* TZ TERM TMPDIR __CF_USER_TEXT_ENCODING \
    XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR \
    ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR NVM_DIR PYENV_ROOT VOLTA_HOME";

/// Proxies, certificates, and the way to the desktop's keyring.
pub const CONNECTION: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy \
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA NODE_USE_ENV_PROXY REQUESTS_CA_BUNDLE \
    CURL_CA_BUNDLE DBUS_SESSION_BUS_ADDRESS";

pub const GOOGLE_CLOUD: &str = "GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_PROJECT_ID \
    GOOGLE_CLOUD_LOCATION GOOGLE_CLOUD_QUOTA_PROJECT GCLOUD_PROJECT CLOUDSDK_CONFIG";

/// What any program needs in order to start, and no credential.
pub fn basic_environment() -> Vec<(OsString, OsString)> {
    inherited(BASICS).chain(search_path().map(|path| ("PATH".into(), path))).collect()
}

/// Our variables that are on `list`.
pub fn inherited(list: &str) -> impl Iterator<Item = (OsString, OsString)> {
    env::vars_os().filter(move |(name, _)| name.to_str().is_some_and(|name| is_listed(name, list)))
}

pub fn is_listed(name: &str, list: &str) -> bool {
    list.split_whitespace()
        .any(|entry| entry.strip_suffix('*').map_or(entry == name, |start| name.starts_with(start)))
}

/// A variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Looks on PATH, but not in its relative entries, through which a repository could supply the program.
pub fn find_program(name: &str) -> Option<PathBuf> {
    which::which_in(name, search_path(), "/").ok()
}

fn search_path() -> Option<OsString> {
    let path =
        env::join_paths(env::split_paths(&env::var_os("PATH")?).filter(|entry| entry.is_absolute())).ok()?;
    if path.is_empty() { None } else { Some(path) }
}

/// The vendor of the coding agent that started us, going by what each sets for its shell commands.
pub fn author_vendor() -> Option<&'static str> {
    let marks = [
        ("CLAUDECODE", "anthropic"),
        ("CODEX_THREAD_ID", "openai"),
        ("CODEX_SANDBOX", "openai"),
        ("GEMINI_CLI", "google"),
        ("ANTIGRAVITY_CONVERSATION_ID", "google"),
        ("GROK_AGENT", "xai"),
    ];
    marks.into_iter().find_map(|(name, vendor)| variable(name).map(|_| vendor))
}
