/* The input is a JSON object. Each member is read as every type of field, and must come back the same from
 * its own JSON. The whole is also filled in as part of a composite request that refers to itself. */
#include "base/jw.h"
#include "sim/api/rest/references.h"
#include "sim/records/record.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_as(enum field_type type, const json_t *json)
{
    const struct field field = {"F__c", type, .label = "F", .length = 80};
    const struct object object = {"A__c", .fields = (const struct field *[]){&field}, .field_count = 1};
    g_autoptr(Record) first = record_new(&object);
    g_autoptr(Record) second = record_new(&object);
    g_autoptr(GString) out = g_string_new(NULL);
    if (!record_parse_json(first, &field, json, NULL) || !validate_value(&field, first->values, NULL))
        return;
    record_write_field(out, first, &field);
    g_autoptr(json_t) again = json_loads(out->str, JSON_DECODE_ANY, NULL);
    g_assert(again && record_parse_json(second, &field, again, NULL));
    g_assert(type == FIELD_DATE_TIME || value_equal(first->values, second->values));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(json_t) body = json_loadb(size ? (const char *)data : "", size, 0, NULL);
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach (body, name, member)
        for (enum field_type type = FIELD_ID; type <= FIELD_LOOKUP; type++)
            read_as(type, member);
    g_autoptr(GString) filled = g_string_new(NULL);
    if (body && references_fill_body(filled, body, body, NULL)) {
        g_autoptr(json_t) parsed = json_loads(filled->str, 0, NULL);
        g_assert(parsed);
    }
    return 0;
}
