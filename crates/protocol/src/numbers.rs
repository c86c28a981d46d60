//! JSON numbers keep their digits here, so that an agent's big ones show whole. Inside a tagged enum,
//! serde buffers such numbers in ways that need help.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Number, Value};

/// The buffer has no room for an integer of 65 to 128 bits from a [`Value`], though it has for one from text.
pub fn read<T: DeserializeOwned>(value: &Value) -> serde_json::Result<T> {
    T::deserialize(value).or_else(|_| serde_json::from_str(&value.to_string()))
}

/// `f64` cannot read a buffered fraction, and [`Number`] can.
pub(crate) fn optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    Ok(Option::<Number>::deserialize(deserializer)?.and_then(|number| number.as_f64()))
}

pub(crate) fn float<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(optional(deserializer)?.unwrap_or_default())
}
