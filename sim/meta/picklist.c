#include "sim/meta/picklist.h"

const char *picklist_find(const struct field *field, const char *text, size_t length)
{
    const char *similar = NULL;
    for (const char *const *value = field->values; value && *value; value++) {
        if (g_ascii_strncasecmp(*value, text, length) != 0 || (*value)[length])
            continue;
        if (memcmp(*value, text, length) == 0)
            return *value;
        similar = similar ? similar : *value;
    }
    return similar;
}

const char *picklist_label(const char *const *value_labels, const char *value)
{
    for (const char *const *pair = value_labels; pair && *pair; pair += 2)
        if (g_str_equal(pair[0], value))
            return pair[1];
    return value;
}

static char **split(const char *selection, bool is_multiple)
{
    char **chosen = g_strsplit(selection, ";", is_multiple ? -1 : 1);
    for (char **value = chosen; *value; value++)
        g_strstrip(*value);
    return chosen;
}

static void choose(GString *selection, const char *value)
{
    g_string_append(selection->len ? g_string_append_c(selection, ';') : selection, value);
}

char *picklist_to_labels(const char *const *value_labels, const char *selection, bool is_multiple)
{
    GString *labels = g_string_new(NULL);
    g_auto(GStrv) chosen = split(selection, is_multiple);
    for (char **value = chosen; *value; value++)
        choose(labels, picklist_label(value_labels, *value));
    return g_string_free(labels, false);
}

/* A text that is one entry's value and another's label means the value. */
static const char *value_of(const struct field *field, const char *text)
{
    if (field->values && g_strv_contains(field->values, text))
        return text;
    for (const char *const *pair = field->value_labels; pair && *pair; pair += 2)
        if (g_str_equal(pair[1], text))
            return pair[0];
    return text;
}

char *picklist_from_labels(const struct field *field, const char *text)
{
    GString *selection = g_string_new(NULL);
    g_auto(GStrv) chosen = split(text, field->type == FIELD_MULTI_PICKLIST);
    for (char **label = chosen; *label; label++)
        choose(selection, value_of(field, *label));
    return g_string_free(selection, false);
}

char *picklist_sort_selection(const struct field *field, const char *selection)
{
    g_auto(GStrv) chosen = split(selection, true);
    g_autoptr(GHashTable) unplaced = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **value = chosen; *value; value++) {
        const char *listed = picklist_find(field, *value, strlen(*value));
        if (**value)
            g_hash_table_add(unplaced, listed ? (char *)listed : *value);
    }
    GString *sorted = g_string_new(NULL);
    const char *const *orders[] = {field->values, (const char *const *)chosen};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        for (const char *const *value = orders[i]; value && *value; value++)
            if (g_hash_table_remove(unplaced, *value))
                choose(sorted, *value);
    return g_string_free(sorted, false);
}
