//! An application whose view each test supplies, and that records its messages.

use std::rc::Rc;
use std::time::Duration;

use kittest::{NodeT, Queryable};
use wgpui::harness::Harness;
use wgpui::{
    Application, Color, Command, Context, Element, Environment, Event, Field, Fonts, Id, Input, ItemKey, Key,
    KeyPress, LazyRow, List, ListSelection, ListSource, Modifiers, PaneSize, Point, PointerKind, Role,
    Scroll, Size, SystemColors, TextStyle, Time, Ui, column, field, row, text,
};

pub(crate) const WINDOW: Size = Size::new(600.0, 400.0);
pub(crate) const LINE_HEIGHT: f32 = 20.0;
pub(crate) const STYLE: TextStyle = TextStyle::new(14.0, LINE_HEIGHT, Color::hex(0xFFFFFF));
pub(crate) const BUTTON_HEIGHT: f32 = 40.0;
/// Longer than any animation.
pub(crate) const SETTLE: Duration = Duration::from_secs(5);
/// The seeds of every property test.
pub(crate) const SEEDS: std::ops::Range<u64> = 0..24;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Message {
    Pressed(String),
    Edited(String),
    Resized(usize, PaneSize),
    Copied(ListSelection),
    Scrolled(Scroll),
    Shown(ItemKey, ItemKey),
    Run(Command<()>),
    Wrapped(u8, Box<Message>),
    Event,
}

pub(crate) fn pressed(label: &str) -> Message {
    Message::Pressed(label.to_owned())
}

#[derive(Default)]
pub(crate) struct State {
    pub received: Vec<Message>,
    pub value: String,
    pub sizes: Vec<PaneSize>,
    pub lines: Vec<(ItemKey, String)>,
    /// Means whatever a test's view makes of it.
    pub flag: bool,
}

impl State {
    /// Lines keyed 1000, 1001 and so on, so that there is room for keys before them.
    pub(crate) fn with_lines(count: u128) -> Self {
        Self { lines: (0..count).map(|index| (1000 + index, line(index))).collect(), ..Self::default() }
    }
}

/// Ends in a full stop, so that no line's text is part of another's.
pub(crate) fn line(index: u128) -> String {
    format!("Line {index}.")
}

type View = Box<dyn Fn(&State) -> Element<'_, Message>>;

pub(crate) struct TestApp {
    state: State,
    view: View,
}

impl Application for TestApp {
    type Message = Message;
    type Effect = ();

    fn update(&mut self, message: Message, _: Time) -> Vec<Command<()>> {
        match &message {
            Message::Run(command) => return vec![command.clone()],
            Message::Edited(value) => self.state.value.clone_from(value),
            Message::Resized(pane, size) => self.state.sizes[*pane] = *size,
            _ => {}
        }
        self.state.received.push(message);
        Vec::new()
    }

    fn view(&self, _: &Context) -> Element<'_, Message> {
        column().child((self.view)(&self.state))
    }

    fn key(&self, press: KeyPress) -> Option<Message> {
        (press.key == Key::F2).then(|| pressed("F2"))
    }

    fn event(&self, _: Event) -> Message {
        Message::Event
    }

    fn colors(&self, _: &Environment) -> SystemColors {
        SystemColors {
            background: Color::hex(0x101114),
            accent: Color::hex(0x7FA8FF),
            selection: Color::hex(0x224488),
            highlight: Color::hex(0xE3B457),
            scrollbar: Color::hex(0x8F949E),
        }
    }

    fn title(&self) -> String {
        "Test".to_owned()
    }

    fn address(&self) -> String {
        String::new()
    }
}

pub(crate) type App = Harness<TestApp>;

pub(crate) fn start(view: impl Fn(&State) -> Element<'_, Message> + 'static) -> App {
    start_with(State::default(), view)
}

pub(crate) fn start_with(state: State, view: impl Fn(&State) -> Element<'_, Message> + 'static) -> App {
    let inter = include_bytes!("../../../../assets/fonts/Inter-Regular.otf");
    let fonts = Fonts { files: vec![inter.as_slice().into()], sans: "Inter", mono: "Inter", icons: "Inter" };
    let app = TestApp { state, view: Box::new(view) };
    Harness::new(Ui::new(app, fonts, Environment::new(WINDOW)), Time(0))
}

