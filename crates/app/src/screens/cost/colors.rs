//! Tells the agents on the chart apart.

use std::collections::BTreeMap;

use autopilot_model::stores::Stores;
use autopilot_protocol::fleet::Expense;
use autopilot_protocol::ids::RoomId;
use wgpui::Color;

use crate::theme::Theme;

/// By room and agent.
pub(super) struct AgentColors<'a>(BTreeMap<(&'a str, &'a str), Color>);

impl<'a> AgentColors<'a> {
    /// Each agent has the colour of its name, unless another has that already.
    pub(super) fn new(stores: &'a Stores, theme: &Theme) -> Self {
        let mut colors = BTreeMap::<(&str, &str), Color>::new();
        for Expense { room_id, agent, .. } in stores.spending.latest().iter().flat_map(|week| &week.expenses)
        {
            if !colors.contains_key(&(room_id, agent)) {
                let preferred = theme.author_color(&stores.rooms.author(&RoomId::local(room_id), agent));
                let is_free = |color: &Color| colors.values().all(|taken| taken != color);
                let color =
                    [preferred].into_iter().chain(theme.series_colors()).find(is_free).unwrap_or(preferred);
                colors.insert((room_id, agent), color);
            }
        }
        Self(colors)
    }

    pub(super) fn of(&self, expense: &Expense) -> Color {
        self.0[&(&*expense.room_id, &*expense.agent)]
    }
}
