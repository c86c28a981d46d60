//! A frame of the timeline with 1,000,000 calls in a week, beside one with 10,000.

use autopilot_app::theme::DARK;
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_model::screens::timeline::{Message, Period, TimelineScreen};
use autopilot_protocol::Timestamp;
use autopilot_protocol::client::{FleetReply, Reply};
use autopilot_protocol::fleet::{CallSummaries, CallSummary};
use autopilot_protocol::ids::Seq;
use autopilot_protocol::op::CallState;
use wgpui::Quad;

use crate::Result;
use crate::frames::ours;
use crate::measured::Measured;
use crate::workloads::{Ours, alternate};

const AGENTS: u64 = 10;
const WEEK: i64 = 7 * Timestamp::DAY;
/// From a week to a millisecond, each half the one before.
const ZOOMS: i32 = 30;

/// Calls at random times. One in ten is a subagent's, one in fifty waits, and one in a hundred fails.
fn fleet(calls: u64) -> Result<Ours> {
    let mut ours = ours()?.in_empty_room();
    let mut random = fastrand::Rng::with_seed(1);
    let gap = WEEK * AGENTS as i64 / calls as i64;
    let start = Timestamp(ours.now.0 - WEEK);
    let mut call = |seq: u64| {
        let began_at = start.shifted((seq / AGENTS) as i64 * gap + random.i64(0..gap / 2));
        let ended_at = Some(began_at.shifted(random.i64(1..3_000)));
        let waits = random.u8(..50) == 0;
        CallSummary {
            room_id: "bench".to_owned(),
            seq,
            agent: format!("agent-{}", seq % AGENTS),
            depth: u8::from(random.u8(..10) == 0),
            name: ["Bash", "Read", "Edit"][random.usize(..3)].to_owned(),
            preview: "cargo test".to_owned(),
            state: if random.u8(..100) == 0 { CallState::Failed } else { CallState::Completed },
            began_at,
            ended_at,
            asked_at: waits.then_some(began_at),
            answered_at: ended_at.filter(|_| waits),
        }
    };
    ours.send(Command::Show(ScreenKind::Timeline).into());
    ours.send(
        Reply::Fleet(FleetReply::Calls(Ok(CallSummaries {
            calls: (0..calls).map(&mut call).collect(),
            revision: calls,
            has_more: false,
        })))
        .into(),
    );
    ours.send(Message::Follow(Period::Week).into());
    Ok(ours)
}

/// The top lane's failures that lie in view, and have no mark of their own colour within a few pixels.
fn hidden_failures(ours: &Ours) -> Result<usize> {
    let timeline = ours.ui.app().model.screens.get::<TimelineScreen>().ok_or("the timeline is not open")?;
    let quads = ours.ui.scene().layers.iter().flat_map(|layer| &layer.quads);
    let window = timeline.camera.target(Timestamp(ours.now.0));
    let mut marks: Vec<_> = quads.filter(|quad| quad.fill == DARK.danger).collect();
    // The legend's red is clipped further to the left than any lane.
    let left = marks.iter().map(|quad| quad.clip.x).fold(0.0, f32::max);
    marks.retain(|quad| quad.clip.x == left);
    let top = marks.iter().map(|quad| quad.clip.y).fold(f32::MAX, f32::min);
    marks.retain(|quad| quad.clip.y == top);
    let calls = timeline.lanes.last().into_iter().flat_map(|lane| {
        (0..lane.call_count() as u64).filter_map(|index| lane.call(Seq((index + 1) * AGENTS - 1)))
    });
    let failures = calls
        .map(|(call, _)| call)
        .filter(|call| call.state == CallState::Failed && window.contains(&(call.began_at.0 as f64)));
    let is_marked = |call: &&CallSummary| {
        let fraction = ((call.began_at.0 as f64 - window.start) / (window.end - window.start)) as f32;
        marks.iter().any(|Quad { rect, clip, .. }| {
            (rect.x - 2.0..rect.right() + 2.0).contains(&(clip.x + fraction * clip.width))
        })
    };
    Ok(failures.filter(|call| !is_marked(call)).count())
}

pub(crate) fn measure(frames: usize) -> Result<Vec<Measured>> {
    let mut small = fleet(10_000)?;
    let mut large = fleet(1_000_000)?;
    let mut ratios = Vec::new();
    let mut hidden = 0;
    for zoom in 0..ZOOMS {
        let factor = if zoom == 0 { 1.0 } else { 2.0 };
        let mut steps = vec![Message::Zoom { pivot: 0.5, factor, is_step: false }];
        for frame in 0..20 + frames / 6 {
            let distance = if frame % 20 < 10 { 0.01 } else { -0.01 };
            steps.push(Message::Pan(distance));
        }
        let [small, large_times] =
            alternate([&mut small, &mut large], steps.len(), |ours, frame| ours.show(steps[frame].into()));
        ratios.push((large_times.median / small.median, WEEK >> zoom, large_times, small));
        hidden += hidden_failures(&large)?;
    }
    let (ratio, length, large, small) =
        ratios.into_iter().max_by(|one, other| one.0.total_cmp(&other.0)).ok_or("there is no zoom")?;
    Ok(vec![
        Measured::at_most(
            "timeline: 1,000,000 calls over 10,000, at the worst zoom",
            ratio,
            2.0,
            format!("{length} ms across: {large}; {small}"),
        ),
        Measured::at_most(
            "timeline: failed calls in view with no red at their place",
            hidden as f64,
            0.0,
            format!("at {ZOOMS} zooms"),
        ),
    ])
}
