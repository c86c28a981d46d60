//! The second overlay: the repository's agents at work.

use autopilot_model::Model;
use autopilot_model::launcher::{LaunchMessage, Progress};
use autopilot_model::room::RoomMessage;
use wgpui::{Context, Edges, Role, column, text};

use super::overlay::Frame;
use super::room::{self, pickers};
use super::status_bar::connection;
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::widgets::{Button, Element, Look, notice, spacer};

const WIDEST: f32 = size::PROSE + 2.0 * space::L;

pub(super) fn view<'a>(model: &'a Model, look: Look, context: &Context) -> Option<Element<'a>> {
    let theme = look.theme;
    let room = model.rooms.open.as_ref().filter(|_| model.launcher.progress == Progress::Idle);
    let content = match (room, &model.launcher.progress) {
        (Some(room), _) => {
            room::status_bar(model, room, |name| RoomMessage::ChooseAgent(Some(name)).into(), look, context)
                .into_iter()
                .chain([room::conversation(model, room, look, context)])
                .collect()
        }
        (None, Progress::Failed(cause)) => {
            let cause = notice(Icon::Warning, cause, theme.prose().color(theme.danger)).role(Role::Alert);
            vec![column().padding(Edges::all(space::L)).child(cause), pickers::starters(model, look)]
        }
        (None, Progress::Starting) => vec![
            column()
                .grow()
                .center()
                .child(text("Starting…", theme.prose().color(theme.muted)).role(Role::Status)),
        ],
        (None, Progress::Idle) => Vec::new(),
    };
    let chosen = room.and_then(|room| room.session());
    let name = chosen.map_or("Claude", |(name, _)| name);
    let title: String =
        name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect();
    let subject = chosen
        .and_then(|(_, session)| session.title.clone().or(session.folder.clone()))
        .or_else(|| Some(model.repository.as_ref()?.title()));
    let details =
        [text(subject.unwrap_or_default(), theme.control().color(theme.faint)).ellipsis(), spacer()];
    let details = details.into_iter().chain(room.map(|room| connection(&room.connection, "", theme)));
    let back = Button::new("Back to Autopilot", LaunchMessage::Back).icon_only(Icon::ArrowLeft).view(look);
    Frame {
        title: &title,
        widest: WIDEST,
        visibility: model.launcher.workbench,
        close: LaunchMessage::Close.into(),
    }
    .view(back, details, content, look, context)
}
