mod links;
mod recordings;
mod reports;
mod samples;
mod support;
