//! Bringing a part of the page into sight.

use web_sys::{Element, ScrollIntoViewOptions, ScrollLogicalPosition};

/// Scrolls no further than it takes, and not at all for what is in sight already.
pub(crate) fn reveal(element: &Element) {
    scroll(element, ScrollLogicalPosition::Nearest);
}

pub(crate) fn to_middle(element: &Element) {
    scroll(element, ScrollLogicalPosition::Center);
}

fn scroll(element: &Element, position: ScrollLogicalPosition) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(position);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}
