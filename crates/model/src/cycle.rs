//! Stepping round a list.

/// The index that is `step` places from `index`, round the ends. It is zero for an empty list.
pub(crate) fn step(index: usize, step: isize, count: usize) -> usize {
    (index as isize + step).rem_euclid(count.max(1) as isize) as usize
}
