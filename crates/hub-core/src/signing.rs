//! The Ed25519 keys with which a runner and its hub prove themselves to each other.

use autopilot_protocol::identity::{PublicKey, Signature};
use autopilot_protocol::runner::Statement;
use ed25519_dalek::{SecretKey, Signer, SigningKey, VerifyingKey};
use hex::FromHex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::host::Host;

#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PrivateKey(#[serde(with = "hex")] SecretKey);

impl PrivateKey {
    pub fn generate(host: &dyn Host) -> Self {
        // Each UUID has 122 random bits, and a key takes 256.
        Self(Sha256::digest([(); 3].map(|()| host.random_uuid()).concat()).into())
    }

    pub fn public_key(&self) -> PublicKey {
        PublicKey(hex::encode(SigningKey::from_bytes(&self.0).verifying_key()))
    }

    pub fn sign(&self, statement: Statement) -> Signature {
        Signature(hex::encode(SigningKey::from_bytes(&self.0).sign(&statement.to_bytes()).to_bytes()))
    }
}

/// A weak key, for which anyone could sign, proves nothing.
pub fn proves(signature: &Signature, statement: Statement, key: &PublicKey) -> bool {
    let key = FromHex::from_hex(&key.0).ok().and_then(|bytes| VerifyingKey::from_bytes(&bytes).ok());
    let signature =
        FromHex::from_hex(&signature.0).ok().map(|bytes| ed25519_dalek::Signature::from_bytes(&bytes));
    key.zip(signature)
        .is_some_and(|(key, signature)| key.verify_strict(&statement.to_bytes(), &signature).is_ok())
}
