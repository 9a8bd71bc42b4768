## Watches and their items. $kinds names the kinds of item that the deployment offers.

watch-name = Name
watch-name-example-land = Land bank, Mazovia
watch-name-example = Top priority
watch-name-hint = Optional. Without one, the watch goes by its first item.
watch-first-and-more = { $count ->
    [one] { $first } and { $count } more item
   *[other] { $first } and { $count } more items
}
watch-parcel = Parcel
watch-municipality = Municipality
watch-area = Area
watch-key = Key
watch-item-count = { $count ->
    [one] { $count } item
   *[other] { $count } items
}

## The list of watches

watch-new = New watch
watches-about-places = Be told when something changes in the places that you follow.
watches-about-keys = Be told when something happens to what you follow.
watches-none = No watches yet
watches-none-advice = { $kinds ->
    [land-areas-keys] Import your parcels or draw an area, and get a webhook when an event concerns them.
    [land-areas] Import your parcels or draw an area, and get a webhook when an event concerns them.
    [land-keys] Import your parcels, and get a webhook when an event concerns them.
    [land] Import your parcels, and get a webhook when an event concerns them.
    [areas-keys] Import your keys or draw an area, and get a webhook when an event concerns them.
    [areas] Draw an area, and get a webhook when an event concerns it.
   *[keys] Import or type your keys, and get a webhook when an event concerns them.
}
watches-watch = Watch
watches-status = Status
watches-created = Created
watches-no-webhook = No webhook
watches-silent-items = { $count ->
    [one] { $count } item cannot fire
   *[other] { $count } items cannot fire
}

## A watch's page

watch-undrawn = { $count ->
    [one] Not on the map, for lack of an outline: { $count } item.
   *[other] Not on the map, for lack of an outline: { $count } items.
}
watch-copy-id = Copy the watch's id
watch-rename = Rename
watch-pause = Pause
watch-resume = Resume
watch-delete = Delete
watch-area-label = A label for this area
watch-label = Label
watch-add-area = Add the area
watch-webhook = Webhook
watch-view-deliveries = View its deliveries
watch-only-box = { $item }. Only the box around it is drawn.
watch-match-note = { $date }. Matched { $items }.
watch-an-area = an area
watch-names-and-more = { $names } and { $count } more
watch-matches = Recent matches
watch-matches-none = None lately.
watch-matches-need-webhook = Matches are kept once it has a webhook.
watch-matches-all = View all

## Its list of items

watch-items-range = { $first } to { $last } of { $total }
watch-items-add = Add or import items
watch-items-none-found = No item matches.
watch-items-pages = Pages of items
watch-items-previous = Previous
watch-items-find-example = Id or label
watch-items-find-label = Find an item
watch-items-find = Find
watch-items-show-all = Show all items
watch-items-item = Item
watch-items-events = Events
watch-items-map = Map
watch-items-all-types = All types
watch-items-remove = Remove
watch-items-remove-ticked = Remove the ticked items
watch-items-remove-one = Remove { $item }
watch-items-silent = Cannot fire
watch-items-unreached = Never matched by { $types }. Those events say nothing that this kind of item can match.

## What keeps a watch silent

watch-problem-unknown-place = Your provider's map has no such place. It may be mistyped, or have been divided, merged or renumbered. Look up its current id, add that, and remove this one.
watch-problem-unreachable = None of its event types says anything that this kind of item can match. Add it again with other types or as another kind of item, and remove this one.
watch-silent = { $count ->
    [one] { $count } item of this watch cannot fire
   *[other] { $count } items of this watch cannot fire
}
watch-silent-named = { $count ->
    [one] { $count } item of “{ $name }” cannot fire
   *[other] { $count } items of “{ $name }” cannot fire
}
watch-silent-see = See which
watch-no-webhook = This watch has no webhook
watch-no-webhook-named = “{ $name }” has no webhook
watch-no-webhook-detail = Nothing is sent until you give it a URL.
watch-add-webhook = Add a webhook
watch-disabled = The webhook of this watch has been disabled
watch-disabled-named = The webhook of “{ $name }” has been disabled
watch-disabled-detail = Nothing is sent until you repair its receiver and resume it.
watch-disabled-look = Look into it
watch-paused = This watch is paused
watch-paused-named = “{ $name }” is paused
watch-paused-detail = Nothing is sent until you resume it. You can then recover the last seven days.
watch-late = Some of your provider's data is late
watch-late-type = New data for { $name } has been overdue since { $since }.
watch-late-advice = Changes will be sent when it arrives. Until then, check the official source or ask your provider.

