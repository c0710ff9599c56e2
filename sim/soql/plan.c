/* Puts the clauses of a query together. FROM is written last, when every path has made its join. */
#include "sim/soql/plan.h"

#include "base/jw.h"
#include "sim/org.h"
#include "sim/records/records.h"
#include "sim/soql/selection.h"
#include "sim/soql/where.h"

enum { MAX_OFFSET = 2000, MAX_CHILD_DEPTH = 4 };

/* How the rows of a child sub-query hang from their parent. All zero for the query itself. */
struct descent {
    const struct field *lookup;
    int depth;
};

static struct soql_plan *compile(struct soql_compiler *compiler, const struct soql_select *select,
                                 const struct object *object, struct descent descent);

static bool is_aggregated(const struct soql_select *select)
{
    for (const struct soql_item *item = select->items; item; item = item->next)
        if (soql_is_aggregate(item->term.function))
            return true;
    return select->group_by != NULL;
}

static bool counts_only(const struct soql_select *select)
{
    const struct soql_item *item = select->items;
    return item->term.function == SOQL_COUNT && !item->term.path && !item->next && !select->group_by;
}

static bool select_children(struct soql_selection *selection, const struct soql_item *item, int depth)
{
    struct soql_scope *scope = selection->scope;
    struct soql_compiler *compiler = scope->compiler;
    const struct soql_select *select = item->subselect;
    const char *dot = strrchr(select->object, '.');
    const char *name = dot ? dot + 1 : select->object;
    const struct object *child = NULL;
    const struct field *lookup =
        meta_child_relationship(compiler->org->meta, scope->table.object, name, &child);
    if (!lookup || !soql_may_read(compiler, child, lookup))
        return soql_fail_no_relationship(compiler->error, compiler->tree->text, select->object_at, name,
                                         "FROM part of query call");
    if (is_aggregated(select) || is_aggregated(scope->select))
        return soql_refuse(scope, SF_MALFORMED_QUERY, select->object_at,
                           "only root queries without sub-queries support aggregate expressions");
    if (depth > MAX_CHILD_DEPTH)
        return soql_refuse(scope, SF_MALFORMED_QUERY, select->object_at,
                           "SOQL statements cannot query aggregate relationships more than 5 levels deep");
    struct soql_plan *children = compile(compiler, select, child, (struct descent){lookup, depth});
    return children && soql_select_children(selection, item, lookup, children);
}

static bool write_selection(struct soql_scope *scope, GString *sql, struct soql_plan *plan, int depth)
{
    if (plan->counts_only) {
        g_string_append(sql, "SELECT count(*) FROM (SELECT 1");
        return true;
    }
    g_string_append(sql, "SELECT ");
    struct soql_selection selection = {scope, sql};
    soql_selection_begin(&selection, &plan->record, is_aggregated(scope->select));
    for (const struct soql_item *item = scope->select->items; item; item = item->next)
        if (!(item->subselect ? select_children(&selection, item, depth + 1)
                              : soql_select_term(&selection, item)))
            return false;
    return true;
}

static void write_parent_filter(struct soql_scope *scope, GString *sql, const struct field *lookup)
{
    soql_need(scope->compiler, scope->table.object, lookup);
    g_string_append(sql, " AND ");
    soql_write_column(sql, &scope->table, lookup->name);
    g_string_append_c(sql, '=');
    soql_write_parameter(scope, sql, (struct value){VALUE_NULL});
}

/* Appends the terms of GROUP BY, each followed by `suffix`. */
static bool write_groups(struct soql_scope *scope, GString *sql, const char *suffix)
{
    for (const struct soql_item *item = scope->select->group_by; item; item = item->next) {
        struct soql_operand operand = {0};
        if (!soql_resolve_comparable(scope, &item->term, "grouped", &operand))
            return false;
        if (soql_is_aggregate(operand.function))
            return soql_refuse(scope, SF_MALFORMED_QUERY, item->term.at,
                               "Invalid aggregate function in GROUP BY");
        soql_write_operand(sql, &operand);
        g_string_append(sql, suffix);
        g_string_append(sql, item->next ? "," : "");
    }
    return true;
}

static bool write_grouping(struct soql_scope *scope, GString *sql)
{
    if (!scope->select->group_by)
        return true;
    g_string_append(sql, " GROUP BY ");
    return write_groups(scope, sql, "") && soql_write_having(scope, sql);
}

