//! Answers a hub's requests for one task's checkout, on the machine that has it.

mod check;

use std::path::PathBuf;
use std::sync::Arc;

use autopilot_git::{self as git, BaseChoice, Checkout, Cover, Error, Keeper, Watch};
use autopilot_protocol::checkout::{
    Base64, CheckoutRequest, DescribeMove, Find, FollowLines, Forecast, Keep, ListChanges, ListPaths,
    Observation, PlanHunkUndo, ReadFile, ReadPatch, Request, Restore, TakeCheckpoint, TraceHunk, Update,
};
use autopilot_protocol::review::Access;
use autopilot_protocol::task::TaskId;
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::enclosure::Enclosure;
use crate::process::Surroundings;
use crate::repository_file;
use check::Checks;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckoutConfig {
    pub base: BaseChoice,
    pub owner: Owner,
    /// Where `.autopilot.toml` is looked for before the checkout itself.
    pub source: Option<PathBuf>,
    /// What a check finds in its environment.
    pub variables: Vec<(&'static str, String)>,
    /// What a check runs inside.
    pub enclosure: Enclosure,
}

/// Whose machine the checkout is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Hub,
    /// The hub may do this much, and only in the connector's folder.
    Connector(Access),
}

pub struct CheckoutService {
    checkout: Checkout,
    config: CheckoutConfig,
    watch: Mutex<Option<Arc<Watch>>>,
    checks: Checks,
}

impl CheckoutService {
    pub fn new(checkout: Checkout, config: CheckoutConfig) -> Self {
        Self { checkout, config, watch: Mutex::default(), checks: Checks::default() }
    }

    pub fn access(&self) -> Access {
        match self.config.owner {
            Owner::Hub => Access::Run,
            Owner::Connector(access) => access,
        }
    }

    /// From the next look on, the checkout is watched. Returns whether it was not before.
    pub fn start_watching(&self, watch: impl FnOnce() -> Watch) -> bool {
        let mut slot = self.watch.lock();
        let is_new = slot.is_none();
        slot.get_or_insert_with(|| Arc::new(watch()));
        is_new
    }

    /// Returns whether it was watched.
    pub fn stop_watching(&self) -> bool {
        let watch = self.watch.lock().take();
        watch.is_some()
    }

    /// The request's [`Request::Answer`] as JSON, or the cause and the remedy.
    pub async fn answer(&self, task: &TaskId, request: CheckoutRequest) -> Result<Value, String> {
        if let Some(refusal) = self.access().refusal_of(request.needed_access()) {
            return Err(refusal.to_owned());
        }
        self.dispatch(task, request).await.map_err(|error| error.to_string())
    }

