//! Signing in with GitHub, and the tokens that come of it.

mod vault;

use std::time::Duration;

use autopilot_explore::GitHub;
use autopilot_hub_core::{Caller, Error, Result};
use autopilot_protocol::access::Member;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use reqwest::header::{ACCEPT, USER_AGENT};
use reqwest::{RequestBuilder, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use url::Url;
use worker::Env;

use self::vault::Vault;
use crate::directory::Directory;
use crate::directory::members::MemberRow;
use crate::settings::Settings;

const TIMEOUT: Duration = Duration::from_secs(10);
/// Exploring a private repository takes `repo`.
const DEFAULT_SCOPES: &str = "read:org repo";
const NOT_SET_UP: Error = Error::Conflict(
    "This team hub has no sign-in with GitHub. Its owner sets GITHUB_CLIENT_ID, GITHUB_CLIENT_SECRET and TOKEN_SECRET.",
);

/// The team's OAuth app.
pub(crate) struct App<'a> {
    settings: Settings<'a>,
    client_id: String,
    client_secret: String,
    vault: Vault,
}

#[derive(Deserialize)]
struct Grant {
    access_token: Option<String>,
    error_description: Option<String>,
}

#[derive(Deserialize)]
struct Membership {
    state: String,
}

impl<'a> App<'a> {
    pub(crate) fn of(env: &'a Env) -> Result<Self> {
        let settings = Settings(env);
        Ok(Self {
            client_id: settings.text("GITHUB_CLIENT_ID").ok_or(NOT_SET_UP)?,
            client_secret: settings.text("GITHUB_CLIENT_SECRET").ok_or(NOT_SET_UP)?,
            vault: Vault::new(&settings.secret("TOKEN_SECRET")?.ok_or(NOT_SET_UP)?),
            settings,
        })
    }

    fn url(&self, variable: &str, default: &str, segments: &[&str]) -> Result<Url> {
        let bad = || Error::DataDir(format!("needs an https address in its variable {variable}"));
        let mut url =
            Url::parse(self.settings.text(variable).as_deref().unwrap_or(default)).map_err(|_| bad())?;
        url.path_segments_mut().map_err(|()| bad())?.pop_if_empty().extend(segments);
        Ok(url)
    }

    fn oauth_url(&self, step: &str) -> Result<Url> {
        self.url("GITHUB_URL", "https://github.com", &["login", "oauth", step])
    }

    /// Where the browser goes to ask. Only the one that has `verifier` can use the code that comes back.
    pub(crate) fn authorization_url(&self, redirect_uri: &str, state: &str, verifier: &str) -> Result<Url> {
        let mut url = self.oauth_url("authorize")?;
        url.query_pairs_mut().extend_pairs([
            ("client_id", self.client_id.as_str()),
            ("redirect_uri", redirect_uri),
            ("scope", self.settings.text("GITHUB_SCOPES").as_deref().unwrap_or(DEFAULT_SCOPES)),
            ("state", state),
            ("code_challenge", &BASE64.encode(Sha256::digest(verifier))),
            ("code_challenge_method", "S256"),
        ]);
        Ok(url)
    }

    /// Gives the row of whoever `code` was made for. For a stranger it fails, and keeps nothing.
    pub(crate) async fn admit(&self, code: &str, redirect_uri: &str, verifier: &str) -> Result<MemberRow> {
        let form = [
            ("client_id", self.client_id.as_str()),
            ("client_secret", &self.client_secret),
            ("code", code),
            ("redirect_uri", redirect_uri),
            ("code_verifier", verifier),
        ];
        let grant: Grant =
            read(send(reqwest::Client::new().post(self.oauth_url("access_token")?).form(&form)).await?)
                .await?;
        let token = grant.access_token.ok_or_else(|| {
            let cause = grant.error_description.unwrap_or_default();
            Error::Unusable(format!("GitHub did not confirm the sign-in. {cause} Sign in again."))
        })?;
        let Member { id, login } = read(self.get(&["user"], &token).await?).await?;
        let admission = self.settings.admission();
        let organization = match admission.organization.clone() {
            _ if admission.names(&login) => None,
            Some(organization) if self.is_in(&organization, &token).await? => Some(organization),
            _ => return Err(Error::Forbidden(stranger(&login, admission.organization.as_deref()))),
        };
        Ok(MemberRow { id, login, organization, token: self.vault.seal(id, &token)? })
    }

    /// Whether a member whom their organisation let in is still in it. It fails if GitHub does not say.
    pub(crate) async fn is_still_in(&self, organization: &str, member: &MemberRow) -> Result<bool> {
        match self.vault.open(member.id, &member.token) {
            Some(token) => self.is_in(organization, &token).await,
            None => Ok(false),
        }
    }

    async fn is_in(&self, organization: &str, token: &str) -> Result<bool> {
        let response = self.get(&["user", "memberships", "orgs", organization], token).await?;
        let is_limited = response.headers().get("x-ratelimit-remaining").is_some_and(|left| left == "0")
            || response.headers().contains_key("retry-after");
        match response.status() {
            StatusCode::UNAUTHORIZED | StatusCode::NOT_FOUND => Ok(false),
            StatusCode::FORBIDDEN if !is_limited => Ok(false),
            _ => Ok(read::<Membership>(response).await?.state == "active"),
        }
    }

    async fn get(&self, route: &[&str], token: &str) -> Result<reqwest::Response> {
        let url = self.url("GITHUB_API_URL", "https://api.github.com", route)?;
        send(reqwest::Client::new().get(url).bearer_auth(token)).await
    }
}

fn stranger(login: &str, organization: Option<&str>) -> String {
    let remedy = organization.map_or_else(String::new, |organization| {
        format!(" If you are in {organization}, that organisation may have to approve this app first.")
    });
    format!(
        "The GitHub account {login} is not among those that may use this team hub. Ask its owner.{remedy}"
    )
}

async fn send(request: RequestBuilder) -> Result<reqwest::Response> {
    let request = request.header(ACCEPT, "application/json").header(USER_AGENT, "autopilot").timeout(TIMEOUT);
    request
        .send()
        .await
        .map_err(|_| Error::Upstream("The team hub cannot reach GitHub. Try again later.".to_owned()))
}

async fn read<T: DeserializeOwned>(response: reqwest::Response) -> Result<T> {
    let status = response.status().as_u16();
    let failed =
        |_| Error::Upstream(format!("GitHub's answer cannot be used (status {status}). Try again later."));
    response.error_for_status().map_err(failed)?.json().await.map_err(failed)
}

/// A client with the caller's own token. One who has not signed in sees only public repositories.
pub(crate) async fn client_of(env: &Env, caller: &Caller) -> Result<GitHub> {
    let mut token = None;
    if let (Some(member), Ok(app)) = (&caller.member, App::of(env)) {
        token =
            Directory::open(env)?.member(member.id).await?.and_then(|row| app.vault.open(row.id, &row.token));
    }
    Ok(GitHub::new(Settings(env).text("GITHUB_API_URL"), token))
}
