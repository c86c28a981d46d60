//! Why a file cannot be replayed.

use autopilot_agents::programs;
use autopilot_protocol::room::ExportHeader;

/// The most bytes of one line, and of a format that is read whole.
pub(super) const BUFFER_LIMIT: usize = 64 * 1024 * 1024;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordingError {
    /// No line is of a known format.
    #[error(
        "it is not a recording that this version reads. Give JSON Lines, one object a line: a transcript or \
         the hook payloads of {}, the traffic of an ACP agent, a Supervisor or a Rooms worker, or the output \
         of `autopilot export`",
        readable_programs()
    )]
    Unrecognised,
    #[error("it is a JSON document that is cut short or damaged ({0}). Export it again, straight to a file")]
    BadDocument(String),
    #[error("its first line is not an export's header ({0}). Export the room again")]
    BadHeader(String),
    #[error(
        "its line {0} is longer than {limit} MiB, which is the limit. Take that line out",
        limit = BUFFER_LIMIT >> 20
    )]
    LineTooLong(usize),
    /// It is large, and of no format that is read bit by bit.
    #[error("it is no transcript or export, and any other recording may have up to {} MiB", BUFFER_LIMIT >> 20)]
    TrafficTooLong,
    /// An export from a later release.
    #[error(
        "it is an export of format {0}, and this version reads up to {newest}. Update Autopilot",
        newest = ExportHeader::VERSION
    )]
    TooNew(u32),
}

fn readable_programs() -> String {
    let readable =
        programs::ALL.iter().filter(|program| program.hooks().is_some() || program.history().is_some());
    readable.map(|program| program.title()).collect::<Vec<_>>().join(" or ")
}
