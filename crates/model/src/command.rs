//! Everything that can be done by name or by key. One table gives the palette, the key map and the `?` sheet.

mod page_situation;
mod review_situation;
mod situation;

use autopilot_protocol::access::Role;
use autopilot_protocol::review::{Feedback, OperationOrder, Range, ReviewEdit, Side};

use crate::action::{Action, RoomAction, TaskAction};
use crate::browser::PageMessage;
use crate::changes::Stride;
use crate::keys::{Key, Keystroke};
use crate::screens::inbox::Handling;
use crate::screens::settings::Section;
use crate::screens::task::Tab;
use crate::screens::timeline::Period;
use crate::screens::{ScreenKind, ScreenMessage, inbox, repository, room, search, start, task, timeline};
use crate::storage::Appearance;
use crate::stores::hub_tie::Occasion;
use crate::stores::launcher::AgentLaunch;
use crate::stores::preferences::Pane;
use crate::stores::reviews::{ReviewMessage, RowAction, SearchMessage, Sheet};
pub(crate) use situation::{Layer, Situation};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Go to a screen, as it was left.
    Show(ScreenKind),
    /// Send a screen one of its own messages.
    Screen(ScreenMessage),
    Perform(Action),
    /// Go to the catch-up of the conversation, or open its last one again.
    CatchUp,
    /// Do what the review's dialog on top is for.
    ConfirmReviewDialog,
    /// Close whatever is on top.
    Dismiss,
    Find,
    JumpToLatest,
    /// Do this to the task on screen.
    ManageTask(TaskAction),
    /// Do this to the room on screen.
    ManageRoom(RoomAction),
    NewRoom,
    NewTask,
    /// Go to the task that has waited longest, other than the one on screen.
    NextWaitingTask,
    /// Do this in the review of the task on screen.
    Review(ReviewMessage),
    /// Go this many tasks down the list.
    StepTask(isize),
    TogglePane(Pane),
    Quit(Occasion),
    SetAppearance(Appearance),
    ShareRoom,
    ShowConnections,
    ShowOverlay,
    StopAgent,
    StopAllAgents,
    ToggleFrameTimes,
    TogglePalette,
    ToggleShortcuts,
}

