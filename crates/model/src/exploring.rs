//! Keeps the open repository and the cache in step. An exploration goes on while other screens show, so none of this
//! needs its screen's state.

use autopilot_protocol::access::User;
use autopilot_protocol::client::Request;
use autopilot_protocol::explore::Finding;
use autopilot_protocol::inquiry::InquiryEvent;
use autopilot_protocol::repo::Target;

use crate::context::Context;
use crate::repository::cache::CacheEntry;
use crate::repository::{Outdated, Repository};

/// Makes `target` the open repository, with its overlay hidden.
pub(crate) fn begin<'a>(target: Target, cached: CacheEntry, cx: &'a mut Context<'_>) -> &'a mut Repository {
    // The greeting waits for the name. A folder must work with no network, so it asks nobody but the hub.
    cx.emit(Request::User { offline: matches!(target, Target::Folder(_)) });
    let number = cx.repository.as_ref().map_or(1, |last| last.number + 1);
    let repository = cx.repository.insert(Repository::new(number, target));
    repository.restore(cached);
    repository
}

pub(crate) fn set_overlay_visible(is_visible: bool, cx: &mut Context<'_>) {
    let Some(repository) = cx.repository else { return };
    if is_visible {
        repository.overlay.show(cx.stores.user.as_ref().and_then(User::display_name), cx.now);
    } else {
        repository.overlay.hide(cx.now);
    }
}

pub(crate) fn set_question(draft: String, cx: &mut Context<'_>) {
    let Some(repository) = cx.repository else { return };
    cx.stores.explorations.set_draft(&repository.target, &draft, cx.effects);
    repository.draft = draft;
    repository.draft_error = None;
    repository.selected_command = 0;
}

pub(crate) fn save_exchanges(cx: &mut Context<'_>) {
    if let Some(repository) = cx.repository {
        cx.stores.explorations.set_exchanges(&repository.target, &repository.exchanges, cx.effects);
    }
}

/// Begins the exploration, now that the user's name is known.
pub(crate) fn greet(cx: &mut Context<'_>) {
    let Some(repository) = cx.repository else { return };
    if repository.greet(cx.stores.user.as_ref().and_then(User::display_name), cx.now) {
        cx.effects.push(Request::Explore(repository.number, repository.target.clone()).into());
    }
}

pub(crate) fn on_finding(number: u64, finding: &Finding, cx: &mut Context<'_>) {
    let Some(repository) = cx.repository.as_mut().filter(|repository| repository.number == number) else {
        return;
    };
    if let Finding::Failed(cause) = finding
        && let Some(earlier) = repository.earlier.take()
    {
        let found_at = earlier.outdated.as_ref().map_or(earlier.began_at, |outdated| outdated.found_at);
        let mut restored = Repository::new(number + 1, repository.target.clone());
        restored.restore(cx.stores.explorations.get(&repository.target));
        restored.outdated = Some(Outdated { phases: Vec::new(), found_at, cause: cause.clone() });
        let was_visible = std::mem::replace(repository, restored).overlay.is_visible();
        return set_overlay_visible(was_visible, cx);
    }
    let named = repository.target.clone();
    repository.add_finding(finding, cx.now);
    // What a card's link opened, such as a task's worktree, is no repository that the user chose.
    let is_chosen = repository.overlay.was_ever_shown();
    if matches!(finding, Finding::Metadata(_)) && is_chosen {
        cx.effects.push(Request::Remember(repository.target.clone()).into());
    }
    if let Some(findings) = repository.completed_findings().filter(|_| is_chosen) {
        cx.stores.explorations.set_findings(findings, cx.effects);
    }
    if named.to_string() != repository.target.to_string() {
        move_conversation(&named, cx);
    }
}

/// Joins what was typed under the name `from` to what is stored under the repository's real name.
fn move_conversation(from: &Target, cx: &mut Context<'_>) {
    let Some(repository) = cx.repository else { return };
    let cache = &mut cx.stores.explorations;
    let mut cached = cache.get(&repository.target);
    repository.earlier = cached.findings.take().or(repository.earlier.take());
    repository.restore(cached);
    cache.set_exchanges(&repository.target, &repository.exchanges, cx.effects);
    cache.set_draft(&repository.target, &repository.draft, cx.effects);
    cache.set_exchanges(from, &[], cx.effects);
    cache.set_draft(from, "", cx.effects);
}

pub(crate) fn on_inquiry_event(number: u64, event: &InquiryEvent, cx: &mut Context<'_>) {
    cx.stores.explorations.on_inquiry_event(number, event, cx.now, cx.effects);
    if let Some(repository) = cx.repository {
        repository.on_inquiry_event(number, event, cx.now);
    }
}
