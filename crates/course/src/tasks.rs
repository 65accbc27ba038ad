//! An exercise's tasks: what its starter leaves open or failing, whatever else the solution touches.

use std::collections::BTreeSet;

use laurel_core::verify::{Verifier, VerifierError};
use laurel_syntax::{Decl, Program};

use crate::exercise::{Exercise, Task, reach};
use crate::grade::Grading;
use crate::template::claims_something;
use crate::verdicts::member_at;

impl Exercise {
    /// Makes a task, worth one point, of each declaration that the starter leaves open or that
    /// would not pass as it stands. If there is none, every member with a body is one.
    pub async fn find_tasks(&mut self, verifier: &impl Verifier) -> Result<(), VerifierError> {
        let starter = self.snapshot(&self.template.text);
        let mut names: BTreeSet<String> = self.template.left_open.iter().cloned().collect();
        names.extend(self.failing(verifier, &starter).await?);

        // A postcondition that the solution adds for the sake of a task is one route to it.
        let solution = self.solution.as_deref().map(|text| self.snapshot(text));
        if let Some(solution) = &solution {
            names.retain(|name| solution.find(name).is_some());
            let used: BTreeSet<&str> =
                names.iter().flat_map(|task| reach(solution, task)).collect();
            let routes = self.template.routes.iter();
            names.extend(routes.filter(|name| !used.contains(name.as_str())).cloned());
        }

        let own = || starter.decls().filter(|(_, decl)| decl.file == 0 && !decl.is_module());
        if names.is_empty() {
            names.extend(self.template.touched.iter().cloned());
        }
        if names.is_empty() {
            let with_bodies = own().filter(|(id, _)| starter.body(*id).is_some());
            names.extend(with_bodies.map(|(_, decl)| decl.name.clone()));
        }
        let in_order = own().filter(|(_, decl)| names.remove(&decl.name));
        self.tasks = in_order.map(|(_, decl)| Task::new(&decl.name, 1.0)).collect();
        if self.tasks.is_empty() {
            // It stands for the whole file.
            self.tasks.push(Task::new(&self.starter.name, 1.0));
        }
        Ok(())
    }

    /// The declarations in which the grader finds something wrong when it is given the starter.
    async fn failing(
        &self,
        verifier: &impl Verifier,
        starter: &Program,
    ) -> Result<Vec<String>, VerifierError> {
        let template = &self.template;
        let is_in_doubt =
            |name: &&String| !template.left_open.contains(name) && !template.routes.contains(name);
        let in_doubt: Vec<&String> = template.touched.iter().filter(is_in_doubt).collect();
        let tasks = in_doubt.iter().map(|name| Task::new(*name, 1.0)).collect();
        let trial = Self { tasks, ..self.clone() };
        let mut grading = Grading::new(&trial, &self.starter.text);
        grading.verify(verifier, Grading::members).await?;
        grading.compare(verifier, &grading.all_tasks()).await?;

        let mut names = Vec::new();
        let as_given = self.snapshot(&self.starter.text);
        for remark in grading.remarks() {
            // An error in a header or a clause is charged to the whole file.
            let around = remark.diagnostic.location.and_then(|at| member_at(&as_given, at));
            names.extend(remark.member.clone().or(around.map(|id| as_given[id].name.clone())));
        }
        if !grading.is_readable() {
            // Dafny cannot say which proofs fail, so the solution's changes have to.
            let is_mere_code = |decl: &Decl| {
                decl.callable().is_some_and(|own| own.body.is_some()) && !claims_something(decl)
            };
            let may_fail =
                |name: &&String| starter.find(name).is_some_and(|id| !is_mere_code(&starter[id]));
            names.extend(in_doubt.into_iter().filter(may_fail).cloned());
        }
        let is_given = |name: &String| starter.find(name).is_some_and(|id| starter[id].is_import());
        names.retain(|name| !is_given(name));
        Ok(names)
    }
}
