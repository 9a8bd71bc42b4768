## Any field

reason-one-line = give 1 to { $most } characters, on one line
reason-out-of-range = give { $least } to { $most }
reason-too-many = give at most { $most }
reason-too-many-characters = give at most { $most } characters
reason-too-many-bytes = give at most { $most } bytes
reason-characters-out-of-range = give 1 to { $most } characters
reason-not-a-name = give 1 to 128 ASCII letters, digits or any of . _ - : @ + |
reason-not-an-address = give one address, like name@example.com
reason-not-confirmed = set it to true to go ahead
reason-malformed-id = give an id exactly as the API showed it
reason-malformed-time = write a time as RFC 3339 with its offset, like 2026-03-01T12:00:00Z
reason-malformed-time-or-date = { $reason }, or a date like 2026-03-01
reason-end-before-start = give a time after `{ $field }`
reason-until-before-since = give a time after `since`
reason-malformed-offset = send a page's next_offset as it is
reason-nested-too-deep = the body nests deeper than { $most } levels; flatten it
reason-compressed = { $encoding } is not supported; send the body uncompressed
reason-form-reused = it was used for a different request in the last 24 hours; send a new key
reason-unknown-time-zone = give the name of a time zone, like Europe/Warsaw

## Signing in, and what a sign-in may do

reason-unknown-key = the key is unknown or revoked, or has expired
reason-spent-link = the link has been used or has expired; ask for a new one
reason-operator-key = that is an operator's key; sign in with a workspace's key
reason-session-ended = the session has ended; sign in again
reason-lacks-capability = this needs the capability { $capability }
reason-lacks-scope = use a workspace's key with the scope { $scope }
reason-lacks-operator-scope = use an operator key with the scope { $scope }

## Plans and limits

reason-lacks-entitlement = the plan lacks the entitlement webhooks:manage; ask for an upgrade
reason-over-plan-limit = the plan's { $reason } is { $most } and this needs { $count }; delete some, or ask for an upgrade
reason-over-plan-limit-endpoints = endpoint_limit
reason-over-plan-limit-items = watch_item_limit
reason-over-plan-limit-watchlists = watchlist_limit
reason-too-many-requests = this workspace may make { $most } requests a second; wait, and send it again
reason-storage-used-up = this workspace's changes have stored the { $most } MB that its plan allows in a day; try again after midnight UTC
reason-plan-expired = the plan has expired; renew it to read the history
reason-month-out-of-range = give a month from { $first } to { $last }

## What does not exist. The reason in each is "no such", so that the noun can be in its own message and case.

reason-no-such = no such
reason-no-endpoint = there is { $reason } endpoint
reason-no-delivery = there is { $reason } delivery
reason-no-event = there is { $reason } event
reason-no-event-type = there is { $reason } event type
reason-no-incident = there is { $reason } incident on this endpoint
reason-no-job = there is { $reason } job
reason-no-payload = there is { $reason } payload any more
reason-no-watch = there is { $reason } watch
reason-no-watchlist = there is { $reason } watchlist
reason-no-workspace = there is { $reason } workspace
reason-no-link = there is { $reason } link
reason-no-file = there is { $reason } file
reason-no-page = there is { $reason } page

## An endpoint's URL

reason-url-too-long-encoded = give at most 2048 characters, once it is percent-encoded
reason-url-odd-characters = remove or percent-encode its spaces, backslashes and control characters
reason-url-malformed = give a whole HTTPS URL, like https://example.com/webhooks
reason-url-credentials = remove the credentials, and send them through `headers` instead
reason-url-fragment = remove the #fragment
reason-url-port = use HTTPS on port 443
reason-url-plain-http = use HTTPS; plain HTTP needs the operator's setting allow_http_receivers
reason-url-private = its host stands for a private or reserved address; use a public one

## An endpoint's headers, metadata, secret and rate

