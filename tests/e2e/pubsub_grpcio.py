"""The Pub/Sub API as grpcio sees it. pubsub-python.test.js runs this against a served org."""
import json
import os
import queue
import struct
import unittest
import urllib.parse
import urllib.request

import grpc
import pubsub_api_pb2 as pb
import pubsub_api_pb2_grpc

ORDERS = "/event/Order__e"
WEB = urllib.request.build_opener(urllib.request.ProxyHandler({}))
DIRECT = [("grpc.enable_http_proxy", 0)]


def control(path, body=None):
    data = None if body is None else json.dumps(body).encode()
    with WEB.open(os.environ["CONTROL_URL"] + path, data) as reply:
        return json.loads(reply.read() or "null")


def steps(*items):
    return control("/steps", items)["results"]


def publish(count):
    result = steps({"publish": {"channel": ORDERS, "count": count, "fields": {"Ref__c": "order ${n}"}}})
    return [int(text) for text in result[0]["replayIds"]]


def avro_string(text):
    size, head = len(text) * 2, b""
    while size >= 0x80:
        size, head = size >> 7, head + bytes([size & 0x7F | 0x80])
    return head + bytes([size]) + text.encode()


def order(ref):
    return b"\x02" + avro_string("005000000000001AAA") + b"\x02" + avro_string(ref) + b"\x00"


def replay_id(position):
    return struct.pack(">QH", position, 0)


def positions(response):
    return [struct.unpack(">Q", event.replay_id[:8])[0] for event in response.events]


class Stream:
    def __init__(self, method, metadata):
        self.requests = queue.Queue()
        self.responses = method(iter(self.requests.get, None), metadata=metadata, timeout=60)

    def ask(self, request):
        self.requests.put(request)
        return self.read()

    def read(self):
        return next(self.responses)

    def close(self):
        self.requests.put(None)
        return list(self.responses)


class Case(unittest.TestCase):
    def setUp(self):
        control("/reset", {})
        self.info = info = control("/info")
        form = {"grant_type": "client_credentials", "client_id": info["clientId"], "client_secret": info["clientSecret"]}
        with WEB.open(info["loginUrl"] + "/services/oauth2/token", urllib.parse.urlencode(form).encode()) as reply:
            token = json.load(reply)["access_token"]
        self.auth = [("accesstoken", token), ("instanceurl", info["loginUrl"]), ("tenantid", info["orgId"])]
        with open(info["caFile"], "rb") as authority:
            channel = grpc.secure_channel(info["pubsubTlsEndpoint"], grpc.ssl_channel_credentials(authority.read()), DIRECT)
        self.addCleanup(channel.close)
        self.stub = pubsub_api_pb2_grpc.PubSubStub(channel)

    def stream(self, method):
        stream = Stream(method, self.auth)
        self.addCleanup(lambda: stream.requests.put(None))  # also keeps it open until then
        return stream

    def topic(self, name, auth=None):
        return self.stub.GetTopic(pb.TopicRequest(topic_name=name), metadata=auth or self.auth)

    def refused(self, status, code, call, *arguments):
        with self.assertRaises(grpc.RpcError) as caught:
            call(*arguments)
        error = caught.exception
        trailers = dict(error.trailing_metadata())
        expected = code and "sfdc.platform.eventbus.grpc." + code
        self.assertEqual((error.code().name, trailers.get("error-code")), (status, expected), error.details())
        if code:
            self.assertTrue(error.details().endswith(" rpcId: " + trailers["rpc-id"]))
        return error


