//! The WebAssembly module of the search, which is fetched when a hint is first asked for.

fn main() {
    laurel_web::start_search();
}
