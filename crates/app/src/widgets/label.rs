//! Icons and short pieces of text.

use autopilot_model::words;
use autopilot_protocol::queue::QueueState;
use autopilot_protocol::review::LineCount;
use autopilot_protocol::rule::Effect;
use wgpui::{Color, Edges, Family, Role, Span, SpanStyle, TextStyle, Weight, column, row, text};

use crate::icon::Icon;
use crate::theme::{Theme, radius, size, space, strength};
use crate::view::Element;

pub(crate) fn icon<M>(icon: Icon, color: Color) -> Element<'static, M> {
    text(icon.glyph(), TextStyle::new(size::ICON, size::ICON, color).family(Family::Icons))
        .square(size::ICON)
        .decorative()
}

pub(crate) fn swatch<M>(color: Color) -> Element<'static, M> {
    row().square(space::S).radius(2.0).background(color)
}

/// What a colour stands for.
pub(crate) fn legend<M>(name: &str, color: Color, theme: &Theme) -> Element<'static, M> {
    row().gap(space::XS).child(swatch(color)).child(text(name, theme.metadata()))
}

/// A count that asks for attention.
pub(crate) fn badge<M>(count: u64, theme: &Theme) -> Element<'static, M> {
    let label = if count > 99 { "99+".to_owned() } else { count.to_string() };
    let style = theme.metadata().weight(Weight::Medium).color(theme.accent).tabular();
    row()
        .padding(Edges::xy(space::XS, 0.0))
        .radius(radius::CHIP)
        .background(theme.accent.opacity(strength::SELECTED))
        .child(text(label, style))
}

/// `+12 −3`, as one text, since a row of a list costs by its texts.
pub(crate) fn line_counts<M>(lines: LineCount, theme: &Theme) -> Element<'static, M> {
    let added = format!("+{}", words::compact(lines.added));
    let both = format!("{added} −{}", words::compact(lines.removed));
    let span = |range, count, color| Span {
        range,
        style: SpanStyle { color: (count > 0).then_some(color), ..SpanStyle::default() },
    };
    let spans = vec![
        span(0..added.len(), lines.added, theme.success),
        span(added.len()..both.len(), lines.removed, theme.danger),
    ];
    text(both, theme.metadata().tabular()).spans(spans)
}

/// Words that lead to a page on the web. They are plain text if `address` is anything else.
pub(crate) fn link<M>(words: &str, address: &str, style: TextStyle, theme: &Theme) -> Element<'static, M> {
    let is_web = address.starts_with("https://") || address.starts_with("http://");
    let linked = SpanStyle { color: Some(theme.accent), link: Some(address.into()), ..SpanStyle::default() };
    text(words, style).spans(Vec::from_iter(is_web.then_some(Span { range: 0..words.len(), style: linked })))
}

/// A small heading over a group of rows.
pub(crate) fn caption<M>(label: impl Into<String>, theme: &Theme) -> Element<'static, M> {
    text(label, theme.metadata().weight(Weight::Medium)).role(Role::Heading)
}

/// An icon beside text that wraps.
pub(crate) fn notice<M>(symbol: Icon, message: &str, style: TextStyle) -> Element<'static, M> {
    let mark = row().height(style.line_height).child(icon(symbol, style.color));
    row().align_start().gap(space::S).child(mark).child(text(message, style).grow())
}

/// A failure, which a screen reader says at once.
pub(crate) fn error_notice<M>(message: &str, style: TextStyle, theme: &Theme) -> Element<'static, M> {
    notice(Icon::Warning, message, style.color(theme.danger)).role(Role::Alert)
}

/// What a view shows when it has nothing, and what to do about that.
pub(crate) fn empty_state<'a, M>(title: &str, advice: &str, theme: &Theme) -> Element<'a, M> {
    let heading = text(title, theme.display()).role(Role::Heading);
    column().gap(space::S).child(heading).child(text(advice, theme.prose().color(theme.muted)))
}

/// The icon, the colour and the verb for what a rule does.
pub(crate) fn rule_mark(effect: Effect, theme: &Theme) -> (Icon, Color, &'static str) {
    match effect {
        Effect::Allow => (Icon::Check, theme.success, "Allow"),
        Effect::Deny => (Icon::Ban, theme.danger, "Deny"),
    }
}

pub(crate) fn queue_state_label(state: QueueState) -> &'static str {
    match state {
        QueueState::Waiting => "Queued",
        QueueState::Urgent => "Next",
        QueueState::Sent => "On its way",
        QueueState::Held => "Held",
        QueueState::Unconfirmed => "Unconfirmed",
    }
}

/// A few words after a title that may be long. The title gives way first.
pub(crate) fn aside<M>(words: Element<'_, M>) -> Element<'_, M> {
    row().max_width(size::ASIDE).child(words.ellipsis())
}
