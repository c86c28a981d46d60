use kittest::Queryable;
use wgpui::{
    Color, Edges, Fit, Id, Image, ImageError, ImageQuad, Point, Rect, Role, column, image, row, scroll_box,
};

use crate::support::{App, start};

/// Twice as wide as it is tall.
fn picture() -> Image {
    Image::from_rgba(80, 40, vec![255; 80 * 40 * 4]).expect("the length is right")
}

fn drawn(app: &mut App) -> Vec<ImageQuad> {
    app.ui.draw_list().images.to_vec()
}

#[test]
fn bytes_that_do_not_match_the_size_are_refused() {
    assert_eq!(Image::from_rgba(0, 1, Vec::new()), Err(ImageError::Empty));
    assert_eq!(
        Image::from_rgba(2, 2, vec![0; 12]),
        Err(ImageError::WrongLength { width: 2, height: 2, actual: 12 })
    );
    assert!(Image::from_rgba(1 << 31, 1 << 31, Vec::new()).is_err(), "the byte count wraps to zero");
}

#[test]
fn a_clone_is_the_same_image_and_equal_pixels_are_not() {
    let original = picture();

    assert_eq!(wgpui::fingerprint(original.clone()), wgpui::fingerprint(&original));
    assert_ne!(picture(), original);
}

#[test]
fn an_unsettled_side_follows_the_proportions() {
    let picture = picture();
    let app = start(move |_| {
        column()
            .child(row().child(image(&picture, "natural")))
            .child(row().child(image(&picture, "by height").height(10.0)))
            .child(row().child(image(&picture, "by width").width(200.0)))
            .child(row().width(40.0).child(image(&picture, "narrow row")))
            .child(column().width(160.0).child(image(&picture, "column")))
            .child(column().width(160.0).child(image(&picture, "never larger").fit(Fit::ScaleDown)))
    });

    for (label, width, height) in [
        ("natural", 80.0, 40.0),
        ("by height", 20.0, 10.0),
        ("by width", 200.0, 100.0),
        ("narrow row", 40.0, 20.0),
        ("column", 160.0, 80.0),
        ("never larger", 160.0, 40.0),
    ] {
        let bounds = app.bounds_of(label);
        assert_eq!((bounds.width, bounds.height), (width, height), "{label}");
    }
}

#[test]
fn each_fit_places_the_image_as_css_does() {
    let bounds = Rect::new(0.0, 0.0, 100.0, 100.0);
    for (fit, placement) in [
        (Fit::Contain, Rect::new(0.0, 25.0, 100.0, 50.0)),
        (Fit::Cover, Rect::new(-50.0, 0.0, 200.0, 100.0)),
        (Fit::Fill, bounds),
        (Fit::ScaleDown, Rect::new(10.0, 30.0, 80.0, 40.0)),
    ] {
        let picture = picture();
        let mut app = start(move |_| image(&picture, "Picture").square(100.0).fit(fit));

        let quad = drawn(&mut app).remove(0);

        assert_eq!(quad.placement, placement, "{fit:?}");
        assert_eq!(quad.rect, placement.intersection(bounds), "{fit:?}");
    }
}

#[test]
fn an_image_lies_over_its_background_and_under_its_border() {
    let picture = picture();
    let fill = Color::hex(0x112233);
    let line = Color::hex(0x445566);
    let mut app = start(move |_| image(&picture, "Picture").background(fill).border(Edges::all(1.0), line));

    let below = drawn(&mut app)[0].quads_below;

    let (under, over) = app.ui.scene().layers[0].quads.split_at(below);
    assert_eq!(under.iter().map(|quad| quad.fill).collect::<Vec<_>>(), [fill]);
    assert_eq!(over.iter().map(|quad| quad.border_color).collect::<Vec<_>>(), [line]);
}

#[test]
fn only_images_on_screen_are_drawn() {
    let picture = picture();
    let mut app = start(move |_| {
        let images = (0..100).map(|_| image(&picture, "").height(100.0));
        scroll_box(Id::new("box"), column().children(images))
    });
    assert_eq!(drawn(&mut app).len(), 4);

    app.scroll_at(Point::new(10.0, 10.0), 1050.0);

    assert_eq!(drawn(&mut app).len(), 5);
}

#[test]
fn a_screen_reader_gets_the_alt_text_and_skips_decoration() {
    let picture = picture();
    let app = start(move |_| row().child(image(&picture, "A chart")).child(image(&picture, "")));

    assert_eq!(app.root().get_by_role(Role::Image).bounds(), app.bounds_of("A chart"));
}
