//! The WebAssembly module for hovers, definitions and completions, fetched at the first of them.

fn main() {
    laurel_web::start_assistant();
}
