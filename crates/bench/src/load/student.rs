//! What one student does in a lesson.

use std::num::NonZeroU16;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;
use laurel_core::repair::{NoModel, Outcome, Tools};
use laurel_course::ladder::search_settings;
use laurel_course::{Exercise, Grade, grade};
use laurel_synth::Synthesiser;
use laurel_workspace::check::{Request, repair_member};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::browser::Browser;
use super::tally::Tally;
use super::typing::{Line, lines};

// Times are in milliseconds, and chances are one in so many.
const ARRIVING: Range<u64> = 0..10_000;
const THINKING: Range<u64> = 5_000..25_000;
const HESITATING: Range<u64> = 1_000..4_000;
const KEYSTROKE: u64 = 330;
const WORDS_PER_HESITATION: u32 = 4;
const LINES_PER_SLIP: u32 = 3;
const LINES_PER_HINT: u32 = 5;

/// As much as the main thread has, where the search otherwise runs.
const STACK_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub(super) struct Lesson {
    pub(super) page_files: Arc<[&'static str]>,
    pub(super) exercises: Arc<[Exercise]>,
    pub(super) pace: NonZeroU16,
    pub(super) end: Instant,
}

pub(super) struct Student {
    browser: Browser,
    lesson: Lesson,
    random: Rng,
}

impl Student {
    pub(super) fn new(browser: Browser, lesson: Lesson, random: Rng) -> Self {
        Self { browser, lesson, random }
    }

    /// Works on a thread of its own, so that one student's search delays nobody else's clock.
    pub(super) fn start(mut self) -> Result<oneshot::Receiver<Tally>> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (done, tally) = oneshot::channel();
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            runtime.block_on(self.attend());
            let _ = done.send(self.browser.tally.into_inner());
        })?;
        Ok(tally)
    }

    async fn attend(&mut self) -> Option<()> {
        self.wait(ARRIVING).await?;
        if let Err(error) = self.browser.open(&self.lesson.page_files).await {
            self.browser.tally.borrow_mut().fail(&error);
            return None;
        }
        let exercises = Arc::clone(&self.lesson.exercises);
        for exercise in exercises.iter().cycle() {
            self.work_on(exercise).await?;
        }
        Some(())
    }

    /// `None`, here and below, once the lesson is over.
    async fn work_on(&mut self, exercise: &Exercise) -> Option<()> {
        let mut text = exercise.starter.text.clone();
        let mut standing = self.check(exercise, &text).await;
        // With this at the top, no student's text is another's, so no verdict comes from the cache.
        let (name, rule) = (self.random.u64(..), "-".repeat(self.random.usize(..1000)));
        let heading = format!("// {name:x} {rule}\n");
        let solution = format!("{heading}{}", exercise.solution.as_deref()?);
        text.insert_str(0, &heading);
        for line in lines(&text.clone(), &solution) {
            self.wait(THINKING).await?;
            if self.chance(LINES_PER_HINT) {
                // Students who are stuck on the same tokens share a search, so half try a guess first.
                if self.random.bool() {
                    text = line.with_near_miss(&mut self.random).finished();
                    standing = self.check(exercise, &text).await;
                }
                self.ask_for_hint(exercise, &text, standing.as_ref()).await;
            }
            if self.chance(LINES_PER_SLIP) {
                let slip = line.with_slip(&mut self.random);
                self.type_in(exercise, &slip).await?;
                self.check(exercise, &slip.finished()).await;
                self.wait(THINKING).await?;
            } else {
                self.type_in(exercise, &line).await?;
            }
            text = line.finished();
            standing = self.check(exercise, &text).await;
        }
        Some(())
    }

    /// As in the page, a pause starts a check of the half-typed line, and the next key cancels it.
    async fn type_in(&mut self, exercise: &Exercise, line: &Line) -> Option<()> {
        let mut words = line.words().peekable();
        while let Some((keys, draft)) = words.next() {
            let time = KEYSTROKE * keys as u64;
            self.wait(time..time + 1).await?;
            if words.peek().is_some() && self.chance(WORDS_PER_HESITATION) {
                let pause = self.draw(HESITATING);
                let checking = async {
                    sleep(self.paced(laurel_api::TYPING_PAUSE_MS.into())).await;
                    self.browser.tally.borrow_mut().drafts += 1;
                    let _ = grade(&self.browser, exercise, &draft).await;
                    self.browser.tally.borrow_mut().drafts_answered += 1;
                    std::future::pending::<()>().await;
                };
                let _ = timeout(pause, checking).await;
            }
        }
        Some(())
    }

    /// A check that the student waits for, however long it takes.
    async fn check(&self, exercise: &Exercise, text: &str) -> Option<Grade> {
        let started = Instant::now();
        let grade = grade(&self.browser, exercise, text).await.ok()?;
        self.browser.tally.borrow_mut().checks.push(started.elapsed());
        Some(grade)
    }

    async fn ask_for_hint(&self, exercise: &Exercise, text: &str, grade: Option<&Grade>) {
        let mut tasks = 0..exercise.tasks.len();
        let Some(member) = tasks.find_map(|task| grade?.member_to_repair(task)) else { return };
        let request = Request {
            files: &exercise.files_with(text),
            member,
            report: None,
            examples: &[],
            settings: search_settings(exercise.settings.options.clone()),
        };
        let tools =
            Tools { verifier: &self.browser, model: None::<&NoModel>, proposer: &Synthesiser };
        let (started, mut ignore) = (Instant::now(), drop);
        let is_found = tokio::select! {
            outcome = repair_member(request, tools, &mut ignore) => match outcome {
                Ok(outcome) => matches!(outcome, Outcome::Repaired(_) | Outcome::Explained(_)),
                Err(_) => return,
            },
            never = self.browser.watch_queue() => match never {},
        };
        let (waited, exercise) = (started.elapsed(), &exercise.starter.name);
        tracing::debug!(
            exercise,
            member,
            is_found,
            milliseconds = waited.as_millis(),
            text,
            "a search ended"
        );
        let mut tally = self.browser.tally.borrow_mut();
        tally.hints.push(waited);
        tally.hints_found += usize::from(is_found);
    }

    async fn wait(&mut self, milliseconds: Range<u64>) -> Option<()> {
        let until = Instant::now() + self.draw(milliseconds);
        (until < self.lesson.end).then(|| tokio::time::sleep_until(until.into()))?.await;
        Some(())
    }

    fn draw(&mut self, milliseconds: Range<u64>) -> Duration {
        let drawn = self.random.u64(milliseconds);
        self.paced(drawn)
    }

    fn paced(&self, milliseconds: u64) -> Duration {
        Duration::from_millis(milliseconds) / u32::from(self.lesson.pace.get())
    }

    fn chance(&mut self, one_in: u32) -> bool {
        self.random.u32(..one_in) == 0
    }
}
