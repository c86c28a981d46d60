use autopilot_protocol::Timestamp;

/// The token belongs to the process that runs the hub, which may not be the one that shows the error.
const RESTART: &str = "A running hub needs a restart to see it.";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GitHubError {
    #[error("GITHUB_API_URL is {0:?}, which is not an http or https address. Correct it, or unset it.")]
    BadAddress(String),
    #[error("To list your repositories, set GITHUB_TOKEN or run \"gh auth login\". {RESTART}")]
    NoToken,
    #[error(
        "GitHub searches code only for signed-in users. Set GITHUB_TOKEN or run \"gh auth login\". {RESTART}"
    )]
    NoSearchToken,
    #[error("To open a pull request, set GITHUB_TOKEN or run \"gh auth login\". {RESTART}")]
    NoPullRequestToken,
    #[error(
        "That repository is on {named}, and Autopilot is set up for {own}. Clone it and explore its folder, or set \
         GITHUB_API_URL to the API of {named}. {RESTART}"
    )]
    OtherHost { named: String, own: String },
    /// The text says what is not there.
    #[error("{0}")]
    Missing(String),
    /// A file over 1 MB.
    #[error("It is too large for GitHub to send.")]
    TooLarge,
    #[error(
        "GitHub refused the token. Set GITHUB_TOKEN to a valid one, \
         or unset it to explore public repositories. {RESTART}"
    )]
    BadToken,
    #[error(
        "GitHub has no repository {0}, or it is private. Check the name; \
         for a private one, set GITHUB_TOKEN to a token that can read it. {RESTART}"
    )]
    NotFound(String),
    #[error(
        "GitHub's rate limit is used up, and lifts at {}. {}",
        clock_time(*.until),
        rate_remedy(*.has_token)
    )]
    RateLimited { until: Timestamp, has_token: bool },
    #[error("Cannot reach GitHub at {host} ({cause}). Check the network, or explore a local folder.")]
    Unreachable { host: String, cause: String },
    #[error("GitHub answered {status}: {message}. {}", refusal_remedy(*.status))]
    Refused { status: u16, message: String },
    #[error("GitHub's answer could not be read. Check GITHUB_API_URL and any proxy, or try again later.")]
    Malformed,
}

impl GitHubError {
    /// Says `words` in place of a bare "not found".
    pub(super) fn or_missing(self, words: impl FnOnce() -> String) -> Self {
        if matches!(self.status(), Some(404 | 410 | 422)) { Self::Missing(words()) } else { self }
    }

    pub(super) fn status(&self) -> Option<u16> {
        match self {
            Self::Refused { status, .. } => Some(*status),
            _ => None,
        }
    }
}

fn clock_time(moment: Timestamp) -> String {
    let instant = jiff::Timestamp::from_millisecond(moment.0).unwrap_or_default();
    let local = instant.to_zoned_datetime(jiff::tz::TimeZone::system());
    let minutes = moment.since(Timestamp::now()).as_secs().div_ceil(60);
    format!("{} (in {minutes} min)", local.strftime("%H:%M %Z"))
}

fn rate_remedy(has_token: bool) -> &'static str {
    if has_token {
        "Try again then."
    } else {
        "Wait, or set GITHUB_TOKEN for a higher limit and restart any running hub."
    }
}

fn refusal_remedy(status: u16) -> &'static str {
    match status {
        403 => "Check what the token may do.",
        422 => "Correct that, and try again.",
        451 => "It is blocked for legal reasons, so trying again will not help.",
        400..500 => "Check the repository's name, and what the token may do.",
        _ => "Try again later.",
    }
}
