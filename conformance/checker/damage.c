#include "conformance/checker/damage.h"

#include "base/jw.h"
#include "conformance/checker/marker.h"
#include "conformance/checker/timing.h"

enum { SHOWN_BEFORE = 12, SHOWN_CHARACTERS = 40, SHOWN_FIELDS = 5 };

/* The samples of any two fields may begin with as many bytes that are the same. */
enum { COMMON_BYTES = 4 };

/* A shorter text, such as the picklist value "Web", may be there by chance. */
enum { TELLING_BYTES = 7 };

/* The forms in which a value can arrive, from the strictest. */
enum value_form {
    FORM_JSON_STRING, /* a whole string in JSON, so nothing may be added or escaped again */
    FORM_TEXT,        /* part of any text, under whatever escaping */
    FORM_UPPER_CASE,  /* the same, in the capitals that many back ends want */
    FORM_NUMBER,
    FORM_INSTANT, /* timing.h tells how well */
    FORM_NONE,
};

static bool has_leaf(const struct arrival *arrival, const char *text)
{
    size_t index;
    json_t *leaf;
    json_array_foreach (arrival->leaves, index, leaf)
        if (g_str_equal(json_string_value(leaf), text))
            return true;
    return false;
}

static bool has_text(const struct arrival *arrival, const char *text)
{
    for (unsigned i = 0; i < arrival->plains->len; i++)
        if (strstr(arrival->plains->pdata[i], text))
            return true;
    return false;
}

static bool text_has_number(const char *text, double number)
{
    for (const char *at = text; (at = strpbrk(at, "0123456789"));) {
        const char *start = at > text && at[-1] == '.' ? at - 1 : at;
        start -= start > text && start[-1] == '-';
        char *end;
        bool equal = g_ascii_strtod(start, &end) == number;
        bool stands_alone = (start == text || !g_ascii_isalnum(start[-1])) && !g_ascii_isalnum(*end);
        if (equal && stands_alone)
            return true;
        at = end;
    }
    return false;
}

static bool has_decimal_comma(const char *text, double number)
{
    g_autoptr(GRegex) comma = g_regex_new("(?<=\\d),(?=\\d)", G_REGEX_RAW, 0, NULL);
    g_autofree char *pointed = g_regex_replace_literal(comma, text, -1, 0, ".", 0, NULL);
    return text_has_number(pointed, number);
}

static bool has_number(const struct arrival *arrival, double number)
{
    for (unsigned i = 0; i < arrival->plains->len; i++)
        if (text_has_number(arrival->plains->pdata[i], number))
            return true;
    return has_decimal_comma(arrival->text->str, number);
}

static bool has_upper_case(const struct arrival *arrival, const char *text)
{
    g_autofree char *wanted = g_utf8_strup(text, -1);
    for (unsigned i = 0; i < arrival->plains->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(arrival->plains->pdata[i], -1);
        g_autofree char *upper = g_utf8_strup(valid, -1);
        if (strstr(upper, wanted))
            return true;
    }
    return false;
}

static bool has_value(const struct arrival *arrival, const json_t *value, enum value_form form)
{
    const char *text = timing_applies(value) ? NULL : json_string_value(value);
    switch (form) {
    case FORM_JSON_STRING:
        return text && has_leaf(arrival, text);
    case FORM_TEXT:
        return text && has_text(arrival, text);
    case FORM_UPPER_CASE:
        return text && has_upper_case(arrival, text);
    case FORM_NUMBER:
        return json_is_number(value) && has_number(arrival, json_number_value(value));
    case FORM_INSTANT:
        return timing_of(arrival, value, NULL) != TIMING_ABSENT;
    default:
        return false;
    }
}

static enum value_form learn_form(const struct arrival *plain, const char *path)
{
    enum value_form form = 0;
    while (form < FORM_NONE && !has_value(plain, json_object_get(plain->fields, path), form))
        form++;
    bool is_telling = json_string_length(json_object_get(plain->fields, path)) >= TELLING_BYTES;
    return form == FORM_UPPER_CASE && !is_telling ? FORM_NONE : form;
}

/* A checkbox has no value of its own to look for, so its name has to do. */
bool damage_is_handed_on(const struct arrival *plain, const char *path)
{
    if (json_is_boolean(json_object_get(plain->fields, path)))
        return strcasestr(plain->text->str, path) != NULL;
    return learn_form(plain, path) != FORM_NONE;
}

bool damage_hands_on_any(const struct arrival *plain, const struct arrival *event)
{
    const char *path;
    json_t *value;
    json_object_foreach (event->fields, path, value)
        if (damage_is_handed_on(plain, path))
            return true;
    return false;
}

