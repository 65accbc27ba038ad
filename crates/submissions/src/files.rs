//! The texts in one student's uploads, out of whatever archives and hand-ins hold them.

use laurel_course::progress::Progress;

use crate::entry::{Allowance, Content, Entry, MIB};
use crate::names::{self, Kind};
use crate::platforms::Sent;
use crate::upload::Upload;
use crate::{archive, online_text};

const MOST_TEXT_BYTES: u64 = 4 * MIB;

/// A file of a student's.
#[derive(Clone)]
pub struct Handed {
    /// Where the teacher finds it: `homework.zip/sums.dfy`.
    pub name: String,
    /// The text, or why there is none.
    pub text: Result<String, String>,
    /// How many hints the page showed, if this is from the page.
    pub hints: Option<u32>,
    /// Whether the platform marked it as late.
    pub is_late: bool,
    /// Its path in the nearest archive or folder, as the student named it.
    pub(crate) own_name: String,
    pub(crate) sent: Sent,
    /// When each archive around it was last changed, the outermost first, and then itself.
    pub(crate) modified: Vec<u64>,
}

pub(crate) fn read(uploads: &[Upload]) -> Vec<Handed> {
    let mut reader = Reader { allowance: Allowance::for_a_student(), files: Vec::new() };
    for upload in uploads {
        let sender = upload.sender.as_ref();
        let is_one_of_several = upload.is_folder && sender.is_some();
        let outside = Handed {
            name: if is_one_of_several { upload.name.clone() } else { String::new() },
            text: Ok(String::new()),
            hints: None,
            is_late: sender.is_some_and(|sender| sender.is_late),
            own_name: String::new(),
            sent: sender.map_or(Sent::Unknown, |sender| sender.sent.clone()),
            modified: Vec::new(),
        };
        let renamed = sender.and_then(|sender| sender.file_name.as_ref());
        match (&upload.entries[..], renamed) {
            ([entry], Some(own_name)) if !upload.is_folder => {
                let file = Handed { own_name: own_name.clone(), ..outside.holding(entry) };
                reader.add(file, entry, true);
            }
            (entries, _) => reader.add_all(&outside, entries),
        }
    }
    reader.files
}

pub(crate) fn text_of(
    entry: &Entry,
    most: u64,
    allowance: &mut Allowance,
) -> Result<String, String> {
    let bytes = entry.read(most, allowance)?;
    Ok(laurel_project::decode(&bytes))
}

impl Handed {
    /// An entry of this archive or folder, still to be read.
    fn holding(&self, entry: &Entry) -> Self {
        let separator = if self.name.is_empty() { "" } else { "/" };
        Self {
            name: format!("{}{separator}{}", self.name, entry.path),
            own_name: entry.path.clone(),
            modified: self.modified.iter().copied().chain([entry.modified]).collect(),
            ..self.clone()
        }
    }
}

struct Reader {
    allowance: Allowance,
    files: Vec<Handed>,
}

impl Reader {
    fn add_all(&mut self, outside: &Handed, entries: &[Entry]) {
        let files: Vec<&Entry> = entries.iter().filter(|entry| !entry.is_folder()).collect();
        for entry in &files {
            self.add(outside.holding(entry), entry, files.len() == 1);
        }
    }

    /// A file of no known kind is read only if it `is_alone`, or has no extension.
    fn add(&mut self, file: Handed, entry: &Entry, is_alone: bool) {
        let has_extension = names::base(&file.own_name).contains('.');
        let kind = names::kind(&file.own_name);
        let mut read = || text_of(entry, MOST_TEXT_BYTES, &mut self.allowance);
        let text = match kind {
            _ if matches!(entry.content, Content::Refused(_)) => read(),
            Kind::Zip | Kind::Tar | Kind::GzippedTar => return self.add_archive(file, entry),
            Kind::Json => {
                let json = read();
                return self.add_hand_in(file, json);
            }
            Kind::Dafny | Kind::Text => read(),
            Kind::Html => read().map(|html| online_text::text_of(&html)),
            Kind::Unknown if is_alone || !has_extension => read(),
            Kind::Unknown | Kind::Document => Err("It is not a Dafny file.".to_owned()),
            Kind::OtherArchive => {
                Err("Only .zip, .tar and .tar.gz archives are opened.".to_owned())
            }
        };
        self.files.push(Handed { text, ..file });
    }

    fn add_archive(&mut self, file: Handed, entry: &Entry) {
        let entries = if file.modified.len() > archive::MOST_DEPTH {
            Err(format!("It lies inside {} other archives.", archive::MOST_DEPTH))
        } else {
            archive::entries(entry, &mut self.allowance)
        };
        match entries {
            Ok(entries) => self.add_all(&file, &entries),
            Err(reason) => self.files.push(Handed { text: Err(reason), ..file }),
        }
    }

    fn add_hand_in(&mut self, file: Handed, json: Result<String, String>) {
        match json.and_then(|json| Progress::from_json(&json).map_err(|why| why.to_string())) {
            Ok(progress) => {
                for answer in progress.answers {
                    self.files.push(Handed {
                        name: format!("{}/{}", file.name, answer.exercise),
                        own_name: answer.exercise,
                        text: Ok(answer.text),
                        hints: Some(answer.hints),
                        ..file.clone()
                    });
                }
            }
            Err(reason) => self.files.push(Handed { text: Err(reason), ..file }),
        }
    }
}
