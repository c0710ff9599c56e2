#include "sim/target/customer_master.h"

#include "base/json_text.h"

#include <inttypes.h>

enum { MAX_CUSTOMERS = 1000000, MAX_FIELDS = 1000 };

struct customer_master {
    GPtrArray *customers;
    GHashTable *by_reference;
};

static void customer_free(void *data)
{
    struct customer *customer = data;
    g_free(customer->reference);
    json_decref(customer->fields);
    g_free(customer);
}

struct customer_master *customer_master_new(void)
{
    struct customer_master *master = g_new(struct customer_master, 1);
    master->customers = g_ptr_array_new_with_free_func(customer_free);
    master->by_reference = g_hash_table_new(g_str_hash, g_str_equal);
    return master;
}

void customer_master_free(struct customer_master *master)
{
    g_hash_table_unref(master->by_reference);
    g_ptr_array_unref(master->customers);
    g_free(master);
}

static bool parse_version(const char *text, struct source_version *version)
{
    const char *colon = text ? strchr(text, ':') : NULL;
    if (!colon)
        return false;
    g_autofree char *commit = g_strndup(text, (gsize)(colon - text));
    return g_ascii_string_to_unsigned(commit, 10, 0, G_MAXUINT64, &version->commit, NULL) &&
           g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT64, &version->sequence, NULL);
}

static bool is_newer(struct source_version a, struct source_version b)
{
    return a.commit != b.commit ? a.commit > b.commit : a.sequence > b.sequence;
}

static struct customer *add_customer(struct customer_master *master, const char *reference)
{
    struct customer *customer = g_new0(struct customer, 1);
    customer->reference = g_strdup(reference);
    customer->fields = json_object();
    g_ptr_array_add(master->customers, customer);
    g_hash_table_insert(master->by_reference, customer->reference, customer);
    return customer;
}

static void apply_item(struct customer_master *master, const json_t *item)
{
    const char *reference = json_string_value(json_object_get(item, "reference"));
    struct source_version version;
    if (!reference || !parse_version(json_string_value(json_object_get(item, "sourceVersion")), &version))
        return;

    struct customer *customer = g_hash_table_lookup(master->by_reference, reference);
    if (customer ? !is_newer(version, customer->version) : master->customers->len >= MAX_CUSTOMERS)
        return;
    if (!customer)
        customer = add_customer(master, reference);

    customer->version = version;
    customer->deleted = g_strcmp0(json_string_value(json_object_get(item, "operation")), "DELETE") == 0;
    json_t *fields = json_object_get(item, "fields");
    if (customer->deleted)
        json_object_clear(customer->fields);
    else if (json_object_size(customer->fields) < MAX_FIELDS)
        json_object_update(customer->fields, fields);
    else
        json_object_update_existing(customer->fields, fields);
}

/* Most bodies are not meant for the customer master, and cost no parse. */
static bool is_meant_for_master(const char *body, size_t length)
{
    static const char needed[] = "\"sourceVersion\"";
    return memmem(body, length, needed, strlen(needed)) != NULL;
}

bool customer_master_refuses(const char *body, size_t length)
{
    return json_exceeds(body, length, JSON_MAX_VALUES) && is_meant_for_master(body, length);
}

void customer_master_apply(struct customer_master *master, const char *body, size_t length)
{
    if (!is_meant_for_master(body, length))
        return;
    g_autoptr(json_t) request = json_read(body, length, JSON_MAX_VALUES, 0, NULL);
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(request, "items"), index, item)
        apply_item(master, item);
}

const struct customer *customer_master_find(const struct customer_master *master, const char *reference)
{
    return g_hash_table_lookup(master->by_reference, reference);
}

const GPtrArray *customer_master_all(const struct customer_master *master)
{
    return master->customers;
}

void customer_master_write(const struct customer_master *master, GString *out)
{
    jw_object(out);
    jw_put_array(out, "customers");
    for (unsigned i = 0; i < master->customers->len; i++) {
        const struct customer *customer = master->customers->pdata[i];
        if (customer->deleted)
            continue;
        g_autofree char *version =
            g_strdup_printf("%" PRIu64 ":%" PRIu64, customer->version.commit, customer->version.sequence);
        jw_object(out);
        jw_put_string(out, "reference", customer->reference);
        jw_put_string(out, "sourceVersion", version);
        jw_put_json(out, "fields", customer->fields);
        jw_object_end(out);
    }
    jw_array_end(out);
    jw_object_end(out);
}
