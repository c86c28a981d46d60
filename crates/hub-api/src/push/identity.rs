//! The key by which push services know this hub, as RFC 8292 describes.

use std::time::Duration;

use autopilot_protocol::Timestamp;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use p256::ecdsa::signature::Signer;
use p256::ecdsa::{Signature, SigningKey};
use p256::elliptic_curve::rand_core::OsRng;
use serde_json::json;
use url::Url;

/// The most is a day, and the two clocks may differ.
const TOKEN_LIFETIME: Duration = Duration::from_secs(12 * 3600);

pub struct Identity(SigningKey);

impl Identity {
    pub fn generate() -> Self {
        Self(SigningKey::random(&mut OsRng))
    }

    pub fn from_private_key(private_key: &str) -> Option<Self> {
        SigningKey::from_slice(&BASE64.decode(private_key).ok()?).ok().map(Self)
    }

    pub fn private_key(&self) -> String {
        BASE64.encode(self.0.to_bytes())
    }

    pub fn public_key(&self) -> String {
        BASE64.encode(self.0.verifying_key().to_encoded_point(false))
    }

    /// The `Authorization` header for `endpoint`. `contact` tells its service whose hub this is.
    pub(super) fn authorization(&self, endpoint: &Url, contact: &str, now: Timestamp) -> String {
        let header = json!({"typ": "JWT", "alg": "ES256"});
        let expiry = (now + TOKEN_LIFETIME).0 / 1000;
        let claims = json!({"aud": endpoint.origin().ascii_serialization(), "exp": expiry, "sub": contact});
        let signed = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
        let signature: Signature = self.0.sign(signed.as_bytes());
        format!("vapid t={signed}.{}, k={}", BASE64.encode(signature.to_bytes()), self.public_key())
    }
}