/// The palette and the sheet list their rows in this order, and the first row that a key fits wins.
#[rustfmt::skip]
fn table() -> Vec<Row> {
    use Keystroke as K;
    let mut rows = vec![
        run(Command::TogglePalette).keys([K::ctrl('k')]).over(Layer::Shortcuts).help("Commands, tasks and rooms"),
        run(Command::NewTask).label("New task").when(|s| s.can_start_tasks)
            .keys([K::ctrl('e'), K::ctrl('n')]).over(Layer::Shortcuts).help("New task"),
        run(Command::NextWaitingTask).label("Next task that needs you")
            .keys([K::ctrl('j')]).over(Layer::Dialog).help("Next task that needs you"),
        send(inbox::Message::MoveSelection(-1)).keys([K::ctrl('['), K::ctrl(',')]),
        send(inbox::Message::MoveSelection(1)).keys([K::ctrl(']'), K::ctrl('.')]),
        run(Command::StepTask(-1)).keys([K::ctrl('['), K::ctrl(',')]).over(Layer::Dialog)
            .help("Previous task"),
        run(Command::StepTask(1)).keys([K::ctrl(']'), K::ctrl('.')]).over(Layer::Dialog).help("Next task"),
        show(ScreenKind::Inbox).label("Go to inbox").keys([K::ctrl('i')]).over(Layer::Prompt).help("Inbox"),
        show(ScreenKind::Search).label("Search all tasks and rooms").keys([K::ctrl_shift('f')])
            .over(Layer::Dialog).help("Search all tasks and rooms"),
        show(ScreenKind::Timeline).label("Go to timeline"),
        show(ScreenKind::Cost).label("Go to cost and budget"),
        review(ReviewMessage::Search(SearchMessage::Open)).keys([K::ctrl('f')]).when(|s| s.review.is_alone),
        send(PageMessage::Search(SearchMessage::Open)).label("Find on this page").when(|s| s.page.has_field)
            .keys([K::ctrl('f'), K::char('/')]),
        run(Command::Find).label("Find in thread").when(|s| s.has_thread)
            .keys([K::ctrl('f')]).over(Layer::Prompt).help("Find in the thread"),
        run(Command::JumpToLatest).label("Jump to latest").when(|s| s.has_thread),
        run(Command::CatchUp).label("Catch up on this conversation").when(|s| s.can_catch_up),
        show(ScreenKind::Start).label("Explore a repository").when(Situation::is_operator),
        show(ScreenKind::Repository).label("Go back to the repository").when(|s| s.has_repository),
        run(Command::Perform(Action::StartAgent(AgentLaunch::Default))).label("Start Claude")
            .when(|s| s.has_machine && s.has_workplace),
        run(Command::StopAgent).label("Stop the agent").when(|s| s.can_stop_agent),
        manage(TaskAction::Rename).label("Rename this task"),
        manage(TaskAction::Archive).label("Archive this task")
            .when(|s| s.task_actions.contains(&TaskAction::Archive)),
        manage(TaskAction::Restore).label("Restore this task")
            .when(|s| s.task_actions.contains(&TaskAction::Restore)),
        manage(TaskAction::Delete).label("Delete this task"),
        run(Command::TogglePane(Pane::Sidebar)).label("Show or hide the sidebar").keys([K::ctrl('b')])
            .help("Show or hide the sidebar"),
        send(room::Message::ShowActivity(true)).label("Show events").when(|s| !s.is_activity_open),
        send(room::Message::ShowActivity(false)).label("Hide events").when(|s| s.is_activity_open),
        run(Command::ShareRoom).label("Share this room").when(|s| s.can_share),
        run(Command::ManageRoom(RoomAction::Rename)).label("Rename this room").when(|s| s.can_rename_room),
        run(Command::ManageRoom(RoomAction::Delete)).label("Delete this room").when(|s| s.can_delete_room),
        run(Command::NewRoom).label("New room").when(|s| s.role >= Role::Agent),
        run(Command::ShowConnections).label("Connections").when(|s| s.has_connections),
        run(Command::StopAllAgents).label("Stop all agents").when(Situation::is_operator),
        run(Command::Quit(Occasion::StoppingHub)).label("Stop the hub and quit").when(|s| s.is_window),
        settings(Section::Rules).label("Settings and approval rules").when(|s| s.has_rules),
        settings(Section::History).label("Import past sessions…").when(|s| s.has_machine),
        settings(Section::History).label("Storage and retention").when(|s| s.has_machine),
        settings(Section::Runners).label("Runners: pair or revoke a machine").when(|s| s.is_operator()),
        settings(Section::Notifications).label("Notifications on your devices"),
        settings(Section::Account).label("Account: sign out, or publish from a computer").when(|s| s.has_account),
        run(Command::SetAppearance(Appearance::Light)).label("Use the light theme"),
        run(Command::SetAppearance(Appearance::Dark)).label("Use the dark theme"),

        built_in("Previous match", &["Shift", "Enter"]),
        built_in("Select the whole thread", &["Ctrl", "A"]),
        built_in("Copy the selection", &["Ctrl", "C"]),
        built_in("Send", &["Enter"]),
        built_in("New line", &["Shift", "Enter"]),
        built_in("Your earlier messages", &["↑", "↓"]),
        built_in("Scroll", &["PgUp", "PgDn", "Home", "End"]),
        built_in("Next or previous control", &["Tab"]),
        built_in("Scroll the focused code", &["←", "→"]),

        send(start::Message::MoveSelection(-1)).keys([K::plain(Key::Up)]),
        send(start::Message::MoveSelection(1)).keys([K::plain(Key::Down)]),
        send(search::Message::MoveSelection(-1)).keys([K::plain(Key::Up)]),
        send(search::Message::MoveSelection(1)).keys([K::plain(Key::Down)]),
        run(Command::ShowOverlay).keys([K::char('a')]).when(|s| s.can_show_overlay),
        send(repository::Message::Back).label("Go back a page").when(|s| s.page.can_go_back).keys([K::char('u')])
            .help("Back, in a repository"),
        on_file(PageMessage::ExtendMark(1)).keys([K::shift('j')]).help(EXTEND_MARK),
        on_file(PageMessage::ExtendMark(-1)).keys([K::shift('k')]).help(EXTEND_MARK),
        on_file(PageMessage::MoveMark(1)).keys([K::char('j')]).help(MOVE_MARK),
        on_file(PageMessage::MoveMark(-1)).keys([K::char('k')]).help(MOVE_MARK),
        on_diff(ReviewMessage::Next(Stride::Line)).keys([K::char('j')]),
        on_diff(ReviewMessage::Previous(Stride::Line)).keys([K::char('k')]),
        on_diff(ReviewMessage::Next(Stride::Hunk)).keys([K::char('n')]),
        on_diff(ReviewMessage::Previous(Stride::Hunk)).keys([K::char('p')]),
        on_diff(ReviewMessage::Next(Stride::File)).keys([K::char(']'), K::char('.')]),
        on_diff(ReviewMessage::Previous(Stride::File)).keys([K::char('['), K::char(',')]),
        on_diff(ReviewMessage::SetAllOpen(false)).label("Fold all files").keys([K::shift('x')]),
        on_diff(ReviewMessage::SetAllOpen(true)).label("Unfold all files"),
        on_diff(ReviewMessage::Act(None, RowAction::ToggleOpen)).keys([K::char('x')]),
        on_diff(ReviewMessage::Act(None, RowAction::ShowMoreContext)).keys([K::char('e')]),
        on_diff(ReviewMessage::Act(None, RowAction::Comment(None))).keys([K::plain(Key::Enter)]),
        send(PageMessage::OpenInEditor).label("Open this file in your editor").when(|s| s.page.can_edit),
        send(PageMessage::StartTask).label("Start a task from this page").when(|s| s.page.has_context),

        send(inbox::Message::MoveSelection(-1)).keys([K::char('k'), K::plain(Key::Up)]),
        send(inbox::Message::MoveSelection(1)).keys([K::char('j'), K::plain(Key::Down)]),
        send(inbox::Message::Accept).when(|s| s.can_answer).keys([K::ctrl_key(Key::Enter)])
            .help("Allow or answer, in the inbox"),
        send(inbox::Message::Refuse).when(|s| s.can_answer).keys([K::ctrl('d')]).help("Deny, in the inbox"),
        send(inbox::Message::FocusAnswer).keys([K::char('a'), K::plain(Key::Right)])
            .help("Write an answer, in the inbox"),
        send(inbox::Message::OpenSelected).keys([K::plain(Key::Enter)]),
        send(inbox::Message::HandleSelected(Handling::Clear)).help(CLEAR_OR_SNOOZE)
            .keys([K::char('e'), K::plain(Key::Delete), K::plain(Key::Backspace)]),
        send(inbox::Message::HandleSelected(Handling::Snooze)).keys([K::char('s')]).help(CLEAR_OR_SNOOZE),
        send(inbox::Message::HandleSelected(Handling::Restore)).keys([K::char('r')]),
        send(inbox::Message::Undo).keys([K::char('z')]),

        on_timeline(timeline::Message::StepAlong(-1.0)).keys([K::plain(Key::Left)]).help(PAN_AND_ZOOM),
        on_timeline(timeline::Message::StepAlong(1.0)).keys([K::plain(Key::Right)]).help(PAN_AND_ZOOM),
        on_timeline(timeline::Message::StepZoom(2.0)).keys([K::char('+'), K::char('=')]).help(PAN_AND_ZOOM),
        on_timeline(timeline::Message::StepZoom(0.5)).keys([K::char('-')]).help(PAN_AND_ZOOM),
        on_timeline(timeline::Message::StepLane(-1)).keys([K::plain(Key::Up)]),
        on_timeline(timeline::Message::StepLane(1)).keys([K::plain(Key::Down)]),
        on_timeline(timeline::Message::NextCall).keys([K::char('j')]).help(STEP_CALL),
        on_timeline(timeline::Message::PreviousCall).keys([K::char('k')]).help(STEP_CALL),
        on_timeline(timeline::Message::PreviousFailure).keys([K::shift('f')]),
        on_timeline(timeline::Message::NextFailure).keys([K::char('f')]).help("Its next failure"),
        on_timeline(timeline::Message::StepPlayhead(-1.0)).keys([K::char('['), K::char(',')]).help(PLAYHEAD),
        on_timeline(timeline::Message::StepPlayhead(1.0)).keys([K::char(']'), K::char('.')]).help(PLAYHEAD),
        on_timeline(timeline::Message::Follow(Period::Minute)).keys([K::char('1')]),
        on_timeline(timeline::Message::Follow(Period::Hour)).keys([K::char('2')]),
        on_timeline(timeline::Message::Follow(Period::Day)).keys([K::char('3')]),
        on_timeline(timeline::Message::Follow(Period::Week)).keys([K::char('4')]),

        run(Command::ToggleFrameTimes).keys([K::plain(Key::F2)]).over(Layer::Shortcuts),
        run(Command::Dismiss).keys([K::plain(Key::Escape)]).over(Layer::Shortcuts).help("Close"),
        run(Command::Dismiss).keys([K::char('?')]).over(Layer::Shortcuts)
            .when(|s| s.layer == Layer::Shortcuts),
        run(Command::ToggleShortcuts).label("Keyboard shortcuts"),
        run(Command::ToggleShortcuts).keys([K::char('?')]).over(Layer::Dialog).when(|s| !s.is_finding)
            .help("This list"),
    ];
    rows.extend(review_table());
    rows
}

