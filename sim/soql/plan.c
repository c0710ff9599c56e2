/* Puts the clauses of a query together. FROM is written last, when every path has made its join. */
#include "sim/soql/plan.h"

#include "base/jw.h"
#include "sim/meta/lacking.h"
#include "sim/soql/selection.h"
#include "sim/soql/where.h"

enum { MAX_OFFSET = 2000, MAX_CHILD_DEPTH = 4 };

/* How the rows of a child sub-query hang from their parent. All zero for the query itself. */
struct parent_link {
    const struct field *lookup;
    int depth;
};

static struct soql_plan *compile(struct soql_compiler *compiler, const struct soql_select *select,
                                 const struct object *object, struct parent_link descent);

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
    const struct field *lookup = meta_child_relationship(compiler->meta, scope->table.object, name, &child);
    const char *lacking = lookup ? NULL : lacking_child_feature(compiler->meta, scope->table.object, name);
    if (lacking)
        return sf_not_simulated(compiler->error, lacking);
    if (!lookup || !soql_may_read(compiler, child, lookup))
        return soql_fail_no_relationship(compiler->error, compiler->tree->text, select->object_at, name,
                                         "FROM part of query call");
    if (soql_select_aggregates(select) || soql_select_aggregates(scope->select))
        return soql_refuse(scope, SF_MALFORMED_QUERY, select->object_at,
                           "only root queries without sub-queries support aggregate expressions");
    if (depth > MAX_CHILD_DEPTH)
        return soql_refuse(scope, SF_MALFORMED_QUERY, select->object_at,
                           "SOQL statements cannot query aggregate relationships more than 5 levels deep");
    struct soql_plan *children = compile(compiler, select, child, (struct parent_link){lookup, depth});
    return children && soql_select_children(selection, item, lookup, children);
}

static bool select_typeof(struct soql_selection *selection, const struct soql_item *item)
{
    struct soql_scope *scope = selection->scope;
    struct soql_output *output = soql_select_typeof(selection, item);
    if (!output)
        return false;
    struct soql_plan **tail = &output->branches;
    for (const struct soql_select *branch = item->branches; branch && branch->object; branch = branch->next) {
        const struct object *object = soql_find_object(scope->compiler, branch);
        if (object && soql_select_aggregates(branch))
            return soql_refuse(scope, SF_MALFORMED_QUERY, branch->object_at, "TYPEOF cannot have aggregates");
        *tail = object ? compile(scope->compiler, branch, object, (struct parent_link){.lookup = object->id})
                       : NULL;
        if (!*tail)
            return false;
        tail = &(*tail)->next;
    }
    return true;
}

static bool select_item(struct soql_selection *selection, const struct soql_item *item, int depth)
{
    if (item->subselect)
        return select_children(selection, item, depth + 1);
    return item->branches ? select_typeof(selection, item) : soql_select_term(selection, item);
}

