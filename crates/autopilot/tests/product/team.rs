//! What only the team hub has, in real workerd. The tests under `on_both_hubs!` cover what it shares.

mod asks;
mod limits;
mod page;
mod publishing;
mod sign_in;
mod support;
