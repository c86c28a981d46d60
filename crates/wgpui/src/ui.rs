//! Runs an application: messages and input go in, scenes and effects come out.

mod focus;
mod keyboard;
mod plots;
mod pointer;
mod selecting;
mod steadiness;

use accesskit::TreeUpdate;
use cosmic_text::FontSystem;

use crate::editor::Editor;
use crate::id::Map;
use crate::layout::Layout;
use crate::list::state::ListState;
use crate::paint::{Attention, Memory, Painted, Painter, Target, Targets};
use crate::text::Shaper;
use crate::time::earliest;
use crate::tree::Node;
use crate::{
    Application, Command, Context, Cursor, Environment, Fonts, Gesture, Id, Input, Rect, Request, Scene,
    Time, accessibility,
};

/// Each thread that was scrolled leaves one behind.
const KEPT_SOLUTIONS: usize = 32;

/// Counts of what a [`Ui`] did. Tests assert on these instead of on time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Scenes painted.
    pub frames: usize,
    /// Times that the whole screen was laid out, and not just a list in it.
    pub screens_laid_out: usize,
    /// Elements that went through flexbox.
    pub elements_laid_out: usize,
    /// List rows built and laid out.
    pub rows_laid_out: usize,
    /// Bytes of text shaped.
    pub bytes_shaped: usize,
}

