//! The desktop shell, on winit.

mod input;
mod notifications;
mod preferences;
mod services;

use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use futures::StreamExt;
use futures::executor::block_on;
use web_time::Instant;
use wgpui::{Application, Environment, FieldState, Input, Size, Time, Ui};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalPosition, LogicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy, OwnedDisplayHandle};
use winit::window::{CursorIcon, Theme, Window, WindowId};

use crate::host::{deliver, dispatch};
use crate::surface::{Presented, Screen};
use crate::{Host, Inbox, ShellError};

/// Messages taken in before input gets a turn, so that typing keeps up with a flood.
const MESSAGES_PER_TURN: usize = 256;
/// A device that is lost this often with no frame in between is not coming back.
const LOSSES_IN_A_ROW: u32 = 3;

/// Opens a window of `ui`'s viewport size and runs until it is closed.
pub fn run<App: Application>(
    ui: Ui<App>,
    host: impl Host<App>,
    inbox: Inbox<App::Message>,
) -> Result<(), ShellError> {
    Display::connect()?.run(ui, host, inbox)
}

/// A connection to the window system, with the graphics drivers loaded.
///
/// Loading them is much of the wait for a first frame, so a program can do it while its [`Host`] gets ready.
pub struct Display {
    drivers: wgpu::Instance,
    event_loop: EventLoop<UserEvent>,
}

impl Display {
    /// A process can connect only once.
    ///
    /// # Panics
    ///
    /// On any thread but the main one, so it is the host that must get ready on another.
    pub fn connect() -> Result<Self, ShellError> {
        let event_loop = EventLoop::with_user_event().build().map_err(no_display)?;
        Ok(Self { drivers: load_drivers(event_loop.owned_display_handle()), event_loop })
    }

    /// Opens a window of `ui`'s viewport size and runs until it is closed.
    pub fn run<App: Application>(
        self,
        ui: Ui<App>,
        host: impl Host<App>,
        inbox: Inbox<App::Message>,
    ) -> Result<(), ShellError> {
        let Self { drivers, event_loop } = self;
        let proxy = event_loop.create_proxy();
        let mut shell = Shell {
            ui,
            host: Box::new(host),
            inbox,
            waker: Arc::new(LoopWaker(proxy.clone())).into(),
            proxy,
            drivers: Some(drivers),
            open: None,
            translator: input::Translator::default(),
            services: services::Services::default(),
            desktop_theme: None,
            failure: None,
        };
        event_loop.run_app(&mut shell).map_err(no_display)?;
        shell.failure.map_or(Ok(()), Err)
    }
}

fn no_display(cause: impl std::fmt::Display) -> ShellError {
    // winit puts the source file and line before the reason.
    ShellError::NoDisplay(
        cause.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').to_owned(),
    )
}

enum UserEvent {
    Wake,
    ReducedMotion(bool),
    Theme(Theme),
    NotificationOpened(String),
    Accessibility(accesskit_winit::Event),
}

impl From<accesskit_winit::Event> for UserEvent {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::Accessibility(event)
    }
}

struct LoopWaker(EventLoopProxy<UserEvent>);

impl Wake for LoopWaker {
    fn wake(self: Arc<Self>) {
        // This fails only once the window has closed, when there is nobody to wake.
        let _ = self.0.send_event(UserEvent::Wake);
    }
}

struct OpenWindow {
    /// Declared first, since a surface must go before its window.
    screen: Option<Screen>,
    accessibility: accesskit_winit::Adapter,
    window: Arc<Window>,
    title: String,
    cursor: CursorIcon,
    field: Option<FieldState>,
    is_occluded: bool,
    losses: u32,
}

struct Shell<App: Application> {
    ui: Ui<App>,
    host: Box<dyn Host<App>>,
    inbox: Inbox<App::Message>,
    waker: Waker,
    proxy: EventLoopProxy<UserEvent>,
    /// They wait here until the window opens.
    drivers: Option<wgpu::Instance>,
    open: Option<OpenWindow>,
    translator: input::Translator,
    services: services::Services,
    /// Where winit does not know it.
    desktop_theme: Option<Theme>,
    failure: Option<ShellError>,
}

