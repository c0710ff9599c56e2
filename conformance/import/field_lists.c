#include "conformance/import/field_lists.h"

#include "base/json_text.h"
#include "conformance/import/printed.h"
#include "conformance/import/values.h"
#include "wire/change_header.h"

enum { BITS_IN_DIGIT = 4 };

static void add_words(json_t *list, const json_t *value)
{
    g_auto(GStrv) words =
        g_strsplit_set(json_is_string(value) ? json_string_value(value) : "", "[],; '\"", -1);
    for (char **word = words; *word; word++)
        if (**word)
            json_array_append_new(list, json_string(*word));
}

/* A new array of texts, or NULL if the list was not captured. */
static json_t *read_list(const json_t *value)
{
    if (!value || g_strcmp0(json_string_value(value), PRINTED_OMITTED) == 0)
        return NULL;
    json_t *list = json_array();
    add_words(list, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        add_words(list, json_array_get(value, i));
    return list;
}

static bool has_bitmaps(const json_t *list)
{
    const char *first = json_string_value(json_array_get(list, 0));
    return first && g_ascii_isdigit(*first);
}

static void *member_at(json_t *object, size_t index)
{
    void *at = json_object_iter(object);
    while (at && index-- > 0)
        at = json_object_iter_next(object, at);
    return at;
}

/* Appends the keys of `object` whose bits are set in `hex`. False if one of them is past its end. */
static bool name_bits(json_t *names, const char *hex, json_t *object, const char *compound)
{
    size_t digits = strlen(hex);
    void *at = json_object_iter(object);
    for (size_t bit = 0; bit < digits * BITS_IN_DIGIT; bit++, at = json_object_iter_next(object, at)) {
        int digit = g_ascii_xdigit_value(hex[digits - 1 - bit / BITS_IN_DIGIT]);
        if (digit >= 0 && !(digit >> bit % BITS_IN_DIGIT & 1))
            continue;
        if (digit < 0 || !at)
            return false;
        const char *key = json_object_iter_key(at);
        json_array_append_new(names, compound ? json_sprintf("%s.%s", compound, key) : json_string(key));
    }
    return true;
}

/* "0x06" counts the payload's fields, and "4-0x06" the members of its fifth. Gives a new array, or NULL. */
static json_t *name_bitmaps(const json_t *bitmaps, json_t *payload)
{
    g_autoptr(json_t) names = json_array();
    for (size_t i = 0; i < json_array_size(bitmaps); i++) {
        const char *text = json_string_value(json_array_get(bitmaps, i)), *hex = strstr(text, "0x");
        void *compound = hex && hex != text ? member_at(payload, g_ascii_strtoull(text, NULL, 10)) : NULL;
        if (!hex || (hex != text && !compound))
            return NULL;
        if (!name_bits(names, hex + 2, compound ? json_object_iter_value(compound) : payload,
                       json_object_iter_key(compound)))
            return NULL;
    }
    return g_steal_pointer(&names);
}

static json_t *value_at(json_t *fields, const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, ".", 2);
    json_t *value = json_object_get(fields, parts[0]);
    return parts[1] && !json_is_null(value) ? json_object_get(value, parts[1]) : value;
}

/* Bitmaps count the fields of a schema that was not captured. A payload that has all of them in their order
 * stands in for it, and then exactly the nulled ones among the changed fields are null. */
static bool agrees(json_t *const names[LIST_COUNT], json_t *payload)
{
    const char *first_key = json_object_iter_key(json_object_iter(payload));
    for (size_t list = 0; list < LIST_COUNT; list++) {
        if (!names[list])
            return false;
        for (size_t i = 0; i < json_array_size(names[list]); i++) {
            const char *path = json_string_value(json_array_get(names[list], i));
            bool is_null = !*path || json_is_null(value_at(payload, path));
            if (strcmp(path, first_key) == 0 || is_null != json_lists(names[LIST_NULLED], path))
                return false;
        }
    }
    return values_key_is(first_key, "ChangeEventHeader");
}

/* Where the bitmaps cannot be read, the lists are left to follow from the values. */
static void replace_bitmaps(struct capture *capture, json_t *payload, struct remarks *remarks)
{
    const char *const *keys = header_field_names + HEADER_NULLED_FIELDS;
    json_t *names[LIST_COUNT];
    bool any = false;
    for (size_t list = 0; list < LIST_COUNT; list++) {
        json_t *given = json_object_get(capture->header, keys[list]);
        any |= has_bitmaps(given);
        names[list] = has_bitmaps(given) ? name_bitmaps(given, payload)
                      : given            ? json_incref(given)
                                         : json_array();
    }
    bool readable = any && agrees(names, payload);
    for (size_t list = 0; list < LIST_COUNT; list++) {
        g_autoptr(json_t) named = names[list];
        if (!has_bitmaps(json_object_get(capture->header, keys[list])))
            continue;
        if (readable) {
            json_object_set(capture->header, keys[list], named);
            continue;
        }
        remarks_add(remarks, capture->place, "%s, as its bitmap does not fit the payload's fields",
                    list == LIST_CHANGED  ? "Took the fields with values for changedFields"
                    : list == LIST_NULLED ? "Left out the clears in nulledFields"
                                          : "Left out diffFields");
        if (list == LIST_CHANGED)
            json_object_del(capture->header, keys[list]);
        else
            json_object_set_new(capture->header, keys[list], json_array());
    }
}

/* Avro has a null for each field that did not change, and most of its clients show them all. */
static void drop_untouched(json_t *fields, const json_t *cleared, const char *compound)
{
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (fields, next, name, value) {
        g_autofree char *path = compound ? g_strjoin(".", compound, name, NULL) : g_strdup(name);
        if (!compound)
            drop_untouched(value, cleared, name);
        bool is_empty = json_is_object(value) && json_object_size(value) == 0;
        if (is_empty || (json_is_null(value) && !json_lists(cleared, path)))
            json_object_del(fields, name);
    }
}

void field_lists_read(struct capture *capture, json_t *header, json_t *payload, struct remarks *remarks)
{
    static const char *const keys[] = {"recordIds", "changedFields", "nulledFields", "diffFields", NULL};
    for (const char *const *key = keys; *key; key++) {
        json_t *list = read_list(values_get(header, *key));
        /* XML does not show an empty list. */
        if (!list && capture->xml && strcmp(*key, "changedFields") == 0)
            list = json_array();
        if (list)
            json_object_set_new(capture->header, *key, list);
        else if (values_get(header, *key))
            remarks_add(remarks, capture->place, "The logger did not print %s", *key);
    }
    /* Connectors split an event by record, and name each one's ID in a place of their own. */
    const json_t *own_id =
        values_get(header, "recordId") ? values_get(header, "recordId") : json_object_get(payload, "Id");
    if (json_array_size(json_object_get(capture->header, "recordIds")) == 0 && json_is_string(own_id))
        json_object_set_new(capture->header, "recordIds", read_list(own_id));
    replace_bitmaps(capture, payload, remarks);
    if (values_get(header, "nulledFields"))
        drop_untouched(capture->values, json_object_get(capture->header, "nulledFields"), NULL);
}