reason-headers-too-many = give at most { $most }, of 16 KiB in all
reason-header-name = { $header } is not a header name; use letters, digits and hyphens
reason-header-reserved = { $header } is set by { $reason } or belongs to the connection; choose another name
reason-header-reserved-by-sender = the sender
reason-header-twice = { $header } is given twice; names ignore case
reason-header-control-characters = { $header } needs a value on one line, with no control characters
reason-header-not-ascii = { $header } needs a value of printable ASCII, on one line
reason-header-too-long = { $header } needs a value of at most { $most } bytes
reason-metadata-too-large = its names and values take { $count } bytes; give at most 4096
reason-metadata-name = { $name } is no name; give text on one line
reason-secret-malformed = give 16 to 512 printable ASCII characters
reason-secret-spaces = remove the spaces around it, which would be part of the key
reason-secret-malformed-ed25519 = after whsk_, give the base64 of an ed25519 seed and its own public key, 64 bytes in all
reason-secret-public-key = whpk_ is a public key, which cannot sign; give the private one, which starts with whsk_
reason-secret-malformed-whsec = give whsec_ and the base64 of 24 to 75 bytes
reason-rotation-pending = activate or cancel the rotation { $id } first
reason-rotation-unknown = it is unknown, expired, cancelled or already active; start a new rotation
reason-rate-out-of-range = give 1 to 10000, or null for no limit

## An endpoint's state

reason-endpoint-inactive = the endpoint
reason-endpoint-paused = { $reason } is paused; enable it first
reason-endpoint-disabled = { $reason } is disabled; enable it first
reason-endpoint-suspended = { $reason } is suspended; renew the plan first

## Event types and test events

reason-type-malformed = { $type } is not the name of an event type; { $reason }
reason-type-malformed-remedy = use up to 128 ASCII letters, digits, _ and -, in parts joined by dots
reason-type-unknown = { $type } is not registered; GET /v1/event-types lists those that are
reason-type-retired = { $type } has been retired, and has no new events
reason-type-silent = nothing publishes { $type } yet, so it would stay silent; leave it out
reason-types-out-of-range = give 1 to { $most } type names or wildcards
reason-type-is-notice = { $type } is a notice, which an endpoint in Svix's format does not get
reason-type-needs-watch = { $type } is a feed type; create a watch to receive it
reason-type-needs-endpoint = { $type } is a workspace type; subscribe to it at /v1/webhooks
reason-types-of-watch = a watch's items choose its events
reason-test-needs-watch = { $type } is a feed type; test it on a watch's webhook
reason-test-needs-endpoint = { $type } is a workspace type; test it on a subscription
reason-test-no-example = { $type } has no example to send
reason-test-too-soon = an endpoint takes one test a minute; try again shortly

## What the built-in event types are for

reason-about-test = Sent to one endpoint when its owner asks for a test.
reason-about-watchlist-triggered = A watched product became cheap enough, or came back in stock.
reason-about-incident-opened = An endpoint began to fail.
reason-about-incident-reminder = An incident is still open, a day later.
reason-about-incident-resolved = A failing endpoint acknowledged a delivery.
reason-about-endpoint-disabled = A watch's webhook was disabled after failures.
reason-about-delivery-failed = A delivery to another endpoint has failed for good.

## Filters

reason-filter-not-cel = it is not valid CEL
reason-filter-not-cel-at = it is not valid CEL, at column { $column }: { $message }
reason-filter-bad-escape = it is not valid CEL, at column { $column }: { $message }; to keep a pattern's backslashes, put r before its quotes, like r'^\w+$'
reason-filter-too-complex = it is too complex; use at most { $most } operators, { $count } brackets deep
reason-filter-message = messages are not supported
reason-filter-unknown-function = `{ $name }` is not available; use contains, startsWith, endsWith, matches, size, int, uint, double, string, has, all or exists
reason-filter-not-a-test = it must be true or false, like event.data.amount >= 100
reason-filter-unknown-name = `{ $name }` is unknown; use event.type and event.data
reason-filter-computed-pattern = `matches` needs its pattern written out as a string
reason-filter-map = `map` and `filter` are not available; use all, exists or exists_one
reason-filter-arguments = `{ $name }` has the wrong number of arguments; write value.{ $call }
reason-filter-not-a-number = { $value } is not a number
reason-filter-bytes = JSON has no bytes; use a string, without the b
reason-filter-type-is-no-list = event.type is never a list; write event.type in ['a.b', 'a.c']
reason-filter-wildcard = `*` is no wildcard here; write it like event.type.startsWith('invoice.')
reason-filter-patterns-too-large = its patterns are too large; use smaller counts in {"{"}…{"}"}, fewer { $class } classes, and narrower ranges with (?i)
reason-filter-bad-pattern = bad pattern: { $cause }

