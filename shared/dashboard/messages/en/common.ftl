## The frame of every page

section-overview = Overview
section-endpoints = Endpoints
section-deliveries = Deliveries
section-event-types = Event types
section-watches = Watches
section-history = History
section-watchlists = Watchlists
section-usage = Usage
section-audit = Audit log
sections = Sections
breadcrumb = Breadcrumb
skip-to-content = Skip to the content
live-mode = Live mode
test-mode = Test mode
test-mode-about = This data is kept apart from your live data, and nothing is sent.
switch-theme = Switch between light and dark
back-to = Back to { $name }
back-to-provider = Back to your provider

## Signing in

sign-in = Sign in
sign-in-purpose = Manage your webhook endpoints, and see what became of every delivery.
sign-in-key = API key
sign-in-key-hint = You can see and do here what the key can.
sign-in-no-key = No key at hand? Ask your provider for a sign-in link.
sign-out = Sign out
signed-out = You are not signed in
signed-out-in-frame = Reload the whole page to sign in again. If that does not help, update your browser or allow cookies for this page.
signed-out-use-key = Sign in with an API key
link-title = Welcome
link-about = This link signs you in once, and then stops working.
link-open = Open the dashboard

## What was just done

done-acknowledged = Incident acknowledged. Reminders stop, and the next successful delivery resolves it.
done-created = Created.
done-deleted = Deleted.
done-discarded = The new secret was discarded. Signing has not changed.
done-paused = Paused.
done-rerouted = Saved. Whatever was queued has been cancelled, and a recovery can send it again.
done-resumed = Resumed.
done-retried = A new round of attempts has been queued.
done-rotated = The new secret is in force. Keep accepting the old one for another minute.
done-saved = Saved.
done-tested = A test event has been queued.

## What went wrong

not-found = Not found
not-allowed = Not allowed
did-not-work = That did not work
our-fault = Something went wrong on our side
our-fault-advice = reload the page in a moment. If it goes on, give your provider the reference { $reference }
back-to-dashboard = Back to the dashboard
refused-deleted-since = this form was sent before, and what it concerned has been deleted since
refused-no-reads-left = your plan has no history reads left this month; ask your provider for more
lacks-scope = this sign-in lacks the scope { $scope }
form-from-another-site = this form was sent from another site, so nothing was done
form-of-earlier-sign-in = this form belongs to an earlier sign-in; reload its page and try again
form-too-large = this form holds at most { $most } KiB; go back and send less
form-damaged = the form arrived damaged; go back and send it again
field-too-large = a field holds at most { $most } KiB; go back and send it in parts
too-many-fields = a form has at most { $most } fields

## Statuses

delivery-pending = Pending
delivery-sending = Sending
delivery-delivered = Delivered
delivery-failed = Failed
delivery-cancelled = Cancelled
status-active = Active
status-paused = Paused
status-disabled = Disabled
status-suspended = Suspended

## Lists and forms

cancel = Cancel
copy = Copy
pages = Pages
page-newest = Newest
page-older = Older
page-first = First
page-next = Next
from = From
until = Until
filter-whole-names = Give a wildcard like order.* or the whole name of a type. A tag must be whole, and its case counts.
silence-caveat = No notice does not prove that nothing changed. You hear only of what your provider's sources published, and they can be late or incomplete.
silence-caveat-land = Before you decide, check the official record.

## Numbers and times. The patterns are strftime's.

percent = { $value }%
pattern-day = %-d %b
pattern-date = %-d %b %Y
pattern-clock = %H:%M
pattern-exact = %-d %b %Y, %H:%M:%S %Z
pattern-typed-date = %Y-%m-%d
pattern-typed-time = %Y-%m-%d %H:%M
example-date = yyyy-mm-dd
example-time = yyyy-mm-dd hh:mm
give-a-date = give a date like 2027-03-31, or with a time like 2027-03-31 14:30
just-now = just now
time-ago = { $count } { $unit ->
    [second] s
    [minute] min
    [hour] h
   *[day] days
} ago
time-ahead = in { $count } { $unit ->
    [second] s
    [minute] min
    [hour] h
   *[day] days
}

## Unsubscribing from price mail

unsubscribe-question = Stop price alerts?
unsubscribe-consequence = This stops all the price alerts that this sender mails to your address.
unsubscribe-button = Unsubscribe
unsubscribe-done = You are unsubscribed
unsubscribe-confirmation = Your price alerts from this sender have been stopped. You can close this page.
unsubscribe-unknown = This link is incomplete or no longer works. Use the link in your newest price alert.
