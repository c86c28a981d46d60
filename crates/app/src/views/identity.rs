//! The marks that tell a name which is proved from one that is only claimed.

use autopilot_protocol::identity::RunnerIdentity;
use autopilot_protocol::room::Room;
use autopilot_protocol::task::Task;
use autopilot_text::plain::plain;
use wgpui::{Edges, Role, row, text};

use crate::icon::Icon;
use crate::theme::{Theme, radius, space};
use crate::view::Element;
use crate::widgets::icon;

pub(crate) fn claimed<M>(theme: &Theme) -> Element<'static, M> {
    row()
        .padding(Edges::xy(space::XS, 0.0))
        .border(Edges::all(1.0), theme.hairline)
        .radius(radius::CONTROL)
        .child(text("claimed name", theme.metadata()))
}

pub(crate) fn proved<M>(runner: &RunnerIdentity, theme: &Theme) -> Element<'static, M> {
    let name = plain(&runner.name);
    row()
        .shrink()
        .gap(space::XS)
        .role(Role::Group)
        .label(format!("On {name}, proved by the key {}", runner.public_key.fingerprint()))
        .child(icon(Icon::ShieldCheck, theme.success))
        .child(text(name, theme.metadata().color(theme.muted)).ellipsis().decorative())
}

fn revoked<M>(runner: &RunnerIdentity, theme: &Theme) -> Element<'static, M> {
    let words = format!("{}, key revoked", plain(&runner.name));
    row()
        .shrink()
        .role(Role::Group)
        .label(format!("Begun on {words}: {}", runner.public_key.fingerprint()))
        .child(text(words, theme.metadata().color(theme.muted)).ellipsis().decorative())
}

/// A task that its hub started, hooked or tunnelled has no mark.
pub(crate) fn of_task<M>(task: &Task, room: Option<&Room>, theme: &Theme) -> Option<Element<'static, M>> {
    let Some(runner) = &task.runner else {
        return (task.origin.is_none() && !task.is_only_imported()).then(|| claimed(theme));
    };
    let current = room?.publisher.as_ref()?.runner.as_ref()?;
    Some(if current.identity == *runner && !current.is_revoked {
        proved(runner, theme)
    } else {
        revoked(runner, theme)
    })
}
