//! The Java and JML parser, with the checker, the quick fixes, the generator and the translation.

#![no_main]

use futures_util::FutureExt;
use laurel_core::repair::NoModel;
use laurel_core::source::SourceFile;
use laurel_java::{Annotator, Project};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let project = Project::new(vec![SourceFile::new("A.java", text)]);
    project.review().1.apply(&project);
    project.without_contracts();
    let mut annotator = Annotator::new(&project, true);
    let methods = project.methods_in(0);
    for &id in &methods {
        project.outline(id);
        annotator.annotate(id, None::<&NoModel>).now_or_never();
        let cases = project.cases(id);
        let _ = project.translate(id, &cases, &cases);
    }
    let annotated = Project::new(annotator.edits.apply(&project));
    if project.syntax_error(0).is_none() {
        let code = |project: &Project| {
            project.methods_in(0).iter().map(|&id| project.code(id)).collect::<Vec<_>>()
        };
        assert_eq!(code(&annotated), code(&project), "a contract changed the code");
    }
});
