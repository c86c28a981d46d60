//! What a user asks of a hub about its runners, and what a runner asks of it.

use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::client::{RunnerReply, RunnerRequest};
use autopilot_protocol::menus::SettingChoice;
use autopilot_protocol::runner::{
    Admission, Challenge, Pairing, PairingCode, PairingRequest, RoomProof, Runner,
};
use autopilot_protocol::task::RepositoryInfo;
use reqwest::Method;

use crate::{Client, Error};

impl Client {
    pub async fn runners(&self) -> Result<Vec<Runner>, Error> {
        self.json(self.request(Method::GET, &["runners"])).await
    }

    pub async fn create_pairing_code(&self) -> Result<PairingCode, Error> {
        self.json(self.request(Method::POST, &["runners", "codes"])).await
    }

    pub async fn revoke_runner(&self, id: &str) -> Result<(), Error> {
        self.send(self.request(Method::DELETE, &["runners", id])).await.map(drop)
    }

    pub(crate) async fn serve_runner_request(&self, request: RunnerRequest) -> RunnerReply {
        let listed = match request {
            RunnerRequest::Code => {
                return RunnerReply::Code(self.create_pairing_code().await.map_err(ApiError::from));
            }
            RunnerRequest::List => self.runners().await,
            RunnerRequest::Revoke(id) => match self.revoke_runner(&id).await {
                // Another screen may have been first.
                Err(error) if !error.is_not_found() => Err(error),
                _ => self.runners().await,
            },
        };
        RunnerReply::List(listed.map_err(ApiError::from))
    }

    pub(crate) async fn runner_repository(&self, room: &str) -> Result<RepositoryInfo, Error> {
        self.json(self.request(Method::GET, &["rooms", room, "repository"])).await
    }

    pub(crate) async fn runner_models(&self, room: &str, program: &str) -> Result<Vec<SettingChoice>, Error> {
        self.json(self.request(Method::GET, &["rooms", room, "models"]).query(&[("program", program)])).await
    }

    pub async fn pair(&self, request: &PairingRequest) -> Result<Pairing, Error> {
        self.json(self.request(Method::POST, &["pairings"]).json(request)).await
    }

    pub async fn challenge(&self, runner: &str) -> Result<Challenge, Error> {
        self.json(self.request(Method::POST, &["pairings", runner, "challenges"])).await
    }

    pub async fn prove_runner(
        &self,
        runner: &str,
        room: &str,
        proof: &RoomProof,
    ) -> Result<Admission, Error> {
        self.json(self.request(Method::PUT, &["pairings", runner, "rooms", room]).json(proof)).await
    }
}
