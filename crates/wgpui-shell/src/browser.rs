//! The browser shell, on web-sys: winit has no text input there.
//!
//! Callbacks re-enter (calling `focus()` fires events at once), so none of them touches the state.
//! They queue a [`Signal`], and whoever holds the state drains the queue.

mod canvas;
mod dom;
mod download;
mod events;
mod history;
mod mirror;
mod notifications;
mod signal;
mod textarea;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc;
use gloo_timers::callback::Timeout;
use wasm_bindgen::prelude::{Closure, JsCast};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlElement;
use wgpui::{Application, CursorIcon, Input, Point, PointerKind, Request, Time, Ui};

pub use canvas::{environment, open_gpu};
pub use mirror::Mirror;

use crate::host::{deliver, dispatch};
use crate::surface::Presented;
use crate::{Backend, Host, Inbox, ShellError};
use signal::{Signal, Sink};

/// A device lost this soon after it was opened counts as one that does not work.
const PROBATION: std::time::Duration = std::time::Duration::from_secs(5);
const FAILURES_TO_GIVE_UP: u32 = 3;

/// Draws `ui` in `container`, which gets a `data-backend` attribute with the first frame.
/// This returns only if nothing can be drawn, or no longer can.
pub async fn run<App: Application>(
    container: HtmlElement,
    ui: Ui<App>,
    host: impl Host<App>,
    mut inbox: Inbox<App::Message>,
) -> ShellError {
    let (lost, mut losses) = mpsc::unbounded();
    let state = State {
        ui,
        host: Box::new(host),
        canvas: None,
        textarea: textarea::Textarea::new(&container),
        mirror: Mirror::new(&container),
        container: container.clone(),
        lost: lost.clone(),
        timer: None,
        is_frame_requested: false,
        must_redraw: true,
        last_touch: None,
        cursor: CursorIcon::Default,
        title: String::new(),
        address: None,
    };
    let textarea = state.textarea.clone();
    let shell = Rc::new(Shell { state: RefCell::new(state), queue: RefCell::default() });
    // Read first, as the next signal writes the application's own address.
    let linked = history::address();
    if !linked.is_empty() {
        shell.signal(Signal::Input(Input::Event(wgpui::Event::Navigated(linked))));
    }
    let receiver = Rc::clone(&shell);
    let sink: Sink<App::Message> = Rc::new(move |signal| receiver.signal(signal));
    events::listen(&sink, &container, &textarea);
    shell.signal(Signal::Changed);
    let receiver = Rc::clone(&shell);
    // Messages are applied with no frame, since a hidden tab gets none.
    spawn_local(async move {
        while let Some(incoming) = inbox.next().await {
            receiver.signal(Signal::Incoming(incoming));
        }
    });

    let mut failures = 0;
    loop {
        // Some browsers offer a WebGPU device and lose it at once.
        let opening = canvas::Canvas::open(&container, failures == 0, lost.clone());
        // Another process looks for the device, so the first layout costs nothing if it is done meanwhile.
        let canvas = match futures::join!(opening, async { shell.signal(Signal::LayOut) }) {
            (Ok(canvas), _) => canvas,
            (Err(error), _) => return error,
        };
        let opened = Time::now();
        while losses.try_recv().is_ok() {}
        shell.signal(Signal::Canvas(Some(Box::new(canvas))));
        losses.next().await;
        shell.signal(Signal::Canvas(None));
        failures = if Time::now().since(opened) < PROBATION { failures + 1 } else { 0 };
        if failures == FAILURES_TO_GIVE_UP {
            return ShellError::Draw("the graphics context keeps getting lost".to_owned());
        }
    }
}

struct Shell<App: Application> {
    state: RefCell<State<App>>,
    queue: RefCell<VecDeque<Signal<App::Message>>>,
}

impl<App: Application> Shell<App> {
    /// Handles `signal`, now or as soon as the current one is done, and says whether input was used.
    fn signal(self: &Rc<Self>, signal: Signal<App::Message>) -> bool {
        self.queue.borrow_mut().push_back(signal);
        let Ok(mut state) = self.state.try_borrow_mut() else { return false };
        let mut used = false;
        let next = || self.queue.borrow_mut().pop_front();
        while let Some(signal) = next() {
            used |= state.handle(signal);
            state.serve_requests(self);
        }
        state.schedule(self);
        used
    }
}

struct State<App: Application> {
    ui: Ui<App>,
    host: Box<dyn Host<App>>,
    container: HtmlElement,
    canvas: Option<Box<canvas::Canvas>>,
    textarea: textarea::Textarea,
    mirror: Mirror,
    lost: mpsc::UnboundedSender<()>,
    timer: Option<(Time, Timeout)>,
    is_frame_requested: bool,
    must_redraw: bool,
    /// Where the last press was, if a finger made it.
    last_touch: Option<Point>,
    cursor: CursorIcon,
    title: String,
    /// The application's address, unless the page's is to be replaced by it.
    address: Option<String>,
}

impl<App: Application> State<App> {
    fn handle(&mut self, signal: Signal<App::Message>) -> bool {
        let now = Time::now();
        match signal {
            Signal::Input(input) => return self.input(input, now),
            Signal::ContextMenu(trigger) => {
                let used = trigger.apply(&mut self.ui, now);
                // The textarea must let go of the keyboard before the menu's first key.
                self.show_field();
                return used;
            }
            Signal::Incoming(incoming) => deliver(&mut self.ui, incoming, now),
            Signal::Canvas(canvas) => {
                self.canvas = canvas;
                // Waiting for an animation frame would only keep the page blank for longer.
                self.draw();
            }
            Signal::Changed => self.must_redraw = true,
            Signal::LayOut => self.ui.frame(now),
            Signal::Timer => self.timer = None,
            Signal::AnimationFrame => {
                self.is_frame_requested = false;
                self.draw();
            }
        }
        false
    }

