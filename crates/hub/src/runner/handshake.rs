//! How a runner pairs, and how it and its hub prove themselves to each other before each socket.

use autopilot_hub_core::signing::{self, PrivateKey};
use autopilot_net::TextSocket;
use autopilot_net::{Client, Error};
use autopilot_protocol::runner::{Admission, PairingRequest, RoomProof, Statement};

use crate::data_dir::DataDir;
use crate::host::NativeHost;
use crate::offers::OfferedRoom;
use crate::publisher::link;
use crate::saved_runner::Credentials;

const NO_RUNNERS: &str =
    "takes no runners. Give the address of an Autopilot hub, and update that if it is older.";
const IMPOSTOR: &str =
    "cannot prove that it is the hub that this runner was paired with, so it gets nothing.";

/// Each pairing has a new key, so that one which was revoked never counts again.
pub async fn pair(data_dir: &DataDir, url: &str, code: &str, name: &str) -> Result<Credentials, Error> {
    let client = Client::for_hub(url, None)?;
    let private_key = PrivateKey::generate(&NativeHost::new(data_dir.clone()));
    let request = PairingRequest {
        code: code.to_owned(),
        name: name.to_owned(),
        public_key: private_key.public_key(),
        signature: private_key.sign(Statement::Pairing { code, name }),
    };
    let pairing = client.pair(&request).await.map_err(|error| match error {
        Error::Unauthorized | Error::Refused { status: 404 | 405, .. } => refusal(&client, NO_RUNNERS),
        error => error,
    })?;
    Ok(Credentials { url: url.to_owned(), private_key, pairing })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Paired,
    /// It was revoked, or this is another hub.
    Unknown,
}

pub async fn standing(credentials: &Credentials) -> Result<Standing, Error> {
    match Client::for_hub(&credentials.url, None)?.challenge(&credentials.pairing.runner.identity.id).await {
        Ok(_) => Ok(Standing::Paired),
        Err(error) if is_revocation(&error) => Ok(Standing::Unknown),
        Err(error) => Err(error),
    }
}

pub(super) fn is_revocation(error: &Error) -> bool {
    link::is_gone(error, "runner")
}

pub(super) async fn open_socket(credentials: &Credentials, room: &OfferedRoom) -> Result<TextSocket, Error> {
    let Credentials { url, private_key, pairing } = credentials;
    let client = Client::for_hub(url, None)?;
    let runner_id = &pairing.runner.identity.id;
    let challenge = client.challenge(runner_id).await?.challenge;
    let proof = RoomProof {
        signature: private_key.sign(Statement::Offering {
            runner_id,
            room_id: &room.id,
            challenge: &challenge,
        }),
        challenge,
        nonce: uuid::Uuid::new_v4().to_string(),
        offer: room.offer.clone(),
    };
    let Admission { ticket, signature } = client.prove_runner(runner_id, &room.id, &proof).await?;
    // Another program may have the hub's address by now.
    if !signing::proves(
        &signature,
        Statement::Admitting { nonce: &proof.nonce, ticket: &ticket },
        &pairing.hub_key,
    ) {
        return Err(refusal(&client, IMPOSTOR));
    }
    client.publisher_socket(&room.id, &ticket).await
}

fn refusal(client: &Client, words: &str) -> Error {
    Error::Refused { status: 403, message: format!("{} {words}", client.host()) }
}
