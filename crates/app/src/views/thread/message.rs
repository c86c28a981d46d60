//! One block of a message.

use autopilot_model::ThreadMessage;
use autopilot_model::markdown::{Block, Content};
use autopilot_model::thread::{Delivery, EntryKey, Said};
use autopilot_protocol::op::Voice;
use wgpui::{Edges, Id, Role, TextStyle, Weight, column, row, text};

use crate::icon::Icon;
use crate::theme::{radius, size, space};
use crate::view::{Element, Look, Prehashed};
use crate::widgets::{icon, markdown};

#[derive(Hash)]
pub(super) struct MessageRow<'a> {
    key: EntryKey,
    /// `None` for a message with no text yet.
    block: Option<Prehashed<&'a Block>>,
    voice: Voice,
    is_stored: bool,
    is_first: bool,
    /// Only a bubble looks different at its end, so no other row changes when a block is added after it.
    ends_bubble: bool,
}

impl<'a> MessageRow<'a> {
    pub(super) fn new(said: &'a Said, key: EntryKey, row: usize) -> Self {
        let document = said.document();
        let voice = said.chat_message.voice;
        Self {
            key,
            block: document.block(row).map(|(block, hash)| Prehashed(block, hash)),
            voice,
            is_stored: said.delivery == Delivery::Stored,
            is_first: row == 0,
            ends_bubble: voice == Voice::User && row + 1 == document.block_count(),
        }
    }

    pub(super) fn view(self, look: Look) -> Element<'static, ThreadMessage> {
        let Some(Prehashed(block, _)) = self.block else { return column() };
        let theme = look.theme;
        let gap = Edges { top: if self.is_first { 0.0 } else { markdown::gap_before(block) }, ..Edges::ZERO };
        let styled =
            |style: TextStyle| markdown::block(block, style, Id::new(self.key), ThreadMessage::Copy, look);
        match self.voice {
            Voice::Assistant => column().padding(gap).child(styled(theme.prose())),
            Voice::Thinking => column()
                .border(Edges { left: 2.0, ..Edges::ZERO }, theme.hairline)
                .padding(Edges { left: space::M, ..gap })
                .children(self.is_first.then(|| text("Thinking", theme.metadata().weight(Weight::Medium))))
                .child(styled(theme.control().color(theme.faint))),
            Voice::User => {
                let top = f32::from(self.is_first);
                let bottom = f32::from(self.ends_bubble);
                column()
                    .radii(top * radius::CONTROL, bottom * radius::CONTROL)
                    .background(theme.hover)
                    .padding(Edges {
                        top: gap.top + top * space::S,
                        bottom: bottom * space::S,
                        ..Edges::xy(space::M, 0.0)
                    })
                    .child(styled(theme.prose().color(if self.is_stored { theme.text } else { theme.muted })))
            }
            Voice::System => {
                let remark =
                    if let Content::Paragraph(inline) = &block.content { inline.text.as_str() } else { "" };
                row().center().child(text(remark, theme.metadata().color(theme.muted)).selectable(0).shrink())
            }
            Voice::Error => {
                let mark = row()
                    .width(size::ICON)
                    .height(theme.prose().line_height)
                    .children(self.is_first.then(|| icon(Icon::Warning, theme.danger)));
                let message = styled(theme.prose().color(theme.danger)).grow();
                row().role(Role::Alert).align_start().gap(space::S).child(mark).child(message)
            }
        }
    }
}
