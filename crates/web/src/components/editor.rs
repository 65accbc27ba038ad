//! The editor, on a workspace's active file.

use laurel_core::source::Location;
use yew::prelude::*;

use crate::services::editor::CodeMirror;
use crate::state::marks::Mark;
use crate::state::workspace::{Change, Workspace};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: UseReducerHandle<Workspace>,
    #[prop_or_default]
    pub(crate) marks: Vec<Mark>,
    /// The generation of the user's draft, if this shows it, with a tab for each file. Its undo
    /// history then outlasts the view, and a definition in another file can be visited.
    #[prop_or_default]
    pub(crate) draft: Option<u32>,
}

#[component]
pub(crate) fn Editor(Props { workspace, marks, draft }: &Props) -> Html {
    let host = use_node_ref();
    let editor = use_mut_ref(|| None::<CodeMirror>);

    let latest = use_mut_ref(|| Workspace::clone(workspace));
    latest.replace(Workspace::clone(workspace));

    let (mounted, edit, draft) = (editor.clone(), workspace.dispatcher(), *draft);
    use_effect_with(host.clone(), move |host| {
        let (visit, shown) = (edit.clone(), latest.clone());
        let on_edit = move |file| edit.dispatch(Change::Typed(file));
        let files = move || latest.borrow().program.files.clone();
        let on_visit = move |location: Location| {
            let active = shown.borrow().active;
            if draft.is_some() || location.file == active {
                visit.dispatch(Change::GoTo(location));
            }
        };
        let mount = |host| CodeMirror::mount(&host, draft, on_edit, files, on_visit);
        mounted.replace(host.cast().map(mount));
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
