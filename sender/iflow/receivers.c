/* Where an iFlow's receiver channels lead in a scenario. None leads to the address that it names. */
#include "sender/iflow/translation.h"
#include "sender/label.h"

/* JMS tries until a message expires, which no scenario waits for. */
enum { JMS_RETRIES = 1000000 };

static bool keeps_body(const struct step_draft *draft)
{
    return element_says(draft->element, "activityType", "Send");
}

/* The value of the first property that has one of these labels, or NULL. */
static const char *labelled(const struct element *channel, const char *labels)
{
    const char *key;
    json_t *value;
    json_object_foreach (channel->values, key, value)
        if (*key != '@' && label_is(key, labels) && json_string_length(value) > 0)
            return json_string_value(value);
    return NULL;
}

static json_t *header_list(const struct element *channel, const char *key)
{
    g_auto(GStrv) names =
        g_strsplit(json_text(channel->values, key) ? element_get(channel, key) : "*", "|", 0);
    json_t *list = json_pack("[s]", "Content-Type");
    for (char **name = names; *name; name++)
        json_array_append_new(list, json_string(g_strstrip(*name)));
    return list;
}

/* A new value for `retry`, or NULL. */
static json_t *retry_of(const struct element *channel)
{
    if (!element_flag(channel, "retryOnConnectionFailure", false) &&
        !element_flag(channel, "retryOnException", false))
        return NULL;
    g_auto(GStrv) codes = g_strsplit(element_get(channel, "httpErrorResponseCodes"), ",", 0);
    json_t *statuses = json_array();
    for (char **code = codes; *code; code++)
        json_array_append_new(statuses, json_integer(g_ascii_strtoll(*code, NULL, 10)));
    return json_pack("{sisoso}", "times", element_number(channel, "retryIteration", 1), "interval",
                     json_sprintf("%ds", element_number(channel, "retryInterval", 5)), "statuses", statuses);
}

static void add_request(struct step_draft *draft, const struct element *channel, const char *method,
                        const char *address)
{
    bool reads = g_str_equal(method, "GET") || g_str_equal(method, "HEAD");
    g_autofree char *timeout = g_strdup_printf("%dms", element_number(channel, "httpRequestTimeout", 60000));
    bool asks_for_token =
        g_regex_match_simple("^[^?]*/(access_?)?token/?(\\?|$)", address, G_REGEX_CASELESS, 0);
    draft->runs = g_strdup_printf("%s to the mock target%s", method,
                                  reads            ? ", which needs a stub to answer it"
                                  : asks_for_token ? ", which asks for a token and delivers nothing"
                                                   : "");
    draft_add(draft, "{s{so ss ss so so sb sb sb so*}}", "http", "url", simple_expression(address), "method",
              method, "timeout", timeout, "passHeaders", header_list(channel, "allowedRequestHeaders"),
              "replyHeaders",
              keeps_body(draft) ? json_array() : header_list(channel, "allowedResponseHeaders"),
              "failOnStatus", element_flag(channel, "throwExceptionOnFailure", true), "keepBody",
              keeps_body(draft), "lookup", asks_for_token, "retry", retry_of(channel));
}

static void http(struct step_draft *draft, const struct element *channel)
{
    const char *query = element_get(channel, "httpAddressQuery");
    g_autofree char *address =
        g_strconcat(element_get(channel, "httpAddressWithoutQuery"), *query ? "?" : "", query, NULL);
    g_autofree char *method = g_ascii_strup(element_get(channel, "httpMethod"), -1);
    add_request(draft, channel, *method ? method : "POST", address);
}

/* A read must not count as a delivery. */
static void any_other(struct step_draft *draft, const struct element *channel)
{
    const char *operation = labelled(channel, "operation|operationType");
    bool reads = operation &&
                 g_regex_match_simple("^(query|read|select|get)|\\(GET\\)", operation, G_REGEX_CASELESS, 0);
    g_autofree char *path =
        g_strdup_printf("/%s/%s", element_get(channel, "ComponentType"), channel->target->name);
    add_request(draft, channel, reads ? "GET" : "POST", path);
}