static bool write_sort_key(struct soql_scope *scope, GString *sql, const struct soql_item *item)
{
    const struct soql_select *select = scope->select;
    struct soql_operand operand = {0};
    if (!soql_resolve_comparable(scope, &item->term, "sorted", &operand))
        return false;
    if (is_aggregated(select) && !counts_only(select)) {
        if (!soql_require_grouped(scope, &item->term, &operand))
            return false;
    } else if (soql_is_aggregate(operand.function)) {
        return soql_refuse(scope, SF_MALFORMED_QUERY, item->term.at,
                           "Invalid aggregate function in ORDER BY");
    } else if (item == select->order_by && !operand.table->child) {
        soql_want_index(scope, &operand);
    }
    soql_write_operand(sql, &operand);
    g_string_append(sql, item->descending ? " DESC" : "");
    /* SQLite reads straight down an index only for its own order of nulls, so say nothing where none can be.
     */
    if (operand.field->flags & FIELD_SYSTEM && !operand.table->child)
        g_string_append_c(sql, ',');
    else
        g_string_append(sql, item->nulls_last ? " NULLS LAST," : " NULLS FIRST,");
    return true;
}

/* Salesforce promises no order beyond ORDER BY. A run must be repeatable, so ties go by age, or by group. */
static bool write_order(struct soql_scope *scope, GString *sql)
{
    g_string_append(sql, " ORDER BY ");
    for (const struct soql_item *item = scope->select->order_by; item; item = item->next)
        if (!write_sort_key(scope, sql, item))
            return false;
    if (scope->select->group_by)
        return write_groups(scope, sql, " NULLS LAST");
    soql_write_table(sql, &scope->table);
    g_string_append(sql, ".rowid");
    return true;
}

static bool write_window(struct soql_scope *scope, GString *sql)
{
    const struct soql_select *select = scope->select;
    if (select->offset > MAX_OFFSET)
        return sf_fail(scope->compiler->error, SF_NUMBER_OUTSIDE_VALID_RANGE,
                       "Maximum SOQL offset allowed is %d", MAX_OFFSET);
    if (select->limit < 0 && select->offset < 0)
        return true;
    g_string_append(sql, " LIMIT ");
    soql_write_parameter(scope, sql, (struct value){VALUE_INTEGER, .integer = select->limit});
    g_string_append(sql, " OFFSET ");
    soql_write_parameter(scope, sql, (struct value){VALUE_INTEGER, .integer = MAX(select->offset, 0)});
    return true;
}

static struct soql_plan *compile(struct soql_compiler *compiler, const struct soql_select *select,
                                 const struct object *object, struct descent descent)
{
    g_autoptr(GArray) parameters = g_array_sized_new(FALSE, FALSE, sizeof(struct value), 8);
    g_autoptr(GString) sql = g_string_sized_new(500);
    g_autoptr(GString) clauses = g_string_sized_new(250);
    struct soql_scope scope = soql_scope_of(compiler, select, object, parameters);
    struct soql_plan *plan = soql_new(&scope, struct soql_plan);
    plan->object = object;
    plan->counts_only = counts_only(select);
    if (descent.lookup)
        write_parent_filter(&scope, clauses, descent.lookup);
    if (!write_selection(&scope, sql, plan, descent.depth) || !soql_write_where(&scope, clauses) ||
        !write_grouping(&scope, clauses) || !write_order(&scope, clauses) || !write_window(&scope, clauses))
        return NULL;
    soql_write_from(&scope, sql);
    jw_append(sql, clauses->str, clauses->len);
    g_string_append(sql, plan->counts_only ? ")" : "");
    plan->sql = soql_tree_keep(compiler->tree, g_string_free(g_steal_pointer(&sql), FALSE));
    plan->parameters = soql_tree_keep(compiler->tree, g_array_steal(parameters, &plan->parameter_count));
    return plan;
}

const struct soql_plan *soql_compile(struct org *org, struct soql_tree *tree,
                                     const struct soql_caller *caller, GError **error)
{
    struct soql_compiler compiler = {org, tree, caller, .error = error};
    const struct object *object = soql_find_object(&compiler, tree->select);
    struct soql_plan *plan = object ? compile(&compiler, tree->select, object, (struct descent){0}) : NULL;
    if (plan) {
        plan->needs = compiler.needs;
        plan->dated = compiler.dated;
    }
    return plan;
}