    fn input(&mut self, input: Input, now: Time) -> bool {
        if let Input::PointerPressed(point, kind, _) = input {
            self.last_touch = (kind == PointerKind::Touch).then_some(point);
        }
        if let Input::Event(wgpui::Event::Navigated(address)) = &input {
            self.address = None;
            if *address == self.ui.app().address() {
                return false;
            }
        }
        // The textarea must be right before the next key, and a phone shows its keyboard only
        // if the tap itself focuses the textarea. Neither can wait for an animation frame.
        let is_urgent = matches!(input, Input::Key(_) | Input::PointerReleased(_));
        if is_urgent || matches!(input, Input::Activate(_) | Input::Focus(_) | Input::FieldChanged(..)) {
            self.mirror.throttle.end_streak();
        }
        let used = self.ui.input(input, now);
        if is_urgent && self.ui.next_frame(now) == Some(now) {
            self.ui.frame(now);
            self.show_field();
            self.must_redraw = true;
        }
        used
    }

    fn draw(&mut self) {
        let Some(canvas) = &mut self.canvas else { return };
        let environment = environment(&self.container);
        self.ui.set_environment(environment);
        let presented = canvas.present(&mut self.ui);
        self.must_redraw = presented == Presented::Retry;
        match presented {
            Presented::Lost => drop(self.lost.unbounded_send(())),
            Presented::Done | Presented::Retry => {
                let name = if canvas.backend() == Backend::BrowserWebGpu { "webgpu" } else { "webgl2" };
                dom::set_attribute(&self.container, "data-backend", Some(name));
            }
        }
        self.show_field();
        self.mirror.follow(&self.ui, Time::now());
    }

    fn show_field(&mut self) {
        // A keyboard that nobody asked for would cover half of a phone.
        let is_wanted = |field: &wgpui::FieldState| {
            self.last_touch.is_none_or(|touch| field.rect.expand(8.0).contains(touch))
        };
        let is_typing = self.textarea.has_focus();
        self.textarea.set_claimed_keys(self.ui.claimed_keys());
        let field = self.ui.field_state().filter(|field| is_typing || is_wanted(field));
        self.textarea.show(field.as_ref(), self.ui.is_field_secret());
    }

    fn serve_requests(&mut self, shell: &Rc<Shell<App>>) {
        for request in dispatch(&mut self.ui, &mut *self.host).requests {
            let shell = Rc::clone(shell);
            match request {
                Request::Notify(notification) => {
                    notifications::show(notification, move |tag| {
                        _ = shell.signal(Signal::Input(Input::Event(wgpui::Event::NotificationOpened(tag))))
                    });
                }
                Request::AskToNotify => notifications::ask(move || _ = shell.signal(Signal::Changed)),
                Request::Copy(text) => self.textarea.copy(&text),
                Request::Save(name, text) => {
                    let saved = wgpui::Event::Saved(download::save(&name, &text));
                    shell.signal(Signal::Input(Input::Event(saved)));
                }
                Request::OpenLink(address) => {
                    dom::report(dom::window().open_with_url_and_target_and_features(
                        &address,
                        "_blank",
                        "noopener,noreferrer",
                    ));
                }
                // The textarea pastes by itself.
                Request::Paste | Request::Font(_) => {}
            }
        }
    }

    /// Asks for one timeout and then one animation frame, or for nothing at all.
    fn schedule(&mut self, shell: &Rc<Shell<App>>) {
        let title = self.ui.app().title();
        if title != self.title {
            dom::document().set_title(&title);
            self.title = title;
        }
        let address = self.ui.app().address();
        if self.address.as_ref() != Some(&address) {
            let is_new_step =
                self.address.as_ref().is_some_and(|before| !self.ui.app().replaces_address(before));
            history::show(&address, is_new_step);
            self.address = Some(address);
        }
        if std::mem::replace(&mut self.cursor, self.ui.cursor_icon()) != self.cursor {
            dom::report(self.container.style().set_property("cursor", self.cursor.name()));
        }
        if self.is_frame_requested || self.canvas.is_none() {
            return;
        }
        let now = Time::now();
        let shell = Rc::clone(shell);
        let due = [self.must_redraw.then_some(now), self.ui.next_frame(now), self.mirror.due()];
        match due.into_iter().flatten().min() {
            Some(due) if due <= now => {
                self.timer = None;
                self.is_frame_requested = true;
                let callback = Closure::once_into_js(move || shell.signal(Signal::AnimationFrame));
                dom::report(dom::window().request_animation_frame(callback.unchecked_ref()));
            }
            Some(due) if self.timer.as_ref().is_some_and(|(set_for, _)| *set_for == due) => {}
            Some(due) => {
                let delay = due.since(now).as_millis().min(i32::MAX as u128) as u32;
                // Spawned, because handling the signal drops the timer whose callback this is.
                let wake = move || spawn_local(async move { _ = shell.signal(Signal::Timer) });
                self.timer = Some((due, Timeout::new(delay, wake)));
            }
            None => self.timer = None,
        }
    }
}
