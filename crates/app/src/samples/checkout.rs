//! A task's checkout, and a hub's answers about it.

use autopilot_model::Message;
use autopilot_protocol::Timestamp;
use autopilot_protocol::api_error::{ApiError, ErrorKind};
use autopilot_protocol::browse::{Purpose, Step};
use autopilot_protocol::client::{Reply, Request, ReviewReply, ReviewRequest};
use autopilot_protocol::digest::Digest;
use autopilot_protocol::review::{
    Access, BaseBranch, Changes, CheckOffer, CheckOutput, CheckRun, Comment, Coverage, DiffLine, Entry,
    EntryKind, Feedback, FileChange, FileDiff, Hunk, LineCount, LineEnd, LineKind, Lines, Match, Matches,
    ObjectId, Operation, OperationState, Review, ReviewEdit, Side, Span, Standing, TurnChanges,
};
use wgpui::{Time, Ui, fingerprint};

use super::basics::START;
use crate::application::{Autopilot, Task};

/// An id that stands for `content`.
pub fn object(content: impl std::hash::Hash) -> ObjectId {
    format!("{:0<40x}", fingerprint(content)).parse().expect("these are 40 digits")
}

#[derive(Clone, Debug)]
pub struct SampleFile {
    pub change: FileChange,
    pub diff: FileDiff,
}

impl SampleFile {
    /// Each hunk of `patch` starts with `@@ OLD NEW heading`, where the numbers are those of its first line.
    pub fn new(path: &str, patch: &str) -> Self {
        let hunks: Vec<_> = patch.split("@@ ").skip(1).map(hunk).collect();
        let count =
            |kind| hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind == kind).count() as u64;
        let entry = |content| Some(Entry { kind: EntryKind::File, object: object(content) });
        let change = FileChange {
            path: path.to_owned(),
            old_path: None,
            old: entry(path),
            new: entry(patch),
            lines: Some(LineCount { added: count(LineKind::Added), removed: count(LineKind::Removed) }),
            is_generated: false,
        };
        Self { change, diff: FileDiff { hunks, ..FileDiff::default() } }
    }

    #[must_use]
    pub fn with(mut self, change: impl FnOnce(&mut FileChange)) -> Self {
        change(&mut self.change);
        self
    }

    /// A source file with 50 changed lines in five hunks. No two have the same lines.
    pub fn numbered(number: usize) -> Self {
        let hunk = |hunk: usize| {
            let lines = |sign: char, count, call: &str| -> String {
                let line = |line| {
                    format!(
                        "{sign}    let total_{number}_{hunk}_{line} = {call}(cart.items[{line}], \"EUR\");\n"
                    )
                };
                (0..count).map(line).collect()
            };
            let start = 10 + 40 * hunk;
            let body = [
                lines(' ', 3, "before"),
                lines('-', 5, "floor"),
                lines('+', 5, "round"),
                lines(' ', 3, "after"),
            ];
            format!("@@ {start} {start} fn part_{hunk}() {{\n{}", body.concat())
        };
        Self::new(&format!("src/module_{number:04}.rs"), &(0..5).map(hunk).collect::<String>())
    }

    /// Each line, with its side and its number there.
    fn lines(&self) -> impl Iterator<Item = (Side, u32, &str)> {
        self.diff.hunks.iter().flat_map(|hunk| {
            hunk.lines.iter().scan((hunk.old.start, hunk.new.start), |(old, new), line| {
                let (side, number) =
                    if line.kind == LineKind::Removed { (Side::Old, *old) } else { (Side::New, *new) };
                *old += u32::from(line.kind != LineKind::Added);
                *new += u32::from(line.kind != LineKind::Removed);
                Some((side, number, line.text.as_str()))
            })
        })
    }
}

fn hunk(text: &str) -> Hunk {
    let (head, body) = text.split_once('\n').unwrap_or((text, ""));
    let mut words = head.splitn(3, ' ');
    let [old, new] =
        [words.next(), words.next()].map(|number| number.and_then(|number| number.parse().ok()).unwrap_or(1));
    let line = |line: &str| {
        let kind = match line.chars().next() {
            Some('+') => LineKind::Added,
            Some('-') => LineKind::Removed,
            _ => LineKind::Context,
        };
        DiffLine { kind, text: line.get(1..).unwrap_or_default().to_owned(), end: LineEnd::Lf }
    };
    let lines: Vec<_> = body.lines().map(line).collect();
    let side =
        |start, other| Lines { start, count: lines.iter().filter(|line| line.kind != other).count() as u32 };
    let heading = words.next().unwrap_or_default().to_owned();
    Hunk { old: side(old, LineKind::Added), new: side(new, LineKind::Removed), heading, lines }
}

