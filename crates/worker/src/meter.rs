//! Counts what Cloudflare would bill, for the benchmark. The counts are of one isolate, which in workerd is all.

use std::cell::Cell;

use serde::Serialize;

const PAGE_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Counts {
    pub worker_requests: u64,
    /// Alarms are among them.
    pub object_requests: u64,
    pub socket_messages: u64,
    /// Each alarm that is set counts as one.
    pub object_rows_written: u64,
    pub d1_queries: u64,
    pub d1_rows_written: u64,
    /// The module's memory, which never shrinks.
    pub memory_bytes: usize,
}

thread_local! {
    static COUNTS: Cell<Counts> = Cell::default();
}

pub(crate) fn count(add: impl FnOnce(&mut Counts)) {
    let mut counts = COUNTS.get();
    add(&mut counts);
    COUNTS.set(counts);
}

pub(crate) fn read() -> Counts {
    Counts { memory_bytes: core::arch::wasm32::memory_size::<0>() * PAGE_BYTES, ..COUNTS.get() }
}
