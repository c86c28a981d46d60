//! Encrypts members' tokens, so that a copy of D1 opens nobody's repositories.

use aes_gcm::aead::{Aead, OsRng, Payload};
use aes_gcm::{AeadCore, Aes256Gcm, KeyInit};
use autopilot_hub_core::{Error, Result};
use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use sha2::{Digest, Sha256};

/// What follows it is the nonce and the ciphertext, in Base64.
const FORMAT: &str = "1:";
const NONCE_BYTES: usize = 12;

pub(super) struct Vault(Aes256Gcm);

impl Vault {
    pub(super) fn new(secret: &str) -> Self {
        Self(Aes256Gcm::new(&Sha256::digest(secret)))
    }

    /// It is tied to `member`, so it cannot be moved to another's row.
    pub(super) fn seal(&self, member: u64, token: &str) -> Result<String> {
        let nonce = Aes256Gcm::generate_nonce(&mut OsRng);
        let payload = Payload { msg: token.as_bytes(), aad: &member.to_be_bytes() };
        let sealed = self.0.encrypt(&nonce, payload).map_err(|_| Error::Bug)?;
        Ok(format!("{FORMAT}{}", BASE64.encode([&nonce[..], &sealed].concat())))
    }

    /// `None` if it was sealed under another secret.
    pub(super) fn open(&self, member: u64, sealed: &str) -> Option<String> {
        let bytes = BASE64.decode(sealed.strip_prefix(FORMAT)?).ok()?;
        let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        String::from_utf8(self.0.decrypt(nonce.into(), Payload { msg, aad: &member.to_be_bytes() }).ok()?)
            .ok()
    }
}
