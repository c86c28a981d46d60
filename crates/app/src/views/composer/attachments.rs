//! The images that will go with a draft.

use autopilot_model::composer::{Attachment, Attachments, ComposerMessage};
use autopilot_model::stores::pictures::{Detail, PictureRef};
use wgpui::{Edges, Id, Role, column, row};

use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, ViewContext};
use crate::widgets::picture::thumbnail;
use crate::widgets::{Button, error_notice};

pub(super) fn view(
    attachments: &Attachments,
    cx: ViewContext<'_>,
) -> Option<Element<'static, ComposerMessage>> {
    let theme = cx.look.theme;
    let refusal = attachments.refusal().map(|refusal| error_notice(refusal, theme.metadata(), theme));
    let tiles = attachments.images().iter().map(|attached| tile(attached, cx));
    // One line, since a phone's keyboard leaves little room above it.
    let strip = (!attachments.images().is_empty())
        .then(|| row().scroll_sideways(Id::new("attachments")).child(row().gap(space::S).children(tiles)));
    (refusal.is_some() || strip.is_some())
        .then(|| column().key("attachments").gap(space::S).children(refusal).children(strip))
}

fn tile(Attachment { name, image }: &Attachment, cx: ViewContext<'_>) -> Element<'static, ComposerMessage> {
    let theme = cx.look.theme;
    let picture = cx.model.stores.pictures.get(PictureRef::new(None, image, Detail::Thumbnail));
    let remove = Button::new(format!("Remove {name}"), ComposerMessage::RemoveImage(image.id.clone()));
    row()
        .key(&image.id)
        .align_start()
        .padding(Edges::all(space::XS))
        .gap(space::XS)
        .radius(radius::CONTROL)
        .background(theme.raised)
        .border(Edges::all(1.0), theme.hairline)
        .child(thumbnail(picture, size::ATTACHMENT, theme).role(Role::Image).label(name))
        .child(remove.icon_only(Icon::Cross).view(cx.look))
}
