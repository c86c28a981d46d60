//! The description of a view: a tree that is built, laid out and thrown away.

use std::hash::Hash;

use taffy::style_helpers::{auto, length, percent};
use taffy::{AlignContent, AlignItems, FlexDirection, FlexWrap, Position};

use crate::style::{Look, Stacking};
use crate::text::{Overflow, Text};
use crate::time::earliest;
use crate::{
    Align, Color, Edges, Fade, Field, Id, List, Plot, Point, Role, Shadow, Span, TextStyle, Time, fingerprint,
};

/// A box, a text, a field, a list or a plot, with its layout, its look and what it means.
#[must_use]
pub struct Element<'a, Message>(pub(crate) Box<Description<'a, Message>>);

/// Behind a pointer, since every step of building an element moves it.
pub(crate) struct Description<'a, Message> {
    pub identity: Identity,
    pub layout: taffy::Style,
    pub look: Look,
    pub semantics: Semantics<Message>,
    pub expires: Option<Time>,
    pub kind: Kind<'a, Message>,
}

pub(crate) enum Kind<'a, Message> {
    Box(Vec<Element<'a, Message>>),
    Text(Text),
    Field(Field<Message>),
    List(Box<List<'a, Message>>),
    Plot(Plot<Message>),
}

#[derive(Clone, Copy)]
pub(crate) enum Identity {
    Position,
    Key(u64),
    Global(Id),
}

/// What an element is to the user, however they reach it.
pub(crate) struct Semantics<Message> {
    pub role: Option<Role>,
    pub label: Option<String>,
    pub expanded: Option<bool>,
    pub selected: Option<bool>,
    pub decorative: bool,
    pub on_activate: Option<Message>,
    pub blocks_pointer: bool,
    pub is_deliberate: bool,
    /// Its number among the selectable texts of its row.
    pub part: Option<usize>,
    pub heading_level: u8,
}

/// A box that sets its children side by side, centred vertically.
pub fn row<'a, Message>() -> Element<'a, Message> {
    let mut element = Element::new(Kind::Box(Vec::new()));
    element.0.layout.align_items = AlignItems::CENTER;
    element
}

/// A box that stacks its children at its own width.
pub fn column<'a, Message>() -> Element<'a, Message> {
    let mut element = Element::new(Kind::Box(Vec::new()));
    element.0.layout.flex_direction = FlexDirection::Column;
    element
}

/// Text that wraps at the width it is given.
pub fn text<'a, Message>(content: impl Into<String>, style: TextStyle) -> Element<'a, Message> {
    Element::new(Kind::Text(Text::new(content.into(), style)))
}

/// Editable text. Its `id` keeps the focus and the caret.
pub fn field<'a, Message>(id: Id, field: Field<Message>) -> Element<'a, Message> {
    Element::new(Kind::Field(field)).id(id).role(Role::TextInput)
}

/// A scrolling list that fills its parent and lays out only what shows. Its `id` keeps its position.
pub fn list<Message>(id: Id, list: List<'_, Message>) -> Element<'_, Message> {
    Element::new(Kind::List(Box::new(list))).id(id).grow().clip()
}

/// A chart. It has no size of its own.
pub fn plot<'a, Message>(plot: Plot<Message>) -> Element<'a, Message> {
    Element::new(Kind::Plot(plot)).clip()
}

/// Content and identity.
impl<'a, Message> Element<'a, Message> {
    fn new(kind: Kind<'a, Message>) -> Self {
        // Without a zero minimum, flexbox measures every text a second time and never shrinks it.
        let layout = taffy::Style { flex_shrink: 0.0, min_size: length(0.0), ..taffy::Style::default() };
        let semantics = Semantics {
            role: None,
            label: None,
            expanded: None,
            selected: None,
            decorative: false,
            on_activate: None,
            blocks_pointer: false,
            is_deliberate: false,
            part: None,
            heading_level: 2,
        };
        Self(Box::new(Description {
            identity: Identity::Position,
            layout,
            look: Look::default(),
            semantics,
            expires: None,
            kind,
        }))
    }

    /// The list called `id`, without all that is around it.
    pub(crate) fn into_list(self, id: Id) -> Option<List<'a, Message>> {
        match (self.0.identity, self.0.kind) {
            (Identity::Global(own), Kind::List(list)) if own == id => Some(*list),
            (_, Kind::Box(children)) => children.into_iter().find_map(|child| child.into_list(id)),
            _ => None,
        }
    }

    /// Adds a child to a box.
    pub fn child(self, child: Self) -> Self {
        self.children([child])
    }

    /// Adds children to a box. An `Option` adds one or none.
    pub fn children(mut self, more: impl IntoIterator<Item = Self>) -> Self {
        debug_assert!(matches!(self.0.kind, Kind::Box(_)), "only boxes have children");
        if let Kind::Box(children) = &mut self.0.kind {
            children.extend(more);
        }
        self
    }

    /// Styles parts of a text. The spans must be in order and must not overlap.
    pub fn spans(self, spans: Vec<Span>) -> Self {
        self.with_text(|text| text.spans = spans)
    }

    /// Keeps a text to one line that shrinks, ending in an ellipsis when it does not fit.
    pub fn ellipsis(self) -> Self {
        self.shrink().with_text(Text::keep_to_one_line)
    }

    /// Keeps a text's lines whole, however wide they are.
    pub fn unwrapped(self) -> Self {
        self.with_text(|text| text.overflow = Overflow::Run)
    }

    /// Sets a text's lines against this side of its box.
    pub fn align_text(self, align: Align) -> Self {
        self.with_text(|text| text.align = align)
    }

    /// Lets the user select a text in a list. `part` numbers the texts of its row, in reading order.
    pub fn selectable(mut self, part: usize) -> Self {
        self.0.semantics.part = Some(part);
        self
    }

    /// Takes that back, from all that it holds.
    pub fn unselectable(mut self) -> Self {
        self.0.semantics.part = None;
        if let Kind::Box(children) = &mut self.0.kind {
            *children = children.drain(..).map(Self::unselectable).collect();
        }
        self
    }

    fn with_text(mut self, change: impl FnOnce(&mut Text)) -> Self {
        debug_assert!(matches!(self.0.kind, Kind::Text(_)), "the element is not a text");
        if let Kind::Text(text) = &mut self.0.kind {
            change(text);
        }
        self
    }

    /// Identifies the element among its siblings by `key` instead of by position.
    pub fn key(mut self, key: impl Hash) -> Self {
        self.0.identity = Identity::Key(fingerprint(key));
        self
    }

    /// Identifies the element wherever it is in the tree.
    pub fn id(mut self, id: Id) -> Self {
        self.0.identity = Identity::Global(id);
        self
    }

    /// Has the element built again at `time`, if it is on screen then.
    pub fn expires(mut self, time: impl Into<Option<Time>>) -> Self {
        self.0.expires = earliest(self.0.expires, time.into());
        self
    }

    /// Applies `change` only if `condition` holds.
    pub fn when(self, condition: bool, change: impl FnOnce(Self) -> Self) -> Self {
        if condition { change(self) } else { self }
    }
}

/// Layout, as in CSS flexbox. Nothing shrinks unless it is told to.
impl<Message> Element<'_, Message> {
    /// A fixed width.
    pub fn width(mut self, width: f32) -> Self {
        self.0.layout.size.width = length(width);
        self
    }

    /// A fixed height.
    pub fn height(mut self, height: f32) -> Self {
        self.0.layout.size.height = length(height);
        self
    }

    /// A fixed width and height.
    pub fn square(self, side: f32) -> Self {
        self.width(side).height(side)
    }

    /// A least width.
    pub fn min_width(mut self, width: f32) -> Self {
        self.0.layout.min_size.width = length(width);
        self
    }

    /// A least height.
    pub fn min_height(mut self, height: f32) -> Self {
        self.0.layout.min_size.height = length(height);
        self
    }

    /// A greatest width.
    pub fn max_width(mut self, width: f32) -> Self {
        self.0.layout.max_size.width = length(width);
        self
    }

    /// The parent's width, but at most `width`, centred in a column.
    pub fn centered_within(mut self, width: f32) -> Self {
        self.0.layout.size.width = percent(1.0);
        self.0.layout.align_self = Some(AlignItems::CENTER);
        self.max_width(width)
    }

    /// Takes an equal share of the parent's free space, whatever the content's size.
    pub fn grow(self) -> Self {
        self.share(1.0)
    }

    /// Takes `weight` shares of the parent's free space.
    pub fn share(mut self, weight: f32) -> Self {
        self.0.layout.flex_grow = weight;
        self.0.layout.flex_basis = length(0.0);
        self.shrink()
    }

    /// Gives way when the parent is too small.
    pub fn shrink(mut self) -> Self {
        self.0.layout.flex_shrink = 1.0;
        self
    }

    /// Space between children.
    pub fn gap(mut self, gap: f32) -> Self {
        self.0.layout.gap = length(gap);
        self
    }

    /// Space inside a box's edges.
    pub fn padding(mut self, edges: Edges) -> Self {
        let Edges { top, right, bottom, left } = edges;
        self.0.layout.padding = taffy::Rect {
            top: length(top),
            right: length(right),
            bottom: length(bottom),
            left: length(left),
        };
        self
    }

    /// Lets a row's children flow onto more lines.
    pub fn wrap(mut self) -> Self {
        self.0.layout.flex_wrap = FlexWrap::Wrap;
        self
    }

    /// Puts children at the start of the cross axis.
    pub fn align_start(mut self) -> Self {
        self.0.layout.align_items = AlignItems::FLEX_START;
        self
    }

    /// Puts children at the end of the cross axis.
    pub fn align_end(mut self) -> Self {
        self.0.layout.align_items = AlignItems::FLEX_END;
        self
    }

    /// Stretches children over the cross axis.
    pub fn align_stretch(mut self) -> Self {
        self.0.layout.align_items = AlignItems::STRETCH;
        self
    }

    /// Puts children at the end of the main axis.
    pub fn justify_end(mut self) -> Self {
        self.0.layout.justify_content = AlignContent::FLEX_END;
        self
    }

    /// Centres children on both axes.
    pub fn center(mut self) -> Self {
        self.0.layout.align_items = AlignItems::CENTER;
        self.0.layout.justify_content = AlignContent::CENTER;
        self
    }

    /// Leaves the flow and covers the whole parent.
    pub fn cover(mut self) -> Self {
        self.0.layout.position = Position::Absolute;
        self.0.layout.inset = length(0.0);
        self
    }

    /// Leaves the flow and sits at `origin` in the parent.
    pub fn at(mut self, origin: Point) -> Self {
        self.0.layout.position = Position::Absolute;
        self.0.layout.inset =
            taffy::Rect { left: length(origin.x), top: length(origin.y), right: auto(), bottom: auto() };
        self
    }
}

