/* GetTopic and GetSchema. */
#include "sim/api/pubsub/call.h"
#include "sim/bus/channels.h"

bool pubsub_get_topic(struct pubsub_rpc *call, const void *request, GError **error)
{
    const Eventbus__V1__TopicRequest *asked = request;
    struct topic_summary summary;
    if (!call_find_topic(call, asked->topic_name, &summary, error))
        return false;

    g_autofree char *tenant = g_strconcat(TENANT_PREFIX, call->org->env.org_id, NULL);
    Eventbus__V1__TopicInfo info = EVENTBUS__V1__TOPIC_INFO__INIT;
    info.topic_name = asked->topic_name;
    info.tenant_guid = tenant;
    info.can_publish = summary.can_publish;
    info.can_subscribe = summary.can_subscribe;
    if (summary.entity)
        info.schema_id =
            bus_schema_of(call->org->bus, channels_entity(call->org->meta, summary.entity))->avro->id;
    info.rpc_id = (char *)rpc_gate_id(call->gate);
    call_reply(call, &info.base);
    return true;
}

bool pubsub_get_schema(struct pubsub_rpc *call, const void *request, GError **error)
{
    const Eventbus__V1__SchemaRequest *asked = request;
    if (!*asked->schema_id)
        return sf_refuse(error, SF_GRPC_SCHEMA_INVALID);
    const struct bus_schema *schema = bus_schema_by_id(call->org->bus, asked->schema_id);
    if (!schema)
        return sf_fail(error, SF_GRPC_SCHEMA_UNAVAILABLE,
                       "The schema information for org " TENANT_PREFIX
                       "%s and schema ID %.255s is unavailable.",
                       call->org->env.org_id, asked->schema_id);

    Eventbus__V1__SchemaInfo info = EVENTBUS__V1__SCHEMA_INFO__INIT;
    info.schema_json = (char *)schema->avro->json;
    info.schema_id = schema->avro->id;
    info.rpc_id = (char *)rpc_gate_id(call->gate);
    call_reply(call, &info.base);
    return true;
}
