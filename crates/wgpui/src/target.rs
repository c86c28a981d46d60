//! What the last frame offered to the pointer and the keyboard. Input is tested against this,
//! since it is what the user saw.

use std::ops::Range;
use std::rc::Rc;

use cursor_icon::CursorIcon;

use crate::geometry::{Point, Rect};
use crate::id::Id;
use crate::mark::Mark;
use crate::plot::OnGesture;
use crate::splitter::{Divider, Splitter};
use crate::text::paragraph::Paragraph;

/// How much further than a mouse a finger may miss a divider by.
const FINGER_REACH: f32 = 16.0;

pub(crate) enum Action<Message> {
    Activate {
        message: Rc<Message>,
        focusable: bool,
        skips_tab: bool,
        discloses: bool,
        is_deliberate: bool,
    },
    Link(String),
    Edit {
        text_origin: Point,
        caret: Rect,
        autofocus: bool,
    },
    List {
        takes_keys: bool,
        takes_focus: bool,
        /// The part of the list that shows, in fractions.
        shown: Range<f32>,
    },
    ScrollBox {
        /// The offset that it was painted at.
        offset: f32,
        overflows: bool,
    },
    Scrollbar(Scrollbar),
    /// The thumb of a sideways area, which moves `gain` times as far as the thumb does.
    Slide {
        area: Id,
        gain: f32,
    },
    Plot(OnGesture<Message>),
    /// A divider's line. It comes between its panes, which gives it its place in the Tab order.
    Splitter(Box<Splitter<Message>>),
    /// The wider area by which the pointer takes a divider. It comes after both panes, so it is over them.
    SplitterHandle(Divider),
    Block,
}

pub(crate) struct Target<Message> {
    pub id: Id,
    pub rect: Rect,
    /// The part of `rect` that is not clipped away.
    pub visible: Rect,
    pub layer: usize,
    /// The innermost list that holds it.
    pub list: Option<Id>,
    /// The innermost list or scroll box that holds it.
    pub scroller: Option<Id>,
    /// The innermost element with a context menu that it is or is in.
    pub menu_owner: Option<Id>,
    /// What gets the keyboard after a click on it.
    pub focus_home: Option<Id>,
    pub action: Action<Message>,
}

impl<Message> Target<Message> {
    pub(crate) fn is_focusable(&self) -> bool {
        matches!(
            self.action,
            Action::Activate { focusable: true, skips_tab: false, .. }
                | Action::Edit { .. }
                | Action::Link(_)
                | Action::List { takes_focus: true, .. }
                | Action::Splitter(_)
                | Action::ScrollBox { overflows: true, .. }
        )
    }

    pub(crate) fn cursor(&self) -> CursorIcon {
        match &self.action {
            Action::Activate { focusable: true, .. } | Action::Link(_) => CursorIcon::Pointer,
            Action::Edit { .. } => CursorIcon::Text,
            Action::Splitter(splitter) if splitter.divider.side.is_horizontal() => CursorIcon::ColResize,
            Action::Splitter(_) => CursorIcon::RowResize,
            _ => CursorIcon::Default,
        }
    }

    /// The list or scroll box that a wheel or a dragging finger moves here.
    pub(crate) fn scrolls(&self) -> Option<Id> {
        match self.action {
            Action::List { .. } | Action::ScrollBox { .. } => Some(self.id),
            _ => self.scroller,
        }
    }

    /// The list whose text a mouse selects here.
    pub(crate) fn selects_in(&self) -> Option<Id> {
        match self.action {
            Action::List { .. } => Some(self.id),
            Action::ScrollBox { .. } => self.list,
            _ => None,
        }
    }
}

/// A scrollbar as it was drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scrollbar {
    pub scroller: Id,
    pub thumb: Rect,
    pub track_top: f32,
    /// How far the thumb can move.
    pub travel: f32,
    /// The fraction of the content that is out of view.
    pub hidden: f32,
}

impl Scrollbar {
    /// How far through the content it is when the thumb starts at `thumb_top`.
    pub(crate) fn fraction_at(self, thumb_top: f32) -> f32 {
        match (thumb_top - self.track_top) / self.travel.max(1.0) {
            1.0.. => 1.0,
            progress => progress.max(0.0) * self.hidden,
        }
    }
}

/// A selectable text as it was drawn.
pub(crate) struct SelectableText {
    pub list: Id,
    pub sideways: Option<Id>,
    pub start: Mark,
    pub rect: Rect,
    pub visible: Rect,
    pub paragraph: Rc<Paragraph>,
}

