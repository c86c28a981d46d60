//! Which variables hold the token for a host.

/// In the order of `gh help environment`. For an Enterprise Server, the variables of github.com come last, in
/// the order in which release 0.1.0 read them.
pub(super) fn variables(api_host: &str) -> &'static [&'static str] {
    if api_host == "api.github.com" || api_host.ends_with(".ghe.com") {
        &["GH_TOKEN", "GITHUB_TOKEN"]
    } else {
        &["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"]
    }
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
