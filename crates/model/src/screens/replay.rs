//! A recording, as it stood at its end.

use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::client::{RecordingSource, ReplayEvent, Request};
use autopilot_protocol::recording::Masking;

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::effect::Effect;
use crate::ids::ThreadId;
use crate::replay::Replay;
use crate::thread::{Bookmark, EntryKey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message {
    /// Go to the recording's thread at this index.
    ShowThread(usize),
    /// Read the recording again, with its secrets masked or as they are.
    SetMasking(Masking),
}

#[derive(Debug, Default)]
pub struct ReplayScreen {
    pub replay: Option<Box<Replay>>,
    /// Tells this recording's pieces from an earlier one's.
    number: u64,
    /// The id of the thread that was on screen before the recording was read again.
    wanted_thread: Option<String>,
}

impl ReplayScreen {
    pub(crate) const ADDRESS: &str = "/replay";

    /// The name and the source of the transcript that an address names.
    pub(crate) fn recording_at(address: &str) -> Option<(String, RecordingSource)> {
        let (program, id) = address.strip_prefix(Self::ADDRESS)?.strip_prefix('/')?.split_once('/')?;
        Some((id.to_owned(), RecordingSource::Transcript { program: program.to_owned(), id: id.to_owned() }))
    }

    pub fn thread_id(&self) -> Option<ThreadId> {
        Some(ThreadId::Replay { recording: self.number, index: self.replay.as_ref()?.shown })
    }

    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        let replay = self.replay.as_mut()?;
        match message {
            Message::ShowThread(index) => {
                replay.shown = Some(index).filter(|index| *index < replay.threads.len())?
            }
            Message::SetMasking(masking) => {
                let (name, source) = (replay.name.clone(), replay.source.clone()?);
                self.wanted_thread = Some(replay.shown().id.clone());
                self.request(name, source, masking, cx);
            }
        }
        Some(Action::ShowReplay)
    }

    pub(crate) fn read(
        &mut self,
        name: String,
        source: Result<RecordingSource, String>,
        cx: &mut Context<'_>,
    ) {
        self.wanted_thread = None;
        match source {
            Ok(source) => self.request(name, source, Masking::On, cx),
            Err(cause) => {
                self.begin(name).apply(ReplayEvent::Failed(ApiError::new(ErrorKind::InvalidInput, cause)))
            }
        }
    }

    fn request(&mut self, name: String, source: RecordingSource, masking: Masking, cx: &mut Context<'_>) {
        let replay = self.begin(name);
        replay.masking = masking;
        replay.source = Some(source.clone());
        cx.emit(Request::Replay(self.number, source, masking));
    }

    fn begin(&mut self, name: String) -> &mut Replay {
        self.number += 1;
        self.replay.insert(Box::new(Replay::reading(name)))
    }

    pub(crate) fn on_event(&mut self, number: u64, event: ReplayEvent, cx: &mut Context<'_>) {
        let Some(replay) = self.replay.as_mut().filter(|_| number == self.number) else { return };
        // A long one shows from its start, which stands still while the rest is read.
        if replay.progress == Some(0.0) && matches!(event, ReplayEvent::Piece(_, ..0.5)) {
            let id = ThreadId::Replay { recording: number, index: replay.shown };
            cx.emit(Effect::scroll_thread(id, Some(Bookmark::at(EntryKey::FIRST))));
        }
        replay.apply(event);
        if let Some(index) =
            replay.threads.iter().position(|thread| Some(&thread.id) == self.wanted_thread.as_ref())
        {
            replay.shown = index;
            self.wanted_thread = None;
        }
    }
}

impl ScreenState for ReplayScreen {
    fn address(&self) -> String {
        match self.replay.as_ref().and_then(|replay| replay.source.as_ref()) {
            Some(RecordingSource::Transcript { program, id }) => format!("{}/{program}/{id}", Self::ADDRESS),
            _ => Self::ADDRESS.to_owned(),
        }
    }

    fn title(&self, _: Shared<'_>) -> Option<String> {
        Some(self.replay.as_ref()?.shown().title.clone())
    }

    fn has_content(&self, _: Shared<'_>) -> bool {
        self.replay.is_some()
    }

    fn is_settled(&self, _: Shared<'_>) -> bool {
        self.replay.as_ref().is_none_or(|replay| replay.progress.is_none())
    }

    fn focused_thread(&self, _: Shared<'_>) -> Option<ThreadId> {
        self.thread_id()
    }
}
