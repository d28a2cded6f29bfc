//! All that a page can ask for. It is untrusted, so what is not named here is refused.

use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};
use ts_rs::TS;

use crate::base::arguments::parse;
use crate::base::{Code, Error, Result};
use crate::permissions::Mode;
use crate::threads::Input;

const MAX_NAME_BYTES: usize = 4096;
/// A parsed value takes far more memory than the comma before it. Codex takes no text with more characters than this.
const MAX_VALUES: usize = 1 << 20;

#[derive(Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct PageMessage {
    /// Comes back with the reply.
    pub id: u32,
    pub call: PageCall,
}

#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum PageCall {
    /// The page has read a message that asked for this. It gets no reply, and nor does the next.
    Confirm,
    Leave,
    Client(ClientCall),
    Conversation {
        view: u32,
        call: ConversationCall,
    },
}

#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum ClientCall {
    Create {
        cwd: Name,
        #[ts(optional)]
        mode: Option<Mode>,
        #[ts(optional)]
        model: Option<Name>,
    },
    /// With at least `turns` of the latest turns.
    Open {
        id: Name,
        view: u32,
        turns: u16,
    },
    Archive {
        id: Name,
    },
    Unarchive {
        id: Name,
    },
    Delete {
        id: Name,
    },
    Models,
    AllowedModes,
}

#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum ConversationCall {
    Send {
        #[ts(type = "unknown")]
        input: PageInput,
        #[serde(default)]
        #[ts(type = "object")]
        options: Box<PageTurnOptions>,
        #[serde(default)]
        number: u32,
    },
    /// Stops the message with this number, if it is still on its way.
    AbortSend {
        number: u32,
    },
    Steer {
        #[ts(type = "unknown")]
        input: PageInput,
    },
    Queue {
        #[ts(type = "unknown")]
        input: PageInput,
    },
    Unqueue {
        id: Name,
    },
    StartQueue,
    Interrupt,
    /// Does nothing unless this turn is running.
    InterruptTurn {
        id: Name,
    },
    SetMode {
        mode: Mode,
    },
    SetModel {
        model: Name,
        #[ts(optional)]
        effort: Option<Name>,
    },
    SetCollaborationMode {
        mode: CollaborationKind,
    },
    AnswerApproval {
        id: Name,
        #[ts(type = "unknown")]
        decision: Value,
    },
    AnswerQuestion {
        id: Name,
        #[ts(type = "unknown")]
        answer: Value,
    },
    StopCommand {
        process_id: Name,
    },
    Fork {
        #[ts(optional)]
        before_turn_id: Option<Name>,
    },
    Revert {
        before_turn_id: Name,
    },
    Rename {
        title: Name,
    },
    Archive,
    LoadEarlier,
    Close,
}

/// A short text, such as an id, a path or a title.
#[derive(Debug, Serialize, TS)]
#[ts(type = "string", rename = "ShortText")]
pub struct Name(pub String);

#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CollaborationKind {
    Default,
    Plan,
}

/// The options that only choose how the model answers. The others speak with the app's authority, or to its provider.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PageTurnOptions {
    model: Option<Name>,
    effort: Option<Name>,
    summary: Option<Name>,
    personality: Option<Name>,
    service_tier: Option<Name>,
    output_schema: Option<Map<String, Value>>,
    client_user_message_id: Option<Name>,
    collaboration_mode: Option<PageCollaborationMode>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PageCollaborationMode {
    mode: CollaborationKind,
}

#[derive(Debug, Default, Deserialize)]
pub struct PageInput(Value);

impl PageMessage {
    /// The error comes with the id to reply to, if there is one.
    pub fn read(json: &str) -> std::result::Result<Self, (Option<u32>, Error)> {
        #[derive(Deserialize)]
        struct Identified {
            id: u32,
        }
        let has_too_many = memchr::memchr3_iter(b',', b'[', b'{', json.as_bytes()).nth(MAX_VALUES).is_some();
        let too_large = || Error::new(Code::MessageTooLarge, "This call has too many parts. Send less at once.");
        (if has_too_many { Err(too_large()) } else { parse(json) }).map_err(|mut error| {
            // The page's author knows the field, and not the envelope around it.
            for envelope in ["call.conversation.call.", "call.client."] {
                error.message = error.message.replacen(envelope, "", 1);
            }
            error.message.truncate(error.message.floor_char_boundary(MAX_NAME_BYTES));
            (serde_json::from_str::<Identified>(json).ok().map(|message| message.id), error)
        })
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = Some(String::deserialize(deserializer)?).filter(|text| text.len() <= MAX_NAME_BYTES);
        text.map(Self).ok_or_else(|| serde::de::Error::custom(format!("expected at most {MAX_NAME_BYTES} bytes")))
    }
}

impl PageTurnOptions {
    pub fn into_map(self) -> Map<String, Value> {
        let Value::Object(mut options) = json!(self) else { return Map::new() };
        options.retain(|_, value| !value.is_null());
        options
    }
}

impl PageInput {
    pub fn names_files(&self) -> bool {
        self.0.as_array().is_some_and(|items| items.iter().any(|item| item.get("path").is_some()))
    }

    /// Codex reads a named file outside any sandbox, so a page can name only those in the folder that it was allowed.
    /// Reads the disk if it `names_files`.
    pub fn into_items(self, cwd: &str) -> Result<Value> {
        let mut items = Input::read(self.0)?.into_items();
        for (index, item) in items.as_array_mut().into_iter().flatten().enumerate() {
            let Some(path) = item.get_mut("path") else { continue };
            let file = path.as_str().and_then(|path| dunce::canonicalize(Path::new(cwd).join(path)).ok());
            // `cwd` had no link in it when it was allowed.
            let inside = file.filter(|file| file.starts_with(cwd));
            let message = format!(
                "input[{index}] names no file in the conversation's folder. Send an image from elsewhere as {{ type: \
                 'image', url }} with a data: URL."
            );
            *path = json!(inside.ok_or_else(|| Error::new(Code::NotAllowed, message))?.to_string_lossy());
        }
        Ok(items)
    }
}
