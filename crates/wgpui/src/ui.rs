//! Runs an application: messages and input go in, scenes and effects come out.

mod accessibility;
mod context_menu;
mod focus;
mod frame;
mod keyboard;
mod plots;
mod pointer;
mod scrolling;
mod selection;
mod splitters;

use std::time::Duration;

use cosmic_text::FontSystem;
use cursor_icon::CursorIcon;

use crate::announcement::Announcement;
use crate::application::{Application, Command};
use crate::click_guard::ClickGuard;
use crate::editor::Editor;
use crate::environment::Environment;
use crate::event::Event;
use crate::flex::Solution;
use crate::id::{Id, Map};
use crate::input::{Cursor, Input, Request};
use crate::interaction::Interaction;
use crate::list::ListState;
use crate::offsets::ScrollOffsets;
use crate::open_menu::OpenMenu;
use crate::pace::Pace;
use crate::pointer::{Drag, Pointer};
use crate::scene::{DrawList, ImageQuad, Scene};
use crate::selection::ActiveSelection;
use crate::target::{Target, Targets};
use crate::text::fonts::Fonts;
use crate::text::shaper::Shaper;
use crate::time::{Time, earliest};
use crate::tree::Node;
use crate::work::Work;

/// See [`Application::mainly_affects`].
const LONGEST_LAG: Duration = Duration::from_millis(250);

/// How much of the last frame is out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Invalidation {
    Nothing,
    Paint,
    /// One list moved, so the screen around it stands.
    List(Id),
    Layout,
}

/// An application with everything that its views need between frames.
pub struct Ui<App: Application> {
    app: App,
    environment: Environment,
    shaper: Shaper,
    lists: Map<Id, ListState<App::Message>>,
    editors: Map<Id, Editor>,
    offsets: ScrollOffsets,
    selected: Option<ActiveSelection>,
    announcement: Announcement,
    solutions: Map<Id, Solution>,
    root: Option<Node<App::Message>>,
    menu: Option<OpenMenu<App::Message>>,
    scene: Scene,
    images: Vec<ImageQuad>,
    targets: Targets<App::Message>,
    relayout_at: Option<Time>,
    /// When the screen around a list must show what that list's messages have done to it.
    catch_up_at: Option<Time>,
    /// When the whole screen was last described.
    viewed_at: Time,
    invalidation: Invalidation,
    interaction: Interaction,
    /// The modal layer that was open when the focus was last settled.
    modal: Option<Id>,
    /// The focus to give back when the modal layer closes.
    focus_beneath_modal: Option<Id>,
    /// What gets the focus if the control that has it goes.
    focus_home: Option<Id>,
    /// The list or scroll box that was last clicked. Select All and the scrolling keys prefer it.
    active_scroller: Option<Id>,
    pointer: Pointer,
    click_guard: ClickGuard,
    /// A key that was just used as a shortcut.
    consumed_key: Option<char>,
    /// The element that [`Command::Focus`] named, until it shows.
    pending_focus: Option<Id>,
    effects: Vec<App::Effect>,
    requests: Vec<Request>,
    work: Work,
    pace: Pace,
}

impl<App: Application> Ui<App> {
    /// Starts `app`. Nothing is laid out until the first [`Self::frame`].
    pub fn new(app: App, fonts: Fonts, environment: Environment) -> Self {
        Self {
            app,
            environment,
            shaper: Shaper::new(fonts),
            lists: Map::default(),
            editors: Map::default(),
            offsets: ScrollOffsets::default(),
            selected: None,
            announcement: Announcement::default(),
            solutions: Map::default(),
            root: None,
            menu: None,
            scene: Scene::default(),
            images: Vec::new(),
            targets: Targets::default(),
            relayout_at: None,
            catch_up_at: None,
            viewed_at: Time::default(),
            invalidation: Invalidation::Layout,
            interaction: Interaction::default(),
            modal: None,
            focus_beneath_modal: None,
            focus_home: None,
            active_scroller: None,
            pointer: Pointer::default(),
            click_guard: ClickGuard::default(),
            consumed_key: None,
            pending_focus: None,
            effects: Vec::new(),
            requests: Vec::new(),
            work: Work::default(),
            pace: Pace::default(),
        }
    }

