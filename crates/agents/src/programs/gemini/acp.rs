//! How Gemini CLI uses ACP.

use crate::program::Dialect;

pub(super) struct GeminiDialect;

impl Dialect for GeminiDialect {}
