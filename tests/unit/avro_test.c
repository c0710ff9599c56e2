/* The Avro codec against avro-c, on seeded random schemas and records; and schema IDs. */
#include "base/jw.h"
#include "base/rng.h"
#include "wire/avro.h"
#include "wire/event_json.h"

#include <avro.h>

#include "tests/unit/unit.h"

enum { SCHEMAS = 300, RECORDS_EACH = 20, MAX_NESTING = 3 };

static json_t *random_type(struct rng *rng, int depth, int *names);

static json_t *random_record(struct rng *rng, int depth, int *names)
{
    json_t *fields = json_array();
    for (uint64_t i = 1 + rng_below(rng, 6); i > 0; i--)
        json_array_append_new(fields, json_pack("{so so}", "name", json_sprintf("f%d", (int)i), "type",
                                                random_type(rng, depth + 1, names)));
    return json_pack("{ss so so}", "type", "record", "name", json_sprintf("R%d", ++*names), "fields", fields);
}

static json_t *random_branch(struct rng *rng, int depth, int *names)
{
    static const char *const primitives[] = {"boolean", "int", "long", "double", "string"};
    uint64_t choice = rng_below(rng, depth < MAX_NESTING ? 8 : 6);
    if (choice < G_N_ELEMENTS(primitives))
        return json_string(primitives[choice]);
    if (choice == 5)
        return json_pack("{ss so s[sss]}", "type", "enum", "name", json_sprintf("E%d", ++*names), "symbols",
                         "A", "B", "C");
    if (choice == 6)
        return json_pack("{ss so}", "type", "array", "items", random_type(rng, depth + 1, names));
    return random_record(rng, depth, names);
}

static json_t *random_type(struct rng *rng, int depth, int *names)
{
    json_t *type = random_branch(rng, depth, names);
    return rng_below(rng, 2) ? json_pack("[so]", "null", type) : type;
}

static json_t *fill(struct rng *rng, avro_value_t *value);

static json_t *fill_string(struct rng *rng, avro_value_t *value)
{
    static const char *const pieces[] = {"a", "Z", " ", "\"", "\\", "\n", "\x01", "ü", "€", "😀"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint64_t i = rng_below(rng, 90); i > 0; i--)
        g_string_append(text, pieces[rng_below(rng, G_N_ELEMENTS(pieces))]);
    avro_value_set_string(value, text->str);
    return json_string(text->str);
}

static json_t *fill_children(struct rng *rng, avro_value_t *value)
{
    bool is_array = avro_value_get_type(value) == AVRO_ARRAY;
    json_t *json = is_array ? json_array() : json_object();
    size_t count = rng_below(rng, 4);
    if (!is_array)
        avro_value_get_size(value, &count);
    for (size_t i = 0; i < count; i++) {
        avro_value_t child;
        const char *name;
        if (is_array && avro_value_append(value, &child, NULL) == 0)
            json_array_append_new(json, fill(rng, &child));
        else if (!is_array && avro_value_get_by_index(value, i, &child, &name) == 0)
            json_object_set_new(json, name, fill(rng, &child));
    }
    return json;
}

/* Gives `value` random content, and returns the JSON that it should come out as. */
static json_t *fill(struct rng *rng, avro_value_t *value)
{
    int64_t number = (int64_t)rng_next(rng) / ((int64_t)1 << rng_below(rng, 63));
    int pick = (int)rng_below(rng, 6);
    avro_value_t branch;
    switch (avro_value_get_type(value)) {
    case AVRO_NULL:
        return json_null();
    case AVRO_BOOLEAN:
        avro_value_set_boolean(value, pick % 2);
        return json_boolean(pick % 2);
    case AVRO_INT32:
        avro_value_set_int(value, (int32_t)number);
        return json_integer((int32_t)number);
    case AVRO_INT64:
        avro_value_set_long(value, number);
        return json_integer(number);
    case AVRO_DOUBLE:
        avro_value_set_double(value, (double)number / 100);
        return json_real((double)number / 100);
    case AVRO_STRING:
        return fill_string(rng, value);
    case AVRO_ENUM:
        avro_value_set_enum(value, pick % 3);
        return json_sprintf("%c", 'A' + pick % 3);
    case AVRO_UNION:
        return avro_value_set_branch(value, pick % 2, &branch) == 0 ? fill(rng, &branch) : NULL;
    default:
        return fill_children(rng, value);
    }
}

