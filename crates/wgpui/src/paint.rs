//! Turns laid-out nodes into a scene, and notes what can be pointed at.

mod field;
mod scrollbar;
mod selectable;
mod sideways;
mod target;

use std::f32::consts::TAU;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

pub(crate) use scrollbar::Scrollbar;
pub(crate) use selectable::Passage;
pub(crate) use sideways::Strip;
pub(crate) use target::{Action, Target, Targets};

use crate::editor::Editor;
use crate::geometry::snap;
use crate::id::Map;
use crate::style::Stacking;
use crate::text::FILL_PADDING;
use crate::time::earliest;
use crate::tree::{Content, Node};
use crate::{
    Color, Context, Edges, Highlight, Id, ItemKey, Layer, Mark, Paragraph, Point, Quad, Rect, Role, Scene,
    Shape, TextRun, Time,
};

const PULSE_PERIOD_MS: i64 = 1_400;
/// A pulse is slow enough to look smooth at 15 frames a second.
const PULSE_FRAME: Duration = Duration::from_millis(67);
const FOCUS_RING_WIDTH: f32 = 2.0;
/// How far glyphs may reach out of their paragraph. A tower of combining marks ends there.
const OVERHANG: f32 = 6.0;

/// The colours of what the toolkit draws by itself.
#[derive(Clone, Copy, Debug)]
pub struct SystemColors {
    /// Behind everything.
    pub background: Color,
    /// The focus ring and the caret.
    pub accent: Color,
    /// Behind selected text.
    pub selection: Color,
    /// Around and behind what a search found.
    pub highlight: Color,
    /// A scrollbar's thumb.
    pub scrollbar: Color,
}

/// Where the user's attention is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Attention {
    pub hovered: Option<Id>,
    pub focused: Option<Id>,
    /// The ring shows only after the keyboard moved the focus.
    pub shows_ring: bool,
}

/// What a node inherits from those above it.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    origin: Point,
    clip: Rect,
    opacity: f32,
    layer: usize,
    takes_input: bool,
    list: Option<Id>,
    row: Option<(ItemKey, usize, &'a [Highlight])>,
    sideways: Option<Id>,
}

/// What painting reads, besides the nodes.
pub(crate) struct Memory<'a> {
    pub attention: Attention,
    pub editors: &'a mut Map<Id, Editor>,
    pub sideways: &'a Map<Id, f32>,
    pub selected: Option<(Id, Range<Mark>)>,
}

pub(crate) struct Painter<'a, Message> {
    context: Context,
    colors: SystemColors,
    attention: Attention,
    editors: &'a mut Map<Id, Editor>,
    sideways: &'a Map<Id, f32>,
    selected: Option<(Id, Range<Mark>)>,
    scene: Scene,
    targets: Targets<Message>,
    relayout_at: Option<Time>,
}

pub(crate) struct Painted<Message> {
    pub scene: Scene,
    pub targets: Targets<Message>,
    /// When painting the same nodes again will no longer do.
    pub relayout_at: Option<Time>,
}

impl<'a, Message: Clone> Painter<'a, Message> {
    pub(crate) fn paint(
        root: &Node<Message>,
        context: Context,
        colors: SystemColors,
        Memory { attention, editors, sideways, selected }: Memory<'a>,
    ) -> Painted<Message> {
        let scene = Scene {
            background: colors.background,
            scale: context.environment.scale,
            layers: vec![Layer::default()],
            next_wake: None,
        };
        let targets = Targets::default();
        let mut painter = Self {
            context,
            colors,
            attention,
            editors,
            sideways,
            selected,
            scene,
            targets,
            relayout_at: root.expires,
        };
        let clip = Rect::of_size(context.environment.viewport);
        painter.node(
            root,
            Inherited {
                origin: Point::default(),
                clip,
                opacity: 1.0,
                layer: 0,
                takes_input: true,
                list: None,
                row: None,
                sideways: None,
            },
        );
        let Self { mut scene, mut targets, relayout_at, .. } = painter;
        scene.next_wake = earliest(scene.next_wake, relayout_at);
        targets.sort_by_layer();
        Painted { scene, targets, relayout_at }
    }