/// Every range of it has the same files.
#[derive(Debug)]
pub struct SampleCheckout {
    pub review: Review,
    pub files: Vec<SampleFile>,
    pub unrelated: Vec<String>,
    pub comments: Vec<Comment>,
    pub offer: Option<CheckOffer>,
    /// What the check has printed.
    pub output: String,
    /// The turns that made any hunk.
    pub origin: Vec<u64>,
    /// Why the next edit is to be refused.
    pub refusal: Option<String>,
}

impl SampleCheckout {
    pub fn new(files: Vec<SampleFile>) -> Self {
        let mut checkout = Self {
            review: Review { access: Some(Access::Run), ..Review::default() },
            files,
            unrelated: Vec::new(),
            comments: Vec::new(),
            offer: None,
            output: String::new(),
            origin: vec![1],
            refusal: None,
        };
        checkout.look();
        checkout
    }

    /// Takes in whatever was done to the files.
    pub fn look(&mut self) {
        let changes: Vec<_> = self.files.iter().map(|file| file.change.clone()).collect();
        self.review.revision += 1;
        self.review.standing = Some(Standing {
            span: Span { from: object("base"), to: object(&changes) },
            files: changes.len() as u64,
            lines: LineCount::of_files(&changes),
            uncommitted_files: changes.len() as u64,
            branch: Some("fix-rounding".to_owned()),
            base: Some(BaseBranch { name: "main".to_owned(), ahead: 0, behind: 0 }),
            is_merged: false,
            left_out: Vec::new(),
        });
    }

    pub fn standing(&mut self) -> &mut Standing {
        self.review.standing.as_mut().expect("it has been looked at")
    }

    /// Adds a turn that changed all the files, from its prompt's record to the one that ended it.
    pub fn add_turn(&mut self, prompt: &str, first_seq: u64, last_seq: u64) {
        let Standing { files, lines, .. } = *self.standing();
        self.review.turns.push(TurnChanges {
            number: self.review.turns.len() as u64 + 1,
            prompt: Some(prompt.to_owned()),
            prompt_seq: Some(first_seq),
            first_seq,
            last_seq: Some(last_seq),
            coverage: Coverage::Exact,
            files,
            lines,
            others: Vec::new(),
            is_undone: false,
        });
    }

    /// Answers what `ui` has asked about a review, and what it then asks, without drawing. Gives those requests.
    pub fn serve(&mut self, ui: &mut Ui<Autopilot>, now: Time) -> Vec<ReviewRequest> {
        let mut served = Vec::new();
        loop {
            let before = served.len();
            for effect in ui.take_effects() {
                let Task::Request(Request::Review(task, request)) = effect else { continue };
                if let Some(reply) = self.answer(request.clone()) {
                    ui.send(Message::from(Reply::Review(task, reply)), now);
                }
                served.push(request);
            }
            if served.len() == before {
                return served;
            }
        }
    }

