use indexmap::IndexMap;

use super::{Change, Item, Moment, Patch, Path, Seen};

pub(super) const MAX_BYTES: usize = 32 << 20;

/// A turn's items, in the order in which they started. Beyond the limit, the oldest content is dropped.
#[derive(Debug, Default)]
pub struct Items {
    items: IndexMap<String, Item>,
    size: usize,
    /// When content was last dropped.
    truncated_at: Moment,
    pub(super) changed_at: Moment,
}

impl Items {
    pub fn apply(&mut self, change: Change<'_>) {
        let index = match change {
            Change::Put { json, is_open } => Item::new(json, is_open).map(|item| self.put(item)),
            Change::Append { item_id, .. } | Change::Edits { item_id, .. } => {
                self.items.get_index_of(item_id).inspect(|index| self.change(*index, |item| item.apply(change)))
            }
        };
        if let Some(latest) = index.filter(|_| self.size > MAX_BYTES) {
            self.shrink(latest);
        }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn iter(&self) -> impl Iterator<Item = &Item> {
        self.items.values()
    }

    pub fn mark_truncated(&mut self) {
        self.truncated_at = Moment::now();
        self.changed_at = self.truncated_at;
    }

    /// Of those that are open.
    pub fn cut_short(&mut self, is_meant: impl Fn(&Item) -> bool) {
        for index in 0..self.items.len() {
            if self.items[index].is_open && is_meant(&self.items[index]) {
                self.change(index, |item| drop(item.cut_short()));
            }
        }
    }

    /// Writes `items` and `truncated` of the object at `path`.
    pub fn write(&self, patch: &mut Patch, path: &Path, seen: &mut Seen, has_any: bool) {
        let list = path.to("items");
        if has_any {
            self.iter().for_each(|item| item.write_changes(patch, &list, seen));
        } else {
            patch.set_list(&list, self.iter().map(Item::json));
            self.iter().for_each(|item| item.write_streams(patch, &list, seen, true));
        }
        if self.truncated_at > if has_any { seen.at } else { Moment::default() } {
            patch.arrange(&list, self.items.keys().map(String::as_str));
            patch.set(&path.to("truncated"), true);
        }
    }

    fn put(&mut self, item: Item) -> usize {
        if let Some(index) = self.items.get_index_of(&item.id) {
            self.change(index, |earlier| earlier.replace_with(item));
            return index;
        }
        (self.size, self.changed_at) = (self.size + item.size(), Moment::now());
        self.items.insert_full(item.id.clone(), item).0
    }

    fn change(&mut self, index: usize, change: impl FnOnce(&mut Item)) {
        let item = &mut self.items[index];
        self.size -= item.size();
        change(item);
        (self.size, self.changed_at) = (self.size + item.size(), Moment::now());
    }

    /// Frees an eighth of the limit, so that a flood of items does not move all the others each time.
    fn shrink(&mut self, latest: usize) {
        let (before, latest_id) = (self.size, self.items[latest].id.clone());
        self.items.retain(|id, item| {
            let stays = *id == latest_id || self.size <= MAX_BYTES - MAX_BYTES / 8;
            self.size -= if stays { 0 } else { item.size() };
            stays
        });
        if self.size > MAX_BYTES && self.items[0].streamed_bytes() > 0 {
            self.change(0, Item::drop_streamed);
        }
        if self.size < before {
            self.mark_truncated();
        }
    }
}
