## The first page

overview-about = How your webhooks are doing.
overview-open-incidents = Open incidents
overview-among-newest = Among your newest endpoints
overview-watch-needs-attention = But a watch needs attention
overview-none-failing = No endpoint is failing
overview-all-acknowledged = All acknowledged
overview-unacknowledged = { $count } not acknowledged
overview-latest = Latest deliveries
overview-view-all = View all
overview-new-endpoint = New endpoint
overview-new-watch = New watch
overview-failing = { $name } is failing
overview-began = It began { $when }.
overview-look = Look into it
overview-no-endpoints = There are none at the moment.
overview-first = Receive your first webhook
overview-first-advice = Tell us where to send events. We sign each one, retry it if it fails, and show you here what happened.
overview-step-add = Add an endpoint
overview-step-add-about = Give an HTTPS URL and choose the events that it gets.
overview-step-verify = Verify the signature
overview-step-verify-about = Your secret works with any Standard Webhooks library.
overview-step-test = Send a test
overview-step-test-about = See the payload, and your server's status, within seconds.
overview-more-warnings = { $count } more { $count ->
    [one] warning
   *[other] warnings
} about your watches

## Whether the plan lets events through

standing-nothing-sent = Suspended: nothing is being sent
standing-suspended = This workspace is suspended
standing-expired = Your plan expired on { $time }. Nothing is sent to any endpoint, and events from this time will not be sent later. Renew the plan with your provider.
standing-expired-with-watches = Your plan expired on { $time }. Nothing is sent to any endpoint or watch, and events from this time will not be sent later. Renew the plan with your provider.
standing-watches-suspended = Your watches are suspended
standing-see-watches = See the watches
standing-expiring = Your plan is about to expire
standing-expiring-detail = It ends { $when }, on { $time }. From then on nothing is sent. Unless it renews by itself, renew it with your provider before that.
standing-gap = There was a gap in your notices
standing-gaps = There were gaps in your notices
standing-gap-expired = From { $from } to { $until } nothing was sent, because your plan had expired.
standing-gap-items = From { $from } to { $until } no watch sent anything, because you had more items than your plan allowed.
standing-search-gap = Search those days
standing-more-gaps = There were { $count } more, the first from { $time }.
standing-gap-advice = Events from a gap are not sent later. Ask your provider for them.
standing-gap-advice-with-history = Events from a gap are not sent later. The history has those that watches missed; for others, ask your provider.
standing-too-many-items = You have { $count } watch { $count ->
    [one] item
   *[other] items
}, and your plan allows { $limit }. No watch sends anything, and events from this time will not be sent later. Remove { $excess } { $excess ->
    [one] item
   *[other] items
}, or ask your provider for a larger plan.

## Figures and charts

traffic-last-minute = In the last minute
traffic-last-week = In the last 7 days
traffic-counting = Being counted
traffic-success-rate = Success rate
traffic-failed = { $count } failed
traffic-none-finished = None has finished yet
traffic-latency = Median latency
traffic-most-within = 95% within { $time }
traffic-no-attempts = No attempts yet
traffic-first = Your first deliveries are in
traffic-first-advice = The chart and the figures follow within a minute.
traffic-period = Period
traffic-day = 24 hours
traffic-week = 7 days
traffic-over-time = Deliveries over time
traffic-causes = Not delivered, by cause
chart-bar = { $day }, from { $clock }
chart-zone = Times in { $zone }
chart-summary = { $count } { $count ->
    [one] delivery
   *[other] deliveries
} over time

## Usage

usage-about = What you use of your plan. Deliveries and retries are not metered.
usage-endpoints-note = The webhooks of watches do not count.
usage-items = Watch items
usage-items-note = An item takes one slot, however large its area.
usage-watchlists-note = One for each product and target price.
usage-reads = History reads
usage-reads-note = Events read from the history this month. The count starts again each month, by UTC.
usage-no-limit = with no limit
usage-not-in-plan = not in the plan
usage-of = of { $limit }

## The audit log

audit-about = The 100 newest changes, each with an identifier of the key or link that made it.
audit-empty = Nothing has been changed yet
audit-empty-advice = Changes made here or through the API are listed for 30 days.
audit-action = Action
audit-by = By
audit-when = When
audit-provider = Your provider
audit-dashboard-viewed = Opened the dashboard
audit-delivery-retried = Retried a delivery
audit-endpoint-created = Created an endpoint
audit-endpoint-deleted = Deleted an endpoint
audit-endpoint-enabled = Resumed an endpoint
audit-endpoint-paused = Paused an endpoint
audit-endpoint-recovered = Started a recovery
audit-endpoint-replayed = Sent events again
audit-endpoint-tested = Sent a test event
audit-endpoint-updated = Changed an endpoint
audit-incident-acknowledged = Acknowledged an incident
audit-rotation-activated = Activated a new secret
audit-rotation-cancelled = Discarded a new secret
audit-rotation-staged = Made a new secret
audit-secret-rotated = Replaced a secret
audit-watch-created = Created a watch
audit-watch-deleted = Deleted a watch
audit-watch-updated = Changed a watch
audit-watchlist-created = Created a watchlist
audit-watchlist-deleted = Deleted a watchlist
audit-watchlist-updated = Changed a watchlist
audit-watchlists-imported = Imported watchlists

## The catalogue of event types

catalogue-about = What you can be told of, and what each event holds.
catalogue-search-label = Search the event types
catalogue-search-example = Search by name or description
catalogue-search = Search
catalogue-empty = No types
catalogue-no-match = No type has all those words.
catalogue-unknown = there is no such event type
catalogue-retired = Retired
catalogue-planned = Planned
catalogue-for-watches = For watches
catalogue-built-in = Built in
catalogue-add-endpoint = Add an endpoint
catalogue-add-watch = Add a watch
catalogue-retired-on = Retired on { $date }
catalogue-retired-about = It has no new events. Earlier ones are still delivered.
catalogue-planned-about = Nothing publishes this type yet, so it cannot be chosen.
catalogue-to-endpoints = It goes to the endpoints that subscribe to it.
catalogue-to-watches = It goes to the watches that it matches, and into the history.
catalogue-subject = Its subject always has { $fields }.
catalogue-undescribed = It has no schema and no example.
catalogue-what-follows = What follows is the { $field } of a request's body.
catalogue-example = Example
catalogue-nth-example = Example { $number }
catalogue-schema = JSON Schema
catalogue-fields = Fields
catalogue-required = required
catalogue-more-fields = The schema below has the rest.
catalogue-either = { $first } or { $second }
catalogue-count = { $count } { $count ->
    [one] type
   *[other] types
}
