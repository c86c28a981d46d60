//! An exploration, printed.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use autopilot_hub::explore::collect;
use autopilot_model::intro::open_count;
use autopilot_model::words::count;
use autopilot_protocol::explore::{EntryKind, Exploration, Item, Phase};
use autopilot_protocol::repo::Target;

use crate::cli::Remote;
use crate::output;

pub(crate) async fn run(remote: &Remote, target: Target, json: bool) -> Result<()> {
    let exploration = collect(remote.explorer()?.explore(target.clone(), ".".into())).await;
    if json {
        output::json(serde_json::to_string_pretty(&exploration)?)?;
    }
    if let Some(cause) = exploration.error {
        bail!(cause);
    }
    if !json {
        output::text(Phase::ALL.map(|phase| section(phase, &target, &exploration)).join("\n\n"))?;
    }
    let mut steps_by_cause = BTreeMap::<_, Vec<_>>::new();
    exploration
        .failed
        .iter()
        .for_each(|(phase, cause)| steps_by_cause.entry(cause).or_default().push(phase.title()));
    for (cause, steps) in steps_by_cause {
        output::note(format_args!("autopilot: {} failed: {cause}", steps.join(", ")));
    }
    Ok(())
}

fn section(phase: Phase, target: &Target, found: &Exploration) -> String {
    let repo = found.repo.clone().unwrap_or_default();
    let numbered =
        |items: &[Item]| items.iter().map(|item| format!("#{} {}", item.number, item.title)).collect();
    let mut lines: Vec<String> = match phase {
        Phase::Metadata => {
            let counts = [(repo.stargazers_count, "star"), (repo.forks_count, "fork")]
                .map(|(number, noun)| Some(count(number?, noun)));
            let facts = [repo.language]
                .into_iter()
                .chain(counts)
                .chain([repo.default_branch.map(|branch| format!("branch {branch}"))]);
            repo.description
                .into_iter()
                .chain(facts.flatten().reduce(|line, fact| format!("{line}, {fact}")))
                .collect()
        }
        Phase::Issues => numbered(&found.issues),
        Phase::PullRequests => numbered(&found.pull_requests),
        Phase::Tree => found
            .tree
            .iter()
            .map(|entry| format!("{}{}", entry.path, if entry.kind == EntryKind::Tree { "/" } else { "" }))
            .collect(),
        Phase::Readme => {
            found.readme_excerpt.iter().flat_map(|excerpt| excerpt.lines()).map(str::to_owned).collect()
        }
        Phase::Commits => {
            found.commits.iter().map(|commit| format!("{} {}", commit.sha, commit.message)).collect()
        }
        Phase::Contributors => found
            .contributors
            .iter()
            .map(|person| format!("{} ({})", person.login, count(person.contributions, "commit")))
            .collect(),
    };
    let open = open_count(phase, found);
    let heading = match (phase, &open) {
        (Phase::Metadata, _) => repo.full_name.unwrap_or_else(|| target.to_string()),
        (_, Some(total)) => format!("{} ({total} open)", phase.title()),
        (_, None) => phase.title().to_owned(),
    };
    if lines.is_empty() {
        let failed = found.failed.contains_key(&phase).then_some("This step failed.");
        lines.push(
            failed
                .or(found.unavailable.get(&phase).map(String::as_str))
                .unwrap_or(if open.is_some() { "None was active lately." } else { "None." })
                .to_owned(),
        );
    }
    lines.iter().fold(heading, |text, line| format!("{text}\n{}", format!("  {line}").trim_end()))
}
