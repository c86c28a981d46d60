//! Where the token for a host comes from.

/// In the order of `gh help environment`. For an Enterprise Server, the variables of github.com come last, in
/// the order in which release 0.1.0 read them.
pub(super) fn variables(api_host: &str) -> &'static [&'static str] {
    if api_host == "api.github.com" || api_host.ends_with(".ghe.com") {
        &["GH_TOKEN", "GITHUB_TOKEN"]
    } else {
        &["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"]
    }
}

/// It is asked by host, so that one host's token never goes to another.
#[cfg(not(target_arch = "wasm32"))]
pub(super) async fn from_gh(web_host: &str) -> Option<String> {
    const TIMEOUT: std::time::Duration = std::time::Duration::from_secs(3);
    let mut command = tokio::process::Command::new("gh");
    command
        .args(["auth", "token", "--hostname", web_host])
        .stdin(std::process::Stdio::null())
        .kill_on_drop(true);
    let output = autopilot_net::runtime::timeout(TIMEOUT, command.output()).await?.ok()?;
    let token = str::from_utf8(&output.stdout).ok()?.trim();
    (output.status.success() && !token.is_empty()).then(|| token.to_owned())
}

/// A Worker runs no programs.
#[cfg(target_arch = "wasm32")]
pub(super) async fn from_gh(_web_host: &str) -> Option<String> {
    None
}

#[cfg(test)]
mod tests {
    use super::variables;

    #[test]
    fn an_enterprise_servers_token_goes_to_no_other_github() {
        for host in ["api.github.com", "api.corp.ghe.com"] {
            assert_eq!(variables(host), ["GH_TOKEN", "GITHUB_TOKEN"]);
        }
        assert_eq!(variables("git.corp.test")[0], "GH_ENTERPRISE_TOKEN");
    }
}
