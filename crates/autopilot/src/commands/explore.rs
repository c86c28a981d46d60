//! An exploration, printed.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use autopilot_hub::explore::collect;
use autopilot_model::intro::open_count;
use autopilot_model::words::count;
use autopilot_protocol::browse::{Briefing, Lead, Step};
use autopilot_protocol::explore::{EntryKind, Exploration, Item, Phase, Repo};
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
        let mut sections = Vec::from(Phase::ALL.map(|phase| section(phase, &target, &exploration)));
        sections.extend(exploration.briefing.iter().flat_map(briefing_sections));
        output::text(sections.join("\n\n"))?;
    }
    let mut steps_by_cause = BTreeMap::<_, Vec<_>>::new();
    for (phase, cause) in &exploration.failed {
        steps_by_cause.entry(cause).or_default().push(phase.title());
    }
    for (cause, steps) in steps_by_cause {
        output::note(format_args!("autopilot: {} failed: {cause}", steps.join(", ")));
    }
    Ok(())
}

fn section(phase: Phase, target: &Target, found: &Exploration) -> String {
    let repo = found.repo.clone().unwrap_or_default();
    let open = open_count(phase, found);
    let mut lines = findings(phase, &repo, found);
    if lines.is_empty() {
        let reason = if found.failed.contains_key(&phase) {
            "This step failed."
        } else if let Some(reason) = found.unavailable.get(&phase) {
            reason
        } else if open.is_some() {
            "None was active lately."
        } else {
            "None."
        };
        lines.push(reason.to_owned());
    }
    let mut text = match (phase, open) {
        (Phase::Metadata, _) => repo.full_name.unwrap_or_else(|| target.to_string()),
        (_, Some(total)) => format!("{} ({total} open)", phase.title()),
        (_, None) => phase.title().to_owned(),
    };
    for line in lines {
        text.push('\n');
        text.push_str(format!("  {line}").trim_end());
    }
    text
}

fn briefing_sections(briefing: &Briefing) -> Vec<String> {
    let step = |step: &Step| format!("{}: {} (from {})", step.purpose.title(), step.command, step.source);
    let lead = |lead: &Lead| match lead.path.as_ref().zip(lead.line) {
        Some((path, line)) => format!("{path}:{line} {}", lead.finding),
        None => lead.finding.clone(),
    };
    let steps: Vec<_> = briefing.steps.iter().map(step).chain(briefing.remarks.iter().cloned()).collect();
    let sections =
        [("Building and testing", steps), ("Worth doing first", briefing.leads.iter().map(lead).collect())];
    let filled = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    filled.map(|(title, lines)| format!("{title}\n  {}", lines.join("\n  "))).collect()
}

fn findings(phase: Phase, repo: &Repo, found: &Exploration) -> Vec<String> {
    let numbered = |item: &Item| format!("#{} {}", item.number, item.title);
    match phase {
        Phase::Metadata => metadata(repo),
        Phase::Issues => found.issues.iter().map(numbered).collect(),
        Phase::PullRequests => found.pull_requests.iter().map(numbered).collect(),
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
    }
}

/// The description, and then one line of facts.
fn metadata(repo: &Repo) -> Vec<String> {
    let facts = [
        repo.language.clone(),
        repo.stargazers_count.map(|stars| count(stars, "star")),
        repo.forks_count.map(|forks| count(forks, "fork")),
        repo.default_branch.as_ref().map(|branch| format!("branch {branch}")),
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    let mut lines = Vec::from_iter(repo.description.clone());
    if !facts.is_empty() {
        lines.push(facts.join(", "));
    }
    lines
}
