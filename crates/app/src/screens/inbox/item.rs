//! One item of the inbox, with the button that puts it aside or brings it back.

use autopilot_domain::attention::Need;
use autopilot_model::screens::inbox::{Handling, Message, SNOOZE};
use autopilot_model::stores::inbox::InboxItem;
use autopilot_model::words;
use autopilot_protocol::Timestamp;
use autopilot_protocol::inbox::Standing;
use autopilot_text::plain::plain;
use wgpui::{Color, Edges, Time, column, row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look};
use crate::widgets::{Button, choice_row, icon};

#[derive(Clone, Copy, Hash)]
pub(super) struct ItemRow<'a> {
    pub item: &'a InboxItem,
    pub is_selected: bool,
    /// Whether the selected item shows beside the list. If not, a click goes to it.
    pub has_pane: bool,
    pub look: Look,
}

impl ItemRow<'_> {
    pub(super) fn view(self, now: Time) -> Element<'static, Message> {
        let Self { item, is_selected, has_pane, look } = self;
        let InboxItem { id, room_title, need, .. } = item;
        let theme = look.theme;
        let (symbol, color) = match need {
            Need::Approval => (Icon::Shield, theme.waiting),
            Need::Question => (Icon::Question, theme.waiting),
            Need::Stuck | Need::Error => (Icon::Warning, theme.danger),
            Need::Finished if item.absence.is_some() => (Icon::Power, theme.muted),
            Need::Finished => (Icon::Check, theme.success),
        };
        let color = if item.standing == Standing::Open { color } else { theme.faint };
        let (age, lasts) = words::age(Timestamp(now.0).since(item.since));
        let summary = plain(&item.summary).replace('\n', " ");
        let subject = plain(item.subject());
        let standing = self.standing();
        let mut label = format!("{subject} {} in {room_title}, {age}. {summary}", item.describe());
        label.extend(standing.iter().flat_map(|standing| [". ", standing]));
        let first_line = row()
            .gap(space::S)
            .child(text(subject.as_ref(), theme.label()).ellipsis().grow())
            .child(text(age, theme.metadata().tabular()));
        let state = text(format!("{}  ·  {room_title}", item.describe()), theme.metadata()).ellipsis();
        let is_news = !summary.is_empty() && summary != subject;
        let second_line = is_news.then(|| text(summary, theme.control().color(theme.muted)).ellipsis());
        let activate = if has_pane { Message::Select(id.clone()) } else { Message::Open(id.clone()) };
        let third_line = standing.map(|standing| text(standing, theme.metadata()));
        let open = choice_row(label, is_selected, activate, theme)
            .key(id)
            .grow()
            .align_start()
            .gap(space::M)
            .padding(Edges::all(space::M))
            .when(look.is_narrow, |item| item.background(Color::TRANSPARENT))
            .expires(now + lasts)
            .child(row().height(theme.label().line_height).child(icon(symbol, color)))
            .child(column().grow().child(first_line).children(second_line).child(state).children(third_line));
        row().gap(space::XS).child(open).child(self.button())
    }

    fn standing(self) -> Option<String> {
        let place = if self.item.is_marked_here_only { ", on this device only" } else { "" };
        match self.item.standing {
            Standing::Open => None,
            Standing::Snoozed { until } => Some(format!("Snoozed until {}{place}", self.look.clock(until))),
            Standing::Cleared => Some(format!("Cleared{place}")),
        }
    }

    fn button(self) -> Element<'static, Message> {
        let InboxItem { id, room_title, need, standing, .. } = self.item;
        let (verb, symbol, handling) = match standing {
            Standing::Open if need.is_request() => {
                (format!("Snooze for {} min", SNOOZE.as_secs() / 60), Icon::Clock, Handling::Snooze)
            }
            Standing::Open => ("Clear".to_owned(), Icon::Cross, Handling::Clear),
            Standing::Snoozed { .. } | Standing::Cleared => {
                ("Restore".to_owned(), Icon::Inbox, Handling::Restore)
            }
        };
        let label = format!("{verb}: {} in {room_title}", self.item.subject());
        Button::new(verb, Message::Handle(id.clone(), handling))
            .icon_only(symbol)
            .view(self.look)
            .label(label)
    }
}
