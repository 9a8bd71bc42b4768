## The list of endpoints

endpoints-about = The URLs that your events are sent to.
endpoints-new = New endpoint
endpoints-none-yet = No endpoints yet
endpoints-none-yet-advice = An endpoint is a URL on your server, and a choice of the events that we post to it.
endpoints-endpoint = Endpoint
endpoints-events = Events
endpoints-status = Status
endpoints-created = Created
endpoints-failing = Failing
endpoints-lacks-capability = this sign-in lacks the capability { $capability }

## One endpoint

endpoints-latest-deliveries = Latest deliveries
endpoints-view-all = View all
endpoints-send-test = Send a test
endpoints-pause = Pause
endpoints-edit = Edit
endpoints-settings = Settings
endpoints-id = ID
endpoints-copy-id = Copy the endpoint's id
endpoints-svix-id = ID in Svix's API
endpoints-copy-svix-id = Copy the endpoint's id in Svix's API
endpoints-api-id = API ID
endpoints-copy-api-id = Copy the endpoint's API id
endpoints-uid = UID
endpoints-format = Format
endpoints-format-bare = The payload alone, with { $prefix } headers
endpoints-secret = Secret
endpoints-show-secret = Show the secret
endpoints-channels = Channels
endpoints-watch = Watch
endpoints-filter = Filter
endpoints-none = None
endpoints-headers = Headers
endpoints-rate-limit = Rate limit
endpoints-per-second = { $count } a second
endpoints-metadata = Metadata
endpoints-replies = Replies
endpoints-replies-all = Kept for all attempts
endpoints-replies-none = Not kept
endpoints-replies-failed = Kept for failed attempts
endpoints-old-secret = Old secret
endpoints-stops-signing = Stops signing { $when }

## Managing it

endpoints-manage = Manage
endpoints-signing-secret = Signing secret
endpoints-rotate-about = Make a new one, and switch when you are ready.
endpoints-rotate = Rotate
endpoints-example = Example event
endpoints-example-about = Try your receiver on one type.
endpoints-choose = Choose
endpoints-recovery = Recovery
endpoints-recovery-about = Send failed and missed events again.
endpoints-recover = Recover
endpoints-replay = Replay
endpoints-replay-about = Send a period's events again, delivered or not.
endpoints-replay-button = Replay
endpoints-deletion = Deletion
endpoints-deletion-about = Its past deliveries stay readable.
endpoints-delete = Delete
endpoints-delete-question = Delete this endpoint?
endpoints-delete-warning = Nothing more will be sent to { $url }, and its secret will be erased. This cannot be undone.
endpoints-delete-or-pause = To stop deliveries for a while and keep the queue, pause the endpoint instead.
endpoints-delete-confirm = Delete the endpoint

## Incidents and other trouble

endpoints-latest-incidents = Latest incidents
endpoints-failures = Failures
endpoints-opened = Opened { $opened }
endpoints-opened-resolved = Opened { $opened }, resolved { $resolved }
endpoints-open = Open
endpoints-acknowledged = Acknowledged
endpoints-resolved = Resolved
endpoints-incident-open = An incident is open
endpoints-incident-unresolved = An acknowledged incident is not resolved yet
endpoints-incident-began = It began { $when }.
endpoints-acknowledge = Acknowledge
endpoints-acknowledge-hint = Stops the daily reminders
endpoints-cooling = Cooling down after failures
endpoints-cooling-about = Deliveries wait, and use up no attempts.
endpoints-cooling-until = One is tried again { $when }.
endpoints-cooling-over = The next one that is due goes first, and its success releases the rest.
endpoints-resume = Resume
endpoints-resume-now = Resume now
endpoints-paused = This endpoint is paused
endpoints-paused-about = Queued deliveries are held. New events are skipped, and can be recovered for seven days.
endpoints-disabled = This endpoint has been disabled
endpoints-disabled-unsafe = Its host points to a private address. Fix that, then resume it.
endpoints-disabled-failures = Too many attempts in a row failed. Repair the receiver, then resume it.
endpoints-suspended = This endpoint is suspended
endpoints-suspended-expired = The plan has expired. Nothing is sent meanwhile.
endpoints-suspended-expired-or-over = The plan has expired, or allows fewer watch items than are in use. Nothing is sent meanwhile.
endpoints-see-usage = See usage

## Creating and editing

