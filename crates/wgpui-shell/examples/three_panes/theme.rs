//! Fonts, colours and the widgets that the panes share.

use wgpui::{Color, Edges, Element, Fonts, Role, SystemColors, TextStyle, Weight, row, text};

pub(crate) const SIDEBAR: Color = Color::hex(0x101114);
pub(crate) const PANEL: Color = Color::hex(0x17181C);
pub(crate) const HOVER: Color = Color::hex(0x212329);
pub(crate) const HAIRLINE: Color = Color::hex(0x2C2F36);
pub(crate) const ACCENT: Color = Color::hex(0x7FA8FF);
pub(crate) const SELECTED: Color = Color::hex(0x252E42);
pub(crate) const DANGER: Color = Color::hex(0xF58A85);

pub(crate) const BODY: TextStyle = TextStyle::new(13.0, 20.0, Color::hex(0xE6E7EA));
pub(crate) const STRONG: TextStyle = BODY.weight(Weight::Medium);
pub(crate) const MUTED: TextStyle = BODY.color(Color::hex(0xA9ADB6));

pub(crate) const SYSTEM_COLORS: SystemColors = SystemColors {
    background: PANEL,
    accent: ACCENT,
    selection: ACCENT.opacity(0.3),
    highlight: ACCENT,
    scrollbar: Color::hex(0x8F949E),
};

pub(crate) fn fonts() -> Fonts {
    let regular: &[u8] = include_bytes!("../../../../assets/fonts/Inter-Regular.otf");
    let medium: &[u8] = include_bytes!("../../../../assets/fonts/Inter-Medium.otf");
    Fonts { files: vec![regular.into(), medium.into()], sans: "Inter", mono: "Inter", icons: "Inter" }
}

pub(crate) fn header<'a, Message>(title: &str) -> Element<'a, Message> {
    row()
        .height(44.0)
        .padding(Edges::xy(16.0, 0.0))
        .gap(8.0)
        .border(Edges { bottom: 1.0, ..Edges::ZERO }, HAIRLINE)
        .child(text(title, STRONG).role(Role::Heading).ellipsis())
}

pub(crate) fn button<'a, Message>(label: &str, message: Message) -> Element<'a, Message> {
    row()
        .role(Role::Button)
        .label(label)
        .on_activate(message)
        .padding(Edges::xy(10.0, 4.0))
        .radius(6.0)
        .border(Edges::all(1.0), HAIRLINE)
        .hover(HOVER)
        .child(text(label, BODY))
}
