/* A roll-up summary field. Its filter, a list of criteria, is rewritten as a formula. */
#include "sim/load/sfdx_project.h"

#include <string.h>

/* In a pattern, F stands for the field and V for one value. */
static const struct filter_operation {
    const char *name, *pattern;
    bool is_negated;
} operations[] = {
    {"equals", "F = V"},
    {"notEqual", "F = V", true},
    {"lessThan", "F < V"},
    {"greaterThan", "F > V"},
    {"lessOrEqual", "F <= V"},
    {"greaterOrEqual", "F >= V"},
    {"contains", "contains(F, V)"},
    {"notContain", "contains(F, V)", true},
    {"startsWith", "begins(F, V)"},
    {"includes", "includes(F, V)"},
    {"excludes", "includes(F, V)", true},
    {0},
};

/* "Line__c.Amount__c" gives "Amount__c". */
static const char *field_named(const struct node *xml, const char *key)
{
    const char *name = metadata_text(xml, key, ""), *dot = strchr(name, '.');
    return dot ? dot + 1 : name;
}

static bool is_text(const char *type)
{
    static const char *const others[] = {"number",   "integer", "currency", "percent",
                                         "checkbox", "date",    "dateTime", NULL};
    return !g_strv_contains(others, type);
}

/* Text is compared without case. A date is written as in the United States, or as ISO 8601 has it. */
static void write_value(GString *out, const char *type, const char *value)
{
    g_auto(GStrv) parts = g_strsplit_set(value, "/ ", 4);
    bool is_date = g_str_has_prefix(type, "date");
    if (!*value) {
        g_string_append(out, "NULL");
    } else if (g_str_equal(type, "checkbox")) {
        g_string_append(out,
                        g_ascii_strcasecmp(value, "true") == 0 || g_str_equal(value, "1") ? "TRUE" : "FALSE");
    } else if (is_date && g_strv_length(parts) == 3 && strchr(value, '/')) {
        g_string_append_printf(out, "%s(DATE(%s, %s, %s))", type[4] ? "DATETIMEVALUE" : "", parts[2],
                               parts[0], parts[1]);
    } else if (is_date || is_text(type)) {
        g_autoptr(GString) quoted = g_string_new(value);
        g_string_replace(quoted, "\\", "\\\\", 0);
        g_string_replace(quoted, "\"", "\\\"", 0);
        g_string_append_printf(out, "%s(\"%s\")",
                               !is_date  ? "LOWER"
                               : type[4] ? "DATETIMEVALUE"
                                         : "DATEVALUE",
                               quoted->str);
    } else {
        g_string_append_printf(out, g_str_equal(type, "percent") ? "%s / 100" : "%s", value);
    }
}

/* Several values of a text are separated by commas, and any of them will do. */
static void write_criterion(GString *out, const struct sfdx *sfdx, const char *child, const struct node *xml)
{
    const char *field = field_named(xml, "field"), *other = field_named(xml, "valueField");
    const char *type = sfdx_field_type(sfdx, child, field);
    bool compares_text = !type || is_text(type);
    const struct filter_operation *operation = operations;
    while (operation->name && !g_str_equal(operation->name, metadata_text(xml, "operation", "")))
        operation++;
    if (!operation->name || g_str_equal(field, "RecordTypeId")) {
        /* The compiler then names it as something that is not simulated. */
        g_string_append_printf(out, "FILTER_ON_%s()", field);
        return;
    }
    g_auto(GStrv) values = g_strsplit(metadata_text(xml, "value", " "), ",", compares_text ? -1 : 1);
    g_string_append(out, "IF(");
    for (char **value = values; *value; value++) {
        g_string_append(out, value == values ? "" : " || ");
        for (const char *c = operation->pattern; *c; c++) {
            if (*c == 'F' || (*c == 'V' && *other))
                g_string_append_printf(out, compares_text ? "LOWER(%s)" : "%s", *c == 'F' ? field : other);
            else if (*c == 'V')
                write_value(out, type ? type : "text", g_strstrip(*value));
            else
                g_string_append_c(out, *c);
        }
    }
    g_string_append(out, operation->is_negated ? ", FALSE, TRUE)" : ", TRUE, FALSE)");
}

void sfdx_add_roll_up(struct sfdx *sfdx, const struct sfdx_item *item)
{
    const struct node *xml = item->xml;
    const char *key = metadata_text(xml, "summaryForeignKey", "");
    if (!g_str_equal(metadata_text(xml, "type", ""), "Summary") ||
        !sfdx_field_type(sfdx, item->object, item->name) || g_str_has_suffix(item->object, "__e") ||
        !g_str_has_suffix(item->name, "__c"))
        return;
    struct node *field =
        sfdx_map(sfdx_map(sfdx_object(sfdx, item->object, xml), "fields", xml), item->name, xml);
    struct node *roll_up = sfdx_map(field, "rollUp", xml);
    g_autofree char *child = g_strndup(key, strcspn(key, "."));
    g_autofree char *function = g_ascii_strdown(metadata_text(xml, "summaryOperation", "count"), -1);
    sfdx_put(roll_up, "object", child, xml);
    sfdx_put(roll_up, "lookup", field_named(xml, "summaryForeignKey"), xml);
    sfdx_put(roll_up, "function", function, xml);
    if (!g_str_equal(function, "count"))
        sfdx_put(roll_up, "field", field_named(xml, "summarizedField"), xml);
    g_autoptr(GString) where = g_string_new(NULL);
    node_foreach (node_get(xml, "summaryFilterItems"), entry)
        write_criterion(g_string_append(where, where->len ? " && " : ""), sfdx, child, entry->value);
    if (where->len)
        sfdx_put(roll_up, "where", where->str, xml);
}
