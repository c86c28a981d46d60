//! The pixels of the images that are on screen or near it. The platform decodes them.

use std::any::Any;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use autopilot_protocol::api_error::ApiResult;
use autopilot_protocol::browse::PathQuery;
use autopilot_protocol::client::{Request, ReviewRequest};
use autopilot_protocol::ids::{RoomId, TaskKey};
use autopilot_protocol::image::ImageRef;
use autopilot_protocol::repo::Target;
use autopilot_protocol::review::{FileChange, ObjectId, Side, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::effect::{Decode, Effect};
use crate::ids::ThreadId;
use crate::thread::Bookmark;

/// Past this many, those that are not near the screen are let go. A thumbnail is under a megabyte.
const KEPT: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    Thumbnail,
    Full,
}

impl Detail {
    /// The longer side of the decoded picture is at most this many pixels.
    fn longest_side(self) -> u32 {
        match self {
            Self::Thumbnail => 480,
            Self::Full => 2560,
        }
    }
}

/// An image to show, and where to get it.
#[derive(Clone, Copy, Debug, Hash)]
pub struct PictureRef<'a> {
    source: Source<'a>,
    detail: Detail,
}

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    /// With the room that has it, if it does not carry its data.
    Message(Option<&'a RoomId>, &'a ImageRef),
    File {
        task: &'a TaskKey,
        tree: &'a ObjectId,
        path: &'a str,
        content: &'a ObjectId,
    },
    Repository {
        target: &'a Target,
        path: &'a str,
        at: Option<&'a str>,
    },
}

/// A file is known by its content, so it is not read again when another changes.
impl Hash for Source<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Message(room, image) => (room, image).hash(hasher),
            Self::File { content, .. } => content.hash(hasher),
            Self::Repository { target, path, at } => (target, path, at).hash(hasher),
        }
    }
}

impl<'a> PictureRef<'a> {
    pub fn new(room: Option<&'a RoomId>, image: &'a ImageRef, detail: Detail) -> Self {
        Self { source: Source::Message(room.filter(|_| image.data.is_none()), image), detail }
    }

    /// One side of a changed file, if it has that side.
    pub fn of_change(task: &'a TaskKey, span: &'a Span, change: &'a FileChange, side: Side) -> Option<Self> {
        let (path, content) = side_of(change, side)?;
        Some(Self {
            source: Source::File { task, tree: span.tree(side), path, content },
            detail: Detail::Thumbnail,
        })
    }

    /// The same in a repository's commit.
    pub fn of_commit(target: &'a Target, span: &'a Span, change: &'a FileChange, side: Side) -> Option<Self> {
        let (path, _) = side_of(change, side)?;
        Some(Self::in_repository(target, path, Some(span.tree(side).as_str()), Detail::Thumbnail))
    }

    pub(crate) fn in_repository(
        target: &'a Target,
        path: &'a str,
        at: Option<&'a str>,
        detail: Detail,
    ) -> Self {
        Self { source: Source::Repository { target, path, at }, detail }
    }

    fn id(self) -> &'a str {
        match self.source {
            Source::Message(_, image) => &image.id,
            Source::File { content, .. } => content.as_str(),
            Source::Repository { path, .. } => path,
        }
    }

    fn load(self, effects: &mut Vec<Effect>) -> Picture {
        let number = self.number();
        effects.push(match self.source {
            Source::Message(Some(room), image) => {
                Request::Image(number, room.clone(), image.id.clone()).into()
            }
            Source::Message(None, image) => match image.bytes() {
                Some(bytes) => decode(number, bytes.into(), self.detail),
                None => return Picture::Failed("it is not kept here. Open it in its own task".to_owned()),
            },
            Source::Repository { target, path, at } => {
                let query = PathQuery { path: path.to_owned(), at: at.map(str::to_owned), start: false };
                Request::RepositoryImage(number, target.clone(), query).into()
            }
            Source::File { task, tree, path, .. } => {
                Request::Review(task.clone(), ReviewRequest::Image(number, tree.clone(), path.to_owned()))
                    .into()
            }
        });
        Picture::Loading
    }

    fn number(self) -> u64 {
        FxBuildHasher.hash_one(self)
    }
}

fn side_of(change: &FileChange, side: Side) -> Option<(&str, &ObjectId)> {
    let (entry, path) = match side {
        Side::Old => (&change.old, change.old_path.as_ref().unwrap_or(&change.path)),
        Side::New => (&change.new, &change.path),
    };
    Some((path, &entry.as_ref()?.object))
}

/// What the platform made of an image. Only the views know its type.
#[derive(Clone, Debug)]
pub struct Pixels(Arc<dyn Any + Send + Sync>);

impl Pixels {
    pub fn new(pixels: impl Any + Send + Sync) -> Self {
        Self(Arc::new(pixels))
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.downcast_ref()
    }
}

impl PartialEq for Pixels {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Hash for Pixels {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(Arc::as_ptr(&self.0).cast::<()>(), hasher);
    }
}

#[derive(Clone, Debug, Hash)]
pub enum Picture {
    Loading,
    Ready(Pixels),
    /// With the cause.
    Failed(String),
}

#[derive(Debug)]
struct Entry {
    image_id: String,
    detail: Detail,
    picture: Picture,
}

#[derive(Debug, Default)]
pub struct Pictures {
    entries: FxHashMap<u64, Entry>,
    /// Where the user is in a thread that keeps no bookmark of its own.
    pub(crate) reading: Option<(ThreadId, Bookmark)>,
}

impl Pictures {
    /// `None` if it has not been asked for.
    pub fn get(&self, picture: PictureRef<'_>) -> Option<&Picture> {
        self.entries.get(&picture.number()).map(|entry| &entry.picture)
    }

    /// Loads those of `wanted` that are missing, and lets go of others. One that failed is then tried again when
    /// it is next wanted.
    pub(crate) fn want(&mut self, wanted: &[PictureRef<'_>], effects: &mut Vec<Effect>) {
        let numbers: Vec<_> = wanted.iter().map(|picture| picture.number()).collect();
        let has_room = self.entries.len() <= KEPT;
        self.entries.retain(|number, entry| {
            let is_worth_keeping =
                entry.detail == Detail::Thumbnail && !matches!(entry.picture, Picture::Failed(_));
            (has_room && is_worth_keeping) || numbers.contains(number)
        });
        for (wanted, number) in wanted.iter().zip(numbers) {
            self.entries.entry(number).or_insert_with(|| Entry {
                image_id: wanted.id().to_owned(),
                detail: wanted.detail,
                picture: wanted.load(effects),
            });
        }
    }

    pub(crate) fn on_fetched(&mut self, number: u64, bytes: ApiResult<Arc<[u8]>>, effects: &mut Vec<Effect>) {
        let Some(entry) = self.entries.get_mut(&number) else { return };
        match bytes {
            Ok(bytes) => effects.push(decode(number, bytes, entry.detail)),
            Err(error) => entry.picture = Picture::Failed(error.message),
        }
    }

    /// Gives the image's id, if it is still wanted.
    pub(crate) fn on_decoded(&mut self, number: u64, pixels: Result<Pixels, String>) -> Option<&str> {
        let entry = self.entries.get_mut(&number)?;
        entry.picture = pixels.map_or_else(Picture::Failed, Picture::Ready);
        Some(&entry.image_id)
    }
}

fn decode(number: u64, bytes: Arc<[u8]>, detail: Detail) -> Effect {
    Effect::Decode(Decode { number, bytes, longest_side: detail.longest_side() })
}