    /// The state that the next frame shows.
    pub fn app(&self) -> &App {
        &self.app
    }

    /// The application, to change without a message. The next frame lays the screen out again.
    pub fn app_mut(&mut self) -> &mut App {
        self.invalidate(Invalidation::Layout);
        &mut self.app
    }

    /// The screen as last reported.
    pub fn environment(&self) -> Environment {
        self.environment
    }

    /// Reports a new size, scale or preference.
    pub fn set_environment(&mut self, environment: Environment) {
        if std::mem::replace(&mut self.environment, environment) != environment {
            self.invalidate(Invalidation::Layout);
        }
    }

    /// Applies a message at once. Any number of them cost one frame.
    pub fn send(&mut self, message: App::Message, now: Time) {
        if let Some(list) = self.app.mainly_affects(&message) {
            self.invalidate(Invalidation::List(list));
            self.catch_up_at.get_or_insert(now + LONGEST_LAG);
        } else if self.app.affects_view(&message) {
            self.invalidate(Invalidation::Layout);
        }
        self.update(message, now);
    }

    fn update(&mut self, message: App::Message, now: Time) {
        let _span = tracing::trace_span!("update").entered();
        for command in self.app.update(message, now) {
            match command {
                Command::Run(effect) => self.effects.push(effect),
                Command::Copy(text) => self.requests.push(Request::Copy(text)),
                Command::Save(name, text) => self.requests.push(Request::Save(name, text)),
                Command::Announce(words) => self.announcement.replace(words),
                Command::Notify(notification) => self.requests.push(Request::Notify(notification)),
                Command::AskToNotify => self.requests.push(Request::AskToNotify),
                Command::Focus(id) => self.pending_focus = Some(id),
                Command::Scroll(id, scroll) => self.scroll_to(id, scroll),
            }
        }
    }

    /// Handles input, and says whether anything used it.
    pub fn input(&mut self, input: Input, now: Time) -> bool {
        if !matches!(input, Input::PointerLeft | Input::Event(_) | Input::Font(_))
            && let Some(message) = self.app.user_input(now)
        {
            self.send(message, now);
        }
        let consumed_key = self.consumed_key.take();
        if matches!(input, Input::Key(_) | Input::PointerPressed(..) | Input::Composition(_)) {
            self.pending_focus = None;
        }
        match input {
            // A key that was a shortcut must not also be typed into the field that it opened.
            Input::Text(text) if consumed_key.is_some_and(|key| is_typed_by(key, &text)) => {}
            Input::PointerMoved(point) => {
                self.pointer_moved(point, now);
                self.report_pointer(now);
            }
            Input::PointerPressed(point, kind, modifiers) => {
                self.pointer_pressed(point, kind, modifiers, now)
            }
            Input::PointerReleased(point) => self.pointer_released(point, now),
            Input::PointerLeft => {
                self.pointer_left(now);
                self.report_pointer(now);
            }
            Input::Wheel(point, wheel) => self.wheel(point, wheel, now),
            Input::Pinch(point, factor) => return self.pinch(point, factor, now),
            Input::WheelSideways(point, distance) => return self.wheel_sideways(point, distance, now),
            Input::Key(press) => return self.key(press, now),
            Input::Text(text) => self.edit(now, |editor, multiline| editor.insert(&text, multiline)),
            Input::Composition(text) => self.edit(now, |editor, _| editor.composition = text),
            Input::FieldChanged(value, selection) => self.edit(now, |editor, multiline| {
                editor.value = if multiline { value } else { value.replace('\n', " ") };
                editor.select(selection);
            }),
            Input::Activate(id) => self.activate(id, now),
            Input::Focus(id) => {
                self.reveal_in_boxes(id);
                self.focus(Some(id), true, now);
            }
            Input::Event(event) => {
                if matches!(event, Event::Focused(false) | Event::Navigated(_)) {
                    self.close_menu(now);
                }
                self.send(self.app.event(event), now);
            }
            Input::Font(font) => {
                self.shaper.load(font);
                self.solutions.clear();
                for list in self.lists.values_mut() {
                    list.cache.clear();
                }
                self.invalidate(Invalidation::Layout);
            }
        }
        true
    }

