//! Works out from a repository's own files how it is built and tested, and what looks worth doing.

mod ci;
mod leads;
mod tools;

use std::collections::BTreeSet;

use autopilot_hub_core::Result;
use autopilot_protocol::browse::{Briefing, Purpose, Step};
use autopilot_protocol::repo::REPOSITORY_FILE;
use autopilot_text::redact::redact;
use futures::StreamExt;

use crate::repository_file;
use crate::source::Source;
use leads::Evidence;

/// Each costs one of GitHub's calls.
const CI_FILES: usize = 4;
const STEPS_PER_PURPOSE: usize = 3;

impl Source {
    pub async fn briefing(&self) -> Result<Briefing> {
        let (paths, is_whole) = self.files().await?;
        let paths = BTreeSet::from_iter(paths);
        let mut ci_files: Vec<_> = paths.iter().filter(|path| ci::is_configuration(path)).cloned().collect();
        ci_files.sort_by_key(|path| ci::rank(path));
        let unread_ci_files = ci_files.split_off(CI_FILES.min(ci_files.len()));
        let own = paths.get(REPOSITORY_FILE).into_iter();
        let manifests = tools::files().filter_map(|name| paths.get(name));
        let wanted = own.chain(&ci_files).chain(manifests).cloned().collect();

        let mut briefing = Briefing::default();
        let mut evidence = Evidence { paths: &paths, is_whole, ci: Vec::new(), broken: Vec::new() };
        let mut is_all_ci_read = unread_ci_files.is_empty();
        let mut files = self.read_all(wanted);
        while let Some((path, text)) = files.next().await {
            let is_ci = ci_files.contains(&path);
            match text.map(|text| commands(&path, &text.replace("\r\n", "\n"), &paths)) {
                Ok(Ok(commands)) => {
                    briefing.steps.extend(commands.into_iter().map(|(purpose, command)| Step {
                        purpose,
                        command: redact(&command).into_owned(),
                        source: path.clone(),
                    }));
                    evidence.ci.extend(is_ci.then_some(path));
                }
                Ok(Err(cause)) => evidence.broken.push((path, cause)),
                Err(cause) => {
                    is_all_ci_read &= !is_ci;
                    briefing.remarks.push(format!("{path} was left out. {cause}"));
                }
            }
        }
        if !is_all_ci_read {
            briefing.remarks.push("Not all of its CI files were read.".to_owned());
        }
        briefing.steps = shortlist(briefing.steps);
        briefing.check = briefing.steps.iter().find(|step| step.purpose == Purpose::Test).cloned();
        briefing.leads = evidence.leads(&briefing);
        if let Ok(folder) = self.folder() {
            briefing.leads.extend(leads::marked_comments(folder).await);
        }
        Ok(briefing)
    }
}

/// An error is a sentence.
fn commands(path: &str, text: &str, paths: &BTreeSet<String>) -> Result<Vec<(Purpose, String)>, String> {
    if path == REPOSITORY_FILE {
        let script =
            repository_file::check_script(text).map_err(|cause| format!("It cannot be used: {cause}."))?;
        return Ok(Vec::from_iter(script.map(|script| (Purpose::Test, script.trim().to_owned()))));
    }
    if ci::is_configuration(path) { ci::commands(text) } else { tools::commands(path, text, paths) }
}

/// For each purpose, the steps of the first file that has any. What the repository says of itself comes before what
/// its CI runs, and that before what is usual for its tools.
fn shortlist(all: Vec<Step>) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for step in all {
        let alike: Vec<_> = steps.iter().filter(|known| known.purpose == step.purpose).collect();
        // A repository in two languages has a manifest for each.
        let is_beside = |known: &&Step| {
            known.source == step.source
                || (tools::is_language(&known.source) && tools::is_language(&step.source))
        };
        let is_new = alike.iter().all(|known| known.command != step.command);
        if is_new && alike.len() < STEPS_PER_PURPOSE && alike.iter().all(is_beside) {
            steps.push(step);
        }
    }
    steps.sort_by_key(|step| step.purpose);
    steps
}
