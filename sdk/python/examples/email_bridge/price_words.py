"""What a price alert says in each language. The Finnish and the Polish are model-written.

Each condition has a `.subject` and a `.text`. No name is inflected or has a verb agree with it in Finnish or Polish,
because its gender and number are unknown.
"""

WORDS = {
    "en": {
        "target_price.subject": "{product} is now {price}",
        "target_price.text": "{product} is now {price}, below your target of {target_price}.",
        "percent_drop.subject": "{product} has dropped to {price}",
        "percent_drop.text": "{product} has dropped from {previous_price} to {price}, by at least {percent}.",
        "back_in_stock.subject": "{product} is back in stock at {price}",
        "back_in_stock.text": "{product} is back in stock at {price}.",
        "product": "Product: {product}",
        "shop": "Shop: {shop}",
        "shipping": "Price: {price} + {shipping} shipping",
        "link": "See the offer: {url}",
        "watchlist": "Watchlist: {id}",
        "unsubscribe": "Unsubscribe from all these price alerts: {url}",
    },
    "fi": {
        "target_price.subject": "{product}: hinta nyt {price}",
        "target_price.text": "{product}: hinta on nyt {price} eli alle tavoitehintasi ({target_price}).",
        "percent_drop.subject": "{product}: hinta laski, nyt {price}",
        "percent_drop.text": "{product}: hinta on laskenut vähintään {percent}. Se oli {previous_price}, nyt {price}.",
        "back_in_stock.subject": "{product}: taas saatavilla hintaan {price}",
        "back_in_stock.text": "{product}: tuotetta on taas saatavilla hintaan {price}.",
        "product": "Tuote: {product}",
        "shop": "Kauppa: {shop}",
        "shipping": "Hinta: {price} + toimituskulut {shipping}",
        "link": "Katso tarjous: {url}",
        "watchlist": "Hintahälytys: {id}",
        "unsubscribe": "Lopeta kaikki nämä hintahälytykset: {url}",
    },
    "pl": {
        "target_price.subject": "{product}: teraz za {price}",
        "target_price.text": "{product}: cena wynosi teraz {price}, poniżej Twojej ceny docelowej ({target_price}).",
        "percent_drop.subject": "{product}: cena spadła do {price}",
        "percent_drop.text": "{product}: cena spadła z {previous_price} do {price}, czyli o co najmniej {percent}.",
        "back_in_stock.subject": "{product}: znów w sprzedaży za {price}",
        "back_in_stock.text": "{product}: produkt jest znów dostępny w cenie {price}.",
        "product": "Produkt: {product}",
        "shop": "Sklep: {shop}",
        "shipping": "Cena: {price} + dostawa {shipping}",
        "link": "Zobacz ofertę: {url}",
        "watchlist": "Alert cenowy: {id}",
        "unsubscribe": "Zrezygnuj ze wszystkich tych alertów cenowych: {url}",
    },
}
