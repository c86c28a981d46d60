//! Finding text in a range. The hub searches, since the client holds few of the lines.

use std::ops::Range;

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::ReviewRequest;
use autopilot_protocol::review::{Match, Matches, Span};

use crate::changes::Document;
use crate::cycle;
use crate::find::occurrences;

#[derive(Debug, Default)]
pub struct Search {
    pub query: String,
    /// `None` until the hub has answered for this query.
    pub matches: Option<ApiResult<Matches>>,
    /// The index of the match that the user is at.
    pub current: usize,
    asked: Option<(Span, String)>,
    /// Each search reads the whole diff, so the next waits for its answer.
    is_in_flight: bool,
    /// Whether the list has yet to reach the current match.
    is_under_way: bool,
}

impl Search {
    pub fn current_match(&self) -> Option<&Match> {
        self.matches.as_ref()?.as_ref().ok()?.lines.get(self.current)
    }

    /// Each match in `text`.
    pub fn within(&self, text: &str) -> Vec<Range<usize>> {
        occurrences(&self.query, text)
    }

    pub(super) fn set_query(&mut self, query: String) {
        *self = Self { query, is_under_way: true, is_in_flight: self.is_in_flight, ..Self::default() };
    }

    pub(super) fn step(&mut self, step: isize) {
        if let Some(Ok(matches)) = &self.matches {
            let count = matches.lines.len();
            self.current = cycle::step(self.current, step, count);
            self.is_under_way = true;
        } else if self.matches.take().is_some() {
            // Enter tries a search that failed again.
            self.asked = None;
        }
    }

    /// Gives a request, if the query or the files have changed.
    pub(super) fn ask(&mut self, span: &Span) -> Option<ReviewRequest> {
        if self.is_in_flight || self.query.is_empty() || self.awaits(span, &self.query) {
            return None;
        }
        self.is_in_flight = true;
        self.asked = Some((span.clone(), self.query.clone()));
        Some(ReviewRequest::Find(span.clone(), self.query.clone()))
    }

    /// Moves the list, if the user has asked for a match that it has not reached.
    pub(super) fn advance(&mut self, document: &mut Document) {
        if self.is_under_way && self.matches.is_some() {
            let first_byte = |text: &str| self.within(text).first().map_or(0, |bytes| bytes.start);
            let has_arrived =
                self.current_match().is_none_or(|found| document.go_to_match(found, first_byte));
            self.is_under_way = !has_arrived;
        }
    }

    /// After a refresh, the user stays at the match that they were at, and the list does not move.
    pub(super) fn on_matches(&mut self, span: &Span, query: &str, matches: ApiResult<Matches>) {
        self.is_in_flight = false;
        if !self.awaits(span, query) {
            return;
        }
        let lines = matches.as_ref().map_or(&[][..], |matches| &matches.lines);
        let same = lines.iter().position(|found| Some(found) == self.current_match());
        self.current = same.unwrap_or(self.current.min(lines.len().saturating_sub(1)));
        self.matches = Some(matches);
    }

    fn awaits(&self, span: &Span, query: &str) -> bool {
        self.asked.as_ref().is_some_and(|asked| asked.0 == *span && asked.1 == query)
    }
}
