//! What view functions take and return.

use std::hash::{Hash, Hasher};

use autopilot_model::stores::preferences::Pane;
use autopilot_model::{Message, Model};
use autopilot_protocol::Timestamp;
use autopilot_protocol::ids::BackendId;
use wgpui::{Context, Environment, Size, Time};

use crate::theme::{Theme, size};

pub(crate) type Element<'a, M = Message> = wgpui::Element<'a, M>;

#[derive(Clone, Copy)]
pub(crate) struct ViewContext<'a> {
    pub model: &'a Model,
    pub look: Look,
    pub environment: Environment,
    pub now: Time,
}

impl<'a> ViewContext<'a> {
    pub(crate) fn new(model: &'a Model, context: &Context) -> Self {
        let theme = Theme::choose(model.appearance(), &context.environment);
        let look = Look::new(theme, model.stores.calendar.offset_at(Timestamp(context.now.0)), context);
        Self { model, look, environment: context.environment, now: context.now }
    }

    pub(crate) fn viewport(self) -> Size {
        self.environment.viewport
    }

    /// The width that the sidebar leaves to the screen.
    pub(crate) fn screen_width(self) -> f32 {
        self.viewport().width - sidebar_width(self.model, self.viewport())
    }

    /// The present on the client's clock.
    pub(crate) fn timestamp(self) -> Timestamp {
        Timestamp(self.now.0)
    }

    /// The present on a backend's clock.
    pub(crate) fn time_on(self, backend: &BackendId) -> Timestamp {
        self.model.stores.backends.time_on(backend, self.timestamp())
    }
}

pub(crate) const NARROWEST_SIDEBAR: f32 = 200.0;
/// The least that the sidebar leaves to the screen.
pub(crate) const NARROWEST_SCREEN: f32 = 440.0;

pub(crate) const NARROWEST_DETAILS: f32 = 320.0;

/// Whether a task's screen can have a pane beside its conversation.
pub(crate) fn has_room_for_details(model: &Model, viewport: Size) -> bool {
    viewport.width - sidebar_width(model, viewport) >= NARROWEST_SCREEN + NARROWEST_DETAILS
}

/// How much of the window's left is the sidebar's.
pub(crate) fn sidebar_width(model: &Model, viewport: Size) -> f32 {
    let pane = model.stores.preferences.pane(Pane::Sidebar);
    if pane.is_collapsed || viewport.width < size::NARROW_BELOW {
        return 0.0;
    }
    pane.width.unwrap_or(size::SIDEBAR).min(viewport.width - NARROWEST_SCREEN).max(NARROWEST_SIDEBAR)
}

/// All that a row's look depends on besides its content, so it is part of every row's data.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Look {
    pub theme: &'static Theme,
    pub is_narrow: bool,
    utc_offset: i64,
    /// The user's present day, counted from the epoch.
    today: i64,
}

impl Look {
    pub(crate) fn new(theme: &'static Theme, utc_offset: i64, context: &Context) -> Self {
        let is_narrow = context.environment.viewport.width < size::NARROW_BELOW;
        Self { theme, is_narrow, utc_offset, today: day(Timestamp(context.now.0).shifted(utc_offset)) }
    }

    /// `height`, or a finger's on a narrow screen.
    pub(crate) fn target(self, height: f32) -> f32 {
        if self.is_narrow { size::TOUCH } else { height }
    }

    /// A moment in the user's time zone, with its date unless that is today.
    pub(crate) fn clock(self, moment: Timestamp) -> String {
        let local = self.local(moment);
        local.format(if day(local) == self.today { "%H:%M" } else { "%b %-d, %H:%M" })
    }

    /// The same, to the second.
    pub(crate) fn precise_clock(self, moment: Timestamp) -> String {
        self.clock(moment) + &moment.format(":%S")
    }

    /// The moment at which a clock in UTC reads as the user's does at `moment`.
    pub(crate) fn local(self, moment: Timestamp) -> Timestamp {
        moment.shifted(self.utc_offset)
    }
}

fn day(moment: Timestamp) -> i64 {
    moment.0.div_euclid(Timestamp::DAY)
}

/// A length in a row's data, which must be hashable.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pixels(pub f32);

impl Hash for Pixels {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.to_bits().hash(hasher);
    }
}

/// A large value in a row's data, with a hash that was worked out when the value was made.
#[derive(Clone, Copy)]
pub(crate) struct Prehashed<T>(pub T, pub u64);

impl<T> Hash for Prehashed<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.1.hash(hasher);
    }
}
