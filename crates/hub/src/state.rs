//! What all routes share.

use std::sync::Arc;

use autopilot_hub_api::challenges::Challenges;
use autopilot_hub_api::hosts::Api;
use autopilot_hub_api::rate::RateLimit;
use autopilot_hub_api::tickets::Tickets;
use tokio::sync::{Notify, Semaphore, watch};

use crate::address::Address;
use crate::connections::Connections;
use crate::copies::Copies;
use crate::data_dir::DataDir;
use crate::eraser::Eraser;
use crate::explore::Explorer;
use crate::fonts::FallbackFonts;
use crate::host::NativeHost;
use crate::import::{Importer, LiveCosts};
use crate::launcher::Launcher;
use crate::lifetime::Lifetime;
use crate::offers::Offers;
use crate::publications::Publications;
use crate::push_sender::PushSender;
use crate::review::Reviews;
use crate::store::Store;
use crate::tasks::Tasks;
use crate::web::WebClient;

pub(crate) struct Services {
    pub address: Address,
    pub challenges: Challenges,
    pub connections: Connections,
    pub copies: Copies,
    pub data_dir: DataDir,
    pub eraser: Eraser,
    pub event_rate: RateLimit,
    pub explorer: Explorer,
    pub fonts: FallbackFonts,
    pub host: NativeHost,
    pub importer: Importer,
    pub large_bodies: Arc<Semaphore>,
    pub launcher: Launcher,
    pub lifetime: Lifetime,
    pub live_costs: LiveCosts,
    pub offers: Offers,
    pub publications: Publications,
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

pub(crate) type AppState = Api<Services>;
