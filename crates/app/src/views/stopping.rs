//! The dialog of "stop all".

use autopilot_model::room::RoomMessage;
use autopilot_model::stopping::Stopping;
use autopilot_model::{Message, Model, words};
use autopilot_protocol::fleet::Stoppage;
use wgpui::{Edges, Id, List, Role, Rows, Size, Time, column, fingerprint, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::widgets::{Button, Element, Look, dialog, notice, option};

const QUESTION: &str = "This ends the turn of every agent that Autopilot steers, and takes back their waiting requests. Their conversations stay open. Any that it cannot stop are listed.";
const ROW_HEIGHT: f32 = 56.0;

pub(super) fn view<'a>(model: &'a Model, stopping: &'a Stopping, viewport: Size, look: Look) -> Element<'a> {
    let (theme, close) = (look.theme, Message::StopAll(None));
    let (words, stoppages) = match stopping {
        Stopping::Proposed => (text(QUESTION, theme.control()), &[][..]),
        Stopping::Asked => (text("Stopping…", theme.control()), &[][..]),
        Stopping::Done(Err(cause)) => (
            notice(
                Icon::Warning,
                &format!("No agent is known to have stopped. {cause}"),
                theme.control().color(theme.danger),
            ),
            &[][..],
        ),
        Stopping::Done(Ok(stoppages)) => {
            let left = stoppages.iter().filter(|stoppage| stoppage.obstacle.is_some()).count();
            let stopped = format!("Stopped {}.", words::count((stoppages.len() - left) as u64, "agent"));
            let summary = match left {
                _ if stoppages.is_empty() => "No agent was at work.".to_owned(),
                0 => stopped,
                _ => format!("{stopped} Could not stop {left}."),
            };
            (text(summary, theme.label()), stoppages.as_slice())
        }
    };
    let mut stoppages: Vec<_> = stoppages.iter().collect();
    stoppages.sort_by_key(|stoppage| stoppage.obstacle.is_none());
    let height = (stoppages.len() as f32 * ROW_HEIGHT).min(6.0 * ROW_HEIGHT);
    let agents = column()
        .height(height)
        .shrink()
        .child(list(Id::new("stopped"), List::new(Agents { model, stoppages, look }).take_keys()));
    let confirm = Button::new("Stop them all", Message::StopAll(Some(Stopping::Asked))).filled();
    let buttons = row().justify_end().gap(space::S).min_height(size::CONTROL).padding(Edges::all(space::M));
    let buttons = match stopping {
        Stopping::Proposed => buttons
            .child(Button::new("Cancel", close.clone()).view(look))
            .child(confirm.view(look).deliberate()),
        _ => buttons.child(Button::new("Done", close.clone()).outlined().view(look)),
    };
    let words =
        column().role(Role::Status).padding(Edges { bottom: space::S, ..Edges::all(space::L) }).child(words);
    dialog("Stop all", close, [words, agents, buttons], viewport, look)
}

struct Agents<'a> {
    model: &'a Model,
    stoppages: Vec<&'a Stoppage>,
    look: Look,
}

impl Rows<Message> for Agents<'_> {
    fn item_count(&self) -> usize {
        self.stoppages.len()
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        fingerprint((self.look, self.stoppages[index]))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        let (theme, Stoppage { room_id, agent, obstacle }) = (self.look.theme, self.stoppages[index]);
        let room = self.model.rooms.summary(room_id).map_or("", |room| &room.name);
        let symbol =
            if obstacle.is_some() { (Icon::Warning, theme.danger) } else { (Icon::Check, theme.success) };
        let (detail, open) =
            (obstacle.as_deref().unwrap_or("Told to stop."), RoomMessage::Open(room_id.clone()));
        column().padding(Edges::xy(space::S, 0.0)).child(option(
            symbol,
            &format!("{agent} in {room}"),
            Some(detail),
            open.into(),
            self.look,
        ))
    }
}