## Changing or deleting a watch

watch-tick-first = tick the items to remove first
watch-save = Save
watch-rename-title = Rename the watch
watch-webhook-submit = Add the webhook
watch-webhook-about = It gets the events that match from now on.
watch-delete-title = Delete this watch?
watch-delete-warning = Its items and its webhook will be deleted, and their slots freed. This cannot be undone.
watch-delete-or-pause = To stop deliveries for a while and keep the queue, pause the watch instead.
watch-delete-submit = Delete the watch

## Adding items

watch-add-about = { $kinds ->
    [land-areas-keys] Import, draw or type what to watch. Each parcel, municipality, key and area is one item.
    [land-areas] Import, draw or type what to watch. Each parcel, municipality and area is one item.
    [land-keys] Import or type what to watch. Each parcel, municipality and key is one item.
    [land] Import or type what to watch. Each parcel and municipality is one item.
    [areas-keys] Import, draw or type what to watch. Each key and area is one item.
    [areas] Draw or upload what to watch. Each area is one item.
   *[keys] Import or type what to watch. Each key is one item.
}
watch-create = Create the watch
watch-add-title = Add items
watch-add-submit = Add the items
watch-add-no-slot = Your plan has no free slot for a watch item
watch-add-no-slot-advice = Remove an item, or ask for a larger plan.
watch-add-see-usage = See usage
watch-add-types-hint = Tick none to get every type, future ones too.
watch-add-preview = Preview the outline
watch-add-parcels = Parcels
watch-add-parcels-hint = Parcel ids, one on each line.
watch-add-municipalities = Municipalities
watch-add-municipalities-hint = TERYT codes, one on each line.
watch-add-keys = Keys
watch-add-keys-hint = What events are tagged with, one on each line.
watch-add-other-keys-hint = Anything else that events are tagged with, one on each line.
watch-add-label-example = Order 1042
watch-add-label-example-place = Riverside, phase 2
watch-add-label-hint = Optional. It goes on what you drew or typed here, and comes back with each match.
watch-add-label-hint-typed = Optional. It goes on what you typed here, and comes back with each match.
watch-add-geojson = Paste or upload an area as GeoJSON
watch-add-geojson-hint = GeoJSON in WGS 84: a polygon, a feature or a collection, as your GIS tool exports it.
watch-add-file = Or upload a GeoJSON file
watch-add-file-hint = Up to 4 MiB. It takes the place of the text above.
watch-added = { $count ->
    [one] { $count } item added
   *[other] { $count } items added
}
watch-added-repeats = { $count ->
    [one] { $count } entry was a repeat and took no slot.
   *[other] { $count } entries were repeats and took no slot.
}
watch-added-unused-sheets-land = { $count ->
    [one] { $count } sheet of the workbook had no whole parcel ids or municipality codes, and gave nothing.
   *[other] { $count } sheets of the workbook had no whole parcel ids or municipality codes, and gave nothing.
}
watch-added-unused-sheets-keys = { $count ->
    [one] { $count } sheet of the workbook had no column of keys, and gave nothing.
   *[other] { $count } sheets of the workbook had no column of keys, and gave nothing.
}

## What is wrong with an entry

