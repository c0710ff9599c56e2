/* The expectations that look at the org's records. */
#include "sim/records/records.h"
#include "base/json_text.h"
#include "conformance/checker/marker.h"
#include "conformance/expect/expect.h"
#include "conformance/expect/probe.h"
#include "sim/api/query/query.h"
#include "sim/api/skyvva/skyvva.h"
#include "sim/org.h"
#include "sim/target/target.h"
#include "wire/entry.h"

enum { SHOWN_DIFFERENCES = 10 };

bool check_records(struct rehearsal *rehearsal, const struct node *pattern, GError **error)
{
    node_foreach (pattern, entry)
        if (!meta_need_object(rehearsal->org->meta, entry->key->text, entry->key, error))
            return false;
    return true;
}

/* Under `serve`, another client may have removed the object since the step was checked. */
static const struct object *find_object(const struct probe *probe, const char *name)
{
    const struct object *object = meta_object(probe->context->world->org->meta, name);
    if (!object && probe->why)
        g_string_append_printf(probe->why, "the org has no object %s", name);
    return object;
}

bool test_records(const struct probe *probe)
{
    node_foreach (probe->pattern, entry) {
        const struct object *object = find_object(probe, entry->key->text);
        if (!object || !probe_match(probe, object->name, entry->value,
                                    json_integer(records_count(probe->context->world->org->records, object))))
            return false;
    }
    return true;
}

/* All that the target has accepted, or that has been observed in a consumer's sink. */
static GString *handed_on_text(const struct journal *journal)
{
    GString *all = g_string_new(NULL);
    for (int64_t seq = journal_first(journal); seq <= journal_last(journal); seq++) {
        bool is_call = g_str_equal(journal_kind(journal, seq), ENTRY_CALL);
        if (!is_call && !g_str_equal(journal_kind(journal, seq), ENTRY_OBSERVED))
            continue;
        g_autoptr(json_t) entry = journal_parse(journal, seq);
        bool is_kept = !is_call || json_integer_value(json_object_get(entry, "status")) / 100 == 2;
        const char *text = json_text(entry, is_call ? "body" : "text");
        if (is_kept && text)
            g_string_append_c(g_string_append(all, text), '\n');
    }
    return all;
}

/* A record without a name is looked for by its ID. */
static const char *name_of(const struct record *record)
{
    const struct field *field = record->object->name_field;
    bool has_name = field && record->values[field->index].kind == VALUE_TEXT;
    return has_name ? record->values[field->index].text : record_id(record);
}

/* The marker that `conform` has put into a field of the record, as a new text; or NULL. */
static char *marker_of(const struct record *record)
{
    for (size_t i = 0; i < record->object->field_count; i++) {
        size_t length = 0;
        bool is_own_text = record->values[i].kind == VALUE_TEXT && !record->object->fields[i]->formula;
        const char *marker = is_own_text ? marker_find(record->values[i].text, &length) : NULL;
        if (marker)
            return g_strndup(marker, length);
    }
    return NULL;
}

static bool has_any_marker(const GPtrArray *records)
{
    for (guint i = 0; i < records->len; i++) {
        g_autofree char *marker = marker_of(records->pdata[i]);
        if (marker)
            return true;
    }
    return false;
}

/* Where records have markers, those stand for the names, and a record without one is from the consumer's own
 * org file: nothing has happened to it that the consumer would have to fetch. */
bool test_missing_records(const struct probe *probe)
{
    const struct world *world = probe->context->world;
    g_autoptr(GString) handed_on = handed_on_text(world->journal);
    node_foreach (probe->pattern, entry) {
        const struct object *object = find_object(probe, entry->key->text);
        if (!object)
            return false;
        g_autoptr(GPtrArray) records =
            records_find(world->org->records, object, NULL, (struct value){VALUE_NULL});
        g_autoptr(GString) lines = g_string_new(NULL);
        json_int_t count = 0;
        bool goes_by_markers = has_any_marker(records);
        for (guint i = 0; i < records->len; i++) {
            g_autofree char *marker = marker_of(records->pdata[i]);
            if (goes_by_markers && !marker)
                continue;
            const char *name = marker ? marker : name_of(records->pdata[i]);
            g_autoptr(json_t) json = json_string(name);
            g_autofree char *quoted = jw_dump(json);
            bool has_arrived = strstr(handed_on->str, name) || strstr(handed_on->str, quoted);
            if (!has_arrived && count++ < SHOWN_DIFFERENCES)
                g_string_append_printf(lines, "The present %s of %s %s, %s, has not reached the target.\n",
                                       marker ? "marker" : "name", object->name, record_id(records->pdata[i]),
                                       quoted);
        }
        if (probe_match(probe, object->name, entry->value, json_integer(count)))
            continue;
        if (probe->why)
            g_string_append(probe->why, lines->str);
        return false;
    }
    return true;
}

