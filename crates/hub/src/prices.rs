//! The prices that the hub goes by: the shipped table, with the user's `prices.json` over it.

use std::sync::Arc;

use autopilot_hub_core::prices::PriceTable;
use autopilot_protocol::usage::PriceSource;
use parking_lot::Mutex;

use crate::data_dir::DataDir;

#[derive(Clone)]
pub(crate) struct Prices {
    data_dir: DataDir,
    table: Arc<Mutex<Arc<PriceTable>>>,
}

impl Prices {
    pub(crate) fn new(data_dir: DataDir) -> Self {
        let table = Arc::new(PriceTable::new(data_dir.prices().unwrap_or_default()));
        Self { data_dir, table: Arc::new(Mutex::new(table)) }
    }

    pub(crate) fn table(&self) -> Arc<PriceTable> {
        Arc::clone(&self.table.lock())
    }

    /// Reads the user's file again. One with a mistake counts as none.
    pub(crate) fn reload(&self) -> PriceSource {
        let own = self.data_dir.prices();
        let problem = own.as_ref().err().map(|error| format!("The hub {error}."));
        let table = PriceTable::new(own.unwrap_or_default());
        let file = Some(self.data_dir.prices_file().display().to_string());
        let source = PriceSource { as_of: table.as_of.clone(), credit: table.credit.clone(), file, problem };
        *self.table.lock() = Arc::new(table);
        source
    }
}
