//! The pane beside a task's conversation, and the tabs that lead to it.

use autopilot_model::Message;
use autopilot_model::screens::task::{self, Tab, TaskScreen};
use autopilot_model::stores::rooms::ConversationRef;
use autopilot_protocol::review::LineCount;
use autopilot_protocol::task::Task;
use wgpui::{Color, Edges, Role, column, row, text};

use crate::icon::Icon;
use crate::screens::room::activity;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::changes;
use crate::widgets::{Button, empty_state, header, line_counts, spacer};

const UNDERLINE: f32 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct Details<'a> {
    pub screen: &'a TaskScreen,
    pub task: &'a Task,
    pub conversation: ConversationRef<'a>,
    pub cx: ViewContext<'a>,
}

impl<'a> Details<'a> {
    /// With a header of its own.
    pub(super) fn pane(self, shown: Tab) -> Element<'a> {
        let Self { screen, cx, .. } = self;
        let review = screen.review(&cx.model.stores).filter(|_| shown == Tab::Changes);
        let controls =
            review.map(|review| changes::controls(cx).map_with(review.task.clone(), Message::Review));
        let close = Button::new("Close the pane", task::Message::HideDetails).icon_only(Icon::Cross);
        let bar = header(cx.look)
            .gap(0.0)
            .padding(Edges { left: space::XS, right: space::S, ..Edges::ZERO })
            .children([self.tab(Tab::Changes, Some(shown)), self.tab(Tab::Activity, Some(shown)), spacer()])
            .children(controls)
            .child(close.view(cx.look));
        let bar = match review {
            Some(review) => bar.focus_home(changes::list_id(&review.task)),
            None => bar,
        };
        column().child(bar).child(self.content(shown))
    }

    /// For a window that shows one at a time.
    pub(super) fn tabs(self, shown: Option<Tab>) -> Element<'static> {
        let look = self.cx.look;
        let conversation = tab("Conversation", shown.is_none(), task::Message::HideDetails, look);
        let tabs = [conversation, self.tab(Tab::Changes, shown), self.tab(Tab::Activity, shown)];
        header(look).key("tabs").gap(0.0).padding(Edges::xy(space::XS, 0.0)).children(tabs)
    }

    /// Opens the pane from the header, and says how much there is to see.
    pub(super) fn opener(self) -> Element<'static> {
        let look = self.cx.look;
        Button::new("Changes", task::Message::ShowTab(Tab::Changes))
            .icon(Icon::FileText)
            .view(look)
            .children(self.counts())
    }

    pub(super) fn content(self, shown: Tab) -> Element<'a> {
        let Self { screen, task, conversation, cx } = self;
        let stores = &cx.model.stores;
        if shown == Tab::Activity && !task.is_only_imported() {
            return activity::of_agent(
                conversation.room,
                &task.agent_name,
                task::Message::LoadOlderEvents.into(),
                cx.look,
            );
        }
        let (title, advice) = match screen.review(stores) {
            _ if shown == Tab::Activity => (
                "No activity was recorded",
                "This task was imported, so Autopilot did not see it at work. Its conversation has all that is known.",
            ),
            Some(review) => return changes::view(review, cx),
            None if task.is_only_imported() => (
                "This task has no checkpoints",
                "It was imported, so its files were never recorded and its turns cannot be undone. The cards in its conversation show each edit.",
            ),
            None if !stores.is_operator() => (
                "Changes need an operator's key",
                "Diffs and the output of checks are exact, and may hold secrets. Ask for an operator's link to review.",
            ),
            None => (
                "No checkout is known",
                "Changes come from git. Start a task in a repository, or connect its agent from one, to review its work here.",
            ),
        };
        let content = empty_state(title, advice, cx.look.theme).max_width(size::EMPTY_STATE);
        column().grow().padding(Edges::xy(space::L, space::XL)).child(content)
    }

    fn tab(self, own: Tab, shown: Option<Tab>) -> Element<'static> {
        let label = if own == Tab::Changes { "Changes" } else { "Activity" };
        let has_counts = own == Tab::Changes && !self.cx.model.stores.preferences.has_room_for_details;
        tab(label, shown == Some(own), task::Message::ShowTab(own), self.cx.look)
            .children(self.counts().filter(|_| has_counts))
    }

    fn counts(self) -> Option<Element<'static>> {
        let lines = LineCount { added: self.task.added?, removed: self.task.removed? };
        (lines != LineCount::default()).then(|| line_counts(lines, self.cx.look.theme).key("counts"))
    }
}

fn tab(label: &str, is_shown: bool, message: task::Message, look: Look) -> Element<'static> {
    let theme = look.theme;
    row()
        .key(label)
        .shrink()
        .height(look.target(size::HEADER))
        .gap(space::S)
        .padding(Edges::xy(space::M, 0.0))
        .hover(theme.hover)
        .border(
            Edges { bottom: UNDERLINE, ..Edges::ZERO },
            if is_shown { theme.text } else { Color::TRANSPARENT },
        )
        .role(Role::Button)
        .label(format!("{label} tab"))
        .selected(is_shown)
        .on_activate(message.into())
        .child(text(label, theme.label().color(if is_shown { theme.text } else { theme.muted })).ellipsis())
}