    async fn dispatch(&self, task: &TaskId, request: CheckoutRequest) -> git::Result<Value> {
        use CheckoutRequest as Asked;
        let Self { checkout, config, checks, .. } = self;
        let keeper = &Keeper::new(checkout, task)?;
        Ok(match &request {
            Asked::TakeCheckpoint(asked @ TakeCheckpoint { previous }) => {
                reply(asked, &git::checkpoint(checkout, keeper, previous.clone()).await?)
            }
            Asked::Observe(asked) => reply(asked, &self.observe(keeper).await?),
            Asked::DescribeMove(asked @ DescribeMove(commits)) => {
                reply(asked, &git::describe_move(checkout, commits).await?)
            }
            Asked::Keep(asked @ Keep(trees)) => reply(asked, &keeper.keep(trees).await?),
            Asked::Forget(asked) => reply(asked, &keeper.forget().await?),
            Asked::ListChanges(asked @ ListChanges(span)) => {
                reply(asked, &git::list_changes(checkout, span).await?)
            }
            Asked::ListPaths(asked @ ListPaths(span)) => {
                reply(asked, &git::changed_paths(checkout, span).await?)
            }
            Asked::DiffQuery(asked) => reply(asked, &git::file_diff(checkout, asked).await?),
            Asked::ReadPatch(asked @ ReadPatch(span)) => {
                reply(asked, &encode(&git::patch(checkout, span).await?))
            }
            Asked::ReadFile(asked @ ReadFile { tree, path }) => {
                reply(asked, &encode(&git::read_file(checkout, tree, path).await?))
            }
            Asked::Find(asked @ Find { span, text }) => reply(asked, &git::find(checkout, span, text).await?),
            Asked::TraceHunk(asked @ TraceHunk { hunk, spans }) => {
                reply(asked, &git::trace_hunk(checkout, hunk, spans).await?)
            }
            Asked::FollowLines(asked @ FollowLines(lines)) => {
                let mut places = Vec::new();
                for (place, tree) in lines {
                    places.push(git::follow_line(checkout, place, tree).await?);
                }
                reply(asked, &places)
            }
            Asked::Forecast(asked @ Forecast { own, others }) => {
                reply(asked, &git::forecast(checkout, own, others).await?)
            }
            Asked::PlanUndo(asked) => reply(asked, &git::plan_undo(checkout, asked).await?),
            Asked::PlanHunkUndo(asked @ PlanHunkUndo { current, hunk }) => {
                reply(asked, &git::plan_hunk_undo(checkout, current, hunk).await?)
            }
            Asked::Restore(asked @ Restore { span, sources }) => {
                reply(asked, &git::restore(checkout, span, sources).await?)
            }
            Asked::ReadRepositoryFile(asked) => reply(asked, &self.repository_file().await?),
            Asked::StartCheck(asked) => {
                let surroundings = Surroundings {
                    variables: config.variables.clone(),
                    presence: None,
                    enclosure: config.enclosure.clone(),
                };
                reply(asked, &checks.start(asked, checkout.folder(), surroundings, keeper.output_folder())?)
            }
            Asked::ReadCheck(asked) => reply(asked, &checks.read(asked, keeper.output_folder()).await?),
            Asked::StopCheck(asked) => reply(asked, &checks.stop().await),
            Asked::Commit(asked) => reply(asked, &git::commit(checkout, asked).await?),
            Asked::Merge(asked) => {
                reply(asked, &git::merge_into_base(checkout, &config.base, config.owner == Owner::Hub).await?)
            }
            Asked::Update(asked @ Update { current }) => {
                reply(asked, &git::update_from_base(checkout, &config.base, current).await?)
            }
            Asked::DescribeRemote(asked) => {
                reply(asked, &git::describe_remote(checkout, &config.base).await?)
            }
            Asked::Push(asked) => reply(asked, &git::push(checkout, &config.base).await?),
        })
    }

    async fn observe(&self, keeper: &Keeper) -> git::Result<Observation> {
        let observe = || git::observe(&self.checkout, keeper, &self.config.base);
        let watch = self.watch.lock().clone();
        let Some(watch) = watch else { return observe().await };
        let mut is_second_try = false;
        loop {
            let seen = observe().await?;
            let base = seen.base.iter().map(|base| base.branch.name.as_str());
            let branches: Vec<_> = base.chain(seen.branch.as_deref()).collect();
            match watch.cover(&self.checkout, &seen.snapshot.tree, &branches).await? {
                Cover::Whole => return Ok(Observation { is_watched: true, ..seen }),
                Cover::Partial => return Ok(seen),
                Cover::Widened if is_second_try => {
                    watch.report();
                    return Ok(seen);
                }
                Cover::Widened => is_second_try = true,
            }
        }
    }

    async fn repository_file(&self) -> git::Result<Option<String>> {
        for folder in self.config.source.iter().cloned().chain([self.checkout.folder()]) {
            if self.config.owner != Owner::Hub && folder.join(repository_file::NAME).is_symlink() {
                return Err(Error::Refused(format!(
                    "{} is a link, which a connector does not follow.",
                    repository_file::NAME
                )));
            }
            let text = repository_file::read(&folder).await.map_err(|cause| {
                Error::Refused(format!("{:?} cannot be used: {cause}.", folder.join(repository_file::NAME)))
            })?;
            if text.is_some() {
                return Ok(text);
            }
        }
        Ok(None)
    }
}

/// Taking the request lets the compiler check that the answer is the one that the hub expects.
fn reply<Asked: Request>(_: &Asked, answer: &Asked::Answer) -> Value {
    json!(answer)
}

fn encode(bytes: &[u8]) -> Base64 {
    Base64(BASE64_STANDARD.encode(bytes))
}
