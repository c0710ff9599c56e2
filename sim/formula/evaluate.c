/* Walks a formula's terms, and converts between fields' values and what formulas see. */
#include "sim/formula/term.h"
#include "wire/record_id.h"

#include <math.h>
#include <string.h>

enum { PERCENT = 100, USUAL_ARGS = 4 };

/* The years 1 to 9999. */
#define EARLIEST_MS (-62135596800000.0)
#define LATEST_MS 253402300799999.0

struct datum evaluation_fail(struct evaluation *evaluation)
{
    evaluation->failed = true;
    return NULL_DATUM;
}

bool evaluation_has_room(struct evaluation *evaluation, double bytes)
{
    evaluation->failed |= (double)evaluation->text_bytes + bytes > FORMULA_MAX_TEXT_BYTES;
    return !evaluation->failed;
}

struct datum evaluation_keep(struct evaluation *evaluation, char *text)
{
    if (!evaluation->texts)
        evaluation->texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(evaluation->texts, text);
    evaluation->text_bytes += strlen(text) + 1;
    return evaluation_has_room(evaluation, 0) ? TEXT_DATUM(text) : NULL_DATUM;
}

double number_tidy(double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return number == trunc(number)
               ? number
               : g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", number), NULL);
}

double formula_round(double number, int scale)
{
    double unit = pow(10, abs(scale));
    double rounded =
        scale < 0 ? round(number_tidy(number / unit)) * unit : round(number_tidy(number * unit)) / unit;
    return isfinite(rounded) ? rounded + 0.0 : number;
}

/* A formula sees an ID as 15 characters, and 50% as 0.5. */
static struct datum datum_of(struct evaluation *evaluation, const struct term *term, struct value value)
{
    enum field_type type = term->read.field->type;
    if (value.kind == VALUE_TEXT) {
        bool is_id = type == FIELD_ID || type == FIELD_LOOKUP;
        return evaluation_keep(evaluation,
                               is_id ? g_strndup(value.text, RECORD_ID_SHORT_LENGTH) : g_strdup(value.text));
    }
    if (value.kind == VALUE_NUMBER)
        return NUMBER_DATUM(type == FIELD_PERCENT ? value.number / PERCENT : value.number);
    if (value.kind == VALUE_INTEGER)
        return NUMBER_DATUM(value.integer);
    return term->blank_as_zero || type == FIELD_CHECKBOX ? NUMBER_DATUM(0) : NULL_DATUM;
}

/* NOLINTBEGIN(misc-no-recursion): the depth of a tree is bounded. */
static struct datum read_field(struct evaluation *evaluation, const struct term *term)
{
    struct formula_read read = term->read;
    if (read.record == FORMULA_OWN && evaluation->prior)
        read.record = FORMULA_PRIOR;
    if (read.record == FORMULA_BY_ID)
        read.key = term_evaluate(evaluation, term->args[0]).text;
    return datum_of(evaluation, term, evaluation->host->read(evaluation->host->data, &read));
}

static struct datum run_strict(struct evaluation *evaluation, const struct term *term)
{
    struct datum usual[USUAL_ARGS];
    g_autofree struct datum *many =
        term->arg_count > USUAL_ARGS ? g_new(struct datum, term->arg_count) : NULL;
    struct datum *args = many ? many : usual;
    const char *signature = term->function->signature;
    for (size_t i = 0; i < term->arg_count; i++) {
        args[i] = term_evaluate(evaluation, term->args[i]);
        signature += (*signature == '?') - (*signature == '+');
        bool takes_text = *signature++ == TYPE_TEXT;
        if (evaluation->failed || (args[i].is_null && !takes_text))
            return NULL_DATUM;
    }
    return term->function->run(&(struct function_call){.evaluation = evaluation, .term = term, .args = args});
}

struct datum term_evaluate(struct evaluation *evaluation, const struct term *term)
{
    if (evaluation->failed)
        return NULL_DATUM;
    if (!term->function)
        return term->read.field ? read_field(evaluation, term) : term->constant;
    struct datum result =
        term->function->flags & FUNCTION_LAZY
            ? term->function->run(&(struct function_call){.evaluation = evaluation, .term = term})
            : run_strict(evaluation, term);
    bool is_moment = term->type == TYPE_DATE || term->type == TYPE_DATE_TIME;
    bool is_in_range =
        is_moment ? result.number >= EARLIEST_MS && result.number <= LATEST_MS : isfinite(result.number);
    return is_in_range ? result : evaluation_fail(evaluation);
}
/* NOLINTEND(misc-no-recursion) */

static struct value text_value(enum field_type type, const char *given, GString *text)
{
    char id[RECORD_ID_SIZE];
    if (type == FIELD_LOOKUP)
        given = record_id_parse(id, given) ? id : "";
    g_string_assign(text, given);
    g_string_set_size(text, strlen(g_strstrip(text->str)));
    return text->len ? (struct value){VALUE_TEXT, .text = text->str} : (struct value){VALUE_NULL};
}

static struct value value_of(enum field_type type, struct datum datum, GString *text)
{
    double number = type == FIELD_PERCENT ? datum.number * PERCENT : datum.number;
    bool fits = type == FIELD_INTEGER ? fabs(number) <= INT32_MAX : isfinite(number);
    if ((datum.is_null && type != FIELD_CHECKBOX) || !fits)
        return (struct value){VALUE_NULL};
    switch (field_types[type].kind) {
    case VALUE_TEXT:
        return text_value(type, datum.text, text);
    case VALUE_NUMBER:
        return (struct value){VALUE_NUMBER, .number = number_tidy(number) + 0.0};
    default:
        return (struct value){VALUE_INTEGER, .integer = llround(number)};
    }
}

bool formula_evaluate(const struct formula *formula, const struct formula_host *host, struct value *result,
                      GString *text)
{
    struct evaluation evaluation = {.host = host};
    struct datum datum = term_evaluate(&evaluation, formula->root);
    *result = value_of(formula->result, evaluation.failed ? NULL_DATUM : datum, text);
    g_clear_pointer(&evaluation.texts, g_ptr_array_unref);
    return !evaluation.failed;
}