class Lookups(Case):
    def schema(self, schema_id):
        return self.stub.GetSchema(pb.SchemaRequest(schema_id=schema_id), metadata=self.auth)

    def test_plaintext_works_too(self):
        with grpc.insecure_channel(self.info["pubsubEndpoint"], DIRECT) as channel:
            info = pubsub_api_pb2_grpc.PubSubStub(channel).GetTopic(pb.TopicRequest(topic_name=ORDERS), metadata=self.auth)
        self.assertEqual((info.can_publish, info.can_subscribe), (True, True))
        self.assertEqual(info.tenant_guid, "core/prod/" + self.info["orgId"])

    def test_account_has_the_layout_that_published_bitmaps_assume(self):
        topic = self.topic("/data/AccountChangeEvent")
        self.assertFalse(topic.can_publish)
        fields = json.loads(self.schema(topic.schema_id).schema_json)["fields"]
        self.assertEqual([fields[i]["name"] for i in (0, 4, 9, 11, 16, 22)],
                         ["ChangeEventHeader", "BillingAddress", "Website", "Industry", "Description", "LastModifiedDate"])
        self.assertEqual(fields[5]["type"], ["null", "Address"])

    def test_an_old_schema_still_resolves(self):
        old = self.topic(ORDERS).schema_id
        steps({"define": {"events": {"Order__e": {"fields": {"Note__c": "text"}}}}})
        self.assertIn("Note__c", self.schema(self.topic(ORDERS).schema_id).schema_json)
        self.assertNotIn("Note__c", self.schema(old).schema_json)

    def test_a_mixed_channel_has_no_schema(self):
        self.assertEqual(self.topic("/data/ChangeEvents").schema_id, "")
        self.refused("INVALID_ARGUMENT", "schema.validation.failed", self.schema, "")
        self.refused("UNAVAILABLE", "schema.api.unavailable", self.schema, "A" * 22)

    def test_wrong_topics(self):
        for name in ("/event/order__e", "/data/LeadChangeEvent"):
            self.refused("NOT_FOUND", "topic.not.found", self.topic, name)
        self.refused("INVALID_ARGUMENT", "topic.validation.empty", self.topic, "")
        for name in ("no-slash", "/topic/Account", "ü" * 1000):
            self.refused("PERMISSION_DENIED", "topic.meta.permission", self.topic, name)

    def test_wrong_metadata(self):
        token, url, tenant = self.auth
        error = self.refused("UNAUTHENTICATED", "service.auth.headers.invalid", self.topic, ORDERS, [token, url])
        self.assertEqual(dict(error.trailing_metadata())["type"], "Base")
        self.assertIn("key tenantid is invalid", error.details())
        for auth in ([("accesstoken", "wrong"), url, tenant], [token, url, ("tenantid", "00D000000000099")],
                     [token, ("instanceurl", "localhost:8080"), tenant]):
            self.refused("UNAUTHENTICATED", "service.auth.error", self.topic, ORDERS, auth)
        self.topic(ORDERS, [token, url, ("tenantid", tenant[1][:15])])


class Publishing(Case):
    def request(self, *payloads, topic=ORDERS):
        schema_id = self.topic(ORDERS).schema_id
        return pb.PublishRequest(topic_name=topic, events=[pb.ProducerEvent(schema_id=schema_id, payload=p) for p in payloads])

    def send(self, request):
        return self.stub.Publish(request, metadata=self.auth).results

    def test_a_bad_event_fails_alone(self):
        request = self.request(order("a"), b"\xff", order("x" * (1 << 20)), order("b"), order("c"))
        request.events[3].schema_id = "unknown"
        results = self.send(request)
        self.assertEqual([result.error.code for result in results], [0, pb.PUBLISH, pb.PUBLISH, pb.PUBLISH, 0])
        response = self.stream(self.stub.Subscribe).ask(pb.FetchRequest(topic_name=ORDERS, replay_preset=pb.EARLIEST, num_requested=9))
        self.assertEqual([(e.event.payload, e.event.id, e.replay_id) for e in response.events],
                         [(order(ref), r.correlation_key, r.replay_id) for ref, r in (("a", results[0]), ("c", results[4]))])
        self.assertTrue(all(r.correlation_key for r in results))

    def test_wrong_requests(self):
        self.refused("INVALID_ARGUMENT", "publish.event.count.invalid", self.send, self.request())
        self.refused("INVALID_ARGUMENT", "publish.topic.validation.empty", self.send, self.request(order("a"), topic=""))
        self.refused("PERMISSION_DENIED", "topic.meta.permission", self.send, self.request(order("a"), topic="/data/ChangeEvents"))
        self.refused("UNAVAILABLE", None, self.send, self.request(*[order("x" * 900000)] * 5))

    def test_the_hourly_allocation(self):
        steps({"define": {"limits": {"hourlyPublishedEvents": 2}}})
        self.assertEqual([bool(r.replay_id) for r in self.send(self.request(*[order("a")] * 3))], [True, True, False])
        steps({"advance": "61m"})
        self.assertTrue(self.send(self.request(order("a")))[0].replay_id)

    def test_a_stream_keeps_to_its_topic(self):
        stream = self.stream(self.stub.PublishStream)
        stream.ask(self.request(order("a")))
        self.assertEqual(len(stream.ask(self.request(order("b"), order("c"), topic="")).results), 2)
        self.refused("INVALID_ARGUMENT", "publish.topic.mismatch", stream.ask, self.request(order("d"), topic="/event/X__e"))

    def test_an_idle_stream_is_closed(self):
        steps({"define": {"timeouts": {"publishStream": "50ms"}}})
        stream = self.stream(self.stub.PublishStream)
        stream.ask(self.request(order("a")))
        self.refused("DEADLINE_EXCEEDED", "publish.stream.sweeper.timeout", stream.read)


