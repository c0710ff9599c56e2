/* Arithmetic. A result that is not finite fails the evaluation, which covers division by zero and the like.
 */
#include "sim/formula/term.h"

#include <math.h>

enum { MOST_DIGITS = 18 };

static struct datum run_math(const struct function_call *call)
{
    return NUMBER_DATUM(call->term->function->math(number_tidy(call->args[0].number)));
}

static double negate(double number)
{
    return -number;
}

/* CEILING rounds away from zero, and FLOOR towards it. */
static double away_from_zero(double number)
{
    return copysign(ceil(fabs(number)), number);
}

double formula_add(double a, double b)
{
    enum { DIGITS = 14 };
    double total = a + b;
    if (total == trunc(total) || !isfinite(total))
        return total;
    return formula_round(total, DIGITS - (int)floor(log10(fmax(fabs(a), fabs(b)))));
}

static struct datum run_operator(const struct function_call *call)
{
    double a = call->args[0].number, b = call->args[1].number;
    switch (call->term->function->name[0]) {
    case '+':
        return NUMBER_DATUM(formula_add(a, b));
    case '-':
        return NUMBER_DATUM(formula_add(a, -b));
    case '*':
        return NUMBER_DATUM(a * b);
    case '/':
        return NUMBER_DATUM(a / b);
    default:
        return NUMBER_DATUM(pow(a, b));
    }
}

static struct datum run_mod(const struct function_call *call)
{
    double a = call->args[0].number, b = call->args[1].number;
    return NUMBER_DATUM(b == 0 ? a : formula_add(a, -b * trunc(number_tidy(a / b))));
}

static int scale_of(const struct function_call *call)
{
    return call->term->arg_count < 2 ? 0 : (int)CLAMP(call->args[1].number, -MOST_DIGITS, MOST_DIGITS);
}

static struct datum run_round(const struct function_call *call)
{
    return NUMBER_DATUM(formula_round(call->args[0].number, scale_of(call)));
}

static struct datum run_trunc(const struct function_call *call)
{
    double unit = pow(10, scale_of(call));
    return NUMBER_DATUM(trunc(number_tidy(call->args[0].number * unit)) / unit);
}

static struct datum run_extreme(const struct function_call *call)
{
    bool wants_most = g_str_equal(call->term->function->name, "MAX");
    double best = call->args[0].number;
    for (size_t i = 1; i < call->term->arg_count; i++)
        best = (wants_most ? fmax : fmin)(best, call->args[i].number);
    return NUMBER_DATUM(best);
}

static struct datum run_atan2(const struct function_call *call)
{
    return NUMBER_DATUM(atan2(call->args[0].number, call->args[1].number));
}

static struct datum run_pi(const struct function_call *call)
{
    return NUMBER_DATUM(G_PI);
}

const struct function number_functions[] = {
    {"+", "nn>n", run_operator},
    {"-", "nn>n", run_operator},
    {"*", "nn>n", run_operator},
    {"/", "nn>n", run_operator},
    {"^", "nn>n", run_operator},
    {"-", "n>n", run_math, .math = negate},
    {"ABS", "n>n", run_math, .math = fabs},
    {"CEILING", "n>n", run_math, .math = away_from_zero},
    {"FLOOR", "n>n", run_math, .math = trunc},
    {"MCEILING", "n>n", run_math, .math = ceil},
    {"MFLOOR", "n>n", run_math, .math = floor},
    {"SQRT", "n>n", run_math, .math = sqrt},
    {"EXP", "n>n", run_math, .math = exp},
    {"LN", "n>n", run_math, .math = log},
    {"LOG", "n>n", run_math, .math = log10},
    {"SIN", "n>n", run_math, .math = sin},
    {"COS", "n>n", run_math, .math = cos},
    {"TAN", "n>n", run_math, .math = tan},
    {"ASIN", "n>n", run_math, .math = asin},
    {"ACOS", "n>n", run_math, .math = acos},
    {"ATAN", "n>n", run_math, .math = atan},
    {"ATAN2", "nn>n", run_atan2},
    {"MOD", "nn>n", run_mod},
    {"ROUND", "nn>n", run_round},
    {"TRUNC", "n?n>n", run_trunc},
    {"MAX", "n+>n", run_extreme},
    {"MIN", "n+>n", run_extreme},
    {"PI", ">n", run_pi},
    {0},
};
