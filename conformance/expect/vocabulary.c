/* A mistyped name under `$absent` or `$not` would hold for ever, so each must be one that could occur: a
 * field of a journal entry, a key of the sender's messages, a name in the org, or a word that the scenario or
 * its flow uses elsewhere. */
#include "conformance/expect/probe.h"
#include "sender/flow/plan.h"
#include "sender/flow_file.h"
#include "sim/fault_points.h"
#include "sim/faults/faults.h"
#include "sim/meta/meta.h"
#include "sim/org.h"
#include "wire/entry.h"

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* The keys that expectations add to the fields of journal entries. */
#define ENTRY_KEYS "seq at ms kind steps code text step waiting deadLettered"

/* The keys that the org, the sender and the target put round users' data. */
static const char own_keys[] =
    "headers body operation id object channel data schema payload event replayId EventUuid EventApiName "
    "createdDate type sobject error code "
    "message "
    "timestamp ChangeEventHeader entityName recordIds changeType changeOrigin transactionKey sequenceNumber "
    "commitTimestamp commitNumber commitUser changedFields nulledFields diffFields diff "
    "QueryResult AggregateResult totalSize done nextRecordsUrl records attributes url expr0 expr1 expr2 "
    "expr3 "
    "items reference operation fields sourceVersion mock "
    "Status StatusMsg TransferId BasketId GlobalStatus Total Completed Failed Pending Messages ExternalId "
    "RecordId Comment "
    "CamelHttpMethod CamelHttpUri CamelHttpResponseCode CamelSalesforceChannel CamelSalesforceCreatedDate "
    "CamelSalesforceErrorEvent CamelSalesforceEventType CamelSalesforceEventUuid "
    "CamelSalesforcePlatformEventSchema "
    "CamelSalesforceReplayId SalesforceId SAPJMSRetries SAP_MessageProcessingLogID";

/* What a fault's `when` sees of a call or a batch, as in sim/faults/context.c. */
static const char *const grpc_keys[] = {"client", "rpc", "topic", "schemaId", "managed", NULL};
static const char *const batch_keys[] = {"object", "operation", NULL};

/* What the built-in sender puts into its requests to the org, and the headers of all its requests. */
static const char request_words[] = "grant_type client_id client_secret username password q channel clientId "
                                    "subscription ext replay version supportedConnectionTypes connectionType";
static const char *const request_headers[] = {"Accept",
                                              "Accept-Encoding",
                                              "Authorization",
                                              "Content-Length",
                                              "Content-Type",
                                              "Cookie",
                                              "Host",
                                              "Idempotency-Key",
                                              "Sforce-Call-Options",
                                              "User-Agent",
                                              NULL};

struct vocabulary {
    const struct rehearsal *rehearsal;
    const char *kinds[3]; /* of the entries that the pattern meets; ends with NULL */
    GHashTable *fields;   /* of entries; NULL until one is needed */
    GHashTable *words;    /* NULL until one is needed */
    GHashTable *outer;    /* those of `words` that can stand in a body outside a record */
    bool is_in_flow;      /* where a body may be anybody's reply, so that only the org's data is known */
    const char *const *request_keys; /* in a `when`: one of the lists above */
    bool knows_bodies;               /* nothing but the flow's own words can shape a body */
};

/* Where a walk through a pattern has got to. */
struct pattern_place {
    bool negated;
    bool in_record; /* somewhere that the fields of the org can stand */
    enum { IN_ENTRY, IN_REQUEST, IN_HEADERS, IN_BODY, IN_ORG_DATA } within;
};

static void add_words(GHashTable *words, const char *text)
{
    while (text && *(text += strcspn(text, WORD_CHARACTERS))) {
        size_t length = strspn(text, WORD_CHARACTERS);
        g_hash_table_add(words, g_strndup(text, length));
        text += length;
    }
}

/* A key may be such as `Content-Type`, or a query with aliases. */
static void add_key(GHashTable *words, const char *key)
{
    g_hash_table_add(words, g_strdup(key));
    add_words(words, key);
}

static bool says_absent(const struct node *pattern)
{
    return node_boolean(pattern, "$absent", false) || node_get(pattern, "$not");
}

/* Every word of the tree, but for those that this check is about. */
static void add_tree(GHashTable *words, const struct node *tree)
{
    add_words(words, tree ? tree->text : NULL);
    node_foreach (tree, entry) {
        if (entry->key && !says_absent(entry->value))
            add_key(words, entry->key->text);
        if (!entry->key || !g_str_equal(entry->key->text, "$not"))
            add_tree(words, entry->value);
    }
}

static void add_org(GHashTable *words, const struct meta *meta)
{
    for (size_t i = 0; i < meta_count(meta); i++) {
        const struct object *object = meta_at(meta, i);
        add_words(words, object->name);
        for (size_t j = 0; j < object->field_count; j++) {
            const struct field *field = object->fields[j];
            const char *names[] = {field->name, field->member_name, field->relationship,
                                   field->child_relationship};
            for (size_t k = 0; k < G_N_ELEMENTS(names); k++)
                add_words(words, names[k]);
        }
    }
}