    fn node<'n>(&mut self, node: &'n Node<Message>, inherited: Inherited<'n>) {
        let mut here = self.enter(node, inherited);
        let rect = node.rect.translate(here.origin);
        self.register(node, rect, here);
        self.background(node, rect, here);
        let outside = here;
        if node.look.clips {
            here.clip = here.clip.intersection(rect);
        }
        match &node.content {
            Content::Box(_) => {}
            Content::Text(paragraph, color) => {
                self.spans(node.id, paragraph, rect.origin(), *color, here);
                if let Some(part) = node.semantics.part {
                    self.passage(part, paragraph, rect, here);
                }
                self.text(paragraph, rect.origin(), *color, here);
            }
            Content::Field(field, paragraph) => self.field(node, field, paragraph, rect, here),
            Content::Plot(plot) => {
                for Shape { rect: shape, color, radius } in &plot.shapes {
                    let rect = shape.translate(rect.origin());
                    self.quad(Quad { rect, fill: *color, radii: [*radius; 4], ..Quad::default() }, here);
                }
                for (origin, paragraph, color) in &plot.labels {
                    self.text(paragraph, Point::new(rect.x + origin.x, rect.y + origin.y), *color, here);
                }
            }
            Content::List(viewport) => {
                here.list = Some(node.id);
                let expiries = viewport.rows.iter().filter_map(|row| row.node.expires);
                self.relayout_at = expiries.chain(self.relayout_at).min();
            }
        }
        let slid = node.look.sideways.map_or(0.0, |id| self.strip(id, node, rect, outside));
        here.sideways = node.look.sideways.or(here.sideways);
        let strips_before = self.targets.strips.len();
        let rows = if let Content::List(viewport) = &node.content { viewport.rows.as_slice() } else { &[] };
        for (index, (top, child)) in node.children().enumerate() {
            // Whole device pixels, so that a row's parts do not shiver against each other as it scrolls.
            let [slid, top] = [slid, top].map(|shift| snap(shift, self.scene.scale) / self.scene.scale);
            let row = rows.get(index).map(|row| (row.item, row.row, row.highlights.as_slice())).or(here.row);
            self.node(child, Inherited { origin: Point::new(rect.x - slid, rect.y + top), row, ..here });
        }
        if let Content::List(viewport) = &node.content {
            self.strip_scrollbars(strips_before, here);
            self.scrollbar(node.id, viewport, rect, here);
        }
        if node.semantics.on_activate.is_some() {
            self.ring(node.id, rect, node.look.radii, outside);
        }
    }

    fn ring(&mut self, id: Id, rect: Rect, radii: [f32; 4], here: Inherited) {
        if self.attention.shows_ring && self.attention.focused == Some(id) {
            let ring = |rect, width, border_color| Quad {
                rect,
                border: Edges::all(width),
                border_color,
                radii,
                ..Quad::default()
            };
            // The inner line sets the ring off from a control that has its colour.
            self.quad(ring(rect, FOCUS_RING_WIDTH + 1.0, self.colors.background), here);
            self.quad(ring(rect, FOCUS_RING_WIDTH, self.colors.accent), here);
        }
    }

    /// Applies a node's layer and animations.
    fn enter<'n>(&mut self, node: &Node<Message>, mut here: Inherited<'n>) -> Inherited<'n> {
        let Context { now, environment } = self.context;
        if let Some(fade) = node.look.fade {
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
        if node.look.pulses && is_on_screen && !environment.reduced_motion {
            let phase = now.0.rem_euclid(PULSE_PERIOD_MS) as f32 / PULSE_PERIOD_MS as f32;
            here.opacity *= 0.7 + 0.3 * (phase * TAU).cos();
            self.wake_at(now + PULSE_FRAME);
        }
        if node.look.stacking != Stacking::Inline {
            here.layer = self.scene.layers.len();
            self.scene.layers.push(Layer::default());
        }
        if node.look.stacking == Stacking::Modal && here.takes_input {
            self.targets.begin_modal(node.id);
        }
        here
    }

    fn register(&mut self, node: &Node<Message>, rect: Rect, here: Inherited) {
        let semantics = &node.semantics;
        let action = match (&node.content, &semantics.on_activate) {
            (Content::List(viewport), _) => Action::Scroll { takes_keys: viewport.takes_keys },
            (Content::Field(..), _) => return,
            (Content::Plot(plot), _) => Action::Plot(Rc::clone(&plot.on_gesture)),
            (_, Some(message)) => Action::Activate {
                message: message.clone(),
                focusable: semantics.role == Some(Role::Button),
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
            self.targets.push(Target { id, rect, visible, layer: here.layer, list: here.list, action });
        }
    }

    fn background(&mut self, node: &Node<Message>, rect: Rect, here: Inherited) {
        let look = &node.look;
        if let Some(shadow) = look.shadow {
            let rect = rect.translate(Point::new(0.0, shadow.drop));
            self.quad(
                Quad { rect, fill: shadow.color, radii: look.radii, blur: shadow.blur, ..Quad::default() },
                here,
            );
        }
        let fill = look
            .hover_background
            .filter(|_| self.attention.hovered == Some(node.id))
            .unwrap_or(look.background);
        let has_focus =
            |_: &Color| self.attention.focused.is_some_and(|focused| node.find(focused).is_some());
        let border_color = look.focus_border_color.filter(has_focus).unwrap_or(look.border_color);
        self.quad(
            Quad { rect, fill, border: look.border, border_color, radii: look.radii, ..Quad::default() },
            here,
        );
    }

    fn spans(&mut self, id: Id, paragraph: &Paragraph, origin: Point, color: Color, here: Inherited) {
        for (span, line) in paragraph.span_boxes() {
            let line = line.translate(origin);
            let color = span.style.color.unwrap_or(color);
            let rule =
                |fraction: f32| Rect::new(line.x, (line.y + line.height * fraction).round(), line.width, 1.0);
            if let Some(fill) = span.style.background {
                let rect = Rect::new(
                    line.x - FILL_PADDING,
                    line.y + 2.0,
                    line.width + FILL_PADDING,
                    line.height - 3.0,
                );
                self.quad(Quad { rect, fill, radii: [4.0; 4], ..Quad::default() }, here);
            }
            if span.style.struck {
                self.fill(rule(0.55), color, here);
            }
            if let Some(link) = &span.style.link {
                let id = id.child(span.range.start);
                let opacity = if self.attention.hovered == Some(id) { 1.0 } else { 0.4 };
                self.fill(rule(0.82), color.opacity(opacity), here);
                self.ring(id, line.expand(FOCUS_RING_WIDTH + 1.0), [4.0; 4], here);
                self.target(id, line, Action::Link(link.to_string()), here);
            }
        }
    }

    fn text(&mut self, paragraph: &Rc<Paragraph>, origin: Point, color: Color, here: Inherited) {
        let extent = Rect::of_size(paragraph.extent()).translate(origin);
        if extent.intersection(here.clip).is_empty() {
            return;
        }
        let scale = self.scene.scale;
        self.scene.layers[here.layer].texts.push(TextRun {
            paragraph: Rc::clone(paragraph),
            origin: Point::new(snap(origin.x, scale), snap(origin.y, scale)),
            clip: here.clip.intersection(extent.expand(OVERHANG)).to_physical(scale),
            color: color.opacity(here.opacity),
        });
    }

    fn fill(&mut self, rect: Rect, fill: Color, here: Inherited) {
        self.quad(Quad { rect, fill, ..Quad::default() }, here);
    }

    /// Adds a quad that is given in logical pixels.
    fn quad(&mut self, quad: Quad, here: Inherited) {
        let is_invisible = !quad.fill.is_visible() && !quad.border_color.is_visible();
        if is_invisible || quad.rect.expand(quad.blur).intersection(here.clip).is_empty() {
            return;
        }
        let scale = self.scene.scale;
        // As in a browser: a border is whole pixels wide, and never vanishes.
        let width = |logical: f32| if logical > 0.0 { (logical * scale).floor().max(1.0) } else { 0.0 };
        let Edges { top, right, bottom, left } = quad.border;
        let rect = quad.rect.to_physical(scale);
        self.scene.layers[here.layer].quads.push(Quad {
            rect,
            clip: here.clip.to_physical(scale),
            fill: quad.fill.opacity(here.opacity),
            border: Edges { top: width(top), right: width(right), bottom: width(bottom), left: width(left) },
            border_color: quad.border_color.opacity(here.opacity),
            radii: quad.radii.map(|radius| (radius * scale).min(rect.width.min(rect.height) / 2.0)),
            blur: quad.blur * scale,
        });
    }

    fn wake_at(&mut self, time: Time) {
        self.scene.next_wake = earliest(self.scene.next_wake, Some(time));
    }
}