/// A letter reaches these only while no field has the keyboard. Whatever sends, runs or changes something takes a
/// chord, so that prose which misses its field does no harm. Those with Shift come before the same without.
#[rustfmt::skip]
fn review_table() -> Vec<Row> {
    use Keystroke as K;
    use ReviewMessage as M;
    let at_cursor = |action| review(M::Act(None, action));
    let open = |sheet| review(M::Open(sheet));
    let start = |operation| review(ReviewEdit::Start { operation });
    vec![
        heading("In a task's changes"),
        send(task::Message::ShowTab(Tab::Changes)).label("Review the changes").keys([K::ctrl('g')])
            .help("Go there"),
        send(task::Message::ShowTab(Tab::Activity)).label("Show this task's activity"),
        send(task::Message::HideDetails).label("Hide the changes").when(|s| s.review.is_shown)
            .keys([K::char('q')]).help("Close the pane"),
        review(M::SendComments).label("Send the comments to the agent").when(|s| s.review.has_comments)
            .keys([K::ctrl('s')]).help("Send the comments"),
        open(Sheet::Commit).label("Commit…").keys([K::ctrl('p')]).help("Commit"),
        at_cursor(RowAction::Undo).keys([K::ctrl_key(Key::Backspace)]).help("Undo the hunk or the file"),
        review(M::SetAllOpen(false)).label("Fold all files").keys([K::shift('x')]),
        review(M::SetAllOpen(true)).label("Unfold all files"),
        review(M::Next(Stride::Line)).keys([K::char('j')]).help(STEP_LINE),
        review(M::Previous(Stride::Line)).keys([K::char('k')]).help(STEP_LINE),
        review(M::Next(Stride::Hunk)).keys([K::char('n')]).help(STEP_HUNK),
        review(M::Previous(Stride::Hunk)).keys([K::char('p')]).help(STEP_HUNK),
        review(M::Next(Stride::File)).keys([K::char(']'), K::char('.')]).help(STEP_FILE),
        review(M::Previous(Stride::File)).keys([K::char('['), K::char(',')]).help(STEP_FILE),
        at_cursor(RowAction::Comment(None)).keys([K::char('c'), K::plain(Key::Enter)])
            .help("Write or edit a comment"),
        at_cursor(RowAction::Comment(Some(Side::Old))).keys([K::char('b')]).help("The same, on the old side"),
        at_cursor(RowAction::DeleteComment).keys([K::plain(Key::Delete)]).help("Delete the comment"),
        at_cursor(RowAction::ToggleViewed).keys([K::char('v')]).help("Mark the file as viewed"),
        at_cursor(RowAction::ToggleOpen).keys([K::char('x')]).help("Fold or unfold the file"),
        at_cursor(RowAction::ShowMoreContext).keys([K::char('e')]).help("Show more lines around"),
        at_cursor(RowAction::ShowOrigin).keys([K::char('o')]).help("Go to the hunk's turn"),
        review(M::Search(SearchMessage::Open)).label("Find in the changes").keys([K::char('/')])
            .help("Find in the changes"),
        review(M::ToggleLayout).label("Show changes unified or side by side").keys([K::char('s')])
            .when(|s| s.review.exists && !s.review.is_alone).help("Unified or side by side"),
        review(M::SetRange(Range::All)).label("Show all changes").keys([K::char('1')]).help(RANGES),
        review(M::ShowLastTurn).label("Show the last turn's changes").when(|s| s.review.has_turns)
            .keys([K::char('2')]).help(RANGES),
        review(M::SetRange(Range::SinceReview)).label("Show the changes since my review")
            .keys([K::char('3')]).help(RANGES),
        open(Sheet::Ranges).label("Show one turn, or compare with a task…").keys([K::char('t')])
            .help("One turn, or another task"),
        open(Sheet::Check).label("Run a check, or see its output…").keys([K::ctrl('o')]).help("Run a check"),
        open(Sheet::Actions).keys([K::char('m')]).help("All else, such as merging"),
        run(Command::ConfirmReviewDialog).keys([K::ctrl_key(Key::Enter)]).over(Layer::Prompt)
            .when(|s| s.is_in_review_dialog).help("Confirm its dialog"),
        review(M::FinishReview).label("Finish my review"),
        review(M::UndoLastTurn).label("Undo the last turn…").when(|s| s.review.can_undo_turn),
        start(OperationOrder::Redo).label("Redo what was undone").when(|s| s.review.can_redo),
        review(ReviewEdit::CancelOperation).label("Cancel what waits for the agent").when(|s| s.review.is_waiting),
        review(ReviewEdit::StopCheck).label("Stop the check").when(|s| s.review.is_checking),
        review(ReviewEdit::Send(Feedback::Check)).label("Send the failed check to the agent")
            .when(|s| s.review.has_failed_check),
        start(OperationOrder::Update).label("Update from the base branch").when(|s| s.review.is_behind),
        review(ReviewEdit::Send(Feedback::Conflict { task: None }))
            .label("Ask the agent to resolve the conflict with the base").when(|s| s.review.conflicts_with_base),
        open(Sheet::Merge).label("Merge into the base branch…").when(|s| s.review.has_base),
        open(Sheet::Push).label("Push, and open a pull request…"),
        open(Sheet::PullRequest).label("Show the pull request").when(|s| s.review.has_pull_request),
    ]
}

