//! A [`CallState`] as the two fields `state` and `outcome_lost`, for `#[serde(flatten, with = "…")]`.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::CallState;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Fields {
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<CallState>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    outcome_lost: bool,
}

impl Fields {
    fn new(state: Option<CallState>) -> Self {
        Self { state, outcome_lost: state == Some(CallState::Lost) }
    }

    fn state(self) -> Option<CallState> {
        match self {
            Self { state: Some(CallState::Cancelled), outcome_lost: true } => Some(CallState::Lost),
            Self { state, .. } => state,
        }
    }
}

pub(crate) fn serialize<S: Serializer>(state: &CallState, serializer: S) -> Result<S::Ok, S::Error> {
    Fields::new(Some(*state)).serialize(serializer)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<CallState, D::Error> {
    Fields::deserialize(deserializer)?.state().ok_or_else(|| de::Error::missing_field("state"))
}

/// The same for a state that may be absent.
pub(crate) mod optional {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{CallState, Fields};

    pub(crate) fn serialize<S: Serializer>(
        state: &Option<CallState>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        Fields::new(*state).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<CallState>, D::Error> {
        Fields::deserialize(deserializer).map(Fields::state)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CallState;
    use crate::op::CallReport;

    #[test]
    fn every_state_comes_back_and_a_released_reader_takes_a_lost_one_for_cancelled() {
        for state in CallState::ALL.map(Some).into_iter().chain([None]) {
            let report = CallReport { state, ..CallReport::default() };
            assert_eq!(serde_json::from_value::<CallReport>(json!(report)).unwrap(), report);
        }
        let lost = CallReport { state: Some(CallState::Lost), ..CallReport::default() };
        assert_eq!(json!(lost), json!({"id": "", "run_id": "", "state": "cancelled", "outcome_lost": true}));
    }
}
