//! The devices that the hub notifies, and the way to add this one.

use autopilot_model::screens::settings::Message;
use autopilot_model::screens::settings::notifications::{NotificationMessage, NotificationSettings};
use autopilot_model::stores::hub_tie::HubTie;
use autopilot_protocol::push::Device;
use autopilot_text::plain::plain;
use wgpui::{Edges, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, error_notice, notice, page_row};

const ABOUT: &str = "When an agent needs you and you have used no screen for a minute, these devices are told, even \
    with the page closed. A notification quotes no prompt or command, and goes encrypted through the push service \
    of the device's browser.";
const FROM_A_WINDOW: &str =
    "To add a phone, share full access with it from a room, and open this page there.";

#[derive(Clone, Copy, Hash)]
enum Offer {
    /// Only a browser can subscribe.
    Elsewhere,
    TurnOn,
    TurningOn,
    Nothing,
}

pub(super) fn view<'a>(settings: &'a NotificationSettings, cx: ViewContext<'a>) -> Element<'a, Message> {
    let look = cx.look;
    let devices = settings.setup.as_ref().map_or(&[][..], |setup| &setup.devices);
    // Trouble may pass, and subscribing anew would end a subscription that is still good.
    let is_on_here = devices.iter().any(|device| device.is_current && !device.has_ended);
    let offer = match cx.model.stores.hub_tie {
        HubTie::Page if settings.is_turning_on => Offer::TurningOn,
        HubTie::Page if settings.setup.is_none() || is_on_here => Offer::Nothing,
        HubTie::Page => Offer::TurnOn,
        _ => Offer::Elsewhere,
    };
    let rows = List::from_fn(1 + devices.len(), move |index| match index.checked_sub(1) {
        None => LazyRow::new((offer, settings.failure.as_deref(), look), introduction),
        Some(index) => LazyRow::new((&devices[index], look), device_row),
    });
    list(Id::new("notification settings"), rows.take_keys())
}

fn introduction((offer, failure, look): (Offer, Option<&str>, Look)) -> Element<'static, Message> {
    let theme = look.theme;
    let quiet = theme.control().color(theme.muted);
    let offer = match offer {
        Offer::Elsewhere => Some(notice(Icon::Info, FROM_A_WINDOW, quiet)),
        Offer::TurnOn => {
            let button =
                Button::new("Notify this device", NotificationMessage::TurnOn).icon(Icon::Bell).filled();
            Some(row().child(button.view(look)))
        }
        Offer::TurningOn => Some(text("Turning notifications on…", quiet).role(Role::Status)),
        Offer::Nothing => None,
    };
    let section = column()
        .gap(space::M)
        .padding(Edges { top: space::XL, ..Edges::xy(0.0, space::L) })
        .child(text("Notifications", theme.title()).role(Role::Heading))
        .child(text(ABOUT, quiet))
        .children(offer)
        .children(failure.map(|cause| error_notice(&plain(cause), theme.control(), theme)));
    page_row(section.map(Message::Notifications))
}

fn device_row((device, look): (&Device, Look)) -> Element<'static, Message> {
    let theme = look.theme;
    let mut name = plain(device.name.as_deref().unwrap_or("Unknown device")).into_owned();
    if device.is_current {
        name += " (this device)";
    }
    let sent = format!("Last sent {}.", look.local(device.accepted_at).format("%b %-d, %H:%M"));
    let (state, color) = match &device.trouble {
        _ if device.has_ended => {
            ("Its subscription has ended. Turn notifications on again there.".to_owned(), theme.warning)
        }
        Some(trouble) => (format!("{} {sent}", plain(trouble)), theme.warning),
        None => (sent, theme.faint),
    };
    let verb = if device.has_ended { "Remove" } else { "Turn off" };
    let button = Button::new(verb, NotificationMessage::TurnOff(device.id)).outlined().view(look);
    let words = column()
        .grow()
        .child(text(name.clone(), theme.label()))
        .child(text(state, theme.metadata().color(color)));
    let line = row()
        .gap(space::M)
        .padding(Edges::xy(0.0, space::S))
        .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(words)
        .child(button.label(format!("{verb}: {name}")).key(device.id).deliberate());
    page_row(line.map(Message::Notifications))
}
