//! The playground's page.
//!
//! - `state` is plain data and the functions over it. It knows nothing of the browser.
//! - `worker` runs in Web Workers. It parses, ranks, repairs and talks to the proxy.
//! - `services` wrap what the browser and `static/script` offer.
//! - `hooks` join state to services, `components` draw state, and `views` fill the page.

mod app;
mod components;
mod hooks;
mod services;
mod state;
mod views;
mod worker;

use self::services::engine::Module;

/// Draws the page or, where there is none, serves it as a worker.
pub fn start() {
    console_error_panic_hook::set_once();
    if web_sys::window().is_some() {
        draw(None);
    } else {
        worker::serve(worker::tasks::perform);
    }
}

/// The same, with the course's view and its grader, which a visit without a course never loads.
pub fn start_classroom() {
    console_error_panic_hook::set_once();
    if web_sys::window().is_some() {
        draw(Some(yew::html! { <views::CourseView /> }));
    } else if worker::scope().name() == Module::Grader.name() {
        worker::serve(worker::grader::perform);
    } else {
        worker::serve(worker::tasks::perform);
    }
}

fn draw(course_view: Option<yew::Html>) {
    yew::Renderer::<app::App>::with_props(app::Props { course_view }).render();
}

/// Serves the page as the worker that searches for hints.
pub fn start_search() {
    console_error_panic_hook::set_once();
    worker::serve(worker::search::perform);
}

/// Serves the page as the worker that reads Java.
pub fn start_java() {
    console_error_panic_hook::set_once();
    worker::serve(worker::java::perform);
}

/// Serves the editor as the worker that looks up names.
pub fn start_assistant() {
    console_error_panic_hook::set_once();
    worker::assistant::serve();
}