const MOVE_MARK: &str = "Mark a file's next or previous line";
const EXTEND_MARK: &str = "Mark more or fewer lines";
const STEP_LINE: &str = "Next or previous line";
const STEP_HUNK: &str = "Next or previous hunk";
const STEP_FILE: &str = "Next or previous file";
const RANGES: &str = "All, last turn, since my review";
const CLEAR_OR_SNOOZE: &str = "Clear or snooze an inbox item";
const PAN_AND_ZOOM: &str = "Pan and zoom the timeline";
const STEP_CALL: &str = "Its next or last call";
const PLAYHEAD: &str = "Move its playhead";

struct Row {
    /// `None` for keys that the focused control handles, which the sheet only describes.
    command: Option<Command>,
    /// Its name in the palette.
    label: Option<&'static str>,
    keys: Vec<Keystroke>,
    /// Its line on the sheet. Neighbours with the same words share one.
    help: Option<&'static str>,
    caps: Vec<String>,
    /// The highest layer over which its keys still work.
    over: Layer,
    is_available: fn(&Situation) -> bool,
}

fn row(command: Option<Command>) -> Row {
    Row {
        command,
        label: None,
        keys: Vec::new(),
        help: None,
        caps: Vec::new(),
        over: Layer::Screen,
        is_available: |_| true,
    }
}

