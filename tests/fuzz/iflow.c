/* The input is the diagram of an iFlow, and also its parameters. It is translated and checked. */
#include "base/text.h"
#include "sender/flow_file.h"

#include "base/node.h"

#include <glib/gstdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* One name serves every input, since the names of files are interned and never freed. */
    static char *folder;
    if (!folder)
        folder = g_dir_make_tmp("orgsim-fuzz-XXXXXX", NULL);
    g_autofree char *resources = g_build_filename(folder, "src/main/resources", NULL);
    g_autofree char *diagram = g_build_filename(resources, "flow.iflw", NULL);
    g_autofree char *parameters = g_build_filename(resources, "parameters.prop", NULL);
    if (!text_save(diagram, (const char *)data, size, NULL) ||
        !text_save(parameters, (const char *)data, size, NULL))
        abort();

    g_autoptr(Node) flow = node_new_scalar(folder, true, NULL);
    g_autoptr(GError) error = NULL;
    flow_plan_free(flow_file_load(flow, &error));

    g_unlink(diagram);
    g_unlink(parameters);
    while (g_rmdir(resources) == 0 && !g_str_equal(resources, folder))
        *strrchr(resources, '/') = '\0';
    return 0;
}