static void recode(GString *out, struct avro_input *in, const struct avro_type *type);

static void recode_array(GString *out, struct avro_input *in, const struct avro_type *item)
{
    g_autoptr(GString) items = g_string_new(NULL);
    int64_t count = 0;
    for (uint64_t left = 0; avro_take_item(in, &left); count++)
        recode(items, in, item);
    if (count)
        avro_put_long(out, count);
    g_string_append_len(out, items->str, (gssize)items->len);
    avro_put_long(out, 0);
}

/* Decodes each value and encodes it again. */
static void recode(GString *out, struct avro_input *in, const struct avro_type *type)
{
    if (type->kind == AVRO_KIND_BOOLEAN) {
        avro_put_boolean(out, avro_take_boolean(in));
    } else if (type->kind == AVRO_KIND_INT || type->kind == AVRO_KIND_LONG) {
        avro_put_long(out, avro_take_long(in));
    } else if (type->kind == AVRO_KIND_DOUBLE) {
        avro_put_double(out, avro_take_double(in));
    } else if (type->kind == AVRO_KIND_STRING) {
        struct avro_span text = avro_take_string(in);
        avro_put_bytes(out, text.data, text.size);
    } else if (type->kind == AVRO_KIND_ARRAY) {
        recode_array(out, in, type->members[0].type);
    } else if (type->kind == AVRO_KIND_ENUM || type->kind == AVRO_KIND_UNION) {
        const struct avro_member *member = avro_take_member(in, type);
        avro_put_long(out, member - type->members);
        if (member->type)
            recode(out, in, member->type);
    } else {
        for (size_t i = 0; i < type->count; i++)
            recode(out, in, type->members[i].type);
    }
}

static void check_record(struct rng *rng, const struct event_schema *schema, avro_value_iface_t *class)
{
    avro_value_t value;
    avro_generic_value_new(class, &value);
    g_autoptr(json_t) expected = fill(rng, &value);
    size_t size;
    avro_value_sizeof(&value, &size);
    g_autofree char *bytes = g_malloc0(size);
    avro_writer_t writer = avro_writer_memory(bytes, (int64_t)size);
    assert_int_equal(avro_value_write(writer, &value), 0);
    avro_writer_free(writer);
    avro_value_decref(&value);

    g_autoptr(GString) out = g_string_new(NULL);
    assert_true(event_json_write(out, schema, (const uint8_t *)bytes, size, EVENT_JSON_ADAPTER, NULL));
    g_autoptr(json_t) decoded = json_loads(out->str, 0, NULL);
    if (!json_equal(decoded, expected))
        fail_msg("%s\ndecoded as %s\nnot as %s", schema->json, out->str, jw_dump(expected));

    struct avro_input in = avro_input_of(bytes, size);
    recode(g_string_truncate(out, 0), &in, schema->root);
    assert_int_equal(out->len, size);
    assert_memory_equal(out->str, bytes, size);
    assert_true(avro_check(schema, bytes, size, NULL));
    assert_false(avro_check(schema, bytes, rng_below(rng, size), NULL));
}

static void test_agrees_with_avro_c(void **state)
{
    for (uint64_t seed = 1; seed <= SCHEMAS; seed++) {
        struct rng rng = {seed};
        int names = 0;
        g_autoptr(json_t) json = random_record(&rng, 0, &names);
        g_autofree char *text = jw_dump(json);
        g_autoptr(EventSchema) ours = event_schema_parse(text, NULL);
        avro_schema_t theirs;
        assert_non_null(ours);
        assert_int_equal(avro_schema_from_json_length(text, strlen(text), &theirs), 0);
        avro_value_iface_t *class = avro_generic_class_from_schema(theirs);
        for (int i = 0; i < RECORDS_EACH; i++)
            check_record(&rng, ours, class);
        avro_value_iface_decref(class);
        avro_schema_decref(theirs);
    }
}