static void mail(struct step_draft *draft, const struct element *channel)
{
    draft->runs = g_strdup("the recorded mail");
    draft_add(draft, "{s{sososo}}", "mail", "to", simple_expression(element_get(channel, "to")), "subject",
              simple_expression(element_get(channel, "subject")), "body",
              simple_expression(element_get(channel, "body")));
}

static void skyvva(struct step_draft *draft, const struct element *channel)
{
    const char *mode = labelled(channel, "mode|skyvvaIntegrationMode|integrationMode|processingMode");
    draft->runs = g_strdup("a SKYVVA interface of the org");
    draft_add(draft, "{s{ss* ss* ss* ss* ss*}}", "skyvva", "integration",
              labelled(channel, "integration|salesforceIntegration|integrationName"), "interface",
              labelled(channel, "interface|salesforceInterface|interfaceName"), "mode", mode, "requestFormat",
              labelled(channel, "requestFormat"), "responseFormat", labelled(channel, "responseFormat"));
}

static void salesforce(struct step_draft *draft, const struct element *channel)
{
    static const char *const operations[] = {"upsert", "update", "create", "delete"};
    const char *given = labelled(channel, "operation"), *operation = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(operations) && given && !operation; i++)
        operation = strcasestr(given, operations[i]) ? operations[i] : NULL;
    if (!operation) {
        draft_refuse(draft, "its operation is not a create, update, upsert or delete of one record");
        return;
    }
    const char *id = labelled(channel, "recordId|sObjectId");
    draft->runs = g_strdup_printf("%s in the org", operation);
    draft_add(draft, "{s{ss ss* ss* so* ss}}", "salesforce", "operation", operation, "object",
              labelled(channel, "object|objectName|sObject|sObjectName"), "externalId",
              labelled(channel, "externalId|externalIdField|externalIdName"), "id",
              id ? simple_expression(id) : NULL, "fields", "${body}");
}

/* Receivers inside the tenant. */

static const struct inner_adapter {
    const char *type, *to_key, *from_key;
} process_direct = {"ProcessDirect", "address", "address"},
  jms = {"JMS", "QueueName_outbound", "QueueName_inbound"};

static void define_queue(struct step_draft *draft, const struct element *consumer, const char *name,
                         const char *process)
{
    g_autofree char *interval = g_strdup_printf("%dm", element_number(consumer, "RetryInterval", 1));
    g_autofree char *ceiling = g_strdup_printf("%dm", element_number(consumer, "MaxRetryInterval", 60));
    g_autoptr(json_t) queue =
        json_pack("{sb ss si ss sb ss}", "consumer", true, "call", process, "maxRetries", JMS_RETRIES,
                  "retryInterval", interval, "exponentialBackoff",
                  element_flag(consumer, "ExponentialBackoff", true), "maxRetryInterval", ceiling);
    node_put((struct node *)node_get(draft->translation->result->flow, "queues"), name,
             node_from_json(queue, consumer->at));
}

static void add_handover(struct step_draft *draft, const struct element *channel,
                         const struct element *consumer)
{
    g_autofree char *process = name_of_process(draft->translation, consumer->target->parent);
    const char *queue = element_get(consumer, jms.from_key);
    if (!element_says(channel, "ComponentType", jms.type)) {
        draft_add(draft, "{ss}", "call", process);
        return;
    }
    define_queue(draft, consumer, queue, process);
    if (element_flag(channel, "TransferExchangeProperties", false))
        draft_add(draft, "{s{s{ss}}}", "set", "headers", JMS_PROPERTIES, "${properties}");
    draft_add(draft, "{ss}", "enqueue", queue);
    draft_add(draft, "{s{s{sn}}}", "set", "headers", JMS_PROPERTIES);
}

