//! A file's header, and what stands under it in place of lines.

use autopilot_model::call::exact;
use autopilot_model::changes::{RowKey, Section};
use autopilot_model::stores::pictures::{Picture, PictureRef};
use autopilot_model::stores::reviews::{ReviewMessage, RowAction};
use autopilot_model::words;
use autopilot_protocol::review::{FileChange, LineCount, OperationOrder, ReviewEdit, Side, Span};
use wgpui::{Edges, Role, column, row, text};

use super::line_row::with_cursor;
use crate::icon::Icon;
use crate::theme::{Theme, size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::picture::thumbnail;
use crate::widgets::{Button, error_notice, icon, line_counts, tick_row};

#[derive(Hash)]
pub(super) struct FileRow<'a> {
    change: &'a FileChange,
    key: RowKey,
    is_open: bool,
    /// `None` where it cannot be marked.
    is_viewed: Option<bool>,
    notes: usize,
    /// What undoing it would take back, if that is allowed.
    undo: Option<&'a Span>,
    has_cursor: bool,
    look: Look,
}

impl<'a> FileRow<'a> {
    pub(super) fn new(
        section: &'a Section,
        key: RowKey,
        undo: Option<&'a Span>,
        has_cursor: bool,
        look: Look,
    ) -> Self {
        Self {
            change: &section.change,
            key,
            is_open: section.is_open(),
            is_viewed: (!section.is_outside()).then_some(section.is_viewed),
            notes: section.notes.len(),
            undo,
            has_cursor,
            look,
        }
    }

    pub(super) fn offering_mark(self, is_offered: bool) -> Self {
        Self { is_viewed: self.is_viewed.filter(|_| is_offered), ..self }
    }

    pub(super) fn view(self) -> Element<'static, ReviewMessage> {
        let Self { change, key, is_open, look, .. } = self;
        let theme = look.theme;
        let path = exact::one_line(&change.path);
        let act = |action| ReviewMessage::Act(Some(key), action);
        let hidden_notes = (self.notes > 0 && !is_open)
            .then(|| text(words::count(self.notes as u64, "comment"), theme.metadata().color(theme.accent)));
        let title = row()
            .grow()
            .height(look.target(size::ROW))
            .padding(Edges { left: space::L, right: space::S, ..Edges::ZERO })
            .gap(space::S)
            .hover(theme.hover)
            .role(Role::Button)
            .label(format!("File {path}{}", describe(change)))
            .expanded(is_open)
            .on_activate(act(RowAction::ToggleOpen))
            .child(icon(if is_open { Icon::ChevronDown } else { Icon::ChevronRight }, theme.faint))
            .child(file_label(change, self.is_viewed == Some(true), theme))
            .children(hidden_notes);
        let undo = self.undo.map(|span| {
            let operation =
                OperationOrder::UndoFiles { span: span.clone(), paths: change.paths().cloned().collect() };
            Button::new(format!("Undo the changes to {path}"), ReviewEdit::Start { operation })
                .icon_only(Icon::History)
                .view(look)
                .key(&change.path)
                .deliberate()
        });
        let viewed = self.is_viewed.map(|is_viewed| {
            tick_row(format!("Viewed {path}"), is_viewed, act(RowAction::ToggleViewed), look)
                .min_width(look.target(size::CONTROL))
                .center()
                .children((!look.is_narrow).then(|| text("Viewed", theme.metadata().color(theme.muted))))
        });
        let bar = row()
            .padding(Edges { right: if look.is_narrow { 0.0 } else { space::S }, ..Edges::ZERO })
            .child(with_cursor(title, self.has_cursor, theme))
            .children(undo)
            .children(viewed);
        let bottom = if is_open { 1.0 } else { 0.0 };
        bar.background(theme.raised).border(Edges { top: 1.0, bottom, ..Edges::ZERO }, theme.hairline)
    }
}

/// A file's name, its folder, and how much of it changed. The name comes first, so that it is the last to be cut.
pub(crate) fn file_label<M>(change: &FileChange, is_dimmed: bool, theme: &Theme) -> Element<'static, M> {
    let path = exact::one_line(&change.path);
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let counts = change.lines.filter(|lines| *lines != LineCount::default());
    row()
        .grow()
        .gap(space::S)
        .child(text(name, theme.label().color(if is_dimmed { theme.muted } else { theme.text })).ellipsis())
        .child(text(folder, theme.metadata()).ellipsis().grow())
        .children(kind(change).map(|kind| text(kind, theme.metadata())))
        .children(counts.map(|lines| line_counts(lines, theme)))
}

/// The one word that says most about it, besides its lines.
fn kind(change: &FileChange) -> Option<&'static str> {
    match (&change.old, &change.new) {
        (None, None) => None,
        (Some(_), None) => Some("deleted"),
        _ if change.is_generated => Some("generated"),
        (None, Some(_)) => Some("new"),
        _ if change.old_path.is_some() => Some("renamed"),
        (Some(old), Some(new)) if old.kind != new.kind => Some("mode"),
        _ => change.lines.is_none().then_some("binary"),
    }
}

fn describe(change: &FileChange) -> String {
    let lines = change.lines.map(|lines| format!(", {} added, {} removed", lines.added, lines.removed));
    kind(change).map(|kind| format!(", {kind}")).into_iter().chain(lines).collect()
}

pub(super) fn remark((words, look): (&str, Look)) -> Element<'static, ReviewMessage> {
    let theme = look.theme;
    column().padding(Edges::xy(space::L, space::S)).child(text(words, theme.metadata().color(theme.muted)))
}

pub(super) fn failure((cause, look): (&str, Look)) -> Element<'static, ReviewMessage> {
    row()
        .gap(space::S)
        .padding(Edges { left: space::L, ..Edges::all(space::S) })
        .child(error_notice(cause, look.theme.control(), look.theme).grow())
        .child(Button::new("Try again", ReviewMessage::Retry).outlined().view(look))
}

#[derive(Hash)]
pub(super) struct ImagesRow<'a> {
    /// Those of the sides that it has.
    pictures: Vec<(Side, Option<&'a Picture>)>,
    look: Look,
}

impl<'a> ImagesRow<'a> {
    pub(super) fn new(wanted: impl Fn(Side) -> Option<PictureRef<'a>>, cx: ViewContext<'a>) -> Self {
        let picture = |side| Some((side, cx.model.stores.pictures.get(wanted(side)?)));
        Self { pictures: [Side::Old, Side::New].into_iter().filter_map(picture).collect(), look: cx.look }
    }

    pub(super) fn view(self) -> Element<'static, ReviewMessage> {
        let theme = self.look.theme;
        let figure = |(side, picture): (Side, Option<&Picture>)| {
            let when = if side == Side::Old { "Before" } else { "After" };
            let caption = match picture {
                Some(Picture::Failed(cause)) => format!("{when}: not shown. {cause}"),
                _ => when.to_owned(),
            };
            let frame = thumbnail(picture, size::THUMBNAIL, theme)
                .role(Role::Image)
                .label(format!("{when}, as an image"));
            column()
                .grow()
                .gap(space::XS)
                .child(text(caption, theme.metadata()).ellipsis())
                .child(row().clip().child(frame))
        };
        row()
            .gap(space::S)
            .padding(Edges::xy(space::L, space::S))
            .children(self.pictures.into_iter().map(figure))
    }
}
