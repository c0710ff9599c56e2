/* Conditions, comparisons and choices. Logic has three values: a comparison with a null that is not text
 * gives null, and whatever needs a decision takes null for false. */
#include "sim/formula/term.h"

#include <string.h>

static struct datum arg(const struct function_call *call, size_t index)
{
    return term_evaluate(call->evaluation, call->term->args[index]);
}

static bool is_named(const struct function_call *call, const char *name)
{
    return g_str_equal(call->term->function->name, name);
}

static struct datum run_if(const struct function_call *call)
{
    return arg(call, arg(call, 0).number != 0 ? 1 : 2);
}

static struct datum run_and_or(const struct function_call *call)
{
    bool decisive = is_named(call, "OR"), unknown = false;
    for (size_t i = 0; i < call->term->arg_count; i++) {
        struct datum each = arg(call, i);
        if (!each.is_null && (each.number != 0) == decisive)
            return each;
        unknown |= each.is_null;
    }
    return unknown ? NULL_DATUM : NUMBER_DATUM(!decisive);
}

static struct datum run_not(const struct function_call *call)
{
    return NUMBER_DATUM(call->args[0].number == 0);
}

/* Text is compared with case. */
static int order(struct datum a, struct datum b)
{
    if (a.text && b.text)
        return strcmp(a.text, b.text);
    double x = number_tidy(a.number), y = number_tidy(b.number);
    return (x > y) - (x < y);
}

static bool are_equal(struct datum a, struct datum b)
{
    return datum_is_blank(a) || datum_is_blank(b) ? datum_is_blank(a) == datum_is_blank(b) : order(a, b) == 0;
}

/* Assumption: a comparison with the word NULL asks whether the other side is blank. */
static struct datum run_equality(const struct function_call *call)
{
    struct datum a = arg(call, 0), b = arg(call, 1);
    enum term_type left = call->term->args[0]->type, right = call->term->args[1]->type;
    bool compares_blanks = left == TYPE_TEXT || left == TYPE_NULL || right == TYPE_NULL;
    if ((a.is_null || b.is_null) && !compares_blanks)
        return NULL_DATUM;
    return NUMBER_DATUM(are_equal(a, b) != is_named(call, "<>"));
}

static struct datum run_order(const struct function_call *call)
{
    const char *name = call->term->function->name;
    int sign = order(call->args[0], call->args[1]);
    return NUMBER_DATUM(strchr(name, sign < 0 ? '<' : sign > 0 ? '>' : '=') != NULL);
}

static struct datum run_case(const struct function_call *call)
{
    struct datum value = arg(call, 0);
    size_t last = call->term->arg_count - 1;
    for (size_t i = 1; i < last; i += 2)
        if (are_equal(value, arg(call, i)))
            return arg(call, i + 1);
    return arg(call, last);
}

/* To ISNULL and NULLVALUE, text is never null. */
static bool lacks_value(const struct function_call *call, struct datum datum)
{
    bool asks_null = is_named(call, "ISNULL") || is_named(call, "NULLVALUE");
    return datum_is_blank(datum) && !(asks_null && call->term->args[0]->type == TYPE_TEXT);
}

static struct datum run_is_blank(const struct function_call *call)
{
    return NUMBER_DATUM(lacks_value(call, arg(call, 0)));
}

/* A picklist is not text in this respect. */
static struct datum run_is_null(const struct function_call *call)
{
    const struct field *field = call->term->args[0]->read.field;
    bool is_choice = field && (field->type == FIELD_MULTI_PICKLIST || field->type == FIELD_PICKLIST);
    return is_choice ? NUMBER_DATUM(datum_is_blank(arg(call, 0))) : run_is_blank(call);
}

static struct datum run_blank_value(const struct function_call *call)
{
    struct datum value = arg(call, 0);
    return lacks_value(call, value) ? arg(call, 1) : value;
}

static struct datum run_prior_value(const struct function_call *call)
{
    bool was = call->evaluation->prior;
    call->evaluation->prior = true;
    struct datum value = arg(call, 0);
    call->evaluation->prior = was;
    return value;
}

static struct datum run_is_changed(const struct function_call *call)
{
    return NUMBER_DATUM(!are_equal(run_prior_value(call), arg(call, 0)));
}

static struct datum run_is_new(const struct function_call *call)
{
    return NUMBER_DATUM(call->evaluation->host->is_new);
}

/* Only the user interface clones. */
static struct datum run_is_clone(const struct function_call *call)
{
    return NUMBER_DATUM(false);
}

static struct datum run_user(const struct function_call *call)
{
    return TEXT_DATUM(call->evaluation->host->user_id);
}

static struct datum run_organization(const struct function_call *call)
{
    return TEXT_DATUM(call->evaluation->host->org_id);
}

const struct function logic_functions[] = {
    {"IF", "baa>a", run_if, FUNCTION_LAZY},
    {"CASE", NULL, run_case, FUNCTION_LAZY},
    {"AND", "b+>b", run_and_or, FUNCTION_LAZY},
    {"OR", "b+>b", run_and_or, FUNCTION_LAZY},
    {"NOT", "b>b", run_not},
    {"=", "aa>b", run_equality, FUNCTION_LAZY},
    {"<>", "aa>b", run_equality, FUNCTION_LAZY},
    {"<", "aa>b", run_order},
    {"<=", "aa>b", run_order},
    {">", "aa>b", run_order},
    {">=", "aa>b", run_order},
    {"ISBLANK", "a>b", run_is_blank, FUNCTION_LAZY},
    {"ISNULL", "a>b", run_is_null, FUNCTION_LAZY},
    {"BLANKVALUE", "aa>a", run_blank_value, FUNCTION_LAZY},
    {"NULLVALUE", "aa>a", run_blank_value, FUNCTION_LAZY},
    {"PRIORVALUE", "a>a", run_prior_value, FUNCTION_LAZY | FUNCTION_IN_SAVE},
    {"ISCHANGED", "a>b", run_is_changed, FUNCTION_LAZY | FUNCTION_IN_SAVE},
    {"ISNEW", ">b", run_is_new, FUNCTION_IN_SAVE},
    {"ISCLONE", ">b", run_is_clone, FUNCTION_IN_SAVE},
    {"$User", ">t", run_user},
    {"$Organization", ">t", run_organization},
    {0},
};
