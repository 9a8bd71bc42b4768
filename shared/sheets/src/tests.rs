use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

/// A cell's `s` is a place here.
const FORMATS: [&str; 3] = ["General", "0000000", r#"0.00 "zł""#];

/// Each row as `number:cell|cell`.
fn rows(bytes: &[u8]) -> Vec<String> {
    let rows = read(bytes).unwrap().into_iter().flat_map(|sheet| sheet.rows);
    rows.map(|row| format!("{}:{}", row.number, row.cells.join("|"))).collect()
}

fn workbook(sheet_data: &str, shared: &str) -> Vec<u8> {
    workbook_with_formats(sheet_data, shared, &FORMATS)
}

fn workbook_with_formats(sheet_data: &str, shared: &str, codes: &[&str]) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="r1" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let sheets = r#"<workbook xmlns:r="r"><sheets><sheet name="Działki" sheetId="1" r:id="r1"/></sheets></workbook>"#;
    let formats: String =
        (164..).zip(codes).map(|(id, code)| format!("<numFmt numFmtId='{id}' formatCode='{code}'/>")).collect();
    let styles: String = (164..).zip(codes).map(|(id, _)| format!("<xf numFmtId='{id}'/>")).collect();
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/workbook.xml", sheets.to_owned()),
        ("xl/styles.xml", format!("<styleSheet><numFmts>{formats}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>")),
        ("xl/sharedStrings.xml", format!("<sst><si><t>{shared}</t></si></sst>")),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{sheet_data}</sheetData></worksheet>")),
    ] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn polish_text_reads_the_same_in_every_encoding() {
    let text = "id;Łąka, źródło\r\n";
    let little: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<_> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [
        text.as_bytes(),
        &[b"\xEF\xBB\xBF", text.as_bytes()].concat(),
        &[b"\xFF\xFE", &little[..]].concat(),
        &[b"\xFE\xFF", &big[..]].concat(),
        &little,
        &encoding_rs::WINDOWS_1250.encode(text).0,
    ] {
        assert_eq!(rows(bytes), ["1:id|Łąka, źródło"]);
    }
}

#[test]
fn a_western_excels_file_is_refused_rather_than_read_as_polish() {
    for text in ["Łąka", "Poznań", "Kärcher;249 zł", "działka Müllera", "sähköposti;5 €"] {
        assert_eq!(rows(&encoding_rs::WINDOWS_1250.encode(text).0), rows(text.as_bytes()));
    }
    for text in ["Åland", "sähköposti;på rea", "Säiliö 2 m³", "Näyttö 27½", "crème;crêpe"] {
        assert_eq!(read(&encoding_rs::WINDOWS_1252.encode(text).0), Err(Error::UnknownEncoding), "{text}");
    }
}

#[test]
fn the_separator_is_found() {
    assert_eq!(rows(b"a,\"b;c\""), ["1:a|b;c"]);
    assert_eq!(rows(b"a\tb, c; d"), ["1:a|b, c; d"]);
    assert_eq!(rows(b"a,b\nc,d;e"), ["1:a|b", "2:c|d;e"]);
    assert_eq!(rows(b"sep=,\na,b;c"), ["1:a|b;c"]);
}

#[test]
fn rows_have_the_numbers_that_a_spreadsheet_shows() {
    assert_eq!(rows(b"\r\na;\"two\r\nlines\"\r\n\r\n;;\r\n ; b ;\r\n\r\n"), ["2:a|two\nlines", "5:|b"]);
    assert_eq!(rows(b"a\rb\r"), ["1:a", "2:b"]);
}

#[test]
fn an_open_quotation_cannot_swallow_the_rows_below_it() {
    assert_eq!(read(b"a;b\nc;\"d\ne;f\n"), Err(Error::UnclosedQuote(2)));
}

#[test]
fn other_files_are_refused() {
    assert_eq!(read(b"\xD0\xCF\x11\xE0\xA1\xB1"), Err(Error::OldOrLocked));
    for bytes in [&b"PK\x03\x04 cut short"[..], b"\x89PNG\r\n\x1a\n\0\0", b"%PDF-1.7"] {
        assert_eq!(read(bytes), Err(Error::Unreadable));
    }
    assert_eq!(read(b" \n"), Ok(Vec::new()));
}

#[test]
fn a_workbook_gives_its_texts_and_whole_numbers() {
    let cells = r#"<row r="3"><c r="A3"><v>602062</v></c><c r="C3" t="s"><v>0</v></c></row>"#;
    let far = r#"<row r="1048576"><c r="A1048576" t="inlineStr"><is><t>end</t></is></c></row>"#;
    let bytes = workbook(&[cells, far].concat(), "Łąka");
    assert_eq!(rows(&bytes), ["3:602062||Łąka", "1048576:end"]);
    assert_eq!(read(&bytes).unwrap()[0].name.as_deref(), Some("Działki"));
}

#[test]
fn a_numbers_text_gains_only_its_formats_leading_zeros() {
    let cells = [(1, "602011"), (2, "146501"), (0, "1234567890123456"), (9, "1.5")];
    let cells = cells.map(|(style, value)| format!("<c s='{style}'><v>{value}</v></c>")).concat();
    assert_eq!(rows(&workbook(&format!("<row>{cells}</row>"), "")), ["1:0602011|146501|1234567890123456|1.5"]);
}

#[test]
fn a_damaged_workbook_is_refused() {
    for cell in [r#"<c t="s"><v>7</v></c>"#, r#"<c r="A0"/>"#, r#"<c r="ZZZZZZZZZ99999999999"><v>1</v></c>"#, "<c><v>"]
    {
        assert!(read(&workbook(&format!("<row>{cell}</row>"), "")).is_err(), "{cell}");
    }
}

#[test]
fn a_small_file_cannot_take_much_memory() {
    let repeated = r#"<row><c t="s"><v>0</v></c></row>"#.repeat(100);
    let wide: String = (1..2000).map(|n| format!(r#"<row r="{n}"><c r="RA{n}"><v>1</v></c></row>"#)).collect();
    for bytes in [
        workbook("", &"a".repeat(17 * 1024 * 1024)),
        workbook(&repeated, &"a".repeat(100_000)),
        workbook(&wide, ""),
        "a,".repeat(MAX_COLUMNS + 1).into_bytes(),
        workbook_with_formats("", "", &[&"0".repeat(2000)]),
        "a\n".repeat(MAX_ROWS + 1).into_bytes(),
    ] {
        assert_eq!(read(&bytes), Err(Error::TooLarge));
    }
}
