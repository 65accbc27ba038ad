//! The WebAssembly module for Java, which is fetched when that language is first chosen.

fn main() {
    laurel_web::start_java();
}
