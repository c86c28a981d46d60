//! Where a hub is reached.

use std::net::SocketAddr;

use url::Url;

#[derive(Clone, Debug)]
pub(crate) struct Address {
    /// On this machine.
    pub local: SocketAddr,
    /// Through a proxy or a VPN.
    pub public: Option<Url>,
}

impl Address {
    pub(crate) fn local_origin(&self) -> String {
        format!("http://{}", self.local)
    }

    /// The origin under which others reach the hub.
    pub(crate) fn origin(&self) -> String {
        self.public.as_ref().map_or_else(|| self.local_origin(), |url| url.origin().ascii_serialization())
    }

    /// `host` has no port, so that an SSH tunnel may use another.
    pub(crate) fn answers_to(&self, host: &str) -> bool {
        let host = host.to_ascii_lowercase();
        matches!(host.as_str(), "localhost" | "127.0.0.1" | "[::1]")
            || host.trim_matches(['[', ']']).parse() == Ok(self.local.ip())
            || self.public.as_ref().is_some_and(|url| url.host_str() == Some(&host))
    }
}
