//! Searching all that was said and done, on every hub.

mod hub_search;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use autopilot_protocol::api_error::{ApiError, ApiResult};
use autopilot_protocol::ids::{BackendId, RoomId};
use autopilot_protocol::search::{Hit, SearchQuery, SearchResults};

use super::state::ScreenState;
use crate::action::Action;
use crate::context::{Context, Shared};
use crate::effect::{Effect, FocusTarget, Timer};
use crate::hit_visit::HitVisit;
use crate::period::{Period, PeriodChoice, PeriodMessage};
use crate::stores::Stores;
use hub_search::HubSearch;

/// The name of its list, for scrolling.
pub const LIST: &str = "hits";
/// How long to give a hub that is still indexing before it is asked again.
const INDEXING_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    TextChanged(String),
    SetRoom(Option<RoomId>),
    SetAgent(Option<String>),
    Period(PeriodMessage),
    ClearFilters,
    MoveSelection(isize),
    OpenSelected,
    /// Open the hit at this index.
    Open(usize),
    ShowMore,
    Retry,
}

/// What a search can be narrowed by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Facet {
    Repository,
    Agent,
    Period,
}

#[derive(Debug)]
pub struct SearchScreen {
    pub text: String,
    pub room: Option<RoomId>,
    pub agent: Option<String>,
    pub period: PeriodChoice,
    /// An index into [`Self::hits`].
    pub selected: usize,
    /// How many hits each hub is asked for.
    limit: u64,
    /// The hubs that the search reaches.
    hubs: BTreeMap<BackendId, HubSearch>,
    /// Whether the user left by way of a hit, and so expects to come back to the same list.
    has_opened_hit: bool,
    is_timer_set: bool,
}

impl Default for SearchScreen {
    fn default() -> Self {
        Self {
            text: String::new(),
            room: None,
            agent: None,
            period: PeriodChoice::new(Period::All),
            selected: 0,
            limit: SearchQuery::DEFAULT_LIMIT,
            hubs: BTreeMap::new(),
            has_opened_hit: false,
            is_timer_set: false,
        }
    }
}

impl SearchScreen {
    /// The hubs take turns, since the rank that one gives says nothing of another's.
    pub fn hits(&self) -> Vec<(&BackendId, &Hit)> {
        let ranked = self.results().flat_map(|(hub, results)| {
            results.hits.iter().enumerate().map(move |(rank, hit)| (rank, (hub, hit)))
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, hit)| hit).collect()
    }

