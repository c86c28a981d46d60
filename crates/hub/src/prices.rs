//! The prices that the hub goes by: the shipped table, with the user's `prices.json` over it.

use std::collections::BTreeMap;
use std::sync::Arc;

use autopilot_hub_core::Result;
use autopilot_hub_core::ledger::{self, PriceTable};
use autopilot_protocol::usage::PriceSource;
use parking_lot::Mutex;

use crate::data_dir::DataDir;
use crate::store::Store;

#[derive(Clone)]
pub(crate) struct Prices {
    data_dir: DataDir,
    loaded: Arc<Mutex<Loaded>>,
}

struct Loaded {
    table: Arc<PriceTable>,
    /// Of the prices that the ledger was last given.
    applied: Option<u64>,
}

impl Prices {
    pub(crate) fn new(data_dir: DataDir) -> Self {
        let table = Arc::new(PriceTable::new(data_dir.prices().unwrap_or_default()));
        Self { data_dir, loaded: Arc::new(Mutex::new(Loaded { table, applied: None })) }
    }

    pub(crate) fn table(&self) -> Arc<PriceTable> {
        Arc::clone(&self.loaded.lock().table)
    }

    /// Reads the user's file again, and prices the ledger by it. A file with a mistake counts as none.
    pub(crate) async fn refresh(&self, store: &Store) -> Result<PriceSource> {
        let (own, problem) = match self.data_dir.prices() {
            Ok(own) => (own, None),
            Err(error) => (BTreeMap::new(), Some(format!("The hub {error}."))),
        };
        let table = Arc::new(PriceTable::new(own));
        let source = PriceSource {
            as_of: table.as_of.clone(),
            credit: table.credit.clone(),
            file: Some(self.data_dir.prices_file().display().to_string()),
            problem,
        };
        let fingerprint = Some(table.fingerprint());
        if self.loaded.lock().applied != fingerprint {
            self.loaded.lock().table = table;
            store.write(|tx| ledger::reprice(tx)).await?;
            self.loaded.lock().applied = fingerprint;
        }
        Ok(source)
    }
}
