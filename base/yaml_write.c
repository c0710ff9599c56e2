/* Lays YAML out as a person would. libfyaml's emitter cannot choose flow style by width, and would not keep
 * a plain scalar such as 42 apart from a quoted one. */
#include "base/yaml.h"

enum { WIDTH = 110 };

static bool reads_back_plain(const struct node *scalar)
{
    const char *text = scalar->text;
    size_t length = strlen(text);
    double number;
    bool truth;

    bool reads_as_null = length == 0 || g_ascii_strcasecmp(text, "null") == 0;
    bool reads_as_key = g_str_has_suffix(text, ":") || strstr(text, ": ");
    if (reads_as_null || reads_as_key || g_str_has_suffix(text, " ") || g_str_has_prefix(text, "..."))
        return false;
    if (node_as_number(scalar, &number) || node_as_boolean(scalar, &truth))
        return !scalar->quoted;
    if (!g_ascii_isalnum(text[0]) && !strchr("/$+_(", text[0]))
        return false;
    for (const char *c = text; *c; c++)
        if (!g_ascii_isalnum(*c) && !strchr(" /$+-_.:@=()<>!*';", *c))
            return false;
    return true;
}

static void write_quoted(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        gunichar letter = g_utf8_get_char(c);
        if (letter == '"' || letter == '\\')
            g_string_append_printf(out, "\\%c", (char)letter);
        else if (letter == '\n')
            g_string_append(out, "\\n");
        else if (letter == ' ' || g_unichar_isgraph(letter))
            g_string_append_unichar(out, letter);
        else
            g_string_append_printf(out, letter > 0xFFFF ? "\\U%08X" : "\\u%04X", letter);
    }
    g_string_append_c(out, '"');
}

/* Gives up, with false, once `out` is longer than `limit`. */
static bool write_flow(GString *out, const struct node *node, size_t limit)
{
    if (node_is(node, NODE_NULL)) {
        g_string_append(out, "null");
    } else if (node->kind == NODE_SCALAR) {
        if (reads_back_plain(node))
            g_string_append(out, node->text);
        else
            write_quoted(out, node->text);
    } else {
        g_string_append_c(out, node->kind == NODE_MAP ? '{' : '[');
        node_foreach (node, entry) {
            if (entry != node->entries)
                g_string_append(out, ", ");
            if (entry->key) {
                write_flow(out, entry->key, limit);
                g_string_append(out, ": ");
            }
            if (!write_flow(out, entry->value, limit))
                return false;
        }
        g_string_append_c(out, node->kind == NODE_MAP ? '}' : ']');
    }
    return out->len <= limit;
}

static bool is_list_of_mappings(const struct node *node)
{
    return node_is(node, NODE_LIST) && node_is(node_at(node, 0), NODE_MAP);
}

/* Finishes the line with the value, if it belongs on one line. */
static bool write_inline(GString *out, const struct node *node, size_t line_start)
{
    size_t start = out->len;
    if (!is_list_of_mappings(node) && (write_flow(out, node, line_start + WIDTH) || node_count(node) == 0)) {
        g_string_append_c(out, '\n');
        return true;
    }
    g_string_truncate(out, start);
    return false;
}

/* With `continued`, the first entry goes on the line of a dash that is already written. */
static void write_block(GString *out, const struct node *node, int indent, bool continued)
{
    node_foreach (node, entry) {
        if (!continued || entry != node->entries)
            g_string_append_printf(out, "%*s", indent, "");
        size_t line_start = out->len - (size_t)indent;

        if (entry->key) {
            write_flow(out, entry->key, 0);
            g_string_append(out, ": ");
            if (!write_inline(out, entry->value, line_start)) {
                out->str[out->len - 1] = '\n';
                write_block(out, entry->value, indent + 2, false);
            }
        } else {
            g_string_append(out, "- ");
            bool mapping = node_is(entry->value, NODE_MAP) && entry->value->count > 0;
            if (mapping || !write_inline(out, entry->value, line_start))
                write_block(out, entry->value, indent + 2, true);
        }
    }
}

void yaml_write(GString *out, const struct node *node)
{
    if (node_count(node) > 0)
        write_block(out, node, 0, false);
    else
        write_inline(out, node, out->len);
}
