//! Keeps each row's cost in step with the totals around it, and with the prices.

use std::collections::BTreeMap;

use autopilot_domain::usage::share_out;
use autopilot_protocol::Timestamp;

use crate::error::Result;
use crate::ids::TaskNumber;
use crate::prices::PriceTable;
use crate::sql::Database;
use crate::tables;
use crate::tables::preferences::Preference;
use crate::transaction::Transaction;

/// The tasks whose rows have changed, each with the time of its earliest change.
#[derive(Default)]
pub(super) struct Unsettled(BTreeMap<TaskNumber, Timestamp>);

impl Unsettled {
    pub(super) fn add(&mut self, task: TaskNumber, at: Timestamp) {
        let earliest = self.0.entry(task).or_insert(at);
        *earliest = at.min(*earliest);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Shares the totals out afresh. A fork's total includes its parent's requests, so their new shares change its own.
    pub(super) fn settle(mut self, db: &dyn Database) -> Result<()> {
        // Forks cannot descend from each other in a circle, but made-up ids could say so.
        const ROUNDS: usize = 32;
        for _ in 0..ROUNDS {
            for (task, from) in std::mem::take(&mut self.0) {
                self.settle_task(db, task, from)?;
            }
        }
        Ok(())
    }

    fn settle_task(&mut self, db: &dyn Database, task: TaskNumber, from: Timestamp) -> Result<()> {
        if !tables::costs::has_total_from(db, task, from)? {
            return Ok(());
        }
        let (after, earlier) = tables::costs::total_before(db, task, from)?.unzip();
        let rows = tables::costs::bill(db, task, after)?;
        let lines: Vec<_> = rows.iter().map(|row| row.line).collect();
        let mut is_estimate = false;
        for (row, share) in rows.iter().zip(share_out(&lines, earlier.unwrap_or_default())).rev() {
            if row.line.total.is_some() {
                is_estimate = row.is_estimate;
            }
            if row.is_copy || row.share_usd == share {
                continue;
            }
            tables::costs::set_share(db, row.number, share, is_estimate)?;
            let Some(request) = &row.request else { continue };
            for copy in tables::costs::listings(db, request)?.into_iter().filter(|listing| listing.is_copy) {
                self.add(copy.task, copy.at);
            }
        }
        Ok(())
    }
}

/// Whether the rows have these prices.
pub fn has_prices(db: &dyn Database, prices: &PriceTable) -> Result<bool> {
    Ok(tables::preferences::get(db, Preference::Prices)? == Some(prices.fingerprint()))
}

/// Gives every row its list price anew, if the prices are not those that the rows have.
pub fn reprice(tx: &Transaction) -> Result<()> {
    let prices = tx.host.prices();
    if has_prices(tx.db, &prices)? {
        return Ok(());
    }
    let mut unsettled = Unsettled::default();
    let mut after = 0;
    loop {
        let rows = tables::costs::priced_after(tx.db, after)?;
        let Some(last) = rows.last() else { break };
        after = last.number;
        for row in rows {
            let list_usd = match row.hour_cache {
                Some(hour_cache) => prices.of_request(&row.model, row.tokens, hour_cache),
                None => prices.of_sum(&row.model, row.tokens),
            };
            if list_usd != row.list_usd {
                tables::costs::set_list_price(tx.db, row.number, list_usd)?;
                unsettled.add(row.task, row.at);
            }
        }
    }
    unsettled.settle(tx.db)?;
    tables::preferences::set(tx.db, Preference::Prices, &prices.fingerprint())
}