## A filter's values of the wrong kind. The code joins these from pieces, and $semicolon is the mark between two of them.

reason-filter-kind-boolean = true or false
reason-filter-kind-number = a number
reason-filter-kind-string = a string
reason-filter-kind-list = a list
reason-filter-kind-map = a map
reason-filter-wrong-kind = cannot take { $reason };
reason-filter-wrong-kind-whole = a filter { $reason } write each test in full, like event.data.c == 'EUR' || event.data.c == 'PLN'
reason-filter-wrong-kind-logic = `&&` and `||` { $reason } write each test in full, like event.data.c == 'EUR' || event.data.c == 'PLN'
reason-filter-wrong-kind-conditional = `?` { $reason } write each test in full, like event.data.c == 'EUR' || event.data.c == 'PLN'
reason-filter-wrong-kind-matches = `matches` { $reason } write a number without quotes, or convert with double() or string()
reason-filter-wrong-kind-minus = `-` { $reason } write a number without quotes, or convert with double() or string()
reason-filter-wrong-kind-arithmetic = arithmetic { $reason } write a number without quotes, or convert with double() or string()
reason-filter-wrong-kind-loop = a loop { $reason } write it like ['a', 'b'].exists(tag, tag in event.data.tags)
reason-filter-wrong-kind-loop-test = a loop's test { $reason } write it like ['a', 'b'].exists(tag, tag in event.data.tags)
reason-filter-wrong-kind-not = `!` { $reason } to negate a test, put all of it in brackets, like !(event.data.c in ['EUR'])
reason-filter-wrong-kind-size = `size` { $reason } write it like size(event.data.tags) > 0
reason-filter-wrong-kind-conversion = a conversion { $reason } write it like double(event.data.price) < 250
reason-filter-wrong-kind-string = `string` { $reason } write it like string(event.data.id) == '7'
reason-filter-wrong-kind-plus = `+` { $reason } it adds numbers, and joins strings or lists
reason-filter-wrong-kind-field = a field or an index { $reason } an event's fields are under event.data
reason-filter-wrong-kind-order = `<` and `>` { $reason } compare two numbers or two strings
reason-filter-wrong-kind-in = `in` { $reason } put a list in square brackets, like event.data.c in ['PLN'], or use contains for part of a string
reason-filter-wrong-kind-contains = `contains` { $reason } write it like event.data.name.contains('7')
reason-filter-wrong-kind-substring = `contains` on a string { $reason } write it like event.data.name.contains('7')
reason-filter-wrong-kind-affix = `startsWith` and `endsWith` { $reason } write it like event.data.c.startsWith('P'), and join several with ||
reason-filter-chained-comparison = comparisons cannot be chained; write 100 <= event.data.p && event.data.p <= 200{ $semicolon } to negate a test, put all of it in brackets, like !(event.data.c in ['EUR'])
reason-filter-compared-test = it { $reason } to negate a test, put all of it in brackets, like !(event.data.c in ['EUR'])
reason-filter-compared-test-remedy = compares { $reason }; join tests with && or ||, and
reason-filter-compared-test-kinds = the result of a test and { $reason }
reason-filter-mixed = it { $reason } write a number without quotes, or convert with double() or string()
reason-filter-mixed-comparison = compares { $reason };
reason-filter-mixed-sum = adds { $reason };
reason-filter-mixed-and = and
reason-filter-mixed-null-number = null { $reason } a number
reason-filter-mixed-null-string = null { $reason } a string
reason-filter-mixed-null-list = null { $reason } a list
reason-filter-mixed-null-map = null { $reason } a map
reason-filter-mixed-number-null = a number { $reason } null
reason-filter-mixed-number-string = a number { $reason } a string
reason-filter-mixed-number-list = a number { $reason } a list
reason-filter-mixed-number-map = a number { $reason } a map
reason-filter-mixed-string-null = a string { $reason } null
reason-filter-mixed-string-number = a string { $reason } a number
reason-filter-mixed-string-list = a string { $reason } a list
reason-filter-mixed-string-map = a string { $reason } a map
reason-filter-mixed-list-null = a list { $reason } null
reason-filter-mixed-list-number = a list { $reason } a number
reason-filter-mixed-list-string = a list { $reason } a string
reason-filter-mixed-list-map = a list { $reason } a map
reason-filter-mixed-map-null = a map { $reason } null
reason-filter-mixed-map-number = a map { $reason } a number
reason-filter-mixed-map-string = a map { $reason } a string
reason-filter-mixed-map-list = a map { $reason } a list

