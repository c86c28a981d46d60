//! Has this machine take tasks from a hub elsewhere.

use anyhow::{Context, Result, bail};
use autopilot_hub::data_dir::DataDir;
use autopilot_hub::runner::{self, RunnerConfig, RunnerEvent, Standing};
use autopilot_hub::saved_runner::{Credentials, RunnerTerms, SavedRunner};
use autopilot_hub::{Config, Hub, Listen};
use autopilot_protocol::publish::Permissions;
use tokio::sync::mpsc;

use crate::backend::data_dir;
use crate::cli::{Remote, RunnerOptions};
use crate::output;
use crate::signals::interrupted;

const GET_A_CODE: &str = "The hub has the command with a code in Settings, under Runners, and `autopilot runner code` prints it there";

pub(crate) async fn run(remote: &Remote, options: RunnerOptions) -> Result<()> {
    let data_dir = data_dir()?.of_runner()?;
    let lock = data_dir
        .try_lock()?
        .context("a runner already runs here. End it first, or set AUTOPILOT_HOME to another folder")?;
    let (known, earlier_terms) = data_dir.runner()?.map(|saved| (saved.credentials, saved.terms)).unzip();
    if known.is_none() && options.code.is_none() {
        bail!("this machine is not paired yet. {GET_A_CODE}");
    }
    // A mistake in these must not use up the code.
    let terms = terms(&options, earlier_terms.unwrap_or_default())?;
    let repositories = runner::check_terms(&data_dir, &terms).await?;
    let saved =
        SavedRunner { credentials: credentials(&data_dir, remote.url(), &options, known).await?, terms };
    data_dir.store_runner(&saved)?;
    introduce(&saved, &repositories);

    let (events, mut heard) = mpsc::unbounded_channel();
    let config = Config {
        listen: Listen { port: Some(0), ..Listen::default() },
        runner: Some(RunnerConfig { saved, repositories, events }),
        ..Remote::default().hub_config_in(data_dir)?
    };
    let hub = Hub::start(config, lock).await?;
    let mut interrupted = std::pin::pin!(interrupted());
    loop {
        let event = tokio::select! {
            Some(event) = heard.recv() => event,
            () = &mut interrupted => {
                hub.cut_off();
                return Ok(());
            }
        };
        // A closed output must not end the agents.
        match event {
            RunnerEvent::Connected { repository } => {
                output::note(format_args!("{repository}: connected, and taking tasks."))
            }
            RunnerEvent::Disconnected { repository, cause } => {
                output::note(format_args!(
                    "{repository}: not connected. {cause} Its agents go on, and it keeps trying."
                ));
            }
            RunnerEvent::Revoked => {
                bail!("the hub has revoked this runner, or does not know it. Pair it again. {GET_A_CODE}")
            }
        }
    }
}

fn terms(options: &RunnerOptions, earlier: RunnerTerms) -> Result<RunnerTerms> {
    let folders = if options.repo.is_empty() && earlier.repositories.is_empty() {
        &[".".into()]
    } else {
        &options.repo[..]
    };
    let mut repositories = Vec::new();
    for folder in folders {
        let folder = std::path::absolute(folder).context("cannot tell the current folder")?;
        repositories.push(
            folder
                .to_str()
                .with_context(|| format!("{folder:?} is not UTF-8. Rename the folder"))?
                .to_owned(),
        );
    }
    Ok(RunnerTerms {
        repositories: if repositories.is_empty() { earlier.repositories } else { repositories },
        agents: if options.agent.is_empty() { earlier.agents } else { options.agent.clone() },
        place: options.on.clone().map_or(earlier.place, Into::into),
        ceiling: options.loosest_mode.map_or(earlier.ceiling, Into::into),
        permissions: Permissions {
            steer: options.steer.map_or(earlier.permissions.steer, Into::into),
            diffs: options.diffs.map_or(earlier.permissions.diffs, Into::into),
        },
    })
}

/// The command that paired it can be run again, and another `url` can be the same hub's new address.
async fn credentials(
    data_dir: &DataDir,
    url: Option<&str>,
    options: &RunnerOptions,
    known: Option<Credentials>,
) -> Result<Credentials> {
    let url = url
        .or(known.as_ref().map(|known| &*known.url))
        .context("give the hub's address with --url")?
        .to_owned();
    if let Some(mut known) = known {
        let earlier_url = std::mem::replace(&mut known.url, url.clone());
        let is_unchanged = earlier_url == url && options.code.is_none();
        // With nothing to check, it starts even while the hub is away.
        if is_unchanged || runner::standing(&known).await? == Standing::Paired {
            if options.code.is_some() {
                output::note(
                    "This runner is paired already, so the code was not used. To rename it, revoke it first.",
                );
            }
            return Ok(known);
        }
        // A hub that has revoked it cannot be told from another at the same address.
        if options.code.is_some() && !options.bring_tasks {
            bail!(
                "this runner was paired before, with {earlier_url}. Pairing it again sends the hub at {url} all of its \
                 earlier tasks and their conversations. Add --bring-tasks if that is what you want, or set \
                 AUTOPILOT_HOME to another folder to start a second runner"
            );
        }
    }
    let code = options
        .code
        .as_ref()
        .with_context(|| format!("the hub at {url} does not know this runner. {GET_A_CODE}"))?;
    let name = options.name.clone().unwrap_or_else(|| {
        gethostname::gethostname().to_string_lossy().split('.').next().unwrap_or_default().to_owned()
    });
    Ok(runner::pair(data_dir, &url, code, &name).await?)
}

fn introduce(SavedRunner { credentials, terms }: &SavedRunner, repositories: &[runner::Repository]) {
    let runner = &credentials.pairing.runner;
    let (name, key) = (&runner.identity.name, runner.identity.public_key.fingerprint());
    output::note(format_args!(
        "This is the runner {name} of {}, with the key {key}. Ctrl+C ends it.",
        credentials.url
    ));
    for repository in repositories {
        output::note(format_args!(
            "It offers {}, from {}.",
            repository.offer.repository.name,
            repository.folder()
        ));
    }
    if let Some(first) = repositories.first() {
        output::note(format_args!("It runs {}.", first.offer.describe_agents()));
    }
    if runner.member.is_some() {
        let Permissions { steer, diffs } = terms.permissions;
        output::note(format_args!("Starting, approving and steering: {steer}. Reading diffs: {diffs}."));
    }
}
