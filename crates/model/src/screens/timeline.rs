//! Every agent's calls on one time axis, and any room as it was at a moment of it.

mod camera;
mod lane;
mod spans;

use autopilot_domain::thread;
use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::client::FleetRequest;
use autopilot_protocol::fleet::{CallSummaries, CallSummary, When};
use autopilot_protocol::ids::{RoomId, Seq};
use autopilot_protocol::op::CallState;
use autopilot_protocol::room::Page;
use rustc_hash::FxHashMap;

pub use camera::{Camera, Period, Window};
pub use lane::{Lane, Layer, Stroke, TrackIndex};

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::conversation::Conversation;
use crate::effect::Effect;
use crate::ids::ThreadId;
use crate::refresh::Refresh;

/// The name of its list of lanes, for scrolling.
pub const LIST: &str = "lanes";

/// What a key pans by, and moves the playhead by, as a share of what shows.
const PAN_STEP: f64 = 0.25;
const PLAYHEAD_STEP: f64 = 0.02;
const LOADED_DAYS: i64 = 8;

/// A fraction is of the time that shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message {
    /// Keep the present in view.
    Follow(Period),
    /// A drag by this fraction.
    Pan(f64),
    /// A key that pans back (-1) or on (1).
    StepAlong(f64),
    Zoom {
        /// The fraction that stays where it is.
        pivot: f64,
        factor: f64,
        /// A wheel's notch glides, and a pinch does not.
        is_step: bool,
    },
    /// A key or a button that zooms by this factor.
    StepZoom(f64),
    Hover(Option<LanePoint>),
    Click(LanePoint),
    ChooseLane(usize),
    /// Move up or down by this many lanes.
    StepLane(isize),
    NextCall,
    PreviousCall,
    NextFailure,
    PreviousFailure,
    /// Put the playhead here, or away.
    Playhead(Option<Timestamp>),
    /// A key that moves it back (-1) or on (1).
    StepPlayhead(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LanePoint {
    /// An index into [`TimelineScreen::lanes`].
    pub lane: usize,
    pub track: TrackIndex,
    /// In milliseconds since the epoch.
    pub time: f64,
    /// How many milliseconds off a call may be and still be meant.
    pub reach: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallRef {
    /// An index into [`TimelineScreen::lanes`].
    pub lane: usize,
    pub seq: Seq,
}

/// A room as it was.
#[derive(Debug)]
pub struct RoomSnapshot {
    pub room: RoomId,
    pub at: Timestamp,
    pub conversation: Conversation,
}

#[derive(Clone, Debug)]
struct SnapshotQuery {
    room: RoomId,
    when: When,
    /// `None` when a link led to the call, whose lane is then still to be found.
    agent: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forward,
    Back,
}

/// Its times are on the clock of the user's own hub.
#[derive(Debug, Default)]
pub struct TimelineScreen {
    /// In the order in which their agents were heard of. They show from the last to the first.
    pub lanes: Vec<Lane>,
    pub camera: Camera,
    pub chosen_lane: Option<usize>,
    pub chosen_call: Option<CallRef>,
    pub hovered_call: Option<CallRef>,
    pub playhead: Option<Timestamp>,
    /// The room at the playhead, or the last that arrived while it moves.
    pub snapshot: Option<RoomSnapshot>,
    /// Why the calls, or the snapshot, could not be had.
    pub error: Option<ApiError>,
    /// Whether all calls have arrived once.
    pub is_loaded: bool,
    /// The hub's revision of its calls, after which the next request goes on.
    revision: u64,
    lane_indices: FxHashMap<(RoomId, String), usize>,
    last_active_at: Timestamp,
    calls_refresh: Refresh,
    wanted_snapshot: Option<SnapshotQuery>,
    snapshot_refresh: Refresh,
}

fn hub_now(cx: &Context<'_>) -> Timestamp {
    cx.stores.backends.hub_time(cx.now)
}

impl TimelineScreen {
    /// The call that is worth describing: the one under the mouse, else the chosen one.
    pub fn described_call(&self) -> Option<&CallSummary> {
        self.call(self.hovered_call.or(self.chosen_call)?)
    }

    fn call(&self, CallRef { lane, seq }: CallRef) -> Option<&CallSummary> {
        self.lanes.get(lane)?.call(seq).map(|(call, _)| call)
    }

    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        let now = hub_now(cx);
        match message {
            Message::Follow(period) => self.camera.follow(period, true, now),
            Message::Pan(fraction) => self.camera.pan(fraction, false, now),
            Message::StepAlong(way) => self.camera.pan(way * PAN_STEP, true, now),
            Message::Zoom { pivot, factor, is_step } => self.camera.zoom(pivot, factor, is_step, now),
            Message::StepZoom(factor) => self.camera.zoom(self.zoom_pivot(now), factor, true, now),
            Message::Hover(point) => self.hovered_call = point.and_then(|point| self.call_at(point)),
            Message::Click(point) => match self.call_at(point) {
                Some(call) => self.choose_call(call, cx),
                None => {
                    self.chosen_lane = Some(point.lane);
                    self.set_playhead(Some(Timestamp(point.time as i64).min(now)), cx);
                }
            },
            Message::ChooseLane(lane) => self.choose_lane(lane, cx),
            Message::StepLane(step) => {
                let top = self.lanes.len().checked_sub(1)?;
                let lane = self.chosen_lane.map_or(top, |lane| lane.saturating_add_signed(-step).min(top));
                self.choose_lane(lane, cx);
            }
            Message::NextCall => self.step_call(Direction::Forward, |_| true, cx),
            Message::PreviousCall => self.step_call(Direction::Back, |_| true, cx),
            Message::NextFailure => self.step_call(Direction::Forward, has_failed, cx),
            Message::PreviousFailure => self.step_call(Direction::Back, has_failed, cx),
            Message::Playhead(time) => self.set_playhead(time.map(|time| time.min(now)), cx),
            Message::StepPlayhead(way) => {
                let window = self.camera.target(now);
                let middle = Timestamp(window.start.midpoint(window.end) as i64);
                let step = way * (PLAYHEAD_STEP * (window.end - window.start)).max(1.0);
                let time = self.playhead.map_or(middle, |time| time.shifted(step as i64)).min(now);
                self.reveal(time, now);
                self.set_playhead(Some(time), cx);
            }
        }
        None
    }

    pub(crate) fn open_call(&mut self, room: RoomId, seq: Seq, cx: &mut Context<'_>) {
        self.request_snapshot(Some(SnapshotQuery { room, when: When::After(seq.0), agent: None }), cx);
    }

    pub(crate) fn on_calls(&mut self, result: ApiResult<CallSummaries>, cx: &mut Context<'_>) {
        let is_behind = self.calls_refresh.finish();
        let CallSummaries { calls, revision, has_more } = match result {
            Ok(page) => page,
            Err(error) => {
                self.error = Some(error);
                return;
            }
        };
        let now = hub_now(cx);
        self.revision = revision;
        if self.wanted_snapshot.is_none() {
            self.error = None;
        }
        for call in calls {
            self.last_active_at = self.last_active_at.max(call.ended_at.unwrap_or(now));
            let lane = self.lane_index(RoomId::local(&call.room_id), call.agent.clone());
            self.lanes[lane].insert(call);
        }
        if has_more || is_behind {
            self.request_calls(cx);
        }
        if !has_more && !self.is_loaded {
            self.is_loaded = true;
            self.fit_latest_call(now);
            self.reveal_opened_call(cx);
        }
    }

    pub(crate) fn on_snapshot(
        &mut self,
        room: RoomId,
        when: When,
        result: ApiResult<Page>,
        cx: &mut Context<'_>,
    ) {
        if self.snapshot_refresh.finish() {
            self.request_snapshot(self.wanted_snapshot.clone(), cx);
        }
        let Some(wanted) = &self.wanted_snapshot else { return };
        let is_wanted = wanted.when == when;
        let page = match result {
            Ok(page) => page,
            Err(error) => {
                self.snapshot = None;
                self.error = Some(error);
                return;
            }
        };
        let mut conversation = Conversation::default();
        conversation.extend(page.records.iter().flat_map(|record| thread::ops(record, false)));
        conversation.state = page.board;
        let card = match when {
            When::After(seq) => conversation.thread.open_card(Seq(seq)),
            When::At(_) => None,
        };
        cx.emit(Effect::scroll_thread(ThreadId::Snapshot, card));
        self.snapshot = Some(RoomSnapshot { room, at: page.now, conversation });
        if is_wanted {
            self.playhead = Some(page.now);
            self.error = None;
            self.reveal_opened_call(cx);
        }
    }

    /// Asks for the calls that are new.
    fn request_calls(&mut self, cx: &mut Context<'_>) {
        if self.calls_refresh.begin() {
            cx.emit(FleetRequest::Calls(self.revision, hub_now(cx).shifted(-LOADED_DAYS * Timestamp::DAY)));
        }
    }

    fn request_snapshot(&mut self, query: Option<SnapshotQuery>, cx: &mut Context<'_>) {
        self.wanted_snapshot.clone_from(&query);
        let Some(SnapshotQuery { room, when, agent }) = query else {
            self.snapshot = None;
            self.error = None;
            return;
        };
        if self.snapshot_refresh.begin() {
            cx.emit(FleetRequest::Snapshot(room, when, agent));
        }
    }

    /// Follows the shortest period, of an hour or more, that reaches back to the latest call.
    fn fit_latest_call(&mut self, now: Timestamp) {
        let reaches =
            |period: &Period| *period != Period::Minute && now.0 - self.last_active_at.0 < *period as i64;
        if self.camera.period().is_some()
            && let Some(period) = Period::ALL.into_iter().find(reaches)
        {
            self.camera.follow(period, false, now);
        }
    }

    /// Brings a call that a link led to into view, once it has arrived.
    fn reveal_opened_call(&mut self, cx: &mut Context<'_>) {
        let Some(SnapshotQuery { room, when: When::After(seq), agent: None }) = &self.wanted_snapshot else {
            return;
        };
        let seq = Seq(*seq);
        let mut lanes = self.lanes.iter().enumerate().filter(|(_, lane)| lane.room == *room);
        let Some((lane, (call, _))) = lanes.find_map(|(index, lane)| Some((index, lane.call(seq)?))) else {
            return;
        };
        let now = hub_now(cx);
        let start = call.began_at.0 as f64;
        let end = call.ended_at.unwrap_or(now).0 as f64;
        let margin = (2.0 * (end - start)).max(f64::from(Period::Minute as u32));
        self.camera.show(start - margin..end + margin, false, now);
        self.chosen_lane = Some(lane);
        self.chosen_call = Some(CallRef { lane, seq });
        self.reveal_lane(lane, cx);
    }

    /// What the user is looking at: the playhead, else the present, else the middle.
    fn zoom_pivot(&self, now: Timestamp) -> f64 {
        let window = self.camera.target(now);
        let fraction = |time: Timestamp| (time.0 as f64 - window.start) / (window.end - window.start);
        let mut candidates = self.playhead.into_iter().chain([now]).map(fraction);
        candidates.find(|at| (0.0..=1.0).contains(at)).unwrap_or(0.5)
    }

    fn step_call(&mut self, direction: Direction, is_wanted: fn(&CallSummary) -> bool, cx: &mut Context<'_>) {
        let Some(lane) = self.current_lane() else { return };
        let now = hub_now(cx);
        let window = self.camera.target(now);
        let is_forward = direction == Direction::Forward;
        let edge = Timestamp(if is_forward { window.start } else { window.end } as i64);
        let chosen = self.chosen_call.and_then(|call| self.call(call));
        let from = chosen.map_or((self.playhead.unwrap_or(edge), 0), |call| (call.began_at, call.seq));
        let Some(next) = self.lanes[lane].step(from, is_forward, is_wanted) else { return };
        let call = CallRef { lane, seq: Seq(next.seq) };
        self.reveal(next.began_at, now);
        self.hovered_call = None;
        self.choose_call(call, cx);
    }

    /// Makes the lane if this agent has none yet.
    fn lane_index(&mut self, room: RoomId, agent: String) -> usize {
        *self.lane_indices.entry((room, agent)).or_insert_with_key(|(room, agent)| {
            self.lanes.push(Lane::new(room.clone(), agent.clone()));
            self.lanes.len() - 1
        })
    }

    /// The chosen lane, else the top one.
    fn current_lane(&self) -> Option<usize> {
        self.chosen_lane.or(self.lanes.len().checked_sub(1))
    }

    fn call_at(&self, LanePoint { lane, track, time, reach }: LanePoint) -> Option<CallRef> {
        Some(CallRef { lane, seq: Seq(self.lanes.get(lane)?.nearest(track, time, reach)?.seq) })
    }

    fn reveal(&mut self, time: Timestamp, now: Timestamp) {
        let window = self.camera.target(now);
        if !window.contains(&(time.0 as f64)) {
            self.camera.pan((time.0 as f64 - window.start) / (window.end - window.start) - 0.5, true, now);
        }
    }

    fn reveal_lane(&self, lane: usize, cx: &mut Context<'_>) {
        cx.emit(Effect::reveal_row(LIST, self.lanes.len().saturating_sub(lane + 1)));
    }

    fn choose_lane(&mut self, lane: usize, cx: &mut Context<'_>) {
        self.chosen_lane = Some(lane);
        self.reveal_lane(lane, cx);
        self.set_playhead(self.playhead, cx);
    }

    fn choose_call(&mut self, call: CallRef, cx: &mut Context<'_>) {
        self.chosen_lane = Some(call.lane);
        self.chosen_call = Some(call);
        self.request_snapshot(self.query(When::After(call.seq.0)), cx);
    }

    fn set_playhead(&mut self, time: Option<Timestamp>, cx: &mut Context<'_>) {
        self.playhead = time;
        self.chosen_call = None;
        if time.is_some() {
            self.chosen_lane = self.current_lane();
        }
        self.request_snapshot(time.and_then(|time| self.query(When::At(time))), cx);
    }

    /// For the chosen lane's room and agent.
    fn query(&self, when: When) -> Option<SnapshotQuery> {
        let lane = self.lanes.get(self.chosen_lane?)?;
        Some(SnapshotQuery { room: lane.room.clone(), when, agent: Some(lane.agent.clone()) })
    }
}

fn has_failed(call: &CallSummary) -> bool {
    call.state == CallState::Failed
}

impl ScreenState for TimelineScreen {
    fn address(&self) -> String {
        "/timeline".to_owned()
    }

    fn title(&self, _: Shared<'_>) -> Option<String> {
        Some("Timeline".to_owned())
    }

    fn is_settled(&self, _: Shared<'_>) -> bool {
        (self.is_loaded || self.error.is_some()) && self.snapshot_refresh.is_idle()
    }

    fn focused_thread(&self, _: Shared<'_>) -> Option<ThreadId> {
        self.snapshot.as_ref().map(|_| ThreadId::Snapshot)
    }

    fn enter(&mut self, cx: &mut Context<'_>) {
        self.request_calls(cx);
    }

    fn leave(&mut self) {
        self.hovered_call = None;
    }

    fn dismiss(&mut self, cx: &mut Context<'_>) {
        self.set_playhead(None, cx);
    }

    fn on_hub_changed(&mut self, cx: &mut Context<'_>) {
        self.request_calls(cx);
    }
}
