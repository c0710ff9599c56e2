/* The input is a file of captured messages. Whatever is read must give a scenario. */
#include "base/yaml.h"
#include "conformance/import/envelope.h"
#include "conformance/import/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    g_autoptr(GPtrArray) captures = capture_list_new();
    g_autoptr(Remarks) remarks = remarks_new();
    struct envelope_search search = {.captures = captures, .remarks = remarks};
    if (!envelope_search_text(&search, "fuzz.json", text, NULL))
        return 0;
    g_autoptr(Node) scenario =
        import_scenario(captures, &(struct import_options){.masked = size % 2}, remarks, NULL);
    g_autoptr(GString) yaml = g_string_new(NULL);
    g_assert(scenario);
    yaml_write(yaml, scenario);
    return 0;
}
