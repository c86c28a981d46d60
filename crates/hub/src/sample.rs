//! A sample team for `autopilot demo`. Its past is stored as any agent's updates are, and its present comes
//! through real tunnels. Nothing that it claims to run is run.

mod past;
mod present;
mod script;

pub(crate) use past::store_past;
pub(crate) use present::drive;
