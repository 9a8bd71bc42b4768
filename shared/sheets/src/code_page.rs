//! Which Windows code page a CSV file is in. Excel writes 1250 in Poland and 1252 in western Europe, and does not say.
//!
//! They share `ä`, `ö`, `ó` and `€`, but one byte is `ł` or `³`, and another `ĺ` or `å`. Its neighbours tell which.

use encoding_rs::{Encoding, WINDOWS_1250, WINDOWS_1252};

#[derive(Clone, Copy, PartialEq, Eq)]
enum CodePage {
    Polish,
    Western,
}

/// `None` if they read it differently, and either could be right.
pub fn guess(bytes: &[u8]) -> Option<&'static Encoding> {
    let [as_polish, as_western] = [WINDOWS_1250, WINDOWS_1252].map(|page| page.decode_without_bom_handling(bytes).0);
    if as_polish == as_western {
        return Some(WINDOWS_1250);
    }
    let letters: Vec<_> = [' ', ' '].into_iter().chain(as_polish.chars()).chain([' ']).collect();
    let votes_for = |page| letters.array_windows().filter(|letters| vote(**letters) == Some(page)).count();
    // A foreign name or two must not outvote the rest.
    match (votes_for(CodePage::Polish), votes_for(CodePage::Western)) {
        (polish, western) if polish > 2 * western => Some(WINDOWS_1250),
        (polish, western) if western > 2 * polish => Some(WINDOWS_1252),
        (0, 0) if as_western.contains(['ä', 'ö', 'Ä', 'Ö']) => Some(WINDOWS_1252),
        _ => None,
    }
}

/// For a character as 1250 reads it, between its neighbours. The comments have 1252's reading.
fn vote([earlier, before, character, after]: [char; 4]) -> Option<CodePage> {
    let is_vowel = |letter| "aeiouyąęóAEIOUYĄĘÓ".contains(letter);
    let is_polish = match character {
        // å, à
        'ĺ' | 'Ĺ' | 'ŕ' | 'Ŕ' => false,
        // ³, as in m³ and cm³
        'ł' if before == 'm' && !after.is_alphabetic() => false,
        // ¿, which begins a question
        'ż' if after.is_uppercase() && !before.is_alphabetic() => false,
        // œ, as in cœur
        'ś' if after == 'u' => false,
        // ³ £ ¹ ¥ ¿ ¯ œ Œ Ÿ
        'ł' | 'Ł' | 'ą' | 'Ą' | 'ż' | 'Ż' | 'ś' | 'Ś' | 'ź' | 'Ź' => {
            before.is_alphabetic() || after.is_alphabetic()
        }
        // ¼ ¾ ² ½
        'Ľ' | 'ľ' if !before.is_alphabetic() && !after.is_alphabetic() => false,
        '˛' | '˝' => false,
        // ñ always has a vowel after it, and ń never.
        'ń' | 'Ń' => !is_vowel(after),
        // æ follows a consonant.
        'ć' | 'Ć' if before.is_alphabetic() => is_vowel(before) || "śźŚŹłŁ".contains(before),
        // ê, as in crêpe, fête and même
        'ę' | 'Ę' if !after.is_alphabetic() || "bdgkzBDGKZ".contains(after) => true,
        'ę' | 'Ę' if "ijkwzIJKWZ".contains(before) || "kwzKWZ".contains(earlier) => true,
        _ => return None,
    };
    Some(if is_polish { CodePage::Polish } else { CodePage::Western })
}
