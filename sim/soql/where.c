/* SQL's third truth value already counts as false under AND and OR. So SOQL's two values need only that every
 * negation is written "IS NOT 1", and comparisons stay plain enough for an index. */
#include "sim/soql/where.h"

#include "sim/auth/auth.h"
#include "sim/meta/picklist.h"
#include "sim/soql/comparison.h"
#include "sim/soql/search_terms.h"

/* SQLite limits the depth of an expression, so a long chain is written as groups of this many. */
enum { CHAIN_GROUP = 50 };

/* Where a condition stands. */
struct condition_place {
    bool in_having;
    const char *no_semi_join; /* why none may come here, or NULL */
    bool under_not;           /* so that false and unknown differ */
    int *semi_join_count;     /* of the whole clause */
};

static bool write_condition(struct soql_scope *scope, GString *sql, const struct soql_condition *condition,
                            struct condition_place position);

static struct soql_range range_of(struct soql_scope *scope, const struct soql_literal *literal,
                                  const struct soql_operand *operand)
{
    enum soql_kind kind = operand->kind;
    struct soql_compiler *compiler = scope->compiler;
    const struct auth_user *user = compiler->caller->user;
    compiler->dated |= literal->type == SOQL_LITERAL_PERIOD;
    struct soql_clock clock = {compiler->now_ms, user ? user->time_zone : NULL};
    char *id = kind == SOQL_ID ? soql_tree_allocate(compiler->tree, RECORD_ID_SIZE) : NULL;
    struct soql_range range = soql_range_of(literal, kind, clock, id);
    if (kind == SOQL_MULTI_PICKLIST && !range.low.null) {
        g_autofree char *sorted = picklist_sort_selection(operand->field, literal->text);
        size_t size = strlen(sorted) + 1;
        range.low.text = range.high.text = memcpy(soql_tree_allocate(compiler->tree, size), sorted, size);
    }
    return range;
}

static void write_value(struct soql_scope *scope, GString *sql, const char *before, struct soql_value value)
{
    struct value bound = {VALUE_NULL};
    if (!value.null)
        bound = value.text ? (struct value){VALUE_TEXT, .text = value.text}
                           : (struct value){VALUE_NUMBER, .number = value.number};
    g_string_append(sql, before);
    soql_write_parameter(scope, sql, bound);
}

static bool is_text(const struct soql_operand *operand)
{
    return operand->kind == SOQL_TEXT || operand->kind == SOQL_EXACT_TEXT;
}

/* Tests one literal. A negative operator is written as its positive twin. */
static void write_test(struct soql_scope *scope, GString *sql, const struct soql_operand *operand,
                       enum soql_operator op, const struct soql_literal *literal)
{
    static const char *const signs[SOQL_EXCLUDES + 1] = {
        [SOQL_LESS] = "<", [SOQL_LESS_EQUAL] = "<=", [SOQL_GREATER] = ">", [SOQL_GREATER_EQUAL] = ">="};
    struct soql_range range = range_of(scope, literal, operand);
    if (op == SOQL_LIKE || op >= SOQL_INCLUDES) {
        g_string_append(sql, op == SOQL_LIKE ? "soql_like(" : "soql_includes(");
        soql_write_operand(sql, operand);
        write_value(scope, sql, ",", range.low);
        g_string_append_c(sql, ')');
        return;
    }
    soql_write_operand(sql, operand);
    if (soql_is_ordering(op)) {
        struct soql_value bound = op == SOQL_LESS || op == SOQL_GREATER_EQUAL ? range.low : range.high;
        bound.null = false; /* here '' is the least of all texts */
        write_value(scope, sql, signs[op], bound);
        bool is_above_empty = op == SOQL_LESS_EQUAL || (op == SOQL_LESS && !range.low.null);
        if (is_text(operand) && is_above_empty) {
            soql_write_operand(g_string_append(sql, " OR "), operand);
            g_string_append(sql, " IS NULL");
        }
    } else if (range.low.null) {
        g_string_append(sql, " IS NULL");
    } else if (literal->type == SOQL_LITERAL_PERIOD) {
        write_value(scope, sql, " BETWEEN ", range.low);
        write_value(scope, sql, " AND ", range.high);
    } else {
        write_value(scope, sql, "=", range.low);
    }
}

