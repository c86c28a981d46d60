//! The lists that narrow a search or the cost screen.

use autopilot_model::period::Period;
use autopilot_model::screens::search::{Facet, SearchScreen};
use autopilot_text::plain::plain;

use super::Options;
use super::line::{Line, Pick};
use crate::icon::Icon;

impl Options<'_> {
    pub(crate) fn add_search_filters(&mut self, facet: Facet, screen: &SearchScreen) {
        let stores = &self.cx.model.stores;
        match facet {
            Facet::Repository => {
                self.add_filter(
                    Icon::Search,
                    "Any repository",
                    screen.room.is_none(),
                    Pick::SearchRoom(None),
                );
                let mut rooms: Vec<_> =
                    stores.rooms.iter().filter(|(id, _)| stores.backends.is_hub(&id.backend)).collect();
                rooms.sort_by_cached_key(|(_, room)| room.name.to_lowercase());
                for (id, room) in rooms {
                    self.lines.push(Line::Option {
                        symbol: if room.repository.is_some() { Icon::Repository } else { Icon::Hash },
                        title: plain(&room.name).into_owned(),
                        detail: room.repository.as_deref().map(|path| plain(path).into_owned()),
                        is_chosen: screen.room.as_ref() == Some(id),
                        pick: Pick::SearchRoom(Some(id.clone())),
                    });
                }
            }
            Facet::Agent => {
                self.add_filter(Icon::Search, "Any agent", screen.agent.is_none(), Pick::SearchAgent(None));
                for agent in screen.agents(stores) {
                    let is_chosen = screen.agent.as_deref() == Some(agent);
                    self.add_filter(Icon::Robot, agent, is_chosen, Pick::SearchAgent(Some(agent.to_owned())));
                }
            }
            Facet::Period => self.add_periods(screen.period.period, Pick::SearchPeriod),
        }
    }

    pub(crate) fn add_cost_periods(&mut self, chosen: Period) {
        self.add_periods(chosen, Pick::CostPeriod);
    }

    fn add_periods(&mut self, chosen: Period, pick: fn(Period) -> Pick) {
        for period in Period::ALL {
            self.add_filter(Icon::Clock, period.name(), period == chosen, pick(period));
        }
    }

    fn add_filter(&mut self, symbol: Icon, title: &str, is_chosen: bool, pick: Pick) {
        self.lines.push(Line::Option {
            symbol,
            title: plain(title).into_owned(),
            detail: None,
            is_chosen,
            pick,
        });
    }
}
