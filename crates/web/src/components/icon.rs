//! Line drawings on a grid of 16 by 16.

use yew::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Icon {
    Alert,
    Archive,
    Back,
    Check,
    Clock,
    Copy,
    Cross,
    Download,
    End,
    Folder,
    Forward,
    Grid,
    File,
    Indent,
    Info,
    Link,
    Message,
    Moon,
    Pencil,
    Play,
    Plus,
    Qr,
    Sliders,
    Spark,
    Spinner,
    Stop,
    Sun,
    Trash,
    Undo,
}

impl Icon {
    pub(crate) fn html(self) -> Html {
        let class = if self == Self::Spinner { "icon spinner" } else { "icon" };
        html! { <svg {class} viewBox="0 0 16 16" aria-hidden="true"><path d={self.path()} /></svg> }
    }

    const fn path(self) -> &'static str {
        match self {
            Self::Alert => "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1",
            Self::Archive => "M2 2.5h12v3H2zM3 5.5v8h10v-8M6.5 8.5h3",
            Self::Back => "M10 3 5 8l5 5",
            Self::Check => "m3 8.5 3.5 3.5L13 4.5",
            Self::Clock => "M8 2a6 6 0 1 0 .01 0zM8 5v3.2l2 1.3",
            Self::Copy => "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
            Self::Cross => "m4 4 8 8M12 4l-8 8",
            Self::Download => "M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
            Self::End => "m3.5 3 5 5-5 5M12 3v10",
            Self::Folder => "M2 3.5h4l1.5 2H14v7H2z",
            Self::Forward => "m6 3 5 5-5 5",
            Self::Grid => "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
            Self::File => "M3.5 2h6l3 3v9h-9zM8 11.5V7M6 9l2-2 2 2",
            Self::Indent => "M2.5 3h11M7 6.3h6.5M7 9.7h6.5M2.5 13h11M2.5 6l2 2-2 2",
            Self::Info => "M8 2a6 6 0 1 0 .01 0zM8 7.5V11M8 5.2v.1",
            Self::Link => {
                "m6 10 4-4M7 4.5l1.3-1.3a3.2 3.2 0 0 1 4.5 4.5L11.5 9M9 11.5l-1.3 1.3a3.2 3.2 0 0 1-4.5-4.5L4.5 7"
            }
            Self::Message => "M2 3h12v8H7.5l-3 2.5V11H2z",
            Self::Moon => "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a5 5 0 0 0 7 7z",
            Self::Pencil => "m2.5 13.5.7-3.2L11 2.5 13.5 5l-7.8 7.8zM9.5 4 12 6.5",
            Self::Play => "M4.5 2.8v10.4L13 8z",
            Self::Plus => "M8 3v10M3 8h10",
            Self::Qr => {
                "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 13.5v-4l2 2 2-2M13.5 13.4v.1"
            }
            Self::Sliders => {
                "M2 5h7M12.5 5H14M2 11h1.5M7 11h7M10.7 3.3a1.7 1.7 0 1 0 .01 0zM5.3 9.3a1.7 1.7 0 1 0 .01 0z"
            }
            Self::Spark => "M8 1.5Q8.8 7.2 14.5 8 8.8 8.8 8 14.5 7.2 8.8 1.5 8 7.2 7.2 8 1.5z",
            Self::Spinner => "M8 2a6 6 0 1 0 6 6",
            Self::Stop => "M4 4h8v8H4z",
            Self::Sun => {
                "M8 5.2a2.8 2.8 0 1 0 .01 0zM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7"
            }
            Self::Trash => "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9",
            Self::Undo => "M5.5 3 2.5 6l3 3M2.5 6h7a3.7 3.7 0 0 1 0 7.4H7",
        }
    }
}
