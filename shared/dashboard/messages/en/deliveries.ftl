## Lists of deliveries

deliveries-about = Each event on its way to each endpoint, newest first.
deliveries-event = Event
deliveries-endpoint = Endpoint
deliveries-status = Status
deliveries-last-result = Last result
deliveries-attempts = Attempts
deliveries-created = Created
deliveries-not-tried = Not tried yet
deliveries-any-status = Any status
deliveries-any-endpoint = Any endpoint
deliveries-id-filter = Event or delivery id
deliveries-event-type = Event type
deliveries-tag = Tag
deliveries-filter = Filter
deliveries-clear = Clear
deliveries-choose-a-status = choose a status from the list
deliveries-give-whole-id = search by a whole id: an event's starts with evt_, and a delivery's with wd_
deliveries-no-match-so-far = No match so far
deliveries-search-older = There are older deliveries still to search. Choose Older to go on.
deliveries-no-match = No deliveries match
deliveries-fewer-filters = Try fewer filters. A delivery is kept for a limited time after it ends.
deliveries-none-yet = No deliveries yet
deliveries-add-an-endpoint = Add an endpoint and send it a test to see one here.
deliveries-send-a-test = Events appear here the moment that they are queued. Send a test to see one now.

## What a change would cancel

deliveries-queue-empty = Nothing is queued at the moment.
deliveries-queue = { $count ->
    [one] { $count } queued delivery will be cancelled.
   *[other] { $count } queued deliveries will be cancelled.
}
deliveries-queue-at-least = { $count ->
    [one] At least { $count } queued delivery will be cancelled.
   *[other] At least { $count } queued deliveries will be cancelled.
}

## One delivery

deliveries-attempt-count = { $count } { $count ->
    [one] attempt
   *[other] attempts
}
deliveries-retry = Retry
deliveries-send-again = Send again
deliveries-held = This delivery is being held
deliveries-held-cooldown = The endpoint's cooldown ends { $when }. Resuming the endpoint ends it at once.
deliveries-held-paused = The endpoint is paused.
deliveries-held-disabled = The endpoint is disabled.
deliveries-held-suspended = The endpoint is suspended.
deliveries-resume = Resume the endpoint
deliveries-payload = Payload
deliveries-download = Download the exact bytes
deliveries-payload-gone = It has been erased, or is no longer kept.
deliveries-details = Details
deliveries-endpoint-deleted = Deleted
deliveries-delivery = Delivery
deliveries-copy-id = Copy the delivery's id
deliveries-copy-event-id = Copy the event's id
deliveries-copy-message-id = Copy the message's id
deliveries-of-event = All its deliveries
deliveries-tags = Tags
deliveries-origin = Origin
deliveries-sent-as-test = Sent as a test
deliveries-retries = Retries
deliveries-manual-retries = { $used } of { $most } manual
deliveries-error-code = Error code

## Its timeline

deliveries-timeline = Timeline
deliveries-keep-replies = Keep your server's replies
deliveries-queued = Queued
deliveries-attempt = Attempt { $number }
deliveries-next-attempt = Next attempt { $when }
deliveries-waiting = Waiting for its turn
deliveries-waiting-about = It goes once the endpoint can take it
deliveries-sending-about = Waiting for an answer
deliveries-stopped = Stopped
deliveries-stopped-about = No more attempts are made unless it is retried
deliveries-reply = The reply to attempt { $number }
deliveries-reply-same = The reply was the same as the one before.
deliveries-reply-cut = Only the start of the reply was kept.
deliveries-reply-lost = The reply's body did not arrive.
deliveries-reply-empty = The reply had no body.

## What was not sent again, and why

skips-title = Why some were skipped
skips-not-found = The event is no longer kept.
skips-payload-erased = The event's payload has been erased.
skips-not-subscribed = The endpoint does not subscribe to the event's type. Add the type, and send it again.
skips-filtered-out = The endpoint's filter leaves the event out.
skips-not-matched = The watch did not match the event at the time, or no longer has an item that did.
skips-meant-for-others = The notice or alert was meant for other endpoints.
skips-suspended = The event came while the workspace was suspended.
skips-source-invalid = The prices behind the alert are no longer current.
skips-alert-withdrawn = The alert has been delivered already, or its watchlist was stopped.
skips-retry-limit = The delivery has no retries left. A replay can still send its event.
skips-too-old = The event is over seven days old. A replay can still send it.
skips-endpoint-inactive = The endpoint was paused, disabled or suspended meanwhile.
skips-endpoint-changed = The endpoint has been changed or deleted since.
skips-nobody-listens = No endpoint takes the alert.
skips-unreadable = What is stored cannot be read. Ask your provider.
skips-queuing = Queuing it
skips-queuing-about = The new delivery appears here in a moment.
skips-not-sent = It was not sent again
skips-queued = It has been queued again
skips-queued-about = The new delivery has the same event and a new id.
