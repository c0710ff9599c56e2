#include "sim/soql/predicate.h"

#include "sim/soql/comparison.h"

/* Mirrors the tree of conditions, adding the column of each comparison. */
struct soql_predicate {
    const struct soql_condition *condition;
    struct soql_column column;
    struct soql_predicate *operands;
    struct soql_predicate *next;
};

struct binder {
    const char *text;
    const char *entity;
    soql_describe_fn *describe;
    void *data;
};

static bool bind_comparison(const struct binder *binder, struct soql_predicate *predicate, GError **error)
{
    const struct soql_condition *comparison = predicate->condition;
    const struct soql_term *term = &comparison->term;
    if (comparison->subselect)
        return soql_fail_at(error, SF_INVALID_FIELD, binder->text, term->at,
                            "semi/anti join sub-selects are not supported");
    if (term->function != SOQL_PLAIN)
        return soql_fail_at(error, SF_INVALID_FIELD, binder->text, term->at, "'%s' is not supported",
                            soql_function_name(term->function));
    GError *refusal = NULL;
    if (binder->describe(term->path, &predicate->column, binder->data, &refusal))
        return soql_comparison_check(comparison, predicate->column.kind, binder->text, error);
    if (!refusal)
        return soql_fail_no_column(error, binder->text, term->at, term->path, binder->entity);
    g_propagate_error(error, refusal);
    return false;
}

static bool bind_condition(const struct binder *binder, struct soql_predicate *predicate, GError **error)
{
    const struct soql_condition *operand = predicate->condition->operands;
    if (!operand)
        return bind_comparison(binder, predicate, error);
    for (struct soql_predicate **tail = &predicate->operands; operand; operand = operand->next) {
        *tail = g_new0(struct soql_predicate, 1);
        (*tail)->condition = operand;
        if (!bind_condition(binder, *tail, error))
            return false;
        tail = &(*tail)->next;
    }
    return true;
}

struct soql_predicate *soql_predicate_new(const struct soql_tree *tree,
                                          const struct soql_condition *condition, const char *entity,
                                          soql_describe_fn *describe, void *data, GError **error)
{
    struct binder binder = {.text = tree->text, .entity = entity, .describe = describe, .data = data};
    struct soql_predicate *predicate = g_new0(struct soql_predicate, 1);
    predicate->condition = condition;
    if (!condition || bind_condition(&binder, predicate, error))
        return predicate;
    soql_predicate_free(predicate);
    return NULL;
}

void soql_predicate_free(struct soql_predicate *predicate)
{
    while (predicate) {
        struct soql_predicate *next = predicate->next;
        soql_predicate_free(predicate->operands);
        g_free(predicate);
        predicate = next;
    }
}

/* A negative operator is tested as its positive twin. */
static bool holds(enum soql_operator op, enum soql_kind kind, struct soql_value value,
                  struct soql_range range)
{
    if (op == SOQL_LIKE)
        return !value.null && !range.low.null && soql_like(value.text, range.low.text);
    if (op == SOQL_INCLUDES || op == SOQL_EXCLUDES)
        return !value.null && !range.low.null && soql_includes(value.text, range.low.text);
    if (soql_is_ordering(op) && value.null)
        return false;
    bool before = soql_compare(kind, value, range.low) < 0;
    bool after = soql_compare(kind, value, range.high) > 0;
    switch (op) {
    case SOQL_LESS:
        return before;
    case SOQL_LESS_EQUAL:
        return !after;
    case SOQL_GREATER:
        return after;
    case SOQL_GREATER_EQUAL:
        return !before;
    default:
        return !before && !after;
    }
}

static bool comparison_matches(const struct soql_predicate *predicate, struct soql_value value,
                               int64_t now_ms)
{
    const struct soql_condition *comparison = predicate->condition;
    enum soql_kind kind = predicate->column.kind;
    if (kind == SOQL_BOOLEAN && value.null)
        value = (struct soql_value){.number = 0};
    bool found = false;
    for (const struct soql_literal *literal = comparison->literals; literal && !found;
         literal = literal->next) {
        char id[RECORD_ID_SIZE];
        found = holds(comparison->op, kind, value,
                      soql_range_of(literal, kind, (struct soql_clock){.now_ms = now_ms}, id));
    }
    return found != soql_is_negative(comparison->op);
}

bool soql_predicate_matches(const struct soql_predicate *predicate, soql_fetch_fn *fetch, void *row,
                            int64_t now_ms)
{
    if (!predicate->condition)
        return true;
    if (!predicate->operands)
        return comparison_matches(predicate, fetch(predicate->column.handle, row), now_ms);
    enum soql_operator op = predicate->condition->op;
    for (const struct soql_predicate *operand = predicate->operands; operand; operand = operand->next)
        if (soql_predicate_matches(operand, fetch, row, now_ms) == (op != SOQL_AND))
            return op == SOQL_OR;
    return op != SOQL_OR;
}

enum soql_kind soql_kind_of(const struct field *field)
{
    switch (field->type) {
    case FIELD_ID:
    case FIELD_LOOKUP:
        return SOQL_ID;
    case FIELD_MULTI_PICKLIST:
        return SOQL_MULTI_PICKLIST;
    case FIELD_CHECKBOX:
        return SOQL_BOOLEAN;
    case FIELD_DATE:
        return SOQL_DATE;
    case FIELD_DATE_TIME:
        return SOQL_DATETIME;
    case FIELD_TIME:
        return SOQL_TIME;
    default:
        if (field_kind(field) != VALUE_TEXT)
            return SOQL_NUMBER;
        return field->flags & FIELD_CASE_SENSITIVE ? SOQL_EXACT_TEXT : SOQL_TEXT;
    }
}

struct soql_value soql_value_of(const struct value *value)
{
    if (value_is_empty(value))
        return (struct soql_value){.null = true};
    if (value->kind == VALUE_TEXT)
        return (struct soql_value){.text = value->text};
    return (struct soql_value){.number =
                                   value->kind == VALUE_NUMBER ? value->number : (double)value->integer};
}
