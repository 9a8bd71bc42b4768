//! What must hold for any uploaded spreadsheet, and for the watchlists in it.

use std::io::{Cursor, Write};

use watchpost_domain::price::{Percent, Price};
use watchpost_sheets::{NumberFormat, Sheet, cell, read, watchlists};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub fn csv(bytes: &[u8]) {
    let Some(sheets) = upload(bytes) else { return };
    let cells = |sheets: &[Sheet]| Vec::from_iter(sheets.iter().flat_map(|it| &it.rows).map(|row| row.cells.clone()));
    let quoted = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\""));
    let lines = Vec::from_iter(cells(&sheets).iter().map(|row| Vec::from_iter(row.iter().map(quoted)).join(";")));
    assert_eq!(cells(&read(format!("sep=;\n{}", lines.join("\r\n")).as_bytes()).unwrap()), cells(&sheets));
}

/// An archive's checksums would stop nearly every input, so the input is a number format, a line break and the rows.
pub fn xlsx(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (code, rows) = text.split_once('\n').unwrap_or(("", &text));
    let format = NumberFormat::new(code);
    if let Ok(money) = format.money(&format.text(1249.5)) {
        assert_eq!(Ok(money.price), Price::parse("1249.5"));
    }
    let workbook = workbook(code, rows);
    upload(&workbook);
    crate::price_files::read(&workbook);
}

fn upload(bytes: &[u8]) -> Option<Vec<Sheet>> {
    let sheets = read(bytes).ok()?;
    for row in sheets.iter().flat_map(|sheet| &sheet.rows) {
        assert!(row.number > 0 && row.cells.last().is_some_and(|last| !last.is_empty()));
        assert!(row.cells.iter().all(|text| cell::trimmed(text) == text));
    }
    let entries = watchlists::read(bytes).map(|import| import.entries).unwrap_or_default();
    for watchlist in entries.into_iter().filter_map(|entry| entry.watchlist.ok()) {
        assert!(!watchlist.canonical_product_id.is_empty());
        assert!(watchlist.target_price.is_none() || watchlist.percent.is_none());
        assert!(watchlist.target_price.is_none_or(|price| Price::from_json(&price).is_ok()));
        assert!(watchlist.percent.is_none_or(|percent| Percent::from_json(&percent).is_ok()));
    }
    Some(sheets)
}

/// Style 1 has the format, and style 2 is a date.
fn workbook(code: &str, rows: &str) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="r1" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let sheets = r#"<workbook xmlns:r="r"><sheets><sheet name="A" sheetId="1" r:id="r1"/></sheets></workbook>"#;
    let formats =
        format!("<numFmts><numFmt numFmtId='164' formatCode='{}'/></numFmts>", quick_xml::escape::escape(code));
    let styles = "<cellXfs><xf numFmtId='0'/><xf numFmtId='164'/><xf numFmtId='14'/></cellXfs>";
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/workbook.xml", sheets.to_owned()),
        ("xl/styles.xml", format!("<styleSheet>{formats}{styles}</styleSheet>")),
        ("xl/sharedStrings.xml", "<sst><si><t>Product</t></si><si><t>Price</t></si></sst>".to_owned()),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ] {
        archive.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
