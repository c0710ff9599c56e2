#include "sim/api/query/plans.h"

#include "base/loop.h"

#include <string.h>

enum { MAX_PLANS = 64, MAX_TEXT_BYTES = 64 * 1024 /* of all their queries */ };

struct plans {
    struct api_org *org;
    GHashTable *by_text; /* of struct kept_plan, each of which lives in its tree */
    size_t text_bytes;
};

struct kept_plan {
    struct soql_tree *tree;
    struct soql_caller caller;
    unsigned generation; /* of the metadata */
    const struct soql_plan *plan;
};

static void kept_plan_free(void *kept)
{
    soql_tree_free(((struct kept_plan *)kept)->tree);
}

struct plans *plans_new(struct api_org *org)
{
    struct plans *plans = g_new(struct plans, 1);
    *plans = (struct plans){org, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, kept_plan_free)};
    return plans;
}

void plans_free(struct plans *plans)
{
    g_hash_table_unref(plans->by_text);
    g_free(plans);
}

void plans_forget(struct plans *plans)
{
    g_hash_table_remove_all(plans->by_text);
    plans->text_bytes = 0;
}

static bool still_serves(const struct kept_plan *kept, const struct soql_caller *caller, unsigned generation)
{
    return !kept->plan->dated && kept->generation == generation && kept->caller.user == caller->user &&
           kept->caller.version == caller->version && kept->caller.with_deleted == caller->with_deleted;
}

const struct soql_plan *plans_get(struct plans *plans, const char *text, const struct soql_caller *caller,
                                  GError **error)
{
    unsigned generation = meta_generation(plans->org->meta);
    struct kept_plan *kept = g_hash_table_lookup(plans->by_text, text);
    if (kept && still_serves(kept, caller, generation))
        return kept->plan;

    g_autoptr(soql_tree) tree = soql_parse(text, error);
    const struct soql_plan *plan =
        tree ? soql_compile(plans->org->meta, plans->org->auth, loop_calendar_ms(plans->org->env.loop), tree,
                            caller, error)
             : NULL;
    if (!plan)
        return NULL;
    if (g_hash_table_size(plans->by_text) == MAX_PLANS || plans->text_bytes > MAX_TEXT_BYTES)
        plans_forget(plans);
    plans->text_bytes += strlen(text);
    kept = soql_tree_allocate(tree, sizeof *kept);
    *kept = (struct kept_plan){g_steal_pointer(&tree), *caller, generation, plan};
    g_hash_table_replace(plans->by_text, kept->tree->text, kept);
    return plan;
}