/// The drawn boxes that scroll sideways under one id.
#[derive(Clone, Copy)]
pub(crate) struct SidewaysArea {
    pub id: Id,
    /// Around the visible parts of them all.
    pub visible: Rect,
    /// How far the widest can move.
    pub overflow: f32,
    /// Whether a list or a scroll box further in has drawn its scrollbar already.
    pub has_scrollbar: bool,
}

/// An element with a context menu. It is not a target, as it must not take clicks from what is beneath.
struct MenuArea {
    owner: Id,
    visible: Rect,
    /// Its layer, and how many targets were painted before it.
    depth: (usize, usize),
}

/// From the bottom up.
pub(crate) struct Targets<Message> {
    /// Each with its number in painting order.
    targets: Vec<(usize, Target<Message>)>,
    menu_areas: Vec<MenuArea>,
    pub selectables: Vec<SelectableText>,
    pub areas: Vec<SidewaysArea>,
    pub modal: Option<Id>,
}

impl<Message> Default for Targets<Message> {
    fn default() -> Self {
        Self {
            targets: Vec::new(),
            menu_areas: Vec::new(),
            selectables: Vec::new(),
            areas: Vec::new(),
            modal: None,
        }
    }
}

impl<Message> Targets<Message> {
    pub(crate) fn push(&mut self, target: Target<Message>) {
        self.targets.push((self.targets.len(), target));
    }

    pub(crate) fn push_menu_area(&mut self, owner: Id, visible: Rect, layer: usize) {
        self.menu_areas.push(MenuArea { owner, visible, depth: (layer, self.targets.len()) });
    }

    /// It keeps its memory, since the next frame will have about as many.
    pub(crate) fn clear(&mut self) {
        self.targets.clear();
        self.menu_areas.clear();
        self.selectables.clear();
        self.areas.clear();
        self.modal = None;
    }

    /// Puts everything so far out of reach.
    pub(crate) fn begin_modal(&mut self, id: Id) {
        self.clear();
        self.modal = Some(id);
    }

    pub(crate) fn sort_by_layer(&mut self) {
        // Targets are large, and this moves each of them once at most.
        self.targets.sort_by_cached_key(|(_, target)| target.layer);
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Target<Message>> {
        self.targets.iter().map(|(_, target)| target)
    }

    pub(crate) fn at(&self, point: Point) -> Option<&Target<Message>> {
        self.iter().rev().find(|target| target.visible.contains(point))
    }

    /// The element whose context menu opens at `point`. A target that covers an element hides its menu.
    pub(crate) fn menu_owner_at(&self, point: Point) -> Option<Id> {
        let areas = self.menu_areas.iter().filter(|area| area.visible.contains(point));
        let area = areas.max_by_key(|area| area.depth)?;
        match self.targets.iter().rfind(|(_, target)| target.visible.contains(point)) {
            Some((order, target)) if (target.layer, *order) >= area.depth => target.menu_owner,
            _ => Some(area.owner),
        }
    }

    /// The visible part of `owner`, if it has a context menu.
    pub(crate) fn menu_area(&self, owner: Id) -> Option<Rect> {
        self.menu_areas.iter().find(|area| area.owner == owner).map(|area| area.visible)
    }

    pub(crate) fn splitter(&self, id: Id) -> Option<&Splitter<Message>> {
        match &self.get(id)?.action {
            Action::Splitter(splitter) => Some(splitter),
            _ => None,
        }
    }

    /// The divider that a finger at `point` is near enough to take, unless something floats over it there.
    pub(crate) fn splitter_near(&self, point: Point) -> Option<Id> {
        let top_layer = self.at(point).map_or(0, |target| target.layer);
        let is_near = |target: &&Target<Message>| match target.action {
            Action::SplitterHandle(divider) if !target.visible.is_empty() => {
                target.layer >= top_layer && divider.widen(target.visible, FINGER_REACH).contains(point)
            }
            _ => false,
        };
        self.iter().rfind(is_near).map(|target| target.id)
    }

    pub(crate) fn area(&self, id: Id) -> Option<SidewaysArea> {
        self.areas.iter().find(|area| area.id == id).copied()
    }

    pub(crate) fn area_at(&self, point: Point) -> Option<Id> {
        self.areas.iter().find(|area| area.visible.contains(point)).map(|area| area.id)
    }

    pub(crate) fn get(&self, id: Id) -> Option<&Target<Message>> {
        self.iter().find(|target| target.id == id)
    }
}
