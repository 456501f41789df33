//! One model at an ollama server: where that is, what it says of the model, and how a request is made.
//!
//! `local-only` rests on this file. A server counts as local only at a loopback address, and a request
//! to it takes no proxy and follows no redirect.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::Uri;
use ureq::tls::TlsConfig;

use crate::policy::Posture;
use crate::reviewer::Failure;
use crate::reviewer::attempt::MAX_OUTPUT;
use crate::reviewer::environment::variable;

/// The window to ask for, in tokens, of a model that has at least this. It costs the server memory.
pub(super) const WINDOW: usize = 32_768;
/// Numbered code takes more tokens than prose.
pub(super) const BYTES_PER_TOKEN: f64 = 2.5;
const QUICK: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Ollama {
    model: String,
    server: String,
    /// What a local server says of the model. Null if it has not said.
    local_details: Arc<OnceLock<Value>>,
}

impl Ollama {
    pub fn new(model: &str) -> Self {
        let server = server(&variable("OLLAMA_HOST").unwrap_or_default());
        Self { model: model.into(), server, local_details: Arc::default() }
    }

    pub fn model(&self) -> &str {
        &self.model
    }

    /// Only the server can tell whether a model with a plain name is backed by a remote one.
    pub fn looks_local(&self) -> bool {
        let model = self.model.to_lowercase();
        is_loopback(&self.server) && !model.ends_with(":cloud") && !model.ends_with("-cloud")
    }

    /// A quarter of the model's window is kept for the answer, and another for look-ups if it can make them.
    pub fn max_prompt_bytes(&self, posture: Posture) -> usize {
        let details = self.local_details.get_or_init(|| {
            if self.looks_local() { self.details(QUICK).unwrap_or_default() } else { Value::Null }
        });
        let window = context_length(details).map_or(WINDOW, |length| length.min(WINDOW));
        let share = if posture == Posture::CloudScrub && can_call_tools(details) { 0.5 } else { 0.75 };
        (window as f64 * share * BYTES_PER_TOKEN) as usize
    }

    /// A local server answers one request at a time, and a place in its queue would use up the deadline.
    pub fn wait_for_turn(&self) -> Option<MutexGuard<'static, ()>> {
        static TURN: Mutex<()> = Mutex::new(());
        if self.looks_local() { Some(TURN.lock().unwrap_or_else(PoisonError::into_inner)) } else { None }
    }

    pub fn version(&self) -> Option<String> {
        self.send("version", None, QUICK).ok()?["version"].as_str().map(String::from)
    }

    pub(super) fn details(&self, timeout: Duration) -> Result<Value, Failure> {
        self.send("show", Some(&json!({"model": self.model})), timeout)
    }

    pub(super) fn send(
        &self,
        endpoint: &str,
        body: Option<&Value>,
        timeout: Duration,
    ) -> Result<Value, Failure> {
        // Neither a proxy nor a redirect may take a prompt for this machine elsewhere.
        let proxy = if is_loopback(&self.server) { None } else { ureq::Proxy::try_from_env() };
        let config =
            ureq::config::Config::builder().proxy(proxy).max_redirects(0).http_status_as_error(false);
        let timeout = timeout.min(Duration::from_secs(u32::MAX.into()));
        let config =
            config.timeout_resolve(Some(QUICK)).timeout_connect(Some(QUICK)).timeout_global(Some(timeout));
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange; Cargo.toml says why it is used")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build();
        let agent = config.tls_config(tls).build().new_agent();
        let url = format!("{}/api/{endpoint}", self.server);
        let mut response = match body {
            Some(body) => agent.post(url).content_type("application/json").send(body.to_string()),
            None => agent.get(url).call(),
        }?;
        let bytes = response.body_mut().with_config().limit(MAX_OUTPUT as u64).read_to_vec()?;
        let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        match response.status().as_u16() {
            200 if reply.is_object() => Ok(reply),
            200 => Err(Failure::Unparseable),
            404 => Err(Failure::NoSuchModel),
            status => Err(Failure::from_message(&format!("{status} {}", reply["error"]))),
        }
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use std::io::ErrorKind::{ConnectionReset, UnexpectedEof};
        match error {
            ureq::Error::Timeout(ureq::Timeout::Resolve | ureq::Timeout::Connect) => Self::Offline,
            ureq::Error::Timeout(_) => Self::Timeout,
            ureq::Error::BodyExceedsLimit(_) => Self::Flooded,
            ureq::Error::Io(error) if matches!(error.kind(), ConnectionReset | UnexpectedEof) => {
                Self::Unavailable
            }
            _ => Self::Offline,
        }
    }
}

pub(super) fn can_call_tools(details: &Value) -> bool {
    details["capabilities"].as_array().is_some_and(|all| all.iter().any(|one| one == "tools"))
}

pub(super) fn context_length(details: &Value) -> Option<usize> {
    let (_, length) =
        details["model_info"].as_object()?.iter().find(|(key, _)| key.ends_with(".context_length"))?;
    length.as_u64()?.try_into().ok()
}

/// OLLAMA_HOST as ollama reads it: each of scheme, host and port may be left out.
fn server(host: &str) -> String {
    let host = host.trim().trim_matches(['"', '\'']).trim_end_matches('/');
    if host.contains("://") {
        return host.into();
    }
    let (address, path) = host.split_at(host.find('/').unwrap_or(host.len()));
    let (name, port) = match address.rsplit_once(':') {
        Some(_) if address.parse::<IpAddr>().is_ok() => (format!("[{address}]"), "11434"),
        Some((name, port)) if !address.ends_with(']') => (name.into(), port),
        _ => (address.into(), "11434"),
    };
    format!("http://{}:{port}{path}", if name.is_empty() { "127.0.0.1" } else { &name })
}

fn is_loopback(server: &str) -> bool {
    let uri = server.parse::<Uri>().unwrap_or_default();
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost")
        || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
}

#[cfg(test)]
mod tests {
    use super::{is_loopback, server};

    #[test]
    fn reads_ollama_host_as_ollama_does() {
        for (host, url, local) in [
            ("", "http://127.0.0.1:11434", true),
            (":8080", "http://127.0.0.1:8080", true),
            ("0.0.0.0", "http://0.0.0.0:11434", true),
            ("::1", "http://[::1]:11434", true),
            ("[::1]:9", "http://[::1]:9", true),
            (" LocalHost:9/ ", "http://LocalHost:9", true),
            ("gpu.invalid/ollama", "http://gpu.invalid:11434/ollama", false),
            ("https://127.0.0.1.invalid", "https://127.0.0.1.invalid", false),
            ("http://localhost@gpu.invalid", "http://localhost@gpu.invalid", false),
        ] {
            assert_eq!((server(host).as_str(), is_loopback(&server(host))), (url, local));
        }
    }
}
