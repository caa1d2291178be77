//! `batch` reads files as people save them, and never shifts or swaps a case without a word.

use std::io::{BufRead, BufReader, Write};

use crate::command::{gpufloat, output, refuses, run};

const SUBTRACT: &str = "batch sub.rn.f32 --chip h100 --header";
/// 1 - 2 and 4 - 1.
const DIFFERENCES: &str = "bf800000\n40400000\n";

/// Whatever it warns of.
fn results(arguments: &str, input: &str) -> String {
    let (status, results, errors) = run(arguments, input.as_bytes());
    assert_eq!(status, 0, "{input}: {errors}");
    results
}

#[test]
fn batch_reads_files_as_people_save_them() {
    let untidy = "\u{feff}a,b\r\n\r\n# note\r\n0X3C00,\t0x3C00 # two\r\n7bff 7BFF\r\"1\",\"0\"";
    let expected = "4000 00\n7c00 28\n0001 00\n";
    assert_eq!(output("batch add.f16 --chip h100 --header --flags", untidy), expected);
    let utf16: Vec<_> = untidy.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(run("batch add.f16 --chip h100 --header --flags", &utf16).1, expected);
    assert_eq!(output("batch setp.lt.f16 --chip h100", "a b\nb a\n"), "1\n0\n");
    for top in ["# note\na b", "# note\nx,y", "# a b", "1 1"] {
        assert_eq!(
            results("batch add.f16 --chip h100 --header", &format!("{top}\n1,2,\n,,\n")),
            "0003\n"
        );
    }
    assert_eq!(output("batch add.f16 --chip h100", "1;2\n"), "0003\n");
    assert_eq!(output("batch abs.f32 --chip h100", ""), "");
}

#[test]
fn batch_keeps_the_results_before_a_bad_line() {
    let (status, results, errors) = run("batch add.f16 --chip h100", b"1 1\n2 zz\n3 3\n");
    assert!(status == 2 && results == "0002\n" && errors.contains("line 2"), "{errors}");
}