/// Look.
impl<Message> Element<'_, Message> {
    /// The fill.
    pub fn background(mut self, color: Color) -> Self {
        self.0.look.background = color;
        self
    }

    /// The fill while the pointer is over an element that can be activated.
    pub fn hover(mut self, color: Color) -> Self {
        self.0.look.hover_background = Some(color);
        self
    }

    /// A border inside the box's edges. It takes no space.
    pub fn border(mut self, widths: Edges, color: Color) -> Self {
        self.0.look.border = widths;
        self.0.look.border_color = color;
        self
    }

    /// The border's colour while something inside has the focus.
    pub fn focus_border(mut self, color: Color) -> Self {
        self.0.look.focus_border_color = Some(color);
        self
    }

    /// Rounds all corners.
    pub fn radius(self, radius: f32) -> Self {
        self.radii(radius, radius)
    }

    /// Rounds the top and the bottom corners separately.
    pub fn radii(mut self, top: f32, bottom: f32) -> Self {
        self.0.look.radii = [top, top, bottom, bottom];
        self
    }

    /// Casts a shadow.
    pub fn shadow(mut self, shadow: Shadow) -> Self {
        self.0.look.shadow = Some(shadow);
        self
    }

    /// Cuts children off at the box's edges.
    pub fn clip(mut self) -> Self {
        self.0.look.clips = true;
        self
    }

    /// Lets the user scroll a box in a list sideways, together with all others of this `id`.
    pub fn scroll_sideways(mut self, id: Id) -> Self {
        self.0.look.sideways = Some(id);
        self.clip()
    }

    /// Breathes while on screen, at no cost in layout.
    pub fn pulse(mut self) -> Self {
        self.0.look.pulses = true;
        self
    }

    /// Fades in or out.
    pub fn fade(mut self, fade: Fade) -> Self {
        self.0.look.fade = Some(fade);
        self
    }

    /// Draws in a new layer, over the text beneath.
    pub fn floating(mut self) -> Self {
        self.0.look.stacking = Stacking::Floating;
        self
    }

    /// Floats, and keeps all input and the focus from everything beneath.
    pub fn modal(mut self) -> Self {
        self.0.look.stacking = Stacking::Modal;
        self
    }
}

