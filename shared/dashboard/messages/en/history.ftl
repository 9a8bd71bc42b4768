## The form

history-about = Search every event that has been published, watched or not.
history-words = Words
history-words-hint = In the event's label.
history-municipality = Municipality
history-municipality-hint = Its TERYT code.
history-key = Key
history-watch = Watch
history-watch-hint = What its items match.
history-any-watch = Any, or none
history-parcels = Parcels
history-parcels-hint = Any of these, one on each line.
history-detected-from = Detected from
history-detected-hint = When it reached us, by days in { $zone }.
history-detected-until = Detected until
history-occurred-from = Occurred from
history-occurred-hint = The date that its source gives.
history-occurred-until = Occurred until
history-some-types = Only some types of event
history-types = Types
history-place = Only at a place on the map
history-area = Area
history-area-example = 20.9,52.1,21.2,52.4
history-area-hint = Drawn above, GeoJSON, or west,south,east,north.
history-point = Point
history-point-example = 21.0122,52.2297
history-point-hint = Longitude, then latitude.
history-count = Count the events
history-free = Reads are free in test mode.
history-price-of-counting = Counting costs one read.
history-no-reads-left = Your plan has no reads left this month; ask your provider for more.
history-incomplete = the form arrived incomplete; search again
history-not-json = it is not valid JSON ({ $error })
history-look-back = What would this have matched last month?
history-look-back-about = Today's items, held against the last 30 days of the history.
history-reads-left = You have { $count } { $count ->
    [one] read
   *[other] reads
} left this month.

## What a search finds, and what it costs

history-no-match = No event matches
history-no-match-yet = No event so far, with older ones still to search
history-no-match-advice = Try fewer selectors, or a longer time.
history-cost = Each event that you show or export costs one read, so all of them cost { $reads }.
history-cost-of-left = Each event that you show or export costs one read, so all of them cost { $reads } of the { $left } left this month.
history-unlimited = Your plan has no limit on reads.
history-none-left = You have none left this month; ask your provider for more.
history-too-few-left = You have only { $left } left this month, which is enough for the newest { $left }.
history-show-newest = Show the newest { $count }
history-show = Show them
history-list = Events, newest first
history-older = Show older events
history-older-cost = Up to { $count } more reads.
history-none-so-far = None so far, and there are older ones to search.
history-no-more = No more.
history-more-ids = { $ids } and { $count } more
history-id = ID
history-occurred = Occurred
history-detected = Detected
history-your-watch = Your watch
history-was-it-sent = Was it sent?
history-data = Data
history-data-cut = An export has the rest.
history-export = Export…
history-export-csv = Export as CSV
history-export-geojson = Export as GeoJSON
history-matches = { $count ->
    [one] { $count } event matches
   *[other] { $count } events match
}
history-matches-at-least = At least { $count } { $count ->
    [one] event matches
   *[other] events match
}
history-cost-reads = { $count } { $count ->
    [one] read
   *[other] reads
}
history-cost-reads-at-least = at least { $count } { $count ->
    [one] read
   *[other] reads
}

## An export in parts

history-export-too-large = This export does not fit in one file
history-export-too-large-advice = Download it, and then go on to the older events.
history-export-ran-out = Your plan's reads ran out before the end of this export
history-export-ran-out-advice = Older events are missing from it. Ask your provider for more reads, and then go on to the next part.
history-export-download = Download part { $part }
history-export-go-on = Go on to part { $part }
history-export-part = Part { $part } holds { $count } { $count ->
    [one] event
   *[other] events
}, newest first, and has been paid for.
