use serde::Serialize;

use super::{Moment, Patch, Path};

/// The members of an object that are replaced whole. One that is set to `null` is left out.
#[derive(Debug, Default)]
pub struct Fields {
    fields: Vec<Field>,
    pub changed_at: Moment,
}

#[derive(Debug)]
struct Field {
    name: &'static str,
    json: String,
    changed_at: Moment,
}

impl Fields {
    pub fn set(&mut self, name: &'static str, value: impl Serialize) {
        // Serialising into memory cannot fail.
        let json = serde_json::to_string(&value).unwrap_or_default();
        if self.json(name) == json {
            return;
        }
        self.changed_at = Moment::now();
        let field = Field { name, json, changed_at: self.changed_at };
        match self.fields.iter().position(|field| field.name == name) {
            Some(index) => self.fields[index] = field,
            None => self.fields.push(field),
        }
    }

    pub fn json(&self, name: &str) -> &str {
        self.fields.iter().find(|field| field.name == name).map_or("null", |field| &field.json)
    }

    pub fn size(&self) -> usize {
        self.fields.iter().map(|field| field.json.len()).sum()
    }

    pub fn write(&self, patch: &mut Patch, path: &Path, since: Moment) {
        for field in self.fields.iter().filter(|field| field.changed_at > since) {
            patch.set(&path.to(field.name), &field.json);
        }
    }
}