/// What these tests do to an application besides what the harness offers.
pub(crate) trait Driver {
    fn state(&self) -> &State;
    fn change(&mut self, change: impl FnOnce(&mut State));
    fn run(&mut self, command: Command<()>);
    fn resize_window(&mut self, size: Size);
    /// The messages since the last call.
    fn take_messages(&mut self) -> Vec<Message>;
    /// The label of what a screen reader would say has the focus.
    fn focused(&self) -> Option<String>;
    fn id_of(&self, label: &str) -> Id;
    fn perform(&mut self, label: &str, action: accesskit::Action);
    fn press_shifted(&mut self, key: Key);
    fn touch(&mut self, point: Point);
    /// Puts a finger down at `from` and moves it through each of `path`, without lifting it.
    fn swipe(&mut self, from: Point, path: &[Point]);
    fn drag_and_release(&mut self, from: Point, to: Point);
    fn is_idle(&self) -> bool;
}

impl Driver for App {
    fn state(&self) -> &State {
        &self.ui.app().state
    }

    fn change(&mut self, change: impl FnOnce(&mut State)) {
        change(&mut self.ui.app_mut().state);
        self.draw();
    }

    fn run(&mut self, command: Command<()>) {
        self.send(Message::Run(command));
    }

    fn resize_window(&mut self, size: Size) {
        self.ui.set_environment(Environment::new(size));
        self.draw();
    }

    fn take_messages(&mut self) -> Vec<Message> {
        let messages = std::mem::take(&mut self.ui.app_mut().state.received);
        self.draw();
        messages
    }

    fn focused(&self) -> Option<String> {
        let tree = self.ui.accessibility_tree();
        let (_, node) =
            tree.nodes.iter().find(|(id, node)| *id == tree.focus && node.role() != Role::Window)?;
        node.label().map(str::to_owned)
    }

    fn id_of(&self, label: &str) -> Id {
        Id(self.root().get_by_label(label).accesskit_node().locate().0.0)
    }

    fn perform(&mut self, label: &str, action: accesskit::Action) {
        let id = self.id_of(label);
        assert!(self.ui.perform(id, action, self.now), "{label} does not support {action:?}");
        self.draw();
    }

    fn press_shifted(&mut self, key: Key) {
        self.press(KeyPress { key, modifiers: Modifiers { shift: true, ..Modifiers::default() } });
    }

    fn touch(&mut self, point: Point) {
        self.input(Input::PointerPressed(point, PointerKind::Touch, Modifiers::default()));
    }

    fn swipe(&mut self, from: Point, path: &[Point]) {
        self.touch(from);
        for point in path {
            self.wait(Duration::from_millis(16));
            self.input(Input::PointerMoved(*point));
        }
    }

    fn drag_and_release(&mut self, from: Point, to: Point) {
        // Or two drags from one spot would be a double click.
        self.wait(Duration::from_secs(1));
        self.drag(from, to);
        self.input(Input::PointerReleased(to));
    }

    fn is_idle(&self) -> bool {
        self.ui.next_frame(self.now).is_none()
    }
}

/// An empty box that can be found by `label`.
pub(crate) fn region(label: &str) -> Element<'static, Message> {
    column().role(Role::Group).label(label)
}

pub(crate) fn button(label: &str) -> Element<'static, Message> {
    row().key(label).height(BUTTON_HEIGHT).role(Role::Button).label(label).on_activate(pressed(label))
}

/// Buttons labelled as lines, one under the other.
pub(crate) fn buttons(indices: std::ops::Range<u128>) -> Element<'static, Message> {
    column().children(indices.map(|index| button(&line(index))))
}

pub(crate) fn text_field(value: &str) -> Field<Message> {
    Field {
        value: value.to_owned(),
        style: STYLE,
        placeholder: "Type here".to_owned(),
        placeholder_color: STYLE.color,
        max_lines: 1,
        is_secret: false,
        autofocus: true,
        on_change: Rc::new(Message::Edited),
        on_submit: pressed("submit"),
        on_recall: Some(|step| pressed(if step < 0 { "previous" } else { "next" })),
    }
}

pub(crate) fn draft(description: Field<Message>) -> Element<'static, Message> {
    field(Id::new("draft"), description).label("Draft")
}

struct Lines<'a>(&'a [(ItemKey, String)]);

impl ListSource<Message> for Lines<'_> {
    fn item_count(&self) -> usize {
        self.0.len()
    }

    fn key(&self, index: usize) -> ItemKey {
        self.0[index].0
    }

    fn row(&self, index: usize, _: usize) -> LazyRow<'_, Message> {
        LazyRow::new(&self.0[index].1, |line| text(line, STYLE).selectable(0))
    }
}

/// One selectable row for each of the state's lines.
pub(crate) fn lines(state: &State) -> List<'_, Message> {
    List::from_source(Lines(&state.lines))
}

/// A whole number within `range`, so that sums of them are exact.
pub(crate) fn whole(rng: &mut fastrand::Rng, range: std::ops::Range<i16>) -> f32 {
    f32::from(rng.i16(range))
}