/// Meaning.
impl<Message> Element<'_, Message> {
    /// What the element is. A [`Role::Button`] that can be activated also takes the keyboard's focus.
    pub fn role(mut self, role: Role) -> Self {
        self.0.semantics.role = Some(role);
        self
    }

    /// Makes it the heading of the whole screen.
    pub fn main_heading(mut self) -> Self {
        self.0.semantics.heading_level = 1;
        self.role(Role::Heading)
    }

    /// What a screen reader calls it.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.0.semantics.label = Some(label.into());
        self
    }

    /// Whether what it controls is open.
    pub fn expanded(mut self, expanded: bool) -> Self {
        self.0.semantics.expanded = Some(expanded);
        self
    }

    /// Whether it is the chosen one of its kind.
    pub fn selected(mut self, selected: bool) -> Self {
        self.0.semantics.selected = Some(selected);
        self
    }

    /// Hides it from screen readers.
    pub fn decorative(mut self) -> Self {
        self.0.semantics.decorative = true;
        self
    }

    /// The message for a click, a tap, Enter or Space.
    pub fn on_activate(mut self, message: Message) -> Self {
        self.0.semantics.on_activate = Some(message);
        self
    }

    /// For a control that must never act by accident. It ignores a click until it has stood still
    /// for half a second, any activation for as long after it appears, and typing altogether.
    pub fn deliberate(mut self) -> Self {
        self.0.semantics.is_deliberate = true;
        self
    }

    /// Keeps clicks and the wheel from what is beneath.
    pub fn block_pointer(mut self) -> Self {
        self.0.semantics.blocks_pointer = true;
        self
    }
}
