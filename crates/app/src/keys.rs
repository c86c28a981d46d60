//! Keys that no control used.

use autopilot_model::find::FindMessage;
use autopilot_model::inbox::InboxMessage;
use autopilot_model::palette::PaletteMessage;
use autopilot_model::room::{BackendMessage, RoomMessage, ShareMessage};
use autopilot_model::rules::RuleMessage;
use autopilot_model::timeline::{Period, TimelineMessage};
use autopilot_model::{Message, Model, Screen};
use wgpui::{Key, KeyPress, Modifiers};

use crate::AutopilotChatPane;

pub(crate) fn message(model: &Model, press: KeyPress) -> Option<Message> {
    match (press.key, press.modifiers) {
        (_, Modifiers { command: true, shift: true, .. }) => return None,
        (Key::Character(letter), Modifiers { command: true, .. }) => return shortcut(model, letter),
        (_, Modifiers { command: true, .. }) => return None,
        (Key::F2, _) => return Some(Message::ShowFrameTimes(!model.shows_frame_times)),
        (Key::Escape, _) if model.palette.is_some() => {
            return Some(Message::Palette(PaletteMessage::Show(false)));
        }
        (Key::Escape | Key::Character('?'), _) if model.shows_shortcuts => {
            return Some(Message::ShowShortcuts(false));
        }
        _ if model.palette.is_some() || model.shows_shortcuts => return None,
        (Key::Escape, _) if model.stopping.is_some() => return Some(Message::StopAll(None)),
        (Key::Escape, _) if model.rules.draft.is_some() => return Some(RuleMessage::Close.into()),
        _ if model.stopping.is_some() || model.rules.draft.is_some() => return None,
        (Key::Escape, _) if model.find.is_some() => return Some(Message::Find(FindMessage::Close)),
        (Key::Character('?'), _) if model.find.is_none() => return Some(Message::ShowShortcuts(true)),
        _ => {}
    }
    let room = model.rooms.open.as_ref();
    let repository = model.repository.as_ref().filter(|_| model.screen == Screen::Repository);
    if press.key == Key::Escape && room.is_some_and(|room| room.picker.is_some()) {
        return Some(RoomMessage::Pick(None).into());
    }
    if model.launcher.workbench.is_visible {
        return (press.key == Key::Escape).then_some(autopilot_model::launcher::LaunchMessage::Close.into());
    }
    if let Some(message) =
        repository.and_then(|repository| AutopilotChatPane::new(repository).handle_key(press))
    {
        return Some(message);
    }
    // Escape closes one thing, from the top down.
    Some(match press.key {
        Key::Escape if room.is_some_and(|room| room.share.is_some()) => {
            RoomMessage::Share(ShareMessage::Close).into()
        }
        Key::Escape if model.rooms.backends.form.is_some() => {
            RoomMessage::Backend(BackendMessage::Show(false)).into()
        }
        Key::Escape if model.rooms.new_name.is_some() => RoomMessage::Name(None).into(),
        Key::Escape if model.is_sidebar_open => Message::ShowSidebar(false),
        Key::Escape if room.is_some_and(|room| room.is_activity_open) => {
            RoomMessage::ShowActivity(false).into()
        }
        Key::Escape if model.screen == Screen::Start => Message::QueryChanged(String::new()),
        Key::Up if model.screen == Screen::Start => Message::MoveSelection(-1),
        Key::Down if model.screen == Screen::Start => Message::MoveSelection(1),
        Key::Escape if room.is_some_and(|room| room.visit.catch_up.is_some()) => {
            RoomMessage::DismissCatchUp.into()
        }
        _ if model.screen == Screen::Timeline
            && model.find.is_none()
            && model.rooms.new_name.is_none()
            && model.rooms.backends.form.is_none() =>
        {
            timeline(press)?.into()
        }
        key if model.screen == Screen::Inbox => match key {
            Key::Up | Key::Character('k') => InboxMessage::Move(-1),
            Key::Down | Key::Character('j') => InboxMessage::Move(1),
            Key::Enter => InboxMessage::Open(None),
            Key::Delete | Key::Backspace | Key::Character('e') => InboxMessage::Clear(None),
            _ => return None,
        }
        .into(),
        _ => return None,
    })
}

fn timeline(press: KeyPress) -> Option<TimelineMessage> {
    Some(match press.key {
        Key::Left => TimelineMessage::StepAlong(-1.0),
        Key::Right => TimelineMessage::StepAlong(1.0),
        Key::Up => TimelineMessage::StepLane(-1),
        Key::Down => TimelineMessage::StepLane(1),
        Key::Character('+' | '=') => TimelineMessage::StepZoom(2.0),
        Key::Character('-') => TimelineMessage::StepZoom(0.5),
        Key::Character('[' | ',') => TimelineMessage::StepPlayhead(-1.0),
        Key::Character(']' | '.') => TimelineMessage::StepPlayhead(1.0),
        Key::Character(key @ ('j' | 'k')) => {
            TimelineMessage::StepCall { is_forward: key == 'j', has_failed: false }
        }
        Key::Character('f') => {
            TimelineMessage::StepCall { is_forward: !press.modifiers.shift, has_failed: true }
        }
        Key::Character(digit @ '1'..='4') => {
            TimelineMessage::Follow(Period::ALL[digit as usize - '1' as usize])
        }
        Key::Escape => TimelineMessage::Playhead(None),
        _ => return None,
    })
}

/// Every other letter is left to the browser.
fn shortcut(model: &Model, letter: char) -> Option<Message> {
    match letter {
        'k' => Some(Message::Palette(PaletteMessage::Show(model.palette.is_none()))),
        _ if model.palette.is_some() || model.shows_shortcuts => None,
        'i' => Some(InboxMessage::Show.into()),
        'f' => model.conversation().map(|_| Message::Find(FindMessage::Open)),
        _ => None,
    }
}