fn run(command: Command) -> Row {
    row(Some(command))
}

fn show(screen: ScreenKind) -> Row {
    run(Command::Show(screen))
}

/// A screen's own message, which is available only while that screen shows.
fn send(message: impl Into<ScreenMessage>) -> Row {
    run(Command::Screen(message.into()))
}

/// The palette offers it on any task with changes, and its keys work while those show.
fn review(message: impl Into<ReviewMessage>) -> Row {
    run(Command::Review(message.into())).when(|s| s.review.exists)
}

fn settings(section: Section) -> Row {
    run(Command::Perform(Action::ShowSettings(section))).when(Situation::is_operator)
}

fn manage(action: TaskAction) -> Row {
    run(Command::ManageTask(action)).when(|s| !s.task_actions.is_empty())
}

/// The timeline takes nearly every key, so it yields to any field that is open.
fn on_timeline(message: timeline::Message) -> Row {
    send(message).when(|s| !s.is_finding && !s.is_naming_room)
}

fn on_diff(message: ReviewMessage) -> Row {
    send(PageMessage::Change(message)).when(|s| s.page.has_diff)
}

fn on_file(message: PageMessage) -> Row {
    send(message).when(|s| s.page.has_file)
}

fn heading(words: &'static str) -> Row {
    row(None).help(words)
}

