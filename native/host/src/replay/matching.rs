//! Whether a message of the host's is the recorded one, although it runs on another machine.

use serde_json::Value;

use crate::recording::HIDDEN;

const FOLDER_FIELDS: [&str; 5] = ["cwd", "cwds", "runtimeWorkspaceRoots", "writableRoots", "writable_roots"];
/// Ids that the client makes up. Those that the server gave have to come back as they were.
const OWN_ID_FIELDS: [&str; 6] =
    ["clientUserMessageId", "idempotencyKey", "processHandle", "processId", "sessionId", "watchId"];
/// A shorter id would be found where it is none.
const SHORTEST_ID: usize = 8;
const LONGEST_QUOTE: usize = 200;

/// Recorded folders and ids, each with what stands in its place now, as both are spelled inside JSON. Longest first.
#[derive(Debug, Default, Clone)]
pub struct Renames(Vec<(String, String)>);

impl Renames {
    pub fn add(&mut self, recorded: &str, live: &str) {
        self.add_spelled(as_in_json(recorded), as_in_json(live));
    }

    fn add_spelled(&mut self, recorded: String, live: String) {
        if !recorded.is_empty() && self.0.iter().all(|(known, _)| *known != recorded) {
            let place = self.0.partition_point(|(known, _)| known.len() > recorded.len());
            self.0.insert(place, (recorded, live));
        }
    }

    /// Both together. Where they disagree, these hold.
    pub fn before(&self, others: &Self) -> Self {
        let mut both = self.clone();
        others.0.iter().cloned().for_each(|(recorded, live)| both.add_spelled(recorded, live));
        both
    }

