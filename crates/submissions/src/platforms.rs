//! Who sent a file, as the downloads of Canvas, Moodle and Gradescope say it.

use std::collections::HashMap;

use serde_norway::Value;

/// The file beside the folders of a Gradescope export.
pub(crate) const GRADESCOPE_METADATA: &str = "submission_metadata.yml";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    pub name: String,
    /// Empty if none is known.
    pub id: String,
}

#[derive(Clone)]
pub(crate) struct Sender {
    pub(crate) people: Vec<Person>,
    pub(crate) sent: Sent,
    pub(crate) is_late: bool,
    /// What the student called the file, before the platform renamed it.
    pub(crate) file_name: Option<String>,
}

/// Puts one student's uploads in order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sent {
    Unknown,
    /// Canvas numbers files as they arrive.
    AsFile(u64),
    /// The time and number of a Gradescope submission, which replaces all earlier ones.
    AsSubmission(String, Vec<u64>),
}

impl Sender {
    pub(crate) fn label(&self) -> String {
        let label = |Person { name, id }: &Person| {
            if id.is_empty() { name.clone() } else { format!("{name}_{id}") }
        };
        self.people.iter().map(label).collect::<Vec<_>>().join(" & ")
    }
}

/// Reads `name_[LATE_]userid_fileid_filename`, and `name_[LATE_]userid_text.html` for typed text.
pub(crate) fn canvas(file: &str) -> Option<Sender> {
    let parts: Vec<&str> = file.split('_').collect();
    (1..parts.len()).find_map(|user| {
        id(parts[user])?;
        let (sent, own_name) = match &parts[user + 1..] {
            [typed @ ("text.html" | "link.html")] => (Sent::Unknown, (*typed).to_owned()),
            [number, name @ ..] if !name.is_empty() => (Sent::AsFile(id(number)?), name.join("_")),
            _ => return None,
        };
        let is_late = user > 1 && parts[user - 1].eq_ignore_ascii_case("late");
        let name = parts[..user - usize::from(is_late)].join("_");
        let people = vec![Person { name, id: parts[user].to_owned() }];
        Some(Sender { people, sent, is_late, file_name: Some(own_name) })
    })
}

/// An id has no leading zero, which sets it apart from a date or the number of a sheet.
fn id(text: &str) -> Option<u64> {
    text.parse().ok().filter(|number: &u64| number.to_string() == text)
}

/// Reads `Full Name_id_assignsubmission_plugin`, after which a flat download has `_filename`.
pub(crate) fn moodle(name: &str) -> Option<Sender> {
    let (student, rest) = name.split_once("_assignsubmission_")?;
    let (name, id) = student.rsplit_once('_').unwrap_or((student, ""));
    let file_name = rest.split_once('_').map(|(_plugin, file)| file.to_owned());
    Some(Sender {
        people: vec![Person { name: name.to_owned(), id: id.to_owned() }],
        sent: Sent::Unknown,
        is_late: false,
        file_name: file_name.filter(|name| !name.is_empty()),
    })
}

/// The sender of each folder that the export's metadata lists, by the folder's name.
pub(crate) fn gradescope(metadata: &str) -> Result<HashMap<String, Sender>, serde_norway::Error> {
    let metadata: Value = serde_norway::from_str(metadata)?;
    let mut senders = HashMap::new();
    for (folder, record) in metadata.as_mapping().into_iter().flatten() {
        let submitters = field(record, "submitters").as_sequence().into_iter().flatten();
        let people: Vec<Person> = submitters.filter_map(person).collect();
        if people.is_empty() {
            continue;
        }
        let folder = text(folder);
        let time = text(field(record, "created_at")).replace('T', " ");
        let sent = Sent::AsSubmission(time, crate::names::numbers(&folder));
        senders.insert(folder, Sender { people, sent, is_late: false, file_name: None });
    }
    Ok(senders)
}

fn person(submitter: &Value) -> Option<Person> {
    let [name, sid, email] = ["name", "sid", "email"].map(|key| text(field(submitter, key)));
    let id = if sid.is_empty() { email } else { sid };
    if name.is_empty() && id.is_empty() { None } else { Some(Person { name, id }) }
}

/// Gradescope writes its keys as Ruby's symbols, such as `:name`.
fn field<'a>(record: &'a Value, key: &str) -> &'a Value {
    record.get(format!(":{key}")).unwrap_or(&record[key])
}

fn text(value: &Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
