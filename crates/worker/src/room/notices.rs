//! Tells the lobby what has changed, for its sockets and for Web Push.

use std::collections::BTreeSet;
use std::time::Duration;

use autopilot_hub_api::hosts::Api;
use autopilot_hub_api::sockets::notice as frame;
use autopilot_hub_core::{Change, Result, TaskNumber, push, rooms, tasks};
use autopilot_net::runtime::sleep;
use autopilot_protocol::Timestamp;
use autopilot_protocol::room;

use super::state::{Identity, RoomState, Unnoticed};
use crate::calls::{LobbyCall, Notice, Object, RoomNews};
use crate::object::log_failure;

/// A busy room is summed up at most this often.
const GAP: Duration = Duration::from_millis(200);
const GAP_AFTER_ERROR: Duration = Duration::from_secs(5);

pub(super) fn note(room: &RoomState, change: &Change) {
    let mut unnoticed = room.unnoticed.borrow_mut();
    unnoticed.tasks.extend(change.task());
    match change {
        Change::RoomCreated(_) => unnoticed.is_new = true,
        Change::TaskDeleted { id, .. } => unnoticed.deleted_tasks.push(id.clone()),
        _ => {}
    }
    unnoticed.has_changed = true;
}

/// Sends a notice now if none is on its way, and more for as long as the room keeps changing.
pub(super) fn start(room: &Api<RoomState>) {
    if room.is_noticing.replace(true) {
        return;
    }
    let own = room.clone();
    room.base.state.wait_until(async move {
        while own.unnoticed.borrow().has_changed && own.identity().is_ok() {
            let sent = log_failure("the lobby has yet to hear of a change", send(&own).await);
            sleep(if sent.is_some() { GAP } else { GAP_AFTER_ERROR }).await;
        }
        own.is_noticing.set(false);
    });
}

async fn send(room: &RoomState) -> Result<()> {
    let unnoticed = room.unnoticed.take();
    let sent = async {
        let news = news(room)?;
        let is_new = room.sent_news.borrow().as_ref() != Some(&news);
        let notice = describe(room, &unnoticed, is_new.then(|| news.clone()))?;
        Object::lobby(&room.base.env).call::<()>(&LobbyCall::Notice(notice)).await?;
        room.sent_news.replace(Some(news));
        Ok(())
    };
    sent.await.inspect_err(|_| {
        let mut later = room.unnoticed.borrow_mut();
        later.has_changed = true;
        later.is_new |= unnoticed.is_new;
        later.tasks.extend(&unnoticed.tasks);
        later.deleted_tasks.extend_from_slice(&unnoticed.deleted_tasks);
    })
}

/// What a published room's agents need is for its publisher, even if the team may answer.
pub(super) fn news(room: &RoomState) -> Result<RoomNews> {
    let Identity { number, owner, .. } = room.identity()?;
    Ok(RoomNews {
        news: push::news(room.db()?, number, Timestamp::now())?,
        only_for: room.publisher()?.map(|publisher| owner.of_devices(publisher.member.as_ref())),
    })
}

fn describe(room: &RoomState, unnoticed: &Unnoticed, news: Option<RoomNews>) -> Result<Notice> {
    let Identity { number, id, owner, .. } = room.identity()?;
    let db = room.db()?;
    let now = Timestamp::now();
    let summary = |tasks: &BTreeSet<TaskNumber>| -> Result<String> {
        let summary = rooms::summary_of_changes(db, number, tasks, now)?;
        Ok(frame(&if unnoticed.is_new {
            room::Notice::RoomCreated(summary)
        } else {
            room::Notice::RoomUpdated(summary)
        }))
    };
    let deleted =
        unnoticed.deleted_tasks.iter().map(|id| frame(&room::Notice::TaskDeleted { id: id.clone() }));
    let mut frames_with_tasks: Vec<_> = deleted.collect();
    for task in &unnoticed.tasks {
        if tasks::exists(db, *task)? {
            frames_with_tasks
                .push(frame(&room::Notice::TaskUpdated { task: Box::new(tasks::get(db, *task, now)?) }));
        }
    }
    // A client must know of a room before it hears of its tasks.
    let place = if unnoticed.is_new { 0 } else { frames_with_tasks.len() };
    frames_with_tasks.insert(place, summary(&unnoticed.tasks)?);
    Ok(Notice { room_id: id, owner, frames: vec![summary(&BTreeSet::new())?], frames_with_tasks, news })
}
