//! The share dialog: a one-time link with its QR code, and the links that can be revoked.

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::share::{self, LinkState, ShareDialog};
use autopilot_model::{Message, words};
use autopilot_protocol::access::{self, Link, MadeLink};
use autopilot_text::plain::plain;
use qrcode::{EcLevel, QrCode};
use wgpui::{Edges, Family, Point, Role, column, row, text};

use crate::icon::Icon;
use crate::theme::{QR_INK, QR_PAPER, radius, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, error_notice, notice, scrolling_dialog};

const MODULE: f32 = 4.0;
/// Scanners need this many light modules around a code.
const QUIET_ZONE: usize = 4;
const REVOKING: &str = "Revoking this link… It may work until the hub confirms.";
const REVOKED: &str = "This link was revoked. Choose a role to make a new one.";
const LOCAL_ONLY: &str = "This hub is reachable only from this computer. For a phone, start it with \
    --public-url, behind a proxy or a VPN.";

fn message(message: share::Message) -> Message {
    ModalMessage::Share(message).into()
}

fn role_name(role: access::Role) -> &'static str {
    match role {
        access::Role::Viewer => "Read-only",
        access::Role::Agent => "Agent",
        access::Role::Operator => "Operator",
    }
}

pub(super) fn view<'a>(state: &'a ShareDialog, cx: ViewContext<'a>) -> Element<'a> {
    let look = cx.look;
    let theme = look.theme;
    let choice = |role| {
        Button::new(role_name(role), message(share::Message::MakeLink(role)))
            .outlined()
            .selected(state.role == role)
            .view(look)
    };
    let grant = match state.role {
        access::Role::Viewer => "Whoever opens the link can read this room.",
        access::Role::Agent | access::Role::Operator => {
            "Whoever opens the link can do all that you can, in every room."
        }
    };
    let link = match &state.link {
        LinkState::Making => text("Making a link…", theme.control().color(theme.faint)),
        LinkState::Made(made) if state.is_revoking(&made.id) => {
            text(REVOKING, theme.control()).role(Role::Status)
        }
        LinkState::Made(made) => made_link(made, look),
        LinkState::Revoked => error_notice(REVOKED, theme.control(), theme),
        LinkState::Failed(error) => error_notice(&error.message, theme.control(), theme),
    };
    let body = column()
        .padding(Edges::all(space::L))
        .gap(space::M)
        .child(row().gap(space::S).children([access::Role::Viewer, access::Role::Operator].map(choice)))
        .children(
            matches!(state.link, LinkState::Making | LinkState::Made(_))
                .then(|| text(grant, theme.control().color(theme.muted))),
        )
        .child(link)
        .children(state.failure.as_ref().map(|failure| error_notice(failure, theme.control(), theme)));
    let links = state.links.iter().map(|link| link_row(link, state, cx));
    scrolling_dialog(
        "Share this room",
        ModalMessage::Close,
        [body].into_iter().chain(links),
        cx.viewport(),
        look,
    )
}

fn made_link(made: &MadeLink, look: Look) -> Element<'static> {
    let theme = look.theme;
    let address = row()
        .gap(space::S)
        .child(text(&made.url, theme.metadata().family(Family::Mono).color(theme.muted)).grow())
        .child(
            Button::new("Copy", Message::Copy(made.url.as_str().into())).icon(Icon::Copy).filled().view(look),
        );
    let deadline = made.expires_at.map(|at| format!(", until {}", look.clock(at))).unwrap_or_default();
    let is_local = ["//127.0.0.1", "//localhost", "//[::1]"].iter().any(|host| made.url.contains(host));
    let reach = is_local.then(|| notice(Icon::Info, LOCAL_ONLY, theme.metadata().color(theme.warning)));
    column()
        .gap(space::M)
        .child(row().center().children(qr_code(&made.url)))
        .child(address)
        .child(text(format!("It works once{deadline}."), theme.metadata()))
        .children(reach)
}

fn qr_code(address: &str) -> Option<Element<'static>> {
    let code = QrCode::with_error_correction_level(address, EcLevel::L).ok()?;
    let position = |index: usize| (index + QUIET_ZONE) as f32 * MODULE;
    let mut runs = Vec::new();
    for (y, line) in code.to_colors().chunks(code.width()).enumerate() {
        let mut x = 0;
        for run in line.chunk_by(|left, right| left == right) {
            if run[0] == qrcode::Color::Dark {
                runs.push(
                    row()
                        .at(Point::new(position(x), position(y)))
                        .width(run.len() as f32 * MODULE)
                        .height(MODULE)
                        .background(QR_INK),
                );
            }
            x += run.len();
        }
    }
    let side = position(code.width() + QUIET_ZONE);
    Some(
        row()
            .role(Role::Image)
            .label("QR code of the link")
            .square(side)
            .radius(radius::CONTROL)
            .background(QR_PAPER)
            .children(runs),
    )
}

fn link_row(link: &Link, state: &ShareDialog, cx: ViewContext<'_>) -> Element<'static> {
    let look = cx.look;
    let theme = look.theme;
    let device = match (&link.device, link.claimed) {
        (Some(device), _) => plain(device).into_owned(),
        (None, true) => "A device".to_owned(),
        (None, false) if state.shown_link() == Some(link) => "The link above".to_owned(),
        (None, false) => "A link that was not opened".to_owned(),
    };
    let device = if link.is_current { format!("{device} (this one)") } else { device };
    let room =
        link.room_id.as_ref().filter(|_| link.role == access::Role::Viewer).map_or("all rooms", |id| {
            cx.model.stores.rooms.title(&state.room.backend.room(id)).unwrap_or("a deleted room")
        });
    let usage = match link.used_at {
        _ if state.is_revoking(&link.id) => "revoking…".to_owned(),
        Some(at) => format!("last used {}", look.clock(at)),
        None => format!("made {}", look.clock(link.created_at)),
    };
    let (details, buttons) = if state.questioned.as_ref() == Some(&link.id) {
        let keep = Button::new("Keep it", message(share::Message::KeepLink)).view(look);
        let revoke =
            Button::new("Revoke it", message(share::Message::ConfirmRevocation)).dangerous().view(look);
        let loss = text(loss(link, state.dependents(&link.id)), theme.control()).role(Role::Alert);
        (loss, row().key("question").gap(space::S).child(keep).child(revoke.deliberate()))
    } else {
        let revoke = Button::new("Revoke", message(share::Message::Revoke(link.id.clone()))).view(look);
        let facts = format!("{} · {} · {usage}", role_name(link.role), plain(room));
        (text(facts, theme.metadata()), revoke.label(format!("Revoke: {device}")))
    };
    // The question takes the place of the button that asks it, so it is in view wherever that was.
    row()
        .key(&link.id)
        .align_start()
        .gap(space::S)
        .padding(Edges { left: space::L, ..Edges::all(space::S) })
        .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(column().grow().child(text(device, theme.label()).ellipsis()).child(details))
        .child(buttons)
}

fn loss(link: &Link, dependents: usize) -> String {
    let loss = match link {
        Link { is_current: true, .. } => "This signs out the browser that you are using.",
        Link { claimed: true, .. } => "That device is signed out at once.",
        _ => "The link stops working.",
    };
    let others = match dependents {
        0 => String::new(),
        count => format!(" That also ends {} that it shared.", words::count(count as u64, "link")),
    };
    format!("{loss}{others}")
}
