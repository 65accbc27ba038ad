//! The proofs that the page offers. Each is true, fails as it stands, and is repaired with no model.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name of its file, without `.dfy`.
    pub id: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    pub source: &'static str,
    pub needs_dafny_4: bool,
}

macro_rules! gallery {
    ($($id:literal, $needs_dafny_4:literal, $title:literal, $summary:literal;)*) => {
        &[$(Entry {
            id: $id,
            title: $title,
            summary: $summary,
            source: include_str!(concat!("../../../static/gallery/", $id, ".dfy")),
            needs_dafny_4: $needs_dafny_4,
        },)*]
    };
}

/// The first is shown on arrival.
pub const GALLERY: &[Entry] = gallery! {
    "playlist", false, "Two playlists", "An induction whose recursive call is not enough.";
    "cut-the-deck", false, "Cutting a deck", "A sequence is its two halves, but Dafny must be told.";
    "rainfall", false, "Total rainfall", "A correct loop invariant that is not seen to be kept.";
    "guest-list", false, "The guest list", "The size of a subset.";
    "traffic-light", false, "A traffic light", "Counting the members of a set.";
    "thermostat", false, "Setting a thermostat", "Two maps with the same entries.";
    "even-steps", false, "Even plus even", "An `exists` that needs a witness.";
    "luggage", false, "The last bag", "A quantifier that nothing triggers.";
    "mirror", false, "A word in the mirror", "The hint belongs in an `else` that is not there.";
    "odometer", false, "One more leg", "A step of a calculation.";
    "free-seat", false, "A free seat", "A such-that choice that needs a witness.";
    "scoreboard", false, "Testing a scoreboard", "A test that fails although the method is right.";
    "receipts", false, "A year of receipts", "A precondition, grouped differently.";
    "rewind", false, "Rewinding a tape", "No proof at all, and it needs a new lemma.";
    "family-tree", false, "A family tree", "An induction that needs a more general claim.";
    "postage", true, "Opaque postage", "A definition that must be revealed.";
    "tally", true, "Counting votes", "Two errors that need two hints.";
};
