//! What both overlays are: a pane over a dimmed view, which fades in and out.

use autopilot_model::Message;
use autopilot_model::overlay::Visibility;
use wgpui::{Edges, Fade, Rect, Size, Time, Weight, text};

use crate::icon::Icon;
use crate::theme::{CLOSING, OPENING, space};
use crate::view::{Element, ViewContext};
use crate::widgets::{Button, backdrop, header, pane};

const TOP: f32 = 60.0;

pub(crate) struct Frame<'a> {
    pub title: &'a str,
    pub widest: f32,
    pub visibility: Visibility,
    pub close: Message,
}

pub(super) fn bounds(viewport: Size, widest: f32) -> Rect {
    let width = (viewport.width - 2.0 * space::S).clamp(0.0, widest);
    // A small screen has no height to spare for symmetry.
    let bottom = if width < widest || viewport.height < 8.0 * TOP { space::S } else { TOP };
    Rect::new(((viewport.width - width) / 2.0).round(), TOP, width, (viewport.height - TOP - bottom).max(0.0))
}

impl Frame<'_> {
    /// The backdrop and the pane, unless they are hidden and have faded out.
    /// `lead` goes before the title and `details` after it.
    pub(crate) fn view<'a>(
        self,
        lead: Element<'a>,
        details: impl IntoIterator<Item = Element<'a>>,
        content: impl IntoIterator<Item = Element<'a>>,
        cx: ViewContext<'_>,
    ) -> Option<Element<'a>> {
        let look = cx.look;
        let theme = look.theme;
        let entering = self.visibility.is_visible;
        let start = Time(self.visibility.toggled_at.0);
        let fade = Fade { entering, start, duration: if entering { OPENING } else { CLOSING }, shift: 0.0 };
        let gone_at = (!entering).then_some(start + CLOSING);
        if gone_at.is_some_and(|gone_at| cx.now >= gone_at) {
            return None;
        }
        let bar = header(look)
            .child(lead)
            .child(text(self.title, theme.prose().weight(Weight::Semibold)).main_heading())
            .children(details)
            .child(Button::new("Close", self.close.clone()).icon_only(Icon::Cross).view(look));
        let bounds = bounds(cx.viewport(), self.widest);
        let pane = pane(self.title, theme)
            .at(bounds.origin())
            .width(bounds.width)
            .height(bounds.height)
            .padding(Edges { bottom: 1.0, ..Edges::ZERO })
            .fade(Fade { shift: space::XS, ..fade })
            .child(bar)
            .children(content);
        Some(
            backdrop(self.close, theme)
                .key(("overlay", self.widest as u32))
                .fade(fade)
                .expires(gone_at)
                .child(pane),
        )
    }
}
