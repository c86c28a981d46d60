//! What to do about a token. The native hub has it from its environment, and the team hub from a member's sign-in.

pub(super) struct Remedies {
    /// The rest of a sentence that says what a token is needed for.
    pub get_token: &'static str,
    pub bad_token: &'static str,
    /// The same, after "for a private one".
    pub private_repository: &'static str,
    pub higher_limit: &'static str,
    pub other_host: &'static str,
}

#[cfg(not(target_arch = "wasm32"))]
pub(super) const REMEDIES: Remedies = Remedies {
    get_token: "set GITHUB_TOKEN or run \"gh auth login\". A running hub needs a restart to see it.",
    bad_token: "Set GITHUB_TOKEN to a valid one, or unset it to explore public repositories. \
                A running hub needs a restart to see it.",
    private_repository: "set GITHUB_TOKEN to a token that can read it. A running hub needs a restart to see it.",
    higher_limit: "Wait, or set GITHUB_TOKEN for a higher limit and restart any running hub.",
    other_host: "Clone it and explore its folder, or set GITHUB_API_URL to that site's API. \
                 A running hub needs a restart to see it.",
};

#[cfg(target_arch = "wasm32")]
pub(super) const REMEDIES: Remedies = Remedies {
    get_token: "sign in with GitHub.",
    bad_token: "Sign in with GitHub again.",
    private_repository: "sign in with a GitHub account that can read it.",
    higher_limit: "Wait, or sign in with GitHub for a higher limit.",
    other_host: "Explore it from Autopilot on your own computer.",
};
