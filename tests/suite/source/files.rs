//! CUDA source in files.

use std::{fs, path::Path};

use serde_json::Value;
use tempfile::TempDir;

use crate::{command::gpufloat, common::tool};

const SCALE: &str = "namespace ns {\ntemplate <class T, int N> __global__ void scale(T x, T* y) { *y = x * N; }\n\
    __global__ void plain(float a, float b, float c, float* y) { *y = a * b + c; }\n}\n\
    __device__ float tiny(float x) { return x / FACTOR; }\n";
/// What NVRTC does not take.
const HOST_CODE: &str =
    "#include <cstdio>\n#include <stdint.h>\nint main() { std::puts(\"hello\"); }\n";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path().join(name).parent().unwrap()).unwrap();
        fs::write(self.path().join(name), text).unwrap();
    }

    /// The JSON, or else the errors.
    fn ask(&self, question: &str) -> Result<Value, String> {
        let mut command = gpufloat(&format!("{question} --json"));
        let output = command
            .current_dir(self.path())
            .env("GPUFLOAT_CACHE", self.path().join("cache"))
            .output()
            .unwrap();
        serde_json::from_slice(&output.stdout)
            .map_err(|_| String::from_utf8(output.stderr).unwrap())
    }

    fn value(&self, question: &str) -> String {
        self.ask(&format!("eval {question}")).unwrap()[0]["value"].as_str().unwrap().into()
    }

    fn cached(&self) -> usize {
        self.path().join("cache").read_dir().map_or(0, Iterator::count)
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn both_compilers_find_names_and_take_flags() {
    for (compiler, more) in [("NVRTC 13.0.88", ""), ("nvcc 13.0.88", HOST_CODE)] {
        let text = format!("#include \"own.h\"\n#include <far.h>\n{SCALE}{more}");
        let files = [
            ("my src/k.cu", &*text),
            ("my src/own.h", "#define FACTOR (OWN * FAR)"),
            ("inc/far.h", "#define FAR 2"),
        ];
        let folder = Folder::with(&files);
        let on =
            |entry: &str, rest: &str| format!("'my src/k.cu:{entry}' {rest} -DOWN=1.5f -I inc");
        assert_eq!(folder.value(&on("ns::scale<double, 3>", "0.1")), "0.30000000000000004");
        assert_eq!(
            folder.ask(&format!("eval {}", on("plain", "1 2 3"))).unwrap()[0]["compiler"],
            compiler
        );
        assert_eq!(folder.value(&on("ns::plain", "0.1 10 -1")), "1.4901161e-8");
        assert_eq!(folder.value(&on("plain", "0.1 10 -1 --fmad=false")), "0.0");
        assert_eq!(folder.value(&on("tiny", "3e-40")), "1e-40");
        assert_eq!(folder.value(&on("tiny", "3e-40 --use_fast_math")), "0.0");
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_function_that_is_named_is_the_one_that_runs() {
    let text = "__device__ float only(float x) { return x + 1; } namespace r { __global__ void only(float x, float* y) { *y = x + 100; } }
        __device__ bool less(float a, float b) { return a < b; } __device__ float twice(float x) { return 2 * x; } __device__ int twice(int x) { return x + x; }";
    let folder = Folder::with(&[("k.cu", text)]);
    for compiler in ["nvrtc", "nvcc"] {
        for (question, value) in [
            ("only' 1", "2.0"),
            ("r::only' 1", "101.0"),
            ("less' 1 2", "1"),
            ("twice(int)' 4", "8"),
        ] {
            assert_eq!(
                folder.value(&format!("'k.cu:{question} --compiler {compiler} -fmad=false")),
                value
            );
        }
    }
    assert!(folder.ask("eval k.cu:twice 1").unwrap_err().contains("`twice(float)`"));
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_whole_grid_runs_from_source_and_reports_the_users_lines() {
    let text = "#include <cub/cub.cuh>\n__global__ void total(float x, float* y) {\n  using Sum = cub::BlockReduce<float, 64>;\n\
        __shared__ Sum::TempStorage room;\n  float sum = Sum(room).Sum(x);\n  if (!threadIdx.x) *y = sum * 1e38f;\n}\n";
    let folder = Folder::with(&[("k.cu", text)]);
    let report =
        &folder.ask("run k.cu --chip a100 --grid 1 --block 64 2.0 f32[1] --births").unwrap()[0];
    assert_eq!([&report["compiler"], &report["births"][0]["source"]], ["nvcc 13.0.88", "k.cu:6"]);
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_compilers_errors_are_shown_as_they_are() {
    let folder = Folder::with(&[
        ("k.cu", "\n__global__ void k(float* y) { *y = missing; }\n"),
        ("f.cu", SCALE),
    ]);
    for compiler in ["nvrtc", "nvcc"] {
        let errors = folder.ask(&format!("eval k.cu --compiler {compiler}")).unwrap_err();
        assert!(
            errors.contains("k.cu(2): error: identifier \"missing\" is undefined\n"),
            "{errors}"
        );
    }
    folder.write("k.cu", HOST_CODE);
    for (question, cause) in [
        ("k.cu --compiler nvrtc", "need nvcc"),
        ("k.cu", "name the device function"),
        ("f.cu:absent -DFACTOR=2", "\"absent\" is undefined"),
        ("'f.cu:tiny; int x' -DFACTOR=2", "is no name in C++"),
        ("f.cu --chip mi300x", "launch it with `gpufloat run`"),
        ("f.cu --chip sm_35 --compiler 13", "no CUDA compiler"),
        ("f.cu --compiler-flag=-arch=sm_80", "the chip decides"),
        ("'x + 1' 1 -DN=2", "for source files"),
    ] {
        let errors = folder.ask(&format!("eval {question}")).unwrap_err();
        assert!(errors.contains(cause), "{question}: {errors}");
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn what_is_cached_follows_every_header_and_flag() {
    let text = "#include \"a.h\"\n__global__ void k(float* y) { *y = VALUE + MORE; }";
    let folder = Folder::with(&[
        ("k.cu", text),
        ("a.h", "#include \"deep/b.h\""),
        ("deep/b.h", "#include \"c.h\""),
        ("deep/c.h", "#define VALUE 1"),
    ]);
    assert_eq!(
        (folder.value("k.cu -DMORE=0.5f"), folder.value("k.cu -DMORE=0.5f"), folder.cached()),
        ("1.5".into(), "1.5".into(), 1)
    );
    folder.write("deep/c.h", "#define VALUE 2");
    assert_eq!(
        (folder.value("k.cu -DMORE=0.5f"), folder.value("k.cu -DMORE=0.25f"), folder.cached()),
        ("2.5".into(), "2.25".into(), 3)
    );
    // Where a macro names the header, nothing can be kept.
    folder.write("a.h", "#define NAME \"deep/c.h\"\n#include NAME");
    assert_eq!((folder.value("k.cu -DMORE=0.5f"), folder.cached()), ("2.5".into(), 3));
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn the_users_text_reaches_no_shell() {
    let odd = "a $(touch hit) `touch hit` ;b";
    let folder = Folder::with(&[
        (
            &format!("{odd}/{odd}.cu"),
            "#include <h.h>\n__global__ void k(float* y) { *y = sizeof TEXT; }",
        ),
        (&format!("{odd}/i/h.h"), ""),
    ]);
    let mark = folder.path().join("hit");
    let text = format!("$(touch {})", mark.display());
    let question = format!("'{odd}/{odd}.cu' -I '{odd}/i' '-DTEXT=\"{text}\"' --compiler nvcc");
    assert_eq!(folder.value(&question), format!("{}.0", text.len() + 1));
    assert!(
        folder
            .ask(&format!("eval {question} '--compiler-flag=-x{text}'"))
            .unwrap_err()
            .contains("only letters")
    );
    assert!(!mark.exists());
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let text = "// \u{e9}\n#define HALF \\\n 0.5f\n__global__ void k(float* y) { *y = HALF; } // no newline";
    let folder = Folder::with(&[]);
    let in_utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let in_latin1 = text.chars().map(|it| it as u8).collect();
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        in_utf16,
        in_latin1,
    ] {
        folder.write("K.CU", bytes);
        assert_eq!(folder.value("K.CU"), "0.5");
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_compiler_is_found_in_a_toolkit_on_the_path_or_among_pythons_packages() {
    let (home, nvcc) = (tool("CUDA_HOME"), tool("NVCC"));
    let found = |variable: &str, value: &Path| {
        let mut command = gpufloat("compilers --json");
        let listed = command
            .env_clear()
            .env("PATH", "/nowhere")
            .env(variable, value)
            .output()
            .unwrap()
            .stdout;
        let listed: Vec<Value> = serde_json::from_slice(&listed).unwrap();
        let own = listed.iter().filter(|it| it["path"].as_str().unwrap().contains(".tools"));
        Vec::from_iter(own.map(|it| format!("{} {}", it["name"], it["version"]).replace('"', "")))
    };
    let python = home.ancestors().nth(5).unwrap().join("bin");
    for (variable, value) in
        [("CUDA_HOME", &*home), ("PATH", nvcc.parent().unwrap()), ("PATH", &python)]
    {
        assert_eq!(found(variable, value), ["NVRTC 13.0.88", "nvcc 13.0.88"], "{value:?}");
    }
    assert_eq!(found("OTHER", &home), [""; 0]);
}
