//! The WebAssembly module of the page, and of the worker that checks as the user types.

fn main() {
    laurel_web::start();
}
