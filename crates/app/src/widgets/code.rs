//! Text in a fixed-width font: code, output, a request's arguments, and the lines of a diff.

use std::ops::Range;

use autopilot_model::call::diff::{Change, Line};
use autopilot_model::call::exact::Exact;
use autopilot_model::code::{Code, Ink};
use wgpui::{Color, Edges, Span, SpanStyle, TextStyle, row, text};

use super::Element;
use crate::theme::{Theme, space};

const NUMBER_WIDTH: f32 = 32.0;

/// In the colours of its language or its terminal.
pub(crate) fn colored(code: &Code, style: TextStyle, theme: &Theme) -> Element<'static> {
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
pub(crate) fn exact(content: &Exact, style: TextStyle, theme: &Theme) -> Element<'static> {
    marked(content, &[], Color::TRANSPARENT, style, theme)
}

fn marked(
    content: &Exact,
    words: &[Range<usize>],
    tint: Color,
    style: TextStyle,
    theme: &Theme,
) -> Element<'static> {
    let hidden = SpanStyle {
        color: Some(theme.danger),
        background: Some(theme.danger.opacity(0.2)),
        ..SpanStyle::default()
    };
    // Spans may not overlap, and a hidden character matters more than a changed word.
    let spans = if content.hidden.is_empty() {
        (words, SpanStyle { background: Some(tint), ..SpanStyle::default() })
    } else {
        (&content.hidden[..], hidden)
    };
    text(&content.text, style)
        .selectable(0)
        .spans(spans.0.iter().map(|range| Span { range: range.clone(), style: spans.1.clone() }).collect())
}

pub(crate) fn diff_line(line: &Line, theme: &Theme) -> Element<'static> {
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
        .when(line.change != Change::Kept, |line| line.background(color.opacity(0.12)))
        .children(number)
        .child(text(sign, theme.code().color(color)).width(space::S))
        .child(
            marked(&line.text, &line.changed_words, color.opacity(0.28), theme.code().color(ink), theme)
                .grow(),
        )
}

/// A command to run in a terminal, with a button that copies it.
pub(crate) fn snippet(command: &str, look: super::Look) -> Element<'static> {
    let theme = look.theme;
    row()
        .align_start()
        .gap(space::S)
        .padding(Edges { left: space::M, ..Edges::all(space::S) })
        .background(theme.app)
        .border(Edges::all(1.0), theme.hairline)
        .radius(crate::theme::radius::CONTROL)
        .child(wgpui::column().grow().padding(Edges::xy(0.0, space::XS)).child(text(command, theme.code())))
        .child(
            super::Button::new("Copy command", autopilot_model::Message::Copy(command.into()))
                .icon_only(crate::icon::Icon::Copy)
                .view(look),
        )
}
