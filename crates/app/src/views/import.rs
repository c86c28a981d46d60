//! How an import stands, below the header of whichever screen shows.

use autopilot_model::screens::Screen;
use autopilot_model::screens::settings::Section;
use autopilot_model::stores::import::{self, ImportMessage, ImportNews};
use autopilot_model::{Action, words};
use autopilot_protocol::import::{ImportRun, ImportState};
use autopilot_text::plain::plain;
use wgpui::{Edges, Role, column, row, text};

use crate::icon::Icon;
use crate::theme::{Theme, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, error_notice, notice, progress_bar};

pub(crate) fn banner(cx: ViewContext<'_>) -> Option<Element<'static>> {
    let look = cx.look;
    let theme = look.theme;
    let is_on_details =
        matches!(cx.model.screens.current(), Screen::Settings(screen) if screen.section == Section::History);
    let dismiss = Button::new("Dismiss the import", Action::Import(ImportMessage::Dismiss));
    let dismiss = dismiss.icon_only(Icon::Cross).view(look);
    let content = match cx.model.stores.import.news()? {
        ImportNews::Starting => progress(&ImportRun::default(), look),
        ImportNews::Run(run) if run.is_running() => progress(run, look),
        ImportNews::Run(_) if is_on_details => return None,
        ImportNews::Run(run) => {
            let details = Button::new("Details", Action::ShowSettings(Section::History));
            let details = (!run.unreadable.is_empty()).then(|| details.view(look));
            [outcome(run, theme).grow()].into_iter().chain(details).chain([dismiss]).collect()
        }
        ImportNews::Failure(error) => {
            vec![error_notice(&error.message, theme.control(), theme).grow(), dismiss]
        }
    };
    let banner = row()
        .key("import")
        .role(Role::Group)
        .label("Import")
        .gap(space::M)
        .padding(Edges { left: space::L, ..Edges::xy(space::S, space::XS) })
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
        .children(content);
    Some(banner)
}

/// What came of a run that is over.
pub(crate) fn outcome<M>(run: &ImportRun, theme: &Theme) -> Element<'static, M> {
    let (symbol, color) = match run.state {
        ImportState::Failed { .. } => (Icon::Warning, theme.danger),
        _ if !run.unreadable.is_empty() => (Icon::Warning, theme.warning),
        ImportState::Stopped => (Icon::Stop, theme.muted),
        ImportState::Running | ImportState::Done => (Icon::Check, theme.muted),
    };
    notice(symbol, &plain(&import::describe(run)), theme.control().color(color))
}

fn progress(run: &ImportRun, look: Look) -> Vec<Element<'static>> {
    let theme = look.theme;
    let sizes = (run.bytes > 0 && !look.is_narrow).then(|| {
        text(
            format!("{} of {}", words::size(run.bytes_done), words::size(run.bytes)),
            theme.metadata().tabular(),
        )
    });
    let counts = text(import::describe(run), theme.control().tabular()).ellipsis().grow();
    let status = column()
        .grow()
        .gap(space::XS)
        .padding(Edges::xy(0.0, space::XS))
        .child(row().gap(space::S).child(counts).children(sizes))
        .child(progress_bar("Import", run.bytes_done as f32 / run.bytes.max(1) as f32, theme));
    let stop = Button::new("Stop", Action::Import(ImportMessage::Stop)).outlined();
    vec![status, stop.view(look).label("Stop importing")]
}
