//! The command palette.

use autopilot_model::modals::ModalMessage;
use autopilot_model::modals::palette::{LIST, Message, Palette};
use autopilot_text::plain::plain;
use wgpui::{Edges, Field, Id, LazyRow, List, column, list, text};

use crate::theme::{size, space};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{choice_row, compact_field, dialog_within, text_field};

const WIDTH: f32 = 560.0;
const VISIBLE_ITEMS: usize = 9;

pub(super) fn view<'a>(palette: &'a Palette, cx: ViewContext<'a>) -> Element<'a> {
    let look = cx.look;
    let theme = look.theme;
    let field = Field {
        on_recall: Some(Message::MoveSelection),
        ..text_field(
            &palette.query,
            "Type a command, a task or a room",
            Message::QueryChanged,
            Message::RunSelected,
            theme,
        )
    };
    let items = cx.model.palette_items(palette);
    let height = items.len().clamp(1, VISIBLE_ITEMS) as f32 * look.target(size::ROW);
    let rows = List::from_fn(items.len(), move |index| {
        let label = plain(&items[index].label).into_owned();
        let detail = items[index].detail.clone();
        LazyRow::new(
            ItemRow { index, label, detail, is_selected: index == palette.selected, look },
            ItemRow::view,
        )
    });
    let content = column()
        .shrink()
        .gap(space::S)
        .padding(Edges::all(space::S))
        .child(compact_field(Id::new("palette"), "Command", field, look))
        .child(column().height(height).shrink().child(list(Id::new(LIST), rows)))
        .map(|message| ModalMessage::Palette(message).into());
    dialog_within(WIDTH, "Commands", ModalMessage::Close, [content], cx.viewport(), look)
}

#[derive(Hash)]
struct ItemRow {
    index: usize,
    label: String,
    detail: Option<String>,
    is_selected: bool,
    look: Look,
}

impl ItemRow {
    fn view(self) -> Element<'static, Message> {
        let Self { index, label, detail, is_selected, look } = self;
        choice_row(&label, is_selected, Message::Run(index), look.theme)
            .height(look.target(size::ROW))
            .padding(Edges { left: space::S, right: space::L, ..Edges::ZERO })
            .gap(space::S)
            .child(text(label, look.theme.control()).ellipsis())
            .child(text(detail.unwrap_or_default(), look.theme.metadata()).ellipsis().grow())
            .children((is_selected && !look.is_narrow).then(|| text("Enter", look.theme.metadata())))
    }
}
