//! The start screen: pick a repository, or name one.

use autopilot_model::screens::start::{Choice, Installation, LIST, Message, Source, StartScreen};
use autopilot_model::stores::import::describe_size;
use autopilot_model::words;
use autopilot_protocol::about::Capability;
use autopilot_protocol::import::ProgramHistory;
use autopilot_protocol::repo::Target;
use wgpui::{Edges, Id, LazyRow, List, Role, column, list, row, text};

use crate::icon::Icon;
use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::views::page::Page;
use crate::widgets::{
    Button, aside, caption, choice_row, empty_state, error_notice, field_frame, icon, labelled_field, notice,
    spacer, text_field,
};

const WIDEST: f32 = 600.0;
const ADVICE: &str = "Autopilot reads it and tells you what it finds, step by step.";
const HOOKS_INSTALLED: &str = "The hooks are installed. Each session in a terminal now shows up under Rooms.";
const NO_MATCH: &str = "Nothing matches. Type owner/name, a GitHub URL, or a path such as ./project.";
const NO_MATCH_ON_GITHUB: &str = "Nothing matches. Type owner/name, or a GitHub URL.";

pub(super) fn view<'a>(screen: &'a StartScreen, cx: ViewContext<'a>) -> Page<'a, Message> {
    let look = cx.look;
    let theme = look.theme;
    let has_folders = cx.model.stores.backends.hub_has(Capability::Machine);
    let placeholder = match (has_folders, look.is_narrow) {
        (false, _) => "owner/name, or a GitHub URL",
        (true, true) => "owner/name, a URL or a path",
        (true, false) => "Filter, or type owner/name, a URL or a path",
    };
    let field = text_field(&screen.query, placeholder, Message::QueryChanged, Message::PickSelected, theme);
    let search = field_frame(theme)
        .height(look.target(size::HEADER))
        .padding(Edges::xy(space::M, 0.0))
        .child(icon(Icon::Search, theme.faint))
        .child(labelled_field(Id::new("query"), "Repository", field));
    let top = column()
        .centered_within(WIDEST)
        .gap(space::L)
        .child(empty_state("Explore a repository", ADVICE, theme))
        .child(search)
        .children(screen.error.as_ref().map(|error| error_notice(&error.to_string(), theme.control(), theme)))
        .children(import_offer(cx.model.stores.import.unread(), look).filter(|_| screen.query.is_empty()))
        .children(hooks(screen, look));
    let padding = Edges {
        top: if look.is_narrow { space::XL } else { 2.0 * space::XXL },
        bottom: space::S,
        ..Edges::xy(space::L, 0.0)
    };

    let choices = screen.choices(&cx.model.stores);
    let remark = remark(screen, choices.is_empty(), has_folders);
    let rows = List::from_fn(choices.len() + 1, move |index| {
        let Some(choice) = choices.get(index) else { return LazyRow::new((remark, look), remark_row) };
        let starts_group =
            index.checked_sub(1).is_none_or(|previous| heading(&choices[previous]) != heading(choice));
        let is_selected = index == screen.selected;
        LazyRow::new(ChoiceRow { choice: choice.clone(), starts_group, is_selected, look }, ChoiceRow::view)
    });
    Page::new("Explore")
        .controls([spacer()])
        .child(column().padding(padding).child(top))
        .child(list(Id::new(LIST), rows.take_keys()))
}

fn import_offer(programs: &[ProgramHistory], look: Look) -> Option<Element<'static, Message>> {
    let theme = look.theme;
    let program = |program: &ProgramHistory| {
        format!("{}: {}, {}", program.title, words::grouped(program.sessions), words::size(program.bytes))
    };
    let sources = match programs {
        [] => return None,
        [only] => format!("All from {}", only.title),
        _ => programs.iter().map(program).collect::<Vec<_>>().join(if look.is_narrow {
            "\n"
        } else {
            "  ·  "
        }),
    };
    let offer = format!("Search, price and resume your past work: {}.", describe_size(programs));
    let offer =
        column().grow().child(notice(Icon::History, &offer, theme.control().color(theme.muted))).child(
            column()
                .padding(Edges { left: size::ICON + space::S, ..Edges::ZERO })
                .child(text(sources, theme.metadata())),
        );
    let button = Button::new("Import", Message::Import).filled().view(look).label("Import past sessions");
    Some(row().key("import").gap(space::M).children([offer, button]))
}

