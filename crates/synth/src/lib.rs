//! Hints without a model.