    /// `None` where a hub would go on waiting, and for images.
    pub fn answer(&mut self, request: ReviewRequest) -> Option<ReviewReply> {
        Some(match request {
            ReviewRequest::Review(ticket) => ReviewReply::Review(ticket, Ok(Box::new(self.review.clone()))),
            ReviewRequest::Edit(ticket, edit) => match self.refusal.take() {
                Some(cause) => ReviewReply::Edit(ticket, Err(ApiError::new(ErrorKind::Refused, cause))),
                None => {
                    self.edit(edit);
                    ReviewReply::Edit(ticket, Ok(Box::new(self.review.clone())))
                }
            },
            ReviewRequest::Changes(ticket, _) => {
                let files = self.files.iter().map(|file| file.change.clone()).collect();
                let span = self.standing().span.clone();
                ReviewReply::Changes(
                    ticket,
                    Ok(Changes { span, files, unrelated: self.unrelated.clone(), remark: None }),
                )
            }
            ReviewRequest::Diff(query) => {
                let diff = self.file(&query.path).map(|file| file.diff.clone());
                ReviewReply::Diff(
                    query,
                    diff.ok_or_else(|| ApiError::new(ErrorKind::NotFound, "No such file.")),
                )
            }
            ReviewRequest::Image(..) => return None,
            ReviewRequest::Comments(ticket, _) => ReviewReply::Comments(ticket, Ok(self.comments.clone())),
            ReviewRequest::Find(span, text) => {
                let lines = self.files.iter().flat_map(|file| {
                    let found = file.lines().filter(|(.., line)| line.contains(&text));
                    found.map(|(side, line, _)| Match { path: file.change.path.clone(), side, line })
                });
                let matches = Matches { lines: lines.take(Matches::LIMIT).collect(), is_cut: false };
                ReviewReply::Find(span, text, Ok(matches))
            }
            ReviewRequest::Origin(hunk) => ReviewReply::Origin(hunk, Ok(self.origin.clone())),
            ReviewRequest::CheckSuggestion(_) => ReviewReply::CheckSuggestion(Some(Step {
                purpose: Purpose::Test,
                command: "npm test".to_owned(),
                source: "package.json".to_owned(),
            })),
            ReviewRequest::CheckOffer => ReviewReply::CheckOffer(Ok(self.offer.clone())),
            ReviewRequest::CheckOutput { number, offset } => {
                let outcome = self.review.check.as_ref()?.outcome;
                let text = self
                    .output
                    .get(offset as usize..)
                    .filter(|text| !text.is_empty() || outcome.is_some())?;
                let output = CheckOutput { text: text.to_owned(), next: self.output.len() as u64, outcome };
                ReviewReply::CheckOutput { number, offset, output: Ok(output) }
            }
            ReviewRequest::Report => {
                ReviewReply::Report(Ok(Digest { room: "shop".to_owned(), ..Digest::default() }))
            }
        })
    }

    pub fn edit(&mut self, edit: ReviewEdit) {
        let review = &mut self.review;
        match edit {
            ReviewEdit::Refresh | ReviewEdit::RefreshPullRequest => return,
            ReviewEdit::MarkViewed { path, version: Some(version) } => {
                _ = review.viewed.insert(path, version)
            }
            ReviewEdit::MarkViewed { path, version: None } => _ = review.viewed.remove(&path),
            ReviewEdit::FinishReview { tree } => review.reviewed = Some(tree),
            ReviewEdit::AddComment(new) => {
                let id = review.revision;
                let lines = self.file(&new.path).into_iter().flat_map(SampleFile::lines);
                let quote = lines
                    .filter(|(side, line, _)| (*side, *line) == (new.side, new.line))
                    .map(|(.., text)| text)
                    .collect();
                self.comments.push(Comment {
                    id,
                    text: new.text,
                    path: new.path,
                    side: new.side,
                    line: Some(new.line),
                    quote,
                });
            }
            ReviewEdit::EditComment { id, text } => {
                self.comments
                    .iter_mut()
                    .filter(|comment| comment.id == id)
                    .for_each(|comment| comment.text.clone_from(&text));
            }
            ReviewEdit::DeleteComment { id } => self.comments.retain(|comment| comment.id != id),
            ReviewEdit::Send(Feedback::Comments { tree }) => {
                review.reviewed = Some(tree);
                self.comments.clear();
            }
            ReviewEdit::StartCheck(order) => self.start_check(order.command),
            ReviewEdit::Start { operation } => {
                let id = review.revision.to_string();
                review.operation =
                    Some(Operation { id, kind: operation.kind(), state: OperationState::Running });
            }
            ReviewEdit::StopCheck | ReviewEdit::CancelOperation | ReviewEdit::Send(_) => {}
        }
        self.review.comment_count = self.comments.len() as u64;
        self.review.revision += 1;
    }

    fn start_check(&mut self, command: Option<String>) {
        self.review.check = Some(CheckRun {
            number: self.review.check.as_ref().map_or(1, |last| last.number + 1),
            command: command.or(self.offer.as_ref().map(|offer| offer.command.clone())).unwrap_or_default(),
            tree: self.standing().span.to.clone(),
            started_at: Timestamp(START.0),
            outcome: None,
            ended_at: None,
            is_stale: false,
        });
    }

    fn file(&self, path: &str) -> Option<&SampleFile> {
        self.files.iter().find(|file| file.change.path == path)
    }
}
