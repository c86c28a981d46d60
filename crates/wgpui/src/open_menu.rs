//! A context menu that is open: where it goes, what it shows, and the order of its items.

use accesskit::Role;

use crate::element::{Element, column, row, scroll_box, text};
use crate::geometry::{Edges, Rect, Size};
use crate::id::{Id, fingerprint};
use crate::input::Key;
use crate::interaction::Interaction;
use crate::menu::{MenuItem, MenuStyle};
use crate::text::description::Text;
use crate::text::shaper::Shaper;
use crate::tree::Node;

/// Inside the menu, around its items.
const PADDING: f32 = 4.0;
/// Inside an item, on each side.
const ITEM_PADDING: f32 = 12.0;
/// The least room between a label and its shortcut.
const SHORTCUT_GAP: f32 = 24.0;
const SEPARATOR_HEIGHT: f32 = 9.0;
const MIN_WIDTH: f32 = 160.0;
const MAX_WIDTH: f32 = 360.0;
/// Kept between the menu and the window's edges.
const WINDOW_MARGIN: f32 = 8.0;

/// The items are a copy, so that none moves under the pointer while the application changes.
pub(crate) struct OpenMenu<Message> {
    /// The element whose menu it is.
    pub owner: Id,
    pub items: Vec<MenuItem<Message>>,
    /// The menu opens beside this: the pointer, or the focused control.
    pub anchor: Rect,
    pub is_for_touch: bool,
    /// The focus to give back.
    pub interaction_before: Interaction,
    /// `None` until the next layout.
    pub node: Option<Node<Message>>,
}

/// The scroll box that holds the items.
pub(crate) fn menu_id() -> Id {
    Id::new("wgpui context menu")
}

fn item_id(index: usize) -> Id {
    menu_id().child(("item", index))
}

impl<Message: Clone> OpenMenu<Message> {
    /// The items that can be chosen, with their ids, from the top down.
    pub(crate) fn enabled_items(&self) -> impl Iterator<Item = (Id, &MenuItem<Message>)> {
        let enabled = self.items.iter().enumerate().filter(|(_, item)| item.is_enabled);
        enabled.map(|(index, item)| (item_id(index), item))
    }

    /// The item that `key` moves to from `current`. The arrows wrap around, and a letter goes to the next
    /// item that starts with it.
    pub(crate) fn item_after_key(&self, current: Option<Id>, key: Key) -> Option<Id> {
        let mut items: Vec<_> = self.enabled_items().collect();
        if matches!(key, Key::Up | Key::End | Key::PageDown) {
            items.reverse();
        }
        if matches!(key, Key::Up | Key::Down | Key::Character(_))
            && let Some(position) = items.iter().position(|(id, _)| Some(*id) == current)
        {
            items.rotate_left(position + 1);
        }
        let found = match key {
            Key::Up | Key::Down | Key::Home | Key::End | Key::PageUp | Key::PageDown => items.first(),
            Key::Character(letter) => {
                items.iter().find(|(_, item)| item.label.to_lowercase().starts_with(letter))
            }
            _ => None,
        };
        found.map(|(id, _)| *id)
    }

    /// A modal layer that fills `window` and holds the menu.
    pub(crate) fn view(
        &self,
        style: &MenuStyle,
        window: Size,
        shaper: &mut Shaper,
    ) -> Element<'static, Message> {
        let item_height = if self.is_for_touch { style.touch_item_height } else { style.item_height };
        let mut content = column().padding(Edges::all(PADDING));
        let mut size = Size::new(MIN_WIDTH, 2.0 * PADDING);
        for (index, item) in self.items.iter().enumerate() {
            if item.starts_group && index > 0 {
                let line = row().grow().height(1.0).background(style.border);
                content = content
                    .child(row().height(SEPARATOR_HEIGHT).padding(Edges::xy(ITEM_PADDING, 0.0)).child(line));
                size.height += SEPARATOR_HEIGHT;
            }
            content = content.child(item_view(item, style).id(item_id(index)).height(item_height));
            size.height += item_height;
            size.width = size.width.max(item_width(item, style, shaper) + 2.0 * PADDING).min(MAX_WIDTH);
        }
        let rect = place(size, self.anchor, window);
        let menu = scroll_box(menu_id(), content)
            .role(Role::Menu)
            .at(rect.origin())
            .width(rect.width)
            .height(rect.height)
            .background(style.background)
            .border(Edges::all(1.0), style.border)
            .radius(style.radius)
            .shadow(style.shadow);
        column().modal().child(menu)
    }
}

fn item_view<Message: Clone>(item: &MenuItem<Message>, style: &MenuStyle) -> Element<'static, Message> {
    let color = if item.is_enabled { item.color.unwrap_or(style.text.color) } else { style.disabled };
    let keys_color = if item.is_enabled { style.muted } else { style.disabled };
    let shortcut = item.shortcut.as_ref().map(|keys| text(keys, style.text.color(keys_color)).unwrapped());
    row()
        .role(Role::MenuItem)
        .label(&item.label)
        .on_activate(item.message.clone())
        .disabled(!item.is_enabled)
        .focus_background(style.highlight)
        .radius((style.radius - PADDING).max(0.0))
        .padding(Edges::xy(ITEM_PADDING, 0.0))
        .gap(SHORTCUT_GAP)
        .child(text(&item.label, style.text.color(color)).ellipsis().grow().decorative())
        .children(shortcut.map(Element::decorative))
}

fn item_width<Message>(item: &MenuItem<Message>, style: &MenuStyle, shaper: &mut Shaper) -> f32 {
    let mut measure = |content: &str| {
        let mut text = Text::new(content.to_owned(), style.text);
        text.keep_to_one_line();
        shaper.measure(&text, fingerprint(&text), None).width
    };
    let shortcut = item.shortcut.as_deref().map_or(0.0, |keys| SHORTCUT_GAP + measure(keys));
    measure(&item.label) + shortcut + 2.0 * ITEM_PADDING
}

/// Below `anchor` and to its right where there is room, else on its other side, and always within `window`.
fn place(size: Size, anchor: Rect, window: Size) -> Rect {
    let (x, width) = place_on_axis(size.width, anchor.x, anchor.right(), window.width);
    let (y, height) = place_on_axis(size.height, anchor.bottom(), anchor.y, window.height);
    Rect::new(x, y, width, height)
}

/// The start and length of a span that starts at `start` if it fits, and otherwise ends at `flipped_end`.
fn place_on_axis(length: f32, start: f32, flipped_end: f32, window: f32) -> (f32, f32) {
    let length = length.min(window - 2.0 * WINDOW_MARGIN).max(0.0);
    let last_start = window - WINDOW_MARGIN - length;
    let flipped = flipped_end - length;
    let start = if start > last_start && flipped >= WINDOW_MARGIN { flipped } else { start };
    (start.min(last_start).max(WINDOW_MARGIN), length)
}
