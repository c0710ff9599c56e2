/* The input is a YAML document. Its placeholders are filled in from itself, it is used as a pattern, and it
 * must read back the same after it has been written. */
#include "base/template.h"
#include "base/jw.h"
#include "base/match.h"
#include "base/yaml.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool look_up(const char *name, const struct node *at, GString *out, void *root, GError **error)
{
    const char *value = json_string_value(template_path(root, name));
    g_string_append(out, value ? value : name);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Node) document = yaml_parse("input", size ? (const char *)data : "", size, NULL);
    if (!document)
        return 0;
    g_autoptr(json_t) json = node_to_json(document);
    g_autoptr(Node) filled = template_expand_tree(document, look_up, json, NULL);
    g_autoptr(GString) why = g_string_new(NULL), text = g_string_new(NULL);
    if (filled && match_check(filled, NULL))
        g_assert(match(filled, json, why) == (why->len == 0));

    yaml_write(text, document);
    g_autoptr(Node) again = yaml_parse("output", text->str, text->len, NULL);
    g_autoptr(json_t) json_again = node_to_json(again);
    g_assert(again && json_equal(json, json_again));
    return 0;
}
