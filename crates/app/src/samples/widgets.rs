//! Every widget in every state on one page, for developers to look at.

use autopilot_model::Message;
use autopilot_model::storage::Appearance;
use autopilot_protocol::room_state::Status;
use wgpui::{
    Application, Command, Context, Edges, Environment, Event, Field, Id, Input, Key, KeyPress, Size,
    SystemColors, Time, Ui, column, row, text,
};

use super::basics::DRAWN;
use crate::icon::Icon;
use crate::theme::{Theme, space};
use crate::view::{Element, Look};
use crate::widgets::status::mark;
use crate::widgets::{
    Button, Extras, badge, caption, code, compact_field, composer, empty_state, notice, option, text_field,
};

const ANY: Message = Message::DismissBulletin;

/// The page. Nothing on it does anything.
pub struct Widgets(&'static Theme);

impl Widgets {
    /// The page, drawn with the keyboard on its first button and the pointer over its second.
    pub fn drawn(appearance: Appearance, viewport: Size) -> Ui<Self> {
        let environment = Environment::new(viewport);
        let mut ui = Ui::new(
            Self(Theme::choose(Some(appearance), &environment)),
            crate::fonts::bundled(),
            environment,
        );
        ui.frame(DRAWN);
        ui.input(Input::Key(Key::Tab.into()), DRAWN);
        ui.input(Input::PointerMoved(wgpui::Point::new(120.0, 54.0)), DRAWN);
        ui.frame(DRAWN);
        ui
    }
}

fn section(
    title: &str,
    parts: impl IntoIterator<Item = Element<'static>>,
    theme: &Theme,
) -> Element<'static> {
    column().gap(space::S).child(caption(title, theme)).child(row().wrap().gap(space::S).children(parts))
}

fn buttons(look: Look) -> impl Iterator<Item = Element<'static>> {
    let button = |label| Button::new(label, ANY);
    [
        button("Focused").filled(),
        button("Hovered"),
        button("Quiet"),
        button("Selected").selected(true),
        button("Outlined").outlined(),
        button("Chosen").outlined().selected(true),
        button("Filled").icon(Icon::Play).filled(),
        button("List").opens_list(),
        button("Counted").icon(Icon::Activity).count(3),
        button("Icon").icon_only(Icon::Copy),
    ]
    .into_iter()
    .map(move |button| button.view(look))
}

fn fields(look: Look) -> impl Iterator<Item = Element<'static>> {
    let field =
        |value| Field { autofocus: false, ..text_field(value, "Placeholder", |_| ANY, ANY, look.theme) };
    let stop = Button::new("Stop", ANY).icon(Icon::Stop).outlined().view(look);
    [
        compact_field(Id::new(1), "Empty", field(""), look),
        compact_field(Id::new(2), "Filled", field("Some text"), look),
        compact_field(Id::new(3), "Secret", Field { is_secret: true, ..field("secret") }, look),
        code::snippet("autopilot hooks install", Message::Copy, look),
        composer(Id::new(4), field(""), |_| ANY, Extras::default(), look).key(4),
        composer(
            Id::new(5),
            field("Two\nlines"),
            |_| ANY,
            Extras { controls: vec![stop], ..Extras::default() },
            look,
        )
        .key(5),
    ]
    .into_iter()
    .map(|field| field.width(320.0))
}

impl Application for Widgets {
    type Message = Message;
    type Effect = ();

    fn view(&self, context: &Context) -> Element<'_> {
        let theme = self.0;
        let look = Look::new(theme, 0, context);
        let status = |status: Status| {
            row().gap(space::XS).child(mark(status, theme)).child(text(status.describe(), theme.control()))
        };
        let statuses =
            [Status::Working, Status::Waiting, Status::Idle, Status::Stuck, Status::Offline].map(status);
        let styles =
            [theme.display(), theme.title(), theme.prose(), theme.label(), theme.code(), theme.metadata()];
        let notices =
            [(Icon::Info, theme.muted), (Icon::Warning, theme.warning), (Icon::Warning, theme.danger)]
                .map(|(symbol, color)| notice(symbol, "A notice", theme.control().color(color)).width(104.0));
        let options = [
            option((Icon::Check, theme.accent), "Chosen", Some("With a detail"), ANY, look),
            option((Icon::Robot, theme.muted), "Plain", None, ANY, look),
        ];
        column()
            .gap(space::L)
            .padding(Edges::all(space::L))
            .child(section("Buttons", buttons(look), theme))
            .child(section("Fields", fields(look), theme))
            .child(section(
                "Statuses and counts",
                statuses.into_iter().chain([badge(7, theme), badge(120, theme)]),
                theme,
            ))
            .child(section("Options", options.map(|option| option.width(160.0)), theme))
            .child(section("Notices", notices, theme))
            .child(section("Type", styles.map(|style| text("Agent 42", style)), theme))
            .child(empty_state("Nothing here yet", "What to do about that.", theme))
    }

    fn colors(&self, _: &Environment) -> SystemColors {
        self.0.system_colors()
    }

    fn update(&mut self, _: Message, _: Time) -> Vec<Command<()>> {
        Vec::new()
    }

    fn key(&self, _: KeyPress) -> Option<Message> {
        None
    }

    fn event(&self, _: Event) -> Message {
        ANY
    }

    fn title(&self) -> String {
        "Widgets".to_owned()
    }

    fn address(&self) -> String {
        String::new()
    }
}