endpoints-new-about = It gets the events that are published from now on.
endpoints-create = Create the endpoint
endpoints-edit-title = Edit the endpoint
endpoints-save = Save
endpoints-save-anyway = Save and cancel the queue
endpoints-not-saved = Not saved yet: this change cancels the queue
endpoints-reroute-warning = A new URL, filter or choice of events cancels whatever is queued, and deliveries that have already failed can no longer be retried. A recovery can send the cancelled ones again.
endpoints-headers-stay = Custom headers do not follow the endpoint to another host. Enter them again below to keep them.
endpoints-url = URL
endpoints-url-hint = A public HTTPS address. Redirects are not followed.
endpoints-description = Description
endpoints-description-hint = Optional. It names the endpoint in this dashboard.
endpoints-channels-hint = Optional. With any, it gets only the events that have one of them.
endpoints-wildcards = Wildcards
endpoints-wildcards-hint = Optional. Each takes all the types with that prefix, present and future.
endpoints-choose-an-event = choose at least one event
endpoints-keep-all-replies = Keep my server's replies to successful attempts too
endpoints-keep-failed-replies = Keep my server's replies to failed attempts
endpoints-keep-replies-hint = The first 4 KiB of each is stored encrypted, and shown to anyone who can see the deliveries.
endpoints-more = Filter, rate limit and headers
endpoints-more-with-secret = Filter, rate limit, headers and secret
endpoints-filter-hint = A CEL expression over event.type and event.data. Only events that match are sent.
endpoints-no-limit = No limit
endpoints-rate-limit-hint = Requests a second. The rest wait their turn, and use up no attempts.
endpoints-rate-limit-invalid = give a whole number from 1 to 10000, or leave it empty
endpoints-custom-headers = Custom headers
endpoints-headers-hint = One on each line, up to 20. Their values are stored encrypted and never shown again.
endpoints-headers-set = Now set: { $names }. Leave this empty to keep them, or give the whole new set.
endpoints-drop-headers = Remove the headers that are set now
endpoints-header-needs-colon = line { $line } needs a colon between the name and the value
endpoints-header-twice = { $name } is given twice
endpoints-existing-secret = Existing secret
endpoints-existing-secret-hint = Moving from another sender? Give the secret that your receiver has. Otherwise we make one.

## Secrets

endpoints-secret-title = The signing secret
endpoints-copy-secret = Copy the secret
endpoints-copy-secret-now = Copy it now. It is not shown again once you leave this page.
endpoints-back = Back to the endpoint
endpoints-ready = Your endpoint is ready
endpoints-secret-imported = Deliveries are signed with the secret that you gave, so your receiver needs no change.
endpoints-todo-verify = Verify each request's raw body with the secret, using any Standard Webhooks library.
endpoints-todo-verify-svix = Verify each request's raw body with the secret, using a Svix library or any Standard Webhooks library.
endpoints-todo-answer = Answer with a 2xx status within 15 seconds.
endpoints-todo-remember-field = Remember the body's { $name }, since an event may arrive twice.
endpoints-todo-remember-header = Remember the header { $name }, since an event may arrive twice.
endpoints-go-to = Go to the endpoint
endpoints-rotation = Rotate the secret
endpoints-rotation-about = The old secret goes on signing until you activate this one.
endpoints-rotation-accept = Have your receiver accept both the old secret and this one.
endpoints-rotation-activate = Activate it, here or on the endpoint's page. It expires { $when }.
endpoints-rotation-remove = A minute later, remove the old secret from your receiver.
endpoints-rotation-shortcut = If your receiver verifies { $header }, as Standard Webhooks libraries do, you can activate first: the old secret signs that header too for 24 hours more.
endpoints-activate = Activate the new secret
endpoints-discard = Discard it
endpoints-later = Later
endpoints-secret-waiting = A new secret is waiting
endpoints-secret-waiting-about = It signs nothing yet. Activate it once your receiver accepts it. It expires { $when }.

## Sending an example

endpoints-example-title = Send an example
endpoints-example-is-signed = It is signed like a real event, and your receiver cannot tell it from one.
endpoints-no-examples = None of the types that this endpoint takes has an example. Ask your provider for one.
endpoints-send = Send
endpoints-send-type = Send { $name }

## Recovery and replay

