//! What the client asks of its hub about notified devices.

use crate::push::Subscription;

/// Each is answered by a [`Reply::Push`](super::Reply::Push).
#[derive(Clone, Debug, PartialEq)]
pub enum PushRequest {
    Setup,
    Subscribe(Subscription),
    RemoveDevice(u64),
}
