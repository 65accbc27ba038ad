//! `laurel export`. The browser tests visit what it writes.

use std::fs;

use laurel_gallery::GALLERY;
use laurel_share::{Snapshot, link};

use crate::links::run;

#[test]
fn an_export_records_a_real_repair_and_replaces_only_its_own_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let read = |name: &str| fs::read_to_string(path(name)).unwrap();
    for (name, text) in
        [("page/index.html", "<head></head>"), ("page/offline.js", ""), ("mine/index.html", "mine")]
    {
        fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        fs::write(path(name), text).unwrap();
    }
    let id = GALLERY[0].id;
    let export = |to| run(folder.path(), &["export", to, "--page", "page", "--only", id]);

    for (foreign, cause) in [("mine", "has other files in it"), ("mine/index.html", "as a folder")]
    {
        let (code, _, errors) = export(foreign);
        assert!(code == Some(2) && errors.contains(cause), "{errors}");
    }
    assert_eq!(read("mine/index.html"), "mine");

    let (code, _, notes) = export("site/new");
    assert_eq!(code, Some(0), "{notes}");
    let snapshot = Snapshot::from_json(&read(&format!("site/new/recordings/{id}.json"))).unwrap();
    assert_eq!(snapshot.files[0].text, GALLERY[0].source);
    let linked = link::decode(&link::encode(&snapshot).unwrap()).unwrap();
    assert!(linked.recording.unwrap().repairs().next().is_some());
    let worker = read("site/new/offline.js");
    assert!(worker.contains(&format!(r#"["index.html","recordings/{id}.json"]"#)), "{worker}");

    fs::write(path("site/new/CNAME"), "mine").unwrap();
    fs::write(path("page/index.html"), "<head></head>changed").unwrap();
    assert_eq!(export("site/new").0, Some(0));
    assert!(read("site/new/index.html").ends_with("changed"));
    assert_ne!(read("site/new/offline.js"), worker);
    assert_eq!(read("site/new/CNAME"), "mine");
}
