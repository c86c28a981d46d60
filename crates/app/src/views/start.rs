//! The start view: pick a repository, or name one.

use crate::widgets::Button;
use autopilot_model::start::{Installation, Offer, Source, Start};
use autopilot_model::{Message, Model};
use autopilot_protocol::repo::Target;
use wgpui::{Edges, Id, List, Role, Rows, Time, column, fingerprint, list, row, text};

use super::screen;
use crate::icon::Icon;
use crate::theme::{size, space};
use crate::widgets::{
    Element, Look, caption, choice_row, empty_state, field_frame, icon, labelled_field, notice, text_field,
};

const WIDEST: f32 = 600.0;

pub(crate) fn list_id() -> Id {
    Id::new("choices")
}

pub(super) fn view(model: &Model, look: Look) -> Element<'_> {
    let (theme, start) = (look.theme, &model.start);
    let description = text_field(
        &start.query,
        if look.is_narrow {
            "owner/name, a URL or a path"
        } else {
            "Filter, or type owner/name, a URL or a path"
        },
        Message::QueryChanged,
        Message::SubmitQuery,
        theme,
    );
    let search = field_frame(theme)
        .height(look.target(size::HEADER))
        .padding(Edges::xy(space::M, 0.0))
        .child(icon(Icon::Search, theme.faint))
        .child(labelled_field(Id::new("query"), "Repository", description));
    let complaint = start.complaint.as_ref().map(|error| {
        notice(Icon::Warning, &error.to_string(), theme.control().color(theme.danger)).role(Role::Alert)
    });
    let intro = empty_state(
        "Explore a repository",
        "Autopilot reads it and tells you what it finds, step by step.",
        theme,
    );
    let top = column()
        .centered_within(WIDEST)
        .gap(space::L)
        .child(intro)
        .child(search)
        .children(complaint)
        .children(hooks(start, look));
    let padding = Edges {
        top: if look.is_narrow { space::XL } else { 2.0 * space::XXL },
        bottom: space::S,
        ..Edges::xy(space::L, 0.0)
    };
    let choices = start.offers();
    let choices = Choices { remark: remark(start, &choices), choices, selected: start.selected, look };
    screen(model, "Explore", [], look)
        .child(column().padding(padding).child(top))
        .child(list(list_id(), List::new(choices).take_keys()))
}

/// The offer to show terminal sessions, until it is taken up.
fn hooks(start: &Start, look: Look) -> Option<Element<'static>> {
    let theme = look.theme;
    let muted = theme.control().color(theme.muted);
    let words = match (&start.installation, &start.terminals) {
        _ if !start.query.is_empty() => return None,
        (Some(Installation::Done), _) => {
            return Some(
                notice(
                    Icon::Check,
                    "The hooks are installed. Each Claude Code session now shows up under Rooms.",
                    muted,
                )
                .role(Role::Status),
            );
        }
        (Some(Installation::Failed(cause)), _) => {
            notice(Icon::Warning, cause, muted.color(theme.danger)).role(Role::Alert)
        }
        (_, Some(terminals)) if !terminals.has_hooks => notice(
            Icon::Terminal,
            "Use Claude Code in a terminal? Add hooks to its settings to see it here.",
            muted,
        ),
        _ => return None,
    };
    Some(
        row()
            .key("hooks")
            .gap(space::M)
            .child(words.grow())
            .child(Button::new("Install hooks", Message::InstallHooks).outlined().view(look)),
    )
}

/// What to say below the choices.
fn remark(start: &Start, choices: &[Offer]) -> Option<String> {
    match (&start.places, &start.own) {
        (Some(Err(error)), _) => Some(error.clone()),
        (_, None) => Some("Loading your repositories…".to_owned()),
        _ if !start.query.trim().is_empty() => {
            let has_nothing = start.complaint.is_none() && choices.is_empty();
            has_nothing.then(|| {
                "Nothing matches. Type owner/name, a GitHub URL, or a path such as ./project.".to_owned()
            })
        }
        (_, Some(Err(error))) => Some(error.clone()),
        (_, Some(Ok(repos))) => repos
            .is_empty()
            .then(|| "Your GitHub account has no repositories. Type any public one.".to_owned()),
    }
}

/// The choices, and then the remark.
struct Choices {
    choices: Vec<Offer>,
    selected: usize,
    remark: Option<String>,
    look: Look,
}

impl Choices {
    fn heading(&self, index: usize) -> Option<&'static str> {
        let heading = |offer: &Offer| match offer {
            Offer::Transcript(_) => "Your Claude Code sessions",
            Offer::Repository(choice) => match choice.source {
                Source::Typed => "Explore",
                Source::CurrentFolder => "Current folder",
                Source::Recent => "Recent",
                Source::Own => "Your repositories",
            },
        };
        Some(heading(self.choices.get(index)?)).filter(|own| {
            index.checked_sub(1).is_none_or(|previous| heading(&self.choices[previous]) != *own)
        })
    }

    fn choice(&self, offer: &Offer, is_selected: bool) -> Element<'static> {
        let theme = self.look.theme;
        let (symbol, label, title, detail) = match offer {
            Offer::Repository(choice) => {
                let symbol = match (&choice.target, choice.is_private) {
                    (Target::Folder(_), _) => Icon::Folder,
                    (Target::GitHub(_), true) => Icon::Lock,
                    (Target::GitHub(_), false) => Icon::Repository,
                };
                (symbol, choice.target.to_string(), choice.target.title(), choice.detail.clone())
            }
            Offer::Transcript(transcript) => {
                let folder = transcript
                    .folder
                    .clone()
                    .map(|folder| format!("{} · ", Target::Folder(folder).title()))
                    .unwrap_or_default();
                (
                    Icon::History,
                    transcript.title.clone(),
                    transcript.title.clone(),
                    folder + &self.look.clock(transcript.changed_at),
                )
            }
        };
        choice_row(label, is_selected, offer.clone().message(), theme)
            .height(self.look.target(size::ROW))
            .padding(Edges::xy(space::M, 0.0))
            .gap(space::S)
            .child(icon(symbol, theme.muted))
            .child(text(title, theme.label()).ellipsis())
            .child(text(detail, theme.control().color(theme.faint)).ellipsis().grow())
            .children((is_selected && !self.look.is_narrow).then(|| text("Enter", theme.metadata())))
    }
}

impl Rows<Message> for Choices {
    fn item_count(&self) -> usize {
        self.choices.len() + 1
    }

    fn revision(&self, index: usize, _: usize) -> u64 {
        let remark = self.remark.as_ref().filter(|_| index == self.choices.len());
        fingerprint((self.look, self.choices.get(index), self.heading(index), index == self.selected, remark))
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static> {
        let theme = self.look.theme;
        let inset =
            |top: f32, bottom: f32| column().padding(Edges { top, bottom, ..Edges::xy(space::M, 0.0) });
        let heading =
            self.heading(index).map(|heading| inset(space::L, space::XS).child(caption(heading, theme)));
        let content = match self.choices.get(index) {
            Some(choice) => self.choice(choice, index == self.selected),
            None => inset(space::L, space::L).children(
                self.remark
                    .as_ref()
                    .map(|remark| notice(Icon::Info, remark, theme.control().color(theme.muted))),
            ),
        };
        column()
            .padding(Edges::xy(space::L, 0.0))
            .child(column().centered_within(WIDEST).children(heading).child(content.key("content")))
    }
}
