"""What a company on Svix does, through Svix's own library. test_svix_versions.py repeats it with the old ones."""

import asyncio
import base64
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from svix import api as svix
from svix_support import (
    FAIL,
    MANUAL,
    SCHEDULED,
    SENDING,
    SUCCESS,
    TYPES,
    WITH_CONTENT,
    AttemptListOptions,
    Customer,
    EndpointUpdate,
    EventTypeUpdate,
    MessageCreateOptions,
    connect,
    either,
    invalid,
    operational_endpoints,
    pages,
    plain,
    raw_message,
    refused,
    signature,
    since,
    update,
    verifies,
)

SECRET, NEXT_SECRET = (f"whsec_{base64.b64encode(letter * 24).decode()}" for letter in (b"a", b"b"))
MEBIBYTE = 1024 * 1024
# Svix's waits between attempts, each of which it varies by up to a fifth.
WAITS = [5, 5 * 60, 30 * 60, 2 * 3600, 5 * 3600, 10 * 3600, 10 * 3600]


@pytest.fixture
def client(server):
    return connect(server)


@pytest.fixture
def shop(client):
    return Customer(client, "shop")


def ids(rows):
    return [row.id for row in rows]


def sent_ids(requests):
    return sorted(request.headers["svix-id"] for request in requests)