static bool posts_a_file(const struct node *steps)
{
    node_foreach (steps, step)
        if (node_get(node_get(step->value, "post"), "file"))
            return true;
    return false;
}

static void add_scenario(struct vocabulary *vocabulary, const struct scenario *scenario)
{
    struct flow_plan *plan = flow_file_load(node_get(scenario->root, "flow"), NULL);
    node_foreach (scenario->root, entry)
        if (!g_strv_contains((const char *const[]){"name", "description", "cause", "remedy", NULL},
                             entry->key->text))
            add_tree(vocabulary->words, entry->value);
    if (!plan)
        return;
    add_tree(vocabulary->words, plan->root);
    add_tree(vocabulary->outer, plan->root);
    node_foreach (node_get(scenario->root, "steps"), step)
        for (const char *const *kind = (const char *const[]){"post", "fault", "start", "restart", NULL};
             *kind; kind++)
            add_tree(vocabulary->outer, node_get(step->value, *kind));
    vocabulary->knows_bodies = vocabulary->rehearsal->is_built_in && flow_plan_confine(plan, false, NULL) &&
                               !posts_a_file(node_get(scenario->root, "steps"));
    flow_plan_free(plan);
}

static GHashTable *words_of(struct vocabulary *vocabulary)
{
    if (vocabulary->words)
        return vocabulary->words;
    vocabulary->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    vocabulary->outer = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_words(vocabulary->words, own_keys);
    add_words(vocabulary->outer, own_keys);
    add_words(vocabulary->words, vocabulary->request_keys ? request_words : NULL);
    add_org(vocabulary->words, vocabulary->rehearsal->org->meta);
    if (vocabulary->rehearsal->scenario)
        add_scenario(vocabulary, vocabulary->rehearsal->scenario);
    return vocabulary->words;
}

