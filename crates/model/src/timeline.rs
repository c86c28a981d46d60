//! Every agent's calls on one time axis, and any room as it was at a moment of it.

mod camera;
mod lane;
mod spans;

use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{FleetRequest, Sentence};
use autopilot_protocol::fleet::{CallSummaries, CallSummary, When};
use autopilot_protocol::op::CallState;
use autopilot_protocol::room::Page;
use rustc_hash::FxHashMap;

pub use camera::{Camera, Period, Window};
pub use lane::{Lane, Layer, Stroke, TrackIndex};

use crate::conversation::Conversation;
use crate::refresh::Refresh;
use crate::{Effect, ScrollTarget};

/// What a key pans by, and moves the playhead by, as a share of what shows.
const PAN_STEP: f64 = 0.25;
const PLAYHEAD_STEP: f64 = 0.02;

/// A place on a lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// The lane's index in [`Timeline::lanes`].
    pub lane: usize,
    /// The track.
    pub track: TrackIndex,
    /// When.
    pub time: f64,
    /// How many milliseconds off a call may be and still be meant.
    pub reach: f64,
}

/// Something that the user did on the timeline. A fraction is of the time that shows.
#[derive(Clone, Debug, PartialEq)]
pub enum TimelineMessage {
    /// They went to it.
    Show,
    /// They went to this agent's day, in this room, from this time.
    ShowDay(String, String, Timestamp),
    /// They followed a link to the call of this room with this [`CallSummary::seq`].
    OpenCall(String, u64),
    /// They chose to follow the present.
    Follow(Period),
    /// They dragged by this fraction.
    Pan(f64),
    /// They pressed a key to pan back (-1) or on (1).
    StepAlong(f64),
    /// They zoomed at this fraction by this factor, in one step or else bit by bit.
    Zoom(f64, f64, bool),
    /// They pressed a key or a button to zoom by this factor.
    StepZoom(f64),
    /// The mouse is here.
    Hover(Option<Spot>),
    /// They clicked here.
    Pick(Spot),
    /// They chose the lane at this index.
    ChooseLane(usize),
    /// They moved up or down by this many lanes.
    StepLane(isize),
    /// They went to the lane's next or last call, or only to one that failed.
    StepCall {
        /// Whether it is the next.
        is_forward: bool,
        /// Whether it must have failed.
        has_failed: bool,
    },
    /// They put the playhead here, or away.
    Playhead(Option<Timestamp>),
    /// They pressed a key to move it back (-1) or on (1).
    StepPlayhead(f64),
}

/// A room as it was.
#[derive(Debug)]
pub struct RoomSnapshot {
    /// Its id.
    pub room: String,
    /// When.
    pub at: Timestamp,
    /// Its thread and its agents then.
    pub conversation: Conversation,
}

/// The timeline's state.
#[derive(Debug, Default)]
pub struct Timeline {
    /// In the order in which their agents were heard of. They show from the last to the first.
    pub lanes: Vec<Lane>,
    /// What time shows.
    pub camera: Camera,
    /// The index of the chosen lane.
    pub chosen_lane: Option<usize>,
    /// The chosen call, by its lane and its [`CallSummary::seq`].
    pub chosen_call: Option<(usize, u64)>,
    /// The call under the mouse.
    pub hovered_call: Option<(usize, u64)>,
    /// Where the playhead is.
    pub playhead: Option<Timestamp>,
    /// The room at the playhead, or the last that arrived while it moves.
    pub moment: Option<RoomSnapshot>,
    /// Why the calls, or the moment, could not be had.
    pub trouble: Option<Sentence>,
    /// Whether all calls have arrived once.
    pub is_loaded: bool,
    /// It changes whenever a lane does.
    pub revision: u64,
    lane_indices: FxHashMap<(String, String), usize>,
    last_heard_at: Timestamp,
    calls: Refresh,
    /// The moment to show, by its room and its agent.
    wanted: Option<(String, When, Option<String>)>,
    moments: Refresh,
}

impl Timeline {
    /// The call that is worth describing: the one under the mouse, else the chosen one.
    pub fn described_call(&self) -> Option<&CallSummary> {
        self.hovered_call.or(self.chosen_call).and_then(|call| self.deed(call))
    }

    fn deed(&self, (lane, seq): (usize, u64)) -> Option<&CallSummary> {
        self.lanes.get(lane)?.call(seq).map(|(deed, _)| deed)
    }

    pub(crate) fn is_settled(&self) -> bool {
        (self.is_loaded || self.trouble.is_some()) && self.moments.is_idle()
    }

    /// Asks for the calls that are new.
    pub(crate) fn refresh(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        let since = now.shifted(-8 * Timestamp::DAY);
        effects.extend(self.calls.ask().then(|| FleetRequest::Calls(self.revision, since).into()));
    }

