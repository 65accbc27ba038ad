mod links;
mod privacy;
mod recordings;
mod reports;
mod samples;
mod support;
