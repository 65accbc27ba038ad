//! What a student pasted into a platform's text box, which comes back as a web page.

/// The text of the page's body, with its lines as they were shown.
pub(crate) fn text_of(html: &str) -> String {
    let mut text = String::new();
    // The heading that Canvas adds is no part of what was typed.
    let mut hidden_until = None;
    let mut pieces = html.split('<');
    text += pieces.next().unwrap_or_default();
    for piece in pieces {
        let (tag, after) = piece.split_once('>').unwrap_or((piece, ""));
        let name = tag.split([' ', '\n']).next().unwrap_or_default().trim_end_matches('/');
        let name = name.to_ascii_lowercase();
        if hidden_until.as_ref() == Some(&name) {
            hidden_until = None;
        } else if hidden_until.is_some() {
            continue;
        } else if matches!(&*name, "head" | "h1" | "script" | "style") {
            hidden_until = Some(format!("/{name}"));
            continue;
        }
        if matches!(&*name, "br" | "/p" | "/div" | "/li" | "/pre") {
            text.push('\n');
        }
        text += after;
    }
    html_escape::decode_html_entities(&text).replace('\u{a0}', " ")
}
