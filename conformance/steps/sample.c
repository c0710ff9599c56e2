/* No two fields get the same value, so each can be looked for in what a consumer hands on. */
#include "conformance/steps/sample.h"

#include "base/instant.h"
#include "sim/meta/meta.h"

enum sample { PLAIN, AWKWARD, UNICODE, LARGE, LOOKALIKE, ZERO, UNCHECKED, BLANK };

static const char *const sample_names[] = {"plain", "awkward",   "unicode", "large", "lookalike",
                                           "zero",  "unchecked", "blank",   NULL};

const struct shape sample_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS({"sample", &(const struct shape){SHAPE_WORD, .words = sample_names},
                        "Fills the fields that `fields` does not give with values of this kind. In `fields`, "
                        "`${sample}` stands for such a text."})};

enum {
    SHORTEST_TEXT = 12,       /* a field that is shorter cannot hold a value that is surely its own */
    FEWEST_DIGITS = 4,        /* likewise */
    EXACT_DIGITS = 15,        /* every number of this many digits survives as a double */
    PLAIN_NUMBER = 7300,      /* far from replay IDs and years */
    LONG_CHARACTERS = 150000, /* in all of an event's long texts, to stay under the limit of 1 MB */
    DAYS_OF_WINTER = 60,      /* dates keep to one offset from UTC, for consumers that use local time */
    DAYS_APART = 2,           /* so that a date which is a day off is not taken for another field's */
};

/* What matters most comes first, since a short field cuts the rest off. */
static const char *const texts[] = {
    [AWKWARD] = "\"O'B\"\\n<&>,;%20+|\t{a: [b]} \r\n\n -- =1 &amp; $1  end",
    [UNICODE] = "ü😀日本ß€ İı שלום e\u0301\u00a0\u2028\u200d“Ω” end",
    [LARGE] = "日本語 ü😀 ",
};

/* What stands at both ends of a text. A record that is saved loses its outer spaces, but not unbreakable
 * ones. */
static const char *const edges[] = {[AWKWARD] = " ", [UNICODE] = "\u00a0"};

/* Texts that a careless conversion takes for something else. */
static const char *const lookalikes[] = {"0073001", "null", "false", "73E2", "NA"};

/* Records keep whole seconds. The fractions are below one half, so that rounding and cutting agree. */
static const char *const first_days[] = {
    [PLAIN] = "2021-01-02T14:25:36.437Z",
    [AWKWARD] = "1961-01-02T00:00:00Z",
    [UNICODE] = "2024-01-02T23:59:59.047Z",
    [LARGE] = "2199-01-02T14:25:36.250Z",
};

#define ROW_OR(table, sample, otherwise)                                                                     \
    ((sample) < G_N_ELEMENTS(table) && (table)[sample] ? (table)[sample] : (otherwise))

struct sampler {
    enum sample sample;
    long characters_left; /* for long texts */
    size_t texts;         /* made so far */
};

static char *sample_text(struct sampler *sampler, const struct field *field, long room)
{
    if (sampler->sample == LOOKALIKE)
        return g_strndup(lookalikes[sampler->texts++ % G_N_ELEMENTS(lookalikes)], (size_t)MAX(room, 0));
    const char *pattern = ROW_OR(texts, sampler->sample, NULL);
    const char *edge = room >= SHORTEST_TEXT ? ROW_OR(edges, sampler->sample, "") : "";
    g_autoptr(GString) text = g_string_new(edge);
    g_string_append_printf(text, pattern ? "f%zu" : "plain%zuz", field->index);
    g_string_append(text, pattern ? pattern : "");
    if (sampler->sample == LARGE && field->type == FIELD_LONG_TEXT) {
        room = MIN(room, MAX(sampler->characters_left, SHORTEST_TEXT));
        sampler->characters_left -= room;
    }
    for (long length = 0; sampler->sample == LARGE && length < room; length += g_utf8_strlen(pattern, -1))
        g_string_append(text, pattern);
    if (field->type == FIELD_TEXT)
        g_strdelimit(text->str, "\t\r\n", ' ');
    /* A consumer that counts in UTF-16 must find it short enough too. */
    room -= g_utf8_strlen(edge, -1);
    char *end = text->str;
    while (*end && (room -= g_utf8_get_char(end) > 0xFFFF ? 2 : 1) >= 0)
        end = g_utf8_next_char(end);
    *end = '\0';
    return g_strconcat(g_strchomp(text->str), edge, NULL);
}

static char *sample_number(enum sample sample, const struct field *field)
{
    int scale = MIN(field->scale, EXACT_DIGITS - FEWEST_DIGITS);
    int digits = MIN(field->precision - field->scale, EXACT_DIGITS - scale);
    size_t plain = PLAIN_NUMBER + field->index;
    bool optional = !(field->flags & FIELD_REQUIRED);
    if (digits < FEWEST_DIGITS)
        return optional ? NULL : g_strdup("1");
    if (optional && sample >= ZERO)
        return sample == ZERO ? g_strdup("0") : NULL;
    if (sample == UNICODE && scale > 0)
        return g_strdup_printf("-0.%0*d", scale, 7);
    if (sample != AWKWARD && sample != LARGE)
        return g_strdup_printf("%zu", plain);
    return g_strdup_printf("%s%.*s%zu%s%.*s", sample == AWKWARD ? "-" : "",
                           sample == LARGE ? digits - FEWEST_DIGITS : 0, "98765432109", plain + 1000,
                           scale ? "." : "", scale, "07654321987");
}

