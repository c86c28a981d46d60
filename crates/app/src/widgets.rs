//! Small parts that every view is made of.

mod button;
pub(crate) mod code;
mod composer;
pub(crate) mod markdown;
mod option;

use autopilot_model::Message;
use autopilot_protocol::Timestamp;
use wgpui::{Color, Context, Edges, Family, Field, Id, Role, Size, TextStyle, column, field, row, text};

pub(crate) use button::Button;
pub(crate) use composer::composer;
pub(crate) use option::option;

use crate::icon::Icon;
use crate::theme::{Theme, radius, size, space};

pub(crate) type Element<'a> = wgpui::Element<'a, Message>;

/// Below this width the sidebar and the activity panel become drawers, and controls grow for fingers.
const NARROW_BELOW: f32 = 720.0;
const DIALOG_WIDTH: f32 = 400.0;
const TALLEST_DIALOG: f32 = 600.0;

/// All that a row's look depends on besides its content, so it is part of every row's revision.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Look {
    pub theme: &'static Theme,
    pub is_narrow: bool,
    utc_offset: i64,
    /// The user's present day, counted from the epoch.
    today: i64,
}

impl Look {
    pub(crate) fn new(theme: &'static Theme, utc_offset: i64, context: &Context) -> Self {
        let is_narrow = context.environment.viewport.width < NARROW_BELOW;
        Self { theme, is_narrow, utc_offset, today: day(Timestamp(context.now.0).shifted(utc_offset)) }
    }

    /// `height`, or a finger's on a narrow screen.
    pub(crate) fn target(self, height: f32) -> f32 {
        if self.is_narrow { size::TOUCH } else { height }
    }

    /// A moment in the user's time zone, with its date unless that is today.
    pub(crate) fn clock(self, moment: Timestamp) -> String {
        let local = self.local(moment);
        local.format(if day(local) == self.today { "%H:%M" } else { "%b %-d, %H:%M" })
    }

    /// The same, to the second.
    pub(crate) fn precise_clock(self, moment: Timestamp) -> String {
        self.clock(moment) + &moment.format(":%S")
    }

    /// The moment at which a clock in UTC reads as the user's does at `moment`.
    pub(crate) fn local(self, moment: Timestamp) -> Timestamp {
        moment.shifted(self.utc_offset)
    }
}

fn day(moment: Timestamp) -> i64 {
    moment.0.div_euclid(Timestamp::DAY)
}

pub(crate) fn icon(icon: Icon, color: Color) -> Element<'static> {
    text(icon.glyph(), TextStyle::new(size::ICON, size::ICON, color).family(Family::Icons))
        .square(size::ICON)
        .decorative()
}

/// One of several rows to go to or run, lit while it is the selected one. The caller gives it its size and content.
pub(crate) fn choice_row(
    label: impl Into<String>,
    is_selected: bool,
    message: Message,
    theme: &Theme,
) -> Element<'static> {
    row()
        .radius(radius::CONTROL)
        .background(if is_selected { theme.hover } else { Color::TRANSPARENT })
        .hover(theme.hover)
        .role(Role::Button)
        .label(label)
        .selected(is_selected)
        .on_activate(message)
}

/// A row of a page, as wide as prose.
pub(crate) fn page_row(content: Element<'static>) -> Element<'static> {
    column().padding(Edges::xy(space::L, 0.0)).child(column().centered_within(size::PROSE).child(content))
}

pub(crate) fn swatch(color: Color) -> Element<'static> {
    row().square(space::S).radius(2.0).background(color)
}

/// What a colour stands for.
pub(crate) fn legend(name: &str, color: Color, theme: &Theme) -> Element<'static> {
    row().gap(space::XS).child(swatch(color)).child(text(name, theme.metadata()))
}

/// Takes up the free space.
pub(crate) fn spacer() -> Element<'static> {
    row().grow()
}

/// A count that asks for attention.
pub(crate) fn badge(count: u64, theme: &Theme) -> Element<'static> {
    let label = if count > 99 { "99+".to_owned() } else { count.to_string() };
    let style = theme.metadata().weight(wgpui::Weight::Medium).color(theme.accent).tabular();
    row()
        .padding(Edges::xy(space::XS, 0.0))
        .radius(radius::CHIP)
        .background(theme.accent.opacity(0.16))
        .child(text(label, style))
}

