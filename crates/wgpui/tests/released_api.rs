//! Every public item of release 0.1.0, used as an outside program would use it.
//!
//! A failure to compile here is a breaking change. Fix the library and never this file: add no variant to
//! these enums, no field to these structs, no required method to these traits, and change no signature.
#![allow(deprecated, reason = "a renamed item must keep working under its old name")]
#![allow(clippy::type_complexity, unused_qualifications, reason = "signatures are spelled out in full")]

use std::borrow::Cow;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::{Add, Range, Sub};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use cosmic_text::{Buffer, FontSystem};
use wgpui::harness::{Found, Harness};
use wgpui::{
    Align, Anchor, Application, Color, Command, Context, Cursor, Edges, Element, Environment, Event, Fade,
    Family, Field, FieldState, FontData, Fonts, Gesture, Highlight, Id, Input, ItemKey, Key, KeyPress, Label,
    Layer, List, Mark, Modifiers, Notification, Pace, Paragraph, Plot, Point, PointerKind, Quad, Rect,
    Request, Role, Rows, Scene, Scroll, Selection, Shadow, Shape, Size, Span, SpanStyle, SystemColors,
    TextRun, TextStyle, Time, Ui, Weight, Wheel, Work, column, field, fingerprint, list, plot, row, text,
};

/// Compiles only if each type has all the traits before it.
macro_rules! implements {
    ([$($bounds:tt)*] $($type:ty),+ $(,)?) => {
        const _: () = {
            const fn check<T: $($bounds)*>() {}
            $(check::<$type>();)+
        };
    };
}

/// Compiles only if the struct has exactly these fields, all public and of these types.
macro_rules! fields {
    ($name:ident $(<$argument:ty>)? { $($field:ident: $type:ty),+ $(,)? }) => {
        const _: fn($name $(<$argument>)?) -> $name $(<$argument>)? = |value| {
            $(let $field: $type = value.$field;)+
            $name { $($field),+ }
        };
    };
}

/// Compiles only if the enum has exactly these variants, which hold these types.
macro_rules! variants {
    ($name:ident $(<$argument:ty>)? { $($variant:ident $(($($type:ty),+))?),+ $(,)? }) => {
        const _: fn($name $(<$argument>)?) = |value| {
            #[allow(dead_code, reason = "only variants that hold something name it")]
            type Enum = $name $(<$argument>)?;
            $($(let _: fn($($type),+) -> Enum = $name::$variant;)?)+
            match value {
                $($name::$variant { .. } => {})+
            }
        };
    };
}

/// Compiles only if each function or constant has the type beside it.
macro_rules! signatures {
    ($($item:expr => $type:ty;)+) => {
        $(const _: $type = $item;)+
    };
}

