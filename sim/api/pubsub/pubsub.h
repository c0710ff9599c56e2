/* The Pub/Sub API: the six calls of eventbus.v1.PubSub. */
#pragma once

#include "sim/api/api_org.h"

struct pubsub;
struct rpc_stream;

struct pubsub *pubsub_new(struct api_org *org);

/* Cuts the calls that are still open. Call it before the bus and the faults are freed. */
void pubsub_free(struct pubsub *pubsub);

void pubsub_serve(struct pubsub *pubsub, struct rpc_stream *stream);
