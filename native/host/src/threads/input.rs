use serde_json::{Value, json};

use crate::base::{Error, Result};

/// What the user said, as Codex's input items.
#[derive(Debug)]
pub struct Input(Vec<Value>);

impl Input {
    pub fn read(value: Value) -> Result<Self> {
        let items = match value {
            Value::String(text) if !text.is_empty() => vec![json!({ "type": "text", "text": text })],
            Value::Array(items) if !items.is_empty() => items,
            _ => {
                return Err(Error::invalid(
                    "Invalid input: expected some text, or an array of one or more input items.",
                ));
            }
        };
        items.into_iter().enumerate().map(|(index, item)| complete(index, item)).collect::<Result<_>>().map(Self)
    }

    pub fn image_paths(&mut self) -> impl Iterator<Item = &mut Value> {
        self.0.iter_mut().filter(|item| item["type"] == "localImage").map(|item| &mut item["path"])
    }

    pub fn into_items(self) -> Value {
        self.0.into()
    }
}

fn complete(index: usize, mut item: Value) -> Result<Value> {
    let problem = match item["type"].as_str() {
        None => "an item with a type, such as { type: 'text', text }",
        Some("text") if !item["text"].is_string() => "{ type: 'text', text } with a string",
        Some("localImage") if !item["path"].is_string() => "{ type: 'localImage', path }",
        Some("image")
            if item.get("url").is_some_and(|url| !url.as_str().is_some_and(|url| url.starts_with("data:"))) =>
        {
            "{ type: 'image', url } with a data: URL. For a file, use { type: 'localImage', path }"
        }
        Some(kind) => {
            if kind == "text" && item["text_elements"].is_null() {
                item["text_elements"] = json!([]);
            }
            return Ok(item);
        }
    };
    Err(Error::invalid(format!("Invalid input[{index}]: expected {problem}.")))
}