watch-faults = To correct
watch-faults-where = Where
watch-faults-value = Value
watch-faults-what = What is wrong
watch-faults-count = { $count ->
    [one] nothing was saved, because { $count } entry needs correcting
   *[other] nothing was saved, because { $count } entries need correcting
}
watch-fault-no-outline = paste or upload GeoJSON to see its outline
watch-fault-file-not-geojson = it is not GeoJSON; export a shapefile, GeoPackage or KML as GeoJSON in EPSG:4326
watch-origin-row = Row { $row }
watch-origin-sheet-row = Row { $row } of { $sheet }
watch-fault-no-id = it has no id in column { $column }; fill that in, or delete the row
watch-fault-keys-in-a-row = { $line } looks like several keys; put each on a line of its own, or if it is one key, import it from a spreadsheet
watch-fault-cell-runs-on = a cell runs on over further parcels; give each a row, and look for a stray "
watch-fault-lost-zero = the spreadsheet seems to have dropped its leading zero; format the column as text, and write { $code }
watch-fault-label = its label does not fit: { $reason }
watch-fault-not-json = it is not valid JSON ({ $error })
watch-fault-not-geojson = it is not GeoJSON; export a shapefile, KML or WKT as GeoJSON in EPSG:4326
watch-fault-far-too-many = a watch has at most { $most } items; share these out among several
watch-fault-nothing-given = { $kinds ->
    [land-areas-keys] choose a spreadsheet, draw an area, or give a parcel, a municipality or a key
    [land-areas] choose a spreadsheet, draw an area, or give a parcel or a municipality
    [land-keys] choose a spreadsheet, or give a parcel, a municipality or a key
    [land] choose a spreadsheet, or give a parcel or a municipality
    [areas-keys] choose a spreadsheet, draw an area, or give a key
    [areas] draw an area, or give one as GeoJSON
   *[keys] choose a spreadsheet, or give a key
}
watch-fault-type-gone = one of those is no longer offered; choose again
watch-fault-too-many = a watch has at most { $most } items, and this one would have { $total }; share them out among several

## Importing a spreadsheet

watch-import = Import a spreadsheet
watch-import-hint-land = An xlsx or CSV file with a column of parcel ids or municipality codes, and if you like one of labels.
watch-import-hint-keys = An xlsx or CSV file with a column headed “Key”, and if you like one of labels.
watch-import-lost = Your spreadsheet has not been imported. Choose it again before you go on.
watch-import-two-columns = columns { $first } and { $second } both hold parcel ids; put those to watch in one column
watch-import-two-sheet-columns = columns { $first } and { $second } of { $sheet } both hold parcel ids; put those to watch in one column
watch-import-no-land = the file has no column of whole parcel ids, like 146510_8.0502.1/3, or of municipality codes under a heading such as TERYT
watch-import-no-keys = the file has no column of keys under the heading “Key”

## The map

map-show-named = Show { $title } on the map
map-show = Show on the map
map-watched = Watched
map-matched = Matched
map-search = Go to a municipality
map-draw = Draw an area
map-undo = Undo
map-discard = Discard
map-finish = Finish
map-surface = Map. The arrow keys move it, and plus and minus zoom.
map-open-delivery = Open the delivery
map-zoom-in = Zoom in
map-zoom-out = Zoom out
map-fit = Show all
map-first-corners = Click or tap each corner of the area. Enter puts one in the middle of the map.
map-more-corners = Add more corners, or choose Finish.
map-adjust = Drag a corner to adjust the area.
map-not-found = No municipality of that name is loaded.
map-outline = The outline of the watched area
map-size = About { $width } by { $height }
map-give-bbox = give west,south,east,north in degrees

## Why a delivery failed

