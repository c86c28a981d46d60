//! Turns laid-out nodes into a scene, and notes what can be pointed at.

mod decoration;
mod field;
mod image;
mod primitives;
mod scrollbar;
mod selectable;
mod sideways;
mod splitter;

use std::f32::consts::TAU;
use std::rc::Rc;
use std::time::Duration;

use accesskit::Role;

use crate::editor::Editor;
use crate::environment::Context;
use crate::geometry::{Point, Rect, snap};
use crate::id::{Id, Map};
use crate::interaction::Interaction;
use crate::mark::{Highlight, ItemKey, ListSelection};
use crate::offsets::ScrollOffsets;
use crate::plot::{PlotLayout, Shape};
use crate::scene::{ImageQuad, Layer, Quad, Scene};
use crate::scroll_box::ScrollBoxState;
use crate::style::{Stacking, SystemColors};
use crate::target::{Action, Target, Targets};
use crate::time::{Time, earliest};
use crate::tree::{Content, Node, Viewport};

const PULSE_PERIOD_MS: i64 = 1_400;
/// A pulse is slow enough to look smooth at 15 frames a second.
const PULSE_FRAME: Duration = Duration::from_millis(67);

/// What a node inherits from those above it.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    origin: Point,
    clip: Rect,
    opacity: f32,
    layer: usize,
    takes_input: bool,
    list: Option<Id>,
    /// Whether the parts of that list's rows are columns.
    has_columns: bool,
    scroller: Option<Id>,
    menu_owner: Option<Id>,
    focus_home: Option<Id>,
    /// Behind a reference, since all this is copied for every node.
    row: Option<&'a (ItemKey, usize, &'a [Highlight])>,
    sideways: Option<Id>,
}

/// What painting reads, besides the nodes.
pub(crate) struct PaintState<'a> {
    pub interaction: Interaction,
    /// It keeps its fill for hovering, to show what the open menu is about.
    pub menu_owner: Option<Id>,
    /// Mutable, since a field scrolls to keep its caret in view.
    pub editors: &'a mut Map<Id, Editor>,
    pub offsets: &'a ScrollOffsets,
    pub selection: Option<ListSelection>,
}

pub(crate) struct Painter<'a, Message> {
    context: Context,
    colors: SystemColors,
    state: PaintState<'a>,
    scene: Scene,
    images: Vec<ImageQuad>,
    targets: Targets<Message>,
    relayout_at: Option<Time>,
}

pub(crate) struct Painted<Message> {
    pub scene: Scene,
    pub images: Vec<ImageQuad>,
    pub targets: Targets<Message>,
    /// When painting the same nodes again will no longer do.
    pub relayout_at: Option<Time>,
}

impl<'a, Message: Clone> Painter<'a, Message> {
    /// It paints over the last frame's `bottom` layer and `targets`, whose memory is of about the right size.
    pub(crate) fn new(
        context: Context,
        colors: SystemColors,
        state: PaintState<'a>,
        mut bottom: Layer,
        mut targets: Targets<Message>,
    ) -> Self {
        bottom.quads.clear();
        bottom.texts.clear();
        targets.clear();
        let scene = Scene {
            background: colors.background,
            scale: context.environment.scale,
            layers: vec![bottom],
            next_wake: None,
        };
        Self { context, colors, state, scene, images: Vec::new(), targets, relayout_at: None }
    }

    /// Paints a tree that fills the window, over what was painted before.
    pub(crate) fn root(&mut self, root: &Node<Message>) {
        self.relayout_at = earliest(self.relayout_at, root.expires);
        let window = Inherited {
            origin: Point::default(),
            clip: Rect::of_size(self.context.environment.viewport),
            opacity: 1.0,
            layer: 0,
            takes_input: true,
            list: None,
            has_columns: false,
            scroller: None,
            menu_owner: None,
            focus_home: None,
            row: None,
            sideways: None,
        };
        self.node(root, window);
    }

    pub(crate) fn finish(self) -> Painted<Message> {
        let Self { mut scene, mut images, mut targets, relayout_at, .. } = self;
        scene.next_wake = earliest(scene.next_wake, relayout_at);
        targets.sort_by_layer();
        images.sort_by_key(|image| image.layer);
        Painted { scene, images, targets, relayout_at }
    }

