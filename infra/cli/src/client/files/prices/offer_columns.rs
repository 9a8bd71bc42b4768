//! The columns that a file may have beside its products and prices: seller, availability, shipping, name and link.

use watchpost_domain::text::quoted;

use super::heading::{Heading, Ranks};
use super::layout::Layout;
use super::lookup::{Column, Lookup, only};

/// Not `vendor`, which is the brand in Shopify's exports.
const SELLER: Ranks = &[
    "seller",
    "sellername shop shopname store storename merchant merchantname retailer retailername soldby \
     myyjä myyja myyjännimi kauppa kaupannimi kauppias verkkokauppa jälleenmyyjä \
     sprzedawca sprzedający nazwasprzedawcy sklep nazwasklepu händler haendler verkäufer",
    "sellerid externalsellerid shopid storeid merchantid",
];

/// Comparison sites put days or codes of their own under these.
const STATES: &str = "availability availabilitystatus productavailability stockstatus stockavailability \
     saatavuus saatavuustieto varastotilanne dostępność dostepnosc statusdostępności verfügbarkeit verfuegbarkeit";
const IN_STOCK: &str = "available isavailable instock isinstock varastossa saatavilla saatavana \
     dostępny dostepny dostępne dostępna wmagazynie nastanie verfügbar lieferbar auflager vorrätig";
const SOLD_OUT: &str = "soldout issoldout outofstock isoutofstock unavailable loppuunmyyty niedostępny ausverkauft";
const STOCK: &str = "stock stocklevel stockcount stockquantity stockqty quantityinstock qtyinstock unitsinstock \
     quantityavailable availablequantity qtyavailable onhand inventory inventoryquantity variantinventoryqty \
     varastosaldo varastomäärä saldo stanmagazynowy stanmagazynu ilośćwmagazynie ilośćnastanie dostępnailość \
     stockpcs varastossakpl varastosaldokpl saldokpl stanmagazynowyszt dostępnośćszt lagerbestand bestand";
/// A shop that takes orders without stock says so in the first, and has a count of zero in the last.
const AVAILABILITY: Ranks = &[STATES, IN_STOCK, SOLD_OUT, STOCK];
/// The stock, or else the size of a pack, a warehouse or the goods' condition.
const POSSIBLE_STOCK: Ranks = &["quantity qty määrä kpl varasto ilość ilosc stan magazyn menge"];
const STOCK_STEMS: &str = "stock availab inventory varasto saatav saldo dostęp dostep magazyn lager verfügbar";
/// Shopify leaves it empty for a product that is sold without counting, and writes a stock of zero.
const STOCK_TRACKER: Ranks = &["variantinventorytracker inventorytracker"];

const SHIPPING_COST: &str = "shipping shippingcost shippingcosts shippingprice shippingfee shippingcharge shippingrate \
     deliverycost deliverycosts deliveryprice deliveryfee deliverycharge postage \
     toimituskulut toimituskulu toimitusmaksu toimitushinta postikulut postikulu postimaksu rahtikulut \
     kosztdostawy kosztydostawy kosztwysyłki kosztywysyłki kosztwysylki kosztprzesyłki cenadostawy cenawysyłki \
     shippinginclvat shippingcostinclvat toimituskulutsisalv kosztdostawybrutto versandkosten lieferkosten";
/// As often the days or the carrier as the cost.
const DELIVERY: &str = "delivery toimitus rahti dostawa wysyłka wysylka przesyłka versand lieferung";
const SHIPPING: Ranks = &[SHIPPING_COST, DELIVERY];
const SHIPPING_CURRENCY: Ranks = &["shippingcurrency shippingcostcurrency deliverycurrency walutadostawy"];
const SHIPPING_STEMS: &str = "shipping delivery postage toimitu posti dostaw wysył przesył versand";
const COST_STEMS: &str = "cost fee charge kulu maksu koszt opłat kosten";

const NAME: Ranks = &[
    "productname producttitle itemname tuotenimi tuotteennimi nazwaproduktu nazwatowaru produktname artikelname",
    "name nimi nazwa bezeichnung artikelbezeichnung",
    "title otsikko nimike tytuł titel",
];
const LINK: Ranks = &[
    "producturl productlink offerurl tuotelinkki tuotesivu linkdoproduktu linkproduktu urlproduktu produktlink",
    "url adresurl",
    "link linkki odnośnik",
    "deeplink permalink",
];

/// What a bare value under the availability's heading means.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum AvailabilityKind {
    /// 1 and 0 are yes and no. Any other number could be days.
    #[default]
    State,
    /// A number counts the items in stock.
    Stock,
    /// Yes means sold out.
    SoldOut,
}

