//! The choice of which changes to show, and how.

use autopilot_model::changes::Layout;
use autopilot_model::stores::reviews::{ReviewMessage, SearchMessage, Sheet, TaskReview};
use autopilot_protocol::review::Range;
use wgpui::{Edges, Role, row};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, ViewContext};
use crate::widgets::{Button, spacer};

pub(super) fn view(review: &TaskReview, cx: ViewContext<'_>) -> Element<'static, ReviewMessage> {
    let look = cx.look;
    let range = review.range();
    let last_turn = review.turns().last().map(|turn| Range::Turn(turn.number));
    let choice = |label, own: Range| {
        Button::new(label, ReviewMessage::SetRange(own.clone())).selected(own == *range).view(look)
    };
    let other = match range {
        Range::Turn(number) if last_turn.as_ref() != Some(range) => Some(format!("Turn {number}")),
        Range::Task(_) => Some("Compared".to_owned()),
        _ => None,
    };
    let more = Button::new(other.as_deref().unwrap_or_default(), ReviewMessage::Open(Sheet::Ranges));
    let more =
        if other.is_some() { more.opens_list().selected(true) } else { more.icon_only(Icon::ChevronDown) };
    let name = other.map_or_else(|| "Other ranges".to_owned(), |chosen| format!("Other ranges: {chosen}"));
    let ranges = row()
        .shrink()
        .gap(space::XS / 2.0)
        .role(Role::Group)
        .label("Range")
        .child(choice("All", Range::All).label("All changes"))
        .children(last_turn.map(|last| choice("Last turn", last)))
        .child(choice("Since my review", Range::SinceReview).shrink())
        .child(more.view(look).key("more").label(name));
    // Where the pane has a header of its own, that has these.
    let has_header = cx.model.stores.preferences.has_room_for_details;
    row()
        .key("toolbar")
        .min_height(size::HEADER)
        .padding(Edges::xy(if look.is_narrow { space::XS } else { space::S }, space::XS))
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, look.theme.hairline)
        .child(ranges)
        .child(spacer())
        .children((!has_header).then(|| find_button(cx)))
}

/// For the header of the pane.
pub(crate) fn controls(cx: ViewContext<'_>) -> Element<'static, ReviewMessage> {
    let is_split = cx.model.stores.preferences.diff_layout() == Layout::SideBySide;
    let layout = Button::new("Side by side", ReviewMessage::ToggleLayout).selected(is_split);
    row().shrink().gap(space::XS / 2.0).child(layout.view(cx.look).shrink()).child(find_button(cx))
}

fn find_button(cx: ViewContext<'_>) -> Element<'static, ReviewMessage> {
    Button::new("Find in the changes", ReviewMessage::Search(SearchMessage::Open))
        .icon_only(Icon::Search)
        .view(cx.look)
}
