//! The editor, on a workspace's active file.

use yew::prelude::*;

use crate::services::editor::CodeMirror;
use crate::state::marks::Mark;
use crate::state::workspace::{Change, Workspace};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: UseReducerHandle<Workspace>,
    #[prop_or_default]
    pub(crate) marks: Vec<Mark>,
}

#[component]
pub(crate) fn Editor(Props { workspace, marks }: &Props) -> Html {
    let host = use_node_ref();
    let editor = use_mut_ref(|| None::<CodeMirror>);

    let (mounted, edit) = (editor.clone(), workspace.dispatcher());
    use_effect_with(host.clone(), move |host| {
        let on_edit = move |file| edit.dispatch(Change::Typed(file));
        mounted.replace(host.cast().map(|host| CodeMirror::mount(&host, on_edit)));
        move || drop(mounted.take())
    });

    // Typing is never echoed back: by the time it was, the editor could be a keystroke ahead.
    let (mounted, shown) = (editor.clone(), workspace.clone());
    use_effect_with(workspace.revision, move |_| {
        if let Some(editor) = &*mounted.borrow() {
            editor.show(shown.file(), shown.cursor.map(|location| location.span.start));
        }
    });
    use_effect_with((workspace.revision, marks.clone()), move |(_, marks)| {
        if let Some(editor) = &*editor.borrow() {
            editor.mark(marks);
        }
    });

    html! { <div class="editor" ref={host} /> }
}