implements!([Copy + Debug + Default + Ord + Hash + Add<Duration, Output = Time> + Send + Sync] Time);
implements!([Copy + Debug + Ord + Hash + Send + Sync] Id);
implements!([Copy + Debug + Ord + Send + Sync] Mark);
implements!([Copy + Debug + Default + Eq + Hash + Send + Sync] Color);
implements!([Copy + Debug + Eq + Hash + Send + Sync] Align, Family, Weight);
implements!([Copy + Debug + Default + Eq + Send + Sync] Cursor, Modifiers, Selection, Work);
implements!([Copy + Debug + Eq + Send + Sync] Key, KeyPress, PointerKind);
implements!([Copy + Debug + Default + PartialEq + Send + Sync] Edges, Point, Quad, Rect, Size);
implements!([Copy + Debug + PartialEq + Send + Sync] Anchor, Environment, Fade, Gesture, Scroll);
implements!([Copy + Debug + PartialEq + Send + Sync] Shadow, TextStyle, Wheel);
implements!([Copy + Debug + Send + Sync] Context, Shape, SystemColors);
implements!([Clone + Debug + Eq + Hash + Send + Sync] Span, SpanStyle);
implements!([Clone + Debug + Eq + Send + Sync] Highlight, Notification, Request);
implements!([Clone + Debug + PartialEq + Send + Sync] Command<u8>, FieldState);
implements!([Clone + Debug + Send + Sync] Event, Fonts, Input, Label, Pace, Paragraph);
implements!([Clone + Debug] TextRun, Found<'static>);
implements!([Debug + Default] Layer, Pace, Scene, SpanStyle);
implements!([Clone] Field<u8>);
implements!([Add<Output = Point> + Sub<Output = Point>] Point);
implements!([From<Key>] KeyPress);
implements!([kittest::NodeT<'static>] Found<'static>);

fields!(Anchor { item: u128, row: usize, offset: f32 });
fields!(Context { environment: Environment, now: Time });
fields!(Edges { top: f32, right: f32, bottom: f32, left: f32 });
fields!(Environment {
    viewport: Size,
    scale: f32,
    prefers_light: bool,
    reduced_motion: bool,
    has_command_key: bool,
    can_ask_to_notify: bool,
});
fields!(Fade { entering: bool, start: Time, duration: Duration, shift: f32 });
fields!(Field<u8> {
    value: String,
    style: TextStyle,
    placeholder: String,
    placeholder_color: Color,
    max_lines: u8,
    is_secret: bool,
    autofocus: bool,
    on_change: Rc<dyn Fn(String) -> u8>,
    on_submit: u8,
    on_recall: Option<fn(isize) -> u8>,
});
fields!(FieldState {
    value: String,
    selection: Selection,
    rect: Rect,
    caret: Rect,
    label: String,
    multiline: bool,
});
fields!(Fonts {
    files: Vec<Cow<'static, [u8]>>,
    sans: &'static str,
    mono: &'static str,
    icons: &'static str,
});
fields!(Highlight { part: usize, bytes: Range<usize>, is_current: bool });
fields!(KeyPress { key: Key, modifiers: Modifiers });
fields!(Label { origin: Point, room: f32, text: String, style: TextStyle });
fields!(Layer { quads: Vec<Quad>, texts: Vec<TextRun> });
fields!(Mark { item: ItemKey, row: usize, part: usize, byte: usize });
fields!(Modifiers { shift: bool, command: bool, word: bool });
fields!(Notification { tag: String, title: String, body: String });
fields!(Plot<u8> { shapes: Vec<Shape>, labels: Vec<Label>, on_gesture: Rc<dyn Fn(Gesture) -> Option<u8>> });
fields!(Point { x: f32, y: f32 });
fields!(Quad {
    rect: Rect,
    clip: Rect,
    fill: Color,
    border: Edges,
    border_color: Color,
    radii: [f32; 4],
    blur: f32,
});
fields!(Rect { x: f32, y: f32, width: f32, height: f32 });
fields!(Scene { background: Color, scale: f32, layers: Vec<Layer>, next_wake: Option<Time> });
fields!(Selection { anchor: usize, focus: usize });
fields!(Shadow { drop: f32, blur: f32, color: Color });
fields!(Shape { rect: Rect, color: Color, radius: f32 });
fields!(Size { width: f32, height: f32 });
fields!(Span { range: Range<usize>, style: SpanStyle });
fields!(SpanStyle {
    weight: Option<Weight>,
    italic: bool,
    code: bool,
    struck: bool,
    color: Option<Color>,
    background: Option<Color>,
    link: Option<Arc<str>>,
});
fields!(SystemColors {
    background: Color,
    accent: Color,
    selection: Color,
    highlight: Color,
    scrollbar: Color
});
fields!(TextRun { paragraph: Rc<Paragraph>, origin: Point, clip: Rect, color: Color });
fields!(TextStyle {
    family: Family,
    weight: Weight,
    size: f32,
    line_height: f32,
    color: Color,
    tabular: bool
});
fields!(Work {
    frames: usize,
    screens_laid_out: usize,
    elements_laid_out: usize,
    rows_laid_out: usize,
    bytes_shaped: usize,
});

variants!(Align { Left, Center, Right });
variants!(Command<u8> {
    Run(u8),
    Scroll(Id, Scroll),
    Copy(String),
    Save(String, String),
    Announce(String),
    Focus(Id),
    Notify(Notification),
    AskToNotify,
});
variants!(Cursor { Default, Pointer, Text });
variants!(Event {
    File(String, Result<Vec<u8>, String>),
    Focused(bool),
    NotificationOpened(String),
    Copy(Range<Mark>),
    Saved(Result<String, String>),
    Navigated(String),
});
variants!(Family { Sans, Mono, Icons });
variants!(Gesture { Hover(Option<Point>), Tap(Point), Drag(f32, f32), Pan(f32), Zoom });
variants!(Input {
    PointerMoved(Point),
    PointerPressed(Point, PointerKind, Modifiers),
    PointerReleased(Point),
    PointerLeft,
    Wheel(Point, Wheel),
    WheelSideways(Point, f32),
    Pinch(Point, f32),
    Key(KeyPress),
    Text(String),
    Composition(String),
    FieldChanged(String, Selection),
    Activate(Id),
    Focus(Id),
    Event(Event),
    Font(FontData),
});
variants!(Key {
    Backspace, Character(char), Delete, Down, End, Enter, Escape, F2, Home, Left, PageDown, PageUp, Right,
    Tab, Up,
});
variants!(PointerKind { Mouse, Touch });
variants!(Request {
    Copy(String),
    Save(String, String),
    Paste,
    OpenLink(String),
    Notify(Notification),
    AskToNotify,
    Font(char),
});
variants!(Scroll { Start, End, At(Anchor), Reveal(ItemKey), Center(Mark) });
variants!(Weight { Regular, Medium, Semibold });
variants!(Wheel { Smooth(f32), Notch(f32) });

signatures! {
    |x, factor, is_step| Gesture::Zoom { x, factor, is_step } => fn(f32, f32, bool) -> Gesture;
    Role::Button => accesskit::Role;

    Color => fn([u8; 4]) -> Color;
    Color::TRANSPARENT => Color;
    Color::hex => fn(u32) -> Color;
    Color::opacity => fn(Color, f32) -> Color;
    Color::is_visible => fn(Color) -> bool;
    Color::mix => fn(Color, Color, f32) -> Color;
    Color::contrast => fn(Color, Color) -> f32;

    Edges::ZERO => Edges;
    Edges::all => fn(f32) -> Edges;
    Edges::xy => fn(f32, f32) -> Edges;
    Point::new => fn(f32, f32) -> Point;
    Size::new => fn(f32, f32) -> Size;
    Rect::new => fn(f32, f32, f32, f32) -> Rect;
    Rect::of_size => fn(Size) -> Rect;
    Rect::origin => fn(Rect) -> Point;
    Rect::right => fn(Rect) -> f32;
    Rect::bottom => fn(Rect) -> f32;
    Rect::center => fn(Rect) -> Point;
    Rect::is_empty => fn(Rect) -> bool;
    Rect::contains => fn(Rect, Point) -> bool;
    Rect::intersection => fn(Rect, Rect) -> Rect;
    Rect::translate => fn(Rect, Point) -> Rect;
    Rect::expand => fn(Rect, f32) -> Rect;
    Rect::to_physical => fn(Rect, f32) -> Rect;

    Id => fn(u64) -> Id;
    Id::new => fn(&'static str) -> Id;
    Id::child => fn(Id, usize) -> Id;
    fingerprint => fn((u8, String)) -> u64;
    Time => fn(i64) -> Time;
    Time::now => fn() -> Time;
    Time::since => fn(Time, Time) -> Duration;
    Environment::new => fn(Size) -> Environment;
    Mark::covered_by => fn(Mark, &Range<Mark>) -> Range<usize>;
    Selection::caret => fn(usize) -> Selection;
    Selection::range => fn(Selection) -> Range<usize>;
    |pace| pace.times().collect() => fn(&Pace) -> Vec<Duration>;
    Pace::percentile => fn(&Pace, usize) -> Duration;

    TextStyle::new => fn(f32, f32, Color) -> TextStyle;
    TextStyle::family => fn(TextStyle, Family) -> TextStyle;
    TextStyle::weight => fn(TextStyle, Weight) -> TextStyle;
    TextStyle::color => fn(TextStyle, Color) -> TextStyle;
    TextStyle::tabular => fn(TextStyle) -> TextStyle;
    Paragraph::buffer => fn(&Paragraph) -> &Buffer;
    Paragraph::content => fn(&Paragraph) -> &str;
    Paragraph::size => fn(&Paragraph) -> Size;
    Paragraph::key => fn(&Paragraph) -> u64;
    |scene| scene.texts().collect() => fn(&Scene) -> Vec<&TextRun>;
    Scene::describe => fn(&Scene) -> String;
}

// These were `const fn`.
signatures! {
    TextStyle::new(1.0, 1.0, Color::hex(0).opacity(0.5)).family(Family::Mono) => TextStyle;
    STYLE.weight(Weight::Medium).color(Color::TRANSPARENT).tabular() => TextStyle;
    [Edges::all(1.0), Edges::xy(1.0, 2.0)] => [Edges; 2];
    [Rect::new(0.0, 0.0, 1.0, 1.0), Rect::of_size(Size::new(1.0, 1.0))] => [Rect; 2];
    Point::new(1.0, 2.0) => Point;
}

signatures! {
    Ui::new => fn(Counter, Fonts, Environment) -> Ui<Counter>;
    Ui::app => fn(&Ui<Counter>) -> &Counter;
    Ui::environment => fn(&Ui<Counter>) -> Environment;
    Ui::set_environment => fn(&mut Ui<Counter>, Environment);
    Ui::send => fn(&mut Ui<Counter>, Message, Time);
    Ui::input => fn(&mut Ui<Counter>, Input, Time) -> bool;
    Ui::next_frame => fn(&Ui<Counter>, Time) -> Option<Time>;
    Ui::frame => fn(&mut Ui<Counter>, Time);
    Ui::note_frame_time => fn(&mut Ui<Counter>, Duration);
    Ui::scene => fn(&Ui<Counter>) -> &Scene;
    Ui::scene_and_fonts => fn(&mut Ui<Counter>) -> (&Scene, &mut FontSystem);
    Ui::accessibility_tree => fn(&Ui<Counter>) -> accesskit::TreeUpdate;
    Ui::cursor => fn(&Ui<Counter>) -> Cursor;
    Ui::field_state => fn(&Ui<Counter>) -> Option<FieldState>;
    Ui::take_effects => fn(&mut Ui<Counter>) -> Vec<u8>;
    Ui::take_requests => fn(&mut Ui<Counter>) -> Vec<Request>;
    Ui::take_work => fn(&mut Ui<Counter>) -> Work;

    |harness| (harness.ui, harness.now) => fn(Harness<Counter>) -> (Ui<Counter>, Time);
    Harness::new => fn(Ui<Counter>, Time) -> Harness<Counter>;
    Harness::root => fn(&Harness<Counter>) -> Found<'_>;
    Harness::shows => fn(&Harness<Counter>, &str) -> bool;
    Harness::bounds_of => fn(&Harness<Counter>, &str) -> Rect;
    Harness::send => fn(&mut Harness<Counter>, Message);
    Harness::input => fn(&mut Harness<Counter>, Input);
    Harness::click => fn(&mut Harness<Counter>, &str);
    Harness::click_at => fn(&mut Harness<Counter>, Point);
    Harness::scroll_at => fn(&mut Harness<Counter>, Point, f32);
    Harness::drag => fn(&mut Harness<Counter>, Point, Point);
    Harness::shortcut => fn(&mut Harness<Counter>, char);
    Harness::press => fn(&mut Harness<Counter>, Key);
    Harness::press => fn(&mut Harness<Counter>, KeyPress);
    Harness::type_text => fn(&mut Harness<Counter>, &str);
    Harness::wait => fn(&mut Harness<Counter>, Duration);
    Harness::measure => fn(&mut Harness<Counter>, fn(&mut Harness<Counter>)) -> Work;
    Harness::draw => fn(&mut Harness<Counter>);
    Found::bounds => fn(&Found<'static>) -> Rect;
}

/// Generic with no bounds, since a new bound on `Message` or on `'a` would break callers too.
fn element_signatures<'a, Message, R: Rows<Message> + 'a>(on_scroll: impl Fn(Scroll) -> Message + 'a) {
    type Change<'a, Message, Argument> = fn(Element<'a, Message>, Argument) -> Element<'a, Message>;

    let _: [fn() -> Element<'a, Message>; 2] = [row, column];
    let _: fn(&'static str, TextStyle) -> Element<'a, Message> = text;
    let _: fn(Id, Field<Message>) -> Element<'a, Message> = field;
    let _: fn(Id, List<'a, Message>) -> Element<'a, Message> = list;
    let _: fn(Plot<Message>) -> Element<'a, Message> = plot;
    let _: fn(Element<'static, Message>) -> Element<'a, Message> = |element| element;

    let _: &[fn(Element<'a, Message>) -> Element<'a, Message>] = &[
        Element::ellipsis,
        Element::unwrapped,
        Element::unselectable,
        Element::grow,
        Element::shrink,
        Element::wrap,
        Element::align_start,
        Element::align_end,
        Element::align_stretch,
        Element::justify_end,
        Element::center,
        Element::cover,
        Element::clip,
        Element::pulse,
        Element::floating,
        Element::modal,
        Element::main_heading,
        Element::decorative,
        Element::deliberate,
        Element::block_pointer,
    ];
    let _: &[Change<'a, Message, f32>] = &[
        Element::width,
        Element::height,
        Element::square,
        Element::min_width,
        Element::min_height,
        Element::max_width,
        Element::centered_within,
        Element::share,
        Element::gap,
        Element::radius,
    ];
    let _: &[Change<'a, Message, Color>] = &[Element::background, Element::hover, Element::focus_border];
    let _: &[Change<'a, Message, bool>] = &[Element::expanded, Element::selected];
    let _: &[Change<'a, Message, Id>] = &[Element::id, Element::scroll_sideways];
    let _: &[Change<'a, Message, &str>] = &[Element::key, Element::label];
    let _: Change<'a, Message, Element<'a, Message>> = Element::child;
    let _: Change<'a, Message, Option<Element<'a, Message>>> = Element::children;
    let _: Change<'a, Message, Vec<Span>> = Element::spans;
    let _: Change<'a, Message, Align> = Element::align_text;
    let _: Change<'a, Message, usize> = Element::selectable;
    let _: Change<'a, Message, Time> = Element::expires;
    let _: Change<'a, Message, Option<Time>> = Element::expires;
    let _: Change<'a, Message, Edges> = Element::padding;
    let _: Change<'a, Message, Point> = Element::at;
    let _: Change<'a, Message, Shadow> = Element::shadow;
    let _: Change<'a, Message, Fade> = Element::fade;
    let _: Change<'a, Message, Role> = Element::role;
    let _: Change<'a, Message, Message> = Element::on_activate;
    let _: Change<'a, Message, bool> = |element, condition| element.when(condition, Element::grow);
    let _: fn(Element<'a, Message>, Edges, Color) -> Element<'a, Message> = Element::border;
    let _: fn(Element<'a, Message>, f32, f32) -> Element<'a, Message> = Element::radii;

    let _: fn(R) -> List<'a, Message> = List::new;
    let _: fn(List<'a, Message>, Element<'static, Message>) -> List<'a, Message> = List::follow_end;
    let _: fn(List<'a, Message>) -> List<'a, Message> = List::take_keys;
    let _: fn(List<'a, Message>, Option<Message>) -> List<'a, Message> = List::on_near_start;
    let _ = |list: List<'a, Message>| -> List<'a, Message> { list.on_scroll(on_scroll) };

    let _: fn(&R, usize) -> ItemKey = R::key;
    let _: fn(&R, usize) -> usize = R::row_count;
    let _: fn(&R, usize, usize) -> Vec<Highlight> = R::highlights;
    let _: fn(&R) -> &dyn Rows<Message> = |rows| rows;
}

signatures! {
    Counter::view_around => for<'a> fn(&'a Counter, Id, &Context) -> Element<'a, Message>;
    Counter::pace_view => for<'a> fn(&'a Counter, &Pace, &Context) -> Option<Element<'a, Message>>;
}

const STYLE: TextStyle = TextStyle::new(14.0, 20.0, Color::hex(0xFFFFFF));

#[derive(Clone)]
enum Message {
    Add,
    Event(Event),
}

/// Implements only what the traits required.
#[derive(Default)]
struct Counter {
    count: usize,
    copied: Option<Range<Mark>>,
}

impl Rows<Message> for &Counter {
    fn item_count(&self) -> usize {
        self.count
    }

    fn revision(&self, _: usize, _: usize) -> u64 {
        0
    }

    fn build(&self, index: usize, _: usize, _: Time) -> Element<'static, Message> {
        text(format!("Line {index}"), STYLE).selectable(0)
    }
}

impl Application for Counter {
    type Message = Message;
    type Effect = u8;

    fn update(&mut self, message: Message, _: Time) -> Vec<Command<u8>> {
        match message {
            Message::Add => self.count += 1,
            Message::Event(Event::Copy(marks)) => self.copied = Some(marks),
            Message::Event(_) => {}
        }
        Vec::new()
    }

    fn view(&self, _: &Context) -> Element<'_, Message> {
        let add = row().height(28.0).role(Role::Button).label("Add").on_activate(Message::Add);
        column().child(add).child(list(Id::new("lines"), List::new(self)))
    }

    fn key(&self, _: KeyPress) -> Option<Message> {
        None
    }

    fn event(&self, event: Event) -> Message {
        Message::Event(event)
    }

    fn colors(&self, _: &Environment) -> SystemColors {
        let black = Color::hex(0);
        SystemColors {
            background: black,
            accent: black,
            selection: black,
            highlight: black,
            scrollbar: black,
        }
    }

    fn title(&self) -> String {
        String::new()
    }

    fn address(&self) -> String {
        String::new()
    }
}

#[test]
fn a_program_written_for_the_release_still_runs() {
    element_signatures::<Message, &Counter>(|_| Message::Add);
    let inter = include_bytes!("../../../assets/fonts/Inter-Regular.otf");
    let fonts = Fonts { files: vec![inter.as_slice().into()], sans: "Inter", mono: "Inter", icons: "Inter" };
    let ui = Ui::new(Counter::default(), fonts, Environment::new(Size::new(200.0, 200.0)));
    let mut app = Harness::new(ui, Time(0));

    app.click("Add");
    app.shortcut('a');
    app.shortcut('c');

    assert!(app.shows("Line 0"));
    assert_eq!(app.ui.app().copied.as_ref().map(|marks| marks.start.item), Some(0));
}

#[test]
fn weights_keep_their_numbers() {
    assert_eq!(
        [Weight::Regular, Weight::Medium, Weight::Semibold].map(|weight| weight as u16),
        [400, 500, 600]
    );
}