static bool write_selection(struct soql_scope *scope, GString *sql, struct soql_plan *plan, int depth,
                            int *column_count)
{
    if (plan->counts_only) {
        g_string_append(sql, "SELECT count(*) FROM (SELECT 1");
        return true;
    }
    g_string_append(sql, "SELECT ");
    struct soql_selection selection = {scope, sql};
    soql_selection_begin(&selection, &plan->record, soql_select_aggregates(scope->select));
    for (const struct soql_item *item = scope->select->items; item; item = item->next)
        if (!select_item(&selection, item, depth))
            return false;
    *column_count = selection.column_count;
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

static bool check_groups(struct soql_scope *scope)
{
    for (const struct soql_item *item = scope->select->group_by; item; item = item->next) {
        struct soql_operand operand = {0};
        if (!soql_resolve_comparable(scope, &item->term, "grouped", &operand))
            return false;
        if (operand.function != SOQL_PLAIN && operand.function != SOQL_TO_LABEL &&
            operand.function <= SOQL_GROUPING)
            return soql_refuse(scope, SF_MALFORMED_QUERY, item->term.at,
                               "Invalid aggregate function in GROUP BY");
        if (operand.function == SOQL_PLAIN && !field_is_groupable(operand.field))
            return soql_refuse(scope, SF_MALFORMED_QUERY, item->term.at,
                               "field '%s' can not be grouped in a query call", operand.field->name);
    }
    return true;
}

static bool write_grouping(struct soql_scope *scope, GString *sql)
{
    if (!scope->select->group_by)
        return true;
    for (const struct soql_item *item = scope->select->group_by; item; item = item->next) {
        struct soql_operand operand = {0};
        soql_resolve(scope, &item->term, &operand);
        soql_write_operand(g_string_append(sql, item == scope->select->group_by ? " GROUP BY " : ","),
                           &operand);
    }
    return soql_write_having(scope, sql);
}

/* ORDER BY as it is being written. The SELECTs of a query with subtotals are sorted together, which SQL does
 * only by columns. So there each key becomes one more column, and the clause has its number. */
struct order {
    GString *clause;
    GString *columns; /* NULL without subtotals */
    int column_count;
};

static void write_key(struct order *order, const struct soql_operand *operand, const char *direction,
                      const char *nulls)
{
    g_string_append(order->clause, order->clause->len ? "," : " ORDER BY ");
    soql_write_sort_key(order->columns ? g_string_append_c(order->columns, ',') : order->clause, operand);
    if (order->columns)
        jw_append_integer(order->clause, ++order->column_count);
    g_string_append(g_string_append(order->clause, direction), nulls);
}

static bool write_sort_key(struct soql_scope *scope, struct order *order, const struct soql_item *item)
{
    const struct soql_select *select = scope->select;
    struct soql_operand operand = {0};
    if (!soql_resolve_comparable(scope, &item->term, "sorted", &operand))
        return false;
    if (soql_select_aggregates(select) && !counts_only(select)) {
        if (!soql_require_grouped(scope, &item->term, &operand))
            return false;
    } else if (soql_is_aggregate(operand.function)) {
        return soql_refuse(scope, SF_MALFORMED_QUERY, item->term.at,
                           "Invalid aggregate function in ORDER BY");
    } else if (item == select->order_by && !operand.table->child) {
        soql_want_index(scope, &operand);
    }
    /* SQLite reads straight down an index only for its own order of nulls, so say nothing where none can be.
     */
    bool is_never_null = operand.field->flags & FIELD_SYSTEM && !operand.table->child && !select->subtotals;
    write_key(order, &operand, item->descending ? " DESC" : "",
              is_never_null      ? ""
              : item->nulls_last ? " NULLS LAST"
                                 : " NULLS FIRST");
    return true;
}

/* Salesforce promises no order beyond ORDER BY. A run must be repeatable, so ties go by age, or by group with
 * each subtotal after its parts. */
static bool write_order(struct soql_scope *scope, struct order *order)
{
    for (const struct soql_item *item = scope->select->order_by; item; item = item->next)
        if (!write_sort_key(scope, order, item))
            return false;
    for (const struct soql_item *item = scope->select->group_by; item; item = item->next) {
        struct soql_operand operand = {0};
        soql_resolve(scope, &item->term, &operand);
        if (order->columns)
            write_key(order,
                      &(struct soql_operand){.function = SOQL_GROUPING,
                                             .field = operand.field,
                                             .kind = SOQL_NUMBER,
                                             .is_rolled_up = operand.is_rolled_up},
                      "", "");
        write_key(order, &operand, "", " NULLS LAST");
    }
    if (scope->select->group_by)
        return true;
    soql_write_table(g_string_append(order->clause, order->clause->len ? "," : " ORDER BY "), &scope->table);
    g_string_append(order->clause, ".rowid");
    return true;
}

static bool write_window(struct soql_scope *scope, GString *sql)
{
    const struct soql_select *select = scope->select;
    if (select->offset > MAX_OFFSET)
        return sf_fail(scope->compiler->error, SF_NUMBER_OUTSIDE_VALID_RANGE,
                       "Maximum SOQL offset allowed is %d", MAX_OFFSET);
    if (select->limit >= 0 && soql_select_aggregates(select) && !select->group_by && !counts_only(select))
        return soql_refuse(scope, SF_MALFORMED_QUERY, select->object_at,
                           "Non-grouped query that uses overall aggregate functions cannot also use LIMIT");
    if (select->limit < 0 && select->offset < 0)
        return true;
    g_string_append(sql, " LIMIT ");
    soql_write_parameter(scope, sql, (struct value){VALUE_INTEGER, .integer = select->limit});
    g_string_append(sql, " OFFSET ");
    soql_write_parameter(scope, sql, (struct value){VALUE_INTEGER, .integer = MAX(select->offset, 0)});
    return true;
}

/* Appends one SELECT, and leaves its ORDER BY in `order_by`. */
static bool write_select(struct soql_scope *scope, struct soql_plan *plan, struct parent_link descent,
                         GString *sql, GString *order_by)
{
    g_autoptr(GString) clauses = g_string_sized_new(250);
    struct order order = {.clause = g_string_truncate(order_by, 0),
                          .columns = scope->select->subtotals ? sql : NULL};
    plan->record = (struct soql_record){0};
    if (descent.lookup)
        write_parent_filter(scope, clauses, descent.lookup);
    if (!check_groups(scope) || !write_selection(scope, sql, plan, descent.depth, &order.column_count))
        return false;
    /* WHERE sees each record as it is, whatever a subtotal leaves out. */
    unsigned rolled_up = scope->rolled_up;
    scope->rolled_up = 0;
    bool is_filtered = soql_write_where(scope, clauses);
    scope->rolled_up = rolled_up;
    if (!is_filtered || !write_grouping(scope, clauses) || !write_order(scope, &order))
        return false;
    soql_write_from(scope, sql);
    jw_append(sql, clauses->str, clauses->len);
    return true;
}

/* Appends a SELECT for each kind of subtotal. CUBE leaves out any terms of GROUP BY, and ROLLUP only the last
 * ones. */
static bool write_subtotals(const struct soql_scope *whole, struct soql_plan *plan, GString *sql,
                            GString *order_by)
{
    unsigned all = 0;
    for (const struct soql_item *item = whole->select->group_by; whole->select->subtotals && item;
         item = item->next)
        all = all << 1 | 1;
    for (unsigned rolled_up = 1; rolled_up <= all; rolled_up++) {
        unsigned kept = all & ~rolled_up;
        if (whole->select->subtotals == SOQL_ROLLUP && (kept & (kept + 1)) != 0)
            continue;
        struct soql_scope scope =
            soql_scope_of(whole->compiler, whole->select, plan->object, whole->parameters);
        scope.rolled_up = rolled_up;
        if (!write_select(&scope, plan, (struct parent_link){0}, g_string_append(sql, " UNION ALL "),
                          order_by))
            return false;
    }
    return true;
}

static struct soql_plan *compile(struct soql_compiler *compiler, const struct soql_select *select,
                                 const struct object *object, struct parent_link descent)
{
    g_autoptr(GArray) parameters = g_array_sized_new(FALSE, FALSE, sizeof(struct value), 8);
    g_autoptr(GString) sql = g_string_sized_new(500);
    g_autoptr(GString) order_by = g_string_sized_new(100);
    struct soql_scope scope = soql_scope_of(compiler, select, object, parameters);
    struct soql_plan *plan = soql_new(&scope, struct soql_plan);
    plan->object = object;
    plan->counts_only = counts_only(select);
    plan->is_viewing = select->is_viewing;
    if (!soql_check_parents(&scope) || !write_select(&scope, plan, descent, sql, order_by) ||
        !write_subtotals(&scope, plan, sql, order_by) ||
        !write_window(&scope, g_string_append(sql, order_by->str)))
        return NULL;
    g_string_append(sql, plan->counts_only ? ")" : "");
    plan->sql = soql_tree_keep(compiler->tree, g_string_free(g_steal_pointer(&sql), FALSE));
    plan->parameters = soql_tree_keep(compiler->tree, g_array_steal(parameters, &plan->parameter_count));
    return plan;
}

const struct soql_plan *soql_compile(const struct meta *meta, const struct auth *auth, int64_t now_ms,
                                     struct soql_tree *tree, const struct soql_caller *caller, GError **error)
{
    struct soql_compiler compiler = {
        .meta = meta, .auth = auth, .now_ms = now_ms, .tree = tree, .caller = caller, .error = error};
    const struct object *object = soql_find_object(&compiler, tree->select);
    struct soql_plan *plan =
        object ? compile(&compiler, tree->select, object, (struct parent_link){0}) : NULL;
    if (plan) {
        plan->needs = compiler.needs;
        plan->dated = compiler.dated;
    }
    return plan;
}