static char *sample_date(enum sample sample, const struct field *field)
{
    int64_t first_ms = 0;
    char text[INSTANT_SIZE];
    instant_parse(ROW_OR(first_days, sample, first_days[PLAIN]), &first_ms);
    instant_format(first_ms + DAYS(field->index * DAYS_APART % DAYS_OF_WINTER), text);
    return g_strndup(text, field->type == FIELD_DATE ? INSTANT_DATE_LENGTH : sizeof text);
}

/* NULL leaves the field out. */
static char *sample_value(struct sampler *sampler, const struct field *field)
{
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_TEXT_AREA:
    case FIELD_LONG_TEXT:
        return field->length >= SHORTEST_TEXT || field->flags & FIELD_REQUIRED
                   ? sample_text(sampler, field, field->length)
                   : NULL;
    case FIELD_NUMBER:
    case FIELD_INTEGER:
    case FIELD_CURRENCY:
    case FIELD_PERCENT:
        return sample_number(sampler->sample, field);
    case FIELD_DATE:
    case FIELD_DATE_TIME:
        return sample_date(sampler->sample, field);
    case FIELD_CHECKBOX:
        return g_strdup(sampler->sample == UNCHECKED ? "false" : "true");
    case FIELD_PICKLIST:
    case FIELD_MULTI_PICKLIST:
        return field->values ? g_strdup(field->values[0]) : NULL;
    case FIELD_PHONE:
        return g_strdup_printf(sampler->sample == AWKWARD ? "00493055501%02zu" : "+49-30-555-01%02zu",
                               field->index);
    case FIELD_EMAIL:
        return g_strdup_printf(sampler->sample == AWKWARD ? "o'b+f%zu@example.com" : "f%zu@example.com",
                               field->index);
    case FIELD_URL:
        return g_strdup_printf("https://example.com/F%zu/%s", field->index,
                               sampler->sample == AWKWARD ? "?a=b%20c&d#e" : "");
    default:
        return NULL;
    }
}

/* A key would have to differ from record to record, and a latitude has a range of its own. */
static bool takes_sample(const struct field *field)
{
    bool is_coordinate = field->compound && field_types[field->type].kind == VALUE_NUMBER;
    return !(field->flags & (FIELD_READ_ONLY | FIELD_UNIQUE | FIELD_NOT_IN_EVENTS)) && !is_coordinate;
}

static const struct object *object_of(const struct meta *meta, const struct node *args)
{
    const char *channel = node_text(args, "channel", "");
    return g_str_has_prefix(channel, "/event/") ? meta_event(meta, channel + strlen("/event/"))
                                                : meta_object(meta, node_text(args, "object", ""));
}

static struct node *fill_given(struct sampler *sampler, const struct field *field, const struct node *given)
{
    if (!field || !node_is(given, NODE_SCALAR) || !strstr(given->text, SAMPLE_PLACEHOLDER))
        return node_ref(given);
    long taken = g_utf8_strlen(given->text, -1) - (long)strlen(SAMPLE_PLACEHOLDER);
    g_autofree char *sample = sample_text(sampler, field, field->length - taken);
    g_autoptr(GString) text = g_string_new(given->text);
    g_string_replace(text, SAMPLE_PLACEHOLDER, sample, 1);
    return node_new_scalar(text->str, true, given);
}

struct node *sample_fill(const struct meta *meta, const struct node *args)
{
    if (!node_get(args, "sample"))
        return node_ref(args);
    const struct object *object = object_of(meta, args);
    struct node *filled = node_without(args, "sample");
    if (!object)
        return filled; /* The step itself refuses an unknown object. */

    struct sampler sampler = {.sample = node_word(args, "sample", sample_names, PLAIN),
                              .characters_left = LONG_CHARACTERS};
    struct node *fields = node_new(NODE_MAP, args);
    g_autoptr(GHashTable) given = g_hash_table_new(NULL, NULL);
    node_foreach (node_get(args, "fields"), entry) {
        const struct field *field = object_field(object, entry->key->text);
        g_hash_table_add(given, (void *)field);
        node_add(fields, node_ref(entry->key), fill_given(&sampler, field, entry->value));
    }
    /* A given text has more in it than its sample, so it looks like nothing else. */
    sampler.texts = 0;
    for (size_t i = 0; i < object->field_count; i++) {
        const struct field *field = object->fields[i];
        bool is_open = takes_sample(field) && !g_hash_table_contains(given, field);
        g_autofree char *value = is_open ? sample_value(&sampler, field) : NULL;
        if (value)
            node_put(fields, field->name,
                     node_new_scalar(value, field_types[field->type].kind == VALUE_TEXT, args));
    }
    node_put(filled, "fields", fields);
    if (node_get(args, "channel"))
        node_put(filled, "verbatim", node_new_scalar("true", false, args));
    return filled;
}