explain-dns = Host not found
explain-dns-meaning = The host name in the URL could not be looked up.
explain-dns-remedy = Check its spelling, and that it has a public A or AAAA record.
explain-tls = TLS failed
explain-tls-meaning = No secure connection could be made to your server.
explain-tls-remedy = Check that its certificate is current, names this host, and is served with its full chain.
explain-timeout = Timed out
explain-timeout-meaning = Your server did not answer within 15 seconds.
explain-timeout-remedy = Store the event and answer 2xx at once, then do the slow work in the background.
explain-transport = Connection failed
explain-transport-meaning = The connection was refused, or broke before an answer came.
explain-transport-remedy = Check that your server is running and that no firewall or proxy is in the way.
explain-blocked = Address blocked
explain-blocked-meaning = The host name now points to a private or reserved address, so nothing was sent.
explain-blocked-remedy = Point it to a public address, or change the endpoint's URL.
explain-interrupted = Interrupted
explain-interrupted-meaning = Our worker stopped during the attempt, so the request may or may not have arrived.
explain-interrupted-remedy = It is sent again, and does not count against you. Use the body's id to spot a duplicate.
explain-unsigned = Could not be signed
explain-unsigned-meaning = We could not open the signing secret, so nothing was sent.
explain-unsigned-remedy = It is tried again, and does not count against you. Contact support if it goes on.
explain-deadline = Ran out of time
explain-deadline-meaning = No attempt succeeded in the time that a delivery is given.
explain-deadline-remedy = Once the endpoint is active and working, retry the delivery or run a recovery.
explain-endpoint-changed = Endpoint changed
explain-endpoint-changed-meaning = The endpoint's URL, events or filter changed while this was queued.
explain-endpoint-changed-remedy = To have it sent with the new settings, recover the endpoint's missed events.
explain-endpoint-deleted = Endpoint deleted
explain-endpoint-deleted-meaning = The endpoint was deleted while this was queued.
explain-endpoint-deleted-remedy = It cannot be sent any more. Download the payload if you still need it.
explain-superseded = Newer data arrived
explain-superseded-meaning = The data that this came from was replaced before it could be sent.
explain-superseded-remedy = There is nothing to do. A price alert that still holds is sent afresh.
explain-source-expired = Data expired
explain-source-expired-meaning = The data that this came from expired before it could be sent.
explain-source-expired-remedy = There is nothing to do. A price alert that still holds is sent with the next refresh.
explain-payload-expired = Payload expired
explain-payload-expired-meaning = The event is no longer kept, so there was nothing to send.
explain-payload-expired-remedy = Ask for the event to be published again if you still need it.
explain-payload-erased = Payload erased
explain-payload-erased-meaning = The event's data was erased before it could be sent.
explain-payload-erased-remedy = There is nothing to do. It cannot be sent again.
explain-already-told = Already told
explain-already-told-meaning = Another delivery of the same event or alert had reached this endpoint.
explain-already-told-remedy = There is nothing to do.
explain-watchlist-stopped = Watchlist stopped
explain-watchlist-stopped-meaning = Its watchlist was paused, unsubscribed from or deleted before the alert was sent.
explain-watchlist-stopped-remedy = There is nothing to do. If the watchlist is resumed, an alert that still holds is sent afresh.
explain-test-mode = Test mode
explain-test-mode-meaning = Deliveries in test mode are recorded and never sent.
explain-test-mode-remedy = Use a live key to have them sent.
explain-test-mode-forward = Forward them to your own machine with the command { $command }, or use a live key.
explain-redirect = Redirected
explain-redirect-meaning = Your server answered with a redirect, and redirects are never followed.
explain-redirect-remedy = Set the endpoint's URL to the final address. A missing slash or www is the usual cause.
explain-access = Access refused
explain-access-meaning = Your server did not accept the request's signature or credentials.
explain-access-remedy = Check that it has the current secret, verifies the raw body, and needs no login or CSRF token here.
explain-no-route = No such route
explain-no-route-meaning = Your server takes no POST at this path.
explain-no-route-remedy = Check the path in the endpoint's URL, and that the receiver is deployed.
explain-too-large = Too large
explain-too-large-meaning = Your server refused the body for its size.
explain-too-large-remedy = Raise its limit on request bodies.
explain-rate-limited = Rate limited
explain-rate-limited-meaning = Your server asked us to slow down.
explain-rate-limited-remedy = Give the endpoint a rate limit that your server can keep up with.
explain-rejected = Request rejected
explain-rejected-meaning = Your server received the request and turned it down.
explain-rejected-remedy = Its log should say why. Answer 2xx to duplicates and to events that you do not need.
explain-server-error = Server error
explain-server-error-meaning = Your server, or a proxy in front of it, failed while handling the request.
explain-server-error-remedy = Look in its log at the time of the attempt.
explain-error-response = Error response
explain-error-response-meaning = Your server answered with a status other than 2xx.
explain-error-response-remedy = Open a failed delivery to see the status and what to do about it.

## Why an attempt got no answer

