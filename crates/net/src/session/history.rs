//! Serves the client's requests about a hub's history as a whole.

use autopilot_protocol::api_error::ApiError;
use autopilot_protocol::client::{HistoryReply, HistoryRequest};

use super::context::RequestContext;
use crate::backoff::retry_transient;

impl RequestContext {
    pub(super) async fn serve_history_request(&self, request: HistoryRequest) -> HistoryReply {
        let hub = &self.hub;
        match request {
            HistoryRequest::Search(backend, query) => {
                let results = async { self.client(&backend).await?.search(&query).await }.await;
                HistoryReply::Search(backend, query, results.map_err(ApiError::from))
            }
            HistoryRequest::Usage(query) => {
                let report = hub.usage(&query).await.map(Box::new);
                HistoryReply::Usage(query, report.map_err(ApiError::from))
            }
            HistoryRequest::ImportOffer => {
                HistoryReply::ImportOffer(hub.import_offer().await.map_err(ApiError::from))
            }
            HistoryRequest::StartImport => {
                HistoryReply::StartImport(hub.start_import().await.map_err(ApiError::from))
            }
            HistoryRequest::ImportRun => {
                HistoryReply::ImportRun(retry_transient(|| hub.import_run()).await.map_err(ApiError::from))
            }
            HistoryRequest::StopImport => {
                HistoryReply::StopImport(hub.stop_import().await.map_err(ApiError::from))
            }
            HistoryRequest::Storage => HistoryReply::Storage(hub.storage().await.map_err(ApiError::from)),
            HistoryRequest::SetRetention(retention) => {
                HistoryReply::SetRetention(hub.set_retention(retention).await.map_err(ApiError::from))
            }
        }
    }
}
