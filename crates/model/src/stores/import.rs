//! Importing the sessions that agents have kept on the machine of the user's own hub.

use autopilot_protocol::api_error::{ApiError, ApiResult, ErrorKind};
use autopilot_protocol::client::HistoryRequest;
use autopilot_protocol::import::{ImportOffer, ImportRun, ImportState, ProgramHistory};

use crate::effect::Effect;
use crate::refresh::Refresh;
use crate::throttle::Throttle;
use crate::words;

const CUT_OFF: &str = "The hub restarted during the import. What it had taken in stays, and importing again \
    goes on from there.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportMessage {
    Start,
    /// Ends any run, and the following of sessions.
    Stop,
    /// Puts the outcome or the failure away.
    Dismiss,
}

/// What the user is told on every screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImportNews<'a> {
    Starting,
    Run(&'a ImportRun),
    Failure(&'a ApiError),
}

#[derive(Debug, Default)]
pub struct ImportStore {
    /// `None` until a screen has asked and the hub has answered.
    offer: Option<ApiResult<ImportOffer>>,
    offer_refresh: Refresh,
    /// Whether a run has ended since the offer was last asked for.
    is_offer_outdated: bool,
    run: Option<ImportRun>,
    run_refresh: Refresh,
    is_starting: bool,
    /// Whether `run` was seen under way, and has not been put away since.
    is_run_news: bool,
    failure: Option<ApiError>,
    /// Paces what follows from tasks that are imported or deleted by the thousand.
    pub(crate) bursts: Throttle,
}

impl ImportStore {
    pub fn offer(&self) -> Option<&ApiResult<ImportOffer>> {
        self.offer.as_ref()
    }

    /// What could be imported now. It is empty during a run, and while the hub has not said.
    pub fn unread(&self) -> &[ProgramHistory] {
        match &self.offer {
            Some(Ok(offer)) if !self.is_running() => &offer.programs,
            _ => &[],
        }
    }

    /// The latest, whether or not it is over.
    pub fn run(&self) -> Option<&ImportRun> {
        self.run.as_ref()
    }

    pub fn is_following(&self) -> bool {
        matches!(self.offer(), Some(Ok(offer)) if offer.is_following)
    }

    pub fn is_running(&self) -> bool {
        self.is_starting || self.run.as_ref().is_some_and(ImportRun::is_running)
    }

    pub fn news(&self) -> Option<ImportNews<'_>> {
        match (&self.failure, &self.run) {
            (Some(failure), _) => Some(ImportNews::Failure(failure)),
            _ if self.is_starting => Some(ImportNews::Starting),
            (None, Some(run)) if self.is_run_news => Some(ImportNews::Run(run)),
            (None, _) => None,
        }
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.offer_refresh.is_idle()
    }

    pub(crate) fn update(&mut self, message: ImportMessage, effects: &mut Vec<Effect>) {
        self.failure = None;
        match message {
            ImportMessage::Start if self.is_running() => {}
            ImportMessage::Start => {
                self.is_starting = true;
                effects.push(HistoryRequest::StartImport.into());
            }
            ImportMessage::Stop => effects.push(HistoryRequest::StopImport.into()),
            ImportMessage::Dismiss => self.is_run_news &= self.is_running(),
        }
    }

    /// The hub walks the disk for it, so only a screen that shows it calls this.
    pub(crate) fn load_offer(&mut self, effects: &mut Vec<Effect>) {
        self.is_offer_outdated = false;
        if self.offer_refresh.begin() {
            effects.push(HistoryRequest::ImportOffer.into());
        }
    }

    pub(crate) fn load_offer_if_outdated(&mut self, effects: &mut Vec<Effect>) {
        if self.is_offer_outdated {
            self.load_offer(effects);
        }
    }

    /// Asks how the latest run stands, and goes on asking for as long as it runs.
    pub(super) fn watch(&mut self, effects: &mut Vec<Effect>) {
        if self.run_refresh.is_idle() {
            self.ask_for_run(effects);
        }
    }

    pub(crate) fn on_offer(&mut self, offer: ApiResult<ImportOffer>, effects: &mut Vec<Effect>) {
        if self.offer_refresh.finish() {
            return self.load_offer(effects);
        }
        // The walk takes a while, so its word on the run may be behind that of the watch.
        if offer.as_ref().is_ok_and(|offer| offer.run != self.run) {
            self.watch(effects);
        }
        self.offer = Some(offer);
    }

    pub(crate) fn on_started(&mut self, run: ApiResult<ImportRun>, effects: &mut Vec<Effect>) {
        self.is_starting = false;
        match run {
            Ok(run) => {
                self.is_run_news = true;
                self.set_run(run, effects);
                // An answer that is on its way may be about the run before.
                self.ask_for_run(effects);
            }
            Err(error) => self.failure = Some(error),
        }
    }

    pub(crate) fn on_stopped(&mut self, offer: ApiResult<ImportOffer>, effects: &mut Vec<Effect>) {
        match offer {
            Ok(offer) => {
                self.watch(effects);
                self.offer = Some(Ok(offer));
            }
            Err(error) => self.failure = Some(error),
        }
    }

    pub(crate) fn on_run(&mut self, run: ApiResult<Option<ImportRun>>, effects: &mut Vec<Effect>) {
        if self.run_refresh.finish() {
            return self.ask_for_run(effects);
        }
        match run {
            Ok(Some(run)) => {
                if run.is_running() {
                    self.ask_for_run(effects);
                }
                self.set_run(run, effects);
            }
            // With no run under way, a hub that lacks the route or withholds it is no news.
            lost => {
                if self.run.take().is_some_and(|run| run.is_running()) {
                    self.failure = lost.err().or_else(|| Some(ApiError::new(ErrorKind::Refused, CUT_OFF)));
                    self.outdate_offer();
                }
            }
        }
    }

    fn ask_for_run(&mut self, effects: &mut Vec<Effect>) {
        if self.run_refresh.begin() {
            effects.push(HistoryRequest::ImportRun.into());
        }
    }

    fn set_run(&mut self, run: ImportRun, effects: &mut Vec<Effect>) {
        self.is_run_news |= run.is_running();
        if self.is_run_news && !run.is_running() && self.run.as_ref() != Some(&run) {
            self.outdate_offer();
            effects.push(Effect::Announce(describe(&run)));
        }
        self.run = Some(run);
    }

    fn outdate_offer(&mut self) {
        self.offer = None;
        self.is_offer_outdated = true;
    }
}