    pub fn failures(&self) -> impl Iterator<Item = (&BackendId, &ApiError)> {
        self.hubs.iter().filter_map(|(hub, search)| Some((hub, search.outcome()?.as_ref().err()?)))
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn is_filtered(&self) -> bool {
        self.room.is_some() || self.agent.is_some() || self.period.period != Period::All
    }

    pub fn is_loading(&self) -> bool {
        self.hubs.values().any(HubSearch::is_loading)
    }

    /// Whether any hub has searched. If none has, the lack of hits says nothing.
    pub fn has_results(&self) -> bool {
        self.results().next().is_some()
    }

    pub fn is_indexing(&self) -> bool {
        self.results().any(|(_, results)| results.is_indexing)
    }

    pub fn has_more(&self) -> bool {
        self.results().any(|(_, results)| results.has_more)
    }

    pub fn can_show_more(&self) -> bool {
        self.has_more() && self.limit < SearchQuery::MAX_LIMIT
    }

    /// The agents to filter by: those of the tasks and the hits that are known.
    pub fn agents<'a>(&'a self, stores: &'a Stores) -> BTreeSet<&'a str> {
        let of_tasks = stores.tasks.iter().map(|(_, task)| &task.agent);
        let of_hits = self.results().flat_map(|(_, results)| &results.hits).map(|hit| &hit.agent);
        let programs = stores.launcher.programs.iter().filter(|program| program.is_installed);
        let names = of_tasks.chain(of_hits).chain(programs.map(|program| &program.name)).chain(&self.agent);
        names.map(String::as_str).collect()
    }

    pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action> {
        match message {
            Message::TextChanged(text) => self.start_over(cx, |screen| screen.text = text),
            Message::SetRoom(room) => self.start_over(cx, |screen| screen.room = room),
            Message::SetAgent(agent) => self.start_over(cx, |screen| screen.agent = agent),
            Message::Period(message) => {
                let today = cx.today();
                self.start_over(cx, |screen| screen.period.update(message, today));
            }
            Message::ClearFilters => self.start_over(cx, Self::clear_filters),
            Message::MoveSelection(step) => {
                let last = self.hits().len().saturating_sub(1);
                if step > 0 && self.selected == last {
                    self.show_more(cx);
                }
                self.selected = self.selected.saturating_add_signed(step).min(last);
                cx.emit(Effect::reveal_row(LIST, self.selected));
            }
            Message::OpenSelected => return self.open(self.selected),
            Message::Open(index) => return self.open(index),
            Message::ShowMore => self.show_more(cx),
            Message::Retry => self.search_again(cx),
        }
        None
    }

    /// Searches for `text` with no filter.
    pub(crate) fn search_everything(&mut self, text: String, cx: &mut Context<'_>) {
        self.start_over(cx, |screen| {
            screen.clear_filters();
            screen.text = text;
        });
    }

    pub(crate) fn on_results(
        &mut self,
        hub: &BackendId,
        query: &SearchQuery,
        results: ApiResult<SearchResults>,
        cx: &mut Context<'_>,
    ) {
        if let Some(search) = self.hubs.get_mut(hub) {
            search.on_results(query, results, cx.effects);
        }
        self.selected = self.selected.min(self.hits().len().saturating_sub(1));
    }

    pub(crate) fn on_timer(&mut self, is_on_screen: bool, cx: &mut Context<'_>) {
        self.is_timer_set = false;
        if is_on_screen && self.is_indexing() {
            self.search_again(cx);
        }
    }

    fn results(&self) -> impl Iterator<Item = (&BackendId, &SearchResults)> {
        self.hubs.iter().filter_map(|(hub, search)| Some((hub, search.outcome()?.as_ref().ok()?)))
    }

    fn open(&mut self, index: usize) -> Option<Action> {
        let (hub, hit) = *self.hits().get(index)?;
        let visit = HitVisit::new(hub, hit, &self.text);
        self.selected = index;
        self.has_opened_hit = true;
        Some(Action::OpenHit(visit))
    }

    fn clear_filters(&mut self) {
        self.room = None;
        self.agent = None;
        self.period = PeriodChoice::new(Period::All);
    }

    fn start_over(&mut self, cx: &mut Context<'_>, change: impl FnOnce(&mut Self)) {
        change(self);
        self.selected = 0;
        self.limit = SearchQuery::DEFAULT_LIMIT;
        cx.emit(Effect::reveal_row(LIST, 0));
        self.search(cx);
    }

    fn show_more(&mut self, cx: &mut Context<'_>) {
        if self.can_show_more() && !self.is_loading() {
            self.limit = (2 * self.limit).min(SearchQuery::MAX_LIMIT);
            self.search(cx);
        }
    }

    fn search_again(&mut self, cx: &mut Context<'_>) {
        for search in self.hubs.values_mut() {
            search.ask(cx.effects);
        }
    }

    fn search(&mut self, cx: &mut Context<'_>) {
        let backends = cx.stores.backends.remotes().map(|(id, _)| id).chain([&BackendId::Local]);
        for hub in backends.filter(|id| cx.stores.backends.is_hub(id)) {
            self.hubs.entry(hub.clone()).or_insert_with(|| HubSearch::new(hub.clone()));
        }
        let days = self.period.days(cx.today());
        let query = SearchQuery {
            text: self.text.clone(),
            room_id: self.room.as_ref().map(|room| room.name.to_string()),
            agent: self.agent.clone(),
            since: days.since(&cx.stores.calendar),
            until: days.until(&cx.stores.calendar),
            limit: Some(self.limit),
        };
        let is_blank = self.is_blank();
        for (hub, search) in &mut self.hubs {
            let is_reached = self.room.as_ref().is_none_or(|room| room.backend == *hub);
            search.want((is_reached && !is_blank).then(|| query.clone()), cx.effects);
        }
    }
}

impl ScreenState for SearchScreen {
    fn address(&self) -> String {
        "/search".to_owned()
    }

    fn title(&self, _: Shared<'_>) -> Option<String> {
        Some("Search".to_owned())
    }

    fn is_settled(&self, _: Shared<'_>) -> bool {
        !self.is_loading()
    }

    fn enter(&mut self, cx: &mut Context<'_>) {
        cx.emit(Effect::Focus(FocusTarget::Search));
        cx.emit(Effect::reveal_row(LIST, self.selected));
        if !std::mem::take(&mut self.has_opened_hit) {
            self.search(cx);
            self.search_again(cx);
        }
    }

    fn dismiss(&mut self, cx: &mut Context<'_>) {
        self.start_over(cx, |screen| screen.text.clear());
    }

    fn after_update(&mut self, cx: &mut Context<'_>) {
        self.hubs.retain(|hub, _| cx.stores.backends.contains(hub));
        if self.is_indexing() && !std::mem::replace(&mut self.is_timer_set, true) {
            cx.emit(Effect::After(INDEXING_PAUSE, Timer::SearchAgain));
        }
    }
}
