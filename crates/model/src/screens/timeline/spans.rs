//! Stretches of time that do not overlap. Drawing them costs what fits on screen, however many there are.

use std::ops::Range;

/// The end of a stretch that is still going on.
pub(super) const OPEN: i64 = i64::MAX;

/// Sorted by start. The starts are apart, so that a search reads nothing else.
#[derive(Clone, Debug, Default)]
pub(super) struct Spans {
    starts: Vec<i64>,
    /// Each one's end, and the index of its bar.
    rest: Vec<(i64, usize)>,
}

/// One stretch, or several that are too close to tell apart.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Run {
    pub time: Range<i64>,
    pub only_bar: Option<usize>,
}

impl Spans {
    pub(super) fn has_room(&self, time: &Range<i64>) -> bool {
        let index = self.position(time.start);
        index.checked_sub(1).is_none_or(|before| self.rest[before].0 <= time.start)
            && self.starts.get(index).is_none_or(|next| time.end <= *next)
    }

    pub(super) fn insert(&mut self, time: Range<i64>, bar: usize) {
        let index = self.position(time.start);
        self.starts.insert(index, time.start);
        self.rest.insert(index, (time.end, bar));
    }

    pub(super) fn remove(&mut self, start: i64, bar: usize) {
        let mut same_start = (0..self.position(start)).rev().take_while(|index| self.starts[*index] == start);
        if let Some(index) = same_start.find(|index| self.rest[*index].1 == bar) {
            self.starts.remove(index);
            self.rest.remove(index);
        }
    }

    /// The index after all that start at or before `time`. Nearly everything happens at the end.
    fn position(&self, time: i64) -> usize {
        if self.starts.last().is_none_or(|last| *last <= time) {
            self.starts.len()
        } else {
            self.starts.partition_point(|start| *start <= time)
        }
    }

    /// The bar nearest to `time`, if it is within `reach`.
    pub(super) fn nearest(&self, time: f64, reach: f64) -> Option<usize> {
        let index = self.position(time as i64);
        let distance =
            |index: usize| (self.starts[index] as f64 - time).max(time - self.rest[index].0 as f64);
        let around = index.saturating_sub(1)..(index + 1).min(self.starts.len());
        let nearest = around.min_by(|one, other| distance(*one).total_cmp(&distance(*other)))?;
        (distance(nearest) <= reach).then(|| self.rest[nearest].1)
    }

    /// What lies in `window`. Stretches shorter than `cell` are joined where less than that lies between them.
    pub(super) fn runs(&self, window: &Range<i64>, cell: i64, mut emit: impl FnMut(Run)) {
        let mut first = self.position(window.start).saturating_sub(1);
        while self.starts.get(first).is_some_and(|start| *start <= window.end) {
            let last = self.last_joined(first, window.end, cell);
            let only_bar = (first == last).then_some(self.rest[first].1);
            emit(Run { time: self.starts[first]..self.rest[last].0, only_bar });
            first = last + 1;
        }
    }

    /// The end of the run that begins at `index`, or its first stretch after `until`.
    fn last_joined(&self, mut index: usize, until: i64, cell: i64) -> usize {
        let is_short = |index: usize| self.rest[index].0.saturating_sub(self.starts[index]) < cell;
        let starts_within =
            |index: usize, time: i64| self.starts.get(index).is_some_and(|start| start - time < cell);
        let mut leap = 1;
        if !is_short(index) {
            return index;
        }
        while self.starts[index] <= until {
            // Between two starts this close there is neither a gap nor a long stretch, so nothing there is read.
            if starts_within(index + leap + 1, self.starts[index]) {
                index += leap;
                leap += 1 + leap / 32;
            } else if leap > 1 {
                leap -= 1 + leap / 4;
            } else if starts_within(index + 1, self.rest[index].0) && is_short(index + 1) {
                index += 1;
            } else {
                break;
            }
        }
        index
    }
}

#[cfg(test)]
mod tests {
    use super::Spans;

    #[test]
    fn runs_cover_every_stretch_in_view_and_no_gap_wider_than_a_cell() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let mut spans = Spans::default();
            let mut times = Vec::new();
            let mut time = 0;
            for _ in 0..random.usize(..400) {
                let [gap, length] = [(); 2].map(|()| 1 << random.u8(..9)).map(|most| random.i64(0..most));
                times.push(time + gap..time + gap + length + 1);
                time += gap + length + 1;
            }
            random.shuffle(&mut times);
            times.iter().enumerate().for_each(|(bar, time)| spans.insert(time.clone(), bar));
            let window = time / 4..time / 2;
            let cell = random.i64(1..200);
            let mut runs = Vec::new();
            spans.runs(&window, cell, |run| runs.push(run));
            for stretch in
                times.iter().filter(|stretch| stretch.end > window.start && stretch.start <= window.end)
            {
                assert!(
                    runs.iter().any(|run| run.time.start <= stretch.start && stretch.end <= run.time.end)
                );
            }
            for run in &runs {
                let mut inside: Vec<_> =
                    times.iter().filter(|stretch| run.time.contains(&stretch.start)).collect();
                inside.sort_by_key(|stretch| stretch.start);
                assert!(inside.windows(2).all(|pair| pair[1].start - pair[0].end < cell));
                assert_eq!(run.only_bar.map(|bar| &times[bar]), (inside.len() == 1).then(|| inside[0]));
            }
            assert!(runs.len() as i64 <= 2 * ((window.end - window.start) / cell + 2));
        }
    }
}