    /// When the next frame is due: `now` if something changed, and `None` if nothing ever will by itself.
    pub fn next_frame(&self, now: Time) -> Option<Time> {
        if self.invalidation > Invalidation::Nothing {
            Some(now)
        } else {
            earliest(earliest(self.scene.next_wake, self.catch_up_at), self.pointer.long_press_due())
        }
    }

    /// Reports how long a frame took the CPU, drawing included.
    pub fn note_frame_time(&mut self, time: Duration) {
        self.pace.note(time);
    }

    /// The last frame, whole.
    pub fn draw_list(&mut self) -> DrawList<'_> {
        DrawList { scene: &self.scene, images: &self.images, fonts: self.shaper.system() }
    }

    /// The quads and texts of the last frame.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// [`Self::draw_list`] without the images.
    pub fn scene_and_fonts(&mut self) -> (&Scene, &mut FontSystem) {
        (&self.scene, self.shaper.system())
    }

    /// The shape that the pointer should have.
    pub fn cursor_icon(&self) -> CursorIcon {
        let is_resizing = matches!(self.pointer.drag, Some(Drag::Resize { .. }));
        if !is_resizing && self.pointer.position.is_some_and(|point| self.is_over_text(point)) {
            return CursorIcon::Text;
        }
        let hovered = self.interaction.hovered.and_then(|id| self.targets.get(id));
        hovered.map_or(CursorIcon::Default, Target::cursor)
    }

    /// The nearest of three shapes to [`Self::cursor_icon`]. A divider has the arrow.
    pub fn cursor(&self) -> Cursor {
        match self.cursor_icon() {
            CursorIcon::Pointer => Cursor::Pointer,
            CursorIcon::Text => Cursor::Text,
            _ => Cursor::Default,
        }
    }

    /// The application's effects since the last call.
    pub fn take_effects(&mut self) -> Vec<App::Effect> {
        std::mem::take(&mut self.effects)
    }

    /// What the shell was asked for since the last call.
    pub fn take_requests(&mut self) -> Vec<Request> {
        self.requests.extend(self.shaper.newly_missing.drain(..).map(Request::Font));
        std::mem::take(&mut self.requests)
    }

    /// The work done since the last call.
    pub fn take_work(&mut self) -> Work {
        Work { bytes_shaped: std::mem::take(&mut self.shaper.bytes_shaped), ..std::mem::take(&mut self.work) }
    }

    /// Has the rows that hold `id` laid out again. Their revisions know nothing of what the toolkit keeps for it.
    fn forget_rows_around(&mut self, mut id: Id) {
        while let Some(list) = self.targets.get(id).and_then(|target| target.list).filter(|list| *list != id)
        {
            self.lists.entry(list).and_modify(|list| list.cache.clear());
            id = list;
        }
    }

    fn invalidate(&mut self, invalidation: Invalidation) {
        if let Invalidation::List(id) = invalidation {
            self.forget_rows_around(id);
        }
        self.invalidation = match (self.invalidation, invalidation) {
            (Invalidation::List(one), Invalidation::List(other)) if one != other => Invalidation::Layout,
            (known, invalidation) => known.max(invalidation),
        };
    }
}

/// Under a layout of another script, a shortcut's key is named in Latin, and types a letter of its own.
fn is_typed_by(key: char, text: &str) -> bool {
    text.to_lowercase().starts_with(key) || text.parse().is_ok_and(|letter: char| !letter.is_ascii())
}
