mod edits;
mod names;
mod parsing;
mod robustness;
mod slicing;
