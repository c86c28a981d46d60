//! Decodes an image away from the thread that draws.

use std::io::Cursor;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, ImageResult, Limits, RgbaImage};
use tokio::sync::Semaphore;
use wgpui::Image;

/// A small file can hold a huge picture, so few are decoded at once.
static DECODERS: Semaphore = Semaphore::const_new(2);
const DAMAGED: &str = "it is damaged";

pub(crate) async fn decode(bytes: Arc<[u8]>, longest_side: u32) -> Result<Image, String> {
    let _turn = DECODERS.acquire().await;
    match tokio::task::spawn_blocking(move || read(&bytes, longest_side)).await {
        Ok(Ok(pixels)) => Image::from_rgba(pixels.width(), pixels.height(), pixels.into_raw())
            .map_err(|error| error.to_string()),
        Ok(Err(ImageError::Limits(_))) => Err("it has too many pixels".to_owned()),
        Ok(Err(_)) | Err(_) => Err(DAMAGED.to_owned()),
    }
}

fn read(bytes: &[u8], longest_side: u32) -> ImageResult<RgbaImage> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    Limits::default().reserve(decoder.total_bytes())?;
    // A phone stores a photo as its sensor saw it, and notes how to turn it.
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    if picture.width().max(picture.height()) > longest_side {
        picture = picture.thumbnail(longest_side, longest_side);
    }
    picture.apply_orientation(orientation);
    Ok(picture.into_rgba8())
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use image::{ImageFormat, RgbImage};

    use super::decode;

    fn file(format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        RgbImage::from_pixel(80, 40, [200, 0, 0].into()).write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[tokio::test]
    async fn each_format_is_scaled_down_and_keeps_its_shape() {
        for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
            let image = decode(file(format).into(), 20).await.unwrap();
            assert_eq!((image.width(), image.height()), (20, 10), "{format:?}");
        }
    }

    #[tokio::test]
    async fn a_file_that_is_cut_short_is_called_damaged() {
        assert_eq!(decode(file(ImageFormat::Png)[..50].into(), 20).await, Err("it is damaged".to_owned()));
    }
}
