mod identity;
mod page;
pub(crate) mod support;
mod tasks;