/// `1,000 sessions, 486 MB`.
pub fn describe_size(programs: &[ProgramHistory]) -> String {
    let sessions = programs.iter().map(|program| program.sessions).sum();
    let bytes = programs.iter().map(|program| program.bytes).sum();
    format!("{}, {}", words::count(sessions, "session"), words::size(bytes))
}

/// How far a run is, or what came of it.
pub fn describe(run: &ImportRun) -> String {
    let imported = words::count(run.added + run.updated, "session");
    let mut sentences = vec![match &run.state {
        ImportState::Running if run.sessions == 0 => return "Looking for sessions…".to_owned(),
        ImportState::Running => {
            let done = words::grouped(run.sessions_done());
            return format!("Importing: {done} of {}", words::count(run.sessions, "session"));
        }
        ImportState::Done if run.added + run.updated == 0 => "There was nothing new to import.".to_owned(),
        ImportState::Done => format!("Imported {imported}."),
        ImportState::Stopped => format!("Stopped after importing {imported}."),
        ImportState::Failed { cause } => {
            format!("The import failed after {imported}: {}.", cause.trim_end_matches('.'))
        }
    }];
    if run.skipped_lines > 0 {
        sentences.push(format!("Skipped {}.", words::count(run.skipped_lines, "damaged or unknown line")));
    }
    if !run.unreadable.is_empty() {
        sentences.push(format!("Could not read {}.", words::count(run.unreadable.len() as u64, "file")));
    }
    sentences.join(" ")
}