explain-unknown-host = Host not found
explain-unknown-host-meaning = The host name in the URL does not exist, or has no address.
explain-unknown-host-remedy = Check its spelling, and that it has a public A or AAAA record.
explain-lookup = Name lookup failed
explain-lookup-meaning = The name servers of your domain did not answer, or answered with an error.
explain-lookup-remedy = Check that they are running, and that the domain's DNSSEC records are valid.
explain-refused = Connection refused
explain-refused-meaning = Your server's machine was reached, but nothing accepts connections on that port.
explain-refused-remedy = Check that the server is running and listens on its public address.
explain-unreachable = Host unreachable
explain-unreachable-meaning = There is no route to the address that the host name points to.
explain-unreachable-remedy = Check that its A and AAAA records are current, and that the machine is on.
explain-reset = Connection reset
explain-reset-meaning = Your server, or something in front of it, broke the connection before it answered.
explain-reset-remedy = Look for a crash or a restart in its log, and for a firewall that cuts requests off.
explain-closed = Connection closed
explain-closed-meaning = Your server closed the connection without a whole answer.
explain-closed-remedy = Look in its log, and its proxy's, for a crash or a time limit at the time of the attempt.
explain-not-http = Not an HTTP answer
explain-not-http-meaning = What your server sent back was not a valid HTTP/1.1 response.
explain-not-http-remedy = Check that the URL leads to a web server, and that it sends one Content-Length.
explain-connect-timeout = Could not connect
explain-connect-timeout-meaning = Nothing answered our attempt to connect within 15 seconds.
explain-connect-timeout-remedy = A firewall is the usual cause. Let our requests through, and check the host's address.
explain-handshake-timeout = TLS timed out
explain-handshake-timeout-meaning = Your server took the connection, but did not finish the TLS handshake within 15 seconds.
explain-handshake-timeout-remedy = Check that it is not overloaded, and that it speaks HTTPS on this port.
explain-expired = Certificate expired
explain-expired-meaning = Your server's TLS certificate, or one in its chain, is past its end date.
explain-expired-remedy = Renew it, and reload the server so that it serves the new one.
explain-not-yet-valid = Certificate not valid yet
explain-not-yet-valid-meaning = Your server's TLS certificate has a start date in the future.
explain-not-yet-valid-remedy = Check the clock of whatever issued it, and issue it again.
explain-untrusted = Certificate not trusted
explain-untrusted-meaning = Your server's TLS certificate is self-signed, is from a private authority, or came without its chain.
explain-untrusted-remedy = Use one from a public authority, and serve the full chain: a browser may fill in a missing part, but we do not.
explain-wrong-name = Certificate for another name
explain-wrong-name-meaning = Your server's TLS certificate does not name the host in the endpoint's URL.
explain-wrong-name-remedy = Add this host to the certificate's alternative names, or use a host that it names.
explain-unusable = Certificate not usable
explain-unusable-meaning = Your server's TLS certificate is malformed, too weak, or not meant for a server.
explain-unusable-remedy = Issue a new server certificate, with SHA-256 and an ECDSA key or an RSA key of 2048 bits or more.
explain-no-cipher = No cipher in common
explain-no-cipher-meaning = Your server accepted none of the TLS ciphers that we offer.
explain-no-cipher-remedy = Enable TLS 1.3, or ECDHE with AES-GCM in TLS 1.2. Check too that it has a certificate for this host and asks us for none.
explain-old-tls = TLS version too old
explain-old-tls-meaning = Your server speaks neither TLS 1.2 nor TLS 1.3.
explain-old-tls-remedy = Enable one of them.
explain-not-tls = Not HTTPS
explain-not-tls-meaning = Your server answered without TLS, probably in plain HTTP.
explain-not-tls-remedy = Turn TLS on for this port, or forward the port to the one that has it.
explain-client-certificate = Client certificate required
explain-client-certificate-meaning = Your server asks for a TLS client certificate, and we send none.
explain-client-certificate-remedy = Turn that off for this host, and verify each request's signature instead.
explain-handshake = TLS handshake failed
explain-handshake-meaning = Your server broke off the TLS handshake.
explain-handshake-remedy = Check that it has a certificate for this host name. Its log should say more.
