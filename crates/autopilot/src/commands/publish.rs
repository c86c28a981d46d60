//! Publishing a repository's room to a team hub.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use autopilot_hub::main_folder;
use autopilot_net::{Client, Error};
use autopilot_protocol::backend::NewBackend;
use autopilot_protocol::publish::{NewPublication, Permissions, Publication, PublicationState};
use serde_json::json;

use crate::backend::data_dir;
use crate::cli::PublishOptions;
use crate::local_hub::running_hub;
use crate::output;

/// A long history takes longer than these polls, and then goes on without the command.
const POLLS: u32 = 100;
const POLL: Duration = Duration::from_millis(100);

pub(crate) async fn run(options: PublishOptions) -> Result<()> {
    let hub = running_hub(&data_dir()?).await?;
    let client =
        hub.context("no hub is running. Start one with `autopilot` or `autopilot serve`")?.operator()?;
    let all = client.publications().await.map_err(|error| match error {
        _ if error.is_not_found() => anyhow!("an earlier release runs this hub. End it, and start it again"),
        error => error.into(),
    })?;
    if options.list {
        return list(&all, options.json);
    }
    let folder = std::path::absolute(&options.folder).context("cannot tell the current folder")?;
    let repository = main_folder(&folder).await;
    // A repository that has been moved or deleted can still be named.
    let known = all.iter().find(|known| {
        Path::new(&known.repository) == folder || Some(&known.repository) == repository.as_ref()
    });
    if options.stop {
        return stop(&client, known.with_context(|| format!("{folder:?} is not published. See --list"))?)
            .await;
    }
    let repository = repository.with_context(|| format!("{folder:?} is not in a git repository"))?;
    let before = known.filter(|known| !known.is_withdrawn).map(|known| known.permissions).unwrap_or_default();
    let permissions = Permissions {
        steer: options.steer.map_or(before.steer, Into::into),
        diffs: options.diffs.map_or(before.diffs, Into::into),
    };
    let connection = match options.to {
        Some(to) => connect(&client, &to).await?,
        None => known.or(all.last()).map(|known| known.connection.clone()).context(
            "give the team hub with --to. Its page has the whole command, under Settings and Account",
        )?,
    };
    let started = client.publish(&NewPublication { repository, connection, permissions }).await?;
    let publication = wait_for_outcome(&client, started).await?;
    if let PublicationState::Refused { cause } = &publication.state {
        bail!("{cause}");
    }
    if options.json { output::json(json!(publication)) } else { output::text(describe(&publication)) }
}

/// Gives the id of the connection that `to` names, or that its link makes.
async fn connect(client: &Client, to: &str) -> Result<String> {
    let to = to.trim();
    if to.contains("/auth/") {
        return Ok(client
            .add_connection(&NewBackend { url: to.to_owned(), ..NewBackend::default() })
            .await?
            .id);
    }
    let address = if to.contains("://") { to.to_owned() } else { format!("https://{to}") };
    let team = Client::new(&address, None).ok();
    let is_named =
        |name: &str, host: &str| name == to || team.as_ref().is_some_and(|team| team.host() == host);
    let known = client.connections().await?.into_iter().find(|known| is_named(&known.name, &known.host));
    known.map(|known| known.id).with_context(|| {
        let origin = url::Url::parse(&address).map_or(address.clone(), |url| url.origin().ascii_serialization());
        format!(
            "this computer is not connected to {to:?} yet. Open {origin}/api/auth/github?for=command in a browser, \
             and run the command that it shows"
        )
    })
}

async fn wait_for_outcome(client: &Client, mut publication: Publication) -> Result<Publication> {
    for _ in 0..POLLS {
        if publication.state != PublicationState::CatchingUp {
            break;
        }
        tokio::time::sleep(POLL).await;
        let now = client.publications().await?.into_iter().find(|other| other.room_id == publication.room_id);
        publication = now.context("its publishing was stopped meanwhile")?;
    }
    Ok(publication)
}

async fn stop(client: &Client, publication: &Publication) -> Result<()> {
    match client.stop_publishing(&publication.room_id).await {
        Ok(()) => output::text(format_args!(
            "{} is no longer published, and its copy is deleted.",
            publication.repository
        )),
        Err(Error::Held(remark)) => output::text(remark),
        Err(error) => Err(error.into()),
    }
}

fn list(all: &[Publication], as_json: bool) -> Result<()> {
    match all {
        _ if as_json => output::json(json!(all)),
        [] => output::text("Nothing is published."),
        _ => output::text(all.iter().map(describe).collect::<Vec<_>>().join("\n\n")),
    }
}

fn describe(Publication { repository, url, permissions, is_withdrawn, state, .. }: &Publication) -> String {
    let standing = match state {
        PublicationState::CatchingUp => "Its history is being sent.".to_owned(),
        PublicationState::Live => "It is up to date, and stays so while the hub runs.".to_owned(),
        PublicationState::Away { cause } => format!("{cause} The hub keeps trying."),
        PublicationState::Refused { cause } => cause.clone(),
    };
    if *is_withdrawn {
        return format!("{repository} is no longer published, but its copy is still at {url}\n{standing}");
    }
    if let PublicationState::Refused { cause } = state {
        return format!("{repository} is not being published. {cause}");
    }
    let Permissions { steer, diffs } = permissions;
    format!(
        "{repository} is published at {url}\nApproving and steering: {steer}. Reading diffs: {diffs}.\n{standing}"
    )
}
