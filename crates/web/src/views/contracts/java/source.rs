//! The Java file in its editor. It is kept apart from the drafts, which are Dafny.

use laurel_core::source::SourceFile;
use yew::prelude::*;

use crate::components::editor::Editor;
use crate::components::picker::use_text_picker;
use crate::components::widgets::{Icon, Tone, icon_button, notice};
use crate::hooks::use_saving;
use crate::services::storage::Store;
use crate::services::{disk, window};
use crate::state::marks::Mark;
use crate::state::workspace::{Change, Program, Workspace};

const EXAMPLE: &str = include_str!("../../../../../../static/contracts/Shelf.java");
/// Format 1 is `{"name": …, "text": …}`.
const KEY: &str = "laurel.java.1";

pub(super) type JavaFile = UseReducerHandle<Workspace>;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) file: JavaFile,
    pub(super) marks: Vec<Mark>,
}

fn example() -> SourceFile {
    SourceFile::new("Shelf.java", EXAMPLE)
}

/// A tab keeps its own text, and a new tab starts with the one that was last changed.
#[hook]
pub(super) fn use_java_file() -> JavaFile {
    let stored = |store: Store| serde_json::from_str(&store.get(KEY)?).ok();
    let file = use_reducer(|| {
        Workspace::holding(
            stored(Store::Tab).or_else(|| stored(Store::Browser)).unwrap_or_else(example),
        )
    });
    let saved = use_mut_ref(|| file.file().clone());
    use_saving(&file, move |workspace| {
        if saved.replace(workspace.file().clone()) != *workspace.file() {
            let json = serde_json::to_string(workspace.file()).expect("a file is plain data");
            Store::Tab.set(KEY, &json);
            Store::Browser.set(KEY, &json);
        }
    });
    file
}

/// Gives the file a new text, unless the user has typed since.
pub(super) fn replacer(file: &JavaFile) -> Callback<String> {
    let (from, name, edit) = (file.program.clone(), file.file().name.clone(), file.dispatcher());
    Callback::from(move |text| {
        let to = Program::new(vec![SourceFile::new(&name, text)]).into();
        edit.dispatch(Change::Patch { from: from.clone(), to });
    })
}

#[component]
pub(super) fn Source(Props { file, marks }: &Props) -> Html {
    let failure = use_state(|| None::<String>);
    let current = file.clone();
    let open = Callback::from(move |other: SourceFile| {
        let question = format!("This replaces the text of {}. Go on?", current.file().name);
        if [EXAMPLE, &other.text].contains(&&*current.file().text)
            || window().confirm_with_message(&question).unwrap_or(false)
        {
            current.dispatch(Change::Open(Workspace::holding(other)));
        }
    });
    let (take, fail) = (open.clone(), failure.setter());
    let on_pick =
        Callback::from(move |file: Result<_, _>| fail.set(file.map(|file| take.emit(file)).err()));
    let (pick, input) = use_text_picker(".java", on_pick);
    let saved = file.file().clone();
    html! {
        <section class="card source" aria-label="Program">
            <div class="card-head">
                <h2 class="spacer">{&file.file().name}</h2>
                { icon_button(Icon::Folder, "Open a Java file", pick) }
                { icon_button(Icon::Download, "Download this file", Callback::from(move |()| disk::download(&saved.name, &saved.text))) }
                { icon_button(Icon::Undo, "Back to the example", open.reform(|()| example())) }
                {input}
            </div>
            if let Some(why) = &*failure {
                <div class="strip">{ notice(Tone::Bad, "It was not opened.", why) }</div>
            }
            <Editor workspace={file.clone()} marks={marks.clone()} />
        </section>
    }
}
