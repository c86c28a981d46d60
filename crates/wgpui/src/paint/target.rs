//! What the last frame offered to the pointer and the keyboard. Input is tested against this,
//! since it is what the user saw.

use super::{Passage, Scrollbar, Strip};
use crate::{Cursor, Id, Point, Rect};

pub(crate) enum Action<Message> {
    Activate {
        message: Message,
        focusable: bool,
        discloses: bool,
        is_deliberate: bool,
    },
    Link(String),
    Edit {
        text_origin: Point,
        caret: Rect,
        autofocus: bool,
    },
    Scroll {
        takes_keys: bool,
    },
    Scrollbar(Scrollbar),
    /// The thumb of a strip, which moves `gain` times as far as the thumb does.
    Slide {
        strip: Id,
        gain: f32,
    },
    Plot(crate::plot::OnGesture<Message>),
    Block,
}

pub(crate) struct Target<Message> {
    pub id: Id,
    pub rect: Rect,
    /// The part of `rect` that is not clipped away.
    pub visible: Rect,
    pub layer: usize,
    /// The list that it scrolls with.
    pub list: Option<Id>,
    pub action: Action<Message>,
}

impl<Message> Target<Message> {
    pub(crate) fn is_focusable(&self) -> bool {
        matches!(
            self.action,
            Action::Activate { focusable: true, .. } | Action::Edit { .. } | Action::Link(_)
        )
    }

    pub(crate) fn cursor(&self) -> Cursor {
        match self.action {
            Action::Activate { focusable: true, .. } | Action::Link(_) => Cursor::Pointer,
            Action::Edit { .. } => Cursor::Text,
            _ => Cursor::Default,
        }
    }

    /// The list that a wheel or a dragging finger moves here.
    pub(crate) fn scrolls(&self) -> Option<Id> {
        if matches!(self.action, Action::Scroll { .. }) { Some(self.id) } else { self.list }
    }
}

/// From the bottom up.
pub(crate) struct Targets<Message> {
    targets: Vec<Target<Message>>,
    pub passages: Vec<Passage>,
    pub strips: Vec<Strip>,
    pub modal: Option<Id>,
}

impl<Message> Default for Targets<Message> {
    fn default() -> Self {
        Self { targets: Vec::new(), passages: Vec::new(), strips: Vec::new(), modal: None }
    }
}

impl<Message> Targets<Message> {
    pub(super) fn push(&mut self, target: Target<Message>) {
        self.targets.push(target);
    }

    /// Puts everything so far out of reach.
    pub(super) fn begin_modal(&mut self, id: Id) {
        *self = Self { modal: Some(id), ..Self::default() };
    }

    pub(super) fn sort_by_layer(&mut self) {
        self.targets.sort_by_key(|target| target.layer);
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Target<Message>> {
        self.targets.iter()
    }

    pub(crate) fn at(&self, point: Point) -> Option<&Target<Message>> {
        self.iter().rev().find(|target| target.visible.contains(point))
    }

    pub(crate) fn strip(&self, id: Id) -> Option<Strip> {
        self.strips.iter().find(|strip| strip.id == id).copied()
    }

    pub(crate) fn strip_at(&self, point: Point) -> Option<Id> {
        self.strips.iter().find(|strip| strip.visible.contains(point)).map(|strip| strip.id)
    }

    pub(crate) fn get(&self, id: Id) -> Option<&Target<Message>> {
        self.iter().find(|target| target.id == id)
    }
}
