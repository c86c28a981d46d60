//! A file's lines, with their numbers.

use autopilot_model::Message;
use autopilot_model::browser::{File, Page, PageMessage};
use autopilot_model::call::exact;
use wgpui::{Edges, Highlight, LazyRow, List, ListSource, Role, Span, SpanStyle, row, text};

use crate::theme::{space, strength};
use crate::view::{Element, Look};
use crate::widgets::code;

const FEWEST_DIGITS: usize = 3;

pub(super) fn list<'a>(page: &'a Page, file: &'a File, look: Look) -> List<'a, Message> {
    List::from_source(Lines { page, file, look }).take_keys().take_focus()
}

struct Lines<'a> {
    page: &'a Page,
    file: &'a File,
    look: Look,
}

impl ListSource<Message> for Lines<'_> {
    fn item_count(&self) -> usize {
        self.file.line_count()
    }

    fn row_count(&self, index: usize) -> usize {
        self.file.piece_count(index)
    }

    fn row(&self, index: usize, piece: usize) -> LazyRow<'_, Message> {
        let is_marked = self.page.lines().is_some_and(|lines| lines.contains(index as u32 + 1));
        LazyRow::new(LineRow { file: self.file, index, piece, is_marked, look: self.look }, LineRow::view)
    }

    fn highlights(&self, index: usize, piece: usize) -> Vec<Highlight> {
        let Some(search) = &self.page.search else { return Vec::new() };
        let found = search.within(&exact::show(self.file.piece(index, piece)).text, (index, piece));
        found.into_iter().map(|(bytes, is_current)| Highlight { part: 0, bytes, is_current }).collect()
    }
}

#[derive(Hash)]
struct LineRow<'a> {
    file: &'a File,
    index: usize,
    piece: usize,
    is_marked: bool,
    look: Look,
}

impl LineRow<'_> {
    fn view(self) -> Element<'static> {
        let theme = self.look.theme;
        row()
            .align_start()
            .padding(Edges { right: space::S, ..Edges::ZERO })
            .when(self.is_marked, |line| line.background(theme.accent.opacity(strength::WASH)))
            .child(self.gutter())
            .child(self.code().grow())
    }

    fn gutter(&self) -> Element<'static> {
        let theme = self.look.theme;
        let digits = (self.file.line_count().max(1).ilog10() as usize + 1).max(FEWEST_DIGITS);
        let width = code::width_of(digits + 3, theme);
        if self.piece > 0 {
            return row().width(width);
        }
        let number = self.index as u32 + 1;
        text(
            format!(" {number:>digits$}"),
            theme.code().color(if self.is_marked { theme.text } else { theme.faint }),
        )
        .unwrapped()
        .width(width)
        .hover(theme.accent.opacity(strength::SELECTED_HOVER))
        .role(Role::Button)
        .skip_tab()
        .label(format!("Mark line {number}"))
        .on_activate(PageMessage::MarkLine(number).into())
    }

    fn code(&self) -> Element<'static> {
        let Self { file, index, piece, .. } = *self;
        let theme = self.look.theme;
        let shown = exact::show(file.piece(index, piece));
        // A hidden character matters more than any colour.
        if !shown.hidden.is_empty() || file.piece_count(index) > 1 {
            return code::exact(&shown, theme.code(), theme);
        }
        let spans = file.tokens(index).iter().map(|(bytes, token)| Span {
            range: bytes.clone(),
            style: SpanStyle { color: Some(theme.token_color(*token)), ..SpanStyle::default() },
        });
        text(shown.text, theme.code()).spans(spans.collect()).selectable(0)
    }
}
