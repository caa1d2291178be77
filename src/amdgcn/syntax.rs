//! The lines of a file, sorted into statements, data, descriptors and metadata.

use std::{collections::HashMap, sync::Arc};

use super::{descriptor::Descriptor, refusal};
use crate::{
    Result,
    error::{Quoted, Visible},
};

/// These would change what the other lines mean.
const PREPROCESSING: &str =
    ".macro .rept .irp .irpc .include .incbin .org .pushsection .popsection .previous .subsection";
const DATA: &str = ".byte .short .hword .2byte .long .int .word .4byte .quad .8byte .zero .space .skip .fill .ascii .asciz .string .float .double";

#[derive(Default)]
pub(super) struct Module<'a> {
    pub target: Option<&'a str>,
    pub statements: Vec<Statement<'a>>,
    pub symbols: HashMap<&'a str, Symbol<'a>>,
    /// The directives that fill each variable or table.
    pub objects: Vec<Vec<Statement<'a>>>,
    pub descriptors: Vec<Descriptor<'a>>,
    /// The lines of `.amdgpu_metadata`, each with its number.
    pub metadata: Vec<(usize, &'a str)>,
}

#[derive(Clone, Copy)]
pub(super) enum Symbol<'a> {
    /// The place of the statement that it labels.
    Label(usize),
    Object(usize),
    Set(&'a str),
}

/// An instruction, or a directive that makes bytes.
#[derive(Clone)]
pub(super) struct Statement<'a> {
    pub line: usize,
    pub origin: Option<(Arc<str>, u64)>,
    pub mnemonic: &'a str,
    pub rest: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Code,
    /// Whether a label has begun an object.
    Data(bool),
    Other,
}

struct Parser<'a> {
    module: Module<'a>,
    section: Section,
    files: HashMap<&'a str, Arc<str>>,
    origin: Option<(Arc<str>, u64)>,
}

pub(super) fn is_of_names(character: char) -> bool {
    character.is_alphanumeric() || "_.$".contains(character)
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// What comes before a comment, and the comment.
fn without_comment(line: &str) -> (&str, &str) {
    let (mut is_quoted, mut is_escaped) = (false, false);
    for (place, character) in line.char_indices() {
        if !is_quoted && (character == ';' || line[place..].starts_with("//")) {
            return (line[..place].trim(), &line[place + 1..]);
        }
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
    }
    (line.trim(), "")
}

fn file_name(path: &str) -> Arc<str> {
    Visible(path.rsplit(['/', '\\']).next().unwrap_or(path)).to_string().into()
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut parser = Parser {
            module: Self::default(),
            section: Section::Code,
            files: HashMap::new(),
            origin: None,
        };
        let lines = text.trim_start_matches('\u{feff}').split_inclusive('\n');
        let mut lines =
            (1..).zip(lines.flat_map(|line| line.trim_end_matches(['\r', '\n']).split('\r')));
        while let Some((line, text)) = lines.next() {
            let (text, comment) = without_comment(text);
            let (word, rest) = first_word(parser.after_labels(text, line)?);
            let mut block = |end: &str| {
                let mut block = Vec::new();
                for (line, text) in lines.by_ref() {
                    if without_comment(text).0 == end {
                        return Ok(block);
                    }
                    block.push((line, text));
                }
                Err(refusal(line, format!("the file ends before `{end}`")))
            };
            match word {
                "" => {}
                ".amdgpu_metadata" => parser.module.metadata = block(".end_amdgpu_metadata")?,
                ".amdhsa_kernel" => {
                    let fields = block(".end_amdhsa_kernel")?
                        .into_iter()
                        .map(|(_, text)| first_word(without_comment(text).0));
                    parser.module.descriptors.push(Descriptor {
                        name: rest,
                        line,
                        fields: fields.collect(),
                    });
                }
                ".loc" => parser.origin = parser.origin_in(rest, comment),
                _ => parser.read(Statement {
                    line,
                    origin: parser.origin.clone(),
                    mnemonic: word,
                    rest,
                })?,
            }
        }
        Ok(parser.module)
    }
}