/// A small heading over a group of rows.
pub(crate) fn caption(label: impl Into<String>, theme: &Theme) -> Element<'static> {
    text(label, theme.metadata().weight(wgpui::Weight::Medium)).role(Role::Heading)
}

/// The bar at the top of a view or a pane.
pub(crate) fn header<'a>(look: Look) -> Element<'a> {
    let padding = Edges { left: space::L, right: space::S, ..Edges::ZERO };
    row()
        .height(look.target(size::HEADER))
        .gap(space::S)
        .padding(padding)
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, look.theme.hairline)
}

/// A floating surface.
pub(crate) fn pane<'a>(label: &str, theme: &Theme) -> Element<'a> {
    column()
        .role(Role::Dialog)
        .label(label)
        .block_pointer()
        .background(theme.panel)
        .border(Edges::all(1.0), theme.hairline)
        .radius(radius::OVERLAY)
        .shadow(theme.shadow())
}

/// Dims and blocks all beneath it. A click on it sends `dismiss`.
pub(crate) fn backdrop<'a>(dismiss: Message, theme: &Theme) -> Element<'a> {
    column().cover().modal().background(theme.backdrop()).on_activate(dismiss)
}

/// A titled pane over everything, anchored at its top so that nothing moves when it grows.
pub(crate) fn dialog<'a>(
    title: &str,
    close: Message,
    content: impl IntoIterator<Item = Element<'a>>,
    viewport: Size,
    look: Look,
) -> Element<'a> {
    let theme = look.theme;
    let bar = header(look)
        .child(text(title, theme.prose().weight(wgpui::Weight::Semibold)).main_heading())
        .child(spacer())
        .child(Button::new("Close", close.clone()).icon_only(Icon::Cross).view(look));
    let pane = pane(title, theme).centered_within(DIALOG_WIDTH).shrink().clip().child(bar).children(content);
    let top = ((viewport.height - TALLEST_DIALOG) / 2.0).max(space::S).round();
    backdrop(close, theme).key(title).padding(Edges { top, ..Edges::all(space::S) }).child(pane)
}

/// An icon beside text that wraps.
pub(crate) fn notice(symbol: Icon, message: &str, style: TextStyle) -> Element<'static> {
    let mark = row().height(style.line_height).child(icon(symbol, style.color));
    row().align_start().gap(space::S).child(mark).child(text(message, style).grow())
}

/// What a view shows when it has nothing, and what to do about that.
pub(crate) fn empty_state<'a>(title: &str, advice: &str, theme: &Theme) -> Element<'a> {
    let heading = text(title, theme.display()).role(Role::Heading);
    column().gap(space::S).child(heading).child(text(advice, theme.prose().color(theme.muted)))
}

/// A one-line field with this design's styles. Other values are set on the result.
pub(crate) fn text_field(
    value: &str,
    placeholder: &str,
    on_change: impl Fn(String) -> Message + 'static,
    on_submit: Message,
    theme: &Theme,
) -> Field<Message> {
    Field {
        value: value.to_owned(),
        style: theme.prose(),
        placeholder: placeholder.to_owned(),
        placeholder_color: theme.faint,
        max_lines: 1,
        is_secret: false,
        autofocus: true,
        on_change: std::rc::Rc::new(on_change),
        on_submit,
        on_recall: None,
    }
}

/// A field's frame, holding the field between whatever is added before and after it.
pub(crate) fn field_frame<'a>(theme: &Theme) -> Element<'a> {
    row()
        .gap(space::S)
        .background(theme.raised)
        .border(Edges::all(1.0), theme.field_border)
        .focus_border(theme.accent)
        .radius(radius::CONTROL)
}

pub(crate) fn labelled_field<'a>(id: Id, label: &str, description: Field<Message>) -> Element<'a> {
    field(id, description).label(label).grow()
}

/// A field in its frame, one row tall.
pub(crate) fn compact_field<'a>(id: Id, label: &str, description: Field<Message>, look: Look) -> Element<'a> {
    let field = labelled_field(id, label, Field { style: look.theme.control(), ..description });
    field_frame(look.theme).height(look.target(size::ROW)).padding(Edges::xy(space::S, 0.0)).child(field)
}