endpoints-is-back = This endpoint is back
endpoints-trouble-began = Its trouble began { $when }.
endpoints-may-have-missed = Events since then may have been skipped or cancelled.
endpoints-some-failed = Some deliveries failed for good.
endpoints-recovery-sends = A recovery sends them now, and nothing twice.
endpoints-recover-missed = Recover what it missed
endpoints-recovery-title = Recover deliveries
endpoints-recovery-is-safe = Running it twice queues nothing twice.
endpoints-what-to-send = What to send
endpoints-failed-deliveries = Failed deliveries
endpoints-failed-deliveries-about = Each is tried again, at the endpoint's current URL.
endpoints-missed-events = Missed events
endpoints-missed-events-about = Skipped while the endpoint was paused or disabled, or cancelled by a change to it.
endpoints-from = From ({ $zone })
endpoints-until = Until ({ $zone })
endpoints-recovery-from-hint = Up to seven days back.
endpoints-until-hint = Optional. Empty means up to the present.
endpoints-give-a-past-time = give a time that has passed
endpoints-give-a-time = give a date and a time
endpoints-start-recovery = Start the recovery
endpoints-replay-title = Replay events
endpoints-replay-warning = Each event of this period that the endpoint wants now is sent again, { $emphasis }.
endpoints-replay-warning-emphasis = even if it was delivered
endpoints-replay-or-recover = To send only what did not arrive, { $link } instead.
endpoints-replay-or-recover-link = recover
endpoints-replay-from-hint = As far back as deliveries are kept.
endpoints-replay-types = Only these event types
endpoints-replay-types-hint = Optional. Names or wildcards, parted by spaces or commas.
endpoints-start-replay = Start the replay

## How far either has come

endpoints-running = Running
endpoints-running-about = It carries on if you leave this page.
endpoints-not-all-sent = Not all sent
endpoints-unsent = { $count } could not be sent again.
endpoints-done = Done
endpoints-nothing-to-send = There was nothing to send in that period.
endpoints-being-sent = What it queued is being sent like any other delivery.
endpoints-queued = Queued
endpoints-queued-about = Deliveries set going again
endpoints-skipped = Skipped
endpoints-skipped-about = Not wanted by the endpoint, or no longer fit to send
endpoints-see-deliveries = See the deliveries
endpoints-refresh = Refresh

## Why an event did not arrive

endpoints-why = Why did I not get this?
endpoints-why-about = As things stood when the event arrived.
endpoints-event-id = Event id
endpoints-explain = Explain
endpoints-why-hint = Give an event's id, from your provider.
endpoints-why-hint-with-history = Give an event's id, from the history or from your provider. Asking is free.
endpoints-give-whole-id = give an event's whole id, which starts with evt_
endpoints-no-such-event = there is no such event; its id may be mistyped, or it may be too old to be kept
endpoints-open-delivery = Open the delivery
endpoints-see-watch = See the watch
endpoints-see-endpoint = See the endpoint
endpoints-why-queued = It was queued
endpoints-why-early = It came too early
endpoints-why-early-detail = The event was accepted before this endpoint was created.
endpoints-why-not-chosen = It is not among the chosen events
endpoints-why-no-item = None of the items matched
endpoints-why-no-item-remedy = Add an item for it to get such events from now on.
endpoints-why-filtered = The filter left it out
endpoints-why-filtered-remedy = Change the filter to get such events from now on.
endpoints-why-paused = The endpoint was paused
endpoints-why-disabled = The endpoint was disabled
endpoints-why-suspended = The workspace was suspended
endpoints-why-suspended-detail = The plan had expired. Such events are not sent later.
endpoints-why-suspended-remedy = The overview shows when and why.
endpoints-why-deleted = It had been deleted
endpoints-why-erased = The payload has been erased
endpoints-why-not-sent = It was not sent to anyone

## Choosing event types

type-picker-all = All events
type-picker-all-about = Future types too, but no incident or endpoint notices.
type-picker-prefix-about = Every type with this prefix, future ones too.
type-picker-others = Others
type-picker-notices = Notices and alerts
type-picker-endpoint-disabled = An endpoint was disabled after failures.
type-picker-chosen = Already chosen
type-picker-retired = Retired: it has no new events.
type-picker-label = Search the event types
type-picker-placeholder = Search by name or description
type-picker-search = Search
type-picker-failed = The search failed. Try again, or reload the page.
type-picker-no-match = No type has all those words.
type-picker-found = { $count } { $count ->
    [one] type
   *[other] types
}.
type-picker-first = The first { $shown } of { $total } types. Search to find the others.
