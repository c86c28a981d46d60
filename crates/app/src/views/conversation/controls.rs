//! The row below the composer: which conversation it is, how its agent is set, and what that has used.

use autopilot_model::catch_up::CatchUpMessage;
use autopilot_model::modals::picker::Picker;
use autopilot_model::screens::ScreenKind;
use autopilot_model::stores::rooms::{ConversationMessage, ConversationRef};
use autopilot_model::stores::tasks::Tasks;
use autopilot_model::{Message, ThreadMessage, words};
use autopilot_protocol::room_state::known;
use autopilot_protocol::session::{Link, Session, Steering};
use wgpui::{row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::views::todos;
use crate::widgets::{Button, spacer};

/// A model's name can be a long path.
const WIDEST_CHOICE: f32 = 200.0;

pub(super) fn view(
    conversation: ConversationRef<'_>,
    extra_control: Option<Element<'static>>,
    cx: ViewContext<'_>,
) -> Element<'static> {
    let look = cx.look;
    let id = conversation.id;
    let can_steer = |session: &Session| session.is_steerable() && session.link != Link::Ended;
    let steered = conversation
        .session()
        .filter(|(_, session)| can_steer(session) && cx.model.stores.steers(&conversation.id.room));
    let settings = steered.filter(|(_, session)| session.link == Link::Live).map(|(_, session)| {
        [
            ("Mode", session.current_mode().map(|mode| &*mode.name), Picker::Mode(id.clone())),
            ("Model", session.model.as_ref().map(|model| &*model.name), Picker::Model(id.clone())),
            ("Effort", session.effort.as_ref().map(|effort| &*effort.name), Picker::Options(id.clone())),
        ]
    });
    let end = steered.map(|(name, _)| {
        let end = Message::Conversation(conversation.id.clone(), ConversationMessage::Steer(Steering::End));
        Button::new(format!("End {name}"), end).icon_only(Icon::Power).view(look)
    });
    let name = id.agent.as_deref().unwrap_or("Whole room");
    // That screen has the task list to switch by, and names the branch and the cost itself.
    let is_on_task_screen = cx.model.screens.current().kind() == ScreenKind::Task;
    // The rest would take a second line from a phone's thread. The task's menu can end it too.
    let has_room = !(is_on_task_screen && look.is_narrow);
    row()
        .key("controls")
        .wrap()
        .gap(space::XS)
        .children(
            (!is_on_task_screen)
                .then(|| pick("Conversation", Some(name), Picker::Agents(Some(id.clone())), look)),
        )
        .children(
            settings
                .into_iter()
                .flatten()
                .map(|(subject, choice, picker)| pick(subject, choice, picker, look)),
        )
        .children(plan_button(conversation, look))
        .children(catch_up_button(conversation, look))
        .children(extra_control.filter(|_| steered.is_some()))
        .child(spacer())
        .children(
            usage(conversation, !is_on_task_screen, &cx.model.stores.tasks)
                .filter(|_| has_room)
                .map(|line| text(line, look.theme.metadata().tabular()).ellipsis()),
        )
        .children(end.filter(|_| has_room))
}

/// With no `choice`, the picker says that the agent offers none.
fn pick(subject: &str, choice: Option<&str>, picker: Picker, look: Look) -> Element<'static> {
    let caption = match choice {
        // Several settings can be at their default at once.
        Some(choice) if choice.to_lowercase().starts_with("default") => {
            format!("Default {}", subject.to_lowercase())
        }
        Some(choice) => choice.to_owned(),
        None => subject.to_owned(),
    };
    let button = Button::new(caption, Message::OpenPicker(picker)).opens_list().view(look);
    button
        .key(subject)
        .max_width(WIDEST_CHOICE)
        .label(format!("{subject}: {}", choice.unwrap_or("not offered")))
}

/// Leads to the catch-up, which may be far up the thread.
pub(super) fn catch_up_button(conversation: ConversationRef<'_>, look: Look) -> Option<Element<'static>> {
    conversation.visit.catch_up.as_ref()?;
    let open = Message::Thread(conversation.id.clone().into(), ThreadMessage::CatchUp(CatchUpMessage::Open));
    Some(Button::new("Catch up", open).icon(Icon::History).show_label(!look.is_narrow).view(look))
}

fn plan_button(conversation: ConversationRef<'_>, look: Look) -> Option<Element<'static>> {
    let steps = todos::of(&conversation.room.state, Some(conversation.id.agent.as_deref()?));
    if steps.is_empty() {
        return None;
    }
    let done = steps.iter().filter(|(_, todo)| todo.is_done()).count();
    let is_open = conversation.visit.is_plan_open;
    let toggle = Message::Conversation(conversation.id.clone(), ConversationMessage::ShowPlan(!is_open));
    let button =
        Button::new(format!("Plan {done}/{}", steps.len()), toggle).icon(Icon::ListChecks).selected(is_open);
    Some(button.view(look).key("plan"))
}

/// The agent's context, with its branch and cost if it `is_whole`, as far as they are known.
fn usage(conversation: ConversationRef<'_>, is_whole: bool, tasks: &Tasks) -> Option<String> {
    let (name, session) = conversation.session()?;
    let context = session.context.filter(|context| context.size > 0);
    let context = context.map(|context| {
        format!("{} of {} context", words::compact(context.used), words::compact(context.size))
    });
    let certainty = tasks.cost_certainty(&conversation.id.room, name);
    let cost = known(&conversation.agent()?.cost_usd).map(|cost| words::price(*cost, certainty));
    [session.branch.clone().filter(|_| is_whole), context, cost.filter(|_| is_whole)]
        .into_iter()
        .flatten()
        .reduce(|line, part| format!("{line}  ·  {part}"))
}