fn built_in(help: &'static str, caps: &[&str]) -> Row {
    Row { caps: caps.iter().map(|cap| (*cap).to_owned()).collect(), ..row(None).help(help) }
}

impl Row {
    fn label(self, label: &'static str) -> Self {
        Self { label: Some(label), ..self }
    }

    /// The sheet shows the first.
    fn keys<const N: usize>(self, keys: [Keystroke; N]) -> Self {
        Self { keys: keys.into(), caps: keys[0].caps(), ..self }
    }

    fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    fn over(self, layer: Layer) -> Self {
        Self { over: layer, ..self }
    }

    fn when(self, is_available: fn(&Situation) -> bool) -> Self {
        Self { is_available, ..self }
    }

    fn applies_in(&self, situation: &Situation) -> bool {
        let is_for_another_screen =
            matches!(&self.command, Some(Command::Screen(message)) if message.screen() != situation.screen);
        !is_for_another_screen && (self.is_available)(situation)
    }

    fn takes_keys_in(&self, situation: &Situation) -> bool {
        let is_for_hidden_pane =
            matches!(self.command, Some(Command::Review(_))) && !situation.review.is_shown;
        situation.layer <= self.over && !is_for_hidden_pane && self.applies_in(situation)
    }
}

/// The commands that the palette offers, with their names.
pub(crate) fn labelled(situation: &Situation) -> impl Iterator<Item = (&'static str, Command)> {
    table().into_iter().filter(|row| row.applies_in(situation)).filter_map(|row| row.label.zip(row.command))
}

pub(crate) fn for_keystroke(pressed: Keystroke, situation: &Situation) -> Option<Command> {
    table()
        .into_iter()
        .filter(|row| row.takes_keys_in(situation))
        .find(|row| row.keys.iter().any(|key| key.is_triggered_by(pressed)))?
        .command
}

/// One line of the `?` sheet.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shortcut {
    pub purpose: &'static str,
    /// What is written on each key. `Ctrl` stands for Command on a Mac. A heading has none.
    pub caps: Vec<String>,
}

pub fn shortcuts() -> Vec<Shortcut> {
    let mut lines: Vec<Shortcut> = Vec::new();
    for row in table() {
        let Some(purpose) = row.help else { continue };
        match lines.last_mut() {
            Some(last) if last.purpose == purpose => last.caps.extend(row.caps),
            _ => lines.push(Shortcut { purpose, caps: row.caps }),
        }
    }
    lines
}
