//! The dialog that picks an agent, a session or a setting.

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::picker::Picker;
use autopilot_model::screens::cost::CostScreen;
use autopilot_model::screens::search::Facet;
use wgpui::{Id, column, list};

use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::views::options::Options;
use crate::widgets::dialog;

/// The most of the window's height that the list takes.
const HEIGHT_SHARE: f32 = 0.6;

pub(super) fn view<'a>(picker: &Picker, cx: ViewContext<'a>) -> Option<Element<'a>> {
    let conversation = |id| cx.model.stores.rooms.conversation(id);
    let mut options = Options::new(cx);
    let title = match picker {
        Picker::Agents(current) => {
            options.add_launchers();
            if let Some(id) = current {
                options.add_conversations(conversation(id)?);
            }
            "Agents"
        }
        Picker::PastSessions => {
            options.add_past_sessions();
            "Resume a session"
        }
        Picker::Task(key) => {
            options.add_task_actions(key, cx.model.stores.tasks.get(key)?);
            "This task"
        }
        Picker::Ranges(key) => {
            options.add_ranges(cx.model.stores.reviews.get(key)?);
            "Show changes"
        }
        Picker::ReviewActions(key) => {
            options.add_review_actions(cx.model.stores.reviews.get(key)?);
            "These changes"
        }
        Picker::Origins(key, turns) => {
            options.add_origins(cx.model.stores.reviews.get(key)?, turns);
            "Turns that made this hunk"
        }
        Picker::Search(facet) => {
            options.add_search_filters(*facet, cx.model.screens.get()?);
            match facet {
                Facet::Repository => "Filter by repository",
                Facet::Agent => "Filter by agent",
                Facet::Period => "Filter by date",
            }
        }
        Picker::CostPeriod => {
            options.add_cost_periods(cx.model.screens.get::<CostScreen>()?.period.period);
            "Show the cost of"
        }
        Picker::Mode(id) => {
            options.add_modes(id, conversation(id)?.session()?.1);
            "Mode"
        }
        Picker::Model(id) => {
            options.add_models(conversation(id)?);
            "Model"
        }
        Picker::Options(id) => {
            options.add_other_settings(conversation(id)?);
            "Effort and options"
        }
    };
    let height = (options.height() + space::L).min(HEIGHT_SHARE * cx.viewport().height);
    let content =
        column().height(height).child(list(Id::new(("picker", title)), options.into_list().take_keys()));
    Some(dialog(title, ModalMessage::Close, [content], cx.viewport(), cx.look))
}