static GHashTable *fields_of(struct vocabulary *vocabulary)
{
    if (vocabulary->fields)
        return vocabulary->fields;
    vocabulary->fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_words(vocabulary->fields, ENTRY_KEYS);
    for (const char *const *kind = vocabulary->kinds; *kind; kind++) {
        g_auto(GStrv) fields = entry_fields(*kind);
        for (char **field = fields; *field; field++)
            add_words(vocabulary->fields, *field);
    }
    return vocabulary->fields;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool fail_idle(const struct node *key, const char *nearest, GError **error)
{
    return node_fail(key, error,
                     "nothing here has a key \"%s\", so this could not fail; did you mean \"%s\"?", key->text,
                     nearest);
}

/* A header is there as it was sent, and in lower case. */
static bool check_header(struct vocabulary *vocabulary, const struct node *key, GError **error)
{
    GHashTableIter words;
    g_hash_table_iter_init(&words, words_of(vocabulary));
    for (void *word; g_hash_table_iter_next(&words, &word, NULL);)
        if (g_ascii_strcasecmp(word, key->text) == 0)
            return true;
    const char *nearest = fail_nearest(key->text, request_headers);
    return !vocabulary->knows_bodies || g_ascii_strcasecmp(nearest, key->text) == 0 ||
           fail_idle(key, nearest, error);
}

static bool check_key(struct vocabulary *vocabulary, const struct node *key, struct pattern_place at,
                      GError **error);

/* The keys of an HTTP body stand at the top too. Where anybody may have written the body, only a near miss of
 * the request's own keys is taken for a mistake. */
static bool check_request_key(struct vocabulary *vocabulary, const struct node *key, struct pattern_place at,
                              GError **error)
{
    if (g_strv_contains(vocabulary->request_keys, key->text))
        return true;
    const char *nearest = fail_nearest(key->text, vocabulary->request_keys);
    bool is_slip =
        fail_distance(key->text, nearest) <= 1 && !g_hash_table_contains(words_of(vocabulary), key->text);
    if (is_slip || vocabulary->request_keys != fault_http_keys)
        return fail_idle(key, nearest, error);
    at.within = IN_BODY;
    return check_key(vocabulary, key, at, error);
}

static bool check_key(struct vocabulary *vocabulary, const struct node *key, struct pattern_place at,
                      GError **error)
{
    if (vocabulary->is_in_flow && at.within != IN_ORG_DATA)
        return true;
    if (at.within == IN_REQUEST)
        return check_request_key(vocabulary, key, at, error);
    if (at.within == IN_HEADERS)
        return check_header(vocabulary, key, error);
    GHashTable *words = at.within == IN_ENTRY ? fields_of(vocabulary) : words_of(vocabulary);
    bool is_known = g_hash_table_contains(words, key->text),
         in_envelope = at.within == IN_BODY && !at.in_record;
    if (at.within == IN_BODY && !vocabulary->knows_bodies)
        return true;
    if (is_known)
        return !in_envelope || g_hash_table_contains(vocabulary->outer, key->text) ||
               node_fail(key, error,
                         "no message has \"%s\" at this depth, so this could not fail; an event's fields are "
                         "under `data.payload`",
                         key->text);
    guint count;
    g_autofree const char **known = (const char **)g_hash_table_get_keys_as_array(words, &count);
    qsort((void *)known, count, sizeof *known, compare_texts);
    return fail_idle(key, fail_nearest(key->text, known), error);
}

static bool check_value(const struct vocabulary *vocabulary, const char *field, const struct node *value,
                        GError **error)
{
    bool is_free =
        strstr(value->text, "${") || g_str_equal(value->text, "processing"); /* a message under way */
    for (const char *const *kind = vocabulary->kinds; !is_free && *kind; kind++) {
        g_auto(GStrv) words = entry_field_words(*kind, field);
        if (*words && !g_strv_contains((const char *const *)words, value->text))
            return node_fail_unknown(value, error, field, value->text, (const char *const *)words);
    }
    return true;
}

static struct pattern_place enter(struct pattern_place at, const char *key)
{
    static const char *const org_data[] = {"payload", "sobject", "ChangeEventHeader", NULL};
    static const char *const free_form[] = {"settings", "steps", "changes", "rows", NULL};
    at.in_record |= g_strv_contains((const char *const[]){"fields", "QueryResult", NULL}, key) ||
                    g_strv_contains(free_form, key) || g_str_equal(key, "arguments") || g_ascii_isupper(*key);
    if (g_strv_contains(org_data, key))
        at.within = IN_ORG_DATA;
    else if (at.within == IN_ENTRY && (pattern_holds_data(key) || g_strv_contains(free_form, key)))
        at.within = IN_BODY;
    else if (at.within == IN_REQUEST && *key && *key != '$')
        at.within = g_str_equal(key, "headers") ? IN_HEADERS : IN_BODY;
    return at;
}

/* `field` is the key that the pattern stands under, or "". */
static bool walk(struct vocabulary *vocabulary, const struct node *pattern, const char *field,
                 struct pattern_place at, GError **error)
{
    if (node_is(pattern, NODE_SCALAR))
        return !at.negated || at.within != IN_ENTRY || check_value(vocabulary, field, pattern, error);
    node_foreach (pattern, entry) {
        const char *key = entry->key ? entry->key->text : "";
        bool is_name = entry->key && !pattern_is_operator(entry->key);
        bool is_compared = !entry->key || g_str_equal(key, "$not") || g_str_equal(key, "$exact");
        struct pattern_place inner = enter(at, key);
        inner.negated |= g_str_equal(key, "$not");
        bool must_be_absent = is_name && (at.negated || says_absent(entry->value));
        if (must_be_absent && !check_key(vocabulary, entry->key, at, error))
            return false;
        const char *same_field = is_compared ? field : "";
        if (!g_str_equal(key, "$xpath") &&
            !walk(vocabulary, entry->value, is_name ? key : same_field, inner, error))
            return false;
    }
    return true;
}

static void vocabulary_clear(struct vocabulary *vocabulary)
{
    g_clear_pointer(&vocabulary->fields, g_hash_table_unref);
    g_clear_pointer(&vocabulary->outer, g_hash_table_unref);
    g_clear_pointer(&vocabulary->words, g_hash_table_unref);
}

bool vocabulary_check(const struct rehearsal *rehearsal, const struct node *pattern, enum pattern_items items,
                      const char *kind, GError **error)
{
    struct vocabulary vocabulary = {
        .rehearsal = rehearsal,
        .kinds = {kind, g_strcmp0(kind, ENTRY_RECEIVED) == 0 ? ENTRY_FINISHED : NULL}};
    struct pattern_place top = {.within = items == ITEMS_BODIES ? IN_BODY
                                          : items == ITEMS_ROWS ? IN_ORG_DATA
                                                                : IN_ENTRY};
    bool ok = walk(&vocabulary, pattern, "", top, error);
    vocabulary_clear(&vocabulary);
    return ok;
}

/* A flow that cannot be loaded is reported by its subject. */
bool expect_check_flow(const struct rehearsal *rehearsal, const struct node *flow, GError **error)
{
    struct flow_plan *plan = flow ? flow_file_load(flow, NULL) : NULL;
    if (!plan)
        return true;
    struct vocabulary vocabulary = {.rehearsal = rehearsal, .is_in_flow = true};
    bool ok = walk(&vocabulary, plan->root, "", (struct pattern_place){.within = IN_BODY}, error);
    vocabulary_clear(&vocabulary);
    flow_plan_free(plan);
    return ok;
}

bool expect_check_fault(const struct rehearsal *rehearsal, const struct node *fault, GError **error)
{
    enum fault_point point = (enum fault_point)node_word(fault, "at", fault_point_names, POINT_TARGET);
    struct vocabulary vocabulary = {.rehearsal = rehearsal, .request_keys = fault_http_keys};
    if (point == POINT_BULK_BATCH)
        vocabulary.request_keys = batch_keys;
    else if (fault_point_transport(point) == TRANSPORT_GRPC)
        vocabulary.request_keys = grpc_keys;
    /* Only a message to the target has an envelope round the org's fields. */
    struct pattern_place top = {.within = IN_REQUEST, .in_record = point != POINT_TARGET};
    bool ok = walk(&vocabulary, node_get(fault, "when"), "", top, error);
    vocabulary_clear(&vocabulary);
    return ok;
}