## Retries, recoveries and replays

reason-retry-not-failed = only a failed delivery can be retried
reason-retry-endpoint-inactive = the endpoint is not active; enable it first, if it still exists
reason-retry-endpoint-changed = the endpoint's URL or events have changed since this was queued; run a recovery instead
reason-retry-source-invalid = the source version that it came from was replaced or has expired
reason-retry-alert-withdrawn = another delivery has brought this alert, or its watchlist was paused or deleted
reason-retry-payload-erased = the event's payload has been erased
reason-payload-erased = this event's payload has been erased
reason-retry-limit = a delivery can be retried three times, within seven days of its creation
reason-recovery-nothing-chosen = give "failed", "missed" or both
reason-replay-not-an-event = { $id } is not an event's id, which starts with evt_
reason-replay-too-many-types = give 1 to { $most }, or leave it out
reason-replay-limit = this workspace has replayed a million events today; try again after midnight UTC

## Why an endpoint did or did not get an event

reason-missed-not-an-event = give an event's id, which starts with evt_
reason-missed-queued = A delivery was queued. Its attempts show what became of it.
reason-missed-long-ago = { $reason } The event is over 30 days old, so this goes by the oldest settings that are still kept.
reason-missed-history-only = The event was only loaded into the history, and was sent to nobody.
reason-missed-too-early = The event was accepted before this endpoint or watch was created.
reason-missed-endpoint-deleted = The endpoint had been deleted when the event was accepted.
reason-missed-no-webhook = The watch had no webhook when the event was accepted.
reason-missed-payload-erased = The event's payload has been erased, and nothing more is made of it.
reason-missed-filtered-out = The endpoint's filter did not match the event.
reason-missed-suspended = The plan had expired, or allowed fewer items than were watched. Such events are not sent later.
reason-missed-paused = The endpoint was paused. Enable it, and recover what it missed within seven days.
reason-missed-disabled = Failures had disabled the endpoint. Enable it, and recover what it missed within seven days.
reason-missed-no-record = The event was for this endpoint. Its delivery is about to be made, or is no longer kept.
reason-missed-feed-type = The event is of a feed type, which reaches only watches.
reason-missed-for-others = The event was for other endpoints.
reason-missed-test-of-another = The event was a test of another endpoint.
reason-missed-other-channels = The event had none of the endpoint's channels.
reason-missed-not-subscribed = The endpoint was not subscribed to the event's type.
reason-missed-workspace-type = The event is not of a feed type, so it reaches only subscriptions.
reason-missed-watch-deleted = The watch has been deleted.
reason-missed-not-matched = None of the items that the watch had then matched the event's type and place.

## Watches and their items

reason-items-out-of-range = a watch has 1 to { $most } items, and this would have { $count }
reason-item-unknown = the watch has no item { $id }
reason-item-no-types = give at least one, or leave it out for all
reason-item-cannot-match = the events of { $types } carry nothing that this selector could match; see their subject_fields, and leave them out or use another selector
reason-key-too-long = a key has 1 to { $most } bytes
reason-place-unknown = { $place } is not among the known { $reason }
reason-place-unknown-parcel = parcels; check the id, which changes when a parcel is divided or merged
reason-place-unknown-district = municipalities; watch its city, or an area
reason-place-unknown-municipality = municipalities; check the code

## Parcel ids and municipality codes

reason-parcel-malformed = { $id } is not a whole parcel id, { $reason }
reason-parcel-malformed-examples = like 146510_8.0502.1/3 or 066301_1.0021.AR_10.5/1
reason-municipality-malformed = { $code } is not a municipality code of six or seven digits; { $reason }
reason-municipality-no-province = { $code } does not start with a province, an even number from 02 to 32; { $reason }
reason-municipality-lost-zero = a spreadsheet may have dropped its leading zero, as in 602062 for "0602062"
reason-municipality-zeros = { $code } has 00 for its county or municipality, so it names no municipality
reason-municipality-unknown-kind = { $code } ends in an unknown kind; the seventh digit is 1 to 5, 8 or 9, or can be left out
reason-municipality-ambiguous = { $code } is ambiguous: a spreadsheet may have dropped the leading zero of "0{ $digits }"; give all seven digits
reason-municipality-no-county = { $code } names no county in its third and fourth digits; give the municipality's TERYT (TERC) code
reason-municipality-not-a-district = { $code } ends in 8 or 9, like a district, but is in no city; check the code
reason-municipality-is-a-district = { $code } is a district of a city, so its seventh digit is 8 or 9

