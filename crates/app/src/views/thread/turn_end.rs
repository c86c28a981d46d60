//! The thin line that ends a turn, with what the turn did to the files.

use autopilot_model::stores::reviews::{ReviewMessage, Sheet, TaskReview};
use autopilot_model::{ThreadMessage, words};
use autopilot_protocol::review::{Access, Coverage, Range};
use wgpui::{Align, Edges, Role, column, row, text};

use crate::theme::{radius, size, space};
use crate::view::{Element, Look};

#[derive(Hash)]
pub(super) struct TurnLine {
    words: String,
    changes: Option<TurnFiles>,
}

#[derive(Hash)]
struct TurnFiles {
    number: u64,
    count: u64,
    coverage: Coverage,
    is_undone: bool,
    can_be_undone: bool,
}

impl TurnLine {
    /// For the turn that the record `seq` ended.
    pub(super) fn new(words: String, seq: u64, review: Option<&TaskReview>) -> Self {
        let changes = review.and_then(|review| {
            let turn = review.turn_ending_at(seq)?;
            Some(TurnFiles {
                number: turn.number,
                count: turn.files,
                coverage: turn.coverage,
                is_undone: turn.is_undone,
                can_be_undone: turn.can_be_undone() && review.allows(Access::Edit),
            })
        });
        Self { words, changes }
    }

    pub(super) fn view(self, look: Look) -> Element<'static, ThreadMessage> {
        let theme = look.theme;
        let rule = || row().grow().height(1.0).background(theme.hairline);
        let links = self.changes.as_ref().and_then(|files| files.links(look));
        let top = if links.is_some() { space::S } else { space::M };
        // On a phone the links need a line of their own.
        let (beside, below) = if look.is_narrow { (None, links) } else { (links, None) };
        let label = row()
            .shrink()
            .gap(space::XS)
            .child(text(self.words, theme.metadata().tabular()).ellipsis())
            .children(beside);
        let caveat = self.changes.and_then(|files| files.coverage.caveat());
        column()
            .padding(Edges { top, ..Edges::ZERO })
            .child(row().gap(space::S).children([rule(), label, rule()]))
            .children(below.map(Element::center))
            .children(caveat.map(|words| text(words, theme.metadata()).align_text(Align::Center)))
    }
}

impl TurnFiles {
    fn links(&self, look: Look) -> Option<Element<'static, ThreadMessage>> {
        let theme = look.theme;
        let Self { number, count, .. } = *self;
        let link = |words: String, label: String, message| {
            row()
                .height(look.target(size::CONTROL))
                .padding(Edges::xy(space::XS, 0.0))
                .radius(radius::CHIP)
                .hover(theme.hover)
                .role(Role::Button)
                .label(label)
                .on_activate(ThreadMessage::Review(message))
                .child(text(words, theme.metadata().color(theme.accent)))
        };
        let dot = || text("·", theme.metadata()).decorative();
        let changed = format!("{} changed", words::count(count, "file"));
        let show = link(
            changed.clone(),
            format!("{changed} in turn {number}"),
            ReviewMessage::SetRange(Range::Turn(number)),
        );
        let undo = match (self.is_undone, self.can_be_undone) {
            (true, _) => {
                Some(row().padding(Edges::xy(space::XS, 0.0)).child(text("undone", theme.metadata())))
            }
            (false, true) => Some(link(
                "Undo turn".to_owned(),
                format!("Undo turn {number}"),
                ReviewMessage::Open(Sheet::Undo(number)),
            )),
            (false, false) => None,
        };
        let links = row()
            .children((!look.is_narrow).then(dot))
            .child(show)
            .children(undo.into_iter().flat_map(|undo| [dot(), undo]));
        (count > 0).then_some(links)
    }
}
