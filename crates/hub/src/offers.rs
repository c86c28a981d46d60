//! What this hub offers, if it is a runner. No order gets more, whatever the far hub has checked.

use autopilot_hub_core::terminals::WorkingFolder;
use autopilot_hub_core::{Caller, Error, Result, rooms};
use autopilot_protocol::Timestamp;
use autopilot_protocol::access::Member;
use autopilot_protocol::runner::RunnerOffer;
use autopilot_protocol::task::{AgentChoice, TaskOrder};

use crate::data_dir::DataDir;
use crate::saved_runner::RunnerTerms;
use crate::store::Store;
use crate::worktrees::Source;
use crate::{places, programs, repository_name};

/// A repository that has been found fit to offer.
#[derive(Clone)]
pub struct Repository {
    source: Source,
    pub offer: RunnerOffer,
}

pub(crate) struct OfferedRoom {
    pub id: String,
    pub folder: String,
    pub offer: RunnerOffer,
}

#[derive(Default)]
pub(crate) struct Offers(Vec<OfferedRoom>);

/// Fails, with the remedy, unless a task could start in each repository of `terms`.
pub async fn check_terms(data_dir: &DataDir, terms: &RunnerTerms) -> Result<Vec<Repository>> {
    let choices: Vec<_> =
        terms.agents.iter().map(|agent| AgentChoice { agent: agent.clone(), model: None }).collect();
    let agents: Vec<_> = programs::usable(data_dir, &choices, &terms.place)
        .await?
        .into_iter()
        .map(|choice| choice.agent)
        .collect();
    let mut repositories = Vec::<Repository>::new();
    for folder in &terms.repositories {
        places::require_unconfined(folder)?;
        let source = Source::find(folder).await?;
        source.base(None).await?;
        places::require(data_dir, &terms.place, &source.checkout.repository, true).await?;
        let repository = repository_name::of(&source).await;
        match repositories.iter().find(|other| other.offer.repository.name == repository.name) {
            Some(other) if other.source.checkout.repository == source.checkout.repository => continue,
            Some(other) => {
                return Err(Error::Unusable(format!(
                    "{:?} and {folder:?} both go by the name {:?}. Offer only one of them.",
                    other.folder(),
                    repository.name
                )));
            }
            None => {}
        }
        let offer = RunnerOffer {
            repository,
            agents: agents.clone(),
            place: terms.place.clone(),
            ceiling: terms.ceiling,
        };
        repositories.push(Repository { source, offer });
    }
    Ok(repositories)
}

impl Repository {
    pub fn folder(&self) -> &str {
        &self.source.checkout.worktree
    }
}

impl Offers {
    /// Gives each repository its room.
    pub(crate) async fn open(store: &Store, repositories: Vec<Repository>) -> Result<Self> {
        let opened = store.write(move |tx| {
            let mut offered = Vec::new();
            for Repository { source: Source { checkout, .. }, offer } in repositories {
                let folder = WorkingFolder { path: checkout.worktree.clone(), checkout: Some(checkout) };
                let id = rooms::bare(tx.db, folder.room(tx, Timestamp::now())?)?.id;
                offered.push(OfferedRoom { id, folder: folder.path, offer });
            }
            Ok(Self(offered))
        });
        opened.await
    }

    pub(crate) fn all(&self) -> &[OfferedRoom] {
        &self.0
    }

    pub(crate) fn of_room(&self, id: &str) -> Option<&OfferedRoom> {
        self.0.iter().find(|room| room.id == id)
    }

    /// The room through whose link `caller` has come, if they have.
    pub(crate) fn of_caller(&self, caller: &Caller) -> Option<&OfferedRoom> {
        self.of_room(caller.only_room.as_deref()?)
    }
}

impl OfferedRoom {
    /// The far hub's order as this machine is to carry it out.
    pub(crate) fn admit(&self, member: Option<&Member>, mut order: TaskOrder) -> Result<TaskOrder> {
        if let Some(refusal) = self.offer.refusal(&order) {
            return Err(Error::Forbidden(format!("This runner {refusal}")));
        }
        if order.agents.is_empty() {
            order.agents.extend(
                self.offer.agents.first().map(|agent| AgentChoice { agent: agent.clone(), model: None }),
            );
        }
        let sender = member.map(|member| member.login.clone()).or(order.sender);
        Ok(TaskOrder { repository: self.folder.clone(), place: self.offer.place.clone(), sender, ..order })
    }
}

#[cfg(test)]
mod tests {
    use autopilot_protocol::task::{Place, TaskOrder};
    use serde_json::{Value, json};

    use super::{OfferedRoom, Result};

    fn admit(order: Value) -> Result<TaskOrder> {
        let offer = json!({"repository": {"name": "shop"}, "agents": ["quick"], "place": "sandbox", "ceiling": "ask"});
        let room = OfferedRoom {
            id: String::new(),
            folder: "/shop".to_owned(),
            offer: serde_json::from_value(offer).unwrap(),
        };
        room.admit(None, serde_json::from_value(order).unwrap())
    }

    #[test]
    fn an_order_gets_the_runners_own_folder_place_and_agent() {
        let order = admit(json!({"prompt": "Go", "repository": "/secrets", "place": "local"})).unwrap();
        assert_eq!(
            (&*order.repository, order.place, &*order.agents[0].agent),
            ("/shop", Place::Sandbox, "quick")
        );
    }

    #[test]
    fn an_order_for_more_than_is_offered_is_refused() {
        for (field, value) in [
            ("agents", json!([{"agent": "other"}])),
            ("workplace", json!("here")),
            ("asks_less", json!(true)),
        ] {
            let refusal = admit(json!({"prompt": "Go", "repository": "shop", field: value})).unwrap_err();
            assert_eq!(refusal.http_status(), 403, "{field}");
        }
    }
}
