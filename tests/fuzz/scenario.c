/* The input is a scenario file. It is loaded and rehearsed, as by `orgsim check`. */
#include "base/yaml.h"
#include "conformance/steps/rehearse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Node) document =
        yaml_parse("/nonexistent/fuzz.yaml", size ? (const char *)data : "", size, NULL);
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    g_autoptr(GError) error = NULL;
    bool ok = document && scenario_add(scenarios, "fuzz.yaml", document, &error) &&
              rehearse_scenarios(scenarios, &builtin_subject, &(struct builtin_config){0}, NULL, &error);
    g_assert(!document || ok == (error == NULL));
    return 0;
}