impl<App: Application> Shell<App> {
    fn open_window(
        &mut self,
        event_loop: &ActiveEventLoop,
        drivers: &wgpu::Instance,
    ) -> Result<(), ShellError> {
        let Size { width, height } = self.ui.environment().viewport;
        let title = self.ui.app().title();
        let attributes = Window::default_attributes()
            .with_title(&title)
            .with_inner_size(LogicalSize::new(width, height))
            .with_min_inner_size(LogicalSize::new(320.0, 240.0))
            // The accessibility adapter must exist before the window shows.
            .with_visible(false);
        // A desktop finds the window's icon by the name of the program's entry. X11 reads the same field.
        #[cfg(target_os = "linux")]
        let attributes = {
            let program = std::env::current_exe().unwrap_or_default();
            let name = program.file_stem().unwrap_or_default().to_string_lossy();
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, &*name, &*name)
        };
        let window = Arc::new(event_loop.create_window(attributes).map_err(no_display)?);
        let accessibility =
            accesskit_winit::Adapter::with_event_loop_proxy(event_loop, &window, self.proxy.clone());
        let screen = Some(open_screen(drivers, &window, self.waker.clone())?);
        window.set_visible(true);
        let cursor = CursorIcon::Default;
        self.open = Some(OpenWindow {
            screen,
            accessibility,
            window,
            title,
            cursor,
            field: None,
            is_occluded: false,
            losses: 0,
        });
        Ok(())
    }

    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<(), ShellError> {
        let Some(open) = &mut self.open else { return Ok(()) };
        let size = open.window.inner_size();
        let scale = open.window.scale_factor() as f32;
        self.ui.set_environment(Environment {
            viewport: Size::new(size.width as f32 / scale, size.height as f32 / scale),
            scale,
            prefers_light: self.desktop_theme.or(open.window.theme()) == Some(Theme::Light),
            has_command_key: cfg!(target_os = "macos"),
            ..self.ui.environment()
        });
        // On Wayland this holds back the next redraw until the compositor wants one. Presenting a frame that it
        // does not want, as on another workspace, would block this thread.
        let before_showing = || open.window.pre_present_notify();
        let presented = match &mut open.screen {
            Some(screen) => screen.present(&mut self.ui, size.into(), before_showing),
            None => Presented::Lost,
        };
        open.accessibility.update_if_active(|| self.ui.accessibility_tree());
        open.show_field(self.ui.field_state());
        match presented {
            Presented::Done => open.losses = 0,
            Presented::Retry => open.window.request_redraw(),
            Presented::Lost if open.losses == LOSSES_IN_A_ROW => {
                return Err(ShellError::Draw("the device keeps getting lost".to_owned()));
            }
            Presented::Lost => {
                open.losses += 1;
                // A window takes one surface at a time.
                open.screen = None;
                let drivers = load_drivers(event_loop.owned_display_handle());
                open.screen = Some(open_screen(&drivers, &open.window, self.waker.clone())?);
                open.window.request_redraw();
            }
        }
        Ok(())
    }

    /// Takes messages in. This waits for no frame, since a covered window gets none.
    fn read_inbox(&mut self, now: Time) {
        for _ in 0..MESSAGES_PER_TURN {
            match self.inbox.poll_next_unpin(&mut Context::from_waker(&self.waker)) {
                Poll::Ready(Some(incoming)) => deliver(&mut self.ui, incoming, now),
                Poll::Ready(None) | Poll::Pending => return,
            }
        }
        self.waker.wake_by_ref();
    }

    fn serve_requests(&mut self) {
        for request in dispatch(&mut self.ui, &mut *self.host).requests {
            if let wgpui::Request::Notify(notification) = request {
                let proxy = self.proxy.clone();
                notifications::show(notification, move |tag| {
                    drop(proxy.send_event(UserEvent::NotificationOpened(tag)))
                });
            } else if let Some(answer) = self.services.serve(request) {
                self.ui.input(answer, Time::now());
                self.waker.wake_by_ref();
            }
        }
    }

    fn exit_on_failure(&mut self, event_loop: &ActiveEventLoop, result: Result<(), ShellError>) {
        if let Err(error) = result {
            self.failure = Some(error);
            event_loop.exit();
        }
    }
}

fn load_drivers(display: OwnedDisplayHandle) -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display)))
}

fn open_screen(drivers: &wgpu::Instance, window: &Arc<Window>, waker: Waker) -> Result<Screen, ShellError> {
    let screen = block_on(Screen::open(drivers, Arc::clone(window).into()))?;
    screen.gpu.on_lost(move || waker.wake_by_ref());
    Ok(screen)
}