#[test]
fn batch_answers_each_line_as_it_comes_and_ends_quietly_on_a_closed_pipe() {
    let mut child = gpufloat("batch neg.f16 --chip h100").spawn().unwrap();
    let (mut stdin, mut stdout) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let mut line = String::new();
    for case in ["3c00\r\n", "4000\n"] {
        stdin.write_all(case.as_bytes()).unwrap();
        stdout.read_line(&mut line).unwrap();
    }
    assert_eq!(line, "bc00\nc000\n");
    drop(stdout);
    while stdin.write_all(b"0\n").is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn titles_and_hints_above_the_header_give_no_row() {
    let cases = "3f800000,40000000\n40800000,3f800000\n";
    for top in [
        "Title\na,b",
        "My data\na,b",
        "Title,\n,\nA,B",
        "Report\nMade in 2026 by me\n\na,b",
        "Title\nleft,right",
        "sep=,\na,b",
        "\u{feff}sep=,\r\nx,y",
        "# a note\n\"a\",\"b\"",
        "# a b",
        "Operand A,Operand B",
    ] {
        assert_eq!(results(SUBTRACT, &format!("{top}\n{cases}")), DIFFERENCES, "{top}");
    }
    assert_eq!(output("batch sub.rn.f32 --chip h100", &format!("sep=,\n{cases}")), DIFFERENCES);
    let joined = "a,b\n3f800000,40000000\na,b\n40800000,3f800000\n";
    assert_eq!(output(SUBTRACT, joined), DIFFERENCES);
}

#[test]
fn a_line_that_may_be_a_header_or_a_case_is_never_guessed() {
    for top in ["Title\nc,d", "Title\na0,a1", "# my data\nf1,f2", "My data\nb,c"] {
        refuses(SUBTRACT, &format!("{top}\n1,2\n"), &["line 2", "the header or a case"]);
    }
    refuses("batch sub.f32 --chip h100", "sep=,\nb,a\n1,2\n", &["line 2", "like a header"]);
    refuses(SUBTRACT, "# b a\n#N/A #N/A\n1 2\n", &["line 2"]);
    refuses(
        "batch add.fp4 --chip ieee --header",
        "x y\na b\n",
        &["line 2", "the header or a case"],
    );
    assert_eq!(results("batch add.fp4 --chip ieee --header", "a b\n1 1\na b\n"), "2\nc\n");
    assert_eq!(results("batch add.e4m3 --chip ieee --header", "a b\n1 1\na b\n"), "02\n12\n");
    for damaged in ["x,y\nN/A,N/A\n1,2\n", "x,y\n1,zz\n", "Title\n1,zz\n1,2\n"] {
        refuses(SUBTRACT, damaged, &["line 2"]);
    }
    refuses(SUBTRACT, "# a b\n1,zz\n1,2\n", &["line 2"]);
}

#[test]
fn names_in_the_header_bind_their_columns() {
    for file in [
        "b,a\n40000000,3f800000\n3f800000,40800000\n",
        "B A\n40000000 3f800000\n3f800000 40800000\n",
        "# b a\n40000000 3f800000\n3f800000 40800000\n",
        "b;other\n40000000;3f800000\n3f800000;40800000\n",
        ",b (hex),note,a\n0,40000000,\"so, it goes\",3f800000\n1,3f800000,,40800000\n",
        "note\ta\tb\nso, it goes\t3f800000\t40000000\n\"case #2\"\t40800000\t3f800000\n",
        "id\ta\tb\tnote\nfirst one\t3f800000\t40000000\t\n2\t40800000\t3f800000\tx\n",
    ] {
        assert_eq!(results(SUBTRACT, file), DIFFERENCES, "{file}");
    }
    let file = "x,y\n40000000,3f800000\n3f800000,40800000\n";
    assert_eq!(output("batch 'y - x' --chip h100 --header", file), DIFFERENCES);
    assert_eq!(
        output("batch v_dot2_f32_f16 --chip gfx1201 --header", "c b a\n0 3c00 4000\n"),
        "40000000\n"
    );
    refuses(SUBTRACT, "a,b,a\n1,2,3\n", &["line 1", "two columns are called `a`"]);
    refuses(SUBTRACT, "id,a,c\n1,2,3\n", &["line 1", "no column is called `b`"]);
    refuses(SUBTRACT, "id,b,a\n1,2\n", &["line 2", "the header has 3 cells, and this line 2"]);
    refuses(SUBTRACT, "id,a,b\n1,,2\n", &["line 2", "cell 2 is empty"]);
}

#[test]
fn batch_reads_what_vectors_prints() {
    let options = "'y - x' --chip gfx942 --ftz --contract off --mode round32=up";
    let vectors = output(&format!("vectors {options}"), "");
    let heading = "# y - x on gfx942 with --mode round32=up --contract off --ftz (inferred)\n";
    assert!(vectors.starts_with(heading), "{}", &vectors[..200]);
    let results = vectors.lines().skip(2).map(|line| format!("{}\n", &line[18..]));
    assert_eq!(output(&format!("batch {options} --header"), &vectors), String::from_iter(results));
}

#[test]
fn a_failed_cell_of_a_spreadsheet_is_no_comment() {
    for cell in ["#N/A", "#DIV/0!", "#NAME?", "#WERT!", "#Н/Д", "########", "\"#N/A\""] {
        let (status, results, errors) =
            run("batch add.f16 --chip h100", format!("1,1\n{cell},2\n3,3\n").as_bytes());
        assert!(
            status == 2 && results == "0002\n" && errors.contains("line 2"),
            "{cell}: {errors}"
        );
    }
    assert_eq!(
        output("batch add.f16 --chip h100", "#WARNING! generated\n# N/A\n1,1 #1\n"),
        "0002\n"
    );
}

#[test]
fn operands_are_hexadecimal_unless_values_are_asked_for() {
    assert_eq!(output("batch neg.f32 --chip ieee", "0b0110\n"), "800b0110\n");
    let decimal = format!("{SUBTRACT} --decimal");
    for file in ["a,b\n1,2\n4.0, 1e0\n", "b;a\n2.;1\n0x3f800000;+4\n", "n,a,b\nx y,1,2\n2,4,1\n"] {
        assert_eq!(output(&decimal, file), DIFFERENCES, "{file}");
    }
    assert_eq!(output("batch neg.f16 --chip ieee --decimal", "0.1\n-inf\n"), "ae66\n7c00\n");
    for line in ["1,5;2", "1,5\t2", "\"1,5\",2", "1,5 2"] {
        refuses("batch fma.f32 --chip ieee --decimal", line, &["line 1"]);
    }
    refuses(&decimal, "a;b\n1,5;2,5\n", &["line 2", "decimal"]);
    refuses(&decimal, "n;a;b\n1;1,5;2\n", &["line 2", "`1,5`"]);
}

#[test]
fn a_compressed_file_is_named_as_such() {
    let (status, _, errors) = run(SUBTRACT, b"\x1f\x8b\x08\x00\x00\n\x00");
    assert!(status == 2 && errors.contains("gzip"), "{errors}");
}

#[test]
fn bare_results_that_rest_on_a_stand_in_come_with_a_warning() {
    let (status, results, errors) = run("batch v_rcp_f64 --chip gfx942", b"4000000000000000");
    assert!(
        status == 0
            && results == "3fe0000000000000\n"
            && errors.starts_with("warning: the real bits")
    );
}

#[test]
fn what_is_doubtful_is_said() {
    for (file, warning) in [
        ("x,y\n1,2\n", "a is column 1, b is column 2; cases begin at line 2"),
        ("b,c\n1,2\n", "a is column 2, b is column 1"),
        ("# pandas\n0,1\n1,2\n", "cases begin at line 2"),
        ("a,b,expected\n1,2\n", "line 2 has fewer cells than the header"),
        ("a,b\n0,1\nb,a\n", "line 3 has the header's names"),
        ("id,a,b\n#1,1,2\n#2,1,2\n", "line 2 looks like a row"),
    ] {
        let (status, _, errors) = run(SUBTRACT, file.as_bytes());
        assert!(status == 0 && errors.contains(warning) && errors.lines().count() == 1, "{errors}");
    }
    assert_eq!(run(SUBTRACT, b"# a note, too\nb,a\n1,2\n# so, it ends\n").2, "");
}