/* Appends what goes before element `index` of a chain, which the caller ends with "))". */
static void write_link(GString *sql, size_t index, const char *conjunction)
{
    bool new_group = index % CHAIN_GROUP == 0;
    if (index > 0 && new_group)
        g_string_append_c(sql, ')');
    g_string_append(sql, index > 0 ? conjunction : "(");
    if (new_group)
        g_string_append_c(sql, '(');
}

static bool fits_sql_list(const struct soql_literal *literal, enum soql_operator op)
{
    bool is_empty = literal->type == SOQL_LITERAL_NULL || (literal->text && !*literal->text);
    return (op == SOQL_IN || op == SOQL_NOT_IN) && !is_empty && literal->type != SOQL_LITERAL_PERIOD;
}

static void write_literals(struct soql_scope *scope, GString *sql, const struct soql_condition *comparison,
                           const struct soql_operand *operand)
{
    size_t links = 0;
    for (const struct soql_literal *literal = comparison->literals; literal; literal = literal->next) {
        if (!fits_sql_list(literal, comparison->op)) {
            write_link(sql, links++, " OR ");
            write_test(scope, sql, operand, comparison->op, literal);
        }
    }
    size_t listed = 0;
    for (const struct soql_literal *literal = comparison->literals; literal; literal = literal->next) {
        if (!fits_sql_list(literal, comparison->op))
            continue;
        if (listed == 0) {
            write_link(sql, links, " OR ");
            soql_write_operand(sql, operand);
        }
        write_value(scope, sql, listed++ ? "," : " IN (", range_of(scope, literal, operand).low);
    }
    g_string_append(sql, listed ? ")))" : "))");
}

static bool write_filter(struct soql_scope *scope, GString *sql, const char *no_semi_join)
{
    if (!scope->select->where)
        return true;
    g_string_append(sql, " AND ");
    int semi_join_count = 0;
    return write_condition(
        scope, sql, scope->select->where,
        (struct condition_place){.no_semi_join = no_semi_join, .semi_join_count = &semi_join_count});
}

static bool is_own_id(const struct soql_operand *operand)
{
    return operand->kind == SOQL_ID && operand->function == SOQL_PLAIN && !operand->table->child;
}

static bool may_identify(const struct soql_operand *operand, const char *object)
{
    const char *const *targets = operand->field->reference_to;
    if (!targets)
        return g_str_equal(operand->table->object->name, object);
    return g_strv_contains(targets, object) ||
           (g_str_has_suffix(object, "__c") && g_strv_contains(targets, META_ANY_CUSTOM_OBJECT));
}

static bool identify_the_same(const struct soql_operand *a, const struct soql_operand *b)
{
    for (const char *const *target = a->field->reference_to; target && *target; target++)
        if (may_identify(b, *target))
            return true;
    return may_identify(a, b->field->reference_to ? b->field->reference_to[0] : b->table->object->name) ||
           (!a->field->reference_to && may_identify(b, a->table->object->name));
}

static bool resolve_inner(struct soql_scope *inner, const struct soql_operand *left,
                          struct soql_operand *right)
{
    const struct soql_select *select = inner->select;
    const struct soql_term *term = &select->items->term;
    bool has_one_field = !select->items->next && !select->items->subselect && !select->items->branches;
    bool is_paged = select->limit >= 0 || select->offset >= 0;
    bool has_other_clause = select->is_mine || select->group_by || select->order_by || is_paged;
    if (!has_one_field || has_other_clause)
        return soql_refuse(inner, SF_MALFORMED_QUERY, term->at,
                           "A semi join sub-select has one field, and no clause but WHERE");
    if (!soql_resolve(inner, term, right))
        return false;
    if (!is_own_id(right))
        return soql_refuse(inner, SF_INVALID_QUERY_FILTER_OPERATOR, term->at,
                           "semi join sub selects can only query id fields, cannot use: '%s'", term->path);
    return identify_the_same(left, right) ||
           soql_refuse(inner, SF_INVALID_QUERY_FILTER_OPERATOR, term->at,
                       "The selected field '%s' in the subquery and the left operand field in the where "
                       "expression in the outer query '%s' should point to the same object type",
                       right->field->name, left->field->name);
}