    fn node<'n>(&mut self, node: &'n Node<Message>, inherited: Inherited<'n>) {
        let mut outside = self.enter(node, inherited);
        let rect = node.rect.translate(outside.origin);
        if !node.semantics.menu.is_empty() && outside.takes_input {
            outside.menu_owner = Some(node.id);
            self.targets.push_menu_area(node.id, rect.intersection(outside.clip), outside.layer);
        }
        let is_focusable_list = matches!(&node.content, Content::List(viewport) if viewport.takes_focus);
        outside.focus_home =
            is_focusable_list.then_some(node.id).or(node.semantics.focus_home).or(outside.focus_home);
        self.register(node, rect, outside);
        self.background(node, rect, outside);
        let mut inside = outside;
        if node.style.clips {
            inside.clip = outside.clip.intersection(rect);
        }
        if let Some(id) = node.style.sideways {
            self.register_sideways(id, node, rect, outside);
            inside.sideways = Some(id);
        }
        match &node.content {
            Content::Box(children) if node.style.scrolls => self.scroll_box(node, children, rect, inside),
            Content::Box(children) => self.children(node, children, rect, inside),
            Content::Text(paragraph, color) => {
                self.spans(node.id, paragraph, rect.origin(), *color, inside);
                if let Some(part) = node.semantics.part {
                    self.selectable(part, paragraph, rect, inside);
                }
                self.text(paragraph, rect.origin(), *color, inside);
            }
            Content::Field(field, paragraph) => self.field(node, field, paragraph, rect, inside),
            Content::Image(image, fit) => self.image(node, image, *fit, rect, inside),
            Content::Plot(plot) => self.plot(plot, rect.origin(), inside),
            Content::List(viewport) => self.list(node, viewport, rect, inside),
        }
        if node.semantics.on_activate.is_some() || node.style.scrolls || is_focusable_list {
            self.ring(node.id, rect, node.style.radii, outside);
        }
    }

    fn children<'n>(
        &mut self,
        node: &Node<Message>,
        children: &'n [Node<Message>],
        rect: Rect,
        here: Inherited<'n>,
    ) {
        let origin = rect.origin() - self.snapped(self.state.offsets.of(node));
        for child in children {
            self.node(child, Inherited { origin, ..here });
        }
        for child in children {
            if let Some(splitter) = &child.semantics.splitter {
                self.splitter_handle(child, splitter.divider, Inherited { origin, ..here });
            }
        }
    }

    fn scroll_box<'n>(
        &mut self,
        node: &Node<Message>,
        children: &'n [Node<Message>],
        rect: Rect,
        outside: Inherited<'n>,
    ) {
        let here = Inherited { scroller: Some(node.id), ..outside };
        let first_area = self.targets.areas.len();
        self.children(node, children, rect, here);
        // A list draws these itself, since its rows may share one.
        if here.list.is_none() {
            self.sideways_scrollbars(first_area, here);
        }
        if let Some(shown) = self.state.offsets.scroll_box(node).and_then(ScrollBoxState::shown) {
            self.scrollbar(node.id, &shown, rect, here);
        }
    }

    fn list<'n>(
        &mut self,
        node: &Node<Message>,
        viewport: &'n Viewport<Message>,
        rect: Rect,
        outside: Inherited<'n>,
    ) {
        let origin = rect.origin() - self.snapped(self.state.offsets.of(node));
        let here = Inherited {
            origin,
            list: Some(node.id),
            has_columns: viewport.has_columns,
            scroller: Some(node.id),
            ..outside
        };
        let first_area = self.targets.areas.len();
        for row in &viewport.rows {
            self.relayout_at = earliest(self.relayout_at, row.node.expires);
            let origin = origin + self.snapped(Point::new(0.0, row.top));
            let marks = (row.item, row.row, row.highlights.as_slice());
            let layer = if row.is_pinned { self.add_layer() } else { here.layer };
            self.node(&row.node, Inherited { origin, layer, row: Some(&marks), ..here });
        }
        if let Some(overlay) = &viewport.away_from_end {
            self.node(overlay, here);
        }
        self.sideways_scrollbars(first_area, here);
        if let Some(shown) = &viewport.shown {
            self.scrollbar(node.id, shown, rect, here);
        }
    }

    fn plot(&mut self, plot: &PlotLayout<Message>, origin: Point, here: Inherited) {
        for Shape { rect, color, radius } in &plot.shapes {
            let rect = rect.translate(origin);
            self.quad(Quad { rect, fill: *color, radii: [*radius; 4], ..Quad::default() }, here);
        }
        for (offset, paragraph, color) in &plot.labels {
            self.text(paragraph, origin + *offset, *color, here);
        }
    }

    /// Rounds a scroll offset to whole device pixels, so that the parts of what scrolls do not
    /// shiver against each other.
    fn snapped(&self, offset: Point) -> Point {
        let scale = self.scene.scale;
        Point::new(snap(offset.x, scale) / scale, snap(offset.y, scale) / scale)
    }

    fn add_layer(&mut self) -> usize {
        self.scene.layers.push(Layer::default());
        self.scene.layers.len() - 1
    }

    /// Applies a node's layer and animations.
    fn enter<'n>(&mut self, node: &Node<Message>, mut here: Inherited<'n>) -> Inherited<'n> {
        let Context { now, environment } = self.context;
        if let Some(fade) = node.style.fade {
            let presence =
                if environment.reduced_motion { f32::from(fade.entering) } else { fade.presence(now) };
            here.opacity *= presence;
            here.origin.y += fade.shift * (1.0 - presence);
            here.takes_input &= fade.entering;
            if fade.is_running(now) && !environment.reduced_motion {
                self.wake_at(now);
            }
        }
        let is_on_screen = !node.rect.translate(here.origin).intersection(here.clip).is_empty();
        if node.style.pulses && is_on_screen && !environment.reduced_motion {
            let phase = now.0.rem_euclid(PULSE_PERIOD_MS) as f32 / PULSE_PERIOD_MS as f32;
            here.opacity *= 0.7 + 0.3 * (phase * TAU).cos();
            self.wake_at(now + PULSE_FRAME);
        }
        if node.style.stacking != Stacking::Inline {
            here.layer = self.add_layer();
        }
        if node.style.stacking == Stacking::Modal && here.takes_input {
            self.targets.begin_modal(node.id);
            here.menu_owner = None;
        }
        here
    }

    fn register(&mut self, node: &Node<Message>, rect: Rect, here: Inherited) {
        let semantics = &node.semantics;
        let action = match (&node.content, semantics.activation()) {
            (Content::List(viewport), _) => Action::List {
                takes_keys: viewport.takes_keys,
                takes_focus: viewport.takes_focus,
                shown: viewport.shown.clone().unwrap_or(0.0..1.0),
            },
            (Content::Field(..), _) => return,
            (Content::Plot(plot), _) => Action::Plot(Rc::clone(&plot.on_gesture)),
            _ if let Some(state) = self.state.offsets.scroll_box(node) => {
                Action::ScrollBox { offset: state.offset(), overflows: state.range() > 0.0 }
            }
            _ if let Some(splitter) = &semantics.splitter => Action::Splitter(splitter.clone()),
            (_, Some(message)) => Action::Activate {
                message: Rc::clone(message),
                focusable: semantics.role == Some(Role::Button),
                skips_tab: semantics.skips_tab,
                discloses: semantics.expanded.is_some(),
                is_deliberate: semantics.is_deliberate,
            },
            (_, None) if semantics.blocks_pointer => Action::Block,
            (_, None) => return,
        };
        self.target(node.id, rect, action, here);
    }

    fn target(&mut self, id: Id, rect: Rect, action: Action<Message>, here: Inherited) {
        if here.takes_input {
            let visible = rect.intersection(here.clip);
            self.targets.push(Target {
                id,
                rect,
                visible,
                layer: here.layer,
                list: here.list,
                scroller: here.scroller,
                menu_owner: here.menu_owner,
                focus_home: here.focus_home,
                action,
            });
        }
    }
}
