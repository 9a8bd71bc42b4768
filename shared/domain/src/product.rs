//! Which ids name one product. Shops pad a barcode's number (a GTIN) with zeros to any of the longer lengths.

/// Those of EAN-8, UPC-A, EAN-13 and GTIN-14.
const GTIN_LENGTHS: [usize; 4] = [8, 12, 13, 14];

fn is_gtin(id: &str) -> bool {
    // From the right, the check digit counts once, the next digit three times, and so on.
    let weighted = id.bytes().rev().zip([1, 3].into_iter().cycle());
    GTIN_LENGTHS.contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_digit())
        && weighted.map(|(digit, weight)| u32::from(digit - b'0') * weight).sum::<u32>() % 10 == 0
}

/// What a product is filed under: the shortest spelling of a GTIN, and any other id as it is.
pub fn filing_id(id: &str) -> &str {
    if !is_gtin(id) {
        return id;
    }
    let digits = id.trim_start_matches('0').len();
    let shortest = GTIN_LENGTHS.into_iter().find(|length| digits <= *length).unwrap_or(id.len());
    &id[id.len() - shortest..]
}

/// Every id of the product, beginning with its [`filing_id`].
pub fn spellings(id: &str) -> Vec<String> {
    let id = filing_id(id);
    if !is_gtin(id) {
        return vec![id.to_owned()];
    }
    GTIN_LENGTHS.into_iter().filter(|length| id.len() <= *length).map(|length| format!("{id:0>length$}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gtin_is_one_product_at_every_length() {
        for same in [
            &["5901234123457", "05901234123457"][..],
            &["036000291452", "0036000291452", "00036000291452"],
            &["96385074", "000096385074", "0000096385074", "00000096385074"],
        ] {
            assert!(same.iter().all(|id| filing_id(id) == same[0] && spellings(id) == same), "{same:?}");
        }
    }

    #[test]
    fn any_other_id_keeps_its_zeros() {
        // The first has a wrong check digit, and the second is a carton of another product.
        for id in ["05901234123458", "15901234123454", "0012", "005901234123457", "0590123412345X", "żółćżółć"]
        {
            assert_eq!((filing_id(id), spellings(id)), (id, vec![id.to_owned()]));
        }
    }
}
