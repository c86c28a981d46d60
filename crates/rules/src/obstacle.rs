//! Why no rule can allow a request.

/// Each text completes "No rule can allow this, because". None quotes the request, so none can hold a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("it has a pipe")]
    Pipe,
    #[error("it has a redirect")]
    Redirect,
    #[error("it has a variable, a wildcard or a substitution")]
    Expansion,
    #[error("it sets a variable")]
    Assignment,
    #[error("it runs in the background")]
    Background,
    #[error("it is more than a list of plain commands")]
    Compound,
    #[error("it has a here-document, or is too long or too unusual to parse")]
    Unparsed,
    #[error("there is no telling which folder its commands run in")]
    LostFolder,
    #[error("one of its paths has .. or ~ in it")]
    Climbs,
    #[error("a link takes one of its paths out of the checkout")]
    Link,
    #[error("it has a path outside the checkout")]
    Outside,
    #[error("it names git's folder, an agent's settings or Autopilot's data")]
    Protected,
    #[error("it names a folder that holds git's folder, an agent's settings or Autopilot's data")]
    HoldsProtected,
    #[error("it has a path that cannot be followed yet")]
    Unresolved,
    #[error("it names more than can be checked")]
    TooMuch,
    #[error("it is a question or a plan")]
    ForAPerson,
    #[error("it has an option that may give it more power, such as leaving a sandbox")]
    Options,
    #[error("the tool is given a command, a script or a patch")]
    Code,
    #[error("the agent does not state its command or its files")]
    Unstated,
    #[error("the agent is behind a tunnel, where the hub cannot follow links")]
    Remote,
    #[error("the agent is not in a checkout of this room's repository")]
    NoCheckout,
    #[error("one of your deny rules may cover it")]
    MayBeDenied,
    #[error("a flagged deny rule seems to be meant for it. Correct that rule in Settings")]
    FlaggedDenial,
    #[error("its tool, its files or its repository cannot be written in a rule")]
    Unwritable,
}
