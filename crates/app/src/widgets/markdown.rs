//! One block of Markdown.

use autopilot_model::markdown::{Block, Content, Inline, Marker, Piece};
use wgpui::{Color, Edges, Role, Span, SpanStyle, TextStyle, Weight, column, row, text};

use super::{Element, icon};
use crate::icon::Icon;
use crate::theme::{Theme, radius, space};

const LIST_INDENT: f32 = space::XL;

/// The space between `block` and the one before it.
pub(crate) fn gap_before(block: &Block) -> f32 {
    match block.content {
        _ if block.continues => 0.0,
        Content::Heading(..) => space::L,
        Content::Paragraph(_) if block.list_depth > 0 => space::XS,
        _ => space::S,
    }
}

pub(crate) fn block(block: &Block, style: TextStyle, theme: &Theme) -> Element<'static> {
    let style = if block.quote_depth > 0 { style.color(theme.muted) } else { style };
    let mut element = match &block.content {
        Content::Paragraph(content) => inline(content, style, theme),
        Content::Heading(level, content) => {
            let style = match level {
                1 => theme.display(),
                2 => theme.title(),
                _ => style.weight(Weight::Semibold),
            };
            inline(content, style, theme).role(Role::Heading)
        }
        Content::Code(lines, piece) => {
            let end = |is_end: bool| if is_end { space::S } else { 0.0 };
            let padding =
                Edges { top: end(piece.is_first), bottom: end(piece.is_last), ..Edges::xy(space::M, 0.0) };
            framed(column(), *piece, theme.hairline)
                .background(theme.app)
                .padding(padding)
                .child(text(lines, theme.code()))
        }
        Content::TableRow { cells, is_header, piece } => table_row(cells, *is_header, *piece, theme),
        Content::Rule => {
            column().padding(Edges::xy(0.0, space::S)).child(row().height(1.0).background(theme.hairline))
        }
    };
    if block.list_depth > 0 {
        let gutter =
            row().width(f32::from(block.list_depth) * LIST_INDENT).height(style.line_height).justify_end();
        let gutter = gutter
            .padding(Edges { right: space::S, ..Edges::ZERO })
            .children(block.marker.map(|kind| marker(kind, style, theme)));
        element = row().align_start().child(gutter).child(element.grow());
    }
    for _ in 0..block.quote_depth {
        let bar = Edges { left: 2.0, ..Edges::ZERO };
        element = column()
            .border(bar, theme.field_border)
            .padding(Edges { left: space::M, ..Edges::ZERO })
            .child(element);
    }
    element
}

/// One row's part of a rounded box that spans several.
pub(crate) fn framed(element: Element<'static>, piece: Piece, color: Color) -> Element<'static> {
    let (top, bottom) = (f32::from(piece.is_first), f32::from(piece.is_last));
    element
        .border(Edges { top, bottom, ..Edges::all(1.0) }, color)
        .radii(top * radius::CONTROL, bottom * radius::CONTROL)
}

fn marker(marker: Marker, style: TextStyle, theme: &Theme) -> Element<'static> {
    match marker {
        Marker::Bullet => {
            row().width(space::M).center().child(row().square(space::XS).radius(2.0).background(theme.faint))
        }
        Marker::Number(number) => text(format!("{number}."), style.color(theme.faint).tabular()),
        Marker::Task(true) => {
            row().role(Role::Image).label("done").child(icon(Icon::SquareCheck, theme.success))
        }
        Marker::Task(false) => row().role(Role::Image).label("to do").child(icon(Icon::Square, theme.faint)),
    }
}

fn table_row(cells: &[Inline], is_header: bool, piece: Piece, theme: &Theme) -> Element<'static> {
    let style = if is_header { theme.label() } else { theme.control() };
    let cell = |content| {
        column().grow().padding(Edges::xy(space::M, space::XS)).child(inline(content, style, theme))
    };
    framed(row().align_start().clip(), piece, theme.hairline)
        .border(Edges { top: f32::from(piece.is_first), ..Edges::all(1.0) }, theme.hairline)
        .when(is_header, |line| line.background(theme.raised))
        .children(cells.iter().map(cell))
}

fn inline(inline: &Inline, style: TextStyle, theme: &Theme) -> Element<'static> {
    let spans = inline.spans.iter().map(|(range, emphasis)| Span {
        range: range.clone(),
        style: SpanStyle {
            weight: emphasis.strong.then_some(Weight::Semibold),
            italic: emphasis.italic,
            code: emphasis.code,
            struck: emphasis.struck,
            color: emphasis.link.is_some().then_some(theme.accent),
            background: emphasis.code.then_some(theme.text.opacity(0.08)),
            link: emphasis.link.clone(),
        },
    });
    text(&inline.text, style).spans(spans.collect())
}
