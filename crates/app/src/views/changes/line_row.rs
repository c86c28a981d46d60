//! A line of a diff, or two side by side.

use std::ops::Range;

use autopilot_model::call::exact;
use autopilot_model::changes::{Line, LineStyles, RowKey};
use autopilot_model::stores::reviews::{ReviewMessage, RowAction};
use autopilot_protocol::review::{LineKind, Side};
use wgpui::{Color, Edges, Role, Span, SpanStyle, fingerprint, row, text};

use super::purpose::Purpose;
use crate::theme::{Theme, radius, space, strength};
use crate::view::{Element, Look};
use crate::widgets::code;

/// With fewer, the numbers would be too narrow for a finger.
const FEWEST_DIGITS: usize = 3;
const CURSOR_WIDTH: f32 = 2.0;
/// How wide the bar of a line that is still to come may be.
const PLACEHOLDER_WIDTHS: Range<u64> = 60..220;

/// The number of a column's text among the selectable ones of its row. A row with one column has the new side's.
pub(super) fn part_of(side: Side) -> usize {
    usize::from(side == Side::New)
}

/// Marks the row that keys apply to.
pub(super) fn with_cursor<M>(
    row: Element<'static, M>,
    has_cursor: bool,
    theme: &Theme,
) -> Element<'static, M> {
    row.when(has_cursor, |row| row.border(Edges { left: CURSOR_WIDTH, ..Edges::ZERO }, theme.accent))
}

#[derive(Hash)]
pub(super) struct LineRow<'a> {
    /// The old and the new.
    pub lines: [Option<Line<'a>>; 2],
    pub is_pair: bool,
    pub piece: usize,
    pub key: RowKey,
    pub purpose: Purpose,
    pub has_cursor: bool,
    pub look: Look,
}

impl LineRow<'_> {
    pub(super) fn view(self) -> Element<'static, ReviewMessage> {
        let theme = self.look.theme;
        let [old, new] = self.lines;
        if !self.is_pair {
            return with_cursor(self.cell(new, Side::New), self.has_cursor, theme);
        }
        let left = with_cursor(self.cell(old, Side::Old), self.has_cursor, theme);
        let right = self.cell(new, Side::New).border(Edges { left: 1.0, ..Edges::ZERO }, theme.hairline);
        row().align_stretch().child(left.grow()).child(right.grow())
    }

    fn cell(&self, line: Option<Line<'_>>, column: Side) -> Element<'static, ReviewMessage> {
        let theme = self.look.theme;
        let cell = row().align_start().padding(Edges { right: space::S, ..Edges::ZERO });
        let Some(line) = line else { return cell.background(theme.app) };
        let color = match line.kind() {
            LineKind::Context => None,
            LineKind::Added => Some(theme.success),
            LineKind::Removed => Some(theme.danger),
        };
        let end = line.notable_end().filter(|_| self.piece + 1 == line.piece_count());
        cell.background(color.map_or(Color::TRANSPARENT, |color| color.opacity(strength::WASH)))
            .child(self.gutter(line, column, color))
            .child(self.code(line, color).selectable(part_of(column)).grow())
            .children(end.map(|end| {
                row()
                    .height(theme.code().line_height)
                    .padding(Edges::xy(space::S, 0.0))
                    .child(text(end, theme.metadata()))
            }))
    }

    /// The number and the sign, as one text. It is no stop for Tab, since the cursor does that job.
    fn gutter(&self, line: Line<'_>, column: Side, color: Option<Color>) -> Element<'static, ReviewMessage> {
        let theme = self.look.theme;
        let (sign, kind) = match line.kind() {
            LineKind::Context => (' ', "line"),
            LineKind::Added => ('+', "added line"),
            LineKind::Removed => ('-', "removed line"),
        };
        let digits = line.number_width().max(FEWEST_DIGITS);
        let width = code::width_of(digits + 4, theme);
        if self.piece > 0 {
            return row().width(width);
        }
        let number = line.number(if self.is_pair { column } else { line.side() }).unwrap_or_default();
        let verb = if self.purpose == Purpose::Reading { "Open the file at" } else { "Comment on" };
        let ink = if self.has_cursor { theme.text } else { color.unwrap_or(theme.faint) };
        text(format!(" {number:>digits$} {sign}"), theme.code().color(ink))
            .unwrapped()
            .width(width)
            .when(self.has_cursor, |gutter| gutter.background(theme.accent.opacity(strength::SELECTED)))
            .hover(theme.accent.opacity(strength::SELECTED_HOVER))
            .role(Role::Button)
            .skip_tab()
            .label(format!("{verb} {kind} {number}"))
            .on_activate(ReviewMessage::Act(Some(self.key), RowAction::Comment(Some(column))))
    }

    fn code(&self, line: Line<'_>, color: Option<Color>) -> Element<'static, ReviewMessage> {
        let theme = self.look.theme;
        let style = theme.code().color(if color.is_some() { theme.text } else { theme.muted });
        let shown = exact::show(line.piece(self.piece));
        // A hidden character matters more than any colour.
        if !shown.hidden.is_empty() || line.piece_count() > 1 || self.piece > 0 {
            return code::exact(&shown, style, theme);
        }
        let tint = color.map(|color| color.opacity(strength::CHANGED_WORD));
        text(shown.text, style).spans(spans(line.styles(), tint, theme))
    }
}

/// Spans may not overlap, so a changed word is one span, and has a colour only if it lies within one token.
fn spans(styles: &LineStyles, tint: Option<Color>, theme: &Theme) -> Vec<Span> {
    let span = |range, color, background| Span {
        range,
        style: SpanStyle { color, background, ..SpanStyle::default() },
    };
    let mut spans = Vec::new();
    for word in &styles.changed_words {
        let token =
            styles.tokens.iter().find(|(bytes, _)| bytes.start <= word.start && word.end <= bytes.end);
        spans.push(span(word.clone(), token.map(|(_, token)| theme.token_color(*token)), tint));
    }
    for (bytes, token) in &styles.tokens {
        let color = Some(theme.token_color(*token));
        let mut start = bytes.start;
        for word in
            styles.changed_words.iter().filter(|word| word.start < bytes.end && bytes.start < word.end)
        {
            spans.push(span(start..word.start, color, None));
            start = word.end;
        }
        spans.push(span(start..bytes.end, color, None));
    }
    spans.retain(|span| !span.range.is_empty());
    spans.sort_by_key(|span| span.range.start);
    spans
}

/// A grey bar where a line will be.
pub(super) fn placeholder((key, has_cursor, look): (RowKey, bool, Look)) -> Element<'static, ReviewMessage> {
    let theme = look.theme;
    let Range { start, end } = PLACEHOLDER_WIDTHS;
    let bar = row().width((start + fingerprint(key) % (end - start)) as f32).height(space::S);
    let line = row()
        .height(theme.code().line_height)
        .padding(Edges::xy(space::XXL + space::XL, 0.0))
        .child(bar.radius(radius::CHIP).background(theme.hover));
    with_cursor(line, has_cursor, theme)
}
