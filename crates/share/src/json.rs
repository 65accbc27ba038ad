//! A snapshot as the JSON that links and recording files store.

use serde::Deserialize;

use crate::bounds;
use crate::error::{Error, LATEST_FORMAT, MOST_BYTES};
use crate::snapshot::Snapshot;

#[derive(Deserialize)]
struct Header {
    laurel: u32,
}

impl Snapshot {
    /// The text of a recording file. Whatever is written can be read.
    pub fn to_json(&self) -> Result<String, Error> {
        bounds::check(self).map_err(Error::Invalid)?;
        let fields = serde_json::to_string(self).expect("a snapshot is plain data");
        let json = format!(r#"{{"laurel":{},{}"#, self.format(), &fields[1..]);
        if json.len() > MOST_BYTES { Err(Error::TooLarge) } else { Ok(json) }
    }

    pub fn from_json(json: &str) -> Result<Self, Error> {
        if json.len() > MOST_BYTES {
            return Err(Error::TooLarge);
        }
        let json = json.trim_start_matches('\u{feff}');
        match serde_json::from_str(json) {
            Ok(Header { laurel: 1..=LATEST_FORMAT }) => {}
            Ok(Header { laurel }) if laurel > LATEST_FORMAT => return Err(Error::Newer(laurel)),
            Err(error) if error.is_eof() && json.contains(r#""laurel""#) => {
                return Err(Error::Invalid("the end is missing".into()));
            }
            _ => return Err(Error::NotARecording),
        }
        let snapshot = serde_json::from_str(json)
            .map_err(|_| Error::Invalid("a field is missing, unknown or of a wrong type".into()))?;
        bounds::check(&snapshot).map_err(Error::Invalid)?;
        Ok(snapshot)
    }
}
