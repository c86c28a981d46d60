//! The end of the intro: how the repository is built and tested, and what looks worth doing first.

use autopilot_protocol::browse::{Briefing, Lead, Step};

use super::narration::path_link;
use crate::call::exact;
use crate::location::InnerLink;
use crate::markdown::{code, escape, link};

pub(super) fn narrate(briefing: &Briefing) -> String {
    let mut parts = vec![if briefing.steps.is_empty() {
        "I found no command that builds or tests it in the manifests and CI files that I could read."
            .to_owned()
    } else {
        format!("**How it is built and tested**\n{}", briefing.steps.iter().map(step).collect::<String>())
    }];
    parts.extend(
        briefing.check.as_ref().map(|check| format!("I suggest {} as a task's check.", command(check))),
    );
    if !briefing.leads.is_empty() {
        let leads: String = briefing.leads.iter().enumerate().map(lead).collect();
        parts.push(format!("**What looks worth doing first**\n{leads}"));
    }
    parts.extend(briefing.remarks.iter().map(|remark| escape(remark)));
    parts.join("\n\n")
}

fn command(step: &Step) -> String {
    code(&exact::one_line(&step.command))
}

fn step(step: &Step) -> String {
    let (purpose, source) = (step.purpose.title(), path_link(&step.source, None));
    if step.command == step.source {
        return format!("\n- {purpose}: {source}");
    }
    format!("\n- {purpose}: {}, from {source}", command(step))
}

fn lead((index, lead): (usize, &Lead)) -> String {
    let place =
        lead.path.as_ref().map(|path| format!("{} · ", path_link(path, lead.line))).unwrap_or_default();
    format!("\n- {} {place}{}", escape(&lead.finding), link("Start a task", &InnerLink::to_lead(index)))
}
