## The list

watchlists-about = Be told when a product gets cheaper, or is back in stock.
watchlists-new = New watchlist
watchlists-import = Import
watchlists-empty = No watchlists yet
watchlists-empty-advice = Name a product and a target price, and get a webhook or an e-mail when the price falls below it.
watchlists-search-label = Search the watchlists
watchlists-search-example = Product, label or address
watchlists-search = Search
watchlists-show-all = Show all
watchlists-product = Product
watchlists-product-id = Product id
watchlists-rule = Rule
watchlists-best-offer = Best offer
watchlists-status = Status
watchlists-no-offer = No offer
watchlists-see-offer = See the offer
watchlists-no-match-yet = No match so far
watchlists-no-match-yet-advice = Press Older to search on among the older ones.
watchlists-nothing-older = Nothing older
watchlists-end = That was the end of the list.
watchlists-no-match = No watchlist matches
watchlists-no-match-advice = Try fewer words, or a part of one.
watchlists-rule-below = Below { $price }
watchlists-rule-drop = A drop of { $percent }%
watchlists-rule-stock = Back in stock
watchlists-by-webhook = By webhook

## Whether it can fire

watchlists-watching = Watching
watchlists-paused-reason = It sends nothing until it is resumed.
watchlists-paused-mail-reason = It sends nothing until it is resumed. Its recipient may have unsubscribed.
watchlists-cannot-fire = Cannot fire
watchlists-no-endpoint-reason = No active endpoint takes watchlist.triggered, or your plan has expired.
watchlists-no-mail-reason = Your provider is not sending e-mail now, or your plan has expired.
watchlists-expired = Prices expired
watchlists-expired-reason = It cannot fire until your provider refreshes the prices.
watchlists-no-offer-reason = It cannot fire while nobody sells the product in this currency.
watchlists-in-stock = In stock
watchlists-in-stock-reason = It fires when the product has sold out and come back.
watchlists-triggered = Triggered
watchlists-triggered-reason = It fires again after the price has been back at the target, or with a new target.

## One watchlist

watchlists-copy-id = Copy the watchlist's id
watchlists-history = Price history
watchlists-no-prices = No prices yet
watchlists-no-prices-advice = The chart begins with the product's first offer.
watchlists-as-table = Show as a table
watchlists-chart-summary = Best offer in { $currency } since { $date }: lowest { $lowest }, highest { $highest }, now { $latest }
watchlists-chart-summary-no-offer = Best offer in { $currency } since { $date }: lowest { $lowest }, highest { $highest }, now no offer
watchlists-chart-lowest = Best offer, lowest { $price }
watchlists-chart-target = Target { $price }
watchlists-price = Price
watchlists-no-offer-in = No offer in { $currency }
watchlists-with-shipping = { $price } and { $shipping } for shipping
watchlists-seller = Seller
watchlists-alert = Alert
watchlists-drop-range = From { $reference } to { $price } or less
watchlists-sent = Sent
watchlists-sent-to = To { $address }
watchlists-created = Created

## The forms

watchlists-product-hint = As it is in the price data.
watchlists-condition = Alert when
watchlists-when-below = The price falls below a target
watchlists-when-drop = The price drops by a percentage
watchlists-when-stock = The product is back in stock
watchlists-target = Target price
watchlists-target-hint = For the best offer, with its shipping.
watchlists-new-target-hint = In { $currency }. After an alert, a new target arms it again.
watchlists-percent = Drop in percent
watchlists-percent-hint = From today's best offer, and after that from the price of the last alert.
watchlists-new-percent-hint = A new percentage is measured from today's best offer.
watchlists-currency = Currency
watchlists-currency-hint = Needed only if the product is sold in several.
watchlists-label = Label
watchlists-label-hint = Optional. Without one, it goes by the product's name.
watchlists-email = E-mail address
watchlists-email-hint = Optional. Without one, the alert goes to your endpoints that take watchlist.triggered.
watchlists-language = Language of the e-mail
watchlists-english = English
watchlists-finnish = Finnish
watchlists-polish = Polish
watchlists-create = Create the watchlist
watchlists-settings = Settings
watchlists-save = Save
watchlists-pause = Pause
watchlists-resume = Resume
watchlists-delete = Delete
watchlists-delete-question = Delete this watchlist?
watchlists-delete-warning = This cannot be undone. To stop its alerts for a while, pause it instead.
watchlists-delete-confirm = Delete the watchlist
watchlists-give-number = give a number for this rule
watchlists-other-currency = the price is in { $actual }, not in { $typed }
watchlists-either = { $first } or { $second }
watchlists-open-currency = it could be in { $currencies }; give its code
watchlists-three-decimals = { $typed } has three decimals, which is more than the currency has; write { $thousands }, or { $decimal } for the decimal

## Importing. The names of the columns must be ones that the import reads.

watchlists-import-title = Import watchlists
watchlists-import-file = Spreadsheet
watchlists-import-hint = An xlsx or CSV file with a row for each watchlist. Those that you have already are left as they are.
watchlists-import-product-about = Its id, as it is in the price data.
watchlists-import-target = Target price
watchlists-import-target-about = Like 249.99 or 1 249,90 zł. Or else one of the next two.
watchlists-import-percent = Percent
watchlists-import-percent-about = A drop from today's best offer, like 10.
watchlists-import-condition = Condition
watchlists-import-condition-about = Needed only to say back in stock.
watchlists-import-email = E-mail
watchlists-import-email-about = Optional. Without one, the alert goes to your endpoints.
watchlists-import-others = Others
watchlists-import-others-about = Currency, Label and Language are optional. Headings may also be Finnish or Polish.
watchlists-import-back = Back to the list
watchlists-import-choose = choose a file
watchlists-import-too-long = this page takes { $most } rows at a time; split the file
watchlists-import-existing = { $count } existed already.
watchlists-import-unread = Not read: { $places }.
watchlists-import-sheet = the sheet { $sheet }
watchlists-import-column = column { $column }
watchlists-import-column-of-sheet = column { $column } of { $sheet }
watchlists-import-rows = Rows
watchlists-import-where = Where
watchlists-import-result = Result
watchlists-import-row = Row { $row }
watchlists-import-row-of-sheet = Row { $row } of { $sheet }
watchlists-import-row-created = Created
watchlists-import-row-existed = Existed already
watchlists-import-created = { $count } { $count ->
    [one] watchlist
   *[other] watchlists
} created
watchlists-import-refused = { $count } { $count ->
    [one] row needs
   *[other] rows need
} correcting; then import the whole file again.
