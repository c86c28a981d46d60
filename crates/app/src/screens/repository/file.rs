//! A file: as lines, as Markdown or as an image.

mod lines;

use autopilot_model::browser::{File, FileSearch, LineRange, Page, PageMessage};
use autopilot_model::find::MATCH_LIMIT;
use autopilot_model::stores::pictures::Picture;
use autopilot_model::stores::reviews::SearchMessage;
use autopilot_model::{Message, words};
use autopilot_protocol::repo::Target;
use wgpui::{Edges, Fit, LazyRow, List, Role, column, list, row, text};

use super::discussion::block_row;
use super::ids::{field_id, list_id};
use super::parts::{margin, statement, waiting};
use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, Look, Prehashed, ViewContext};
use crate::views::changes::search_bar;
use crate::widgets::Button;
use crate::widgets::picture::pixels_of;

/// What goes beside its path.
pub(super) fn controls(page: &Page, target: &Target, look: Look) -> Vec<Element<'static>> {
    let mut buttons = Vec::new();
    if let Some(file) = page.file() {
        if file.is_markdown() {
            let (label, symbol) =
                if page.shows_source() { ("Preview", Icon::Book) } else { ("Source", Icon::Code) };
            let toggle = Button::new(label, PageMessage::ShowSource(!page.shows_source()));
            buttons.push(toggle.icon(symbol).show_label(!look.is_narrow));
        }
        buttons.push(
            Button::new("Find in this file", PageMessage::Search(SearchMessage::Open))
                .icon_only(Icon::Search),
        );
        if page.lines().is_none() && !look.is_narrow {
            buttons.push(Button::new("Copy the file", PageMessage::Copy).icon_only(Icon::Copy));
        }
    }
    // The editor opens on the hub's machine, where a phone's user is not.
    if page.can_be_edited(target) && !look.is_narrow {
        buttons.push(Button::new("Open in editor", PageMessage::OpenInEditor).icon(Icon::Pencil));
    }
    buttons.into_iter().map(|button| button.view(look)).collect()
}

pub(super) fn view<'a>(page: &'a Page, file: &'a File, look: Look) -> Element<'a> {
    let content = if file.line_count() == 0 {
        statement("This file is empty.", look)
    } else if page.shows_source() {
        list(list_id(page.id), lines::list(page, file, look)).role(Role::Group).label("Lines")
    } else {
        let document = file.document();
        let rows = List::from_fn(document.block_count() + 1, move |index| match document.block(index) {
            Some((block, hash)) => LazyRow::new((Prehashed(block, hash), 0, look), block_row),
            None => LazyRow::new((), margin),
        });
        list(list_id(page.id).child("preview"), rows.take_keys())
    };
    let search = page.search.as_ref().map(|search| {
        let bar = search_bar::bar(
            field_id(),
            "Text to find in the file",
            &search.query,
            count(search, file),
            None,
            look,
        );
        bar.map(|message| Message::from(PageMessage::Search(message)))
    });
    column()
        .key("file")
        .grow()
        .children(search)
        .child(content)
        .children(page.lines().map(|lines| mark_bar(lines, file, look)))
}

pub(super) fn image(page: &Page, target: &Target, cx: ViewContext<'_>) -> Element<'static> {
    let picture = page.pictures(target).pop().and_then(|wanted| cx.model.stores.pictures.get(wanted));
    match (pixels_of(picture), picture) {
        (Some(pixels), _) => {
            let image = wgpui::image(pixels, "The file, as an image").fit(Fit::ScaleDown).grow();
            column().key("image").grow().center().padding(Edges::all(space::L)).child(image)
        }
        (None, Some(Picture::Failed(cause))) => {
            statement(&format!("Cannot show this image: {cause}"), cx.look)
        }
        (None, _) => waiting(cx.look),
    }
}

fn count(search: &FileSearch, file: &File) -> Option<String> {
    let all = search.match_count();
    Some(match all {
        _ if search.query.is_empty() => return None,
        0 if file.is_start => "Searching…".to_owned(),
        0 => "No matches".to_owned(),
        _ => {
            let more = if file.is_start || all == MATCH_LIMIT { "+" } else { "" };
            format!("{} of {}{more}", words::grouped(search.current as u64 + 1), words::grouped(all as u64))
        }
    })
}

fn mark_bar(lines: LineRange, file: &File, look: Look) -> Element<'static> {
    let theme = look.theme;
    let is_there = lines.first as usize <= file.line_count();
    let words = match is_there {
        true if lines.first == lines.last && !look.is_narrow => {
            format!("Line {lines}. Choose a second number to mark the lines between.")
        }
        true => format!("Line{} {lines}", if lines.first == lines.last { "" } else { "s" }),
        false => format!(
            "There is no line {}. The file has {}.",
            lines.first,
            words::count(file.line_count() as u64, "line")
        ),
    };
    let actions = [
        Button::new("Copy the lines", PageMessage::Copy).icon_only(Icon::Copy),
        Button::new("Start a task", PageMessage::StartTask).icon(Icon::Play).filled(),
    ];
    row()
        .key("mark")
        .gap(space::S)
        .padding(Edges { left: space::L, ..Edges::all(space::S) })
        .border(Edges { top: 1.0, ..Edges::ZERO }, theme.hairline)
        .child(text(words, theme.control().color(theme.muted)).role(Role::Status).grow())
        .children(actions.into_iter().filter(|_| is_there).map(|button| button.view(look)))
        .child(Button::new("Clear the mark", PageMessage::ClearMark).icon_only(Icon::Cross).view(look))
}
