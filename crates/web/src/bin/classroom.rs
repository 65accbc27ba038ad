//! The WebAssembly module that takes the place of `playground` where the proxy has a course.

fn main() {
    laurel_web::start_classroom();
}