/// The offer to show terminal sessions, until it is taken up.
fn hooks(screen: &StartScreen, look: Look) -> Option<Element<'static, Message>> {
    let theme = look.theme;
    let muted = theme.control().color(theme.muted);
    let offer = match (&screen.installation, &screen.terminals) {
        _ if !screen.query.is_empty() => return None,
        (Some(Installation::Done), Some(Ok(terminals))) => {
            let advice = terminals.programs.iter().flat_map(|program| &program.advice).map(String::as_str);
            let sentences: Vec<_> = [HOOKS_INSTALLED].into_iter().chain(advice).collect();
            return Some(notice(Icon::Check, &sentences.join(" "), muted).role(Role::Status));
        }
        (Some(Installation::Failed(error)), _) => error_notice(&error.message, muted, theme),
        (_, Some(Ok(terminals))) if !terminals.has_hooks => {
            let unhooked = terminals.programs.iter().filter(|program| !program.has_hooks);
            let titles = unhooked.map(|program| program.title.as_str()).collect::<Vec<_>>().join(" or ");
            notice(
                Icon::Terminal,
                &format!("Use {titles} in a terminal? Add hooks to its settings to see it here."),
                muted,
            )
        }
        _ => return None,
    };
    let install = Button::new("Install hooks", Message::InstallHooks).outlined();
    Some(row().key("hooks").gap(space::M).child(offer.grow()).child(install.view(look)))
}

/// What to say below the choices.
fn remark(screen: &StartScreen, has_no_choices: bool, has_folders: bool) -> Option<&str> {
    match (&screen.suggestions, &screen.own_repos) {
        (Some(Err(error)), _) if has_folders => Some(&error.message),
        (_, None) => Some("Loading your repositories…"),
        _ if !screen.query.trim().is_empty() => (screen.error.is_none() && has_no_choices)
            .then_some(if has_folders { NO_MATCH } else { NO_MATCH_ON_GITHUB }),
        (_, Some(Err(error))) => Some(&error.message),
        (_, Some(Ok(repos))) if repos.is_empty() => {
            Some("Your GitHub account has no repositories. Type any public one.")
        }
        (_, Some(Ok(_))) => None,
    }
}

fn heading(choice: &Choice) -> &'static str {
    match choice {
        Choice::Transcript(_) => "Your agents' sessions",
        Choice::Repository(choice) => match choice.source {
            Source::Typed => "Explore",
            Source::CurrentFolder => "Current folder",
            Source::Recent => "Recent",
            Source::Own => "Your repositories",
        },
    }
}

fn inset(top: f32, bottom: f32) -> Element<'static, Message> {
    column().padding(Edges { top, bottom, ..Edges::xy(space::M, 0.0) })
}

fn list_row(
    heading: Option<Element<'static, Message>>,
    content: Element<'static, Message>,
) -> Element<'static, Message> {
    let measure = column().centered_within(WIDEST).children(heading).child(content.key("content"));
    column().padding(Edges::xy(space::L, 0.0)).child(measure)
}

fn remark_row((remark, look): (Option<&str>, Look)) -> Element<'static, Message> {
    let style = look.theme.control().color(look.theme.muted);
    list_row(None, inset(space::L, space::L).children(remark.map(|remark| notice(Icon::Info, remark, style))))
}

#[derive(Hash)]
struct ChoiceRow {
    choice: Choice,
    starts_group: bool,
    is_selected: bool,
    look: Look,
}

impl ChoiceRow {
    fn view(self) -> Element<'static, Message> {
        let Self { choice, starts_group, is_selected, look } = self;
        let theme = look.theme;
        let heading =
            starts_group.then(|| inset(space::L, space::XS).child(caption(heading(&choice), theme)));
        let (symbol, label, title, detail) = match &choice {
            Choice::Repository(choice) => {
                let symbol = match (&choice.target, choice.is_private) {
                    (Target::Folder(_), _) => Icon::Folder,
                    (Target::GitHub(_), true) => Icon::Lock,
                    (Target::GitHub(_), false) => Icon::Repository,
                };
                (symbol, choice.target.to_string(), choice.target.title(), choice.detail.clone())
            }
            Choice::Transcript(transcript) => {
                let time = look.clock(transcript.changed_at);
                let folder = transcript.folder.clone().map(|folder| Target::Folder(folder).title());
                let parts = [Some(transcript.program.clone()), folder, Some(time)];
                let detail = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
                (Icon::History, transcript.title.clone(), transcript.title.clone(), detail)
            }
        };
        // A repository has a short name and a long description, and a session the reverse.
        let has_long_title = matches!(choice, Choice::Transcript(_)) && !look.is_narrow;
        let detail = text(detail, theme.control().color(theme.faint));
        let detail =
            if has_long_title { vec![aside(detail), row().grow()] } else { vec![detail.ellipsis().grow()] };
        let content = choice_row(label, is_selected, Message::Pick(choice), theme)
            .height(look.target(size::ROW))
            .padding(Edges::xy(space::M, 0.0))
            .gap(space::S)
            .child(icon(symbol, theme.muted))
            .child(text(title, theme.label()).ellipsis())
            .children(detail)
            .children((is_selected && !look.is_narrow).then(|| text("Enter", theme.metadata())));
        list_row(heading, content)
    }
}