    /// Applies `message` at `now`, on the hub's clock.
    pub(crate) fn update(&mut self, message: TimelineMessage, now: Timestamp, effects: &mut Vec<Effect>) {
        let window = self.camera.target(now);
        let middle = Timestamp(window.start.midpoint(window.end) as i64);
        match message {
            TimelineMessage::Show => {}
            TimelineMessage::ShowDay(room, agent, day) => {
                self.camera.show(day.0 as f64..(day.0 + Timestamp::DAY) as f64, false, now);
                let lane = self.lane(room, agent);
                self.put_playhead(None, effects);
                self.choose_lane(lane, effects);
            }
            TimelineMessage::OpenCall(room, seq) => self.want(Some((room, When::After(seq), None)), effects),
            TimelineMessage::Follow(period) => self.camera.follow(period, true, now),
            TimelineMessage::Pan(fraction) => self.camera.pan(fraction, false, now),
            TimelineMessage::StepAlong(way) => self.camera.pan(way * PAN_STEP, true, now),
            TimelineMessage::Zoom(fraction, factor, is_step) => {
                self.camera.zoom(fraction, factor, is_step, now)
            }
            TimelineMessage::StepZoom(factor) => {
                // Around what the user is looking at: the playhead, else the present, else the middle.
                let fraction = |time: Timestamp| (time.0 as f64 - window.start) / (window.end - window.start);
                let pivot =
                    self.playhead.into_iter().chain([now]).map(fraction).find(|at| (0.0..=1.0).contains(at));
                self.camera.zoom(pivot.unwrap_or(0.5), factor, true, now);
            }
            TimelineMessage::Hover(spot) => self.hovered_call = spot.and_then(|spot| self.call_at(spot)),
            TimelineMessage::Pick(spot) => match self.call_at(spot) {
                Some(call) => self.choose_call(call, effects),
                None => {
                    self.chosen_lane = Some(spot.lane);
                    self.put_playhead(Some(Timestamp(spot.time as i64).min(now)), effects);
                }
            },
            TimelineMessage::ChooseLane(lane) => self.choose_lane(lane, effects),
            TimelineMessage::StepLane(step) => {
                let Some(top) = self.lanes.len().checked_sub(1) else { return };
                self.choose_lane(
                    self.chosen_lane.map_or(top, |lane| lane.saturating_add_signed(-step).min(top)),
                    effects,
                );
            }
            TimelineMessage::StepCall { is_forward, has_failed } => {
                let Some(lane) = self.present_lane() else { return };
                let edge = Timestamp(if is_forward { window.start } else { window.end } as i64);
                let chosen = self.chosen_call.and_then(|call| self.deed(call));
                let from =
                    chosen.map_or((self.playhead.unwrap_or(edge), 0), |deed| (deed.began_at, deed.seq));
                let next = self.lanes[lane]
                    .step(from, is_forward, |deed| !has_failed || deed.state == CallState::Failed);
                if let Some((seq, began_at)) = next.map(|deed| (deed.seq, deed.began_at)) {
                    self.reveal(began_at, now);
                    self.hovered_call = None;
                    self.choose_call((lane, seq), effects);
                }
            }
            TimelineMessage::Playhead(time) => self.put_playhead(time.map(|time| time.min(now)), effects),
            TimelineMessage::StepPlayhead(way) => {
                let step = way * (PLAYHEAD_STEP * (window.end - window.start)).max(1.0);
                let time = self.playhead.map_or(middle, |time| time.shifted(step as i64)).min(now);
                self.reveal(time, now);
                self.put_playhead(Some(time), effects);
            }
        }
    }

    pub(crate) fn hear_calls(
        &mut self,
        outcome: Result<CallSummaries, Sentence>,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        let is_behind = self.calls.answered();
        let Ok(CallSummaries { calls, revision, has_more }) =
            outcome.map_err(|cause| self.trouble = Some(cause))
        else {
            return;
        };
        self.revision = revision;
        self.trouble.take_if(|_| self.wanted.is_none());
        for deed in calls {
            self.last_heard_at = self.last_heard_at.max(deed.ended_at.unwrap_or(now));
            let lane = self.lane(deed.room_id.clone(), deed.agent.clone());
            self.lanes[lane].insert(deed);
        }
        if has_more || is_behind {
            self.refresh(now, effects);
        }
        if !has_more && !std::mem::replace(&mut self.is_loaded, true) {
            let reaches =
                |period: &Period| *period != Period::Minute && now.0 - self.last_heard_at.0 < *period as i64;
            let period = Period::ALL.into_iter().find(reaches).filter(|_| self.camera.period().is_some());
            period.into_iter().for_each(|period| self.camera.follow(period, false, now));
            self.find_opened_call(now, effects);
        }
    }

