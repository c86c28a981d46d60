use autopilot_protocol::inquiry::InquiryEvent;
use futures::SinkExt;
use futures::channel::mpsc::Sender;

/// Sends an inquiry's events, whether or not anybody still listens.
pub(super) struct Reporter(Sender<InquiryEvent>);

impl Reporter {
    pub(super) fn new(events: Sender<InquiryEvent>) -> Self {
        Self(events)
    }

    pub(super) async fn send(&mut self, event: InquiryEvent) {
        let _ = self.0.send(event).await;
    }

    pub(super) async fn step(&mut self, text: String) {
        self.send(InquiryEvent::Step(text)).await;
    }

    pub(super) async fn remark(&mut self, text: String) {
        self.send(InquiryEvent::Remark(text)).await;
    }
}
