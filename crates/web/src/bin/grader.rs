//! The WebAssembly module for grading, which is fetched when an exercise is first opened.

fn main() {
    laurel_web::start_grader();
}
