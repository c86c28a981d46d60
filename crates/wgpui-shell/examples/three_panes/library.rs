//! The data that the panes show.

use wgpui::{Color, Image};

use crate::landscape;

const ALBUMS: &str = "Alps, Andes, Atlas, Balkans, Black Forest, Cairngorms, Carpathians, Cascades, \
    Caucasus, Dolomites, Drakensberg, Highlands, Himalaya, Jura, Karakoram, Lofoten, Pamirs, Patagonia, \
    Pyrenees, Rockies, Sierra Nevada, Tatras, Urals, Vosges";
const LIGHTS: [(&str, Color, Color); 6] = [
    ("Dawn", Color::hex(0x5B6FB5), Color::hex(0xFFD3B0)),
    ("Morning", Color::hex(0x3F8FD2), Color::hex(0xDDF1F7)),
    ("Noon", Color::hex(0x1F7A8C), Color::hex(0xCFF0D8)),
    ("Evening", Color::hex(0x8A4B6B), Color::hex(0xFFC46B)),
    ("Dusk", Color::hex(0x3B2F73), Color::hex(0xF08A8A)),
    ("Night", Color::hex(0x0E1A3A), Color::hex(0x5C7BB8)),
];

/// Rises with a photo's place in its album, as the key of a list's item must.
pub(crate) type PhotoId = u32;

#[derive(Hash)]
pub(crate) struct Photo {
    pub id: PhotoId,
    pub title: String,
    pub light: &'static str,
    pub is_favourite: bool,
    pub image: Image,
}

pub(crate) struct Album {
    pub name: &'static str,
    pub photos: Vec<Photo>,
}

impl Album {
    pub(crate) fn photo(&self, id: PhotoId) -> Option<&Photo> {
        self.photos.iter().find(|photo| photo.id == id)
    }

    pub(crate) fn photo_mut(&mut self, id: PhotoId) -> Option<&mut Photo> {
        self.photos.iter_mut().find(|photo| photo.id == id)
    }
}

/// All photos share six images, and so six textures.
pub(crate) fn sample_albums() -> Vec<Album> {
    let mut scenes = Vec::new();
    for (seed, (light, zenith, horizon)) in LIGHTS.into_iter().enumerate() {
        scenes.push((light, landscape::paint(zenith, horizon, seed as f32)));
    }
    let album = |(index, name): (usize, &'static str)| {
        let count = 12 + (index + 3) * 89 % 400;
        let photos = (1..).zip(scenes.iter().cycle().skip(index)).map(|(id, (light, image))| Photo {
            id,
            title: format!("{name} {id:03}"),
            light,
            is_favourite: false,
            image: image.clone(),
        });
        Album { name, photos: photos.take(count).collect() }
    };
    ALBUMS.split(", ").enumerate().map(album).collect()
}
