//! The latest frames' times, over a corner of the screen.

use std::time::Duration;

use wgpui::{Edges, Pace, Role, column, row, text};

use crate::theme::{Theme, radius, size, space};
use crate::view::Element;

/// A bar is as tall as the chart for a frame that takes this long: all of one at 60 Hz.
const FULL_BAR: Duration = Duration::from_micros(16_667);
const BARS: usize = 60;

pub(crate) fn view(pace: &Pace, theme: &Theme) -> Element<'static> {
    let milliseconds = |percent| pace.percentile(percent).as_secs_f32() * 1e3;
    let words = format!("Median {:.1} ms, worst {:.1} ms", milliseconds(50), milliseconds(100));
    let bar = |time: Duration| {
        let height = (time.div_duration_f32(FULL_BAR) * size::ROW).clamp(1.0, size::ROW);
        row().width(2.0).height(height).background(if time < FULL_BAR { theme.accent } else { theme.danger })
    };
    let bars = pace.times().skip(pace.times().count().saturating_sub(BARS)).map(bar);
    let panel = column()
        .role(Role::Group)
        .label("Frame times")
        .floating()
        .gap(space::XS)
        .padding(Edges::all(space::S))
        .radius(radius::CONTROL)
        .background(theme.raised)
        .border(Edges::all(1.0), theme.hairline)
        .child(text(words, theme.metadata().color(theme.muted).tabular()))
        .child(row().width(3.0 * BARS as f32).height(size::ROW).gap(1.0).align_end().children(bars));
    column()
        .key("pace")
        .cover()
        .align_start()
        .justify_end()
        .padding(Edges { bottom: size::TOUCH, ..Edges::all(space::L) })
        .child(panel)
}