class Subscribing(Case):
    def subscribe(self, count, after=None, preset=pb.EARLIEST):
        self.last = self.stream(self.stub.Subscribe)
        preset = preset if after is None else pb.CUSTOM
        return self.last.ask(pb.FetchRequest(topic_name=ORDERS, replay_preset=preset, replay_id=after, num_requested=count))

    def test_no_more_is_sent_than_was_asked_for(self):
        ids = publish(130)
        first = self.subscribe(3)
        self.assertEqual((positions(first), first.pending_num_requested), (ids[:3], 0))
        self.assertEqual(first.latest_replay_id, replay_id(ids[2]))
        self.assertEqual(positions(self.last.ask(pb.FetchRequest(num_requested=500))), ids[3:103])
        rest = self.last.ask(pb.FetchRequest(num_requested=50))
        self.assertEqual((positions(rest), rest.pending_num_requested), (ids[103:], 23))
        self.assertEqual(self.last.close(), [])

    def test_large_events_are_split_over_responses(self):
        schema_id = self.topic(ORDERS).schema_id
        event = pb.ProducerEvent(schema_id=schema_id, payload=order("x" * 900000))
        for _ in range(2):
            self.stub.Publish(pb.PublishRequest(topic_name=ORDERS, events=[event] * 3), metadata=self.auth)
        responses = [self.subscribe(6), self.last.read()]
        self.assertEqual([(len(r.events), r.pending_num_requested) for r in responses], [(3, 3), (3, 0)])

    def test_both_widths_of_replay_id_resume(self):
        ids = publish(3)
        for after in (replay_id(ids[0]), replay_id(ids[0])[:8]):
            self.assertEqual(positions(self.subscribe(5, after)), ids[1:])

    def test_wrong_replay_ids(self):
        ids = publish(2)
        corrupted = ("INVALID_ARGUMENT", "subscription.fetch.replayid.corrupted", self.subscribe, 1)
        for after in (str(ids[0]).encode(), replay_id(ids[1] + 5), replay_id(1)):
            self.refused(*corrupted, after)
        self.refused("INVALID_ARGUMENT", "subscription.fetch.replayid.validation.failed", self.subscribe, 1, b"")
        steps({"define": {"timeouts": {"session": "100h"}}}, {"advance": "72h"})
        self.refused(*corrupted, replay_id(ids[1]))

    def test_a_keep_alive_gives_a_place_to_resume_from(self):
        steps({"define": {"timeouts": {"keepAlive": "20ms"}}})
        publish(1)
        idle = self.subscribe(7, preset=pb.LATEST)
        self.assertEqual((positions(idle), idle.pending_num_requested), ([], 7))
        self.last.close()
        ids = publish(1)
        self.assertEqual(positions(self.subscribe(5, idle.latest_replay_id)), ids)

    def test_a_stream_without_demand_is_closed(self):
        steps({"define": {"timeouts": {"fetch": "50ms"}}})
        publish(1)
        self.subscribe(1)
        self.refused("DEADLINE_EXCEEDED", None, self.last.read)

    def test_wrong_requests(self):
        publish(1)
        self.refused("INVALID_ARGUMENT", "subscription.fetch.requested.events.invalid", self.subscribe, 0)
        self.subscribe(1)
        self.refused("INVALID_ARGUMENT", "subscription.fetch.topic.mismatch", self.last.ask,
                     pb.FetchRequest(topic_name="/data/ChangeEvents", num_requested=1))

    def test_the_limit_on_clients(self):
        steps({"define": {"limits": {"pubsubClients": 1}}})
        publish(1)
        self.subscribe(1)
        first = self.last
        self.refused("RESOURCE_EXHAUSTED", "concurrent.client.limit.exceeded", self.subscribe, 1)
        first.close()
        self.subscribe(1)


