//! What callbacks queue for the shell.

use std::rc::Rc;

use wgpui::Input;

use super::canvas::Canvas;
use crate::host::Incoming;
use crate::menu_trigger::MenuTrigger;

pub(super) enum Signal<Message> {
    Input(Input),
    ContextMenu(MenuTrigger),
    Incoming(Incoming<Message>),
    Canvas(Option<Box<Canvas>>),
    /// The size or a preference may have changed.
    Changed,
    /// Make a frame, although there is no canvas to show it on yet.
    LayOut,
    Timer,
    AnimationFrame,
}

/// Gives the shell a signal, and says whether input was used.
pub(super) type Sink<Message> = Rc<dyn Fn(Signal<Message>) -> bool>;
