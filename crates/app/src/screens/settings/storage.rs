//! What the hub stores, and for how long.

use autopilot_model::calendar::Calendar;
use autopilot_model::screens::settings::Message;
use autopilot_model::screens::settings::storage::{StorageMessage, StorageSettings};
use autopilot_model::words;
use autopilot_protocol::storage::{Retention, Storage};
use autopilot_text::plain::plain;
use wgpui::{Edges, Role, Span, SpanStyle, column, row, text};

use crate::theme::space;
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, caption, error_notice, page_row};

const RETENTION: &str = "Counted from its last activity. A task with a worktree or archived work stays, and \
    so does all cost.";
const BACKUP_COMMAND: &str = "autopilot backup FILE";
const NAME_WIDTH: f32 = 112.0;

#[derive(Hash)]
pub(super) struct StorageSection<'a> {
    /// Names and values. It is empty until the hub has answered.
    facts: Vec<(&'static str, String)>,
    retention: Option<Retention>,
    error: Option<&'a str>,
    look: Look,
}

impl<'a> StorageSection<'a> {
    pub(super) fn new(settings: &'a StorageSettings, cx: ViewContext<'_>) -> Self {
        let storage = settings.latest.as_ref().and_then(|latest| latest.as_ref().ok());
        let failure = settings.latest.as_ref().and_then(|latest| latest.as_ref().err());
        Self {
            facts: storage.map(|storage| facts(storage, &cx.model.stores.calendar)).unwrap_or_default(),
            retention: storage.map(|storage| storage.retention),
            error: settings.refusal.as_ref().or(failure).map(|error| error.message.as_str()),
            look: cx.look,
        }
    }

    pub(super) fn view(self) -> Element<'static, Message> {
        let look = self.look;
        let theme = look.theme;
        let facts = self.facts.into_iter().map(|(name, value)| {
            row()
                .align_start()
                .child(text(name, theme.control().color(theme.muted)).width(NAME_WIDTH))
                .child(text(value, theme.control()).grow())
        });
        let section = column()
            .gap(space::S)
            .padding(Edges::xy(0.0, space::XL))
            .child(text("Storage", theme.title()).role(Role::Heading))
            .child(column().gap(space::XS).children(facts))
            .children(self.retention.map(|retention| choices(retention, look)))
            .children(self.error.map(|error| error_notice(error, theme.control(), theme)))
            .child(backup(look));
        page_row(section.map(Message::Storage))
    }
}

fn facts(storage: &Storage, calendar: &Calendar) -> Vec<(&'static str, String)> {
    let mut tasks = format!("{} in {}", words::grouped(storage.tasks), words::count(storage.rooms, "room"));
    if storage.imported_tasks > 0 {
        tasks += &format!(", {} of them imported", words::grouped(storage.imported_tasks));
    }
    let mut facts = vec![
        ("Size", words::size(storage.bytes)),
        ("Tasks", tasks),
        ("Model requests", words::grouped(storage.requests)),
    ];
    facts.extend(storage.oldest.map(|oldest| ("Oldest task", calendar.day_of(oldest).format("%B %-d, %Y"))));
    facts.push(("Folder", plain(&storage.folder).into_owned()));
    facts
}

fn choices(chosen: Retention, look: Look) -> Element<'static, StorageMessage> {
    let theme = look.theme;
    // The API takes any number of days, and one that was set there shows too.
    let other = chosen.task_days.filter(|days| !Retention::OFFERED_DAYS.contains(days));
    let periods = Retention::OFFERED_DAYS.into_iter().rev().chain(other).map(Some);
    let buttons = [None].into_iter().chain(periods).map(|task_days| {
        let name = task_days.map_or_else(|| "For ever".to_owned(), |days| words::count(days.into(), "day"));
        let retention = Retention { task_days };
        let button = Button::new(&name, StorageMessage::Choose(retention)).outlined();
        button.selected(retention == chosen).view(look).label(format!("Keep tasks: {name}"))
    });
    column()
        .gap(space::S)
        .padding(Edges { top: space::M, ..Edges::ZERO })
        .child(caption("Keep ended tasks", theme))
        .child(row().wrap().gap(space::XS).children(buttons))
        .child(text(RETENTION, theme.metadata()))
}

fn backup(look: Look) -> Element<'static, StorageMessage> {
    let lead = "To keep a copy of the history, run ";
    let style = SpanStyle { code: true, color: Some(look.theme.text), ..SpanStyle::default() };
    let command = Span { range: lead.len()..lead.len() + BACKUP_COMMAND.len(), style };
    let words = format!("{lead}{BACKUP_COMMAND} on the hub's machine.");
    let words = text(words, look.theme.control().color(look.theme.muted)).spans(vec![command]);
    column().padding(Edges { top: space::M, ..Edges::ZERO }).child(words)
}
