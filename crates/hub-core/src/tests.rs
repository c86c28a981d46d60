//! These all run on [`strict::StrictDatabase`], so each also shows that its SQL would run in a Durable Object.

mod actions;
mod collisions;
mod deliveries;
mod evidence;
mod fixture;
mod images;
mod imports;
mod inbox;
mod ledger;
mod migrations;
mod posts;
mod publishing;
mod purge;
mod push;
mod queue;
mod reports;
mod retention;
mod runners;
mod search;
mod sessions;
mod strict;
mod task_list;
mod tasks;