static enum timing learn_timing(const struct arrival *plain, const char *path)
{
    return timing_of(plain, json_object_get(plain->fields, path), NULL);
}

static const char *loss_in(const struct arrival *plain, const char *path)
{
    enum timing timing = learn_timing(plain, path);
    if (timing == TIMING_SECONDS)
        return "without milliseconds";
    if (timing == TIMING_DAY)
        return "in a form of which only the day could be read";
    if (timing == TIMING_LOCAL)
        return "in a local time whose zone is not named";
    return learn_form(plain, path) == FORM_UPPER_CASE ? "with the case of letters changed" : NULL;
}

void damage_tell_losses(const struct arrival *plain, GString *out)
{
    g_autoptr(json_t) losses = json_object();
    const char *path, *loss;
    json_t *value;
    json_object_foreach (plain->fields, path, value) {
        if (!(loss = loss_in(plain, path)))
            continue;
        const char *others = json_string_value(json_object_get(losses, loss));
        json_object_set_new(losses, loss, others ? json_sprintf("%s, %s", others, path) : json_string(path));
    }
    json_object_foreach (losses, loss, value)
        g_string_append_printf(out, "The consumer hands on %s %s. That was taken for its mapping.\n",
                               json_string_value(value), loss);
}

/* A diff may be handed on as it is, or as the text that it stands for, whose SHA-256 follows its "+++". */
static bool has_applied_diff(const struct arrival *hard, const char *diff, enum value_form form)
{
    size_t index;
    json_t *leaf;
    json_array_foreach (hard->leaves, index, leaf) {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, json_string_value(leaf), -1);
        if (strstr(diff, hash))
            return true;
    }
    g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line == '+' && !g_str_has_prefix(*line, "+++") &&
            !(form == FORM_UPPER_CASE ? has_upper_case : has_text)(hard, *line + 1))
            return false;
    return form != FORM_JSON_STRING;
}

/* The character that ends the value in what the consumer handed on, and that stands unescaped inside it too,
 * so that no reader can tell the two apart. 0 if there is none. JSON that parses has no such fault, and an
 * `observe` command may print as it likes. */
static char unescaped_delimiter(const struct arrival *hard, const json_t *value)
{
    static const char *const enclosures[] = {"\"\"", "''", "><",  "=&", ",,",
                                             "\n,",  ";;", "\n;", "||", "\t\t"};
    const char *text = json_string_value(value);
    if (!text || hard->is_observed || json_array_size(hard->leaves) > 0)
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(enclosures); i++) {
        g_autofree char *enclosed = g_strdup_printf("%c%s%c", enclosures[i][0], text, enclosures[i][1]);
        if (strchr(text, enclosures[i][1]) && strstr(hard->text->str, enclosed))
            return enclosures[i][1];
    }
    return 0;
}

static bool is_whole(const struct arrival *plain, const struct arrival *hard, const char *path)
{
    const json_t *value = json_object_get(hard->fields, path);
    enum value_form form = learn_form(plain, path);
    if (form == FORM_NONE || json_is_null(value))
        return true;
    /* A coarser form is a mapping, but a wrong value is none, even if the plain event has it too. */
    if (form == FORM_INSTANT) {
        enum timing timing = timing_of(hard, value, NULL);
        return timing != TIMING_WRONG_FRACTION && timing != TIMING_SHIFTED &&
               timing <= learn_timing(plain, path);
    }
    if (has_value(hard, value, form))
        return !unescaped_delimiter(hard, value);
    return arrival_has_diff(hard, path) && has_applied_diff(hard, json_string_value(value), form);
}

static size_t common_bytes(const char *a, const char *b)
{
    size_t count = 0;
    while (a[count] && a[count] == b[count])
        count++;
    return count;
}

/* Appends a short piece of `text`, as a JSON string, that begins a little before character `at`. */
static void append_excerpt(GString *why, const char *text, long at)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    long length = g_utf8_strlen(valid, -1), from = CLAMP(at - SHOWN_BEFORE, 0, length);
    long to = MIN(from + SHOWN_CHARACTERS, length);
    g_autofree char *piece = g_utf8_substring(valid, from, to);
    g_autoptr(GString) quoted = g_string_new(NULL);
    jw_string(quoted, piece);
    g_string_append_printf(why, "%s%s%s", from > 0 ? "..." : "", quoted->str, to < length ? "..." : "");
}

static bool is_value_of(const struct arrival *arrival, const char *text)
{
    const char *path;
    json_t *value;
    json_object_foreach (arrival->fields, path, value)
        if (g_strcmp0(json_string_value(value), text) == 0)
            return true;
    return false;
}