static bool check_semi_join(struct soql_scope *scope, const struct soql_select *inner,
                            const struct object *object, struct condition_place position)
{
    enum { MAX_SEMI_JOINS = 2 };
    static const char *const unsupported[] = {"Task", "Event", "ContentDocumentLink", NULL};
    if (++*position.semi_join_count > MAX_SEMI_JOINS)
        return soql_refuse(scope, SF_MALFORMED_QUERY, inner->object_at,
                           "Maximum %d semi join sub-selects are allowed", MAX_SEMI_JOINS);
    if (object == scope->table.object)
        return soql_refuse(scope, SF_MALFORMED_QUERY, inner->object_at,
                           "The inner and outer selects should not be on the same object type");
    return !g_strv_contains(unsupported, object->name) ||
           soql_refuse(scope, SF_MALFORMED_QUERY, inner->object_at,
                       "Entity '%s' is not supported for semi join inner selects", object->name);
}

static bool write_semi_join(struct soql_scope *scope, GString *sql, const struct soql_condition *comparison,
                            const struct soql_operand *left, struct condition_place position)
{
    const struct soql_term *term = &comparison->term;
    if (position.no_semi_join)
        return soql_refuse(scope, SF_MALFORMED_QUERY, term->at, "%s", position.no_semi_join);
    if (!is_own_id(left))
        return soql_refuse(scope, SF_INVALID_QUERY_FILTER_OPERATOR, term->at,
                           "The left operand field in the where expression for outer query should be an id "
                           "field, cannot use: '%s'",
                           term->path);
    const struct object *object = soql_find_object(scope->compiler, comparison->subselect);
    if (!object || !check_semi_join(scope, comparison->subselect, object, position))
        return false;
    struct soql_scope inner =
        soql_scope_of(scope->compiler, comparison->subselect, object, scope->parameters);
    struct soql_operand right = {0};
    g_autoptr(GString) filter = g_string_new(NULL);
    if (!resolve_inner(&inner, left, &right) ||
        !write_filter(&inner, filter, "Nesting of semi join sub-selects is not supported"))
        return false;
    soql_write_operand(sql, left);
    g_string_append(sql, " IN (SELECT ");
    soql_write_operand(sql, &right);
    soql_write_from(&inner, sql);
    g_string_append_printf(sql, "%s)", filter->str);
    return true;
}

/* Whether the comparison is neither true nor false for a null, so that NOT leaves the row out too. */
static bool may_be_unknown(const struct soql_condition *comparison, const struct soql_operand *operand)
{
    bool is_period = comparison->literals && comparison->literals->type == SOQL_LITERAL_PERIOD;
    return is_period || comparison->op == SOQL_INCLUDES ||
           (soql_is_ordering(comparison->op) && !is_text(operand));
}

static bool write_comparison(struct soql_scope *scope, GString *sql, const struct soql_condition *comparison,
                             struct condition_place position)
{
    const struct soql_term *term = &comparison->term;
    struct soql_operand operand = {0};
    if (!soql_resolve_comparable(scope, term, "filtered", &operand))
        return false;
    if (position.in_having && !soql_require_grouped(scope, term, &operand))
        return false;
    if (!position.in_having && (soql_is_aggregate(term->function) || term->function == SOQL_GROUPING))
        return soql_refuse(scope, SF_MALFORMED_QUERY, term->at, "Invalid aggregate function in WHERE clause");
    if (!soql_comparison_check(comparison, operand.kind, scope->compiler->tree->text, scope->compiler->error))
        return false;
    if (comparison->op == SOQL_EQUAL || comparison->op == SOQL_IN || soql_is_ordering(comparison->op))
        soql_want_index(scope, &operand);
    if (!comparison->subselect)
        write_literals(scope, sql, comparison, &operand);
    else if (!write_semi_join(scope, sql, comparison, &operand, position))
        return false;
    if (soql_is_negative(comparison->op))
        g_string_append(sql, " IS NOT 1");
    else if (position.under_not && !may_be_unknown(comparison, &operand))
        g_string_append(sql, " IS 1");
    return true;
}

