//! The patterns that are not commands.

use globset::{GlobBuilder, GlobMatcher};

pub(crate) const ANYTHING: &str = "*";

pub(crate) fn glob(pattern: &str) -> Option<GlobMatcher> {
    let glob = GlobBuilder::new(pattern).literal_separator(true).backslash_escape(false).build().ok()?;
    Some(glob.compile_matcher())
}
