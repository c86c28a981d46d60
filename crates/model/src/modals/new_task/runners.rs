//! Which runners a new task could go to, and what follows from choosing one.

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::client::TaskRequest;
use autopilot_protocol::ids::RoomId;
use autopilot_protocol::task::{Place, RepositoryInfo, RepositoryName};
use indexmap::IndexSet;

use super::NewTaskDialog;
use crate::context::Context;
use crate::stores::Stores;
use crate::stores::runners::RunnerRoom;

impl NewTaskDialog {
    /// What runners know the chosen repository by. For a folder, the hub has to say.
    pub(super) fn repository_name(&self, stores: &Stores) -> Option<RepositoryName> {
        match stores.task_draft.get().runner_repository() {
            Some(name) => Some(RepositoryName { name: name.to_owned(), first_commit: None }),
            None => Some(self.own_repository.as_ref()?.as_ref().ok()?.name.clone()),
        }
    }

    /// Those that have the chosen repository, by name.
    pub fn runners<'a>(&self, stores: &'a Stores) -> Vec<RunnerRoom<'a>> {
        let Some(wanted) = self.repository_name(stores) else { return Vec::new() };
        let mut runners: Vec<_> =
            stores.runner_rooms().filter(|runner| runner.offer.repository.matches(&wanted)).collect();
        runners.sort_by_key(|runner| (runner.name, runner.room));
        runners
    }

    /// The places to choose from. One that was chosen last time is among them, since the order would name it.
    pub fn places(&self, stores: &Stores) -> IndexSet<Place> {
        let runners = self.runners(stores);
        let own = self.own_repository.iter().flatten().flat_map(|info| info.places.clone());
        let named = runners.iter().map(|runner| Place::Named(runner.name.to_owned()));
        own.chain(named)
            .chain((runners.len() > 1).then_some(Place::AnyRunner))
            .chain([self.place(stores)])
            .collect()
    }

    /// A repository that only runners have cannot be worked on here.
    pub fn place(&self, stores: &Stores) -> Place {
        let draft = stores.task_draft.get();
        let runners = self.runners(stores);
        match (&draft.place, &runners[..]) {
            _ if draft.runner_repository().is_none() => draft.place.clone(),
            (Place::Named(name), _) if runners.iter().any(|runner| runner.name == name) => {
                draft.place.clone()
            }
            (_, [only]) => Place::Named(only.name.to_owned()),
            _ => Place::AnyRunner,
        }
    }

    /// The runners that the task may go to, the likeliest first. They are all of one hub, which chooses among them.
    pub fn chosen_runners<'a>(&self, stores: &'a Stores) -> Vec<RunnerRoom<'a>> {
        let place = self.place(stores);
        let mut runners = self.runners(stores);
        runners.retain(|runner| {
            place == Place::AnyRunner || matches!(&place, Place::Named(name) if name == runner.name)
        });
        runners.sort_by_key(|runner| (!runner.is_connected, &runner.room.backend));
        if let Some(first) = runners.first().copied() {
            runners.retain(|runner| {
                runner.room.backend == first.room.backend && runner.is_connected == first.is_connected
            });
        }
        runners
    }

    /// What the machine that is to run the task says of the repository, once it has.
    pub fn repository(&self) -> Option<&ApiResult<RepositoryInfo>> {
        if self.asked_runner.is_some() {
            self.runner_repository.as_ref()
        } else {
            self.own_repository.as_ref()
        }
    }

    pub fn may_ask_less(&self, stores: &Stores) -> bool {
        self.place(stores) == Place::Sandbox
            || self.chosen_runners(stores).iter().any(|runner| runner.offer.allows_asking_less())
    }

    /// Each machine has its own branches and models.
    pub(super) fn follow_runner(&mut self, cx: &mut Context<'_>) {
        let runner = self.chosen_runners(cx.stores).first().map(|runner| runner.room.clone());
        if runner != self.asked_runner {
            cx.effects.extend(runner.clone().map(|room| TaskRequest::RunnerRepository(room).into()));
            (self.asked_runner, self.runner_repository, self.base) = (runner, None, None);
            self.models.clear();
        }
    }

    pub(crate) fn on_runner_repository(&mut self, room: &RoomId, info: ApiResult<RepositoryInfo>) {
        if self.asked_runner.as_ref() == Some(room) {
            self.runner_repository = Some(info);
        }
    }
}