    pub fn apply(&self, json: &str) -> String {
        let mut found: Vec<(usize, &(String, String))> = Vec::new();
        for pair @ (recorded, _) in &self.0 {
            let is_whole = |&at: &usize| {
                let (before, after) = (&json[..at], &json[at + recorded.len()..]);
                // A root is a part of every path, and may be a whole delta.
                if recorded.ends_with(['/', '\\']) {
                    return [r#"cwd":""#, r#"s":[""#].iter().any(|field| before.ends_with(field))
                        && after.starts_with('"');
                }
                let is_in_name = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
                let follows_escape = ["\\n", "\\t"].iter().any(|escape| before.ends_with(escape));
                !after.starts_with(is_in_name) && (follows_escape || !before.ends_with(is_in_name))
            };
            found.extend(memchr::memmem::find_iter(json.as_bytes(), recorded).filter(is_whole).map(|at| (at, pair)));
        }
        found.sort_by_key(|(at, _)| *at);
        let (mut renamed, mut next) = (String::new(), 0);
        for (at, (recorded, live)) in found {
            if at >= next {
                renamed.extend([&json[next..at], live]);
                next = at + recorded.len();
            }
        }
        renamed + &json[next..]
    }

    /// With the folders and ids that these two have in the same places.
    pub fn extended(&self, recorded: &Value, live: &Value) -> Self {
        let mut extended = self.clone();
        extended.learn("", recorded, live);
        extended
    }

    fn learn(&mut self, name: &str, recorded: &Value, live: &Value) {
        match (recorded, live) {
            (Value::Object(fields), _) => fields.iter().for_each(|(name, field)| self.learn(name, field, &live[name])),
            (Value::Array(old), Value::Array(new)) => {
                old.iter().zip(new).for_each(|(old, new)| self.learn(name, old, new))
            }
            (Value::String(old), Value::String(new))
                if FOLDER_FIELDS.contains(&name) || (OWN_ID_FIELDS.contains(&name) && old.len() >= SHORTEST_ID) =>
            {
                self.add(old, new);
                // Codex echoes a folder in its usual spelling.
                let [old, new] = [old, new].map(|path| path.trim_start_matches(r"\\?\").trim_end_matches(['/', '\\']));
                self.add(old, new);
            }
            _ => {}
        }
    }

    /// The first place where they differ, in words. `None` if they are the same.
    pub fn difference(&self, recorded: &Value, live: &Value) -> Option<String> {
        let (path, old, new) = self.first_difference(recorded, live)?;
        let place = if path.is_empty() { "it" } else { path.trim_start_matches('.') };
        Some(format!("{place} is {}, and was {} in the recording", quote(new), quote(old)))
    }

    fn first_difference<'a>(&self, recorded: &'a Value, live: &'a Value) -> Option<(String, &'a Value, &'a Value)> {
        let below =
            |step: String, old, new| self.first_difference(old, new).map(|(path, old, new)| (step + &path, old, new));
        let names = |value: &'a Value| value.as_object().into_iter().flat_map(|fields| fields.keys());
        match (recorded, live) {
            // A field that is absent counts as null, as it does for Codex.
            (Value::Object(_), Value::Object(_) | Value::Null) | (Value::Null, Value::Object(_)) => {
                let pairs: Vec<(&str, String)> =
                    names(recorded).map(|name| (name.as_str(), self.renamed(name))).collect();
                let added = names(live).filter(|name| pairs.iter().all(|(_, renamed)| renamed != *name));
                let mut all =
                    pairs.iter().map(|(old, new)| (&recorded[old], new)).chain(added.map(|new| (&Value::Null, new)));
                all.find_map(|(old, name)| below(format!(".{name}"), old, &live[name]))
            }
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                (0..old.len()).find_map(|index| below(format!("[{index}]"), &old[index], &new[index]))
            }
            // A prompt that names a folder may be repeated word for word.
            (Value::String(old), Value::String(new)) if fits(old, new) || fits(&self.renamed(old), new) => None,
            _ => (recorded != live).then(|| (String::new(), recorded, live)),
        }
    }

    fn renamed(&self, text: &str) -> String {
        let spelled = as_in_json(text);
        let whole = self.0.iter().find(|(recorded, _)| *recorded == spelled);
        let renamed = whole.map_or_else(|| self.apply(&spelled), |(_, live)| live.clone());
        serde_json::from_str(&format!("\"{renamed}\"")).unwrap_or_else(|_| text.into())
    }
}

/// What the recording hides stands for any text.
fn fits(recorded: &str, live: &str) -> bool {
    let Some((first, rest)) = recorded.split_once(HIDDEN) else { return recorded == live };
    let (middle, last) = rest.rsplit_once(HIDDEN).unwrap_or(("", rest));
    let between = live.strip_prefix(first).and_then(|live| live.strip_suffix(last));
    between
        .is_some_and(|text| middle.split(HIDDEN).try_fold(text, |text, part| Some(text.split_once(part)?.1)).is_some())
}

fn quote(value: &Value) -> String {
    let text = if value.is_null() { "absent".into() } else { value.to_string() };
    let end = text.floor_char_boundary(LONGEST_QUOTE);
    if end < text.len() { format!("{}…", &text[..end]) } else { text }
}

fn as_in_json(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_folder_is_renamed_where_it_is_whole_and_only_once() {
        let recorded = json!({ "cwd": r"C:\app", "writableRoots": ["/a", "/a/b", "/"] });
        let live = json!({ "cwd": "/a", "writableRoots": ["/x", "/y", "/z"] });
        let renames = Renames::default().extended(&recorded, &live);
        assert_eq!(renames.difference(&recorded, &live), None);
        let said =
            |texts: [&str; 3], cwd: &str| json!([texts, r"C:\apple", "thread/a", "/", { "cwd": cwd }]).to_string();
        let played = renames.apply(&said([r"C:\app\f", "ls\n/a/c", "/a/b/c"], "/"));
        assert_eq!(played, said([r"/a\f", "ls\n/x/c", "/y/c"], "/z"));
    }

    #[test]
    fn a_folder_is_renamed_as_codex_spells_it_and_a_prompt_may_keep_it() {
        for (sent, echoed) in [(r"\\?\C:\app", r"C:\app"), ("/app/", "/app")] {
            let recorded = json!({ "cwd": sent, "text": format!("in {echoed}"), "projects": { echoed: 1 } });
            let live = json!({ "cwd": "/new", "text": format!("in {echoed}"), "projects": { "/new": 1 } });
            let renames = Renames::default().extended(&recorded, &live);
            assert_eq!((renames.difference(&recorded, &live), renames.renamed(echoed)), (None, "/new".into()));
        }
    }

    #[test]
    fn a_difference_names_its_place_and_what_is_hidden_fits_anything() {
        let differ = |old: &str, new: &str| {
            Renames::default()
                .difference(&json!({ "input": [{ "text": old }], "n": null }), &json!({ "input": [{ "text": new }] }))
        };
        assert_eq!(differ("a", "b").unwrap(), r#"input[0].text is "b", and was "a" in the recording"#);
        assert_eq!(differ("use [hidden] and [hidden].", "use 1 and 2."), None);
        assert!(differ("use [hidden] and [hidden].", "use 1 or 2.").is_some());
    }

    #[test]
    fn a_folder_cannot_stand_for_two() {
        let (recorded, other) = (json!({ "cwd": "/old" }), json!({ "cwd": "/other" }));
        let renames = Renames::default().extended(&recorded, &json!({ "cwd": "/new" }));
        assert!(renames.extended(&recorded, &other).difference(&recorded, &other).is_some());
    }
}
