//! What a caller hands to the repair loop.

use laurel_syntax::Snapshot;

use crate::examples::Selection;
use crate::model::{Model, ModelError, Prompt, Variant};
use crate::propose::Proposer;
use crate::verify::{Options, Report};

/// One member to repair.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    pub snapshot: &'a Snapshot,
    /// The qualified name.
    pub member: &'a str,
    /// What Dafny has said of exactly these files, if anything. It saves asking again.
    pub report: Option<&'a Report>,
    /// Files that are no part of the program, to take examples from.
    pub examples: Selection<'a>,
    pub settings: Settings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub options: Options,
    pub variant: Variant,
    /// The prompts to send in turn while those before them have not led to a repair.
    pub more_variants: Vec<Variant>,
    /// How many times the model is then asked again, with the reasons for its failures. With 0,
    /// as in the paper, a reply is also tried at its own place only.
    pub follow_ups: usize,
    /// How many replies to draw from the model: the paper's k.
    pub samples: usize,
    /// With 0, the search ends at the first repair. Otherwise it looks a little further for this
    /// many more, and judges every reply of the model.
    pub alternatives: usize,
    /// Under how many other seeds of the solver each repair is checked again.
    pub seeds: u32,
    /// The most times that Dafny is asked, besides for the model's candidates, causes and seeds.
    pub max_checks: usize,
    /// How often the solver may give up before the search does. Each time costs many checks' worth.
    pub max_time_outs: usize,
    /// Decides the examples of [`Variant::RandomExamples`].
    pub seed: u64,
    /// Whether to go on and establish the proof's standing: to test it for vacuity, and to verify
    /// what it uses. Without this, it is conditional on those checks until the caller makes them.
    pub establish: bool,
    /// Whether examples may come from the member's own file.
    pub own_file_examples: bool,
    /// Whether to look for changes to the specification or the code with which the member verifies.
    pub suggest_changes: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            options: Options::default(),
            variant: Variant::default(),
            more_variants: Vec::new(),
            follow_ups: 1,
            samples: 10,
            alternatives: 0,
            seeds: 0,
            max_checks: 200,
            max_time_outs: 30,
            seed: 0,
            establish: true,
            own_file_examples: true,
            suggest_changes: true,
        }
    }
}

pub struct Tools<'a, V, M> {
    pub verifier: &'a V,
    pub model: Option<&'a M>,
    pub proposer: &'a dyn Proposer,
}

/// The type to name when [`Tools::model`] is `None`.
#[derive(Debug)]
pub enum NoModel {}

impl Model for NoModel {
    async fn sample(&self, _: &Prompt, _: usize) -> Result<Vec<String>, ModelError> {
        match *self {}
    }
}
