mod names;
mod parsing;
mod robustness;
mod slicing;
