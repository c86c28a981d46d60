//! The parts that several screens and modals share, each a function of the model.

pub(crate) mod approval;
pub(crate) mod changes;
pub(crate) mod chat_pane;
pub(crate) mod composer;
pub(crate) mod conversation;
pub(crate) mod find;
pub(crate) mod frame_times;
pub(crate) mod identity;
pub(crate) mod import;
pub(crate) mod names;
pub(crate) mod options;
pub(crate) mod overlay;
pub(crate) mod page;
pub(crate) mod panes;
pub(crate) mod period;
pub(crate) mod sidebar;
pub(crate) mod status_bar;
pub(crate) mod task_state;
pub(crate) mod thread;
pub(crate) mod toast;
pub(crate) mod todos;
pub(crate) mod tool_card;
