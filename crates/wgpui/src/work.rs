//! Counters for tests and benchmarks.

/// Counts of what a [`Ui`](crate::Ui) did. Tests assert on these instead of on time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Scenes painted.
    pub frames: usize,
    /// Times that the whole screen was laid out, and not just a list in it.
    pub screens_laid_out: usize,
    /// Elements that went through flexbox.
    pub elements_laid_out: usize,
    /// List rows built and laid out.
    pub rows_laid_out: usize,
    /// Bytes of text shaped.
    pub bytes_shaped: usize,
}
