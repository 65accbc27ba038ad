mod checking;
mod generating;
mod random;
mod robustness;
mod running;

use laurel_core::source::SourceFile;
use laurel_java::Project;

fn project(texts: &[&str]) -> Project {
    let file = |(index, text): (usize, &&str)| SourceFile::new(format!("{index}.java"), *text);
    Project::new(texts.iter().enumerate().map(file).collect())
}
