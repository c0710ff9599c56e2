/* The input is a query, and also a bare condition. Whatever the org answers must be JSON. */
#include "base/journal.h"
#include "base/node.h"
#include "base/rng.h"
#include "sim/api/query/query.h"
#include "sim/org.h"
#include "sim/records/records.h"
#include "sim/soql/search_terms.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct org *org_with_a_record(void)
{
    static struct rng rng;
    struct loop *loop = loop_new_virtual(0);
    g_autoptr(Node) definition = node_new(NODE_MAP, NULL);
    struct org *org = org_new(&(struct org_options){loop, journal_new(loop, 0), &rng}, definition, NULL);
    g_autoptr(Record) account = record_new(meta_object(org->meta, "Account"));
    record_put(account, "Name", "Öresund");
    records_begin(org->records, NULL);
    records_end(org->records, records_create(org->records, account, NULL, NULL));
    return org;
}

static bool describe(const char *path, struct soql_column *column, void *data, GError **error)
{
    column->kind = (enum soql_kind)(strlen(path) % (SOQL_TIME + 1));
    return true;
}

static struct soql_value fetch(const void *handle, void *row)
{
    return (struct soql_value){.text = "ä;b"};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct org *org;
    org = org ? org : org_with_a_record();
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    bool answered = query_rows(&org->api, text, SIZE_MAX, out, &error);
    g_autoptr(json_t) json = answered ? json_loadb(out->str, out->len, JSON_REJECT_DUPLICATES, NULL) : NULL;
    g_assert(json ||
             (error && error->code != SF_UNKNOWN_EXCEPTION && g_utf8_validate(error->message, -1, NULL)));

    g_autoptr(soql_tree) search = sosl_parse(text, NULL);
    if (search)
        search_terms_match("ä b@c.de", search->search->expression);

    g_autoptr(soql_tree) tree = soql_parse_condition(text, NULL);
    struct soql_predicate *predicate =
        tree ? soql_predicate_new(tree, tree->condition, "Row", describe, NULL, NULL) : NULL;
    if (predicate)
        soql_predicate_matches(predicate, fetch, NULL, 0);
    soql_predicate_free(predicate);
    return 0;
}
