/* The fault points and the errors as Markdown tables, for the reference page. */
#include "sim/faults/faults.h"

static const char *const point_docs[] = {
#define X(id, name, transport, doc) doc,
    FAULT_POINTS(X)
#undef X
};

static const char *const family_names[] = {
    [SF_FAMILY_REST] = "REST",     [SF_FAMILY_PAGE] = "HTTP",    [SF_FAMILY_OAUTH] = "OAuth",
    [SF_FAMILY_BAYEUX] = "CometD", [SF_FAMILY_GRPC] = "Pub/Sub",
};

void faults_write_reference(GString *out)
{
    g_string_append(out, "\n## Fault points\n\n| Point | What passes there |\n|---|---|\n");
    for (enum fault_point point = 0; point < POINT_COUNT; point++)
        g_string_append_printf(out, "| `%s` | %s |\n", fault_point_name(point), point_docs[point]);
    g_string_append(out, "\n## Errors\n\n| Name | API | Status | Text |\n|---|---|---|---|\n");
    for (enum sf_code code = SF_OK + 1; code < SF_CODE_COUNT; code++) {
        const struct sf_row *row = sf_row(code);
        g_string_append_printf(out, "| `%s` | %s | %d | `%s` |\n", row->name, family_names[row->family],
                               row->status, row->text);
    }
}
