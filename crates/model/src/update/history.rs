//! What concerns a hub's history as a whole: going to a hit, and following imports and deletions.

use std::time::Duration;

use autopilot_protocol::client::HistoryReply;
use autopilot_protocol::ids::BackendId;
use autopilot_protocol::task::Task;

use super::Update;
use crate::effect::{Effect, Timer};
use crate::find::Find;
use crate::hit_visit::{HitVisit, Stage};
use crate::ids::ConversationId;
use crate::screens::Screen;
use crate::screens::cost::CostScreen;
use crate::screens::search::SearchScreen;
use crate::screens::settings::SettingsScreen;
use crate::thread::Bookmark;

/// During an import, the task list and the sums are worked out again at most this often.
const BURST_GAP: Duration = Duration::from_millis(500);

impl Update<'_> {
    pub(super) fn on_history_reply(&mut self, reply: HistoryReply) {
        let cx = &mut self.cx;
        match reply {
            HistoryReply::Search(hub, query, results) => {
                self.screens.get_mut::<SearchScreen>().on_results(&hub, &query, results, cx);
            }
            HistoryReply::Usage(query, report) => {
                self.screens.get_mut::<CostScreen>().on_usage(&query, report, cx);
            }
            HistoryReply::ImportOffer(offer) => cx.stores.import.on_offer(offer, cx.effects),
            HistoryReply::StartImport(run) => cx.stores.import.on_started(run, cx.effects),
            HistoryReply::ImportRun(run) => cx.stores.import.on_run(run, cx.effects),
            HistoryReply::StopImport(offer) => cx.stores.import.on_stopped(offer, cx.effects),
            HistoryReply::Storage(storage) => {
                self.screens.get_mut::<SettingsScreen>().storage.on_storage(storage, cx.effects);
            }
            HistoryReply::SetRetention(storage) => {
                self.screens.get_mut::<SettingsScreen>().storage.on_retention_set(storage);
            }
        }
    }

    /// The lobby has told of a task.
    pub(super) fn on_task_updated(&mut self, backend: &BackendId, task: Task) {
        let stores = &mut *self.cx.stores;
        let is_imported = task.is_only_imported();
        let cost = |task: &Task| (task.cost_usd, task.cost_certainty);
        let has_spent =
            stores.tasks.get(&backend.task(&task.id)).is_some_and(|known| cost(known) != cost(&task));
        if is_imported {
            self.sidebar.list.preview(backend.room(&task.room_id));
        }
        stores.update_task(backend, task);
        stores.trim_tasks();
        if is_imported {
            self.on_history_changed();
        } else if has_spent && backend.is_local() {
            stores.spending.outdate(self.cx.now, self.cx.effects);
        }
    }

    /// Tasks were imported or deleted, and thousands more may follow at once.
    pub(super) fn on_history_changed(&mut self) {
        if self.cx.stores.import.bursts.admit(BURST_GAP, Timer::FollowHistory, self.cx.effects) {
            self.refresh_task_list();
            self.cx.stores.spending.outdate(self.cx.now, self.cx.effects);
            // Another screen or a command may have started a run.
            self.cx.stores.watch_import(self.cx.effects);
            self.screens.current_mut().state_mut().on_history_changed(&mut self.cx);
        }
    }

    pub(super) fn open_hit(&mut self, visit: HitVisit) {
        match visit.task.clone() {
            Some(task) => self.open_task(task),
            None => {
                self.cx.stores.rooms.choose(&ConversationId::channel(visit.room.clone()));
                self.open_room(visit.room.clone());
            }
        }
        *self.hit_visit = Some(visit).filter(HitVisit::has_place);
    }

    /// Takes the visit as far as what has loaded allows, and ends it once the user has gone elsewhere.
    pub(super) fn follow_hit(&mut self) {
        self.hit_visit.take_if(|visit| match self.screens.current() {
            Screen::Task(screen) => screen.task() != visit.task.as_ref(),
            Screen::Room(screen) => visit.task.is_some() || screen.room() != Some(&visit.room),
            _ => true,
        });
        let Some(visit) = self.hit_visit.as_mut().filter(|visit| visit.stage != Stage::Arrived) else {
            return;
        };
        let Some(id) = self.screens.focused_conversation(self.cx.shared()) else { return };
        let rooms = &mut self.cx.stores.rooms;
        if visit.stage == Stage::Opening {
            visit.stage = Stage::Loading;
            rooms.go_to_record(&id, visit.seq, self.cx.effects);
        }
        if rooms.is_seeking(&id) {
            return;
        }
        visit.stage = Stage::Arrived;
        let Some(thread) = rooms.thread_mut(&id) else { return };
        let key = thread.open_entry(visit.seq);
        self.cx.effects.push(Effect::scroll_thread(id.clone(), Some(Bookmark::at(key))));
        *self.find = Find::in_entry_at(id.into(), visit.words.clone(), key, thread, self.cx.effects);
        // Typing on must not write to the agent. On a phone, the keyboard would cover the hit.
        if self.find.is_some() && !self.home.is_narrow {
            self.cx.effects.push(Effect::FocusFind);
        }
    }
}
