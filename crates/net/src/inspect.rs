//! Finding out what a backend is, whether it takes the key, and what it offers.

use autopilot_protocol::about::About;
use autopilot_protocol::backend::{Backend, Kind, url_backend_id};
use reqwest::Method;
use serde_json::Value;

use crate::{Client, Error};

/// A Rooms worker's optional routes, and what each stands for.
const OPTIONAL: [(&str, &str); 4] =
    [("events", "agent events"), ("logs", "logs"), ("team-info", "a roster"), ("tasks", "tasks")];

impl Client {
    /// Asks without the key, which each kind wants in a different way.
    pub(crate) async fn detect(&self) -> Result<Kind, Error> {
        if self.probe(&["hub"]).await?["name"] == "autopilot" {
            return Ok(Kind::Hub);
        }
        // An Autopilot worker answers a stranger here with a 200.
        if self.probe(&["auth", "me"]).await?.get("user").is_some() {
            return Ok(Kind::AutopilotWorker);
        }
        // A Supervisor words its refusals as `detail`, and with sign-in turned off it just answers.
        let history = self.probe(&["jarvis", "history"]).await?;
        let is_supervisor = history.get("total").is_some()
            || history["detail"].as_str().is_some_and(|detail| detail != "Not Found");
        Ok(if is_supervisor { Kind::Supervisor } else { Kind::RoomsWorker })
    }

    /// What a hub says of itself.
    pub async fn about(&self) -> Result<About, Error> {
        self.json(self.request(Method::GET, &["hub"])).await
    }

    /// What a route says to a stranger, or null if that is not JSON.
    async fn probe(&self, route: &[&str]) -> Result<Value, Error> {
        let response = self.in_time(self.request(Method::GET, route).send()).await?;
        // A rate limit, or a proxy whose backend is down, tells nothing about that backend.
        match response.status().as_u16() {
            429 => Err(Error::RateLimited { retry_after: None }),
            status @ 502..=504 => Err(Error::refusal(status, "")),
            _ => Ok(self.parse(response).await.unwrap_or_default()),
        }
    }

    /// Its entry among the connections, when `--url` named it.
    pub async fn to_url_backend(&self) -> Backend {
        let host = self.host();
        Backend { id: url_backend_id(&host), name: host.clone(), host, kind: self.kind().await.ok() }
    }

    /// Whether to explore GitHub through it. One that cannot be reached is tried, so that its error is the one shown.
    pub async fn explores(&self) -> bool {
        !matches!(self.kind().await, Ok(Kind::RoomsWorker | Kind::Supervisor))
    }

    /// Fails unless the backend takes the key.
    pub async fn check_key(&self) -> Result<(), Error> {
        match self.kind().await? {
            Kind::AutopilotWorker => self.user(false).await.map(drop),
            Kind::Supervisor => {
                self.json::<Value>(self.request(Method::GET, &["users", "me"])).await.map(drop)
            }
            Kind::Hub | Kind::RoomsWorker => match self.rooms().await {
                // Whatever is not recognised is taken for a Rooms worker until here.
                Err(error) if error.is_not_found() => Err(Error::Malformed(self.host())),
                outcome => outcome.map(drop),
            },
        }
    }

    /// What it offers, in words.
    pub async fn offers(&self) -> Result<Vec<String>, Error> {
        self.check_key().await?;
        let always: &[&str] = match self.kind().await? {
            Kind::Hub => &["rooms", "agent events", "tool calls"],
            Kind::Supervisor => &["chat", "tool calls", "history"],
            Kind::AutopilotWorker => &["your repositories", "exploring"],
            Kind::RoomsWorker => return self.worker_offers().await,
        };
        Ok(always.iter().map(ToString::to_string).collect())
    }

    async fn worker_offers(&self) -> Result<Vec<String>, Error> {
        let Some(room) = self.rooms().await?.pop() else { return Ok(vec!["no rooms yet".to_owned()]) };
        let mut offers = vec!["rooms".to_owned()];
        for (route, words) in OPTIONAL {
            match self.send(self.request(Method::GET, &["rooms", &room.id, route])).await {
                Ok(_) => offers.push(words.to_owned()),
                Err(error) if error.is_not_found() => {
                    offers.push(format!("no {}", words.trim_start_matches("a ")))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(offers)
    }
}
