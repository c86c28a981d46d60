//! Finds words in all that was said and done.
//!
//! What people and agents wrote has one index, and what tools printed has another. The first is asked first,
//! so a word in a prompt is never buried under the builds that printed it.

mod hits;
mod indexing;
mod passages;
mod query;
mod snippet;
mod words;

use autopilot_protocol::search::{SearchQuery, SearchResults};

use self::hits::Hits;
pub(crate) use self::indexing::entries_of;
pub use self::indexing::{index_some, is_behind};
use self::query::Query;
use crate::caller::Caller;
use crate::error::Result;
use crate::sql::Database;
use crate::tables;
use crate::tables::passages::{Filter, Found, Index};

/// One call can have several records with the same words, of which only one makes a hit.
const CANDIDATES_PER_HIT: usize = 4;

/// The hits in the caller's rooms. Titles come first, whole words before beginnings of words, and among equals the
/// latest.
pub fn search(db: &dyn Database, caller: &Caller, request: &SearchQuery) -> Result<SearchResults> {
    let filter = Filter {
        room: request.room_id.as_ref().map(|id| tables::rooms::find(db, caller, id)).transpose()?,
        agent: request.agent.as_deref(),
        since: request.since,
        until: request.until,
    };
    let limit = request.limit.unwrap_or(SearchQuery::DEFAULT_LIMIT).min(SearchQuery::MAX_LIMIT) as usize;
    let page_size = (limit + 1) * CANDIDATES_PER_HIT;
    let query = Query::parse(&request.text);
    let mut hits = Hits::new(db, &query, limit);
    for (task, title, at) in tables::passages::titles(db, caller, &filter)? {
        hits.offer_title(task, &title, at)?;
    }
    for index in [Index::Said, Index::Output] {
        for expression in query.expressions() {
            let find =
                |below| tables::passages::matching(db, caller, index, &expression, &filter, below, page_size);
            let mut matches = in_pages(find, page_size);
            while !hits.is_full()
                && let Some(found) = matches.next()
            {
                hits.offer(index, found?)?;
            }
        }
    }
    hits.finish()
}

/// All that `find` gives, each page with its latest first. A page is read only once the one before is used up.
fn in_pages(
    find: impl Fn(Option<i64>) -> Result<Vec<Found>>,
    page_size: usize,
) -> impl Iterator<Item = Result<Found>> {
    let mut page = Vec::new();
    let mut below = None;
    let mut has_more = true;
    std::iter::from_fn(move || {
        if page.is_empty() && has_more {
            page = match find(below) {
                Ok(page) => page,
                Err(error) => return Some(Err(error)),
            };
            has_more = page.len() == page_size;
            below = page.last().map(|found: &Found| found.id);
            page.sort_by_key(|found| (found.at, found.id));
        }
        page.pop().map(Ok)
    })
}
