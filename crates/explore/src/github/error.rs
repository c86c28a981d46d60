use autopilot_protocol::Timestamp;

use super::remedies::REMEDIES;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GitHubError {
    #[error("GITHUB_API_URL is {0:?}, which is not an http or https address. Correct it, or unset it.")]
    BadAddress(String),
    #[error("To list your repositories, {}", REMEDIES.get_token)]
    NoToken,
    #[error("GitHub searches code only for signed-in users. To search, {}", REMEDIES.get_token)]
    NoSearchToken,
    #[error("To open a pull request, {}", REMEDIES.get_token)]
    NoPullRequestToken,
    #[error("That repository is on {named}, and Autopilot is set up for {own}. {}", REMEDIES.other_host)]
    OtherHost { named: String, own: String },
    /// The text says what is not there.
    #[error("{0}")]
    Missing(String),
    /// A file over 1 MB.
    #[error("It is too large for GitHub to send.")]
    TooLarge,
    #[error("GitHub's answer is larger than 20 MiB, so it was not read. Open this on GitHub instead.")]
    AnswerTooLarge,
    #[error("GitHub refused the token. {}", REMEDIES.bad_token)]
    BadToken,
    #[error(
        "GitHub has no repository {0}, or it is private. Check the name; for a private one, {remedy}",
        remedy = REMEDIES.private_repository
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
    if has_token { "Try again then." } else { REMEDIES.higher_limit }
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
