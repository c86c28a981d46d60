//! Requests that wait for a person. There is one writer, so the first answer wins.

use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::{Approval, ChoiceKind, Decision, Outcome, Verdict};
use autopilot_protocol::op::CallReport;
use autopilot_protocol::room::{Invalid, NewCall};
use autopilot_protocol::tunnel::AgentCommand;
use autopilot_text::plain::first_characters;
use autopilot_text::redact::{redact, redact_string};
use rusqlite::{OptionalExtension, params};

use super::agents::AgentRef;
use super::keys::Caller;
use super::rooms::RoomNumber;
use super::{Json, Write};
use crate::error::Error;

impl Write<'_> {
    /// Notes the request in the record `seq`, unless its id is taken: what a card shows is never swapped.
    pub(super) fn open_approval(
        &self,
        seat: &AgentRef,
        report: &CallReport,
        id: &str,
        seq: u64,
    ) -> rusqlite::Result<bool> {
        let sql = "INSERT OR IGNORE INTO approvals (room, id, agent, run_id, call_id, seq) VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        Ok(self.db.prepare_cached(sql)?.execute(params![
            seat.room.0,
            id,
            seat.agent,
            report.run_id,
            report.id,
            seq
        ])? > 0)
    }

    /// Stores an operator's answer, and passes it on to the agent.
    pub(crate) fn decide(
        &mut self,
        room: RoomNumber,
        id: &str,
        mut verdict: Verdict,
        caller: &Caller,
        now: Timestamp,
    ) -> Result<Decision, Error> {
        let sql = "SELECT agent, frame -> '$.call.approval' FROM approvals JOIN records USING (room, seq) WHERE room = ?1 AND id = ?2";
        let asked = self
            .db
            .query_row(sql, params![room.0, id], |row| <(String, Json<Approval>)>::try_from(row))
            .optional()?;
        let (agent, Json(approval)) = asked.ok_or(Error::Conflict(
            "This request is not waiting any more: it was answered or withdrawn first.",
        ))?;
        let choice = approval.choices.iter().find(|choice| choice.id == verdict.choice);
        let choice =
            choice.ok_or_else(|| Invalid::new("choice", "must be the id of one of the request's choices"))?;
        verdict
            .answers
            .values_mut()
            .map(|answer| &mut answer.text)
            .chain([&mut verdict.reason])
            .for_each(redact_string);
        let rules = std::mem::take(&mut verdict.rules);
        let kind = match choice.kind {
            kind if rules.is_empty() => kind,
            ChoiceKind::AllowOnce => {
                caller.require_host()?;
                self.change_rules(&rules, &[])?;
                ChoiceKind::AllowAlways
            }
            _ => return Err(Invalid::new("rules", "go only with the choice that allows once").into()),
        };
        let note = match kind {
            _ if !rules.is_empty() => super::rulings::describe(&rules),
            ChoiceKind::Deny => verdict.reason.trim().to_owned(),
            ChoiceKind::AllowAlways => choice.label.clone(),
            ChoiceKind::AllowOnce => {
                let answers =
                    approval.questions.iter().filter_map(|question| verdict.answers.get(&question.id));
                answers.map(|answer| answer.words()).collect::<Vec<_>>().join("; ")
            }
        };
        let by = Some(first_characters(verdict.by.trim(), 200))
            .filter(|name| !name.is_empty())
            .unwrap_or("an operator");
        let decision = Decision {
            by: Some(redact(by).into_owned()),
            key_id: Some(caller.key_id.clone()),
            note: Some(note).filter(|note| !note.is_empty()),
            ..Decision::new(id, Outcome::of(kind, !approval.questions.is_empty()), now)
        };
        self.settle(&AgentRef { room, agent }, decision.clone(), Some(verdict), now)?;
        Ok(decision)
    }

    /// Takes back one of an agent's requests, or all of them.
    pub(crate) fn withdraw(
        &mut self,
        seat: &AgentRef,
        id: Option<&str>,
        reason: &str,
        now: Timestamp,
    ) -> rusqlite::Result<()> {
        let sql = "SELECT id FROM approvals WHERE room = ?1 AND agent = ?2 AND id = coalesce(?3, id)";
        let ids = self
            .db
            .prepare_cached(sql)?
            .query_map(params![seat.room.0, seat.agent, id], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        self.withdraw_each(seat, ids, reason, now)
    }

    /// Takes back the requests of a call that has ended.
    pub(super) fn withdraw_from_call(
        &mut self,
        seat: &AgentRef,
        call: &CallReport,
        now: Timestamp,
    ) -> rusqlite::Result<()> {
        let sql = "SELECT id FROM approvals WHERE room = ?1 AND agent = ?2 AND run_id = ?3 AND call_id = ?4";
        let parameters = params![seat.room.0, seat.agent, call.run_id, call.id];
        let ids = self
            .db
            .prepare_cached(sql)?
            .query_map(parameters, |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        self.withdraw_each(seat, ids, "It was not answered here.", now)
    }

    fn withdraw_each(
        &mut self,
        seat: &AgentRef,
        ids: Vec<String>,
        reason: &str,
        now: Timestamp,
    ) -> rusqlite::Result<()> {
        let withdrawn =
            |id| Decision { note: Some(reason.to_owned()), ..Decision::new(id, Outcome::Withdrawn, now) };
        ids.into_iter().try_for_each(|id| self.settle(seat, withdrawn(id), None, now))
    }

    pub(super) fn settle(
        &mut self,
        seat: &AgentRef,
        decision: Decision,
        verdict: Option<Verdict>,
        now: Timestamp,
    ) -> rusqlite::Result<()> {
        let sql = "DELETE FROM approvals WHERE room = ?1 AND id = ?2 RETURNING run_id, call_id";
        let (run_id, id) =
            self.db.query_row(sql, params![seat.room.0, decision.approval], |row| row.try_into())?;
        self.changes.push(super::Change::Settled {
            approval: decision.approval.clone(),
            verdict: verdict.clone().map(Into::into),
        });
        self.order(seat, &AgentCommand::Settle { approval: decision.approval.clone(), verdict }, None)?;
        let report = CallReport {
            id,
            run_id,
            state: decision.outcome.state(),
            decision: Some(decision),
            ..CallReport::default()
        };
        let record = self.track_call(
            seat.room,
            NewCall { agent: seat.agent.clone(), color: None, report },
            true,
            now,
        )?;
        self.keep(seat.room, record, None).map(drop)
    }
}
