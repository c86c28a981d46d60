//! One agent's calls, sorted onto tracks so that none hides another.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use autopilot_protocol::Timestamp;
use autopilot_protocol::fleet::CallSummary;
use autopilot_protocol::ids::{RoomId, Seq};
use autopilot_protocol::op::CallState;
use rustc_hash::FxHashMap;

use super::spans::{OPEN, Spans};

/// Deeper subagents share the last band, and more calls at once than this share the last track.
const BANDS: usize = 3;
const TRACKS: usize = 64;

/// What is drawn, from the bottom up. Each layer is thinned out by itself, so no crowd of calls hides a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Calls,
    Running,
    Waiting,
    Failed,
}

impl Layer {
    const ALL: [Self; 4] = [Self::Calls, Self::Running, Self::Waiting, Self::Failed];

    fn time(self, call: &CallSummary) -> Option<Range<i64>> {
        let span = |start: Timestamp, end: Option<Timestamp>| {
            start.0..end.map_or(OPEN, |end| end.0.max(start.0 + 1))
        };
        match self {
            Self::Waiting => call.asked_at.map(|asked| span(asked, call.answered_at)),
            Self::Running if call.state != CallState::Running => None,
            Self::Failed if call.state != CallState::Failed => None,
            _ => Some(span(call.began_at, call.ended_at)),
        }
    }
}

/// Something to draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Stroke<'a> {
    pub layer: Layer,
    /// Its start and end. What is still going on ends at `i64::MAX`.
    pub time: Range<i64>,
    /// Its call, unless it stands for several.
    pub call: Option<&'a CallSummary>,
}

/// Calls of one depth that do not overlap.
#[derive(Clone, Debug, Default)]
struct Track([Spans; Layer::ALL.len()]);

/// A track, by its band and its place in that.
pub type TrackIndex = (usize, usize);

/// One agent's calls.
#[derive(Clone, Debug)]
pub struct Lane {
    pub room: RoomId,
    pub agent: String,
    /// Each call with its track, in the order in which they were heard of.
    bars: Vec<(CallSummary, TrackIndex)>,
    by_seq: FxHashMap<u64, usize>,
    bands: Vec<Vec<Track>>,
    open_count: usize,
    /// How often a call was added or replaced.
    change_count: u64,
}

/// Only `insert` changes a lane, so its count stands for all the calls, of which there may be a million.
impl Hash for Lane {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.room, &self.agent, self.change_count).hash(hasher);
    }
}

impl Lane {
    pub(super) fn new(room: RoomId, agent: String) -> Self {
        Self {
            room,
            agent,
            bars: Vec::new(),
            by_seq: FxHashMap::default(),
            bands: Vec::new(),
            open_count: 0,
            change_count: 0,
        }
    }

    /// Adds a call, or replaces what was known of it.
    pub(super) fn insert(&mut self, call: CallSummary) {
        self.change_count += 1;
        let index = *self.by_seq.entry(call.seq).or_insert(self.bars.len());
        if let Some((known, (band, track))) = self.bars.get(index) {
            self.open_count -= usize::from(known.ended_at.is_none());
            for (layer, spans) in Layer::ALL.iter().zip(&mut self.bands[*band][*track].0) {
                if let Some(time) = layer.time(known) {
                    spans.remove(time.start, index);
                }
            }
        }
        let band = usize::from(call.depth).min(BANDS - 1);
        self.bands.resize_with(self.bands.len().max(band + 1), Vec::new);
        let tracks = &mut self.bands[band];
        let time = Layer::Calls.time(&call).unwrap_or_default();
        let track = tracks
            .iter()
            .position(|track| track.0[0].has_room(&time))
            .unwrap_or(tracks.len().min(TRACKS - 1));
        tracks.resize_with(tracks.len().max(track + 1), Track::default);
        for (layer, spans) in Layer::ALL.iter().zip(&mut tracks[track].0) {
            if let Some(time) = layer.time(&call) {
                spans.insert(time, index);
            }
        }
        self.open_count += usize::from(call.ended_at.is_none());
        match self.bars.get_mut(index) {
            Some(bar) => *bar = (call, (band, track)),
            None => self.bars.push((call, (band, track))),
        }
    }

    /// How many tracks each band has: the agent's own calls, its subagents', and theirs.
    pub fn track_counts(&self) -> impl Iterator<Item = usize> + Clone {
        self.bands.iter().map(Vec::len)
    }

    pub fn call_count(&self) -> usize {
        self.bars.len()
    }

    /// Whether any is still going on.
    pub fn has_open_calls(&self) -> bool {
        self.open_count > 0
    }

    /// The call with this [`CallSummary::seq`], and its track.
    pub fn call(&self, Seq(seq): Seq) -> Option<&(CallSummary, TrackIndex)> {
        self.bars.get(*self.by_seq.get(&seq)?)
    }

    /// Gives `draw` what a track shows of `window`, where `cell` milliseconds are the least that can be told apart.
    pub fn strokes<'a>(
        &'a self,
        (band, track): TrackIndex,
        window: &Range<i64>,
        cell: i64,
        mut draw: impl FnMut(Stroke<'a>),
    ) {
        for (layer, spans) in Layer::ALL.into_iter().zip(&self.bands[band][track].0) {
            spans.runs(window, cell.max(1), |run| {
                draw(Stroke { layer, time: run.time, call: run.only_bar.map(|bar| &self.bars[bar].0) })
            });
        }
    }

    /// The call that shows at `time` on a track, give or take `reach`.
    pub(super) fn nearest(&self, (band, track): TrackIndex, time: f64, reach: f64) -> Option<&CallSummary> {
        let layers = &self.bands.get(band)?.get(track)?.0;
        layers.iter().rev().find_map(|spans| spans.nearest(time, reach)).map(|bar| &self.bars[bar].0)
    }

    /// Of the calls that are `wanted`, the next after `from` or the last before it. A call's place is its start and its number.
    pub(super) fn step(
        &self,
        from: (Timestamp, u64),
        is_forward: bool,
        wanted: impl Fn(&CallSummary) -> bool,
    ) -> Option<&CallSummary> {
        let calls = self.bars.iter().map(|(call, _)| call).filter(|call| wanted(call));
        let place = |call: &&CallSummary| (call.began_at, call.seq);
        if is_forward {
            calls.filter(|call| place(call) > from).min_by_key(place)
        } else {
            calls.filter(|call| place(call) < from).max_by_key(place)
        }
    }
}