/* The sender channels of all listed iFlows that are of this adapter. */
static GPtrArray *consumers_of(const struct translation *translation, const struct inner_adapter *adapter)
{
    GPtrArray *consumers = g_ptr_array_new();
    for (unsigned i = 0; i < translation->models->len; i++) {
        const GPtrArray *elements = ((const struct model *)translation->models->pdata[i])->elements;
        for (unsigned j = 0; j < elements->len; j++) {
            const struct element *flow = elements->pdata[j];
            bool starts = element_is(flow, "messageFlow") && element_is(flow->target, "startEvent") &&
                          element_is(flow->target->parent, "process");
            if (starts && element_says(flow, "ComponentType", adapter->type))
                g_ptr_array_add(consumers, (void *)flow);
        }
    }
    return consumers;
}

/* Starts the steps of another branch of `branches`, and makes the draft add to them. */
static void begin_branch(struct step_draft *draft, struct node *branches, const char *address,
                         const char *wanted)
{
    g_autoptr(json_t) branch =
        wanted ? json_pack("{s{so}}", "when", "$simple", json_sprintf("'%s' = '%s'", address, wanted))
               : json_object();
    struct node *node = node_from_json(branch, draft->element->at);
    draft->steps = node_new(NODE_LIST, node);
    node_put(node, "steps", draft->steps);
    node_append(branches, node);
}

/* An address that no listed iFlow has is outside the test, so the mock target stands for it. */
static void hand_over(struct step_draft *draft, const struct element *channel,
                      const struct inner_adapter *adapter)
{
    const char *address = element_get(channel, adapter->to_key);
    g_autoptr(GPtrArray) consumers = consumers_of(draft->translation, adapter);
    struct node *steps = draft->steps;
    bool is_dynamic = strstr(address, "${") && consumers->len > 0;
    struct node *branches =
        is_dynamic ? (struct node *)node_get(draft_add(draft, "{s[]}", "route"), "route") : NULL;
    for (unsigned i = 0; i < consumers->len; i++) {
        const struct element *consumer = consumers->pdata[i];
        const char *own = element_get(consumer, adapter->from_key);
        if (is_dynamic) {
            begin_branch(draft, branches, address, own);
            add_handover(draft, channel, consumer);
        } else if (g_str_equal(own, address)) {
            draft->runs =
                g_strdup_printf("%s %s of %s", adapter->type, address, consumer->model->artifact->name);
            add_handover(draft, channel, consumer);
            return;
        }
    }
    if (is_dynamic)
        begin_branch(draft, branches, address, NULL);
    g_autofree char *path = g_strdup_printf("/%s/%s", adapter->type, address + (*address == '/'));
    draft_add(draft, "{s{sosb}}", "http", "url", simple_expression(path), "keepBody",
              adapter == &jms || keeps_body(draft));
    draft->runs = g_strdup_printf("POST to the mock target, %s no listed iFlow takes %s %s",
                                  is_dynamic ? "if" : "since", adapter->type, address);
    draft->steps = steps;
}

void translate_call(struct step_draft *draft)
{
    const struct element *channel = element_channel(draft->element);
    if (!channel)
        draft_refuse(draft, "it has no receiver");
    else if (element_says(channel, "ComponentType", "HTTP"))
        http(draft, channel);
    else if (element_says(channel, "ComponentType", "Mail"))
        mail(draft, channel);
    else if (element_says(channel, "ComponentType", jms.type))
        hand_over(draft, channel, &jms);
    else if (element_says(channel, "ComponentType", process_direct.type))
        hand_over(draft, channel, &process_direct);
    else if (strcasestr(element_get(channel, "ComponentType"), "skyvva") ||
             labelled(channel, "salesforceIntegration"))
        skyvva(draft, channel);
    else if (channel_is_salesforce(channel))
        salesforce(draft, channel);
    else
        any_other(draft, channel);
}
