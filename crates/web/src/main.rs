//! The entry point of the WebAssembly module, on the page and in its workers alike.

fn main() {
    laurel_web::start();
}
