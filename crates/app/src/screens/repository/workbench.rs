//! The second overlay: the repository's agents at work.

use autopilot_model::repository::Repository;
use autopilot_model::screens::repository::{Message, RepositoryScreen};
use autopilot_model::stores::launcher::Progress;
use autopilot_model::stores::rooms::ConversationRef;
use autopilot_model::{Action, ConversationId};
use wgpui::{Edges, Id, Role, column, list, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, ViewContext};
use crate::views::conversation;
use crate::views::options::Options;
use crate::views::overlay::Frame;
use crate::views::status_bar::StatusBar;
use crate::widgets::{Button, error_notice, spacer, status};

const WIDEST: f32 = size::PROSE + 2.0 * space::L;

pub(super) fn view<'a>(
    screen: &RepositoryScreen,
    repository: &Repository,
    cx: ViewContext<'a>,
) -> Option<Element<'a>> {
    let stores = &cx.model.stores;
    let theme = cx.look.theme;
    let id = screen.conversation(stores).filter(|_| stores.launcher.progress == Progress::Idle);
    let shown = id.and_then(|id| stores.rooms.conversation(&id));
    let content = match (shown, &stores.launcher.progress) {
        (Some(shown), _) => at_work(screen, repository, shown, cx),
        (None, Progress::Failed(error)) => {
            let mut options = Options::new(cx);
            options.add_launchers();
            let error = column().padding(Edges::all(space::L)).child(error_notice(
                &error.message,
                theme.prose(),
                theme,
            ));
            vec![error, list(Id::new("starters"), options.into_list())]
        }
        (None, Progress::Starting) => {
            vec![
                column()
                    .grow()
                    .center()
                    .child(text("Starting…", theme.prose().color(theme.muted)).role(Role::Status)),
            ]
        }
        (None, Progress::Idle) => Vec::new(),
    };

    let session = shown.and_then(ConversationRef::session);
    let title = capitalize(session.map_or("Claude", |(name, _)| name));
    let subject = session.and_then(|(_, session)| session.title.clone().or(session.folder.clone()));
    let subject =
        text(subject.unwrap_or_else(|| repository.title()), theme.control().color(theme.faint)).ellipsis();
    let connection = shown.map(|shown| status::connection(&shown.room.connection, "", theme));
    let back =
        Button::new("Back to Autopilot", Message::BackToOverlay).icon_only(Icon::ArrowLeft).view(cx.look);
    let frame = Frame {
        title: &title,
        widest: WIDEST,
        visibility: screen.workbench,
        close: Message::CloseWorkbench.into(),
    };
    frame.view(back, [subject, spacer()].into_iter().chain(connection), content, cx)
}

fn at_work<'a>(
    screen: &RepositoryScreen,
    repository: &Repository,
    shown: ConversationRef<'a>,
    cx: ViewContext<'a>,
) -> Vec<Element<'a>> {
    let choose = |agent: &str| {
        Action::ChooseConversation(ConversationId::with_agent(shown.id.room.clone(), agent)).into()
    };
    let findings = screen.offers_findings(repository, &cx.model.stores).then(|| {
        let is_shared = !screen.withholds_findings;
        Button::new("Include findings", Message::ShareFindings(!is_shared))
            .icon(if is_shared { Icon::SquareCheck } else { Icon::Square })
            .view(cx.look)
            .selected(is_shared)
    });
    let status = StatusBar::live(shown.room, &choose, cx).view();
    status.into_iter().chain([conversation::view(shown, findings, cx)]).collect()
}

fn capitalize(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
