//! Fixed inputs that the native and the browser tests draw.

mod basics;
mod checkout;
pub mod cost;
pub mod fleet;
pub mod history;
mod inbox;
mod review;
pub mod rules;
mod screens;
mod side_by_side;
mod widgets;
mod workspace;

pub use basics::{
    DRAWN, GALLERY_SCENE, START, VIEWPORT, add_to_overlay, call, empty_overlay, gallery, in_room, room_id,
    say,
};
pub use checkout::{SampleCheckout, SampleFile, object};
pub use review::{REVIEWED_TASK, review, review_screens, reviewed_task};
pub use screens::{RICH_REPLY, room, screens};
pub use side_by_side::SideBySide;
pub use widgets::Widgets;
pub use workspace::SampleHub;