/* The string that arrived with the most of `sent`: with its beginning, or as a piece of it. NULL unless one
 * has more than the first few letters. */
static const char *nearest_leaf(const struct arrival *hard, const char *sent)
{
    const char *nearest = NULL;
    size_t most = COMMON_BYTES, index;
    json_t *leaf;
    json_array_foreach (hard->leaves, index, leaf) {
        const char *text = json_string_value(leaf);
        bool is_most_of_it = 2 * strlen(text) > strlen(sent) && strstr(sent, text);
        size_t shared = is_most_of_it ? strlen(text) : common_bytes(sent, text);
        if (shared > most && !is_value_of(hard, text)) {
            nearest = text;
            most = shared;
        }
    }
    return nearest;
}

static void tell_damage(const struct arrival *plain, const struct arrival *hard, const char *path,
                        GString *why)
{
    const json_t *value = json_object_get(hard->fields, path);
    const char *sent = json_string_value(value);
    const char *arrived = learn_form(plain, path) == FORM_JSON_STRING ? nearest_leaf(hard, sent) : NULL;
    char delimiter = unescaped_delimiter(hard, value);
    g_autoptr(GString) written = g_string_new(NULL);
    long agreed = arrived ? g_utf8_strlen(sent, (gssize)common_bytes(sent, arrived)) : 0;
    g_string_append_printf(why, "In the event \"%s\", %s did not arrive whole: the org sent ", hard->name,
                           path);
    if (sent)
        append_excerpt(why, sent, agreed);
    else
        g_string_append_printf(why, "%.15g", json_number_value(value));
    if (arrived) {
        g_string_append_printf(why, " (%ld characters), and the consumer handed on ",
                               g_utf8_strlen(sent, -1));
        append_excerpt(why, arrived, agreed);
        g_string_append_printf(why, " (%ld).\n", g_utf8_strlen(arrived, -1));
    } else if (delimiter) {
        g_string_append_printf(
            why,
            ", and the consumer did not escape the %s in it, which also ends the value in its message.\n",
            delimiter == '\t' ? "tab" : (char[]){delimiter, '\0'});
    } else if (timing_of(hard, value, written) != TIMING_ABSENT) {
        g_string_append_printf(why, ", and the consumer handed on %s.\n", written->str);
    } else {
        g_string_append(why, ", which is nowhere in what the consumer handed on.\n");
    }
}

static bool is_broken_json(const struct arrival *plain, const struct arrival *hard)
{
    const char *path;
    json_t *value;
    json_object_foreach (json_array_size(hard->leaves) > 0 ? NULL : hard->fields, path, value)
        if (!json_is_null(value) && learn_form(plain, path) == FORM_JSON_STRING)
            return true;
    return false;
}

bool damage_is_absent(const struct arrival *plain, const struct arrival *hard, GString *why)
{
    const char *path;
    json_t *value;
    unsigned damaged = 0;
    if (is_broken_json(plain, hard)) {
        if (why)
            g_string_append_printf(why,
                                   "The consumer handed on JSON for the event \"%s\", but what it handed on "
                                   "for \"%s\" is not valid JSON.\n",
                                   plain->name, hard->name);
        return false;
    }
    json_object_foreach (hard->fields, path, value) {
        if (is_whole(plain, hard, path))
            continue;
        if (!why)
            return false;
        if (damaged == 0)
            tell_damage(plain, hard, path, why);
        else if (damaged <= SHOWN_FIELDS)
            g_string_append_printf(why, "%s%s", damaged == 1 ? "Also damaged: " : ", ", path);
        damaged++;
    }
    if (damaged > SHOWN_FIELDS + 1)
        g_string_append_printf(why, " and %u more", damaged - SHOWN_FIELDS - 1);
    if (damaged > 1)
        g_string_append(why, ".\n");
    return damaged == 0;
}

/* A consumer that hands on more than the event's own record shows that by the marker of the earlier one. */
bool damage_is_no_leak(const struct arrival *earlier, const struct arrival *event, GString *why)
{
    const char *path, *leaked = NULL;
    json_t *value;
    json_object_foreach (event->is_observed ? NULL : earlier->fields, path, value) {
        const char *text = json_string_value(value);
        /* An ordinary text may be the record's own from before. */
        bool is_unique = text && !g_str_is_ascii(text) && !is_value_of(event, text);
        if (!is_unique || !has_text(event, text))
            continue;
        if (marker_find(text, &(size_t){0}))
            return true;
        leaked = leaked ? leaked : path;
    }
    if (leaked && why)
        g_string_append_printf(
            why, "With the event \"%s\", the consumer handed on the %s of the event \"%s\" before it.\n",
            event->name, leaked, earlier->name);
    return !leaked;
}
