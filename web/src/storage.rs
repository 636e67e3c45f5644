//! The quick-save, in the browser's storage.

use ecs_core::{Encoding, Error, Result, Save, World};
use ecs_examples::shell::QuickSave;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Bytes that outlast the page. It is the class of that name in `site/storage.js`.
    #[derive(Debug)]
    pub type Slot;

    #[wasm_bindgen(method, catch, js_name = writeBytes)]
    fn write_bytes(this: &Slot, bytes: &[u8]) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch, js_name = readBytes)]
    fn read_bytes(this: &Slot) -> Result<Option<Vec<u8>>, JsValue>;

    #[wasm_bindgen(js_name = String)]
    fn describe(thrown: &JsValue) -> String;
}

impl QuickSave for Slot {
    fn place(&self) -> String {
        "the browser's storage".into()
    }

    fn write(&self, world: &mut World) -> Result {
        let written = self.write_bytes(world.save(Encoding::Binary)?.as_bytes());
        written.map_err(|thrown| refusal("cannot save", &thrown))
    }

    fn read(&self) -> Result<Option<Save>> {
        let bytes = self
            .read_bytes()
            .map_err(|thrown| refusal("cannot load", &thrown))?;
        Ok(bytes.map(Save::from_bytes))
    }
}

fn refusal(what: &str, thrown: &JsValue) -> Error {
    Error::custom(format!(
        "{what}: {}\nLet this site store data, or clear what it has stored.",
        describe(thrown)
    ))
}