class Managed(Case):
    def setUp(self):
        super().setUp()
        self.define({"topicName": ORDERS, "defaultReplay": "EARLIEST"})
        self.ids = publish(4)

    def define(self, settings):
        steps({"define": {"managedSubscriptions": {"Orders": settings}}})

    def subscribe(self, **fields):
        self.last = self.stream(self.stub.ManagedSubscribe)
        return self.last.ask(pb.ManagedFetchRequest(**{"developer_name": "Orders", "num_requested": 3, **fields}))

    def commit(self, after):
        return self.last.ask(pb.ManagedFetchRequest(commit_replay_id_request={"commit_request_id": "c", "replay_id": after}))

    def test_what_is_not_committed_comes_again(self):
        self.subscribe()
        answer = self.commit(replay_id(self.ids[0]))
        self.assertFalse(answer.commit_response.HasField("error"))
        self.assertEqual(answer.latest_replay_id, replay_id(self.ids[2]))
        self.last.close()
        self.assertEqual(positions(self.subscribe()), self.ids[1:])

    def test_a_failed_commit_leaves_the_stream_open(self):
        self.subscribe()
        self.commit(replay_id(self.ids[1]))
        for after, cause in ((b"", "no replay ID"), (b"1", "invalid"), (replay_id(self.ids[3]), "not been delivered"),
                             (replay_id(self.ids[0]), "older")):
            error = self.commit(after).commit_response.error
            self.assertEqual(error.code, pb.COMMIT)
            self.assertIn(cause, error.msg)
        self.assertFalse(self.commit(replay_id(self.ids[1])).commit_response.HasField("error"))

    def test_one_subscriber_at_a_time(self):
        self.subscribe()
        self.refused("ALREADY_EXISTS", "managed.subscription.already.active", self.subscribe)

    def test_stopping_and_deleting_end_the_stream(self):
        self.subscribe()
        self.commit(replay_id(self.ids[2]))
        self.define({"state": "STOP"})
        self.refused("FAILED_PRECONDITION", "managed.subscription.config.stopped", self.last.read)
        self.refused("FAILED_PRECONDITION", "managed.subscription.config.stopped", self.subscribe)
        self.define({"state": "RUN"})
        self.assertEqual(positions(self.subscribe()), self.ids[:3])
        self.define(None)
        self.refused("NOT_FOUND", "managed.subscription.config.deleted", self.last.read)

    def test_the_commit_deadline(self):
        steps({"define": {"timeouts": {"commit": "1s"}}})
        self.subscribe()
        error = self.refused("DEADLINE_EXCEEDED", None, self.last.read)
        self.assertEqual(error.details(), "No CommitReplayRequests sent in the last 1 seconds. Closing managed subscription.")

    def test_wrong_first_requests(self):
        for status, code, fields in (
            ("NOT_FOUND", "developer.name.not.found", {"developer_name": "Other"}),
            ("NOT_FOUND", "subscription.id.not.found", {"developer_name": "", "subscription_id": "18x000000000001"}),
            ("INVALID_ARGUMENT", "subscription.id.invalid", {"developer_name": "", "subscription_id": "18x"}),
            ("INVALID_ARGUMENT", "id.or.developer.name.empty", {"developer_name": ""}),
            ("INVALID_ARGUMENT", "fetch.request.events.invalid", {"num_requested": -1}),
            ("INVALID_ARGUMENT", "fetch.request.invalid", {"num_requested": 0}),
            ("INVALID_ARGUMENT", "fetch.request.commit.request.restricted", {"commit_replay_id_request": {}}),
            ("INVALID_ARGUMENT", "fetch.request.auth.request.restricted", {"auth_refresh": "x"}),
        ):
            self.refused(status, "managed.subscription." + code, lambda: self.subscribe(**fields))


if __name__ == "__main__":
    unittest.main()
