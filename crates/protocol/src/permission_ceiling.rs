//! How far the far end may loosen an agent's asking.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::approval::{Approval, ChoiceKind};
use crate::menus::{Setting, SettingKind};
use crate::review::Access;
use crate::session::Mode;

/// The modes in which agents ask before each change, the usual one first.
const ASKING: [&str; 6] = ["default", "manual", "ask", "approve", "read-only", "plan"];
/// The mode in which an agent's own settings decide when it asks, and beside which it has only one that plans.
const AS_CONFIGURED: &str = "build";
const EDITING: [&str; 3] = ["acceptedits", "autoedit", "auto-edit"];
const UNASKED: [&str; 4] = ["bypasspermissions", "agent-full-access", "full-access", "yolo"];

/// The loosest mode that an agent may be put in.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum PermissionCeiling {
    /// It asks before each change. "Always allow" is not offered.
    #[default]
    Ask,
    /// It may edit files unasked, and be granted commands for good.
    Edits,
    /// Any mode that it has.
    Any,
}

/// Agents differ in capitals and in what they put between words.
fn usual_spelling(mode: &str) -> String {
    mode.to_lowercase().replace('_', "-")
}

impl PermissionCeiling {
    /// A mode that is not known counts as the loosest.
    fn of(mode: &str) -> Self {
        match usual_spelling(mode).as_str() {
            mode if ASKING.contains(&mode) || mode == AS_CONFIGURED => Self::Ask,
            mode if EDITING.contains(&mode) => Self::Edits,
            _ => Self::Any,
        }
    }

    /// The far end may do no more to the checkout than it could have the agent do unasked.
    pub fn checkout_access(self) -> Access {
        match self {
            Self::Ask => Access::Read,
            Self::Edits => Access::Edit,
            Self::Any => Access::Run,
        }
    }

    /// As `--loosest-mode` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::Edits => "edits",
            Self::Any => "any",
        }
    }

    pub fn allows(self, mode: &str) -> bool {
        Self::of(mode) <= self
    }

    /// Nothing says what a setting of no known kind loosens.
    pub fn allows_setting(self, setting: &Setting) -> bool {
        setting.kind != SettingKind::Other || self == Self::Any
    }

    /// Takes out the choices that would loosen the agent further.
    pub fn restrict(self, approval: &mut Approval) {
        // Every "always" of a plan is a change of mode, and only its words say to which.
        let is_plan = approval.is_plan();
        approval.choices.retain(|choice| match self {
            _ if choice.kind != ChoiceKind::AllowAlways => true,
            Self::Ask => false,
            Self::Edits => !is_plan || choice.label.contains("accept edits"),
            Self::Any => true,
        });
        if approval.choices.iter().all(|choice| choice.kind == ChoiceKind::Deny) {
            let remark = "The agent offers only a lasting grant, which its machine holds back. \
                          The flag --loosest-mode there allows those.";
            approval.remark = Some(remark.to_owned());
        }
    }
}

/// The id of the mode to start in, for an agent that is in the mode `current`.
pub fn asking_mode<'a>(modes: &'a [Mode], current: Option<&str>) -> Option<&'a str> {
    if current == Some(AS_CONFIGURED) {
        return None;
    }
    ASKING
        .iter()
        .find_map(|asking| modes.iter().find(|mode| usual_spelling(&mode.id) == *asking))
        .map(|mode| mode.id.as_str())
}

/// The id of the mode that asks least, if the agent has one that is known to ask less than usual.
pub fn loosest_mode(modes: &[Mode]) -> Option<&str> {
    let named = |name: &&str| modes.iter().find(|mode| usual_spelling(&mode.id) == *name);
    UNASKED.iter().chain(&EDITING).find_map(named).map(|mode| mode.id.as_str())
}