impl<'a> Parser<'a> {
    fn define(&mut self, name: &'a str, symbol: Symbol<'a>, line: usize) -> Result<()> {
        match self.module.symbols.insert(name, symbol) {
            Some(_) => Err(refusal(line, format!("{} is defined twice", Quoted(name)))),
            None => Ok(()),
        }
    }

    fn after_labels(&mut self, mut text: &'a str, line: usize) -> Result<&'a str> {
        while let Some((name, rest)) =
            text.split_once(':').filter(|(name, _)| name.chars().all(is_of_names))
        {
            match self.section {
                Section::Code => {
                    self.define(name, Symbol::Label(self.module.statements.len()), line)?
                }
                Section::Data(_) => {
                    self.define(name, Symbol::Object(self.module.objects.len()), line)?;
                    self.module.objects.push(Vec::new());
                    self.section = Section::Data(true);
                }
                Section::Other => {}
            }
            text = rest.trim_start();
        }
        Ok(text)
    }

    fn read(&mut self, statement: Statement<'a>) -> Result<()> {
        let Statement { line, mnemonic: word, rest, .. } = statement;
        let is_among = |words: &str| words.split(' ').any(|known| known == word);
        let (name, value) =
            rest.split_once(',').map_or((rest, ""), |(name, value)| (name.trim(), value.trim()));
        match word {
            ".amdgcn_target" => self.module.target = Some(rest.trim_matches('"')),
            ".text" | ".data" | ".bss" | ".rodata" => self.enter(word),
            ".section" => self.enter(name.trim_matches('"')),
            ".file" => {
                let (number, paths) = first_word(rest);
                self.files.extend(
                    paths
                        .split('"')
                        .skip(1)
                        .step_by(2)
                        .take(2)
                        .last()
                        .map(|path| (number, file_name(path))),
                );
            }
            ".set" | ".equ" => self.define(name, Symbol::Set(value), line)?,
            ".comm" | ".lcomm" => {
                self.define(name, Symbol::Object(self.module.objects.len()), line)?;
                let size = value.split(',').next().unwrap_or(value);
                self.module.objects.push(vec![Statement {
                    mnemonic: ".zero",
                    rest: size,
                    ..statement
                }]);
                self.section = if self.section == Section::Data(true) {
                    Section::Data(false)
                } else {
                    self.section
                };
            }
            _ if is_among(PREPROCESSING) || word.starts_with(".if") => {
                return Err(refusal(
                    line,
                    format!("{} is not supported: expand it with `llvm-mc` first", Quoted(word)),
                ));
            }
            _ if word.starts_with('.') && !is_among(DATA) => {}
            _ => match (self.section, self.module.objects.last_mut()) {
                (Section::Code, _) => self.module.statements.push(statement),
                (Section::Data(true), Some(object)) => object.push(statement),
                _ => {}
            },
        }
        Ok(())
    }

    fn enter(&mut self, section: &str) {
        self.section = match section.split('.').nth(1) {
            Some("text") => Section::Code,
            Some("data" | "rodata" | "bss") => Section::Data(false),
            _ => Section::Other,
        };
    }

    /// What was inlined from another file counts as the user's line that called it. Only the comment
    /// tells of that, as in `standard.py:314:12 @[ kernel.py:26:55 ]`.
    fn origin_in(&self, place: &str, comment: &str) -> Option<(Arc<str>, u64)> {
        let frame = |text: &str| {
            let mut parts = text.trim_matches([' ', ']']).rsplitn(3, ':').skip(1);
            let line = parts.next()?.parse().ok()?;
            Some((file_name(parts.next()?), line))
        };
        let frames = Vec::from_iter(comment.split("@[").filter_map(frame));
        let found = match &frames[..] {
            [_, .., (home, _)] => {
                frames.iter().find(|(file, line)| file == home && *line != 0).cloned()
            }
            _ => {
                let (file, rest) = first_word(place);
                self.files.get(file).cloned().zip(first_word(rest).0.parse().ok())
            }
        };
        found.filter(|(_, line)| *line != 0)
    }
}
