//! The fonts that are built in. Emoji and other scripts are fetched on first need.

use std::borrow::Cow;

use wgpui::Fonts;

pub(crate) fn bundled() -> Fonts {
    let files: [&[u8]; 5] = [
        include_bytes!("../../../assets/fonts/Inter-Regular.otf"),
        include_bytes!("../../../assets/fonts/Inter-Medium.otf"),
        include_bytes!("../../../assets/fonts/Inter-SemiBold.otf"),
        include_bytes!("../../../assets/fonts/JetBrainsMono-Regular.ttf"),
        include_bytes!("../../../assets/fonts/Lucide.ttf"),
    ];
    Fonts { files: files.map(Cow::Borrowed).into(), sans: "Inter", mono: "JetBrains Mono", icons: "lucide" }
}