## Areas and GeoJSON

reason-geojson-invalid = it is not valid GeoJSON: { $reason }
reason-geojson-no-coordinates = a geometry needs `coordinates`
reason-geojson-bad-coordinates = in `coordinates`, { $reason }
reason-geojson-short-position = a position needs a longitude and a latitude
reason-geojson-short-position-at = a position needs a longitude and a latitude { $place }
reason-geojson-crs = its `crs` is projected, or neither WGS 84 nor ETRS89; export it as EPSG:4326
reason-geojson-partial = { $reason }; export the whole layer
reason-geojson-cut-short = the export says that it is cut short ({ $reason })
reason-geojson-transfer-limit = it has `exceededTransferLimit`
reason-geojson-missing-features = it has { $count } of { $most } features
reason-geojson-next-link = it has a `next` link
reason-box-malformed = { $reason }; a box cannot cross the antimeridian
reason-box-malformed-remedy = give west, south, east and north in degrees, each pair in rising order
reason-shape-not-an-area = give a Polygon or a MultiPolygon; buffer a point or a line into one
reason-shape-flat = a polygon encloses no area: its ring is flat, or its holes fill it
reason-shape-empty = it is empty; give at least one geometry
reason-shape-outside-coverage = it lies wholly outside the coverage { $bounds }; { $reason }
reason-shape-swapped-axes = the axes may be swapped: GeoJSON has longitude first, then latitude
reason-shape-too-many-vertices = it has more than { $most } vertices; simplify it
reason-shape-bad-vertex = [{ $x }, { $y }] is not a longitude and a latitude: { $reason }
reason-shape-longitude = longitudes run from -180 to 180; cut the shape in two at the antimeridian
reason-shape-projected = the coordinates look projected, or have swapped axes; export them as EPSG:4326
reason-shape-antimeridian = the edge from longitude { $start } to { $end } may cross the antimeridian; cut the shape in two at 180, or add a vertex on the way if it goes the long way round
reason-shape-short-ring = a ring has fewer than three distinct vertices; repair the geometry
reason-shape-crosses-itself = a ring crosses itself near [{ $x }, { $y }]; repair the geometry

## The history

reason-history-malformed-id = give an event's id exactly as the API showed it
reason-history-workspace-type = { $type } is a workspace type and has no history
reason-history-degrees = give { $reason }, in degrees with a decimal point
reason-history-degrees-box = west,south,east,north
reason-history-degrees-point = longitude,latitude

## Watchlists

reason-unsubscribed = this address has unsubscribed; leave it out, or add one watchlist by itself if its owner asks for mail again
reason-watchlist-no-mail = e-mail is not set up here; use the channel webhook
reason-watchlist-unknown-product = no current source has a price for this product; check the id, or try after the next refresh
reason-watchlist-other-currency = the product has no offer in { $code }, only in { $codes }
reason-watchlist-several-currencies = the product has offers in { $codes }; choose one
reason-watchlist-needless-address = the channel webhook takes none
reason-watchlist-no-address = the channel email needs an address
reason-watchlist-no-threshold = the condition { $reason } needs one
reason-watchlist-needless-threshold = the condition { $reason } takes none
reason-watchlist-condition-target = target_price
reason-watchlist-condition-percent = percent_drop
reason-watchlist-condition-stock = back_in_stock
reason-watchlist-zero-target = no price is below zero, so give more than 0
reason-watchlist-unconfirmed = the store did not confirm this watchlist; send it again, with skip_existing
reason-choice-unknown = { $value } is not known; { $reason }
reason-choice-of-conditions = write target price, percent drop or back in stock
reason-choice-of-channels = write email or webhook
reason-choice-of-languages = write en, fi or pl

## Prices, percentages and currencies

