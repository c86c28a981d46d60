//! Applies the user's rules to requests, past and present.

use std::path::Path;

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{Approval, ChoiceKind, Decision, Outcome, Verdict};
use autopilot_protocol::op::{CallReport, CallState};
use autopilot_protocol::rule::{Effect, Preview, Rule, RuleBook};
use autopilot_protocol::session::Origin;
use autopilot_rules::{Case, check, is_same_repository};
use autopilot_text::redact::redact;
use rusqlite::{Connection, OptionalExtension, params};

use super::agents::{self, AgentRef};
use super::keys::Owner;
use super::rooms::RoomNumber;
use super::{Json, Write, ledger};
use crate::error::Error;

/// The most requests of a repository that a preview goes through.
const PREVIEWED: usize = 2_000;

/// A rule's answer.
pub(super) struct RuleDecision {
    decision: Decision,
    verdict: Verdict,
}

fn is_local(db: &Connection, seat: &AgentRef) -> rusqlite::Result<bool> {
    Ok(matches!(agents::session(db, seat)?.origin, Origin::Local | Origin::Terminal))
}

impl Write<'_> {
    /// Judges the request in `report`, which still has its secrets. If no rule answers, it proposes some.
    pub(super) fn judge(
        &self,
        seat: &AgentRef,
        report: &mut CallReport,
        now: Timestamp,
    ) -> rusqlite::Result<Option<RuleDecision>> {
        let Some(request) = report.approval.as_deref_mut() else { return Ok(None) };
        request.rules.clear();
        let sql = "SELECT repository, coalesce(?3, (SELECT name FROM calls WHERE room = ?1 AND agent = ?4 AND run_id = ?5 AND id = ?6), '')
                   FROM rooms WHERE number = ?1 AND owner = ?2 AND repository IS NOT NULL";
        let parameters =
            params![seat.room.0, Owner::HOST.0, report.name, seat.agent, report.run_id, report.id];
        let found: Option<(String, String)> =
            self.db.query_row(sql, parameters, |row| row.try_into()).optional()?;
        let Some((repository, tool)) = found else { return Ok(None) };
        let rules = match self.home.rules() {
            Ok(book) => book.rules,
            Err(error) => {
                request.remark = Some(format!("No rule applies, as the hub {error}."));
                return Ok(None);
            }
        };
        let is_local = is_local(self.db, seat)?;
        let case =
            Case { tool: &tool, request, repository: &repository, is_local, data_folder: self.home.path() };
        let Some((effect, used)) = case.judge(&rules) else {
            // A secret must not reach the file, or the card, by way of a rule.
            let proposed = Some(case.propose())
                .filter(|rules| rules.iter().all(|rule| redact(&rule.pattern) == rule.pattern));
            request.rules = proposed.unwrap_or_default();
            return Ok(None);
        };
        let (kind, note) =
            (if effect == Effect::Deny { ChoiceKind::Deny } else { ChoiceKind::AllowOnce }, describe(used));
        Ok(request.choices.iter().find(|choice| choice.kind == kind).map(|choice| RuleDecision {
            verdict: Verdict {
                choice: choice.id.clone(),
                reason: if effect == Effect::Deny {
                    format!("The user's rule {note} denies this.")
                } else {
                    String::new()
                },
                ..Verdict::default()
            },
            decision: Decision {
                by: Some("rule".to_owned()),
                note: Some(note),
                ..Decision::new(&request.id, Outcome::of(kind, false), now)
            },
        }))
    }

    /// Answers the request in the record `seq`, if that is the one that waits.
    pub(super) fn enforce(
        &mut self,
        seat: &AgentRef,
        seq: u64,
        ruling: RuleDecision,
    ) -> rusqlite::Result<()> {
        let RuleDecision { decision, verdict } = ruling;
        let sql = "SELECT 1 FROM approvals WHERE room = ?1 AND id = ?2 AND seq = ?3";
        if !self.db.prepare_cached(sql)?.exists(params![seat.room.0, decision.approval, seq])? {
            return Ok(());
        }
        let now = decision.at;
        self.settle(seat, decision, Some(verdict), now)
    }

    /// The writer changes the file, so that two changes never cross.
    pub(crate) fn change_rules(&self, added: &[Rule], removed: &[Rule]) -> Result<RuleBook, Error> {
        added.iter().try_for_each(check)?;
        let mut book = self.home.rules()?;
        book.rules.retain(|rule| !removed.contains(rule));
        for rule in added {
            book.rules.extend((!book.rules.contains(rule)).then(|| rule.clone()));
        }
        self.home.store_rules(book.rules.clone())?;
        Ok(book)
    }
}

pub(super) fn describe<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> String {
    let mut rules: Vec<_> = rules.into_iter().map(Rule::to_string).collect();
    rules.dedup();
    redact(&rules.join(", ")).into_owned()
}

/// What adding `new` to `saved` would have changed for past requests, as they are stored: with their secrets masked.
pub(crate) fn preview(
    db: &Connection,
    saved: &[Rule],
    new: &[Rule],
    data_folder: &Path,
) -> Result<Preview, Error> {
    new.iter().try_for_each(check)?;
    let (all, mut preview) = ([saved, new].concat(), Preview::default());
    let mut rooms = db
        .prepare_cached("SELECT number, repository FROM rooms WHERE owner = ?1 AND repository IS NOT NULL")?;
    let mut asked =
        db.prepare_cached("SELECT frame -> '$.call.approval' FROM records WHERE room = ?1 AND seq = ?2")?;
    for row in rooms.query_map([Owner::HOST.0], |row| <(i64, String)>::try_from(row))? {
        let (room, repository) = row?;
        if !new.iter().any(|rule| is_same_repository(&rule.repository, &repository)) {
            continue;
        }
        let rest = "room = ?1 AND asked_seq IS NOT NULL ORDER BY asked_seq DESC LIMIT ?2";
        for ledger::Entry { deed, notes } in ledger::select(db, rest, params![room, PREVIEWED])? {
            preview.considered += 1;
            let Json::<Approval>(request) =
                asked.query_row(params![room, notes.asked_seq], |row| row.get(0))?;
            let is_local = is_local(db, &AgentRef { room: RoomNumber(room), agent: deed.agent.clone() })?;
            let case =
                Case { tool: &deed.name, request: &request, repository: &repository, is_local, data_folder };
            let Some((effect, _)) =
                case.judge(&all).filter(|(_, used)| used.iter().any(|rule| new.contains(rule)))
            else {
                continue;
            };
            let was_denied = deed.state == CallState::Denied;
            let was_allowed = matches!(notes.outcome, Some(Outcome::Allowed | Outcome::AlwaysAllowed));
            let is_opposite = if effect == Effect::Allow { was_denied } else { was_allowed };
            if is_opposite { &mut preview.contradicted } else { &mut preview.agreed }.push(deed);
        }
    }
    Ok(preview)
}
