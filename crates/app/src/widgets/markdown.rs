//! One block of Markdown.

use std::sync::Arc;

use autopilot_model::code::Code;
use autopilot_model::markdown::{Alert, Alignment, Block, Content, Inline, Marker, Piece};
use wgpui::{Align, Color, Edges, Id, Role, Span, SpanStyle, TextStyle, Weight, column, row, text};

use super::button::Button;
use super::code;
use super::label::icon;
use super::layout::spacer;
use crate::icon::Icon;
use crate::theme::{Theme, radius, space, strength};
use crate::view::{Element, Look};

const NARROWEST_COLUMN: f32 = 112.0;
const LIST_INDENT: f32 = space::XL;

/// The space between `block` and the one before it.
pub(crate) fn gap_before(block: &Block) -> f32 {
    if continues_quote(block) { 0.0 } else { gap(block) }
}

/// Its gap is then beside the quote's bar, so that the bar is unbroken.
fn continues_quote(block: &Block) -> bool {
    block.quote_depth > 0 && block.has_sibling_before
}

fn gap(block: &Block) -> f32 {
    match block.content {
        _ if block.continues => 0.0,
        Content::Heading(..) => space::L,
        Content::Paragraph(_) if block.list_depth > 0 && block.has_sibling_before => space::XS,
        _ => space::S,
    }
}

/// `document` names what the block is part of, so that the rows of one table or one piece of code scroll as one.
pub(crate) fn block<M>(
    block: &Block,
    style: TextStyle,
    document: Id,
    on_copy: fn(Arc<str>) -> M,
    look: Look,
) -> Element<'static, M> {
    let theme = look.theme;
    let strip = document.child(block.source_start);
    let style = if block.quote_depth > 0 { style.color(theme.muted) } else { style };
    let mut element = match &block.content {
        Content::Paragraph(content) => inline(content, style, theme).selectable(0),
        Content::Heading(level, content) => {
            let style = match level {
                1 => theme.display(),
                2 => theme.title(),
                _ => style.weight(Weight::Semibold),
            };
            inline(content, style, theme).selectable(0).role(Role::Heading)
        }
        Content::Code(lines, piece) => code_row(lines, *piece, strip, on_copy, look),
        Content::TableRow { cells, is_header, piece } => table_row(cells, *is_header, *piece, strip, theme),
        Content::Alert(kind) => alert(*kind, theme),
        Content::Rule => {
            column().padding(Edges::xy(0.0, space::S)).child(row().height(1.0).background(theme.hairline))
        }
    };
    if block.list_depth > 0 {
        let gutter = row()
            .width(f32::from(block.list_depth) * LIST_INDENT)
            .height(style.line_height)
            .children(block.marker.map(|kind| marker(kind, style, theme)));
        let parts = if matches!(&block.content, Content::Paragraph(words) if words.is_right_to_left()) {
            [element.grow(), gutter.padding(Edges { left: space::S, ..Edges::ZERO })]
        } else {
            [gutter.justify_end().padding(Edges { right: space::S, ..Edges::ZERO }), element.grow()]
        };
        element = row().align_start().children(parts);
    }
    if continues_quote(block) {
        element = column().padding(Edges { top: gap(block), ..Edges::ZERO }).child(element);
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
pub(crate) fn framed<M>(element: Element<'static, M>, piece: Piece, color: Color) -> Element<'static, M> {
    let top = f32::from(piece.is_first);
    let bottom = f32::from(piece.is_last);
    element
        .border(Edges { top, bottom, ..Edges::all(1.0) }, color)
        .radii(top * radius::CONTROL, bottom * radius::CONTROL)
}

fn marker<M>(marker: Marker, style: TextStyle, theme: &Theme) -> Element<'static, M> {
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

fn alert<M>(kind: Alert, theme: &Theme) -> Element<'static, M> {
    let (title, symbol, color) = match kind {
        Alert::Note => ("Note", Icon::Info, theme.accent),
        Alert::Tip => ("Tip", Icon::CircleCheck, theme.success),
        Alert::Important => ("Important", Icon::Bell, theme.accent),
        Alert::Warning => ("Warning", Icon::Warning, theme.warning),
        Alert::Caution => ("Caution", Icon::Ban, theme.danger),
    };
    row().gap(space::S).child(icon(symbol, color)).child(text(title, theme.label().color(color)))
}

fn code_row<M>(
    lines: &Code,
    piece: Piece,
    strip: Id,
    on_copy: fn(Arc<str>) -> M,
    look: Look,
) -> Element<'static, M> {
    let theme = look.theme;
    let bar = piece.is_first.then(|| {
        let copy = Button::new("Copy code", on_copy(lines.whole().clone())).icon_only(Icon::Copy);
        row()
            .padding(Edges { left: space::M, top: 2.0, right: 2.0, bottom: 0.0 })
            .child(text(lines.language(), theme.metadata()))
            .child(spacer())
            .child(copy.view(look))
    });
    let padding = Edges { bottom: if piece.is_last { space::M } else { 0.0 }, ..Edges::ZERO };
    let lines = row()
        .scroll_sideways(strip)
        .padding(padding)
        .child(code::colored(lines, theme.code(), theme).unwrapped());
    framed(column(), piece, theme.hairline)
        .background(theme.app)
        .children(bar)
        .child(column().padding(Edges::xy(space::M, 0.0)).child(lines))
}

/// Columns are equally wide, so that no row that streams in moves those above it.
fn table_row<M>(
    cells: &[(Inline, Alignment)],
    is_header: bool,
    piece: Piece,
    strip: Id,
    theme: &Theme,
) -> Element<'static, M> {
    let style = if is_header { theme.label() } else { theme.control() };
    let cell = |(index, (content, alignment)): (usize, &(Inline, Alignment))| {
        let words = inline(content, style, theme).selectable(index);
        let words = match alignment {
            Alignment::Start => words,
            Alignment::Center => words.align_text(Align::Center),
            Alignment::End => words.align_text(Align::Right),
        };
        column().grow().min_width(NARROWEST_COLUMN).padding(Edges::xy(space::M, space::XS)).child(words)
    };
    framed(row().align_start().scroll_sideways(strip), piece, theme.hairline)
        .border(Edges { top: f32::from(piece.is_first), ..Edges::all(1.0) }, theme.hairline)
        .when(is_header, |line| line.background(theme.raised))
        .children(cells.iter().enumerate().map(cell))
}

fn inline<M>(inline: &Inline, style: TextStyle, theme: &Theme) -> Element<'static, M> {
    let spans = inline.spans.iter().map(|(range, emphasis)| Span {
        range: range.clone(),
        style: SpanStyle {
            weight: emphasis.strong.then_some(Weight::Semibold),
            italic: emphasis.italic,
            code: emphasis.code,
            struck: emphasis.struck,
            color: emphasis.link.is_some().then_some(theme.accent),
            background: emphasis.code.then_some(theme.text.opacity(strength::CODE)),
            link: emphasis.link.clone(),
        },
    });
    text(&inline.text, style)
        .spans(spans.collect())
        .when(inline.is_right_to_left(), |words| words.align_text(Align::Right))
}
