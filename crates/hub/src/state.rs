//! What all routes share.

use std::ops::Deref;
use std::sync::Arc;

use tokio::sync::{Notify, watch};

use crate::address::Address;
use crate::connections::Connections;
use crate::data_dir::DataDir;
use crate::eraser::Eraser;
use crate::explore::Explorer;
use crate::fonts::FallbackFonts;
use crate::host::NativeHost;
use crate::import::{Importer, LiveCosts};
use crate::launcher::Launcher;
use crate::lifetime::Lifetime;
use crate::push_sender::PushSender;
use crate::rate::RateLimit;
use crate::review::Reviews;
use crate::store::Store;
use crate::tasks::Tasks;
use crate::tickets::Tickets;
use crate::web::WebClient;

pub(crate) struct Services {
    pub address: Address,
    pub connections: Connections,
    pub data_dir: DataDir,
    pub eraser: Eraser,
    pub event_rate: RateLimit,
    pub explorer: Explorer,
    pub fonts: FallbackFonts,
    pub host: NativeHost,
    pub importer: Importer,
    pub launcher: Launcher,
    pub lifetime: Lifetime,
    pub live_costs: LiveCosts,
    pub push: PushSender,
    /// Wakes the maintenance.
    pub retention_changed: Notify,
    pub reviews: Reviews,
    /// How many windows and pages are open on which a request could be answered.
    pub screens: watch::Sender<usize>,
    pub store: Store,
    pub tasks: Tasks,
    pub tickets: Tickets,
    pub web: WebClient,
}

/// A type of this crate's own, so that extractors can be implemented for `hub-core`'s types.
#[derive(Clone)]
pub(crate) struct AppState(Arc<Services>);

impl AppState {
    pub(crate) fn new(services: Services) -> Self {
        Self(Arc::new(services))
    }
}

impl Deref for AppState {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.0
    }
}