reason-price-comma = { $value } has a comma; write a point for decimals and no thousands separator, like 1249.99
reason-price-negative = { $value } is negative; a price is zero or more
reason-price-not-a-decimal = { $value } is not a price; give a decimal of up to 28 digits, like 249.99
reason-price-malformed = { $value } is not a price, like 1249.90 or 1 249,90
reason-price-stray-word = { $value } is not a price, since { $word } is no currency; leave it out
reason-price-ambiguous = { $value } could be thousands or have three decimals; { $reason }
reason-price-ambiguous-remedy = write { $thousands }, or { $decimal }0 for the decimal
reason-price-not-whole-units = { $value } counts in fractions or multiples of a currency; write prices in whole units, like 19.99
reason-percent-malformed = { $value } is not a percentage; give a number above 0 and below 100, like 10 or 7.5
reason-percent-ambiguous = { $value } could be { $hundredfold }% or { $percent }%; write one of those, with its sign
reason-currency-unknown = { $value } is not a currency; give its ISO code, like EUR
reason-currency-conflict = it is in both { $code } and { $other }; keep one currency
reason-currency-conflict-of-two = it is in both { $code } and { $code1 } or { $code2 }; keep one currency
reason-currency-conflict-of-four = it is in both { $code } and { $code1 } or { $code2 } or { $code3 } or { $code4 }; keep one currency
reason-currency-conflict-of-seven = it is in both { $code } and { $code1 } or { $code2 } or { $code3 } or { $code4 } or { $code5 } or { $code6 } or { $code7 }; keep one currency
reason-currency-open-of-two = it could be in { $code1 } or { $code2 }; { $reason }
reason-currency-open-of-four = it could be in { $code1 } or { $code2 } or { $code3 } or { $code4 }; { $reason }
reason-currency-open-of-seven = it could be in { $code1 } or { $code2 } or { $code3 } or { $code4 } or { $code5 } or { $code6 } or { $code7 }; { $reason }
reason-currency-open-remedy = give its code in a column headed Currency

## Spreadsheets

reason-file-unreadable = the file cannot be read: { $reason }
reason-file-old-or-locked = it is an old .xls workbook, or has a password; save it as .xlsx without a password, or as CSV
reason-file-damaged = it is not a CSV or xlsx file, or it is damaged; open it and save it as .xlsx or CSV
reason-file-encoding = it is not UTF-8, and its accented letters can be read in two ways; save it as CSV UTF-8, or as .xlsx
reason-file-too-large = it is too large; copy only the rows and columns that you need into a new file
reason-file-open-quotation = row { $row } opens a quotation mark that is never closed; remove it
reason-file-no-headings = the file has no row of headings; it needs Product, and one of Target price, Percent or Condition
reason-file-no-rows = the file has headings, but no row below them
reason-columns-alike = columns { $first } and { $second } mean the same here; delete or rename one of them
reason-columns-alike-of-sheet = columns { $first } and { $second } of { $sheet } mean the same here; delete or rename one of them
reason-column-of-addresses = { $reason } holds e-mail addresses; head it E-mail to have the alerts mailed, or delete it
reason-column-of-numbers = { $reason } holds numbers too; head the column of the targets Target price
reason-where-column = column { $letters } ({ $heading })
reason-where-column-of-sheet = column { $letters } ({ $heading }) { $reason }
reason-where-of-sheet = of { $sheet }
reason-where-sheet = the sheet { $sheet }
reason-where-row-of-sheet = { $count } of { $sheet }
reason-row-no-product = it has no product; fill that in, or delete the row
reason-row-too-wide = { $value } is in column { $letters }, which has no heading; add one, or put a value that has a comma in quotation marks
reason-row-runs-on = a cell runs on over further rows; look for a stray "
reason-row-two-rules = it has both a target price and a percent; keep one, or give each a row
reason-row-no-rule = it has no target price or percent; fill one in, or give the condition back in stock
reason-row-needs-target = its condition needs a target price, and no percent
reason-row-needs-percent = its condition needs a percent, and no target price
reason-row-needs-neither = back in stock takes no target price or percent
reason-cell-stored-as-number = { $id } is stored as a number that the sheet may show otherwise; format the column as text and fill it again
reason-cell-odd-format = { $value } is formatted with { $label }, which is no currency; format it as a number
reason-cell-not-an-address = { $value } is not one address, like name@example.com
