//! What a file's name says about it.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Dafny,
    /// It may hold Dafny, as `sums.dfy.txt` does.
    Text,
    /// It may be a hand-in from the page.
    Json,
    /// It may be what a student typed into a platform's text box.
    Html,
    Zip,
    Tar,
    GzippedTar,
    OtherArchive,
    /// A PDF, a picture and the like.
    Document,
    Unknown,
}

impl Kind {
    pub(crate) fn is_unpacked(self) -> bool {
        matches!(self, Self::Zip | Self::Tar | Self::GzippedTar)
    }
}

pub(crate) fn kind(path: &str) -> Kind {
    let name = base(path).to_lowercase();
    let Some((before, extension)) = name.rsplit_once('.') else { return Kind::Unknown };
    match extension {
        "dfy" | "dafny" => Kind::Dafny,
        "txt" => Kind::Text,
        "json" => Kind::Json,
        "html" | "htm" => Kind::Html,
        "zip" => Kind::Zip,
        "tar" => Kind::Tar,
        "tgz" => Kind::GzippedTar,
        // A platform numbers the second `work.tar.gz` as `work.tar-1.gz`.
        "gz" if before.contains(".tar") => Kind::GzippedTar,
        "7z" | "rar" | "gz" | "xz" | "bz2" | "zst" => Kind::OtherArchive,
        "pdf" | "doc" | "docx" | "odt" | "rtf" | "pages" | "png" | "jpg" | "jpeg" | "heic" => {
            Kind::Document
        }
        _ => Kind::Unknown,
    }
}

pub(crate) fn base(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The name without its folders and extensions. The dot in `jane.doe.zip` starts no extension.
pub(crate) fn stem(path: &str) -> &str {
    let mut name = base(path);
    while kind(name) != Kind::Unknown {
        name = name.rsplit_once('.').map_or("", |(before, _)| before);
    }
    name
}

/// Whether an operating system or an editor left this file or folder, and no person did.
pub(crate) fn is_litter(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with('.')
        || name.starts_with("~$")
        || (name.starts_with('#') && name.ends_with('#'))
        || ["__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "icon\r"].contains(&&*name)
        || ["~", ".bak", ".swp", ".orig", "zone.identifier"].iter().any(|end| name.ends_with(end))
}

/// Whether a file that lies among the students' is rather the teacher's or the platform's.
pub(crate) fn is_paperwork(name: &str) -> bool {
    const EXTENSIONS: [&str; 9] =
        ["csv", "tsv", "xls", "xlsx", "ods", "yml", "yaml", "toml", "log"];
    let name = name.to_lowercase();
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    name.starts_with("readme")
        || kind(&name) == Kind::Html
        || extension.is_some_and(|extension| EXTENSIONS.contains(&extension))
}

/// The numbers in a path, which count up from one copy to the next: `try2/sums (1).dfy`.
pub(crate) fn numbers(path: &str) -> Vec<u64> {
    path.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// Whether `name` is `original`, or that with an ending, as in `sums-1.dfy` or `sums final.txt`.
pub(crate) fn is_copy_of(name: &str, original: &str) -> bool {
    let (name, original) = (stem(name).to_lowercase(), stem(original).to_lowercase());
    let ending = name.strip_prefix(&original);
    ending.is_some_and(|ending| !ending.starts_with(char::is_alphanumeric))
}
