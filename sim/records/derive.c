/* Values that the org works out itself: defaults, auto-numbers, full names, and the state of a sale or case.
 */
#include "base/instant.h"
#include "sim/records/store.h"

#include <inttypes.h>

/* Assumption: the stages of a new org, with their probabilities. */
static const struct opportunity_stage {
    const char *name;
    double probability;
    const char *forecast;
    bool closed, won;
} stages[] = {
    {"Prospecting", 10, "Pipeline"},
    {"Qualification", 10, "Pipeline"},
    {"Needs Analysis", 20, "Pipeline"},
    {"Value Proposition", 50, "Pipeline"},
    {"Id. Decision Makers", 60, "Pipeline"},
    {"Perception Analysis", 70, "Pipeline"},
    {"Proposal/Price Quote", 75, "Pipeline"},
    {"Negotiation/Review", 90, "Pipeline"},
    {"Closed Won", 100, "Closed", true, true},
    {"Closed Lost", 0, "Omitted", true},
    {NULL, 0, "Pipeline"},
};

static char *auto_number(const char *format, uint64_t serial, int64_t now_ms)
{
    static const struct {
        const char *token;
        int start, length;
    } parts[] = {{"{YYYY}", 0, 4}, {"{YY}", 2, 2}, {"{MM}", 5, 2}, {"{DD}", 8, 2}};
    char now[INSTANT_SIZE];
    instant_format(now_ms, now);

    const char *digits = strstr(format, "{0") + 1;
    size_t width = strspn(digits, "0");
    GString *text = g_string_new_len(format, digits - 1 - format);
    g_string_append_printf(text, "%0*" PRIu64 "%s", (int)width, serial,
                           digits + width + (digits[width] == '}'));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *part = g_strndup(now + parts[i].start, (gsize)parts[i].length);
        g_string_replace(text, parts[i].token, part, 0);
    }
    return g_string_free(text, false);
}

/* A count or a sum of no children is 0. */
static struct value blank_value(const struct field *field)
{
    bool is_total = field->roll_up && !field->roll_up->once && field->roll_up->function <= ROLL_UP_SUM;
    if (field->type != FIELD_CHECKBOX && !is_total)
        return NULL_VALUE;
    return field_kind(field) == VALUE_NUMBER ? NUMBER_VALUE(0) : INTEGER_VALUE(0);
}

struct record *derive_blank(const struct object *object)
{
    struct record *blank = record_new(object);
    for (size_t i = 0; i < object->field_count; i++) {
        const struct field *field = object->fields[i];
        if (field->auto_number)
            continue;
        if (field->default_text)
            record_put(blank, field->name, field->default_text);
        else
            blank->values[i] = blank_value(field);
    }
    return blank;
}

void derive_numbers(struct record *record, uint64_t serial, int64_t now_ms)
{
    const struct object *object = record->object;
    for (size_t i = 0, count = object->field_count; i < count; i++) {
        if (record->values[i].kind != VALUE_UNSET)
            continue;
        g_autofree char *number = auto_number(object->fields[i]->auto_number, serial, now_ms);
        record_set(record, object->fields[i], TEXT_VALUE(number));
    }
}

static void put(struct record *record, const char *name, struct value value)
{
    record_set(record, object_field(record->object, name), value);
}

static void derive_name(struct record *record)
{
    const struct field *name = record->object->name_field;
    if (name && name->type == FIELD_PERSON_NAME) {
        const char *first = record_text(record, "FirstName");
        const char *last = record_text(record, "LastName");
        g_autofree char *both = first && last ? g_strconcat(first, " ", last, NULL) : NULL;
        if (last)
            record_set(record, name, TEXT_VALUE(both ? both : last));
    } else if (name && record->object->flags & OBJECT_CUSTOM && !(name->flags & FIELD_REQUIRED) &&
               value_is_empty(&record->values[name->index])) {
        record_set_text(record, name, record_id(record), RECORD_ID_SHORT_LENGTH);
    }
}

static bool has_changed(const struct record *record, const struct record *before, const char *name)
{
    return !before || !value_equal(record_value(record, name), record_value(before, name));
}

/* Two of the categories have a code that differs from their name. */
static void derive_forecast(struct record *record)
{
    const char *name = record_text(record, "ForecastCategoryName");
    if (!name)
        return;
    g_autofree char *code = g_strdup(g_str_equal(name, "Best Case") ? "BestCase"
                                     : g_str_equal(name, "Commit")  ? "Forecast"
                                                                    : name);
    put(record, "ForecastCategory", TEXT_VALUE(code));
}

static void derive_opportunity(struct record *record, const struct record *given, const struct record *before,
                               int64_t now_ms)
{
    if (has_changed(record, before, "StageName")) {
        const struct opportunity_stage *stage = stages;
        const char *stage_name = record_text(record, "StageName");
        while (stage->name && g_strcmp0(stage->name, stage_name) != 0)
            stage++;
        put(record, "IsClosed", INTEGER_VALUE(stage->closed));
        put(record, "IsWon", INTEGER_VALUE(stage->won));
        if (value_is_empty(record_value(given, "ForecastCategoryName")))
            put(record, "ForecastCategoryName", TEXT_VALUE(stage->forecast));
        if (before)
            put(record, "LastStageChangeDate", INTEGER_VALUE(now_ms));
        if (value_is_empty(record_value(given, "Probability")))
            put(record, "Probability", NUMBER_VALUE(stage->probability));
    }
    if (has_changed(record, before, "ForecastCategoryName"))
        derive_forecast(record);
    double expected = record_number(record, "Amount") * record_number(record, "Probability") / 100;
    put(record, "ExpectedRevenue",
        value_is_empty(record_value(record, "Amount")) ? NULL_VALUE : NUMBER_VALUE(expected));
}

static void derive_case(struct record *record, const struct record *given, const struct record *before,
                        int64_t now_ms)
{
    if (!has_changed(record, before, "Status"))
        return;
    bool closed = g_strcmp0(record_text(record, "Status"), "Closed") == 0;
    put(record, "IsClosed", INTEGER_VALUE(closed));
    if (!before)
        put(record, "IsClosedOnCreate", INTEGER_VALUE(closed));
    if (value_is_empty(record_value(given, "ClosedDate")))
        put(record, "ClosedDate", closed ? INTEGER_VALUE(now_ms) : NULL_VALUE);
}

void derive_fields(struct record *record, const struct record *given, const struct record *before,
                   int64_t now_ms)
{
    derive_name(record);
    if (strcmp(record->object->name, "Opportunity") == 0)
        derive_opportunity(record, given, before, now_ms);
    else if (strcmp(record->object->name, "Case") == 0)
        derive_case(record, given, before, now_ms);
}
