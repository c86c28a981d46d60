//! The share dialog: a one-time link with its QR code, and the links that can be revoked.

use autopilot_model::Message;
use autopilot_model::room::{RoomMessage, Share, ShareMessage};
use autopilot_protocol::access::{self, Link, MadeLink};
use qrcode::{EcLevel, QrCode};
use wgpui::{Color, Edges, Id, List, Point, Role, Rows, Size, Time, column, fingerprint, list, row, text};

use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::widgets::{Button, Element, Look, dialog, notice};

const MODULE: f32 = 4.0;
/// Scanners need this many light modules around a code.
const QUIET_ZONE: usize = 4;
const LINKS_SHOWN: f32 = 3.5;

fn message(message: ShareMessage) -> Message {
    RoomMessage::Share(message).into()
}

fn role_name(role: access::Role) -> &'static str {
    match role {
        access::Role::Viewer => "Read-only",
        access::Role::Agent => "Agent",
        access::Role::Operator => "Operator",
    }
}

pub(super) fn view(share: &Share, viewport: Size, look: Look) -> Element<'_> {
    let theme = look.theme;
    let choice = |role| {
        Button::new(role_name(role), message(ShareMessage::Make(role)))
            .outlined()
            .selected(share.role == role)
            .view(look)
    };
    let grant = match share.role {
        access::Role::Viewer => "Whoever opens the link can read this room.",
        access::Role::Agent | access::Role::Operator => {
            "Whoever opens the link can do all that you can, in every room."
        }
    };
    let link = match &share.made {
        None => text("Making a link…", theme.control().color(theme.faint)),
        Some(Ok(made)) => made_link(made, look),
        Some(Err(cause)) => {
            notice(Icon::Warning, cause, theme.control().color(theme.danger)).role(Role::Alert)
        }
    };
    let body = column()
        .padding(Edges::all(space::L))
        .gap(space::M)
        .child(row().gap(space::S).children([access::Role::Viewer, access::Role::Operator].map(choice)))
        .children(
            (!matches!(share.made, Some(Err(_)))).then(|| text(grant, theme.control().color(theme.muted))),
        )
        .child(link);
    let links = (!share.links.is_empty()).then(|| {
        column()
            .height((share.links.len() as f32).min(LINKS_SHOWN) * look.target(size::ROW) + 2.0 * space::S)
            .shrink()
            .padding(Edges::xy(0.0, space::S))
            .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
            .child(list(Id::new("links"), List::new(Links { share, look })))
    });
    dialog("Share this room", message(ShareMessage::Close), [body].into_iter().chain(links), viewport, look)
}

fn made_link(made: &MadeLink, look: Look) -> Element<'static> {
    let theme = look.theme;
    let address = row()
        .gap(space::S)
        .child(text(&made.url, theme.metadata().family(wgpui::Family::Mono).color(theme.muted)).grow())
        .child(
            Button::new("Copy", Message::Copy(made.url.as_str().into())).icon(Icon::Copy).filled().view(look),
        );
    let deadline = made.expires_at.map(|at| format!(", until {}", look.clock(at))).unwrap_or_default();
    let is_local = ["//127.0.0.1", "//localhost", "//[::1]"].iter().any(|host| made.url.contains(host));
    let reach = is_local.then(|| {
        let advice = "This hub is reachable only from this computer. For a phone, start it with --public-url, behind a proxy or a VPN.";
        notice(Icon::Info, advice, theme.metadata().color(theme.warning))
    });
    column()
        .gap(space::M)
        .child(row().center().children(qr_code(&made.url)))
        .child(address)
        .child(text(format!("It works once{deadline}."), theme.metadata()))
        .children(reach)
}

/// Dark on light in both themes, which is what scanners expect.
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
                        .background(Color::hex(0)),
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
            .background(Color::hex(0xFFFFFF))
            .children(runs),
    )
}

struct Links<'a> {
    share: &'a Share,
    look: Look,
}

impl Links<'_> {
    fn state(&self, link: &Link) -> &'static str {
        match (link.claimed, self.share.shown_link() == Some(link)) {
            (true, _) => "in use",
            (false, true) => "shown above",
            (false, false) => "not opened",
        }
    }
}

impl Rows<Message> for Links<'_> {
    fn item_count(&self) -> usize {
        self.share.links.len()
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        let link = &self.share.links[index];
        fingerprint((self.look, &link.id, self.state(link)))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        let (theme, link) = (self.look.theme, &self.share.links[index]);
        row()
            .height(self.look.target(size::ROW))
            .padding(Edges { left: space::L, right: space::S, ..Edges::ZERO })
            .gap(space::S)
            .child(text(role_name(link.role), theme.control()))
            .child(
                text(
                    format!("{} · {}", self.look.clock(link.created_at), self.state(link)),
                    theme.metadata(),
                )
                .ellipsis()
                .grow(),
            )
            .child(
                Button::new("Revoke", message(ShareMessage::Revoke(link.id.clone())))
                    .view(self.look)
                    .key(&link.id),
            )
    }
}
