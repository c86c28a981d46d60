//! A repository's page, and whichever of its two overlays is open.

mod change;
mod checks;
mod discussion;
mod excerpt;
mod file;
mod folder;
mod ids;
mod listing;
mod navigation;
mod overview;
mod parts;
mod sections;
mod workbench;

use autopilot_model::Message;
use autopilot_model::browser::{self, Content, Location, PageMessage};
use autopilot_model::repository::Repository;
use autopilot_model::screens::repository::{self, RepositoryScreen};
use wgpui::{Edges, column};

pub(crate) use excerpt::excerpt;
pub(crate) use ids::{field_id, list_id};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::views::chat_pane::{AutopilotChatPane, outdated_notice};
use crate::views::page::Page;
use crate::widgets::{Button, spacer};

pub(super) fn view<'a>(screen: &'a RepositoryScreen, cx: ViewContext<'a>) -> Page<'a, Message> {
    let Some(repository) = &cx.model.repository else { return Page::new("Repository") };
    let look = cx.look;
    let page = screen.browser.page();
    let refresh = match page.location {
        Location::Overview => Button::new("Explore again", repository::Message::Refresh),
        _ => Button::new("Read again", PageMessage::Reload),
    };
    let open = Button::new("Open Autopilot", Message::ShowOverlay)
        .icon(Icon::Navigation)
        .show_label(!look.is_narrow);
    let outdated = outdated_notice(repository, look)
        .filter(|_| page.location == Location::Overview)
        .map(|notice| column().key("outdated").padding(Edges::xy(space::L, space::S)).child(notice));
    // Each overlay fades out after it closes, and the one that is open comes first.
    let chat_pane =
        if screen.workbench.is_visible { None } else { AutopilotChatPane::new(repository).view(cx) };
    Page::new(repository.title())
        .controls([spacer(), refresh.icon_only(Icon::Refresh).view(look), open.outlined().view(look)])
        .child(navigation::tabs(screen, look))
        .children(outdated)
        .child(body(page, repository, cx))
        .floating(chat_pane.or_else(|| workbench::view(screen, repository, cx)))
}

fn body<'a>(page: &'a browser::Page, repository: &'a Repository, cx: ViewContext<'a>) -> Element<'a> {
    let look = cx.look;
    let bar = match &page.location {
        Location::Overview => return overview::view(repository, cx),
        Location::Path { path, at, .. } => Some(navigation::path_bar(
            path,
            at.as_deref(),
            file::controls(page, &repository.target, look),
            look,
        )),
        Location::List(query) => Some(listing::bar(page, query, look)),
        _ => None,
    };
    let content = match &page.content {
        None if page.failure.is_some() => None,
        None => Some(parts::waiting(look)),
        Some(Content::Folder { remark, .. }) => Some(folder::view(page, remark.as_deref(), look)),
        Some(Content::File(text)) => Some(file::view(page, text, look)),
        Some(Content::Image) => Some(file::image(page, &repository.target, cx)),
        Some(Content::Unshown { reason, .. }) => Some(parts::statement(reason, look)),
        Some(Content::List(items)) => Some(listing::view(page, items, cx)),
        Some(Content::Discussion(subject, texts)) => Some(discussion::view(page.id, subject, texts, look)),
        Some(Content::Change(shown)) => Some(change::view(page, shown, &repository.target, cx)),
        Some(Content::Checks(all)) => Some(checks::view(page.id, all, look)),
    };
    let failure = page.failure.as_ref().map(|error| parts::failure(error, page.content.is_some(), look));
    column().key("page").grow().children(bar).children(failure).children(content)
}
