//! What a screen draws, and the header that the application puts on it.

use autopilot_model::Message;
use autopilot_model::bulletin::Bulletin;
use autopilot_model::command::Command;
use autopilot_model::screens::ScreenKind;
use autopilot_model::sidebar::SidebarMessage;
use autopilot_model::stores::preferences::Pane;
use wgpui::{Edges, Role, Weight, column, row, text};

use super::import;
use crate::icon::Icon;
use crate::theme::{space, strength};
use crate::view::{Element, Look, ViewContext};
use crate::widgets::{Button, header, notice};

#[must_use]
pub(crate) struct Page<'a, M> {
    title: String,
    controls: Vec<Element<'a, M>>,
    body: Vec<Element<'a, M>>,
    floating: Option<Element<'a, M>>,
    navigation: Navigation,
}

/// What leads away from a screen that has the window to itself.
#[derive(Clone, Copy)]
pub(crate) enum Navigation {
    /// A button opens the sidebar over it.
    Drawer,
    /// A button goes up to the task list, and the screen has its own menu.
    Back,
}

impl<'a, M: 'static> Page<'a, M> {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            controls: Vec::new(),
            body: Vec::new(),
            floating: None,
            navigation: Navigation::Drawer,
        }
    }

    /// Adds to the header, after the title.
    pub(crate) fn controls(mut self, controls: impl IntoIterator<Item = Element<'a, M>>) -> Self {
        self.controls.extend(controls);
        self
    }

    /// Adds to the column under the header.
    pub(crate) fn child(self, child: Element<'a, M>) -> Self {
        self.children([child])
    }

    pub(crate) fn children(mut self, children: impl IntoIterator<Item = Element<'a, M>>) -> Self {
        self.body.extend(children);
        self
    }

    /// What covers the whole window, sidebar and all.
    pub(crate) fn floating(self, floating: Option<Element<'a, M>>) -> Self {
        Self { floating, ..self }
    }

    pub(crate) fn navigation(self, navigation: Navigation) -> Self {
        Self { navigation, ..self }
    }

    pub(crate) fn map(self, wrap: fn(M) -> Message) -> Page<'a, Message> {
        let map = |element: Element<'a, M>| element.map(wrap);
        Page {
            title: self.title,
            controls: self.controls.into_iter().map(map).collect(),
            body: self.body.into_iter().map(map).collect(),
            floating: self.floating.map(map),
            navigation: self.navigation,
        }
    }
}

impl<'a> Page<'a, Message> {
    /// The screen with its header, and what floats over it.
    pub(crate) fn into_layers(self, cx: ViewContext<'_>) -> (Element<'a>, Option<Element<'a>>) {
        let ViewContext { model, look, .. } = cx;
        let title = text(self.title, look.theme.prose().weight(Weight::Semibold)).ellipsis().main_heading();
        let waiting = model.stores.inbox.items().len() as u64;
        let back_to_search =
            || Button::new("Back to search", Command::Show(ScreenKind::Search)).icon_only(Icon::ArrowLeft);
        let bar = if look.is_narrow {
            let leading = match self.navigation {
                _ if model.hit_visit.is_some() => back_to_search(),
                Navigation::Drawer => {
                    Button::new("Menu", SidebarMessage::SetOpen(true)).icon_only(Icon::Menu)
                }
                Navigation::Back => {
                    Button::new("Back to tasks", Command::Show(ScreenKind::Tasks)).icon_only(Icon::ArrowLeft)
                }
            };
            // With no keyboard, this is the way to Find and the rest.
            let commands = Button::new("Commands", Command::TogglePalette).icon_only(Icon::More);
            header(look)
                .gap(space::XS)
                .padding(Edges::xy(space::XS, 0.0))
                .children([leading.count(waiting).view(look), title])
                .children(self.controls)
                .children((!matches!(self.navigation, Navigation::Back)).then(|| commands.view(look)))
        } else {
            let show_sidebar = model.stores.preferences.pane(Pane::Sidebar).is_collapsed.then(|| {
                let button =
                    Button::new("Show the sidebar", Command::TogglePane(Pane::Sidebar)).icon_only(Icon::Menu);
                button.count(waiting).view(look)
            });
            let back = model.hit_visit.is_some().then(|| back_to_search().view(look));
            header(look).children(show_sidebar).children(back).child(title).children(self.controls)
        };
        let bulletins = &model.stores.bulletins;
        let bulletin = bulletins.shown().map(|shown| bulletin(shown, bulletins.waiting(), look));
        let seeking = model.hit_visit.as_ref().filter(|visit| visit.is_loading()).map(|_| seeking(look));
        let strips = [bulletin, import::banner(cx), seeking].into_iter().flatten();
        (column().child(bar).children(strips).children(self.body), self.floating)
    }
}

fn seeking(look: Look) -> Element<'static> {
    let status =
        notice(Icon::Hourglass, "Loading back to the hit…", look.theme.metadata()).role(Role::Status);
    column().key("seeking").padding(Edges::xy(space::L, space::S)).child(status)
}

fn bulletin(bulletin: &Bulletin, waiting: usize, look: Look) -> Element<'static> {
    let theme = look.theme;
    let copy = match bulletin {
        Bulletin::Undelivered(text) => {
            Some(Button::new("Copy it", Message::Copy(text.as_str().into())).view(look))
        }
        _ => None,
    };
    row()
        .key("bulletin")
        .gap(space::S)
        .padding(Edges { left: space::L, ..Edges::all(space::S) })
        .background(theme.warning.opacity(strength::WASH))
        .child(
            notice(Icon::Warning, &bulletin.text(), theme.control().color(theme.warning))
                .role(Role::Alert)
                .grow(),
        )
        .children((waiting > 0).then(|| text(format!("{waiting} more"), theme.metadata())))
        .children(copy)
        .child(Button::new("Dismiss", Message::DismissBulletin).icon_only(Icon::Cross).view(look))
}
