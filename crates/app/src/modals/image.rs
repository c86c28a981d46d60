//! One image, as large as the window allows.

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::image::ImageViewer;
use autopilot_model::stores::pictures::{Detail, Picture};
use wgpui::{Edges, Fit, Role, Weight, column, image, text};

use crate::icon::Icon;
use crate::theme::space;
use crate::view::{Element, ViewContext};
use crate::widgets::picture::pixels_of;
use crate::widgets::{Button, backdrop, error_notice, header, pane, spacer};

const TITLE: &str = "Image";

pub(super) fn view<'a>(viewer: &'a ImageViewer, cx: ViewContext<'a>) -> Element<'a> {
    let look = cx.look;
    let theme = look.theme;
    let picture = cx.model.stores.pictures.get(viewer.picture(Detail::Full));
    let content = column().grow().center().padding(Edges::all(space::S));
    let content = match (pixels_of(picture), picture) {
        (Some(pixels), _) => content.child(image(pixels, TITLE).fit(Fit::ScaleDown).grow()),
        (None, Some(Picture::Failed(cause))) => {
            let message = format!("Cannot show this image: {cause}");
            content.align_stretch().child(error_notice(&message, theme.control(), theme))
        }
        (None, _) => content.child(text("Loading…", theme.metadata()).role(Role::Status)),
    };
    let bar = header(look)
        .child(text(TITLE, theme.prose().weight(Weight::Semibold)).main_heading())
        .child(spacer())
        .child(Button::new("Close", ModalMessage::Close).icon_only(Icon::Cross).view(look));
    let margin = if look.is_narrow { space::S } else { space::XL };
    let pane = pane(TITLE, theme).grow().clip().child(bar).child(content);
    backdrop(ModalMessage::Close.into(), theme).key(TITLE).padding(Edges::all(margin)).child(pane)
}
