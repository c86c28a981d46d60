//! What can be imported, what the last import did, and whether sessions are followed.

use std::hash::{Hash, Hasher};

use autopilot_model::screens::settings::Message;
use autopilot_model::stores::import::{self, ImportMessage, ImportStore};
use autopilot_protocol::import::ImportRun;
use autopilot_text::plain::plain;
use wgpui::{Edges, Role, column, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look};
use crate::views::import::outcome;
use crate::widgets::{Button, error_notice, notice, page_row};

const ABOUT: &str = "Each session that an agent has kept on the hub's machine becomes a task that you can read, \
    search and resume. The agents' own files are only read.";
const FOLLOWING: &str = "New and growing sessions are followed.";
const NOT_FOLLOWING: &str = "Sessions are not followed. Importing turns that on.";

#[derive(Hash)]
pub(super) struct ImportSection<'a> {
    offer: Offer<'a>,
    last_run: Option<FinishedRun<'a>>,
    look: Look,
}

#[derive(Hash)]
enum Offer<'a> {
    Awaited,
    Running,
    Failed(&'a str),
    Known {
        /// Each program's title, and how much it has to import.
        programs: Vec<(&'a str, String)>,
        is_following: bool,
    },
}

/// Only its description is drawn.
struct FinishedRun<'a>(&'a ImportRun);

impl Hash for FinishedRun<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        import::describe(self.0).hash(hasher);
    }
}

impl<'a> ImportSection<'a> {
    pub(super) fn new(store: &'a ImportStore, look: Look) -> Self {
        let offer = match store.offer() {
            _ if store.is_running() => Offer::Running,
            None => Offer::Awaited,
            Some(Err(error)) => Offer::Failed(&error.message),
            Some(Ok(offer)) => {
                let programs = offer.programs.iter().map(|program| {
                    (program.title.as_str(), import::describe_size(std::slice::from_ref(program)))
                });
                Offer::Known { programs: programs.collect(), is_following: offer.is_following }
            }
        };
        Self { offer, last_run: store.run().filter(|_| !store.is_running()).map(FinishedRun), look }
    }

    pub(super) fn view(self) -> Element<'static, Message> {
        let look = self.look;
        let theme = look.theme;
        let remark = |words| text(words, theme.control());
        let start = Button::new("Import", Message::Import(ImportMessage::Start));
        let (start, standing) = match self.offer {
            Offer::Awaited => (None, vec![remark("Looking for sessions…")]),
            Offer::Running => (None, vec![remark("An import is under way.")]),
            Offer::Failed(error) => (None, vec![error_notice(error, theme.control(), theme)]),
            Offer::Known { programs, is_following } if programs.is_empty() => (
                Some(start.outlined()),
                vec![remark("No session is left to import."), following(is_following, look)],
            ),
            Offer::Known { programs, is_following } => {
                let lines = programs.into_iter().map(|(title, amount)| {
                    row()
                        .height(size::ROW)
                        .border(Edges { bottom: 1.0, ..Edges::ZERO }, theme.hairline)
                        .child(text(title, theme.label()).ellipsis().grow())
                        .child(text(amount, theme.control().color(theme.muted).tabular()))
                });
                (Some(start.filled()), vec![column().children(lines), following(is_following, look)])
            }
        };
        let heading = row()
            .height(look.target(size::CONTROL))
            .child(text("Past sessions", theme.title()).role(Role::Heading).grow())
            .children(start.map(|button| button.view(look).label("Import past sessions")));
        page_row(
            column()
                .gap(space::S)
                .padding(Edges { top: space::L, bottom: space::XS, ..Edges::ZERO })
                .children([heading, text(ABOUT, theme.control().color(theme.muted))])
                .children(standing)
                .children(self.last_run.map(|FinishedRun(run)| outcome(run, theme))),
        )
    }
}

fn following(is_following: bool, look: Look) -> Element<'static, Message> {
    let style = look.theme.control().color(look.theme.muted);
    if !is_following {
        return notice(Icon::Info, NOT_FOLLOWING, style);
    }
    let stop = Button::new("Stop following", Message::Import(ImportMessage::Stop)).outlined();
    row().gap(space::M).children([notice(Icon::Refresh, FOLLOWING, style).grow(), stop.view(look)])
}

pub(super) fn unreadable_row((path, cause, look): (&str, &str, Look)) -> Element<'static, Message> {
    let theme = look.theme;
    page_row(
        column()
            .padding(Edges { left: size::ICON + space::S, ..Edges::xy(0.0, space::XS) })
            .children([text(plain(path), theme.code()), text(plain(cause), theme.metadata())]),
    )
}