impl OpenWindow {
    fn show_field(&mut self, field: Option<FieldState>) {
        if field.is_some() != self.field.is_some() {
            self.window.set_ime_allowed(field.is_some());
        }
        let caret = |field: &Option<FieldState>| field.as_ref().map(|field| field.caret);
        if let Some(moved) = caret(&field).filter(|now| Some(*now) != caret(&self.field)) {
            self.window.set_ime_cursor_area(
                LogicalPosition::new(moved.x, moved.y),
                LogicalSize::new(moved.width, moved.height),
            );
        }
        self.field = field;
    }

    fn show_title_and_cursor(&mut self, title: String, cursor: CursorIcon) {
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        if std::mem::replace(&mut self.cursor, cursor) != cursor {
            self.window.set_cursor(cursor);
        }
    }
}

impl<App: Application> ApplicationHandler<UserEvent> for Shell<App> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(drivers) = self.drivers.take() {
            // Requests run while the GPU starts.
            self.serve_requests();
            let proxy = self.proxy.clone();
            std::thread::spawn(move || {
                let _ = proxy.send_event(UserEvent::ReducedMotion(preferences::prefers_reduced_motion()));
                preferences::follow_theme(|theme| drop(proxy.send_event(UserEvent::Theme(theme))));
            });
            let result = self.open_window(event_loop, &drivers);
            self.exit_on_failure(event_loop, result);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, event: UserEvent) {
        let (event, open) = match (event, &mut self.open) {
            (UserEvent::Accessibility(event), Some(open)) => (event, open),
            (UserEvent::NotificationOpened(tag), Some(open)) => {
                open.window.set_minimized(false);
                open.window.focus_window();
                self.ui.input(Input::Event(wgpui::Event::NotificationOpened(tag)), Time::now());
                return;
            }
            (UserEvent::ReducedMotion(reduced_motion), _) => {
                return self.ui.set_environment(Environment { reduced_motion, ..self.ui.environment() });
            }
            (UserEvent::Theme(theme), Some(open)) => {
                self.desktop_theme = Some(theme);
                return open.window.request_redraw();
            }
            _ => return,
        };
        match event.window_event {
            accesskit_winit::WindowEvent::InitialTreeRequested => {
                open.accessibility.update_if_active(|| self.ui.accessibility_tree());
            }
            accesskit_winit::WindowEvent::ActionRequested(request) => {
                self.ui.perform(wgpui::Id(request.target_node.0), request.action, Time::now());
            }
            accesskit_winit::WindowEvent::AccessibilityDeactivated => {}
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        open.accessibility.process_event(&open.window, &event);
        match event {
            WindowEvent::CloseRequested => match self.ui.app().close_message() {
                Some(message) => {
                    // The request may have come from a task bar, and the answer must be seen.
                    open.window.set_minimized(false);
                    self.ui.send(message, Time::now());
                }
                None => event_loop.exit(),
            },
            WindowEvent::RedrawRequested => {
                let result = self.redraw(event_loop);
                self.exit_on_failure(event_loop, result);
            }
            WindowEvent::Resized(_)
            | WindowEvent::ScaleFactorChanged { .. }
            | WindowEvent::ThemeChanged(_) => {
                open.window.request_redraw();
            }
            WindowEvent::Occluded(is_occluded) => {
                open.is_occluded = is_occluded;
                open.window.request_redraw();
            }
            event => {
                let trigger = self.translator.menu_trigger(&event);
                if !trigger.is_some_and(|trigger| trigger.apply(&mut self.ui, Time::now())) {
                    for input in self.translator.translate(event, open.window.scale_factor()) {
                        self.ui.input(input, Time::now());
                    }
                }
                self.serve_requests();
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let now = Time::now();
        self.read_inbox(now);
        self.serve_requests();
        if self.ui.app().is_finished() {
            return event_loop.exit();
        }
        let Some(open) = &mut self.open else { return };
        open.show_title_and_cursor(self.ui.app().title(), self.ui.cursor_icon());

        let is_lost = open.screen.as_ref().is_some_and(|screen| screen.gpu.is_lost());
        let due = if is_lost { Some(now) } else { self.ui.next_frame(now).filter(|_| !open.is_occluded) };
        event_loop.set_control_flow(match due {
            Some(due) if due > now => ControlFlow::WaitUntil(Instant::now() + due.since(now)),
            Some(_) => {
                open.window.request_redraw();
                ControlFlow::Wait
            }
            None => ControlFlow::Wait,
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display connection is still open.
        self.open = None;
    }
}
