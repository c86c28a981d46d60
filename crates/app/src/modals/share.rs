//! The share dialog: a one-time link with its QR code, and the links that can be revoked.

use autopilot_model::Message;
use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::share::{self, LinkState, ShareDialog};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::{self, Link, MadeLink};
use qrcode::{EcLevel, QrCode};
use wgpui::{Edges, Family, Id, LazyRow, List, Point, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{QR_INK, QR_PAPER, radius, size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, dialog, error_notice, notice};

const MODULE: f32 = 4.0;
/// Scanners need this many light modules around a code.
const QUIET_ZONE: usize = 4;
/// Half a row shows that there are more.
const LINKS_SHOWN: f32 = 3.5;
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
        .children(
            state.revocation_failure.as_ref().map(|failure| error_notice(failure, theme.control(), theme)),
        );
    let rows = List::from_fn(state.links.len(), move |index| {
        LazyRow::new(LinkRow::new(&state.links[index], state, look), LinkRow::view)
    });
    let links = (!state.links.is_empty()).then(|| {
        column()
            .height((state.links.len() as f32).min(LINKS_SHOWN) * look.target(size::ROW) + 2.0 * space::S)
            .shrink()
            .padding(Edges::xy(0.0, space::S))
            .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
            .child(list(Id::new("links"), rows))
    });
    dialog("Share this room", ModalMessage::Close, [body].into_iter().chain(links), cx.viewport(), look)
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

#[derive(Hash)]
struct LinkRow<'a> {
    id: &'a str,
    role: access::Role,
    created_at: Timestamp,
    usage: &'static str,
    look: Look,
}

impl<'a> LinkRow<'a> {
    fn new(link: &'a Link, state: &ShareDialog, look: Look) -> Self {
        let usage = match (link.claimed, state.shown_link() == Some(link)) {
            _ if state.is_revoking(&link.id) => "revoking…",
            (true, _) => "in use",
            (false, true) => "shown above",
            (false, false) => "not opened",
        };
        Self { id: &link.id, role: link.role, created_at: link.created_at, usage, look }
    }

    fn view(self) -> Element<'static> {
        let Self { id, role, created_at, usage, look } = self;
        row()
            .height(look.target(size::ROW))
            .padding(Edges { left: space::L, right: space::S, ..Edges::ZERO })
            .gap(space::S)
            .child(text(role_name(role), look.theme.control()))
            .child(
                text(format!("{} · {usage}", look.clock(created_at)), look.theme.metadata())
                    .ellipsis()
                    .grow(),
            )
            .child(Button::new("Revoke", message(share::Message::Revoke(id.to_owned()))).view(look).key(id))
    }
}
