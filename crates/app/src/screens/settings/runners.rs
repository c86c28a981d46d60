//! The machines that take the hub's tasks, each with its key, and the way to pair another.

use autopilot_model::Message;
use autopilot_model::screens::settings::Message::Runners;
use autopilot_model::screens::settings::runners::{RunnerMessage, RunnerSettings};
use autopilot_protocol::runner::{PairingCode, RunnerStatus};
use autopilot_text::plain::plain;
use wgpui::{Edges, Id, Role, column, row, scroll_box, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, code, error_notice, icon, notice, page_row};

const ABOUT: &str = "A runner is another machine that takes tasks from this hub. It connects outwards, proves itself with \
    its own key, and offers only the repositories and agents that you name there.";
const REVOKING: &str = "Its key stops working, and it exits once its agents are no longer at work. Its tasks can still be read here.";

pub(super) fn view(settings: &RunnerSettings, cx: ViewContext<'_>) -> Element<'static> {
    let look = cx.look;
    let theme = look.theme;
    let pair = match &settings.code {
        Some(_) => Button::new("Get another code", Runners(RunnerMessage::Pair)).outlined(),
        None => Button::new("Pair a machine", Runners(RunnerMessage::Pair)).icon(Icon::Plus).filled(),
    };
    let introduction = column()
        .gap(space::M)
        .padding(Edges { top: space::XL, ..Edges::xy(0.0, space::L) })
        .child(text("Runners", theme.title()).role(Role::Heading))
        .child(text(ABOUT, theme.control().color(theme.muted)))
        .children(settings.code.as_ref().map(|code| command(code, look)))
        .child(row().key("pair").child(pair.view(look)))
        .children(settings.failure.as_ref().map(|cause| error_notice(&plain(cause), theme.control(), theme)));
    let statuses = settings.statuses(&cx.model.stores).unwrap_or_default();
    let rows = statuses.iter().map(|status| {
        runner_row(status, settings.proposal.as_ref() == Some(&status.runner.identity.id), look)
    });
    scroll_box(Id::new("runner settings"), page_row(column().child(introduction).children(rows)))
}

fn command(code: &PairingCode, look: Look) -> Element<'static> {
    let theme = look.theme;
    let words = format!(
        "Run this in a repository on that machine. It works once, until {}.",
        look.clock(code.expires_at)
    );
    column()
        .gap(space::S)
        .child(text(words, theme.control()).role(Role::Status))
        .child(code::snippet(&code.command(), Message::Copy, look))
        .children(
            code.loopback_advice()
                .map(|advice| notice(Icon::Info, &advice, theme.metadata().color(theme.muted))),
        )
}

fn runner_row(status: &RunnerStatus, is_proposed: bool, look: Look) -> Element<'static> {
    let theme = look.theme;
    let runner = &status.runner;
    let (id, name) = (&runner.identity.id, plain(&runner.identity.name));
    let by = runner.member.as_ref().map(|member| format!(" by {}", member.login)).unwrap_or_default();
    let key = format!(
        "Key {}, paired {}{by}",
        runner.identity.public_key.fingerprint(),
        look.local(runner.paired_at).format("%b %-d")
    );
    let title = row()
        .gap(space::XS)
        .child(icon(Icon::ShieldCheck, if status.is_connected { theme.success } else { theme.faint }))
        .child(text(&*name, theme.label()).ellipsis());
    let words = column()
        .grow()
        .child(title)
        .child(text(plain(&status.describe()), theme.metadata().color(theme.muted)))
        .child(text(key, theme.metadata()));
    let propose =
        Button::new("Revoke…", Runners(RunnerMessage::Propose(Some(id.clone())))).outlined().view(look);
    let question = is_proposed.then(|| {
        let revoke =
            Button::new(format!("Revoke {name}"), Runners(RunnerMessage::Revoke(id.clone()))).dangerous();
        let keep = Button::new("Keep it", Runners(RunnerMessage::Propose(None))).outlined();
        column()
            .gap(space::S)
            .child(notice(Icon::Warning, REVOKING, theme.control().color(theme.warning)).role(Role::Alert))
            .child(row().wrap().gap(space::S).child(revoke.view(look).deliberate()).child(keep.view(look)))
    });
    column()
        .key(id)
        .gap(space::S)
        .padding(Edges::xy(0.0, space::S))
        .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(
            row()
                .gap(space::M)
                .child(words)
                .children((!is_proposed).then(|| propose.label(format!("Revoke: {name}")))),
        )
        .children(question)
}
