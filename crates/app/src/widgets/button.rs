//! Buttons.

use wgpui::{Color, Edges, Role, row, text};

use super::label::{badge, icon};
use crate::icon::Icon;
use crate::theme::{radius, size, space, strength};
use crate::view::{Element, Look};

#[derive(Clone, Copy, PartialEq)]
enum Emphasis {
    Quiet,
    Outlined,
    /// A view has at most one.
    Filled,
    /// Filled, for an action that destroys something.
    Dangerous,
    /// Its action cannot be taken yet.
    Dimmed,
}

#[must_use]
pub(crate) struct Button<M> {
    label: String,
    message: M,
    symbol: Option<Icon>,
    shows_label: bool,
    opens_list: bool,
    emphasis: Emphasis,
    is_selected: Option<bool>,
    count: u64,
}

impl<M> Button<M> {
    pub(crate) fn new(label: impl Into<String>, message: impl Into<M>) -> Self {
        Self {
            label: label.into(),
            message: message.into(),
            symbol: None,
            shows_label: true,
            opens_list: false,
            emphasis: Emphasis::Quiet,
            is_selected: None,
            count: 0,
        }
    }

    pub(crate) fn icon(self, symbol: Icon) -> Self {
        Self { symbol: Some(symbol), ..self }
    }

    /// Leaves the label to screen readers.
    pub(crate) fn icon_only(self, symbol: Icon) -> Self {
        self.icon(symbol).show_label(false)
    }

    pub(crate) fn show_label(self, shows_label: bool) -> Self {
        Self { shows_label, ..self }
    }

    pub(crate) fn opens_list(self) -> Self {
        Self { opens_list: true, ..self }
    }

    pub(crate) fn outlined(self) -> Self {
        Self { emphasis: Emphasis::Outlined, ..self }
    }

    pub(crate) fn filled(self) -> Self {
        Self { emphasis: Emphasis::Filled, ..self }
    }

    pub(crate) fn dimmed(self) -> Self {
        Self { emphasis: Emphasis::Dimmed, ..self }
    }

    pub(crate) fn dangerous(self) -> Self {
        Self { emphasis: Emphasis::Dangerous, ..self }
    }

    pub(crate) fn selected(self, is_selected: bool) -> Self {
        Self { is_selected: Some(is_selected), ..self }
    }

    /// Shows a badge, unless `count` is zero.
    pub(crate) fn count(self, count: u64) -> Self {
        Self { count, ..self }
    }

    pub(crate) fn view(self, look: Look) -> Element<'static, M> {
        let theme = look.theme;
        let is_selected = self.is_selected == Some(true);
        let (background, hover, border, ink) = match self.emphasis {
            Emphasis::Filled => (
                theme.accent,
                theme.accent.mix(theme.text, strength::FILLED_HOVER),
                Color::TRANSPARENT,
                theme.panel,
            ),
            Emphasis::Dangerous => (
                theme.danger,
                theme.danger.mix(theme.text, strength::FILLED_HOVER),
                Color::TRANSPARENT,
                theme.panel,
            ),
            Emphasis::Dimmed => (theme.hover, theme.hover, Color::TRANSPARENT, theme.faint),
            Emphasis::Outlined if is_selected => (
                theme.accent.opacity(strength::SELECTED),
                theme.accent.opacity(strength::SELECTED_HOVER),
                theme.accent,
                theme.text,
            ),
            Emphasis::Outlined => (theme.raised, theme.hover, theme.hairline, theme.text),
            Emphasis::Quiet if is_selected => (theme.hover, theme.hover, Color::TRANSPARENT, theme.text),
            Emphasis::Quiet => (Color::TRANSPARENT, theme.hover, Color::TRANSPARENT, theme.muted),
        };
        let height = look.target(size::CONTROL);
        let side = match (self.shows_label, look.is_narrow) {
            (true, true) => space::M,
            (true, false) => space::S,
            (false, _) => (height - size::ICON) / 2.0,
        };
        let name =
            if self.count > 0 { format!("{}, {} new", self.label, self.count) } else { self.label.clone() };
        row()
            .key(&self.label)
            .height(height)
            .min_width(height)
            .center()
            .padding(Edges::xy(side, 0.0))
            .gap(space::XS)
            .radius(radius::CONTROL)
            .background(background)
            .hover(hover)
            .border(Edges::all(1.0), border)
            .role(Role::Button)
            .label(name)
            .when(self.is_selected.is_some(), |button| button.selected(is_selected))
            .on_activate(self.message)
            .children(self.symbol.map(|symbol| icon(symbol, ink)))
            .children(self.shows_label.then(|| text(self.label, theme.label().color(ink)).ellipsis()))
            .children(self.opens_list.then(|| icon(Icon::ChevronDown, ink)))
            .children((self.count > 0).then(|| badge(self.count, theme)))
    }
}
