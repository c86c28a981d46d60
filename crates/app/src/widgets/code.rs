//! Text in a fixed-width font: code, output, a request's arguments, and the lines of a diff.

use std::ops::Range;
use std::sync::Arc;

use autopilot_model::call::diff::{Change, Line};
use autopilot_model::call::exact::Exact;
use autopilot_model::code::{Code, Ink};
use wgpui::{Color, Edges, Span, SpanStyle, TextStyle, column, row, text};

use super::button::Button;
use crate::icon::Icon;
use crate::theme::{Theme, radius, space, strength};
use crate::view::{Element, Look};

const NUMBER_WIDTH: f32 = 32.0;

/// The width of this many characters of the code font.
pub(crate) fn width_of(characters: usize, theme: &Theme) -> f32 {
    const WIDTH_OVER_SIZE: f32 = 0.6;
    (characters as f32 * theme.code().size * WIDTH_OVER_SIZE).ceil()
}

/// In the colours of its language or its terminal.
pub(crate) fn colored<M>(code: &Code, style: TextStyle, theme: &Theme) -> Element<'static, M> {
    let span = |(range, ink)| {
        let (color, background) = match ink {
            Ink::Syntax(token) => (Some(theme.token_color(token)), None),
            Ink::Terminal(wanted) => theme.terminal_colors(wanted),
        };
        Span { range, style: SpanStyle { color, background, ..SpanStyle::default() } }
    };
    text(code.text(), style).spans(code.inks().into_iter().map(span).collect()).selectable(0)
}

/// With its hidden characters in the danger colour, so that text which only looks like them differs.
pub(crate) fn exact<M>(content: &Exact, style: TextStyle, theme: &Theme) -> Element<'static, M> {
    marked(content, &[], Color::TRANSPARENT, style, theme)
}

fn marked<M>(
    content: &Exact,
    words: &[Range<usize>],
    tint: Color,
    style: TextStyle,
    theme: &Theme,
) -> Element<'static, M> {
    let hidden = SpanStyle {
        color: Some(theme.danger),
        background: Some(theme.danger.opacity(strength::HIDDEN_CHARACTER)),
        ..SpanStyle::default()
    };
    // Spans may not overlap, and a hidden character matters more than a changed word.
    let (ranges, span_style) = if content.hidden.is_empty() {
        (words, SpanStyle { background: Some(tint), ..SpanStyle::default() })
    } else {
        (&content.hidden[..], hidden)
    };
    text(&content.text, style)
        .selectable(0)
        .spans(ranges.iter().map(|range| Span { range: range.clone(), style: span_style.clone() }).collect())
}

pub(crate) fn diff_line<M>(line: &Line, theme: &Theme) -> Element<'static, M> {
    let (sign, color) = match line.change {
        Change::Kept => (" ", Color::TRANSPARENT),
        Change::Removed => ("-", theme.danger),
        Change::Added => ("+", theme.success),
    };
    let number = line.number.map(|number| {
        row()
            .min_width(NUMBER_WIDTH)
            .justify_end()
            .child(text(number.to_string(), theme.code().color(theme.faint)).decorative())
    });
    let ink = if line.change == Change::Kept { theme.muted } else { theme.text };
    row()
        .align_start()
        .gap(space::S)
        .padding(Edges::xy(space::XS, 0.0))
        .when(line.change != Change::Kept, |line| line.background(color.opacity(strength::WASH)))
        .children(number)
        .child(text(sign, theme.code().color(color)).width(space::S))
        .child(
            marked(
                &line.text,
                &line.changed_words,
                color.opacity(strength::CHANGED_WORD),
                theme.code().color(ink),
                theme,
            )
            .grow(),
        )
}

/// A command to run in a terminal, with a button that copies it.
pub(crate) fn snippet<M>(command: &str, on_copy: fn(Arc<str>) -> M, look: Look) -> Element<'static, M> {
    let theme = look.theme;
    row()
        .align_start()
        .gap(space::S)
        .padding(Edges { left: space::M, ..Edges::all(space::S) })
        .background(theme.app)
        .border(Edges::all(1.0), theme.hairline)
        .radius(radius::CONTROL)
        .child(column().grow().padding(Edges::xy(0.0, space::XS)).child(text(command, theme.code())))
        .child(Button::new("Copy command", on_copy(command.into())).icon_only(Icon::Copy).view(look))
}