    pub(crate) fn hear_moment(
        &mut self,
        room: String,
        when: When,
        outcome: Result<Page, Sentence>,
        now: Timestamp,
        effects: &mut Vec<Effect>,
    ) {
        if self.moments.answered() {
            self.want(self.wanted.clone(), effects);
        }
        let Some((_, wanted, _)) = self.wanted else { return };
        let page = outcome.map_err(|cause| self.trouble = Some(cause)).ok();
        self.moment = page.map(|Page { records, board, now: at, .. }| {
            let mut conversation = Conversation::default();
            conversation
                .extend(records.iter().flat_map(|record| autopilot_domain::thread::ops(record, false)));
            conversation.board = board;
            RoomSnapshot { room, at, conversation }
        });
        let Some(moment) = &mut self.moment else { return };
        let card = if let When::After(seq) = when { moment.conversation.thread.open_card(seq) } else { None };
        effects.push(Effect::Scroll(ScrollTarget::Thread(card)));
        if when == wanted {
            (self.playhead, self.trouble) = (Some(moment.at), None);
            self.find_opened_call(now, effects);
        }
    }

    /// Brings a call that a link led to into view, once it has arrived.
    fn find_opened_call(&mut self, now: Timestamp, effects: &mut Vec<Effect>) {
        let Some((room, When::After(seq), None)) = &self.wanted else { return };
        let found = self
            .lanes
            .iter()
            .enumerate()
            .filter(|(_, lane)| lane.room == *room)
            .find_map(|(index, lane)| Some((index, &lane.call(*seq)?.0)));
        let Some((lane, deed)) = found else { return };
        let (start, end) = (deed.began_at.0 as f64, deed.ended_at.unwrap_or(now).0 as f64);
        let margin = (2.0 * (end - start)).max(f64::from(Period::Minute as u32));
        self.camera.show(start - margin..end + margin, false, now);
        (self.chosen_lane, self.chosen_call) = (Some(lane), Some((lane, *seq)));
        effects.push(Effect::Scroll(ScrollTarget::Lane(self.lanes.len() - 1 - lane)));
    }

    fn lane(&mut self, room: String, agent: String) -> usize {
        *self.lane_indices.entry((room, agent)).or_insert_with_key(|(room, agent)| {
            self.lanes.push(Lane::new(room.clone(), agent.clone()));
            self.lanes.len() - 1
        })
    }

    /// The chosen lane, else the top one.
    fn present_lane(&self) -> Option<usize> {
        self.chosen_lane.or(self.lanes.len().checked_sub(1))
    }

    fn call_at(&self, Spot { lane, track, time, reach }: Spot) -> Option<(usize, u64)> {
        Some((lane, self.lanes.get(lane)?.nearest(track, time, reach)?.seq))
    }

    fn reveal(&mut self, time: Timestamp, now: Timestamp) {
        let window = self.camera.target(now);
        if !window.contains(&(time.0 as f64)) {
            self.camera.pan((time.0 as f64 - window.start) / (window.end - window.start) - 0.5, true, now);
        }
    }

    fn choose_lane(&mut self, lane: usize, effects: &mut Vec<Effect>) {
        self.chosen_lane = Some(lane);
        effects.push(Effect::Scroll(ScrollTarget::Lane(self.lanes.len().saturating_sub(lane + 1))));
        self.put_playhead(self.playhead, effects);
    }

    fn choose_call(&mut self, (lane, seq): (usize, u64), effects: &mut Vec<Effect>) {
        (self.chosen_lane, self.chosen_call) = (Some(lane), Some((lane, seq)));
        let Lane { room, agent, .. } = &self.lanes[lane];
        self.want(Some((room.clone(), When::After(seq), Some(agent.clone()))), effects);
    }

    fn put_playhead(&mut self, time: Option<Timestamp>, effects: &mut Vec<Effect>) {
        (self.playhead, self.chosen_call) = (time, None);
        self.chosen_lane = if time.is_some() { self.present_lane() } else { self.chosen_lane };
        let lane = self.chosen_lane.and_then(|lane| self.lanes.get(lane));
        self.want(
            lane.zip(time).map(|(lane, time)| (lane.room.clone(), When::At(time), Some(lane.agent.clone()))),
            effects,
        );
    }

    fn want(&mut self, moment: Option<(String, When, Option<String>)>, effects: &mut Vec<Effect>) {
        self.wanted.clone_from(&moment);
        match moment {
            Some((room, when, agent)) => {
                effects.extend(self.moments.ask().then(|| FleetRequest::Moment(room, when, agent).into()))
            }
            None => (self.moment, self.trouble) = (None, None),
        }
    }
}