def pass_wait(server, shop, message, number):
    """Once the attempt with this number has failed, moves the clock past the wait that follows it."""
    shop.attempts(message, number)
    server.advance(WAITS[number - 1] * 6 // 5 + 1)


def test_an_application_is_made_once_changed_and_deleted(client):
    apps = client.application
    made = apps.get_or_create(svix.ApplicationIn(name="Żabka", uid="shop-1", metadata={"tier": "gold"}))
    assert made.id.startswith("app_") and abs(datetime.now(UTC) - made.created_at) < timedelta(minutes=1)
    again = apps.get_or_create(svix.ApplicationIn(name="Another name", uid="shop-1"))
    for each in (again, apps.get(made.id), apps.get("shop-1")):
        assert (each.id, each.name, each.uid, plain(each.metadata)) == (made.id, "Żabka", "shop-1", {"tier": "gold"})

    patched = apps.patch("shop-1", svix.ApplicationPatch(name="Patched"))
    assert (patched.name, patched.uid, plain(patched.metadata)) == ("Patched", "shop-1", {"tier": "gold"})
    replaced = update(apps)("shop-1", svix.ApplicationIn(name="Replaced", uid="shop-2"))
    assert (replaced.id, replaced.name, replaced.uid, plain(replaced.metadata)) == (made.id, "Replaced", "shop-2", {})
    with refused(404, "not_found"):
        apps.get("shop-1")

    apps.delete("shop-2")
    with refused(404, "not_found"):
        apps.get(made.id)
    assert apps.create(svix.ApplicationIn(name="Its uid is free", uid="shop-2")).id != made.id


def test_applications_are_listed_in_pages_in_either_order(client):
    made = [client.application.create(svix.ApplicationIn(name=f"Shop {number}")).id for number in range(5)]

    def listed(**order):
        found = pages(lambda at: client.application.list(svix.ApplicationListOptions(limit=2, iterator=at, **order)))
        return list(map(ids, found))

    assert listed() == [made[:2], made[2:4], made[4:]]
    made.reverse()
    assert listed(order=svix.Ordering.DESCENDING) == [made[:2], made[2:4], made[4:]]


def test_an_event_type_is_made_changed_archived_and_revived(client):
    types, schemas = client.event_type, {"1": {"type": "object", "required": ["id"]}}

    def names(**options):
        return [each.name for each in types.list(svix.EventTypeListOptions(**options)).data]

    types.create(svix.EventTypeIn(name="user.signup", description="First", schemas=schemas))
    with refused(409, "event_type_exists"):
        types.create(svix.EventTypeIn(name="user.signup", description="Twin"))
    patched = types.patch("user.signup", svix.EventTypePatch(description="Patched"))
    assert (patched.description, plain(patched.schemas)) == ("Patched", schemas)
    replaced = update(types)("user.signup", EventTypeUpdate(description="Replaced"))
    assert replaced.description == "Replaced" and not replaced.schemas
    assert names() == ["invoice.paid", "user.signup"]

    types.delete("user.signup")
    assert types.get("user.signup").archived
    assert (names(), names(include_archived=True)) == (["invoice.paid"], ["invoice.paid", "user.signup"])
    assert not types.create(svix.EventTypeIn(name="user.signup", description="Back")).archived


def test_an_endpoint_is_made_changed_and_deleted(client, shop, receiver):
    endpoints, moved = client.endpoint, receiver.hook()
    filters = {TYPES: ["invoice.paid"], "channels": ["eu"]}
    made = shop.endpoint(receiver.url, uid="main", description="Orders", secret=SECRET, **filters)
    shown = endpoints.get("shop", "main")
    assert (shown.id, shown.url, shown.description) == (made, receiver.url, "Orders") and made.startswith("ep_")
    assert {name: getattr(shown, name) for name in filters} == filters

    patched = endpoints.patch("shop", "main", svix.EndpointPatch(description="Patched", disabled=True))
    assert (patched.description, patched.disabled, patched.channels) == ("Patched", True, ["eu"])
    replaced = update(endpoints)("shop", "main", EndpointUpdate(url=moved.url, uid="main"))
    assert not (replaced.disabled or replaced.channels or getattr(replaced, TYPES))
    shop.send()
    assert shop.secret("main") == SECRET and verifies(moved.request(1), SECRET)

    newer = shop.endpoint(receiver.url)
    assert ids(endpoints.list("shop").data) == [newer, made]
    endpoints.delete("shop", "main")
    assert ids(endpoints.list(shop.id).data) == [newer]


def test_a_receiver_gets_the_bare_payload_and_verifies_it(client, shop, receiver):
    secret, payload = shop.secret(shop.endpoint(receiver.url)), {"city": "Łódź 🦀", "lines": [1.5, None, {}]}
    message = svix.MessageIn(event_type="never.registered", payload=payload)
    sent = client.message.create("shop", message, MessageCreateOptions(**WITH_CONTENT))
    request = receiver.request(1)
    assert request.json == payload == shop.payload(sent.id) == sent.payload
    assert (request.headers["svix-id"], request.headers["content-type"]) == (sent.id, "application/json")
    assert sent.id.startswith("msg_") and verifies(request, secret) and not verifies(request, SECRET)


def test_types_and_channels_choose_the_endpoints_and_filter_the_list(client, shop, receiver):
    everything, by_type, by_channel, disabled = (receiver.hook() for _ in range(4))
    shop.endpoint(everything.url)
    shop.endpoint(by_type.url, **{TYPES: ["invoice.paid"]})
    shop.endpoint(by_channel.url, channels=["eu", "uk"])
    shop.endpoint(disabled.url, disabled=True)
    paid, in_eu = shop.send(), shop.send(event_type="user.signup", channels=["eu"])
    in_us = shop.send(event_type="user.left", channels=["us"])
    for message, count in ((paid, 2), (in_eu, 2), (in_us, 1)):
        shop.attempts(message, count)
    got = [sent_ids(hook.requests) for hook in (everything, by_type, by_channel, disabled)]
    assert got == [sorted([paid, in_eu, in_us]), [paid], [in_eu], []]

    def listed(**options):
        found = pages(lambda at: client.message.list("shop", svix.MessageListOptions(limit=2, iterator=at, **options)))
        return list(map(ids, found))

    assert listed() == [[in_us, in_eu], [paid]]
    assert listed(channel="eu") == [[in_eu]]
    assert listed(event_types=["invoice.paid", "user.left"]) == [[in_us, paid]]
    assert listed(after=datetime.now(UTC) + timedelta(hours=1)) == [[]]


def test_custom_headers_are_sent_and_a_sensitive_one_is_not_shown(client, shop, receiver):
    endpoint = shop.endpoint(receiver.url)
    headers = {"X-Tenant": "7", "X-Region": "eu", "Authorization": "Bearer private"}
    either(client.endpoint, "set_headers", "update_headers")("shop", endpoint, svix.EndpointHeadersIn(headers=headers))
    client.endpoint.patch_headers("shop", endpoint, svix.EndpointHeadersPatchIn(headers={"X-Region": "us"}))
    shown = client.endpoint.get_headers("shop", endpoint)
    assert (plain(shown.headers), list(shown.sensitive)) == ({"X-Tenant": "7", "X-Region": "us"}, ["Authorization"])
    shop.send()
    assert {name: receiver.request(1).headers[name] for name in headers} == headers | {"X-Region": "us"}


def test_after_a_rotation_both_keys_verify_for_a_day(server, client, shop, receiver):
    endpoint = shop.endpoint(receiver.url, secret=SECRET)
    client.endpoint.rotate_secret("shop", endpoint, svix.EndpointSecretRotateIn(key=NEXT_SECRET))
    assert shop.secret(endpoint) == NEXT_SECRET
    client.endpoint.rotate_secret("shop", endpoint, svix.EndpointSecretRotateIn())
    keys = {SECRET, NEXT_SECRET, shop.secret(endpoint)}
    shop.attempts(shop.send(), 1)
    assert len(keys) == 3 and all(verifies(receiver.request(1), key) for key in keys)

    server.advance(24 * 3600 + 1)
    shop.send()
    later = receiver.request(2)
    assert later.headers["svix-signature"] == signature(later, shop.secret(endpoint))


def test_an_ed25519_endpoint_shows_the_public_key_that_verifies_it(server, shop, receiver):
    server.admin.patch("/v1/admin/settings", {"svix_signature_type": "ed25519"})
    prefix, _, key = shop.secret(shop.endpoint(receiver.url)).partition("_")
    shop.send()
    request = receiver.request(1)
    scheme, proof = request.headers["svix-signature"].split(",")
    assert (prefix, scheme) == ("whpk", "v1a")
    # The library itself verifies only HMAC.
    signed = f"{request.headers['svix-id']}.{request.headers['svix-timestamp']}.".encode() + request.body
    Ed25519PublicKey.from_public_bytes(base64.b64decode(key)).verify(base64.b64decode(proof), signed)


def test_a_repeated_event_id_is_a_conflict_and_a_repeated_idempotency_key_a_replay(client, shop):
    first = shop.send(event_id="order-1")
    with refused(409, "conflict"):
        shop.send(event_id="order-1")
    assert client.message.get("shop", "order-1").id == first
    assert Customer(client, "other").send(event_id="order-1") != first

    message = svix.MessageIn(event_type="invoice.paid", payload={"total": 2}, event_id="order-2")
    once, twice = (client.message.create("shop", message, MessageCreateOptions(idempotency_key="k")) for _ in range(2))
    assert (once.id, once.timestamp) == (twice.id, twice.timestamp)
    assert shop.messages(2) == [once.id, first]


def test_a_message_can_bring_its_application(client):
    application = svix.ApplicationIn(name="New", uid="new")
    sent = client.message.create("new", svix.MessageIn(event_type="a.b", payload={"a": 1}, application=application))
    assert client.application.get("new").name == "New"
    assert client.message.get("new", sent.id).event_type == "a.b"


@since(1, 45)
def test_a_raw_payload_arrives_byte_for_byte(client, shop, receiver):
    shop.endpoint(receiver.url, secret=SECRET)
    spaced, table = '{ "total": 1.10,\n"city": "\\u0141ódź" }', "id,total\n1,2\n"
    client.message.create("shop", raw_message(spaced))
    assert receiver.request(1).body == spaced.encode() and verifies(receiver.request(1), SECRET)
    client.message.create("shop", raw_message(table, "text/csv"))
    request = receiver.request(2)
    assert (request.body, request.headers.get_all("content-type")) == (table.encode(), ["text/csv"])


def test_a_payload_may_have_a_mebibyte_and_no_more(client, shop, receiver):
    shop.endpoint(receiver.url, secret=SECRET)
    payload = {"text": "x" * (MEBIBYTE - len('{"text":""}'))}
    message = shop.send(payload)
    request = receiver.request(1)
    assert len(request.body) == MEBIBYTE and verifies(request, SECRET)
    assert request.json == payload == shop.payload(message)
    with refused(413, "payload_too_large"):
        shop.send({"text": payload["text"] + "x"})


def test_a_404_is_retried_on_svixs_schedule_and_recovered_afterwards(server, client, shop, receiver):
    began, receiver.status = datetime.now(UTC) - timedelta(minutes=1), 404
    endpoint = shop.endpoint(receiver.url, secret=SECRET)
    message = shop.send()

    def state():
        [row] = client.message_attempt.list_attempted_messages("shop", endpoint).data
        return row

    pass_wait(server, shop, message, 1)
    for made, wait in enumerate(WAITS[1:], 2):
        last, waiting = shop.attempts(message, made)[0], state()
        assert waiting.status == SENDING and shop.stats(endpoint) == {"sending": 1}
        # The wait begins when the attempt ends.
        assert wait * 0.8 <= (waiting.next_attempt - last.timestamp).total_seconds() <= wait * 1.2 + 5
        pass_wait(server, shop, message, made)
    attempts = shop.attempts(message, 8)
    outcomes = [(each.status, each.response_status_code, each.trigger_type) for each in attempts]
    assert outcomes == [(FAIL, 404, SCHEDULED)] * 8
    assert attempts[-2].timestamp - attempts[-1].timestamp >= timedelta(seconds=WAITS[0] * 0.8)
    assert state().status == FAIL and not state().next_attempt and shop.stats(endpoint) == {"fail": 1}
    assert sent_ids(receiver.received(8)) == [message] * 8 and verifies(receiver.request(2), SECRET)

    receiver.status = 200
    client.endpoint.recover("shop", endpoint, svix.RecoverIn(since=began))
    recovered = shop.attempts(message, 9)[0]
    assert (recovered.status, recovered.trigger_type, state().status) == (SUCCESS, MANUAL, SUCCESS)
    assert sent_ids(receiver.received(9)) == [message] * 9


def test_a_corrected_url_rescues_a_waiting_message(server, client, shop, receiver):
    receiver.status, corrected = 404, receiver.hook()
    endpoint = shop.endpoint(receiver.url)
    message = shop.send()
    pass_wait(server, shop, message, 1)
    shop.attempts(message, 2)
    client.endpoint.patch("shop", endpoint, svix.EndpointPatch(url=corrected.url))
    pass_wait(server, shop, message, 2)
    assert [each.url for each in shop.attempts(message, 3)] == [corrected.url, receiver.url, receiver.url]
    assert sent_ids(corrected.requests) == [message]


def test_attempts_are_listed_by_message_and_by_endpoint(server, client, shop, receiver):
    # Loopback is a private range, and replies from those are not kept by default.
    server.admin.patch("/v1/admin/settings", {"keep_private_replies": True})
    log, flaky = client.message_attempt, receiver.hook(500)
    flaky.reply = b"out of order"
    steady, unsteady = shop.endpoint(receiver.url), shop.endpoint(flaky.url)
    message = shop.send()
    shop.attempts(message, 2)
    pass_wait(server, shop, message, 1)
    assert sorted(each.endpoint_id for each in shop.attempts(message, 3)) == sorted([steady, unsteady, unsteady])

    success, failure = log.list_by_endpoint("shop", unsteady, AttemptListOptions(**WITH_CONTENT)).data
    assert (success.status, success.response_status_code, success.msg_id) == (SUCCESS, 200, message)
    assert (failure.status, failure.response_status_code, failure.response) == (FAIL, 500, "out of order")
    only_failed = AttemptListOptions(status=svix.MessageStatus(FAIL))
    assert ids(log.list_by_endpoint("shop", unsteady, only_failed).data) == [failure.id]
    assert log.get("shop", message, failure.id).url == flaky.url
    destinations = log.list_attempted_destinations("shop", message).data
    assert {each.id: each.status for each in destinations} == {steady: SUCCESS, unsteady: SUCCESS}
    assert shop.stats(steady) == {"success": 1}


def test_a_message_is_resent_under_its_id_until_it_is_expunged(client, shop, receiver):
    endpoint = shop.endpoint(receiver.url, secret=SECRET)
    message = shop.send()
    shop.attempts(message, 1)
    client.message_attempt.resend("shop", message, endpoint)
    assert [each.trigger_type for each in shop.attempts(message, 2)] == [MANUAL, SCHEDULED]
    first, second = receiver.received(2)
    assert (second.headers["svix-id"], second.body) == (message, first.body) and verifies(second, SECRET)

    client.message.expunge_content("shop", message)
    assert shop.payload(message) == {"expired": True}
    with refused(400, "missing_payload"):
        client.message_attempt.resend("shop", message, endpoint)


def test_a_new_endpoint_is_sent_what_it_missed(client, shop, receiver):
    began, missed = datetime.now(UTC) - timedelta(minutes=1), shop.send()
    endpoint = shop.endpoint(receiver.url)
    seen = shop.send()
    shop.attempts(seen, 1)
    client.endpoint.replay_missing("shop", endpoint, svix.ReplayIn(since=began))
    shop.attempts(missed, 1)
    assert sent_ids(receiver.requests) == sorted([missed, seen])


def test_an_example_goes_to_one_endpoint(client, shop, receiver):
    schemas = {"1": {"type": "object", "examples": [{"id": "user_1"}]}}
    client.event_type.create(svix.EventTypeIn(name="user.signup", description="", schemas=schemas))
    endpoint = shop.endpoint(receiver.url, secret=SECRET)
    shop.endpoint(receiver.hook().url)
    sent = client.endpoint.send_example("shop", endpoint, svix.EventExampleIn(event_type="user.signup"))
    assert receiver.request(1).json == {"id": "user_1"} and verifies(receiver.request(1), SECRET)
    assert [each.endpoint_id for each in shop.attempts(sent.id, 1)] == [endpoint]
    with refused(400, "invalid_scheme"):
        client.endpoint.send_example("shop", endpoint, svix.EventExampleIn(event_type="invoice.paid"))


def test_a_portal_token_manages_its_own_endpoints_and_nothing_else(server, client, shop, receiver):
    Customer(client, "other")
    access = client.authentication.app_portal_access("shop", svix.AppPortalAccessIn())
    assert access.url.startswith(f"{server.url}/")
    portal = connect(server, access.token)
    endpoint = portal.endpoint.create("shop", svix.EndpointIn(url=receiver.url)).id
    message = shop.send()
    assert verifies(receiver.request(1), portal.endpoint.get_secret("shop", endpoint).key)
    shop.attempts(message, 1)
    assert ids(portal.message.list("shop").data) == [message]
    assert [each.name for each in portal.event_type.list().data] == ["invoice.paid"]

    for forbidden in (
        portal.application.list,
        lambda: portal.application.delete("shop"),
        lambda: portal.message.create("shop", svix.MessageIn(event_type="invoice.paid", payload={"total": 1})),
        lambda: portal.event_type.delete("invoice.paid"),
        lambda: portal.authentication.app_portal_access("shop", svix.AppPortalAccessIn()),
    ):
        with refused(403, "insufficient access"):
            forbidden()
    with refused(404, "not_found"):
        portal.endpoint.list("other")
    portal.authentication.logout()
    with refused(401, "authentication_failed"):
        portal.endpoint.list("shop")


@since(1, 45)
def test_a_portal_token_can_be_read_only_and_brief(server, client, shop, receiver):
    endpoint = shop.endpoint(receiver.url)
    access = client.authentication.app_portal_access("shop", svix.AppPortalAccessIn(read_only=True, expiry=3600))
    portal = connect(server, access.token)
    assert ids(portal.endpoint.list("shop").data) == [endpoint]
    with refused(403, "insufficient access"):
        portal.endpoint.delete("shop", endpoint)
    server.advance(3601)
    with refused(401, "authentication_failed"):
        portal.endpoint.list("shop")


def test_refusals_are_the_librarys_own_exceptions(server, client, shop, receiver):
    with refused(401, "authentication_failed"):
        connect(server, "testsk_unknown.eu").application.list()
    with refused(404, "not_found"):
        client.message.create("nobody", svix.MessageIn(event_type="invoice.paid", payload={"total": 1}))
    with refused(404, "not_found"):
        client.endpoint.get("shop", "nothing")
    with refused(409, "conflict"):
        Customer(client, "shop")
    with invalid("body", "uid"):
        Customer(client, "no spaces")
    with invalid("body", "secret"):
        shop.endpoint(receiver.url, secret="whsec_c2hvcnQ=")
    with invalid("query", "limit"):
        client.application.list(svix.ApplicationListOptions(limit=251))


@since(1, 45)
def test_operational_webhooks_tell_of_a_new_endpoint_and_of_an_exhausted_message(server, client, shop, receiver):
    operations, kinds = receiver.hook(), ["endpoint.created", "message.attempt.exhausted"]
    listeners = operational_endpoints(client)
    listener = listeners.create(svix.OperationalWebhookEndpointIn(url=operations.url, **{TYPES: kinds})).id
    assert ids(listeners.list().data) == [listener]

    receiver.status = 500
    endpoint = shop.endpoint(receiver.url, uid="main")
    created, about = operations.request(1), {"appId": shop.id, "appUid": "shop", "endpointId": endpoint}
    assert created.json == {"type": kinds[0], "data": about | {"endpointUid": "main"}}
    assert verifies(created, listeners.get_secret(listener).key)

    message = shop.send(event_id="order-1")
    for number in range(1, 8):
        pass_wait(server, shop, message, number)
    last = shop.attempts(message, 8)[0]
    exhausted = operations.received(2)[1].json
    attempt = exhausted["data"].pop("lastAttempt")
    assert exhausted == {"type": kinds[1], "data": about | {"msgId": message, "msgEventId": "order-1"}}
    assert (attempt["id"], attempt["responseStatusCode"]) == (last.id, 500)


def test_the_async_client_sends_messages_at_once(server, receiver):
    async def send_five():
        client = connect(server, kind=svix.SvixAsync)
        app = await client.application.get_or_create(svix.ApplicationIn(name="A shop", uid="shop"))
        await client.endpoint.create(app.id, svix.EndpointIn(url=receiver.url, secret=SECRET))
        messages = [svix.MessageIn(event_type="invoice.paid", payload={"number": number}) for number in range(5)]
        return await asyncio.gather(*(client.message.create(app.id, message) for message in messages))

    sent = asyncio.run(send_five())
    requests = receiver.received(5)
    numbers = {request.headers["svix-id"]: request.json["number"] for request in requests}
    assert [numbers[message.id] for message in sent] == list(range(5))
    assert all(verifies(request, SECRET) for request in requests)