/* Single quotes stand for double ones. */
static struct event_schema *parse(const char *text, GError **error)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return event_schema_parse(json, error);
}

static void test_schema_id_is_the_one_salesforce_publishes(void **state)
{
    g_autoptr(EventSchema) schema =
        parse("{'type': 'record', 'name': 'Low_Ink__e', 'namespace': 'com.sforce.eventbus', 'fields': ["
              "{'name': 'CreatedDate', 'type': 'long', 'doc': 'CreatedDate:DateTime'},"
              "{'name': 'CreatedById', 'type': {'type': 'string'}},"
              "{'name': 'Printer_Model__c', 'type': ['null', 'string'], 'default': null},"
              "{'name': 'Serial_Number__c', 'type': ['null', 'string'], 'default': null},"
              "{'name': 'Ink_Percentage__c', 'type': ['null', 'double'], 'default': null}]}",
              NULL);
    assert_string_equal(schema->id, "5E5OtZj5_Gm6Vax9XMXH9A");
}

static void test_canonical_form_spells_out_names_and_defines_each_type_once(void **state)
{
    g_autoptr(EventSchema) schema = parse("{'type':'record','name':'A','namespace':'n','fields':["
                                          "{'name':'x','type':{'symbols':['S'],'type':'enum','name':'B'}},"
                                          "{'name':'y','type':{'items':'B','type':'array'}}]}",
                                          NULL);
    g_autoptr(GString) canonical = g_string_new(NULL);
    event_schema_write_canonical(canonical, schema);
    assert_string_equal(g_strdelimit(canonical->str, "\"", '\''),
                        "{'name':'n.A','type':'record','fields':["
                        "{'name':'x','type':{'name':'n.B','type':'enum','symbols':['S']}},"
                        "{'name':'y','type':{'type':'array','items':'n.B'}}]}");
}

static void test_unsafe_schemas_are_refused(void **state)
{
    static const struct {
        const char *field, *complaint;
    } cases[] = {
        {"{'name':'x','type':['null','A']}", "unknown, recursive or not supported: A"},
        {"{'name':'x','type':{'type':'array','items':'null'}}", "a null outside a union"},
        {"{'name':'x','type':{'type':'record','name':'B','fields':[]}}", "no members"},
        {"{'name':'<x>','type':'int'}", "without a valid name: <x>"},
        {"{'name':'x'}", "no type where one is needed"},
        {"{'name':", "a syntax error"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("{'type':'record','name':'A','fields':[%s]}", cases[i].field);
        g_autoptr(GError) error = NULL;
        assert_null(parse(text, &error));
        assert_contains(error->message, cases[i].complaint);
    }
}

static void test_broken_payloads_are_refused_with_their_cause(void **state)
{
    static const struct {
        const char *bytes;
        size_t size;
        const char *complaint;
    } cases[] = {
        {"\xfe\xff\xff\xff\xff\xff\xff\xff\x7f", 9, "ends too soon"},
        {"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x7f", 10, "more than 64 bits"},
        {"\x02\x04", 2, "out of range"},
        {"\x02\x02\x01", 3, "runs past the end"},
        {"\x02\x02\x02\xc3\x00", 5, "not UTF-8"},
        {"\x00\x00", 2, "left over"},
    };
    g_autoptr(EventSchema) schema = parse("{'type':'record','name':'A','fields':[{'name':'x','type':{'type':'"
                                          "array','items':['null','string']}}]}",
                                          NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) out = g_string_new("[");
        g_autoptr(GError) error = NULL;
        assert_false(event_json_write(out, schema, (const uint8_t *)cases[i].bytes, cases[i].size,
                                      EVENT_JSON_COMETD, &error));
        assert_string_equal(out->str, "[");
        assert_contains(error->message, cases[i].complaint);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_agrees_with_avro_c),
        cmocka_unit_test(test_schema_id_is_the_one_salesforce_publishes),
        cmocka_unit_test(test_canonical_form_spells_out_names_and_defines_each_type_once),
        cmocka_unit_test(test_unsafe_schemas_are_refused),
        cmocka_unit_test(test_broken_payloads_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