bool check_rows(struct rehearsal *rehearsal, const struct node *pattern, GError **error)
{
    node_foreach (pattern, entry)
        if (!rehearse_soql(rehearsal, entry->key, error))
            return false;
    return true;
}

bool test_rows(const struct probe *probe)
{
    node_foreach (probe->pattern, entry) {
        g_autoptr(GString) body = g_string_new(NULL);
        g_autoptr(GError) error = NULL;
        if (!query_rows(&probe->context->world->org->api, entry->key->text, SIZE_MAX, body, &error)) {
            if (probe->why)
                g_string_append_printf(probe->why, "%s: %s", entry->key->text, error->message);
            return false;
        }
        g_autoptr(json_t) reply = json_loadb(body->str, body->len, 0, NULL);
        json_t *rows = json_object_get(reply, "records"), *total = json_object_get(reply, "totalSize");
        bool counts_only = json_array_size(rows) == 0 && json_integer_value(total) > 0; /* SELECT COUNT() */
        if (!probe_match(probe, entry->key->text, entry->value, json_incref(counts_only ? total : rows)))
            return false;
    }
    return true;
}

const struct shape reconciled_shape = {
    SHAPE_EITHER,
    .parts = SHAPE_PARTS(
        &shape_text,
        &(const struct shape){
            SHAPE_RECORD, "reconciled",
            .keys = SHAPE_KEYS(
                {"object", &shape_text, "The object.", true},
                {"ignore", &shape_text_list, "Fields that are not meant to reach the customer master."},
                {"differences", &shape_any,
                 "The sentences that name its differences, or their number. Default: none."})})};

static const struct node *reconciled_object(const struct node *pattern)
{
    return node_is(pattern, NODE_MAP) ? node_get(pattern, "object") : pattern;
}

bool check_reconciled(struct rehearsal *rehearsal, const struct node *pattern, GError **error)
{
    const struct node *name = reconciled_object(pattern), *differences = node_get(pattern, "differences");
    const struct object *object = meta_need_object(rehearsal->org->meta, name->text, name, error);
    node_foreach (object ? node_get(pattern, "ignore") : NULL, field)
        if (!object_need_field(object, field->value->text, field->value, error))
            return false;
    return object && (!differences || pattern_check_amount(differences, true, error));
}

bool test_reconciled(const struct probe *probe)
{
    struct world *world = probe->context->world;
    const struct object *object = find_object(probe, reconciled_object(probe->pattern)->text);
    if (!object)
        return false;
    g_autoptr(GPtrArray) ignored = g_ptr_array_new();
    node_foreach (node_get(probe->pattern, "ignore"), name)
        if (object_field(object, name->value->text))
            g_ptr_array_add(ignored, (void *)object_field(object, name->value->text));
    g_autoptr(GPtrArray) differences = target_reconcile(world->target, world->org->records, object, ignored);
    if (!differences) {
        if (probe->why)
            g_string_append_printf(
                probe->why, "neither the org nor the customer master has any %s to compare", object->name);
        return false;
    }
    if (node_get(probe->pattern, "differences")) {
        json_t *list = json_array();
        for (guint i = 0; i < differences->len; i++)
            json_array_append_new(list, json_string(differences->pdata[i]));
        return probe_match(probe, "differences", node_get(probe->pattern, "differences"), list);
    }
    if (probe->why && differences->len > 0) {
        g_string_append_printf(probe->why, "the customer master differs from the org in %u %s\n",
                               differences->len, differences->len == 1 ? "place" : "places");
        for (guint i = 0; i < MIN(differences->len, SHOWN_DIFFERENCES); i++)
            g_string_append_printf(probe->why, "  %s\n", (const char *)differences->pdata[i]);
        if (strstr(probe->why->str, "was never sent"))
            g_string_append(
                probe->why,
                "  List a field that is not meant to travel: `reconciled: {object: ..., ignore: [...]}`.");
    }
    return differences->len == 0;
}

bool test_baskets(const struct probe *probe)
{
    g_autoptr(GString) baskets = g_string_new(NULL);
    skyvva_write_baskets(&probe->context->world->org->api, baskets);
    return probe_match(probe, NULL, probe->pattern, json_loadb(baskets->str, baskets->len, 0, NULL));
}

bool rehearse_soql(struct rehearsal *rehearsal, const struct node *soql, GError **error)
{
    bool is_guessed;
    g_autoptr(Node) filled = names_expand_soql(rehearsal->names, soql, &is_guessed, error);
    return filled && (is_guessed || query_check(&rehearsal->org->api, filled->text, error) ||
                      records_blame(soql, error));
}