static bool write_operands(struct soql_scope *scope, GString *sql, const struct soql_condition *condition,
                           struct condition_place position)
{
    if (condition->op != SOQL_AND && !position.no_semi_join)
        position.no_semi_join = condition->op == SOQL_OR
                                    ? "Semi join sub-selects are not allowed with the 'OR' operator"
                                    : "'NOT' operator cannot be combined with semi/anti join subqueries";
    position.under_not |= condition->op == SOQL_NOT;
    g_string_append(sql, condition->op == SOQL_NOT ? " NOT " : "");
    size_t links = 0;
    for (const struct soql_condition *operand = condition->operands; operand; operand = operand->next) {
        write_link(sql, links++, condition->op == SOQL_OR ? " OR " : " AND ");
        if (!write_condition(scope, sql, operand, position))
            return false;
    }
    g_string_append(sql, "))");
    return true;
}

static bool write_condition(struct soql_scope *scope, GString *sql, const struct soql_condition *condition,
                            struct condition_place position)
{
    return (condition->operands ? write_operands : write_comparison)(scope, sql, condition, position);
}

static bool is_searched(const struct field *field, enum sosl_group group)
{
    bool is_name = field->flags & (FIELD_NAME | FIELD_SEARCHED_AS_NAME) || field->type == FIELD_PERSON_NAME;
    bool is_email = field->type == FIELD_EMAIL, is_phone = field->type == FIELD_PHONE;
    bool is_prose = field->type == FIELD_TEXT || field->type == FIELD_TEXT_AREA ||
                    field->type == FIELD_LONG_TEXT || field->type == FIELD_RICH_TEXT ||
                    field->type == FIELD_URL;
    const bool by_group[] = {
        [SOSL_ALL] = is_name || is_email || is_phone || is_prose || field->auto_number,
        [SOSL_NAME] = is_name,
        [SOSL_EMAIL] = is_email,
        [SOSL_PHONE] = is_phone,
        [SOSL_SIDEBAR] = is_name || is_email || is_phone || field->flags & FIELD_EXTERNAL_ID,
    };
    return by_group[group] && field_kind(field) == VALUE_TEXT && !field->formula;
}

static void write_search(struct soql_scope *scope, GString *sql)
{
    const struct object *object = scope->table.object;
    g_string_append(sql, " AND soql_finds(''");
    for (size_t i = 0; i < object->field_count; i++) {
        if (!is_searched(object->fields[i], scope->select->search->group) ||
            !soql_may_read(scope->compiler, object, object->fields[i]))
            continue;
        soql_write_column(g_string_append(sql, "||ifnull("), &scope->table, object->fields[i]->name);
        g_string_append(sql, "||'" SEARCH_FIELD_BREAK "','')");
    }
    write_value(scope, sql, ",", (struct soql_value){.text = scope->select->search->expression});
    g_string_append_c(sql, ')');
}

static bool write_ownership(struct soql_scope *scope, GString *sql)
{
    const struct auth_user *user = scope->compiler->caller->user;
    const struct object *object = scope->table.object;
    if (!object->owner)
        return soql_refuse(scope, SF_MALFORMED_QUERY, scope->select->object_at, "%s has no scope mine",
                           object->name);
    soql_write_column(g_string_append(sql, " AND "), &scope->table, object->owner->name);
    write_value(scope, sql, "=",
                (struct soql_value){.text = (user ? user : auth_user_at(scope->compiler->auth, 0))->id});
    return true;
}

bool soql_write_where(struct soql_scope *scope, GString *sql)
{
    if (scope->select->search)
        write_search(scope, sql);
    return (!scope->select->is_mine || write_ownership(scope, sql)) && write_filter(scope, sql, NULL);
}

bool soql_write_having(struct soql_scope *scope, GString *sql)
{
    if (!scope->select->having)
        return true;
    g_string_append(sql, " HAVING ");
    return write_condition(scope, sql, scope->select->having,
                           (struct condition_place){true, "Semi join sub-selects are not allowed in HAVING"});
}
