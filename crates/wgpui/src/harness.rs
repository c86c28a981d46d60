//! Drives an application as a user would, by role and label, on a clock that the test owns.

use std::fmt;
use std::time::Duration;

use accesskit::Role;
use kittest::{AccessKitNode, By, NodeT, Queryable};

use crate::application::Application;
use crate::geometry::{Point, Rect};
use crate::input::{Input, Key, KeyPress, Modifiers, PointerKind, Wheel};
use crate::time::Time;
use crate::ui::Ui;
use crate::work::Work;

const FRAME: Duration = Duration::from_millis(16);

/// A [`Ui`] with no window, GPU or real time.
pub struct Harness<App: Application> {
    /// The interface under test.
    pub ui: Ui<App>,
    /// The test's clock.
    pub now: Time,
    tree: kittest::State,
}

/// An element that a query found.
#[derive(Clone)]
pub struct Found<'tree>(AccessKitNode<'tree>);

impl Found<'_> {
    /// The part that is not clipped away, in logical pixels.
    pub fn bounds(&self) -> Rect {
        let bounds = self.0.raw_bounds().expect("every element has bounds");
        Rect::new(bounds.x0 as f32, bounds.y0 as f32, bounds.width() as f32, bounds.height() as f32)
    }
}

impl<'tree> NodeT<'tree> for Found<'tree> {
    fn accesskit_node(&self) -> AccessKitNode<'tree> {
        self.0
    }

    fn new_related(&self, node: AccessKitNode<'tree>) -> Self {
        Self(node)
    }
}

impl fmt::Debug for Found<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        kittest::debug_fmt_node(self, formatter)
    }
}

/// An announcement repeats what is on screen, or tells of what is not.
fn on_screen(text: &str) -> By<'_> {
    By::new()
        .label_contains(text)
        .predicate(|node| node.parent().is_none_or(|parent| parent.role() != Role::Log))
}

impl<App: Application> Harness<App> {
    /// Draws the first frame of `ui` at `now`.
    pub fn new(ui: Ui<App>, now: Time) -> Self {
        let mut harness = Self { tree: kittest::State::new(ui.accessibility_tree()), ui, now };
        harness.draw();
        harness
    }

    /// The root of the accessibility tree, to query.
    pub fn root(&self) -> Found<'_> {
        Found(self.tree.root())
    }

    /// Whether anything on screen has `text` in its label.
    pub fn shows(&self, text: &str) -> bool {
        self.root().query_all(on_screen(text)).next().is_some()
    }

    /// The bounds of the one element that has `text` in its label.
    #[track_caller]
    pub fn bounds_of(&self, text: &str) -> Rect {
        self.root().get(on_screen(text)).bounds()
    }

    /// Sends a message and draws, if that is called for.
    pub fn send(&mut self, message: App::Message) {
        self.ui.send(message, self.now);
        self.draw();
    }

    /// Gives input and draws, if that is called for.
    pub fn input(&mut self, input: Input) {
        self.ui.input(input, self.now);
        self.draw();
    }

    /// Clicks the middle of the one element that has `text` in its label.
    #[track_caller]
    pub fn click(&mut self, text: &str) {
        self.click_at(self.bounds_of(text).center());
    }

    /// Moves the mouse to `point`, presses and releases.
    pub fn click_at(&mut self, point: Point) {
        self.input(Input::PointerMoved(point));
        self.input(Input::PointerPressed(point, PointerKind::Mouse, Modifiers::default()));
        self.input(Input::PointerReleased(point));
    }

    /// Moves the mouse to `point` and clicks its right button.
    pub fn right_click_at(&mut self, point: Point) {
        self.input(Input::PointerMoved(point));
        self.ui.context_menu_at(point, self.now);
        self.draw();
    }

    /// Presses the Menu key.
    pub fn press_menu_key(&mut self) {
        self.ui.context_menu_at_focus(self.now);
        self.draw();
    }

    /// Scrolls at `point` as a touchpad does.
    pub fn scroll_at(&mut self, point: Point, distance: f32) {
        self.input(Input::Wheel(point, Wheel::Smooth(distance)));
    }

    /// Drags the mouse from one point to another, and keeps the button down.
    pub fn drag(&mut self, from: Point, to: Point) {
        self.input(Input::PointerPressed(from, PointerKind::Mouse, Modifiers::default()));
        self.input(Input::PointerMoved(to));
    }

    /// Presses `letter` with the key for shortcuts.
    pub fn shortcut(&mut self, letter: char) {
        let modifiers = Modifiers { command: true, ..Modifiers::default() };
        self.press(KeyPress { key: Key::Character(letter), modifiers });
    }

    /// Presses a key.
    pub fn press(&mut self, key: impl Into<KeyPress>) {
        self.input(Input::Key(key.into()));
    }

    /// Types, one key at a time.
    pub fn type_text(&mut self, text: &str) {
        for character in text.chars() {
            self.press(Key::Character(character));
            self.input(Input::Text(character.to_string()));
        }
    }

    /// Lets time pass, drawing each frame that a shell would.
    pub fn wait(&mut self, duration: Duration) {
        let end = self.now + duration;
        while let Some(due) =
            self.ui.next_frame(self.now).map(|due| due.max(self.now + FRAME)).filter(|due| *due <= end)
        {
            self.now = due;
            self.draw();
        }
        self.now = end;
        self.draw();
    }

    /// The work that `action` causes.
    pub fn measure(&mut self, action: impl FnOnce(&mut Self)) -> Work {
        self.ui.take_work();
        action(self);
        self.ui.take_work()
    }

    /// Draws if a frame is due, and once more if drawing itself sent messages.
    pub fn draw(&mut self) {
        for _ in 0..2 {
            if self.ui.next_frame(self.now).is_some_and(|due| due <= self.now) {
                self.ui.frame(self.now);
                self.tree.update(self.ui.accessibility_tree());
            }
        }
    }
}
