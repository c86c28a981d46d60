//! Fallback fonts for characters that the bundled text fonts lack: colour emoji, then this machine's fonts.

use std::sync::OnceLock;

use fontdb::{Database, FaceInfo, ID, Style, Weight};

const EMOJI: &[u8] = include_bytes!("../../../assets/fonts/Twemoji.ttf");
const EMOJI_ID: usize = 0;
/// A system font of one of these names would replace the client's own.
const BUNDLED_FAMILIES: [&str; 3] = ["Inter", "JetBrains Mono", "lucide"];

/// Scanning takes up to a second, so it waits for the first character that is not an emoji.
#[derive(Default)]
pub(crate) struct FallbackFonts(OnceLock<SystemFonts>);

struct SystemFonts {
    database: Database,
    /// Most fitting first. A font's id is its index here, plus one.
    faces: Vec<ID>,
}

impl FallbackFonts {
    /// The ids of a few fonts that together have as many of `characters` as any do.
    pub(crate) fn covering(&self, characters: &str) -> Vec<usize> {
        let mut missing: Vec<char> = characters.chars().filter(|character| !character.is_control()).collect();
        let mut ids = Vec::new();
        if cover(EMOJI, 0, &mut missing) {
            ids.push(EMOJI_ID);
        }
        if missing.is_empty() {
            return ids;
        }
        let SystemFonts { database, faces } = self.system();
        for (face, id) in faces.iter().zip(1..) {
            if database.with_face_data(*face, |data, index| cover(data, index, &mut missing)) == Some(true) {
                ids.push(id);
            }
            if missing.is_empty() {
                break;
            }
        }
        ids
    }

    pub(crate) fn file(&self, id: usize) -> Option<Vec<u8>> {
        if id == EMOJI_ID {
            return Some(EMOJI.to_vec());
        }
        let SystemFonts { database, faces } = self.system();
        database.with_face_data(*faces.get(id - 1)?, |data, _| data.to_vec())
    }

    fn system(&self) -> &SystemFonts {
        self.0.get_or_init(|| {
            let mut database = Database::new();
            database.load_system_fonts();
            let is_usable = |face: &&FaceInfo| {
                let is_bundled =
                    face.families.iter().any(|(name, _)| BUNDLED_FAMILIES.contains(&name.as_str()));
                face.style == Style::Normal && !is_bundled && !face.post_script_name.contains("LastResort")
            };
            let mut faces: Vec<_> = database.faces().filter(is_usable).collect();
            faces.sort_by_key(|face| {
                let name = &face.post_script_name;
                (face.weight.0.abs_diff(Weight::NORMAL.0), !name.contains("Sans"), face.monospaced, name)
            });
            let faces = faces.into_iter().map(|face| face.id).collect();
            SystemFonts { database, faces }
        })
    }
}

/// Takes out of `missing` what the font has, and says whether that was anything.
fn cover(font: &[u8], index: u32, missing: &mut Vec<char>) -> bool {
    let Ok(face) = ttf_parser::Face::parse(font, index) else { return false };
    missing.extract_if(.., |character| face.glyph_index(*character).is_some()).count() > 0
}
