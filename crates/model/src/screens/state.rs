//! What the application needs from every screen.

use crate::context::{Context, Shared};
use crate::ids::{ConversationId, ThreadId};

/// A screen's state also implements `Default`, and has this method:
///
/// ```text
/// pub(crate) fn update(&mut self, message: Message, cx: &mut Context<'_>) -> Option<Action>
/// ```
///
/// It is kept while other screens show, so anything that should not last is reset in `enter` or `leave`.
pub(crate) trait ScreenState {
    /// Where a browser finds it, such as `/cost`.
    fn address(&self) -> String;

    /// Its part of the window's title.
    fn title(&self, shared: Shared<'_>) -> Option<String>;

    /// Whether its address leads anywhere yet.
    fn has_content(&self, _shared: Shared<'_>) -> bool {
        true
    }

    /// Whether it has all that it asked for. A screenshot waits for this.
    fn is_settled(&self, _shared: Shared<'_>) -> bool {
        true
    }

    /// The conversations that it draws, the focused one first. Naming one opens it, and only these count as seen.
    fn conversations(&self, _shared: Shared<'_>) -> Vec<ConversationId> {
        Vec::new()
    }

    /// If not, it shows only pieces of its conversations, and they do not count as seen.
    fn shows_whole_threads(&self) -> bool {
        true
    }

    /// The thread that finding and copying apply to.
    fn focused_thread(&self, shared: Shared<'_>) -> Option<ThreadId> {
        self.conversations(shared).into_iter().next().map(ThreadId::Conversation)
    }

    /// The user went to it, even if it was showing already.
    fn enter(&mut self, _cx: &mut Context<'_>) {}

    /// The user went to another screen.
    fn leave(&mut self) {}

    /// Escape, with nothing open over the screen.
    fn dismiss(&mut self, _cx: &mut Context<'_>) {}

    /// Something happened in a room of the user's own hub while it shows.
    fn on_hub_changed(&mut self, _cx: &mut Context<'_>) {}

    /// Tasks were imported or deleted while it shows.
    fn on_history_changed(&mut self, _cx: &mut Context<'_>) {}

    /// Runs after every message while it shows, to follow what the stores now hold.
    fn after_update(&mut self, _cx: &mut Context<'_>) {}
}

/// Declares `Screen`, `ScreenKind` and `ScreenMessage` from one line for each screen, with the matches that
/// would otherwise repeat that list.
macro_rules! screens {
    ($($name:ident($state:ty, $message:ty),)*) => {
        #[derive(Debug)]
        #[allow(clippy::large_enum_variant, reason = "there is at most one of each")]
        pub enum Screen {
            $($name($state),)*
        }

        /// Names a screen without its state.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ScreenKind {
            $($name,)*
        }

        #[derive(Clone, Debug, PartialEq)]
        pub enum ScreenMessage {
            $($name($message),)*
        }

        impl ScreenKind {
            pub const ALL: &[Self] = &[$(Self::$name,)*];
        }

        impl Screen {
            fn new(kind: ScreenKind) -> Self {
                match kind {
                    $(ScreenKind::$name => Self::$name(Default::default()),)*
                }
            }

            pub fn kind(&self) -> ScreenKind {
                match self {
                    $(Self::$name(_) => ScreenKind::$name,)*
                }
            }

            pub(crate) fn state(&self) -> &dyn ScreenState {
                match self {
                    $(Self::$name(state) => state,)*
                }
            }

            pub(crate) fn state_mut(&mut self) -> &mut dyn ScreenState {
                match self {
                    $(Self::$name(state) => state,)*
                }
            }
        }

        impl ScreenMessage {
            pub(crate) fn screen(&self) -> ScreenKind {
                match self {
                    $(Self::$name(_) => ScreenKind::$name,)*
                }
            }
        }

        impl Screens {
            /// Hands a message to its screen, showing or not.
            pub(crate) fn update(&mut self, message: ScreenMessage, cx: &mut Context<'_>) -> Option<Action> {
                match message {
                    $(ScreenMessage::$name(message) => self.get_mut::<$state>().update(message, cx),)*
                }
            }
        }

        $(
            impl From<$message> for ScreenMessage {
                fn from(message: $message) -> Self {
                    Self::$name(message)
                }
            }

            impl Variant for $state {
                const KIND: ScreenKind = ScreenKind::$name;

                fn of(screen: &Screen) -> Option<&Self> {
                    if let Screen::$name(state) = screen { Some(state) } else { None }
                }

                fn of_mut(screen: &mut Screen) -> Option<&mut Self> {
                    if let Screen::$name(state) = screen { Some(state) } else { None }
                }
            }
        )*
    };
}

pub(super) use screens;