#[derive(Default)]
pub struct OfferColumns {
    pub seller: Option<Column>,
    pub availability: Option<Column>,
    pub availability_kind: AvailabilityKind,
    pub stock_tracker: Option<Column>,
    /// Where nothing gives the availability, the unread columns that could say that an offer is sold out.
    pub possible_stock: Vec<Column>,
    /// A Google feed may repeat the column for each rate.
    pub shipping: Vec<Column>,
    /// Neither the heading nor the user says that it holds money.
    pub may_ship_in_days: bool,
    pub shipping_currency: Option<Column>,
    pub name: Option<Column>,
    pub link: Option<Column>,
}

impl OfferColumns {
    /// A column that the user named may be absent, since an object leaves out its empty fields.
    pub fn find(lookup: &Lookup, price: &Column, layout: &Layout) -> Result<Self, String> {
        check_encoding(lookup)?;
        let find = |given: Option<&String>, usual, role| only(lookup.best(given.map(String::as_str), usual), role);
        let given_availability = layout.stock_column.as_ref().or(layout.availability_column.as_ref());
        let availability = find(given_availability, AVAILABILITY, "availability")?;
        let availability_kind = match &availability {
            Some(_) if layout.stock_column.is_some() => AvailabilityKind::Stock,
            Some(column) if column.heading.is_among(&[IN_STOCK, STOCK]) => AvailabilityKind::Stock,
            Some(column) if column.heading.is_among(&[SOLD_OUT]) => AvailabilityKind::SoldOut,
            _ => AvailabilityKind::State,
        };
        let is_possible_stock = |heading: &Heading| heading.is_among(POSSIBLE_STOCK) || heading.has_stem(STOCK_STEMS);
        let possible_stock = lookup.matching(|heading| availability.is_none() && is_possible_stock(heading)).collect();
        let has_counts = availability.as_ref().is_some_and(|column| column.heading.is_among(&[STOCK]));
        let shipping = shipping(lookup, price, layout)?;
        let is_vague = |column: &Column| column.heading.is_among(&[DELIVERY]) && column.heading.currency.is_none();
        Ok(Self {
            seller: find(layout.seller_column.as_ref(), SELLER, "seller")?,
            availability,
            availability_kind,
            stock_tracker: lookup.best(None, STOCK_TRACKER).pop().filter(|_| has_counts),
            possible_stock,
            may_ship_in_days: layout.shipping_column.is_none() && shipping.iter().any(is_vague),
            shipping_currency: lookup.best(None, SHIPPING_CURRENCY).pop().filter(|_| !shipping.is_empty()),
            shipping,
            name: find(layout.name_column.as_ref(), NAME, "name")?,
            link: find(layout.link_column.as_ref(), LINK, "link")?,
        })
    }

    /// Whether the column takes any text, so that a cell which has slipped into it goes unnoticed.
    pub fn is_free_text(&self, at: usize) -> bool {
        [&self.seller, &self.name, &self.link].into_iter().flatten().any(|column| column.at == at)
    }

    /// Whether words and numbers are both at home in the column, like `free` and `5`.
    pub fn mixes_words_and_numbers(&self, at: usize) -> bool {
        let stock = self.availability.iter().filter(|_| self.availability_kind == AvailabilityKind::Stock);
        stock.chain(&self.shipping).any(|column| column.at == at)
    }
}

fn shipping(lookup: &Lookup, price: &Column, layout: &Layout) -> Result<Vec<Column>, String> {
    let found = lookup.best(layout.shipping_column.as_deref(), SHIPPING);
    if !found.iter().all(|column| column.heading.is_among(&["shipping"])) {
        only(found.clone(), "shipping")?;
    }
    if layout.shipping_column.is_some() {
        return Ok(found);
    }
    let remedy = "give --shipping-column or --ignore-column";
    let is_likely = |heading: &Heading| heading.has_stem(SHIPPING_STEMS) && heading.has_stem(COST_STEMS);
    match (found.first(), lookup.matching(is_likely).next()) {
        (Some(column), _) if price.heading.has_stem(SHIPPING_STEMS) => {
            let [price, shipping] = [price, column].map(|column| quoted(&column.heading.text));
            Err(format!("{price} may already include {shipping}; {remedy}"))
        }
        (None, Some(column)) => Err(format!("{} may hold shipping costs; {remedy}", quoted(&column.heading.text))),
        _ => Ok(found),
    }
}

/// `Dostępność` in an old code page would be left unread, and everything would be in stock.
fn check_encoding(lookup: &Lookup) -> Result<(), String> {
    let is_garbled = |heading: &Heading| [SELLER, AVAILABILITY, SHIPPING].iter().any(|ranks| heading.is_garbled(ranks));
    match lookup.matching(is_garbled).next() {
        Some(column) => Err(format!(
            "{} is not UTF-8; save the file as CSV UTF-8, or give --encoding, like windows-1250 or windows-1252",
            quoted(&column.heading.text)
        )),
        None => Ok(()),
    }
}
