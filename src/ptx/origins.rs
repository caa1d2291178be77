//! The line of the user's source that an instruction came from, by the `.loc` before it.

use std::collections::HashMap;

use super::tokens::{Tokens, integer};

/// A file's number, a line and a column.
type Place = [u64; 3];

#[derive(Default)]
pub(super) struct Origins {
    /// The file of the function's first `.loc`, which is the user's own.
    home: Option<u64>,
    /// What each place was last found to stand for.
    resolved: HashMap<Place, Place>,
    current: Option<Place>,
}

impl Origins {
    /// What was inlined from a header counts as the user's line that called it.
    pub fn read(&mut self, text: &str) {
        let words = Vec::from_iter(Tokens::new(text, 0));
        let place_at = |first: usize| -> Option<Place> {
            words
                .get(first..first + 3)?
                .iter()
                .map(|word| integer(word))
                .collect::<Option<Vec<_>>>()?
                .try_into()
                .ok()
        };
        self.current = place_at(0).map(|own| {
            let caller = words
                .iter()
                .position(|word| *word == "inlined_at")
                .and_then(|word| place_at(word + 1));
            let caller = caller.filter(|_| self.home != Some(own[0]));
            self.home.get_or_insert(own[0]);
            let resolved =
                caller.map_or(own, |caller| *self.resolved.get(&caller).unwrap_or(&caller));
            self.resolved.insert(own, resolved);
            resolved
        });
    }

    /// The file's number and the line.
    pub fn current(&self) -> Option<[u64; 2]> {
        self.current.map(|[file, line, _]| [file, line]).filter(|[_, line]| *line != 0)
    }
}