/// How much of the last frame is out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stale {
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
    /// How far each strip is scrolled.
    sideways: Map<Id, f32>,
    selected: Option<selecting::Selected>,
    announcement: accessibility::Announcement,
    solutions: Map<Id, crate::flex::Solution>,
    root: Option<Node<App::Message>>,
    scene: Scene,
    targets: Targets<App::Message>,
    relayout_at: Option<Time>,
    /// When the whole screen was last described.
    viewed_at: Time,
    stale: Stale,
    attention: Attention,
    /// The focus to give back when the modal layer closes.
    focus_beneath_modal: Option<Id>,
    pointer: pointer::Pointer,
    steadiness: steadiness::Steadiness,
    spent_key: Option<char>,
    awaited_focus: Option<Id>,
    effects: Vec<App::Effect>,
    requests: Vec<Request>,
    work: Work,
    pace: crate::Pace,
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
            sideways: Map::default(),
            selected: None,
            announcement: accessibility::Announcement::default(),
            solutions: Map::default(),
            root: None,
            scene: Scene::default(),
            targets: Targets::default(),
            relayout_at: None,
            viewed_at: Time::default(),
            stale: Stale::Layout,
            attention: Attention::default(),
            focus_beneath_modal: None,
            pointer: pointer::Pointer::default(),
            steadiness: steadiness::Steadiness::default(),
            spent_key: None,
            awaited_focus: None,
            effects: Vec::new(),
            requests: Vec::new(),
            work: Work::default(),
            pace: crate::Pace::default(),
        }
    }

    /// The state that the next frame shows.
    pub fn app(&self) -> &App {
        &self.app
    }

    /// The application, to change without a message. The next frame lays the screen out again.
    pub fn app_mut(&mut self) -> &mut App {
        self.invalidate(Stale::Layout);
        &mut self.app
    }

    /// The screen as last reported.
    pub fn environment(&self) -> Environment {
        self.environment
    }

    /// Reports a new size, scale or preference.
    pub fn set_environment(&mut self, environment: Environment) {
        if std::mem::replace(&mut self.environment, environment) != environment {
            self.invalidate(Stale::Layout);
        }
    }

    /// Applies a message at once. Any number of them cost one frame.
    pub fn send(&mut self, message: App::Message, now: Time) {
        self.invalidate(Stale::Layout);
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
                Command::Focus(id) => self.awaited_focus = Some(id),
                Command::Scroll(id, scroll) => {
                    self.lists.entry(id).or_insert_with(|| ListState::new(scroll)).scroll_to(scroll);
                }
            }
        }
    }

    /// Handles input, and says whether anything used it.
    pub fn input(&mut self, input: Input, now: Time) -> bool {
        let spent_key = self.spent_key.take();
        self.awaited_focus
            .take_if(|_| matches!(input, Input::Key(_) | Input::PointerPressed(..) | Input::Composition(_)));
        match input {
            // A key that was a shortcut must not also be typed into the field that it opened.
            Input::Text(text) if spent_key.is_some_and(|key| text.to_lowercase().starts_with(key)) => {}
            Input::PointerMoved(point) => self.pointer_moved(point, now),
            Input::PointerPressed(point, kind, modifiers) => {
                self.pointer_pressed(point, kind, modifiers, now)
            }
            Input::PointerReleased(point) => self.pointer_released(point, now),
            Input::PointerLeft => self.pointer_left(now),
            Input::Wheel(point, wheel) => self.wheel(point, wheel, now),
            Input::Pinch(point, factor) => return self.pinch(point, factor, now),
            Input::WheelSideways(point, distance) => {
                return self.gesture_at(point, |_| Gesture::Pan(distance), now)
                    || self.targets.strip_at(point).is_some_and(|strip| self.slide(strip, distance));
            }
            Input::Key(press) => return self.key(press, now),
            Input::Text(text) => self.edit(now, |editor, multiline| editor.insert(&text, multiline)),
            Input::Composition(text) => self.edit(now, |editor, _| editor.composition = text),
            Input::FieldChanged(value, selection) => self.edit(now, |editor, multiline| {
                editor.value = if multiline { value } else { value.replace('\n', " ") };
                editor.select(selection);
            }),
            Input::Activate(id) => self.activate(id, now),
            Input::Focus(id) => self.focus(Some(id), true, now),
            Input::Event(event) => self.send(self.app.event(event), now),
            Input::Font(font) => {
                self.shaper.load(font);
                self.solutions.clear();
                self.lists.values_mut().for_each(ListState::forget_rows);
                self.invalidate(Stale::Layout);
            }
        }
        true
    }

    /// When the next frame is due: `now` if something changed, and `None` if nothing ever will by itself.
    pub fn next_frame(&self, now: Time) -> Option<Time> {
        if self.stale > Stale::Nothing {
            Some(now)
        } else {
            earliest(self.scene.next_wake, self.pointer.due())
        }
    }

    /// Brings the scene up to date, laying out only if more than its looks changed.
    pub fn frame(&mut self, now: Time) {
        self.work.frames += 1;
        let context = Context { environment: self.environment, now };
        let is_scrolling = self.carry_gesture_on(now);
        self.lay_out_if_stale(now);
        self.paint(context);
        let painted_with = self.attention;
        self.attention.hovered = self.pointer.hovered(&self.targets);
        let drag = self.pointer.selecting_at().inspect(|point| self.extend_selection(*point));
        if self.attention != painted_with || drag.is_some() {
            self.paint(context);
        }
        if self.stale == Stale::Paint && !is_scrolling {
            self.stale = Stale::Nothing;
        }
    }

    /// Reports how long a frame took the CPU, drawing included.
    pub fn note_frame_time(&mut self, time: std::time::Duration) {
        self.pace.note(time);
    }

    /// The last frame.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The last frame, and the fonts that its glyphs come from.
    pub fn scene_and_fonts(&mut self) -> (&Scene, &mut FontSystem) {
        (&self.scene, self.shaper.system())
    }

    /// The last frame for assistive technology.
    pub fn accessibility_tree(&self) -> TreeUpdate {
        let frame = accessibility::Frame {
            root: self.root.as_ref(),
            title: self.app.title(),
            viewport: Rect::of_size(self.environment.viewport),
            scale: self.environment.scale,
            focused: self.attention.focused,
            modal: self.targets.modal,
            sideways: &self.sideways,
            announcement: &self.announcement,
        };
        frame.tree()
    }

    /// The shape that the pointer should have.
    pub fn cursor(&self) -> Cursor {
        if self.pointer.position.is_some_and(|point| self.is_over_text(point)) {
            return Cursor::Text;
        }
        self.attention.hovered.and_then(|id| self.targets.get(id)).map_or(Cursor::Default, Target::cursor)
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

    fn invalidate(&mut self, stale: Stale) {
        self.stale = match (self.stale, stale) {
            (Stale::List(one), Stale::List(other)) if one != other => Stale::Layout,
            (known, stale) => known.max(stale),
        };
    }

    fn lay_out_if_stale(&mut self, now: Time) {
        let has_expired = self.relayout_at.is_some_and(|due| due <= now);
        if self.stale <= Stale::Paint && !has_expired {
            return;
        }
        let _span = tracing::trace_span!("layout").entered();
        let stale = std::mem::replace(&mut self.stale, Stale::Paint);
        self.scene.layers.clear();
        self.targets.passages.clear();
        let context = Context { environment: self.environment, now };
        let mut layout = Layout {
            context,
            shaper: &mut self.shaper,
            lists: &mut self.lists,
            editors: &mut self.editors,
            sideways: &mut self.sideways,
            solutions: &mut self.solutions,
            work: &mut self.work,
            messages: Vec::new(),
            notes: Vec::new(),
        };
        let shows_pace = self.app.pace_view(&self.pace, &context).is_some();
        if let (Stale::List(id), false) = (stale, has_expired || shows_pace)
            && let Some(node) = self.root.as_mut().and_then(|root| root.find_mut(id))
            && let Some(list) =
                self.app.view_around(id, &Context { now: self.viewed_at, ..context }).into_list(id)
        {
            node.content = layout.list(id, list, node.rect);
        } else {
            // Letting go of the old paragraphs lets the shaper wrap them anew in place.
            (self.root, self.viewed_at) = (None, now);
            let (screen, viewport) = (
                self.app.view(&context).children(self.app.pace_view(&self.pace, &context)),
                self.environment.viewport,
            );
            layout.work.screens_laid_out += 1;
            let root = layout.tree(screen, Id::new("root"), viewport.width, Some(viewport.height));
            // A list that is out of sight keeps its place, but not its rows.
            for (_, list) in layout.lists.iter_mut().filter(|(id, _)| root.find(**id).is_none()) {
                list.forget_rows();
                list.stop();
            }
            self.selected.take_if(|selected| root.find(selected.list).is_none());
            self.root = Some(root);
        }
        let Layout { messages, notes, .. } = layout;
        if self.solutions.len() > KEPT_SOLUTIONS {
            self.solutions.clear();
        }
        self.shaper.sweep();
        let gliding: Vec<_> =
            self.lists.iter().filter(|(_, list)| list.is_gliding()).map(|(id, _)| *id).collect();
        gliding.into_iter().for_each(|id| self.invalidate(Stale::List(id)));
        notes.into_iter().for_each(|note| self.update(note, now));
        messages.into_iter().for_each(|message| self.send(message, now));
    }

    fn paint(&mut self, context: Context) {
        let _span = tracing::trace_span!("paint").entered();
        let Some(root) = &self.root else { return };
        let colors = self.app.colors(&self.environment);
        let memory = Memory {
            attention: self.attention,
            editors: &mut self.editors,
            sideways: &self.sideways,
            selected: self.selected.as_ref().map(|selected| (selected.list, selected.marks.clone())),
        };
        let Painted { scene, targets, relayout_at } = Painter::paint(root, context, colors, memory);
        let modal_before = self.targets.modal;
        (self.scene, self.targets, self.relayout_at) = (scene, targets, relayout_at);
        self.steadiness.observe(&self.targets, context.now);
        if self.settle_focus(modal_before, context.now) {
            self.paint(context);
        }
    }
}
