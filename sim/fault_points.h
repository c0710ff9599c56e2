/* The places where a request can be counted and a fault can strike. */
#pragma once

/* X(constant, name, transport, what passes there) */
#define FAULT_POINTS(X)                                                                                      \
    X(OAUTH_TOKEN, "oauth.token", HTTP, "A login by any OAuth grant")                                        \
    X(OAUTH_AUTHORIZE, "oauth.authorize", HTTP, "The first step of the authorization code flow")             \
    X(OAUTH_USERINFO, "oauth.userinfo", HTTP, "The userinfo resource")                                       \
    X(OAUTH_IDENTITY, "oauth.identity", HTTP, "The identity URL")                                            \
    X(OAUTH_REVOKE, "oauth.revoke", HTTP, "Revoking a token")                                                \
    X(OAUTH_INTROSPECT, "oauth.introspect", HTTP, "Asking whether a token is live")                          \
    X(SOAP_LOGIN, "soap.login", HTTP, "A SOAP login or logout")                                              \
    X(REST_QUERY, "rest.query", HTTP, "The first page of a query")                                           \
    X(REST_QUERY_MORE, "rest.queryMore", HTTP, "A later page of a query")                                    \
    X(REST_SEARCH, "rest.search", HTTP, "A search")                                                          \
    X(REST_READ, "rest.read", HTTP, "Reading records by ID or by date")                                      \
    X(REST_WRITE, "rest.write", HTTP, "Creating, updating, upserting or deleting records")                   \
    X(REST_COMPOSITE, "rest.composite", HTTP, "A composite or batch request")                                \
    X(REST_DESCRIBE, "rest.describe", HTTP, "Describing objects and event schemas")                          \
    X(REST_PUBLISH, "rest.publish", HTTP, "Publishing a platform or generic event over REST")                \
    X(REST_TOOLING, "rest.tooling", HTTP, "The Tooling API")                                                 \
    X(REST_OTHER, "rest.other", HTTP, "Versions, resources, limits and unknown paths")                       \
    X(BULK_JOB, "bulk.job", HTTP, "Creating, closing, aborting or deleting a Bulk job")                      \
    X(BULK_UPLOAD, "bulk.upload", HTTP, "Uploading a Bulk job's data, or adding a batch")                    \
    X(BULK_STATUS, "bulk.status", HTTP, "Asking how Bulk jobs or batches stand")                             \
    X(BULK_RESULTS, "bulk.results", HTTP, "Fetching a Bulk job's results")                                   \
    X(BULK_BATCH, "bulk.batch", HTTP, "The org's own work on a batch. It takes only `error` and `delay`")    \
    X(SKYVVA_LOOKUP, "skyvva.lookup", HTTP, "Reading a SKYVVA Integration or Interface")                     \
    X(SKYVVA_SEARCH, "skyvva.search", HTTP, "SKYVVA's SearchService")                                        \
    X(SKYVVA_INTEGRATE, "skyvva.integrate", HTTP, "Sending records to a SKYVVA interface")                   \
    X(COMETD_HANDSHAKE, "cometd.handshake", BAYEUX, "A CometD handshake")                                    \
    X(COMETD_SUBSCRIBE, "cometd.subscribe", BAYEUX, "A CometD subscribe")                                    \
    X(COMETD_CONNECT, "cometd.connect", BAYEUX, "A CometD connect, as it arrives")                           \
    X(COMETD_POLL, "cometd.poll", BAYEUX, "A CometD connect that is already being held")                     \
    X(COMETD_UNSUBSCRIBE, "cometd.unsubscribe", BAYEUX, "A CometD unsubscribe")                              \
    X(COMETD_DISCONNECT, "cometd.disconnect", BAYEUX, "A CometD disconnect")                                 \
    X(PUBSUB_SUBSCRIBE, "pubsub.subscribe", GRPC, "The first request of Subscribe or ManagedSubscribe")      \
    X(PUBSUB_FETCH, "pubsub.fetch", GRPC, "A later request for more events")                                 \
    X(PUBSUB_STREAM, "pubsub.stream", GRPC, "A subscription that is already open")                           \
    X(PUBSUB_COMMIT, "pubsub.commit", GRPC, "A commit on a managed subscription")                            \
    X(PUBSUB_GET_TOPIC, "pubsub.getTopic", GRPC, "GetTopic")                                                 \
    X(PUBSUB_GET_SCHEMA, "pubsub.getSchema", GRPC, "GetSchema")                                              \
    X(PUBSUB_PUBLISH, "pubsub.publish", GRPC, "A request of Publish or PublishStream")                       \
    X(TARGET, "target", TARGET, "A call to the mock customer master")

enum fault_point {
#define X(id, ...) POINT_##id,
    FAULT_POINTS(X)
#undef X
        POINT_COUNT
};

enum fault_transport { TRANSPORT_HTTP, TRANSPORT_BAYEUX, TRANSPORT_GRPC, TRANSPORT_TARGET };

const char *fault_point_name(enum fault_point point);
enum fault_transport fault_point_transport(enum fault_point point);

/* Every name in order, then NULL. */
extern const char *const fault_point_names[];
