#include "wire/change_header.h"

#include <string.h>

const char *const header_field_names[HEADER_FIELD_COUNT] = {
    "entityName",      "recordIds",    "changeType", "changeOrigin", "transactionKey", "sequenceNumber",
    "commitTimestamp", "commitNumber", "commitUser", "nulledFields", "diffFields",     "changedFields",
};

static bool is_string_array(const struct avro_type *type)
{
    return type->kind == AVRO_KIND_ARRAY && type->members[0].type->kind == AVRO_KIND_STRING;
}

bool change_header_fits(const struct avro_type *type)
{
    if (type->kind != AVRO_KIND_RECORD || type->count != HEADER_FIELD_COUNT)
        return false;
    for (size_t i = 0; i < HEADER_FIELD_COUNT; i++) {
        if (!g_str_equal(type->members[i].name, header_field_names[i]))
            return false;
        if (i >= HEADER_NULLED_FIELDS && !is_string_array(type->members[i].type))
            return false;
    }
    return type->members[HEADER_ENTITY_NAME].type->kind == AVRO_KIND_STRING;
}

/* A bitmap is "0x" and the fewest whole bytes in upper-case hex, the most significant first. */
struct bitmap {
    uint8_t bytes[EVENT_SCHEMA_MAX_FIELDS / 8];
    size_t size;
};

/* Bits are set in rising order. */
static void bitmap_set(struct bitmap *bitmap, size_t bit)
{
    while (bitmap->size <= bit / 8)
        bitmap->bytes[bitmap->size++] = 0;
    bitmap->bytes[bit / 8] |= 1U << bit % 8;
}

static void bitmap_put(GString *out, const char *prefix, const struct bitmap *bitmap)
{
    static const char digits[] = "0123456789ABCDEF";
    avro_put_long(out, (int64_t)(strlen(prefix) + 2 * bitmap->size));
    g_string_append(out, prefix);
    for (size_t i = bitmap->size; i-- > 0;) {
        g_string_append_c(out, digits[bitmap->bytes[i] >> 4]);
        g_string_append_c(out, digits[bitmap->bytes[i] & 0xf]);
    }
}

static void put_members(GString *out, size_t field, field_marks marks)
{
    struct bitmap members = {.size = 0};
    for (size_t i = 0; i < MARK_MAX_MEMBERS; i++)
        if (marks & mark_member(i))
            bitmap_set(&members, i);
    char prefix[32];
    g_snprintf(prefix, sizeof prefix, "%zu-0x", field);
    bitmap_put(out, prefix, &members);
}

void field_marks_put(GString *out, const field_marks *marks, size_t count)
{
    struct bitmap fields;
    fields.size = 0;
    int64_t compounds = 0;
    for (size_t i = field_marks_next(marks, count, 0); i < count; i = field_marks_next(marks, count, i + 1)) {
        if (marks[i] & MARK_FIELD)
            bitmap_set(&fields, i);
        compounds += marks[i] > MARK_FIELD;
    }

    if (fields.size || compounds)
        avro_put_long(out, (fields.size > 0) + compounds);
    if (fields.size)
        bitmap_put(out, "0x", &fields);
    for (size_t i = 0; compounds && i < count; i++)
        if (marks[i] > MARK_FIELD)
            put_members(out, i, marks[i]);
    avro_put_long(out, 0);
}

/* Marks the fields that "0x..." names, or with `of_members` the members of the one field `*marks`. */
static bool read_bitmap(const char *text, size_t size, size_t limit, bool of_members, field_marks *marks)
{
    if (size <= 2 || text[0] != '0' || text[1] != 'x')
        return false;
    for (size_t place = 0; place < size - 2; place++) {
        int digit = g_ascii_xdigit_value(text[size - 1 - place]);
        if (digit < 0)
            return false;
        for (size_t bit = 4 * place; digit; bit++, digit >>= 1) {
            if (bit >= limit)
                return false;
            if (digit & 1)
                marks[of_members ? 0 : bit] |= of_members ? mark_member(bit) : MARK_FIELD;
        }
    }
    return true;
}

static bool read_entry(struct avro_span entry, const struct avro_type *root, field_marks *marks)
{
    const char *dash = memchr(entry.data, '-', entry.size);
    if (!dash)
        return read_bitmap(entry.data, entry.size, root->count, false, marks);

    size_t field = 0;
    for (const char *at = entry.data; at < dash; at++) {
        field = field * 10 + (size_t)(*at - '0');
        if (!g_ascii_isdigit(*at) || field >= root->count)
            return false;
    }
    const struct avro_type *compound = avro_type_record(root->members[field].type);
    size_t rest = entry.size - (size_t)(dash + 1 - entry.data);
    return field > 0 && compound &&
           read_bitmap(dash + 1, rest, MIN(compound->count, MARK_MAX_MEMBERS), true, &marks[field]);
}

void field_marks_take(struct avro_input *in, const struct avro_type *root, field_marks *marks)
{
    memset(marks, 0, root->count * sizeof *marks);
    for (uint64_t left = 0; avro_take_item(in, &left);)
        if (!read_entry(avro_take_bytes(in), root, marks))
            avro_input_fail(in, "a list of fields in the header is not a bitmap of the schema's fields");
}
