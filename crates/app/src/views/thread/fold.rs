//! The line that stands for a run of finished reads and searches.

use autopilot_model::thread::{EntryKey, Fold};
use autopilot_model::{ThreadMessage, words};
use wgpui::{Color, Edges, Role, column, row, text};

use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, Look};
use crate::widgets::icon;

#[derive(Hash)]
pub(super) struct FoldLine {
    pub fold: Fold,
    pub key: EntryKey,
    /// Whether a subagent made the calls.
    pub is_nested: bool,
}

impl FoldLine {
    /// `first_card` is there while the run is open.
    pub(super) fn above(
        self,
        first_card: Option<Element<'static, ThreadMessage>>,
        look: Look,
    ) -> Element<'static, ThreadMessage> {
        let theme = look.theme;
        let Fold { summary, duration, is_open } = self.fold;
        let line = row()
            .grow()
            .height(look.target(size::ROW))
            // A card's border is as wide, so the icons and the times line up with theirs.
            .border(Edges::all(1.0), Color::TRANSPARENT)
            .padding(Edges::xy(space::M, 0.0))
            .gap(space::S)
            .radius(radius::CONTROL)
            .hover(theme.hover)
            .role(Role::Button)
            .label(&summary)
            .expanded(is_open)
            .on_activate(ThreadMessage::Unfold(self.key, !is_open))
            .child(icon(if is_open { Icon::ChevronDown } else { Icon::ChevronRight }, theme.muted))
            .child(text(summary, theme.label().color(theme.muted)).ellipsis().grow())
            .children(duration.map(|length| text(words::duration(length), theme.metadata().tabular())));
        let branch = self.is_nested.then(|| row().width(space::XL).child(icon(Icon::Nested, theme.faint)));
        column().gap(space::XS).child(row().key("fold").children(branch).child(line)).children(first_card)
    }
}
