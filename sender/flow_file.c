#include "sender/flow_file.h"

#include "base/extends.h"
#include "base/json_text.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sender/flow/plan.h"
#include "sender/iflow/iflow.h"

#define BUNDLED_FLOWS "fixtures/flows"

static struct node *load_bundled(const char *name, GError **error)
{
    g_autofree char *relative = g_strdup_printf(BUNDLED_FLOWS "/%s.yaml", name);
    g_autofree char *path = text_bundled_path(relative);
    return yaml_load(path, error);
}

static struct node *name_iflow(const struct node *path)
{
    struct node *flow = node_new(NODE_MAP, path);
    node_put(flow, "iflow", node_ref(path));
    return flow;
}

static struct node *load_named(const struct node *name, void *unused, GError **error)
{
    if (strpbrk(name->text, "./")) {
        g_autofree char *path = node_path(name, error);
        if (path && iflow_is_export(path))
            return name_iflow(name);
        if (path && g_file_test(path, G_FILE_TEST_EXISTS))
            return yaml_load(path, error);
        if (path)
            node_fail(name, error, "there is no flow file %s", path);
        return NULL;
    }
    g_auto(GStrv) bundled = text_bundled_names(BUNDLED_FLOWS);
    if (g_strv_contains((const char *const *)bundled, name->text))
        return load_bundled(name->text, error);
    node_fail_unknown(name, error, "flow", name->text, (const char *const *)bundled);
    return NULL;
}

static struct node *resolve(const struct node *value, GError **error)
{
    static const struct extends_format flows = {.files = "flows", .read = load_named, .merge = node_merge};
    if (node_is(value, NODE_NULL))
        return load_bundled("forward", error);
    g_autoptr(Node) own = node_is(value, NODE_SCALAR) ? load_named(value, NULL, error) : node_ref(value);
    return own ? extends_resolve(&flows, own, error) : NULL;
}

struct node *flow_file_read(const struct node *value, GError **error)
{
    g_autoptr(Node) written = resolve(value, error);
    return written ? flow_spell(written, error) : NULL;
}

static bool is_iflow(const struct node *written)
{
    return node_is(written, NODE_MAP) && !node_is(node_get(written, "iflow"), NODE_NULL);
}

static struct iflow *translate(const struct node *written, GError **error)
{
    return shape_check(&flow_shape, written, error) ? iflow_translate(written, error) : NULL;
}

/* The flow's own keys go over the iFlow's, as over a flow that it extends. */
static struct flow_plan *load_iflow(const struct node *written, GError **error)
{
    g_autoptr(Iflow) iflow = translate(written, error);
    if (!iflow || !iflow_check_whole(iflow, node_get(written, "iflow"), error))
        return NULL;
    g_autoptr(Node) merged = node_merge(iflow->flow, written);
    g_autoptr(Node) root = flow_spell(merged, error);
    struct flow_plan *plan = root ? flow_plan_new(root, error) : NULL;
    if (plan)
        plan->iflow_report = json_incref(iflow->report);
    return plan;
}

struct flow_plan *flow_file_load(const struct node *value, GError **error)
{
    g_autoptr(Node) written = flow_file_read(value, error);
    if (!written)
        return NULL;
    if (is_iflow(written))
        return load_iflow(written, error);
    const struct node *stray = node_key(written, node_get(written, "stubs") ? "stubs" : "parameters");
    if (!stray)
        return flow_plan_new(written, error);
    node_fail(stray, error, "`%s` needs `iflow`", stray->text);
    return NULL;
}

struct node *flow_file_merge_sender(const struct node *flow, const struct node *own,
                                    const struct node *credentials, GError **error)
{
    bool is_bundled = node_is(flow, NODE_NULL) || (flow->kind == NODE_SCALAR && !strpbrk(flow->text, "./"));
    /* A mistake in any other flow is for flow_file_load() to find. */
    g_autoptr(Node) written = is_bundled ? NULL : flow_file_read(flow, NULL);
    if (!is_iflow(written))
        return node_ref(own);
    g_autoptr(Iflow) iflow = translate(written, error);
    return iflow ? iflow_merge_sender(iflow, own, credentials, error) : NULL;
}

void flow_file_warn(const struct flow_plan *plan, json_t *warnings)
{
    const json_t *report = plan->iflow_report;
    const json_t *names = json_object_get(report, "notUnderstood");
    for (size_t i = 0; i < json_array_size(names); i++) {
        g_autofree char *text =
            g_strdup_printf("the iFlow \"%s\" runs without this, which orgsim did not understand: %s",
                            json_text(report, "name"), json_string_value(json_array_get(names, i)));
        json_object_set_new(warnings, text, json_true());
    }
}
