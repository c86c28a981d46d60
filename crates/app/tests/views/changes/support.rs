//! A task under review.

use autopilot_app::samples::{REVIEWED_TASK, SampleCheckout, SampleFile, SampleHub, reviewed_task};
use autopilot_model::changes::Document;
use autopilot_model::{Action, Launch};
use autopilot_protocol::client::{LobbyEvent, Reply, ReviewRequest};
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::review::{OperationState, ReviewEdit};
use kittest::Queryable;
use wgpui::{Key, KeyPress, Modifiers, Point, Rect, Request, Size};

use crate::tasks::{WIDE, Workspace};
use crate::{App, SECOND};

pub(super) struct Reviewer {
    pub workspace: Workspace,
    pub checkout: SampleCheckout,
    /// What has been asked of the hub and answered.
    requests: Vec<ReviewRequest>,
}

impl Reviewer {
    /// With the task on screen, and its pane closed.
    pub(super) fn start(
        (hub, checkout): (SampleHub, SampleCheckout),
        launch: Launch,
        viewport: Size,
    ) -> Self {
        let mut reviewer =
            Self { workspace: Workspace::launch(hub, launch, viewport), checkout, requests: Vec::new() };
        reviewer.open_task(REVIEWED_TASK);
        let room = reviewer.workspace.hub.room(usize::MAX);
        reviewer.workspace.receive(room);
        reviewer.publish();
        reviewer
    }

    pub(super) fn open() -> Self {
        Self::open_in(WIDE)
    }

    pub(super) fn open_in(viewport: Size) -> Self {
        Self::start(reviewed_task(), Launch::default(), viewport).with_pane()
    }

    pub(super) fn of_files(files: Vec<SampleFile>) -> Self {
        Self::start((reviewed_task().0, SampleCheckout::new(files)), Launch::default(), WIDE).with_pane()
    }

    pub(super) fn with_pane(mut self) -> Self {
        self.app().shortcut('g');
        self.serve();
        self.requests.clear();
        self
    }

    pub(super) fn app(&mut self) -> &mut App {
        &mut self.workspace.app
    }

    pub(super) fn open_task(&mut self, task: usize) {
        let key = self.workspace.hub.key(task);
        self.app().send(Action::OpenTask(key).into());
        self.serve();
    }

    /// Answers and draws until the client asks for no more.
    pub(super) fn serve(&mut self) {
        loop {
            let app = &mut self.workspace.app;
            let served = self.checkout.serve(&mut app.ui, app.now);
            app.draw();
            if served.is_empty() {
                return;
            }
            self.requests.extend(served);
        }
    }

    /// Tells the client that the review has changed, and answers nothing.
    pub(super) fn announce(&mut self) {
        self.checkout.review.revision += 1;
        let hub = &mut self.workspace.hub;
        hub.track(REVIEWED_TASK, &self.checkout.review);
        let event = LobbyEvent::TaskChanged(Box::new(hub.tasks[REVIEWED_TASK].clone()));
        self.app().send(Reply::Lobby(BackendId::Local, event).into());
    }

    pub(super) fn publish(&mut self) {
        self.announce();
        self.serve();
    }

    pub(super) fn change_files(&mut self, change: impl FnOnce(&mut Vec<SampleFile>)) {
        change(&mut self.checkout.files);
        self.checkout.look();
        self.publish();
    }

    pub(super) fn end_operation(&mut self, state: OperationState) {
        self.checkout.review.operation.as_mut().unwrap().state = state;
        self.publish();
    }

    /// Those since the last call.
    pub(super) fn requests(&mut self) -> Vec<ReviewRequest> {
        self.serve();
        std::mem::take(&mut self.requests)
    }

    /// Those since the last call, other than looking again.
    pub(super) fn edits(&mut self) -> Vec<ReviewEdit> {
        let edit = |request| match request {
            ReviewRequest::Edit(_, ReviewEdit::Refresh | ReviewEdit::RefreshPullRequest) => None,
            ReviewRequest::Edit(_, edit) => Some(edit),
            _ => None,
        };
        self.requests().into_iter().filter_map(edit).collect()
    }

    pub(super) fn shows(&self, text: &str) -> bool {
        self.workspace.app.shows(text)
    }

    #[track_caller]
    pub(super) fn bounds_of(&self, text: &str) -> Rect {
        self.workspace.app.bounds_of(text)
    }

    #[track_caller]
    pub(super) fn click(&mut self, text: &str) {
        self.app().click(text);
        self.serve();
    }

    /// Clicks the button with exactly this label, the one on top if there are two.
    #[track_caller]
    pub(super) fn press_button(&mut self, label: &str) {
        let app = self.app();
        app.wait(SECOND);
        let button =
            app.root().get_all_by_role_and_label(wgpui::Role::Button, label).last().unwrap().bounds();
        app.click_at(button.center());
        self.serve();
    }

    /// A capital letter is pressed with Shift.
    pub(super) fn keys(&mut self, keys: &str) {
        for key in keys.chars() {
            let modifiers = Modifiers { shift: key.is_uppercase(), ..Modifiers::default() };
            self.app().press(KeyPress { key: Key::Character(key.to_ascii_lowercase()), modifiers });
            self.app().input(wgpui::Input::Text(key.to_string()));
            self.serve();
        }
    }

    /// Presses a key with Ctrl.
    pub(super) fn chord(&mut self, key: Key) {
        self.app().press(KeyPress { key, modifiers: Modifiers { command: true, ..Modifiers::default() } });
        self.serve();
    }

    pub(super) fn press(&mut self, key: Key) {
        self.app().press(key);
        self.serve();
    }

    pub(super) fn run(&mut self, command: &str) {
        self.workspace.run(command);
        self.serve();
    }

    /// Scrolls the list, and answers nothing.
    pub(super) fn scroll(&mut self, distance: f32) {
        let inside = self.list().center();
        self.app().scroll_at(inside, distance);
    }

    pub(super) fn list(&self) -> Rect {
        self.bounds_of("Changed files and lines")
    }

    pub(super) fn copy_between(&mut self, from: Point, to: Point) -> String {
        self.app().drag(from, to);
        self.app().input(wgpui::Input::PointerReleased(to));
        self.app().shortcut('c');
        self.clipboard()
    }

    pub(super) fn clipboard(&mut self) -> String {
        let copied = |request| if let Request::Copy(text) = request { Some(text) } else { None };
        self.app().ui.take_requests().into_iter().filter_map(copied).next_back().unwrap_or_default()
    }

    /// The value of the field that has the keyboard.
    pub(super) fn field(&self) -> Option<String> {
        self.workspace.app.ui.field_state().map(|field| field.value)
    }

    pub(super) fn document(&self) -> &Document {
        let review = self.workspace.model().stores.reviews.get(&self.workspace.hub.key(REVIEWED_TASK));
        review.unwrap().document.as_ref().unwrap()
    }
}
